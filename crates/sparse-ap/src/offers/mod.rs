//! The messages of the default preset, which keep nothing per edge.
//!
//! In costs, a row's responsibilities are `price - cost`, where its price is the best offer that it
//! has. Only the edge that made that offer gets more: the bonus, up to the second best. A column's
//! total is the sum of its positive responsibilities and its own, and an edge offers
//!
//! ```text
//! cost - availability  =  max(cost, max(price, cost) - total)
//! ```
//!
//! No offer is below its cost, so the scan of a sorted row ends at the second best offer. Totals are
//! updated in place, which needs little damping and settles in few sweeps.
//!
//! Left alone, it settles too soon, on the exemplars that the first rows happen to favour. So prices
//! rise in limited steps, as in dual ascent, and bonuses, which are what commits a row, fade in.
//!
//! Stale totals make that diverge. So a sweep has several rounds, in each of which a few blocks of rows
//! run side by side, each on its own copy of the totals that it needs. The blocks depend on the graph
//! alone, and so does the result. Where processes share the graph, each round ends with an exchange
//! of the totals that they share.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, i32x8};
use rayon::prelude::*;

use crate::costs::{Costs, SAMPLE};
use crate::error::{Error, check_length};
use crate::noise::uniform;
use crate::order::{Order, Renumbered};
use crate::quantile::typical;
use crate::rows::{Rows, balanced_rows, split_mut};
use crate::share::Ranks;
use crate::simd::simd_level;

/// A row misses at most one part in this many of the other rows' latest changes.
const ROUNDS: usize = 8;
/// Two lanes miss as little with fewer rounds, and each round costs an exchange between cores.
const ROUNDS_OF_TWO: usize = 3;
/// The most blocks of a round: where each copies all totals, and where it copies few.
const MOST_LANES: usize = 4;
const MOST_LANES_IF_ORDERED: usize = 16;
/// Opening costs shrink until a typical one is this, so that f32 keeps edges apart. None exceeds its square.
const DEEPEST: f32 = 65_536.0;
/// The share by which noise may raise the opening cost.
const NOISE: f64 = 1e-3;
/// The total of a point that must be an exemplar.
const CERTAIN: f32 = 1e30;
/// A price that would move by less than this share stays, and its row begins to rest.
const SETTLED: f32 = 0.005;
/// Beyond its [rise](Pace::rise), a price at most doubles in a sweep.
const GROWTH: f32 = 2.0;

/// Everything that sweeping changes, in the input's order.
#[derive(Clone, Debug, PartialEq)]
pub struct OffersState {
    pub sent: Vec<Sent>,
    pub totals: Vec<f32>,
}

/// All that one point has sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Sent {
    price: f32,
    /// The point that got the bonus.
    best: u32,
    bonus: f32,
    /// Its responsibility to itself.
    own: f32,
    /// The sweeps that its last rest had, and those that are left of it.
    rest: [u16; 2],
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
    /// The most sweeps that a settled row then sits out.
    pub longest_rest: u16,
}

/// The totals that are copied together.
const PAGE: usize = 64;

struct RowBlock {
    rows: Range<usize>,
    /// Runs of whole pages, which hold the rows and every column that they mention.
    columns: Vec<Range<usize>>,
}

/// The state of affinity propagation.
pub struct Offers<'a> {
    costs: &'a Costs,
    /// Each row's opening cost, and the even share of one that its price rises by.
    opening_costs: Vec<[f32; 2]>,
    sent: Vec<Sent>,
    totals: Vec<f32>,
    /// Consecutive in their rows, so that each lane has a block for every round.
    blocks: Vec<RowBlock>,
    /// Each lane's copy of the totals.
    copies: Vec<Vec<f32>>,
    /// The totals of the ghosts as their owners last gave them.
    received: Vec<f32>,
}

