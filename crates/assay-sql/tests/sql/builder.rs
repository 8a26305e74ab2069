//! The builder's tree means what its SQL text means.

use assay_sql::{Condition, Literal, Shape, SqlError, Template};
use serde_json::{Value, json};

use crate::support::*;

fn build(tree: Value) -> Result<Template, SqlError> {
    let condition: Condition = serde_json::from_value(tree.clone()).unwrap();
    assert_eq!(serde_json::to_value(&condition).unwrap(), tree);
    Template::builder(&condition)
}

#[test]
fn a_tree_with_a_join_is_a_predicate() {
    let template = build(json!({
        "all": [
            {"slot": "price", "op": "=", "other": {"column": "price", "from": "p"}},
            {"any": [{"column": "sku", "op": "in", "value": ["it''s", "a\\'b"]}, {"not": {"column": "id", "op": "is_null"}}]},
        ],
        "joins": [{"table": "shop.master.products", "as": "p", "type": "left", "on": {"sku": "sku"}}],
        "filter": {"slot": "key", "op": "between", "value": [1, 2.5]},
    }))
    .unwrap();
    insta::assert_snapshot!(template.text(), @r#"
    {{price}} = "p"."price" AND ({{input_view}}."sku" IN ('it''''s', 'a\''b') OR (NOT ({{input_view}}."id" IS NULL)))
    LEFT JOIN "shop.master.products" AS "p" ON {{input_view}}."sku" = "p"."sku"
    "#);
    assert_eq!(template.row_filter().unwrap().text(), "{{key}} BETWEEN 1 AND 2.5");
    assert_eq!(template.slots(), ["price", "key"]);
    assert_eq!(bind(&predicate(template.text()).unwrap()).unwrap().query, bind(&template).unwrap().query);
}

#[test]
fn a_tree_that_groups_is_a_row_query() {
    let total = json!([{"slot": "price", "aggregate": "sum", "op": "<=", "other": {"slot": "cap"}}]);
    let template = build(json!({"all": total, "group_by": [{"column": "sku"}]})).unwrap();
    assert_eq!(
        template.text(),
        r#"SELECT "sku", NOT (sum({{price}}) <= {{cap}}) AS condition FROM {{input_view}} GROUP BY "sku""#
    );
    assert_eq!((template.shape(), bind(&template).unwrap().merge_on), (Shape::RowQuery, vec![(1, 0)]));
    assert_eq!(build(json!({"all": total})).unwrap().shape(), Shape::DatasetQuery);
}

#[test]
fn mistakes_in_a_tree_are_explained() {
    for (test, words) in [
        (json!({"column": "id"}), "needs an `op`"),
        (json!({"column": "id", "op": ">"}), "needs a `value`"),
        (json!({"column": "id", "op": "=", "value": null}), "is_null"),
        (json!({"column": "id", "op": "between", "value": [1]}), "[low, high]"),
        (json!({"column": "id", "op": "<", "value": [1]}), "take a list"),
        (json!({"column": "id", "from": "p", "op": "is_null"}), "names no join"),
        (json!({"column": "id", "op": "<", "other": {"aggregate": "count"}}), "many values"),
        (json!({"any": []}), "at least one"),
    ] {
        let message = error(build(json!({"not": test}))).message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_number_keeps_its_spelling_through_json() {
    for digits in ["7", "007", "1.10", "-0.06", "123456789012345678901234567890"] {
        let number = Literal::Number(digits.into());
        assert_eq!(serde_json::from_str::<Literal>(&serde_json::to_string(&number).unwrap()).unwrap(), number);
    }
}
