//! A proven upper bound on the net similarity, by Lagrangian relaxation.
//!
//! Drop the rule that each point has exactly one exemplar, and give each point a price `m(i)` instead.
//! Whatever the prices, no valid result scores more than
//!
//! ```text
//! sum of m(i)  +  sum over k of max(0, p(k) - m(k) + sum over i of max(0, s(i, k) - m(i)))
//! ```
//!
//! With a fixed number of exemplars, the second sum runs over that many of the largest terms.
//!
//! Good prices are found by primal-dual steps on the costs (Chambolle and Pock 2011), and the bound is
//! then worked out on the input itself, so that nothing about the costs can make it wrong.

use std::ops::Range;

use rayon::prelude::*;

use crate::costs::Costs;
use crate::error::{Error, check_length};
use crate::noise::uniform;
use crate::order::Renumbered;
use crate::quantile::typical;
use crate::search::{Goal, Tile};
use crate::share::Ranks;
use crate::similarities::Similarities;

/// How far a price moves in a step, as a share of what its point pays towards an exemplar.
const STRIDE: f64 = 0.5;
/// Rounding leaves points this open to chance. It is low since dropping is easier than adding.
const DOUBTFUL: Range<f64> = 0.1..0.5;

/// Everything that stepping changes, in the input's order.
#[derive(Clone, Debug, PartialEq)]
pub struct RelaxationState {
    /// The discount, and the highest bound on the cost so far.
    pub totals: [f64; 2],
    /// Each point's price, openness, surplus and best price.
    pub points: Vec<[f64; 4]>,
}

/// Prices, and how far each point is an exemplar in the relaxed problem.
///
/// Where processes share the graph, a step adds up the shared columns and hands back their openness.
pub struct Relaxation<'a> {
    costs: &'a Costs,
    tile: Tile,
    count: Option<usize>,
    /// What is taken off every opening cost. With a fixed count, it is the price of that rule.
    discount: f64,
    prices: Vec<f64>,
    /// The size of each price, which sets its steps. They differ widely where the density does.
    sizes: Vec<f64>,
    openness: Vec<f64>,
    /// By how much the prices that a column collects exceed its opening cost.
    surpluses: Vec<f64>,
    /// The highest bound on the cost so far, and its prices.
    best: (f64, Vec<f64>),
}

impl<'a> Relaxation<'a> {
    /// With a `count`, `preferences` should favour about that many exemplars.
    pub fn new(
        ranks: &Ranks,
        costs: &'a Costs,
        preferences: &[f64],
        count: Option<usize>,
        start: &Renumbered<bool>,
    ) -> Result<Self, Error> {
        let goal = if count.is_some() { Goal::SameCount } else { Goal::AnyCount };
        let (share, mut opening_costs) = (&costs.share, costs.exact_opening_costs(preferences).0);
        share.complete(ranks, &mut opening_costs);
        let tile = Tile::whole(ranks.cancel(), costs, &opening_costs, goal)?;
        let (rows, points) = (&tile.rows, tile.points());
        let joined = |i: usize| {
            rows.entries(i).find(|&(k, _)| start.0[k as usize]).unwrap_or((i as u32, 0.0))
        };
        let mut members = vec![0.0; points];
        (0..costs.own).for_each(|i| members[joined(i).0 as usize] += 1.0);
        share.combine(ranks, &mut members, |a, b| a + b);
        // The members of a cluster share its opening cost, and pay their own edges.
        let part = |i: usize| {
            let home = joined(i).0 as usize;
            tile.opening_costs[home].max(0.0).min(tile.opening_costs[i].max(0.0) * members[home])
                / members[home]
        };
        let mut prices: Vec<_> = (0..costs.own).map(|i| part(i) + f64::from(joined(i).1)).collect();
        let usual = typical(prices.iter().copied().filter(|&price| price > 0.0).collect());
        let least = 1e-3 * typical(ranks.gather(usual.as_slice())).unwrap_or(1.0);
        // A ghost's row is elsewhere, and at this price it offers nothing here.
        prices.resize(points, -1.0);
        Ok(Self {
            costs,
            count,
            discount: 0.0,
            sizes: prices.iter().map(|&price| price.max(least)).collect(),
            openness: start.0.iter().map(|&is| f64::from(is)).collect(),
            surpluses: vec![0.0; points],
            best: (f64::NEG_INFINITY, prices.clone()),
            prices,
            tile,
        })
    }

