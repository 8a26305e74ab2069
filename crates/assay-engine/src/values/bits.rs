//! A test of many values, as one bit for each.

use arrow::buffer::BooleanBuffer;
use assay_io::vectorized;

/// Packs one bit for each value. Going through bytes lets the compiler use vector instructions.
#[inline(always)]
pub(crate) fn bits<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> BooleanBuffer {
    let (blocks, rest) = values.as_chunks::<64>();
    let mut words = vec![0; blocks.len() + 1];
    vectorized(
        #[inline(always)]
        || {
            for (word, block) in words.iter_mut().zip(blocks) {
                *word = pack(block, &test);
            }
        },
    );
    words[blocks.len()] = pack(rest, &test);
    BooleanBuffer::new(words.into(), 0, values.len())
}

#[inline(always)]
fn pack<T: Copy>(block: &[T], test: &impl Fn(T) -> bool) -> u64 {
    let mut bytes = [0u8; 64];
    bytes.iter_mut().zip(block).for_each(|(byte, &value)| *byte = test(value).into());
    // The product gathers the low bit of each of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let eights = bytes.as_chunks::<8>().0.iter().enumerate();
    eights.fold(0, |word, (place, eight)| word | gather(eight) << (place * 8)).to_le()
}
