use assay_dqdl::{Comparison, Operator, RowTest, ValueCondition, ValueTest};

use crate::{assertion, in_rules, row_test, ruleset};

fn worked_out(operand: &str, history: &[f64]) -> Option<f64> {
    assertion(&format!("RowCount = {operand}")).condition.resolve(history).map(|resolved| *resolved.operands()[0])
}

fn on_value(condition: &str) -> ValueCondition {
    let RowTest::Value(found) = row_test(&format!("ColumnValues v {condition}")) else { panic!("{condition}") };
    found
}

#[test]
fn arithmetic_runs_left_to_right() {
    for (operand, value) in
        [("2 + 3 * 4", 20.0), ("2 + (3 * 4)", 14.0), ("10 -1", 9.0), ("10--1", 11.0), ("abs(1 - 8 / 2)", 3.5)]
    {
        assert_eq!(worked_out(operand, &[]), Some(value), "{operand}");
    }
}

#[test]
fn warns_only_where_precedence_would_differ() {
    for (operand, warnings) in [("2 + 3 * 4", 1), ("2 * 3 - last() / 2", 1), ("2 * 3 + 4", 0), ("(2 + 3) * 4", 0)] {
        assert_eq!(ruleset(&in_rules(&format!("RowCount > {operand}"))).warnings.len(), warnings, "{operand}");
    }
}

#[test]
fn functions_read_the_newest_k_values() {
    let history = [6.0, 2.0, 10.0, 4.0, 1000.0];
    for (operand, value) in [
        ("last()", 6.0),
        ("last(1)", 6.0),
        ("avg(last(4))", 5.5),
        ("median(last(4))", 5.0),
        ("median(last(3))", 6.0),
        ("min(last(4))", 2.0),
        ("max(last(4))", 10.0),
        ("sum(last(99))", 1022.0),
        ("std(last(2))", 2.0),
        ("index(last(3), 2)", 10.0),
    ] {
        assert_eq!(worked_out(operand, &history), Some(value), "{operand}");
    }
    assert_eq!(worked_out("avg(last(3))", &[0.1, 0.1, 0.1]), Some(0.1));
    assert_eq!(assertion("RowCount between min(last(3)) and 2 * max(last(7))").condition.history_needed(), 7);
}

#[test]
fn a_short_history_gives_no_number() {
    assert_eq!(worked_out("sum(last(3)) + 1", &[]), None);
    assert_eq!(worked_out("index(last(3), 1)", &[5.0]), None);
    assert_eq!(worked_out("index(last(1), 1)", &[5.0, 6.0]), None);
}

#[test]
fn null_passes_only_the_tests_of_equality_that_say_so() {
    for passes in ["= NULL", "in [1, null]", "!= 1", "not in [EMPTY]", r#"!= "2026-01-01""#] {
        assert!(on_value(passes).null_passes, "{passes}");
    }
    for fails in ["!= NULL", "in [1]", "not in [1, NULL]", "> 1", "not between 1 and 2", r#"not matches "a""#] {
        assert!(!on_value(fails).null_passes, "{fails}");
    }
}

#[test]
fn numbers_keep_their_digits() {
    let ValueTest::Number(comparison) = on_value("= 9007199254740993").test else { panic!() };
    assert_eq!(comparison, Comparison::Compare(Operator::Eq, "9007199254740993".to_owned()));
}

#[test]
fn a_quoted_date_is_a_string_among_strings_or_when_it_is_not_real() {
    for condition in
        [r#"in ["2026-01-01", "soon"]"#, r#"in ["2026-01-01", EMPTY]"#, r#"!= "0000-00-00""#, r#"= "2026-1-1""#]
    {
        assert!(matches!(on_value(condition).test, ValueTest::Text(_)), "{condition}");
    }
}

#[test]
fn now_is_cut_to_the_minute_or_to_the_day() {
    let seconds = |text: &str| chrono::DateTime::parse_from_rfc3339(text).unwrap().timestamp();
    let resolved = |condition| {
        let ValueTest::Date(dates) = on_value(condition).test else { panic!("{condition}") };
        dates.resolve("2026-03-10T12:34:56Z".parse().unwrap()).operands().into_iter().copied().collect::<Vec<_>>()
    };
    assert_eq!(resolved("> (now() - 3 days)"), [seconds("2026-03-07T00:00:00Z")]);
    assert_eq!(
        resolved("between (now() - 1 days) and (now() + 2 hours)"),
        [seconds("2026-03-09T12:34:00Z"), seconds("2026-03-10T14:34:00Z")]
    );
}

#[test]
fn a_value_halves_its_backslashes() {
    let ValueTest::Text(set) = on_value(r#"in ["a\\", "\"b\"", "\d", "$c"]"#).test else { panic!() };
    assert_eq!(set.values.iter().map(|value| &**value).collect::<Vec<_>>(), ["\"b\"", "$c", r"\d", r"a\"]);
}
