//! Plots of sparse-ap's results as SVG and PNG, and a page to explore one. No system font is needed.
//!
//! A [`Clustered`] is a result with its names. A [`Figure`] shows one side of it, and a [`Page`] all.
//! Where points have no two coordinates of their own, the [`MapLayout`] of their neighbours gives a [`Map`].

#![deny(missing_docs)]

mod clustered;
mod colours;
mod curves;
mod dendrogram;
mod figure;
mod heatmap;
mod histograms;
mod layout;
mod numbers;
mod page;
mod panel;
mod scatter;

pub use clustered::{Classes, Clustered, Measure};
pub use figure::{Error, Figure};
pub use heatmap::SimilaritySource;
pub use layout::MapLayout;
pub use numbers::{counted, grouped, percent, readable, rounded};
pub use page::Page;
pub use scatter::Map;
