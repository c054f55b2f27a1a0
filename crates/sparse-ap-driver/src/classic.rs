//! The MATLAB preset: the steps of `apclusterSparse`, and a repair where that fails.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::messages::Messages;
use sparse_ap::{InputOrder, Scores, Similarities};

use crate::error::Error;
use crate::observer::Trace;
use crate::run::{Objective, Run};

struct Classic<'a> {
    similarities: &'a Similarities,
    preferences: &'a [f64],
}

impl Classic<'_> {
    fn assign(&self, is_exemplar: &[bool]) -> Assignment {
        Assignment::nearest(self.similarities, self.preferences, is_exemplar, InputOrder::Keep)
    }
}

impl Objective for Classic<'_> {
    fn trace(&self, is_exemplar: &[bool]) -> Trace {
        let assignment = self.assign(is_exemplar);
        if assignment.orphans().next().is_some() {
            return Trace {
                assignment: Vec::new(),
                scores: Scores { netsim: f64::NAN, dpsim: f64::NAN, expref: f64::NAN },
            };
        }
        Trace { scores: assignment.scores(), assignment: assignment.exemplars }
    }
}

impl Run<'_> {
    pub fn classic(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
    ) -> Result<Assignment, Error> {
        let problem = Classic { similarities, preferences };
        let mut messages = Messages::classic(similarities, preferences, self.settings.noise)?;
        let is_exemplar = self.pass_messages(&mut messages, &problem)?;
        let beliefs = messages.beliefs();
        drop(messages);
        let assignment = problem.assign(&is_exemplar);
        let mut orphans: Vec<_> = assignment.orphans().collect();
        self.counts.repaired = orphans.len();
        // Those that came closest to being exemplars get the first chance.
        orphans.par_sort_by(|&a, &b| beliefs[b as usize].total_cmp(&beliefs[a as usize]));
        let repaired = assignment.repaired(similarities, preferences, &orphans, InputOrder::Keep);
        Ok(repaired.refined(similarities, preferences))
    }
}
