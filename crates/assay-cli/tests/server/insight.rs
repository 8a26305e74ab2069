//! Profiles, suggestions, a model's drafts, drift and upkeep, under grants and masks.

use assay_testing::model::{Answer, ScriptedModel};
use serde_json::{Value, json};

use crate::shop;
use crate::support::{Client, Site, each};

const ORDERS: &str = "shop.main.orders";
const CUSTOMERS: &str = "shop.main.customers";
const KEY: &str = "the-models-key";

fn set_up(admin: &Client, model: &ScriptedModel, send_values: bool) {
    let settings =
        json!({"enabled": true, "url": model.url, "model": "tiny", "key": "${AI_KEY}", "send_values": send_values});
    admin.put("/settings/ai", settings).ok();
}

fn profiles_are_recorded_and_masked(site: Site) {
    let server = site.serve();
    let admin = server.admin();
    let (author, viewer) = (admin.add("author", &[ORDERS]), admin.add("viewer", &[CUSTOMERS]));
    site.write("orders.csv", &format!("{}5,1,1,a@example.org\n", shop::ORDERS));
    let route = format!("/tables/{ORDERS}/profile");
    assert_eq!(author.get(&route).ok(), json!({"items": [], "total": 0}));
    let profile = author.post(&route, json!({})).ok();
    assert_eq!(profile["columns"][3]["commonest"], json!([{"value": "a@example.org", "rows": 2}]));
    assert_eq!(author.get(&route).ok()["items"], json!([profile]));
    viewer.get(&route).refused(404, "no table");

    author.submit("table", ORDERS, json!({"columns": {"email": {"sensitive": true}}})).ok();
    assert!(!author.post(&route, json!({})).text.contains("example"));
    let both = author.get(&format!("{route}?limit=5"));
    assert!(both.ok()["total"] == 2 && !both.text.contains("example"), "{}", both.text);
}

#[test]
fn profiles_are_recorded_and_masked_on_sqlite() {
    profiles_are_recorded_and_masked(shop::unchecked());
}

#[test]
fn profiles_are_recorded_and_masked_on_postgres() {
    profiles_are_recorded_and_masked(shop::unchecked().on_postgres());
}

#[test]
fn suggestions_use_only_the_tables_and_rules_that_are_granted() {
    let more = r#"    checks: [{rule: unique, with: {columns: [id]}}]
rules:
  positive: {sql: "{{amount}} > 0"}
  has_state: {sql: "c.state <> '' JOIN shop.main.customers c ON c.id = {{customer}}"}"#;
    let server = shop::with_orders(more).serve();
    let admin = server.admin();
    let route = format!("/tables/{ORDERS}/suggestions");
    let names = |person: &Client| each(&person.post(&route, json!({})).ok()["checks"], "name").to_string();
    let all = names(&admin);
    assert!(
        ["foreign_key(customer)", "positive(amount)", "has_state(customer)"].iter().all(|it| all.contains(it)),
        "{all}"
    );
    assert!(!all.contains("unique(id)"), "{all}");

    let author = admin.add("author", &[ORDERS]);
    let granted = names(&author);
    assert!(
        granted.contains("positive") && !granted.contains("foreign_key") && !granted.contains("has_state"),
        "{granted}"
    );
    author.post(&format!("/tables/{CUSTOMERS}/suggestions"), json!({})).refused(404, "no table");
    author.post(&route, json!({"ai": true})).refused(409, "no language model");

    let checks = each(&admin.post(&route, json!({})).ok()["checks"], "check");
    let trial = admin.post(&format!("/tables/{ORDERS}/try"), json!({"definition": {"checks": checks}})).ok();
    assert_eq!(trial["gate"], "open");
}

