//! Judging a project and publishing what passes.
//!
//! Everything that can fail for want of space or of a good source happens before the first destination changes:
//! files are staged and synced, counts reconciled, sources verified and the run recorded. Only commits follow.

mod accepted;
mod commit;
mod quarantine;
pub(crate) mod routes;
mod stage;

use assay_engine::JudgedRows;
use assay_model::{GateState, Project as Model, PublishMode, Report};
use indexmap::IndexSet;

use crate::session::{Command, Session};
use crate::{Error, Judgement, Options, Project, loads};
use commit::{announce, commit};
use routes::Routes;
use stage::Load;

/// Judges a project's tables, writes rejected rows to their `quarantine`, and, if every gate is open, accepted rows
/// to their `publish`. Each table's report says what became of its destinations.
pub fn run(project: &Project, options: &Options) -> Result<Report, Error> {
    run_with_rows(project, options).map(|judgement| judgement.report)
}

/// Like [`run`], and the rows stay at hand.
pub fn run_with_rows(project: &Project, options: &Options) -> Result<Judgement, Error> {
    if !options.checks.is_empty() || options.sample.is_some() {
        return Err(Error::Usage(
            "rows are published only after all checks have judged all of them; use `assay check` to try a part".into(),
        ));
    }
    let project = project.model();
    let session = Session::new(project, options)?;
    let routes = Routes::of(project)?;
    let (mut report, rows) = session.judge(true)?;
    routes.hold_all(&mut report);
    block_empty_replacements(project, &mut report);

    let (written, ids) = std::thread::scope(|scope| {
        let written = scope.spawn(|| session.write_violations(&report, &rows));
        // On this thread, which may belong to a pool of the caller's: a forked process has lost the global one.
        let ids = load_ids(project, &report, &rows);
        (written.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), ids)
    });
    let mut written = written?;
    report.errors.append(&mut written.errors);
    let ids = ids.into_iter().enumerate().map(|(place, ids)| {
        ids.unwrap_or_else(|cause| {
            fail(&mut report, place, cause);
            Vec::new()
        })
    });
    let ids: Vec<_> = ids.collect();

    let is_cancelled = || options.control.is_cancelled();
    let locks = routes.lock(&mut report, &is_cancelled)?;
    let mut shipments = Vec::new();
    for place in references_first(project, &report) {
        let Some(rows) = rows[place].as_ref().filter(|_| !ids[place].is_empty()) else { continue };
        let table = &project.tables[&report.tables[place].name];
        let load = Load { place, table, rows, ids: &ids[place], is_cancelled: &is_cancelled };
        shipments.extend(options.tuning().on_threads(|| load.stage(&mut report, &locks))?);
    }
    for (place, rows) in rows.iter().enumerate() {
        if let Some(Err(error)) = rows.as_ref().map(|rows| rows.table().verify_unchanged()) {
            fail(&mut report, place, error.to_string());
            shipments.retain(|shipment| shipment.place != place);
        }
    }
    if is_cancelled() {
        return Err(Error::Cancelled);
    }

    announce(&mut report, &mut shipments);
    let recorded = session.record(Command::Run, &report, &written, &ids);
    report.errors.extend(recorded.as_ref().err().map(Error::to_string));
    commit(&mut report, shipments);
    if let (Ok(()), Err(error)) = (&recorded, recorded.iter().try_for_each(|()| session.finish(&report, &written))) {
        report.errors.push(error.to_string());
    }
    Ok(Judgement { report, rows })
}

/// Refuses the destinations that [`run`] would, without reading any rows.
pub fn validate_destinations(project: &Project) -> Result<(), Error> {
    Routes::of(project.model()).map(drop)
}

fn may_publish(report: &Report) -> bool {
    report.gate == GateState::Open && report.errors.is_empty()
}

/// Blocks a table because something could not be read or written. Its first such error is the one that is kept.
fn fail(report: &mut Report, place: usize, cause: String) {
    if report.tables[place].error.is_none() {
        report.tables[place].error = Some(cause);
        report.block(place, "its rows could not be delivered");
    }
}

fn block_empty_replacements(project: &Model, report: &mut Report) {
    for place in 0..report.tables.len() {
        let table = &report.tables[place];
        let Some(publish) = &project.tables[&table.name].publish else { continue };
        let is_empty = table.rows.is_some_and(|rows| rows.checked() == 0);
        if is_empty && publish.mode == PublishMode::Replace && !publish.allow_empty {
            let to = table.publish.as_ref().map_or("", |delivery| &delivery.to);
            report.block(place, format!("no rows would replace {to}; `allow_empty: true` permits that"));
        }
    }
}

fn load_ids(project: &Model, report: &Report, rows: &[Option<JudgedRows>]) -> Vec<Result<Vec<String>, String>> {
    let ids = report.tables.iter().zip(rows).map(|(table, rows)| match rows {
        Some(rows) => loads::ids(&project.tables[&table.name], rows.table()).map_err(|error| error.to_string()),
        None => Ok(Vec::new()),
    });
    ids.collect()
}

/// The report's tables, each after those that its checks read: a crash between two commits then leaves new rows
/// without their children rather than without their parents.
fn references_first(project: &Model, report: &Report) -> Vec<usize> {
    let place_of = |name: &String| report.tables.iter().position(|table| table.name == *name);
    let references =
        |place: usize| project.tables[&report.tables[place].name].checks.iter().flat_map(|check| &check.references);
    let (mut order, mut path) = (IndexSet::new(), IndexSet::new());
    for start in 0..report.tables.len() {
        path.insert(start);
        while let Some(&place) = path.last() {
            match references(place).filter_map(place_of).find(|next| !order.contains(next) && !path.contains(next)) {
                Some(next) => _ = path.insert(next),
                None => order.extend(path.pop()),
            }
        }
    }
    order.into_iter().collect()
}
