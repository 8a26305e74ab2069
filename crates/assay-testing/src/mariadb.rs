//! A real MariaDB server on loopback, for as long as the tests' process lives.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::postgres::PASSWORD;
use crate::process::{free_ports, program, serve, succeed};
use crate::tls;

struct Server {
    folder: PathBuf,
    port: u16,
    _keeper: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(start);

/// The URL of a new, empty database.
pub fn new_database() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
    succeed(client(SERVER.port).args(["-e", &format!("CREATE DATABASE {name} CHARACTER SET utf8mb4")]));
    format!("mysql://assay:{PASSWORD}@127.0.0.1:{}/{name}", SERVER.port)
}

/// Runs statements in the database at `url`, and gives their rows with tabs between the values.
pub fn sql(url: &str, statements: &str) -> String {
    succeed(client(SERVER.port).args(["-e", statements, url.rsplit('/').next().unwrap()]))
}

/// The certificate of the authority that signed the server's.
pub fn authority() -> PathBuf {
    SERVER.folder.join("authority.pem")
}

fn client(port: u16) -> Command {
    let mut client = Command::new("mariadb");
    client.args("--no-defaults --default-character-set=utf8mb4 -BN -h 127.0.0.1 -u assay -P".split(' '));
    client.arg(port.to_string()).env("MYSQL_PWD", PASSWORD);
    client
}

fn start() -> Server {
    let folder = tempfile::tempdir().unwrap().keep();
    let (here, [port]) = (folder.display(), free_ports());
    let user = if fs::metadata(&folder).unwrap().uid() == 0 { "--user=root" } else { "" };
    let common = format!("--no-defaults {user} --datadir={here}/data --innodb-log-file-size=8M");
    succeed(
        Command::new(program("mariadb-install-db", "/usr/bin")).args(common.split_whitespace()).arg("--skip-test-db"),
    );
    tls::certify(&folder);
    let login = format!("CREATE USER assay IDENTIFIED BY '{PASSWORD}';\nGRANT ALL ON *.* TO assay;\n");
    fs::write(folder.join("start.sql"), login).unwrap();
    // The zone is not UTC, so that a reader which depends on it is found out.
    let settings = format!(
        "{common} --bind-address=127.0.0.1 --port={port} --socket={here}/socket --skip-name-resolve \
         --init-file={here}/start.sql --ssl-cert={here}/server.pem --ssl-key={here}/server.key \
         --default-time-zone=+05:30 --innodb-flush-log-at-trx-commit=0"
    );
    let is_ready = || client(port).args(["-e", "SELECT 1"]).output().is_ok_and(|output| output.status.success());
    let keeper = serve(&program("mariadbd", "/usr/sbin"), &settings, &folder, is_ready);
    Server { folder, port, _keeper: keeper }
}
