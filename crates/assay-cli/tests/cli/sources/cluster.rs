//! Object stores, Delta tables and PostgreSQL, with a cluster's workers.

use assay_testing::cluster::Cluster;
use assay_testing::postgres::{self, sql};
use assay_testing::s3;
use serde_json::{Value, json};

use super::delta_publishing::read_back;
use super::{assert_has, command, project, python, report, report_of, with};
use crate::support::{ASSAY, Folder};

fn orders(source: &str, destinations: Value) -> Value {
    let checks = json!([{"rule": "in_range", "with": {"column": "total", "min": 0}, "gate": "reject"}]);
    json!({"orders": with(json!({"source": source, "checks": checks}), destinations)})
}

#[track_caller]
fn run_on(cluster: &Cluster, folder: &Folder, verb: &str, exit: i32) -> Value {
    report_of(command(folder, verb).args(["--cluster", &cluster.address]), exit)["tables"][0].clone()
}

#[test]
fn workers_write_the_files_of_a_delta_table_and_one_commit_adds_them() {
    let cluster = Cluster::start_with_s3(ASSAY, 2);
    for lake in ["lake".into(), s3::new_folder()] {
        let [source, clean, rejects] = ["staged", "clean", "rejects"].map(|name| format!("{lake}/{name}"));
        let destinations = json!({"publish": {"to": clean, "format": "delta", "mode": "append"},
            "quarantine": {"to": rejects, "format": "delta"}});
        let folder = project(orders(&source, destinations));
        let rows = "pa.table({'id': [2, 3, 4], 'region': ['a/b c%', None, 'north'], 'total': [1, 2, -1]})";
        let first = "pa.table({'id': [1], 'region': ['north'], 'total': [5]})";
        python(
            &folder,
            &format!(
                "write_deltalake('{source}', {rows})\nwrite_deltalake('{clean}', {first}, partition_by=['region'])"
            ),
        );

        assert_eq!(run_on(&cluster, &folder, "check", 0), report(&folder, "check", 0)["tables"][0]);
        assert_eq!(run_on(&cluster, &folder, "run", 0)["publish"]["rows"], 2);
        assert_eq!(read_back(&folder, &clean, "*"), "1 1,north,5 2,a/b c%,1 3,None,2");
        assert_eq!(read_back(&folder, &rejects, "id, _assay_row"), "0 4,3");
        assert_eq!(run_on(&cluster, &folder, "run", 0)["publish"]["status"], "unchanged");
    }
    assert!(!cluster.sent_in("wrote rows").is_empty());
}

#[test]
fn a_delta_table_that_workers_cannot_write_is_not_committed() {
    let (mut cluster, clean) = (Cluster::start_with_s3(ASSAY, 0), format!("{}/clean", s3::new_folder()));
    cluster.add_worker_with(&[("AWS_SECRET_ACCESS_KEY", "not the secret")]);
    let folder = project(orders("orders.csv", json!({"publish": {"to": clean, "format": "delta"}})));
    folder.write("orders.csv", "id,total\n1,1\n");
    report(&folder, "run", 0);
    folder.write("orders.csv", "id,total\n2,1\n");
    assert_has(run_on(&cluster, &folder, "run", 3)["error"].as_str().unwrap(), &["cannot write", &clean]);
    assert_eq!(read_back(&folder, &clean, "id"), "0 1");
}

#[test]
fn rows_for_postgresql_come_back_for_its_one_transaction() {
    let (cluster, url) = (Cluster::start(ASSAY, 1), postgres::new_database());
    let destinations =
        json!({"publish": {"to": url, "table": "orders"}, "quarantine": {"to": url, "table": "rejects"}});
    let folder = project(orders("orders.csv", destinations));
    folder.write("orders.csv", "id,total\n1,1.50\n2,-1\n3,2\n");
    assert_eq!(run_on(&cluster, &folder, "run", 0)["hints"], json!([]));
    assert_eq!(sql(&url, "SELECT sum(total) FROM orders"), "3.50\n");
    assert_eq!(sql(&url, "SELECT id || ' ' || _assay_row || ' ' || _assay_file FROM rejects"), "2 2 orders.csv\n");
}
