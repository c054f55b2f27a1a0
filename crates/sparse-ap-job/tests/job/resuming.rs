//! Jobs on several ranks that are killed or interrupted, and go on from their checkpoints.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sparse_ap::Cancel;
use sparse_ap_driver::{Observer, Options, Stage, Step};
use sparse_ap_job::{Checkpoints, ErrorKind, Job};

use crate::ranks::{Files, rings, with, within};

/// Ends a run after one step of a stage, as a kill would.
struct Kill(Stage, usize);

impl Observer for Kill {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        let is_due = (step.stage, step.number) == (self.0, self.1);
        if is_due { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[test]
fn a_job_that_ends_at_any_stage_resumes_to_the_same_result_on_any_threads() {
    let certain = Options { certify: true, ..Options::with_preference(-7.0) };
    let counted = Options { clusters: Some(2000), ..Options::default() };
    let (small, large) = (rings(900, 5, |i| format!("p{i}")), rings(8500, 7, |i| i.to_string()));
    for (lines, job, stops) in [
        (
            &small,
            with(certain),
            &[(Stage::Passing, 5), (Stage::Searching, 1), (Stage::Bounding, 9)][..],
        ),
        (&large, with(counted), &[(Stage::Searching, 1)]),
        (&large, within(-4.0, true), &[(Stage::Passing, 14), (Stage::Searching, 2)]),
    ] {
        let files = Files::new(lines, 2);
        let expected = files.watched(&job, [3, 2], || ()).unwrap().outcome;
        for (place, &(stage, number)) in stops.iter().enumerate() {
            let path = files.folder.path().join(format!("state{place}"));
            let (interval, is_behind) = (Duration::ZERO, Arc::default());
            let mut checkpoints = Checkpoints { path, interval, resumes: true, is_behind };
            let first = Job { checkpoints: Some(checkpoints.clone()), ..job.clone() };
            let error = files.watched(&first, [3, 1], || Kill(stage, number)).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Interrupted);
            checkpoints.interval = Duration::MAX;
            let second = Job { checkpoints: Some(checkpoints), ..job.clone() };
            for ranks in [2, 4] {
                let error = files.shared(&second, ranks).unwrap_err();
                assert!(error.message.contains("on 3 ranks"), "{error}");
            }
            assert_eq!(files.shared(&second, 3).unwrap().outcome, expected, "{stage:?}");
        }
    }
}

/// Raises its flag at the first step of a stage, if it `is_asked`, and lists that stage's steps.
struct Interrupt<'a> {
    stage: Stage,
    is_asked: bool,
    cancel: Cancel,
    heard: &'a Mutex<Vec<(Stage, usize)>>,
}

impl Observer for Interrupt<'_> {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        if self.is_asked && step.stage == self.stage {
            self.heard.lock().unwrap().push((step.stage, step.number));
            self.cancel.request();
        }
        ControlFlow::Continue(())
    }

    fn cancel(&self) -> Cancel {
        self.cancel.clone()
    }
}

#[test]
fn an_interrupt_of_one_rank_loses_no_finished_step_and_saves_no_other() {
    let files = Files::new(&rings(900, 5, |i| i.to_string()), 2);
    let job = with(Options { certify: true, effort: 2, ..Options::with_preference(-7.0) });
    let expected = files.shared(&job, 3).unwrap().outcome;
    // A short step is finished and saved, while a pass is cut short and done again.
    for (stage, finished) in [(Stage::Passing, 2), (Stage::Searching, 1), (Stage::Bounding, 2)] {
        let (path, is_behind) = (files.folder.path().join(format!("{stage:?}")), Arc::default());
        let checkpoints = Checkpoints { path, interval: Duration::MAX, resumes: true, is_behind };
        let job = Job { checkpoints: Some(checkpoints), ..job.clone() };
        let interrupted = || {
            let (heard, is_free) = (Mutex::new(Vec::new()), AtomicBool::new(true));
            let observer = || {
                let is_asked = is_free.swap(false, Relaxed);
                Interrupt { stage, is_asked, cancel: Cancel::default(), heard: &heard }
            };
            let error = files.watched(&job, [3, 1], observer).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Interrupted);
            heard.into_inner().unwrap()
        };
        assert_eq!(interrupted().last(), Some(&(stage, finished)));
        assert_eq!(interrupted().first(), Some(&(stage, finished + 1)));
        assert_eq!(files.shared(&job, 3).unwrap().outcome, expected, "{stage:?}");
    }
}
