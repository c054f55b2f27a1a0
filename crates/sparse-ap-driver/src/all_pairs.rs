//! The problem on all pairs of points, solved on a few edges per point that follow the exemplars.
//!
//! Each round moves every exemplar to the middle of its cluster, picks candidates, links each point
//! to its nearest candidates, and solves that graph. Every edge is a true one, so no round is worse
//! than the last. Narrow graphs find the number of clusters, and then wide ones find their places.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::noise::{mixed, uniform};

use sparse_ap::{InputOrder, Similarities, check_length};

use crate::count::{Counted, Start};
use crate::error::Error;
use crate::observer::Stage;
use crate::options::Settings;
use crate::run::{Heard, Run};
use crate::snapshot::{Growth, State};
use crate::solver::Problem;
use crate::strategy::{Origin, Role};

/// Similarities between all pairs of points, of which only some are ever asked for.
pub trait AllPairs: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// Where some pairs have no similarity: points that between them can lead all the others.
    fn roots(&self) -> &[u32] {
        &[]
    }

    /// Whether each answer takes so long that only the rounds which gain most are worth it.
    fn is_costly(&self) -> bool {
        false
    }

    /// Each point's edges to its `count` most similar candidates, other than itself. All but the
    /// most similar may be stood in for by other near ones.
    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, Error>;

    /// Marks one member of each cluster that would lead it at least as well as its exemplar does.
    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, Error>;

    /// The same where points have weights. Those of weight 0 are not chosen. By default the exemplars
    /// stay, and only the search moves them.
    fn weighted_medoids(
        &self,
        assignment: &Assignment,
        _preferences: &[f64],
        _weights: &[f64],
    ) -> Result<Vec<bool>, Error> {
        Ok(assignment.is_exemplar())
    }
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
const AMPLE: Budget = Budget { narrow_rounds: 6, wide_rounds: 3, centrings: (2, 10) };
/// The first rounds and moves gain nearly all. With a given count, one narrow round will do.
const SPARING: Budget = Budget { narrow_rounds: 2, wide_rounds: 1, centrings: (1, 3) };
/// A narrow round that lowers the shortfall by less has found about the right number of clusters.
const LEAST_NARROW_PROGRESS: f64 = 0.1;
/// A wide round that lowers it by less has drawn candidates that were no better than the last.
const LEAST_WIDE_PROGRESS: f64 = 0.002;

