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
    reaches_s3: bool,
    workers: Vec<Child>,
    scheduler: Option<Child>,
}

impl Cluster {
    pub fn start(assay: &str, workers: usize) -> Self {
        let (folder, assay) = (TempDir::new().unwrap(), assay.into());
        let mut cluster =
            Self { address: String::new(), folder, assay, reaches_s3: false, workers: Vec::new(), scheduler: None };
        cluster.scheduler = Some(cluster.command("scheduler", &["scheduler"]).spawn().unwrap());
        let said = cluster.wait_for("scheduler", |log| log.ends_with('\n'));
        cluster.address = said.split_whitespace().last().unwrap().to_owned();
        assert!(cluster.address.starts_with("127.0.0.1:"), "{said}");
        (0..workers).for_each(|_| cluster.add_worker());
        cluster
    }

    /// Its workers are led to the tests' own S3 server, and no other.
    pub fn start_with_s3(assay: &str, workers: usize) -> Self {
        let mut cluster = Self::start(assay, 0);
        cluster.reaches_s3 = true;
        (0..workers).for_each(|_| cluster.add_worker());
        cluster
    }

    pub fn add_worker(&mut self) {
        self.add_worker_with(&[]);
    }

    pub fn add_worker_with(&mut self, variables: &[(&str, &str)]) {
        let log = self.workers.len().to_string();
        let mut command = self.command(&log, &["worker", "--scheduler", &self.address]);
        self.workers.push(command.envs(variables.iter().copied()).spawn().unwrap());
        self.wait_for(&log, |log| log.contains("The worker at 127.0.0.1:"));
    }

    /// Whether every worker has reported such a task.
    pub fn all_have(&self, task: &str) -> bool {
        (0..self.workers.len()).all(|worker| self.read(&worker.to_string()).contains(task))
    }

    /// What the workers say that they sent in each such task, as in `1.5 kB`.
    pub fn sent_in(&self, task: &str) -> Vec<String> {
        let logs: String = (0..self.workers.len()).map(|worker| self.read(&worker.to_string())).collect();
        logs.lines()
            .filter(|line| line.contains(task))
            .map(|line| line.rsplit("sent ").next().unwrap().into())
            .collect()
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

    fn command(&self, log: &str, arguments: &[&str]) -> Command {
        let (mut command, folder) = (Command::new(&self.assay), self.folder.path());
        command.arg("cluster").args(arguments).current_dir(folder).env("TMPDIR", folder);
        if self.reaches_s3 {
            crate::s3::lead(&mut command);
        }
        command.stdin(Stdio::null()).stdout(File::create(folder.join(log)).unwrap());
        command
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
