//! Files in an object store.

use std::process::Stdio;

use assay_testing::postgres::{self, Conversation};
use assay_testing::relay::{self, CutAfter};
use assay_testing::s3;
use serde_json::{Value, json};

use super::{assert_has, command, error, project, python, report, rows_of, set_tables, unchecked, with};

#[test]
fn a_key_a_folder_and_a_glob_read_as_they_do_on_disk() {
    let (lake, folder) = (s3::new_folder(), project(json!({})));
    let files = [
        ("sales/region=north/a.csv", "id\n1\n"),
        ("sales/region=north/b c.csv", "id\n2\n"),
        ("sales/region=south/a.csv", "ID\n3\n"),
        ("sales/_SUCCESS", "done"),
        ("sales-old/region=north/a.csv", "id\n4\n"),
    ];
    for (name, text) in files {
        folder.write(name, text);
        s3::put(&format!("{lake}/{name}"), text);
    }
    for source in ["sales", "sales/", "sales/*/a.csv", "sales/region=n*", "sales/region=north/b c.csv"] {
        let local = rows_of(&folder, json!(source));
        assert_eq!(rows_of(&folder, json!(format!("{lake}/{source}"))), local, "{source}");
    }
    assert_eq!(rows_of(&folder, json!(format!("{lake}/sales"))), "id,region\n1,north\n2,north\n3,south\n");
}

#[test]
fn mistakes_are_named_and_keys_are_not() {
    let lake = s3::new_folder();
    s3::put(&format!("{lake}/t.csv"), "id\n1\n");
    let failure = |source: Value| error(&project(json!({"t": unchecked(source)})), "check");
    let with_options = |options| failure(json!({"url": format!("{lake}/t.csv"), "options": options}));
    assert_has(&failure(json!(format!("{lake}/absent.csv"))), &["absent.csv", "no such object"]);
    assert_has(&failure(json!(format!("{lake}/*.json"))), &["matches no object"]);
    assert_has(&failure(json!(format!("s3://ann:{}@lake/t.csv", s3::SECRET_KEY))), &["no login"]);
    assert_has(&with_options(json!({"secret_access_key": format!("{}2", s3::SECRET_KEY)})), &["403 Forbidden"]);
    assert_has(&with_options(json!({"regoin": "x"})), &["`regoin` is no option"]);
}

/// A Parquet file of some megabytes, nearly all of it in the column `noise`.
fn put_large_file(url: &str) {
    let folder = project(json!({}));
    python(
        &folder,
        "
import random
rows = range(100_000)
noise = [random.Random(row).randbytes(40).hex() for row in rows]
pa.parquet.write_table(pa.table({'id': rows, 'noise': noise}), 't.parquet')",
    );
    s3::put(url, std::fs::read(folder.path("t.parquet")).unwrap());
}

#[test]
fn only_the_columns_in_use_are_fetched_and_a_lost_connection_is_exit_3() {
    let url = format!("{}/t.parquet", s3::new_folder());
    put_large_file(&url);
    let reading = |column, allowance| {
        let endpoint = format!("http://127.0.0.1:{}", relay::start(s3::port(), CutAfter::Received(allowance)));
        let checks = json!([{"rule": "unique", "with": {"columns": [column]}}]);
        project(json!({"t": {"source": {"url": url, "options": {"endpoint_url": endpoint}}, "checks": checks}}))
    };
    assert_eq!(report(&reading("id", 3_000_000), "check", 0)["tables"][0]["rows"]["accepted"], 100_000);
    assert_eq!(report(&reading("noise", u64::MAX), "check", 0)["tables"][0]["rows"]["accepted"], 100_000);
    assert_has(&error(&reading("noise", 3_000_000), "check"), &["t.parquet"]);
}

#[test]
fn an_object_that_is_replaced_during_a_run_is_exit_3() {
    let (url, database) = (format!("{}/t.csv", s3::new_folder()), postgres::new_database());
    s3::put(&url, "id\n1\n");
    // The reference holds the run up, after the object has been pinned.
    let mut writer = Conversation::start(&database);
    writer.say("CREATE TABLE r AS SELECT 1 AS id; BEGIN; LOCK r");
    let checks = json!([{"rule": "foreign_key", "with": {"columns": ["id"], "table": "r"}}]);
    let folder = project(json!({}));
    let table = with(json!({"source": url, "checks": checks}), json!({"publish": {"to": "out.csv"}}));
    set_tables(&folder, json!({"t": table, "r": {"source": {"url": database, "table": "r"}}}));
    let run = command(&folder, "run").stdout(Stdio::piped()).spawn().unwrap();
    postgres::wait_for_a_blocked_session(&database);
    s3::put(&url, "id\n2\n");
    writer.say("COMMIT");
    let output = run.wait_with_output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), &["t.csv: the file changed"]);
    assert_eq!((output.status.code(), folder.path("out.csv").exists()), (Some(3), false));
}

#[test]
fn a_partition_of_a_delta_table_is_refused() {
    let lake = s3::new_folder();
    s3::put(&format!("{lake}/region=north/a.csv"), "id\n1\n");
    let folder = project(json!({"t": unchecked(json!(format!("{lake}/region=north")))}));
    report(&folder, "check", 0);
    s3::put(&format!("{lake}/_delta_log/00000000000000000000.json"), "{}");
    assert_has(&error(&folder, "check"), &["Delta"]);
}
