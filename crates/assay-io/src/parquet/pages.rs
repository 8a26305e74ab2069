//! Steps through the pages of a column that is not nested, giving its NULLs and its encoded values.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::{Buffer, NullBuffer};
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::hybrid::Hybrid;
use crate::files::Handle;

pub(super) fn damaged_page() -> ParquetError {
    ParquetError::General("a page is damaged, or holds text that is not UTF-8".into())
}

/// Takes a column's values as its pages give them. Each method gives `None` if they are damaged.
pub(super) trait Sink {
    fn set_dictionary(&mut self, plain: &Buffer, count: usize) -> Option<()>;
    /// Takes `count` values from the start of `plain`, and gives the bytes used.
    fn add_plain(&mut self, plain: &Buffer, count: usize) -> Option<usize>;
    fn add_keys(&mut self, keys: &mut Hybrid, count: usize) -> Option<()>;
}

pub(super) struct Pages {
    reader: SerializedPageReader<Handle>,
    is_optional: bool,
    rows_left: usize,
    levels: Option<Hybrid>,
    values: Values,
}

enum Values {
    Plain(Buffer),
    Keys(Hybrid),
}

impl Pages {
    /// Whether the chunk uses only the encodings that are read here.
    pub fn can_read(chunk: &ColumnChunkMetaData) -> bool {
        let is_optional = chunk.column_descr().max_def_level() > 0;
        let has_rle = chunk.encodings().any(|encoding| encoding == Encoding::RLE);
        chunk.encodings().next().is_some()
            && chunk.encodings().all(|encoding| match encoding {
                Encoding::PLAIN | Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY | Encoding::RLE => true,
                // parquet-mr lists it for the levels that a column doesn't have.
                #[allow(deprecated)]
                Encoding::BIT_PACKED => has_rle || !is_optional,
                _ => false,
            })
    }

    pub fn new(file: Handle, chunk: &ColumnChunkMetaData) -> Result<Self, ParquetError> {
        let reader = SerializedPageReader::new(file.into(), chunk, chunk.num_values() as usize, None)?;
        let is_optional = chunk.column_descr().max_def_level() > 0;
        Ok(Self { reader, is_optional, rows_left: 0, levels: None, values: Values::Plain(Buffer::default()) })
    }

    /// Steps over the whole pages among the first `rows` rows without reading them, and gives the rows that remain.
    pub fn skip_pages(&mut self, mut rows: usize, sink: &mut impl Sink) -> Result<usize, ParquetError> {
        while rows > 0 {
            let page = self.reader.peek_next_page()?.ok_or_else(damaged_page)?;
            match page.num_levels.filter(|&levels| levels <= rows) {
                _ if page.is_dict => self.next_page(sink)?,
                Some(levels) => {
                    self.reader.skip_next_page()?;
                    rows -= levels;
                }
                None => break,
            }
        }
        Ok(rows)
    }

    /// Gives `sink` the values of the next `rows` rows, and tells which rows have none.
    pub fn read(&mut self, mut rows: usize, sink: &mut impl Sink) -> Result<Option<NullBuffer>, ParquetError> {
        let mut valid = BooleanBufferBuilder::new(if self.is_optional { rows } else { 0 });
        let mut has_nulls = false;
        while rows > 0 {
            while self.rows_left == 0 {
                self.next_page(sink)?;
            }
            let taken = rows.min(self.rows_left);
            let count = self.levels.as_mut().map_or(Some(taken), |levels| levels.read_bits(taken, &mut valid));
            let count = count.ok_or_else(damaged_page)?;
            let added = match &mut self.values {
                _ if count == 0 => Some(()),
                Values::Plain(plain) => sink.add_plain(plain, count).map(|used| plain.advance(used)),
                Values::Keys(keys) => sink.add_keys(keys, count),
            };
            added.ok_or_else(damaged_page)?;
            has_nulls |= count < taken;
            self.rows_left -= taken;
            rows -= taken;
        }
        Ok(has_nulls.then(|| NullBuffer::new(valid.finish())))
    }

    fn next_page(&mut self, sink: &mut impl Sink) -> Result<(), ParquetError> {
        let page = self.reader.get_next_page()?.ok_or_else(damaged_page)?;
        self.start_page(&page, sink).ok_or_else(damaged_page)
    }

    fn start_page(&mut self, page: &Page, sink: &mut impl Sink) -> Option<()> {
        let bytes = Buffer::from(page.buffer().clone());
        let levels = match *page {
            Page::DictionaryPage { num_values, .. } => return sink.set_dictionary(&bytes, num_values as usize),
            Page::DataPage { .. } if !self.is_optional => 0..0,
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => {
                4..4 + u32::from_le_bytes(*bytes.first_chunk()?) as usize
            }
            Page::DataPage { .. } => return None,
            Page::DataPageV2 { rep_levels_byte_len: start, def_levels_byte_len: length, .. } => {
                start as usize..start as usize + length as usize
            }
        };
        let values = bytes.get(levels.end..)?;
        self.values = match (page.encoding(), values.first()) {
            (Encoding::PLAIN, _) => Values::Plain(bytes.slice(levels.end)),
            (Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY, Some(&width)) => {
                Values::Keys(Hybrid::new(bytes.slice(levels.end + 1), width)?)
            }
            (_, None) => Values::Plain(Buffer::default()),
            _ => return None,
        };
        self.levels = Hybrid::new(bytes.slice_with_length(levels.start, levels.len()), 1).filter(|_| self.is_optional);
        self.rows_left = page.num_values() as usize;
        Some(())
    }
}
