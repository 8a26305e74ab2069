//! One-byte codes for a column with few distinct values.

use super::Span;
use super::plain::load;

const SLOTS: usize = 1024;
const KEY_BYTES: usize = 32;

/// `KEY_BYTES` bytes from `KEY_BYTES - n` on are a mask for the first n.
static MASKS: [u8; KEY_BYTES * 2] = {
    let mut masks = [0; KEY_BYTES * 2];
    let mut at = 0;
    while at < KEY_BYTES {
        masks[at] = 0xff;
        at += 1;
    }
    masks
};

/// A word's length and first bytes, which for most words is all of it.
#[derive(Clone, Copy)]
struct Key {
    head: [u64; KEY_BYTES / 8],
    length: u32,
}

pub(super) struct Coder {
    /// Open addressing: a word's code and one, or 0 where free.
    slots: Box<[u8; SLOTS]>,
    keys: Vec<Key>,
    pub words: Vec<Vec<u8>>,
}

impl Coder {
    pub fn new() -> Self {
        Self { slots: Box::new([0; SLOTS]), keys: Vec::new(), words: Vec::new() }
    }

    /// The cell's code, or `None` if it is one word too many.
    #[inline(always)]
    pub fn code(&mut self, text: &[u8], cell: Span) -> Option<u8> {
        let bytes: [u8; KEY_BYTES] = load(text, cell.start as usize);
        let mask: [u8; KEY_BYTES] = load(&MASKS, KEY_BYTES.saturating_sub(cell.length as usize));
        let word = |bytes: &[u8], place: usize| u64::from_le_bytes(load(bytes, place * 8));
        let head: [u64; 4] = std::array::from_fn(|place| word(&bytes, place) & word(&mask, place));
        let is_long = cell.length as usize > KEY_BYTES;
        let tail = if is_long { word(&cell.of(text)[cell.length as usize - 8..], 0) } else { 0 };
        let mixed = head[0] ^ head[1].rotate_left(13) ^ head[2].rotate_left(29) ^ (head[3] ^ tail).rotate_left(43);
        let mut slot = (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize;
        while let Some(code) = self.slots[slot % SLOTS].checked_sub(1) {
            let known = &self.keys[usize::from(code)];
            let differs =
                (0..4).fold(u64::from(known.length ^ cell.length), |bits, at| bits | known.head[at] ^ head[at]);
            if differs == 0 && (!is_long || self.words[usize::from(code)] == cell.of(text)) {
                return Some(code);
            }
            slot += 1;
        }
        self.insert(slot % SLOTS, Key { head, length: cell.length }, cell.of(text))
    }

    #[cold]
    fn insert(&mut self, slot: usize, key: Key, word: &[u8]) -> Option<u8> {
        self.slots[slot] = u8::try_from(self.keys.len() + 1).ok()?;
        self.keys.push(key);
        self.words.push(word.to_vec());
        Some(self.slots[slot] - 1)
    }
}
