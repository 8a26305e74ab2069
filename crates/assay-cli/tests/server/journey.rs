//! The whole way, from a draft to an alert.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::receiver::Receiver;
use crate::shop;
use crate::support::{HOOK_KEY, Site, each};

const ORDERS: &str = "shop.main.orders";

#[test]
fn from_a_draft_to_an_alert_on_sqlite() {
    journey(&shop::unchecked());
}

#[test]
fn from_a_draft_to_an_alert_on_postgresql() {
    journey(&shop::unchecked().on_postgres());
}

fn ceiling(most: u32, valid: u32) -> Value {
    json!({
        "owner": "finance",
        "severity": "high",
        "sql": format!("{{{{value}}}} <= {most}"),
        "tests": [{"valid": [{"value": valid}], "invalid": [{"value": most + 1}], "unknown": [{"value": null}]}],
    })
}

fn journey(site: &Site) {
    let (server, receiver) = (site.serve(), Receiver::start(&[]));
    let admin = server.admin();
    let (author, approver) = (admin.add("author", &["shop.*"]), admin.add("approver", &["shop.main.*"]));
    admin.post("/webhooks", json!({"name": "on call", "url": receiver.url, "secret": "${HOOK_KEY}"})).ok();

    // Trying a draft records nothing.
    let trial = json!({"definition": ceiling(100, 1), "table": ORDERS, "with": {"value": "amount"}});
    let trial = author.post("/authoring/try", trial).ok();
    assert_eq!(each(&trial["rows"], "verdict"), json!(["invalid", "unknown", "valid", "valid"]));
    assert_eq!((&trial["rows"][0]["row"], &trial["rows"][0]["test_row"]), (&json!(3), &json!({"value": 200})));
    let tested = author.post("/authoring/test", json!({"definition": ceiling(500, 501)})).ok();
    assert_eq!(each(&tested["tests"], "status"), json!(["fail"]));
    assert_eq!(admin.get("/runs").ok()["total"], 0);

    author.submit("rule", "ceiling", ceiling(500, 501)).ok();
    approver.approve("rule", "ceiling").refused(409, "its test `test 1` fails");
    approver.review("rule", "ceiling", "send-back", None).refused(400, "comment");
    approver.review("rule", "ceiling", "send-back", Some("501 is over 500")).ok();
    assert_eq!(author.get("/rules/ceiling").ok()["draft"]["info"]["comment"], "501 is over 500");
    author.submit("rule", "ceiling", ceiling(500, 500)).ok();
    author.approve("rule", "ceiling").refused(403, "approver");
    approver.approve("rule", "ceiling").ok();

    let checks = json!({"key": ["id"], "checks": [
        {"rule": "ceiling", "name": "follows", "with": {"value": "amount"}, "severity": "critical", "threshold": 90},
        {"rule": "ceiling@1", "name": "pinned", "with": {"value": "amount"}},
    ]});
    author.submit("table", ORDERS, checks).ok();
    author.post(&format!("/tables/{ORDERS}/runs"), json!({})).refused(409, "no approved checks");
    approver.approve("table", ORDERS).ok();

    // A version that is only submitted doesn't run.
    author.submit("rule", "ceiling", ceiling(50, 50)).ok();
    let results =
        |run: &str, field| each(&author.get(&format!("/runs/{run}")).ok()["tables"][0]["report"]["checks"], field);
    assert_eq!(results(&author.run(ORDERS), "status"), json!(["pass", "pass"]));

    let review = approver.review("rule", "ceiling", "show", None).ok();
    assert_eq!(review["changes"], json!([{"table": ORDERS, "check": "follows", "change": "changed"}]));
    assert_eq!((&review["pinned_checks"], &review["blockers"]), (&json!(1), &json!([])));
    assert!(review["diff"]["patch"].as_str().unwrap().contains("<= 50\""), "{}", review["diff"]["patch"]);
    let impact = &approver.review("rule", "ceiling", "impact", None).ok()["tables"][0];
    assert_eq!((&impact["before"]["gate"], &impact["after"]["gate"]), (&json!("open"), &json!("blocked")));
    assert_eq!(
        (&impact["checks"][0]["before"]["failed"], &impact["checks"][0]["after"]["failed"]),
        (&json!(0), &json!(2))
    );
    approver.approve("rule", "ceiling").ok();
    assert_eq!(each(&author.get(&format!("/tables/{ORDERS}/checks")).ok(), "version"), json!([2, 1]));
    assert_eq!(author.get("/rules/ceiling/versions/1").ok()["definition"], ceiling(500, 500));

    let revision = author.get(&format!("/tables/{ORDERS}")).ok()["revision"].clone();
    let schedule = json!({"revision": revision, "schedule": {"cron": "*/2 * * * * *", "time_zone": "Europe/Berlin"}});
    author.put(&format!("/tables/{ORDERS}/schedule"), schedule).ok();

    let alert = receiver.next();
    let signed = Hmac::<sha2::Sha256>::new_from_slice(HOOK_KEY.as_bytes()).unwrap();
    let signed =
        signed.chain_update(format!("{}.{}", alert.headers["assay-timestamp"], alert.text)).finalize().into_bytes();
    assert_eq!(
        alert.headers["assay-signature"],
        signed.iter().fold("sha256=".to_owned(), |text, byte| format!("{text}{byte:02x}"))
    );
    let (run, check) = (alert.body["run_id"].as_str().unwrap(), &alert.body["checks"][0]);
    assert_eq!(
        json!([alert.body["event"], check["rule"], check["rule_version"], check["owner"]]),
        json!(["bad", "ceiling", "v2", "finance"])
    );
    assert_eq!(alert.body["link"], format!("{}/runs/{run}", server.url));
    assert_eq!(author.get(&format!("/runs/{run}")).ok()["by"], "schedule");
    assert_eq!(results(run, "rule_version"), json!(["v2", "v1"]));
    assert_eq!(each(&author.get(&format!("/runs/{run}/violations")).ok(), "key"), json!([{"id": "2"}, {"id": "3"}]));

    site.write("next.csv", "id,amount\n1,50\n");
    std::fs::rename(site.path("next.csv"), site.path("orders.csv")).unwrap();
    let recovery = std::iter::repeat_with(|| receiver.next().body).find(|alert| alert["event"] != "bad").unwrap();
    assert_eq!((&recovery["event"], &recovery["health"]), (&json!("recovered"), &json!("passing")));

    let log = admin.get("/audit?search=rule.approve").ok();
    assert_eq!(
        (each(&log, "actor"), each(&log, "details")),
        (json!(["approver", "approver"]), json!([{"version": 2}, {"version": 1}]))
    );
    assert_eq!(server.stop(), Some(0));
}
