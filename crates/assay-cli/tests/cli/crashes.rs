//! Runs that are killed, or find the disk full. `strace` stops them at an exact system call.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use crate::support::{ASSAY, Finished, Folder};

/// The calls that change what is on disk. Those with `?` don't exist on every processor.
const WRITES: &str = "write,pwrite64,fsync,?rename,?renameat,renameat2,?unlink,?mkdir,ftruncate,flock";
const KILLS: usize = 100;

/// Every kind of destination. Each table is listed before the one that it refers to.
const PROJECT: &str = "
version: 1
defaults: {gate: reject}
tables:
  a:
    source: in.csv
    checks: [&qty {rule: in_range, with: {column: qty, min: 1}}, {rule: foreign_key, with: {columns: [id], table: b}}]
    publish: {to: out/a.csv, mode: append}
    quarantine: {to: out/bad-a.csv}
  b:
    source: in.csv
    checks: [*qty, {rule: foreign_key, with: {columns: [id], table: c}}]
    publish: {to: out/b/, mode: append}
    quarantine: {to: out/bad-b/}
  c:
    source: in.csv
    checks: [*qty, {rule: foreign_key, with: {columns: [id], table: d}}]
    publish: {to: out/c.parquet, mode: append}
  d: {source: in.csv, checks: [*qty], publish: {to: out/d.parquet}}
";

/// In the order of their commits, with their ids before and after the second load.
const DESTINATIONS: [(&str, &str, &str); 6] = [
    ("out/bad-b", "2", "2 5"),
    ("out/bad-a.csv", "2", "5"),
    ("out/d.parquet", "1 3", "4 6"),
    ("out/c.parquet", "1 3", "1 3 4 6"),
    ("out/b", "1 3", "1 3 4 6"),
    ("out/a.csv", "1 3", "1 3 4 6"),
];

/// One load is published, and the second has arrived.
fn second_load() -> Folder {
    let folder = Folder::with(&[("assay.yaml", PROJECT), ("in.csv", "id,qty\n1,1\n2,0\n3,1\n")]);
    folder.json("run", 0);
    folder.write("in.csv", "id,qty\n4,1\n5,0\n6,1\n");
    folder
}

fn copy(original: &Folder) -> Folder {
    let folder = Folder::with(&[]);
    assert!(Command::new("cp").arg("-a").args([original.path("."), folder.path(".")]).status().unwrap().success());
    folder
}

fn traced(folder: &Folder, options: &[&str], command: &[&str]) -> Finished {
    Command::new("strace").arg("-V").output().expect("these tests need the package `strace`");
    // Calls are counted by thread, so the same thread must make them each time.
    Finished::of(
        folder
            .command("strace")
            .env("RAYON_NUM_THREADS", "1")
            .args(["-f", "-y", "-o", "trace"])
            .args(options)
            .arg(ASSAY)
            .args(command),
    )
}

/// Each call of a command that touches its folder: its name, and its place among its thread's calls of that name.
fn points(original: &Folder, command: &[&str]) -> Vec<(String, usize)> {
    let folder = copy(original);
    traced(&folder, &["-e", &format!("trace={WRITES}")], command).exits(0);
    let (trace, mut counts, mut points) = (folder.read("trace"), BTreeMap::new(), Vec::new());
    for line in trace.lines() {
        let Some((thread, call)) = line.split_once('(').and_then(|(start, _)| start.split_once(' ')) else { continue };
        let count = *counts.entry((thread, call)).and_modify(|count| *count += 1).or_insert(1);
        if !call.contains('<') && (line.contains("/out") || line.contains("/.assay")) {
            points.push((call.trim().to_owned(), count));
        }
    }
    points.sort();
    points.dedup();
    points
}

fn with_fault(original: &Folder, (call, place): &(String, usize), fault: &str, command: &[&str]) -> (Folder, Finished) {
    let folder = copy(original);
    let options = ["-e", &format!("trace={call}"), "-e", &format!("inject={call}:{fault}:when={place}")];
    let done = traced(&folder, &options, command);
    (folder, done)
}

/// How many destinations have the second load. Each must be wholly old or wholly new, and they must change in order.
#[track_caller]
fn committed(folder: &Folder, context: &dyn std::fmt::Debug) -> usize {
    let is_new = DESTINATIONS.map(|(name, before, after)| {
        let mut ids = folder.column(name, 0);
        // A quarantine's files have no order.
        if name.contains("bad") {
            ids.sort();
        }
        let ids = ids.join(" ");
        assert!(ids == before || ids == after, "{name} holds {ids} after {context:?}");
        ids == after
    });
    assert!(
        is_new[1..].is_sorted_by(|earlier, later| earlier >= later) && is_new[0] >= is_new[2],
        "{is_new:?} after {context:?}"
    );
    is_new.iter().filter(|is_new| **is_new).count()
}

#[track_caller]
fn recovers(folder: &Folder, context: &dyn std::fmt::Debug) {
    folder.json("run", 0);
    assert_eq!(committed(folder, context), DESTINATIONS.len(), "after {context:?}");
    let hidden = ["out", "out/b", "out/bad-b"].into_iter().flat_map(|name| folder.names(name));
    assert_eq!(
        Vec::from_iter(hidden.filter(|name| name.starts_with('.'))),
        [".a.csv.assay-ledger"],
        "after {context:?}"
    );
}

