//! Publishing rejected rows once they are corrected.

mod close;
mod corrections;
mod verdicts;

use std::path::Path;

use assay_io::write::{Batch, Columns, Contents, Ledger, Locked, Output, Placement, Readers, Staged, fill};
use assay_model::{Project as Model, SourceSpec, Table};
use roaring::RoaringTreemap;
use serde::Serialize;

use crate::history::Address;
use crate::run::routes::{Role, Routes};
use crate::{Error, History, Options, Project, loads, selection};
use corrections::Corrections;
use verdicts::{Trial, Verdicts};

/// How many of the rows that still fail are listed.
const MAX_LISTED: usize = 1000;

/// What became of corrected rows. `rows` is the sum of the five counts that follow it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Replayed {
    /// The table.
    pub table: String,
    /// Its `publish`, as the project spells it.
    pub to: String,
    /// The rows that were read.
    pub rows: u64,
    /// Those that passed, and were appended.
    pub published: u64,
    /// Those that the destination has already.
    pub already_published: u64,
    /// Those that stand for the same source row as an earlier one, and were passed over.
    pub repeated: u64,
    /// Those that the table's filter leaves out.
    pub filtered: u64,
    /// Those that still fail.
    pub rejected: u64,
    /// The first thousand of those.
    pub still_failing: Vec<FailingRow>,
    /// Recorded violations that are now marked as fixed.
    pub closed_violations: u64,
    /// Checks on the table as a whole. They were settled when the load was published.
    pub skipped_checks: Vec<String>,
    /// Whether the next run replaces the rows that were appended.
    #[serde(skip)]
    pub(crate) is_temporary: bool,
}

/// A corrected row that is still rejected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FailingRow {
    /// Its `_assay_row`: its place in its source file.
    pub row: u64,
    /// Its `_assay_load`.
    pub load: String,
    /// The checks that it breaks.
    pub checks: Vec<String>,
}

impl Replayed {
    /// 1 if any row still fails, else 0.
    pub fn exit_code(&self) -> u8 {
        u8::from(self.rejected > 0)
    }
}

/// Checks corrected rows of a quarantine again, appends the good ones to the table's `publish`, and closes their
/// violations. No row is ever appended twice, so it can be repeated until all are right.
///
/// `from` is a file or folder with a quarantine's columns; by default the table's own quarantine. `options` must name
/// the table, unless only one has a `publish` and a `quarantine`.
pub fn replay(project: &Project, from: Option<&Path>, options: &Options) -> Result<Replayed, Error> {
    replay_named(project, from.map(|from| (from.display().to_string(), from)), options)
}

/// [`replay`], with what messages and the history are to call `from`.
pub fn replay_named(project: &Project, from: Option<(String, &Path)>, options: &Options) -> Result<Replayed, Error> {
    let project = project.model();
    let table = chosen_table(project, options)?;
    let routes = Routes::of(project)?;
    let (Some(destination), Some(quarantine)) =
        (routes.get(&table.name, Role::Publish), routes.get(&table.name, Role::Quarantine))
    else {
        unreachable!("the chosen table has both destinations")
    };
    let history = Address::for_run(&project.root, options)?.as_ref().map(History::at).transpose()?;
    let file =
        |path: &Path| SourceSpec { location: path.display().to_string(), root: ".".into(), ..Default::default() };
    let (shown, from) = match from {
        Some((shown, path)) => (shown, file(path)),
        None => (quarantine.name().to_owned(), quarantine.table().cloned().unwrap_or_else(|| file(quarantine.path()))),
    };

    let is_cancelled = || options.control.is_cancelled();
    // Held throughout, so that what the rows are compared with is what they are appended to.
    let locked = destination.lock(&is_cancelled)?;
    let contents = locked.contents()?;
    let scratch = tempfile::tempdir().map_err(|error| Error::Io(format!("cannot make a temporary folder: {error}")))?;
    let corrections = Corrections::read(from, &shown, table, destination, &contents)?;
    let mut replayed = Replayed {
        table: table.name.clone(),
        to: destination.name().into(),
        rows: corrections.rows,
        already_published: corrections.published.len() as u64,
        repeated: corrections.repeated,
        is_temporary: !table.appends(),
        ..Replayed::default()
    };
    let mut verdicts = Verdicts::default();
    if !corrections.pending.is_empty() {
        let trial = Trial {
            project,
            table,
            routes: &routes,
            destination,
            contents: &contents,
            scratch: scratch.path(),
            options,
        };
        let data;
        (data, verdicts) = trial.judge(corrections.set_apart(table, &contents, scratch.path(), options)?)?;
        if !verdicts.good.is_empty() {
            let staged =
                stage(&data, &verdicts.good, &locked, &contents, Some(&corrections.ledger(&verdicts.good)), options)?;
            corrections.verify_unchanged()?;
            staged.commit()?;
        }
        count(&mut replayed, table, &corrections, &verdicts);
    }
    if let Some(history) = &history {
        let closed =
            close::violations(history, table, &corrections, &verdicts, &format!("replayed from {shown}"), options);
        let advice = "The rows are published; replay again to close their violations";
        replayed.closed_violations = closed.map_err(|error| Error::Io(format!("{error}. {advice}")))?;
    }
    Ok(replayed)
}

