//! What a user hands to a program: a file's name, a data frame, or arrays in the user's own memory.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;
use sparse_ap::memory::collected;
use sparse_ap::{Edges, Vectors, check_length, rows_of_columns};
use sparse_ap_io::{Array, DataFrame, Entries, Names, Series, has_indices_second, row_by_row};

use crate::error::{Error, Result};

/// An input, before anything has been decided about it.
#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// A file of any format.
    File(PathBuf),
    /// Edges, a matrix or features.
    Frame(DataFrame),
    /// A graph of a library such as igraph.
    Network {
        /// The positions of the two ends, and any attributes.
        edges: DataFrame,
        /// The number of nodes, with those that have no edge.
        size: usize,
        /// Whether its edges run one way only.
        is_directed: bool,
    },
    /// Similarities, triples or features.
    Matrix(Matrix<'a>),
    /// All pairs, in the order of SciPy's `pdist` and R's `dist`.
    Condensed(Numbers<'a>),
    /// The indices of kNN lists and their values, in either order.
    Lists(Matrix<'a>, Matrix<'a>),
}

/// A vector of any of the types that NumPy and R have.
#[derive(Clone, Copy, Debug)]
pub enum Numbers<'a> {
    /// NaN is a missing number.
    Doubles(&'a [f64]),
    /// Features stay in single precision.
    Singles(&'a [f32]),
    /// Features stay bytes.
    Bytes(&'a [u8]),
    /// `i32::MIN` is a missing number, as in R.
    Integers(&'a [i32]),
    /// No number is missing.
    Longs(&'a [i64]),
    /// R's logical values. As features they are 0 and 1, and among pairs only a true one is an edge.
    Truths(&'a [i32]),
}

/// A full or sparse matrix.
#[derive(Clone, Debug)]
pub struct Matrix<'a> {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// The names of the columns, or none.
    pub headings: Vec<String>,
    /// All values, or the stored ones.
    pub values: Numbers<'a>,
    /// Where each value belongs.
    pub storage: Storage<'a>,
    /// One triangle is stored, and stands for both.
    pub is_symmetric: bool,
}

/// The order of a matrix's values. Indices count from 0.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are the usual ones of each format")]
pub enum Storage<'a> {
    /// A full matrix, row by row.
    ByRow,
    /// A full matrix, column by column.
    ByColumn,
    /// Compressed sparse rows.
    Csr { offsets: Numbers<'a>, columns: Numbers<'a> },
    /// Compressed sparse columns.
    Csc { offsets: Numbers<'a>, rows: Numbers<'a> },
    /// A row and a column for each value.
    Coo { rows: Numbers<'a>, columns: Numbers<'a> },
}

/// Mirrored values that differ by less than this share are equal, but for rounding to single precision.
pub(crate) const SYMMETRY_TOLERANCE: f64 = 1e-5;
/// Values per parallel task.
pub(crate) const SCAN: usize = 1 << 16;

/// Evaluates `$body` on the slice, with a function that widens its elements, so that each type gets a loop of its own.
macro_rules! with_slice {
    ($numbers:expr, |$values:ident, $widen:ident| $body:expr) => {
        with_slice!($numbers, $values, $widen, $body;
            Doubles: |double: f64| double, Singles: |single: f32| f64::from(single),
            Bytes: |byte: u8| f64::from(byte),
            Integers: widened, Truths: widened, Longs: |long: i64| long as f64)
    };
    ($numbers:expr, $values:ident, $widen:ident, $body:expr; $($variant:ident: $function:expr),*) => {
        match $numbers {
            $(Numbers::$variant($values) => {
                let $widen = $function;
                $body
            })*
        }
    };
}

fn widened(integer: i32) -> f64 {
    if integer == i32::MIN { f64::NAN } else { integer.into() }
}

fn converted<A: Copy + Sync, B: Send>(
    values: &[A],
    convert: impl Fn(A) -> B + Sync,
) -> Result<Vec<B>> {
    Ok(collected(values.par_iter().with_min_len(SCAN).map(|&value| convert(value)))?)
}

impl<'a> Numbers<'a> {
    fn len(self) -> usize {
        with_slice!(self, |values, _widen| values.len())
    }

    /// The numbers in double precision, which are copied only if they have another.
    pub(crate) fn reals(self) -> Result<Cow<'a, [f64]>> {
        if let Self::Doubles(values) = self {
            Ok(values.into())
        } else {
            Ok(self.to_reals()?.into())
        }
    }

    /// A copy in double precision that starts no threads, for use outside a pool.
    pub fn to_reals_serially(self) -> Vec<f64> {
        with_slice!(self, |values, widen| values.iter().copied().map(widen).collect())
    }

    /// A copy in double precision.
    pub fn to_reals(self) -> Result<Vec<f64>> {
        with_slice!(self, |values, widen| converted(values, widen))
    }

    /// A copy of integers as points. One that does not fit becomes `u32::MAX`, which is no point.
    pub fn to_points(self) -> Result<Vec<u32>> {
        match self {
            Self::Integers(values) => converted(values, |i| i.try_into().unwrap_or(u32::MAX)),
            Self::Longs(values) => converted(values, |i| i.try_into().unwrap_or(u32::MAX)),
            _ => Err(Error::input("indices must be integers")),
        }
    }

    fn to_offsets(self) -> Result<Vec<usize>> {
        with_slice!(self, |values, widen| converted(values, |offset| widen(offset) as usize))
    }

    /// A copy as a column of a data frame.
    pub fn to_series(self) -> Result<Series> {
        Ok(match self {
            Self::Integers(values) => Series::Integers(converted(values, |value| value)?),
            Self::Longs(values) => Series::Longs(converted(values, |value| value)?),
            _ => Series::Numbers(self.to_reals()?),
        })
    }

    fn are_integers(self) -> bool {
        matches!(self, Self::Integers(_) | Self::Longs(_))
    }
}

impl<'a> Matrix<'a> {
    /// A matrix without headings.
    pub fn new(rows: usize, columns: usize, values: Numbers<'a>, storage: Storage<'a>) -> Self {
        Self { rows, columns, headings: Vec::new(), values, storage, is_symmetric: false }
    }

    pub(crate) fn is_full(&self) -> bool {
        matches!(self.storage, Storage::ByRow | Storage::ByColumn)
    }

    /// Fails unless the lengths fit the shape. The other methods rely on that.
    pub(crate) fn check(&self) -> Result<()> {
        if !self.headings.is_empty() {
            check_length("headings", self.columns, self.headings.len())?;
        }
        let values = self.values.len();
        Ok(match self.storage {
            Storage::ByRow | Storage::ByColumn => {
                check_length("values", self.rows.saturating_mul(self.columns), values)
            }
            Storage::Csr { offsets, columns } => check_length("values", columns.len(), values)
                .and(check_length("offsets", self.rows.saturating_add(1), offsets.len())),
            Storage::Csc { offsets, rows } => check_length("values", rows.len(), values)
                .and(check_length("offsets", self.columns.saturating_add(1), offsets.len())),
            Storage::Coo { rows, columns } => check_length("values", rows.len(), values)
                .and(check_length("values", columns.len(), values)),
        }?)
    }

    /// A cell of a full matrix.
    pub(crate) fn get(&self, row: usize, column: usize) -> f64 {
        let place = match self.storage {
            Storage::ByColumn => column * self.rows + row,
            _ => row * self.columns + column,
        };
        with_slice!(self.values, |values, widen| widen(values[place]))
    }

    /// A copy of a full matrix's `values`, row by row.
    fn by_row<A: Copy + Sync, B: bytemuck::Zeroable + Send>(
        &self,
        values: &[A],
        convert: impl Fn(A) -> B + Sync,
    ) -> Result<Vec<B>> {
        match self.storage {
            Storage::ByColumn => Ok(row_by_row(self.rows, self.columns, values, convert)?),
            _ => converted(values, convert),
        }
    }

    fn to_array(&self) -> Result<Array> {
        let values = with_slice!(self.values, |values, widen| self.by_row(values, widen))?;
        Ok(Array { rows: self.rows, columns: self.columns, values })
    }

    /// A copy as the entries of a graph.
    pub(crate) fn to_entries(&self) -> Result<Entries> {
        Ok(match (self.storage, self.values) {
            (Storage::ByRow | Storage::ByColumn, Numbers::Truths(truths)) => {
                let edge = |truth| if truth == 1 { 1.0 } else { f64::NEG_INFINITY };
                Entries::Full(self.by_row(truths, edge)?)
            }
            (Storage::ByRow | Storage::ByColumn, _) => Entries::Full(self.to_array()?.values),
            (Storage::Csr { offsets, columns }, values) => {
                Entries::Rows(offsets.to_offsets()?, columns.to_points()?, values.to_reals()?)
            }
            (Storage::Csc { offsets, rows }, values) => {
                let rows = match rows {
                    Numbers::Integers(rows) => Cow::Borrowed(bytemuck::cast_slice(rows)),
                    other => other.to_points()?.into(),
                };
                let (offsets, columns, values) =
                    rows_of_columns(self.rows, &offsets.to_offsets()?, &rows, &values.reals()?)?;
                Entries::Rows(offsets, columns, values)
            }
            (Storage::Coo { rows, columns }, values) => Entries::Listed(Edges {
                sources: rows.to_points()?,
                targets: columns.to_points()?,
                values: values.to_reals()?,
            }),
        })
    }

    /// The row, column and value of each of its `stored` entries, and of any that they stand for.
    pub(crate) fn cells(&self, stored: &Entries) -> impl Iterator<Item = (u32, u32, f64)> {
        let mirrored = stored.triples().take_while(|_| self.is_symmetric);
        stored
            .triples()
            .chain(mirrored.filter(|(i, k, _)| i != k).map(|(i, k, value)| (k, i, value)))
    }

    /// A copy as rows of features, in their own precision.
    pub(crate) fn to_vectors(&self) -> Result<Vectors> {
        Ok(match self.values {
            _ if !self.is_full() => match self.to_entries()? {
                Entries::Rows(offsets, columns, values) if !self.is_symmetric => {
                    Vectors::Sparse(offsets, columns, values)
                }
                stored => Vectors::from_entries(self.rows, &self.cells(&stored).collect())?,
            },
            Numbers::Singles(values) => Vectors::Singles(self.by_row(values, |value| value)?),
            Numbers::Bytes(values) => Vectors::Bytes(self.by_row(values, |value| value)?),
            Numbers::Truths(truths) if !truths.contains(&i32::MIN) => {
                Vectors::Bytes(self.by_row(truths, |truth| truth as u8)?)
            }
            _ => Vectors::Doubles(self.to_array()?.values),
        })
    }

    /// A copy of a full matrix as a data frame.
    pub(crate) fn to_frame(&self, headings: Vec<String>) -> Result<DataFrame> {
        let rows = || (0..self.rows).into_par_iter().with_min_len(SCAN);
        let series =
            |column| collected(rows().map(|row| self.get(row, column))).map(Series::Numbers);
        Ok(DataFrame::new(headings, (0..self.columns).map(series).collect::<Result<_, _>>()?)?)
    }
}

/// Copies of the indices and of the values of kNN lists among `points`. A missing number ends a list.
pub(crate) fn neighbour_lists(
    first: &Matrix<'_>,
    second: &Matrix<'_>,
    points: usize,
) -> Result<(Array, Array)> {
    first.check().and(second.check())?;
    if (first.rows, first.columns) != (second.rows, second.columns) {
        return Err(Error::input("the indices and the values of neighbours must have one shape"));
    } else if !first.is_full() || !second.is_full() {
        return Err(Error::input(
            "lists of neighbours are full arrays, but one of these is sparse",
        ));
    }
    let (mut indices, mut values) = (first.to_array()?, second.to_array()?);
    // faiss puts the distances first.
    let are_swapped = match (first.values.are_integers(), second.values.are_integers()) {
        (is_first, is_second) if is_first != is_second => is_second,
        _ => has_indices_second(&indices, &values, points),
    };
    if are_swapped {
        std::mem::swap(&mut indices, &mut values);
    }
    for (index, value) in indices.values.iter_mut().zip(&values.values) {
        if index.is_nan() || value.is_nan() {
            *index = -1.0;
        }
    }
    Ok((indices, values))
}

/// The point of each column, if the `headings` are distinct `names`. Otherwise columns go by
/// position, which headings must not contradict where the names `are_ids` and not mere numbers.
pub(crate) fn column_points(
    headings: &[String],
    names: &Names,
    are_ids: bool,
) -> Result<Option<Vec<u32>>> {
    let is_in_place = |&(point, heading): &(u32, &String)| names.get(point) == **heading;
    let is_whole = headings.len() == names.len();
    if headings.is_empty() || is_whole && (0..).zip(headings).all(|column| is_in_place(&column)) {
        return Ok(None);
    }
    let (find, mut seen) = (names.finder(), HashSet::new());
    let points = headings.iter().map(|heading| find(heading).filter(|&point| seen.insert(point)));
    let points: Option<Vec<_>> = points.collect();
    let is_misplaced = |column: &_| !is_in_place(column) && find(column.1).is_some();
    if points.is_none()
        && are_ids
        && is_whole
        && let Some((point, heading)) = (0..).zip(headings).find(is_misplaced)
    {
        return Err(Error::input(format!(
            "the column {heading:?} is in the place of the point {:?}: the columns are in another \
             order than the points, and are not just the points; choose them, or drop their names",
            names.get(point)
        )));
    }
    Ok(points)
}
