//! The files of sparse-ap, and the names by which users know their points.
//!
//! [`read_graph`] and [`read_features`] take any supported format, and say what they decided on the
//! way. Tables are written as a [`Sheet`] to an [`Output`], which takes its name only when it is whole.

mod arrays;
mod assignments;
mod checkpoint;
mod details;
mod error;
mod features;
mod graph;
mod ids;
mod interner;
mod model;
mod names;
mod output;
mod preferences;
mod sap;
mod sheet;
mod source;
mod stored;
mod table;
mod text;
mod trees;

pub use arrays::Array;
pub use arrays::mat::MatWriter;
pub use assignments::{read_assignment, read_exemplars};
pub use checkpoint::{Checkpoint, Fingerprint, save_checkpoint};
pub use details::{write_details, write_details_idx};
pub use error::{Error, Result};
pub use features::{Feature, FeatureOptions, FeatureTable, read_features};
pub use graph::{
    Entries, Graph, GraphOptions, Part, Shape, read_graph, read_offers, read_part, write_graph,
};
pub use ids::check_size;
pub use model::{Exemplar, Model};
pub use names::Names;
pub use output::Output;
pub use preferences::PreferenceFile;
pub use sheet::{Cells, Escape, Sheet, number_text};
pub use text::TextOptions;
pub use trees::write_hierarchy;
