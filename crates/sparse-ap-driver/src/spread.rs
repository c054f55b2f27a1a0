//! The default preset on a graph whose rows are spread over processes.
//!
//! Messages pass along every edge. The search then runs on small graphs that all processes gather:
//! each point's edges to its nearest exemplars, and to one batch of candidates after another.

use sparse_ap::Similarities;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;

use crate::error::Error;
use crate::observer::Stage;
use crate::run::{Position, Run};
use crate::solver::{Problem, assign};

/// A graph with fewer edges is gathered whole.
const FEWEST_GATHERED_EDGES: usize = 2_000_000;
const MOST_PASSES: usize = 4;
/// A pass over all batches that lowers the shortfall by less than this share is the last.
const SETTLED: f64 = 0.003;

impl Run<'_> {
    pub fn solve_spread(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
    ) -> Result<Assignment, Error> {
        let (points, share) = (similarities.points(), similarities.share());
        let mut is_exemplar = self.propose(&Problem::new(similarities, preferences)?, 0.0)?;
        // A batch has about a third as many edges as one process holds, or else two for each point.
        let edges = share.all_sum(similarities.edges() as f64) as usize;
        let batches =
            (3 * share.rank().1).min(edges.div_ceil(FEWEST_GATHERED_EDGES.max(2 * points))).max(1);
        let passes = if batches == 1 { 1 } else { MOST_PASSES * self.settings.effort };
        // A resumed run repeats the search.
        self.outer_stage = Some(Stage::Growing);
        for pass in 0..passes {
            let mut progress = 0.0;
            self.settings.always_anneals = batches > 1 && pass > 0;
            for batch in 0..batches {
                let is_in_batch =
                    |k: usize| (uniform(pass as u64, k as u64) * batches as f64) as usize == batch;
                let is_candidate: Vec<_> = (0..points).map(is_in_batch).collect();
                let graph = similarities
                    .leading_to(&is_candidate)?
                    .union(&similarities.nearest(&is_exemplar, 3)?)?
                    .all_gathered(share)?;
                let problem = Problem::new(&graph, preferences)?;
                let found = self.search_from(
                    &problem,
                    problem.gains.in_own_order(&is_exemplar),
                    None,
                    Some(&is_exemplar),
                )?;
                (is_exemplar, progress) = (found.is_exemplar, progress + found.progress);
                let position =
                    Position { steps: pass * batches + batch + 1, ..Position::default() };
                self.report(Stage::Growing, position, passes * batches, None, None)?;
            }
            if progress < SETTLED {
                break;
            }
        }
        Ok(assign(similarities, preferences, &is_exemplar))
    }
}