impl<'a> Offers<'a> {
    pub fn new(
        ranks: &Ranks,
        costs: &'a Costs,
        opening_costs: &Renumbered<f64>,
        seed: Option<u64>,
    ) -> Self {
        let rows = &costs.rows;

        let sample =
            (0..costs.own).step_by(costs.own / SAMPLE + 1).filter(|&i| !rows.span(i).is_empty());
        let sample = sample.map(|i| costs.alone(opening_costs, i).0).filter(|&cost| cost > 0.0);
        let usual = typical(ranks.gather(&sample.collect::<Vec<_>>())).unwrap_or(0.0);
        let shrink = (f64::from(DEEPEST) / usual).min(1.0);
        let opening_cost = |i: usize| {
            let noise = seed.map_or(0.0, |seed| NOISE * uniform(seed, i as u64));
            let dearest = rows.row(i).1.last().copied().unwrap_or(0.0);
            let noisy = |cost: f64| {
                ((shrink * cost) as f32)
                    .max((cost as f32).min(dearest))
                    .clamp(-1.0, DEEPEST * DEEPEST + dearest)
                    * (1.0 + noise as f32)
            };
            let (alone, useful) = costs.alone(opening_costs, i);
            [noisy(opening_costs.0[i]), noisy(alone) / useful.len().max(1) as f32]
        };
        let (own, edges) = (costs.own, rows.offsets[rows.len()]);
        let most = if costs.is_ordered() { MOST_LANES_IF_ORDERED } else { MOST_LANES };
        let lanes = if edges < costs.tuning.sizes.shared_edges {
            1
        } else {
            (2 * edges.div_ceil(2 * costs.tuning.sizes.part_edges)).min(most)
        };
        let rounds = if lanes <= 2 && ranks.size() == 1 { ROUNDS_OF_TWO } else { ROUNDS };
        let block = |place: usize| {
            let part = balanced_rows(&rows.offsets[..=own], place, lanes * rounds);
            let mentioned = &rows.columns[rows.offsets[part.start]..rows.offsets[part.end]];
            let mut is_used = vec![false; rows.len().div_ceil(PAGE)];
            mentioned
                .iter()
                .map(|&k| k as usize)
                .chain(part.clone())
                .for_each(|k| is_used[k / PAGE] = true);
            let mut end = 0;
            let runs = is_used.chunk_by(PartialEq::eq).filter_map(|pages| {
                let start = end;
                end = rows.len().min(start + pages.len() * PAGE);
                pages[0].then_some(start..end)
            });
            RowBlock { rows: part, columns: runs.collect() }
        };
        let opening_costs: Vec<_> = rows.par_rows().map(opening_cost).collect();
        let mut totals: Vec<_> =
            opening_costs.iter().map(|[opening_cost, _]| -opening_cost).collect();
        costs.share.complete(ranks, &mut totals);
        Self {
            costs,
            sent: rows
                .par_rows()
                .map(|i| Sent { best: i as u32, own: -opening_costs[i][0], ..Sent::default() })
                .collect(),
            received: totals[own..].into(),
            totals,
            opening_costs,
            blocks: (0..lanes * rounds).into_par_iter().map(block).collect(),
            copies: (0..lanes).map(|_| vec![0.0; rows.len()]).collect(),
        }
    }

    /// Updates every row that is not resting, and gives the share of all rows that changed.
    pub fn sweep(&mut self, ranks: &Ranks, pace: Pace) -> f64 {
        let Self { costs, opening_costs, sent, totals, blocks, copies, received } = self;
        let (rows, share) = (&costs.rows, &costs.share);
        share.count_visits(|| {
            let awake = (0..costs.own).filter(|&i| sent[i].rest[1] == 0);
            awake.map(|i| rows.span(i).len()).sum()
        });
        let mut sent = split_mut(sent, blocks.iter().map(|block| block.rows.len()));
        let mut changed = 0;
        let rounds = blocks.len() / copies.len();
        for round in 0..rounds {
            let tasks: Vec<_> = blocks.iter().zip(&mut sent).skip(round).step_by(rounds).collect();
            let sweep = |((block, sent), copy): ((&RowBlock, &mut &mut [Sent]), &mut Vec<f32>)| {
                block
                    .columns
                    .iter()
                    .for_each(|run| copy[run.clone()].copy_from_slice(&totals[run.clone()]));
                dispatch!(simd_level(), simd => {
                    let changed = sweep_block(simd, rows, block.rows.clone(), opening_costs, sent, copy, pace);
                    for run in &block.columns {
                        copy[run.clone()].iter_mut().zip(&totals[run.clone()]).for_each(|(total, before)| *total -= before);
                    }
                    changed
                })
            };
            changed += (tasks, &mut *copies).into_par_iter().map(sweep).sum::<usize>();
            let changes: Vec<_> = blocks
                .iter()
                .skip(round)
                .step_by(rounds)
                .map(|block| &block.columns[..])
                .zip(&*copies)
                .collect();
            add_changes(totals, &changes);
            // A ghost hands its owner what this round has added to its total.
            totals[costs.own..].iter_mut().zip(&*received).for_each(|(total, old)| *total -= old);
            share.combine(ranks, totals, |total, change| total + change);
            received.copy_from_slice(&totals[costs.own..]);
        }
        ranks.sum(changed as f64) / share.whole_points(totals.len()) as f64
    }

