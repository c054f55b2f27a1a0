//! The MATLAB preset: the steps of `apclusterSparse`, and a repair where that fails.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::messages::Messages;
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{InputOrder, Similarities};

use crate::driver::Driver;
use crate::error::Error;
use crate::observer::{Stage, Trace};
use crate::options::Settings;
use crate::snapshot::State;

/// MATLAB's `maxits`, `convits` and `dampfact`.
pub(crate) const MAX_ITERATIONS: usize = 1000;
const CONVERGENCE_ITERATIONS: usize = 100;
const DAMPING: f64 = 0.9;

impl Driver<'_> {
    pub fn classic(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
    ) -> Result<Assignment, Error> {
        let ranks = self.ranks;
        let Settings { max_iterations, convergence_iterations, damping, noise, .. } = self.settings;
        let share = similarities.share();
        let limit = max_iterations.unwrap_or(MAX_ITERATIONS);
        let assign = |is_exemplar: &[bool]| {
            Assignment::nearest(similarities, preferences, is_exemplar, InputOrder::Keep)
        };
        let mut messages = Messages::new(similarities, preferences, noise)?;
        if let Some(State::Classic(state)) =
            self.resumed(|state| matches!(state, State::Classic(_)))
        {
            messages.resume(state)?;
        }

        let mut is_exemplar = messages.exemplars(ranks);
        while self.tally.iterations < limit && !self.tally.converged {
            messages.iterate(ranks, damping.unwrap_or(DAMPING));
            self.tally.iterations += 1;
            let previous = std::mem::replace(&mut is_exemplar, messages.exemplars(ranks));
            self.tally.converged = self.is_stable(
                !ranks.any(previous != is_exemplar),
                convergence_iterations.unwrap_or(CONVERGENCE_ITERATIONS),
            ) && ranks.any(is_exemplar.contains(&true));
            let trace = self.wants_traces().then(|| trace(ranks, share, assign(&is_exemplar)));
            let place = self.iteration_of(limit);
            self.report_state(Stage::Passing, place, trace, || {
                Ok(State::Classic(messages.state()?))
            })?;
        }
        let beliefs = messages.beliefs(ranks);
        drop(messages);

        let assignment = assign(&is_exemplar);
        let mut orphans: Vec<_> = assignment.orphans().collect();
        self.tally.repaired = ranks.total(orphans.len());
        // Those that came closest to being exemplars get the first chance.
        orphans.par_sort_by(|&a, &b| beliefs[b as usize].total_cmp(&beliefs[a as usize]));
        let repaired =
            assignment.repaired(ranks, similarities, preferences, &orphans, InputOrder::Keep);
        Ok(repaired.refined(ranks, similarities, preferences))
    }
}

/// NaN where MATLAB has it.
fn trace(ranks: &Ranks, share: &Share, assignment: Assignment) -> Trace {
    if !ranks.any(assignment.orphans().next().is_some()) {
        return Trace::of(ranks, share, assignment);
    }
    Trace::INVALID
}
