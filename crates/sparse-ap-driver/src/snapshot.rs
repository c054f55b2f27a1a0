//! All that a run needs to go on from where it is. Every array is in the input's order.

use serde::{Deserialize, Serialize};
use sparse_ap::bound::RelaxationState;
use sparse_ap::messages::ClassicState;
use sparse_ap::offers::OffersState;

/// A run between two steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// What the run has counted so far.
    pub tally: Tally,
    /// Where the run stands.
    pub state: State,
}

/// What message passing has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The number of finished iterations.
    pub iterations: usize,
    /// For how many iterations in a row the exemplars have been the same.
    pub stable_iterations: usize,
    /// Whether message passing stopped by its rule, and not at its limit.
    pub converged: bool,
    /// The number of points that message passing left without an exemplar.
    pub repaired: usize,
}

/// The state of one stage.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// The MATLAB preset is passing messages.
    Classic(ClassicState),
    /// The default preset is passing messages.
    Passing(OffersState),
    /// The run is searching a graph.
    Searching {
        /// The number of finished search passes.
        passes: usize,
        /// The best exemplars so far.
        is_exemplar: Vec<bool>,
    },
    /// The run is choosing edges among all pairs.
    Growing {
        /// How far the rounds are.
        growth: Growth,
        /// The best exemplars so far.
        is_exemplar: Vec<bool>,
    },
    /// The run has searched a graph, and is working out a bound.
    Bounding {
        /// The number of passes that the search made.
        passes: usize,
        /// The exemplars that the search found.
        is_exemplar: Vec<bool>,
        /// The number of finished steps of the bound.
        steps: usize,
        /// The prices that those steps have reached.
        relaxation: RelaxationState,
    },
}

/// How far a run on all pairs is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// The number of finished rounds.
    pub rounds: usize,
    /// The level of effort: `None` while the rounds are narrow, and 0 before the first wide one. Earlier
    /// releases stored their number of wide rounds here, so it may exceed the effort.
    pub level: Option<usize>,
    /// The work that the level's budget has left, in wide rounds. Where gains fall steadily there is none, and
    /// this is the last wide round's gain.
    #[serde(default)]
    pub credit: f64,
    /// Whether the level needs no more rounds.
    pub is_settled: bool,
    /// How much higher than the given preferences are some that favour the wanted number of exemplars.
    pub raise: f64,
}
