//! The work on one tile: descend, and then perturb, descend and recombine while that gains.

use rayon::prelude::*;

use crate::noise::{mixed, uniform};
use crate::search::solution::Solution;
use crate::search::tile::Goal;

/// How a round leaves a local optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Perturbation {
    /// With this many sweeps, at first so hot that `heat` moves per exemplar are easy.
    Annealing { sweeps: usize, heat: f64 },
    /// With this many steps per exemplar.
    Weighting { steps: usize },
    /// Forces a share more or fewer exemplars, lets the others make way, and then lets go. Splitting
    /// a large cluster pays only once both halves have moved, which no single move shows.
    Recounting { share: f64 },
}

/// How long each tile is worked on.
#[derive(Clone, Debug)]
pub struct Rounds {
    /// The rounds take these in turn.
    pub perturbations: Vec<Perturbation>,
    pub most: usize,
    /// How many perturbations a round tries side by side, for threads that have no other tile.
    pub replicas: usize,
    /// The rounds in a row without a gain that end the work.
    pub patience: usize,
    /// Whether the first round must not lose. Where it is sure to gain, that spares a descent.
    pub keeps_start: bool,
    /// If descent lowers the cost by less than this share, the start left too little for any round.
    pub least_descent: f64,
}

impl Rounds {
    /// `other` is a second start, whose better parts are taken first.
    pub(super) fn improve<'a>(
        &self,
        state: &mut Solution<'a>,
        other: Option<Solution<'a>>,
        seed: u64,
    ) {
        if let Some(mut other) = other {
            rayon::join(|| state.descend(), || other.descend());
            // Two unrelated ways to the same exemplars leave little to find.
            if state.is_exemplar == other.is_exemplar {
                return;
            }
            state.recombine(&other);
        } else if self.keeps_start {
            let before = state.total();
            state.descend();

            if before - state.total() < self.least_descent * before {
                return;
            }
        } else {
            // Every step of row weighting looks at all orphans.
            state.descend_from(
                (0..state.tile.points() as u32).filter(|&i| state.is_alone(i as usize)).collect(),
            );
        }

        let mut idle_rounds = 0;
        for round in 0..self.most {
            let perturbed = |replica: usize| {
                let turn = round * self.replicas + replica;
                self.perturbations[turn % self.perturbations.len()]
                    .apply(state, mixed(seed, turn as u64))
            };
            let mut others: Vec<_> = (0..self.replicas).into_par_iter().map(perturbed).collect();
            if round == 0 && !self.keeps_start {
                *state = others.swap_remove(0);
            }
            let gain: f64 = others.iter().map(|other| state.recombine(other)).sum();
            idle_rounds = if gain > state.tolerance(0) { 0 } else { idle_rounds + 1 };
            if idle_rounds == self.patience || state.is_cancelled() {
                break;
            }
        }
    }
}

impl Perturbation {
    fn apply<'a>(self, start: &Solution<'a>, seed: u64) -> Solution<'a> {
        let (mut state, count) = (start.clone(), start.exemplars().count());
        match self {
            Self::Annealing { sweeps, heat } => state.anneal(sweeps, heat, seed),
            Self::Weighting { steps } => {
                state = Solution::new(start.tile, start.weighted(steps, seed))
            }
            Self::Recounting { share } => {
                let step = 1 + (share.abs() * count as f64) as usize;
                // The greedy choice is the same every time, so some exemplars are added by lot.
                for draw in 0..step as u64 {
                    let k = (uniform(seed, draw) * start.tile.points() as f64) as u32;
                    if !state.is_exemplar[k as usize] {
                        state.flip(k);
                    }
                }
                state.goal = Goal::SameCount;
                state.recount(if share > 0.0 {
                    count + step
                } else {
                    count.saturating_sub(step).max(1)
                });
                state.descend();
                state.goal = start.goal;
            }
        }
        if state.goal == Goal::SameCount {
            state.recount(count);
        }
        state.descend();
        state
    }
}
