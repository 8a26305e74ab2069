//! Input that is huge, deep or damaged.

use assay_model::limits;

use crate::support::{load, valid};

#[track_caller]
fn assert_refused(project: &str, words: &str) {
    let refusal = load(project).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
    assert!(refusal.len() < 100_000, "the refusal has {} bytes", refusal.len());
}

/// Anchors of which each holds `copies` aliases of the one before.
fn chain(first: &str, length: usize, copies: usize) -> String {
    let link = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); copies].join(","));
    format!("a0: &a0 {first}\n{}", (1..length).map(link).collect::<String>())
}

#[test]
fn size_and_depth_are_limited_through_aliases_too() {
    assert_refused(&"#".repeat(limits::FILE_BYTES as usize + 1), "larger than the limit");
    assert_refused(&"- ".repeat(100_000), "nested more than");
    assert_refused(&"[".repeat(100_000), "assay.yaml:1");
    assert_refused(&chain("x", 1000, 1), "nested more than");
    assert_refused(&chain("x", 30, 9), "holds more than");
    assert_refused(&chain(&"x".repeat(100_000), 5, 9), "is larger than 64 MiB");
    assert_refused("a: &a [*a]", "cannot contain itself");
}

#[test]
fn the_deepest_tree_that_is_allowed_fits_the_stack() {
    let nots = limits::DEPTH - 4;
    let tree = format!("{}{{column: a, op: is_null}}{}", "{not: ".repeat(nots), "}".repeat(nots));
    let loaded = load(format!("version: 1\nrules: {{r: {{condition: {tree}}}}}"));
    // The builder has a lower limit of its own.
    assert!(loaded.is_ok() || loaded.is_err_and(|refusal| !refusal.to_string().contains("the file is nested")));
}

#[test]
fn errors_stop_at_a_limit() {
    let checks = (0..5000).map(|n| format!("      - {{rule: not_null, each: a, gate: no{n}}}\n")).collect::<String>();
    assert_refused(
        &format!("version: 1\ntables:\n  t:\n    source: t.csv\n    checks:\n{checks}"),
        "stopped after 100 errors",
    );
}

#[test]
fn damaged_projects_give_diagnostics_that_can_be_drawn() {
    let example = include_str!("../../../../examples/shop/assay.yaml").replace("    dqdl: lines.dqdl\n", "");
    valid(&example);
    let scraps = [
        "{{", "}", "[", ":", ",", "\"", "'", "\n", "\r", "\t", "é😀", "&a ", "*a", "!", "|", "#", "${", "(", "- ",
        "? ", "~",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut refused = 0;
    for _ in 0..400 {
        let mut text = example.clone();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..6));
            text.replace_range(start..end, random.choice(scraps).unwrap());
        }
        if let Err(mistakes) = load(&text) {
            refused += 1;
            assert!(mistakes.to_string().contains("assay.yaml:"), "{mistakes}\n{text}");
        }
    }
    assert!(refused > 200, "only {refused} were refused");
}
