//! A first project for a folder.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use assay_insight::ReadError;
use assay_insight::init::{Entry, MOST_TABLES, find, project_text, reading};
use assay_insight::suggest::{Survey, likeliest_references};
use assay_model::{Gate, SourceSpec, Table};
use indexmap::IndexMap;
use serde::Serialize;

use super::suggest::measured;
use crate::{Error, Options, project_file};

/// What [`init`] wrote.
#[derive(Debug, Serialize)]
pub struct Started {
    /// The project file.
    pub file: PathBuf,
    /// Each table, with its count of suggested checks.
    pub tables: IndexMap<String, usize>,
    /// Why any file became no table.
    pub left_out: Vec<String>,
}

/// Writes an `assay.yaml` for the data files in `folder`, unless there is one.
pub fn init(folder: &Path, options: &Options) -> Result<Started, Error> {
    let (shown, file) = (folder.display(), project_file(folder));
    let taken = || Error::Usage(format!("{} exists already; `assay suggest` proposes checks for it", file.display()));
    if !folder.is_dir() {
        return Err(Error::Usage(format!("{shown} is not a folder")));
    } else if file.symlink_metadata().is_ok() {
        return Err(taken());
    }
    let found = find(folder).map_err(|error| Error::Io(format!("cannot list the files in {shown}: {error}")))?;
    if found.len() > MOST_TABLES {
        return Err(Error::Usage(format!("{shown} holds more than {MOST_TABLES} tables; start from a smaller folder")));
    }

    let (now, stop) = (options.time(), || options.control.is_cancelled());
    let (tables, rules, warnings) = Default::default();
    let mut project =
        assay_model::Project { root: folder.to_owned(), tables, rules, warnings, transcript: Default::default() };
    let (mut readings, mut surveys, mut left_out) = (Vec::new(), IndexMap::new(), Vec::new());
    for found in found {
        if found.source.contains("${") {
            left_out.push(format!("{}: a project would take its name for a variable", found.source));
            continue;
        }
        let source = SourceSpec { location: found.source.clone(), root: folder.to_owned(), ..SourceSpec::default() };
        let mut table = Table { name: found.table.clone(), source, ..Table::default() };
        match reading(&mut table, &stop).and_then(|reading| Ok((reading, Survey::of(&table, now, &stop)?))) {
            Ok((reading, survey)) => {
                surveys.insert(table.name.clone(), survey);
                project.tables.insert(table.name.clone(), table);
                readings.push((found, reading));
            }
            Err(ReadError::Stopped) => return Err(Error::Cancelled),
            Err(cause) => left_out.push(cause.to_string()),
        }
    }
    if surveys.values().all(|survey| survey.rows() == 0) {
        return Err(match left_out.first() {
            Some(cause) => Error::Io(cause.clone()),
            None => Error::Usage(format!("{shown} holds no data file with rows")),
        });
    }

    let mut entries = Vec::new();
    for ((found, reading), survey) in readings.into_iter().zip(surveys.values()) {
        let (references, note) =
            likeliest_references(&found.table, &survey.columns(), surveys.keys().map(String::as_str));
        let references: Vec<_> = references.into_iter().map(|name| &surveys[name]).collect();
        let mut suggestions = measured(&project, &found.table, survey, &references, &[], options)?;
        suggestions.notes.extend(survey.hints().iter().cloned().chain(note));
        // Checks that between them could reject every row would block the gate on this very data.
        if suggestions.checks.iter().map(|it| it.failed).sum::<u64>() >= survey.rows() {
            suggestions.checks.iter_mut().filter(|it| it.failed > 0).for_each(|it| it.check.gate = Some(Gate::Warn));
        }
        entries.push(Entry { found, reading, rows: survey.rows(), suggestions });
    }

    let unwritable = |error| Error::Io(format!("cannot write {}: {error}", file.display()));
    let created = File::create_new(&file);
    let mut created =
        created.map_err(|error| if error.kind() == ErrorKind::AlreadyExists { taken() } else { unwritable(error) })?;
    // Half a project would stand in the way of the next try.
    let written = created.write_all(project_text(&entries, &left_out).as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(&file))).map_err(unwritable)?;
    let tables = entries.into_iter().map(|entry| (entry.found.table, entry.suggestions.checks.len())).collect();
    Ok(Started { file, tables, left_out })
}
