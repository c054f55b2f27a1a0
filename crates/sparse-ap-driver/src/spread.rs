//! The default preset on a graph whose rows are spread over processes.
//!
//! Messages pass along every edge. The search then runs on a small graph that all processes gather:
//! each point's edges to its nearest exemplars, and to the points that came closest to being one.

use rayon::prelude::*;
use sparse_ap::{Assignment, Messages, Similarities};

use crate::error::Error;
use crate::observer::Stage;
use crate::run::{Position, Run};
use crate::solver::{Problem, Raised, assign};

/// A graph with fewer edges is gathered whole.
const FEWEST_GATHERED_EDGES: usize = 2_000_000;
const MOST_ROUNDS: usize = 12;
/// A round that lowers the shortfall by less than this share is the last.
const SETTLED: f64 = 0.0005;

impl Run<'_> {
    pub fn solve_spread(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
    ) -> Result<Assignment, Error> {
        let (points, share) = (similarities.points(), similarities.share());
        let beliefs = {
            let problem = Problem::new(similarities, preferences);
            let mut messages = Messages::fast(&problem.gains, 0.0, self.settings.noise);
            self.pass_messages(&mut messages, &Raised { problem: &problem, level: 0.0 })?;
            messages.beliefs()
        };
        let mut is_exemplar: Vec<_> = beliefs.iter().map(|&belief| belief > 0.0).collect();
        let mut hopefuls: Vec<_> =
            (0..points as u32).filter(|&k| !is_exemplar[k as usize]).collect();
        hopefuls.par_sort_by(|&a, &b| beliefs[b as usize].total_cmp(&beliefs[a as usize]));
        drop(beliefs);

        // The gathered graph has about a third as many edges as one process holds.
        let edges = share.sum(similarities.edges() as f64) as usize;
        let width = ((edges / (3 * share.rank().1)).max(FEWEST_GATHERED_EDGES) / points).max(3);
        let is_whole = edges <= FEWEST_GATHERED_EDGES;
        let per_round = if is_whole {
            points
        } else {
            (points as f64 * width as f64 / edges as f64 * points as f64) as usize
        };
        // A resumed run repeats the search, which takes little of the time.
        self.outer_stage = Some(Stage::Growing);
        let mut batches = hopefuls.chunks(per_round.max(1));
        for round in 1..=MOST_ROUNDS {
            let mut is_candidate = is_exemplar.clone();
            batches
                .next()
                .unwrap_or_default()
                .iter()
                .for_each(|&k| is_candidate[k as usize] = true);
            let own = similarities.nearest(&is_candidate, if is_whole { points } else { width });
            let graph = own.union(&similarities.nearest(&is_exemplar, 2)).gathered(share)?;
            let problem = Problem::new(&graph, preferences);
            let found = self.search_from(
                &problem,
                problem.gains.in_own_order(&is_exemplar),
                None,
                Some(&is_exemplar),
            )?;
            is_exemplar = found.is_exemplar;
            self.report(
                Stage::Growing,
                Position { steps: round, ..Position::default() },
                MOST_ROUNDS,
                None,
                None,
            )?;
            if found.progress < SETTLED || batches.len() == 0 {
                break;
            }
        }
        Ok(assign(similarities, preferences, &is_exemplar))
    }
}
