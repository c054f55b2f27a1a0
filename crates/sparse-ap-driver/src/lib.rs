//! Affinity propagation on sparse similarities: fast, always valid, and MATLAB's answer on request.
//!
//! Each example has six points on a line, in two bunches, and the negated distances between them.
//!
//! # Which points stand best for the rest?
//!
//! A preference says how readily a point leads. [`Options::clusters`] asks for a number instead.
//!
//! ```
//! use sparse_ap_driver::{Options, Similarities, cluster};
//!
//! let places = [0.0f64, 1.0, 2.0, 10.0, 11.0, 12.0];
//! let pairs = (0..6).flat_map(|i| (0..6).map(move |k| (i, k))).filter(|(i, k)| i != k);
//! let triples = pairs.map(|(i, k)| (i, k, -(places[i as usize] - places[k as usize]).abs()));
//! let similarities = Similarities::from_triples(6, triples)?;
//!
//! let outcome = cluster(&similarities, &Options::with_preference(-10.0))?;
//! assert_eq!(outcome.clustering.assignment(), [1, 1, 1, 4, 4, 4]);
//! assert_eq!(outcome.clustering.scores().netsim, -24.0);
//!
//! let two = Options { clusters: Some(2), ..Options::default() };
//! assert_eq!(cluster(&similarities, &two)?.clustering.exemplars(), [1, 4]);
//! # Ok::<(), sparse_ap_driver::Error>(())
//! ```
//!
//! # What does MATLAB's `apcluster` give?
//!
//! ```
//! use sparse_ap_driver::{Options, Preset, cluster};
//! # let places = [0.0f64, 1.0, 2.0, 10.0, 11.0, 12.0];
//! # let values = places.iter().flat_map(|a| places.map(|b| -(a - b).abs())).collect();
//! # let similarities = sparse_ap_driver::Similarities::from_dense(6, values)?;
//!
//! let options = Options { preset: Preset::Matlab, noise: false, ..Options::with_preference(-10.0) };
//! assert_eq!(cluster(&similarities, &options)?.clustering.exemplars(), [1, 4]);
//! # Ok::<(), sparse_ap_driver::Error>(())
//! ```
//!
//! # What is the smallest set that leaves nothing out?
//!
//! Here every point must lie within a distance of 1 of its exemplar.
//!
//! ```
//! use sparse_ap_driver::{Options, Problem, Subject, Within, solve};
//! # let places = [0.0f64, 1.0, 2.0, 10.0, 11.0, 12.0];
//! # let values = places.iter().flat_map(|a| places.map(|b| -(a - b).abs())).collect();
//! # let similarities = sparse_ap_driver::Similarities::from_dense(6, values)?;
//!
//! let (within, options) = (Within::new(-1.0), Options::default());
//! let problem = Problem::new(Subject::Graph(&similarities), None, Some(&within), &options)?;
//! assert_eq!(solve(&problem, &options, &mut ())?.clustering.exemplars(), [1, 4]);
//! # Ok::<(), sparse_ap_driver::Error>(())
//! ```
//!
//! # What groups are there?
//!
//! Groups may have any shape, and need no exemplars.
//!
//! ```
//! use sparse_ap_driver::{Cancel, GroupCount, Merger};
//! # let places = [0.0f64, 1.0, 2.0, 10.0, 11.0, 12.0];
//! # let values = places.iter().flat_map(|a| places.map(|b| -(a - b).abs())).collect();
//! # let similarities = sparse_ap_driver::Similarities::from_dense(6, values)?;
//!
//! let two = GroupCount::Given(std::num::NonZero::new(2).unwrap());
//! let groups = Merger::new(&similarities)?.groups(two, &Cancel::default())?;
//! assert_eq!(groups.labels(), [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), sparse_ap_driver::Error>(())
//! ```
//!
//! # The rest
//!
//! [`cluster`] takes a graph, and [`cluster_observed`] adds progress, per-iteration scores, checkpoints
//! and cancellation. Both call [`solve`], which takes any [`Problem`]: a graph, points or [`Paths`], with
//! weights or a threshold. [`sweep`] tries many preferences and [`covers`] many thresholds, [`Hierarchy`]
//! joins clusters into groups, and [`compare`] judges another tool's result. All of them use the current
//! rayon pool, and give the same result with any number of threads.

#![deny(missing_docs)]

mod all_pairs;
mod certify;
mod check;
mod classic;
mod compare;
mod copy_scores;
mod count;
mod cover;
mod covering;
mod distinct;
mod driver;
mod error;
mod flags;
mod floor;
mod form;
mod instance;
mod most;
mod observer;
mod options;
mod outcome;
mod paths;
mod preferences;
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
pub use preferences::CandidatePairs;
#[doc(hidden)]
pub use {covering::crowds::CrowdTuning, sizes::SizesTuning, tuning::Tuning};

pub use compare::{
    Comparison, Difference, Fault, Judge, Judged, Verdict, adjusted_rand_index, compare,
};
pub use copy_scores::CopyScores;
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
    Cancel, Clustering, Edges, GroupCount, Grouping, Hierarchy, InputOrder, Length, Merger,
    NO_EXEMPLAR, Paths, Preference, Scores, Similarities, sprs,
};
pub use subject::{PairSource, RangeSearch, Subject, ThresholdGraph};
pub use sweep::{SweepPoint, spread_preferences, sweep};
pub use weights::Weights;
pub use within::Within;

#[cfg(test)]
mod tests {
    mod check;
}
