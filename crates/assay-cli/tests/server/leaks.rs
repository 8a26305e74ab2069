//! Every route of the OpenAPI document, against every role.

use serde_json::{Value, json};

use crate::support::{Client, PASSWORD, Site};

const ROLES: [&str; 4] = ["viewer", "author", "approver", "admin"];
/// Only people with a grant on `hr.pay` may see these: a value, a column's name and a file's.
const GRANTED: [&str; 3] = ["VALUE-7731", "grade_7732", "pay-7733"];
/// Nobody may see this: it is in a sensitive column.
const MASKED: &str = "MASKED-7734";

const PROJECT: &str = "
version: 1
tables:
  hr.pay:
    source: pay-7733.csv
    key: [id]
    columns: {iban: {sensitive: true}}
    checks:
      - {rule: in_list, with: {column: grade_7732, values: [A]}}
      - {rule: has_format, with: {column: iban, format: email}}
  shop.orders:
    source: orders.csv
    key: [id, card]
    columns: {card: {sensitive: true}}
    checks: [{rule: paid}, {rule: has_format, with: {column: card, format: email}}]
rules:
  paid:
    sql: CAST(p.grade_7732 AS INTEGER) > 0 JOIN hr.pay p ON p.id = {{id}}
";

/// A well-formed body that reaches for `hr.pay` wherever it can. A route that is not listed fails the test.
fn body(operation: &str, table: &str) -> Value {
    let rule = json!({"sql": "{{id}} IN (SELECT id FROM HR.PAY WHERE CAST(iban AS INTEGER) > 0)"});
    let checks =
        json!({"checks": [{"rule": "row_count", "with": {"min": 9}, "filter": "id IN (SELECT id FROM hr.pay)"}]});
    match operation {
        "post_auth_setup" => json!({"token": "none", "name": "intruder", "password": PASSWORD}),
        "post_auth_sign_in" => json!({"name": "service", "password": ""}),
        "post_auth_password" => json!({"current": "", "new": PASSWORD}),
        "post_tokens" => json!({"name": "another"}),
        "post_rules" => json!({"name": "new", "definition": rule}),
        "put_rules_rule_draft" => json!({"revision": 1, "definition": rule}),
        "put_tables_table_draft" => json!({"revision": 1, "definition": checks}),
        "put_tables_table_schedule" => json!({"revision": 1, "schedule": {"cron": "0 0 1 1 *"}}),
        "post_tables_table_preview" | "post_tables_table_try" => json!({"definition": checks}),
        "post_authoring_analyze" | "post_authoring_try" => json!({"definition": rule, "table": table}),
        "post_authoring_test" => json!({"definition": rule}),
        "post_push" => json!({"project": {"rules": {"pushed": rule}}}),
        "post_runs_run_dispositions" => json!({"filter": {}, "disposition": "accepted", "reason": "known"}),
        "post_ai_draft" => json!({"table": table, "request": "anything", "references": ["hr.pay"]}),
        "post_tables_table_suggestions"
        | "post_tables_table_runs"
        | "post_tables_table_replay"
        | "post_reviews_kind_name_version_impact" => json!({}),
        "post_rules_rule_submit"
        | "post_rules_rule_retire"
        | "post_tables_table_submit"
        | "post_reviews_kind_name_version_approve"
        | "post_reviews_kind_name_version_send_back" => json!({"revision": 1}),
        _ => panic!("give `{operation}` a body here"),
    }
}

struct Target {
    table: &'static str,
    job: Value,
    review: [&'static str; 2],
}

struct Operation<'a> {
    method: &'a str,
    path: &'a str,
    entry: &'a Value,
}

impl Operation<'_> {
    /// The place of its least role. `None` if it needs no sign-in.
    fn rank(&self) -> Option<usize> {
        ROLES.iter().position(|role| self.entry["x-role"] == *role)
    }

    fn call(&self, client: &Client, target: &Target, is_allowed: bool) -> crate::support::Answer {
        let mut path = self.path.to_owned();
        for parameter in self.entry["parameters"].as_array().unwrap().iter().filter(|it| it["required"] == true) {
            let name = parameter["name"].as_str().unwrap();
            let value = match name {
                "table" => target.table.to_owned(),
                "run" => target.job["run_id"].as_str().unwrap().to_owned(),
                "job" => target.job["id"].to_string(),
                "rule" => "paid".to_owned(),
                "kind" => target.review[0].to_owned(),
                "name" => target.review[1].to_owned(),
                "version" if path.contains("reviews") => "2".to_owned(),
                _ => "1".to_owned(),
            };
            path = if parameter["in"] == "path" {
                path.replace(&format!("{{{name}}}"), &value)
            } else {
                format!("{path}?{name}={value}")
            };
        }
        let has_body = is_allowed && self.entry.get("requestBody").is_some();
        let body = if has_body { body(self.entry["operationId"].as_str().unwrap(), target.table) } else { json!({}) };
        client.send(self.method.to_uppercase().parse().unwrap(), &path, |request| request.json(&body))
    }
}

