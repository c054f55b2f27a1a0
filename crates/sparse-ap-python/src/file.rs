//! A graph or fingerprints from a file, read as the command reads it.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use sparse_ap::Vectors;
use sparse_ap_io::{
    FeatureOptions, FeatureTable, GraphOptions, IdList, Sense, Setting as Reads, Shape,
    TextOptions, read_features,
};
use sparse_ap_job::{Input, Purpose, Reading, Setting};

use crate::data::Data;
use crate::pool::run;
use crate::words::exception_in;

#[derive(FromPyObject)]
enum GivenIds {
    File(PathBuf),
    Listed(Vec<String>),
}

/// The fields of Python's `FileReading`.
#[derive(FromPyObject)]
pub struct FileReading {
    columns: Vec<String>,
    conditions: Vec<String>,
    ids: Option<GivenIds>,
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

impl FileReading {
    fn options(self) -> sparse_ap_io::Result<GraphOptions> {
        let text = TextOptions {
            encoding: self.encoding,
            header: self.header,
            has_no_comments: !self.comments,
        };
        let ids = match self.ids {
            Some(GivenIds::File(path)) => Some(IdList::read(&path, &text)?),
            Some(GivenIds::Listed(ids)) => Some(IdList::new(ids)),
            None => None,
        };
        Ok(GraphOptions {
            text,
            shape: self.format.map(|format| match &*format {
                "edges" => Shape::Edges,
                "matrix" => Shape::Matrix,
                _ => Shape::Condensed,
            }),
            columns: self.columns,
            sense: self.distances.map(|is| if is { Sense::Distances } else { Sense::Similarities }),
            is_directed: self.directed,
            conditions: self
                .conditions
                .iter()
                .map(|text| text.parse())
                .collect::<Result<_, _>>()?,
            ids: ids.map(Arc::new),
            size: self.size,
            index_base: self.index_base,
            variable: self.variable,
            neighbour_values: self.neighbor_values,
            ..GraphOptions::default()
        })
    }
}

/// The [`Vocabulary`](sparse_ap_job::Vocabulary) of `read_graph`.
fn argument(setting: Setting) -> Option<String> {
    let Setting::Reading(setting) = setting else { return None };
    Some(match setting {
        Reads::Columns => "`columns`".into(),
        Reads::Directed => "directed=True".into(),
        Reads::Distances => "distances=True".into(),
        Reads::Encoding(label) => format!("encoding={label:?}"),
        Reads::Format(shape) => format!("format=\"{shape:?}\"").to_lowercase(),
        Reads::Header(_) => "`header`".into(),
        Reads::Ids => "`ids`".into(),
        Reads::IndexBase(_) => "`index_base`".into(),
        Reads::NeighbourValues => "`neighbor_values`".into(),
        Reads::NoComments => "comments=False".into(),
        Reads::Similarities => "distances=False".into(),
        Reads::Size(_) => "`size`".into(),
        Reads::Undirected => "directed=False".into(),
        Reads::Variable => "`variable`".into(),
        _ => return None,
    })
}

/// The graph, its names, its diagonal and the notes.
type Read = (Data, Vec<String>, Vec<(u32, f64)>, Vec<String>);

#[pyfunction]
pub fn read_file(
    py: Python<'_>,
    path: PathBuf,
    reading: FileReading,
    threads: usize,
) -> PyResult<Read> {
    let read = run(py, threads, move |cancel| {
        let read =
            |options| Input::read(&path, &Reading::Graph(options), Purpose::Converting, cancel);
        Ok(reading.options().map_err(Into::into).and_then(read))
    })?;
    let input = read.map_err(|error| exception_in(&error, argument))?;
    let names = (0..input.names.len() as u32).map(|point| input.names.get(point).into()).collect();
    let diagonal = input.data.graph().map_or(Vec::new(), |graph| graph.diagonal().into());
    let notes = input.notes.iter().map(|note| note.words(argument)).collect();
    Ok((input.into(), names, diagonal, notes))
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