#[test]
fn a_models_draft_is_held_to_the_askers_grants_and_the_masks() {
    let site = shop::with_orders("    columns: {amount: {sensitive: true}}").env("AI_KEY", KEY);
    let server = site.serve();
    let admin = server.admin();
    let author = admin.add("author", &[ORDERS]);
    let request = json!({"table": ORDERS, "request": "Customers are known."});
    assert_eq!(author.get("/ai").ok(), json!({"enabled": false, "model": null, "send_values": false}));
    author.post("/ai/draft", request.clone()).refused(409, "no language model");

    let model = ScriptedModel::start([
        Answer::rule("known", "{{customer}} IN (SELECT id FROM shop.main.customers)"),
        Answer::rule("known", "CAST({{email}} AS integer) > 0"),
        Answer::rule("known", "{{customer}} < 3"),
        Answer::Says(json!([{"name": "numbered", "sql": "{{id}} > 0"}]).to_string()),
        Answer::Raw("429 Slow", String::new()),
        Answer::Raw("500 Oops", String::new()),
    ]);
    set_up(&admin, &model, true);
    author
        .post("/ai/draft", json!({"table": ORDERS, "request": "x", "references": [CUSTOMERS]}))
        .refused(404, "no table");
    author.post("/ai/draft", json!({"table": ORDERS, "request": " "})).refused(400, "say what");
    let draft = author.post("/ai/draft", request.clone()).ok();
    assert_eq!((&draft["rule"]["sql"], &draft["trial"]["failed"]), (&json!("{{customer}} < 3"), &json!(1)));
    assert!(draft["repairs"][0].as_str().unwrap().contains("grant"), "{draft}");
    let sent = model.requests().pop().unwrap();
    assert!(sent.contains(KEY) && sent.contains("from 1 to 9"), "{sent}");
    assert!(!["example.org", "to 200", "contact"].iter().any(|secret| sent.contains(secret)), "{sent}");
    assert_eq!(admin.get("/rules").ok()["total"], 0);

    let found = author.post(&format!("/tables/{ORDERS}/suggestions"), json!({"ai": true})).ok();
    assert_eq!(found["checks"].as_array().unwrap().last().unwrap()["rule"]["sql"], "{{id}} > 0");
    author.post("/ai/draft", request.clone()).refused(429, "limiting requests");
    author.post("/ai/draft", request).refused(503, "answered 500");
    assert!(![server.log(), admin.get("/settings/ai").text, admin.get("/audit").text].concat().contains(KEY));
}

#[test]
fn the_models_settings_hold_no_secret() {
    let server = Site::with(&[]).serve();
    let admin = server.admin();
    let set = |settings: Value| admin.put("/settings/ai", settings);
    set(json!({"key": KEY})).refused(400, "${NAME}");
    set(json!({"url": "https://me:secret@example.org/v1"})).refused(400, "password");
    set(json!({"enabled": true, "url": "https://example.org/v1"})).refused(400, "needs a name");
    set(json!({"enabled": true, "url": "https://example.org/v1", "model": "m", "key": "${UNSET}"}))
        .refused(400, "`UNSET`");
    assert_eq!(admin.get("/settings/ai").ok()["enabled"], false);
}

#[test]
fn drift_and_upkeep_follow_the_runs_and_the_grants() {
    let more = "    checks: [{rule: not_null, name: paid, with: {column: amount}}]\nrules:\n  spare: {owner: ana, sql: '{{id}} > 0'}";
    let site = shop::with_orders(more).on_postgres();
    let server = site.serve();
    let admin = server.admin();
    let viewer = admin.add("viewer", &[CUSTOMERS]);
    (0..4).for_each(|_| drop(admin.run(ORDERS)));
    assert_eq!(admin.get("/drift").ok()["total"], 0);

    site.write("orders.csv", "id,amount\n1,\n2,free\n");
    let run = admin.run(ORDERS);
    let change = &admin.get(&format!("/drift?table={ORDERS}")).ok()["items"][0];
    let message = "the columns changed: `customer` is gone, `email` is gone, `amount` went from number to string";
    assert_eq!((&change["run_id"], &change["message"]), (&json!(run), &json!(message)));
    assert_eq!(admin.get("/drift").ok()["total"], 1);
    assert_eq!(each(&admin.get("/upkeep").ok(), "kind"), json!(["always_red", "unused", "no_tests"]));

    assert_eq!(viewer.get("/drift").ok()["total"], 0);
    assert_eq!(each(&viewer.get("/upkeep").ok(), "kind"), json!(["unused", "no_tests"]));
    viewer.get(&format!("/drift?table={ORDERS}")).refused(404, "no table");
    viewer.get(&format!("/upkeep?table={ORDERS}")).refused(404, "no table");
}
