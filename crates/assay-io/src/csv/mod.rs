//! CSV and TSV.
//!
//! Quoting is RFC 4180's, and a quote that doesn't begin a cell is an ordinary character. Rows end at LF, CRLF or CR.

mod boundary;
mod header;
mod rows;
mod scan;
mod sniff;

pub(crate) use header::CsvFile;

use crate::IoError;
use crate::text::{Chunking, Piece, Request};

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl CsvFile {
    pub fn load(&self, request: &Request) -> Result<Vec<Piece>, IoError> {
        // Wider tables get larger chunks, so that a part still holds some batches' worth of rows.
        let chunk_bytes = request.chunk_bytes.unwrap_or((self.names.len() << 18).clamp(1 << 20, 1 << 25));
        let cut = |text: &[u8]| boundary::last_row_end(text, self.delimiter);
        Chunking { text: &self.text, start: self.header_end, chunk_bytes, cut: &cut }
            .parse(|chunk| rows::parse(self, chunk, request))
    }
}
