//! The rejected rows that a quarantine takes.

use arrow::array::ArrayRef;
use assay_engine::cluster::Selection;
use assay_engine::records::rejected::{LOAD, Provenance, check_names, is_data};
use assay_io::ColumnInfo;
use assay_io::write::{Batch, Columns, Locked, Placement, Readers, WriteError, Writer, text_digest};
use assay_model::Report;

use super::stage::Load;
use crate::loads;

pub(super) struct Rejected<'a, 'l> {
    load: &'a Load<'a>,
    locked: &'l Locked,
    columns: Columns,
    provenance: Provenance,
    readers: Readers,
    has_rejected: Vec<bool>,
}

impl<'a, 'l> Rejected<'a, 'l> {
    pub(super) fn new(load: &'a Load<'a>, report: &Report, locked: &'l Locked) -> Self {
        let data = load.rows.table();
        let masks = load.table.quarantine.as_ref().is_some_and(|quarantine| quarantine.mask_sensitive);
        let columns =
            Columns::as_arrived(data, locked.destination(), |info: &ColumnInfo| masks && info.sensitive).only(is_data);
        let sensitive =
            || columns.sources().iter().map(|&source| data.column(source).is_some_and(|info| info.sensitive));
        let mut has_rejected = vec![false; data.parts().len()];
        for place in loads::batches(data) {
            has_rejected[place.part] |= load.rows.fate(place.part, place.batch).rejected.count_set_bits() > 0;
        }
        let provenance = Provenance {
            checks: check_names(&report.tables[load.place]),
            is_masked: sensitive().map(|is_sensitive| masks && is_sensitive).collect(),
            files: data.files().iter().map(|file| file.path.clone()).zip(load.ids.iter().cloned()).collect(),
            run_id: report.run_id.clone(),
        };
        let readers = if !masks && sensitive().any(|it| it) { Readers::Owner } else { Readers::Usual };
        Self { load, locked, columns, provenance, readers, has_rejected }
    }

    /// A file is replaced. A folder has a file for each reading, which only the same reading replaces.
    /// So has a database's table in effect, where published rows are appended. `None` if there is nothing to write.
    pub(super) fn start(&self) -> Result<Option<Writer<'l>>, WriteError> {
        let name = format!("load-{}", &text_digest(&self.load.ids.join(" "))[..16]);
        let destination = self.locked.destination();
        let is_stale = || destination.path().join(format!("{name}.parquet")).exists();
        if destination.is_folder() && !self.has_rejected.contains(&true) && !is_stale() {
            return Ok(None);
        }
        let appends = self.load.table.appends();
        let placement = match destination.is_database() && appends {
            true => Placement::ReplaceMatching { column: LOAD, values: self.load.ids },
            false => Placement::ReplacePart(&name),
        };
        self.locked.stage(self.columns.schema(Provenance::fields()), placement, self.readers).map(Some)
    }

    pub(super) fn wants(&self, part: usize) -> bool {
        self.has_rejected[part]
    }

    pub(super) fn pick(&self, Batch { part, index, cells, .. }: Batch) -> Result<Option<Vec<ArrayRef>>, WriteError> {
        let (rows, rejected) = (self.load.rows, self.load.rows.fate(part, index).rejected);
        let taken = (rejected.count_set_bits() > 0).then(|| self.columns.take(cells, &rejected)).transpose()?;
        Ok(taken.map(|it| {
            self.provenance.complete(rows.table(), (part, index), &rejected, &rows.failures(part, index), it)
        }))
    }

    pub(super) fn fill_from_workers(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let rows = |part, batch| self.load.rows.fate(part, batch).rejected;
        let wanted = Selection { columns: &self.columns, rows: &rows, provenance: Some(&self.provenance) };
        self.load.rows.fill_from_workers(&wanted, writer)
    }
}
