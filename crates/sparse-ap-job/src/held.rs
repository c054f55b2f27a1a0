//! The forms in which a content is held, and which of them a matrix takes.

use std::path::PathBuf;

use sparse_ap::{Edges, Vectors};
use sparse_ap_io::{Array, DataFrame, Entries, GraphFormat, place_columns};
use sparse_ap_points::Metric;

use crate::content::{Matrix, Numbers};
use crate::error::{Error, Result};
use crate::request::{Need, Request};
use crate::setting::Setting;

/// The rows by which an array is judged.
const SAMPLE: usize = 1000;

/// One copy of the content, in the layout that the solver keeps.
#[derive(Clone, Debug)]
pub(crate) enum Held {
    File(PathBuf),
    Frame(DataFrame),
    /// Rows of two positions and a value.
    Triples(DataFrame),
    Network {
        edges: DataFrame,
        size: usize,
        is_directed: bool,
    },
    Pairs {
        entries: Entries,
        points: usize,
        headings: Vec<String>,
        is_symmetric: bool,
    },
    /// A row for each point, and a column for each site.
    Rectangle {
        entries: Entries,
        shape: (usize, usize),
        headings: Vec<String>,
    },
    Lists {
        indices: Array,
        values: Array,
    },
    Features {
        vectors: Vectors,
        dimensions: usize,
    },
}

/// The one rule for what a matrix is, where the options have `said` whether it holds features.
pub(crate) fn hold_matrix(
    matrix: Matrix<'_>,
    said: Option<bool>,
    request: &Request,
) -> Result<Held> {
    let Matrix { rows, columns, is_symmetric, .. } = matrix;
    let is_as_given = request.takes_arrays_as_given;
    // Only a frame keeps the headings that tell a latitude from a longitude.
    let holds_places = match request.metric {
        _ if said == Some(false) || !matrix.is_full() => false,
        Some(metric) => metric == Metric::Haversine && !matrix.headings.is_empty(),
        None => (rows != columns || columns == 2) && !place_columns(&matrix.headings).is_empty(),
    };
    if request.needing(Need::Table).is_some() || holds_places {
        return Ok(Held::Frame(frame_of(&matrix, said)?));
    } else if request.bipartite {
        return hold_sites(matrix, request);
    } else if said.unwrap_or_else(|| is_as_given || rows != columns && !may_be_edges(&matrix)) {
        return Ok(Held::Features { vectors: matrix.to_vectors()?, dimensions: columns });
    }
    let has_positions = request.index_base.is_some() || request.size.is_some();
    let is_list = matrix.is_full()
        && match request.format {
            Some(shape) => shape != GraphFormat::Matrix,
            None => rows != columns || columns == 3 && has_positions,
        };
    if !matrix.is_full() && request.format == Some(GraphFormat::Edges) {
        return Err(Error::input(
            "triples are the rows of a full M x 3 array, but this one is sparse",
        ));
    } else if !is_list && rows == columns {
        let entries = matrix.to_entries()?;
        return Ok(Held::Pairs { entries, points: rows, headings: matrix.headings, is_symmetric });
    } else if !is_list {
        let message =
            format!("a similarity matrix must be square, but this one is {rows} x {columns}");
        return Err(or_sites(message));
    } else if is_as_given && columns != 3 {
        return Err(or_sites(format!(
            "the similarities must be a square matrix or M x 3 triples, but have the shape ({rows}, {columns})"
        )));
    }
    let frame = frame_of(&matrix, said)?;
    Ok(if is_as_given { Held::Triples(frame) } else { Held::Frame(frame) })
}

fn or_sites(message: String) -> Error {
    let bipartite = Setting::Reading(sparse_ap_io::Setting::Bipartite);
    Error::input(message).advise("for rows of points and columns of sites", bipartite)
}

/// A matrix of points and sites. One that may list their pairs is judged as a table is.
fn hold_sites(matrix: Matrix<'_>, request: &Request) -> Result<Held> {
    if request.format.map_or(may_be_edges(&matrix), |shape| shape != GraphFormat::Matrix) {
        if !matrix.is_full() {
            return Err(Error::input("pairs are the rows of a full array, but this one is sparse"));
        }
        return Ok(Held::Frame(frame_of(&matrix, Some(false))?));
    }
    let mut entries = matrix.to_entries()?;
    if matrix.is_symmetric && !matrix.is_full() {
        entries.check(matrix.rows)?;
        entries = Entries::Listed(matrix.cells(&entries).collect());
    }
    Ok(Held::Rectangle { entries, shape: (matrix.rows, matrix.columns), headings: matrix.headings })
}

fn frame_of(matrix: &Matrix<'_>, said: Option<bool>) -> Result<DataFrame> {
    // Columns called V1, V2 and so on are read as in a file without a header, where counts are ids.
    // In an array they are as likely to be features, unless a third column makes them triples.
    let is_in_doubt =
        said.is_none() && may_be_edges(matrix) && holds_counts(matrix, matrix.columns - 1);
    let heading = |column: usize| match matrix.headings.get(column).filter(|name| !name.is_empty())
    {
        Some(heading) => heading.clone(),
        None if is_in_doubt => format!("[,{}]", column + 1),
        None => format!("V{}", column + 1),
    };
    matrix.to_frame((0..matrix.columns).map(heading).collect())
}

fn sampled(matrix: &Matrix<'_>, column: usize) -> impl Iterator<Item = f64> {
    (0..matrix.rows.min(SAMPLE)).map(move |row| matrix.get(row, column))
}

pub(crate) fn holds_counts(matrix: &Matrix<'_>, column: usize) -> bool {
    sampled(matrix, column).all(|value| value.is_nan() || value >= 0.0 && value.fract() == 0.0)
}

/// Whether the first two columns could hold ids, beside at most one of values.
fn may_be_edges(matrix: &Matrix<'_>) -> bool {
    matrix.is_full()
        && !matches!(matrix.values, Numbers::Truths(_))
        && (2..=3).contains(&matrix.columns)
        && (0..2).all(|column| holds_counts(matrix, column))
}

/// Whether two columns could hold the ids of one set of points, and a third could not.
pub(crate) fn may_be_triples(matrix: &Matrix<'_>) -> bool {
    matrix.columns == 3
        && may_be_edges(matrix)
        && !holds_counts(matrix, 2)
        && sampled(matrix, 0).any(|source| sampled(matrix, 1).any(|target| source == target))
}

/// Moves each column of a square matrix to the place of its point.
pub(crate) fn align(entries: &mut Entries, points: &[u32]) {
    match entries {
        Entries::Full(values) => {
            let mut given = vec![0.0; points.len()];
            for row in values.chunks_mut(points.len()) {
                given.copy_from_slice(row);
                points.iter().zip(&given).for_each(|(&point, &value)| row[point as usize] = value);
            }
        }
        Entries::Rows(_, columns, _) | Entries::Listed(Edges { targets: columns, .. }) => {
            for column in columns {
                *column = points.get(*column as usize).copied().unwrap_or(u32::MAX);
            }
        }
        Entries::Stored(_) => {}
    }
}
