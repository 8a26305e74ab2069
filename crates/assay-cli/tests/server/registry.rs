//! Versions, tags, defaults and the service's grants.

use serde_json::json;

use crate::shop;
use crate::support::{Client, each};

const ORDERS: &str = "shop.main.orders";
const CUSTOMERS: &str = "shop.main.customers";

/// Lets the admin approve their own work.
fn work_alone(admin: &Client) {
    let mut settings = admin.get("/settings").ok();
    settings["self_approval"] = true.into();
    admin.put("/settings", settings).ok();
}

fn put_in_force(admin: &Client, kind: &str, name: &str, definition: serde_json::Value) {
    admin.submit(kind, name, definition).ok();
    admin.approve(kind, name).ok();
}

fn checks(admin: &Client, table: &str, field: &str) -> serde_json::Value {
    each(&admin.get(&format!("/tables/{table}/checks")).ok(), field)
}

#[test]
fn nobody_approves_what_they_had_a_hand_in() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    let approver = admin.add("approver", &[]);
    approver.submit("rule", "positive", json!({"sql": "{{n}} > 1"})).ok();
    admin.submit("rule", "positive", json!({"sql": "{{n}} > 0"})).ok();
    approver.approve("rule", "positive").refused(403, "somebody else");
    assert!(
        admin.review("rule", "positive", "show", None).ok()["blockers"][0].as_str().unwrap().contains("somebody else")
    );
    work_alone(&admin);
    admin.approve("rule", "positive").ok();
}

#[test]
fn what_changed_after_it_was_seen_is_neither_overwritten_nor_approved() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    let author = admin.add("author", &[]);
    let seen = author.submit("rule", "positive", json!({"sql": "{{n}} > 0"})).ok()["draft_revision"].clone();
    let now = author.submit("rule", "positive", json!({"sql": "TRUE OR {{n}} > 0"})).ok()["draft_revision"].clone();
    author
        .put("/rules/positive/draft", json!({"revision": seen, "definition": {"sql": "TRUE"}}))
        .refused(409, "has changed");
    admin.post("/reviews/rule/positive/1/approve", json!({"revision": seen})).refused(409, "has changed");
    author.delete(&format!("/rules/positive/draft?revision={now}")).ok();
    author.get("/rules/positive").refused(404, "no rule");
    author.submit("rule", "not_null", json!({"sql": "TRUE"})).refused(409, "built-in");
    author.submit("rule", "writes", json!({"sql": "DELETE FROM x"})).refused(422, "");
}

#[test]
fn a_tagged_rule_lands_on_columns_that_are_tagged_later() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    work_alone(&admin);
    let tagged = |column: &str| json!({"columns": {column: {"tags": ["email"]}}});
    admin.submit("table", ORDERS, tagged("email")).refused(422, "no tag `email`");
    admin.put("/tags/email", json!({"sensitive": true})).ok();
    put_in_force(&admin, "table", ORDERS, tagged("email"));
    let rule = json!({"builtin": "has_format", "with": {"column": "{{address}}", "format": "email"}, "tags": {"address": "email"}});
    put_in_force(&admin, "rule", "address", rule);
    put_in_force(&admin, "table", CUSTOMERS, tagged("contact"));

    assert_eq!(
        (checks(&admin, ORDERS, "name"), checks(&admin, CUSTOMERS, "origin")),
        (json!(["address(email)"]), json!(["tag"]))
    );
    assert_eq!(each(&admin.get("/rules/address/uses").ok(), "table"), json!([CUSTOMERS, ORDERS]));
    let violations = admin.get(&format!("/runs/{}/violations", admin.run(CUSTOMERS))).ok();
    assert_eq!(each(&violations, "values"), json!([{"contact": "***"}]));
    admin.delete("/tags/email").refused(409, "still has");
    admin.put("/tags/email", json!({})).refused(409, "already");
    let edit = json!({"revision": admin.get("/tags").ok()["items"][0]["revision"], "sensitive": true});
    admin.put("/tags/email", edit.clone()).ok();
    admin.put("/tags/email", edit).refused(409, "has changed");

    let revision = admin.get("/rules/address").ok()["draft_revision"].clone();
    assert_eq!(admin.post("/rules/address/retire", json!({"revision": revision})).ok()["summary"]["status"], "retired");
    assert_eq!(checks(&admin, ORDERS, "name"), json!([]));
}

