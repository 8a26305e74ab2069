//! Patterns mean what `java.util.regex` takes them to mean.

use assay_dqdl::{Pattern, RowTest, ValueCondition, ValueTest};

use crate::{in_rules, refusal, row_test};

fn compiled(pattern: &str) -> Pattern {
    match row_test(&format!("ColumnValues v matches \"{pattern}\"")) {
        RowTest::Value(ValueCondition { test: ValueTest::Matches { pattern, .. }, .. }) => pattern,
        other => panic!("{other:?}"),
    }
}

/// A pattern, a text that it matches, and one that it doesn't.
const EXAMPLES: &[(&str, &str, &str)] = &[
    (r"cat|dog", "dog", "hotdog"),
    (r"a|ab", "ab", "abc"),
    (r"^\d+$", "12", "12\n"),
    (r"a$\n", "a\n", "a"),
    (r"", "", "a"),
    (r"\d", "1", "١"),
    (r"\w+", "a_1", "é"),
    (r"\s", "\x0b", "\u{a0}"),
    (r"[^\W\d]", "a", "1"),
    (r"[\w-.]+", "a-.", ","),
    (r"(?U)\w+", "é", "-"),
    (r"\h", "\u{a0}", "a"),
    (r".", "😀", "\r"),
    (r"(?s).", "\n", ""),
    (r"(?m)a$\R^b", "a\r\nb", "ab"),
    (r"\p{Alpha}\p{Punct}", "a$", "é$"),
    (r"\p{IsAlphabetic}\pL\P{Lu}", "ééé", "ééÉ"),
    (r"\p{IsGreek}", "α", "a"),
    (r"\Qa.b\E+", "a.bb", "axb"),
    (r"[\Q^]\E]", "]", "a"),
    (r"a*+a|b", "b", "aa"),
    (r"(?>a|ab)c", "ac", "abc"),
    (r"(?=.*\d)(?!x).{2,}", "a1", "x1"),
    (r".*(?<!\.tmp)", "a.csv", "a.tmp"),
    (r"(?<q>['x])a\k<q>\1", "'a''", "'axx"),
    (r"(a)\11", "aa1", "aa"),
    (r"(?i)é[a-c]k", "éBK", "Ébk"),
    (r"(?iu)é", "É", "e"),
    (r"((?i)a)a", "Aa", "AA"),
    (r"[a-z&&[^aeiou]]", "b", "a"),
    (r"[[:alpha:]]", ":", "b"),
    (r"[]~~a]", "~", "b"),
    (r"\<\>}]", "<>}]", ""),
    ("(?x) a b # comment", "ab", "a b"),
    (r"\x41\0101\u0041\cA\uD83D\uDE00", "AAA\u{1}😀", "A"),
    (r#"\\\""#, r#"\""#, r#"""#),
];

#[test]
fn examples() {
    for (pattern, matching, other) in EXAMPLES {
        let found = [matching, other].map(|text| compiled(pattern).is_match(text).unwrap());
        assert_eq!(found, [true, false], "{pattern}");
    }
}

#[test]
fn what_java_refuses_is_refused() {
    for pattern in
        ["a)|(b", "(a", "*a", "a**", "a{", "a{,2}", "a{2,1}", "[]", "[z-a]", r"\y", r"\p{Nope}", "(?P<n>a)", r"\k<n>"]
    {
        assert!(
            refusal(&in_rules(&format!("ColumnValues v matches \"{pattern}\""))).contains("is invalid"),
            "{pattern}"
        );
    }
}

#[test]
fn runaway_backtracking_is_an_error() {
    assert!(compiled(r"((a|aa)+)+\1(?!a)b").is_match(&format!("{}cb", "a".repeat(60))).is_err());
}
