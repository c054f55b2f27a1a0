//! Files, data frames and matrices, read as the command reads them.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use sparse_ap::{Vectors, check_length};
use sparse_ap_io::{
    DataFrame, FeatureOptions, FeatureTable, GraphFormat, GraphOptions, IdList, Names, TextOptions,
    read_features,
};
use sparse_ap_job::{Content, Purpose, Reading, Result};

use crate::clusters::chosen;
use crate::convert::{GivenEntries, GivenSeries, sense};
use crate::data::Data;
use crate::options::{GivenOptions, purpose};
use crate::pool::{run, run_in};
use crate::read::Measuring;
use crate::words::{exception, graph_argument, table_argument};

/// Python's `Frame` or `Square`, or the name of a file.
#[derive(FromPyObject)]
pub enum GivenContent<'py> {
    File(PathBuf),
    Frame { headings: Vec<String>, series: Vec<GivenSeries<'py>> },
    Square { points: usize, entries: GivenEntries<'py> },
}

impl GivenContent<'_> {
    fn copy(self, threads: usize) -> PyResult<Content> {
        Ok(match self {
            Self::File(path) => Content::File(path),
            Self::Frame { headings, series } => {
                let series = series.into_iter().map(|series| series.into_series(threads));
                Content::Frame(
                    DataFrame::new(headings, series.collect::<PyResult<_>>()?)
                        .map_err(exception)?,
                )
            }
            Self::Square { points, entries } => {
                Content::Matrix(entries.to_entries(threads)?, points)
            }
        })
    }
}

#[derive(FromPyObject)]
enum GivenIds {
    File(PathBuf),
    Listed(Vec<String>),
}

/// The fields of Python's `Reading`.
#[derive(FromPyObject)]
pub struct TableReading {
    points: Option<bool>,
    measuring: Measuring,
    columns: Vec<String>,
    #[pyo3(attribute("where"))]
    conditions: Vec<String>,
    ids: Option<GivenIds>,
    id_column: Option<String>,
    weight_column: Option<String>,
    label_column: Option<String>,
    distances: Option<bool>,
    directed: Option<bool>,
    format: Option<String>,
    header: Option<bool>,
    comments: bool,
    encoding: Option<String>,
    size: Option<usize>,
    index_base: Option<u32>,
    variable: Option<String>,
    neighbor_values: Option<PathBuf>,
}

impl TableReading {
    fn text(&self) -> TextOptions {
        TextOptions {
            encoding: self.encoding.clone(),
            header: self.header,
            has_no_comments: !self.comments,
        }
    }

    fn id_list(&mut self) -> Result<Option<Arc<IdList>>> {
        Ok(match self.ids.take() {
            Some(GivenIds::File(path)) => Some(IdList::read(&path, &self.text())?.into()),
            Some(GivenIds::Listed(ids)) => Some(IdList::new(ids).into()),
            None => None,
        })
    }

    fn for_graph(mut self) -> Result<GraphOptions> {
        Ok(GraphOptions {
            text: self.text(),
            ids: self.id_list()?,
            shape: self.format.map(|format| match &*format {
                "edges" => GraphFormat::Edges,
                "matrix" => GraphFormat::Matrix,
                _ => GraphFormat::Condensed,
            }),
            columns: self.columns,
            sense: sense(self.distances),
            is_directed: self.directed,
            conditions: self
                .conditions
                .iter()
                .map(|text| text.parse())
                .collect::<Result<_, _>>()?,
            size: self.size,
            index_base: self.index_base,
            variable: self.variable,
            neighbour_values: self.neighbor_values,
            ..GraphOptions::default()
        })
    }

    fn for_features(mut self) -> Result<FeatureOptions> {
        Ok(FeatureOptions {
            text: self.text(),
            ids: self.id_list()?,
            columns: self.columns,
            id_column: self.id_column,
            weight_column: self.weight_column,
            label_column: self.label_column,
            variable: self.variable,
            ..FeatureOptions::default()
        })
    }
}

/// `names` replace the ids. A frame that `is_numeric` holds features unless it plainly lists edges.
#[pyfunction]
pub fn read_table(
    py: Python<'_>,
    content: GivenContent<'_>,
    reading: TableReading,
    options: Option<GivenOptions<'_>>,
    names: Option<Vec<String>>,
    is_numeric: bool,
    threads: usize,
) -> PyResult<Data> {
    let (purpose, measuring, content) =
        (purpose(options)?, reading.measuring.options()?, content.copy(threads)?);
    run_in(py, threads, table_argument, move |cancel| {
        let (has_features, doubt) =
            match reading.points.map_or_else(|| content.holds_features(), Ok) {
                Err(doubt) if is_numeric => (
                    true,
                    Some(format!(
                        "{doubt}; they were taken as features, so for edges give points=False"
                    )),
                ),
                found => (found?, None),
            };
        let has_ids = names.is_some()
            || reading.ids.is_some()
            || reading.id_column.is_some()
            || match content {
                Content::File(_) => true,
                Content::Frame(_) => !has_features,
                _ => false,
            };
        let reading = match has_features {
            true => Reading::Points(reading.for_features()?, measuring),
            false => Reading::Graph(reading.for_graph()?),
        };
        let mut input = content.read(&reading, purpose, cancel)?;
        if let Some(names) = names {
            check_length("names", input.names.len(), names.len())?;
            input.names = Names::Texts(names);
        } else if !has_ids {
            input.names = Names::Counted { first: 0, count: input.names.len() };
        }
        Ok(Data { input: input.into(), vocabulary: table_argument, has_ids, doubt })
    })
}

/// The graph with its values as they were given, for any later job.
#[pyfunction]
pub fn read_graph(
    py: Python<'_>,
    content: GivenContent<'_>,
    reading: TableReading,
    threads: usize,
) -> PyResult<Data> {
    let content = content.copy(threads)?;
    run_in(py, threads, graph_argument, move |cancel| {
        let input =
            content.read(&Reading::Graph(reading.for_graph()?), Purpose::Converting, cancel)?;
        Ok(Data { vocabulary: graph_argument, has_ids: true, ..input.into() })
    })
}

/// For each new point of a table of edges, the position of the best of `targets`, or -1.
#[pyfunction]
pub fn best_in_table<'py>(
    py: Python<'py>,
    content: GivenContent<'_>,
    reading: TableReading,
    targets: Vec<String>,
    within: Option<f64>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let content = content.copy(threads)?;
    let assigned = run(py, threads, move |_| {
        content.assign_offers(&reading.for_graph()?, Names::from_texts(targets), within)
    })?;
    Ok(chosen(py, &assigned.choices))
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
