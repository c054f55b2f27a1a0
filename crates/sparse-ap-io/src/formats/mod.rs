//! The top layer: what tables and arrays mean, with one module for each kind of file.

pub(crate) mod assignments;
pub(crate) mod checkpoint;
pub(crate) mod details;
pub(crate) mod edge_list;
pub(crate) mod features;
pub(crate) mod graph;
pub(crate) mod layout;
pub(crate) mod listing;
pub(crate) mod market;
pub(crate) mod matrix;
pub(crate) mod model;
pub(crate) mod neighbours;
pub(crate) mod offers;
pub(crate) mod parts;
pub(crate) mod preferences;
pub(crate) mod sap;
pub(crate) mod table_graph;
pub(crate) mod trees;
pub(crate) mod variables;
pub(crate) mod write_graph;
