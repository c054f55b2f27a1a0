//! Each round picks candidates, links each point to those that it might join, and solves that graph.
//! Every edge is a true one, so only a round on a sample can lose, and it is undone. Narrow rounds
//! find the number of clusters and a place for every group, and then wide ones search for better places.

use std::borrow::Cow;
use std::sync::OnceLock;

use sparse_ap::assign::Assignment;
use sparse_ap::budget::Budget;
use sparse_ap::noise::{mixed, uniform};
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{Similarities, check_length};

use super::candidates::{Breadth, Round};
use super::level::{Level, pays, progress};
use super::probes::{LEAST_DEPTH, Standing};
use super::{AllPairs, Table, best, drawn, sizes};
use crate::count::Start;
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::flags::{listed, marked};
use crate::instance::nearest;
use crate::observer::{Stage, Trace};
use crate::options::Settings;
use crate::snapshot::{Growth, State};
use crate::strategy::Aim;

/// Ends a level even if rounding errors should pass for gains.
const MOST_ROUNDS: usize = 64;

/// What the rounds and the restarts of one level share.
struct Course<'a> {
    pairs: &'a dyn AllPairs,
    preferences: &'a [f64],
    peaks: Option<&'a [f64]>,
    /// Whether the run starts from a result for a similar preference or input.
    is_warm: bool,
    level: Level,
    /// Each point's neighbours, once a round has needed them.
    lists: OnceLock<Result<Similarities, Error>>,
}

/// The graph that a round solves.
struct RoundGraph {
    graph: Similarities,
    /// The graph's points, if they are not all.
    sample: Option<Vec<u32>>,
    /// What the round starts from.
    before: Assignment,
}

