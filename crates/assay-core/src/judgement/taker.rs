//! A judged table's accepted or rejected rows, batch by batch.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, RecordBatch};
use arrow::compute::{FilterBuilder, cast};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::error::ArrowError;
use assay_engine::records::rejected;
use assay_engine::{Control, JudgedRows};
use assay_io::Cells;
use assay_model::TableReport;

use super::Side;
use crate::Error;
use crate::error::unreadable;

/// One column of a table on its way out.
struct Outgoing {
    source: usize,
    field: Field,
    as_text: bool,
    is_masked: bool,
}

pub(super) struct Taker<'a> {
    rows: &'a JudgedRows,
    side: Side,
    columns: Vec<Outgoing>,
    pub schema: SchemaRef,
    checks: Vec<String>,
}

impl<'a> Taker<'a> {
    pub fn new(table: &TableReport, rows: &'a JudgedRows, side: Side) -> Self {
        let data = rows.table();
        let outgoing = |source| {
            let (info, own) = (data.column(source)?, data.original_type(source)?);
            let is_masked = info.sensitive && side == Side::Rejected { mask_sensitive: true };
            let as_text = side != Side::Accepted && (is_masked || info.inferred || info.declared.is_some());
            // Much of PyArrow can't compute with views.
            let data_type = match own {
                _ if as_text => DataType::Utf8,
                DataType::Utf8View => DataType::Utf8,
                DataType::Dictionary(..) => DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()),
                _ => own.clone(),
            };
            let field = Field::new(&info.name, data_type, true);
            (side == Side::Accepted || rejected::is_data(&info.name)).then_some(Outgoing {
                source,
                field,
                as_text,
                is_masked,
            })
        };
        let columns: Vec<_> = (0..data.names().len()).filter_map(outgoing).collect();
        let mut fields: Vec<_> = columns.iter().map(|column| column.field.clone()).collect();
        if side != Side::Accepted {
            let added = [rejected::CHECKS, rejected::FILE].map(|name| Field::new(name, DataType::Utf8, true));
            fields.extend(added.into_iter().chain([Field::new(rejected::ROW, DataType::Int64, true)]));
        }
        Self { rows, side, columns, schema: Arc::new(Schema::new(fields)), checks: rejected::check_names(table) }
    }

    pub fn part(&self, part: usize, control: &Control) -> Result<Vec<RecordBatch>, Error> {
        let sources: Vec<_> = self.columns.iter().map(|column| column.source).collect();
        let mut batches = Vec::new();
        for (index, cells) in self.rows.table().read(part, &sources).map_err(unreadable)?.enumerate() {
            if control.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let batch = self.batch(part, index, &cells.map_err(unreadable)?);
            // Arrow's own message may quote a value.
            batches.extend(batch.map_err(|_| Error::Io("the rows can't be put in Arrow's form".into()))?);
        }
        Ok(batches)
    }

    fn batch(&self, part: usize, index: usize, cells: &[Cells]) -> Result<Option<RecordBatch>, ArrowError> {
        let fate = self.rows.fate(part, index);
        let wanted = if self.side == Side::Accepted { fate.accepted } else { fate.rejected };
        if wanted.count_set_bits() == 0 {
            return Ok(None);
        }
        let filter = FilterBuilder::new(&BooleanArray::new(wanted.clone(), None)).optimize().build();
        let take = |(column, cells): (&Outgoing, &Cells)| {
            let values = filter.filter(&if column.as_text { cells.text() } else { cells.original() })?;
            if column.is_masked { Ok(rejected::masked(&values)) } else { cast(&values, column.field.data_type()) }
        };
        let mut columns = self.columns.iter().zip(cells).map(take).collect::<Result<Vec<ArrayRef>, _>>()?;
        if self.side != Side::Accepted {
            let table = self.rows.table();
            columns.extend([
                rejected::broken_checks(&self.checks, &self.rows.failures(part, index), &wanted),
                rejected::repeated(&table.files()[table.parts()[part].file].path, &wanted),
                rejected::places(table, part, index, &wanted),
            ]);
        }
        RecordBatch::try_new(self.schema.clone(), columns).map(Some)
    }
}