    /// The points whose belief in being an exemplar is positive.
    pub fn exemplars(&self) -> Renumbered<bool> {
        Renumbered(self.totals.iter().map(|&total| total > 0.0).collect())
    }

    pub fn state(&self) -> OffersState {
        let Order { originals, numbers } = &self.costs.order;
        let state = |&number: &u32| {
            let sent = self.sent[number as usize];
            (Sent { best: originals[sent.best as usize], ..sent }, self.totals[number as usize])
        };
        let (sent, totals) = numbers.iter().map(state).unzip();
        OffersState { sent, totals }
    }

    /// Goes on from a [`state`](Self::state) of the same problem.
    pub fn resume(&mut self, OffersState { sent, totals }: &OffersState) -> Result<(), Error> {
        check_length("stored rows", self.sent.len(), sent.len())?;
        check_length("stored totals", self.sent.len(), totals.len())?;
        let order = &self.costs.order;
        (self.sent, self.totals) = (order.renumbered(sent).0, order.renumbered(totals).0);
        self.received.copy_from_slice(&self.totals[self.costs.own..]);
        for (i, sent) in self.sent.iter_mut().enumerate() {
            let is_edge = |k: &&u32| self.costs.rows.row(i).0.contains(k);
            sent.best =
                order.numbers.get(sent.best as usize).filter(is_edge).map_or(i as u32, |&k| k);
        }
        Ok(())
    }
}

