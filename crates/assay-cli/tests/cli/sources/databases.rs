//! PostgreSQL, MariaDB and SQLite as sources.

use std::process::Stdio;

use assay_testing::postgres::{Conversation, PASSWORD};
use assay_testing::relay::{CutAfter, through};
use assay_testing::{mariadb, postgres, tls};
use serde_json::{Value, json};

use super::{assert_has, command, error, project, python, report, rows_of, set_tables, unchecked, with};

fn table(url: &str, name: &str) -> Value {
    json!({"url": url, "table": name})
}

#[test]
fn postgres_values_arrive_exactly() {
    let (url, folder) = (postgres::new_database(), project(json!({})));
    postgres::sql(
        &url,
        r#"
        CREATE SCHEMA shop; CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN price AS numeric(6,3);
        CREATE TABLE shop."Odd ""one""" (wide numeric(38,10), free numeric, price price, single real, moment timestamptz,
            day date, id uuid, doc json, mood mood, list int[], code char(4), host inet, bytes bytea, "select" text);
        INSERT INTO shop."Odd ""one""" VALUES
            (-9999999999999999999999999999.0000000001, 0.000000000000000000001, 0.005, 0.1, '2026-03-29 02:30:00.000001+05:30',
             '0001-01-01', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '{"n": 1.10}', 'glad', '{1,NULL}', 'ab', '10.0.0.1', '\x00ff', '007'),
            (10000, 12, 0, 'NaN', 'infinity', '-infinity', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1.50');"#,
    );
    assert_eq!(
        rows_of(&folder, table(&url, r#"SHOP."Odd ""one""""#)),
        "wide,free,price,single,moment,day,id,doc,mood,list,code,host,bytes,select\n\
         -9999999999999999999999999999.0000000001,0.000000000000000000001,0.005,0.1,2026-03-28T21:00:00.000001Z,0001-01-01,\
         a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,\"{\"\"n\"\": 1.10}\",glad,\"{1,NULL}\",ab,10.0.0.1,00ff,007\n\
         10000.0000000000,12,0.000,NaN,infinity,-infinity,,,,,,,,1.50\n"
    );
}

#[test]
fn postgres_decimals_of_every_shape_keep_their_digits() {
    let (url, folder) = (postgres::new_database(), project(json!({})));
    let shapes = [(38, 0), (38, 38), (38, 7), (18, 0), (18, 1), (18, 18), (9, 2), (5, 3), (4, 4)];
    let column = |(precision, scale): (i32, i32)| {
        let digits = format!("substr(repeat(abs(hashint4(n))::text, 9), 1, 1 + n % {precision})::numeric");
        format!("({digits} * (n % 3 - 1) * 1e-{scale})::numeric({precision},{scale}) AS n{precision}_{scale}")
    };
    postgres::sql(
        &url,
        &format!("CREATE TABLE t AS SELECT {} FROM generate_series(1, 500) n", shapes.map(column).join(",")),
    );
    assert_eq!(rows_of(&folder, table(&url, "t")), postgres::sql(&url, "COPY t TO STDOUT (FORMAT csv, HEADER)"));
}

#[test]
fn mariadb_values_arrive_exactly() {
    let (url, folder) = (mariadb::new_database(), project(json!({})));
    mariadb::sql(
        &url,
        r#"
        CREATE TABLE `order` (big bigint unsigned, wide decimal(38,10), wider decimal(50,2), single float, moment timestamp(6),
            id uuid, doc json, mood enum('glad'), bits bit(9), took time, born year, old text CHARACTER SET latin1,
            exact varchar(9) COLLATE utf8mb4_bin, bytes blob);
        INSERT INTO `order` VALUES (18446744073709551615, -9999999999999999999999999999.0000000001, 0.5, 16777.215,
            '2026-03-29 02:30:00.000001', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"n": 1.10}', 'glad', 257, '-100:00:01',
            1999, 'café', '007', X'00ff');"#,
    );
    assert_eq!(
        rows_of(&folder, table(&url, "order")).lines().nth(1).unwrap(),
        "18446744073709551615,-9999999999999999999999999999.0000000001,0.50,16777.215,2026-03-28T21:00:00.000001Z,\
         a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,\"{\"\"n\"\": 1.10}\",glad,257,-100:00:01,1999,café,007,00ff"
    );
}

#[test]
fn sqlite_columns_take_the_type_that_holds_their_values() {
    let folder = project(json!({}));
    python(
        &folder,
        r#"sqlite3.connect('a b.db').executescript('''
        CREATE TABLE t (id integer, dirty integer, ratio real, code text, flag boolean, day date);
        INSERT INTO t VALUES (9007199254740993, 1, 0.1 + 0.2, '42', 1, '2026-03-01'), (2, 'n/a', 1e300, '', 0, NULL)''')"#,
    );
    let source = table("sqlite:a b.db", "t");
    let rows = rows_of(&folder, source.clone());
    assert_eq!(rows.lines().nth(1), Some("9007199254740993,1,0.30000000000000004,42,true,2026-03-01"));
    let types = ["id integer", "dirty string", "ratio float", "code string", "flag boolean", "day date"];
    let types = types.map(|it| it.split_once(' ').map(|(name, kind)| json!({"name": name, "type": kind})));
    let checks = json!([{"rule": "has_schema", "with": {"columns": types}}, {"rule": "not_null", "each": ["code"]}]);
    set_tables(&folder, json!({"t": {"source": source, "checks": checks}}));
    report(&folder, "check", 0);

    set_tables(&folder, json!({"t": unchecked(table("sqlite:absent.db", "t"))}));
    assert_has(&error(&folder, "check"), &["sqlite:absent.db", "no such file"]);
    assert!(!folder.path("absent.db").exists());
}

#[test]
fn a_value_that_its_type_cannot_hold_is_an_error_until_the_type_is_declared() {
    let (postgres, maria) = (postgres::new_database(), mariadb::new_database());
    postgres::sql(&postgres, "CREATE TABLE t (it numeric(5,2)); INSERT INTO t VALUES (1), ('NaN')");
    mariadb::sql(&maria, "CREATE TABLE t (it date); INSERT INTO t VALUES ('2026-01-01'), ('0000-00-00')");
    for (url, kind) in [(postgres, "decimal(5,2)"), (maria, "date")] {
        let checked = json!({"source": table(&url, "t"), "checks": [{"rule": "not_null", "each": ["it"]}]});
        let folder = project(json!({"t": checked}));
        assert_has(&error(&folder, "check"), &["`it`", "declare its type"]);
        set_tables(&folder, json!({"t": with(checked, json!({"columns": {"it": {"type": kind}}}))}));
        let checks = &report(&folder, "check", 1)["tables"][0]["checks"];
        assert_eq!((&checks[0]["failed"], &checks[1]["failed"]), (&json!(0), &json!(1)));
    }
}

#[test]
fn only_the_columns_in_use_are_read() {
    let url = postgres::new_database();
    postgres::sql(&url, "CREATE VIEW t AS SELECT n AS id, 1 / (n - 2) AS explosive FROM generate_series(1, 3) n");
    let checked =
        |column| json!({"t": {"source": table(&url, "t"), "checks": [{"rule": "not_null", "each": [column]}]}});
    assert_eq!(report(&project(checked("id")), "check", 0)["tables"][0]["rows"]["staged"], 3);
    assert_has(&error(&project(checked("explosive")), "check"), &["division by zero"]);
}

#[test]
fn a_query_cannot_write() {
    let (postgres, maria, folder) = (postgres::new_database(), mariadb::new_database(), project(json!({})));
    let setup = "CREATE TABLE t (id integer); INSERT INTO t VALUES (1);";
    postgres::sql(&postgres, &format!("{setup} CREATE SEQUENCE s"));
    mariadb::sql(&maria, &format!("{setup} CREATE SEQUENCE s"));
    python(&folder, &format!("sqlite3.connect('t.db').executescript('{setup}')"));
    for url in [&postgres, &maria, "sqlite:t.db"] {
        let next = if url == postgres { "SELECT nextval('s') AS id" } else { "SELECT nextval(s) AS id" };
        for query in [
            "DELETE FROM t RETURNING id",
            "SELECT 1 AS id) a; COMMIT; DELETE FROM t; SELECT * FROM (SELECT 1 AS id",
            next,
        ] {
            let checks = json!([{"rule": "not_null", "each": ["id"]}]);
            set_tables(&folder, json!({"t": {"source": {"url": url, "query": query}, "checks": checks}}));
            error(&folder, "check");
        }
        assert_eq!(rows_of(&folder, table(url, "t")), "id\n1\n");
    }
}

#[test]
fn errors_name_the_place_and_never_the_password() {
    let (postgres, maria) = (postgres::new_database(), mariadb::new_database());
    for url in [&postgres, &maria] {
        let failure = |source| error(&project(json!({"t": unchecked(source)})), "check");
        assert_has(&failure(table(url, "absent")), &["://127.0.0.1:", "/absent", "exist"]);
        assert_has(&failure(table(&url.replace(PASSWORD, &format!("{PASSWORD}2")), "t")), &["cannot connect"]);
        assert_has(&failure(table(&through(url, CutAfter::Received(0)), "t")), &["cannot connect"]);
        for start in ["12/", "12?", "12#", "a@b/"] {
            assert_has(&failure(table(&url.replace(PASSWORD, &format!("{start}{PASSWORD}")), "t")), &["%2F"]);
        }
        let mistake = report(&project(json!({"t": unchecked(json!(url))})), "check", 2);
        assert_has(mistake.as_str().unwrap(), &["needs a `table` or a `query`"]);
    }
    let source = json!({"url": postgres, "query": "SELECT ('hidden' || n)::int AS id FROM generate_series(1, 2) n"});
    let message =
        error(&project(json!({"t": {"source": source, "checks": [{"rule": "not_null", "each": ["id"]}]}})), "check");
    assert!(message.contains("invalid input syntax") && !message.contains("hidden"), "{message}");
}

#[test]
fn tls_is_used_and_verified() {
    let folder = project(json!({}));
    tls::certify(&folder.path(""));
    let postgres_query = "SELECT ssl AS it FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    let maria_query = "SELECT IF(variable_value <> '', 'true', 'false') AS it FROM information_schema.session_status \
        WHERE variable_name = 'Ssl_cipher'";
    let servers = [
        (postgres::new_database() + "?sslmode=verify-full&sslrootcert=", postgres::authority(), postgres_query),
        (mariadb::new_database() + "?ssl-mode=verify_identity&ssl-ca=", mariadb::authority(), maria_query),
    ];
    for (url, authority, query) in servers {
        let source = |authority: &str| json!({"url": format!("{url}{authority}"), "query": query});
        assert_eq!(rows_of(&folder, source(authority.to_str().unwrap())), "it\ntrue\n");
        set_tables(&folder, json!({"t": unchecked(source("authority.pem"))}));
        assert_has(&error(&folder, "check"), &["cannot connect", "certificate"]);
    }
}

#[test]
fn a_connection_lost_half_way_is_exit_3_and_publishes_nothing() {
    let (postgres, maria) = (postgres::new_database(), mariadb::new_database());
    postgres::sql(&postgres, "CREATE TABLE t AS SELECT n, md5(n::text) FROM generate_series(1, 100000) n");
    mariadb::sql(&maria, "CREATE TABLE t AS SELECT seq, md5(seq) FROM seq_1_to_100000");
    let ends_itself = "SELECT n, n = 70000 AND pg_terminate_backend(pg_backend_pid()) AS ended FROM t";
    let sources = [
        table(&through(&postgres, CutAfter::Received(4_000_000)), "t"),
        table(&through(&(postgres.clone() + "?sslmode=disable"), CutAfter::Received(4_000_000)), "t"),
        table(&through(&maria, CutAfter::Received(3_500_000)), "t"),
        json!({"url": postgres, "query": ends_itself}),
    ];
    for source in sources {
        let folder = project(json!({"t": with(unchecked(source), json!({"publish": {"to": "out.csv"}}))}));
        folder.write("out.csv", "before\n");
        assert_has(&error(&folder, "run"), &["connection was lost"]);
        assert_eq!(std::fs::read_to_string(folder.path("out.csv")).unwrap(), "before\n");
    }
}

/// Runs a check while `writer` holds a lock that it needs, and has the writer `finish` once it waits.
fn check_against_writer(url: &str, tables: Value, mut writer: Conversation, finish: &str) -> Value {
    let folder = project(tables);
    let check = command(&folder, "check").stdout(Stdio::piped()).spawn().unwrap();
    postgres::wait_for_a_blocked_session(url);
    writer.say(finish);
    serde_json::from_slice(&check.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn the_tables_of_one_database_come_from_one_snapshot() {
    let url = postgres::new_database();
    postgres::sql(&url, "CREATE TABLE orders AS SELECT 1 AS id; CREATE TABLE customers AS SELECT 1 AS id");
    let mut writer = Conversation::start(&url);
    writer.say("SELECT pg_advisory_lock(1)");
    let held_up = json!({"url": url, "query": "SELECT id FROM orders, LATERAL (SELECT pg_advisory_lock(id)) l"});
    let checks = json!([{"rule": "foreign_key", "with": {"columns": ["id"], "table": "customers"}}]);
    let tables =
        json!({"orders": {"source": held_up, "checks": checks}, "customers": {"source": table(&url, "customers")}});
    let finish = "DELETE FROM orders; DELETE FROM customers; SELECT pg_advisory_unlock(1)";
    let report = check_against_writer(&url, tables, writer, finish);
    assert_eq!((&report["gate"], &report["tables"][0]["rows"]["accepted"]), (&json!("open"), &json!(1)), "{report}");
}

#[test]
fn a_table_that_is_being_truncated_and_filled_is_never_seen_empty() {
    let url = postgres::new_database();
    postgres::sql(&url, "CREATE TABLE t AS SELECT 1 AS id");
    let mut writer = Conversation::start(&url);
    writer.say("BEGIN; TRUNCATE t; INSERT INTO t VALUES (2), (3)");
    let report = check_against_writer(&url, json!({"t": unchecked(table(&url, "t"))}), writer, "COMMIT");
    assert_eq!(report["tables"][0]["rows"]["staged"], 2, "{report}");
}
