//! The problem on all pairs of points, solved on a few edges per point that follow the exemplars.
//!
//! Each round moves every exemplar to the middle of its cluster, picks candidates, links each point
//! to its nearest candidates, and solves that graph. Every edge is a true one, so no round is worse
//! than the last. Narrow graphs find the number of clusters, and then wide ones find their places.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;
use sparse_ap::{InputOrder, Similarities};

use crate::error::Error;
use crate::observer::Stage;
use crate::options::Settings;
use crate::run::{Position, Run};
use crate::solver::Found;

/// Similarities between all pairs of points, of which only some are ever asked for.
pub trait AllPairs: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// Each point's edges to its `count` most similar candidates, other than itself.
    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error>;

    /// Marks one member of each cluster that would lead it at least as well as its exemplar does.
    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error>;
}

impl AllPairs for Similarities {
    fn points(&self) -> usize {
        self.points()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        Ok(self.nearest(is_candidate, count)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error> {
        Ok(assignment.medoids(preferences, <[u32]>::to_vec, |i, k| {
            self.get(i, k).unwrap_or(f64::NEG_INFINITY)
        })?)
    }
}

/// A point's edges should reach the candidates of about this many clusters: if they lie apart, and if they touch.
const CLUSTERS_IN_REACH: (f64, f64) = (1.1, 2.4);
/// Edges per point in a narrow round.
const NARROW: usize = 12;
const MOST_NARROW_ROUNDS: usize = 6;

/// The most edges per point in a wide round.
fn widest(points: usize, effort: usize) -> usize {
    (4_000_000 * effort / points).max(NARROW)
}

impl Run<'_> {
    /// The assignment, and how much higher than the given preferences are some that favour as many
    /// exemplars. `start` is a result for a similar preference.
    pub fn solve_all_pairs(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        start: Option<&[bool]>,
    ) -> Result<(Assignment, f64), Error> {
        let (points, settings) = (pairs.points(), self.settings);
        self.outer_stage = Some(Stage::Growing);
        // Clusters multiply quickly from round to round, but merge slowly, so few are drawn at first.
        let drawn = || {
            best(points, settings.clusters.unwrap_or(points.isqrt().div_ceil(2)), |i| {
                uniform(!settings.seed, i as u64)
            })
        };
        let resumed = self.restore_exemplars(Stage::Growing, points)?;
        let (mut position, mut is_exemplar) =
            resumed.unwrap_or_else(|| (Position::default(), start.map_or_else(drawn, Vec::from)));
        // `quiet_steps` is 0 in the narrow rounds, and then counts the wide ones.
        let most_wide_rounds = if start.is_some() { 1 } else { 3 * settings.effort };
        while position.quiet_steps <= most_wide_rounds {
            let is_wide = position.quiet_steps > 0;
            let seed = settings.seed.wrapping_add(position.steps as u64);
            let effort = if is_wide { settings.effort } else { 0 };
            // Messages settle slowly in large clusters, where the search finds more in the same time.
            let max_iterations = settings.max_iterations.min([33, 33, 163, 366][effort]);
            self.settings =
                Settings { seed, effort, max_iterations, has_large_clusters: true, ..settings };
            let round = self.grow(
                pairs,
                preferences,
                is_exemplar,
                if is_wide { widest(points, settings.effort) } else { NARROW },
            );
            self.settings = settings;
            let (found, saw_everything) = round?;
            position.steps += 1;
            position.quiet_steps += match is_wide {
                false => usize::from(found.progress < 0.1 || position.steps == MOST_NARROW_ROUNDS),
                true if found.progress < if saw_everything { 0.1 } else { 0.002 } => {
                    most_wide_rounds
                }
                true => 1,
            };
            (position.memo, is_exemplar) = (found.raise, found.is_exemplar);
            self.report_exemplars(
                Stage::Growing,
                position,
                MOST_NARROW_ROUNDS + most_wide_rounds,
                &is_exemplar,
            )?;
        }
        Ok((self.centre(pairs, preferences, is_exemplar, 10)?, position.memo))
    }

    /// Alternates between assigning points and choosing medoids, at most `steps` times.
    fn centre(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        mut is_exemplar: Vec<bool>,
        steps: usize,
    ) -> Result<Assignment, Error> {
        let mut assignment = self.assign_all(pairs, preferences, &mut is_exemplar)?;
        for _ in 0..steps {
            let medoids = pairs.medoids(&assignment, preferences)?;
            if medoids == is_exemplar {
                break;
            }
            is_exemplar = medoids;
            assignment = self.assign_all(pairs, preferences, &mut is_exemplar)?;
        }
        Ok(assignment)
    }

    /// Gives each point its truly best exemplar. Unless their number is fixed, those that do better alone lead.
    fn assign_all(
        &self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: &mut [bool],
    ) -> Result<Assignment, Error> {
        loop {
            let assignment = Assignment::nearest(
                &pairs.nearest(is_exemplar, 1)?,
                preferences,
                is_exemplar,
                InputOrder::Forget,
            );
            let alone = if self.settings.clusters.is_some() {
                assignment.orphans().collect()
            } else {
                assignment.better_alone(preferences)
            };
            if alone.is_empty() {
                return Ok(assignment);
            }
            alone.into_iter().for_each(|i| is_exemplar[i as usize] = true);
        }
    }

    /// One round, and whether every point was a candidate in it.
    fn grow(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: Vec<bool>,
        widest: usize,
    ) -> Result<(Found, bool), Error> {
        let assignment = self.centre(pairs, preferences, is_exemplar, 2)?;
        let is_exemplar = assignment.is_exemplar();
        let (points, clusters) = (is_exemplar.len(), is_exemplar.iter().filter(|&&is| is).count());
        let to_exemplars = pairs.nearest(&is_exemplar, 3)?;
        let members = || (0..points).filter(|&i| !is_exemplar[i]);
        let top = members().map(|i| assignment.similarities[i]).fold(f64::NEG_INFINITY, f64::max);
        // Edges into other clusters are of use only where clusters touch.
        let cost = |i: usize| (top - assignment.similarities[i]).max(0.0);
        let usual_cost = (0..points)
            .filter(|&i| self.settings.clusters.is_none() || !is_exemplar[i])
            .map(cost)
            .sum::<f64>()
            / points as f64;
        let has_choice = |&i: &usize| {
            to_exemplars
                .row(i)
                .1
                .iter()
                .filter(|&&s| s > assignment.similarities[i] - 3.0 * usual_cost)
                .count()
                > 1
        };
        let touching = (4.0 * members().filter(has_choice).count() as f64 / points as f64).min(1.0);
        let reach = CLUSTERS_IN_REACH.0 + touching * (CLUSTERS_IN_REACH.1 - CLUSTERS_IN_REACH.0);
        let width = ((reach * points as f64 / clusters as f64) as usize).clamp(NARROW, widest);
        let wanted = ((clusters * (width + 1)) as f64 / reach) as usize;
        // The largest of `u^(1/w)` are a sample with weights `w` (Efraimidis and Spirakis 2006).
        let is_candidate = best(points, wanted, |i| match is_exemplar[i] {
            true => f64::INFINITY,
            false => uniform(self.settings.seed, i as u64).ln() / cost(i).sqrt(),
        });
        let graph = pairs.nearest(&is_candidate, width)?.union(&to_exemplars)?;
        drop((assignment, to_exemplars));
        let found = match self.settings.clusters {
            Some(count) => self.solve_count(&graph, preferences, count, Some(&is_exemplar)),
            None => self.solve(&graph, preferences, Some(&is_exemplar)),
        };
        Ok((found?, wanted >= points))
    }
}

/// Marks the `count` points with the highest scores.
fn best(points: usize, count: usize, score: impl Fn(usize) -> f64 + Sync) -> Vec<bool> {
    let mut scores: Vec<_> =
        (0..points).into_par_iter().with_min_len(1 << 12).map(|i| (score(i), i)).collect();
    if count < points {
        scores.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
    let mut is_chosen = vec![false; points];
    scores.iter().take(count).for_each(|&(_, i)| is_chosen[i] = true);
    is_chosen
}
