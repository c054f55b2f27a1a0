//! Arrays as the job layer's input.

use pyo3::prelude::*;
use sparse_ap::Edges;
use sparse_ap_io::{Array, Entries, Sense};
use sparse_ap_job::{Input, NeighbourGraph, PointOptions, Purpose};
use sparse_ap_points::Links;

use crate::convert::{Features, GivenOptions, Indices, Reals};
use crate::data::Data;
use crate::pool::run;
use crate::words::{exception, value_error};

/// What Python knows about a graph besides its arrays.
#[derive(FromPyObject)]
pub struct GraphReading<'py> {
    /// `None` leaves it to the values of neighbour lists.
    distances: Option<bool>,
    directed: Option<bool>,
    /// Of the job that it is read for, or `None` for a cover.
    options: Option<GivenOptions<'py>>,
    threads: usize,
}

impl GraphReading<'_> {
    fn purpose(&mut self) -> PyResult<Purpose> {
        let job = self.options.take().map(GivenOptions::job).transpose()?;
        Ok(job.map_or(Purpose::Covering, |job| job.purpose()))
    }

    fn read(mut self, py: Python<'_>, entries: Entries, points: usize) -> PyResult<Data> {
        let (purpose, Self { distances, directed, threads, .. }) = (self.purpose()?, self);
        run(py, threads, move |_| {
            Input::from_entries(entries, points, distances == Some(true), directed, purpose)
        })
        .map(Data::from)
    }
}

#[pyfunction]
pub fn read_rows(
    py: Python<'_>,
    offsets: Vec<usize>,
    columns: Indices<'_>,
    values: Reals<'_>,
    reading: GraphReading<'_>,
) -> PyResult<Data> {
    let (points, threads) = (offsets.len().saturating_sub(1), reading.threads);
    reading.read(
        py,
        Entries::Rows(offsets, columns.to_points(threads)?, values.to_vec(threads)?),
        points,
    )
}

#[pyfunction]
pub fn read_edges(
    py: Python<'_>,
    points: usize,
    sources: Indices<'_>,
    targets: Indices<'_>,
    values: Reals<'_>,
    reading: GraphReading<'_>,
) -> PyResult<Data> {
    let edges = edges(&sources, &targets, &values, reading.threads)?;
    reading.read(py, Entries::Listed(edges), points)
}

fn edges(
    sources: &Indices<'_>,
    targets: &Indices<'_>,
    values: &Reals<'_>,
    threads: usize,
) -> PyResult<Edges> {
    Ok(Edges {
        sources: sources.to_points(threads)?,
        targets: targets.to_points(threads)?,
        values: values.to_vec(threads)?,
    })
}

#[pyfunction]
pub fn read_matrix(
    py: Python<'_>,
    points: usize,
    values: Reals<'_>,
    reading: GraphReading<'_>,
) -> PyResult<Data> {
    let entries = Entries::Full(values.to_vec(reading.threads)?);
    reading.read(py, entries, points)
}

#[pyfunction]
pub fn read_neighbours(
    py: Python<'_>,
    shape: (usize, usize),
    indices: Reals<'_>,
    values: Reals<'_>,
    mut reading: GraphReading<'_>,
) -> PyResult<Data> {
    let (purpose, threads) = (reading.purpose()?, reading.threads);
    let array = |values| Array { rows: shape.0, columns: shape.1, values };
    let (indices, values) = (array(indices.to_vec(threads)?), array(values.to_vec(threads)?));
    let sense = reading.distances.map(|is| if is { Sense::Distances } else { Sense::Similarities });
    run(py, threads, move |_| Input::from_neighbours(&indices, &values, sense, purpose))
        .map(Data::from)
}

/// Whether the second of two arrays of this `shape` holds the indices of neighbours.
#[pyfunction]
pub fn has_indices_second(
    shape: (usize, usize),
    first: Reals<'_>,
    second: Reals<'_>,
    points: usize,
) -> PyResult<bool> {
    let array = |values| Array { rows: shape.0, columns: shape.1, values };
    Ok(sparse_ap_io::has_indices_second(
        &array(first.to_vec(0)?),
        &array(second.to_vec(0)?),
        points,
    ))
}

/// `neighbours` is their number, the kind of links, and whether the search must be exact.
#[pyfunction]
pub fn read_points(
    py: Python<'_>,
    dimensions: usize,
    values: Features<'_>,
    metric: &str,
    neighbours: Option<(usize, String, Option<bool>)>,
    threads: usize,
) -> PyResult<Data> {
    let neighbours = neighbours.map(|(count, links, is_exact)| {
        let links = match &*links {
            "union" => Links::Union,
            "mutual" => Links::Mutual,
            _ => Links::Directed,
        };
        NeighbourGraph { count, links, is_exact }
    });
    let options = PointOptions {
        metric: Some(metric.parse().map_err(value_error)?),
        standardize: false,
        neighbours,
    };
    let values = values.to_vectors(threads)?;
    run(py, threads, move |cancel| Input::from_features(values, dimensions, options, cancel))
        .map(Data::from)
}

/// For each of `points` new points, the cluster of its best offer, or -1 if it has none.
#[pyfunction]
pub fn best_clusters(
    points: usize,
    sources: Indices<'_>,
    clusters: Indices<'_>,
    values: Reals<'_>,
    distances: bool,
    within: Option<f64>,
) -> PyResult<Vec<i64>> {
    let choices = sparse_ap_job::best_offers(
        points,
        &edges(&sources, &clusters, &values, 0)?,
        distances,
        within,
    )
    .map_err(exception)?;
    Ok(choices.into_iter().map(|choice| choice.map_or(-1, |(cluster, _)| cluster.into())).collect())
}
