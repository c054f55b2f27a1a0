//! From R's objects to the job layer's input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use extendr_api::prelude::*;
use rayon::ThreadPool;
use sparse_ap::memory::copied;
use sparse_ap::{Cancel, Edges, Vectors, check_length, rows_of_columns};
use sparse_ap_io::{
    Array, DataFrame, Entries, FeatureOptions, GraphOptions, IdList, Names, Needs, Sense, Series,
    Shape, TextOptions, expand_condensed, row_by_row,
};
use sparse_ap_job::{
    Error, Input, NeighbourGraph, PathOptions, PointOptions, Purpose, Reading, Result,
};
use sparse_ap_points::Links;

use crate::arguments::{Arguments, Numbers, POSITIVE, texts, widened};

/// A copy of the user's object, in the layout that the solver keeps.
enum Content {
    File(PathBuf),
    Frame(DataFrame),
    Matrix(Entries, usize),
    Lists(Array, Array),
    /// With their dimensions.
    Features(Vectors, usize),
}

/// An input that no longer depends on R's memory, and how to read it.
pub struct Source {
    content: Content,
    reading: Reading,
    names: Option<Vec<String>>,
    paths: Option<PathOptions>,
    /// Equal values stay as they are, as in R's apcluster.
    is_as_given: bool,
}

impl Source {
    /// `x` is what R's `describe` gives.
    pub fn new(x: &Arguments, arguments: &Arguments, pool: &ThreadPool) -> Result<Self> {
        let content = content(x, pool)?;
        let has_points = match (&content, arguments.choice("points")?) {
            (Content::Frame(frame), None) => frame.holds_features()?,
            (Content::File(path), None) => sparse_ap_io::holds_fingerprints(path),
            (Content::Frame(_) | Content::File(_), given) => given == Some(true),
            (content, _) => matches!(content, Content::Features(..)),
        };
        let (is_directed, are_squared) = (arguments.flag("directed")?, arguments.flag("squared")?);
        let paths = arguments.flag("paths")?.then_some(PathOptions { are_squared, is_directed });
        if are_squared && paths.is_none() {
            return Err(Error::usage("`squared` says how paths add up, so it needs paths = TRUE"));
        }
        let reading = match has_points {
            true => Reading::Points(feature_options(arguments)?, point_options(arguments)?),
            false => Reading::Graph(graph_options(x, arguments)?),
        };
        // The rows of a data frame are named for its points only if they are features.
        let is_named_by_rows =
            has_points && arguments.get("id_column").or(arguments.get("ids")).is_none();
        let names = x.texts("names")?.or(x.texts("row_names")?.filter(|_| is_named_by_rows));
        Ok(Self { content, reading, names, paths, is_as_given: x.flag("as_given")? })
    }

    /// The file that is read, if it is one.
    pub fn path(&self) -> Option<&Path> {
        if let Content::File(path) = &self.content { Some(path) } else { None }
    }

    pub fn read(self, purpose: Purpose, cancel: &Cancel) -> Result<Input> {
        let purpose = match purpose {
            _ if self.paths.is_some() => Purpose::Covering,
            Purpose::Clustering { preset, least_size, .. } if self.is_as_given => {
                Purpose::Clustering { preset, least_size, has_preference: true }
            }
            other => other,
        };
        let mut input = match (self.content, &self.reading) {
            (Content::File(path), reading) => Input::read(&path, reading, purpose, cancel)?,
            (Content::Frame(frame), reading) => {
                Input::from_data_frame(frame, reading, purpose, cancel)?
            }
            (Content::Matrix(entries, points), Reading::Graph(options)) => {
                Input::from_matrix(entries, points, options, purpose)?
            }
            (Content::Lists(indices, values), Reading::Graph(options)) => {
                Input::from_lists(&indices, &values, options, purpose)?
            }
            (Content::Features(vectors, dimensions), Reading::Points(_, options)) => {
                let input = Input::from_features(vectors, dimensions, *options, cancel)?;
                Input { names: Names::Counted { first: 1, count: input.names.len() }, ..input }
            }
            _ => unreachable!("the reading was chosen by the content"),
        };
        if let Some(names) = self.names {
            check_length("ids", input.names.len(), names.len())?;
            input.names = Names::Texts(names);
        }
        match self.paths {
            Some(options) => input.along_paths(options),
            None => Ok(input),
        }
    }
}

