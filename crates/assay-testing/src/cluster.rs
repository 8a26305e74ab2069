//! A scheduler and workers, as real processes on loopback.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Its processes have a folder of their own, so no relative path of a run means anything to them.
pub struct Cluster {
    pub address: String,
    pub folder: TempDir,
    assay: PathBuf,
    workers: Vec<Child>,
    scheduler: Option<Child>,
}

impl Cluster {
    pub fn start(assay: &str, workers: usize) -> Self {
        let (folder, assay) = (TempDir::new().unwrap(), assay.into());
        let mut cluster = Self { address: String::new(), folder, assay, workers: Vec::new(), scheduler: None };
        cluster.scheduler = Some(cluster.spawn("scheduler", &["scheduler"]));
        let said = cluster.wait_for("scheduler", |log| log.ends_with('\n'));
        cluster.address = said.split_whitespace().last().unwrap().to_owned();
        assert!(cluster.address.starts_with("127.0.0.1:"), "{said}");
        (0..workers).for_each(|_| cluster.add_worker());
        cluster
    }

    pub fn add_worker(&mut self) {
        let log = self.workers.len().to_string();
        self.workers.push(self.spawn(&log, &["worker", "--scheduler", &self.address]));
        self.wait_for(&log, |log| log.contains("The worker at 127.0.0.1:"));
    }

    /// Whether every worker has reported such a task.
    pub fn all_have(&self, task: &str) -> bool {
        (0..self.workers.len()).all(|worker| self.read(&worker.to_string()).contains(task))
    }

    /// Ends a worker without warning, as soon as it has reported such a task.
    pub fn kill_after(&mut self, worker: usize, task: &str) {
        self.wait_for(&worker.to_string(), |log| log.contains(task));
        self.workers[worker].kill().unwrap();
        self.workers[worker].wait().unwrap();
    }

    pub fn work_folders(&self) -> Vec<PathBuf> {
        fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect()
    }

    fn spawn(&self, log: &str, arguments: &[&str]) -> Child {
        let (mut command, folder) = (Command::new(&self.assay), self.folder.path());
        command.arg("cluster").args(arguments).current_dir(folder).env("TMPDIR", folder);
        command.stdin(Stdio::null()).stdout(File::create(folder.join(log)).unwrap()).spawn().unwrap()
    }

    fn read(&self, log: &str) -> String {
        fs::read_to_string(self.folder.path().join(log)).unwrap()
    }

    fn wait_for(&self, log: &str, is_there: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let text = self.read(log);
            if is_there(&text) {
                return text;
            }
            assert!(start.elapsed() < Duration::from_secs(300), "waited in vain; the log `{log}` has:\n{text}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for process in self.workers.iter_mut().chain(&mut self.scheduler) {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
