//! Keeps what was parsed: in memory up to a limit, and beyond it in a private, unlinked temporary file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::{Array, ArrayData, ArrayRef, RecordBatch, make_array};
use arrow::buffer::{Buffer, MutableBuffer};
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use parking_lot::Mutex;

use crate::IoError;
use crate::dense::bytes_in_use;
use crate::raw::{NumberShape, Raw};

#[derive(Debug)]
pub(crate) struct Spool {
    memory: usize,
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
        Self { memory, memory_left: AtomicUsize::new(memory), file: Mutex::new(None) }
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.memory - self.memory_left.load(Ordering::Relaxed)
    }

    pub fn is_in_memory(&self) -> bool {
        self.file.lock().is_none()
    }

    /// Keeps the columns of some rows, all in memory or all on disk.
    pub fn keep(&self, mut columns: Vec<Raw>) -> Result<Vec<Kept>, IoError> {
        let size = columns.iter().flat_map(Raw::arrays).map(|array| bytes_in_use(&array.to_data())).sum();
        if self.memory_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(size)).is_ok() {
            move_together(columns.iter_mut().map(|raw| &mut raw.array).collect());
            return Ok(columns.into_iter().map(Kept::InMemory).collect());
        }
        let on_disk = |raw: &Raw| {
            let (offset, length) = self.write(raw.arrays()).map_err(failed)?;
            Ok(Kept::OnDisk { offset, length, numbers: raw.numbers })
        };
        columns.iter().map(on_disk).collect()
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

/// Moves the arrays' values into one allocation. An allocation for each took a third more memory, in rounded sizes
/// and in huge pages that were half used.
fn move_together(arrays: Vec<&mut ArrayRef>) {
    let padded = |buffer: &Buffer| buffer.len().next_multiple_of(64);
    let parts: Vec<ArrayData> = arrays.iter().map(|array| array.to_data()).collect();
    let buffers = || parts.iter().flat_map(ArrayData::buffers);
    let mut block = MutableBuffer::with_capacity(buffers().map(padded).sum());
    for buffer in buffers() {
        block.extend_from_slice(buffer.as_slice());
        block.extend_zeros(padded(buffer) - buffer.len());
    }
    let mut rest = Buffer::from(block);
    let mut copy_of = |buffer: &Buffer| {
        let copy = rest.slice_with_length(0, buffer.len());
        rest.advance(padded(buffer));
        copy
    };
    for (array, data) in arrays.into_iter().zip(parts) {
        let copies = data.buffers().iter().map(&mut copy_of).collect();
        // SAFETY: each buffer is replaced by an aligned copy of itself.
        #[allow(unsafe_code)]
        let moved = unsafe { data.into_builder().buffers(copies).build_unchecked() };
        *array = make_array(moved);
    }
}

fn failed(error: ArrowError) -> IoError {
    let cause = format!("can't keep a large table in a temporary file here ({error}); TMPDIR names another folder");
    IoError::new(std::env::temp_dir().display(), cause)
}
