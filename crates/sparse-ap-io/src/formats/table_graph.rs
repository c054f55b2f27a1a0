//! A table as a graph: a list of edges, or a matrix.

use crate::error::Result;
use crate::formats::edge_list::Lines;
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::edge_layout;
use crate::formats::listing::Listing;
use crate::formats::matrix::{read_condensed, read_matrix};
use crate::formats::site_table::read_rectangle;
use crate::note::Note;
use crate::setting::GraphFormat;
use crate::tables::reader::TableReader;

/// `base` is the id of the first point, where ids are positions.
pub(crate) fn read(
    table: Box<dyn TableReader>,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema();
    if schema.sampled == 0 {
        options.refuse_sites("empty")?;
        let names = options.positions(base).names(0, 0, options.needs.least_size)?;
        return Ok(Listing { names, notes: vec![Note::NoEdges], ..Listing::default() });
    }
    match edge_layout(schema, options)? {
        Some(layout) => Lines::read(table, layout, base, options, (0, 1))?.number(options),
        None if options.shape == Some(GraphFormat::Condensed) => {
            options.refuse_sites("a condensed matrix of one set")?;
            read_condensed(table, base, options)
        }
        None if options.is_bipartite => read_rectangle(table, base, options),
        None => read_matrix(table, base, options),
    }
}
