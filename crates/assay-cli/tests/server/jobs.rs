//! The queue: cancelling, limits, restarts, and two servers on one store.

use std::collections::HashSet;
use std::process::Command;

use assay_testing::cluster::Cluster;
use serde_json::json;

use crate::shop;
use crate::support::{Site, each, eventually};

const ORDERS: &str = "shop.main.orders";

/// A run of the orders never ends, as its source is a pipe that nobody writes to.
fn stuck() -> Site {
    let site = shop::with_orders("    checks: [{rule: not_null, each: [id]}]");
    std::fs::remove_file(site.path("orders.csv")).unwrap();
    assert!(Command::new("mkfifo").arg(site.path("orders.csv")).status().unwrap().success());
    site
}

#[test]
fn a_job_can_be_cancelled_while_the_server_goes_on_answering() {
    let server = stuck().serve();
    let admin = server.admin();
    let first = admin.await_job(&admin.queue(ORDERS), &["running"]);
    let second = admin.queue(ORDERS);
    assert_eq!((&second["state"], &admin.queue(ORDERS)["id"]), (&json!("queued"), &second["id"]));
    admin.get("/tables/shop.main.customers/sample").ok();
    for job in [&second, &first] {
        admin.post(&format!("/jobs/{}/cancel", job["id"]), json!({})).ok();
        assert_eq!(admin.await_job(job, &["cancelled"])["cancelled_by"], "admin");
    }
    admin.post(&format!("/jobs/{}/cancel", first["id"]), json!({})).refused(409, "ended");
    assert_eq!(admin.get("/runs").ok()["total"], 0);
}

#[test]
fn a_job_that_meets_a_limit_is_an_error_and_no_pass() {
    for (flag, limit, words) in
        [("--run-time-limit", "1s", "time limit"), ("--run-memory-limit", "100KB", "memory limit")]
    {
        let server = stuck().start(&["serve", flag, limit]);
        let admin = server.admin();
        let job = admin.await_job(&admin.queue(ORDERS), &["failed"]);
        assert!(job["error"].as_str().unwrap().contains(words), "{job}");
        assert_eq!(admin.get(&format!("/tables/{ORDERS}/standing")).ok()["health"], "error");
    }
}

#[test]
fn a_server_with_a_cluster_has_its_workers_judge() {
    let cluster = Cluster::start(env!("CARGO_BIN_EXE_assay"), 1);
    let site = shop::with_orders("    checks: [{rule: not_null, each: [id]}]");
    let server = site.start(&["serve", "--cluster", &cluster.address]);
    let admin = server.admin();
    let done = admin.await_job(&admin.queue(ORDERS), &["done"]);
    assert_eq!((&done["gate"], &done["rows_done"]), (&json!("open"), &json!(4)));
    assert!(cluster.all_have("judged rows"));
}

#[test]
fn after_a_crash_the_running_job_is_marked_and_the_queued_one_runs() {
    let site = stuck();
    let server = site.serve();
    let admin = server.admin();
    let (running, queued) = (admin.await_job(&admin.queue(ORDERS), &["running"]), admin.queue(ORDERS));
    drop(server);
    std::fs::remove_file(site.path("orders.csv")).unwrap();
    site.write("orders.csv", shop::ORDERS);

    let server = site.serve();
    let admin = server.client(&admin);
    assert_eq!(admin.await_job(&running, &["interrupted"])["error"], "its server stopped while it ran");
    let done = admin.await_job(&queued, &["done"]);
    assert_eq!((&done["gate"], &done["rows_done"]), (&json!("open"), &json!(4)));
}

#[test]
fn a_server_that_is_asked_to_stop_marks_its_job() {
    let site = stuck();
    let server = site.serve();
    let admin = server.admin();
    let job = admin.await_job(&admin.queue(ORDERS), &["running"]);
    assert_eq!(server.stop(), Some(0));
    let server = site.serve();
    assert_eq!(server.client(&admin).get(&format!("/jobs/{}", job["id"])).ok()["state"], "interrupted");
}

#[test]
fn two_servers_on_one_postgresql_share_the_registry_and_run_nothing_twice() {
    let site = shop::with_orders("    schedule: {cron: '* * * * * *'}\n    checks: [{rule: not_null, each: [id]}]")
        .on_postgres();
    let [first, second] =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| site.serve())).map(|it| it.join().unwrap()));
    let here = first.admin();
    let there = second.client(&here);
    std::thread::scope(|scope| {
        for (client, prefix) in [(&here, "a"), (&there, "b")] {
            scope.spawn(move || {
                (0..5).for_each(|n| drop(client.submit("rule", &format!("{prefix}{n}"), json!({"sql": "TRUE"})).ok()))
            });
        }
    });
    assert_eq!(here.get("/rules").ok()["total"], 10);
    assert_eq!(here.get("/audit?search=table.approve").ok()["total"], 1);

    eventually(|| (there.get("/jobs?state=done").ok()["total"].as_u64() >= Some(6)).then_some(()));
    let revision = there.get(&format!("/tables/{ORDERS}")).ok()["revision"].clone();
    there.put(&format!("/tables/{ORDERS}/schedule"), json!({"revision": revision, "schedule": null})).ok();
    let (jobs, runs) = eventually(|| {
        let (jobs, runs) = (here.get("/jobs?limit=500").ok(), there.get("/runs?limit=500").ok());
        let is_over = each(&jobs, "state").as_array().unwrap().iter().all(|state| state == "done");
        (is_over && here.get("/jobs?limit=500").ok() == jobs).then_some((jobs, runs))
    });
    assert_eq!(each(&jobs, "run_id"), each(&runs, "run_id"));
    let seconds = each(&jobs, "queued_at");
    let seconds: HashSet<_> = seconds.as_array().unwrap().iter().map(|time| &time.as_str().unwrap()[..19]).collect();
    // A slot that was taken late can share its second with the next.
    assert!(seconds.len() as u64 * 3 > jobs["total"].as_u64().unwrap() * 2, "{jobs}");
}
