//! Any text is a ruleset or a list of errors that can be shown, and whatever a ruleset holds can be evaluated.

#![no_main]

use assay_dqdl::{DqdlError, Measure, RowTest, ValueCondition, ValueMeasure, ValueTest};
use assay_sql::TableNames;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let showable = |errors: &[DqdlError]| assert!(errors.iter().all(|error| text.get(error.span.clone()).is_some()));
    let ruleset = match assay_dqdl::parse(text) {
        Ok(ruleset) => ruleset,
        Err(errors) => {
            assert!(!errors.is_empty());
            return showable(&errors);
        }
    };
    showable(&ruleset.warnings);
    let tables = TableNames {
        monitored: "orders".to_owned(),
        project: vec!["orders".to_owned(), "customers".to_owned()],
        aliases: [("ref".to_owned(), "customers".to_owned())].into(),
    };
    for rule in &ruleset.rules {
        showable(&rule.tables(&tables).err().unwrap_or_default());
        for assertion in rule.test.assertions() {
            let needs_history = assertion.condition.history_needed() > 0;
            assert_eq!(assertion.condition.resolve(&[]).is_none(), needs_history);
            assertion.condition.resolve(&[1.0, -2.5, 0.0]);
            if let Measure::Values { measure: ValueMeasure::Share(_, test), .. } = &assertion.metric.measure {
                // A closing comment serves as a cell, so that the fuzzer steers the value as well as the rule.
                try_on(test, text.rsplit('#').next().unwrap_or_default());
            }
        }
    }
});

fn try_on(test: &RowTest, cell: &str) {
    match test {
        RowTest::Casts { to, .. } => _ = to.accepts(cell),
        RowTest::Value(ValueCondition { test: ValueTest::Matches { pattern, .. }, .. }) => drop(pattern.is_match(cell)),
        RowTest::Value(ValueCondition { test: ValueTest::Date(dates), .. }) => drop(dates.resolve(Default::default())),
        _ => {}
    }
}
