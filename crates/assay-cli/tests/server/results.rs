//! Dashboards, failing rows and replay.

use serde_json::json;

use crate::shop;
use crate::support::{Site, each};

const ORDERS: &str = "shop.main.orders";

#[test]
fn rejected_rows_can_be_found_marked_exported_and_replayed() {
    let keys = "    key: [id]
    publish: {to: clean.csv}
    quarantine: {to: rejects.csv}
    defaults: {gate: reject}
    checks:
      - {rule: foreign_key, name: known, with: {columns: [customer], table: shop.main.customers, references: [id]}}
      - {rule: not_null, each: [amount]}";
    let server = shop::with_orders(keys).serve();
    let admin = server.admin();
    let publish =
        |client: &crate::support::Client| client.post(&format!("/tables/{ORDERS}/runs"), json!({"publish": true}));
    publish(&admin.add("author", &["*"])).refused(403, "approver");
    let run = format!("/runs/{}", admin.await_job(&publish(&admin).ok(), &["done"])["run_id"].as_str().unwrap());

    let page = admin.get(&format!("{run}/violations?limit=1&offset=1")).ok();
    assert_eq!((&page["total"], each(&page, "key")), (&json!(2), json!([{"id": "4"}])));
    let mark = json!({"filter": {"ids": each(&page, "id")}, "disposition": "accepted", "reason": "a gift"});
    assert_eq!(admin.post(&format!("{run}/dispositions"), mark).ok()["violations"], 1);
    let export = admin.get(&format!("{run}/export?disposition=accepted")).text;
    assert!(export.lines().count() == 2 && export.contains("a gift"), "{export}");

    server.site.write("customers.csv", "id\n1\n2\n9\n");
    let replayed = admin.post(&format!("/tables/{ORDERS}/replay"), json!({})).ok();
    assert_eq!(json!([replayed["published"], replayed["rejected"], replayed["closed_violations"]]), json!([1, 1, 1]));
    assert_eq!(std::fs::read_to_string(server.site.path("clean.csv")).unwrap().lines().count(), 4);
}

#[test]
fn a_column_that_becomes_sensitive_is_masked_in_earlier_runs() {
    let server = shop::with_orders("    checks: [{rule: has_format, with: {column: email, format: email}}]").serve();
    let admin = server.admin();
    let run = admin.run(ORDERS);
    let shows = || {
        ["", "/violations", "/export"]
            .map(|end| admin.get(&format!("/runs/{run}{end}")).text.contains("not-an-address"))
    };
    assert_eq!(shows(), [true; 3]);
    admin.submit("table", ORDERS, json!({"columns": {"EMAIL": {"sensitive": true}}})).ok();
    assert_eq!(shows(), [false; 3]);
}

#[test]
fn the_demo_has_a_month_of_runs() {
    let site = Site::with(&[]);
    let server = site.start(&["demo", "demo"]);
    let admin = server.admin();
    let overview = admin.get("/overview?days=31").ok();
    let runs: u64 = each(&overview["trend"], "runs").as_array().unwrap().iter().filter_map(|runs| runs.as_u64()).sum();
    assert!(runs >= 90 && overview["tables"]["total"] == 3 && overview["tables"]["error"] == 0, "{overview}");
    assert!(!overview["blocked_loads"].as_array().unwrap().is_empty(), "{overview}");
    let history = admin.get("/tables/customers/history/checks?search=format").ok();
    let statuses = each(&history["items"][0]["points"], "status");
    assert_eq!((&statuses[0], &statuses[15], &statuses[29]), (&json!("pass"), &json!("fail"), &json!("pass")));
    assert_eq!(site.command(&["demo", "."]).output().unwrap().status.code(), Some(2));
}
