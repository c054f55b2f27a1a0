//! Follows a run for the job: keeps what each iteration gave, and saves checkpoints.

use std::ops::ControlFlow;

use sparse_ap::{Cancel, Scores};
use sparse_ap_driver::{Observer, Snapshot, Step};

use crate::checkpoints::Saver;
use crate::error::{Error, Result};

pub(crate) struct Recorder<'a> {
    /// Shows progress, and may cancel.
    pub front: &'a mut dyn Observer,
    /// The scores of each iteration, if they are wanted.
    pub history: Option<Vec<Scores>>,
    /// The assignment of each iteration, if it is wanted.
    pub assignments: Option<Vec<Vec<u32>>>,
    pub saver: Option<Saver<'a>>,
    /// Why this ended the run.
    pub failure: Option<Error>,
}

impl Recorder<'_> {
    fn go_on<T>(&mut self, result: Result<T>) -> ControlFlow<(), T> {
        match result {
            Ok(value) => ControlFlow::Continue(value),
            Err(error) => {
                self.failure = Some(error);
                ControlFlow::Break(())
            }
        }
    }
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
            let saved = saver.all_offer(
                &snapshot,
                self.history.as_deref().unwrap_or_default(),
                number == limit,
            );
            self.go_on(saved)?;
        }
        self.front.observe(Step { stage, number, limit, trace: None, snapshot: None })
    }

    fn cancel(&self) -> Cancel {
        self.front.cancel()
    }

    fn wants_traces(&self) -> bool {
        self.history.is_some()
    }

    fn restore(&mut self, snapshot: Snapshot<'_>) -> ControlFlow<(), bool> {
        let restored = self.saver.as_mut().map_or(Ok(false), |saver| saver.all_restore(snapshot));
        self.go_on(restored)
    }
}
