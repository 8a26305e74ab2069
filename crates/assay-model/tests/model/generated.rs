//! Files that are written from the code.

use std::path::Path;

fn assert_current(path: &str, text: String) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if std::env::var_os("ASSAY_GENERATE").is_some() {
        std::fs::write(&file, &text).unwrap();
    }
    assert!(std::fs::read_to_string(file).is_ok_and(|found| found == text), "{path} is stale: run scripts/generate");
}

#[test]
fn the_schema_is_current() {
    assert_current("schema/assay.schema.json", format!("{:#}\n", assay_model::json_schema()));
}

#[test]
fn the_rules_page_is_current() {
    assert_current("docs/rules.md", assay_model::builtin::reference_page());
}

#[test]
fn every_built_in_is_documented() {
    for rule in assay_model::builtin::catalogue() {
        for part in ["## Why it matters\n", "## NULLs\n", "## Example\n", &format!("rule: {}", rule.name)] {
            assert!(rule.details.contains(part), "{} lacks {part}", rule.name);
        }
        assert!(rule.arguments.iter().all(|argument| !argument.description.is_empty()), "{}", rule.name);
    }
}
