//! Reads a content: as an input, or as new points.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::Vectors;
use sparse_ap_io::{FeatureOptions, FeatureTable, Names, read_features};
use sparse_ap_job::{
    Against, Content, Earlier, Matches, OldPoints, Prediction, Purpose, Request, Source,
    Vocabulary, favours_edges,
};

use crate::convert::{GivenContent, GivenFrame, GivenMatrix, NumberArray, indices, names, request};
use crate::data::{Data, ids};
use crate::pool::{in_pool, run, run_in};
use crate::words::{
    array_argument, estimator_argument, estimator_file_argument, exception, exception_in,
    graph_argument, table_argument, value_error, worded,
};

/// What Python's `rows_of` gives: rows of features, and their ids or None.
type GivenRows<'py> = (GivenContent<'py>, Bound<'py, PyAny>);

/// Reads a content for the function that is called `caller`. `row_names()` gives ids or None.
/// `sites` has the features of sites that are in no file.
#[pyfunction]
pub fn read(
    py: Python<'_>,
    caller: &str,
    mut content: GivenContent<'_>,
    row_names: Bound<'_, PyAny>,
    mut sites: Option<GivenRows<'_>>,
    options: Bound<'_, PyDict>,
    threads: usize,
) -> PyResult<Data> {
    let request = Request { has_site_rows: sites.is_some(), ..request(&options)? };
    let content = content.content(py, threads)?;
    let vocabulary: Vocabulary = match content {
        _ if caller == "read_graph" => graph_argument,
        Content::File(_) if caller == "fit" => estimator_file_argument,
        _ if caller == "fit" => estimator_argument,
        Content::File(_) | Content::Frame(_) | Content::Network { .. } => table_argument,
        _ if request.takes_arrays_as_given => array_argument,
        _ => table_argument,
    };
    let purpose = match caller {
        "read_graph" => Purpose::Converting,
        "kcenter" => Purpose::Covering,
        "groups" => request.job().map(|_| Purpose::Grouping).map_err(exception)?,
        "sweep" if request.thresholds.is_some() => {
            request.threshold_sweep().map_err(exception)?.purpose()
        }
        "sweep" => request.sweep().map_err(exception)?.purpose(),
        _ => request.job().map_err(exception)?.purpose(),
    };
    let mut source = in_pool(py, threads, || Ok(Source::new(content, &request)))?;
    if let Some((content, ids)) = &mut sites {
        let (content, ids) = (content.content(py, threads)?, names(ids)?);
        source = in_pool(py, threads, || {
            Ok(source.and_then(|own| own.with_sites(content, ids, &request)))
        })?;
    }
    let source = source.map_err(|error| exception_in(&error, vocabulary))?;
    let (has_ids, rows_are_points) = (source.has_ids, source.rows_are_points);
    // A long list of edges may have an index too, which is not worth converting.
    let source = source.named(if rows_are_points { names(&row_names.call0()?)? } else { None });
    let input =
        run_in(py, threads, vocabulary, move |cancel| source.read(&request, purpose, cancel))?;
    Ok(Data { input: input.into(), vocabulary, has_ids, rows_are_points })
}

/// Whether a matrix that could be features is a graph. The error of one in doubt has no advice.
#[pyfunction]
pub fn holds_graph(py: Python<'_>, matrix: GivenMatrix<'_>, threads: usize) -> PyResult<bool> {
    let matrix = matrix.matrix()?;
    in_pool(py, threads, || matrix.holds_graph())
}

/// Whether the rows of a frame are likelier edges than features.
#[pyfunction]
pub fn holds_edges(py: Python<'_>, mut frame: GivenFrame<'_>) -> PyResult<bool> {
    let frame = frame.take(py, 1)?;
    in_pool(py, 1, || Ok(favours_edges(&frame)))
}

/// The numbers, row by row, of a column of vectors or numbers that are written as text.
#[pyfunction]
pub fn read_vectors<'py>(
    py: Python<'py>,
    mut frame: GivenFrame<'_>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let frame = frame.take(py, 1)?;
    let options = FeatureOptions { columns: vec!["1".into()], ..FeatureOptions::default() };
    match in_pool(py, 1, || Ok(frame.into_features(&options)?.values))? {
        Vectors::Doubles(values) => Ok(values.into_pyarray(py)),
        _ => Err(value_error("the frame holds no vectors")),
    }
}

/// The exemplars of a fit on features, or the fields of Python's `OldPoints`.
#[derive(FromPyObject)]
pub enum GivenEarlier<'py> {
    Features(PyRef<'py, Data>),
    Graph { size: usize, names: Bound<'py, PyAny>, targets: NumberArray<'py>, distances: bool },
}

/// For each new point, the place of its best among the exemplars or the targets, or -1.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    mut content: GivenContent<'_>,
    earlier: GivenEarlier<'_>,
    options: Bound<'_, PyDict>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let earlier = match earlier {
        GivenEarlier::Features(data) => {
            let points =
                data.input.data.points().ok_or_else(|| value_error("there are no features"))?;
            let (names, points) = (data.input.names.clone(), points.clone().into());
            Earlier::Features { names, points, parts: None, columns: Vec::new() }
        }
        GivenEarlier::Graph { size, names: ids, targets, distances } => Earlier::Graph(OldPoints {
            names: names(&ids)?.unwrap_or(Names::Counted { first: 0, count: size }),
            has_ids: !ids.is_none(),
            targets: targets.to_points(py, threads)?,
            distances: Some(distances),
            are_negative: false,
        }),
    };
    let (request, content) = (request(&options)?, content.content(py, threads)?);
    let new = in_pool(py, threads, || Prediction::new(content, None, &request, earlier))?;
    Ok(indices(py, &run(py, threads, move |cancel| new.run(&request, cancel))?.choices))
}

/// The most similar row of a table for each new one.
#[pyfunction]
pub fn assign<'py>(
    py: Python<'py>,
    mut new: GivenRows<'_>,
    mut table: GivenRows<'_>,
    options: Bound<'_, PyDict>,
    threads: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let request = request(&options)?;
    let new = (new.0.content(py, threads)?, names(&new.1)?);
    let table = (table.0.content(py, threads)?, names(&table.1)?);
    let against = in_pool(py, threads, || Against::new(new, table, &request))?;
    let Matches { assigned, rows, texts, notes } =
        run_in(py, threads, table_argument, move |cancel| against.run(&request, cancel))?;
    let fields = PyDict::new(py);
    fields.set_item("assignment", indices(py, &assigned.choices))?;
    fields.set_item("unassigned", indices(py, &assigned.unassigned()))?;
    fields.set_item("similarities", assigned.similarities.into_pyarray(py))?;
    fields.set_item("names", ids(py, &assigned.names)?)?;
    fields.set_item("against_names", ids(py, &rows)?)?;
    fields.set_item("texts", assigned.texts)?;
    fields.set_item("against_texts", texts)?;
    fields.set_item("notes", worded(&notes, table_argument))?;
    Ok(fields)
}

/// The packed bits of all fingerprints, their number in each, and the names.
#[pyfunction]
pub fn read_fingerprints(py: Python<'_>, path: PathBuf) -> PyResult<(Vec<u8>, usize, Vec<String>)> {
    run(py, 0, move |_| match read_features(&path, &FeatureOptions::default())? {
        FeatureTable { values: Vectors::Bits(bytes), dimensions, names, .. } => Ok((
            bytes,
            dimensions,
            (0..names.len() as u32).map(|point| names.get(point).into()).collect(),
        )),
        _ => Err(sparse_ap_io::Error::new("this is not an FPS file").in_file(&path).into()),
    })
}
