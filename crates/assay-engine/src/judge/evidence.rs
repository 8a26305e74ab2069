//! The values of failing rows, as they arrived.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray, UInt32Array, UInt64Array};
use assay_io::convert::to_text;

use super::units::{Evidence, Units};
use crate::MASK;
use crate::error::{Error, Result};
use crate::evaluate::{Evaluator, Program, Rows};
use crate::lookup::Probe;
use crate::table::{RowSet, TableColumn};

/// For each batch of a part, the units that some row fails, with those rows.
pub(crate) type Failing = Vec<Vec<(usize, RowSet)>>;

/// Some rows of one file that fail one check. Sensitive values are masked already.
#[derive(Debug, Clone)]
pub struct Violations {
    /// The check's place in its table's report.
    pub check: usize,
    /// The file's place in the table's sources. A whole-table verdict has no file and no rows.
    pub file: Option<usize>,
    /// Their places in the file, from 1.
    pub rows: UInt64Array,
    /// The columns of the table's `key`.
    pub key: Vec<(String, StringViewArray)>,
    /// The columns that the check reads.
    pub values: Vec<(String, StringViewArray)>,
    /// Each row's figure, or what differs.
    pub detail: Option<StringViewArray>,
}

/// A column that evidence shows.
pub(super) struct Witness {
    pub name: String,
    pub is_sensitive: bool,
    slot: usize,
}

impl Witness {
    pub fn new(column: &TableColumn, program: &mut Program) -> Self {
        Self { name: column.name().to_owned(), is_sensitive: column.info.sensitive, slot: program.slot(column.index) }
    }

    fn read(&self, batch: &Rows, places: &UInt32Array) -> Result<(String, StringViewArray)> {
        let cells = batch.cells(self.slot).ok_or_else(|| Error::rule("evidence was read without its rows"))?;
        let texts = owned(&cells.take(places).text());
        let texts = if self.is_sensitive { texts.iter().map(|text| text.map(|_| MASK)).collect() } else { texts };
        Ok((self.name.clone(), texts))
    }
}

/// A copy, so that a few values don't keep their whole batch alive.
fn owned(texts: &ArrayRef) -> StringViewArray {
    to_text(texts).as_string_view().gc()
}

impl Violations {
    pub(super) fn of_whole_table(check: usize) -> Self {
        Self { check, file: None, rows: Vec::<u64>::new().into(), key: Vec::new(), values: Vec::new(), detail: None }
    }

    pub(super) fn gather(
        units: &Units,
        evidence: &Evidence,
        part: usize,
        failed: &RowSet,
        evaluator: &mut Evaluator,
        batch: &Rows,
    ) -> Result<Self> {
        let places = failed.places(batch.count());
        let part = units.view.relation.table.parts()[part];
        let first = part.first_row_in_file + (batch.first_row() - part.first_row) + 1;
        let read =
            |witnesses: &[Witness]| witnesses.iter().map(|witness| witness.read(batch, &places)).collect::<Result<_>>();
        Ok(Self {
            check: evidence.check,
            file: Some(part.file),
            rows: UInt32Array::unary(&places, |place| first + u64::from(place)),
            key: read(&units.key)?,
            values: read(&evidence.columns)?,
            detail: evidence
                .detail
                .as_ref()
                .map(|detail| evaluator.evaluate(detail, &mut batch.take(&places)?))
                .transpose()?
                .as_ref()
                .map(owned),
        })
    }

    pub(super) fn memory_size(&self) -> usize {
        let texts = self.key.iter().chain(&self.values).map(|(_, texts)| texts).chain(&self.detail);
        self.rows.get_array_memory_size() + texts.map(Array::get_array_memory_size).sum::<usize>()
    }
}

impl Units {
    pub(super) fn evidence(&self, unit: usize) -> Option<&Evidence> {
        self.units.get(unit)?.as_ref().ok()?.evidence.as_ref()
    }

    /// The probes that reading the evidence of these units needs.
    pub fn detail_probes(&self, units: impl IntoIterator<Item = usize>) -> Vec<Arc<Probe>> {
        units.into_iter().filter_map(|unit| self.evidence(unit)).flat_map(|it| it.detail_probes.clone()).collect()
    }

    /// Reads a part again for its failing rows.
    pub fn read_evidence(&self, part: usize, failing: Failing) -> Box<dyn Iterator<Item = Result<Violations>> + '_> {
        let batches = match self.view.relation.read(part, self.program.columns()) {
            Ok(batches) => batches,
            Err(error) => return Box::new(std::iter::once(Err(error))),
        };
        let mut evaluator = Evaluator::new(self.program.clone());
        Box::new(batches.zip(failing).flat_map(move |(batch, failing)| {
            let rows = match batch {
                Ok(batch) => Rows::of(batch),
                Err(error) => return vec![Err(error)],
            };
            let gather = |(unit, failed): &(usize, RowSet)| {
                Some(Violations::gather(self, self.evidence(*unit)?, part, failed, &mut evaluator, &rows))
            };
            failing.iter().filter_map(gather).collect()
        }))
    }
}
