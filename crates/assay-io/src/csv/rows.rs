//! From a chunk's separators to its rows, and from those to packed columns.

use super::boundary::closing_quote;
use super::scan::Scanner;
use super::{CsvFile, is_line_end};
use crate::IoError;
use crate::text::{Chunk, Packer, Piece, Request, Span};

/// The text scanned at a time, which stays in the cache while each column is taken from it.
const WINDOW_BYTES: usize = 1 << 14;

const SETTLED_ROWS: usize = 512;

enum Fault {
    Width(usize),
    HeaderAgain,
    NeverClosed,
    ClosedMidCell,
}

/// Parses a chunk, which begins with the line end before its first row and lacks the one after its last.
pub(super) fn parse(file: &CsvFile, chunk: &mut Chunk, request: &Request) -> Result<Piece, IoError> {
    let length = chunk.buffer[..chunk.length].iter().rposition(|&byte| !is_line_end(byte)).map_or(0, |last| last + 1);
    chunk.buffer[length] = b'\n';
    let invalid = simdutf8::compat::from_utf8(&chunk.buffer[..length]).err().map(|error| error.valid_up_to());
    let mut window = Window::new(file);
    let mut packers = request.packers();
    let mut rows = 0;
    let mut parse_all = || {
        while window.scanner.position <= length {
            window.scanner.advance(&chunk.buffer[..=length], WINDOW_BYTES.max(file.names.len() << 8));
            window.find_rows(&mut chunk.buffer)?;
            if invalid.is_none() {
                window.pack(&chunk.buffer, request, &mut packers);
            }
            // By now each column has shown its form.
            if rows < SETTLED_ROWS && rows + window.rows.len() >= SETTLED_ROWS {
                packers.iter_mut().for_each(|packer| packer.reserve(length / window.scanner.position * 9 / 8));
            }
            rows += window.rows.len();
            window.discard_rows();
        }
        let open_cell = window.scanner.separators.as_slice().last().filter(|_| window.scanner.is_within_quotes());
        open_cell.map_or(Ok(()), |&before| Err((before as usize + 1, Fault::NeverClosed)))
    };
    match (parse_all(), invalid) {
        (Ok(()), None) => Piece::new(rows, packers, request),
        (Err((at, fault)), _) if invalid.is_none_or(|invalid| at < invalid) => {
            Err(file.text.error_at(chunk.offset + at as u64, describe(file, &fault)))
        }
        (_, invalid) => Err(file.text.not_utf8(chunk.offset + invalid.unwrap_or(0) as u64)),
    }
}

fn describe(file: &CsvFile, fault: &Fault) -> String {
    match *fault {
        Fault::Width(cells) => {
            let advice = match file.likely_skip {
                Some(skip) => format!("if the file starts with a title, set `read.skip: {skip}`"),
                None => format!(
                    "{}. If the header was misread, set `read.delimiter` (now {:?}) or `read.skip`",
                    if cells > file.names.len() { "a cell that holds the delimiter needs quotes" } else { "mend or remove it" },
                    char::from(file.delimiter)
                ),
            };
            format!("the row has {} where the header has {}; {advice}", assay_model::counted(cells as u64, "cell"), file.names.len())
        }
        Fault::HeaderAgain => "the header is repeated here; remove it, or list the joined files with a glob".into(),
        Fault::NeverClosed => "a quote opens a cell here and is never closed".into(),
        Fault::ClosedMidCell => {
            "a quote opens a cell here and is not closed before a later line's quote; a quote within a cell is written twice"
                .into()
        }
    }
}

/// The complete rows among what has been scanned.
struct Window<'a> {
    file: &'a CsvFile,
    scanner: Scanner,
    /// For each row, the place among the separators of the one before its first cell.
    rows: Vec<u32>,
    /// The separators before the last line end.
    consumed: usize,
    /// Column, row and true text of the cells that have more than a quote at each end to remove. Sorted.
    mended: Vec<(usize, usize, Span)>,
    cells: Vec<Span>,
}

impl<'a> Window<'a> {
    fn new(file: &'a CsvFile) -> Self {
        let scanner = Scanner::new(file.delimiter);
        Self { file, scanner, rows: Vec::new(), consumed: 0, mended: Vec::new(), cells: Vec::new() }
    }

