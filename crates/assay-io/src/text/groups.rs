//! Reads the commonest spellings of numbers and dates many cells at a time.
//!
//! Each reader first collects the cells' bytes, and then treats all alike, without a branch, so that the compiler uses
//! vector instructions. A cell that it doesn't know becomes [`UNREAD`], and is left to [`plain`](super::plain).

use super::Span;
use super::plain::{ONES, load, non_digits};
use crate::convert::days_of_valid_date;
use crate::vector::vectorized;

/// The most cells in a group.
pub(super) const GROUP: usize = 128;
pub(super) const UNREAD: i32 = i32::MIN;

/// The digits of each cell that is a plain, unsigned number of up to eight bytes with `scale` decimal places.
/// Says whether that was every cell.
pub(super) fn numbers(text: &[u8], cells: &[Span], scale: u8, point: u8, out: &mut [i32]) -> bool {
    let (shortest, point_bit) = match u32::from(scale) {
        0 => (1, None),
        scale @ 1..=6 => (scale + 2, Some(8 * (7 - scale))),
        _ => (9, None),
    };
    let (point, point_mask, before_point) =
        point_bit.map_or((0, 0, 0), |bit| (u64::from(point ^ b'0') << bit, 0xff_u64 << bit, (1_u64 << bit) - 1));
    let mut words = [0; GROUP];
    words.iter_mut().zip(cells).for_each(|(word, cell)| *word = u64::from_le_bytes(load(text, cell.start as usize)));
    vectorized(
        #[inline(always)]
        || {
            let mut any = 0;
            for ((out, cell), word) in out.iter_mut().zip(cells).zip(&words) {
                let word = word ^ (0x30 * ONES);
                // With the last digit in the top byte, the bytes shifted in are leading zeros.
                let values = word.wrapping_shl(cell.length.wrapping_mul(8).wrapping_neg()) ^ point;
                let has_leading_zero = (word as u8 == 0) & (cell.length != shortest);
                let is_plain = (shortest..=8).contains(&cell.length) & !has_leading_zero;
                let digits = values & !before_point | (values & before_point) << 8;
                let number =
                    four_digits(digits as u32).wrapping_mul(10_000).wrapping_add(four_digits((digits >> 32) as u32));
                *out = if is_plain & (non_digits(values) | values & point_mask == 0) { number as i32 } else { UNREAD };
                any |= *out;
            }
            any >= 0
        },
    )
}

/// The days since 1970 of each cell that is a date like `2026-03-01`, and no leap day. Says whether that was every cell.
pub(super) fn dates(text: &[u8], cells: &[Span], out: &mut [i32]) -> bool {
    let (mut years, mut months, mut days) = ([0; GROUP], [0; GROUP], [0; GROUP]);
    for (cell, ((year, month), day)) in cells.iter().zip(years.iter_mut().zip(&mut months).zip(&mut days)) {
        let bytes: [u8; 12] = load(text, cell.start as usize);
        [*year, *month, *day] = [0, 4, 8].map(|at| u32::from_le_bytes(load(&bytes, at)));
    }
    vectorized(
        #[inline(always)]
        || {
            let mut all = true;
            for ((out, cell), ((year, month), day)) in
                out.iter_mut().zip(cells).zip(years.iter().zip(&months).zip(&days))
            {
                let (year, month) = (year ^ u32::from_le_bytes(*b"0000"), month ^ u32::from_le_bytes(*b"-00-"));
                let month_and_day = (month >> 8) & 0xffff | (day ^ 0x3030) << 16;
                let over_nine = |digits: u32| (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080;
                let is_plain =
                    (cell.length == 10) & (over_nine(year) | over_nine(month_and_day) | month & 0xff00_00ff == 0);
                let pairs = two_digits(month_and_day);
                let (year, month, day) = (four_digits(year), pairs & 0xff, pairs >> 16);
                let length = if month == 2 { 28 } else { 30 + ((month ^ month >> 3) & 1) };
                let is_read = is_plain & (year > 0) & (1..=12).contains(&month) & (day.wrapping_sub(1) < length);
                *out = if is_read { days_of_valid_date(year, month, day) } else { UNREAD };
                all &= is_read;
            }
            all
        },
    )
}

/// Four digits, the first in the lowest byte, as two numbers of 16 bits.
#[inline(always)]
fn two_digits(digits: u32) -> u32 {
    digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff
}

#[inline(always)]
fn four_digits(digits: u32) -> u32 {
    let pairs = two_digits(digits);
    (pairs & 0xffff) * 100 + (pairs >> 16)
}
