use std::path::Path;

use arrow::array::Array;
use assay_engine::{Judged, JudgedRows, Options};
use assay_io::BATCH_ROWS;
use assay_model::{Project, Transcript};

/// Judges the first table of a project whose sources are in `folder`.
pub fn judge(folder: &Path, project: &str, options: &Options) -> Judged {
    let parsed = Project::parse(&folder.join("assay.yaml"), project, &Transcript::default());
    let parsed = parsed.unwrap_or_else(|mistakes| panic!("{mistakes}\n{project}"));
    assay_engine::judge(&parsed, options).unwrap().remove(0)
}

/// Rows by their places in the table, from 0.
#[derive(Debug, Default, PartialEq)]
pub struct Marked {
    pub accepted: Vec<usize>,
    pub rejected: Vec<usize>,
    /// By check.
    pub failed: Vec<Vec<usize>>,
    pub unknown: Vec<Vec<usize>>,
}

impl Marked {
    pub fn of(rows: &JudgedRows, checks: usize) -> Self {
        let mut marked =
            Self { failed: vec![Vec::new(); checks], unknown: vec![Vec::new(); checks], ..Self::default() };
        for (place, part) in rows.table().parts().iter().enumerate() {
            for batch in 0..part.rows.div_ceil(BATCH_ROWS) {
                let in_table = |row| part.first_row as usize + batch * BATCH_ROWS + row;
                let fate = rows.fate(place, batch);
                marked.accepted.extend(fate.accepted.set_indices().map(in_table));
                marked.rejected.extend(fate.rejected.set_indices().map(in_table));
                for (check, failed) in rows.failures(place, batch) {
                    marked.failed[check].extend(failed.set_indices().map(in_table));
                }
                for (check, unknown) in marked.unknown.iter_mut().enumerate() {
                    unknown.extend(rows.unknowns(place, batch, check).set_indices().map(in_table));
                }
            }
        }
        marked
    }
}

/// Each violation as its check, its row from 1, and the texts of its key and values.
pub fn evidence(rows: &JudgedRows) -> Vec<(usize, u64, Vec<Option<String>>)> {
    let mut records = Vec::new();
    for found in rows.violations().map(Result::unwrap) {
        for (index, &row) in found.rows.values().iter().enumerate() {
            let columns = found.key.iter().chain(&found.values).map(|(_, texts)| texts);
            records.push((
                found.check,
                row,
                columns.map(|texts| texts.is_valid(index).then(|| texts.value(index).to_owned())).collect(),
            ));
        }
    }
    records
}
