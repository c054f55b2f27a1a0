//! New points' similarities to earlier ones.

use std::path::Path;

use sparse_ap::Edges;

use crate::error::{Result, fail};
use crate::formats::layout::edge_layout;
use crate::formats::listing::GraphOptions;
use crate::ids::names::Names;
use crate::setting::Sense;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};

/// How well some exemplars would suit some new points.
#[derive(Clone, Debug)]
pub struct Offers {
    /// The new points.
    pub names: Names,
    /// From a new point to a cluster.
    pub edges: Edges,
    /// Whether smaller values are better.
    pub are_distances: bool,
}

/// Reads `new old similarity` lines, or a matrix with a row for each new point and a column for each
/// of `exemplars`. A list of ids gives all the new points.
pub fn read_offers(path: &Path, options: &GraphOptions, exemplars: &Names) -> Result<Offers> {
    let read = || -> Result<_> {
        // The list lacks the earlier points, so its lengths give no coverage.
        let (list, options) = (&options.ids, &GraphOptions { ids: None, ..options.clone() });
        let table =
            Content::open(path, &options.text)?.into_table(options.variable.as_deref(), &["s"])?;
        let (schema, find) = (table.schema(), exemplars.finder());
        let (request, sense) = match edge_layout(schema, options)? {
            Some(layout) if layout.value.is_some() => (layout.request(None)?, layout.sense),
            None if schema.used().len() == exemplars.len() => {
                options.refuse_conditions()?;
                let sense = options.sense.unwrap_or(Sense::Similarities);
                let allow = Allow::missing(sense);
                (Request { numbers: schema.used(), allow, ..Request::default() }, sense)
            }
            _ => fail!(
                "expected `new old similarity` lines, or a matrix with a column for each of {} exemplars",
                exemplars.len()
            ),
        };
        let mut read = table.read(&request)?;
        let (names, edges) = if read.ids.is_empty() {
            let offer = |(place, &value): (usize, &f64)| {
                ((place / exemplars.len()) as u32, (place % exemplars.len()) as u32, value)
            };
            let numbered = Ok(Names::Counted { first: 1, count: read.rows });
            (
                list.as_ref().map_or(numbered, |list| list.name_rows(read.rows))?,
                read.numbers.iter().enumerate().map(offer).collect(),
            )
        } else {
            // The new points are numbered among themselves, so their column is read in on its own.
            let (new, old) = (read.spellings(0), read.spellings(1));
            (read.ids, read.interner) = (vec![Vec::new()], Default::default());
            new.iter().try_for_each(|id| read.push_id(&Request::default(), 0, id.as_bytes()))?;
            let mut names = read.interner.number_points(&mut read.ids);
            if let Some(list) = list {
                names = list.renumber(&names, &mut read.ids[0])?;
            }
            let offer = |row: usize| Some((read.ids[0][row], find(&old[row])?, read.numbers[row]));
            (names, (0..old.len()).filter_map(offer).collect())
        };
        Ok(Offers { names, edges, are_distances: sense == Sense::Distances })
    };
    read().map_err(|error| error.in_file(path))
}
