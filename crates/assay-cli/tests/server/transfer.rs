//! `assay push` and `assay export`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::shop;
use crate::support::{Client, Site, each};

/// The shop example in `from/`, and its data where the server's paths start.
fn with_example() -> Site {
    let (site, example) = (Site::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shop"));
    let read = |name: &str| fs::read_to_string(example.join(name)).unwrap();
    for name in ["customers", "products", "orders", "lines"].map(|table| format!("data/{table}.csv")) {
        ["", "from/", "to/"].iter().for_each(|folder| site.write(&format!("{folder}{name}"), &read(&name)));
    }
    ["assay.yaml", "lines.dqdl"].iter().for_each(|name| site.write(&format!("from/{name}"), &read(name)));
    site
}

fn allow_self_approval(admin: &Client) {
    let revision = admin.get("/settings").ok()["revision"].clone();
    admin.put("/settings", json!({"revision": revision, "defaults": {}, "self_approval": true})).ok();
}

#[track_caller]
fn succeed(person: &Client, site: &Site, arguments: &[&str]) -> String {
    let (exit, said) = person.assay(site, arguments);
    assert_eq!(exit, Some(0), "{said}");
    said
}

#[test]
fn a_project_comes_back_with_the_same_verdicts() {
    let site = with_example();
    let server = site.serve();
    let admin = server.admin();
    let push = ["push", "from", "--approve", "--grant-service"];
    assert!(admin.assay(&site, &push).1.contains("self-approval"));
    allow_self_approval(&admin);
    assert!(succeed(&admin, &site, &[&push[..], &["--dry-run"]].concat()).contains("rule has_lines v1: approved"));
    assert_eq!(admin.get("/tables").ok()["total"], 0);
    succeed(&admin, &site, &push);
    succeed(&admin, &site, &["export", "to"]);
    assert_eq!(admin.assay(&site, &["export", "to"]).0, Some(2));

    let verdicts = |folder| {
        let report = admin.assay(&site, &["check", folder, "--no-history", "--format", "json"]).1;
        let mut tables = serde_json::from_str::<Value>(&report).unwrap()["tables"].as_array().unwrap().clone();
        tables.sort_by_key(|table| table["name"].to_string());
        for table in &mut tables {
            table["sources"] = Value::Null;
            // A file's rule has a digest of its spelling for a version.
            table["checks"].as_array_mut().unwrap().iter_mut().for_each(|check| check["rule_version"] = Value::Null);
        }
        tables
    };
    assert_eq!(verdicts("from"), verdicts("to"));
    assert!(succeed(&admin, &site, &["test", "to"]).contains("keeps 1 of 1, catches 1 of 1, leaves unknown 1 of 1"));
    for folder in ["from", "to"] {
        assert_eq!(succeed(&admin, &site, &["push", folder]), "10 unchanged\n");
    }
    let served = admin.get(&format!("/runs/{}", admin.run("lines"))).ok();
    let lines = served["tables"].as_array().unwrap().iter().find(|table| table["report"]["name"] == "lines").unwrap();
    assert_eq!(lines["report"]["rows"], verdicts("from")[1]["rows"]);
}

#[test]
fn an_author_pushes_rules_and_checks_for_review_but_no_sources() {
    let site = shop::unchecked();
    let server = site.serve();
    let admin = server.admin();
    let author = admin.add("author", &["shop.*"]);
    let project = |source: &str, least: u32| {
        let table = format!("shop.main.orders: {{source: {source}, checks: [{{rule: large}}]}}");
        site.write(
            "next.yaml",
            &format!("version: 1\ntables:\n  {table}\nrules:\n  large: {{sql: 'amount > {least}'}}\n"),
        );
        author.assay(&site, &["push", "next.yaml"])
    };
    assert_eq!(
        project("/etc/hostname", 1),
        (Some(2), "error: the source of `shop.main.orders`: this takes the role `admin`\n".into())
    );
    assert_eq!(
        project("orders.csv", 1).1,
        "table shop.main.orders v1: submitted\nrule large v1: submitted\n0 unchanged\n"
    );
    admin.approve("table", "shop.main.orders").refused(422, "rule `large` has no approved version");
    admin.approve("rule", "large").ok();
    admin.approve("table", "shop.main.orders").ok();

    admin.submit("rule", "large", json!({"sql": "amount > 5"})).ok();
    assert!(project("orders.csv", 2).1.contains("admin has a draft of `large`"));
    assert!(succeed(&author, &site, &["push", "next.yaml", "--force", "--draft"]).contains("rule large v2: draft"));
}

#[test]
fn pinned_versions_reach_project_files_and_other_servers() {
    let site = shop::with_orders("rules:\n  large: {sql: 'amount > 1'}");
    let server = site.serve();
    let admin = server.admin();
    allow_self_approval(&admin);
    for least in [20, 100] {
        admin.submit("rule", "large", json!({"sql": format!("amount > {least}")})).ok();
        admin.approve("rule", "large").ok();
    }
    let checks = json!([{"rule": "large@2"}, {"rule": "large"}]);
    site.write(
        "own.yaml",
        &json!({"version": 1, "tables": {"t": {"source": "orders.csv", "checks": checks}}}).to_string(),
    );
    let report: Value =
        serde_json::from_str(&admin.assay(&site, &["check", "own.yaml", "--format", "json"]).1).unwrap();
    let checked = &report["tables"][0]["checks"];
    assert_eq!((each(checked, "rule_version"), each(checked, "failed")), (json!(["v2", "v3"]), json!([1, 2])));

    admin.submit("table", "shop.main.orders", json!({"checks": checks})).ok();
    admin.approve("table", "shop.main.orders").ok();
    let other = shop::unchecked();
    succeed(&admin, &other, &["export", "--force"]);
    let moved = other.serve();
    let moved = moved.admin();
    assert_eq!(each(&moved.get("/tables/shop.main.orders/checks").ok(), "version"), json!([2, 3]));
    assert_eq!(moved.get("/export").ok(), admin.get("/export").ok());
}

#[test]
fn a_push_keeps_a_schedule_that_its_files_lack_unless_it_is_forced() {
    let checks = "    checks: [{rule: not_null, each: id}]";
    let site = shop::with_orders(&format!("{checks}\n    schedule: {{cron: '0 3 1 1 *'}}"));
    let server = site.serve();
    let admin = server.admin();
    site.write("next.yaml", &fs::read_to_string(shop::with_orders(checks).path("assay.yaml")).unwrap());
    let is_scheduled = || admin.get("/tables/shop.main.orders").text.contains("0 3 1 1 *");
    succeed(&admin, &site, &["push", "next.yaml"]);
    assert!(is_scheduled());
    succeed(&admin, &site, &["push", "next.yaml", "--force"]);
    assert!(!is_scheduled());
}

#[test]
fn a_push_says_which_of_the_organisations_defaults_it_takes_on() {
    let site = shop::with_orders("defaults: {gate: warn}");
    let server = site.serve();
    site.write("next.yaml", "version: 1\ntables: {t: {source: orders.csv, checks: [{rule: not_null, each: id}]}}");
    let said = succeed(&server.admin(), &site, &["push", "next.yaml", "--draft"]);
    assert!(said.starts_with("warning: ") && said.contains("organisation's warn, and not block"), "{said}");
}
