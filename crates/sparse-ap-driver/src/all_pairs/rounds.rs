//! Each round picks candidates, links each point to those that it might join, and solves that graph.
//! Every edge is a true one, so no round is worse than the last. Narrow rounds find the number of
//! clusters and a place for every group, and then wide ones search for better places.

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::noise::{mixed, uniform};
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{InputOrder, Similarities, check_length};

use super::budget::{Budget, MOST_RESTARTS, SAME};
use super::candidates::{Breadth, Round};
use super::probes::{Standing, listed};
use super::{AllPairs, PairsInstance, Table, best, drawn};
use crate::count::{CountStart, Counted};
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::instance::Instance;
use crate::observer::Stage;
use crate::options::Settings;
use crate::snapshot::{Growth, State};
use crate::strategy::{Aim, StartFrom};

impl Driver<'_> {
    /// As [`solve_all_pairs`](Self::solve_all_pairs), whatever is equal. A given count of few clusters
    /// starts afresh until the best result has been confirmed.
    pub(super) fn solve_with_restarts(
        &mut self,
        instance: PairsInstance<'_>,
    ) -> Result<(Assignment, f64), Error> {
        let settings = self.settings;
        let budget = &Budget::new(instance.pairs, settings, instance.start.is_some());
        let peaks = instance.pairs.table().map(Table::peaks);
        let (mut best, raise) = self.solve_in_rounds(instance, peaks.as_deref(), budget)?;
        let mut confirmations = 0;
        for restart in 0..MOST_RESTARTS {
            if confirmations == budget.confirmations {
                break;
            }
            let settings = Settings {
                seed: mixed(!settings.seed, restart),
                max_iterations: Some(1),
                ..settings
            };
            let (other, _) = self.inner(settings, Heard::ProgressOnly, |driver| {
                driver.solve_in_rounds(
                    PairsInstance { start: None, ..instance },
                    peaks.as_deref(),
                    budget,
                )
            })?;
            let (gain, loss) = (progress(&best, &other, None), progress(&other, &best, None));
            confirmations = if gain > SAME { 0 } else { confirmations + usize::from(loss <= SAME) };
            if gain > 0.0 {
                best = other;
            }
        }
        Ok((best, raise))
    }

    fn solve_in_rounds(
        &mut self,
        PairsInstance { pairs, preferences, start }: PairsInstance<'_>,
        peaks: Option<&[f64]>,
        budget: &Budget,
    ) -> Result<(Assignment, f64), Error> {
        let (points, settings) = (pairs.points(), self.settings);
        let (mut growth, mut is_exemplar) = match self.resumed(|_| true) {
            Some(State::Growing { growth, is_exemplar }) => (growth, is_exemplar),
            Some(State::Searching { is_exemplar, .. }) => (Growth::default(), is_exemplar),
            _ => (
                Growth::default(),
                start.map_or_else(|| first_exemplars(pairs, settings), Vec::from),
            ),
        };
        check_length("stored exemplar flags", points, is_exemplar.len())?;

        while !growth.is_settled {
            let settings =
                Settings { seed: mixed(settings.seed, growth.rounds as u64), ..settings };
            let is_wide = growth.wide_rounds.is_some();
            let (graph, before) = match pairs.table().zip(peaks) {
                Some((table, peaks)) => {
                    if growth.wide_rounds == Some(0) && start.is_none() {
                        is_exemplar = relaxed(pairs, table, preferences, is_exemplar, settings)?;
                    }
                    let breadth = Breadth::new(
                        table,
                        &is_exemplar,
                        is_wide,
                        budget.is_sparing,
                        settings.effort,
                    )?;
                    let standing = Standing::new(pairs, preferences, is_exemplar, breadth.ranks())?;

                    let round = Round::new(table, &standing, preferences, peaks, breadth, settings);
                    (round.graph()?, standing.assignment)
                }
                None => {
                    let assignment =
                        self.centre(pairs, preferences, is_exemplar, budget.centrings)?;
                    (drawn::graph(pairs, &assignment, is_wide, settings)?, assignment)
                }
            };

            // Messages pass once, on the first graph that is wide enough to tell them much.
            let passes_messages = growth.wide_rounds == Some(0) && start.is_none();
            let heard = if passes_messages { Heard::Iterations } else { Heard::ProgressOnly };
            let aim = if is_wide { Aim::LargeClusters } else { Aim::Rough };
            let start = CountStart { is_exemplar: Some(&before.is_exemplar()), passes_messages };
            let found = self.inner(settings, heard, |driver| {
                driver.solve_round(&graph, preferences, aim, start)
            })?;
            let after =
                Assignment::nearest(&graph, preferences, &found.is_exemplar, InputOrder::Forget);
            if growth.wide_rounds.is_none_or(|wide| wide == 0) {
                growth.raise = found.raise;
            }
            budget.count(&mut growth, progress(&before, &after, peaks));

            // This move to the medoids needs no search for the nearest exemplars.
            is_exemplar = match peaks.is_some() && after.orphans().next().is_none() {
                true => pairs.medoids(&after, preferences)?,
                false => found.is_exemplar,
            };
            let state = || Ok(State::Growing { growth, is_exemplar: is_exemplar.clone() });

            self.report_state(Stage::Growing, [growth.rounds, budget.limit(growth)], None, state)?;
        }
        let steps = budget.last_centrings - usize::from(peaks.is_some());
        Ok((self.centre(pairs, preferences, is_exemplar, steps)?, growth.raise))
    }

    /// Exemplars that are no worse than those of the `start`.
    fn solve_round(
        &mut self,
        graph: &Similarities,
        preferences: &[f64],
        aim: Aim,
        start: CountStart<'_>,
    ) -> Result<Counted, Error> {
        let ranks = self.ranks;
        if let Some(count) = self.settings.clusters {
            return self.solve_count(graph, preferences, count, aim, start);
        }
        let costs = Costs::new(ranks, graph, preferences)?;
        let instance = Instance::new(ranks, graph, &costs, preferences, aim);
        let proposal = start
            .passes_messages
            .then(|| self.propose(&instance, |is_exemplar| Ok(instance.assign(ranks, is_exemplar))))
            .transpose()?;
        let start = costs.order.renumbered(start.is_exemplar.unwrap_or_default());
        let best = self.search(&instance, StartFrom::Passes(0), start, proposal.as_ref())?;
        Ok(Counted { is_exemplar: costs.order.restored(&best), raise: 0.0 })
    }

    /// Alternates between assigning points and choosing medoids, at most `steps` times.
    fn centre(
        &self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: Vec<bool>,
        steps: usize,
    ) -> Result<Assignment, Error> {
        let mut assignment = self.assign_all(pairs, preferences, is_exemplar)?;
        for _ in 0..steps {
            let medoids = pairs.medoids(&assignment, preferences)?;
            if medoids == assignment.is_exemplar() {
                break;
            }
            assignment = self.assign_all(pairs, preferences, medoids)?;
        }
        Ok(assignment)
    }

    /// Gives each point its truly best exemplar. Unless their number is fixed, those that do better alone lead.
    pub(super) fn assign_all(
        &self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: Vec<bool>,
    ) -> Result<Assignment, Error> {
        let assignment = Standing::exact(pairs, preferences, is_exemplar, 1)?.assignment;
        let (alone, mut is_exemplar) =
            (assignment.better_alone(preferences), assignment.is_exemplar());
        if alone.is_empty() || self.settings.clusters.is_some() {
            return Ok(assignment);
        }
        alone.into_iter().for_each(|i| is_exemplar[i as usize] = true);
        Ok(Standing::exact(pairs, preferences, is_exemplar, 1)?.assignment)
    }
}

