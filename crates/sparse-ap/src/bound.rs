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
//! Good prices are found by a [`Relaxation`] of the costs, and the bound is then
//! worked out on the input itself, so that nothing about the costs can make it wrong.

use crate::costs::Costs;
use crate::error::{Error, check_length};
use crate::order::Renumbered;
use crate::search::{Goal, Relaxation, Strides, Tile};
use crate::share::Ranks;
use crate::similarities::Similarities;

/// The mean openness of the relaxed exemplars from which a rounding closes much of the gap.
const NEARLY_WHOLE: f64 = 0.9;

/// Everything that stepping changes, in the input's order.
#[derive(Clone, Debug, PartialEq)]
pub struct RelaxationState {
    /// The discount, and the highest bound on the cost so far.
    pub totals: [f64; 2],
    /// Each point's price, openness, surplus and best price.
    pub points: Vec<[f64; 4]>,
}

/// The relaxation of a whole graph.
pub struct Bound<'a> {
    costs: &'a Costs,
    tile: Tile,
    relaxation: Relaxation<'a>,
}

impl<'a> Bound<'a> {
    /// With a `count`, `preferences` should favour about that many exemplars.
    pub fn new(
        ranks: &Ranks,
        costs: &'a Costs,
        preferences: &[f64],
        count: Option<usize>,
        start: &Renumbered<bool>,
    ) -> Result<Self, Error> {
        let goal = if count.is_some() { Goal::SameCount } else { Goal::AnyCount };
        let opening_costs = costs.exact_opening_costs(ranks, preferences).0;
        let tile = Tile::whole(ranks.cancel(), costs, &opening_costs, goal)?;
        let relaxation = Relaxation::new(ranks, &costs.share, &tile, count, &start.0);
        Ok(Self { costs, tile, relaxation })
    }

    /// One step. `pace` should fall from 1 towards 0 over a run.
    pub fn step(&mut self, ranks: &Ranks, pace: f64) {
        self.relaxation.step(ranks, &self.tile, Strides::FOR_A_BOUND, pace);
    }

    /// Exemplars near the relaxed solution.
    pub fn rounded(&self, ranks: &Ranks, seed: u64) -> Renumbered<bool> {
        let mut is_exemplar = self.relaxation.rounded(seed);
        self.costs.share.complete(ranks, &mut is_exemplar);
        Renumbered(is_exemplar)
    }

    /// Whether most points that are open at all in the relaxed solution are wholly so.
    pub fn is_nearly_whole(&self, ranks: &Ranks) -> bool {
        let own = self.relaxation.openness[..self.costs.own].iter();
        let sums = own.fold([0.0; 2], |[all, squares], open| [all + open, squares + open * open]);
        let [all, squares] = ranks.sums(sums);
        squares >= NEARLY_WHOLE * all
    }

    pub fn state(&self) -> RelaxationState {
        let Relaxation { discount, prices, openness, surpluses, best, .. } = &self.relaxation;
        let columns = [prices, openness, surpluses, &best.1];
        let point = |&number: &u32| columns.map(|values| values[number as usize]);
        RelaxationState {
            totals: [*discount, best.0],
            points: self.costs.order.numbers.iter().map(point).collect(),
        }
    }

    /// Goes on from a [`state`](Self::state) of the same problem.
    pub fn resume(&mut self, state: &RelaxationState) -> Result<(), Error> {
        let Relaxation { discount, prices, openness, surpluses, best, .. } = &mut self.relaxation;
        check_length("stored prices", prices.len(), state.points.len())?;
        let points = self.costs.order.renumbered(&state.points).0;
        [*prices, *openness, *surpluses, best.1] =
            [0, 1, 2, 3].map(|column| points.iter().map(|point| point[column]).collect());
        [*discount, best.0] = state.totals;
        Ok(())
    }

    /// The best prices as similarities, in the input's order.
    pub fn prices(&self, preferences: &[f64]) -> Vec<f64> {
        let price = |(&number, &preference): (&u32, &f64)| {
            let cost = self.relaxation.best.1[number as usize];
            let price = self.costs.similarity(number as usize, cost, preference);
            // An edge that was pruned must not look better than the price.
            if self.tile.goal == Goal::SameCount { price } else { price.max(preference) }
        };
        self.costs.order.numbers.iter().zip(preferences).map(price).collect()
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
