//! The problem on all pairs of points, solved on a few edges per point that follow the exemplars.
//!
//! Each round picks candidates: the exemplars so far, the most central members of each cluster, and
//! a sample that favours points far from their exemplar. It links each point to its nearest
//! candidates and solves that graph. Every edge is a true one, so no round is worse than the last.

use rayon::prelude::*;
use sparse_ap::{Assignment, InputOrder, Similarities, uniform};

use crate::error::Error;
use crate::observer::Stage;
use crate::run::{Position, Run};
use crate::solver::Found;

/// Similarities between all pairs of points, of which only some are ever asked for.
pub trait AllPairs: Sync {
    fn points(&self) -> usize;

    /// Each point's edges to its `count` most similar candidates, other than itself.
    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error>;

    /// For each point, a number that is higher the better it would lead its own cluster.
    fn centrality(&self, assignment: &Assignment, preferences: &[f64]) -> Vec<f64>;
}

impl AllPairs for Similarities {
    fn points(&self) -> usize {
        self.points()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error> {
        Ok(self.nearest(is_candidate, count))
    }

    fn centrality(&self, assignment: &Assignment, preferences: &[f64]) -> Vec<f64> {
        assignment.bids(self, preferences).0
    }
}

/// A point's edges should reach the candidates of about this many clusters.
const CLUSTERS_IN_REACH: usize = 3;
/// A round that lowers the shortfall by less than this share found nothing new.
const SETTLED: f64 = 0.001;

/// How many edges each point gets.
pub(crate) fn edges_per_point(points: usize, effort: usize) -> usize {
    (points / 32).min(1_500_000 / points).max(12) * [1, 1, 3, 8][effort]
}

impl Run<'_> {
    /// `start` is a result for a similar preference, which spares the first rounds.
    pub fn solve_all_pairs(&mut self, pairs: &dyn AllPairs, preferences: &[f64], start: Option<&[bool]>) -> Result<(Assignment, f64), Error> {
        let (points, settings) = (pairs.points(), self.settings);
        self.outer_stage = Some(Stage::Growing);
        let most_rounds = if start.is_some() { 3 } else { 8 } * settings.effort;
        let first = || start.map_or_else(|| first_exemplars(points, settings.clusters, settings.seed), Vec::from);
        let (mut position, mut is_exemplar) = self.restore_exemplars(Stage::Growing, points)?.unwrap_or_else(|| (Position::default(), first()));
        while position.steps < most_rounds && position.quiet_steps < 1 + settings.effort {
            // Deep search is wasted while the candidates are still far from their places.
            let is_late = position.quiet_steps > 0 || position.steps + 1 == most_rounds;
            self.settings.effort = if is_late { settings.effort.min(position.quiet_steps + 1) } else { 0 };
            self.settings.seed = settings.seed.wrapping_add(position.steps as u64);
            let found = self.grow(pairs, preferences, &is_exemplar, edges_per_point(points, settings.effort));
            self.settings = settings;
            let found = found?;
            is_exemplar = found.is_exemplar;
            position.steps += 1;
            position.quiet_steps += usize::from(found.progress < SETTLED * if is_late { 5.0 } else { 1.0 });
            position.memo = found.raise;
            self.report_exemplars(Stage::Growing, position, most_rounds, &is_exemplar)?;
        }
        Ok((self.assign_all(pairs, preferences, &mut is_exemplar, 1)?.0, position.memo))
    }

    /// Each point's truly best exemplar, and its edges to the `count` best.
    fn assign_all(&self, pairs: &dyn AllPairs, preferences: &[f64], is_exemplar: &mut [bool], count: usize) -> Result<(Assignment, Similarities), Error> {
        loop {
            let edges = pairs.nearest(is_exemplar, count)?;
            let assignment = Assignment::nearest(&edges, preferences, is_exemplar, InputOrder::Forget);
            let misfits = if self.settings.clusters.is_some() || count > 1 { assignment.orphans().collect() } else { assignment.misfits(preferences) };
            if misfits.is_empty() {
                return Ok((assignment, edges));
            }
            misfits.into_iter().for_each(|i| is_exemplar[i as usize] = true);
        }
    }

    fn grow(&mut self, pairs: &dyn AllPairs, preferences: &[f64], is_exemplar: &[bool], width: usize) -> Result<Found, Error> {
        let mut is_exemplar = is_exemplar.to_vec();
        let (assignment, to_exemplars) = self.assign_all(pairs, preferences, &mut is_exemplar, CLUSTERS_IN_REACH)?;
        let is_candidate = candidates(pairs, preferences, &assignment, width / CLUSTERS_IN_REACH, self.settings.seed);
        let graph = pairs.nearest(&is_candidate, width)?.union(&to_exemplars);
        drop((assignment, to_exemplars));
        match self.settings.clusters {
            Some(count) => self.solve_count(&graph, preferences, count, Some(&is_exemplar)),
            None => self.solve(&graph, preferences, Some(&is_exemplar)),
        }
    }
}

/// A few points drawn by lot. Clusters multiply quickly from round to round, but merge slowly.
fn first_exemplars(points: usize, count: Option<usize>, seed: u64) -> Vec<bool> {
    best(points, count.unwrap_or(points.isqrt().div_ceil(2)), |i| uniform(!seed, i as u64))
}

/// Marks the `count` points with the highest scores.
fn best(points: usize, count: usize, score: impl Fn(usize) -> f64 + Sync) -> Vec<bool> {
    let mut scores: Vec<_> = (0..points).into_par_iter().with_min_len(1 << 12).map(|i| (score(i), i)).collect();
    if count < points {
        scores.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
    let mut is_chosen = vec![false; points];
    scores.iter().take(count).for_each(|&(_, i)| is_chosen[i] = true);
    is_chosen
}

fn candidates(pairs: &dyn AllPairs, preferences: &[f64], assignment: &Assignment, per_cluster: usize, seed: u64) -> Vec<bool> {
    let Assignment { exemplars, similarities } = assignment;
    let points = exemplars.len();
    let is_exemplar = assignment.is_exemplar();
    let clusters = is_exemplar.iter().filter(|&&is| is).count();
    if clusters * per_cluster >= points {
        return vec![true; points];
    }
    let members = || (0..points).filter(|&i| !is_exemplar[i]).map(|i| similarities[i]);
    let top = members().fold(f64::NEG_INFINITY, f64::max);
    // The largest of `u^(1/w)` are a sample with weights `w` (Efraimidis and Spirakis 2006).
    let draw = |i: usize| uniform(seed, i as u64).ln() / if is_exemplar[i] { 0.0 } else { (top - similarities[i]).sqrt() };
    let mut is_candidate = best(points, clusters * per_cluster / 2, draw);
    let centrality = pairs.centrality(assignment, preferences);
    let mut ranked: Vec<_> = (0..points as u32).map(|i| (exemplars[i as usize], centrality[i as usize], i)).collect();
    ranked.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
    for cluster in ranked.chunk_by(|a, b| a.0 == b.0) {
        is_candidate[cluster[0].0 as usize] = true;
        cluster.iter().take(per_cluster / 2).for_each(|&(.., i)| is_candidate[i as usize] = true);
    }
    is_candidate
}