/// Clusters multiply quickly from round to round, but merge slowly, so few are drawn.
fn first_exemplars(pairs: &dyn AllPairs, settings: Settings) -> Vec<bool> {
    // Roots come first, and forbidden points last.
    let mut ranks: Vec<_> =
        (0..pairs.points() as u32).map(|k| f64::from(pairs.is_candidate(k)) - 1.0).collect();
    pairs.roots().iter().for_each(|&root| ranks[root as usize] = 1.0);
    let few = ranks.len().isqrt().div_ceil(2).max(pairs.roots().len());
    best(ranks.len(), settings.clusters.unwrap_or(few), |i| {
        ranks[i] + uniform(!settings.seed, i as u64)
    })
}

/// The table's own proposal, if it has one that is better.
fn relaxed(
    pairs: &dyn AllPairs,
    table: &dyn Table,
    preferences: &[f64],
    is_exemplar: Vec<bool>,
    settings: Settings,
) -> Result<Vec<bool>, Error> {
    let Some(exemplars) =
        table.relaxed(&listed(&is_exemplar), None, settings.effort, settings.seed)
    else {
        return Ok(is_exemplar);
    };
    let mut proposal = vec![false; is_exemplar.len()];
    exemplars.into_iter().for_each(|k| proposal[k as usize] = true);
    let [old, new] =
        [is_exemplar, proposal].map(|flags| Standing::new(pairs, preferences, flags, 1));
    let (old, new) = (old?.assignment, new?.assignment);
    Ok(if progress(&old, &new, None) > 0.0 { new } else { old }.is_exemplar())
}

/// What a round has gained, as a share of how far the members were from their peaks.
fn progress(before: &Assignment, after: &Assignment, peaks: Option<&[f64]>) -> f64 {
    // Summed together, very low preferences would round the similarities away.
    let [old, new] =
        [before, after].map(|assignment| assignment.scores(&Ranks::default(), &Share::default()));
    let gain = (new.dpsim - old.dpsim) + (new.expref - old.expref);
    let shortfall = super::shortfalls(before, peaks).iter().sum::<f64>();
    (gain.max(0.0) / shortfall.max(f64::MIN_POSITIVE)).min(1.0)
}
