//! The default preset on a graph whose rows are spread over processes.
//!
//! Messages pass along every edge. The search then runs on small graphs that all processes gather:
//! each point's edges to its nearest exemplars, and to one batch of candidates after another.

use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::noise::uniform;

use crate::error::Error;
use crate::observer::Stage;
use crate::run::{Heard, Run};
use crate::solver::{Problem, assign};
use crate::strategy::{Origin, Role};

/// A graph with fewer edges is gathered whole.
const FEWEST_GATHERED_EDGES: usize = 2_000_000;
const MOST_PASSES: usize = 4;
/// A pass over all batches that lowers the shortfall by less than this share is the last.
const LEAST_PROGRESS: f64 = 0.003;

impl Run<'_> {
    pub fn solve_spread(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
    ) -> Result<Assignment, Error> {
        let (points, share) = (similarities.points(), similarities.share());
        let mut is_exemplar = {
            let costs = Costs::new(similarities, preferences)?;
            let problem = Problem::new(similarities, &costs, preferences, Role::Final);
            let proposal = match self.resumed_search(&problem)? {
                Some((_, proposal)) => proposal,
                None => self.propose(&problem, |is_exemplar| problem.assign(is_exemplar))?,
            };
            costs.order.restored(&proposal)
        };
        // A batch has about a third as many edges as one process holds, or else two for each point.
        let edges = share.all_sum(similarities.edges() as f64) as usize;
        let batches =
            (3 * share.rank().1).min(edges.div_ceil(FEWEST_GATHERED_EDGES.max(2 * points))).max(1);
        let passes = if batches == 1 { 1 } else { MOST_PASSES * self.settings.effort };

        for pass in 0..passes {
            let mut progress = 0.0;

            for batch in 0..batches {
                let is_in_batch =
                    |k: usize| (uniform(pass as u64, k as u64) * batches as f64) as usize == batch;
                let is_candidate: Vec<_> = (0..points).map(is_in_batch).collect();
                let graph = similarities
                    .leading_to(&is_candidate)?
                    .union(&similarities.nearest(&is_exemplar, 3)?)?
                    .all_gathered(share)?;
                let costs = Costs::new(&graph, preferences)?;
                let (problem, start) = (
                    Problem::new(&graph, &costs, preferences, Role::Final),
                    costs.order.renumbered(&is_exemplar),
                );
                let before = costs.total(&problem.leads, &start);
                let found = self.inner(self.settings, Heard::ProgressOnly, |run| {
                    run.search(&problem, Origin::Passes(0), start, None)
                })?;
                progress += 1.0 - costs.total(&problem.leads, &found) / before;
                is_exemplar = costs.order.restored(&found);
                self.report(Stage::Growing, pass * batches + batch + 1, passes * batches)?;
            }
            if progress < LEAST_PROGRESS {
                break;
            }
        }
        Ok(assign(similarities, preferences, &is_exemplar))
    }
}
