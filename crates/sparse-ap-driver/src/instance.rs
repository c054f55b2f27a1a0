//! The default preset on a sparse graph: pass a few messages, and search from there.

use sparse_ap::assign::Assignment;
use sparse_ap::costs::{Costs, GraphShape};
use sparse_ap::exact::{MOST_EXACT_POINTS, exact_exemplars};
use sparse_ap::noise::mixed;
use sparse_ap::offers::Offers;
use sparse_ap::order::Renumbered;
use sparse_ap::search::{Goal, Pass, Search, Whole};
use sparse_ap::share::Ranks;
use sparse_ap::{InputOrder, NEVER, Similarities, check_length};

use crate::driver::Driver;
use crate::error::Error;
use crate::observer::{Stage, Trace};
use crate::snapshot::State;
use crate::strategy::{Aim, Schedule, StartFrom, descent, passes};

/// A graph, as it was given and as the solver sees it.
pub(crate) struct Instance<'a> {
    pub similarities: &'a Similarities,
    pub preferences: &'a [f64],
    pub costs: &'a Costs,
    pub opening_costs: Renumbered<f64>,
    pub shape: GraphShape,
    pub aim: Aim,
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
        let opening_costs = costs.opening_costs(preferences);
        Self {
            similarities,
            preferences,
            costs,
            aim,
            shape: costs.shape(ranks, &opening_costs),
            opening_costs,
        }
    }

    pub fn assign(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> Assignment {
        assign(ranks, self.similarities, self.preferences, &self.costs.order.restored(is_exemplar))
    }

    pub fn search(&self, goal: Goal) -> Search<'_> {
        Search { costs: self.costs, opening_costs: &self.opening_costs, goal, other: None }
    }

    pub fn whole(&self, ranks: &Ranks, goal: Goal) -> Result<Whole<'_>, Error> {
        Ok(Whole::new(ranks, self.search(goal), descent(self.shape, self.aim))?)
    }

    /// How many exemplars the whole graph has.
    pub fn count(&self, ranks: &Ranks, is_exemplar: &Renumbered<bool>) -> usize {
        self.costs.count(ranks, is_exemplar)
    }

    /// The nearest local optimum.
    pub fn descended(
        &self,
        ranks: &Ranks,
        mut is_exemplar: Renumbered<bool>,
    ) -> Result<Renumbered<bool>, Error> {
        self.search(Goal::AnyCount).run(
            ranks,
            &descent(self.shape, self.aim),
            &mut is_exemplar,
            0,
        )?;
        Ok(is_exemplar)
    }

    /// The optimum, if there are only a few points and a valid result has `count` exemplars.
    pub fn exact(
        &self,
        ranks: &Ranks,
        count: Option<usize>,
    ) -> Result<Option<Renumbered<bool>>, Error> {
        if self.shape.points > MOST_EXACT_POINTS {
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

/// Gives each point its best exemplar, and lets those that do better alone lead.
pub(crate) fn assign(
    ranks: &Ranks,
    similarities: &Similarities,
    preferences: &[f64],
    is_exemplar: &[bool],
) -> Assignment {
    let assignment =
        Assignment::nearest(similarities, preferences, is_exemplar, InputOrder::Forget);
    let alone = assignment.better_alone(preferences);
    assignment.repaired(ranks, similarities, preferences, &alone, InputOrder::Forget)
}

impl Driver<'_> {
    /// The best exemplars that the effort finds.
    pub fn solve(&mut self, instance: &Instance<'_>) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        let (start_from, start) = match self.resumed_search(instance)? {
            Some((done, start)) => (StartFrom::Passes(done), start),
            None => (
                StartFrom::Messages,
                self.propose(instance, |is_exemplar| Ok(instance.assign(ranks, is_exemplar)))?,
            ),
        };
        self.search(instance, start_from, start, None)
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

    /// The exemplars that message passing proposes. `assign` makes a valid result of any, for a trace.
    pub fn propose(
        &mut self,
        instance: &Instance<'_>,
        assign: impl Fn(&Renumbered<bool>) -> Result<Assignment, Error>,
    ) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        let (settings, schedule) =
            (self.settings, Schedule::new(instance.shape, instance.aim, self.settings));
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
            let trace = trace.map(|assignment| match Trace::of(ranks, share, assignment) {
                trace if settings.forbids && trace.scores.expref <= NEVER => Trace::INVALID,
                trace => trace,
            });
            let place = [
                self.tally.iterations,
                if self.tally.converged { self.tally.iterations } else { schedule.limit },
            ];
            self.report_state(Stage::Passing, place, trace, || Ok(State::Passing(offers.state())))?;
        }
        let proposal = offers.exemplars();

        self.tally.repaired = instance.costs.orphans(ranks, &proposal);
        Ok(proposal)
    }

    /// Improves `best`, and takes the better parts of some `other` exemplars.
    pub fn search(
        &mut self,
        instance: &Instance<'_>,
        start_from: StartFrom,
        mut best: Renumbered<bool>,
        mut other: Option<&Renumbered<bool>>,
    ) -> Result<Renumbered<bool>, Error> {
        let ranks = self.ranks;
        if instance.aim != Aim::Cover
            && let Some(optimum) = instance.exact(ranks, None)?
        {
            return Ok(optimum);
        }
        self.run_passes(instance, start_from, &mut best, |best, pass, seed| {
            Ok(Search { other: other.take(), ..instance.search(Goal::AnyCount) }
                .run(ranks, pass, best, seed)?)
        })?;
        Ok(best)
    }

    /// Calls `improve` for each pass that is still to do.
    pub fn run_passes(
        &mut self,
        instance: &Instance<'_>,
        start_from: StartFrom,
        best: &mut Renumbered<bool>,
        mut improve: impl FnMut(&mut Renumbered<bool>, &Pass, u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let steps = passes(instance.shape, self.settings.effort, instance.aim, start_from);
        let done = if let StartFrom::Passes(done) = start_from { done } else { 0 };
        for (passes, step) in (1..).zip(&steps).skip(done) {
            improve(best, step, mixed(self.settings.seed, passes as u64))?;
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
