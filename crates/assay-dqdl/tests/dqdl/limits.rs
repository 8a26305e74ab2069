use assay_dqdl::limits::*;

use crate::{in_rules, refusal, ruleset};

/// `text(limit)` is a valid ruleset, and `text(limit + 1)` is refused in words that give the limit.
#[track_caller]
fn holds_up_to(limit: usize, text: impl Fn(usize) -> String) {
    ruleset(&text(limit));
    let found = refusal(&text(limit + 1));
    assert!(found.split(' ').any(|word| word == limit.to_string()), "{found}");
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn size() {
    holds_up_to(MAX_BYTES, |bytes| "Rules = [RowCount > 0] #".to_owned() + &"x".repeat(bytes - 24));
    holds_up_to(MAX_RULES, |rules| in_rules(&vec!["RowCount > 0"; rules].join(",")));
    holds_up_to(MAX_OPERANDS, |operands| in_rules(&vec!["RowCount > 0"; operands].join(" or ")));
    holds_up_to(MAX_PATTERN_BYTES, |bytes| in_rules(&format!("ColumnValues a matches \"{}\"", "x".repeat(bytes))));
}

#[test]
fn nesting() {
    holds_up_to(MAX_DEPTH, |depth| in_rules(&nested("(", "RowCount > 0", ")", depth)));
    holds_up_to(MAX_DEPTH, |depth| in_rules(&format!("RowCount > {}", nested("abs(", "1", ")", depth))));
    for (open, close) in [("(", ")"), ("[", "]")] {
        holds_up_to(MAX_DEPTH, |depth| {
            in_rules(&format!("ColumnValues a matches \"{}\"", nested(open, "x", close, depth)))
        });
    }
}

#[test]
fn labels() {
    let list = |keys: std::ops::Range<usize>| keys.map(|key| format!(r#""{key}"="v""#)).collect::<Vec<_>>().join(",");
    holds_up_to(MAX_LABELS, |count| {
        format!("DefaultLabels = [{}] Rules = [RowCount > 0 labels=[{}]]", list(0..6), list(4..count))
    });
    holds_up_to(MAX_LABEL_KEY, |length| in_rules(&format!(r#"RowCount > 0 labels=["{}"="v"]"#, "é".repeat(length))));
    holds_up_to(MAX_LABEL_VALUE, |length| in_rules(&format!(r#"RowCount > 0 labels=["k"="{}"]"#, "é".repeat(length))));
}

#[test]
fn variables_cannot_multiply_a_file() {
    let text = format!("v = \"{}\" Rules = [ RowCount > 0 {} ]", "x".repeat(1 << 16), "with t = $v ".repeat(1 << 8));
    assert!(refusal(&text).contains(&MAX_EXPANDED_BYTES.to_string()));
}

#[test]
fn a_long_sum_takes_no_stack() {
    let rules = ruleset(&in_rules(&format!("RowCount = 0{}", "+1".repeat(50_000)))).rules;
    assert!(rules[0].test.assertions()[0].condition.resolve(&[]).unwrap().holds(&50_000.0));
}

#[test]
fn reporting_stops() {
    assert_eq!(refusal(&in_rules(&vec!["Nope"; 1000].join(","))).lines().count(), MAX_ERRORS);
}
