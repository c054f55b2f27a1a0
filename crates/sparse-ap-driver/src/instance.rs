//! The default preset on a sparse graph: pass a few messages, and search from there.

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::exact::{exact_exemplars, is_exact};
use sparse_ap::noise::mixed;
use sparse_ap::offers::Offers;
use sparse_ap::order::Renumbered;
use sparse_ap::search::{Goal, Pass, Search, Whole};
use sparse_ap::share::Ranks;
use sparse_ap::{InputOrder, NEVER, NO_EXEMPLAR, Similarities, check_length};

use crate::driver::Driver;
use crate::error::Error;
use crate::observer::{Stage, Trace};
use crate::options::Settings;
use crate::snapshot::State;
use crate::strategy::{Aim, Strategy};

/// A graph, as it was given and as the solver sees it.
pub(crate) struct Instance<'a> {
    pub similarities: &'a Similarities,
    pub preferences: &'a [f64],
    pub costs: &'a Costs,
    pub opening_costs: Renumbered<f64>,
    pub strategy: Strategy,
    /// The priority of each point in a cover, or none.
    pub priorities: &'a [f64],
}

impl<'a> Instance<'a> {
    /// `costs` were made for these preferences, or for lower ones.
    pub fn new(
        ranks: &Ranks,
        similarities: &'a Similarities,
        costs: &'a Costs,
        preferences: &'a [f64],
        aim: Aim,
    ) -> Self {
        let opening_costs = costs.opening_costs(ranks, preferences);
        let shape = costs.shape(ranks, &opening_costs);
        let strategy = Strategy { shape, aim, tuning: costs.tuning, is_start: false };
        Self { similarities, preferences, costs, opening_costs, strategy, priorities: &[] }
    }

    /// The same graph and aim, at other `preferences`.
    pub fn at(&self, ranks: &Ranks, preferences: &'a [f64]) -> Self {
        Self::new(ranks, self.similarities, self.costs, preferences, self.strategy.aim)
    }

    pub fn assign(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> Assignment {
        assign(ranks, self.similarities, self.preferences, &self.costs.order.restored(is_exemplar))
    }

    pub fn search(&self, goal: Goal) -> Search<'_> {
        let (costs, opening_costs) = (self.costs, &self.opening_costs);
        Search { costs, opening_costs, goal, other: None, candidates: None }
    }

    pub fn whole(&self, ranks: &Ranks, goal: Goal) -> Result<Whole<'_>, Error> {
        Ok(Whole::new(ranks, self.search(goal), self.strategy.descent())?)
    }

    /// How many exemplars the whole graph has.
    pub fn count(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> usize {
        self.costs.count(ranks, is_exemplar)
    }

    /// Whether some exemplars are no worse than the `old` ones by the input's own values, which the costs round.
    pub fn is_no_worse(
        &self,
        ranks: &Ranks,
        new: &Renumbered<bool>,
        old: &Renumbered<bool>,
    ) -> bool {
        let [new, old] = [new, old].map(|flags| {
            nearest(self.similarities, self.preferences, &self.costs.order.restored(flags))
        });
        // What counts first comes first. Adding differences keeps equal terms from rounding the others away.
        let is_cover = self.strategy.aim == Aim::Cover;
        let merits = |of: &Assignment, i: usize| {
            let (leads, own) = (of.exemplars[i] == i as u32, of.similarities[i]);
            let is_left_out = own < self.preferences[i] && is_cover || !own.is_finite();
            let priority =
                self.priorities.get(i).filter(|_| leads).map_or(0.0, |&priority| priority);
            let is_last = priority == f64::NEG_INFINITY;
            [
                -f64::from(is_left_out),
                -f64::from(leads && is_cover),
                -f64::from(is_last),
                if is_last { 0.0 } else { priority },
                if is_left_out { 0.0 } else { own },
            ]
        };
        let mut gains = [0.0; 5];
        for i in self.similarities.share().own(self.preferences.len()) {
            let (new, old) = (merits(&new, i), merits(&old, i));
            gains = std::array::from_fn(|place| gains[place] + (new[place] - old[place]));
        }
        ranks.sums(gains) >= [0.0; 5]
    }

    /// The nearest local optimum.
    pub fn descended(
        &self,
        ranks: &Ranks,
        mut is_exemplar: Renumbered<bool>,
    ) -> Result<Renumbered<bool>, Error> {
        self.search(Goal::AnyCount).run(ranks, &self.strategy.descent(), &mut is_exemplar, 0)?;
        Ok(is_exemplar)
    }

    /// The optimum, if there are only a few points and a valid result has `count` exemplars.
    pub fn exact(
        &self,
        ranks: &Ranks,
        count: Option<usize>,
    ) -> Result<Option<Renumbered<bool>>, Error> {
        if !is_exact(self.strategy.shape.points, count) {
            return Ok(None);
        }
        let best = exact(ranks, self.similarities, self.preferences, count, false)?;
        Ok(best.map(|best| self.costs.order.renumbered(&best)))
    }
}

