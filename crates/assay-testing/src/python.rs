//! Python with the packages of `crates/assay-testing/requirements.txt`: other people's readers, writers and drivers.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{succeed, tools};

pub fn command() -> Command {
    Command::new(tools().join("python/bin/python"))
}

/// What a script prints. `prepare` may set its folder and its environment.
pub fn run(script: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> String {
    succeed(prepare(command().args(["-c", script])))
}

/// The library of PostgreSQL's ADBC driver.
pub fn postgres_driver() -> PathBuf {
    let package = run("import importlib.util as it; print(it.find_spec('adbc_driver_postgresql').origin)", |it| it);
    PathBuf::from(package).with_file_name("libadbc_driver_postgresql.so")
}

/// The library of DuckDB, which is its ADBC driver too. The one in its Python package loads only inside Python.
pub fn duckdb_driver() -> PathBuf {
    tools().join("conda/lib/libduckdb.so")
}
