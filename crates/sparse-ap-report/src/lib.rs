//! Plots of sparse-ap's results as SVG and PNG, and a page that holds them. No system font is needed.

#![deny(missing_docs)]

mod figure;
mod page;
mod plots;

pub use figure::{Error, Figure};
pub use page::Page;
