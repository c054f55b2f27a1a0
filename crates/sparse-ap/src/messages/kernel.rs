//! One iteration of affinity propagation over one block of rows.
//!
//! An availability needs only its own edge's responsibility and one total per column. So a single
//! visit to a row finishes the previous iteration's availabilities, finds the row's two best
//! candidates, and updates its responsibilities. The positive ones go to the next column totals.
//!
//! Multiplications and additions stay separate and in MATLAB's order, which gives its bits.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};

use super::layout::{CellBlock, CellLayout, LANES, Slice};
use crate::rows::Rows;
use crate::simd::simd_level;

/// The availabilities and responsibilities of one cell's edges.
pub(super) type MessageCell = [[f64; LANES]; 2];

/// Receives the positive responsibilities of a block.
pub(super) trait ResponsibilitySink {
    /// `row` counts from the start of the block, and `slot` from the first lane of all cells.
    fn add(&mut self, row: u32, slot: usize, column: u32, responsibility: f64);
}

/// How much of the new value and of the old one a message keeps.
#[derive(Clone, Copy)]
pub(super) struct Damping<T> {
    pub new: T,
    pub old: T,
}

impl<T: Copy + std::ops::Mul<Output = T> + std::ops::Add<Output = T>> Damping<T> {
    #[inline(always)]
    pub fn mix(self, target: T, old: T) -> T {
        self.new * target + self.old * old
    }
}

/// What every block reads.
pub(super) struct SweepInputs<'a> {
    pub damping: Damping<f64>,
    pub columns: &'a [[u32; LANES]],
    pub similarities: &'a [[f64; LANES]],
    /// One per point, so that every element of `columns` is an index into it.
    pub totals: &'a [f64],
    pub preferences: &'a [f64],
    pub self_availabilities: &'a [f64],
    pub layout: &'a CellLayout,
    /// The edges that are not in cells, best first, and the availability of those in each column.
    pub dormant: &'a Rows,
    pub dormant_availabilities: &'a [f64],
}

/// One block, with the messages that it alone may write.
pub(super) struct BlockSweep<'a> {
    pub shared: &'a SweepInputs<'a>,
    pub block: &'a CellBlock,
    pub cells: &'a mut [MessageCell],
    /// For each row, the largest `a + s` among its edges.
    pub best_offers: &'a mut [f64],
}

impl BlockSweep<'_> {
    pub fn sweep(self, sink: &mut impl ResponsibilitySink) {
        dispatch!(simd_level(), simd => self.sweep_with(simd, sink));
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(self, simd: S, sink: &mut impl ResponsibilitySink) {
        let Self { shared, block, mut cells, best_offers } = self;
        let splat = |value| f64x8::splat(simd, value);
        let damping = Damping { new: splat(shared.damping.new), old: splat(shared.damping.old) };
        let preferences = &shared.preferences[block.rows.clone()];
        let self_availabilities = &shared.self_availabilities[block.rows.clone()];
        let mut first = block.cells.start;
        for slice in &block.slices {
            let len = slice.cells as usize;
            let own;
            (own, cells) = cells.split_at_mut(len);
            let columns = &shared.columns[first..][..len];
            let similarities = &shared.similarities[first..][..len];
            let mut top =
                update_availabilities(simd, damping, shared.totals, columns, similarities, own);
            if slice.height == 1 {
                top = top.across_lanes::<S>(simd);
            }
            let mut alone = [0.0; LANES];
            // Backwards, so that the first row's own lane comes after the spare ones that repeat it.
            for (lane, &row) in slice.rows.iter().enumerate().rev() {
                best_offers[row as usize] = top.first[lane];
                alone[lane] = self_availabilities[row as usize] + preferences[row as usize];
            }
            top.offer::<S>(f64x8::load_array(simd, alone));
            let edges = SliceEdges { slice, first, columns, similarities };
            update_responsibilities(simd, damping, top, edges, own, sink);
            first += len;
        }
        if !shared.dormant.columns.is_empty() {
            add_dormant_offers(shared, block, best_offers);
        }
    }
}

/// No offer exceeds its similarity, so most rows need only a look at their first dormant edge.
#[inline(always)]
fn add_dormant_offers(shared: &SweepInputs<'_>, block: &CellBlock, best_offers: &mut [f64]) {
    for (i, best_offer) in block.rows.clone().zip(best_offers) {
        let is_stale = shared.layout.length(i) == 0 && !shared.dormant.span(i).is_empty();
        let mut best = if is_stale { f64::MIN } else { *best_offer };
        for (k, s) in shared.dormant.entries(i) {
            if s <= best {
                break;
            }
            let offer = shared.dormant_availabilities[k as usize] + s;
            best = if offer > best { offer } else { best };
        }
        *best_offer = best;
    }
}

