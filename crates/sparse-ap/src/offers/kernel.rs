//! One sweep over a block of rows.
//!
//! Rows are updated in batches, and a batch reads its rows eight edges at a time, each row until it has
//! enough. So no branch depends on a single row, and the cache misses of several rows overlap.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};

use crate::rows::Rows;

/// The total of a point that must be an exemplar.
const CERTAIN: f32 = 1e30;
/// Beyond its [rise](Pace::rise), a price at most doubles in a sweep.
const GROWTH: f32 = 2.0;
/// The rows of a batch, which do not see each other's changes while they compare their offers.
const BATCH: usize = 16;
/// A batch is spread over so many rows, since close ones share most of their columns.
const WINDOW: usize = 128;

/// All that one point has sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Sent {
    pub(super) price: f32,
    /// The point that got the bonus.
    pub(super) best: u32,
    pub(super) bonus: f32,
    /// Its responsibility to itself.
    pub(super) own: f32,
    /// The length of the row's last rest, and what is left of it, in sweeps.
    pub(super) rest: [u16; 2],
}

/// How one sweep updates the messages.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The share of its old value that a message keeps.
    pub damping: f32,
    /// The share of each bonus that is sent. At 1 these are the messages of affinity propagation.
    pub commitment: f32,
    /// How far a price may rise from 0, in even shares of its row's opening cost.
    pub rise: f32,
    /// A price that would move by less than this share stays, and its row begins to rest.
    pub tolerance: f32,
    /// The most sweeps that a settled row then sits out.
    pub longest_rest: u16,
}

/// A row of a batch.
#[derive(Clone, Copy)]
struct Turn<S: Simd> {
    /// Each lane's best offer and its second best. Offers order as their bits do.
    offers: [i32x8<S>; 2],
    point: usize,
    start: usize,
    len: i32,
    /// The last bits of an offer, which hold its place in the row.
    place_bits: i32,
    old: Sent,
    price: f32,
}

/// Updates the rows of a `block` that are not resting, and says how many changed. `sent` is the block's.
#[inline(always)]
pub(super) fn sweep_block<S: Simd>(
    simd: S,
    rows: &Rows<f32>,
    block: Range<usize>,
    opening_costs: &[[f32; 2]],
    sent: &mut [Sent],
    totals: &mut [f32],
    pace: Pace,
) -> usize {
    assert!(totals.len() == rows.len());
    let mut turns = [Turn::new(simd, 0, 0..0, Sent::default()); BATCH];
    let (mut awake, mut changed) = ([0; WINDOW], 0);
    for (first, sent) in block.step_by(WINDOW).zip(sent.chunks_mut(WINDOW)) {
        let mut count = 0;
        for (point, sent) in (first..).zip(&mut *sent) {
            awake[count] = point;
            count += usize::from(sent.rest[1] == 0);
            sent.rest[1] = sent.rest[1].saturating_sub(1);
        }
        // Jumping between rows hides their order from the processor, so the next window is asked for.
        let mut ahead = rows.offsets.iter().skip(first + WINDOW);
        let batches = count.div_ceil(BATCH);
        for batch in 0..batches {
            let (mut size, mut repriced) = (0, 0);
            for (turn, &i) in turns.iter_mut().zip(awake[batch..count].iter().step_by(batches)) {
                ahead.next().inspect(|&&start| rows.prefetch::<32, 32>(start));
                *turn = Turn::new(simd, i, rows.span(i), sent[i - first]);
                size += 1;
            }
            read(
                (1 << size) - 1,
                #[inline(always)]
                |turn, done| turns[turn].compare(simd, rows, done, totals),
            );
            for (number, turn) in turns[..size].iter_mut().enumerate() {
                let new = turn.decide(rows, opening_costs[turn.point], totals, pace);
                repriced |= u32::from(new.price != turn.old.price) << number;
                changed += usize::from((new.price != turn.old.price) | (new.best != turn.old.best));
                (sent[turn.point - first], turn.price) = (new, new.price);
            }
            read(
                repriced,
                #[inline(always)]
                |turn, done| turns[turn].reprice(simd, rows, done, totals),
            );
        }
    }
    changed
}

/// Calls `next` with each turn that has a bit in `open`, and the number of its edges that are done, for as long
/// as it wants more.
#[inline(always)]
fn read(mut open: u32, mut next: impl FnMut(usize, i32) -> bool) {
    let mut done = 0;
    while open != 0 {
        let mut left = std::mem::take(&mut open);
        while left != 0 {
            let turn = left.trailing_zeros() as usize % BATCH;
            open |= u32::from(next(turn, done)) << turn;
            left &= left - 1;
        }
        done += 8;
    }
}

impl<S: Simd> Turn<S> {
    #[inline(always)]
    fn new(simd: S, point: usize, span: Range<usize>, old: Sent) -> Self {
        Self {
            offers: [i32x8::splat(simd, CERTAIN.to_bits() as i32); 2],
            point,
            start: span.start,
            len: span.len() as i32,
            place_bits: (span.len().next_power_of_two() - 1) as i32,
            old,
            price: old.price,
        }
    }

