//! Every kind of refusal, with the text that it points at.

use crate::{in_rules, refusal};

fn each_file(texts: &[&str]) -> String {
    texts.iter().map(|text| format!("{text}\n    {}\n", refusal(text))).collect()
}

fn each_rule(rules: &[&str]) -> String {
    rules.iter().map(|rule| format!("{rule}\n    {}\n", refusal(&in_rules(rule)))).collect()
}

#[test]
fn in_sections() {
    let refusals = each_file(&[
        "",
        "Rules = []",
        "rules = [ RowCount > 0 ]",
        "Rules = [ RowCount > 0",
        "Rules = [ RowCount > 0, ]",
        "Rules = [ RowCount > 0 ] RowCount > 1",
        "Rules = [ RowCount > 0 ] Analysers = [ RowCount ]",
        "Analyzers = [ RowCount ] Rules = [ RowCount > 0 ]",
        r#"DefaultLabels = ["a"="b"] x = "y""#,
        r#"Metadata = {}"#,
        r#"Metadata = { "Author": "x" }"#,
        r#"DataSources = { "Primary": "a", "Primary": "b" }"#,
        r#"DataSources = { "AdditionalDataSources": [] }"#,
        r#"a = "x" a = "y""#,
        r#"_a = "x""#,
        r#"a = "x" b = [$a]"#,
        r#"a = 5"#,
        r#"a = ["x"] Rules = [ IsComplete $a ]"#,
        r#"a = "x" Rules = [ ColumnValues c in $a ]"#,
        r#"states = ["x"] Rules = [ ColumnValues c in $state ]"#,
        r#"Analyzers = [ IsComplete a ]"#,
        r#"Analyzers = [ Mean a where "a > 0" ]"#,
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn in_rules_and_their_clauses() {
    let refusals = each_rule(&[
        "isComplete a",
        "Dataset.ref.RowCount > 0",
        "DetectAnomalies \"RowCount\"",
        "FileFreshness > \"9:30 PM\"",
        "AllStatistics a",
        "IsComplete",
        "IsComplete 'a'",
        "IsComplete a b",
        "IsComplete \"\"",
        "IsComplete \"a, IsUnique \"b\"",
        "IsComplete a IsUnique a",
        "IsUnique a and IsUnique b",
        "IsComplete a > 0.5",
        "Completeness a",
        "RowCount BETWEEN 1 and 2",
        "RowCount where \"a > 0\" > 0",
        "ColumnCount > 0 where \"a > 0\"",
        "RowCount > 0 where \"a > 0\" where \"b > 0\"",
        "(RowCount > 0) where \"a > 0\"",
        "Mean a > 0 with threshold > 0.5",
        "CustomSql \"select 1 from primary\" > 0 with threshold > 0.5",
        "ColumnValues a > 0 with threshold > 0.5 with threshold < 1",
        "ColumnValues a > 0 with format = \"dd-MM\"",
        "ColumnDataType a = \"LONG\" with format = \"dd-MM\"",
        "ColumnDataType a = \"DATE\" with format = \"dd.MM\"",
        "ColumnDataType a in [\"DATE\"]",
        "RowCount > 0 labels=[\"a\"=\"1\", \"a\"=\"2\"]",
        "RowCount > 0 labels=[\"a\"=\"\"]",
        "(RowCount > 0) and (RowCount < 9) labels=[\"a\"=\"1\"]",
        "ReferentialIntegrity a id",
        "ReferentialIntegrity \"a,b\" \"ref.id\"",
        "DatasetMatch ref \"a->b->c\"",
        "AggregateMatch \"max(a)\" \"max(ref.a)\"",
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn in_conditions() {
    let refusals = each_rule(&[
        "RowCount > 1e3",
        "RowCount > .5",
        "RowCount == 1",
        "RowCount not > 1",
        "RowCount in []",
        "RowCount > 5 MB",
        "RowCount > \"5\"",
        "RowCount = NULL",
        "RowCount > 1 / 0",
        "RowCount > last(3)",
        "RowCount > last(0)",
        "RowCount > mean(last(3))",
        "RowCount > avg(1)",
        "ColumnValues a > last()",
        "ColumnLength a > last()",
        "ColumnLength a matches \"x\"",
        "ColumnValues a > NULL",
        "ColumnValues a = Null",
        "ColumnValues a in [1, \"2\"]",
        "ColumnValues a in [\"x\", now()]",
        "ColumnValues a > \"2026-02-30\"",
        "ColumnValues a > now() - 3 days",
        "ColumnValues a > (now() - 1 day)",
        "ColumnValues a > 3 days",
        "ColumnValues a matches \"[a-\"",
        "DataFreshness a < 2 weeks",
        "DataFreshness a < 1.5 hours",
        "DataFreshness a < 24",
    ]);
    insta::assert_snapshot!(refusals);
}

#[test]
fn several_are_reported_at_once() {
    let text = "Rules = [ Nope a, RowCount in [1, x], RowCount > 0, (Mean a) or (Sum a > 1), ] Analyzers = [ Mean ]";
    insta::assert_snapshot!(refusal(text));
}

#[test]
fn a_mistake_in_sql_is_placed_inside_the_string() {
    let found = refusal(&in_rules(r#"CustomSql "select \"é\" from primary; drop table t" = 1"#));
    assert!(found.starts_with("«drop") || found.starts_with("«;"), "{found}");
}
