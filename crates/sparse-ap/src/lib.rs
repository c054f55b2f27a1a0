//! The mathematics of affinity propagation on sparse similarities, with no I/O.
//!
//! [`Similarities`] says which points may join which, and a [`Preference`] how readily each is an exemplar.
//! A [`Clustering`] is a valid result with its [`Scores`], and a [`Merger`] divides a graph
//! into groups. To cluster, use `sparse-ap-driver`, which runs the steps and re-exports these types.

#![deny(missing_docs)]

mod cancel;
mod clustering;
mod error;
mod merge;
mod paths;
mod preference;
mod ranking;
mod rows;
mod similarities;
mod squeeze;
mod tiers;
mod vectors;

// The steps, which are public only for the other crates of sparse-ap, and change freely.
#[doc(hidden)]
pub mod assign;
#[doc(hidden)]
pub mod backtrack;
#[doc(hidden)]
pub mod best;
#[doc(hidden)]
pub mod bound;
#[doc(hidden)]
pub mod budget;
#[doc(hidden)]
pub mod costs;
#[doc(hidden)]
pub mod coverage;
#[doc(hidden)]
pub mod exact;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod messages;
#[doc(hidden)]
pub mod noise;
#[doc(hidden)]
pub mod offers;
#[doc(hidden)]
pub mod order;
#[doc(hidden)]
pub mod quantile;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod sets;
#[doc(hidden)]
pub mod share;
#[doc(hidden)]
pub mod simd;
#[doc(hidden)]
pub mod sizes;
#[doc(hidden)]
pub mod tuning;

pub use assign::NO_EXEMPLAR;
pub use cancel::Cancel;
pub use clustering::{Clustering, Profile, Scores};
pub use error::Error;
#[doc(hidden)]
pub use error::check_length;
pub use merge::{GroupCount, Grouping, Hierarchy, Link, Merger};
pub use paths::{Length, Paths};
pub use preference::{NEVER, Preference};
pub use similarities::{
    Edges, InputOrder, MAX_POINTS, Similarities, neighbour_edges, rows_of_columns,
};
pub use sprs;
pub use vectors::{Vectors, set_bits};