/// The most steps of each kind.
struct Budget {
    narrow_rounds: usize,
    /// For each level of effort.
    wide_rounds: usize,
    /// Moves to the medoids: before each round, and at the end.
    centrings: (usize, usize),
}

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
        is_given: bool,
        start: Option<&[bool]>,
    ) -> Result<(Assignment, f64), Error> {
        let (points, settings) = (pairs.points(), self.settings);
        // Clusters multiply quickly from round to round, but merge slowly, so few are drawn at first.
        let drawn = || {
            let mut leads = vec![0.0; points];
            pairs.roots().iter().for_each(|&root| leads[root as usize] = 1.0);
            let few = points.isqrt().div_ceil(2).max(pairs.roots().len());
            best(points, settings.clusters.unwrap_or(few), |i| {
                leads[i] + uniform(!settings.seed, i as u64)
            })
        };
        let (mut growth, mut is_exemplar) = match self.resumed(|_| true) {
            Some(State::Growing { growth, is_exemplar }) => (growth, is_exemplar),
            Some(State::Searching { is_exemplar, .. }) => (Growth::default(), is_exemplar),
            _ => (Growth::default(), start.map_or_else(drawn, Vec::from)),
        };
        check_length("stored exemplar flags", points, is_exemplar.len())?;
        let budget = match settings.clusters {
            _ if !pairs.is_costly() || settings.effort > 1 => AMPLE,
            Some(_) => Budget { narrow_rounds: 1, ..SPARING },
            None => SPARING,
        };
        let most_wide_rounds =
            if start.is_some() { 1 } else { budget.wide_rounds * settings.effort };
        while !growth.is_settled {
            let settings =
                Settings { seed: mixed(settings.seed, growth.rounds as u64), ..settings };
            let width =
                if growth.wide_rounds.is_some() { widest(points, settings.effort) } else { NARROW };
            let assignment = self.centre(pairs, preferences, is_exemplar, budget.centrings.0)?;
            let (graph, saw_everything) = candidate_graph(pairs, &assignment, width, settings)?;
            // Messages pass once, on the first graph that is wide enough to tell them much.
            let passes_messages = growth.wide_rounds == Some(0) && start.is_none();
            let heard = if passes_messages { Heard::Iterations } else { Heard::ProgressOnly };
            let role = if growth.wide_rounds.is_some() { Role::LargeClusters } else { Role::Rough };
            let before = assignment.is_exemplar();
            let start = Start { is_exemplar: Some(&before), passes_messages, is_given };
            let found = self
                .inner(settings, heard, |run| run.solve_round(&graph, preferences, role, start))?;
            let progress = progress(&graph, preferences, &assignment, &found);
            is_exemplar = found.is_exemplar;

            growth.rounds += 1;
            if growth.wide_rounds.is_none_or(|wide| wide == 0) {
                growth.raise = found.raise;
            }
            match &mut growth.wide_rounds {
                None if progress < LEAST_NARROW_PROGRESS
                    || growth.rounds >= budget.narrow_rounds =>
                {
                    growth.wide_rounds = Some(0)
                }
                None => {}
                Some(wide) => {
                    *wide += 1;
                    growth.is_settled = *wide >= most_wide_rounds
                        || progress
                            < if saw_everything {
                                LEAST_NARROW_PROGRESS
                            } else {
                                LEAST_WIDE_PROGRESS
                            };
                }
            }
            let state = || Ok(State::Growing { growth, is_exemplar: is_exemplar.clone() });
            self.report_state(
                Stage::Growing,
                [growth.rounds, budget.narrow_rounds + most_wide_rounds],
                None,
                state,
            )?;
        }
        Ok((self.centre(pairs, preferences, is_exemplar, budget.centrings.1)?, growth.raise))
    }

    /// Exemplars that are no worse than those of the `start`.
    fn solve_round(
        &mut self,
        graph: &Similarities,
        preferences: &[f64],
        role: Role,
        start: Start<'_>,
    ) -> Result<Counted, Error> {
        if let Some(count) = self.settings.clusters {
            return self.solve_count(graph, preferences, count, role, start);
        }
        let costs = Costs::new(graph, preferences)?;
        let problem = Problem::new(graph, &costs, preferences, role);
        let proposal = start
            .passes_messages
            .then(|| self.propose(&problem, |is_exemplar| Ok(problem.assign(is_exemplar))))
            .transpose()?;
        let start = costs.order.renumbered(start.is_exemplar.unwrap_or_default());
        let best = self.search(&problem, Origin::Passes(0), start, proposal.as_ref())?;
        Ok(Counted { is_exemplar: costs.order.restored(&best), raise: 0.0 })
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

/// Each point's edges to its nearest exemplars and candidates, and whether every point is a candidate.
fn candidate_graph(
    pairs: &dyn AllPairs,
    assignment: &Assignment,
    widest: usize,
    settings: Settings,
) -> Result<(Similarities, bool), Error> {
    let is_exemplar = assignment.is_exemplar();
    let (points, clusters) = (is_exemplar.len(), is_exemplar.iter().filter(|&&is| is).count());
    let to_exemplars = pairs.nearest(&is_exemplar, 3)?;
    let members = || (0..points).filter(|&i| !is_exemplar[i]);
    let top = members().map(|i| assignment.similarities[i]).fold(f64::NEG_INFINITY, f64::max);
    // Edges into other clusters are of use only where clusters touch.
    let cost = |i: usize| (top - assignment.similarities[i]).max(0.0);
    let usual_cost = (0..points)
        .filter(|&i| settings.clusters.is_none() || !is_exemplar[i])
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
        false => uniform(settings.seed, i as u64).ln() / cost(i).sqrt(),
    });
    Ok((pairs.nearest(&is_candidate, width)?.union(&to_exemplars)?, wanted >= points))
}

/// By what share a round has lowered the shortfall: how far the points are from their best edges.
fn progress(
    graph: &Similarities,
    preferences: &[f64],
    before: &Assignment,
    found: &Counted,
) -> f64 {
    let after = Assignment::nearest(graph, preferences, &found.is_exemplar, InputOrder::Forget);
    let shortfall = |assignment: &Assignment| -> f64 {
        let lack = |i: usize| {
            let preference = preferences[i] + found.raise;
            let own = if assignment.exemplars[i] == i as u32 {
                preference
            } else {
                assignment.similarities[i].max(preference)
            };
            graph.row(i).1.iter().fold(preference, |peak, &s| peak.max(s)) - own
        };
        (0..preferences.len()).map(lack).sum()
    };
    let (before, after) = (shortfall(before), shortfall(&after));
    if before > after { 1.0 - after / before } else { 0.0 }
}