    fn find_rows(&mut self, text: &mut [u8]) -> Result<(), (usize, Fault)> {
        let (separators, width) = (self.scanner.separators.as_slice(), self.file.names.len());
        let mut before = 0;
        let mut fault = None;
        for &end in self.scanner.line_ends.as_slice() {
            let start = separators[before] as usize + 1;
            let line = &text[start..end as usize];
            if line.is_empty() && (width > 1 || text[start - 1..=start] == *b"\r\n") {
                before += 1;
            } else if separators.get(before + width) != Some(&end) {
                let cells = separators[before..].partition_point(|&separator| separator < end);
                before += cells;
                if cells > 1 || !line.trim_ascii().is_empty() {
                    fault = Some((start, Fault::Width(cells)));
                    break;
                }
            } else if width > 1 && is_header(line, &self.file.header) {
                fault = Some((start, Fault::HeaderAgain));
                break;
            } else {
                self.rows.push(before as u32);
                before += width;
            }
        }
        self.consumed = before;
        // A stray quote comes first, since it is the cause of any wrong width that follows.
        self.mend_cells(text)?;
        fault.map_or(Ok(()), Err)
    }

    fn mend_cells(&mut self, text: &mut [u8]) -> Result<(), (usize, Fault)> {
        let (separators, oddities) = (self.scanner.separators.as_slice(), self.scanner.oddities.as_slice());
        let oddities = &oddities[..oddities.partition_point(|&at| at < separators[self.consumed])];
        let mut done_to = 0;
        for &at in oddities {
            if at < done_to {
                continue;
            }
            let before = separators.partition_point(|&separator| separator < at) - 1;
            let start = separators[before] as usize + 1;
            done_to = separators[before + 1];
            let length = unquote(&mut text[start..done_to as usize]).ok_or((start, Fault::ClosedMidCell))?;
            if let Some(row) = self.rows.partition_point(|&first| first as usize <= before).checked_sub(1) {
                let span = Span { start: start as u32, length: length as u32 };
                self.mended.push((before - self.rows[row] as usize, row, span));
            }
        }
        self.scanner.oddities.remove_first(oddities.len());
        self.mended.sort_unstable_by_key(|&(column, ..)| column);
        Ok(())
    }

    fn pack(&mut self, text: &[u8], request: &Request, packers: &mut [Packer]) {
        for (packer, &column) in packers.iter_mut().zip(request.columns.iter().flatten()) {
            let separators = self.scanner.separators.as_slice().get(column..).unwrap_or_default();
            self.cells.clear();
            self.cells.extend(self.rows.iter().map(|&first| {
                let around = &separators[first as usize..first as usize + 2];
                let (start, end) = (around[0] + 1, around[1]);
                let quoted = u32::from(text[start as usize] == b'"');
                let length = (end - start).wrapping_sub(2 * quoted);
                Span { start: start + quoted, length: if length == 0 { Span::NULL.length } else { length } }
            }));
            let mended = &self.mended[self.mended.partition_point(|&(other, ..)| other < column)..];
            for &(_, row, span) in mended.iter().take_while(|&&(other, ..)| other == column) {
                self.cells[row] = span;
            }
            if !request.nulls.is_empty() {
                let listed = self.cells.iter_mut().filter(|cell| !cell.is_null() && request.means_null(cell.of(text)));
                listed.for_each(|cell| *cell = Span::NULL);
            }
            packer.push(text, &self.cells);
        }
    }

    fn discard_rows(&mut self) {
        let lines = self.scanner.line_ends.as_slice().len();
        self.scanner.line_ends.remove_first(lines);
        self.scanner.separators.remove_first(self.consumed);
        self.rows.clear();
        self.mended.clear();
    }
}

#[inline]
fn is_header(line: &[u8], header: &[u8]) -> bool {
    match line.first() {
        Some(0xef) => line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line) == header,
        first => first == header.first() && line == header,
    }
}

/// Rewrites a quoted cell in place as its text, and gives that text's length.
///
/// A cell that goes on after its closing quote, such as `"Big" Joe`, was never quoted, and stays as it is. But if a
/// line end lies between those quotes, they are strays that have swallowed rows, and there is no answer.
fn unquote(cell: &mut [u8]) -> Option<usize> {
    let closing = closing_quote(cell, 0)?;
    if closing + 1 < cell.len() {
        return (!cell.iter().any(|&byte| is_line_end(byte))).then_some(cell.len());
    }
    let (mut from, mut length) = (1, 0);
    while from < closing {
        let byte = cell[from];
        cell[length] = byte;
        from += if byte == b'"' { 2 } else { 1 };
        length += 1;
    }
    Some(length)
}
