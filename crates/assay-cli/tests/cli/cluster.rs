//! `--cluster`, with a scheduler and workers as real processes.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::spilling::{large_project, outcome};
use crate::support::{ASSAY, Finished, Folder};

const SMALL: [(&str, &str); 2] = [
    (
        "assay.yaml",
        "version: 1\ntables:\n  t:\n    source: t.csv\n    checks: [{rule: unique, gate: warn, with: {columns: [id]}}]\n",
    ),
    ("t.csv", "id\n1\n1\n2\n"),
];

/// Its processes have a folder of their own, so no relative path of a run means anything to them.
pub struct Cluster {
    pub address: String,
    workers: Vec<Child>,
    scheduler: Child,
    folder: Folder,
}

fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn spawn(folder: &Folder, log: &str, args: &[&str]) -> Child {
    let log = File::create(folder.path(log)).unwrap();
    folder.command(ASSAY).env("TMPDIR", folder.path("")).arg("cluster").args(args).stdout(log).spawn().unwrap()
}

impl Cluster {
    pub fn start(workers: usize) -> Self {
        let folder = Folder::with(&[]);
        let scheduler = spawn(&folder, "scheduler", &["scheduler"]);
        let mut cluster = Self { address: String::new(), workers: Vec::new(), scheduler, folder };
        let said = || fs::read_to_string(cluster.folder.path("scheduler")).unwrap();
        wait_for("the scheduler", || said().ends_with('\n'));
        cluster.address = said().split_whitespace().last().unwrap().to_owned();
        assert!(cluster.address.starts_with("127.0.0.1:"), "{}", cluster.address);
        (0..workers).for_each(|_| cluster.add_worker());
        cluster
    }

    fn add_worker(&mut self) {
        let number = self.workers.len();
        self.workers.push(spawn(&self.folder, &number.to_string(), &["worker", "--scheduler", &self.address]));
        wait_for("a worker", || self.log(number).contains("The worker at 127.0.0.1:"));
    }

    pub fn log(&self, worker: usize) -> String {
        fs::read_to_string(self.folder.path(&worker.to_string())).unwrap()
    }

    fn kill(&mut self, worker: usize) {
        self.workers[worker].kill().unwrap();
        self.workers[worker].wait().unwrap();
    }

