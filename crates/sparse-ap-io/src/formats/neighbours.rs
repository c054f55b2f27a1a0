//! kNN lists as search libraries return them: an array of indices and one of distances.

use std::path::Path;

use sparse_ap::{Edges, neighbour_edges};

use crate::arrays::array::{Array, Entries};
use crate::error::{Result, fail};
use crate::formats::listing::{GraphOptions, Listing};
use crate::ids::names::Names;
use crate::note::Note;
use crate::tables::columns::drop_numbered_header;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};
use crate::tables::words;

pub(crate) const INDEX_NAMES: &[&str] =
    &["indices", "neighbors", "neighbours", "idx", "ind", "I", "labels"];
pub(crate) const DISTANCE_NAMES: &[&str] = &["distances", "distance", "dist", "dists", "D"];
pub(crate) const SIMILARITY_NAMES: &[&str] = &["similarities", "scores", "sims"];

pub(crate) fn from_files(
    indices: Content,
    values: &Path,
    options: &GraphOptions,
) -> Result<Listing> {
    let base = if let Content::Arrays(workspace) = &indices { workspace.base } else { 0 };
    let mut indices = read_array(indices, options.variable.as_deref(), INDEX_NAMES)?;
    let usual = if options.distances { DISTANCE_NAMES } else { SIMILARITY_NAMES };
    let read =
        Content::open(values, &options.text).and_then(|content| read_array(content, None, usual));
    let values = read.map_err(|error| error.in_file(values))?;
    drop_numbered_header(&mut indices.values, indices.columns, values.rows);
    indices.rows = indices.values.len() / indices.columns.max(1);
    from_arrays(&indices, &values, base, options.distances, options)
}

fn read_array(content: Content, chosen: Option<&str>, usual: &[&str]) -> Result<Array> {
    let table = content.into_table(chosen, usual)?;
    let schema = table.schema();
    let is_data =
        |&column: &usize| column > 0 || !schema.header(0).is_some_and(words::is_row_number);
    let numbers: Vec<_> = schema.used().into_iter().filter(is_data).collect();
    let columns = numbers.len();
    let read = table.read(&Request { numbers, allow: Allow::Anything, ..Request::default() })?;
    Ok(Array { rows: read.rows, columns, values: read.numbers })
}

/// `usual_base` is the first index in this kind of file, which counts if the indices do not tell.
pub(crate) fn from_arrays(
    indices: &Array,
    values: &Array,
    usual_base: u32,
    are_distances: bool,
    options: &GraphOptions,
) -> Result<Listing> {
    let (points, width) = (indices.rows, indices.columns);
    if (points, width) != (values.rows, values.columns) {
        fail!(
            "the indices are {points} x {width}, but their values are {} x {}",
            values.rows,
            values.columns
        );
    }
    let lists_itself = |base: usize| {
        let rows = indices.values.chunks(width.max(1)).enumerate();
        2 * rows.filter(|(i, row)| row.contains(&((i + base) as f64))).count() > points
    };
    let base = options.index_base.unwrap_or_else(|| {
        match (indices.values.contains(&0.0), indices.values.contains(&(points as f64))) {
            (true, false) => 0,
            (false, true) => 1,
            _ => (0..2).find(|&base| lists_itself(base as usize)).unwrap_or(usual_base),
        }
    });
    let edges: Edges = neighbour_edges(&indices.values, &values.values, width, base)?;
    let names = Names::Counted { first: base.into(), count: points };
    Ok(Listing::new(
        Entries::Listed(edges),
        names,
        are_distances,
        vec![Note::NeighbourLists { width, base }],
    ))
}
