//! Hash tables that are probed many keys at a time.
//!
//! A big table misses the cache on nearly every probe. Each step is therefore done for a whole block of keys before the
//! next begins, so that the processor waits for many loads at once. A hash only finds candidates: values decide.

use arrow::array::ArrayRef;

use super::NullKeys;
use super::index::NO_ROW;
use super::key_bytes::{KeyBytes, KeyHasher, are_equal, matchable};
use super::packed::NO_CODE;
use super::prefetch::prefetch;

/// Keys whose cache lines fit the nearest cache together.
const BLOCK: usize = 256;

/// Open addressing over words, where 0 is an empty slot.
pub(super) struct Slots(Vec<u64>);

impl Slots {
    pub fn new(keys: usize) -> Self {
        Self(vec![0; keys * 2 + 1])
    }

    #[inline]
    pub fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.0.len() as u128) >> 64) as usize
    }

    /// The home of a hash, which starts loading.
    #[inline(always)]
    fn approach(&self, hash: u64) -> usize {
        let home = self.home(hash);
        prefetch(&self.0, home);
        home
    }

    /// The first slot from `place` on that is empty or that `accepts`, with its word.
    #[inline(always)]
    pub fn seek(&self, mut place: usize, mut accepts: impl FnMut(u64) -> bool) -> (usize, u64) {
        loop {
            let word = self.0[place];
            if word == 0 || accepts(word) {
                return (place, word);
            }
            place = self.after(place);
        }
    }

    #[inline]
    pub fn set(&mut self, place: usize, word: u64) {
        self.0[place] = word;
    }

    #[inline]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.0.len() { 0 } else { place + 1 }
    }
}

/// Rows by the code of their key. A slot holds one more than a code.
pub(super) struct CodeTable {
    slots: Slots,
    /// Each slot's row; empty if only presence matters.
    rows: Vec<u32>,
    hasher: KeyHasher,
}

impl CodeTable {
    pub fn new(keys: u32, with_rows: bool, hasher: KeyHasher) -> Self {
        let slots = Slots::new(keys as usize);
        Self { rows: vec![0; if with_rows { slots.0.len() } else { 0 }], slots, hasher }
    }

    /// Whether all the codes were new.
    pub fn insert(&mut self, codes: &[u64], first_row: u32) -> bool {
        let mut all_new = true;
        for (block, first_row) in codes.chunks(BLOCK).zip((first_row..).step_by(BLOCK)) {
            let homes = self.homes(block);
            for ((&code, home), row) in
                block.iter().zip(homes).zip(first_row..).filter(|((code, _), _)| **code != NO_CODE)
            {
                let (place, word) = self.slots.seek(home, |word| word == code + 1);
                all_new &= word == 0;
                self.slots.set(place, code + 1);
                if let Some(slot) = self.rows.get_mut(place) {
                    *slot = row;
                }
            }
        }
        all_new
    }

    pub fn find(&self, codes: &[u64]) -> Vec<u32> {
        let mut partners = Vec::with_capacity(codes.len());
        for block in codes.chunks(BLOCK) {
            // `NO_CODE` wraps to the empty word, which finds nothing.
            let found = block
                .iter()
                .zip(self.homes(block))
                .map(|(code, home)| self.slots.seek(home, |word| word == code.wrapping_add(1)));
            partners.extend(
                found.map(|(place, word)| if word == 0 { NO_ROW } else { self.rows.get(place).copied().unwrap_or(0) }),
            );
        }
        partners
    }

    fn homes(&self, block: &[u64]) -> [usize; BLOCK] {
        let mut homes = [0; BLOCK];
        homes.iter_mut().zip(block).for_each(|(home, &code)| *home = self.slots.approach(self.hasher.of_code(code)));
        homes
    }
}

/// Rows by the bytes of their key. A slot holds some bits of a hash above the place of an entry.
pub(super) struct ByteTable {
    slots: Slots,
    /// For each key: its row, then each column's length and bytes.
    entries: Vec<u8>,
    nulls: NullKeys,
    hasher: KeyHasher,
}

const PLACE_BITS: u32 = 44;
const WORD: usize = size_of::<u32>();

impl ByteTable {
    /// The table, and whether no key repeats.
    pub fn build(batches: &[Vec<ArrayRef>], rows: u32, nulls: NullKeys, hasher: KeyHasher) -> (Self, bool) {
        // No entry starts at 0, so that no slot in use is 0.
        let mut table = Self { slots: Slots::new(rows as usize), entries: vec![0], nulls, hasher };
        let (mut is_unique, mut first_row) = (true, 0);
        for batch in batches {
            let (keys, matchable) = (KeyBytes::new(batch), matchable(batch, nulls));
            let before = table.entries.len();
            for start in (0..keys.rows).step_by(BLOCK) {
                let (hashes, homes) = table.homes(&keys, start);
                for (row, (hash, home)) in (start..keys.rows).zip(hashes.into_iter().zip(homes)) {
                    if matchable.as_ref().is_none_or(|matchable| matchable.value(row)) {
                        is_unique &= table.insert(&keys, row, first_row + row as u32, hash, home);
                    }
                }
            }
            if first_row == 0 && keys.rows > 0 {
                let bytes_per_row = (table.entries.len() - before).div_ceil(keys.rows).min(256);
                table.entries.reserve(bytes_per_row * (rows as usize - keys.rows));
            }
            first_row += keys.rows as u32;
        }
        (table, is_unique)
    }

