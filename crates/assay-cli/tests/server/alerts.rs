//! Retries, Slack's format, and what is not worth an alert.

use serde_json::json;

use crate::receiver::Receiver;
use crate::shop;
use crate::support::{each, eventually};

const ORDERS: &str = "shop.main.orders";
const CHECK: &str = "    checks: [{rule: has_format, with: {column: email, format: email}, owner: '<!channel>'}]";

#[test]
fn an_alert_is_repeated_until_it_arrives_and_the_same_failure_makes_no_other() {
    let (server, receiver) = (shop::with_orders(CHECK).serve(), Receiver::start(&[500]));
    let admin = server.admin();
    let add = |tables| {
        admin
            .post("/webhooks", json!({"name": "hook", "url": receiver.url, "secret": "${HOOK_KEY}", "tables": tables}))
            .ok()
    };
    let (ours, others) = (add(json!(["shop.*"])), add(json!(["crm.*"])));
    admin.run(ORDERS);
    let (first, second) = (receiver.next(), receiver.next());
    assert_eq!((&first.text, &first.body["event"]), (&second.text, &json!("bad")));
    assert!(!first.text.contains("not-an-address"));

    admin.run(ORDERS);
    server.site.write("orders.csv", "email\na@example.org\n");
    admin.run(ORDERS);
    assert_eq!(receiver.next().body["event"], "recovered");
    let deliveries = |hook: &serde_json::Value| admin.get(&format!("/webhooks/{}/deliveries", hook["id"])).ok();
    eventually(|| (each(&deliveries(&ours), "state") == json!(["delivered", "delivered"])).then_some(()));
    assert_eq!((each(&deliveries(&ours), "attempts"), &deliveries(&others)["total"]), (json!([1, 2]), &json!(0)));
}

#[test]
fn slack_gets_names_as_plain_text_and_its_url_stays_secret() {
    let receiver = Receiver::start(&[200, 404]);
    let server = shop::with_orders(CHECK).env("SLACK_URL", &receiver.url).serve();
    let admin = server.admin();
    admin
        .post("/webhooks", json!({"name": "slack", "format": "slack", "url": receiver.url}))
        .refused(400, "is a secret");
    admin.post("/webhooks", json!({"name": "json", "url": receiver.url, "secret": "hunter2"})).refused(400, "${NAME}");
    let hook = admin.post("/webhooks", json!({"name": "slack", "format": "slack", "url": "${SLACK_URL}"})).ok();
    let run = admin.run(ORDERS);
    let message = receiver.next().body;
    let [details, link] = [0, 1].map(|place| message["blocks"][place]["text"].clone());
    assert_eq!((&message["text"], &details["type"]), (&json!("shop.main.orders is blocked"), &json!("plain_text")));
    assert!(
        details["text"]
            .as_str()
            .unwrap()
            .contains("1 of 4 rows failed (rule has_format builtin, medium, owner <!channel>)"),
        "{details}"
    );
    assert_eq!(link["text"], format!("<{}/runs/{run}|Open in Assay>", server.url));

    let test = admin.post(&format!("/webhooks/{}/test", hook["id"]), json!({})).ok();
    assert_eq!(test, json!({"delivered": false, "error": "it answered 404 Not Found"}));
    assert!(![admin.get("/webhooks").text, admin.get("/audit").text, server.log()].concat().contains(&receiver.url));
}
