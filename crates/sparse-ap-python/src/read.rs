//! Arrays as the job layer's input.

use numpy::PyArray1;
use pyo3::prelude::*;
use sparse_ap_io::{Array, GraphOptions};
use sparse_ap_job::{Input, NeighbourGraph, PointOptions};
use sparse_ap_points::Links;

use crate::clusters::chosen;
use crate::convert::{Features, GivenEntries, Reals, Triples, sense};
use crate::data::Data;
use crate::options::{GivenOptions, purpose};
use crate::pool::run;
use crate::words::{exception, value_error};

/// What Python knows about a graph besides its arrays.
#[derive(FromPyObject)]
pub struct GraphReading<'py> {
    /// `None` leaves it to the values of neighbour lists.
    distances: Option<bool>,
    directed: Option<bool>,
    options: Option<GivenOptions<'py>>,
    threads: usize,
}

#[pyfunction]
pub fn read_entries(
    py: Python<'_>,
    points: usize,
    entries: GivenEntries<'_>,
    reading: GraphReading<'_>,
) -> PyResult<Data> {
    let GraphReading { distances, directed, options, threads } = reading;
    let (purpose, entries) = (purpose(options)?, entries.to_entries(threads)?);
    run(py, threads, move |_| {
        Input::from_entries(entries, points, distances == Some(true), directed, purpose)
    })
    .map(Data::from)
}

#[pyfunction]
pub fn read_neighbours(
    py: Python<'_>,
    shape: (usize, usize),
    indices: Reals<'_>,
    values: Reals<'_>,
    reading: GraphReading<'_>,
) -> PyResult<Data> {
    let GraphReading { distances, directed, options, threads } = reading;
    let (purpose, sense) = (purpose(options)?, sense(distances));
    let array = |values| Array { rows: shape.0, columns: shape.1, values };
    let (indices, values) = (array(indices.to_vec(threads)?), array(values.to_vec(threads)?));
    run(py, threads, move |_| match directed {
        Some(false) => {
            let options = GraphOptions { sense, is_directed: directed, ..GraphOptions::default() };
            Input::from_lists(&indices, &values, &options, purpose)
        }
        _ => Input::from_neighbours(&indices, &values, sense, purpose),
    })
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

/// The fields of Python's `Measuring`.
#[derive(FromPyObject)]
pub struct Measuring {
    metric: Option<String>,
    standardize: bool,
    n_neighbors: Option<usize>,
    links: String,
    exact: Option<bool>,
}

impl Measuring {
    pub fn options(&self) -> PyResult<PointOptions> {
        let links = match &*self.links {
            "union" => Links::Union,
            "mutual" => Links::Mutual,
            _ => Links::Directed,
        };
        Ok(PointOptions {
            metric: self.metric.as_deref().map(str::parse).transpose().map_err(value_error)?,
            standardize: self.standardize,
            neighbours: self.n_neighbors.map(|count| NeighbourGraph {
                count,
                links,
                is_exact: self.exact,
            }),
        })
    }
}

#[pyfunction]
pub fn read_points(
    py: Python<'_>,
    dimensions: usize,
    values: Features<'_>,
    measuring: Measuring,
    threads: usize,
) -> PyResult<Data> {
    let (options, values) = (measuring.options()?, values.to_vectors(threads)?);
    run(py, threads, move |cancel| Input::from_features(values, dimensions, options, cancel))
        .map(Data::from)
}

/// For each of `points` new points, the target of its best offer, or -1 if it has none.
#[pyfunction]
pub fn best_offers<'py>(
    py: Python<'py>,
    points: usize,
    offers: Triples<'_>,
    distances: bool,
    within: Option<f64>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let choices = sparse_ap_job::best_offers(points, &offers.to_edges(0)?, distances, within);
    Ok(chosen(py, &choices.map_err(exception)?))
}
