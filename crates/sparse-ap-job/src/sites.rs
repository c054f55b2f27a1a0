//! What sites have of their own: a table of features, and opening costs.

use sparse_ap::{Edges, Vectors};
use sparse_ap_io::{FeatureTable, Note};
use sparse_ap_points::{Metric, Points, Space};

use crate::error::{Error, Result};
use crate::unusable::by_id;

/// Fails unless the `sites` can be compared with points of so many `dimensions`. They are checked
/// on their own, so that an error has a site's row in its own table.
pub(crate) fn check_sites(sites: &FeatureTable, dimensions: usize, metric: Metric) -> Result<()> {
    if sites.dimensions != dimensions {
        let found = sites.dimensions;
        return Err(Error::input(format!(
            "there are {found} features, but the points have {dimensions}"
        )));
    }
    let points = Points::from_vectors(sites.values.clone(), dimensions, metric, false);
    points.map(drop).map_err(|error| by_id(error, &sites.names, &sites.features))
}

/// Appends the `sites` to the points' `table`, and gives the space of both. The points alone set any scaling.
pub(crate) fn append_sites(
    table: &mut FeatureTable,
    sites: FeatureTable,
    metric: Metric,
    is_standardized: bool,
) -> Result<Space> {
    let FeatureTable { values, dimensions, names, features, texts, notes, .. } = table;
    let space = match is_standardized {
        true => {
            let points = Points::from_vectors(values.clone(), *dimensions, metric, true);
            points.map_err(|error| by_id(error, names, features))?.space().clone()
        }
        false => Space { metric, dimensions: *dimensions, scaling: None },
    };
    notes.extend(sites.notes.into_iter().filter(|note| !note.is_routine()));
    notes.push(Note::Sites { points: names.len(), sites: sites.names.len() });
    *values = stacked(std::mem::replace(values, Vec::new().into()), sites.values, *dimensions)?;
    if let Some(texts) = texts {
        texts.extend(sites.texts.unwrap_or_else(|| vec![String::new(); sites.names.len()]));
    }
    *names = names.clone().followed_by(sites.names);
    Ok(space)
}

/// The `upper` rows and then the `lower` ones, in a form that holds both.
fn stacked(upper: Vectors, lower: Vectors, width: usize) -> Result<Vectors> {
    fn joined<T>(mut upper: Vec<T>, lower: Vec<T>) -> Result<Vec<T>> {
        sparse_ap::memory::reserve(&mut upper, lower.len())?;
        upper.extend(lower);
        Ok(upper)
    }
    let (upper, lower) = match (upper, lower) {
        (Vectors::Doubles(a), Vectors::Doubles(b)) => return Ok(Vectors::Doubles(joined(a, b)?)),
        (Vectors::Singles(a), Vectors::Singles(b)) => return Ok(Vectors::Singles(joined(a, b)?)),
        (Vectors::Bytes(a), Vectors::Bytes(b)) => return Ok(Vectors::Bytes(joined(a, b)?)),
        (Vectors::Bits(a), Vectors::Bits(b)) => return Ok(Vectors::Bits(joined(a, b)?)),
        unlike => unlike,
    };
    let [above, below] = [&upper, &lower].map(|rows| rows.rows(width).unwrap_or(0));
    let visit = |entry: &mut dyn FnMut(usize, u32, f64)| {
        (0..above).for_each(|row| upper.visit(width, row, |column, x| entry(row, column, x)));
        (0..below)
            .for_each(|row| lower.visit(width, row, |column, x| entry(above + row, column, x)));
    };
    if matches!(upper, Vectors::Sparse(..) | Vectors::Bits(_)) {
        let mut entries = Edges::default();
        visit(&mut |row, column, value| entries.push(row as u32, column, value));
        return Ok(Vectors::from_entries(above + below, &entries)?);
    }
    let mut values = sparse_ap::memory::zeroed::<f64>((above + below) * width)?;
    visit(&mut |row, column, value| values[row * width + column as usize] += value);
    Ok(values.into())
}
