//! Follows a run for the job: keeps what each iteration gave, and saves checkpoints.

use std::ops::ControlFlow;

use sparse_ap::share::Ranks;
use sparse_ap::{Cancel, Scores};
use sparse_ap_driver::{Observer, Snapshot, Stage, Step};

use crate::checkpoints::Saver;
use crate::error::Error;

pub(crate) struct Recorder<'a> {
    /// The run's own, since the driver calls its observer in all processes alike.
    pub ranks: Ranks,
    /// Shows progress, and may cancel.
    pub front: &'a mut dyn Observer,
    /// The scores of each iteration, if they are wanted.
    pub history: Option<Vec<Scores>>,
    /// The assignment of each iteration, if it is wanted.
    pub assignments: Option<Vec<Vec<u32>>>,
    pub saver: Option<Saver<'a>>,
    /// The state to go on from.
    pub resumed: Option<Snapshot>,
    /// Why the recorder ended the run.
    pub failure: Option<Error>,
}

impl Observer for Recorder<'_> {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        let Step { stage, number, limit, trace, snapshot } = step;
        if let (Some(history), Some(trace)) = (&mut self.history, &trace) {
            history.push(trace.scores);
        }
        if let (Some(assignments), Some(trace)) = (&mut self.assignments, trace) {
            assignments.push(trace.assignment);
        }
        if let (Some(saver), Some(snapshot)) = (&mut self.saver, snapshot) {
            let history = self.history.as_deref().unwrap_or_default();
            // A long step may follow, which an interrupt cuts short. A search also has little to save.
            let is_urgent = number == limit || matches!(stage, Stage::Searching | Stage::Growing);
            if let Err(error) = saver.offer(&self.ranks, || Ok(snapshot()?), history, is_urgent) {
                self.failure = Some(error);
                return ControlFlow::Break(());
            }
        }
        self.front.observe(Step { stage, number, limit, trace: None, snapshot: None })
    }

    fn cancel(&self) -> Cancel {
        self.front.cancel()
    }

    fn wants_traces(&self) -> bool {
        self.history.is_some()
    }

    fn resume(&mut self) -> Option<Snapshot> {
        self.resumed.take()
    }
}
