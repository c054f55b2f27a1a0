//! Reads the commonest rows, two small integers and perhaps a value, several times as fast as other
//! plain ones.
//!
//! A list has few *shapes* of rows, such as `ddd dddd -d.ddd`. The bytes that are no digits pick a
//! row's shape from those met so far. One SIMD comparison confirms it, and one shuffle lines up the
//! digits of all its numbers.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, u8x32, u8x64, u16x16};

use crate::ids::positions::Positions;
use crate::tables::plan::ReadPlan;
use crate::tables::text::digits::{MOST_DIGITS, divisor, join};
use crate::tables::text::sniff::Dialect;

/// The rows of a block, which stays in the nearest cache.
const BLOCK: usize = 64;
/// The bytes of a row that a shape describes.
const ROW: usize = 32;
/// With so many bits of a hash, two frequent shapes seldom take turns at one slot.
const HASH_BITS: u32 = 13;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Shape {
    /// The least and the greatest value of each byte.
    least: [u8; ROW],
    most: [u8; ROW],
    /// Where eight digits come from for each id, and for either side of the value's point.
    order: [u8; ROW],
    /// The signed power of ten that divides the value's digits.
    divisor: f64,
    /// Where the value starts, if it is too long or unusual for a shape to describe.
    long_value: Option<usize>,
}

impl Shape {
    const OF_NO_ROW: Self =
        Self { least: [1; ROW], most: [0; ROW], order: [!0; ROW], divisor: 1.0, long_value: None };

    #[inline(always)]
    fn fits<S: Simd>(&self, simd: S, row: u8x32<S>) -> bool {
        let (least, most) =
            (u8x32::load_array_ref(simd, &self.least), u8x32::load_array_ref(simd, &self.most));
        (row.simd_lt(least) | row.simd_gt(most)).all_false()
    }

    /// Takes one to eight digits at `start` as the `place`-th number, and says where they end.
    fn add_number(&mut self, place: usize, row: &[u8; ROW], start: usize) -> Option<usize> {
        let len = row[start..].iter().position(|byte| !byte.is_ascii_digit())?;
        let slots = self.order[8 * place..][..8].get_mut(8usize.checked_sub(len)?..)?;
        slots.iter_mut().zip(start..).for_each(|(slot, from)| *slot = from as u8);
        (len > 0).then_some(start + len)
    }

    /// Takes a value such as `-12.5` at `start`, and says where it ends.
    fn add_value(&mut self, row: &[u8; ROW], start: usize) -> Option<usize> {
        let is_negative = *row.get(start)? == b'-';
        let first = start + usize::from(is_negative);
        let point = self.add_number(2, row, first)?;
        let end = if row[point] == b'.' { self.add_number(3, row, point + 1)? } else { point };
        self.divisor = divisor(is_negative, (end - point).saturating_sub(1))?;
        (end - first <= MOST_DIGITS + 1).then_some(end)
    }
}

pub(super) struct TripleParser {
    separators: [u8; 2],
    has_value: bool,
    /// The ids that are allowed. Keys count from the first.
    ids: Range<u32>,
    /// The latest shapes, and the one that each hash last had.
    shapes: Box<[Shape; 256]>,
    slots: Box<[u8; 1 << HASH_BITS]>,
    latest: u8,
    block: Block,
}

struct Block {
    /// The numbers of each row, in the order of its shape.
    numbers: [[u32; 4]; BLOCK],
    divisors: [f64; BLOCK],
    /// Each row that has a long value, with that value.
    long_values: Vec<(usize, f64)>,
}

impl TripleParser {
    /// `None` unless all columns are wanted, in this order.
    pub fn new(dialect: &Dialect, plan: &ReadPlan, separators: [u8; 2]) -> Option<Self> {
        let (schema, has_value) = (&dialect.schema, plan.numbers == [2]);
        let fits = plan.ids == [0, 1]
            && (has_value || plan.numbers.is_empty())
            && schema.width() == 2 + plan.numbers.len()
            && (0..2).all(|column| schema.is_numeric(column));
        let ids = plan.positions.map_or(0..u32::MAX, |Positions { base, size }| {
            base..base
                .saturating_add(size.map_or(u32::MAX, |size| size.try_into().unwrap_or(u32::MAX)))
        });
        fits.then(|| Self {
            separators,
            has_value,
            ids,
            shapes: [Shape::OF_NO_ROW; _].into(),
            slots: [0; _].into(),
            latest: 0,
            block: Block { numbers: [[0; 4]; _], divisors: [1.0; _], long_values: Vec::new() },
        })
    }

    /// Adds rows from `start` on, and says where it stopped: at the latest, at one of another kind.
    #[inline(always)]
    pub fn read_rows<S: Simd>(
        &mut self,
        simd: S,
        (text, mut start): (&[u8], usize),
        ids: &mut [Vec<u32>],
        numbers: &mut Vec<f64>,
    ) -> usize {
        loop {
            self.block.long_values.clear();
            let (rows, end) = self.fill_block(simd, text, start);
            if rows == 0 || !self.store(rows, ids, numbers) {
                return start;
            }
            start = end;
        }
    }

