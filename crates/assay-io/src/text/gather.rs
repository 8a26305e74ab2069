//! Collects cells that arrive row by row, from JSON and workbooks, for packing column by column.

use super::{PADDING, Packer, Piece, Request, Span};
use crate::{BATCH_ROWS, IoError};

/// A block of rows is packed at this many rows or bytes, while it is still in the cache.
const BLOCK_ROWS: usize = 512;
const BLOCK_BYTES: usize = 1 << 20;
/// A piece ends at this many cells or bytes, so that a wide, sparse table can go to disk as it is read.
const PIECE_CELLS: usize = 1 << 23;
const PIECE_BYTES: usize = 1 << 26;

pub(crate) struct Gatherer<'a> {
    request: &'a Request<'a>,
    text: Vec<u8>,
    /// By slot; a column's list stops at its last value.
    cells: Vec<Vec<Span>>,
    block_rows: usize,
    packers: Vec<Packer>,
    piece_rows: usize,
    piece_bytes: usize,
    pieces: Vec<Piece>,
}

impl<'a> Gatherer<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self {
            request,
            text: Vec::new(),
            cells: vec![Vec::new(); request.columns.len()],
            block_rows: 0,
            packers: request.packers(),
            piece_rows: 0,
            piece_bytes: 0,
            pieces: Vec::new(),
        }
    }

    /// Sets a cell of the current row; the others are NULL. Says whether it counts as a value.
    pub fn set(&mut self, slot: usize, cell: &str) -> bool {
        let is_value = !self.request.means_null(cell.as_bytes());
        if is_value {
            self.cells[slot].resize(self.block_rows, Span::NULL);
            self.cells[slot].push(Span::append(&mut self.text, cell));
        }
        is_value
    }

    pub fn end_row(&mut self) -> Result<(), IoError> {
        self.block_rows += 1;
        if self.block_rows < BLOCK_ROWS && self.text.len() < BLOCK_BYTES {
            return Ok(());
        }
        self.pack_block();
        let is_full = self.piece_rows >= 8 * BATCH_ROWS
            || self.piece_rows * self.packers.len() >= PIECE_CELLS
            || self.piece_bytes >= PIECE_BYTES;
        if is_full { self.end_piece() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<Vec<Piece>, IoError> {
        self.pack_block();
        self.end_piece()?;
        Ok(self.pieces)
    }

    fn pack_block(&mut self) {
        self.piece_bytes += self.text.len();
        self.text.resize(self.text.len() + PADDING, 0);
        for (packer, cells) in self.packers.iter_mut().zip(&mut self.cells) {
            cells.resize(self.block_rows, Span::NULL);
            packer.push(&self.text, cells);
            cells.clear();
        }
        self.text.clear();
        self.piece_rows += std::mem::take(&mut self.block_rows);
    }

    fn end_piece(&mut self) -> Result<(), IoError> {
        let packers = std::mem::replace(&mut self.packers, self.request.packers());
        self.pieces.push(Piece::new(std::mem::take(&mut self.piece_rows), packers, self.request)?);
        self.piece_bytes = 0;
        Ok(())
    }
}