    /// One step. `pace` should fall from 1 towards 0 over a run.
    pub fn step(&mut self, ranks: &Ranks, pace: f64) {
        let Self { costs, tile, count, discount, prices, sizes, openness, surpluses, best } = self;
        let (rows, columns, stride) = (&tile.rows, &tile.columns, pace * STRIDE);
        let (share, own) = (&costs.share, costs.own);
        share.count_visits(|| 2 * rows.columns.len());
        let collect = |k: usize, [mut surplus, mut weight]: [f64; 2]| {
            for (i, link) in columns.entries(k) {
                let offer = prices[i as usize] - f64::from(link.cost);
                surplus += if offer > 0.0 { offer } else { 0.0 };
                weight += sizes[i as usize] * f64::from(offer >= 0.0);
            }
            [surplus, weight]
        };
        let mut elsewhere = vec![[0.0; 2]; if share.is_whole() { 0 } else { rows.len() }];
        let ghosts = columns.par_rows().zip(&mut elsewhere).skip(own);
        ghosts.for_each(|(k, sums)| *sums = collect(k, [0.0; 2]));
        share.fold(ranks, &mut elsewhere, |a, b| [a[0] + b[0], a[1] + b[1]]);
        let open = |((k, openness), last): ((usize, &mut f64), &mut f64)| {
            let [surplus, weight] = elsewhere.get(k).copied().unwrap_or_default();
            let [surplus, weight] =
                collect(k, [surplus + *discount - tile.opening_costs[k], weight]);
            let ahead = 2.0 * surplus - std::mem::replace(last, surplus);
            *openness = (*openness + ahead / (stride * weight.max(sizes[k]))).clamp(0.0, 1.0);
            prices[k] - surplus.max(0.0)
        };
        let terms: Vec<_> =
            columns.par_rows().zip(&mut openness[..own]).zip(surpluses).map(open).collect();
        share.complete(ranks, openness);
        let value = ranks.sum(terms.iter().sum()) + *discount * count.unwrap_or(0) as f64;
        if value > best.0 {
            best.0 = value;
            best.1.copy_from_slice(prices);
        }
        if let Some(count) = count.map(|count| count as f64) {
            let [open, size] = ranks.sums([&*openness, &*sizes].map(|all| all[..own].iter().sum()));
            *discount += 0.1 * stride * (1.0 - open / count).clamp(-1.0, 1.0) * size / count;
        }

        // A price rises until the exemplars that are cheaper add up to one, so it may stop at an edge.
        rows.par_rows().zip(&mut prices[..own]).for_each(|(i, price)| {
            let reach = rows.row(i).1.iter().filter(|&&cost| f64::from(cost) <= *price).count();
            let step = stride * sizes[i] / (reach.max(1) as f64).sqrt();
            let mut target = *price + step;
            for (k, cost) in rows.entries(i) {
                if target <= f64::from(cost) {
                    break;
                }
                target = (target - step * openness[k as usize]).max(cost.into());
            }
            *price = target;
        });
    }

    /// The points that are mostly exemplars in the relaxed solution, with doubtful ones drawn by lot.
    pub fn rounded(&self, ranks: &Ranks, seed: u64) -> Renumbered<bool> {
        let is_open = |(k, &openness): (u64, &f64)| {
            openness > DOUBTFUL.start + (DOUBTFUL.end - DOUBTFUL.start) * uniform(seed, k)
        };
        let mut is_exemplar: Vec<_> = (0..).zip(&self.openness).map(is_open).collect();
        self.costs.share.complete(ranks, &mut is_exemplar);
        Renumbered(is_exemplar)
    }

    pub fn state(&self) -> RelaxationState {
        let columns = [&self.prices, &self.openness, &self.surpluses, &self.best.1];
        let point = |&number: &u32| columns.map(|values| values[number as usize]);
        RelaxationState {
            totals: [self.discount, self.best.0],
            points: self.costs.order.numbers.iter().map(point).collect(),
        }
    }

    /// Goes on from a [`state`](Self::state) of the same problem.
    pub fn resume(&mut self, state: &RelaxationState) -> Result<(), Error> {
        check_length("stored prices", self.prices.len(), state.points.len())?;
        let points = self.costs.order.renumbered(&state.points).0;
        [self.prices, self.openness, self.surpluses, self.best.1] =
            [0, 1, 2, 3].map(|column| points.iter().map(|point| point[column]).collect());
        [self.discount, self.best.0] = state.totals;
        Ok(())
    }

    /// The best prices as similarities, in the input's order.
    pub fn prices(&self, preferences: &[f64]) -> Vec<f64> {
        let Costs { order, peaks, .. } = self.costs;
        let price = |(&number, &preference): (&u32, &f64)| {
            let peak = Some(peaks[number as usize]).filter(|peak| peak.is_finite());
            let price =
                peak.unwrap_or(preference) - self.best.1[number as usize] * self.costs.unit();
            // An edge that was pruned must not look better than the price.
            if self.count.is_some() { price } else { price.max(preference) }
        };
        order.numbers.iter().zip(preferences).map(price).collect()
    }
}

/// What no valid result exceeds, with `count` exemplars or with any number. Any finite prices will do.
pub fn upper_bound(
    ranks: &Ranks,
    similarities: &Similarities,
    preferences: &[f64],
    prices: &[f64],
    count: Option<usize>,
) -> f64 {
    let (points, share) = (prices.len(), similarities.share());
    let (own, all) = (share.own(points), share.whole_points(points));
    let mut offers = vec![0.0; points];
    similarities
        .triples()
        .for_each(|(i, k, s)| offers[k as usize] += (s - prices[i as usize]).max(0.0));
    share.fold(ranks, &mut offers, |a, b| a + b);
    let if_open = |k: usize| preferences[k] + offers[k];
    let mut is_open: Vec<_> = (0..points).map(|k| if_open(k) > prices[k]).collect();
    if let Some(count) = count {
        let margins: Vec<_> = own.clone().map(|k| if_open(k) - prices[k]).collect();
        let least = ranks.pair_at(&margins, all.saturating_sub(count)).0;
        let above = ranks.total(margins.iter().filter(|&&margin| margin > least).count());
        // Of those that tie, the first take the places that are left.
        let ties = margins.iter().filter(|&&margin| margin == least).count();
        let mut place = above + ranks.total_before(ties);
        for (k, margin) in own.clone().zip(margins) {
            is_open[k] = margin > least || margin == least && place < count;
            place += usize::from(margin == least);
        }
    }
    let term = |k: usize| if is_open[k] { if_open(k) } else { prices[k] };
    let size = own.clone().map(|k| term(k).abs() + offers[k]).sum();
    let [sum, size] = ranks.sums([own.map(term).sum(), size]);
    // Covers rounding: no number passes through more than twice as many additions as there are points.
    sum + (all + 2) as f64 * f64::EPSILON * size
}
