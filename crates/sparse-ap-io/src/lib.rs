//! The files of sparse-ap, and the names by which users know their points.
//!
//! [`read_graph`] and [`read_features`] take any supported format, and say in [`Note`]s what they
//! decided on the way. They change no value: `sparse-ap-job` does. Tables are written as
//! a [`Sheet`] to an [`Output`], which takes its name only when it is whole.
//!
//! The modules are layers, each of which uses only those before it: `bytes`, `ids`, `arrays`,
//! `tables`, `per_point` and `formats`.

#![deny(missing_docs)]
#![cfg_attr(not(feature = "parquet"), allow(dead_code, reason = "some parts serve only Parquet"))]

mod arrays;
mod bytes;
mod error;
mod formats;
mod ids;
mod note;
mod panics;
mod per_point;
mod setting;
mod tables;

pub use arrays::array::{Array, Entries, row_by_row};
pub use arrays::mat::MatWriter;
#[doc(hidden)]
pub use bytes::frame;
pub use bytes::output::{Output, Writer};
pub use error::{Error, ErrorKind, Result};
pub use formats::assignments::{Exemplars, read_assignment, read_choices, read_exemplars};
pub use formats::conditions::Condition;
pub use formats::details::{idx_of, write_details, write_details_idx, write_idx};
pub use formats::earlier::{EarlierLevel, EarlierResult, HeldResult};
pub use formats::feature_columns::Feature;
pub use formats::features::{FeatureOptions, FeatureTable, read_features};
pub use formats::fingerprints::holds_fingerprints;
pub use formats::graph::read_graph;
pub use formats::graph_options::{GraphOptions, Needs};
pub use formats::id_list::IdList;
pub use formats::listing::{Listing, NamedGraph};
pub use formats::members::{Members, write_members, write_members_on};
pub use formats::model::{ListedRow, Model, ModelRows};
pub use formats::neighbours::has_indices_second;
pub use formats::offers::{OfferTable, read_offers};
pub use formats::parts::{GraphPart, read_part};
pub use formats::selection::Selection;
pub use formats::trees::{write_linkage, write_newick};
pub use formats::triangle::expand_condensed;
pub use formats::write_graph::write_graph;
pub use ids::directory::Directory;
pub use ids::labels::Labels;
pub use ids::names::Names;
pub use ids::numbers::number_text;
pub use note::Note;
pub use panics::hide_caught_panics;
pub use per_point::kind::ValueKind;
pub use per_point::matching::{Matched, Missing};
pub use per_point::values::PerPoint;
pub use setting::{GraphFormat, Sense, Setting};
pub use tables::cells::Cells;
pub use tables::coordinates::place_columns;
pub use tables::data_frame::{DataFrame, Series};
pub use tables::levels::{MOST_LEVELS, StoredLevel, group_headings};
pub use tables::sheet::{Escape, Sheet};
pub use tables::text::sniff::TextOptions;
