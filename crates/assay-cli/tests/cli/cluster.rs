//! `--cluster`, with a scheduler and workers as real processes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use assay_testing::cluster::Cluster;

use crate::spilling::{large_project, outcome};
use crate::support::{ASSAY, Finished, Folder};

const SMALL: [(&str, &str); 2] = [
    (
        "assay.yaml",
        "version: 1\ntables:\n  t:\n    source: t.csv\n    checks: [{rule: unique, gate: warn, with: {columns: [id]}}]\n",
    ),
    ("t.csv", "id\n1\n1\n2\n"),
];

#[test]
fn two_workers_share_a_run_and_losing_one_changes_nothing() {
    let (mut cluster, folder) = (Cluster::start(ASSAY, 2), large_project());
    let (expected, address) = (outcome(&folder, &[]), cluster.address.clone());
    let shared = std::thread::scope(|scope| {
        // With so little memory, no lookup is held whole.
        let run = scope.spawn(|| outcome(&folder, &["--cluster", &address, "--memory-limit", "64MB"]));
        // It dies with shuffled keys that the other still needs.
        cluster.kill_after(0, "scattered keys");
        assert!(!run.is_finished());
        run.join().unwrap()
    });
    assert_eq!(shared.0, expected.0);
    assert!(shared == expected, "the violations or the published rows differ");
    assert!(cluster.all_have("scattered keys") && cluster.all_have("started a plan"));
}

#[test]
fn workers_write_the_same_rows_as_one_machine() {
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
    let cluster = Cluster::start(ASSAY, 2);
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
        (folder.table("good.parquet").unwrap(), rejected.replace(reports[2]["run_id"].as_str().unwrap(), ""))
    });
    assert!(here.1 == there.1 && here.1.contains("\n999,999.25,***,"), "the rejected rows differ");
    assert!(here.0 == there.0, "the published rows differ");
    assert!(cluster.all_have("judged rows") && cluster.all_have("wrote rows"));
    assert_only_receipts(&cluster.sent_in("wrote rows"));
}

#[track_caller]
fn assert_only_receipts(sent: &[String]) {
    assert!(!sent.is_empty() && sent.iter().all(|size| size.ends_with(" B")), "{sent:?}");
}

/// Its first check fails most rows, and its second the whole table.
fn failing_project() -> Folder {
    let project = "
version: 1
defaults: {gate: warn}
tables:
  t:
    source: t/
    key: [n]
    checks: [{rule: in_range, with: {column: price, max: 99}}, {rule: row_count, with: {max: 1}}]
";
    let load = |rows: std::ops::Range<u32>| {
        rows.fold("n,price\n".to_owned(), |text, n| {
            text + &format!("{n},{}\n", n.wrapping_mul(2_654_435_761) % 100_000)
        })
    };
    let files = [("t/a.csv", 0..9), ("t/b.csv", 9..60_000), ("t/c.csv", 60_000..60_020)];
    let folder = Folder::with(&[("assay.yaml", project)]);
    files.into_iter().for_each(|(name, rows)| folder.write(name, load(rows)));
    folder
}

/// The violations that a check writes to `file`, and those that its history holds.
fn violations(file: &OsStr, flags: &[&str]) -> [String; 2] {
    let folder = failing_project();
    let mut command = folder.command(ASSAY);
    command.args(["check", "--format=json", "--now=2026-01-31", "--violations"]).arg(file).args(flags);
    let report = Finished::of(&mut command).exits(0).json();
    folder.assay(&["rejects", "--export", "stored.jsonl"]).exits(0);
    let evidence = format!(".assay/evidence/{}", folder.names(".assay/evidence")[0]);
    assert_eq!(folder.names(&evidence).len(), 1, "only the evidence is left");
    let mut beside = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!beside.any(|name| name.to_string_lossy().contains(".assay-")), "no parts are left");
    [file, "stored.jsonl".as_ref()].map(|name| {
        fs::read_to_string(folder.path("").join(name)).unwrap().replace(report["run_id"].as_str().unwrap(), "")
    })
}

#[test]
fn workers_write_the_same_violations_as_one_machine() {
    let cluster = Cluster::start(ASSAY, 2);
    let (here, flags) = (violations("bad.csv".as_ref(), &[]), ["--cluster", &cluster.address]);
    assert!(here[1].lines().count() > 59_000);
    assert!(violations("bad.csv".as_ref(), &flags) == here, "the violations differ");
    assert!(cluster.all_have("wrote violations"));
    assert_only_receipts(&cluster.sent_in("wrote violations"));

    // No worker can be told of such a folder, so they send what they would have written.
    assert!(violations(OsStr::from_bytes(b"\xff/bad.csv"), &flags) == here, "the violations that were sent differ");
    assert!(cluster.sent_in("wrote violations").iter().any(|size| size.ends_with(" MB")));
}

#[test]
fn losing_every_worker_is_exit_3_and_publishes_nothing() {
    let (mut cluster, folder) = (Cluster::start(ASSAY, 1), large_project());
    folder.write("good.csv", "what was there\n");
    let mut command = folder.command(ASSAY);
    command.args(["run", "--no-history", "--format=json", "--cluster", &cluster.address]);
    let done = std::thread::scope(|scope| {
        let run = scope.spawn(|| Finished::of(&mut command));
        cluster.kill_after(0, "and sent");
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
    let (cluster, folder) = (Cluster::start(ASSAY, 0), Folder::with(&SMALL));
    let address = cluster.address.clone();
    let check = || folder.assay(&["check", "--no-history", "--cluster", &address]).exits(3).stdout;
    assert!(check().contains("has no workers"));
    drop(cluster);
    assert!(check().contains("can't be reached"));
}

#[test]
fn a_worker_that_sees_other_files_judges_nothing() {
    let (cluster, folder) = (Cluster::start(ASSAY, 1), Folder::with(&SMALL));
    // This path means another file to each process.
    folder.write("assay.yaml", SMALL[0].1.replace("t.csv", "/proc/self/cwd/t.csv"));
    fs::write(cluster.folder.path().join("t.csv"), "id\n1\n2\n3\n4\n").unwrap();
    let done = folder.assay(&["check", "--no-history", "--cluster", &cluster.address]).exits(3);
    assert!(done.stdout.contains("the same files at the same paths"), "{done:?}");
}

#[test]
fn rows_that_only_this_process_can_read_are_judged_here() {
    let (cluster, folder) = (Cluster::start(ASSAY, 0), Folder::with(&SMALL));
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
