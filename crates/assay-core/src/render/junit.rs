//! The report for CI systems.

use assay_model::{CheckReport, GateState, Report, Status, TableReport};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{printable, text};
use crate::Error;

/// The report as JUnit XML: a suite for each table, with a case for each check and one for the gate.
pub fn junit(report: &Report) -> Result<String, Error> {
    let mut suites = quick_junit::Report::new("assay");
    suites.set_timestamp(report.started_at);
    for table in &report.tables {
        let mut suite = TestSuite::new(printable(&table.name).as_ref());
        suite.add_property(("run_id", report.run_id.as_str()));
        suite.add_properties(table.score.map(|score| ("score".to_owned(), score.to_string())));
        for mut case in table.checks.iter().map(|check| check_case(table, check)).chain([gate_case(table)]) {
            case.set_classname(printable(&table.name).as_ref());
            suite.add_test_case(case);
        }
        suites.add_test_suite(suite);
    }
    if !report.errors.is_empty() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(printable(&report.errors.join("; ")).as_ref());
        let mut suite = TestSuite::new("(run)");
        suite.add_test_case(TestCase::new("(run)", status));
        suites.add_test_suite(suite);
    }
    suites.to_string().map_err(|error| Error::Io(format!("cannot write the JUnit report: {error}")))
}

fn check_case(table: &TableReport, check: &CheckReport) -> TestCase {
    let name = printable(&check.name);
    let kind = match check.status {
        Status::Fail => NonSuccessKind::Failure,
        Status::Error => NonSuccessKind::Error,
        Status::Pass => {
            let mut case = TestCase::new(name.as_ref(), TestCaseStatus::success());
            case.set_system_out(text::details(table, check));
            return case;
        }
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(check.gate.as_str()).set_message(printable(&check.message).as_ref());
    status.set_description(text::details(table, check));
    TestCase::new(name.as_ref(), status)
}

/// A gate can be blocked while every check passes, which would otherwise look green.
fn gate_case(table: &TableReport) -> TestCase {
    let mut status = match (&table.error, table.gate) {
        (Some(_), _) => TestCaseStatus::non_success(NonSuccessKind::Error),
        (None, GateState::Blocked) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (None, GateState::Open) => TestCaseStatus::success(),
    };
    let causes: Vec<_> = table.reasons.iter().chain(&table.error).map(|cause| printable(cause)).collect();
    status.set_message(causes.join("; "));
    TestCase::new("(gate)", status)
}
