//! A real PostgreSQL server on loopback, for as long as the tests' process lives.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

pub const PASSWORD: &str = "open-sesame";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

struct Server {
    programs: PathBuf,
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

fn start() -> Server {
    let programs = programs();
    let folder = tempfile::tempdir().unwrap().keep();
    let is_root = fs::metadata(&folder).unwrap().uid() == 0;
    fs::write(folder.join("password"), PASSWORD).unwrap();
    if is_root {
        for path in [&folder, &folder.join("password")] {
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
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let settings = format!("-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off");
    succeed(command(&programs.join("pg_ctl")).args(["start", "-w", "-D", "data", "-l", "log", "-o", &settings]));
    Server { programs, port, _keeper: keeper }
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

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
