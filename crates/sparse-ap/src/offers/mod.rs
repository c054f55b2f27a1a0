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

mod kernel;

use std::ops::Range;

use fearless_simd::dispatch;
use rayon::prelude::*;

pub use kernel::{Pace, Sent};

use crate::costs::{Costs, SAMPLE};
use crate::error::{Error, check_length};
use crate::noise::uniform;
use crate::order::{Order, Renumbered};
use crate::quantile::typical;
use crate::rows::{balanced_rows, split_mut};
use crate::share::Ranks;
use crate::simd::simd_level;

/// The rounds of a sweep, each of which costs an exchange between cores.
const ROUNDS: usize = 4;
/// Where edges lead far, rows oscillate if they miss more than an eighth of the others' latest changes.
/// With more than two lanes or processes, it takes so many rounds to prevent that.
const MOST_ROUNDS: usize = 8;
/// The most blocks of a round.
const MOST_LANES: usize = 16;
/// Without an order each block copies all totals. That stays a small part of the work if rows have so many
/// edges for each pair of lanes.
const ROW_PER_LANES: usize = 5;
/// Opening costs shrink until a typical one is this, so that f32 keeps edges apart. None exceeds its square.
const DEEPEST: f32 = 65_536.0;
/// The share by which noise may raise the opening cost.
const NOISE: f64 = 1e-3;

/// Everything that sweeping changes, in the input's order.
#[derive(Clone, Debug, PartialEq)]
pub struct OffersState {
    pub sent: Vec<Sent>,
    pub totals: Vec<f32>,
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
        let most =
            if costs.is_ordered() { MOST_LANES } else { 2 * (edges / own.max(1) / ROW_PER_LANES) };
        let lanes = if edges < costs.tuning.sizes.shared_edges {
            1
        } else {
            (2 * edges.div_ceil(costs.tuning.sizes.part_edges)).min(most.clamp(2, MOST_LANES))
        };
        let misses_much = ranks.size() > 1 || lanes > 2 && costs.is_leaky();
        let rounds = if misses_much { MOST_ROUNDS } else { ROUNDS };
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
        let mut totals: Vec<_> = rows.par_rows().map(|i| -opening_costs[i][0]).collect();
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
                let points = block.rows.clone();
                dispatch!(simd_level(), simd => {
                    kernel::sweep_block(simd, rows, points, opening_costs, sent, copy, pace)
                })
            };
            changed += (tasks, &mut *copies).into_par_iter().map(sweep).sum::<usize>();
            let lanes: Vec<_> = blocks
                .iter()
                .skip(round)
                .step_by(rounds)
                .map(|block| &block.columns[..])
                .zip(&*copies)
                .collect();
            add_changes(totals, &lanes);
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

    /// The points to which the others offer at least this `share` of what would make them exemplars.
    pub fn supported(&self, share: f32) -> Renumbered<bool> {
        let is_supported = |k: usize| self.totals[k] >= (1.0 - share) * self.sent[k].own;
        Renumbered(self.costs.rows.par_rows().map(is_supported).collect())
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

/// Adds what each lane has changed in some runs of its copy, in the order of the lanes.
fn add_changes(totals: &mut [f32], lanes: &[(&[Range<usize>], &Vec<f32>)]) {
    /// So many totals stay in the nearest cache beside their old values.
    const PIECE: usize = 1 << 12;
    let pieces = totals.par_chunks_mut(PIECE).enumerate().with_min_len(16);
    pieces.for_each_init(Vec::new, |old, (piece, totals)| {
        let own = piece * PIECE..piece * PIECE + totals.len();
        totals[..].clone_into(old);
        for (runs, copy) in lanes {
            let runs = &runs[runs.partition_point(|run| run.end <= own.start)..];
            for run in runs.iter().take_while(|run| run.start < own.end) {
                let run = run.start.max(own.start)..run.end.min(own.end);
                let start = run.start - own.start;
                let changes = copy[run].iter().zip(&old[start..]).map(|(new, old)| new - old);
                totals[start..]
                    .iter_mut()
                    .zip(changes)
                    .for_each(|(total, change)| *total += change);
            }
        }
    });
}
