//! Databases, object stores and Delta tables, as sources and as destinations, against real servers.

mod adbc;
mod agreement;
mod cluster;
mod databases;
mod delta;
mod delta_publishing;
mod objects;
mod postgres_publishing;
mod pushdown;

use std::process::Command;

use assay_testing::postgres::PASSWORD;
use assay_testing::{python, s3};
use serde_json::{Value, json};

use crate::support::{ASSAY, Finished, Folder};

/// A folder whose project has these tables.
fn project(tables: Value) -> Folder {
    let folder = Folder::with(&[]);
    set_tables(&folder, tables);
    folder
}

fn set_tables(folder: &Folder, tables: Value) {
    folder.write("assay.yaml", json!({"version": 1, "tables": tables}).to_string());
}

/// Where a project names S3, its client is led to the tests' own server and no other.
fn command(folder: &Folder, verb: &str) -> Command {
    let mut command = folder.command(ASSAY);
    command.args([verb, "--format", "json", "--no-history"]);
    if std::fs::read_to_string(folder.path("assay.yaml")).unwrap().contains("s3://") {
        s3::lead(&mut command);
    }
    command
}

/// The report of a command, which must end with `exit` and show no password.
#[track_caller]
fn report(folder: &Folder, verb: &str, exit: i32) -> Value {
    report_of(&mut command(folder, verb), exit)
}

#[track_caller]
fn report_of(command: &mut Command, exit: i32) -> Value {
    let done = Finished::of(command).exits(exit);
    assert!(!done.stdout.contains(PASSWORD) && !done.stderr.contains(PASSWORD), "{done:?}");
    if exit == 2 { done.stderr.into() } else { done.json() }
}

/// The first table's error, after a command that must end with exit 3.
#[track_caller]
fn error(folder: &Folder, verb: &str) -> String {
    let report = report(folder, verb, 3);
    let mut tables = report["tables"].as_array().unwrap().iter();
    tables.find_map(|table| table["error"].as_str()).unwrap_or_else(|| panic!("{report}")).into()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in {text}");
}

/// A table that passes whatever its rows are.
fn unchecked(source: Value) -> Value {
    json!({"source": source, "checks": [{"rule": "row_count", "with": {"min": 0}}]})
}

/// `table` with more keys.
fn with(mut table: Value, more: Value) -> Value {
    table.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    table
}

/// A source's rows, as the CSV that publishing them gives.
#[track_caller]
fn rows_of(folder: &Folder, source: Value) -> String {
    let publish = json!({"to": "rows.csv", "allow_empty": true});
    set_tables(folder, json!({"t": with(unchecked(source), json!({"publish": publish}))}));
    report(folder, "run", 0);
    std::fs::read_to_string(folder.path("rows.csv")).unwrap()
}

/// What a Python script prints in `folder`. It has `pa`, `DeltaTable`, `write_deltalake`, `sqlite3` and `duckdb`.
fn python(folder: &Folder, script: &str) -> String {
    let imports = [
        ("pa.", "import pyarrow as pa, pyarrow.csv, pyarrow.parquet"),
        ("eltaTable", "from deltalake import DeltaTable"),
        ("write_deltalake", "from deltalake import write_deltalake"),
        ("sqlite3", "import sqlite3"),
        ("duckdb", "import duckdb"),
    ];
    let imports = imports.iter().filter(|(name, _)| script.contains(name)).map(|(_, line)| format!("{line}\n"));
    python::run(&(imports.collect::<String>() + script), |command| {
        command.current_dir(folder.path("")).env("AWS_EC2_METADATA_DISABLED", "true");
        if script.contains("s3://") { command.envs(s3::environment()) } else { command }
    })
}
