//! Plots of sparse-ap's results as SVG and PNG, and a page to explore one. No system font is needed.
//!
//! A [`Clustered`] is a result with its names. A [`Figure`] shows one side of it, and a [`Page`] all.
//! Where points have no two coordinates of their own, the [`MapLayout`] of their neighbours gives a [`Map`].

#![deny(missing_docs)]
#![cfg_attr(not(feature = "plots"), allow(dead_code, reason = "figures are made, but not drawn"))]

mod clustered;
mod colours;
mod curves;
mod dendrogram;
mod figure;
#[cfg(feature = "plots")]
mod files;
mod heatmap;
mod histograms;
mod layout;
mod map;
mod numbers;
mod page;
mod panel;
mod partition;
mod scatter;

pub use clustered::{Classes, Clustered, Level, Measure, Terms};
pub use figure::{Error, Figure};
pub use heatmap::SimilaritySource;
pub use layout::MapLayout;
pub use map::{Coordinate, Map};
pub use numbers::{counted, grouped, percent, readable, rounded};
pub use page::Page;
