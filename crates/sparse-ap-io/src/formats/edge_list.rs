//! A table with a row for each edge.

use sparse_ap::Edges;

use crate::arrays::array::Entries;
use crate::error::Result;
use crate::formats::listing::{GraphOptions, Listing};
use crate::note::Note;
use crate::tables::columns::Table;
use crate::tables::request::{Allow, Request};
use crate::tables::schema::Kind;

pub(crate) fn read_edges(
    table: Box<dyn Table>,
    ends: [usize; 2],
    value: Option<usize>,
    are_distances: bool,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema();
    let value = value.as_slice();
    let are_integers = ends.iter().all(|&column| schema.kinds[column] == Kind::Integer);
    let are_positions = options.size.is_some()
        || options.index_base.is_some()
        || options.needs.positions && are_integers;
    let positions = are_positions.then(|| options.positions(base));
    let described: Vec<_> =
        ends.iter().chain(value).map(|&column| schema.describe(column)).collect();
    let notes = vec![Note::EdgeList { columns: described }];
    let mut read = table.read(&Request {
        ids: ends.into(),
        numbers: value.into(),
        allow: Allow::missing(are_distances),
        positions,
    })?;
    let names = match positions {
        Some(positions) => positions.names(&read.ids, options.needs.least_size)?,
        None => read.interner.number_points(&mut read.ids),
    };
    let [sources, targets] = [0, 1].map(|end| std::mem::take(&mut read.ids[end]));
    let values = if value.is_empty() { vec![1.0; read.rows] } else { read.numbers };
    let listing = Listing::new(
        Entries::Listed(Edges { sources, targets, values }),
        names,
        are_distances,
        notes,
    );
    Ok(Listing { is_weighted: !value.is_empty(), is_directed: None, ..listing })
}
