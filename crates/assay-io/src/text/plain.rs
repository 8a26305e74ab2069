//! Numbers and dates in their plain spelling, which is the one that can be written back from the value.
//!
//! Numbers can run to every cell of a large file, so they are read as whole words of padded text.

use super::Span;
use crate::convert::parse_date;
use crate::raw::SHORT_DIGITS;

pub(super) const ONES: u64 = 0x0101_0101_0101_0101;

#[inline(always)]
pub(super) fn load<const N: usize>(text: &[u8], at: usize) -> [u8; N] {
    text[at..at + N].try_into().expect("the range is N long")
}

/// The top bit of each byte that is over 9.
#[inline(always)]
pub(super) fn non_digits(values: u64) -> u64 {
    (values.wrapping_add(0x76 * ONES) | values) & (0x80 * ONES)
}

/// Eight digits, the first in the lowest byte, as one number.
#[inline(always)]
fn combine(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul((10_000 << 32) + 1) >> 32
}

/// The digits and decimal places of `12`, `-0.50` and the like; not of `+1`, `007`, `.5`, `5.` or `-0`.
#[inline(always)]
pub(super) fn number(text: &[u8], cell: Span, point: u8) -> Option<(i64, u8)> {
    let negative = text[cell.start as usize] == b'-';
    let start = cell.start as usize + usize::from(negative);
    let length = (cell.length as usize).checked_sub(negative.into())?;
    let (digits, scale) = match length {
        1..=8 => short_number(u64::from_le_bytes(load(text, start)), length as u32, point)?,
        _ => long_number(&text[start..start + length], point)?,
    };
    (!negative || digits != 0).then_some((if negative { -digits } else { digits }, scale))
}

#[inline(always)]
fn short_number(word: u64, length: u32, point: u8) -> Option<(i64, u8)> {
    let starts_with_zero = word as u8 == b'0';
    // With the last digit in the top byte, the bytes shifted in are leading zeros.
    let values = (word ^ (0x30 * ONES)) << (64 - 8 * length);
    let others = non_digits(values);
    if others == 0 {
        return (!starts_with_zero | (length == 1)).then(|| (combine(values) as i64, 0));
    }
    let shift = others.trailing_zeros() & !7;
    let scale = 7 - shift / 8;
    let whole = length - scale - 1;
    let is_point = (others & (others - 1) == 0) & ((values >> shift) as u8 == point ^ 0x30);
    let before = values & ((1 << shift) - 1);
    let after = values & (!0xff << shift);
    (is_point & (scale > 0) & (whole > 0) & (!starts_with_zero | (whole == 1)))
        .then(|| (combine(after | before << 8) as i64, scale as u8))
}

fn long_number(cell: &[u8], point: u8) -> Option<(i64, u8)> {
    let (mut digits, mut point_at) = (0_i64, None);
    for (at, &byte) in cell.iter().enumerate().take(usize::from(SHORT_DIGITS) + 1) {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            _ if byte == point && point_at.is_none() => point_at = Some(at),
            _ => return None,
        }
    }
    let (whole, scale) = point_at.map_or((cell.len(), 0), |at| (at, cell.len() - at - 1));
    let is_plain = whole > 0 && (whole == 1 || cell[0] != b'0') && (point_at.is_none() || scale > 0);
    (is_plain && whole + scale <= usize::from(SHORT_DIGITS)).then_some((digits, scale as u8))
}

/// The days since 1970 of `2026-03-01`.
pub(super) fn date(text: &[u8], cell: Span) -> Option<i32> {
    let shape = cell.of(text).iter().map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte });
    let is_plain = shape.eq(*b"0000-00-00");
    parse_date(str::from_utf8(cell.of(text)).ok().filter(|_| is_plain)?, None)
}