    /// How many rows from `start` on the block now has, and where they end.
    #[inline(always)]
    fn fill_block<S: Simd>(&mut self, simd: S, text: &[u8], mut start: usize) -> (usize, usize) {
        let mut rows = 0;
        // Where a row starts is known only long after the load of the one before, so a load serves two.
        while rows + 2 <= BLOCK
            && let Some(window) = text[start..].first_chunk::<{ 3 * ROW }>()
        {
            let bytes = u8x64::from_slice(simd, &window[..2 * ROW]);
            let (mut ends, marks) =
                (bytes.simd_eq(b'\n').to_bitmask(), (bytes - b'0').simd_gt(9).to_bitmask());
            let mut at = 0;
            for _ in 0..2 {
                let own = ((marks & (ends ^ ends.wrapping_sub(1))) >> at) as u32;
                let slot = (own.wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize;
                let row = u8x32::from_slice(simd, &window[at % (2 * ROW)..][..ROW]);
                let mut shape = &self.shapes[usize::from(self.slots[slot])];
                if !shape.fits(simd, row) {
                    let Some(new) = self.learn(slot, &text[start + at..]) else {
                        return (rows, start + at);
                    };
                    shape = &self.shapes[usize::from(new)];
                }
                let digits =
                    (row & 15).swizzle_dyn_precise(u8x32::load_array_ref(simd, &shape.order));
                self.block.numbers[rows % BLOCK] = numbers(simd, digits);
                self.block.divisors[rows % BLOCK] = shape.divisor;
                if let Some(first) = shape.long_value {
                    let Some((value, len)) = long_value(&text[start + at..], first) else {
                        return (rows, start + at);
                    };
                    self.block.long_values.push((rows, value));
                    (rows, at) = (rows + 1, at + len);
                    break;
                }
                (rows, at) = (rows + 1, ends.trailing_zeros() as usize + 1);
                ends &= ends.wrapping_sub(1);
            }
            start += at;
        }
        (rows, start)
    }

    /// Gives a `slot` the shape of the row at the start of `text`, unless that is of another kind.
    #[cold]
    fn learn(&mut self, slot: usize, text: &[u8]) -> Option<u8> {
        let (row, mut shape) = (text.first_chunk::<ROW>()?, Shape::OF_NO_ROW);
        let after = |end: usize| self.separators.contains(&row[end]).then_some(end + 1);
        let second = after(shape.add_number(0, row, 0)?)?;
        let end = shape.add_number(1, row, second)?;
        let line_end = |end: usize| Some(ROW - after_line_end(&row[end..])?.len());
        let len = if self.has_value {
            let start = after(end)?;
            let len = shape.add_value(row, start).and_then(line_end);
            shape.long_value = len.is_none().then_some(start);
            len.unwrap_or(start)
        } else {
            line_end(end)?
        };
        for (place, &byte) in row.iter().enumerate() {
            (shape.least[place], shape.most[place]) = match byte {
                _ if place >= len => (0, u8::MAX),
                b'0'..=b'9' => (b'0', b'9'),
                _ => (byte, byte),
            };
        }
        // An id with a leading zero is not its own key.
        for first in [0, second].into_iter().filter(|first| row[first + 1].is_ascii_digit()) {
            shape.least[first] = (row[first] != b'0').then_some(b'1')?;
        }
        self.latest = self.latest.wrapping_add(1);
        (self.shapes[usize::from(self.latest)], self.slots[slot]) = (shape, self.latest);
        Some(self.latest)
    }

    /// Adds the first `rows` of the block, if all their ids are allowed.
    #[inline(always)]
    fn store(&self, rows: usize, ids: &mut [Vec<u32>], numbers: &mut Vec<f64>) -> bool {
        let (mut keys, mut values, block) = ([[0; BLOCK]; 2], [0.0; BLOCK], &self.block);
        for (row, &[source, target, whole, fraction]) in block.numbers.iter().enumerate() {
            [keys[0][row], keys[1][row]] =
                [source, target].map(|id| id.wrapping_sub(self.ids.start));
            values[row] = join(whole, fraction, block.divisors[row]);
        }
        let largest = |keys: &[u32; BLOCK]| keys[..rows].iter().copied().fold(0, u32::max);
        if largest(&keys[0]).max(largest(&keys[1])) as usize >= self.ids.len() {
            return false;
        }
        ids.iter_mut().zip(&keys).for_each(|(ids, keys)| ids.extend_from_slice(&keys[..rows]));
        if self.has_value {
            block.long_values.iter().for_each(|&(row, value)| values[row] = value);
            numbers.extend_from_slice(&values[..rows]);
        }
        true
    }
}

/// The four numbers that have eight of these `digits` each.
#[inline(always)]
fn numbers<S: Simd>(simd: S, digits: u8x32<S>) -> [u32; 4] {
    let join = |parts: i16x16<S>, base: i32| {
        parts.pairwise_dot_product(i32x8::splat(simd, base | 1 << 16).bitcast::<i16x16<S>>())
    };
    let twos = (digits.bitcast::<u16x16<S>>() * (10 << 8 | 1)) >> 8;
    let fours = join(twos.bitcast(), 100);
    let eights = join(fours.saturating_narrow(fours), 10_000);
    std::array::from_fn(|place| eights.as_slice()[place] as u32)
}

fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"\n").or_else(|| text.strip_prefix(b"\r\n"))
}

/// Any finite value at `start` that ends its row, and where the next row starts.
#[inline(never)]
fn long_value(text: &[u8], start: usize) -> Option<(f64, usize)> {
    let (value, len) = fast_float2::parse_partial::<f64, _>(&text[start..]).ok()?;
    let rest = after_line_end(&text[start + len..])?;
    value.is_finite().then_some((value, text.len() - rest.len()))
}
