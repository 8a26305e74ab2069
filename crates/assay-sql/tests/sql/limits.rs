//! Large SQL works, and SQL past the limits is refused, all on a small stack.

use assay_sql::limits::{MAX_BYTES, MAX_NESTING, MAX_TOKENS};

use crate::support::*;

/// The error's code, or `ok` once the bound query has been cloned, printed and dropped.
fn outcome(sql: String) -> &'static str {
    let work = move || match predicate(&sql).and_then(|template| bind(&template.clone())) {
        Ok(bound) if bound.clone().query.to_string().starts_with("SELECT") => "ok",
        Ok(_) => "not a query",
        Err(error) => error.code,
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn chain(term: &str, joiner: &str, count: usize) -> String {
    vec![term; count].join(joiner)
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn long_lists_and_chains_work() {
    assert_eq!(outcome(format!("id IN ({})", chain("1", ", ", 20_000))), "ok");
    assert_eq!(outcome(chain("id = 1 AND sku = 'a'", " OR ", 5_000)), "ok");
    assert_eq!(outcome(chain("id", " + ", 240) + " > 0"), "ok");
    assert_eq!(outcome(format!("id IN ({})", chain("SELECT 1", " UNION ALL ", 100))), "ok");
    assert_eq!(outcome(nest("(", "id > 0", ")", MAX_NESTING)), "ok");
    assert_eq!(outcome(nest("abs(", "id", ")", MAX_NESTING) + " > 0"), "ok");
    assert_eq!(outcome(nest("EXISTS (SELECT 1 WHERE ", "id > 0", ")", 20)), "ok");
}

#[test]
fn size_is_limited() {
    assert_eq!(outcome(" ".repeat(MAX_BYTES + 1)), "sql-too-large");
    assert_eq!(outcome(format!("id IN ({})", chain("1", ",", MAX_TOKENS))), "sql-too-large");
}

#[test]
fn depth_is_limited() {
    let most = MAX_TOKENS / 2 - 10;
    for sql in [
        chain("id", "+", most),
        chain("id", "+", most) + " +",
        format!("id{}", " IS NULL".repeat(most)),
        format!("id{}", "::int".repeat(most)),
        format!("id{}", "[1]".repeat(most / 2)),
        format!("id::int{}", "[]".repeat(most)),
        format!("id::{}", nest("ARRAY<", "int", " >", most / 2)),
        format!("id::{}", nest("Nullable(", "int", ")", most / 2)),
        format!("id IN ({})", chain("SELECT 1", " UNION ", most / 2)),
        format!("true {}", "CROSS JOIN lines ".repeat(most / 2)),
        format!("true JOIN {}", chain("lines", " JOIN ", most)),
        nest("(", "id", ")", most),
        nest("NOT ", "true", "", most),
        nest("INTERVAL ", "'1'", "", most),
        format!("true JOIN {}", nest("(", "lines", ")", most)),
    ] {
        let start = sql[..40].to_owned();
        let code = outcome(sql);
        assert!(["sql-too-deep", "sql-too-large", "sql-syntax"].contains(&code), "{start}: {code}");
    }
}

#[test]
fn nothing_grows_exponentially() {
    assert_eq!(outcome(nest("ceil(", "id id", ")", 50)), "sql-too-deep");
    assert_eq!(outcome(nest("isodow(count(", "id", ", 1))", 30)), "sql-too-large");
    let aliases: String = (1..60).map(|n| format!(", a{0} + a{0} AS a{n}", n - 1)).collect();
    assert_eq!(outcome(format!("EXISTS (SELECT 1 AS a0{aliases})")), "sql-too-large");
    let ctes: String = (1..60).map(|n| format!(", c{n} AS (SELECT 1 FROM c{0} a, c{0} b)", n - 1)).collect();
    assert_eq!(outcome(format!("EXISTS (WITH c0 AS (SELECT 1){ctes} SELECT 1 FROM c59)")), "sql-too-large");
    assert_eq!(outcome(format!("EXISTS ({})", nest("SELECT *, *, * FROM (", "SELECT 1", ")", 20))), "sql-too-large");
}