#[test]
fn no_route_shows_any_role_more_than_it_may_see() {
    let (pay, orders) = (format!("id,grade_7732,iban\n1,VALUE-7731,{MASKED}\n"), format!("id,card\n1,{MASKED}\n"));
    let server = Site::with(&[("assay.yaml", PROJECT), ("pay-7733.csv", &pay), ("orders.csv", &orders)]).serve();
    let admin = server.admin();
    let target = |table, review| Target { table, job: admin.await_job(&admin.queue(table), &["done"]), review };
    let targets = [target("hr.pay", ["table", "hr.pay"]), target("shop.orders", ["rule", "paid"])];
    admin.submit("rule", "paid", json!({"sql": "p.grade_7732 = 'VALUE-7731' JOIN hr.pay p ON p.id = {{id}}"})).ok();
    let mut pay = admin.get("/tables/hr.pay").ok()["approved"]["definition"].clone();
    pay["checks"][0]["with"]["values"] = json!(["VALUE-7731"]);
    admin.submit("table", "hr.pay", pay).ok();
    let state = || ["/rules/paid", "/tables/hr.pay", "/reviews"].map(|route| admin.get(route).text);
    let before = state();

    let document = admin.page("/api/openapi.json").ok();
    let operations = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods.as_object().unwrap().iter().map(move |(method, entry)| Operation { method, path, entry })
    });
    let operations: Vec<_> = operations.collect();
    let open: Vec<_> = operations.iter().filter(|it| it.rank().is_none()).map(|it| it.path).collect();
    assert_eq!(open, ["/api/v1/auth/state", "/api/v1/auth/setup", "/api/v1/auth/sign-in"]);

    let people = ROLES[..3].iter().map(|role| admin.add(role, &["shop.*", "hr.pay.*", "hr"]));
    let people = [(None, server.anonymous())].into_iter().chain(people.enumerate().map(|(rank, it)| (Some(rank), it)));
    for (rank, person) in people {
        for (operation, target) in operations.iter().flat_map(|it| targets.iter().map(move |target| (it, target))) {
            let answer = operation.call(&person, target, rank >= operation.rank());
            let said = format!(
                "{rank:?} {} {} on {}: {} {}",
                operation.method, operation.path, target.table, answer.status, answer.text
            );
            assert!(!GRANTED.iter().chain([&MASKED]).any(|secret| answer.text.contains(secret)), "{said}");
            if rank < operation.rank() {
                assert_eq!(answer.status, if rank.is_none() { 401 } else { 403 }, "{said}");
            } else if target.table == "hr.pay"
                && ["{table}", "{run}", "{job}", "{name}"].iter().any(|it| operation.path.contains(it))
            {
                assert_eq!(answer.status, 404, "{said}");
            } else {
                assert!(answer.status < 500 && !answer.text.contains("the body is wrong"), "{said}");
            }
        }
    }
    assert_eq!(state(), before);
    assert_eq!(admin.get("/rules").ok()["total"], 1);

    // An admin sees what the others didn't, which shows that it was there to leak.
    let is_harmless = |it: &&Operation| {
        it.method == "get" || ["/try", "/analyze", "/impact"].iter().any(|end| it.path.ends_with(end))
    };
    let calls = operations.iter().filter(is_harmless).flat_map(|it| targets.iter().map(move |target| (it, target)));
    let seen: String = calls.map(|(operation, target)| operation.call(&admin, target, true).text).collect();
    assert!(GRANTED.iter().all(|secret| seen.contains(secret)));
    assert!(!seen.contains(MASKED) && !server.log().contains(MASKED) && !server.log().contains(GRANTED[0]));
}
