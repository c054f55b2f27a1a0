//! New points' similarities to earlier ones.

use std::path::Path;

use super::tables::{Layout, layout};
use super::{GraphOptions, allowed};
use crate::error::{Result, fail};
use crate::names::Names;
use crate::table::{Content, Request};

/// Reads `new old similarity` lines, or a matrix with a row for each new point and a column for each
/// exemplar. Gives the new points, and for each the best of `exemplars` and its similarity.
pub fn read_offers(
    path: &Path,
    options: &GraphOptions,
    exemplars: &Names,
) -> Result<(Names, Vec<(u32, f64)>)> {
    let read = || {
        let table =
            Content::open(path, &options.text)?.into_table(options.variable.as_deref(), &["s"])?;
        let (schema, find) = (table.schema(), exemplars.finder());
        let (ids, numbers, are_distances) = match layout(schema, options, &mut Vec::new())? {
            Layout::Edges { ends, value: Some(value), are_distances } => {
                (ends.into(), vec![value], are_distances)
            }
            Layout::Matrix if schema.used().len() == exemplars.len() => {
                (Vec::new(), schema.used(), options.distances)
            }
            _ => fail!(
                "expected `new old similarity` lines, or a matrix with a column for each of {} exemplars",
                exemplars.len()
            ),
        };
        let mut read = table.read(&Request {
            ids,
            numbers,
            allow: allowed(are_distances),
            positions: None,
        })?;
        let similarity = |value: f64| if are_distances { 0.0 - value } else { value };
        let (names, offers): (_, Vec<_>) = if read.ids.is_empty() {
            let offer = |(place, &value): (usize, &f64)| {
                (place / exemplars.len(), (place % exemplars.len()) as u32, similarity(value))
            };
            (
                Names::Counted { first: 1, count: read.rows },
                read.numbers.iter().enumerate().map(offer).collect(),
            )
        } else {
            // The new points are numbered among themselves, so their column is read in on its own.
            let (new, old) = (read.spellings(0), read.spellings(1));
            (read.ids, read.interner) = (vec![Vec::new()], Default::default());
            new.iter().try_for_each(|id| read.push_id(&Request::default(), 0, id.as_bytes()))?;
            let names = read.interner.number_points(&mut read.ids);
            let offer = |row: usize| {
                Some((read.ids[0][row] as usize, find(&old[row])?, similarity(read.numbers[row])))
            };
            (names, (0..old.len()).filter_map(offer).collect())
        };
        let mut choices = vec![(0, f64::NEG_INFINITY); names.len()];
        for (point, cluster, similarity) in offers {
            let best = &mut choices[point];
            if similarity > best.1 || similarity == best.1 && cluster < best.0 {
                *best = (cluster, similarity);
            }
        }
        match choices.iter().position(|choice| choice.1 == f64::NEG_INFINITY) {
            Some(point) => {
                fail!("point {:?} has no similarity to any exemplar", names.get(point as u32))
            }
            None => Ok((names, choices)),
        }
    };
    read().map_err(|error| error.in_file(path))
}
