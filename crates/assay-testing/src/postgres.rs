//! A real PostgreSQL server on loopback, for as long as the tests' process lives.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::process::{free_ports, succeed};
use crate::tls;

pub const PASSWORD: &str = "open-sesame";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

struct Server {
    programs: PathBuf,
    folder: PathBuf,
    port: u16,
    /// A shell that stops the server when its standard input closes, however the tests end.
    _keeper: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(start);

/// The URL of a new, empty database.
pub fn new_database() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let (name, port) = (format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed)), SERVER.port);
    let mut create = Command::new(SERVER.programs.join("createdb"));
    succeed(
        create.args(["-h", "127.0.0.1", "-p", &port.to_string(), "-U", "assay", &name]).env("PGPASSWORD", PASSWORD),
    );
    format!("postgres://assay:{PASSWORD}@127.0.0.1:{port}/{name}")
}

/// Runs statements in the database at `url`, and gives the last one's rows with `|` between the values.
pub fn sql(url: &str, statements: &str) -> String {
    succeed(psql(url).args(["-c", statements]))
}

/// The certificate of the authority that signed the server's.
pub fn authority() -> PathBuf {
    SERVER.folder.join("authority.pem")
}

/// Returns once some session of the database at `url` waits for a lock.
pub fn wait_for_a_blocked_session(url: &str) {
    let blocked = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    let started = Instant::now();
    while sql(url, blocked).is_empty() {
        assert!(started.elapsed() < Duration::from_secs(120), "no session came to wait");
        thread::sleep(Duration::from_millis(50));
    }
}

/// A session that stays open, and so can hold locks.
pub struct Conversation(Child);

impl Conversation {
    pub fn start(url: &str) -> Self {
        Self(psql(url).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// Returns when the statements have run.
    pub fn say(&mut self, statements: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{statements};\n\\echo done").unwrap();
        let mut lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "done"), "{statements} failed");
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn psql(url: &str) -> Command {
    let mut psql = Command::new(SERVER.programs.join("psql"));
    psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1", url]).envs([("PGTZ", "UTC"), ("PGCLIENTENCODING", "UTF8")]);
    psql
}

fn start() -> Server {
    let programs = programs();
    let folder = tempfile::tempdir().unwrap().keep();
    let is_root = fs::metadata(&folder).unwrap().uid() == 0;
    fs::write(folder.join("password"), PASSWORD).unwrap();
    tls::certify(&folder);
    if is_root {
        for path in [&folder, &folder.join("password"), &folder.join("server.key")] {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
    let command = |program: &Path| {
        let mut command = Command::new(program);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.current_dir(&folder);
        command
    };
    let keeper = command(Path::new("sh"))
        .args(["-c", r#"read -r _; "$0" stop -D data -m immediate; rm -rf "$1""#])
        .args([&programs.join("pg_ctl"), &folder])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let settings = "-D data -U assay --auth=password --pwfile=password --encoding=UTF8 --locale=C --no-sync";
    succeed(command(&programs.join("initdb")).args(settings.split(' ')));
    let [port] = free_ports();
    let settings = format!("-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off");
    let settings = format!("{settings} -c ssl=on -c ssl_cert_file=../server.pem -c ssl_key_file=../server.key");
    succeed(command(&programs.join("pg_ctl")).args(["start", "-w", "-D", "data", "-l", "log", "-o", &settings]));
    Server { programs, folder, port, _keeper: keeper }
}

/// Debian keeps the server's programs off the path.
fn programs() -> PathBuf {
    let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let debian =
        fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|entry| entry.path().join("bin"));
    let found = on_path.into_iter().chain(debian).find_map(|folder| folder.join("initdb").canonicalize().ok());
    let initdb = found.expect("these tests need PostgreSQL's server programs: install the package `postgresql`");
    initdb.parent().unwrap().into()
}