    fn work_folders(&self) -> Vec<PathBuf> {
        fs::read_dir(self.folder.path("")).unwrap().map(|it| it.unwrap().path()).filter(|path| path.is_dir()).collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for process in self.workers.iter_mut().chain([&mut self.scheduler]) {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

#[test]
fn two_workers_share_a_run_and_losing_one_changes_nothing() {
    let (mut cluster, folder) = (Cluster::start(2), large_project());
    let (expected, address) = (outcome(&folder, &[]), cluster.address.clone());
    // With so little memory, no lookup is held whole.
    let flags = ["--cluster", &address, "--memory-limit", "64MB"];
    let shared = outcome(&folder, &flags);
    assert_eq!(shared.0, expected.0);
    assert!(shared == expected, "the violations or the published rows differ");
    for task in ["scattered keys", "started a plan", "judged rows"] {
        assert!((0..2).all(|worker| cluster.log(worker).contains(task)), "a worker never {task}");
    }

    // It dies with shuffled keys that the other still needs.
    let scattered = |cluster: &Cluster| cluster.log(0).matches("scattered keys").count();
    let before = scattered(&cluster);
    let after_loss = std::thread::scope(|scope| {
        let run = scope.spawn(|| outcome(&folder, &flags));
        wait_for("the worker to take part", || scattered(&cluster) > before + 2);
        cluster.kill(0);
        assert!(!run.is_finished());
        run.join().unwrap()
    });
    assert!(after_loss == expected, "the run came out differently");
}

#[test]
fn workers_encode_the_same_parquet_files_as_one_machine() {
    let project = "
version: 1
tables:
  t:
    source: t.csv
    columns: {secret: {sensitive: true}}
    publish: {to: good.parquet, mode: append}
    quarantine: {to: bad.csv, mask_sensitive: true}
    checks: [{rule: in_range, gate: reject, threshold: 0, with: {column: price, max: 990}}]
";
    let load = |rows: std::ops::Range<u32>| {
        rows.fold("n,price,secret\n".to_owned(), |text, n| text + &format!("{n},{}.25,s{}\n", n % 1000, n % 7))
    };
    let cluster = Cluster::start(2);
    let [here, there] = [&[][..], &["--cluster", &cluster.address]].map(|flags| {
        let folder = Folder::with(&[("assay.yaml", project)]);
        // The last is a load that is there already.
        let reports = [0..3, 3..350_000, 3..350_000].map(|rows| {
            folder.write("t.csv", load(rows));
            folder.assay(&[&["run", "--no-history", "--format=json"], flags].concat()).exits(0).json()
        });
        let rejected = fs::read_to_string(folder.path("bad.csv")).unwrap();
        let published = reports.each_ref().map(|report| report["tables"][0]["publish"]["rows"].as_u64().unwrap());
        assert_eq!(published, [3, 346_497, 0]);
        (fs::read(folder.path("good.parquet")).unwrap(), rejected.replace(reports[2]["run_id"].as_str().unwrap(), ""))
    });
    assert!(here.1 == there.1 && here.1.contains("\n999,999.25,***,"), "the rejected rows differ");
    assert!(here.0 == there.0, "the published files differ");
    assert!((0..2).all(|worker| cluster.log(worker).contains("encoded rows")));
}

#[test]
fn losing_every_worker_is_exit_3_and_publishes_nothing() {
    let (mut cluster, folder) = (Cluster::start(1), large_project());
    folder.write("good.csv", "what was there\n");
    let mut command = folder.command(ASSAY);
    command.args(["run", "--no-history", "--format=json", "--cluster", &cluster.address]);
    let done = std::thread::scope(|scope| {
        let run = scope.spawn(|| Finished::of(&mut command));
        wait_for("the worker to take part", || cluster.log(0).lines().count() > 1);
        cluster.kill(0);
        run.join().unwrap()
    });
    let table = &done.exits(3).json()["tables"][0];
    assert!(table["error"].as_str().unwrap().contains("the cluster at"), "{table}");
    assert!(table["rows"].is_null(), "{table}");
    assert_eq!(fs::read_to_string(folder.path("good.csv")).unwrap(), "what was there\n");

    let left = cluster.work_folders();
    assert_eq!(Vec::from_iter(left.iter().map(|it| it.metadata().unwrap().permissions().mode() & 0o777)), [0o700]);
    cluster.add_worker();
    assert!(!left[0].exists(), "the next worker left the dead one's shuffles");
}

#[test]
fn a_cluster_that_cannot_work_is_exit_3_even_for_a_warning() {
    let (cluster, folder) = (Cluster::start(0), Folder::with(&SMALL));
    let address = cluster.address.clone();
    let check = || folder.assay(&["check", "--no-history", "--cluster", &address]).exits(3).stdout;
    assert!(check().contains("has no workers"));
    drop(cluster);
    assert!(check().contains("can't be reached"));
}

#[test]
fn a_worker_that_sees_other_files_judges_nothing() {
    let (cluster, folder) = (Cluster::start(1), Folder::with(&SMALL));
    // This path means another file to each process.
    folder.write("assay.yaml", SMALL[0].1.replace("t.csv", "/proc/self/cwd/t.csv"));
    cluster.folder.write("t.csv", "id\n1\n2\n3\n4\n");
    let done = folder.assay(&["check", "--no-history", "--cluster", &cluster.address]).exits(3);
    assert!(done.stdout.contains("the same files at the same paths"), "{done:?}");
}

#[test]
fn rows_that_only_this_process_can_read_are_judged_here() {
    let (cluster, folder) = (Cluster::start(0), Folder::with(&SMALL));
    folder.write("assay.yaml", SMALL[0].1.replace("t.csv", "\"-\"\n    read: {format: csv}"));
    let mut command = folder.command(ASSAY);
    command.args(["check", "--no-history", "--format=json", "--cluster", &cluster.address]);
    let done = Finished::of(command.stdin(Stdio::from(File::open(folder.path("t.csv")).unwrap())));
    let table = &done.exits(0).json()["tables"][0];
    assert_eq!(table["checks"][0]["failed"], 2);
    assert!(table["hints"][0].as_str().unwrap().starts_with("the cluster was not used"), "{table}");
}

#[test]
fn an_address_that_makes_no_sense_is_refused() {
    let folder = Folder::with(&SMALL);
    for address in ["", "127.0.0.1", "127.0.0.1:99999", "http://user:secret@127.0.0.1:1"] {
        let done = folder.assay(&["check", "--cluster", address]).exits(2);
        assert!(done.stderr.contains("HOST:PORT") && !done.stderr.contains("secret"), "{done:?}");
    }
}