impl Driver<'_> {
    /// As [`solve_all_pairs`](Self::solve_all_pairs), without folding equal points. No level knows whether
    /// another follows, so a higher effort passes through the result of each lower one.
    pub(super) fn solve_in_levels(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: &[f64],
        start: Option<&[bool]>,
    ) -> Result<(Assignment, f64), Error> {
        let (points, settings) = (pairs.points(), self.settings);
        let (mut growth, mut is_exemplar) = match self.resumed(|_| true) {
            Some(State::Growing { growth, is_exemplar }) => (growth, is_exemplar),
            Some(State::Searching { is_exemplar, .. }) => (Growth::default(), is_exemplar),
            _ => {
                let mut first = start.map_or_else(|| first_exemplars(pairs, settings), Vec::from);
                if start.is_none() && settings.clusters.is_none() && pairs.table().is_none() {
                    first = drawn::multiplied(pairs, preferences, first, settings.seed)?;
                }
                (Growth::default(), first)
            }
        };
        check_length("stored exemplar flags", points, is_exemplar.len())?;
        let peaks = pairs.table().map(Table::peaks);
        let course = |level| Course {
            pairs,
            preferences,
            peaks: peaks.as_deref(),
            is_warm: start.is_some(),
            level: Level::new(level, pairs, settings),
            lists: OnceLock::new(),
        };
        let mut now = course(growth.level.unwrap_or(1).clamp(1, settings.effort));
        loop {
            let found = self.solve_in_rounds(&now, &mut growth, is_exemplar)?;
            let best = self.restarted(&now, found)?;
            if now.level.number == settings.effort {
                return Ok((best, growth.raise));
            }
            (now, is_exemplar) = (course(now.level.number + 1), best.is_exemplar());
            growth.level = Some(now.level.number);
            (growth.credit, growth.is_settled) = (now.level.wide_rounds.patience, false);
        }
    }

    /// Few clusters all touch, so a better result may share no exemplar with the `best`, and only a
    /// new start finds it.
    fn restarted(
        &mut self,
        course: &Course<'_>,
        mut best: Assignment,
    ) -> Result<Assignment, Error> {
        let Level { number, restarts: budget, free_rounds, tuning, .. } = course.level;
        let (mut credit, mut seed) = (budget.patience, mixed(!self.settings.seed, number as u64));
        while credit >= 1.0 && !course.is_warm {
            seed = mixed(seed, 0);
            let settings = Settings { seed, max_iterations: Some(1), ..self.settings };
            let start = first_exemplars(course.pairs, settings);
            let other = self.aside(settings, |driver| {
                driver.solve_in_rounds(course, &mut Growth::default(), start)
            })?;
            let gain = progress(&best, &other, None);
            // Reaching the best result again says more than failing to, and ends all but the free work.
            let confirms = !pays(budget, tuning.centring_work, gain.abs());
            let work = if confirms { budget.patience / (1.0 + free_rounds) } else { 1.0 };
            credit = budget.left(credit, work, if confirms { 0.0 } else { gain.max(0.0) });
            if gain > 0.0 {
                best = other;
            }
        }
        Ok(best)
    }

    /// The rounds that are left of a level.
    fn solve_in_rounds(
        &mut self,
        course: &Course<'_>,
        growth: &mut Growth,
        mut is_exemplar: Vec<bool>,
    ) -> Result<Assignment, Error> {
        let Level { number, wide_rounds: budget, narrow_rounds, .. } = course.level;
        let mut sampled = None;
        while !growth.is_settled {
            let clusters = listed(&is_exemplar).len();
            // A warm run has only one wide round.
            let may_sample = !course.is_warm || growth.level.is_none();
            let mut gain =
                self.round(course, growth, &mut is_exemplar, may_sample, &mut sampled)?;
            // Wide rounds take longest while the clusters are still too few.
            let is_rough =
                pays(narrow_rounds, 1.0, gain) || listed(&is_exemplar).len() > 2 * clusters;
            growth.rounds += 1;
            if growth.level.is_some() {
                growth.level = Some(number);
                // A sample lacks most candidates, and some are rare. Only all points show that nothing is left.
                if sampled.is_some() && course.level.credit_after(growth.credit, gain) < 0.0 {
                    gain = self.round(course, growth, &mut is_exemplar, false, &mut sampled)?;
                    growth.rounds += 1;
                }
                growth.credit = course.level.credit_after(growth.credit, gain);
                growth.is_settled =
                    growth.credit < 0.0 || course.is_warm || growth.rounds >= number * MOST_ROUNDS;
            } else if !is_rough || growth.rounds >= MOST_ROUNDS {
                (growth.level, growth.credit) = (Some(0), budget.patience);
            }
            let left = if growth.is_settled { 0 } else { 1 + growth.credit as usize };
            let state = || Ok(State::Growing { growth: *growth, is_exemplar: is_exemplar.clone() });
            self.report_state(Stage::Growing, [growth.rounds, growth.rounds + left], None, state)?;
        }
        self.centre(course, is_exemplar, budget)
    }

    /// Improves the exemplars by one round, and returns its [`progress`]. A round on a sample has then ranked
    /// them for all points, and leaves that in `known` for the next.
    fn round(
        &mut self,
        course: &Course<'_>,
        growth: &mut Growth,
        is_exemplar: &mut Vec<bool>,
        may_sample: bool,
        known: &mut Option<Standing>,
    ) -> Result<f64, Error> {
        let &Course { pairs, preferences, peaks, level, .. } = course;
        let seed = mixed(self.settings.seed, growth.rounds as u64);
        let settings = Settings { seed, effort: level.number, ..self.settings };
        // Messages pass once, on the first graph that is wide enough to tell them much.
        let (is_wide, passes_messages) =
            (growth.level.is_some(), growth.level == Some(0) && !course.is_warm);
        let mut start = is_exemplar.clone();
        if passes_messages || is_wide && level.number > 1 {
            start = relaxed(pairs, preferences, start, seed)?;
        }
        let RoundGraph { graph, sample, before } =
            self.round_graph(course, start, known.take(), is_wide, may_sample, settings)?;
        let (mut own_preferences, mut start) = (Cow::from(preferences), before.is_exemplar());
        if let Some(sample) = &sample {
            own_preferences = sample.iter().map(|&i| preferences[i as usize]).collect();
            start = sample.iter().map(|&i| start[i as usize]).collect();
        }
        let widened = |exemplars: Vec<u32>, sample: &[u32]| {
            let flags = marked(pairs.points(), exemplars.into_iter().map(|k| sample[k as usize]));
            Standing::new(pairs, preferences, flags, 1).map(|standing| standing.assignment)
        };
        let trace = |Trace { assignment, .. }| {
            let exemplars = (0..).zip(assignment).filter(|(i, k)| i == k).map(|(_, k)| k).collect();
            let assignment = widened(exemplars, sample.as_ref()?).ok()?;
            Some(Trace::of(&Ranks::default(), &Share::default(), assignment))
        };
        let heard = match sample {
            _ if !passes_messages => Heard::ProgressOnly,
            Some(_) => Heard::OfSample(&trace),
            None => Heard::Iterations,
        };
        let wide_aim = if peaks.is_some() { Aim::LargeClusters } else { Aim::Quick };
        let aim = if is_wide { wide_aim } else { Aim::Rough };
        let start = Start { is_exemplar: Some(&start), passes_messages };
        // Faint rows would set the search's scale where they are the most.
        let (faint, weight) = (pairs.faint(), |i: u32| f64::from(!pairs.faint()[i as usize]));
        let counted =
            (!faint.is_empty()).then(|| graph.weighted(weight, |_, _| true)).transpose()?;
        let found = self.inner(settings, heard, |driver| {
            driver.solve_graph(counted.as_ref().unwrap_or(&graph), &own_preferences, aim, start)
        })?;
        if growth.level.is_none_or(|level| level == 0) {
            growth.raise = found.raise;
        }
        let mut after = match &sample {
            Some(sample) => widened(listed(&found.is_exemplar), sample)?,
            None => nearest(&graph, preferences, &found.is_exemplar),
        };
        // This move to the medoids needs no search for the nearest exemplars.
        let mut moved = match peaks.is_some() && after.orphans().next().is_none() {
            true => pairs.medoids(&after, preferences)?,
            false => found.is_exemplar,
        };
        if sample.is_some() {
            // A sample may mislead, and the medoids mend most of that, so the round is judged after them.
            let standing = Standing::new(pairs, preferences, moved.clone(), LEAST_DEPTH)?;
            after = known.insert(standing).assignment.clone();
            if progress(&before, &after, peaks) < 0.0 {
                moved = before.is_exemplar();
            }
        }
        // Tables and the search round their values, which must not cost a later level what it was given.
        let exact = |flags: &[bool]| self.assign_all(pairs, preferences, flags.into());
        if level.number == 1 || progress(&exact(is_exemplar)?, &exact(&moved)?, None) >= 0.0 {
            *is_exemplar = moved;
        }
        Ok(progress(&before, &after, peaks).max(0.0))
    }

    fn round_graph(
        &self,
        course: &Course<'_>,
        is_exemplar: Vec<bool>,
        known: Option<Standing>,
        is_wide: bool,
        may_sample: bool,
        settings: Settings,
    ) -> Result<RoundGraph, Error> {
        let &Course { pairs, preferences, peaks, level, .. } = course;
        let Some((table, peaks)) = pairs.table().zip(peaks) else {
            let assignment = self.centre(course, is_exemplar, level.narrow_rounds)?;
            let graph = drawn::graph(pairs, &assignment, is_wide, level, settings.seed)?;
            return Ok(RoundGraph { graph, sample: None, before: assignment });
        };
        let mut breadth = Breadth::new(table, &is_exemplar, is_wide, level.tuning)?;
        if !may_sample {
            breadth.most_members = f64::INFINITY;
        }
        let (points, clusters) = (is_exemplar.len() as f64, listed(&is_exemplar).len());
        let most_members = breadth.most_listed_members(clusters, level.tuning);
        // The mean size of the clusters is a bound that needs no assignment.
        if is_wide && points <= most_members * clusters as f64 {
            let standing = Standing::new(pairs, preferences, is_exemplar.clone(), LEAST_DEPTH)?;
            let squares =
                sizes(&standing.assignment).into_iter().map(|size| f64::from(size).powi(2));
            if squares.sum::<f64>() <= most_members * points {
                let lists = course
                    .lists
                    .get_or_init(|| pairs.neighbours(level.tuning.list_width, level.tuning.recall));
                let lists = lists.as_ref().map_err(Error::clone)?;
                let graph = standing.graph()?.union(lists)?;
                return Ok(RoundGraph { graph, sample: None, before: standing.assignment });
            }
        }
        let is_same = |known: &Standing| {
            known.depth == breadth.ranks() && known.assignment.is_exemplar() == is_exemplar
        };
        let standing = match known.filter(is_same) {
            Some(standing) => standing,
            None => Standing::new(pairs, preferences, is_exemplar, breadth.ranks())?,
        };
        let round = Round::new(pairs, table, &standing, preferences, peaks, breadth, settings);
        let (graph, sample) = round.graph()?;
        Ok(RoundGraph { graph, sample, before: standing.assignment })
    }

    /// Alternates between assigning points and choosing medoids, while that pays.
    fn centre(
        &self,
        &Course { pairs, preferences, peaks, level, .. }: &Course<'_>,
        is_exemplar: Vec<bool>,
        budget: Budget,
    ) -> Result<Assignment, Error> {
        let mut assignment = self.assign_all(pairs, preferences, is_exemplar)?;
        loop {
            let medoids = pairs.medoids(&assignment, preferences)?;
            if medoids == assignment.is_exemplar() {
                return Ok(assignment);
            }
            let moved = self.assign_all(pairs, preferences, medoids)?;
            let gain = progress(&assignment, &moved, peaks);
            if !pays(budget, level.tuning.centring_work, gain) {
                return Ok(if gain > 0.0 { moved } else { assignment });
            }
            assignment = moved;
        }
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
    let candidates = ranks.iter().filter(|&&rank| rank == 0.0).count();
    pairs.roots().iter().for_each(|&root| ranks[root as usize] = 1.0);
    let few = candidates.isqrt().div_ceil(2).max(pairs.roots().len());
    best(ranks.len(), settings.clusters.unwrap_or(few), |i| {
        ranks[i] + uniform(!settings.seed, i as u64)
    })
}

/// The table's own proposal, if it has one that is better.
fn relaxed(
    pairs: &dyn AllPairs,
    preferences: &[f64],
    is_exemplar: Vec<bool>,
    seed: u64,
) -> Result<Vec<bool>, Error> {
    let Some(exemplars) =
        pairs.table().and_then(|table| table.relaxed(&listed(&is_exemplar), None, seed))
    else {
        return Ok(is_exemplar);
    };
    let proposal = marked(is_exemplar.len(), exemplars);
    let [old, new] =
        [is_exemplar, proposal].map(|flags| Standing::new(pairs, preferences, flags, 1));
    let (old, new) = (old?.assignment, new?.assignment);
    Ok(if progress(&old, &new, None) > 0.0 { new } else { old }.is_exemplar())
}
