//! The accepted rows that a destination doesn't have yet.

use arrow::array::ArrayRef;
use arrow::buffer::BooleanBuffer;
use assay_engine::JudgedRows;
use assay_engine::cluster::Selection;
use assay_io::write::{Batch, Columns, Contents, Ledger, Locked, Placement, Readers, WriteError, Writer};
use roaring::RoaringTreemap;

use super::stage::Load;
use crate::loads;

pub(super) struct Accepted<'a, 'l> {
    rows: &'a JudgedRows,
    locked: &'l Locked,
    /// What is there, if it stays.
    kept: Option<Contents>,
    columns: Columns,
    files: Vec<Share>,
    pub added: Ledger,
    pub already_published: u64,
    /// Whether the destination has every one of the loads, and all of their accepted rows.
    pub is_redundant: bool,
}

/// Which of one file's accepted rows are new.
enum Share {
    All,
    Only(RoaringTreemap),
}

impl<'a, 'l> Accepted<'a, 'l> {
    pub(super) fn new(load: &Load<'a>, locked: &'l Locked) -> Result<Self, WriteError> {
        let (rows, data) = (load.rows, load.rows.table());
        let appends = load.table.appends();
        let kept = appends.then(|| locked.contents()).transpose()?;

        let mut accepted = vec![RoaringTreemap::new(); data.files().len()];
        for place in loads::batches(data) {
            loads::add_rows(&mut accepted[place.file], place.first_row, &rows.fate(place.part, place.batch).accepted);
        }
        let (mut files, mut added, mut already_published, mut is_redundant) = (Vec::new(), Ledger::default(), 0, true);
        for (id, mut new) in load.ids.iter().zip(accepted) {
            let (count, published) = (new.len(), kept.as_ref().and_then(|kept| kept.ledger.rows(id)));
            published.into_iter().chain(added.rows(id)).for_each(|known| new -= known);
            already_published += count - new.len();
            is_redundant &= published.is_some() && new.is_empty();
            added.add(id, &new);
            files.push(if new.len() == count { Share::All } else { Share::Only(new) });
        }
        let published = kept.as_ref().and_then(|kept| kept.schema.as_ref()).filter(|_| !is_redundant);
        let columns = Columns::accepted(data, locked.destination(), published)?;
        Ok(Self { rows, locked, kept, columns, files, added, already_published, is_redundant })
    }

    /// `None` if there is nothing to write.
    pub(super) fn start(&self) -> Result<Option<Writer<'l>>, WriteError> {
        let placement = self.kept.as_ref().map_or(Placement::Replace, Placement::Append);
        (!self.is_redundant).then(|| self.locked.stage(self.columns.schema([]), placement, Readers::Usual)).transpose()
    }

    pub(super) fn wants(&self, part: usize) -> bool {
        !matches!(&self.files[self.rows.table().parts()[part].file], Share::Only(new) if new.is_empty())
    }

    pub(super) fn pick(&self, batch: Batch) -> Result<Option<Vec<ArrayRef>>, WriteError> {
        let wanted = self.wanted(batch.part, batch.index);
        (wanted.count_set_bits() > 0).then(|| self.columns.take(batch.cells, &wanted)).transpose()
    }

    pub(super) fn fill_from_workers(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let wanted =
            Selection { columns: &self.columns, rows: &|part, batch| self.wanted(part, batch), provenance: None };
        self.rows.fill_from_workers(&wanted, writer)
    }

    fn wanted(&self, part: usize, batch: usize) -> BooleanBuffer {
        let place = loads::Place::of(self.rows.table(), part, batch);
        match &self.files[place.file] {
            Share::All => self.rows.fate(part, batch).accepted,
            Share::Only(new) => loads::bits(new, place.first_row, place.rows),
        }
    }
}
