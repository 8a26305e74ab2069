//! Parses a stream of text on all cores.
//!
//! Workers take turns to read the next chunk, cut it after its last whole row, and parse it while others read. Every
//! cut is a true boundary between rows, so the rows and the first error are those of a sequential parser.

use std::io::{self, Read};

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::files::TextFile;
use crate::{IoError, MAX_ROW_BYTES};

/// Spare bytes after any text that is packed, so that a cell can be loaded in whole words.
pub(crate) const PADDING: usize = 128;

/// Whole rows of text.
#[derive(Default)]
pub(crate) struct Chunk {
    /// The text, and then at least [`PADDING`] bytes of no meaning.
    pub buffer: Vec<u8>,
    pub length: usize,
    /// Its place in the file's text.
    pub offset: u64,
    pub is_last: bool,
}

/// How to divide one file.
pub(crate) struct Chunking<'a> {
    pub text: &'a TextFile,
    /// Where the rows begin.
    pub start: u64,
    pub chunk_bytes: usize,
    /// The last boundary between rows, after the start of text that begins at one.
    pub cut: &'a (dyn Fn(&[u8]) -> Option<usize> + Sync),
}

struct Feed {
    /// `None` once it has ended, or a worker has failed.
    reader: Option<Box<dyn Read + Send>>,
    /// The start of a row that the last chunk did not complete.
    carried: Vec<u8>,
    offset: u64,
}

impl Chunking<'_> {
    /// What `parse` makes of each chunk, in the file's order.
    pub fn parse<T: Send>(&self, parse: impl Fn(&mut Chunk) -> Result<T, IoError> + Sync) -> Result<Vec<T>, IoError> {
        let mut reader = self.text.open()?;
        io::copy(&mut reader.by_ref().take(self.start), &mut io::sink())
            .map_err(|error| self.text.read_error(&error))?;
        let feed = Mutex::new(Feed { reader: Some(reader), carried: Vec::new(), offset: self.start });
        let work = |_| {
            let (mut chunk, mut results) = (Chunk::default(), Vec::new());
            loop {
                let Some(filled) = self.fill(&mut feed.lock(), &mut chunk) else { return results };
                let result = filled.and_then(|()| parse(&mut chunk));
                if result.is_err() {
                    feed.lock().reader = None;
                }
                results.push((chunk.offset, result));
            }
        };
        let mut results: Vec<_> = match self.text.size_hint() / self.chunk_bytes {
            0 => work(0),
            chunks => (0..rayon::current_num_threads().min(chunks + 1)).into_par_iter().flat_map_iter(work).collect(),
        };
        results.sort_by_key(|(offset, _)| *offset);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn fill(&self, feed: &mut Feed, chunk: &mut Chunk) -> Option<Result<(), IoError>> {
        let mut reader = feed.reader.take()?;
        let mut filled = feed.carried.len();
        let mut wanted = self.chunk_bytes.min(self.text.size_hint().saturating_add(1)).max(filled * 2);
        chunk.offset = feed.offset;
        grow(&mut chunk.buffer, wanted);
        chunk.buffer[..filled].copy_from_slice(&feed.carried);
        loop {
            while filled < wanted {
                match reader.read(&mut chunk.buffer[filled..wanted]) {
                    Ok(0) => {
                        (chunk.length, chunk.is_last) = (filled, true);
                        return Some(Ok(()));
                    }
                    Ok(read) => filled += read,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Some(Err(self.text.read_error(&error))),
                }
            }
            let text = &chunk.buffer[..filled];
            if let Some(length) = (filled >= self.chunk_bytes).then(|| (self.cut)(text)).flatten() {
                *feed = Feed {
                    reader: Some(reader),
                    carried: text[length..].to_vec(),
                    offset: feed.offset + length as u64,
                };
                (chunk.length, chunk.is_last) = (length, false);
                return Some(Ok(()));
            }
            if filled > MAX_ROW_BYTES {
                let blank = text.len() - text.trim_ascii_start().len();
                let cause =
                    format!("the row is over the limit of {} MiB; is a quote never closed?", MAX_ROW_BYTES >> 20);
                return Some(Err(self.text.error_at(feed.offset + blank as u64, cause)));
            }
            wanted = (wanted * 2).min(MAX_ROW_BYTES + 1);
            grow(&mut chunk.buffer, wanted);
        }
    }
}

fn grow(buffer: &mut Vec<u8>, text_bytes: usize) {
    if buffer.len() < text_bytes + PADDING {
        buffer.resize(text_bytes + PADDING, 0);
    }
}