    /// The eight columns and costs after those that are `done`. They may run past the row's end.
    #[inline(always)]
    fn edges<'a>(&self, rows: &'a Rows<f32>, done: i32) -> (&'a [u32; 8], &'a [f32; 8]) {
        let start = self.start + done as usize;
        let (columns, costs) = (&rows.columns[start..start + 8], &rows.values[start..start + 8]);
        (&columns.as_chunks().0[0], &costs.as_chunks().0[0])
    }

    /// Takes in eight more offers, and says whether a later one could be among the best two.
    #[inline(always)]
    fn compare(&mut self, simd: S, rows: &Rows<f32>, done: i32, totals: &[f32]) -> bool {
        let (columns, costs) = self.edges(rows, done);
        rows.prefetch::<8, 8>(self.start + done as usize + 24);
        let (dearest, costs) = (costs[7].to_bits() as i32, f32x8::load_array_ref(simd, costs));
        // SAFETY: every column is a point, also past a row's end, and each point has a total.
        let total =
            f32x8::from_fn(simd, |lane| unsafe { *totals.get_unchecked(columns[lane] as usize) });
        let has_bonus = u32x8::load_array_ref(simd, columns).simd_eq(self.old.best);
        let total = has_bonus.select(total - self.old.bonus, total);
        let offers: i32x8<S> = costs.max(costs.max(self.old.price) - total).bitcast();
        let places = i32x8::from_fn(simd, |lane| lane as i32) + done;
        let none = i32x8::splat(simd, CERTAIN.to_bits() as i32);
        let offers = places.simd_lt(self.len).select(offers & !self.place_bits | places, none);
        let [first, second] = self.offers;
        self.offers = [first.min(offers), second.min(first.max(offers))];
        let cheaper = self.offers[0].simd_lt(dearest).to_bitmask();
        (cheaper & cheaper.wrapping_sub(1) == 0) & (done + 8 < self.len)
    }

    /// The row's new messages. All but its price reach the totals here.
    #[inline(always)]
    fn decide(
        &self,
        rows: &Rows<f32>,
        [opening_cost, share]: [f32; 2],
        totals: &mut [f32],
        pace: Pace,
    ) -> Sent {
        let Self { offers: [firsts, seconds], point: i, place_bits, old, .. } = *self;
        if self.len == 0 {
            totals[i] = CERTAIN;
            return Sent { rest: [u16::MAX; 2], ..old };
        }
        let least = firsts.reduce_min();
        let second = firsts.simd_eq(least).select(seconds, firsts).reduce_min();
        let second = f32::from_bits((second & !place_bits) as u32);
        let place = self.start + (least & place_bits).min(self.len - 1) as usize;
        let (best, cost, belief) = (rows.columns[place], rows.values[place], totals[i]);
        totals[old.best as usize] -= old.bonus;

        let mix = |new: f32, old: f32| new + pace.damping * (old - new);
        let first = max(cost, max(old.price, cost) - totals[best as usize]);
        let alone = opening_cost - (belief - old.own);
        let own = mix(first - opening_cost, old.own);
        let highest = GROWTH * old.price + pace.rise * share;
        let price = min(highest, mix(max(0.0, min(first, alone)), old.price));
        let bonus = pace.commitment * max(0.0, min(second, alone) - first);
        let bonus = mix(bonus, f32::from_bits(old.bonus.to_bits() * u32::from(best == old.best)));
        totals[i] = belief + (own - old.own);
        totals[best as usize] += bonus;

        let is_settled =
            (price - old.price).abs() <= pace.tolerance * max(price, min(second, opening_cost));
        let price = select_unpredictable(is_settled, old.price.to_bits(), price.to_bits());
        let longer = old.rest[0].saturating_add(1).min(pace.longest_rest);
        let rest = u16::from(is_settled & (best == old.best)) * longer;
        Sent { price: f32::from_bits(price), best, bonus, own, rest: [rest; 2] }
    }

    /// Adds to eight more totals what the change of price does to their responsibilities, and says
    /// whether it does anything to later ones.
    #[inline(always)]
    fn reprice(&self, simd: S, rows: &Rows<f32>, done: i32, totals: &mut [f32]) -> bool {
        let (columns, costs) = self.edges(rows, done);
        let (dearest, costs) = (costs[7], f32x8::load_array_ref(simd, costs));
        let is_own = i32x8::from_fn(simd, |lane| lane as i32).simd_lt(self.len - done);
        let changes = costs.max(self.price) - costs.max(self.old.price);
        let changes = is_own.select(changes, f32x8::splat(simd, 0.0));
        for (&k, change) in columns.iter().zip(changes.to_array()) {
            // SAFETY: as in `compare`.
            unsafe { *totals.get_unchecked_mut(k as usize) += change };
        }
        (dearest < max(self.price, self.old.price)) & (done + 8 < self.len)
    }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
