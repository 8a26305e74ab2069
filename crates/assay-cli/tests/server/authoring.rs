//! What an editor is told as a rule is typed.

use serde_json::json;

use crate::shop;
use crate::support::each;

#[test]
fn mistakes_come_with_their_place() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    let analyze = |body| admin.post("/authoring/analyze", body).ok();
    let fault = |sql: &str, table: Option<&str>| {
        let problem = analyze(json!({"definition": {"sql": sql}, "table": table}))["problems"][0].clone();
        let [from, to] =
            ["from", "to"].map(|end| problem[end].as_u64().unwrap_or_else(|| panic!("{problem}")) as usize);
        String::from_utf16(&Vec::from_iter(sql.encode_utf16())[from..to]).unwrap()
    };
    assert_eq!(fault("'😀' <> c.stat JOIN shop.main.customers c ON c.id = {{customer}}", None), "c.stat");
    assert_eq!(fault("{{id}} IN (SELECT id FROM nowhere)", None), "nowhere");
    assert_eq!(fault("amont > {{least}}", Some("shop.main.orders")), "amont");

    let sound = analyze(
        json!({"definition": {"sql": "amont > 0 AND c.state = 'x' JOIN shop.main.customers c ON c.id = {{customer}}"}}),
    );
    assert_eq!(
        json!([sound["valid"], sound["is_query"], sound["column_slots"], sound["reads"]]),
        json!([true, false, ["customer"], ["shop.main.customers"]])
    );
    let query = analyze(json!({"definition": {"sql": "SELECT COUNT(*) = 0 AS condition FROM {{input_view}}"}}));
    assert_eq!((&query["is_query"], each(&query["problems"], "code")), (&json!(true), json!(["missing-level"])));
    let built = analyze(json!({"definition": {"condition": {"all": [{"slot": "n", "op": ">", "value": 1}]}}}));
    assert!(built["sql"].as_str().unwrap().contains("{{n}} > 1"), "{built}");
}

#[test]
fn a_draft_of_a_tables_checks_can_be_previewed_and_tried() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    let definition = |dqdl: &str| json!({"definition": {"dqdl": dqdl, "aliases": {"known": "shop.main.customers"}}});
    let wrong = admin.post("/tables/shop.main.orders/preview", definition("Rules = [\n  IsComplet \"id\"\n]")).ok();
    assert_eq!((&wrong["valid"], &wrong["diagnostics"][0]["location"]["line"]), (&json!(false), &json!(2)));
    let right = definition(r#"Rules = [IsComplete "amount", ReferentialIntegrity "customer" "known.id" = 1]"#);
    let checks = admin.post("/tables/shop.main.orders/preview", right.clone()).ok()["checks"].clone();
    assert_eq!(
        (&checks[0]["columns"], &checks[1]["references"]),
        (&json!(["amount"]), &json!(["shop.main.customers"]))
    );
    assert_eq!(
        each(&admin.post("/tables/shop.main.orders/try", right).ok()["checks"], "status"),
        json!(["fail", "fail"])
    );
    assert_eq!(
        each(&admin.get("/tables/shop.main.orders/columns").ok()["columns"], "type"),
        json!(["integer", "integer", "integer", "string"])
    );
}

#[test]
fn a_draft_cannot_take_a_mask_off() {
    let server = shop::with_orders("    columns: {email: {sensitive: true}}").serve();
    let admin = server.admin();
    let author = admin.add("author", &["*"]);
    let unmasked =
        json!({"key": ["email"], "checks": [{"rule": "has_format", "with": {"column": "email", "format": "email"}}]});
    let tried = author.post("/tables/shop.main.orders/try", json!({"definition": unmasked}));
    author.submit("table", "shop.main.orders", unmasked).ok();
    let impact = author.review("table", "shop.main.orders", "impact", None);
    assert_eq!(
        (&tried.ok()["checks"][0]["failed"], &impact.ok()["tables"][0]["checks"][0]["after"]["failed"]),
        (&json!(1), &json!(1))
    );
    assert!(!tried.text.contains("not-an-address") && !impact.text.contains("not-an-address"), "{}", tried.text);
}
