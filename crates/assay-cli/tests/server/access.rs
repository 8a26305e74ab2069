//! Set-up, sessions, tokens, and the API's own manners.

use reqwest::Method;
use serde_json::json;

use crate::shop;
use crate::support::{PASSWORD, Site, each};

#[test]
fn the_set_up_link_works_once_and_there_is_no_other_way_in() {
    let site = Site::with(&[]);
    let server = site.serve();
    let anonymous = server.anonymous();
    let set_up =
        |token, name| anonymous.post("/auth/setup", json!({"token": token, "name": name, "password": PASSWORD}));
    assert_eq!(anonymous.get("/auth/state").ok(), json!({"set_up": false, "me": null}));
    anonymous.sign_in("service", "").refused(401, "wrong");
    set_up(Some("a guess".to_owned()), "first").refused(403, "link");
    set_up(server.setup_token.clone(), "service").refused(409, "taken");
    set_up(server.setup_token.clone(), "First").ok();
    set_up(server.setup_token.clone(), "second").refused(403, "has been used");
    assert!(!server.log().contains(server.setup_token.as_ref().unwrap()) && !server.log().contains(PASSWORD));
    drop(server);

    assert_eq!(site.serve().setup_token, None);
    let rescued = site.start(&["serve", "--new-admin"]);
    assert_eq!(each(&rescued.admin().get("/users").ok(), "name"), json!(["admin", "first", "service"]));
}

#[test]
fn a_cookie_changes_nothing_without_the_header() {
    let server = Site::with(&[]).serve();
    server.admin();
    let signed_in = server.anonymous().sign_in("admin", PASSWORD);
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict"), "{cookie}");
    let session = server.anonymous().with_cookie_of(&signed_in);
    let mut from_elsewhere = session.clone();
    from_elsewhere.headers.pop();
    from_elsewhere.get("/users").ok();
    from_elsewhere.put("/tags/email", json!({})).refused(403, "X-Assay-Request");
    let form = |request: reqwest::blocking::RequestBuilder| request.header("content-type", "text/plain").body("{}");
    from_elsewhere.send(Method::POST, "/api/v1/auth/sign-in", form).refused(415, "JSON");

    session.put("/tags/email", json!({})).ok();
    session.post("/auth/sign-out", json!({})).ok();
    session.get("/users").refused(401, "sign in");
}

#[test]
fn guessing_a_password_is_slowed() {
    let server = Site::with(&[]).serve();
    let admin = server.admin();
    admin.add("viewer", &[]);
    let statuses = (0..40).map(|_| server.anonymous().sign_in("admin", "a wrong password").status);
    assert!(statuses.take_while(|status| *status == 401).count() < 40);
    server.anonymous().sign_in("viewer", PASSWORD).ok();
}

#[test]
fn tokens_and_sessions_can_be_ended() {
    let server = Site::with(&[]).serve();
    let admin = server.admin();
    let (author, viewer) = (admin.add("author", &[]), admin.add("viewer", &[]));
    let token = author.get("/tokens").ok();
    assert_eq!(each(&token, "user"), json!(["author"]));
    let route = format!("/tokens/{}", token["items"][0]["id"]);
    viewer.delete(&route).refused(404, "no such token");
    admin.delete(&route).ok();
    author.get("/rules").refused(401, "sign in");

    let [here, there] = [(); 2].map(|()| viewer.with_cookie_of(&viewer.sign_in("viewer", PASSWORD)));
    here.post("/auth/password", json!({"current": "not my password", "new": "another long password"}))
        .refused(403, "wrong");
    here.post("/auth/password", json!({"current": PASSWORD, "new": "short"})).refused(400, "10 to 256");
    here.post("/auth/password", json!({"current": PASSWORD, "new": "another long password"})).ok();
    assert_eq!((here.get("/rules").status, there.get("/rules").status), (200, 401));

    let disable = json!({"revision": 1, "role": "viewer", "disabled": true});
    admin.put("/users/admin", disable.clone()).refused(409, "themselves");
    admin.put("/users/viewer", disable.clone()).ok();
    assert_eq!(admin.put("/users/viewer", disable).refused(409, "has changed")["code"], "stale");
    assert_eq!((viewer.get("/rules").status, viewer.sign_in("viewer", "another long password").status), (401, 401));
}

#[test]
fn bad_requests_get_errors_of_one_form() {
    let server = shop::unchecked().serve();
    let admin = server.admin();
    admin.get("/nowhere").refused(404, "no such route");
    admin.delete("/rules").refused(405, "method");
    admin.get("/tables?limit=0").refused(400, "1 to 500");
    admin.get("/tables?serach=x").refused(400, "`serach`");
    admin.get("/jobs/first").refused(400, "job");
    admin.post("/rules", json!({"name": "x", "definition": {"sqll": ""}})).refused(400, "definition.sqll");
    admin.post("/rules", json!({"name": "x".repeat(3 << 20)})).refused(413, "2048 KiB");
    let page = admin.get("/tables?limit=1&offset=1").ok();
    assert_eq!((each(&page, "name"), &page["total"]), (json!(["shop.main.orders"]), &json!(2)));
}

#[test]
fn the_server_can_be_watched() {
    let server = shop::with_orders("    checks: [{rule: not_null, each: [amount]}]").serve();
    let (admin, anonymous) = (server.admin(), server.anonymous());
    admin.run("shop.main.orders");
    assert_eq!(anonymous.page("/healthz").text, "ok\n");
    let (open, own) = (anonymous.page("/metrics").text, admin.page("/metrics").text);
    assert!(open.contains(r#"assay_tables{health="blocked"} 1"#) && !open.contains("shop"), "{open}");
    assert!(open.contains(r#"route="/api/v1/tables/{table}/runs",status="200""#), "{open}");
    assert!(own.contains(r#"assay_table_score{table="shop.main.orders"} 0.75"#), "{own}");
    assert!(
        server.log().lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()),
        "{}",
        server.log()
    );

    let page = anonymous.page("/rules/any");
    assert!(page.text.contains("<title>Assay</title>"), "{}", page.text);
    assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'self'"));
}

#[test]
fn a_project_that_is_not_valid_stops_the_first_start() {
    let site = shop::with_orders("    checks: [{rule: not_nul, each: [id]}]");
    let output = site.command(&["serve", "--listen", "127.0.0.1:0"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(said.contains("table `shop.main.orders`: unknown rule `not_nul`") && said.contains("`not_null`"), "{said}");
}
