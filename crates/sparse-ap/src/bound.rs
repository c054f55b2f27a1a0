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
use crate::error::Error;
use crate::noise::uniform;
use crate::order::Renumbered;
use crate::quantile::typical;
use crate::search::{Goal, Tile};
use crate::similarities::Similarities;

/// How far a price moves in a step, as a share of what its point pays towards an exemplar.
const STRIDE: f64 = 0.5;
/// Rounding leaves points this open to chance. It is low since dropping is easier than adding.
const DOUBTFUL: Range<f64> = 0.1..0.5;

/// Prices, and how far each point is an exemplar in the relaxed problem.
pub struct Relaxation<'a> {
    costs: &'a Costs,
    tile: Tile,
    count: Option<usize>,
    /// What is taken off every cost of leading. With a fixed count, it is the price of that rule.
    discount: f64,
    prices: Vec<f64>,
    /// The size of each price, which sets its steps. They differ widely where the density does.
    sizes: Vec<f64>,
    openness: Vec<f64>,
    /// By how much the prices that a column collects exceed its cost of leading.
    surpluses: Vec<f64>,
    /// The highest bound on the cost so far, and its prices.
    best: (f64, Vec<f64>),
}

impl<'a> Relaxation<'a> {
    /// With a `count`, `preferences` should favour about that many exemplars.
    pub fn new(
        costs: &'a Costs,
        preferences: &[f64],
        count: Option<usize>,
        start: &Renumbered<bool>,
    ) -> Result<Self, Error> {
        let goal = if count.is_some() { Goal::SameCount } else { Goal::AnyCount };
        let tile = Tile::whole(costs, &costs.exact_leads(preferences).0, goal)?;
        let (rows, points) = (tile.rows.view(), tile.points());
        let joined = |i: usize| {
            rows.entries(i).find(|&(k, _)| start.0[k as usize]).unwrap_or((i as u32, 0.0))
        };
        let mut members = vec![0.0; points];
        (0..points).for_each(|i| members[joined(i).0 as usize] += 1.0);
        // The members of a cluster share its cost of leading, and pay their own edges.
        let share = |i: usize| {
            let home = joined(i).0 as usize;
            tile.leads[home].max(0.0).min(tile.leads[i].max(0.0) * members[home]) / members[home]
        };
        let prices: Vec<_> = (0..points).map(|i| share(i) + f64::from(joined(i).1)).collect();
        let least = 1e-3
            * typical(prices.iter().copied().filter(|&price| price > 0.0).collect()).unwrap_or(1.0);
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
    pub fn step(&mut self, pace: f64) {
        let Self { tile, count, discount, prices, sizes, openness, surpluses, best, .. } = self;
        let (rows, columns, stride) = (tile.rows.view(), tile.columns.view(), pace * STRIDE);
        let open = |((k, openness), last): ((usize, &mut f64), &mut f64)| {
            let (mut surplus, mut weight) = (*discount - tile.leads[k], 0.0);
            for (i, link) in columns.entries(k) {
                let offer = prices[i as usize] - f64::from(link.cost);
                surplus += if offer > 0.0 { offer } else { 0.0 };
                weight += sizes[i as usize] * f64::from(offer >= 0.0);
            }
            let ahead = 2.0 * surplus - std::mem::replace(last, surplus);
            *openness = (*openness + ahead / (stride * weight.max(sizes[k]))).clamp(0.0, 1.0);
            prices[k] - surplus.max(0.0)
        };
        let terms: Vec<_> =
            columns.par_rows().zip(&mut *openness).zip(surpluses).map(open).collect();
        let value = terms.iter().sum::<f64>() + *discount * count.unwrap_or(0) as f64;
        if value > best.0 {
            best.0 = value;
            best.1.copy_from_slice(prices);
        }
        if let Some(count) = count.map(|count| count as f64) {
            let lack = (1.0 - openness.iter().sum::<f64>() / count).clamp(-1.0, 1.0);
            *discount += 0.1 * stride * lack * sizes.iter().sum::<f64>() / count;
        }

        // A price rises until the exemplars that are cheaper add up to one, so it may stop at an edge.
        rows.par_rows().zip(prices).for_each(|(i, price)| {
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
    pub fn rounded(&self, seed: u64) -> Renumbered<bool> {
        Renumbered(
            (0..)
                .zip(&self.openness)
                .map(|(k, &openness)| {
                    openness > DOUBTFUL.start + (DOUBTFUL.end - DOUBTFUL.start) * uniform(seed, k)
                })
                .collect(),
        )
    }

    /// The best prices as similarities, in the input's order.
    pub fn prices(&self, preferences: &[f64]) -> Vec<f64> {
        let Costs { order, peaks, .. } = self.costs;
        let price = |(&number, &preference): (&u32, &f64)| {
            let (peak, price) = (peaks[number as usize], self.best.1[number as usize]);
            if peak.is_finite() {
                peak - price * self.costs.unit()
            } else {
                preference - price * self.costs.unit()
            }
        };
        // An edge that was pruned must not look better than the price.
        order
            .numbers
            .iter()
            .zip(preferences)
            .map(
                |point| {
                    if self.count.is_some() { price(point) } else { price(point).max(*point.1) }
                },
            )
            .collect()
    }
}

/// What no valid result exceeds, with `count` exemplars or with any number. Any finite prices will do.
pub fn upper_bound(
    similarities: &Similarities,
    preferences: &[f64],
    prices: &[f64],
    count: Option<usize>,
) -> f64 {
    let points = prices.len();
    let mut offers = vec![0.0; points];
    similarities
        .triples()
        .for_each(|(i, k, s)| offers[k as usize] += (s - prices[i as usize]).max(0.0));
    let leading = |k: usize| preferences[k] + offers[k];
    let mut is_leading: Vec<_> = (0..points).map(|k| leading(k) > prices[k]).collect();
    if let Some(count) = count {
        let mut order: Vec<_> = (0..points).collect();
        order.par_sort_by(|&a, &b| (leading(b) - prices[b]).total_cmp(&(leading(a) - prices[a])));
        order.into_iter().enumerate().for_each(|(rank, k)| is_leading[k] = rank < count);
    }
    let term = |k: usize| if is_leading[k] { leading(k) } else { prices[k] };
    let size: f64 = (0..points).map(|k| term(k).abs() + offers[k]).sum();
    // Covers rounding: no number passes through more than twice as many additions as there are points.
    (0..points).map(term).sum::<f64>() + (points + 2) as f64 * f64::EPSILON * size
}
