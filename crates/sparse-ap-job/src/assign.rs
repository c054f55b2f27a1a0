//! Gives new points to the exemplars of an earlier result.

use std::path::Path;

use sparse_ap::{Cancel, Edges, Vectors};
use sparse_ap_io::{
    Exemplar, FeatureOptions, GraphOptions, Model, Names, OfferTable, read_exemplars,
    read_features, read_offers,
};
use sparse_ap_points::{Points, Space};

use crate::error::{Error, Result};
use crate::input::Input;
use crate::setting::Setting;

/// New points, and where they belong.
#[derive(Clone, Debug)]
pub struct Assigned {
    /// The new points.
    pub names: Names,
    /// In the order of their clusters.
    pub exemplars: Names,
    /// For each new point, its cluster and its similarity to that exemplar. `None` if no exemplar
    /// is within the threshold.
    pub choices: Vec<Option<(u32, f64)>>,
}

/// By the features in `path`, and a stored `model`. `within` is as for [`assign_points`].
pub fn assign_features(
    path: &Path,
    options: &FeatureOptions,
    model: &Path,
    within: Option<f64>,
    cancel: &Cancel,
) -> Result<Assigned> {
    let stored = Model::<Space>::read(model)?;
    let like = stored.features.clone();
    let (names, exemplars) = exemplars_of(stored).map_err(|error| error.in_file(model))?;
    let table = read_features(path, &FeatureOptions { like, ..options.clone() })?;
    let points = Points::in_space(table.values, table.dimensions, exemplars.space().clone())
        .map_err(|error| Error::from(error).in_file(path))?;
    let choices = assign_points(&points, &exemplars, within, cancel)?;
    Ok(Assigned { names: table.names, exemplars: names, choices })
}

pub(crate) fn exemplars_of(
    Model { space, exemplars, .. }: Model<Space>,
) -> Result<(Names, Points)> {
    let names = exemplars.iter().map(|exemplar| exemplar.name.clone()).collect();
    let rows =
        rows_of(exemplars, space.dimensions).ok_or_else(|| Error::input("the model is corrupt"))?;
    Ok((Names::from_texts(names), Points::prepared(rows, space)?))
}

/// `None` unless all are full rows of this `width`, or all are sparse.
fn rows_of(exemplars: Vec<Exemplar>, width: usize) -> Option<Vectors> {
    let is_sparse = exemplars.first()?.columns.is_some();
    let (mut offsets, mut all_columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for Exemplar { point, columns, .. } in exemplars {
        if columns.is_some() != is_sparse || point.len() != columns.as_ref().map_or(width, Vec::len)
        {
            return None;
        }
        all_columns.extend(columns.into_iter().flatten());
        values.extend(point);
        offsets.push(values.len());
    }
    Some(if is_sparse { Vectors::Sparse(offsets, all_columns, values) } else { values.into() })
}

impl Input {
    /// What [`assign_features`] needs to know of these `exemplars`. `None` for a graph.
    pub fn model(&self, exemplars: &[u32]) -> Option<Model<Space>> {
        let points = self.data.points()?;
        let exemplar = |&k: &u32| {
            let (columns, point) = match points.is_dense() {
                true => (None, points.row(k).into()),
                false => {
                    let (columns, values) = points.entries(k);
                    (Some(columns), values)
                }
            };
            Exemplar { name: self.names.get(k).into(), point, columns }
        };
        Some(Model::new(
            points.space().clone(),
            self.features.clone(),
            exemplars.iter().map(exemplar).collect(),
        ))
    }
}

/// For each of `points`, the row of its most similar exemplar and that similarity, unless it is
/// beyond the threshold `within`, which is in the metric's own unit.
pub fn assign_points(
    points: &Points,
    exemplars: &Points,
    within: Option<f64>,
    cancel: &Cancel,
) -> Result<Vec<Option<(u32, f64)>>> {
    let least = |threshold| points.space().metric.least_similarity(threshold);
    let least = within.map_or(Ok(f64::NEG_INFINITY), least)?;
    let choices = sparse_ap_points::assign(points, exemplars, cancel)?;
    Ok(choices.into_iter().map(|choice| (choice.1 >= least).then_some(choice)).collect())
}

/// By the similarities in `path`, and the table of a `result`. Without a threshold, every new
/// point must have a similarity to some exemplar.
pub fn assign_offers(
    path: &Path,
    options: &GraphOptions,
    result: &Path,
    within: Option<f64>,
) -> Result<Assigned> {
    let exemplars = read_exemplars(result)?;
    let OfferTable { names, edges, are_distances } = read_offers(path, options, &exemplars)?;
    let choices = best_offers(names.len(), &edges, are_distances, within)?;
    if let Some(point) = choices.iter().position(Option::is_none).filter(|_| within.is_none()) {
        let id = names.get(point as u32);
        let error = Error::input(format!("point {id:?} has no similarity to any exemplar"));
        return Err(error.in_file(path).advise("to leave such points unassigned", Setting::Within));
    }
    Ok(Assigned { names, exemplars: exemplars.names, choices })
}

/// For each of `points` new points, the cluster of its best edge and that similarity. A tie goes
/// to the lowest cluster. Only values of at least `within` count, or distances of at most that.
pub fn best_offers(
    points: usize,
    edges: &Edges,
    are_distances: bool,
    within: Option<f64>,
) -> Result<Vec<Option<(u32, f64)>>> {
    if within.is_some_and(f64::is_nan) {
        return Err(Error::usage("the threshold must be a number, but is NaN"));
    }
    let signed = |value: f64| if are_distances { 0.0 - value } else { value };
    let least = within.map_or(f64::MIN, signed).max(f64::MIN);
    let mut choices = vec![(0, f64::NEG_INFINITY); points];
    for ((&point, &cluster), &value) in edges.sources.iter().zip(&edges.targets).zip(&edges.values)
    {
        let similarity = signed(value);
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
    Ok(choices.into_iter().map(|choice| (choice.1 >= least).then_some(choice)).collect())
}
