//! Trying checks on a part of each table.

use assay_engine::JudgedRows;
use assay_model::{Body, Builtin, Certainty, Check, CheckReport, Gate, Limit, Project, Report, Status};

use crate::reach::Reach;
use crate::session::Session;
use crate::{Error, Options};

pub(crate) fn check(project: &Project, options: &Options) -> Result<Report, Error> {
    let options = options.clone().history(false);
    let (mut report, rows) = judge(project, &options)?;
    report.errors = Session::new(project, &options)?.write_violations(&report, &rows)?.errors;
    Ok(report)
}

/// The report, and for each of its tables the rows that were judged.
pub(crate) fn judge(project: &Project, options: &Options) -> Result<(Report, Vec<Option<JudgedRows>>), Error> {
    if options.sample == Some(0) {
        return Err(Error::Usage("a sample needs at least one row".into()));
    }
    let options = options.clone().history(false);
    let mut lenient = project.clone();
    // A count that is short only because rows were left out must not reject the rest, or block the gate.
    for table in lenient.tables.values_mut() {
        let doubtful = table.checks.iter_mut().filter(|check| !failures_hold(check, &table.name));
        doubtful.for_each(|check| check.gate = Gate::Warn);
    }
    let (mut report, mut rows) = Session::new(&lenient, &options)?.judge(false)?;

    // A table that is no larger than the sample turns out to need no leniency.
    let is_whole =
        |rows: &Option<JudgedRows>| rows.as_ref().is_none_or(|rows| Some(rows.table().rows()) <= options.sample);
    let whole = report.tables.iter().zip(&rows).filter(|(_, rows)| is_whole(rows));
    let whole: Vec<_> = whole.map(|(table, _)| (table.name.clone(), project.tables[&table.name].clone())).collect();
    if !whole.is_empty() {
        lenient.tables.extend(whole);
        (report, rows) = Session::new(&lenient, &options)?.judge(false)?;
    }

    for (place, rows) in rows.iter().enumerate() {
        let reported = &mut report.tables[place];
        let table = &project.tables[&reported.name];
        reported.sampled_from = rows.as_ref().map(|rows| rows.table().rows());
        let mut reasons = Vec::new();
        for result in &mut reported.checks {
            let Some(check) = table.checks.iter().find(|check| check.name == result.name) else { continue };
            let was_lenient = std::mem::replace(&mut result.gate, check.gate) != check.gate;
            let certainty = if is_whole(rows) { Certainty::Settled } else { certainty(check, &table.name, result) };
            result.certainty = Some(certainty);
            if was_lenient && result.status == Status::Error {
                reasons.push(format!("{} could not be evaluated", result.name));
            }
        }
        reasons.into_iter().for_each(|reason| report.block(place, reason));
    }
    Ok((report, rows))
}

/// Whether what fails in a sample fails in the whole table too.
fn failures_hold(check: &Check, table: &str) -> bool {
    Reach::of(check, table) == Reach::OwnRow
        || matches!(check.body, Body::Builtin(Builtin::Unique(_) | Builtin::HasSchema(_) | Builtin::SchemaMatch(_)))
}

fn certainty(check: &Check, table: &str, result: &CheckReport) -> Certainty {
    let is_beyond_saving = match &check.bar.limit {
        // A DQDL rule has a condition of its own, which other rows may yet meet.
        _ if matches!(check.body, Body::Dqdl(_)) => false,
        Limit::Threshold(least) => result.whole_table_failed || (*least == 100.into() && result.failed > 0),
        Limit::MaxFailed(most) => result.whole_table_failed || result.failed > *most,
    };
    match Reach::of(check, table) {
        _ if result.status == Status::Error || (is_beyond_saving && failures_hold(check, table)) => Certainty::Settled,
        Reach::OwnRow => Certainty::Estimate,
        Reach::OtherRows | Reach::WholeTable => Certainty::Unsettled,
    }
}