fn content(x: &Arguments, pool: &ThreadPool) -> Result<Content> {
    let size = |name| Ok::<_, Error>(x.count(name, 0..=*POSITIVE.end())?.unwrap_or(0));
    let (rows, columns) = (size("rows")?, size("columns")?);
    let numbers = |name| x.numbers(name).map(|found| found.unwrap_or(Numbers::Reals(&[])));
    let full = |numbers| {
        pool.install(|| match numbers {
            Numbers::Reals(values) => row_by_row(rows, columns, values, f64::from),
            Numbers::Integers(values) => row_by_row(rows, columns, values, widened),
        })
    };
    let array = |numbers| full(numbers).map(|values| Array { rows, columns, values });
    if let Some(truths) = x.get("truths").and_then(Robj::as_logical_slice) {
        let bytes = pool.install(|| row_by_row(rows, columns, truths, |is| is.is_true().into()))?;
        return Ok(Content::Features(Vectors::Bytes(bytes), columns));
    }
    let (kind, values) = (x.text("kind")?.unwrap_or_default(), numbers("values")?);
    Ok(match (&*kind, values) {
        ("file", _) => Content::File(x.text("path")?.unwrap_or_default().into()),
        ("frame", _) => Content::Frame(frame(x, pool)?),
        ("features", Numbers::Reals(values)) if x.get("p").is_some() => {
            let Entries::Rows(offsets, indices, values) = sparse(x, rows, values, pool)? else {
                unreachable!("a matrix with offsets is compressed")
            };
            Content::Features(Vectors::Sparse(offsets, indices, values), columns)
        }
        ("features", _) => Content::Features(full(values)?.into(), columns),
        ("lists", _) => Content::Lists(array(numbers("indices")?)?, array(values)?),
        ("dense", _) => Content::Matrix(Entries::Full(full(values)?), rows),
        ("dist", Numbers::Reals(pairs)) => {
            Content::Matrix(Entries::Full(pool.install(|| expand_condensed(pairs))?.values), rows)
        }
        ("sparse", Numbers::Reals(values)) => Content::Matrix(sparse(x, rows, values, pool)?, rows),
        _ => return Err(Error::usage("the input must hold real numbers")),
    })
}

/// From the slots of a matrix that Matrix stores by column, by row or as triplets.
fn sparse(x: &Arguments, rows: usize, values: &[f64], pool: &ThreadPool) -> Result<Entries> {
    let offsets = x.indices("p")?.map(|p| p.iter().map(|&at| at as usize).collect::<Vec<_>>());
    let (i, j) = (x.indices("i")?, x.indices("j")?);
    pool.install(|| {
        Ok(match (offsets, i, j) {
            (Some(offsets), Some(i), _) => {
                let (offsets, columns, values) = rows_of_columns(rows, &offsets, i, values)?;
                Entries::Rows(offsets, columns, values)
            }
            (Some(offsets), _, Some(j)) => Entries::Rows(offsets, copied(j)?, copied(values)?),
            (_, i, j) => Entries::Listed(Edges {
                sources: copied(i.unwrap_or_default())?,
                targets: copied(j.unwrap_or_default())?,
                values: copied(values)?,
            }),
        })
    })
}

