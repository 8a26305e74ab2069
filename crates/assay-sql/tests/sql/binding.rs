//! Names and slots find the right columns.

use assay_sql::{Dialect, INPUT_VIEW, Join, Shape, Template, find_column};

use crate::support::*;

#[track_caller]
fn assert_binds(template: Result<Template, assay_sql::SqlError>, expected: &str) {
    let sql = bound_sql(template);
    assert!(sql.contains(expected), "expected `{expected}` in:\n{sql}");
}

#[test]
fn a_predicate_becomes_a_select_over_the_row() {
    let template =
        predicate("{{ price }} = p.PRICE -- {{no}}\nJOIN Shop.Master.Products p ON p.sku = {{sku}};").unwrap();
    assert_eq!(template.slots(), ["price", "sku"]);
    assert_eq!(template.tables(&tables()).unwrap(), ["shop.master.products"]);
    let bound = bind(&template).unwrap();
    assert_eq!(
        bound.query.to_string(),
        r#"SELECT "{{row}}"."Unit Price" = "p"."price" AS "valid" FROM "{{input_view}}" AS "{{row}}" "#.to_owned()
            + r#"JOIN "shop.master.products" AS "p" ON "p"."sku" = "{{row}}"."sku""#
    );
    assert_eq!(bound.reads[INPUT_VIEW], [1, 2]);
    assert_eq!(bound.reads["shop.master.products"], [0, 1]);
}

#[test]
fn values_become_literals() {
    assert_binds(predicate("id < {{cap}} AND sku <> '{{cap}}'"), "id < 0.10 AND {{row}}.sku <> '{{cap}}'");
    assert_binds(predicate("sku IN ('z', {{codes}})"), "IN ('z', 'a', -2)");
    assert_binds(predicate("sku IN {{codes}}"), "IN ('a', -2)");
    assert_binds(predicate("sku NOT IN ({{none}})"), "SELECT true AS valid");
}

