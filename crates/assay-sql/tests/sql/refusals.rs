//! Each mistake has its own code, and points at the words at fault.

use assay_sql::{Dialect, QueryLevel, Shape, SqlError, Template};

use crate::support::*;

/// Rows of SQL, the error's code, and the text under its span.
fn assert_refused(parse: fn(&str) -> Result<Template, SqlError>, rows: &[(&str, &str, &str)]) {
    let wrong: Vec<_> = (rows.iter())
        .map(|&(sql, code, culprit)| (sql, (code, culprit), parse(sql).and_then(|template| bind(&template)).err()))
        .filter(|(sql, expected, found)| {
            found.as_ref().is_none_or(|error| (error.code, &sql[error.span.clone().unwrap_or_default()]) != *expected)
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.iter().map(|row| format!("{row:?}\n")).collect::<String>());
}

#[test]
#[rustfmt::skip]
fn only_one_read_only_query_passes() {
    assert_refused(dataset_query, &[
        ("INSERT INTO lines SELECT * FROM {{input_view}}", "not-read-only", "INSERT"),
        ("update lines set qty = 1", "not-read-only", "update"),
        ("DROP TABLE lines", "not-read-only", "DROP"),
        ("SET x = 1", "not-read-only", "SET"),
        ("COPY (SELECT 1) TO 'x.csv'", "not-read-only", "COPY"),
        ("WITH d AS (DELETE FROM lines RETURNING id) SELECT 1 FROM d", "not-read-only", ""),
        ("WITH d AS (SELECT 1) INSERT INTO lines SELECT * FROM d", "not-read-only", ""),
        ("SELECT true AS condition INTO kept FROM {{input_view}}", "not-read-only", "kept"),
        ("SELECT true AS condition FROM {{input_view}} FOR UPDATE", "not-read-only", ""),
        ("SELECT true AS condition FROM lines WITH (UPDLOCK)", "not-read-only", "lines"),
        ("SELECT true AS condition FROM {{input_view}}; SELECT 2", "second-statement", "SELECT"),
        ("WITH RECURSIVE r AS (SELECT 1) SELECT 1 FROM r", "recursive-query", "WITH"),
    ]);
}

#[test]
#[rustfmt::skip]
fn nothing_outside_the_project_is_read() {
    assert_refused(predicate, &[
        ("true JOIN 'a.csv' p ON true", "opens-file", ""),
        ("true JOIN \"s3://bucket/a\" p ON true", "opens-file", "\"s3://bucket/a\""),
        ("id IN (SELECT id FROM read_csv('a.csv'))", "table-function", "read_csv"),
        ("id IN (SELECT 1 FROM lines, LATERAL range(9))", "table-function", "range"),
        ("id IN (SELECT 1 FROM UNNEST([1]))", "table-function", ""),
        ("EXISTS (SELECT rank() OVER (ORDER BY abs(pg_read_file('a'))))", "opens-file", "pg_read_file"),
        ("id IN (SELECT 1 FROM information_schema.tables)", "unknown-table", "information_schema.tables"),
        ("id > $1", "placeholder", "$1"),
        ("id > ?", "placeholder", "?"),
        ("id > @least", "placeholder", "@least"),
        ("random() < 0.5", "not-deterministic", "random"),
        ("sku <> UUID()", "not-deterministic", "UUID"),
        ("assay_plus(1, 2) = 3", "unknown-function", "assay_plus"),
    ]);
}

#[test]
#[rustfmt::skip]
fn mistakes_in_predicates() {
    assert_refused(predicate, &[
        (" ; -- nothing", "empty-sql", ""),
        ("id > AND sku = 'a'", "sql-syntax", "AND"),
        ("id > 1\n  sku", "sql-syntax", "sku"),
        ("sku = 'open", "sql-syntax", "'open"),
        ("{{unit price}} > 0", "malformed-slot", "{"),
        ("true JOIN {{other}} o ON true", "misplaced-slot", "{{other}}"),
        ("lines.{{cap}} > 0 JOIN lines ON true", "misplaced-slot", "{{cap}}"),
        ("id > 0 JOIN lines l ON true", "ambiguous-column", "id"),
        ("x.id > 0", "unknown-alias", "x"),
        ("SUM(id) > 0", "aggregate-in-predicate", "SUM"),
        ("true RIGHT JOIN lines l ON true", "predicate-join", ""),
        ("year(id, 1) > 0", "argument-count", "year"),
        ("sku::nothing IS NULL", "unknown-type", "nothing"),
        ("regexp_matches(sku, '(')", "invalid-pattern", "'('"),
        ("date_diff('eon', id, id) > 1", "unknown-unit", "'eon'"),
        ("to_char(id, sku) = ''", "not-constant", "sku"),
        ("SELECT true AS condition FROM {{input_view}}", "missing-level", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn mistakes_in_queries() {
    assert_refused(row_query, &[
        ("SELECT id, true AS condition FROM orders", "no-input-view", ""),
        ("WITH unused AS (SELECT id FROM {{input_view}}) SELECT id, true AS condition FROM lines", "no-input-view", ""),
        ("SELECT id, true AS bad FROM {{input_view}}", "missing-condition", "SELECT"),
        ("SELECT * FROM {{input_view}}", "missing-condition", ""),
        ("SELECT true AS condition FROM {{input_view}}", "merge-column-not-selected", "SELECT"),
        ("SELECT sku, true AS condition FROM {{input_view}}", "merge-column-not-selected", ""),
        ("SELECT {{key}}, true AS condition FROM {{input_view}} a, {{input_view}} b", "ambiguous-column", "{{key}}"),
        ("SELECT {{key}}, true AS condition FROM (SELECT sku FROM {{input_view}})", "slot-out-of-scope", "{{key}}"),
        ("SELECT id, true AS condition FROM {{input_view}} UNION SELECT 1", "column-count", ""),
        ("SELECT id, true AS condition FROM {{input_view}} ORDER BY 3", "column-count", "3"),
        ("id > 0", "needless-merge-on", ""),
    ]);
}

#[test]
fn mistakes_in_what_goes_with_the_sql() {
    let query = "SELECT id, true AS condition FROM {{input_view}}";
    let standard = Dialect::Standard;
    assert_eq!(error(Template::rule(query, standard, &[], Some(QueryLevel::Row), &[])).code, "missing-merge-on");
    assert_eq!(error(dataset_query("count(*) > 0")).code, "dataset-predicate");
    assert_eq!(error(Template::violations("SELECT id FROM lines", standard, &strings(&["id"]))).code, "no-input-view");
    assert_eq!(error(Template::filter("{{key}} > 0", standard)).code, "misplaced-slot");
    assert_eq!(error(Template::filter("true JOIN lines l ON true", standard)).code, "filter-shape");
    assert_eq!(error(Template::custom_sql("select 1, 2 from primary", Shape::Cell)).code, "not-one-cell");
    assert_eq!(error(Template::custom_sql("delete from primary", Shape::Cell)).code, "not-read-only");
}

#[test]
fn a_refused_url_keeps_its_secret() {
    let message = error(predicate("true JOIN 'https://me:hunter2@example.invalid/a?token=hunter2' a ON true")).message;
    assert!(message.contains("example.invalid/a") && !message.contains("hunter2"), "{message}");
}

#[test]
fn columns_may_be_named_like_statements() {
    for name in ["update", "set", "copy", "user", "top", "interval", "date", "end", "primary"] {
        let template = Template::filter(&format!("{name} IS NOT NULL"), Dialect::Standard).unwrap();
        let bound = template.bind(&slots(), &tables(), &|_| Ok(strings(&[name]))).unwrap();
        assert_eq!(bound.reads[0], [0], "{name}");
    }
}
