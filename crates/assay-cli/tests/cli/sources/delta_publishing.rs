//! Delta tables as destinations, read back by the `deltalake` package.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use assay_testing::postgres::{self, Conversation};
use assay_testing::s3;
use serde_json::{Value, json};

use super::{assert_has, command, error, project, python, report, set_tables, with};
use crate::support::Folder;

fn orders(to: &str, mode: &str) -> Value {
    let checks = json!([
        {"rule": "unique", "with": {"columns": ["id"]}},
        {"rule": "in_range", "with": {"column": "total", "min": 0}, "gate": "reject"},
    ]);
    let (publish, quarantine) = (format!("{to}/clean"), format!("{to}/rejects"));
    json!({"source": "orders.csv", "checks": checks, "publish": {"to": publish, "format": "delta", "mode": mode},
        "quarantine": {"to": quarantine, "format": "delta"}})
}

/// The table's version, and the values of its columns, sorted.
pub(super) fn read_back(folder: &Folder, table: &str, columns: &str) -> String {
    let rows = format!("deltalake.QueryBuilder().register('t', table).execute('SELECT {columns} FROM t ORDER BY 1')");
    python(
        folder,
        &format!(
            "
import deltalake
table = DeltaTable('{table}')
rows = pa.table({rows}.read_all()).to_pylist()
print(table.version(), *(','.join(map(str, row.values())) for row in rows), end='')"
        ),
    )
}

#[test]
fn each_publication_is_one_commit() {
    for to in ["lake".into(), s3::new_folder()] {
        let (folder, clean) = (project(json!({"orders": orders(&to, "replace")})), format!("{to}/clean"));
        folder.write("orders.csv", "id,total,seen\n1,1.50,2026-03-01T12:00:00+01:00\n2,-1,\n");
        report(&folder, "run", 0);
        assert_eq!(read_back(&folder, &clean, "*"), "0 1,1.50,2026-03-01 11:00:00+00:00");

        folder.write("orders.csv", "id,total,seen\n3,1,\n3,1,\n4,1,\n");
        report(&folder, "run", 1);
        assert_eq!(read_back(&folder, &format!("{to}/rejects"), "id, _assay_row"), "1 3,1 3,2");
        folder.write("orders.csv", "id,total,seen\n3,0.125,\n");
        assert_has(&error(&folder, "run"), &["`total`", "exactly"]);

        folder.write("orders.csv", "seen,id,total\n,3,123456.7\n,4,1\n");
        report(&folder, "run", 0);
        assert_eq!(read_back(&folder, &clean, "id, total"), "1 3,123456.70 4,1.00");
    }
}

#[test]
fn an_append_to_another_writers_table_happens_once_and_can_be_replayed() {
    let folder = project(json!({"orders": orders("lake", "append")}));
    python(
        &folder,
        "write_deltalake('lake/clean', pa.table({'id': [1], 'region': ['north'], 'total': [5]}), partition_by=['region'])",
    );
    folder.write("orders.csv", "id,total,region\n2,1,a/b c%\n3,1,\n4,-1,north\n5,-1,north\n");
    report(&folder, "run", 0);
    python(
        &folder,
        "t = DeltaTable('lake/clean'); t.create_checkpoint(); t.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)",
    );
    let again = &report(&folder, "run", 0)["tables"][0]["publish"];
    assert_eq!((&again["status"], &again["already_published"]), (&json!("unchanged"), &json!(2)));

    python(&folder, "DeltaTable('lake/rejects').update({'total': \"'7'\", 'id': \"replace(id, '5', '1')\"})");
    let replayed = report(&folder, "replay", 1);
    assert_eq!((&replayed["published"], &replayed["rejected"]), (&json!(1), &json!(1)));
    assert!(read_back(&folder, "lake/clean", "*").ends_with(" 1,north,5 2,a/b c%,1 3,None,1 4,north,7"));
}

#[test]
fn a_commit_that_comes_second_changes_nothing() {
    for to in ["lake".into(), s3::new_folder()] {
        let (database, folder, clean) = (postgres::new_database(), project(json!({})), format!("{to}/clean"));
        let append = |id| {
            python(
                &folder,
                &format!("write_deltalake('{clean}', pa.table({{'id': [{id}], 'total': [1]}}), mode='append')"),
            )
        };
        let quarantine = json!({"quarantine": {"to": database, "table": "rejects"}});
        set_tables(&folder, json!({"orders": with(orders(&to, "replace"), quarantine)}));
        folder.write("orders.csv", "id,total\n1,1\n");
        report(&folder, "run", 0);
        // The quarantine holds the run up, after its files have been written.
        let mut writer = Conversation::start(&database);
        writer.say("BEGIN; LOCK rejects IN SHARE MODE");
        let run = command(&folder, "run").stdout(Stdio::piped()).spawn().unwrap();
        postgres::wait_for_a_blocked_session(&database);
        append(2);
        writer.say("COMMIT");
        let output = run.wait_with_output().unwrap();
        assert_has(&String::from_utf8_lossy(&output.stdout), &["another writer committed"]);
        assert_eq!((output.status.code(), read_back(&folder, &clean, "id")), (Some(3), "1 1 2".into()));
    }
}

#[test]
fn a_folder_that_is_read_or_holds_other_files_is_refused() {
    let folder = project(json!({"orders": with(orders("lake", "replace"), json!({"source": "lake/clean"}))}));
    assert_has(report(&folder, "run", 2).as_str().unwrap(), &["is also a source"]);
    set_tables(&folder, json!({"orders": orders("lake", "replace")}));
    folder.write("orders.csv", "id,total\n1,1\n");
    folder.write("lake/clean/mine.parquet", "mine");
    assert_has(&error(&folder, "run"), &["is no Delta table"]);
}

#[test]
fn a_quarantine_with_sensitive_values_is_its_owners_alone() {
    let more = json!({"columns": {"total": {"sensitive": true}},
        "quarantine": {"to": "rejects", "format": "delta", "mask_sensitive": false}});
    let folder = project(json!({"orders": with(orders("lake", "replace"), more)}));
    folder.write("orders.csv", "id,total\n1,1\n2,-1\n");
    report(&folder, "run", 0);
    assert_eq!(folder.path("rejects").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}