#[test]
fn a_rule_in_use_can_be_neither_broken_nor_retired() {
    let site =
        shop::with_orders("    checks: [{rule: positive, with: {n: amount}}]\nrules:\n  positive: {sql: '{{n}} > 0'}");
    let server = site.serve();
    let admin = server.admin();
    admin
        .submit("rule", "positive", json!({"sql": "{{m}} > 0"}))
        .refused(422, "table `shop.main.orders`: rule `positive` uses no slot `n`");
    admin
        .add("author", &[])
        .submit("rule", "positive", json!({"sql": "{{m}} > 0"}))
        .refused(409, "a table that you may not read");
    let revision = admin.get("/rules/positive").ok()["draft_revision"].clone();
    admin.post("/rules/positive/retire", json!({"revision": revision})).refused(409, "still lists");
    admin.submit("table", ORDERS, json!({"checks": [{"rule": "positive@7"}]})).refused(422, "no approved version 7");
}

#[test]
fn thresholds_keep_their_dates() {
    let server =
        shop::with_orders("    checks: [{rule: not_null, each: [amount]}, {rule: unique, each: [id], threshold: 99}]")
            .serve();
    let admin = server.admin();
    let mut settings = admin.get("/settings").ok();
    settings["defaults"]["threshold"] = 101.into();
    admin.put("/settings", settings.clone()).refused(422, "at most 100");
    settings["defaults"]["threshold"] = 75.into();
    admin.put("/settings", settings.clone()).ok();
    admin.put("/settings", settings).refused(409, "has changed");

    let periods = admin.get(&format!("/tables/{ORDERS}/thresholds")).ok()["items"].clone();
    assert_eq!(each(&periods, "check"), json!(["not_null(amount)", "not_null(amount)", "unique(id)"]));
    assert_eq!(each(&each(&periods, "bar"), "threshold"), json!([75, 100, 99]));
    assert_eq!(each(&periods, "effective_to"), json!([null, periods[0]["effective_from"], null]));
    assert_eq!(admin.get(&format!("/runs/{}", admin.run(ORDERS))).ok()["tables"][0]["health"], "passing");
}

#[test]
fn a_grant_that_the_service_lacks_is_reported_at_submission() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    work_alone(&admin);
    admin.post("/tables", json!({"name": "crm.accounts", "connection": {"source": "customers.csv"}})).ok();
    let filtered = json!({"checks": [{"rule": "row_count", "with": {"min": 1}, "filter": "customer IN (SELECT id FROM crm.accounts)"}]});
    let preview = admin.post(&format!("/tables/{ORDERS}/preview"), json!({"definition": filtered})).ok();
    assert_eq!(preview["service_lacks"], json!(["crm.accounts"]));
    assert_eq!(
        admin.submit("table", ORDERS, filtered.clone()).refused(409, "`crm.accounts`")["code"],
        "service-lacks-grant"
    );
    admin
        .submit("rule", "known", json!({"sql": "{{id}} IN (SELECT id FROM crm.accounts)"}))
        .refused(409, "`service` needs");

    let grant = admin.post("/grants", json!({"user": "service", "pattern": "CRM.*"})).ok();
    put_in_force(&admin, "table", ORDERS, filtered);
    let revision = admin.get(&format!("/tables/{ORDERS}")).ok()["revision"].clone();
    let schedule = |cron| {
        admin.put(&format!("/tables/{ORDERS}/schedule"), json!({"revision": revision, "schedule": {"cron": cron}}))
    };
    schedule("61 * * * *").refused(422, "cron");
    schedule("0 3 1 1 *").ok();
    admin.delete(&format!("/grants/{}", grant["id"])).refused(409, "to run `shop.main.orders`");
    admin.delete("/tables/crm.accounts").refused(409, "`shop.main.orders` reads");
}

