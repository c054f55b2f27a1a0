//! Full and sparse matrices.

use bytemuck::Zeroable;
use rayon::prelude::*;
use sparse_ap::simd::greatest;
use sparse_ap::{Edges, Error, Similarities, Vectors, check_length};

use crate::error::{Result, fail};
use crate::ids::numbers::SCAN;

/// A full matrix, row by row. A vector has one column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// Row by row.
    pub values: Vec<f64>,
}

impl Array {
    pub(crate) fn from_columns(rows: usize, columns: usize, values: Vec<f64>) -> Result<Self> {
        let is_vector = rows <= 1 || columns <= 1;
        let values =
            if is_vector { values } else { row_by_row(rows, columns, &values, f64::from)? };
        Ok(Self { rows, columns, values })
    }

    pub(crate) fn transposed(self) -> Result<Self> {
        Self::from_columns(self.columns, self.rows, self.values)
    }

    pub(crate) fn is_vector(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }
}

/// A converted copy of `values` that run column by column, as in R and MATLAB.
pub fn row_by_row<A: Copy + Sync, B: Zeroable + Send>(
    rows: usize,
    columns: usize,
    values: &[A],
    convert: impl Fn(A) -> B + Sync,
) -> Result<Vec<B>> {
    /// Rows are filled in bands of so many, so that both sides stay in cache.
    const BAND: usize = 32;
    check_length("values", rows.saturating_mul(columns), values.len())?;
    let mut turned = sparse_ap::memory::zeroed(values.len())?;
    turned.par_chunks_mut(BAND * columns.max(1)).enumerate().for_each(|(band, turned)| {
        let height = turned.len() / columns;
        for (column, values) in values.chunks_exact(rows).enumerate() {
            for (row, &value) in values[band * BAND..][..height].iter().enumerate() {
                turned[row * columns + column] = convert(value);
            }
        }
    });
    Ok(turned)
}

/// A row, a column and a value.
pub(crate) type Triple = (u32, u32, f64);

/// Similarities or distances, as they were given.
#[derive(Clone, Debug)]
pub enum Entries {
    /// Triples.
    Listed(Edges),
    /// The offsets, columns and values of a CSR matrix.
    Rows(Vec<usize>, Vec<u32>, Vec<f64>),
    /// A square matrix, row by row.
    Full(Vec<f64>),
    /// A finished graph, to which the rules for input were applied when it was made.
    Stored(Similarities),
}

impl Entries {
    /// The values, in the order of the entries.
    pub fn values(&self) -> &[f64] {
        match self {
            Self::Listed(Edges { values, .. }) | Self::Rows(.., values) | Self::Full(values) => {
                values
            }
            Self::Stored(graph) => graph.matrix().into_raw_storage().2,
        }
    }

    /// The entries between so many `points`, as a list.
    pub(crate) fn into_edges(self, points: usize) -> Edges {
        match self {
            Self::Listed(edges) => edges,
            Self::Rows(..) => self.triples().collect(),
            Self::Full(values) => {
                let pairs =
                    (0..points as u32).flat_map(|i| (0..points as u32).map(move |k| (i, k)));
                let triples = pairs.zip(values).map(|((i, k), value)| (i, k, value));
                triples.filter(|&(i, k, value)| i != k || value.is_finite()).collect()
            }
            Self::Stored(graph) => graph
                .triples()
                .chain(graph.diagonal().iter().map(|&(i, value)| (i, i, value)))
                .collect(),
        }
    }

    /// The entries of a matrix of so many `rows` and this `width`, as those of a sparse one.
    pub(crate) fn into_sparse(self, rows: usize, width: usize) -> Result<Self> {
        self.check_shape(rows, width)?;
        let Self::Full(values) = self else { return Ok(self) };
        let mut columns = Vec::new();
        sparse_ap::memory::reserve(&mut columns, values.len())?;
        (0..rows).for_each(|_| columns.extend(0..width as u32));
        Ok(Self::Rows((0..=rows).map(|row| row * width).collect(), columns, values))
    }

    /// Fails unless the arrays make a square matrix of so many `points`.
    pub fn check(&self, points: usize) -> Result<()> {
        self.check_shape(points, points)
    }

