//! The mathematics of affinity propagation on sparse similarities, with no I/O.
//!
//! To cluster, use `sparse-ap-driver`, which runs these steps and re-exports the types it needs.

mod assign;
mod best;
pub mod bound;
mod clustering;
mod error;
mod gains;
mod groups;
mod hierarchy;
pub mod memory;
mod messages;
mod noise;
mod preference;
pub mod quantile;
mod rows;
pub mod search;
mod share;
mod similarities;

pub use assign::{Assignment, NO_EXEMPLAR};
pub use best::Best;
pub use clustering::{Clustering, Scores};
pub use error::Error;
pub use gains::Gains;
pub use groups::Groups;
pub use hierarchy::{Hierarchy, Link};
pub use messages::{Messages, Real};
pub use noise::uniform;
pub use preference::Preference;
pub use share::{Exchange, Numbers, Share, balanced_rows};
pub use similarities::{Edges, InputOrder, MAX_POINTS, Similarities, neighbour_edges};
pub use sprs;
