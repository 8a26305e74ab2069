//! Rules' tests, for a terminal.

use assay_model::{Status, counted};

use super::page::Page;
use super::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW};
use crate::{TestResult, Tested, TestedRow, Verdict};

/// Each test's result, with the rows that came out wrong.
pub fn tested(tested: &Tested, colour: bool) -> String {
    let mut page = Page::new(colour);
    for test in &tested.tests {
        let status = format!("{:<5}", test.status.as_str().to_uppercase());
        let style = if test.status == Status::Pass { GREEN } else { RED };
        let name = format!(": {}", test.name);
        page.line(0, &[(style, &status), (PLAIN, "  "), (BOLD, &test.rule), (PLAIN, &name), (DIM, &summary(test))]);
        test.error.iter().for_each(|error| page.plain(7, error));
        test.rows.iter().filter(|row| row.found != row.expected).for_each(|row| page.plain(7, &mistake(row)));
    }
    page.blank();
    if !tested.untested.is_empty() {
        page.line(0, &[(YELLOW, "no tests:"), (PLAIN, " "), (PLAIN, &tested.untested.join(", "))]);
    }
    let passed = tested.tests.iter().filter(|test| test.status == Status::Pass).count();
    page.plain(0, &format!("{passed} of {} passed.", counted(tested.tests.len() as u64, "test")));
    page.text
}

fn summary(test: &TestResult) -> String {
    let parts = [(Verdict::Valid, "keeps"), (Verdict::Invalid, "catches"), (Verdict::Unknown, "leaves unknown")];
    let parts = parts.into_iter().filter_map(|(verdict, verb)| {
        let rows = || test.rows.iter().filter(move |row| row.expected == verdict);
        let (right, all) = (rows().filter(|row| row.found == verdict).count(), rows().count());
        (all > 0).then(|| format!("{verb} {right} of {all}"))
    });
    format!("  {}", parts.collect::<Vec<_>>().join(", "))
}

fn mistake(row: &TestedRow) -> String {
    let expected = match row.expected {
        Verdict::Valid => "should pass",
        Verdict::Invalid => "should fail",
        Verdict::Unknown => "should be unknown",
    };
    let found = match row.found {
        Verdict::Valid => "passes",
        Verdict::Invalid => "fails",
        Verdict::Unknown => "is unknown",
    };
    let values: Vec<_> = row.values.iter().map(|(column, value)| format!("{column}={value}")).collect();
    format!("{expected}, but {found}: {}", values.join(", "))
}
