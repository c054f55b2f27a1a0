//! The progress bar.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sparse_ap_driver::{Cancel, Observer, Stage, Step};

/// It leaves the screen when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    stage: Option<Stage>,
}

impl Progress {
    pub fn new(is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(1) };
        let style = ProgressStyle::with_template("{msg:17} {bar:30} {pos}/{len} {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { bar: bar.with_style(style).with_finish(ProgressFinish::AndClear), stage: None }
    }
}

impl Observer for Progress {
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
        ControlFlow::Continue(())
    }

    fn cancel(&self) -> Cancel {
        crate::signals::cancel()
    }
}
