//! Keeps what was parsed: in memory up to a limit, and beyond it in a private, unlinked temporary file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use parking_lot::Mutex;

use crate::IoError;
use crate::raw::{NumberShape, Raw};

#[derive(Debug)]
pub(crate) struct Spool {
    memory_left: AtomicUsize,
    file: Mutex<Option<File>>,
}

/// A run of cells in a [`Spool`].
#[derive(Debug)]
pub(crate) enum Kept {
    InMemory(Raw),
    OnDisk { offset: u64, length: usize, numbers: Option<NumberShape> },
}

impl Spool {
    pub fn new(memory: usize) -> Self {
        Self { memory_left: AtomicUsize::new(memory), file: Mutex::new(None) }
    }

    pub fn is_in_memory(&self) -> bool {
        self.file.lock().is_none()
    }

    pub fn keep(&self, raw: Raw) -> Result<Kept, IoError> {
        let arrays = || std::iter::once(&raw.array).chain(&raw.scales);
        let size = arrays().map(|array| array.get_buffer_memory_size()).sum();
        if self.memory_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(size)).is_ok() {
            return Ok(Kept::InMemory(raw));
        }
        let (offset, length) = self.write(arrays()).map_err(failed)?;
        Ok(Kept::OnDisk { offset, length, numbers: raw.numbers })
    }

    pub fn fetch(&self, kept: &Kept) -> Result<Raw, IoError> {
        match *kept {
            Kept::InMemory(ref raw) => Ok(raw.clone()),
            Kept::OnDisk { offset, length, numbers } => {
                let batch = self.read(offset, length).map_err(failed)?;
                Ok(Raw { array: batch.column(0).clone(), scales: batch.columns().get(1).cloned(), numbers })
            }
        }
    }

    fn write<'a>(&self, arrays: impl Iterator<Item = &'a ArrayRef>) -> Result<(u64, usize), ArrowError> {
        let batch = RecordBatch::try_from_iter_with_nullable(arrays.map(|array| ("", array.clone(), true)))?;
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema())?;
        writer.write(&batch)?;
        let bytes = writer.into_inner()?;
        let mut file = self.file.lock();
        let file = match &mut *file {
            Some(file) => file,
            None => file.insert(tempfile::tempfile()?),
        };
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes)?;
        Ok((offset, bytes.len()))
    }

    fn read(&self, offset: u64, length: usize) -> Result<RecordBatch, ArrowError> {
        let mut bytes = vec![0; length];
        if let Some(file) = &mut *self.file.lock() {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut bytes)?;
        }
        let batch = StreamReader::try_new(bytes.as_slice(), None)?.next();
        batch.unwrap_or_else(|| Err(ArrowError::IpcError("it is cut short".into())))
    }
}

fn failed(error: ArrowError) -> IoError {
    let cause = format!("can't keep a large table in a temporary file here ({error}); TMPDIR names another folder");
    IoError::new(std::env::temp_dir().display(), cause)
}
