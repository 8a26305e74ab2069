//! From a source to a table: counting its rows, and settling the types of the columns wanted.

use std::sync::Arc;

use arrow::datatypes::DataType;
use assay_model::SourceFile;

use crate::column::Column;
use crate::error::quoted;
use crate::source::{Family, Input, Reader, each_file};
use crate::spool::Spool;
use crate::table::{Content, Origin};
use crate::text::{Profile, Request};
use crate::unify::unify;
use crate::{IoError, Part, Source, Table};

/// How to load a source.
#[derive(Clone, Debug)]
pub struct LoadOptions {
    /// The bytes of parsed columns to keep in memory. The rest go to a private, unlinked temporary file.
    pub memory: usize,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { memory: 1 << 30 }
    }
}

/// A database sends far more slowly than a temporary file is written, so keeping more in memory saves little.
const STREAMED_MEMORY: usize = 256 << 20;

/// One file's parts with their counts of rows, and by slot what its text held.
struct Loaded {
    parts: Vec<(usize, Content)>,
    profiles: Vec<Profile>,
    bytes: u64,
    left_out: u64,
}

impl Source {
    /// Settles the types of `columns` (places among [`Self::names`]; there may be none) and counts the rows.
    ///
    /// Every format but Parquet is parsed once, here, on rayon's pool, and its wanted columns are kept.
    pub fn load(self, columns: &[usize], options: &LoadOptions) -> Result<Table, IoError> {
        let mut wanted = columns.to_vec();
        wanted.sort_unstable();
        wanted.dedup();
        let first_folder_column = self.names.len() - self.folder_values.len();
        let in_files = &wanted[..wanted.partition_point(|&index| index < first_folder_column)];
        let spool =
            Spool::new(options.memory.min(if self.streamed().is_some() { STREAMED_MEMORY } else { usize::MAX }));
        let loaded = each_file(&self.inputs, |input| self.load_file(input, in_files, &spool))?;

        let mut hints: Vec<String> =
            self.inputs.iter().flat_map(|input| input.reader.hints()).take(3).cloned().collect();
        let mut columns: Vec<_> = self.names.iter().map(|_| None).collect();
        for (slot, &index) in wanted.iter().enumerate() {
            let (mut column, origin) = match index.checked_sub(first_folder_column) {
                Some(level) => self.folder_column(index, level),
                // Its hints would be of options for files.
                None if self.streamed().is_some_and(|table| table.is_inferred(index)) => {
                    (self.text_column(index, slot, &loaded, &mut Vec::new()), Origin::Slot(slot))
                }
                None if self.family() == Family::Typed => (self.typed_column(index)?, Origin::Slot(slot)),
                None => (self.text_column(index, slot, &loaded, &mut hints), Origin::Slot(slot)),
            };
            column.postgres_type = self.streamed().and_then(|table| table.postgres_type(index));
            columns[index] = Some((Arc::new(column), origin));
        }

        let (mut files, mut parts, mut contents) = (Vec::new(), Vec::new(), Vec::new());
        let (mut first_row, left_out) = (0, loaded.iter().map(|file| file.left_out).sum());
        for (file, (input, loaded)) in self.inputs.iter().zip(loaded).enumerate() {
            let mut first_row_in_file = 0;
            for (rows, content) in loaded.parts.into_iter().filter(|&(rows, _)| rows > 0) {
                parts.push(Part { file, first_row_in_file, first_row, rows });
                contents.push(content);
                first_row_in_file += rows as u64;
                first_row += rows as u64;
            }
            let (path, modified) = (input.file.name.clone(), input.file.modified.and_then(timestamp));
            files.push(SourceFile::new(path, loaded.bytes, modified, first_row_in_file));
        }
        let is_text = self.family() != Family::Typed;
        let delta_version = self.streamed().and_then(|table| table.delta_version());
        let pinned = self.inputs.into_iter().map(|input| input.file).collect();
        Ok(Table {
            names: self.names,
            columns,
            files,
            pinned,
            parts,
            contents,
            spool,
            hints,
            is_text,
            left_out,
            delta_version,
        })
    }

    fn family(&self) -> Family {
        self.inputs[0].reader.family()
    }

    /// JSON's numbers have a point whatever the setting.
    fn decimal_comma(&self) -> bool {
        self.read.decimal == Some(',') && self.family() != Family::Json
    }

