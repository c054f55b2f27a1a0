//! How the rows are kept: dense in either precision, sparse, or as bits. The values decide, and not
//! the form in which they came, so that the same features give the same result from any file.

mod bits;
mod dense;
mod sparse;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use sparse_ap::Vectors;

pub(crate) use bits::Bits;
pub(crate) use dense::{Dense, DenseRow};
pub(crate) use sparse::{Sparse, SparseRow};

use crate::earth;
use crate::error::Error;
use crate::metric::Metric;
use crate::points::Space;

/// Keeps squared distances finite.
const LARGEST: f64 = 1e150;
/// Narrower rows are kept in double precision, which the k-d tree works in.
pub(crate) const MOST_NARROW_DIMENSIONS: usize = 16;
/// With more entries than one in this many places, a dense product is the quicker one.
const PLACES_PER_ENTRY: usize = 8;
/// With fewer ones than one in this many places, lists of them are smaller and quicker than bits.
const BITS_PER_ONE: usize = 256;
/// The most features that are standardised. Each takes a mean and a deviation, even in sparse rows.
const MOST_STANDARDISED: usize = 1 << 24;
/// Rows per parallel task.
const GRAIN: usize = 256;

#[derive(Clone, Debug)]
pub(crate) enum RowStorage {
    Dense(Dense),
    Sparse(Sparse),
    Bits(Bits),
}

