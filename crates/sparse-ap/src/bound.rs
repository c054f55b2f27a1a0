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
//! Good prices are found by primal-dual steps on the gains, and the bound is then worked out on the
//! input itself, so that nothing about the gains can make it wrong.

use rayon::prelude::*;

use crate::gains::Gains;
use crate::noise::uniform;
use crate::search::{Adjacency, Goal, Solution};
use crate::similarities::Similarities;

/// Prices, and how far each point is an exemplar in the relaxed problem.
pub struct Relaxation<'a> {
    graph: &'a Adjacency<'a>,
    count: Option<usize>,
    /// What an exemplar gains. With a fixed count, it is the price of that rule.
    level: f64,
    prices: Vec<f64>,
    openness: Vec<f64>,
    /// How far each point's price moves in one step.
    strides: Vec<f64>,
    /// The lowest bound so far, and its prices.
    best: (f64, Vec<f64>),
}

impl<'a> Relaxation<'a> {
    /// `level` is that of the goal, or one at which about the wanted number of exemplars is best.
    pub fn new(graph: &'a Adjacency<'a>, goal: Goal, level: f64, start: &Solution) -> Self {
        let openness: Vec<_> = start.is_exemplar().into_iter().map(f64::from).collect();
        let price =
            |(&gain, &openness): (&f64, &f64)| if openness > 0.0 { level.max(0.0) } else { gain };
        let prices: Vec<_> = start.gains().iter().zip(&openness).map(price).collect();
        // Prices end within about a point's average cost of its best gain.
        let cost = |i: usize| {
            graph.peaks[i] - if openness[i] > 0.0 { level.min(graph.peaks[i]) } else { prices[i] }
        };
        let depth = |i: usize| (graph.peaks[i] - level).max(0.0);
        let points = 0..prices.len();
        let share = points.clone().map(cost).sum::<f64>()
            / (points.clone().map(depth).sum::<f64>() + f64::MIN_POSITIVE);
        let strides = points.map(|i| 0.25 * share * depth(i)).collect();
        let count = if let Goal::Count(count) = goal { Some(count) } else { None };
        Self {
            graph,
            count,
            level,
            strides,
            openness,
            best: (f64::INFINITY, prices.clone()),
            prices,
        }
    }

    /// One step. `pace` should fall from 1 towards 0 over a run.
    pub fn step(&mut self, pace: f64) {
        let Self { graph, count, level, prices, openness, strides, best } = self;
        let (rows, columns) = (graph.rows, graph.columns.view());
        let open = |(k, openness): (usize, &mut f64)| {
            let (mut surplus, mut weight) = (*level - prices[k], strides[k] + f64::MIN_POSITIVE);
            for (i, gain) in columns.entries(k) {
                let offer = gain - prices[i as usize];
                surplus += if offer > 0.0 { offer } else { 0.0 };
                weight += strides[i as usize] * f64::from(offer > 0.0);
            }
            let old = *openness;
            *openness = (old + 0.5 * surplus / weight).clamp(0.0, 1.0);
            (surplus.max(0.0) + prices[k], 2.0 * *openness - old)
        };
        let (terms, ahead): (Vec<f64>, Vec<f64>) =
            columns.par_rows().zip(&mut *openness).map(open).unzip();
        let value = terms.iter().sum::<f64>() - *level * count.unwrap_or(0) as f64;
        if value < best.0 {
            best.0 = value;
            best.1.copy_from_slice(prices);
        }
        if let Some(count) = count.map(|count| count as f64) {
            let lack = (1.0 - ahead.iter().sum::<f64>() / count).clamp(-1.0, 1.0);
            *level += 0.25 * pace * lack * strides.iter().sum::<f64>() / count;
        }
        rows.par_rows().zip(prices).for_each(|(i, price)| {
            let served: f64 =
                rows.entries(i).map(|(k, gain)| ahead[k as usize] * f64::from(gain > *price)).sum();
            *price = (*price + pace * strides[i] * (served + ahead[i] - 1.0))
                .min(graph.peaks[i])
                .max(*level);
        });
    }

    /// The points that are mostly exemplars in the relaxed solution, with doubtful ones drawn by lot.
    pub fn rounded(&self, seed: u64) -> Vec<bool> {
        (0..)
            .zip(&self.openness)
            .map(|(k, &openness)| openness > 0.2 + 0.6 * uniform(seed, k))
            .collect()
    }

    /// The prices as similarities, for the input from which `gains` was made with `preferences`.
    pub fn prices(&self, gains: &Gains, preferences: &[f64]) -> Vec<f64> {
        let prices = gains.in_input_order(&self.best.1);
        prices.iter().zip(preferences).map(|(&price, &p)| gains.similarity(price, p)).collect()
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
