//! From Python's arrays to Rust's.

use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;
use sparse_ap::{Edges, Vectors};
use sparse_ap_io::{Entries, Sense, Series};

use crate::pool::pool;
use crate::words::exception;

/// Contiguous numbers in either precision, so that widening them is the only copy.
#[derive(FromPyObject)]
pub enum Reals<'py> {
    Doubles(PyReadonlyArrayDyn<'py, f64>),
    Singles(PyReadonlyArrayDyn<'py, f32>),
}

#[derive(FromPyObject)]
pub enum Indices<'py> {
    Short(PyReadonlyArray1<'py, i32>),
    Long(PyReadonlyArray1<'py, i64>),
}

/// Rows of features, in the form that they keep.
#[derive(FromPyObject)]
pub enum Features<'py> {
    Reals(Reals<'py>),
    Bytes(PyReadonlyArrayDyn<'py, u8>),
    Sparse(Indices<'py>, Indices<'py>, Reals<'py>),
}

/// The entries of a square matrix: Python's `Rows` or `Triples`, or all of them.
#[derive(FromPyObject)]
pub enum GivenEntries<'py> {
    Rows { offsets: Indices<'py>, columns: Indices<'py>, values: Reals<'py> },
    Triples(Triples<'py>),
    Full(Reals<'py>),
}

#[derive(FromPyObject)]
pub struct Triples<'py> {
    sources: Indices<'py>,
    targets: Indices<'py>,
    values: Reals<'py>,
}

/// A column of a data frame: Python's `Texts`, `Strings` or `Times`, or an array.
#[derive(FromPyObject)]
pub enum GivenSeries<'py> {
    Integers(Indices<'py>),
    Numbers(Reals<'py>),
    Times { times: Reals<'py> },
    Texts { codes: Indices<'py>, texts: Vec<String> },
    Strings { offsets: PyReadonlyArray1<'py, i64>, utf8: PyReadonlyArray1<'py, u8> },
}

impl GivenEntries<'_> {
    pub fn to_entries(&self, threads: usize) -> PyResult<Entries> {
        Ok(match self {
            Self::Rows { offsets, columns, values } => Entries::Rows(
                offsets.to_offsets()?,
                columns.to_points(threads)?,
                values.to_vec(threads)?,
            ),
            Self::Triples(triples) => Entries::Listed(triples.to_edges(threads)?),
            Self::Full(values) => Entries::Full(values.to_vec(threads)?),
        })
    }
}

impl Triples<'_> {
    pub fn to_edges(&self, threads: usize) -> PyResult<Edges> {
        Ok(Edges {
            sources: self.sources.to_points(threads)?,
            targets: self.targets.to_points(threads)?,
            values: self.values.to_vec(threads)?,
        })
    }
}

impl GivenSeries<'_> {
    pub fn into_series(self, threads: usize) -> PyResult<Series> {
        Ok(match self {
            Self::Integers(Indices::Short(array)) => {
                Series::Integers(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Integers(Indices::Long(array)) => {
                Series::Longs(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Numbers(values) => Series::Numbers(values.to_vec(threads)?),
            Self::Times { times } => Series::Times(times.to_vec(threads)?),
            Self::Texts { codes, texts } => Series::Texts(codes.to_points(threads)?, texts),
            Self::Strings { offsets, utf8 } => {
                let (pool, offsets, utf8) =
                    (pool(utf8.py(), threads)?, offsets.as_slice()?, utf8.as_slice()?);
                pool.install(|| Series::of_texts(offsets, utf8)).map_err(exception)?
            }
        })
    }
}

pub fn sense(are_distances: Option<bool>) -> Option<Sense> {
    are_distances.map(|are| if are { Sense::Distances } else { Sense::Similarities })
}

impl Features<'_> {
    pub fn to_vectors(&self, threads: usize) -> PyResult<Vectors> {
        Ok(match self {
            Self::Reals(Reals::Singles(array)) => {
                Vectors::Singles(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Reals(doubles) => Vectors::Doubles(doubles.to_vec(threads)?),
            Self::Bytes(array) => {
                Vectors::Bytes(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Sparse(offsets, columns, values) => Vectors::Sparse(
                offsets.to_offsets()?,
                columns.to_points(threads)?,
                values.to_vec(threads)?,
            ),
        })
    }
}

fn copied<A: Copy + Sync, B: bytemuck::Zeroable + Send>(
    py: Python<'_>,
    threads: usize,
    values: &[A],
    convert: impl Fn(A) -> B + Sync + Send,
) -> PyResult<Vec<B>> {
    const PIECE: usize = 1 << 18;
    if values.len() < PIECE {
        return Ok(values.iter().copied().map(convert).collect());
    }
    let mut copy = sparse_ap::memory::zeroed(values.len()).map_err(exception)?;
    let fill = |(to, from): (&mut [B], &[A])| {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = convert(from))
    };
    pool(py, threads)?
        .install(|| copy.par_chunks_mut(PIECE).zip(values.par_chunks(PIECE)).for_each(fill));
    Ok(copy)
}

impl Reals<'_> {
    pub fn to_vec(&self, threads: usize) -> PyResult<Vec<f64>> {
        match self {
            Self::Doubles(array) => copied(array.py(), threads, array.as_slice()?, f64::from),
            Self::Singles(array) => copied(array.py(), threads, array.as_slice()?, f64::from),
        }
    }
}

impl Indices<'_> {
    fn to_offsets(&self) -> PyResult<Vec<usize>> {
        Ok(match self {
            Self::Short(array) => array.as_slice()?.iter().map(|&at| at as usize).collect(),
            Self::Long(array) => array.as_slice()?.iter().map(|&at| at as usize).collect(),
        })
    }

    /// An index that does not fit becomes the largest there is, which means "no point".
    pub fn to_points(&self, threads: usize) -> PyResult<Vec<u32>> {
        match self {
            Self::Short(array) => copied(array.py(), threads, array.as_slice()?, |index| {
                index.try_into().unwrap_or(u32::MAX)
            }),
            Self::Long(array) => copied(array.py(), threads, array.as_slice()?, |index| {
                index.try_into().unwrap_or(u32::MAX)
            }),
        }
    }
}
