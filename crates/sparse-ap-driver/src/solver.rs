//! The default preset on a sparse graph: prune, pass a few messages, and search from there.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::bound::upper_bound;
use sparse_ap::gains::Gains;
use sparse_ap::messages::Messages;
use sparse_ap::search::{Adjacency, Goal, Solution};
use sparse_ap::{InputOrder, Similarities};

use crate::error::Error;
use crate::improve::Search;
use crate::observer::{Stage, Trace};
use crate::run::{Objective, Position, Run};

/// A graph, as it was given and as the solver sees it.
pub(crate) struct Problem<'a> {
    pub similarities: &'a Similarities,
    /// Those from which the gains were made.
    pub preferences: &'a [f64],
    pub gains: Gains,
}

/// Exemplars, in the input's order.
pub(crate) struct Found {
    pub is_exemplar: Vec<bool>,
    /// By what share the shortfall fell below that of the starting exemplars.
    pub progress: f64,
    /// How much higher than the given preferences are some that favour this many exemplars.
    pub raise: f64,
    /// Prices that prove a bound, if they were asked for.
    pub prices: Option<Vec<f64>>,
}

impl Found {
    pub fn upper_bound(
        &self,
        similarities: &Similarities,
        preferences: &[f64],
        count: Option<usize>,
    ) -> Option<f64> {
        self.prices.as_ref().map(|prices| upper_bound(similarities, preferences, prices, count))
    }
}

/// Gives each point its best exemplar, and lets those that do better alone lead.
pub(crate) fn assign(
    similarities: &Similarities,
    preferences: &[f64],
    is_exemplar: &[bool],
) -> Assignment {
    let assignment =
        Assignment::nearest(similarities, preferences, is_exemplar, InputOrder::Forget);
    let alone = assignment.better_alone(preferences);
    assignment.repaired(similarities, preferences, &alone, InputOrder::Forget)
}

impl<'a> Problem<'a> {
    pub fn new(similarities: &'a Similarities, preferences: &'a [f64]) -> Result<Self, Error> {
        Ok(Self { similarities, preferences, gains: Gains::new(similarities, preferences)? })
    }
}

/// A problem with every preference raised by the gain `level`.
struct Raised<'a> {
    problem: &'a Problem<'a>,
    level: f64,
}

impl Objective for Raised<'_> {
    fn trace(&self, is_exemplar: &[bool]) -> Trace {
        let Problem { similarities, preferences, gains } = self.problem;
        let raise = |&p: &f64| if self.level == 0.0 { p } else { gains.similarity(self.level, p) };
        let preferences: Vec<_> = preferences.par_iter().map(raise).collect();
        let assignment = assign(similarities, &preferences, &gains.in_input_order(is_exemplar));
        Trace { scores: assignment.scores(), assignment: assignment.exemplars }
    }

    fn shortfall(&self, is_exemplar: &[bool]) -> f64 {
        let gains = &self.problem.gains;
        Solution::new(gains, is_exemplar).shortfall(gains, self.level)
    }
}

impl Run<'_> {
    /// The best exemplars for the given preferences, no worse than `start`.
    pub fn solve(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
        start: Option<&[bool]>,
    ) -> Result<Found, Error> {
        let problem = Problem::new(similarities, preferences)?;
        // The messages are gone before the columns are made, which keeps the peak of memory low.
        match self.restore_exemplars(Stage::Searching, preferences.len())? {
            Some((position, is_exemplar)) => {
                self.search_from(&problem, is_exemplar, Some(position), start)
            }
            None => {
                let proposal = self.propose(&problem, 0.0)?;
                self.search_from(&problem, proposal, None, start)
            }
        }
    }

    /// Searches from a `proposal` in the order of the gains, or goes on from where a search was `resumed`.
    pub fn search_from(
        &mut self,
        problem: &Problem<'_>,
        proposal: Vec<bool>,
        resumed: Option<Position>,
        start: Option<&[bool]>,
    ) -> Result<Found, Error> {
        let (gains, goal) = (&problem.gains, Goal::Level(0.0));
        let graph = Adjacency::new(gains)?;
        let search = Search { gains, graph: &graph, goal, level: 0.0 };
        let start = start.map(|start| Solution::new(gains, &gains.in_own_order(start)));
        let (position, best) = match resumed {
            Some(position) => (position, graph.evaluate(goal, proposal)),
            None => {
                let proposed = Solution::new(gains, &proposal);
                self.counts.repaired =
                    proposed.clusters() - proposal.iter().filter(|&&is| is).count();
                let mut best = graph.descend(goal, proposal);
                if let Some(start) = &start {
                    best.recombine(start, goal);
                }
                let memo = search.progress(start.as_ref().unwrap_or(&proposed), &best);
                (Position { memo, ..Position::default() }, best)
            }
        };
        let (best, relaxation) = self.improve(&search, position, best)?;
        Ok(Found {
            is_exemplar: gains.in_input_order(&best.is_exemplar()),
            progress: start.map_or(1.0, |start| search.progress(&start, &best)),
            raise: 0.0,
            prices: relaxation.map(|relaxation| relaxation.prices(gains, problem.preferences)),
        })
    }

    /// The exemplars that message passing proposes, in the order of the gains.
    pub fn propose(&mut self, problem: &Problem<'_>, level: f64) -> Result<Vec<bool>, Error> {
        let mut messages = Messages::fast(&problem.gains, level, self.settings.noise)?;
        self.pass_messages(&mut messages, &Raised { problem, level })
    }
}
