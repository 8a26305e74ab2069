//! Statuses, scores, gates and exit codes.

use assay_model::{CheckError, CheckReport, GateState, Measurement, Report, RowCounts, Status, TableReport};

use crate::support::{check, table};

const ROW: &str = "rule: not_null, each: a";
const DATASET: &str = "rule: unique, each: a";

fn counts(evaluated: u64, failed: u64, unknown: u64) -> Measurement {
    Measurement { evaluated, failed, unknown, failure: "have no value".into(), ..Measurement::default() }
}

fn decide(rule: &str, settings: &str, found: Measurement) -> CheckReport {
    CheckReport::decide(&check(&format!("{rule}, {settings}")), Ok(found))
}

fn broken(settings: &str, column: &str) -> CheckReport {
    let error = CheckError { message: format!("no column {column}"), missing_column: Some(column.into()) };
    CheckReport::decide(&check(&format!("{ROW}, {settings}")), Err(error))
}

fn run(keys: &str, (accepted, rejected): (u64, u64), checks: Vec<CheckReport>) -> Report {
    let rows = RowCounts::new(accepted + rejected + 50, 50, accepted, rejected);
    Report::new("run".into(), Default::default(), vec![TableReport::decide(&table(keys), rows, checks)])
}

#[test]
fn bars_are_compared_exactly() {
    for (bar, found, status) in [
        ("threshold: 90", counts(10, 1, 0), Status::Pass),
        ("threshold: 90.000000000000000000001", counts(10, 1, 0), Status::Fail),
        ("threshold: 57", counts(100, 43, 0), Status::Pass),
        ("threshold: 100", counts(u64::MAX, 1, 0), Status::Fail),
        ("threshold: 100", counts(0, 0, 0), Status::Pass),
        ("max_failed: 2", counts(3, 2, 0), Status::Pass),
        ("max_failed: 2", counts(3000, 3, 0), Status::Fail),
        ("max_unknown: 7", counts(100, 0, 7), Status::Pass),
        ("max_unknown: 7", counts(100, 0, 8), Status::Fail),
        ("threshold: 0", Measurement { whole_table_failed: true, ..counts(0, 0, 0) }, Status::Fail),
        ("threshold: 0", Measurement { missing: Some(1), ..counts(5, 0, 0) }, Status::Fail),
        (
            "threshold: 100",
            Measurement { missing: Some(1), condition_met: Some(true), ..counts(5, 2, 0) },
            Status::Pass,
        ),
    ] {
        assert_eq!(decide(ROW, bar, found.clone()).status, status, "{bar} on {found:?}");
    }
}

#[test]
fn bars_never_change_a_score() {
    assert_eq!(decide(ROW, "threshold: 50", counts(10, 1, 3)).score, Some(0.9));
    assert_eq!(decide(ROW, "", counts(0, 0, 0)).score, None);
    assert_eq!(decide(DATASET, "threshold: 50", counts(10, 2, 0)).score, Some(0.0));
    assert_eq!(decide(DATASET, "max_unknown: 0", counts(10, 0, 1)).score, Some(1.0));
    assert_eq!(decide(DATASET, "", Measurement { missing: Some(2), ..counts(10, 0, 0) }).score, Some(0.0));
    let checks = vec![decide(ROW, "", counts(2, 1, 0)), decide(DATASET, "", counts(0, 0, 0)), broken("", "a")];
    assert_eq!(run("", (1, 1), checks).tables[0].score, Some(0.75));
}

#[test]
fn messages_read_well() {
    let message = |settings, found| decide(ROW, settings, found).message;
    assert_eq!(message("", counts(12_000, 7602, 0)), "7,602 of 12,000 rows have no value");
    assert_eq!(message("", counts(1, 1, 0)), "1 of 1 row has no value");
    assert_eq!(message("", counts(0, 0, 0)), "no row was judged");
    assert_eq!(message("", counts(2, 0, 2)), "no row was judged: 2 of 2 rows are unknown");
    assert_eq!(
        message("max_unknown: 5", counts(4, 0, 1)),
        "3 of 4 rows pass; 1 of 4 rows is unknown, over the limit of 5%"
    );
}

#[test]
fn gates_and_exit_codes() {
    let failing = |gate| vec![decide(ROW, gate, counts(10, 1, 0))];
    for (report, gate, exit) in [
        (run("", (9, 1), failing("gate: block")), GateState::Blocked, 1),
        (run("", (9, 1), failing("gate: reject")), GateState::Open, 0),
        (run("", (10, 0), failing("gate: warn")), GateState::Open, 0),
        (run("max_rejected: 10", (9, 1), failing("gate: reject")), GateState::Open, 0),
        (run("max_rejected: 9.99", (9, 1), failing("gate: reject")), GateState::Blocked, 1),
        (run("", (0, 10), failing("gate: reject")), GateState::Blocked, 1),
        (run("max_rejected: 0", (0, 0), Vec::new()), GateState::Open, 0),
        (run("", (10, 0), vec![broken("gate: reject", "a")]), GateState::Blocked, 3),
        (run("", (10, 0), vec![broken("gate: warn", "a")]), GateState::Open, 0),
    ] {
        assert_eq!((report.gate, report.exit_code()), (gate, exit), "{report:#?}");
        assert_eq!(report.tables[0].reasons.is_empty(), gate == GateState::Open);
    }
    let unreadable = TableReport::unreadable(&table("checks: [{rule: not_null, each: a, gate: warn}]"), "gone".into());
    assert_eq!(Report::new("run".into(), Default::default(), vec![unreadable]).exit_code(), 3);
}

#[test]
fn an_error_points_at_the_schema_check_that_misses_its_column() {
    let notes = vec!["missing columns: `unit_price`".to_owned()];
    let schema = decide(
        "rule: schema_match",
        "with: {table: other}",
        Measurement { whole_table_failed: true, notes, ..counts(1, 1, 0) },
    );
    let report = run("", (0, 1), vec![broken("", "Unit_Price"), broken("", "price"), schema]);
    let causes: Vec<_> = report.tables[0].checks.iter().map(|check| check.caused_by.as_deref()).collect();
    assert_eq!(causes, [Some("schema_match"), None, None]);
}

#[test]
fn a_report_survives_json() {
    let report =
        run("", (2, 1), vec![decide(ROW, "threshold: 99.9975, max_unknown: 5", counts(3, 1, 1)), broken("", "a")]);
    assert_eq!(serde_json::from_str::<Report>(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}