fn frame(x: &Arguments, pool: &ThreadPool) -> Result<DataFrame> {
    let series = |column: Robj| {
        let levels = column.get_attrib("levels").as_ref().and_then(texts);
        Ok(match (Numbers::of(&column), levels) {
            (Some(Numbers::Integers(codes)), Some(levels)) => {
                Series::Texts(codes.iter().map(|&c| c.wrapping_sub(1) as u32).collect(), levels)
            }
            (Some(numbers), _) => {
                let values = pool.install(|| numbers.to_vec())?;
                if column.inherits("time") {
                    Series::Times(values)
                } else {
                    Series::Numbers(values)
                }
            }
            (None, _) => return Err(Error::usage("a column must hold numbers or text")),
        })
    };
    let columns = x.get("series").and_then(Robj::as_list).unwrap_or_default();
    let columns = columns.values().map(series).collect::<Result<_>>()?;
    Ok(DataFrame::new(x.texts("headings")?.unwrap_or_default(), columns)?)
}

fn text_options(arguments: &Arguments) -> Result<TextOptions> {
    let (encoding, header) = (arguments.text("encoding")?, arguments.choice("header")?);
    Ok(TextOptions { encoding, header, ..TextOptions::default() })
}

fn id_list(arguments: &Arguments) -> Result<Option<Arc<IdList>>> {
    let list = match arguments.text("id_file")? {
        Some(path) => Some(IdList::read(path.as_ref(), &text_options(arguments)?)?),
        None => arguments.texts("ids")?.map(IdList::new),
    };
    Ok(list.map(Arc::new))
}

/// What the object says of itself counts where the arguments say nothing.
fn graph_options(x: &Arguments, arguments: &Arguments) -> Result<GraphOptions> {
    let shapes =
        [("edges", Shape::Edges), ("matrix", Shape::Matrix), ("condensed", Shape::Condensed)];
    let conditions = arguments.texts("where")?.unwrap_or_default();
    let are_distances = match (arguments.choice("distances")?, arguments.choice("similarities")?) {
        (Some(one), Some(other)) if one == other => {
            return Err(Error::usage("`distances` and `similarities` contradict each other"));
        }
        (one, other) => one.or(other.map(|is| !is)).or(x.choice("distances")?),
    };
    let is_directed = match x.flag("symmetric")? {
        true => Some(false),
        false => arguments.choice("directed")?.or(x.choice("directed")?),
    };
    let size = x.count("size", POSITIVE)?;
    Ok(GraphOptions {
        text: text_options(arguments)?,
        shape: arguments.one_of("format", &shapes)?,
        columns: x.texts("chosen")?.or(arguments.texts("columns")?).unwrap_or_default(),
        sense: are_distances.map(|is| if is { Sense::Distances } else { Sense::Similarities }),
        is_directed,
        conditions: conditions.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
        ids: id_list(arguments)?,
        size,
        index_base: size.map(|_| 1),
        variable: arguments.text("variable")?,
        needs: Needs { objections: x.flag("as_given")?, ..Needs::default() },
        ..GraphOptions::default()
    })
}

fn feature_options(arguments: &Arguments) -> Result<FeatureOptions> {
    Ok(FeatureOptions {
        text: text_options(arguments)?,
        columns: arguments.texts("columns")?.unwrap_or_default(),
        id_column: arguments.text("id_column")?,
        label_column: arguments.text("label_column")?,
        weight_column: arguments.text("weight_column")?,
        ids: id_list(arguments)?,
        variable: arguments.text("variable")?,
        ..FeatureOptions::default()
    })
}

fn point_options(arguments: &Arguments) -> Result<PointOptions> {
    let kinds = [("directed", Links::Directed), ("union", Links::Union), ("mutual", Links::Mutual)];
    let is_undirected = arguments.choice("directed")? == Some(false);
    let usual = if is_undirected { Links::Union } else { Links::Directed };
    let (links, is_exact) = (arguments.one_of("links", &kinds)?, arguments.choice("exact")?);
    let graph = |count| NeighbourGraph { count, links: links.unwrap_or(usual), is_exact };
    let neighbours = arguments.count("neighbors", POSITIVE)?.map(graph);
    if neighbours.is_none() && (links.is_some() || is_exact.is_some()) {
        return Err(Error::usage("`links` and `exact` need `neighbors`"));
    }
    Ok(PointOptions {
        metric: arguments.parsed("metric")?,
        standardize: arguments.flag("standardize")?,
        neighbours,
    })
}
