//! Hands a graph's file to the module for its format.

use std::path::Path;

use super::{market, neighbours, sap, table_graph, variables}; // keep
use crate::error::Result;
use crate::formats::listing::{GraphOptions, Listing};
use crate::tables::content::Content;

/// Reads a graph. The path `-` is standard input.
pub fn read_graph(path: &Path, options: &GraphOptions) -> Result<Listing> {
    let read = || match (Content::open(path, &options.text)?, &options.neighbour_values) {
        (content, Some(values)) => neighbours::from_files(content, values, options),
        (Content::Table(table), _) => table_graph::read(table, 1, options),
        (Content::Arrays(workspace), _) => variables::read(workspace, options),
        (Content::MatrixMarket(chunks, len), _) => market::read(chunks, len, options),
        (Content::Sap(source), _) => sap::read(source, options),
    };
    read().map_err(|error| error.in_file(path))
}