    /// Fails unless the arrays make a matrix of so many `rows`, and of this `width`.
    pub fn check_shape(&self, rows: usize, width: usize) -> Result<()> {
        let values = self.values().len();
        let check_indices = |indices: &[u32], points: usize| {
            check_length("values", indices.len(), values)?;
            match greatest(indices).map(|point| point as usize) {
                Some(point) if point >= points => Err(Error::PointOutOfRange { point, points }),
                _ => Ok(()),
            }
        };
        match self {
            Self::Listed(edges) => {
                check_indices(&edges.sources, rows).and(check_indices(&edges.targets, width))?
            }
            Self::Rows(offsets, columns, _) => {
                check_length("rows", rows, offsets.len().saturating_sub(1))?;
                check_indices(columns, width)?;
                if !offsets.is_sorted() || offsets.last() != Some(&values) {
                    fail!("the sparse matrix is corrupt: its offsets do not match its entries");
                }
            }
            Self::Full(_) => check_length("values", rows.saturating_mul(width), values)?,
            Self::Stored(graph) => check_length("rows", rows, graph.points())?,
        }
        Ok(())
    }

    /// Each entry of a list or a sparse matrix, in their order.
    pub fn triples(&self) -> Box<dyn Iterator<Item = Triple> + '_> {
        fn zip<'a>(
            rows: impl Iterator<Item = u32> + 'a,
            columns: &'a [u32],
            values: &'a [f64],
        ) -> Box<dyn Iterator<Item = Triple> + 'a> {
            Box::new(rows.zip(columns).zip(values).map(|((i, &k), &value)| (i, k, value)))
        }
        match self {
            Self::Listed(edges) => {
                zip(edges.sources.iter().copied(), &edges.targets, &edges.values)
            }
            Self::Rows(offsets, columns, values) => {
                let rows = (0..).zip(offsets.windows(2));
                zip(rows.flat_map(|(i, span)| (span[0]..span[1]).map(move |_| i)), columns, values)
            }
            Self::Full(_) | Self::Stored(_) => Box::new(std::iter::empty()),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Value {
    Dense(Array),
    /// Features that keep the small type that they were stored in.
    Narrow {
        rows: usize,
        columns: usize,
        vectors: Vectors,
    },
    Sparse {
        rows: usize,
        columns: usize,
        entries: Entries,
    },
}

impl Value {
    pub fn sparse(rows: usize, columns: usize, entries: Entries) -> Self {
        Self::Sparse { rows, columns, entries }
    }

    pub fn shape(&self) -> (usize, usize) {
        match *self {
            Self::Dense(Array { rows, columns, .. })
            | Self::Narrow { rows, columns, .. }
            | Self::Sparse { rows, columns, .. } => (rows, columns),
        }
    }
}

/// Indices below `end`.
pub(crate) fn indices(values: &[f64], end: usize) -> Result<Vec<u32>> {
    let end = end.min(sparse_ap::MAX_POINTS) as f64;
    match values
        .iter()
        .find(|&&value| !(0.0..end).contains(&value) || f64::from(value as u32) != value)
    {
        Some(value) => fail!("the sparse matrix is corrupt: it has an index of {value}"),
        None => Ok(sparse_ap::memory::collected(
            values.par_iter().with_min_len(SCAN).map(|&value| value as u32),
        )?),
    }
}

/// Where each of a compressed matrix's `rows` starts, and where the last one ends.
pub(crate) fn offsets(values: &[f64], rows: usize, entries: usize) -> Result<Vec<usize>> {
    if values.len().checked_sub(1) != Some(rows)
        || values[0] != 0.0
        || !values.is_sorted()
        || values[rows] > entries as f64
    {
        fail!("the sparse matrix is corrupt: its offsets do not match its entries");
    }
    Ok(values.iter().map(|&value| value as usize).collect())
}

/// The row of each entry of a compressed matrix with `rows` rows.
pub(crate) fn expand_offsets(values: &[f64], rows: usize, entries: usize) -> Result<Vec<u32>> {
    let offsets = offsets(values, rows, entries)?;
    let mut expanded = sparse_ap::memory::zeroed(offsets[rows])?;
    for (row, span) in (0..).zip(offsets.windows(2)) {
        expanded[span[0]..span[1]].fill(row);
    }
    Ok(expanded)
}