#[test]
fn credentials_are_references_to_the_environment() {
    let server = shop::unchecked().env("DROP", ".").serve();
    let admin = server.admin();
    let register = |name, source| admin.post("/tables", json!({"name": name, "connection": {"source": source}}));
    register("a", json!("postgres://loader:hunter2@127.0.0.1/shop")).refused(422, "stores none");
    register("a", json!({"url": "postgres://127.0.0.1/shop?password=hunter2", "table": "t"}))
        .refused(422, "stores none");
    register("a", json!({"url": "az://lake/orders", "options": {"sas_key": "hunter2"}})).refused(422, "stores none");
    register("a", json!("${UNSET_FOLDER}/orders.csv")).refused(422, "`UNSET_FOLDER`");
    register("a", json!("-")).refused(422, "standard input");
    register("Shop.Main.Orders", json!("orders.csv")).refused(409, "letter case");
    assert_eq!(register("a", json!("${DROP}/orders.csv")).ok()["connection"]["source"], "${DROP}/orders.csv");
    assert_eq!(admin.get("/tables/a/sample?rows=1").ok()["rows"], json!([["1", "1", "10", "a@example.org"]]));
    assert!(!admin.get("/audit").text.contains("hunter2"));
}

#[test]
fn a_removed_table_comes_back_with_its_masks() {
    let server =
        shop::with_orders("    columns: {email: {sensitive: true}}\n    checks: [{rule: not_null, each: [id]}]")
            .serve();
    let admin = server.admin();
    let run = admin.run(ORDERS);
    admin.delete(&format!("/tables/{ORDERS}")).ok();
    admin.get(&format!("/runs/{run}")).refused(404, "no run");
    let table = admin.post("/tables", json!({"name": ORDERS, "connection": {"source": "orders.csv"}})).ok();
    assert_eq!(table["summary"]["checks"], 0);
    assert_eq!(admin.get(&format!("/tables/{ORDERS}/sample")).ok()["rows"][0][3], "***");
}

#[test]
fn a_stale_setting_is_refused_on_both_stores() {
    for site in [shop::unchecked(), shop::unchecked().on_postgres()] {
        let server = site.serve();
        let admin = server.admin();
        let keep = |revision: u32, days: u32| {
            admin.put("/settings/retention", json!({"revision": revision, "run_days": days}))
        };
        assert_eq!([keep(0, 90), keep(1, 60)].map(|answer| answer.ok()["revision"].take()), [1, 2]);
        keep(1, 7).refused(409, "has changed");
        assert_eq!(admin.get("/settings/retention").ok()["run_days"], 60);
    }
}

#[test]
fn a_table_whose_checks_are_taken_away_stops_passing() {
    let server = shop::with_orders("    checks: [{rule: not_null, each: id}]").serve();
    let admin = server.admin();
    work_alone(&admin);
    admin.run(ORDERS);
    let health = || admin.get("/overview/tables").ok()["items"][0]["health"].take();
    assert_eq!(health(), "passing");
    put_in_force(&admin, "table", ORDERS, json!({}));
    assert_eq!(health(), "unchecked");
}

#[test]
fn a_drivers_secrets_are_not_stored() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    let with = |url, options| json!({"driver": "none", "table": "t", "url": url, "options": options});
    let sources = [
        with("bob:open-sesame@account/db", json!({})),
        with("account/db", json!({"auth_credentials": "open-sesame"})),
        with("account/db", json!({"password": 12_345_678})),
    ];
    for source in sources {
        admin.post("/tables", json!({"name": "t", "connection": {"source": source}})).refused(422, "holds a password");
    }
}
