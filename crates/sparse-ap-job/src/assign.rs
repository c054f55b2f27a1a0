//! Gives new points to the exemplars of an earlier result.

use std::path::Path;

use sparse_ap::{Cancel, Edges};
use sparse_ap_io::{
    FeatureOptions, GraphOptions, Model, Names, Offers, read_exemplars, read_features, read_offers,
};
use sparse_ap_points::{Points, Space};

use crate::error::{Error, Result};

/// New points, and where they belong.
#[derive(Clone, Debug)]
pub struct Assigned {
    /// The new points.
    pub names: Names,
    /// In the order of their clusters.
    pub exemplars: Names,
    /// For each new point, its cluster and its similarity to that exemplar.
    pub choices: Vec<(u32, f64)>,
}

/// By the features in `path`, and a stored `model`.
pub fn assign_features(
    path: &Path,
    options: &FeatureOptions,
    model: &Path,
    cancel: &Cancel,
) -> Result<Assigned> {
    let Model { space, features, exemplars, .. } = Model::<Space>::read(model)?;
    let table = read_features(path, &FeatureOptions { like: features, ..options.clone() })?;
    let points = Points::in_space(table.values.values, table.values.columns, space.clone())
        .map_err(|error| Error::from(error).in_file(path))?;
    let (names, rows): (_, Vec<_>) =
        exemplars.into_iter().map(|exemplar| (exemplar.name, exemplar.point)).unzip();
    if rows.iter().any(|row| row.len() != space.dimensions) {
        return Err(Error::input("the model is corrupt").in_file(model));
    }
    let exemplars = Points::prepared(rows.concat(), space)
        .map_err(|error| Error::from(error).in_file(model))?;
    let choices = sparse_ap_points::assign(&points, &exemplars, cancel)?;
    Ok(Assigned { names: table.names, exemplars: Names::from_texts(names), choices })
}

/// By the similarities in `path`, and the table of a `result`.
pub fn assign_offers(path: &Path, options: &GraphOptions, result: &Path) -> Result<Assigned> {
    let exemplars = read_exemplars(result)?;
    let Offers { names, edges, are_distances } = read_offers(path, options, &exemplars)?;
    let lacking = |point| {
        Error::input(format!("point {:?} has no similarity to any exemplar", names.get(point)))
            .in_file(path)
    };
    let choices = (0..).zip(best_offers(names.len(), &edges, are_distances)?);
    let choices = choices
        .map(|(point, choice)| choice.ok_or_else(|| lacking(point)))
        .collect::<Result<_>>()?;
    Ok(Assigned { names, exemplars, choices })
}

/// For each of `points` new points, the cluster of its best edge and that similarity. A tie goes
/// to the lowest cluster.
pub fn best_offers(
    points: usize,
    edges: &Edges,
    are_distances: bool,
) -> Result<Vec<Option<(u32, f64)>>> {
    let mut choices = vec![(0, f64::NEG_INFINITY); points];
    for ((&point, &cluster), &value) in edges.sources.iter().zip(&edges.targets).zip(&edges.values)
    {
        let similarity = if are_distances { 0.0 - value } else { value };
        let best = choices
            .get_mut(point as usize)
            .ok_or(sparse_ap::Error::PointOutOfRange { point: point as usize, points })?;
        if similarity.is_nan() {
            return Err(Error::input(format!(
                "new point {point} (counting from 0) has a value of NaN"
            )));
        } else if similarity > best.1 || similarity == best.1 && cluster < best.0 {
            *best = (cluster, similarity);
        }
    }
    Ok(choices.into_iter().map(|choice| (choice.1 > f64::NEG_INFINITY).then_some(choice)).collect())
}