/// The two largest values seen, lane by lane. They are equal after a tie.
#[derive(Clone, Copy)]
struct TopTwo<V> {
    first: V,
    second: V,
}

impl<V> TopTwo<V> {
    #[inline(always)]
    fn offer<S: Simd>(&mut self, value: V)
    where
        V: SimdFloat<S>,
    {
        self.second = self.second.max(self.first.min(value));
        self.first = self.first.max(value);
    }

    /// The top two of all lanes together, in every lane.
    #[inline(always)]
    fn across_lanes<S: Simd>(self, simd: S) -> Self
    where
        V: SimdFloat<S, Element = f64>,
    {
        let mut all = Self { first: V::splat(simd, f64::MIN), second: V::splat(simd, f64::MIN) };
        for lane in 0..LANES {
            all.offer::<S>(V::splat(simd, self.first[lane]));
            all.second = all.second.max(V::splat(simd, self.second[lane]));
        }
        all
    }
}

#[inline(always)]
fn update_availabilities<S: Simd>(
    simd: S,
    damping: Damping<f64x8<S>>,
    totals: &[f64],
    columns: &[[u32; LANES]],
    similarities: &[[f64; LANES]],
    cells: &mut [MessageCell],
) -> TopTwo<f64x8<S>> {
    let lowest = f64x8::splat(simd, f64::MIN);
    let zero = f64x8::splat(simd, 0.0);

    let mut top = TopTwo { first: lowest, second: lowest };
    for ((columns, s), [a, r]) in columns.iter().zip(similarities).zip(cells) {
        let mut total = [0.0; LANES];
        for (total, &k) in total.iter_mut().zip(columns) {
            debug_assert!((k as usize) < totals.len());
            // SAFETY: the layout holds only points as columns, and there is a total for each point.
            *total = unsafe { *totals.get_unchecked(k as usize) };
        }
        let support = f64x8::load_array_ref(simd, r).max(zero);
        let target = (f64x8::load_array(simd, total) - support).min(zero);
        let availability = damping.mix(target, f64x8::load_array_ref(simd, a));
        *a = availability.to_array();
        top.offer::<S>(availability + f64x8::load_array_ref(simd, s));
    }
    top
}

struct SliceEdges<'a> {
    slice: &'a Slice,
    first: usize,
    columns: &'a [[u32; LANES]],
    similarities: &'a [[f64; LANES]],
}

#[inline(always)]
fn update_responsibilities<S: Simd>(
    simd: S,
    damping: Damping<f64x8<S>>,
    top: TopTwo<f64x8<S>>,
    edges: SliceEdges<'_>,
    cells: &mut [MessageCell],
    sink: &mut impl ResponsibilitySink,
) {
    // Few responsibilities are positive. One mask for many cells makes one mispredicted branch.
    const GROUP: usize = u64::BITS as usize / LANES;
    let zero = f64x8::splat(simd, 0.0);
    let groups = edges
        .columns
        .chunks(GROUP)
        .zip(edges.similarities.chunks(GROUP))
        .zip(cells.chunks_mut(GROUP));
    for (group, ((columns, similarities), cells)) in groups.enumerate() {
        let mut positive = 0;
        for (cell, (s, [a, r])) in similarities.iter().zip(&mut *cells).enumerate() {
            let s = f64x8::load_array_ref(simd, s);
            let is_best = (f64x8::load_array_ref(simd, a) + s).simd_eq(top.first);
            let target = s - is_best.select(top.second, top.first);
            let responsibility = damping.mix(target, f64x8::load_array_ref(simd, r));
            *r = responsibility.to_array();
            positive |= responsibility.simd_gt(zero).to_bitmask() << (cell * LANES);
        }
        while positive != 0 {
            let bit = positive.trailing_zeros() as usize;
            let (cell, lane) = (bit / LANES, bit % LANES);
            let slot = (edges.first + group * GROUP) * LANES + bit;
            sink.add(edges.slice.rows[lane], slot, columns[cell][lane], cells[cell][1][lane]);
            positive &= positive - 1;
        }
    }
}
