//! Affinity propagation on sparse similarities: fast, always valid, and MATLAB's answer on request.
//!
//! ```
//! use sparse_ap_driver::{Options, Similarities, cluster};
//!
//! let triples = [(0, 1, -1.0), (1, 0, -2.0), (2, 1, -1.0), (3, 4, -1.0), (4, 3, -3.0)];
//! let similarities = Similarities::from_triples(5, triples)?;
//! let outcome = cluster(&similarities, &Options::with_preference(-10.0))?;
//! assert_eq!(outcome.clustering.assignment(), [1, 1, 1, 4, 4]);
//! assert_eq!(outcome.clustering.scores().netsim, -23.0);
//! # Ok::<(), sparse_ap_driver::Error>(())
//! ```
//!
//! [`cluster`] takes a graph, and [`cluster_observed`] adds progress, per-iteration scores, checkpoints
//! and cancellation. Both call [`solve`], which takes any [`Problem`]: a graph, points or paths, with
//! weights or a threshold. [`sweep`] tries many preferences and [`covers`] many thresholds, [`Hierarchy`]
//! joins clusters into groups, and [`compare`] judges another tool's result. All of them use the current
//! rayon pool, and give the same result with any number of threads.

#![deny(missing_docs)]

mod all_pairs;
mod certify;
mod check;
mod classic;
mod compare;
mod count;
mod cover;
mod covering;
mod distinct;
mod driver;
mod error;
mod floor;
mod form;
mod instance;
mod most;
mod observer;
mod options;
mod outcome;
mod problem;
mod range;
mod restricted;
mod roles;
mod sizes;
mod snapshot;
mod solve;
mod strategy;
mod subject;
mod sweep;
mod tuning;
mod update;
mod weights;
mod within;

#[doc(hidden)]
pub use all_pairs::{AllPairs, Columns, Copies, PairsTuning, Table};
#[doc(hidden)]
pub use roles::CandidatePairs;
#[doc(hidden)]
pub use {covering::crowds::CrowdTuning, sizes::SizesTuning, tuning::Tuning};

pub use compare::{
    Comparison, Difference, Fault, Judge, Judged, Verdict, adjusted_rand_index, compare,
};
pub use covering::covers;
pub use error::Error;
pub use floor::{Floor, few_exemplars, fewest_clusters, is_near_floor};
pub use observer::{Observer, Stage, Step, Trace};
pub use options::{Options, Preset};
pub use outcome::{Coverage, Outcome, Proof};
pub use problem::Problem;
pub use range::{PreferenceRange, preference_range, preference_range_as};
pub use roles::Role;
pub use sizes::Sizes;
pub use snapshot::{Growth, Snapshot, State, Tally};
pub use solve::{cluster, cluster_observed, solve, solve_on};
pub use sparse_ap::{
    Cancel, Clustering, Edges, Hierarchy, InputOrder, NO_EXEMPLAR, Preference, Scores,
    Similarities, sprs,
};
pub use subject::{PairSource, RangeSearch, Subject, ThresholdGraph};
pub use sweep::{SweepPoint, spread_preferences, sweep};
pub use weights::Weights;
pub use within::Within;

#[cfg(test)]
mod tests {
    mod check;
}
