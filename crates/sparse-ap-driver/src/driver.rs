//! One run's settings and counts, and its talk with the observer.

use std::ops::ControlFlow;

use sparse_ap::bound::RelaxationState;
use sparse_ap::share::Ranks;

use crate::error::Error;
use crate::observer::{Observer, Stage, Step, Trace};
use crate::options::Settings;
use crate::snapshot::{Snapshot, State, Tally};

/// A run's context. Where processes share the graph, all of its methods are collective.
pub(crate) struct Driver<'a> {
    pub ranks: &'a Ranks,
    pub settings: Settings,
    pub tally: Tally,
    pub observer: &'a mut dyn Observer,
    /// The state to go on from, until its stage takes it.
    resumed: Option<State>,
    /// The passes and the result of the search that a bound follows, which its snapshots repeat.
    pub searched: Option<(usize, Vec<bool>)>,
    /// The steps and the state of a bound to go on from.
    pub resumed_bound: Option<(usize, RelaxationState)>,
}

/// What the observer hears of a run that is a step of another.
#[derive(Clone, Copy)]
pub(crate) enum Heard<'a> {
    /// Its iterations count as the outer run's.
    Iterations,
    /// The same for a run on a sample, with what turns its traces into those of all points.
    OfSample(&'a (dyn Fn(Trace) -> Option<Trace> + Sync)),
    /// It solves a problem that is not the user's.
    ProgressOnly,
}

impl<'a> Driver<'a> {
    /// Calls `work` with a run that the observer may cancel.
    pub fn run<T: Send>(
        ranks: &Ranks,
        settings: Settings,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut Driver<'_>) -> T + Send,
    ) -> T {
        let ranks = ranks.with_cancel(observer.cancel());
        // Handing work to the pool from inside it spares a wake-up in every iteration.
        rayon::scope(move |_| work(&mut Driver::new(&ranks, settings, observer)))
    }

    pub fn new(ranks: &'a Ranks, settings: Settings, observer: &'a mut dyn Observer) -> Self {
        let (tally, resumed) =
            observer.resume().map(|snapshot| (snapshot.tally, snapshot.state)).unzip();
        let (resumed, resumed_bound) = match resumed {
            Some(State::Bounding { passes, is_exemplar, steps, relaxation }) => {
                (Some(State::Searching { passes, is_exemplar }), Some((steps, relaxation)))
            }
            other => (other, None),
        };
        let tally = tally.unwrap_or_default();
        Self { ranks, settings, tally, observer, resumed, searched: None, resumed_bound }
    }

    /// Runs a step that gives no snapshots, and is repeated as a whole after resuming.
    pub fn inner<T>(
        &mut self,
        settings: Settings,
        heard: Heard<'_>,
        step: impl FnOnce(&mut Driver<'_>) -> T,
    ) -> T {
        let mut observer = Inner { outer: &mut *self.observer, heard };
        let mut driver = Driver::new(self.ranks, settings, &mut observer);
        let result = step(&mut driver);
        if !matches!(heard, Heard::ProgressOnly) {
            self.tally = driver.tally;
        }
        result
    }

    /// An [inner](Self::inner) step, of which the observer hears only the progress.
    pub fn aside<T>(&mut self, settings: Settings, step: impl FnOnce(&mut Driver<'_>) -> T) -> T {
        self.inner(settings, Heard::ProgressOnly, step)
    }

    /// The number of the last iteration, and that at which messages end under this `limit`.
    pub fn iteration_of(&self, limit: usize) -> [usize; 2] {
        [self.tally.iterations, if self.tally.converged { self.tally.iterations } else { limit }]
    }

    /// The state to go on from, if `is_wanted` says that it is this stage's.
    pub fn resumed(&mut self, is_wanted: impl Fn(&State) -> bool) -> Option<State> {
        self.resumed.take_if(|state| is_wanted(state))
    }

    /// Tells the observer that step `number` of at most `limit` has ended.
    pub fn report(&mut self, stage: Stage, number: usize, limit: usize) -> Result<(), Error> {
        let step = Step { stage, number, limit, trace: None, snapshot: None };
        tell(self.ranks, self.observer, step)
    }

    /// Reports a step after which the run could be resumed from its `state`.
    pub fn report_state(
        &mut self,
        stage: Stage,
        [number, limit]: [usize; 2],
        trace: Option<Trace>,
        state: impl Fn() -> Result<State, Error>,
    ) -> Result<(), Error> {
        let snapshot = || Ok(Snapshot { tally: self.tally, state: state()? });
        let step = Step { stage, number, limit, trace, snapshot: Some(&snapshot) };
        tell(self.ranks, self.observer, step)
    }

    pub fn wants_traces(&self) -> bool {
        self.observer.wants_traces()
    }

    /// Says whether the exemplars have now been the same for `wanted` iterations.
    pub fn is_stable(&mut self, is_unchanged: bool, wanted: usize) -> bool {
        self.tally.stable_iterations =
            if is_unchanged { self.tally.stable_iterations + 1 } else { 1 };
        self.tally.stable_iterations >= wanted
    }
}

/// Ends the run if it is cancelled, but only once the observer has had the chance to save the `step`.
fn tell(ranks: &Ranks, observer: &mut dyn Observer, step: Step<'_>) -> Result<(), Error> {
    let checked = ranks.check_cancel();
    observer.observe(step).continue_value().ok_or(Error::Cancelled)?;
    Ok(checked?)
}

struct Inner<'a> {
    outer: &'a mut dyn Observer,
    heard: Heard<'a>,
}

impl Observer for Inner<'_> {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        let trace = match self.heard {
            Heard::OfSample(widen) => step.trace.and_then(widen),
            _ => step.trace,
        };
        self.outer.observe(Step { snapshot: None, trace, ..step })
    }

    fn wants_traces(&self) -> bool {
        !matches!(self.heard, Heard::ProgressOnly) && self.outer.wants_traces()
    }
}
