//! Finds the separators that lie outside quotes, 64 bytes at a time, with a bit for each byte.

const BLOCK: usize = 64;

/// Ascending places in a chunk.
#[derive(Default)]
pub(super) struct Places {
    /// Longer than `count`, so that places can be written in whole groups.
    buffer: Vec<u32>,
    count: usize,
}

impl Places {
    pub fn as_slice(&self) -> &[u32] {
        &self.buffer[..self.count]
    }

    pub fn remove_first(&mut self, count: usize) {
        self.buffer.copy_within(count..self.count, 0);
        self.count -= count;
    }

    /// Adds the places of `bits`. It writes `GROUP` at a time, needed or not: a branch for each would be mispredicted.
    #[inline(always)]
    fn add<const GROUP: usize>(&mut self, base: usize, mut bits: u64) {
        if self.buffer.len() < self.count + BLOCK {
            self.buffer.resize(2 * self.count + BLOCK, 0);
        }
        let groups = self.buffer[self.count..self.count + BLOCK].as_chunks_mut::<GROUP>().0;
        self.count += bits.count_ones() as usize;
        for group in groups {
            for place in group {
                *place = base as u32 + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }
}

/// Which bytes of a block are what.
struct Masks {
    delimiters: u64,
    line_ends: u64,
    quotes: u64,
}

pub(super) struct Scanner {
    delimiter: u8,
    /// The next byte to scan.
    pub position: usize,
    /// Delimiters and line ends.
    pub separators: Places,
    pub line_ends: Places,
    /// What follows a closing quote, where that is not a separator: a doubled quote's second half, or stray text.
    pub oddities: Places,
    /// All ones within quotes.
    quoted: u64,
    /// 1 if the last byte scanned was a separator; likewise a closing quote.
    after_separator: u64,
    after_closing: u64,
}

impl Scanner {
    /// For text whose first byte is a line end.
    pub fn new(delimiter: u8) -> Self {
        let (separators, line_ends, oddities) =
            (Places { buffer: vec![0], count: 1 }, Places::default(), Places::default());
        Self {
            delimiter,
            position: 1,
            separators,
            line_ends,
            oddities,
            quoted: 0,
            after_separator: 1,
            after_closing: 0,
        }
    }

    pub fn is_within_quotes(&self) -> bool {
        self.quoted != 0
    }

    /// Scans about `bytes` more of `text`.
    pub fn advance(&mut self, text: &[u8], bytes: usize) {
        let end = text.len().min(self.position + bytes.next_multiple_of(BLOCK));
        let (blocks, tail) = text[self.position..end].as_chunks::<BLOCK>();
        self.scan_blocks(blocks);
        if !tail.is_empty() {
            // No delimiter is outside ASCII.
            let mut block = [0xff; BLOCK];
            block[..tail.len()].copy_from_slice(tail);
            self.scan(portable_masks(&block, self.delimiter));
        }
        self.position = end;
    }

    fn scan_blocks(&mut self, blocks: &[[u8; BLOCK]]) {
        #[cfg(target_arch = "x86_64")]
        if crate::vector::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            #[allow(unsafe_code)]
            return unsafe { self.scan_blocks_avx2(blocks) };
        }
        blocks.iter().for_each(|block| self.scan(portable_masks(block, self.delimiter)));
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn scan_blocks_avx2(&mut self, blocks: &[[u8; BLOCK]]) {
        use std::arch::x86_64::{
            _MM_HINT_T1, _mm_prefetch, _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_set1_epi8, _mm256_setr_epi64x,
        };
        let delimiter = self.delimiter;
        for block in blocks {
            // A chunk is larger than a core's own cache.
            _mm_prefetch::<_MM_HINT_T1>(block.as_ptr().wrapping_add(4096).cast());
            let word = |place: usize| i64::from_le_bytes(block.as_chunks().0[place]);
            let low = _mm256_setr_epi64x(word(0), word(1), word(2), word(3));
            let high = _mm256_setr_epi64x(word(4), word(5), word(6), word(7));
            let equal = |byte: u8| {
                let half = |half| _mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte as i8))) as u32;
                u64::from(half(low)) | u64::from(half(high)) << 32
            };
            self.scan(Masks {
                delimiters: equal(delimiter),
                line_ends: equal(b'\n') | equal(b'\r'),
                quotes: equal(b'"'),
            });
        }
    }

    #[inline(always)]
    fn scan(&mut self, Masks { delimiters, line_ends, mut quotes }: Masks) {
        let separators = delimiters | line_ends;
        let may_open = separators << 1 | self.after_separator;
        // Each quote that counts flips the state. One that would open in the middle of a cell doesn't count, and
        // dropping it changes the meaning of those after it, so such quotes are dropped one at a time.
        let (quoted, closing, after_closing) = loop {
            let quoted = prefix_parity(quotes) ^ self.quoted;
            let closing = quotes & !quoted;
            let after_closing = closing << 1 | self.after_closing;
            match quotes & quoted & !(may_open | after_closing) {
                0 => break (quoted, closing, after_closing),
                stray => quotes ^= stray & stray.wrapping_neg(),
            }
        };
        self.separators.add::<8>(self.position, separators & !quoted);
        self.line_ends.add::<2>(self.position, line_ends & !quoted);
        if after_closing & !separators != 0 {
            self.oddities.add::<2>(self.position, after_closing & !separators);
        }
        self.quoted = (quoted as i64 >> 63) as u64;
        (self.after_separator, self.after_closing) = (separators >> 63, closing >> 63);
        self.position += BLOCK;
    }
}

/// Each bit becomes the parity of those up to and including it.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

fn portable_masks(block: &[u8; BLOCK], delimiter: u8) -> Masks {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let equal = |byte: u8| {
        block.as_chunks::<8>().0.iter().enumerate().fold(0, |mask, (place, word)| {
            let difference = u64::from_le_bytes(*word) ^ u64::from_le_bytes([byte; 8]);
            let zero_bytes = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
            // The multiplication gathers each byte's top bit into the top byte.
            mask | (zero_bytes.wrapping_mul(0x0002_0408_1020_4081) >> 56) << (8 * place)
        })
    };
    Masks { delimiters: equal(delimiter), line_ends: equal(b'\n') | equal(b'\r'), quotes: equal(b'"') }
}
