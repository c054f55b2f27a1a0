//! A table with a row for each edge.

use crate::arrays::array::Entries;
use crate::error::Result;
use crate::formats::graph_options::GraphOptions;
use crate::formats::layout::EdgeLayout;
use crate::formats::listing::Listing;
use crate::ids::interner::Interner;
use crate::ids::names::Names;
use crate::ids::positions::{Positions, end_of};
use crate::note::Note;
use crate::tables::columns::{ReadRows, TableReader};
use crate::tables::schema::Kind;

pub(crate) fn read_edges(
    table: Box<dyn TableReader>,
    mut layout: EdgeLayout,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let (mut read, positions) = read_keys(table, &mut layout, base, options, (0, 1))?;
    let names = match positions {
        Some(positions) => {
            positions.names(end_of(&read.ids), read.rows, options.needs.least_size)?
        }
        None => read.interner.number_points(&mut read.ids),
    };
    layout.notes.extend(read.skipped.notes(!options.conditions.is_empty()));
    Ok(listing(read, names, layout))
}

/// A `part` of the rows, with the keys of their ids, or with points if the ids are positions.
pub(crate) fn read_keys(
    table: Box<dyn TableReader>,
    layout: &mut EdgeLayout,
    base: u32,
    options: &GraphOptions,
    part: (usize, usize),
) -> Result<(ReadRows, Option<Positions>)> {
    let kinds = &table.schema().kinds;
    let are_integers = layout.ends.iter().all(|&column| kinds[column] == Kind::Integer);
    let are_positions = options.size.is_some()
        || options.index_base.is_some()
        || options.prefers_positions() && are_integers;
    let positions = are_positions.then(|| options.positions(base));
    let mut read = table.read_part(&layout.request(positions)?, part)?;
    if layout.is_bipartite && !are_positions {
        layout.notes.push(Note::Bipartite);
        tell_sets_apart(&mut read)?;
    }
    Ok((read, positions))
}

/// The edges that were `read` by a `layout`.
pub(crate) fn listing(read: ReadRows, names: Names, layout: EdgeLayout) -> Listing {
    let EdgeLayout { value, evidence, sense, is_directed, notes, .. } = layout;
    let entries = Entries::Listed(read.into_edges());
    let listing = Listing::new(entries, names, sense, notes);
    Listing {
        is_weighted: value.is_some(),
        is_directed,
        meets_conditions: true,
        evidence,
        ..listing
    }
}

/// Each column counts its own points, which are told apart as `L1` and `R1`.
fn tell_sets_apart(read: &mut ReadRows) -> Result<()> {
    let mut both = Interner::default();
    for (side, keys) in ["L", "R"].iter().zip(&mut read.ids) {
        for key in keys {
            *key = both.intern(format!("{side}{}", read.interner.spelling(*key)).as_bytes())?;
        }
    }
    read.interner = both;
    Ok(())
}
