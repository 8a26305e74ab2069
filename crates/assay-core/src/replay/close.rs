//! Marking the violations of replayed rows as fixed.

use std::collections::{HashMap, HashSet};

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::Int64Type;
use assay_model::{Gate, Table};
use assay_store::{Decision, Disposition, Overrule};
use chrono::Utc;

use super::corrections::Corrections;
use super::verdicts::Verdicts;
use crate::rejects::Evidence;
use crate::{Error, History, Options};

/// Closes them in every run that read the same load, and returns how many.
///
/// Rows that were published before are included, so that a replay which died before this step can be repeated.
pub(super) fn violations(
    history: &History,
    table: &Table,
    corrections: &Corrections,
    verdicts: &Verdicts,
    reason: &str,
    options: &Options,
) -> Result<u64, Error> {
    let Ok(connection) = history.connection() else { return Ok(0) };
    // Each published row, with its place among the pending ones if this replay judged it.
    let mut published: HashMap<_, _> = corrections.published.iter().map(|&origin| (origin, None)).collect();
    published.extend(verdicts.good.iter().map(|row| (corrections.pending[row as usize - 1], Some(row))));
    // A published row may still break a check that only warns.
    let warns: HashSet<_> =
        table.checks.iter().filter(|check| check.gate == Gate::Warn).map(|check| &*check.name).collect();
    let is_fixed = |origin, check: &str| match published.get(&origin) {
        Some(judged) => !warns.contains(check) || judged.is_some_and(|row| verdicts.passes(check, row)),
        None => false,
    };

    let mut closed = 0;
    for (load, id) in corrections.loads.iter().enumerate() {
        for (run, path) in connection.call(connection.store.runs_that_read(&table.name, id))? {
            let evidence = Evidence::of(connection, &history.find(&run, None)?)?;
            let Some(evidence) = evidence.filter(Evidence::is_here) else { continue };
            let test = |batch: &RecordBatch| {
                let [tables, checks, files] = ["table", "check", "file"].map(|name| batch[name].as_string::<i32>());
                let rows = batch["row"].as_primitive::<Int64Type>();
                let is_of_load =
                    |index| rows.is_valid(index) && tables.value(index) == table.name && files.value(index) == path;
                let is_closed =
                    |index| is_of_load(index) && is_fixed((load, rows.value(index) as u64), checks.value(index));
                (0..batch.num_rows()).map(is_closed).collect()
            };
            let records =
                evidence.matching(&evidence.ids(Some(Disposition::Open)), &["table", "check", "file", "row"], test)?;
            let decision = Decision {
                disposition: Disposition::Fixed,
                by: options.actor(),
                at: Utc::now(),
                reason: reason.into(),
                records,
            };
            closed += connection.call(connection.store.decide(&run, decision, Overrule::No))?;
        }
    }
    Ok(closed)
}
