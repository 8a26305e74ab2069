//! Builds `Utf8View` arrays over text that stays where it is.
//!
//! Arrow's own builders branch on each string's length and check each string's UTF-8 separately, which costs more
//! than everything else done to a text column.

use std::hint::select_unpredictable;

use arrow::array::{Array, StringArray, StringViewArray};
use arrow::buffer::{Buffer, NullBuffer};

use crate::dense::{gather, spread};

const INLINE_BYTES: usize = 12;

/// Views into buffers. Every view is well formed and spans valid UTF-8: each way to add one sees to that.
#[derive(Default)]
pub(crate) struct Views {
    views: Vec<u128>,
    buffers: Vec<Buffer>,
}

impl Views {
    pub fn with_capacity(rows: usize) -> Self {
        Self { views: Vec::with_capacity(rows), buffers: Vec::new() }
    }

    /// The same strings, without a copy of their bytes.
    pub fn of(strings: &StringArray) -> StringViewArray {
        let (offsets, bytes) = (strings.value_offsets(), strings.value_data());
        let views = offsets.windows(2).map(|ends| view(bytes, ends[0] as usize, (ends[1] - ends[0]) as usize, 0));
        Self { views: views.collect(), buffers: vec![strings.values().clone()] }.finish(strings.nulls().cloned())
    }

    /// Adds `count` strings from the start of `buffer`, each after its length in four bytes. Gives the bytes used.
    /// If they are cut short or aren't UTF-8, it adds nothing and gives `None`.
    pub fn add_prefixed(&mut self, buffer: &Buffer, count: usize) -> Option<usize> {
        let bytes =
            Some(buffer.as_slice()).filter(|bytes| bytes.len() / 4 >= count && bytes.len() <= i32::MAX as usize)?;
        let (first, index) = (self.views.len(), self.buffers.len() as u32);
        let (mut at, mut lengths, mut is_whole) = (0, 0, true);
        self.views.extend((0..count).map(|_| {
            let length =
                bytes.get(at..).and_then(<[u8]>::first_chunk).map(|length| u32::from_le_bytes(*length) as usize);
            let Some(length) = length.filter(|&length| length <= bytes.len() - at - 4) else {
                is_whole = false;
                return 0;
            };
            lengths |= length;
            at += 4 + length;
            view(bytes, at - length, length, index)
        }));
        let is_utf8 = |bytes| simdutf8::basic::from_utf8(bytes).is_ok();
        let mut start = 0;
        let is_text = |view: &u128| {
            let length = *view as u32 as usize;
            start += 4 + length;
            is_utf8(&bytes[start - length..start])
        };
        // Lengths under 128 are ASCII themselves, so that one check of the whole run covers each string.
        if !is_whole || !(if lengths < 128 { is_utf8(&bytes[..at]) } else { self.views[first..].iter().all(is_text) }) {
            self.views.truncate(first);
            return None;
        }
        self.buffers.push(buffer.slice_with_length(0, at));
        Some(at)
    }

    /// Adds the `words` at `keys`; `None` if a key has no word.
    pub fn add_picked(&mut self, words: &StringViewArray, keys: &[u32]) -> Option<()> {
        let (first, earlier_buffers) = (self.views.len(), self.buffers.len() as u128);
        self.buffers.extend_from_slice(words.data_buffers());
        let found = gather(words.views(), keys, &mut self.views);
        if earlier_buffers > 0 {
            let long = self.views[first..].iter_mut().filter(|view| **view as u32 as usize > INLINE_BYTES);
            long.for_each(|view| *view += earlier_buffers << 64);
        }
        found
    }

    /// The array, with one view for each row that is not NULL spread over the rows.
    pub fn finish_spread(mut self, nulls: Option<NullBuffer>) -> StringViewArray {
        self.views = spread(self.views, nulls.as_ref());
        self.finish(nulls)
    }

    fn finish(self, nulls: Option<NullBuffer>) -> StringViewArray {
        assert!(nulls.as_ref().is_none_or(|nulls| nulls.len() == self.views.len()));
        if cfg!(debug_assertions) {
            return StringViewArray::new(self.views.into(), self.buffers, nulls);
        }
        // SAFETY: the invariant of this type is what `try_new` would check, and debug builds do check it.
        #[allow(unsafe_code)]
        unsafe {
            StringViewArray::new_unchecked(self.views.into(), self.buffers, nulls)
        }
    }
}

/// The view of `length` bytes at `start` of the buffer numbered `index`.
#[inline(always)]
fn view(bytes: &[u8], start: usize, length: usize, index: u32) -> u128 {
    let head: [u8; INLINE_BYTES] = bytes[start..].first_chunk().copied().unwrap_or_else(|| padded(&bytes[start..]));
    let prefix = u32::from_le_bytes([head[0], head[1], head[2], head[3]]);
    let rest = u64::from_le_bytes(*head.last_chunk().expect("it is longer"));
    let (prefix_mask, rest_mask) = MASKS[length.min(INLINE_BYTES)];
    let high = select_unpredictable(length <= INLINE_BYTES, rest & rest_mask, u64::from(index) | (start as u64) << 32);
    u128::from(length as u64 | u64::from(prefix & prefix_mask) << 32) | u128::from(high) << 64
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; INLINE_BYTES] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

/// For each length, the bits of the first four bytes and of the next eight that belong to the string.
static MASKS: [(u32, u64); INLINE_BYTES + 1] = {
    let mut masks = [(0, 0); INLINE_BYTES + 1];
    let mut length = 0;
    while length <= INLINE_BYTES {
        let bits = (1_u128 << (8 * length)) - 1;
        masks[length] = (bits as u32, (bits >> 32) as u64);
        length += 1;
    }
    masks
};
