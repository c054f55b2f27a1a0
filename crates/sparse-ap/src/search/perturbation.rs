//! The ways out of a local optimum.

use crate::noise::{draw, uniform};
use crate::search::relaxation::Relaxation;
use crate::search::solution::Solution;
use crate::search::tile::Goal;

/// How a round leaves a local optimum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Perturbation {
    /// At first so hot that `heat` moves per exemplar are easy.
    Annealing { heat: f64 },
    /// Lets points go uncovered for a while.
    Weighting,
    /// Starts afresh from the relaxation.
    Rounding,
    /// Forces more or fewer exemplars, lets the others make way, and then lets go. Splitting a large
    /// cluster pays only once both halves have moved, which no single move shows.
    Recounting,
}

impl Perturbation {
    /// The local optimum that so many `sweeps` lead to, and the gain that has already bought further
    /// ones at this `price`.
    pub(super) fn apply<'a>(
        self,
        start: &Solution<'a>,
        relaxation: Option<&Relaxation<'_>>,
        sweeps: f64,
        price: f64,
        seed: u64,
    ) -> (Solution<'a>, f64) {
        let mut state = match relaxation {
            Some(relaxation) => Solution::new(start.tile, relaxation.rounded(seed)),
            None => start.clone(),
        };
        let mut spent = 0.0;
        state.visits = 0;
        match self {
            // Each try prices a move, and many make it.
            Self::Annealing { heat } => state.anneal((sweeps / 2.0).ceil() as usize, heat, seed),
            Self::Weighting => spent = state.weigh(sweeps, price, seed),
            Self::Rounding => {}
            Self::Recounting => state.force_count(seed),
        }
        if state.goal == Goal::SameCount {
            state.recount(start.exemplars().count());
        }
        state.descend();
        (state, spent)
    }
}

impl Solution<'_> {
    /// Descends with up to a quarter more or fewer exemplars.
    fn force_count(&mut self, seed: u64) {
        let (count, share) = (self.exemplars().count(), uniform(seed, u64::MAX) / 2.0 - 0.25);
        let step = 1 + (share.abs() * count as f64) as usize;
        // The greedy choice is the same every time, so some exemplars are added by lot.
        for key in 0..step as u64 {
            let k = draw(seed, key, self.tile.points()) as u32;
            if !self.is_exemplar[k as usize] {
                self.flip(k);
            }
        }
        self.goal = Goal::SameCount;
        self.recount(if share > 0.0 { count + step } else { count.saturating_sub(step).max(1) });
        self.descend();
        self.goal = self.tile.goal;
    }
}