/// One point.
#[derive(Clone, Copy)]
pub(crate) enum FeatureRow<'a> {
    Dense(DenseRow<'a>),
    Sparse(SparseRow<'a>),
    Bits(&'a [u8]),
}

/// Vectors that make whole rows of sound values.
pub(crate) struct Raw {
    vectors: Vectors,
    pub count: usize,
    width: usize,
}

impl Raw {
    pub fn new(vectors: Vectors, width: usize) -> Result<Self, Error> {
        let count = match vectors.rows(width) {
            None => return Err(Error::BadShape { dimensions: width }),
            Some(0) => return Err(sparse_ap::Error::NoPoints.into()),
            Some(points) if points > sparse_ap::MAX_POINTS => {
                return Err(sparse_ap::Error::TooManyPoints { points }.into());
            }
            Some(count) => count,
        };
        let raw = Self { vectors, count, width };
        match raw.first_unless(|value| value.abs() <= LARGEST) {
            Some((row, column, value)) => Err(Error::BadValue { row, column, value }),
            None => Ok(raw),
        }
    }

    /// The row and column, from 1, of the first value that is not good. 0 and 1 must be.
    fn first_unless(&self, is_good: impl Fn(f64) -> bool + Sync) -> Option<(usize, usize, f64)> {
        if self.all(&is_good) {
            return None;
        }
        (0..self.count).find_map(|row| {
            let mut bad = None;
            self.visit(row, |column, value| {
                bad = bad.or((!is_good(value)).then_some((row + 1, column as usize + 1, value)));
            });
            bad
        })
    }

    /// Whether something that holds for 0 and 1 does for every value.
    fn all(&self, holds: impl Fn(f64) -> bool + Sync) -> bool {
        fn all<T: Copy + Sync + Into<f64>>(
            values: &[T],
            holds: impl Fn(f64) -> bool + Sync,
        ) -> bool {
            let part = |values: &[T]| values.iter().fold(true, |all, &x| all & holds(x.into()));
            values.par_chunks(1 << 16).all(part)
        }
        match &self.vectors {
            Vectors::Doubles(values) | Vectors::Sparse(.., values) => all(values, holds),
            Vectors::Singles(values) => all(values, holds),
            Vectors::Bytes(values) => all(values, holds),
            Vectors::Bits(_) => true,
        }
    }

    #[inline]
    fn visit(&self, row: usize, visit: impl FnMut(u32, f64)) {
        self.vectors.visit(self.width, row, visit);
    }

    /// How many entries each row has that are not zero.
    fn lengths(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.count).into_par_iter().with_min_len(GRAIN).map(|row| {
            let mut len = 0;
            self.visit(row, |_, _| len += 1);
            len
        })
    }

    /// Whether the rows came sparse, and are better left so.
    fn stays_sparse(&self, metric: Metric) -> bool {
        let is_thin = || {
            self.width > MOST_NARROW_DIMENSIONS
                && PLACES_PER_ENTRY * self.lengths().sum::<usize>()
                    < self.count.saturating_mul(self.width)
        };
        // Only sparse storage has an angle for a row without entries.
        matches!(self.vectors, Vectors::Sparse(..) | Vectors::Bits(_))
            && (is_thin() || metric.is_angular() && self.lengths().any(|len| len == 0))
    }

    /// Each row's latitude and longitude.
    fn into_degrees(self, space: &Space) -> Result<Vec<f64>, Error> {
        let fault = match self.vectors {
            Vectors::Sparse(..) => "these rows are sparse".into(),
            Vectors::Bits(_) => "these rows are bits".into(),
            _ if self.width != 2 => format!("the number of features is {}", self.width),
            _ if space.scaling.is_some() => "those cannot be standardised".into(),
            Vectors::Doubles(values) => return Ok(values),
            _ => return dense::filled(&self, |_, value| value),
        };
        Err(Error::Unsuitable(format!(
            "haversine takes two columns, a latitude and a longitude in degrees, but {fault}"
        )))
    }

    /// Each feature's mean and population deviation. Sparse rows get a mean of 0 if that changes no distance.
    pub fn scaling(&self, metric: Metric) -> Result<Vec<(f64, f64)>, Error> {
        if self.width > MOST_STANDARDISED {
            return Err(Error::Unsuitable(format!(
                "at most {MOST_STANDARDISED} features can be standardised, and there are {}",
                self.width
            )));
        }
        // Measured from the first row, so that a constant feature has a deviation of exactly 0.
        let mut first = vec![0.0; self.width];
        self.visit(0, |column, value| first[column as usize] += value);
        let mean_of = |term: &dyn Fn(usize, f64) -> f64| -> Vec<f64> {
            let (mut sums, mut zeros) =
                (vec![0.0; self.width], vec![self.count as f64; self.width]);
            for row in 0..self.count {
                self.visit(row, |column, value| {
                    sums[column as usize] += term(column as usize, value);
                    zeros[column as usize] -= 1.0;
                });
            }
            (0..self.width)
                .map(|j| (sums[j] + zeros[j] * term(j, 0.0)) / self.count as f64)
                .collect()
        };
        let offsets = mean_of(&|j, x| x - first[j]);
        let variances = mean_of(&|j, x| (x - first[j] - offsets[j]).powi(2));
        let is_centred = metric.is_angular() || !self.stays_sparse(metric);
        let feature = |j: usize| {
            let mean = if is_centred { first[j] + offsets[j] } else { 0.0 };
            (mean, if variances[j] > 0.0 { variances[j].sqrt() } else { 1.0 })
        };
        Ok((0..self.width).map(feature).collect())
    }
}

impl RowStorage {
    /// Applies the `space` to raw rows.
    pub fn new(raw: Raw, space: &Space) -> Result<Self, Error> {
        let (metric, scaling) = (space.metric, space.scaling.as_deref());
        if metric == Metric::Haversine {
            let vectors = earth::unit_vectors(&raw.into_degrees(space)?)?;
            return Ok(Self::Dense(Dense::prepared(vectors, earth::WIDTH)));
        } else if metric.is_binary() {
            if let Some((row, column, value)) = raw.first_unless(|x| (x == 0.0) | (x == 1.0)) {
                return Err(Error::NotBinary { row, column, value });
            }
            let ones = raw.lengths().sum::<usize>();
            return Ok(match raw.width <= BITS_PER_ONE * ones.div_ceil(raw.count).max(16) {
                true => Self::Bits(Bits::new(raw)?),
                false => Self::Sparse(Sparse::new(&raw, metric, None)?),
            });
        }
        let is_centred =
            scaling.is_some_and(|scaling| scaling.iter().any(|&(mean, _)| mean != 0.0));
        Ok(match raw.stays_sparse(metric) && !is_centred {
            true => Self::Sparse(Sparse::new(&raw, metric, scaling)?),
            false => Self::Dense(Dense::new(raw, metric, scaling)?),
        })
    }

    /// From rows to which the `space` has been applied before. Singles and bytes are raw, since it
    /// would have rounded them.
    pub fn prepared(raw: Raw, space: &Space) -> Result<Self, Error> {
        match raw.vectors {
            Vectors::Doubles(values) if !space.metric.is_binary() => {
                Ok(Self::Dense(Dense::prepared(values, raw.width)))
            }
            Vectors::Singles(_) | Vectors::Bytes(_) => Self::new(raw, space),
            _ => Self::new(raw, &Space { scaling: None, ..*space }),
        }
    }

    #[inline(always)]
    pub fn row(&self, point: u32) -> FeatureRow<'_> {
        match self {
            Self::Dense(rows) => FeatureRow::Dense(rows.row(point)),
            Self::Sparse(rows) => FeatureRow::Sparse(rows.row(point)),
            Self::Bits(rows) => FeatureRow::Bits(rows.row(point)),
        }
    }

    /// Asks for a row that will be needed soon.
    #[inline(always)]
    pub fn fetch(&self, point: u32) {
        if let Self::Dense(rows) = self {
            rows.fetch(point);
        }
    }

    pub fn subset(&self, members: &[u32]) -> Self {
        match self {
            Self::Dense(rows) => Self::Dense(rows.subset(members)),
            Self::Sparse(rows) => Self::Sparse(rows.subset(members)),
            Self::Bits(rows) => Self::Bits(rows.subset(members)),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Dense(rows) => rows.bytes(),
            Self::Sparse(rows) => rows.bytes(),
            Self::Bits(rows) => rows.bytes.len(),
        }
    }
}

