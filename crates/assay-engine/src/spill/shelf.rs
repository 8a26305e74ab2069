//! Pieces of bytes, sorted into numbered slots.
//!
//! Their file has no name, so no other user can open it and no crash leaves it behind.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::error::{Error, Result};

/// A shelf that holds no more than this needs no file.
const BYTES_IN_MEMORY: usize = 64 << 10;

/// Takes a piece for a slot.
pub(crate) type Put<'a> = dyn Fn(usize, &[u8]) -> Result<()> + Sync + 'a;

#[derive(Default)]
pub(crate) struct Shelf(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    slots: HashMap<usize, Vec<(u64, Stored)>>,
    bytes: usize,
    file: Option<File>,
}

enum Stored {
    InMemory(Box<[u8]>),
    OnDisk { offset: u64, length: usize },
}

impl Shelf {
    pub fn put(&self, slot: usize, piece: &[u8]) -> Result<()> {
        self.put_ranked(slot, 0, piece)
    }

    /// Puts a piece that [`sort`](Self::sort) will order by its rank.
    pub fn put_ranked(&self, slot: usize, rank: u64, piece: &[u8]) -> Result<()> {
        let mut contents = self.0.lock();
        contents.bytes += piece.len();
        let stored = match contents.bytes {
            ..=BYTES_IN_MEMORY => Stored::InMemory(piece.into()),
            _ => contents.write(piece).map_err(failed)?,
        };
        contents.slots.entry(slot).or_default().push((rank, stored));
        Ok(())
    }

    /// The room that a slot's pieces take on disk is not given back.
    pub fn forget(&self, slot: usize) {
        self.0.lock().slots.remove(&slot);
    }

    pub fn sort(&mut self) {
        self.0.get_mut().slots.values_mut().for_each(|pieces| pieces.sort_by_key(|(rank, _)| *rank));
    }

    pub fn bytes(&self) -> usize {
        self.0.lock().bytes
    }

    /// The nth piece that was put in a slot.
    pub fn get(&self, slot: usize, nth: usize) -> Option<Result<Vec<u8>>> {
        let mut contents = self.0.lock();
        Some(match contents.slots.get(&slot)?.get(nth)?.1 {
            Stored::InMemory(ref piece) => Ok(piece.to_vec()),
            Stored::OnDisk { offset, length } => contents.read(offset, length).map_err(failed),
        })
    }

    /// A slot's pieces, in the order in which they were put.
    pub fn pieces(&self, slot: usize) -> impl Iterator<Item = Result<Vec<u8>>> + Send + '_ {
        (0..).map_while(move |nth| self.get(slot, nth))
    }
}

impl Contents {
    fn file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.file.insert(file))
    }

    fn write(&mut self, piece: &[u8]) -> io::Result<Stored> {
        let file = self.file()?;
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(piece)?;
        Ok(Stored::OnDisk { offset, length: piece.len() })
    }

    fn read(&mut self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let (file, mut piece) = (self.file()?, vec![0; length]);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut piece)?;
        Ok(piece)
    }
}

fn failed(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Io(format!(
        "can't spill to a temporary file in {} ({cause}); make room there, name another folder in TMPDIR, or raise \
         the memory limit",
        folder.display()
    ))
}

impl fmt::Debug for Shelf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a shelf of {} bytes", self.bytes())
    }
}
