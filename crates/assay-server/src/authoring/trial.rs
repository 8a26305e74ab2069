//! Trying a draft on sample rows, or on typed ones.

use assay_core::{DataColumn, TableReport, TestResult, Tried};
use assay_model::definition::RuleDefinition;
use assay_model::{Literal, TestRow};
use assay_sql::loosely_equal;

use super::shapes::{RuleTestResults, TestRule, Trial, TrialRow, TryRule, TryTable};
use super::{RunTests, TryCheck, TryChecks};
use crate::App;
use crate::http::{Call, Error, Nothing, Result};
use crate::people::Person;
use crate::registry::{Composed, DRAFT, Draft, Snapshot, TablePath};

pub(crate) const MOST_ROWS: u64 = 1_000_000;

pub(super) async fn table(call: Call, TablePath { table }: TablePath, body: TryTable) -> Result<TableReport> {
    let draft = Draft::table(&table).definition(&body.definition);
    let project = call.app.registry().await?.compose(&call.me, draft)?.written;
    call.app.workers.call(TryChecks { project, table, rows: sample_size(body.rows)? }).await
}

pub(super) async fn rule(call: Call, _: Nothing, body: TryRule) -> Result<Trial> {
    try_rule(&call, body).await
}

pub(super) async fn tests(call: Call, _: Nothing, body: TestRule) -> Result<RuleTestResults> {
    let registry = call.app.registry().await?;
    Ok(RuleTestResults { tests: run_tests(&call.app, &call.me, &registry, DRAFT, &body.definition).await? })
}

pub(crate) async fn run_tests(
    app: &App,
    me: &Person,
    registry: &Snapshot,
    name: &str,
    rule: &RuleDefinition,
) -> Result<Vec<TestResult>> {
    let project = registry.test_project(me, name, rule)?;
    if rule.tests.is_empty() { Ok(Vec::new()) } else { app.workers.call(RunTests(project)).await }
}

pub(crate) async fn try_rule(call: &Call, TryRule { definition, table, with, rows }: TryRule) -> Result<Trial> {
    let draft = Draft::table(&table).rule(&definition, &with);
    let Composed { written: project, model } = call.app.registry().await?.compose(&call.me, draft)?;
    let task = TryCheck(TryChecks { project, table, rows: sample_size(rows)? });
    let Tried { result, preview, verdicts, error_without_values } = call.app.workers.call(task).await?;

    let slots = model.rules.get(DRAFT).into_iter().flat_map(|rule| rule.column_slots());
    let slots: Vec<_> = slots.map(|slot| (slot, with.get(slot).and_then(|it| it.as_str()).unwrap_or(slot))).collect();
    let test_row = |cells: &[Option<String>]| {
        let mut row = TestRow::new();
        for (column, cell) in preview.columns.iter().zip(cells).filter(|(column, _)| !column.sensitive) {
            let mut names: Vec<_> =
                slots.iter().filter(|(_, it)| loosely_equal(it, &column.name)).map(|it| it.0).collect();
            if names.is_empty() && !slots.iter().any(|(slot, _)| loosely_equal(slot, &column.name)) {
                names.push(&column.name);
            }
            row.extend(names.into_iter().map(|name| (name.clone(), literal(column, cell.as_deref()))));
        }
        row
    };
    let rows = preview.rows.iter().zip(verdicts);
    let rows =
        rows.map(|(cells, (row, verdict))| TrialRow { row, verdict, test_row: test_row(cells), cells: cells.clone() });
    Ok(Trial {
        result,
        table_rows: preview.table_rows,
        rows: rows.collect(),
        columns: preview.columns,
        error_without_values,
    })
}

fn literal(column: &DataColumn, cell: Option<&str>) -> Literal {
    let Some(text) = cell else { return Literal::Null };
    let is_numeric = ["integer", "float", "decimal"].iter().any(|name| column.column_type.starts_with(name));
    match assay_io::convert::parse_boolean(text) {
        Some(value) if column.column_type == "boolean" => Literal::Boolean(value),
        _ if is_numeric && text.parse::<serde_json::Number>().is_ok() => Literal::Number(text.to_owned()),
        _ => Literal::Text(text.to_owned()),
    }
}

fn sample_size(rows: Option<u64>) -> Result<u64> {
    let rows = Some(rows.unwrap_or(1000)).filter(|rows| (1..=MOST_ROWS).contains(rows));
    rows.ok_or_else(|| Error::invalid("`rows` must be from 1 to 1,000,000"))
}