impl FeatureRow<'_> {
    /// Rows of two kinds of storage cannot be compared, and are infinitely far apart.
    #[inline(always)]
    pub fn separation(self, other: Self, metric: Metric, level: Level) -> f64 {
        match (self, other) {
            // Choosing the instructions would take longer than so short a sum.
            (Self::Dense(DenseRow::Doubles(a)), Self::Dense(DenseRow::Doubles(b)))
                if a.len() < 8 =>
            {
                a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + metric.term(a - b))
            }
            _ => self.wide_separation(other, metric, level),
        }
    }

    #[inline(never)]
    fn wide_separation(self, other: Self, metric: Metric, level: Level) -> f64 {
        match (self, other) {
            (Self::Dense(a), Self::Dense(b)) => {
                dispatch!(level, simd => a.separation(simd, b, metric))
            }
            (Self::Sparse(a), Self::Sparse(b)) => a.separation(b, metric),
            _ => {
                let (overlap, sizes) = self.overlap(other, metric, level);
                metric.separation_of_overlap(overlap, sizes)
            }
        }
    }

    /// The overlap of two rows that are not dense, and the sum of their sizes.
    pub fn overlap(self, other: Self, metric: Metric, level: Level) -> (f64, f64) {
        match (self, other) {
            (Self::Sparse(a), Self::Sparse(b)) => (a.overlap(b, metric), a.size + b.size),
            (Self::Bits(a), Self::Bits(b)) => dispatch!(level, _ => bits::overlap(a, b)),
            _ => (0.0, f64::INFINITY),
        }
    }

    /// Calls `visit` with each stored column and its value.
    #[inline(always)]
    pub fn visit(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(row) => row.visit(visit),
            Self::Sparse(row) => {
                row.entries().for_each(|(column, value)| visit(column as usize, value))
            }
            Self::Bits(row) => sparse_ap::set_bits(row).for_each(|bit| visit(bit as usize, 1.0)),
        }
    }

    /// The stored bytes, which are the same only for equal rows.
    pub fn bytes(&self) -> [&[u8]; 2] {
        match *self {
            Self::Dense(DenseRow::Doubles(values)) => [bytemuck::cast_slice(values), &[]],
            Self::Dense(DenseRow::Singles(values, _)) => [bytemuck::cast_slice(values), &[]],
            Self::Sparse(row) => {
                [bytemuck::cast_slice(row.values), bytemuck::cast_slice(row.columns)]
            }
            Self::Bits(bytes) => [bytes, &[]],
        }
    }
}

/// Some rows of `width` elements.
fn rows_of<T: bytemuck::Pod + Send + Sync>(values: &[T], width: usize, members: &[u32]) -> Vec<T> {
    let len = members.len() * width;
    let mut rows = sparse_ap::memory::zeroed(len).unwrap_or_else(|_| vec![T::zeroed(); len]);
    let places = rows.par_chunks_mut(width.max(1)).zip(members).with_min_len(GRAIN);
    places.for_each(|(row, &i)| row.copy_from_slice(&values[i as usize * width..][..width]));
    rows
}
