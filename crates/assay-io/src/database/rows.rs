//! From the rows that a server sends to kept columns.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

use arrow::array::{Array, ArrayRef, BinaryArray};
use arrow::compute::cast;
use arrow::datatypes::DataType;
use assay_model::ColumnType;

use super::{Described, binary};
use crate::convert::{convert, data_type};
use crate::error::quoted;
use crate::raw::Raw;
use crate::spool::Spool;
use crate::streamed::Fetched;
use crate::text::{PADDING, Packer, Piece, Profile, Span};
use crate::waiting::CANCELLED;
use crate::{BATCH_ROWS, MAX_ROW_BYTES};

const PART_ROWS: usize = 8 * BATCH_ROWS;
const PART_BYTES: usize = 16 << 20;

/// How a column's values arrive.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Text,
    Bytes,
    /// As text, and the database doesn't tell their type, or not all of it.
    Inferred,
    /// Likewise, but numbers are floats.
    InferredFloat,
    /// Likewise, but 0 and 1 are booleans.
    InferredBoolean,
    /// As the text of this type.
    Spelled(ColumnType),
    /// As the text of a 32-bit float.
    Single,
    /// In PostgreSQL's binary format.
    Binary(DataType),
}

impl Form {
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Text | Self::Inferred | Self::InferredFloat | Self::InferredBoolean => DataType::Utf8View,
            Self::Bytes => DataType::Binary,
            Self::Spelled(spelled) => data_type(*spelled),
            Self::Single => DataType::Float32,
            Self::Binary(data_type) => data_type.clone(),
        }
    }

    /// Whether the database's type has values that ours lacks, such as a decimal's NaN or the date 0000-00-00.
    pub fn may_misfit(&self) -> bool {
        use ColumnType::{Boolean, Date, Timestamp};
        matches!(self, Self::Spelled(Boolean | Date | Timestamp) | Self::Binary(DataType::Decimal128(..)))
    }
}

/// Some rows' values, one after another, and where each column has its own.
struct Rows {
    bytes: Vec<u8>,
    cells: Vec<Vec<Span>>,
    count: usize,
}

impl Rows {
    fn new(columns: usize) -> Self {
        Self { bytes: Vec::new(), cells: vec![Vec::new(); columns], count: 0 }
    }
}

/// Takes rows as they arrive, and hands them on a part at a time.
pub(crate) struct Gatherer<'a> {
    pub columns: &'a [&'a Described],
    pub is_cancelled: &'a dyn Fn() -> bool,
    /// The rows so far.
    pub progress: &'a Cell<u64>,
    rows: Rows,
    parts: SyncSender<Rows>,
}

impl Gatherer<'_> {
    #[inline]
    pub fn push(&mut self, column: usize, value: Option<&[u8]>) -> Result<(), String> {
        let span = match value {
            None => Span::NULL,
            Some(value) if self.rows.bytes.len() + value.len() > PART_BYTES + MAX_ROW_BYTES => {
                return Err(format!("a row is over the limit of {} MiB", MAX_ROW_BYTES >> 20));
            }
            Some(value) => Span { start: self.rows.bytes.len() as u32, length: value.len() as u32 },
        };
        self.rows.bytes.extend_from_slice(value.unwrap_or_default());
        self.rows.cells[column].push(span);
        Ok(())
    }

    #[inline]
    pub fn end_row(&mut self) -> Result<(), String> {
        self.rows.count += 1;
        self.progress.set(self.progress.get() + 1);
        if self.rows.count < PART_ROWS && self.rows.bytes.len() < PART_BYTES { Ok(()) } else { self.hand_on() }
    }

    fn hand_on(&mut self) -> Result<(), String> {
        let rows = std::mem::replace(&mut self.rows, Rows::new(self.columns.len()));
        if (self.is_cancelled)() || self.parts.send(rows).is_err() { Err(CANCELLED.into()) } else { Ok(()) }
    }
}

/// Keeps what `fetch` gathers. Another thread decodes it, so that the server needn't pause.
pub(super) fn collect(
    columns: &[&Described],
    spool: &Spool,
    is_cancelled: &dyn Fn() -> bool,
    fetch: impl FnOnce(&mut Gatherer) -> Result<(), String>,
) -> Result<Fetched, String> {
    let (parts, arrivals) = sync_channel::<Rows>(1);
    let keep = move || {
        let mut fetched = Fetched::default();
        for mut rows in arrivals {
            fetched.bytes += rows.bytes.len() as u64;
            rows.bytes.resize(rows.bytes.len() + PADDING, 0);
            let decoded = columns.iter().zip(&rows.cells).map(|(column, cells)| decode(column, &rows.bytes, cells));
            let (raws, profiles) = decoded.collect::<Result<_, String>>()?;
            let kept = spool.keep(raws).map_err(|error| error.to_string())?;
            fetched.pieces.push(Piece { rows: rows.count, kept, profiles });
        }
        Ok::<_, String>(fetched)
    };
    std::thread::scope(|scope| {
        let keeper = scope.spawn(keep);
        let progress = Cell::new(0);
        let mut gatherer =
            Gatherer { columns, is_cancelled, progress: &progress, rows: Rows::new(columns.len()), parts };
        let outcome = fetch(&mut gatherer).and_then(|()| gatherer.hand_on());
        drop(gatherer);
        // If the keeper gave up, that is why the fetch did.
        let fetched = keeper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        outcome.map(|()| fetched)
    })
}

fn decode(column: &Described, bytes: &[u8], cells: &[Span]) -> Result<(Raw, Profile), String> {
    let values = || cells.iter().map(|cell| (!cell.is_null()).then(|| cell.of(bytes)));
    let packed = || {
        if !values().flatten().all(|value| value.is_ascii() || simdutf8::basic::from_utf8(value).is_ok()) {
            return Err(format!("column {} holds bytes that are not UTF-8 text", quoted(&column.name)));
        }
        let mut packer = Packer::new(false);
        packer.push(bytes, cells);
        Ok(packer.finish())
    };
    let parsed = |to| {
        let raw = packed()?;
        let typed = raw.numbers_as(to).unwrap_or_else(|| convert(&raw.text(), to, None, false));
        Ok::<_, String>(Some(typed).filter(|typed| typed.null_count() == raw.array.logical_null_count()))
    };
    let array = match &column.form {
        Form::Inferred | Form::InferredFloat | Form::InferredBoolean => {
            let raw = packed()?;
            let mut profile = Profile::of(&raw, false);
            profile.respect_database(column.form == Form::InferredFloat);
            return Ok((raw, profile));
        }
        Form::Text => packed().map(|raw| match raw.array.data_type() {
            DataType::Utf8 | DataType::Dictionary(..) if raw.numbers.is_none() => Some(raw.array),
            _ => Some(raw.text()),
        })?,
        Form::Bytes => Some(Arc::new(values().collect::<BinaryArray>()) as ArrayRef),
        Form::Spelled(to) => parsed(*to)?,
        Form::Single => parsed(ColumnType::Float)?.and_then(|doubles| cast(&doubles, &DataType::Float32).ok()),
        Form::Binary(data_type) => binary::decode(data_type, bytes, cells),
    };
    let array = array.ok_or_else(|| {
        format!(
            "column {} holds a value that its type can't hold here, such as NaN in a decimal, 0000-00-00 in a date or 2 \
             in a boolean; declare its type under `columns`, and such rows will fail that check",
            quoted(&column.name)
        )
    })?;
    Ok((array.into(), Profile::default()))
}
