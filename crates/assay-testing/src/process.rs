//! Starting the programs that tests need.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Where `scripts/setup --tests` puts what Debian doesn't have.
pub fn tools() -> PathBuf {
    let default = || env::home_dir().expect("there is a home folder").join(".cache/assay/test-tools");
    env::var_os("ASSAY_TEST_TOOLS").map_or_else(default, PathBuf::from)
}

/// The program on the path, or else in `folder`.
pub fn program(name: &str, folder: impl Into<PathBuf>) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).chain([folder.into()]).map(|folder| folder.join(name)).find(|it| it.is_file());
    found.unwrap_or_else(|| panic!("these tests need `{name}`: run `scripts/setup --tests`"))
}

/// Ports that are free now, and differ.
pub fn free_ports<const COUNT: usize>() -> [u16; COUNT] {
    let listeners = [(); COUNT].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.each_ref().map(|listener| listener.local_addr().unwrap().port())
}

/// The standard output of a command that must succeed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run `scripts/setup --tests`"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a server in `folder` until it `is_ready`. The shell that is returned ends it and removes the folder when its
/// standard input closes, however the tests end.
pub fn serve(program: &Path, arguments: &str, folder: &Path, is_ready: impl Fn() -> bool) -> Child {
    let keeper = Command::new("sh")
        .args(["-c", r#""$@" >log 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$0""#])
        .args([folder, program])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let started = Instant::now();
    while !is_ready() {
        let log = || fs::read_to_string(folder.join("log")).unwrap_or_default();
        assert!(started.elapsed() < Duration::from_secs(180), "{} did not start:\n{}", program.display(), log());
        thread::sleep(Duration::from_millis(200));
    }
    keeper
}
