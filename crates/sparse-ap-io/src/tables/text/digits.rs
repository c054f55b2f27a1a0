//! Short numbers, worked out eight digits at a time in one register.
//!
//! A loop over digits mispredicts its end whenever the lengths vary.

use std::ops::Range;

const POWERS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
/// So many digits are exact, so their quotient is rounded correctly (Clinger 1990).
pub(super) const MOST_DIGITS: usize = 15;

/// The number that a `span` of one to eight digits spells.
#[inline(always)]
fn digits(text: &[u8], span: Range<usize>) -> Option<u32> {
    let len = Some(span.end.wrapping_sub(span.start)).filter(|len| (1..=8).contains(len))?;
    let ones = word(text, span.start)? << (64 - 8 * len) & 0x0f0f_0f0f_0f0f_0f0f;
    let twos = ones.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// The signed power of ten for so many `decimals`.
#[inline(always)]
pub(super) fn divisor(is_negative: bool, decimals: usize) -> Option<f64> {
    Some(f64::from_bits(POWERS.get(decimals)?.to_bits() | u64::from(is_negative) << 63))
}

/// The number with these digits before and after its point.
#[inline(always)]
pub(super) fn join(whole: u32, fraction: u32, divisor: f64) -> f64 {
    (f64::from(whole as i32) * divisor.abs() + f64::from(fraction as i32)) / divisor
}

#[inline(always)]
fn word(text: &[u8], start: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(start..)?.first_chunk()?))
}

/// Where the digits from `start` end, or the first eight of them.
#[inline(always)]
fn end_of_digits(text: &[u8], start: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let digits = word(text, start)? ^ (ONES * u64::from(b'0'));
    let others = (digits.wrapping_add(ONES * 118) | digits) & (ONES * 128);
    Some(start + others.trailing_zeros() as usize / 8)
}

/// A `field` of up to eight digits without a leading zero.
#[inline(always)]
pub(super) fn short_integer(text: &[u8], field: Range<usize>) -> Option<u32> {
    let has_zero = *text.get(field.start)? == b'0' && field.end != field.start + 1;
    if end_of_digits(text, field.start)? != field.end || has_zero {
        return None;
    }
    digits(text, field)
}

/// A `field` such as `-12.5`, with at most eight digits on either side of the point.
#[inline(always)]
pub(super) fn short_decimal(text: &[u8], field: Range<usize>) -> Option<f64> {
    let is_negative = *text.get(field.start)? == b'-';
    let start = field.start + usize::from(is_negative);
    if field.end > start + MOST_DIGITS + 1 {
        return None;
    }
    let point = end_of_digits(text, start)?;
    let (fraction, decimals) = match text.get(point) {
        _ if point == field.end => (0, 0),
        Some(b'.') if end_of_digits(text, point + 1)? == field.end => {
            (digits(text, point + 1..field.end)?, field.end - point - 1)
        }
        _ => return None,
    };
    Some(join(digits(text, start..point)?, fraction, divisor(is_negative, decimals)?))
}
