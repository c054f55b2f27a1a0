//! The linear relaxation of a tile, by primal-dual steps (Chambolle and Pock 2011).
//!
//! Each point has a price in place of the rule that it has exactly one exemplar. Any prices give a bound
//! on the cost, and the points that they nearly open are a start that local moves seldom reach.

use std::ops::Range;

use rayon::prelude::*;

use crate::noise::uniform;
use crate::quantile::typical;
use crate::search::tile::{Goal, Tile};
use crate::share::{Ranks, Share};

/// Rounding leaves points this open to chance. It is low since dropping is easier than adding.
const DOUBTFUL: Range<f64> = 0.1..0.5;

/// How far a step goes.
#[derive(Clone, Copy)]
pub(crate) struct Strides {
    /// The stride of a price, as a share of what its point pays towards an exemplar.
    price: f64,
    /// The stride of an openness, as a share of the longest that converges.
    openness: f64,
}

impl Strides {
    /// Openness that moves quickly soon shows which points lead.
    const FOR_ROUNDING: Self = Self { price: 0.5, openness: 1.0 };
    /// Openness that moves slowly keeps the prices from swinging, and the bound rises three times as fast.
    pub const FOR_A_BOUND: Self = Self { price: 1.0, openness: 0.5 };
}

/// Prices, and how far each point is an exemplar in the relaxed problem.
///
/// Where processes share the tile, a step adds up the shared columns and hands back their openness.
pub(crate) struct Relaxation<'a> {
    share: &'a Share,
    count: Option<usize>,
    /// What is taken off every opening cost. With a fixed count, it is the price of that rule.
    pub discount: f64,
    pub prices: Vec<f64>,
    /// The size of each own point's price, which sets its steps. They differ widely where the density does.
    sizes: Vec<f64>,
    pub openness: Vec<f64>,
    /// By how much the prices that a column collects exceed its opening cost.
    pub surpluses: Vec<f64>,
    /// The highest bound on the cost so far, and its prices.
    pub best: (f64, Vec<f64>),
}

impl<'a> Relaxation<'a> {
    /// With a `count`, the opening costs should favour about that many exemplars.
    pub fn new(
        ranks: &Ranks,
        share: &'a Share,
        tile: &Tile,
        count: Option<usize>,
        start: &[bool],
    ) -> Self {
        debug_assert!(count.is_some() == (tile.goal == Goal::SameCount));
        let (points, own) = (tile.points(), tile.points() - share.ghosts().count());
        let joined = |i: usize| tile.rows.entries(i).find(|&(k, _)| start[k as usize]);
        let mut members = vec![0.0; points];
        (0..own).filter_map(joined).for_each(|(k, _)| members[k as usize] += 1.0);
        share.combine(ranks, &mut members, |a, b| a + b);
        // The members of a cluster share its opening cost, and pay their own edges.
        let price = |i: usize| {
            let (k, cost) = joined(i).unwrap_or((i as u32, 0.0));
            let part = tile.opening_costs[k as usize] / f64::max(members[k as usize], 1.0);
            (part.min(tile.opening_costs[i]).max(0.0) + f64::from(cost)).min(tile.fallbacks[i])
        };
        let mut prices: Vec<_> = (0..own).map(price).collect();
        let usual = typical(prices.iter().copied().filter(|&price| price > 0.0).collect());
        let least = 1e-3 * typical(ranks.gather(usual.as_slice())).unwrap_or(1.0);
        let sizes = prices.iter().map(|&price| price.max(least)).collect();
        // A ghost's row is elsewhere, and at this price it offers nothing here.
        prices.resize(points, -1.0);
        Self {
            share,
            count,
            discount: 0.0,
            sizes,
            openness: start.iter().map(|&is| f64::from(is)).collect(),
            surpluses: vec![0.0; points],
            best: (f64::NEG_INFINITY, prices.clone()),
            prices,
        }
    }

    /// So many `steps` in one process, from where the last ones ended. Gives the bound.
    pub fn run(&mut self, tile: &Tile, steps: usize) -> f64 {
        let ranks = &Ranks::default();
        for step in (0..steps).take_while(|_| !tile.cancel.is_requested()) {
            self.step(ranks, tile, Strides::FOR_ROUNDING, 1.0 - step as f64 / steps as f64);
        }
        self.best.0
    }

    /// One step. `pace` should fall from 1 towards 0 over a run.
    pub fn step(&mut self, ranks: &Ranks, tile: &Tile, strides: Strides, pace: f64) {
        let Self { share, count, discount, prices, sizes, openness, surpluses, best } = self;
        let (rows, columns, stride, own) =
            (&tile.rows, &tile.columns, pace * strides.price, sizes.len());
        share.count_visits(|| 2 * tile.edges());
        let collect = |k: usize, [mut surplus, mut weight]: [f64; 2]| {
            for (i, link) in columns.entries(k) {
                let offer = prices[i as usize] - f64::from(link.cost);
                surplus += if offer > 0.0 { offer } else { 0.0 };
                weight += sizes.get(i as usize).unwrap_or(&0.0) * f64::from(offer >= 0.0);
            }
            [surplus, weight]
        };
        let mut elsewhere = vec![[0.0; 2]; if share.is_whole() { 0 } else { rows.len() }];
        (own..)
            .zip(elsewhere.iter_mut().skip(own))
            .for_each(|(k, sums)| *sums = collect(k, [0.0; 2]));
        share.fold(ranks, &mut elsewhere, |a, b| [a[0] + b[0], a[1] + b[1]]);
        let open = |((k, openness), last): ((usize, &mut f64), &mut f64)| {
            let [surplus, weight] = elsewhere.get(k).copied().unwrap_or_default();
            let [surplus, weight] =
                collect(k, [surplus + *discount - tile.opening_costs[k], weight]);
            let ahead = strides.openness * (2.0 * surplus - std::mem::replace(last, surplus));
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
            *discount += 0.05 * pace * (1.0 - open / count).clamp(-1.0, 1.0) * size / count;
        }

        // A price rises until the exemplars that are cheaper add up to one, so it may stop at an edge.
        rows.par_rows().zip(&mut prices[..own]).for_each(|(i, price)| {
            let is_reached = |&&cost: &&f32| f64::from(cost) <= *price;
            let reach = rows.row(i).1.iter().filter(is_reached).count();
            let step = stride * sizes[i] / (reach.max(1) as f64).sqrt();
            let highest = *price + step;
            let (mut target, mut left) = (highest, highest);
            // The least of the stops is the first that holds, and finding it takes no branch.
            for (k, cost) in rows.entries(i).map(|(k, cost)| (k, f64::from(cost))) {
                if cost >= highest {
                    break;
                }
                left -= step * openness[k as usize];
                let stop = if left > cost { left } else { cost };
                target = if stop < target { stop } else { target };
            }
            *price = target.min(tile.fallbacks[i]);
        });
    }

    /// The points that are mostly exemplars in the relaxed solution, with doubtful ones drawn by lot.
    pub fn rounded(&self, seed: u64) -> Vec<bool> {
        let is_open = |(k, &openness): (u64, &f64)| {
            openness > DOUBTFUL.start + (DOUBTFUL.end - DOUBTFUL.start) * uniform(seed, k)
        };
        (0..).zip(&self.openness).map(is_open).collect()
    }
}
