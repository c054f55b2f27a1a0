//! One run's settings, observer and counts, and the loop that passes messages.

use bytemuck::{Pod, Zeroable};

use sparse_ap::messages::{Messages, Real};

use crate::error::Error;
use crate::observer::{Observer, Snapshot, Stage, Step, Trace, or_cancelled};
use crate::options::{Settings, Stop};

/// What a run has counted so far. It is stored in checkpoints as it lies in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Counts {
    pub iterations: usize,
    /// 1 if message passing stopped by its rule and not at its limit.
    pub converged: usize,
    /// The points that message passing left without an exemplar.
    pub repaired: usize,
}

/// Where a stage stands. It is stored in checkpoints as it lies in memory.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Position {
    pub steps: usize,
    /// For how many steps nothing has changed.
    pub quiet_steps: usize,
    /// A figure that the stage keeps between steps.
    pub memo: f64,
}

pub(crate) struct Run<'a> {
    pub settings: Settings,
    pub observer: &'a mut dyn Observer,
    pub counts: Counts,
    /// The stage that alone may give snapshots, because it runs the others many times.
    pub outer_stage: Option<Stage>,
}

/// Judges the exemplars that message passing proposes.
pub(crate) trait Objective {
    fn trace(&self, is_exemplar: &[bool]) -> Trace;

    /// A cost, which only the rule [`Stop::Flat`] asks for.
    fn shortfall(&self, _is_exemplar: &[bool]) -> f64 {
        0.0
    }
}

impl<'a> Run<'a> {
    pub fn new(settings: Settings, observer: &'a mut dyn Observer) -> Self {
        Self { settings, observer, counts: Counts::default(), outer_stage: None }
    }

    /// Iterates until the stopping rule holds, and returns who counts as an exemplar.
    pub fn pass_messages<F: Real>(
        &mut self,
        messages: &mut Messages<F>,
        objective: &impl Objective,
    ) -> Result<Vec<bool>, Error> {
        let Settings { max_iterations, stop, damping, .. } = self.settings;
        let mut position = Position { memo: f64::INFINITY, ..Position::default() };
        self.counts.converged = 0;
        self.restore(Stage::Passing, &mut position, messages.state().into())?;
        let mut is_exemplar = messages.exemplars();
        while position.steps < max_iterations && self.counts.converged == 0 {
            messages.iterate(damping);
            position.steps += 1;
            self.counts.iterations += 1;
            let is_done = match stop {
                Stop::Stable(wanted) => {
                    let previous = std::mem::replace(&mut is_exemplar, messages.exemplars());
                    position.quiet_steps =
                        if previous == is_exemplar { position.quiet_steps + 1 } else { 1 };
                    position.quiet_steps >= wanted && is_exemplar.contains(&true)
                }
                Stop::Flat(share) if is_milestone(position.steps, damping) => {
                    is_exemplar = messages.exemplars();
                    let (shortfall, lowest) = (objective.shortfall(&is_exemplar), position.memo);
                    position.memo = lowest.min(shortfall);
                    let is_flat = (lowest * (1.0 - share)..=lowest * 1.05).contains(&shortfall)
                        && is_exemplar.contains(&true);
                    position.quiet_steps = if is_flat { position.quiet_steps + 1 } else { 0 };
                    position.quiet_steps == 2
                }
                Stop::Flat(_) => false,
            };
            self.counts.converged = is_done.into();
            let trace =
                self.observer.wants_traces().then(|| objective.trace(&messages.exemplars()));
            let limit = if is_done { position.steps } else { max_iterations };
            self.report(Stage::Passing, position, limit, trace, Some(messages.state().into()))?;
        }
        Ok(messages.exemplars())
    }

    /// Tells the observer about a step. With `arrays`, the run could be resumed from here.
    pub fn report(
        &mut self,
        stage: Stage,
        mut position: Position,
        limit: usize,
        trace: Option<Trace>,
        arrays: Option<Vec<&mut [u8]>>,
    ) -> Result<(), Error> {
        let number = position.steps;
        let arrays = arrays.filter(|_| self.is_resumable(stage));
        let snapshot =
            arrays.map(|arrays| snapshot(stage, &mut self.counts, &mut position, arrays));
        or_cancelled(self.observer.observe(Step { stage, number, limit, trace, snapshot }))
    }

    /// As [`report`](Self::report), for a stage whose whole state is a set of exemplars.
    pub fn report_exemplars(
        &mut self,
        stage: Stage,
        position: Position,
        limit: usize,
        is_exemplar: &[bool],
    ) -> Result<(), Error> {
        let mut flags: Vec<_> = is_exemplar.iter().map(|&is| u8::from(is)).collect();
        self.report(stage, position, limit, None, Some(vec![&mut flags]))
    }

    pub fn restore_exemplars(
        &mut self,
        stage: Stage,
        points: usize,
    ) -> Result<Option<(Position, Vec<bool>)>, Error> {
        let (mut position, mut flags) = (Position::default(), vec![0; points]);
        let is_restored = self.restore(stage, &mut position, vec![&mut flags])?;
        Ok(is_restored.then(|| (position, flags.into_iter().map(|flag| flag != 0).collect())))
    }

    fn restore(
        &mut self,
        stage: Stage,
        position: &mut Position,
        arrays: Vec<&mut [u8]>,
    ) -> Result<bool, Error> {
        if !self.is_resumable(stage) {
            return Ok(false);
        }
        or_cancelled(self.observer.restore(snapshot(stage, &mut self.counts, position, arrays)))
    }

    fn is_resumable(&self, stage: Stage) -> bool {
        self.outer_stage.is_none_or(|outer| outer == stage)
    }
}

fn snapshot<'a>(
    stage: Stage,
    counts: &'a mut Counts,
    position: &'a mut Position,
    arrays: Vec<&'a mut [u8]>,
) -> Snapshot<'a> {
    let own = [bytemuck::bytes_of_mut(counts), bytemuck::bytes_of_mut(position)];
    Snapshot { stage, arrays: own.into_iter().chain(arrays).collect() }
}

/// The iterations at which the trend is read. Each is half again as late as the last, since slow
/// progress shows only over a long stretch. Messages change at a pace of `1 - damping`.
fn is_milestone(iteration: usize, damping: f64) -> bool {
    let mut milestones =
        std::iter::successors(Some((6.0 / (1.0 - damping)).round() as usize), |&at| {
            at.checked_add(at / 2)
        });
    milestones.find(|&at| at >= iteration) == Some(iteration)
}
