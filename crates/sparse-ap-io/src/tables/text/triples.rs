//! Reads the commonest rows, two small integers and perhaps a value, twice as fast as other
//! plain ones.
//!
//! One SIMD comparison finds all bytes of a row that are no digits. The runs of digits between them
//! are gathered for a block of rows, and then become numbers in SIMD lanes too.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use crate::ids::positions::Positions;
use crate::tables::request::ReadPlan;
use crate::tables::text::digits::{Digits, Parts, join, parts};
use crate::tables::text::sniff::Dialect;

/// The rows of a block, which stays in the nearest cache.
const BLOCK: usize = 64;

/// The 32 bytes that are compared, and room to load eight from wherever a run of digits starts.
type Window = [u8; 48];

#[derive(Clone)]
pub(super) struct TripleParser {
    separators: [u8; 2],
    has_value: bool,
    /// The ids that are allowed. Keys count from the first.
    ids: Range<u32>,
}

struct Block {
    ends: [[Digits; BLOCK]; 2],
    wholes: [Digits; BLOCK],
    fractions: [Digits; BLOCK],
    divisors: [f64; BLOCK],
}

impl TripleParser {
    /// `None` unless all columns are wanted, in this order.
    pub fn new(dialect: &Dialect, request: &ReadPlan, separators: [u8; 2]) -> Option<Self> {
        let (schema, has_value) = (&dialect.schema, request.numbers == [2]);
        let fits = request.ids == [0, 1]
            && (has_value || request.numbers.is_empty())
            && schema.width() == 2 + request.numbers.len()
            && (0..2).all(|column| schema.is_numeric(column));
        let ids = request.positions.map_or(0..u32::MAX, |Positions { base, size }| {
            base..base
                .saturating_add(size.map_or(u32::MAX, |size| size.try_into().unwrap_or(u32::MAX)))
        });
        fits.then_some(Self { separators, has_value, ids })
    }

    /// Adds rows from `start` on, and says where it stopped: at the latest, at one of another kind.
    #[inline(always)]
    pub fn read_rows<S: Simd>(
        &self,
        simd: S,
        (text, mut start): (&[u8], usize),
        ids: &mut [Vec<u32>],
        numbers: &mut Vec<f64>,
    ) -> usize {
        // A copy stays in registers.
        let (own, none) = (self.clone(), [Digits::default(); BLOCK]);
        let mut block =
            Block { ends: [none; 2], wholes: none, fractions: none, divisors: [1.0; BLOCK] };
        loop {
            let (mut rows, mut end) = (0, start);
            while rows < BLOCK
                && let Some(([source, target], value, len)) = own.row(simd, &text[end..])
            {
                (block.ends[0][rows], block.ends[1][rows]) = (source, target);
                (block.wholes[rows], block.fractions[rows], block.divisors[rows]) = value;
                (rows, end) = (rows + 1, end + len);
            }
            if !own.store(&block, rows, ids, numbers) {
                return start;
            } else if rows < BLOCK {
                return end;
            }
            start = end;
        }
    }

    /// Adds the first `rows` of a block, if all their ids are allowed.
    #[inline(always)]
    fn store(
        &self,
        block: &Block,
        rows: usize,
        ids: &mut [Vec<u32>],
        numbers: &mut Vec<f64>,
    ) -> bool {
        let (mut keys, mut values, mut largest) = ([[0; BLOCK]; 2], [0.0; BLOCK], 0);
        for (keys, ends) in keys.iter_mut().zip(&block.ends) {
            for (key, digits) in keys.iter_mut().zip(&ends[..rows]) {
                *key = digits.value().wrapping_sub(self.ids.start);
                largest = largest.max(*key);
            }
        }
        if largest as usize >= self.ids.len() {
            return false;
        }
        ids.iter_mut().zip(&keys).for_each(|(ids, keys)| ids.extend_from_slice(&keys[..rows]));
        if self.has_value {
            for (row, value) in values[..rows].iter_mut().enumerate() {
                let short = join((block.wholes[row], block.fractions[row], block.divisors[row]));
                *value = if block.wholes[row].is_empty() { block.divisors[row] } else { short };
            }
            numbers.extend_from_slice(&values[..rows]);
        }
        true
    }

    /// The ids, the value and the length of the row at the start of `text`. A value that has no
    /// digits is its divisor.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, text: &[u8]) -> Option<([Digits; 2], Parts, usize)> {
        let window: &Window = text.first_chunk()?;
        let bytes = u8x32::load_array_ref(simd, window.first_chunk()?);
        let mut marks = (bytes - b'0').simd_gt(9).to_bitmask() as u32;
        let [first, second] = [next(&mut marks), next(&mut marks)];
        let ends = [Digits::plain(window, 0..first)?, Digits::plain(window, first + 1..second)?];
        let line_end = (bytes.simd_eq(b'\n').to_bitmask() as u32).trailing_zeros() as usize;
        let end = line_end - usize::from(window[line_end.saturating_sub(1)] == b'\r');
        let whole = |value| (Digits::default(), Digits::default(), value);
        if !self.separates(window[first]) {
            return None;
        } else if !self.has_value {
            return (second == end && line_end < 32).then_some((ends, whole(1.0), line_end + 1));
        } else if !self.separates(window[second]) {
            return None;
        } else if line_end < 32
            && let Some(value) = short_value(window, second + 1..end, marks)
        {
            return Some((ends, value, line_end + 1));
        }
        long_value(text, second + 1).map(|(value, len)| (ends, whole(value), len))
    }

    #[inline(always)]
    fn separates(&self, byte: u8) -> bool {
        byte == self.separators[0] || byte == self.separators[1]
    }
}

/// Takes the lowest bit off, and gives its place. That is 32 if there is none.
#[inline(always)]
fn next(marks: &mut u32) -> usize {
    let place = marks.trailing_zeros() as usize;
    *marks &= marks.wrapping_sub(1);
    place
}

/// A `field` such as `-12.5`. `marks` are the bytes from its start on that are no digits.
#[inline(always)]
fn short_value(window: &Window, field: Range<usize>, mut marks: u32) -> Option<Parts> {
    let is_negative = window[field.start] == b'-';
    marks &= marks.wrapping_sub(is_negative.into());
    let (start, point) = (field.start + usize::from(is_negative), next(&mut marks));
    if point != field.end && (window[point] != b'.' || next(&mut marks) != field.end) {
        return None;
    }
    parts(window, is_negative, start..point, field.end)
}

/// Any finite value at `start` that ends its row, and where the next row starts.
#[inline(never)]
fn long_value(text: &[u8], start: usize) -> Option<(f64, usize)> {
    let (value, len) = fast_float2::parse_partial::<f64, _>(&text[start..]).ok()?;
    let rest = &text[start + len..];
    let rest = rest.strip_prefix(b"\n").or_else(|| rest.strip_prefix(b"\r\n"))?;
    value.is_finite().then_some((value, text.len() - rest.len()))
}
