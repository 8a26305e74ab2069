//! DataFusion's spill files, as slots of a shelf. Its own have names, and outlive a crash.

use std::io::{self, BufWriter, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use datafusion::error::Result;
use datafusion::execution::{SpillFile, SpillWriter, TempFileFactory};
use futures::Stream;

use super::Shelf;

const PIECE_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct PlanFiles {
    shelf: Arc<Shelf>,
    count: AtomicUsize,
}

#[derive(Clone)]
struct Slot(Arc<Held>);

struct Held {
    shelf: Arc<Shelf>,
    number: usize,
    bytes: AtomicU64,
}

/// There may be a file for every batch.
impl Drop for Held {
    fn drop(&mut self) {
        self.shelf.forget(self.number);
    }
}

struct Writer(BufWriter<Slot>);

impl TempFileFactory for PlanFiles {
    fn create_temp_file(&self, _: &str) -> Result<Arc<dyn SpillFile>> {
        let held = Held { shelf: self.shelf.clone(), number: self.count.fetch_add(1, Relaxed), bytes: 0.into() };
        Ok(Arc::new(Slot(held.into())))
    }
}

impl SpillFile for Slot {
    fn size(&self) -> Option<u64> {
        Some(self.0.bytes.load(Relaxed))
    }

    fn read_stream(&self) -> Result<Pin<Box<dyn Stream<Item = Result<Bytes>> + Send>>> {
        let held = self.0.clone();
        let pieces = (0..).map_while(move |nth| held.shelf.get(held.number, nth));
        Ok(Box::pin(futures::stream::iter(pieces.map(|piece| Ok(piece?.into())))))
    }

    fn open_writer(&self) -> Result<Box<dyn SpillWriter>> {
        Ok(Box::new(Writer(BufWriter::with_capacity(PIECE_BYTES, self.clone()))))
    }
}

impl Write for Slot {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        self.0.shelf.put(self.0.number, piece).map_err(io::Error::other)?;
        self.0.bytes.fetch_add(piece.len() as u64, Relaxed);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl SpillWriter for Writer {
    fn finish(&mut self) -> Result<()> {
        Ok(self.flush()?)
    }
}
