//! A filter that a database applies leaves out just the rows that ours would.

use assay_testing::{mariadb, postgres};
use serde_json::{Map, Value, json};

use super::{project, report, set_tables, unchecked, with};

const ROWS: &str = r"(1, 9007199254740993, 0.10, 'paid', true, '2026-03-01', '2026-03-01 00:00:00.000001'),
    (2, 9007199254740992, -0.10, 'Paid', false, '2026-03-02', '2026-03-01 00:00:00'),
    (3, -1, 19.99, 'paid ', NULL, '2026-02-28', '2026-02-28 23:59:59.999999'),
    (4, NULL, NULL, 'päid', true, NULL, NULL), (5, 0, 0, NULL, false, '2026-03-01', '2026-03-02 12:00:00'),
    (6, 42, 20, '', true, '2025-12-31', '2025-12-31 18:30:00'), (7, 7, 7, 'it''s', true, '2026-01-01', '2026-01-01')";

/// Each of these must reach the server.
const PUSHED: [&str; 19] = [
    "n = 9007199254740993",
    "n IN (9007199254740993, 0.5, -1)",
    "n NOT BETWEEN -1 AND 7.5",
    "0.1 <= price",
    "price <> -0.1",
    "word = 'paid'",
    "word <> 'paid'",
    "word > 'Paid'",
    "word NOT IN ('', 'it''s', 'a\\')",
    "word IS NULL",
    "flag",
    "flag = false",
    "day >= DATE '2026-03-01'",
    "day < '2026-03-01'",
    "moment > '2026-03-01'",
    "moment <= '2026-03-01T05:30:00+05:30'",
    "moment < TIMESTAMP '2026-03-01 00:00:00.000001'",
    "day IS NOT NULL",
    "n >= 0 AND upper(word) LIKE 'P%'",
];
const KEPT: [&str; 4] = ["word = 'päid'", "n / 2 > 3.4", "price > n", "day < '2026-03-01T00:00:01'"];

fn filters() -> Vec<String> {
    let (mut random, all) = (fastrand::Rng::with_seed(9), [&PUSHED[..], &KEPT].concat());
    let mut mixed = || {
        let mut pick = || format!("{}({})", ["", "NOT "][random.usize(..2)], all[random.usize(..all.len())]);
        let (first, second, third) = (pick(), pick(), pick());
        [format!("{first} AND ({second} OR {third})"), format!("NOT ({first} AND {second}) OR {third}")]
    };
    all.iter().map(|it| it.to_string()).chain((0..15).flat_map(|_| mixed())).collect()
}

/// For each filter, the table's report. The ids are distinct powers of two there, so their sum names the rows.
fn reports(source: &Value) -> Vec<Value> {
    let checks = json!([{"rule": "aggregate", "with": {"column": "bit", "function": "sum", "min": 0}, "gate": "warn"}]);
    let table = |filter| json!({"source": source, "filter": filter, "checks": checks});
    let tables = filters().into_iter().enumerate().map(|(place, filter)| (format!("t{place}"), table(filter)));
    let mut report = report(&project(Map::from_iter(tables).into()), "check", 0);
    serde_json::from_value(report["tables"].take()).unwrap()
}

fn compare(url: &str) {
    let pushed = reports(&json!({"url": url, "table": "t"}));
    let whole = reports(&json!({"url": url, "query": "SELECT * FROM t"}));
    for (place, ((pushed, whole), filter)) in pushed.iter().zip(&whole).zip(filters()).enumerate() {
        let outcome = |table: &Value| json!([table["rows"], table["checks"][0]["observed"]]);
        assert_eq!(outcome(pushed), outcome(whole), "{filter}");
        assert_eq!(whole["sources"][0]["rows"], 7);
        assert!(place >= PUSHED.len() || pushed["sources"][0]["rows"] != 7, "{filter} was not pushed down");
    }
}

#[test]
fn postgres_filters_as_we_do() {
    let url = postgres::new_database();
    postgres::sql(&url, &format!("
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        CREATE TABLE t (bit int, n bigint, price numeric(5,2), word text COLLATE loose, flag boolean, day date, moment timestamptz);
        INSERT INTO t VALUES {ROWS}; UPDATE t SET bit = 1 << bit"));
    compare(&format!("{url}?options=-c%20TimeZone%3DAsia/Tokyo"));
}

#[test]
fn mariadb_filters_as_we_do() {
    let url = mariadb::new_database();
    mariadb::sql(&url, &format!("SET time_zone = '+00:00';
        CREATE TABLE t (bit int, n bigint, price numeric(5,2), word text, flag boolean, day date, moment timestamp(6) NULL);
        INSERT INTO t VALUES {ROWS}; UPDATE t SET bit = 1 << bit"));
    compare(&url);
}

#[test]
fn rows_that_something_needs_are_not_left_in_the_database() {
    let url = postgres::new_database();
    postgres::sql(
        &url,
        "CREATE TABLE t (id int, parent int, size numeric(3,1)); INSERT INTO t VALUES (1, 1, 0.5), (2, 1, 9)",
    );
    let source = json!({"url": url, "table": "t"});
    let key = json!({"rule": "foreign_key", "with": {"columns": ["parent"], "table": "t", "references": ["id"]}});
    report(&project(json!({"t": {"source": source, "filter": "id > 1", "checks": [key]}})), "check", 0);

    let mistyped = json!({"source": source, "filter": "size > 1", "columns": {"size": {"type": "integer"}}});
    assert_eq!(report(&project(json!({"t": mistyped})), "check", 1)["tables"][0]["rows"]["rejected"], 1);
}

#[test]
fn an_append_knows_its_load_again_under_a_wider_filter() {
    let (url, folder) = (postgres::new_database(), project(json!({})));
    postgres::sql(&url, "CREATE TABLE t AS SELECT generate_series(1, 3) AS id");
    for filter in ["id = 1", "id < 3"] {
        let more = json!({"filter": filter, "publish": {"to": "all.csv", "mode": "append"}});
        set_tables(&folder, json!({"t": with(unchecked(json!({"url": url, "table": "t"})), more)}));
        report(&folder, "run", 0);
    }
    assert_eq!(folder.read("all.csv"), "id\n1\n2\n");
}
