//! PostgreSQL tables as destinations.

use std::process::Stdio;

use assay_testing::postgres::{self, Conversation, sql};
use assay_testing::relay::{CutAfter, through};
use serde_json::{Value, json};

use super::{assert_has, command, error, project, report, set_tables, unchecked, with};

/// From the table `staging` to `orders` and `rejects`.
fn orders(url: &str, mode: &str) -> Value {
    let checks = json!([
        {"rule": "unique", "with": {"columns": ["id"]}},
        {"rule": "in_range", "with": {"column": "total", "min": 0}, "gate": "reject"},
    ]);
    json!({"source": {"url": url, "table": "staging"}, "checks": checks,
        "publish": {"to": url, "table": "orders", "mode": mode}, "quarantine": {"to": url, "table": "rejects"}})
}

fn database(rows: &str) -> String {
    let url = postgres::new_database();
    sql(&url, &format!("CREATE TABLE staging (id int, total numeric(6,3)); INSERT INTO staging VALUES {rows}"));
    url
}

fn restage(url: &str, rows: &str) {
    sql(url, &format!("TRUNCATE staging; INSERT INTO staging VALUES {rows}"));
}

fn ids(url: &str, table: &str) -> String {
    sql(url, &format!("SELECT string_agg(id::text, ' ' ORDER BY id) FROM {table}")).trim().into()
}

#[test]
fn accepted_and_rejected_rows_appear_in_one_transaction_and_stay_when_blocked() {
    let url = database("(1, 5), (2, -5), (3, 5)");
    let folder = project(json!({"orders": orders(&url, "replace")}));
    let publish = &report(&folder, "run", 0)["tables"][0]["publish"];
    assert!(publish["to"].as_str().unwrap().ends_with("/orders") && publish["rows"] == 2, "{publish}");
    assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("1 3".into(), "2".into()));
    let writers = "SELECT count(*) FROM (SELECT xmin::text FROM orders UNION SELECT xmin::text FROM rejects) x";
    assert_eq!(sql(&url, writers), "1\n");

    restage(&url, "(4, 5), (4, 5), (5, 5)");
    report(&folder, "run", 1);
    assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("1 3".into(), "4 4".into()));
    sql(&url, "TRUNCATE staging");
    assert_has(&report(&folder, "run", 1).to_string(), &["no rows would replace postgres://127.0.0.1"]);

    restage(&url, "(5, 5)");
    report(&folder, "run", 0);
    assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("5".into(), String::new()));
}

#[test]
fn values_and_types_survive_the_trip() {
    let url = postgres::new_database();
    sql(
        &url,
        r#"CREATE TABLE staging (small int2, wide numeric(38,10), free numeric, single real, double float8, flag bool,
            zoned timestamptz, plain timestamp(3), day date, id uuid, doc jsonb, list text[], took interval, bytes bytea, "A ""b" varchar(20));
        INSERT INTO staging VALUES (1, -0.0000000001, 1.50, 0.1, 1e300, true, '2026-03-29 02:30:00.000001+05:30', '0001-01-01',
            'infinity', gen_random_uuid(), '{"a": "\t"}', '{"a b",NULL}', '1 month 2 seconds', '\x005c', E'\\N\t\n\r\\.'),
            (NULL, NULL, 1e20, 'NaN', '-Infinity', NULL, '-infinity', NULL, NULL, NULL, NULL, NULL, NULL, '', '')"#,
    );
    let source = json!({"url": url, "table": "staging"});
    let folder = project(json!({"t": with(unchecked(source), json!({"publish": {"to": url, "table": "copy"}}))}));
    // The first run makes the table, and the second finds it.
    for _ in 0..2 {
        report(&folder, "run", 0);
        assert_eq!(sql(&url, "(TABLE staging EXCEPT TABLE copy) UNION ALL (TABLE copy EXCEPT TABLE staging)"), "");
    }
    let types = |table| {
        sql(
            &url,
            &format!(
                "SELECT attname, atttypid, atttypmod FROM pg_attribute WHERE attrelid = '{table}'::regclass ORDER BY attnum"
            ),
        )
    };
    assert_eq!(types("copy"), types("staging"));
}