/// See [`exact_exemplars`]. Processes that share those few points each work on all of them.
pub(crate) fn exact(
    ranks: &Ranks,
    similarities: &Similarities,
    preferences: &[f64],
    count: Option<usize>,
    is_distinct: bool,
) -> Result<Option<Vec<bool>>, Error> {
    let share = similarities.share();
    let preferences = share.whole(ranks, preferences.len(), |i| preferences[i]);
    let best = exact_exemplars(&similarities.whole(ranks)?, &preferences, count, is_distinct);
    Ok(best.map(|best| share.picked(best)))
}

/// Gives each point its best exemplar. A tie goes to the lowest.
pub(crate) fn nearest(
    graph: &Similarities,
    preferences: &[f64],
    is_exemplar: &[bool],
) -> Assignment {
    Assignment::nearest(graph, preferences, is_exemplar, InputOrder::Forget)
}

/// Gives each point its best exemplar, and lets those that do better alone lead.
pub(crate) fn assign(
    ranks: &Ranks,
    similarities: &Similarities,
    preferences: &[f64],
    is_exemplar: &[bool],
) -> Assignment {
    let assignment = nearest(similarities, preferences, is_exemplar);
    let alone = assignment.better_alone(preferences);
    assignment.repaired(ranks, similarities, preferences, &alone, InputOrder::Forget)
}

/// The `assignment` as the user knows it: without a hub, whose members and the closed sites are unassigned.
fn of_input(mut assignment: Assignment, Settings { points, sites, .. }: Settings) -> Assignment {
    let Assignment { exemplars, similarities } = &mut assignment;
    exemplars.truncate(points);
    similarities.truncate(points);
    for (i, (k, similarity)) in exemplars.iter_mut().zip(similarities).enumerate() {
        if *k as usize == points || i >= points - sites && *k as usize != i {
            (*k, *similarity) = (NO_EXEMPLAR, f64::NAN);
        }
    }
    assignment
}