/// Adds each lane's changes to some runs of columns, in the order of the lanes.
fn add_changes(totals: &mut [f32], changes: &[(&[Range<usize>], &Vec<f32>)]) {
    const PIECE: usize = 1 << 16;
    totals.par_chunks_mut(PIECE).enumerate().with_min_len(2).for_each(|(piece, totals)| {
        let own = piece * PIECE..piece * PIECE + totals.len();
        for (runs, changes) in changes {
            let runs = &runs[runs.partition_point(|run| run.end <= own.start)..];
            for run in runs.iter().take_while(|run| run.start < own.end) {
                let run = run.start.max(own.start)..run.end.min(own.end);
                totals[run.start - own.start..]
                    .iter_mut()
                    .zip(&changes[run])
                    .for_each(|(total, change)| *total += change);
            }
        }
    });
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `sent` is that of the `block`.
#[inline(always)]
fn sweep_block<S: Simd>(
    simd: S,
    rows: &Rows<f32>,
    block: Range<usize>,
    opening_costs: &[[f32; 2]],
    sent: &mut [Sent],
    totals: &mut [f32],
    pace: Pace,
) -> usize {
    assert!(totals.len() == rows.len());
    let mut changed = 0;

    let mix = |new: f32, old: f32| new + pace.damping * (old - new);
    for (i, sent) in block.zip(sent) {
        let (old, span) = (*sent, rows.span(i));
        if old.rest[1] > 0 {
            sent.rest[1] -= 1;
            continue;
        } else if span.is_empty() {
            (totals[i], sent.rest) = (CERTAIN, [u16::MAX; 2]);
            continue;
        }
        let (belief, [opening_cost, share]) = (totals[i], opening_costs[i]);
        totals[old.best as usize] -= old.bonus;
        let (place, second) = best_offers(simd, rows, span.clone(), old.price, totals);
        let (best, cost) = (rows.columns[span.start + place], rows.values[span.start + place]);
        let first = max(cost, max(old.price, cost) - totals[best as usize]);
        let alone = opening_cost - (belief - old.own);
        let own = mix(first - opening_cost, old.own);
        let highest = GROWTH * old.price + pace.rise * share;
        let price = min(highest, mix(max(0.0, min(first, alone)), old.price));
        let bonus = pace.commitment * max(0.0, min(second, alone) - max(first, cost));
        let bonus = mix(bonus, f32::from_bits(old.bonus.to_bits() * u32::from(best == old.best)));
        totals[i] = belief + (own - old.own);
        totals[best as usize] += bonus;
        let is_settled =
            (price - old.price).abs() <= SETTLED * max(price, min(second, opening_cost));
        if !is_settled {
            reprice(simd, rows, span, old.price, price, totals);
        }
        let is_resting = is_settled & (best == old.best);
        let rest = u16::from(is_resting) * (old.rest[0] + 1).min(pace.longest_rest);
        changed += usize::from(!is_resting);
        *sent = Sent {
            price: if is_settled { old.price } else { price },
            best,
            bonus,
            own,
            rest: [rest; 2],
        };
    }
    changed
}

/// The place of a row's best offer, and its second best offer. There is a total for each point.
#[inline(always)]
fn best_offers<S: Simd>(
    simd: S,
    rows: &Rows<f32>,
    span: Range<usize>,
    price: f32,
    totals: &[f32],
) -> (usize, f32) {
    // Offers are not negative, so their bits order as they do, and the last bits can hold the place.
    let place_bits = (span.len().next_power_of_two() - 1) as i32;
    let none = i32x8::splat(simd, CERTAIN.to_bits() as i32 & !place_bits);
    let (mut first, mut second) = (none, none);
    let mut places = i32x8::from_fn(simd, |lane| lane as i32);
    for (columns, costs) in vectors(rows, span.clone()) {
        // SAFETY: every column is a point, also past a row's end.
        let total =
            f32x8::from_fn(simd, |lane| unsafe { *totals.get_unchecked(columns[lane] as usize) });
        let costs = f32x8::load_array_ref(simd, costs);
        let offers: i32x8<S> = costs.max(costs.max(price) - total).bitcast();
        let offers = places.simd_lt(span.len() as i32).select(offers & !place_bits | places, none);
        (first, second) = (first.min(offers), second.min(first.max(offers)));
        places += 8;
        if span.len() > LONGEST_READ_WHOLE
            && first.simd_lt(costs[7].to_bits() as i32).to_bitmask().count_ones() > 1
        {
            break;
        }
    }
    let best = first.reduce_min();
    let second = first.simd_eq(best).select(second, first).reduce_min();
    ((best & place_bits) as usize, f32::from_bits((second & !place_bits) as u32))
}

/// Adds to the totals what a row's change of price does to its positive responsibilities.
#[inline(always)]
fn reprice<S: Simd>(
    simd: S,
    rows: &Rows<f32>,
    span: Range<usize>,
    old: f32,
    new: f32,
    totals: &mut [f32],
) {
    let mut places = i32x8::from_fn(simd, |lane| lane as i32);
    for (columns, costs) in vectors(rows, span.clone()) {
        let costs = f32x8::load_array_ref(simd, costs);
        let changes = places
            .simd_lt(span.len() as i32)
            .select(costs.max(new) - costs.max(old), f32x8::splat(simd, 0.0));
        for (&k, change) in columns.iter().zip(changes.to_array()) {
            // SAFETY: as in `best_offers`.
            unsafe { *totals.get_unchecked_mut(k as usize) += change };
        }
        places += 8;
        if span.len() > LONGEST_READ_WHOLE && costs[7] >= max(old, new) {
            break;
        }
    }
}

/// A row's columns and costs, eight at a time. The last eight may run past its end.
#[inline(always)]
fn vectors(rows: &Rows<f32>, span: Range<usize>) -> impl Iterator<Item = (&[u32; 8], &[f32; 8])> {
    let span = span.start..span.start + span.len().next_multiple_of(8);
    rows.columns[span.clone()].as_chunks().0.iter().zip(rows.values[span].as_chunks().0)
}

/// Ending a row early costs a mispredicted branch, which is more than reading this many edges does.
const LONGEST_READ_WHOLE: usize = 24;
