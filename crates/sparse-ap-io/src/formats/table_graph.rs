//! A table as a graph: a list of edges, or a full matrix.

use sparse_ap::Edges;

use crate::arrays::array::Entries;
use crate::error::Result;
use crate::formats::edge_list::read_edges;
use crate::formats::layout::{TableLayout, layout};
use crate::formats::listing::{GraphOptions, Listing};
use crate::formats::matrix::read_matrix;
use crate::note::Note;
use crate::tables::columns::Table;

/// `base` is the id of the first point, where ids are positions.
pub(crate) fn read(table: Box<dyn Table>, base: u32, options: &GraphOptions) -> Result<Listing> {
    let schema = table.schema();
    let mut notes = schema.notes();
    if schema.sampled == 0 {
        let names = options.positions(base).names(&[Vec::new()], options.needs.least_size)?;
        return Ok(Listing::new(
            Entries::Listed(Edges::default()),
            names,
            options.distances,
            vec![Note::NoEdges],
        ));
    }
    let mut listing = match layout(schema, options, &mut notes)? {
        TableLayout::Edges { ends, value, are_distances } => {
            read_edges(table, ends, value, are_distances, base, options)?
        }
        TableLayout::Matrix => read_matrix(table, base, options)?,
    };
    listing.notes.splice(1..1, notes);
    Ok(listing)
}
