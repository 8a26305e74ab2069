use assay_dqdl::Test;
use assay_sql::TableNames;

use crate::{assertion, in_rules, ruleset, show};

fn outline(test: &Test) -> String {
    let joined = |operands: &[Test], word| format!("({})", operands.iter().map(outline).collect::<Vec<_>>().join(word));
    match test {
        Test::One(assertion) => assertion.type_name.to_owned(),
        Test::All(operands) => joined(operands, " & "),
        Test::Any(operands) => joined(operands, " | "),
    }
}

#[test]
fn and_binds_tighter_than_or() {
    for (rule, expected) in [
        ("RowCount > 0 or ColumnCount between 1 and 2 AND Sum a = 1", "(RowCount | (ColumnCount & Sum))"),
        ("((RowCount > 0) OR (IsUnique a)) and IsComplete a", "((RowCount | IsUnique) & IsComplete)"),
        ("IsComplete a or IsUnique a and b", "(IsComplete | IsUnique)"),
        ("Dataset.ref.DatasetMatch and RowCount > 0", "(DatasetMatch & RowCount)"),
        ("((IsComplete a))", "IsComplete"),
    ] {
        assert_eq!(outline(&ruleset(&in_rules(rule)).rules[0].test), expected);
    }
}

#[test]
fn a_name_is_the_source_with_its_gaps_shrunk() {
    let text = "\u{feff}Rules=[ColumnValues\t\"a  #b\" # why\r\n in[1 ,2]labels=[\"k\"=\"v\"]]";
    let rule = &ruleset(text).rules[0];
    assert_eq!(rule.name, r#"ColumnValues "a  #b" in[1 ,2]labels=["k"="v"]"#);
}

#[test]
fn a_metric_has_one_name_however_it_is_written() {
    let name = |rule| assertion(rule).metric.name;
    for (first, second) in [
        ("Mean of total > 1", r#"Mean "`total`" < last() labels=["a"="b"]"#),
        ("Dataset.a.b.RowCountMatch", r#"RowCountMatch "a.b" > 0.5"#),
        (r#"DatasetMatch r "a, b->b""#, r#"DatasetMatch "r" and "a,b" = 1"#),
        ("RowCount > 0 where \"a  >\r\n 1\"", r#"RowCount > 1 where " a > 1""#),
    ] {
        assert_eq!(name(first), name(second));
    }
    for (first, second) in [
        (r#"RowCount > 0 where "a = 'x  y'""#, r#"RowCount > 0 where "a = 'x y'""#),
        ("ColumnValues a > 0", "ColumnValues a > 1"),
        ("ColumnValues a in [1]", "ColumnValues a in [1, NULL]"),
        (r#"Uniqueness "a\" \"b" = 1"#, "Uniqueness a b = 1"),
    ] {
        assert_ne!(name(first), name(second));
    }
    assert_eq!(name(r#"Mean total > 1 where "id > 1""#), r#"Mean "total" where "id > 1""#);
}

#[test]
fn a_long_name_ends_in_a_digest() {
    let name = |last| assertion(&format!("ColumnValues a in [{}{last}]", "1, ".repeat(1000))).metric.name;
    assert!(name(2).len() < 256);
    assert_ne!(name(2), name(3));
}

#[test]
fn analyzers_name_their_figures_like_rules() {
    let analyzers = ruleset("Analyzers = [ AllStatistics a, ColumnLength b, Dataset.r.SchemaMatch ]").analyzers;
    let names: Vec<_> = analyzers.iter().flat_map(|analyzer| &analyzer.metrics).map(|metric| &*metric.name).collect();
    insta::assert_snapshot!(names.join("\n"), @r#"
    RowCount
    Completeness "a"
    Uniqueness "a"
    Minimum "a"
    Maximum "a"
    MinimumLength "a"
    MaximumLength "a"
    MinimumLength "b"
    MaximumLength "b"
    SchemaMatch "r"
    "#);
}

#[test]
fn references_resolve_through_aliases() {
    let tables = TableNames {
        monitored: "orders".to_owned(),
        project: ["orders", "customers", "geo.places"].map(String::from).to_vec(),
        aliases: [("ref".to_owned(), "customers".to_owned())].into(),
    };
    let text =
        in_rules(r#"(SchemaMatch ref) and (AggregateMatch "sum(`a.b`)" "AVG(geo.places.n)"), SchemaMatch "reff""#);
    let rules = ruleset(&text).rules;
    assert_eq!(rules[0].tables(&tables).unwrap(), ["customers", "geo.places"]);
    assert_eq!(
        show(&text, &rules[1].tables(&tables).unwrap_err()),
        "«\"reff\"» `reff` is neither an alias nor a table of the project [did you mean `ref`?]"
    );
}

#[test]
fn doubtful_rules_get_a_warning() {
    let text = in_rules(
        r#"RowCount > 1 + 2 * 3,
        ColumnValues a > 0 with threshold > 95,
        ColumnValues a > 0 with treshold = 0.5,
        RowCount > index(last(2), 2),
        (RowCount > 0 labels=["a"="b"]) or (RowCount < 0),
        IsUnique "a" IsComplete "b""#,
    );
    insta::assert_snapshot!(show(&text, &ruleset(&text).warnings));
}
