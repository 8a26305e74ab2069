//! Checks an Arrow file's framing before the library reads it.
//!
//! The library allocates whatever a length claims, which aborts the process if it is absurd, and it takes a stream
//! that was cut between two batches for a shorter table.

use std::io::Read;

use arrow::ipc::{root_as_footer, root_as_message};

use crate::files::Handle;

/// zstd's best ratio, which is above LZ4's.
const MAX_RATIO: u64 = 1 << 15;
const MAX_BUFFER_BYTES: u64 = 1 << 32;
/// Stands before each message's length, except in files from before Arrow 0.15.
const CONTINUATION: i32 = -1;

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    File,
    Stream,
}

/// The layout, if every length lies within the file and a stream ends with its marker.
pub(super) fn verify(file: &Handle) -> Option<Layout> {
    if bytes(file, 0, 6)? == b"ARROW1" {
        let footer_end = file.length().checked_sub(10)?;
        let length = u64::try_from(i32::from_le_bytes(word(file, footer_end)?)).ok()?;
        let footer = bytes(file, footer_end.checked_sub(length)?, length)?;
        let footer = root_as_footer(&footer).ok()?;
        for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
            let (start, body) = (u64::try_from(block.offset()).ok()?, u64::try_from(block.bodyLength()).ok()?);
            let body_start = start.checked_add(block.metaDataLength().try_into().ok()?)?;
            (body_start.checked_add(body)? <= footer_end).then_some(())?;
            verify_message(file, &header(file, start)?.0, body_start)?;
        }
        return Some(Layout::File);
    }
    let mut start = 0;
    loop {
        match header(file, start)? {
            (message, end) if message.is_empty() => return (end == file.length()).then_some(Layout::Stream),
            (message, end) => start = end.checked_add(verify_message(file, &message, end)?)?,
        }
    }
}

/// The header of the message at `start`, and where it ends.
fn header(file: &Handle, start: u64) -> Option<(Vec<u8>, u64)> {
    let (length, start) = match i32::from_le_bytes(word(file, start)?) {
        CONTINUATION => (i32::from_le_bytes(word(file, start + 4)?), start + 8),
        length => (length, start + 4),
    };
    let length = u64::try_from(length).ok()?;
    Some((bytes(file, start, length)?, start + length))
}

/// Gives the length of the message's body.
fn verify_message(file: &Handle, header: &[u8], body_start: u64) -> Option<u64> {
    let message = root_as_message(header).ok()?;
    let batch = message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data());
    let compressed = batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
    for buffer in compressed.into_iter().flatten().filter(|buffer| buffer.length() > 0) {
        let claimed = i64::from_le_bytes(word(file, body_start.checked_add_signed(buffer.offset())?)?);
        let possible = (buffer.length() as u64).saturating_mul(MAX_RATIO).min(MAX_BUFFER_BYTES);
        (claimed <= possible as i64).then_some(())?;
    }
    message.bodyLength().try_into().ok()
}

fn word<const SIZE: usize>(file: &Handle, start: u64) -> Option<[u8; SIZE]> {
    bytes(file, start, SIZE as u64)?.try_into().ok()
}

fn bytes(file: &Handle, start: u64, length: u64) -> Option<Vec<u8>> {
    (start.checked_add(length)? <= file.length()).then_some(())?;
    let mut bytes = vec![0; length as usize];
    file.at(start).read_exact(&mut bytes).ok().map(|()| bytes)
}