#[test]
fn a_table_that_refuses_the_rows_leaves_everything_as_it_was() {
    let url = database("(1, 5), (2, -5), (777, 1.005)");
    let file = with(unchecked(json!({"url": url, "table": "staging"})), json!({"publish": {"to": "out.csv"}}));
    let folder = project(json!({"file": file, "orders": orders(&url, "replace")}));
    let refusals = [
        ("id int, total numeric(5,2)", "exactly"),
        ("id int CHECK (id < 100), total numeric", "check constraint"),
        ("id varchar(2), total numeric", "column `id`: value too long"),
        ("id int, other int", "columns that it lacks: `total`"),
    ];
    for (columns, cause) in refusals {
        sql(
            &url,
            &format!(
                "DROP TABLE IF EXISTS orders, rejects; CREATE TABLE orders ({columns}); INSERT INTO orders VALUES (9)"
            ),
        );
        let error = error(&folder, "run");
        assert!(error.contains(cause) && !error.split("/orders").last().unwrap().contains("777"), "{error}");
        assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("9".into(), "2".into()));
        assert!(!folder.path("out.csv").exists());
    }
}

#[test]
fn tables_that_refer_to_each_other_are_replaced_together() {
    let url = postgres::new_database();
    sql(&url, "CREATE TABLE parents (id int PRIMARY KEY, made timestamptz NOT NULL DEFAULT now());
        CREATE TABLE children (id int REFERENCES parents); INSERT INTO parents VALUES (1); INSERT INTO children VALUES (1)");
    let key = json!([{"rule": "foreign_key", "with": {"columns": ["id"], "table": "parents"}}]);
    let to = |table| json!({"publish": {"to": url, "table": table}});
    let children = with(json!({"source": "t.csv", "checks": key}), to("children"));
    let folder = project(json!({"children": children, "parents": with(unchecked(json!("t.csv")), to("parents"))}));
    folder.write("t.csv", "ID\n2\n");
    report(&folder, "run", 0);
    assert_eq!((ids(&url, "parents"), ids(&url, "children")), ("2".into(), "2".into()));
}

#[test]
fn an_append_happens_once_and_corrected_rows_are_replayed() {
    let url = database("(1, 5), (2, -5)");
    let folder = project(json!({"orders": orders(&url, "append")}));
    let runs: Vec<_> = (0..3).map(|_| command(&folder, "run").stdout(Stdio::null()).spawn().unwrap()).collect();
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    restage(&url, "(3, 5), (1, -5)");
    report(&folder, "run", 0);
    assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("1 3".into(), "1 2".into()));

    sql(&url, "UPDATE rejects SET total = 5");
    for published in [1, 0] {
        let replayed = report(&folder, "replay", 1);
        assert_eq!((&replayed["published"], &replayed["rejected"]), (&json!(published), &json!(1)), "{replayed}");
        assert_eq!(ids(&url, "orders"), "1 2 3");
    }
    sql(&url, "TRUNCATE orders");
    report(&folder, "run", 0);
    assert_eq!(ids(&url, "orders"), "3");
}

#[test]
fn a_run_that_is_cut_off_or_killed_changes_nothing() {
    let url = database("(1, 5), (2, -5)");
    let folder = project(json!({"orders": orders(&url, "replace")}));
    report(&folder, "run", 0);
    sql(
        &url,
        "INSERT INTO staging SELECT n, 1 FROM generate_series(3, 50000) n; UPDATE staging SET id = 0 WHERE id = 2",
    );

    let mut writer = Conversation::start(&url);
    writer.say("BEGIN; LOCK _assay_ledger");
    let mut run = command(&folder, "run").stdout(Stdio::null()).spawn().unwrap();
    postgres::wait_for_a_blocked_session(&url);
    run.kill().and_then(|()| run.wait()).unwrap();
    writer.say("COMMIT");

    let cut = orders(&through(&url, CutAfter::Sent(300_000)), "replace");
    set_tables(&folder, json!({"orders": with(cut, json!({"source": {"url": url, "table": "staging"}}))}));
    assert_has(&error(&folder, "run"), &["cannot write", "connection was lost"]);
    assert_eq!((ids(&url, "orders"), ids(&url, "rejects")), ("1".into(), "2".into()));
}

#[test]
fn a_destination_that_can_never_be_one_is_exit_2() {
    let url = postgres::new_database();
    let mistakes = [
        (json!({"to": url.replace("postgres:", "postgresql:"), "table": "PUBLIC.Staging"}), "is also a source"),
        (json!({"to": url, "table": "rejects"}), "overlaps"),
        (json!({"to": url}), "needs a `table`"),
        (json!({"to": url, "table": "a; b"}), "one to three names"),
        (json!({"to": "sqlite:out.db", "table": "t"}), "only database"),
        (json!({"to": "out.csv", "table": "t"}), "postgres://"),
    ];
    for (publish, cause) in mistakes {
        let folder = project(json!({"orders": with(orders(&url, "replace"), json!({"publish": publish}))}));
        assert_has(report(&folder, "run", 2).as_str().unwrap(), &[cause]);
    }
}