#[test]
fn a_run_killed_at_any_of_a_hundred_points_loses_and_doubles_nothing() {
    let original = second_load();
    let mut points = points(&original, &["run"]);
    fastrand::Rng::with_seed(3).shuffle(&mut points);
    // The commits themselves are always among them.
    points.sort_by_key(|(call, _)| !call.starts_with("rename"));

    let (mut kills, mut states) = (0, [0; DESTINATIONS.len() + 1]);
    for point in &points {
        let (folder, done) = with_fault(&original, point, "signal=KILL", &["run"]);
        let state = committed(&folder, point);
        if state > 0 {
            let runs = &folder.json("runs", 0)["runs"];
            assert_eq!(runs.as_array().unwrap().len(), 2, "a run is recorded before it changes anything: {point:?}");
            assert!(state == DESTINATIONS.len() || runs[0]["exit_code"].is_null(), "{point:?}");
        }
        recovers(&folder, point);
        // The store's threads share their work differently from run to run, so a few points are never reached.
        if done.exit.is_none() {
            (kills, states[state]) = (kills + 1, states[state] + 1);
        }
        if kills == KILLS {
            break;
        }
    }
    assert_eq!(kills, KILLS, "of {} points", points.len());
    assert!(!states.contains(&0), "a kill falls before, between and after all commits: {states:?}");
}

/// Each write to a file of `out` and each sync there, with its path and its place among the like calls of its thread.
fn writes(original: &Folder, command: &[&str]) -> Vec<(String, String, usize)> {
    let folder = copy(original);
    traced(&folder, &["-e", "trace=write,fsync"], command).exits(0);
    let (trace, mut counts, mut writes) = (folder.read("trace"), BTreeMap::new(), BTreeSet::new());
    for (start, rest) in trace.lines().filter_map(|line| line.split_once('(')) {
        let Some((thread, call)) = start.split_once(' ') else { continue };
        let Some(path) = rest.split_once('>').and_then(|(file, _)| Some(&file[file.find("/out")? + 1..])) else {
            continue;
        };
        let count = *counts.entry((thread, call, path)).and_modify(|count| *count += 1).or_insert(1);
        writes.insert((call.trim().to_owned(), path.to_owned(), count));
    }
    writes.into_iter().collect()
}

#[test]
fn a_write_that_finds_no_space_publishes_nothing() {
    let (original, command) = (second_load(), ["run", "--no-history"]);
    let mut states = BTreeSet::new();
    for point @ (call, path, place) in &writes(&original, &command) {
        let folder = copy(&original);
        let (path, fault) = (folder.path(path), format!("inject={call}:error=ENOSPC:when={place}"));
        let done = traced(&folder, &["-P", path.to_str().unwrap(), "-e", &fault], &command);
        let state = committed(&folder, point);
        match done.exit {
            Some(0) => assert_eq!(state, DESTINATIONS.len(), "{point:?}"),
            _ => assert!(done.exits(3).stdout.contains("No space left"), "{point:?}"),
        }
        // Only the sync of a folder, which follows a rename, can fail once tables are being published.
        assert!(state <= 2 || call == "fsync" || state == DESTINATIONS.len(), "{point:?}");
        states.insert(state);
        recovers(&folder, point);
    }
    assert!(states.len() >= 5, "faults fall before, between and after the commits: {states:?}");
}

#[test]
fn a_disk_that_really_fills_keeps_what_was_published() {
    let folder = second_load();
    let script = r#"
        mv out saved && mkdir out && mount -t tmpfs -o size=128k none out && cp -a saved/. out/ || exit
        head -c 1000000 /dev/zero > out/filler
        "$0" run; echo "full: $?"; cp -a out when-full
        rm out/filler
        "$0" run > /dev/null; echo "freed: $?"; cp -a out when-freed"#;
    let done = Finished::of(folder.command("unshare").args(["--map-root-user", "--mount", "sh", "-c", script, ASSAY]))
        .exits(0);
    assert!(done.stdout.contains("No space left") && done.stdout.ends_with("full: 3\nfreed: 0\n"), "{done:?}");
    for (snapshot, state) in [("when-full", 0), ("when-freed", DESTINATIONS.len())] {
        std::fs::remove_dir_all(folder.path("out")).unwrap();
        std::fs::rename(folder.path(snapshot), folder.path("out")).unwrap();
        assert_eq!(committed(&folder, &snapshot), state);
    }
}

#[test]
fn a_killed_replay_can_be_repeated() {
    let original = second_load();
    original.json("run", 0);
    original.write("fixed.csv", original.read("out/bad-a.csv").replace("\n5,0,", "\n5,2,"));
    let replay = ["replay", "--table", "a", "--from", "fixed.csv"];
    let points = points(&original, &replay);
    let points: Vec<_> = points.iter().filter(|(call, _)| call.starts_with("rename") || call == "fsync").collect();
    assert!(points.len() >= 6, "{points:?}");
    for point in points {
        let (folder, _) = with_fault(&original, point, "signal=KILL", &replay);
        folder.assay(&replay).exits(0);
        assert_eq!(folder.column("out/a.csv", 0), ["1", "3", "4", "6", "5"], "{point:?}");
        assert_eq!(folder.json("rejects --table a --disposition fixed", 0)["total"], 1, "{point:?}");
    }
}
