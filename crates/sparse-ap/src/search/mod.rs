//! Local search on the costs.
//!
//! A pass cuts the graph into tiles of neighbouring clusters. Each tile is a small problem of its own
//! that stays in cache. There, a round perturbs the exemplars,
//! descends from the result, and keeps the parts of it that are better. So no step ever loses.

mod anneal;
mod components;
mod count;
mod descent;
mod distinct;
mod greedy;
mod guests;
mod pass;
mod perturbation;
mod recombine;
mod relaxation;
mod rounds;
mod solution;
mod spread;
mod tile;
mod tiling;
mod wave;
mod weighting;
mod whole;

pub use pass::{Pass, Search};
pub use perturbation::Perturbation;
pub(crate) use relaxation::{Relaxation, Strides};
pub use rounds::Rounds;
pub use tile::Goal;
pub(crate) use tile::Tile;
pub use whole::Whole;