#[test]
fn declared_joins_come_before_typed_ones() {
    let joins: Vec<Join> =
        serde_json::from_str(r#"[{"table": "lines", "as": "l", "on": {"{{key}}": "order_id"}}]"#).unwrap();
    let sql = "l.qty > m.qty JOIN lines m ON m.id = l.id";
    assert_binds(
        Template::rule(sql, Dialect::Standard, &joins, None, &[]),
        "LEFT JOIN lines AS l ON {{row}}.id = l.order_id JOIN lines AS m ON",
    );
    for twice in ["true JOIN lines l ON l.qty = 1", "true JOIN lines m ON m.order_id = {{key}}"] {
        assert_eq!(error(Template::rule(twice, Dialect::Standard, &joins, None, &[])).code, "join-declared-and-typed");
    }
}

#[test]
fn a_bare_slot_is_the_monitored_tables_column() {
    assert_binds(
        predicate("EXISTS (SELECT * FROM lines WHERE id = {{key}})"),
        "SELECT 1 AS expression 1 FROM lines AS lines WHERE lines.id = {{row}}.id",
    );
    assert_binds(predicate("EXISTS (SELECT 1 FROM {{input_view}} o WHERE o.id = {{parent}})"), "o.id = {{row}}.parent");
    assert_binds(predicate("EXISTS (SELECT 1 FROM orders WHERE id = {{parent}})"), "orders.id = {{row}}.parent");
    assert_binds(predicate("{{price}} > (SELECT avg({{price}}) FROM {{input_view}})"), "avg(orders.Unit Price)");
    assert_binds(
        row_query(
            "WITH o (k) AS (SELECT {{key}} FROM {{input_view}}) SELECT {{key}}, qty > 1 AS condition FROM lines, o",
        ),
        "SELECT o.k AS k,",
    );
    assert_binds(
        row_query(
            "SELECT {{key}}, {{price}} > 1 AS condition FROM (SELECT {{key}}, sum({{price}}) AS {{price}} FROM {{input_view}} GROUP BY 1)",
        ),
        "subquery.unit price > 1",
    );
}

#[test]
fn tables_qualify_by_their_last_name_parts() {
    assert_binds(
        predicate("products.price > master.products.price JOIN shop.master.products ON orders.sku = products.sku"),
        "ON {{row}}.sku = shop.master.products.sku",
    );
}

#[test]
fn using_becomes_on_and_merges_its_columns() {
    assert_binds(
        row_query("SELECT *, true AS condition FROM {{input_view}} o FULL JOIN ref USING (id)"),
        "SELECT coalesce(o.id, ref.id) AS id, o.sku AS sku, o.Unit Price AS Unit Price, o.parent AS parent, ref.order_id",
    );
    assert_binds(predicate("price > 0 NATURAL JOIN shop.master.products p"), "ON {{row}}.sku = p.sku");
}

#[test]
fn output_aliases_are_spelled_out() {
    assert_binds(
        row_query(
            "SELECT id AS k, sum(parent) AS parent, parent > 9 AS condition FROM {{input_view}} o GROUP BY k HAVING parent > sum(parent) ORDER BY parent",
        ),
        "GROUP BY 1 HAVING sum(o.parent) > sum(o.parent) ORDER BY 2",
    );
    assert_binds(
        row_query(
            "SELECT id, rank() OVER w AS r, r > 1 AS condition FROM {{input_view}} o WINDOW w AS (PARTITION BY sku) QUALIFY r < 5",
        ),
        "QUALIFY rank() OVER (PARTITION BY o.sku) < 5",
    );
}

#[test]
fn a_with_query_may_take_a_tables_name() {
    let template =
        row_query("WITH lines AS (SELECT id FROM lines) SELECT o.id, true AS condition FROM {{input_view}} o, lines");
    assert_binds(
        template,
        "WITH {{with 1}} AS (SELECT lines.id AS id FROM lines AS lines) SELECT o.id AS id, true AS condition FROM {{input_view}} AS o, {{with 1}} AS lines#2",
    );
}

#[test]
fn merge_columns_and_the_condition_are_found_in_the_output() {
    let sql = "(SELECT l.id, l.qty < 0 AS Condition, o.{{key}} FROM {{input_view}} o JOIN lines l ON true UNION VALUES (1, true, 2))";
    let bound = bind(&row_query(sql).unwrap()).unwrap();
    assert_eq!((bound.merge_on, bound.condition), (vec![(0, 2)], Some(1)));
}

#[test]
fn violations_and_custom_sql_have_their_own_names_for_the_view() {
    let violations = Template::violations("SELECT id FROM Orders", Dialect::Standard, &strings(&["id"])).unwrap();
    assert_eq!(violations.tables(&tables()).unwrap(), [""; 0]);
    assert_binds(Ok(violations), "FROM {{input_view}} AS orders");
    let good = bind(&Template::custom_sql("select primary.SKU, id from primary", Shape::GoodRows).unwrap()).unwrap();
    assert_eq!(good.merge_on, [(1, 0), (0, 1)]);
}

#[test]
fn is_distinct_from_ends_at_and() {
    assert_binds(predicate("id IS DISTINCT FROM 1 AND parent > 0"), "({{row}}.id IS DISTINCT FROM 1) AND");
}

#[test]
fn a_missing_column_is_named() {
    let sql = "'é' <> sku AND parnet > 0";
    let error = error(predicate(sql));
    assert_eq!(error.message, "there is no column `parnet` in `orders`; did you mean `parent`?");
    assert_eq!((error.missing_column.as_deref(), &sql[error.span.unwrap()]), (Some("parnet"), "parnet"));
}

#[test]
fn columns_match_exactly_before_loosely() {
    let names = strings(&["Code", "code", " Name "]);
    assert_eq!(find_column(&names, "code"), Ok(1));
    assert_eq!(find_column(&names, "NAME"), Ok(2));
    assert_eq!(
        find_column(&names, "CODE").unwrap_err().to_string(),
        "column `CODE` is ambiguous: it could be `Code` or `code`"
    );
}
