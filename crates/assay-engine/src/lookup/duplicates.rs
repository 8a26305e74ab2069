//! Finds every row whose key another row has too.

use arrow::buffer::BooleanBuffer;
use assay_io::BATCH_ROWS;
use rayon::prelude::*;

use super::NullKeys;
use super::hashed::Slots;
use super::key_bytes::{KeyBytes, KeyHasher, matchable};
use super::packed::{CodeSet, NO_CODE, Packing};
use crate::table::Selected;
use crate::values::bits::bits;

/// Two bitmaps over all possible codes are used while they take no more than the hashes would.
const BITS_PER_KEY: u64 = 32;
/// Batches whose hashes are split into buckets together.
const GROUP: usize = 16;
/// The low bits of a hash give way to the row's place in its group.
const PLACE_MASK: u64 = (GROUP * BATCH_ROWS) as u64 - 1;
/// A bucket's table should fit the second-level cache.
const KEYS_PER_BUCKET: usize = 16_384;

/// The ids of those rows, in rising order. The batches' columns are the key.
pub(super) fn find(batches: &[Selected], nulls: NullKeys, hash_mask: u64) -> Vec<i64> {
    let rows: usize = batches.iter().map(|batch| batch.rows).sum();
    let keys: Vec<_> = batches.iter().map(|batch| batch.columns.as_slice()).collect();
    match Packing::covering(&keys, nulls) {
        Some(packing) if packing.span <= rows as u64 * BITS_PER_KEY + 4096 => by_bitmap(batches, &packing),
        _ => by_hash(batches, rows, nulls, &KeyHasher::new(hash_mask)),
    }
}

fn by_bitmap(batches: &[Selected], packing: &Packing) -> Vec<i64> {
    let codes = |batch: &Selected| {
        let mut codes = packing.codes(&batch.columns);
        batch.keep.iter().for_each(|keep| (!keep).set_indices().for_each(|row| codes[row] = NO_CODE));
        codes
    };
    let (mut seen, mut repeated) = (CodeSet::new(packing.span), None);
    for batch in batches {
        for code in codes(batch).into_iter().filter(|&code| !seen.insert(code)) {
            repeated.get_or_insert_with(|| CodeSet::new(packing.span)).insert(code);
        }
    }
    let Some(repeated) = repeated else { return Vec::new() };
    let copies = |batch: &Selected| {
        let is_copy = bits(&codes(batch), |code| repeated.contains(code));
        is_copy.set_indices().map(|row| batch.first_row as i64 + row as i64).collect::<Vec<_>>()
    };
    batches.par_iter().flat_map_iter(copies).collect()
}

/// The hashes of a group of batches, in order of bucket.
struct Bucketed {
    entries: Vec<u64>,
    starts: Vec<u32>,
}

fn by_hash(batches: &[Selected], rows: usize, nulls: NullKeys, hasher: &KeyHasher) -> Vec<i64> {
    let bucket_bits = (rows / KEYS_PER_BUCKET).next_power_of_two().ilog2().clamp(1, 12);
    let keys: Vec<KeyBytes> = batches.par_iter().map(|batch| KeyBytes::new(&batch.columns)).collect();
    let split = |(batches, keys): (&[Selected], &[KeyBytes])| {
        let mut entries = Vec::with_capacity(batches.len() * BATCH_ROWS);
        for (first, (batch, keys)) in (0..).step_by(BATCH_ROWS).zip(batches.iter().zip(keys)) {
            let masks = [batch.keep.clone(), matchable(&batch.columns, nulls)].into_iter().flatten();
            let counted = masks.fold(BooleanBuffer::new_set(batch.rows), |counted, mask| &counted & &mask);
            for (start, end) in counted.set_slices() {
                entries.extend((start..end).map(|row| hasher.of_row(keys, row) & !PLACE_MASK | (first + row as u64)));
            }
        }
        into_buckets(&entries, bucket_bits)
    };
    let groups: Vec<Bucketed> = batches.par_chunks(GROUP).zip(keys.par_chunks(GROUP)).map(split).collect();

    let search = |bucket: usize| {
        let pieces =
            groups.iter().map(|group| &group.entries[group.starts[bucket] as usize..group.starts[bucket + 1] as usize]);
        let entries: Vec<(u64, usize)> =
            pieces.enumerate().flat_map(|(group, piece)| piece.iter().map(move |&entry| (entry, group))).collect();
        let locate = |(entry, group): (u64, usize)| {
            let place = (entry & PLACE_MASK) as usize;
            (group * GROUP + place / BATCH_ROWS, place % BATCH_ROWS)
        };
        let same_key = |a: (u64, usize), b: (u64, usize)| {
            (a.0 ^ b.0) <= PLACE_MASK && {
                let ((a_batch, a_row), (b_batch, b_row)) = (locate(a), locate(b));
                keys[a_batch].equal(a_row, &keys[b_batch], b_row)
            }
        };
        // A slot holds one more than the place of a key's first entry.
        let (mut firsts, mut is_copy) = (Slots::new(entries.len() * 2), vec![false; entries.len()]);
        for (place, &entry) in entries.iter().enumerate() {
            let home = firsts.home((entry.0 & !PLACE_MASK) << bucket_bits);
            match firsts.seek(home, |first| same_key(entries[first as usize - 1], entry)) {
                (slot, 0) => firsts.set(slot, place as u64 + 1),
                (_, first) => (is_copy[first as usize - 1], is_copy[place]) = (true, true),
            }
        }
        let copies = entries.iter().zip(is_copy).filter(|(_, is_copy)| *is_copy).map(|(&entry, _)| locate(entry));
        copies.map(|(batch, row)| batches[batch].first_row as i64 + row as i64).collect::<Vec<_>>()
    };
    let mut copies: Vec<i64> = (0..1 << bucket_bits).into_par_iter().flat_map_iter(search).collect();
    copies.par_sort_unstable();
    copies
}

fn into_buckets(unsorted: &[u64], bucket_bits: u32) -> Bucketed {
    let bucket = |entry: u64| (entry >> (64 - bucket_bits)) as usize;
    let mut starts = vec![0u32; (1 << bucket_bits) + 1];
    unsorted.iter().for_each(|&entry| starts[bucket(entry) + 1] += 1);
    (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
    let (mut next, mut entries) = (starts.clone(), vec![0; unsorted.len()]);
    for &entry in unsorted {
        entries[next[bucket(entry)] as usize] = entry;
        next[bucket(entry)] += 1;
    }
    Bucketed { entries, starts }
}
