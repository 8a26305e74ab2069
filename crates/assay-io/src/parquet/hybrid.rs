//! Parquet's mix of repeated and bit-packed runs, which holds definition levels and dictionary keys.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::Buffer;
use arrow::util::bit_chunk_iterator::UnalignedBitChunk;

use crate::vector::vectorized;

/// Each method gives `None` if the data is damaged.
pub(super) struct Hybrid {
    data: Buffer,
    /// Bits in a value.
    width: usize,
    /// The offset of the next run's header.
    next_run: usize,
    run: Run,
    /// Values left in the current run.
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(u32),
    /// The next value's offset in bits.
    Packed(usize),
}

impl Hybrid {
    pub fn new(data: Buffer, width: u8) -> Option<Self> {
        (width <= 32).then_some(Self { data, width: width.into(), next_run: 0, run: Run::Repeated(0), left: 0 })
    }

    /// Adds `count` one-bit values to `bits`, and gives how many are set.
    pub fn read_bits(&mut self, mut count: usize, bits: &mut BooleanBufferBuilder) -> Option<usize> {
        let mut set = 0;
        while count > 0 {
            let (run, length) = self.take(count)?;
            match run {
                Run::Repeated(2..) => return None,
                Run::Repeated(bit) => {
                    bits.append_n(length, bit == 1);
                    set += length * bit as usize;
                }
                Run::Packed(start) => {
                    bits.append_packed_range(start..start + length, &self.data);
                    set += UnalignedBitChunk::new(&self.data, start, length).count_ones();
                }
            }
            count -= length;
        }
        Some(set)
    }

    /// Fills `values`.
    pub fn read(&mut self, mut values: &mut [u32]) -> Option<()> {
        while !values.is_empty() {
            let (run, length) = self.take(values.len())?;
            let filled = values.split_off_mut(..length)?;
            match run {
                Run::Repeated(value) => filled.fill(value),
                Run::Packed(start) => vectorized(
                    #[inline(always)]
                    || unpack(&self.data, start, self.width, filled),
                ),
            }
        }
        Some(())
    }

    /// The start of up to `wanted` values of one run, and their count.
    fn take(&mut self, wanted: usize) -> Option<(Run, usize)> {
        while self.left == 0 {
            self.start_run()?;
        }
        let (run, length) = (self.run, wanted.min(self.left));
        self.left -= length;
        if let Run::Packed(start) = &mut self.run {
            *start += length * self.width;
            // A writer may leave out the padding of the last group, so only the bits in use must be there.
            (*start <= self.data.len() * 8).then_some(())?;
        }
        Some((run, length))
    }

    fn start_run(&mut self) -> Option<()> {
        let rest = self.data.get(self.next_run..)?;
        let header_bytes = rest.iter().take(5).position(|&byte| byte < 0x80)? + 1;
        let header = rest[..header_bytes].iter().rfold(0, |header, &byte| header << 7 | usize::from(byte & 0x7f));
        self.next_run += header_bytes;
        if header & 1 == 1 {
            (self.run, self.left) = (Run::Packed(self.next_run * 8), (header >> 1) * 8);
            self.next_run += (header >> 1) * self.width;
        } else {
            let bytes = rest[header_bytes..].get(..self.width.div_ceil(8))?;
            let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
            (self.run, self.left) = (Run::Repeated(value), header >> 1);
            self.next_run += bytes.len();
        }
        Some(())
    }
}

/// Fills `values` from bit `start` of `data` on.
#[inline(always)]
fn unpack(data: &[u8], start: usize, width: usize, values: &mut [u32]) {
    let one = |place: usize| {
        let bit = start + place * width;
        let word = data[bit / 8..].iter().take(5).rfold(0, |word, &byte| word << 8 | u64::from(byte));
        (word >> (bit % 8) & ((1 << width) - 1)) as u32
    };
    // Singly up to a byte boundary, then in eights while whole words can be loaded, then singly again.
    let head = (0..values.len()).take_while(|place| !(start + place * width).is_multiple_of(8)).count();
    let (bytes, groups) = (&data[(start + head * width) / 8..], values[head..].as_chunks_mut().0);
    macro_rules! by_width {
        ($($width:literal)*) => {
            match width {
                $($width => unpack_groups::<$width>(bytes, groups),)*
                _ => 0,
            }
        };
    }
    let done = head + 8 * by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24);
    (0..head).chain(done..values.len()).for_each(|place| values[place] = one(place));
}

/// Gives the count of groups filled.
#[inline(always)]
fn unpack_groups<const WIDTH: usize>(bytes: &[u8], groups: &mut [[u32; 8]]) -> usize {
    let count = groups.len().min(bytes.len().saturating_sub(4) / WIDTH);
    for (place, group) in groups[..count].iter_mut().enumerate() {
        let bytes = &bytes[place * WIDTH..][..WIDTH + 4];
        *group = std::array::from_fn(|value| {
            let word = bytes[value * WIDTH / 8..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
            word >> (value * WIDTH % 8) & ((1 << WIDTH) - 1)
        });
    }
    count
}