fn chosen_table<'a>(project: &'a Model, options: &Options) -> Result<&'a Table, Error> {
    selection::validate(project, options)?;
    if !options.checks.is_empty() || options.sample.is_some() || options.violations.is_some() {
        return Err(Error::Usage("a replay takes no choice of checks, no sample and no violations file".into()));
    }
    let tables =
        selection::selected(project, options).filter(|table| table.publish.is_some() && table.quarantine.is_some());
    match tables.collect::<Vec<_>>()[..] {
        [table] => Ok(table),
        [] => Err(Error::Usage("a replay needs a table with both a `publish` and a `quarantine`".into())),
        ref several => {
            let names: Vec<_> = several.iter().map(|table| table.name.as_str()).collect();
            Err(Error::Usage(format!("name one table to replay with --table: {}", names.join(", "))))
        }
    }
}

/// Stages some rows of a one-file table after `contents`, in its types.
fn stage<'l>(
    data: &assay_io::Table,
    rows: &RoaringTreemap,
    locked: &'l Locked,
    contents: &Contents,
    added: Option<&Ledger>,
    options: &Options,
) -> Result<Staged<'l>, Error> {
    let columns = Columns::accepted(data, locked.destination(), contents.schema.as_ref())?;
    let mut writer = locked.stage(columns.schema([]), Placement::Append(contents), Readers::Usual)?;
    write_rows(data, rows, &columns, &mut writer, options)?;
    let staged = writer.finish(added)?;
    if staged.rows() != rows.len() {
        return Err(Error::Io(format!("{} rows passed, but {} were written", rows.len(), staged.rows())));
    }
    Ok(staged)
}

/// `rows` count through the whole table, from 1.
fn write_rows(
    data: &assay_io::Table,
    rows: &RoaringTreemap,
    columns: &Columns,
    writer: &mut assay_io::write::Writer,
    options: &Options,
) -> Result<(), Error> {
    let pick = |batch: Batch| {
        let part = data.parts()[batch.part];
        let wanted =
            loads::bits(rows, part.first_row - part.first_row_in_file + batch.first_row, batch.cells[0].values().len());
        (wanted.count_set_bits() > 0).then(|| columns.take(batch.cells, &wanted)).transpose()
    };
    Ok(fill(data, &|_| true, vec![Output { writer, pick: &pick }], &|| options.control.is_cancelled())?)
}

fn count(replayed: &mut Replayed, table: &Table, corrections: &Corrections, verdicts: &Verdicts) {
    (replayed.published, replayed.rejected) = (verdicts.good.len(), verdicts.rejected.len());
    replayed.filtered = corrections.pending.len() as u64 - replayed.published - replayed.rejected;
    replayed.skipped_checks = verdicts.skipped.clone();
    let describe = |row: u64| {
        let (load, source_row) = corrections.origin(row);
        let checks =
            table.checks.iter().filter(|check| verdicts.fails(&check.name, row)).map(|check| check.name.clone());
        FailingRow { row: source_row, load: load.into(), checks: checks.collect() }
    };
    replayed.still_failing = verdicts.rejected.iter().take(MAX_LISTED).map(describe).collect();
}