    pub fn find(&self, batch: &[ArrayRef]) -> Vec<u32> {
        let keys = KeyBytes::new(batch);
        let mut partners = Vec::with_capacity(keys.rows);
        let mut block = vec![[&[] as &[u8]; BLOCK]; keys.columns.len()];
        let (mut hashes, mut places, mut words) = ([0; BLOCK], [0; BLOCK], [0; BLOCK]);
        for start in (0..keys.rows).step_by(BLOCK) {
            let count = BLOCK.min(keys.rows - start);
            keys.columns.iter().zip(&mut block).for_each(|(column, values)| column.fill(start, &mut values[..count]));
            let key = |n: usize| block.iter().map(move |values| values[n]);
            for n in 0..count {
                hashes[n] = self.hasher.of_parts(key(n));
                places[n] = self.slots.approach(hashes[n]);
            }
            // Both ends of each entry are loaded, taking the first key's length as typical.
            let length = WORD + key(0).map(|bytes| WORD + bytes.len()).sum::<usize>();
            for n in 0..count {
                (places[n], words[n]) = self.slots.seek(places[n], |word| has_tag(word, hashes[n]));
                prefetch(&self.entries, place_of(words[n]));
                prefetch(&self.entries, place_of(words[n]) + length - 1);
            }
            for n in 0..count {
                partners.push(match self.row_if_equal(words[n], key(n)) {
                    Some(row) => row,
                    None if words[n] == 0 => NO_ROW,
                    None => self.seek(&keys, start + n, hashes[n], places[n]).1,
                });
            }
        }
        if let Some(matchable) = matchable(batch, self.nulls) {
            (!&matchable).set_indices().for_each(|row| partners[row] = NO_ROW);
        }
        partners
    }

    fn homes(&self, keys: &KeyBytes, start: usize) -> ([u64; BLOCK], [usize; BLOCK]) {
        let (mut hashes, mut homes) = ([0; BLOCK], [0; BLOCK]);
        for (row, (hash, home)) in (start..keys.rows).zip(hashes.iter_mut().zip(&mut homes)) {
            *hash = self.hasher.of_row(keys, row);
            *home = self.slots.approach(*hash);
        }
        (hashes, homes)
    }

    /// Whether the key was new.
    fn insert(&mut self, keys: &KeyBytes, row: usize, partner: u32, hash: u64, home: usize) -> bool {
        let (place, known) = self.seek(keys, row, hash, home);
        if known == NO_ROW {
            self.slots.set(place, hash << PLACE_BITS | self.entries.len() as u64);
            self.entries.extend(partner.to_ne_bytes());
            for bytes in keys.columns.iter().map(|column| column.get(row)) {
                self.entries.extend((bytes.len() as u32).to_ne_bytes());
                self.entries.extend_from_slice(bytes);
            }
        }
        known == NO_ROW
    }

    /// The slot that has the key, and its row; else the slot where it belongs.
    fn seek(&self, keys: &KeyBytes, row: usize, hash: u64, from: usize) -> (usize, u32) {
        let mut partner = None;
        let (place, _) = self.slots.seek(from, |word| {
            partner = has_tag(word, hash)
                .then(|| self.row_if_equal(word, keys.columns.iter().map(|column| column.get(row))))
                .flatten();
            partner.is_some()
        });
        (place, partner.unwrap_or(NO_ROW))
    }

    #[inline(always)]
    fn row_if_equal<'a>(&self, word: u64, key: impl Iterator<Item = &'a [u8]>) -> Option<u32> {
        let (partner, mut rest) = self.entries[place_of(word)..].split_first_chunk::<WORD>().filter(|_| word != 0)?;
        for bytes in key {
            let (length, after) = rest.split_first_chunk::<WORD>()?;
            let (stored, after) = after.split_at_checked(u32::from_ne_bytes(*length) as usize)?;
            rest = are_equal(stored, bytes).then_some(after)?;
        }
        Some(u32::from_ne_bytes(*partner))
    }
}

#[inline]
fn has_tag(word: u64, hash: u64) -> bool {
    (word ^ hash << PLACE_BITS) >> PLACE_BITS == 0
}

#[inline]
fn place_of(word: u64) -> usize {
    (word & ((1 << PLACE_BITS) - 1)) as usize
}