    fn load_file(&self, input: &Input, wanted: &[usize], spool: &Spool) -> Result<Loaded, IoError> {
        let columns: Vec<_> = wanted.iter().map(|&index| input.places.get(index).copied().flatten()).collect();
        let leaves: Vec<_> = columns.iter().flatten().copied().collect();
        let (decimal_comma, chunk_bytes) = (self.decimal_comma(), self.chunk_bytes);
        let request = Request { columns: &columns, nulls: &self.read.nulls, decimal_comma, spool, chunk_bytes };
        let (mut bytes, mut left_out) = (input.file.bytes, 0);
        let pieces = match &input.reader {
            Reader::Csv(file) => file.load(&request)?,
            Reader::Xlsx(sheet) => sheet.load(&request)?,
            Reader::Json(file) => file.load(&request)?,
            Reader::Arrow(file) => file.load(&leaves, spool)?,
            Reader::Given(rows) => rows.load(&leaves)?,
            Reader::Streamed(table) => {
                let fetched = table.load(&leaves, self.filter.as_ref(), spool)?;
                (bytes, left_out) = (fetched.bytes, fetched.left_out);
                fetched.pieces
            }
            Reader::Parquet(file) => {
                let parts =
                    file.slices(leaves.into())?.into_iter().map(|slice| (slice.rows.len(), Content::Parquet(slice)));
                return Ok(Loaded { parts: parts.collect(), profiles: Vec::new(), bytes, left_out });
            }
        };
        input.file.verify()?;
        let mut profiles = vec![Profile::default(); wanted.len()];
        for piece in &pieces {
            profiles.iter_mut().zip(&piece.profiles).for_each(|(profile, more)| profile.merge(more));
        }
        Ok(Loaded {
            parts: pieces.into_iter().map(|piece| (piece.rows, Content::Kept(piece.kept))).collect(),
            profiles,
            bytes,
            left_out,
        })
    }

    fn text_column(&self, index: usize, slot: usize, loaded: &[Loaded], hints: &mut Vec<String>) -> Column {
        let mut profile = Profile::default();
        loaded.iter().for_each(|file| profile.merge(&file.profiles[slot]));
        let settings = &self.settings[index];
        let column = Column::of_text(&self.names[index], settings, self.decimal_comma(), &profile);
        hints.extend(profile.hints(&column.info, settings.format.is_some()));
        // Spreadsheets that separate cells with semicolons are mostly those that write 1200 as 1.200.
        let has_semicolons = matches!(&self.inputs[0].reader, Reader::Csv(file) if file.delimiter == b';');
        if has_semicolons && self.read.decimal.is_none() && profile.may_have_thousands_points() {
            hints.push(format!(
                "column {} has three digits after a point, which were read as decimals and not as thousands; \
                 set read.decimal to say which mark the file uses",
                quoted(&column.info.name)
            ));
        }
        column
    }

    fn folder_column(&self, index: usize, level: usize) -> (Column, Origin) {
        let mut profile = Profile::default();
        let values = &self.folder_values[level];
        values.iter().flatten().for_each(|value| profile.add(value, 1, false));
        (Column::of_text(&self.names[index], &self.settings[index], false, &profile), Origin::Folder(values.clone()))
    }

    fn typed_column(&self, index: usize) -> Result<Column, IoError> {
        let (name, settings) = (&self.names[index], &self.settings[index]);
        let mut common = DataType::Null;
        let mut agree = true;
        // A file whose column is all NULL, with no type, takes the others' type.
        for input in &self.inputs {
            let own = input.places[index].map_or(&DataType::Null, |place| &input.reader.leaves()[place].data_type);
            if !is_possible(own) {
                let cause = format!("the file is damaged: column {} has the impossible type {own}", quoted(name));
                return Err(input.file.error(cause));
            }
            if common.is_null() {
                common = own.clone();
            } else if !own.is_null() && *own != common && settings.column_type.is_none() {
                agree = false;
                common = unify(&common, own).ok_or_else(|| {
                    input.file.error(format!(
                        "column {} is {own} here and {common} in the files before it; declare its type under `columns`",
                        quoted(name)
                    ))
                })?;
            }
        }
        Ok(Column::of_typed(name, settings, self.decimal_comma(), common, agree))
    }
}

/// The libraries take a decimal's precision and scale on trust.
fn is_possible(data_type: &DataType) -> bool {
    let (precision, scale, most) = match *data_type {
        DataType::Decimal32(precision, scale) => (precision, scale, 9),
        DataType::Decimal64(precision, scale) => (precision, scale, 18),
        DataType::Decimal128(precision, scale) => (precision, scale, 38),
        DataType::Decimal256(precision, scale) => (precision, scale, 76),
        _ => return true,
    };
    let (precision, scale) = (i16::from(precision), i16::from(scale));
    (1..=most).contains(&precision) && (precision - 76..=precision).contains(&scale)
}

fn timestamp(time: std::time::SystemTime) -> Option<chrono::DateTime<chrono::Utc>> {
    let since = time.duration_since(std::time::UNIX_EPOCH).ok()?;
    chrono::DateTime::from_timestamp(since.as_secs().try_into().ok()?, since.subsec_nanos())
}
