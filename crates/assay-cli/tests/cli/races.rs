//! Runs beside other runs, and beside whoever writes their sources.

use std::fs::{self, File};
use std::process::{Child, Stdio};

use crate::publishing::project;
use crate::support::{ASSAY, Folder};

fn start(folder: &Folder, args: &[&str], source: &str) -> Child {
    folder.command(ASSAY).args(args).env("SOURCE", source).stdout(Stdio::piped()).spawn().unwrap()
}

/// A run that has judged its source, and waits for the lock of `out/clean.csv` until the file is dropped.
fn waiting_run(folder: &Folder) -> (Child, File) {
    let lock = File::create(folder.path("out/.clean.csv.assay-lock")).unwrap();
    lock.lock().unwrap();
    let mut run = start(folder, &["run"], "");
    // It takes its locks in the order of their paths.
    while !folder.path("out/.bad.csv.assay-lock").exists() {
        assert!(run.try_wait().unwrap().is_none(), "the run didn't wait");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    (run, lock)
}

#[test]
fn a_source_that_changes_after_it_was_judged_publishes_nothing() {
    let changes: [fn(&Folder); 4] = [
        |folder| folder.write("in.csv", "id,qty\n3,3\n4,0\n5,5\n"),
        |folder| fs::remove_file(folder.path("in.csv")).unwrap(),
        |folder| {
            folder.write("new.csv", folder.read("in.csv").replace("3,3", "3,0"));
            fs::rename(folder.path("new.csv"), folder.path("in.csv")).unwrap();
        },
        |folder| {
            let modified = folder.path("in.csv").metadata().unwrap().modified().unwrap();
            folder.edit("in.csv", "3,3", "3,0");
            File::options().write(true).open(folder.path("in.csv")).unwrap().set_modified(modified).unwrap();
        },
    ];
    for change in changes {
        let project = project("publish: {to: out/clean.csv}, quarantine: {to: out/bad.csv}");
        let folder = Folder::with(&[("assay.yaml", &project), ("in.csv", "id,qty\n1,1\n2,0\n")]);
        folder.json("run", 0);
        folder.write("in.csv", "id,qty\n3,3\n4,0\n");
        let (run, lock) = waiting_run(&folder);
        change(&folder);
        drop(lock);
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&output.stdout).contains("changed while it was being checked"), "{output:?}");
        assert_eq!([folder.column("out/clean.csv", 0), folder.column("out/bad.csv", 0)], [["1"], ["2"]]);
    }
}

#[test]
fn runs_at_once_take_turns() {
    const ROWS: usize = 2000;
    let ids = |load: usize| (load * ROWS..(load + 1) * ROWS).map(|id| id.to_string()).collect::<Vec<_>>();
    for (to, mode) in
        [("clean.parquet", "append"), ("clean.csv", "append"), ("clean/", "append"), ("clean.csv", "replace")]
    {
        let project = project(&format!("publish: {{to: {to}, mode: {mode}}}")).replace("in.csv", "'${SOURCE}'");
        let folder = Folder::with(&[("assay.yaml", &project)]);
        (0..3).for_each(|load| folder.write(&format!("{load}.csv"), format!("id,qty\n{},1\n", ids(load).join(",1\n"))));
        // Each load is run twice, and the history is made by all of them at once.
        let runs: Vec<_> = (0..6).map(|run| start(&folder, &["run"], &format!("{}.csv", run % 3))).collect();
        runs.into_iter()
            .map(|run| run.wait_with_output().unwrap())
            .for_each(|it| assert!(it.status.success(), "{it:?}"));

        let mut loads: Vec<_> =
            folder.column(to, 0).chunks(ROWS).map(|rows| (0..3).find(|&load| ids(load) == rows)).collect();
        loads.sort();
        match mode {
            "append" => assert_eq!(loads, [Some(0), Some(1), Some(2)], "{to}"),
            _ => assert!(matches!(loads[..], [Some(_)]), "{loads:?}"),
        }
        assert_eq!(folder.json("runs", 0)["runs"].as_array().unwrap().len(), 6);
    }
}
