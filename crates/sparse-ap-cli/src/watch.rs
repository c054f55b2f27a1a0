//! Follows a run: the progress bar, per-iteration scores and checkpoints.

use std::ops::ControlFlow;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sparse_ap_driver::{Observer, Scores, Snapshot, Stage, Step};

use crate::saver::Saver;

pub struct Watch {
    bar: ProgressBar,
    stage: Option<Stage>,
    /// The scores of each iteration, if they are wanted.
    pub history: Option<Vec<Scores>>,
    /// The assignment of each iteration, if it is wanted.
    pub assignments: Option<Vec<Vec<u32>>>,
    pub saver: Option<Saver>,
    /// Why the run was cancelled.
    failure: Option<anyhow::Error>,
}

impl Watch {
    pub fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(1) };
        let style = ProgressStyle::with_template("{msg:17} {bar:30} {pos}/{len} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, stage: None, history: None, assignments: None, saver: None, failure: None }
    }

    /// Ends the watch, and puts the reason for a cancellation in its place.
    pub fn finish<T>(&mut self, result: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        self.bar.finish_and_clear();
        self.failure.take().map_or_else(|| result.map_err(Into::into), Err)
    }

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

impl Observer for Watch {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        if self.stage.replace(step.stage) != Some(step.stage) {
            self.bar.set_length(step.limit as u64);
            self.bar.set_message(match step.stage {
                Stage::Passing => "passing messages",
                Stage::Searching => "searching",
                Stage::Growing => "choosing edges",
                Stage::Bounding => "bounding",
            });
        }
        self.bar.set_position(step.number as u64);
        if let Some(trace) = step.trace {
            self.history.iter_mut().for_each(|history| history.push(trace.scores));
            if let Some(assignments) = &mut self.assignments {
                assignments.push(trace.assignment);
            }
        }
        let history = self.history.as_deref().unwrap_or_default();
        let save = |(saver, snapshot): (&mut Saver, _)| {
            saver.offer(&snapshot, history, step.number == step.limit)
        };
        let saved = self.saver.as_mut().zip(step.snapshot).map_or(Ok(()), save);
        self.go_on(saved)
    }

    fn wants_traces(&self) -> bool {
        self.history.is_some()
    }

    fn restore(&mut self, snapshot: Snapshot<'_>) -> ControlFlow<(), bool> {
        let restored = self.saver.as_mut().map_or(Ok(false), |saver| saver.restore(snapshot));
        self.go_on(restored)
    }
}
