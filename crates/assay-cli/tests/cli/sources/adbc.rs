//! Other databases, through the real ADBC drivers of PostgreSQL and DuckDB.

use assay_testing::postgres::{self, PASSWORD};
use assay_testing::python::{duckdb_driver, postgres_driver};
use assay_testing::relay::{CutAfter, through};
use serde_json::json;

use super::{assert_has, error, project, rows_of, set_tables, unchecked, with};

#[test]
fn values_arrive_exactly() {
    let folder = project(json!({}));
    let query = "SELECT 12345678901234567890.0123456789::decimal(30,10) AS \"Wide one\", \
        '2026-03-29 02:30:00.000001+05:30'::timestamptz AS moment, \
        'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS id, '[1.10]'::json AS doc";
    let sources = [
        json!({"driver": postgres_driver(), "url": postgres::new_database(), "query": query}),
        json!({"driver": duckdb_driver(), "options": {"entrypoint": "duckdb_adbc_init"}, "query": query}),
    ];
    for source in sources {
        assert_eq!(
            rows_of(&folder, source),
            "Wide one,moment,id,doc\n\
             12345678901234567890.0123456789,2026-03-28T21:00:00.000001Z,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,[1.10]\n"
        );
    }
}

#[test]
fn failures_are_exit_3_with_no_password() {
    let (url, driver, folder) = (postgres::new_database(), postgres_driver(), project(json!({})));
    postgres::sql(&url, "CREATE TABLE t AS SELECT n, md5(n::text) FROM generate_series(1, 100000) n");
    let failure = |driver, url: &str, rows| {
        let source = with(json!({"driver": driver, "url": url}), rows);
        set_tables(&folder, json!({"t": with(unchecked(source), json!({"publish": {"to": "out.csv"}}))}));
        error(&folder, "run")
    };
    let (driver, table) = (driver.to_str().unwrap(), json!({"table": "t"}));
    assert_has(&failure("./absent.so", &url, table.clone()), &["driver can't be loaded"]);
    assert_has(&failure(driver, &url, json!({"table": "absent"})), &["absent", "does not exist"]);
    assert_has(&failure(driver, &url, json!({"query": "SELECT 1; DELETE FROM t"})), &["one statement"]);
    // This driver repeats a password that it can't decode.
    assert_has(&failure(driver, &url.replace(PASSWORD, &format!("{PASSWORD}%zz")), table.clone()), &["***"]);
    failure(driver, &through(&url, CutAfter::Received(4_000_000)), table);
    assert!(!folder.path("out.csv").exists());
}
