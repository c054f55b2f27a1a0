//! Follows a run: the progress bar, per-iteration scores, checkpoints and Ctrl-C.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sparse_ap_driver::{Observer, Scores, Snapshot, Stage, Step};
use sparse_ap_io::{Checkpoint, Fingerprint, save_checkpoint};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Interrupted(PathBuf);

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "interrupted; {} is saved, so add --resume to go on", self.0.display())
    }
}

impl std::error::Error for Interrupted {}

struct Saver {
    path: PathBuf,
    fingerprint: Fingerprint,
    interval: Duration,
    last_saved: Option<Instant>,
    to_resume: Option<Checkpoint>,
}

pub struct Watch {
    bar: ProgressBar,
    stage: Option<Stage>,
    /// The scores of each iteration, if they are wanted.
    pub history: Option<Vec<Scores>>,
    /// The assignment of each iteration, if it is wanted.
    pub assignments: Option<Vec<Vec<u32>>>,
    saver: Option<Saver>,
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

    /// Saves checkpoints from now on, and says whether there was one to resume from.
    pub fn keep_checkpoints(
        &mut self,
        path: PathBuf,
        fingerprint: Fingerprint,
        interval: Duration,
        resumes: bool,
    ) -> Result<bool> {
        let mut to_resume = (resumes && path.exists())
            .then(|| Checkpoint::open(&path, &fingerprint))
            .transpose()?;
        if let (Some(checkpoint), Some(history)) = (&mut to_resume, &mut self.history) {
            *history = std::mem::take(&mut checkpoint.history);
        }
        // The first signal waits for a state that can be saved. A second one does not.
        ctrlc::set_handler(|| {
            if IS_INTERRUPTED.swap(true, SeqCst) {
                std::process::exit(130);
            }
        })?;
        let is_resuming = to_resume.is_some();
        self.saver = Some(Saver {
            path,
            fingerprint,
            interval,
            last_saved: is_resuming.then(Instant::now),
            to_resume,
        });
        Ok(is_resuming)
    }

    /// Ends the watch, and puts the reason for a cancellation in its place.
    pub fn finish<T>(&mut self, result: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        self.bar.finish_and_clear();
        self.failure.take().map_or_else(|| result.map_err(Into::into), Err)
    }

    fn save(&mut self, snapshot: &Snapshot<'_>, is_last: bool) -> Result<()> {
        let Some(saver) = &mut self.saver else { return Ok(()) };
        let is_interrupted = IS_INTERRUPTED.load(SeqCst);
        if is_interrupted
            || is_last
            || saver.last_saved.is_none_or(|last| last.elapsed() >= saver.interval)
        {
            save_checkpoint(
                &saver.path,
                &saver.fingerprint,
                self.history.as_deref().unwrap_or_default(),
                snapshot,
            )?;
            saver.last_saved = Some(Instant::now());
        }
        anyhow::ensure!(!is_interrupted, Interrupted(saver.path.clone()));
        Ok(())
    }

    fn go_on<T>(&mut self, result: Result<T>) -> ControlFlow<(), T> {
        result.map_or_else(
            |error| ControlFlow::Break(self.failure = Some(error)),
            ControlFlow::Continue,
        )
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
        let saved = step
            .snapshot
            .map_or(Ok(()), |snapshot| self.save(&snapshot, step.number == step.limit));
        self.go_on(saved)
    }

    fn wants_traces(&self) -> bool {
        self.history.is_some()
    }

    fn restore(&mut self, snapshot: Snapshot<'_>) -> ControlFlow<(), bool> {
        let checkpoint = self.saver.as_mut().and_then(|saver| {
            saver.to_resume.take_if(|checkpoint| checkpoint.stage == snapshot.stage)
        });
        let restored = checkpoint
            .map_or(Ok(false), |checkpoint| Ok(checkpoint.restore(snapshot).map(|()| true)?));
        self.go_on(restored)
    }
}
