//! The one way in which a run talks to its caller: progress, traces, checkpoints and cancellation.

use std::ops::ControlFlow;

use sparse_ap::assign::Assignment;
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{Cancel, Scores};

use crate::error::Error;
use crate::snapshot::Snapshot;

/// What a run is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Passing messages. A step is an iteration.
    Passing,
    /// Improving the exemplars by local search.
    Searching,
    /// Choosing among all pairs which edges to look at.
    Growing,
    /// Working out an upper bound.
    Bounding,
}

/// The result as it stands after an iteration.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// Each point's exemplar. It is empty, and the scores are NaN, where a forbidden point would lead,
    /// and where MATLAB has NaN: without exemplars, or with an orphan.
    pub assignment: Vec<u32>,
    /// The scores of that assignment.
    pub scores: Scores,
}

impl Trace {
    pub(crate) const INVALID: Self = Self {
        assignment: Vec::new(),
        scores: Scores { netsim: f64::NAN, dpsim: f64::NAN, expref: f64::NAN },
    };

    pub(crate) fn of(ranks: &Ranks, share: &Share, assignment: Assignment) -> Self {
        Self { scores: assignment.scores(ranks, share), assignment: assignment.exemplars }
    }
}

/// A step that has just ended.
pub struct Step<'a> {
    /// What the step was part of.
    pub stage: Stage,
    /// The step's number in its stage, counted from 1.
    pub number: usize,
    /// The stage ends at this step, if not sooner.
    pub limit: usize,
    /// Given after each iteration, if the observer [wants it](Observer::wants_traces).
    pub trace: Option<Trace>,
    /// Given where a run can be resumed. Calling it copies the run's state.
    pub snapshot: Option<&'a dyn Fn() -> Result<Snapshot, Error>>,
}

/// Follows a run. Breaking from any method ends it with [`Error::Cancelled`].
pub trait Observer: Send {
    /// Called after each step.
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()>;

    /// A flag that ends the run at any time, also within a step. What it cuts short is never reported.
    fn cancel(&self) -> Cancel {
        Cancel::default()
    }

    /// A trace takes about as long as an iteration, and is not made unless this is true.
    fn wants_traces(&self) -> bool {
        false
    }

    /// A snapshot of a run with the same input and options, to go on from. It is asked for once.
    fn resume(&mut self) -> Option<Snapshot> {
        None
    }
}

/// Follows nothing.
impl Observer for () {
    fn observe(&mut self, _: Step<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Follows nothing, and ends the run once the flag is raised.
impl Observer for Cancel {
    fn observe(&mut self, _: Step<'_>) -> ControlFlow<()> {
        if self.is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn cancel(&self) -> Cancel {
        self.clone()
    }
}
