//! Signals, pipes and terminals.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{ASSAY, Finished, Folder};

const PROJECT: &str = "version: 1\ntables:\n  t: {source: t.csv, checks: [{rule: not_null, with: {column: b}}]}\n";

fn blocked_load() -> Folder {
    Folder::with(&[("assay.yaml", PROJECT), ("t.csv", "a,b\n1,\n2,x\n")])
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_says_nothing() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = Finished::of(blocked_load().command(ASSAY).args(["check", "--no-history"]).stdout(writer)).exits(1);
    assert_eq!(done.stderr, "");
}

#[test]
fn a_report_that_cannot_be_written_is_exit_3() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let done = Finished::of(blocked_load().command(ASSAY).args(["check", "--no-history"]).stdout(full)).exits(3);
    assert!(done.stderr.starts_with("error: cannot write to standard output"), "{}", done.stderr);
}

#[test]
fn colour_needs_a_terminal_or_to_be_forced() {
    let folder = blocked_load();
    let piped = folder.assay(&["check", "--no-history"]).exits(1);
    assert!(!piped.stdout.contains('\x1b') && piped.stderr.is_empty(), "{piped:?}");
    let forced = Finished::of(folder.command(ASSAY).args(["check", "--no-history"]).env("CLICOLOR_FORCE", "1"));
    assert!(forced.stdout.contains("\x1b[31mBLOCKED"), "{forced:?}");
}

/// Whether the process has a handler for Ctrl-C yet, by the mask of caught signals in its status.
fn catches_ctrl_c(process: u32) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    assert!(!status.contains("zombie"), "the run ended before it could be interrupted");
    let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    u64::from_str_radix(mask.trim(), 16).unwrap() & 0b10 != 0
}

#[test]
fn ctrl_c_ends_a_run_without_a_report_or_violations() {
    let folder = blocked_load();
    let mut data = std::io::BufWriter::new(File::create(folder.path("t.csv")).unwrap());
    writeln!(data, "a,b").unwrap();
    (0..1_000_000).for_each(|row| writeln!(data, "{row},").unwrap());
    drop(data);

    let mut command = folder.command(ASSAY);
    command.args(["check", "--no-history", "--violations", "v.jsonl"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = command.spawn().unwrap();
    while !catches_ctrl_c(run.id()) {
        std::thread::yield_now();
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap().success());
    let output = run.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "error: the run was cancelled\n");
    assert!(output.stdout.is_empty() && !folder.path("v.jsonl").exists());
}