impl Driver<'_> {
    /// The best exemplars that the effort finds.
    pub fn solve(&mut self, instance: &Instance<'_>) -> Result<Renumbered<bool>, Error> {
        if let Some((done, start)) = self.resumed_search(instance)? {
            return self.search_beside(instance, done, start, None, None);
        }
        let offers = self.propose(instance, 1)?;
        let candidates = instance.strategy.least_support().map(|least| offers.supported(least));
        let start = offers.exemplars();
        drop(offers);
        self.search_beside(instance, 0, start, None, candidates)
    }

    /// The passes that a resumed search has done, and its exemplars.
    pub fn resumed_search(
        &mut self,
        instance: &Instance<'_>,
    ) -> Result<Option<(usize, Renumbered<bool>)>, Error> {
        let ranks = self.ranks;
        let Some(State::Searching { passes, mut is_exemplar }) =
            self.resumed(|state| matches!(state, State::Searching { .. }))
        else {
            return Ok(None);
        };
        check_length("stored exemplar flags", instance.costs.points(), is_exemplar.len())?;
        instance.similarities.share().complete(ranks, &mut is_exemplar);
        Ok(Some((passes, instance.costs.order.renumbered(&is_exemplar))))
    }

    /// The messages, once they propose exemplars for a `level` of effort.
    pub fn propose<'a>(
        &mut self,
        instance: &Instance<'a>,
        level: usize,
    ) -> Result<Offers<'a>, Error> {
        let ranks = self.ranks;
        self.propose_traced(instance, level, |is_exemplar| Ok(instance.assign(ranks, is_exemplar)))
    }

    /// As [`propose`](Self::propose), where `assign` makes a valid result of any exemplars, for a trace.
    pub fn propose_traced<'a>(
        &mut self,
        instance: &Instance<'a>,
        level: usize,
        assign: impl Fn(&Renumbered<bool>) -> Result<Assignment, Error>,
    ) -> Result<Offers<'a>, Error> {
        let ranks = self.ranks;
        let (settings, schedule) =
            (self.settings, instance.strategy.schedule(level, self.settings));
        let share = instance.similarities.share();
        let mut offers =
            Offers::new(ranks, instance.costs, &instance.opening_costs, settings.noise);
        if let Some(State::Passing(state)) =
            self.resumed(|state| matches!(state, State::Passing(_)))
        {
            offers.resume(&state)?;
        }
        while self.tally.iterations < schedule.limit && !self.tally.converged {
            let before = settings.convergence_iterations.map(|wanted| (offers.exemplars(), wanted));
            self.tally.iterations += 1;

            let changed = offers.sweep(ranks, schedule.pace(self.tally.iterations));
            self.tally.converged = match before {
                Some((before, wanted)) => {
                    self.is_stable(!ranks.any(before != offers.exemplars()), wanted)
                        && instance.count(ranks, &before) > 0
                }
                None => {
                    schedule.is_settled(self.tally.iterations, changed)
                        || settings.max_iterations.is_none()
                            && self.tally.iterations == schedule.limit
                }
            };
            let trace = self.wants_traces().then(|| assign(&offers.exemplars())).transpose()?;
            let trace = trace.map(|assignment| of_input(assignment, settings));
            let trace = trace.map(|assignment| match Trace::of(ranks, share, assignment) {
                trace if settings.forbids && trace.scores.expref <= NEVER => Trace::INVALID,
                trace => trace,
            });
            let place = self.iteration_of(schedule.limit);
            self.report_state(Stage::Passing, place, trace, || Ok(State::Passing(offers.state())))?;
        }
        self.tally.repaired = instance.costs.orphans(ranks, &offers.exemplars());
        Ok(offers)
    }

    /// A local optimum near what messages propose for a `level` of effort, whatever the user's rules for them.
    pub fn rough(
        &mut self,
        instance: &Instance<'_>,
        level: usize,
    ) -> Result<Renumbered<bool>, Error> {
        let (ranks, mut settings) = (self.ranks, self.settings.plain(1));
        settings.noise = settings.noise.map(|seed| seed.wrapping_add(level as u64 - 1));
        let proposal = self.aside(settings, |driver| driver.propose(instance, level))?.exemplars();
        instance.descended(ranks, proposal)
    }

    /// Improves the exemplars of a `start`.
    pub fn search(
        &mut self,
        instance: &Instance<'_>,
        start: Renumbered<bool>,
    ) -> Result<Renumbered<bool>, Error> {
        self.search_beside(instance, 0, start, None, None)
    }

    /// Improves `best`, on which so many passes are `done`. The next pass also takes the better parts of some
    /// `other` exemplars, and may have only some `candidates`.
    pub fn search_beside(
        &mut self,
        instance: &Instance<'_>,
        done: usize,
        mut best: Renumbered<bool>,
        mut other: Option<Renumbered<bool>>,
        mut candidates: Option<Renumbered<bool>>,
    ) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        if instance.strategy.aim != Aim::Cover
            && let Some(optimum) = instance.exact(ranks, None)?
        {
            return Ok(optimum);
        }
        self.run_passes(instance, done, &mut best, |best, proposal, pass, seed| {
            let mut other = proposal.or(other.take());
            // The borders of tiles stay as `best` has them, so that should be the better of the two.
            if let Some(other) =
                other.as_mut().filter(|other| instance.is_no_worse(ranks, other, best))
            {
                std::mem::swap(other, best);
            }
            let candidates = candidates.take();
            // So few candidates need not take turns.
            let batches = if candidates.is_some() { 1 } else { pass.batches };
            let search = Search {
                other: other.as_ref(),
                candidates: candidates.as_ref(),
                ..instance.search(Goal::AnyCount)
            };
            Ok(search.run(ranks, &Pass { batches, ..pass.clone() }, best, seed)?)
        })?;
        Ok(best)
    }

    /// Calls `improve` for each pass that is not `done`. A further level of effort begins with a proposal of
    /// slower messages.
    pub fn run_passes(
        &mut self,
        instance: &Instance<'_>,
        done: usize,
        best: &mut Renumbered<bool>,
        mut improve: impl FnMut(
            &mut Renumbered<bool>,
            Option<Renumbered<bool>>,
            &Pass,
            u64,
        ) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let steps = instance.strategy.passes(self.settings.effort);
        for (place, &(level, ref pass)) in steps.iter().enumerate().skip(done) {
            let (passes, old) = (place + 1, (level > 1).then(|| best.clone()));
            let is_new_level = level > 1 && steps[place - 1].0 < level;
            let proposal = is_new_level.then(|| self.rough(instance, level)).transpose()?;
            improve(best, proposal, pass, mixed(self.settings.seed, passes as u64))?;
            if let Some(old) = old.filter(|old| !instance.is_no_worse(self.ranks, best, old)) {
                *best = old;
            }
            let state = || {
                Ok(State::Searching { passes, is_exemplar: instance.costs.order.restored(best) })
            };
            self.report_state(Stage::Searching, [passes, steps.len()], None, state)?;
        }
        if self.settings.certify {
            self.searched = Some((steps.len(), instance.costs.order.restored(best)));
        }
        Ok(())
    }
}
