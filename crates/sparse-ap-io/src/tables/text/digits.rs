//! Short numbers, worked out eight digits at a time in one register.
//!
//! A loop over digits mispredicts its end whenever the lengths vary.

use std::ops::Range;

const POWERS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

/// One to eight digits, after as many zero bytes as they leave room for.
#[derive(Clone, Copy, Default)]
pub(super) struct Digits(u64);

impl Digits {
    /// `span` must hold only digits.
    #[inline(always)]
    pub fn new(text: &[u8], span: Range<usize>) -> Option<Self> {
        let len = Some(span.end.wrapping_sub(span.start)).filter(|len| (1..=8).contains(len))?;
        Some(Self(word(text, span.start)? << (64 - 8 * len)))
    }

    /// As [`new`](Self::new), for an integer without a leading zero.
    #[inline(always)]
    pub fn plain(text: &[u8], span: Range<usize>) -> Option<Self> {
        if *text.get(span.start)? == b'0' && span.end != span.start + 1 {
            return None;
        }
        Self::new(text, span)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn value(self) -> u32 {
        let [high, low] = [self.0 as u32, (self.0 >> 32) as u32].map(|four| {
            let pairs = ((four & 0x0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
            pairs.wrapping_mul(100 << 16 | 1) >> 16
        });
        high * 10_000 + low
    }
}

/// The digits of a number before and after its point, and the signed power of ten that divides them.
pub(super) type Parts = (Digits, Digits, f64);

/// The number whose `whole` digits are followed by nothing, or by a point and digits up to `end`.
#[inline(always)]
pub(super) fn parts(
    text: &[u8],
    is_negative: bool,
    whole: Range<usize>,
    end: usize,
) -> Option<Parts> {
    let (fraction, power) = match end - whole.end {
        0 => (Digits::default(), 1.0),
        _ if end > whole.start + 16 => return None,
        len => (Digits::new(text, whole.end + 1..end)?, *POWERS.get(len - 1)?),
    };
    let divisor = f64::from_bits(f64::to_bits(power) | u64::from(is_negative) << 63);
    Some((Digits::new(text, whole)?, fraction, divisor))
}

/// Up to 15 digits are exact, so the quotient is rounded correctly (Clinger 1990).
#[inline(always)]
pub(super) fn join((whole, fraction, divisor): Parts) -> f64 {
    (f64::from(whole.value() as i32) * divisor.abs() + f64::from(fraction.value() as i32)) / divisor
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
    if end_of_digits(text, field.start)? != field.end {
        return None;
    }
    Digits::plain(text, field).map(Digits::value)
}

/// A `field` such as `-12.5`, with at most eight digits on either side of the point.
#[inline(always)]
pub(super) fn short_decimal(text: &[u8], field: Range<usize>) -> Option<f64> {
    if field.end > field.start + 17 {
        return None;
    }
    let is_negative = *text.get(field.start)? == b'-';
    let start = field.start + usize::from(is_negative);
    let point = end_of_digits(text, start)?;
    if point != field.end
        && (text.get(point) != Some(&b'.') || end_of_digits(text, point + 1)? != field.end)
    {
        return None;
    }
    parts(text, is_negative, start..point, field.end).map(join)
}
