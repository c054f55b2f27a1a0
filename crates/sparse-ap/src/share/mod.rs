//! The one seam between processes that each hold a part of a graph.
//!
//! A process *owns* some points, and holds their rows. The other points that those rows mention are
//! its *ghosts*, whose rows are empty. It numbers both kinds together from 0, in the order of their
//! *numbers* in the whole graph, so that its part is a graph like any other.
//!
//! Data keep only that layout, their [`Share`]. To exchange anything takes the [`Ranks`].

mod assemble;
mod bisection;
mod halo;
mod marks;
mod merged;
mod partition;
mod ranks;
mod route;
mod runs;
mod threads;

pub use assemble::Placement;
pub use halo::Share;
pub use marks::Marks;
pub use ranks::{Exchange, Ranks, Reduction};
pub use route::{Lists, Route};
pub use threads::on_threads;

pub use crate::rows::balanced_rows;
