//! The work on one tile: descend, and then perturb, descend and recombine while that pays.
//!
//! Each perturbation has a credit of its own, so those that suit the tile get its work. Work is counted
//! in sweeps: visits to as many entries as the tile has.

use rayon::prelude::*;

use crate::budget::Budget;
use crate::noise::mixed;
use crate::search::perturbation::Perturbation;
use crate::search::relaxation::Relaxation;
use crate::search::solution::Solution;
use crate::search::tile::Goal;
use crate::share::{Ranks, Share};

/// How long each tile is worked on. By default it only descends.
#[derive(Clone, Debug, Default)]
pub struct Rounds {
    /// One after the other, each with the credit that it starts with.
    pub perturbations: Vec<(Perturbation, f64)>,
    /// The share of a tile's cost that a sweep must gain.
    pub price: f64,
    /// The least that row weighting starts with, on a tile that is mostly set cover.
    pub cover_credit: f64,
    /// The sweeps of row weighting that such a tile gets before it descends.
    pub first_run: f64,
    /// How many perturbations a round tries side by side, for threads that have no other tile.
    pub replicas: usize,
}

impl Rounds {
    /// `other` is a second start, whose better parts are taken first.
    pub(super) fn improve<'a>(
        &self,
        state: &mut Solution<'a>,
        other: Option<Solution<'a>>,
        seed: u64,
    ) {
        let tile = state.tile;
        state.descend_from(
            (0..tile.points() as u32).filter(|&i| state.is_alone(i as usize)).collect(),
        );
        let depth = tile.depth();
        let is_cover = depth > tile.tuning.search.cover_depth;
        let cost = (0..tile.points()).map(|i| state.cost(i).abs()).sum::<f64>();
        let price = self.price * cost.max(state.tolerance(0));
        let mut before = state.total();
        if is_cover && self.first_run > 0.0 {
            before -= state.weigh(self.first_run, price, seed);
        }
        match other {
            Some(mut other) => {
                rayon::join(|| state.descend(), || other.descend());
                // Two unrelated ways to the same exemplars leave little to find.
                if state.is_exemplar == other.is_exemplar {
                    return;
                }
                state.recombine(&other);
            }
            None => state.descend(),
        }
        // Among equal opening costs, messages are far ahead of it.
        if is_cover && tile.has_cheaper_sites() && !self.perturbations.is_empty() {
            let mut greedy = Solution::greedy(tile);
            greedy.descend();
            state.recombine(&greedy);
        }
        // What was left to descent hints at how wrong the start went, and counts half. On a shallow
        // tile descent mends all.
        let earned = (before - state.total()) * (1.0 - depth.recip()).max(0.0) / (2.0 * price);

        let (mut bound, mut has_credit) = (f64::NEG_INFINITY, false);
        for (number, &(perturbation, credit)) in (0..).zip(&self.perturbations) {
            let suited = (2.0 * credit).max((2.0 * credit + earned).min(tile.tuning.work.round));
            let patience = match perturbation {
                Perturbation::Weighting if is_cover => suited.max(self.cover_credit),
                Perturbation::Annealing { .. } if !is_cover => suited,
                // The price of the count must settle before the others can.
                Perturbation::Rounding if tile.goal == Goal::SameCount => 2.0 * credit,
                _ => credit,
            };
            has_credit |= patience >= tile.tuning.work.round;
            self.spend(
                state,
                perturbation,
                Budget { price, patience },
                &mut bound,
                mixed(seed, number),
            );
        }
        if has_credit && tile.goal == Goal::AnyCount {
            state.solve_small_components();
        }
    }

    /// Rounds of one `perturbation`, until its `budget` is spent or the cost reaches a proven `bound`.
    fn spend(
        &self,
        state: &mut Solution<'_>,
        perturbation: Perturbation,
        budget: Budget,
        bound: &mut f64,
        seed: u64,
    ) {
        let (tile, work, share) = (state.tile, state.tile.tuning.work, &Share::default());
        let is_rounding = perturbation == Perturbation::Rounding;
        let shortest = if is_rounding { work.relaxation } else { work.round };
        // The weights of row weighting take long to learn, and the other rounds gain by being many.
        let mut length = match perturbation {
            Perturbation::Weighting => (work.long_round + work.round).max(budget.patience / 2.0),
            _ => shortest.max(budget.patience / 8.0),
        };
        let (mut credit, mut relaxation) = (budget.patience, None);
        for seed in (0..).map(|round| mixed(seed, round)) {
            if credit < shortest || state.is_cancelled() {
                break;
            }
            let (before, sweeps) = (state.total(), length.min(credit));
            if before - *bound < 1e-12 * before.abs() {
                break;
            }
            if is_rounding {
                let count = (tile.goal == Goal::SameCount).then(|| state.exemplars().count());
                let start =
                    || Relaxation::new(&Ranks::default(), share, tile, count, &state.is_exemplar);
                *bound = relaxation.get_or_insert_with(start).run(tile, sweeps as usize);
            }
            let perturbed = |replica: usize| {
                let seed = mixed(seed, replica as u64);
                perturbation.apply(
                    state,
                    relaxation.as_ref(),
                    sweeps - work.round / 2.0,
                    budget.price,
                    seed,
                )
            };
            let (others, spent): (Vec<_>, Vec<_>) =
                (0..self.replicas).into_par_iter().map(perturbed).unzip();
            others.iter().for_each(|other| state.recombine(other));
            let gain = before - state.total() - spent.into_iter().fold(0.0, f64::max);
            let visits = others.iter().map(|other| other.visits).max().unwrap_or(0);
            let left =
                budget.left(credit, sweeps.max(visits as f64 / tile.edges() as f64), gain.max(0.0));
            // What short rounds no longer find, a longer one may.
            (credit, length) = (left, if left < credit { 1.5 * length } else { length });
        }
    }
}
