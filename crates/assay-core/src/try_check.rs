//! One check's verdicts on a sample, with some rows of each.

use assay_engine::JudgedRows;
use assay_io::Source;
use assay_model::CheckReport;
use serde::{Deserialize, Serialize};

use crate::loads::{self, Place};
use crate::preview::read;
use crate::{Error, Options, Preview, Project, Verdict, sample};

/// What one check made of a sample.
#[derive(Serialize, Deserialize)]
pub struct Tried {
    pub result: CheckReport,
    /// The columns that were read, and the failed, unknown and passed rows, in that order.
    pub preview: Preview,
    /// For each of those rows, its place in the table from 1, and its verdict.
    pub verdicts: Vec<(u64, Verdict)>,
    /// If it could not be evaluated, the cause in words that quote no value, as a language model may be told it.
    pub error_without_values: Option<String>,
}

/// Judges the one check that `options` names on its sample, and shows up to `shown` rows of each verdict.
pub fn try_check(project: &Project, options: &Options, shown: usize) -> Result<Tried, Error> {
    let (report, judged) = sample::judge(project.model(), options)?;
    let mut tables = report.tables.into_iter().zip(judged);
    let nothing = || Error::Usage("there is no such check".into());
    let (mut table, judged) = tables.find(|(table, _)| options.tables.contains(&table.name)).ok_or_else(nothing)?;
    let judged = judged.ok_or_else(|| Error::Io(table.error.take().unwrap_or_default()))?;
    let check = table.checks.iter().position(|check| options.checks.contains(&check.name)).ok_or_else(nothing)?;
    let result = table.checks.swap_remove(check);

    let mut chosen = Vec::new();
    for wanted in [Verdict::Invalid, Verdict::Unknown, Verdict::Valid] {
        // A check that could not be evaluated marks no row, which is not to say that they are valid.
        let rows = verdicts(&judged, check).filter(|_| result.status != assay_model::Status::Error);
        chosen.extend(rows.filter(|(.., verdict)| *verdict == wanted).take(shown));
    }
    let data = judged.table();
    let number = |place: &Place| data.parts()[place.part].first_row + (place.batch * assay_io::BATCH_ROWS) as u64 + 1;
    let is_error = result.status == assay_model::Status::Error;
    Ok(Tried {
        error_without_values: is_error.then(|| error_without_values(project, options, &result)).transpose()?,
        result,
        preview: read(data, &Vec::from_iter(chosen.iter().map(|(place, row, _)| (*place, *row))))?,
        verdicts: chosen.iter().map(|(place, row, verdict)| (number(place) + *row as u64, *verdict)).collect(),
    })
}

/// The engine quotes no value of a sensitive column, so the check is tried again with every column marked so.
fn error_without_values(project: &Project, options: &Options, result: &CheckReport) -> Result<String, Error> {
    if result.missing_column.is_some() {
        return Ok(result.message.clone());
    }
    let (model, mut masked) = (project.model(), project.model().clone());
    for name in options.tables.iter().flat_map(|name| model.tables_read_by(&model.tables[name])) {
        let table = &mut masked.tables[&name];
        let names = Source::open(&table.source, &table.columns).map(|source| source.names().to_vec());
        for column in names.unwrap_or_default() {
            let declared = table.columns.keys().find(|known| assay_sql::loosely_equal(known, &column)).cloned();
            table.columns.entry(declared.unwrap_or(column)).or_default().sensitive = true;
        }
    }
    let (report, _) = sample::judge(&masked, options)?;
    let mut checks = report.tables.into_iter().flat_map(|table| table.checks);
    let again = checks.find(|check| check.name == result.name && check.status == result.status);
    Ok(again.map_or_else(|| "it could not be evaluated".to_owned(), |check| check.message))
}

/// What a check made of each row that was judged, in source order.
pub(crate) fn verdicts(judged: &JudgedRows, check: usize) -> impl Iterator<Item = (Place, usize, Verdict)> {
    loads::batches(judged.table()).flat_map(move |place| {
        let fate = judged.fate(place.part, place.batch);
        let failed = judged.failures(place.part, place.batch).into_iter().find(|(found, _)| *found == check);
        let unknown = judged.unknowns(place.part, place.batch, check);
        let verdict = |row| match failed.as_ref().is_some_and(|(_, rows)| rows.value(row)) {
            true => Verdict::Invalid,
            false if unknown.value(row) => Verdict::Unknown,
            false => Verdict::Valid,
        };
        Vec::from_iter((&fate.accepted | &fate.rejected).set_indices().map(|row| (place, row, verdict(row))))
    })
}
