//! Feature vectors, prepared for their metric.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sparse_ap::memory::{push, zeroed};
use sparse_ap::simd::simd_level;
use sparse_ap::{Cancel, Similarities, Vectors, check_length};

use crate::earth;
use crate::error::Error;
use crate::metric::Metric;
use crate::storage::{FeatureRow, Raw, RowStorage, Sparse};

/// Scattered rows are asked for this far ahead, which hides the wait for memory.
pub(crate) const FETCHED_AHEAD: usize = 3;

/// What turns raw features into points, so that later ones can be treated like the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    /// How points are compared.
    pub metric: Metric,
    /// The number of features.
    pub dimensions: usize,
    /// Each feature's mean and population deviation, if they are standardised.
    pub scaling: Option<Vec<(f64, f64)>>,
}

impl Space {
    /// The number of values in a prepared row. A latitude and a longitude become three.
    pub fn width(&self) -> usize {
        if self.metric == Metric::Haversine { earth::WIDTH } else { self.dimensions }
    }

    fn check_scaling(&self) -> Result<(), Error> {
        let scaled = self.scaling.as_ref().map_or(self.dimensions, Vec::len);
        Ok(check_length("scaled features", self.dimensions, scaled)?)
    }
}

/// Points in a [`Space`]. Sparse rows stay sparse, binary ones are packed, and wide ones are kept in
/// single precision if that holds their values.
#[derive(Clone, Debug)]
pub struct Points {
    space: Space,
    count: usize,
    pub(crate) storage: RowStorage,
    pub(crate) level: Level,
}

impl Points {
    /// From rows of `dimensions` features. `standardize` gives each feature mean 0 and deviation 1.
    pub fn new(
        values: Vec<f64>,
        dimensions: usize,
        metric: Metric,
        standardize: bool,
    ) -> Result<Self, Error> {
        Self::from_vectors(values.into(), dimensions, metric, standardize)
    }

    /// As [`new`](Self::new), from rows of any kind.
    pub fn from_vectors(
        vectors: Vectors,
        dimensions: usize,
        metric: Metric,
        standardize: bool,
    ) -> Result<Self, Error> {
        if standardize && metric.is_binary() {
            return Err(Error::Unsuitable(
                "this metric takes features of 0 and 1, so they cannot be standardised".into(),
            ));
        }
        let raw = Raw::new(vectors, dimensions)?;
        let scaling = standardize.then(|| raw.scaling(metric)).transpose()?;
        Self::stored(raw, Space { metric, dimensions, scaling }, RowStorage::new)
    }

    /// From raw rows, treated as those from which `space` came.
    pub fn in_space(
        vectors: impl Into<Vectors>,
        dimensions: usize,
        space: Space,
    ) -> Result<Self, Error> {
        if dimensions != space.dimensions {
            return Err(Error::OtherDimensions { expected: space.dimensions, found: dimensions });
        }
        space.check_scaling()?;
        Self::stored(Raw::new(vectors.into(), dimensions)?, space, RowStorage::new)
    }

    /// From rows that [`row`](Self::row), [`entries`](Self::entries) or
    /// [`into_compact_rows`](Self::into_compact_rows) once gave.
    pub fn prepared(vectors: impl Into<Vectors>, space: Space) -> Result<Self, Error> {
        space.check_scaling()?;
        Self::stored(Raw::new(vectors.into(), space.width())?, space, RowStorage::prepared)
    }

    fn stored(
        raw: Raw,
        space: Space,
        store: impl Fn(Raw, &Space) -> Result<RowStorage, Error>,
    ) -> Result<Self, Error> {
        Ok(Self { count: raw.count, storage: store(raw, &space)?, space, level: simd_level() })
    }

    /// How the points were prepared.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The number of points, which is at least 1.
    pub fn count(&self) -> usize {
        self.count
    }

    /// See [`Space::width`].
    pub(crate) fn width(&self) -> usize {
        self.space.width()
    }

    /// The number of each point.
    pub(crate) fn all(&self) -> Vec<u32> {
        (0..self.count as u32).collect()
    }

    /// The `wanted` points, whose rows are on their way to the cache by the time that each comes up.
    #[inline(always)]
    pub(crate) fn fetched(&self, wanted: &[u32]) -> impl Iterator<Item = u32> {
        wanted.iter().take(FETCHED_AHEAD).for_each(|&i| self.storage.fetch(i));
        wanted.iter().enumerate().map(
            #[inline(always)]
            |(place, &i)| {
                if let Some(&later) = wanted.get(place + FETCHED_AHEAD) {
                    self.storage.fetch(later);
                }
                i
            },
        )
    }

    /// The memory that the rows take.
    pub fn bytes(&self) -> usize {
        self.storage.bytes()
    }

    /// The time that a search takes for each pair, where that of two short rows is 1.
    pub(crate) fn work(&self) -> f64 {
        // Measured: so many features, entries or bytes cost as much as all else about a pair.
        1.0 + match self.storage {
            RowStorage::Dense(_) => self.width() as f64 / 40.0,
            _ => (self.bytes() / self.count) as f64 / 160.0,
        }
    }

    /// Whether a value is stored for every feature.
    pub fn is_dense(&self) -> bool {
        matches!(self.storage, RowStorage::Dense(_))
    }

    /// All rows, as prepared.
    pub fn values(&self) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.count * self.width());
        (0..self.count as u32).for_each(|i| values.extend_from_slice(&self.row(i)));
        values
    }

    /// A point's features, as prepared.
    ///
    /// # Panics
    /// If `point` is out of range, as indexing a slice does.
    #[inline]
    pub fn row(&self, point: u32) -> Cow<'_, [f64]> {
        let row = self.storage.row(point);
        if let FeatureRow::Dense(row) = row {
            return row.widened(self.space.metric);
        }
        let mean = if let FeatureRow::Sparse(row) = row { row.mean } else { 0.0 };
        let mut values = vec![0.0 - mean; self.width()];
        row.visit(|column, value| values[column] += value);
        values.into()
    }

    /// The columns and values of a point's stored features, in time that follows their number.
    /// For a correlation, sparse ones are scaled but not centred.
    ///
    /// # Panics
    /// If `point` is out of range, as indexing a slice does.
    pub fn entries(&self, point: u32) -> (Vec<u32>, Vec<f64>) {
        let mut entries = (Vec::new(), Vec::new());
        self.storage.row(point).visit(|column, value| entries.extend([(column as u32, value)]));
        entries
    }

    /// All rows as prepared, in double precision: full ones, or else sparse ones.
    pub fn plain_rows(&self) -> Result<Vectors, Error> {
        if self.is_dense() { Ok(self.values().into()) } else { self.sparse_rows(|column| column) }
    }

    /// All rows, in the smallest form that changes no similarity. Rows of singles, bytes or bits are
    /// raw ones, and the others are as prepared.
    pub fn into_compact_rows(self) -> Result<Vectors, Error> {
        match self.storage {
            RowStorage::Dense(rows) => Ok(rows.into_compact(&self.space)),
            RowStorage::Bits(rows) => Ok(Vectors::Bits(rows.bytes)),
            RowStorage::Sparse(_) => self.plain_rows(),
        }
    }

    /// Some of the points, in this order.
    ///
    /// # Panics
    /// If one is out of range, as indexing a slice does.
    pub fn subset(&self, members: &[u32]) -> Self {
        Self {
            space: self.space.clone(),
            count: members.len(),
            storage: self.storage.subset(members),
            level: self.level,
        }
    }

    /// These points in a kind of storage that `other.beside(self)` has too.
    pub(crate) fn beside(&self, other: &Self) -> Result<Cow<'_, Self>, Error> {
        let is_sparse = |points: &Self| matches!(points.storage, RowStorage::Sparse(_));
        if is_sparse(self) || !is_sparse(other) {
            return Ok(Cow::Borrowed(self));
        }
        let raw = Raw::new(self.sparse_rows(|column| column)?, self.width())?;
        let store =
            |raw, space: &Space| Sparse::new(&raw, space.metric, None).map(RowStorage::Sparse);
        Self::stored(raw, self.space.clone(), store).map(Cow::Owned)
    }

    /// The entries that are not zero, each in a `new` column.
    pub(crate) fn sparse_rows(&self, new: impl Fn(u32) -> u32) -> Result<Vectors, Error> {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for (own, entries) in (0..self.count as u32).map(|i| self.entries(i)) {
            for (column, value) in own.into_iter().zip(entries).filter(|&(_, x)| x != 0.0) {
                push(&mut columns, new(column))?;
                push(&mut values, value)?;
            }
            offsets.push(values.len());
        }
        Ok(Vectors::Sparse(offsets, columns, values))
    }

    /// The separation of a `row` from the point `k`.
    #[inline(always)]
    pub(crate) fn separation_from(&self, row: FeatureRow<'_>, k: u32) -> f64 {
        row.separation(self.storage.row(k), self.space.metric, self.level)
    }

    #[inline(always)]
    pub(crate) fn separation(&self, a: u32, b: u32) -> f64 {
        self.separation_from(self.storage.row(a), b)
    }

    /// The similarity of a `row` to the point `k`, whose `separation` may be known.
    #[inline(always)]
    pub(crate) fn similarity_from(
        &self,
        row: FeatureRow<'_>,
        k: u32,
        separation: Option<f64>,
    ) -> f64 {
        let metric = self.space.metric;
        if metric == Metric::Tanimoto {
            // One less a separation could fall just short of a threshold such as 2/5.
            let (overlap, sizes) = row.overlap(self.storage.row(k), metric, self.level);
            return if sizes > 0.0 { overlap / (sizes - overlap) } else { 1.0 };
        }
        let separation = separation.unwrap_or_else(|| self.separation_from(row, k));
        if metric == Metric::Haversine
            && separation > earth::NEARLY_OPPOSITE
            && let FeatureRow::Dense(row) = row
        {
            return -earth::kilometres_across(&row.widened(metric), &self.row(k));
        }
        metric.similarity(separation)
    }

    /// The similarity of two points.
    ///
    /// # Panics
    /// If one is out of range, as indexing a slice does.
    #[inline]
    pub fn similarity(&self, a: u32, b: u32) -> f64 {
        self.similarity_from(self.storage.row(a), b, None)
    }

    /// The [distance](Metric::distance) of two points.
    pub(crate) fn distance(&self, a: u32, b: u32) -> f64 {
        match self.space.metric {
            Metric::Haversine => 0.0 - self.similarity(a, b),
            metric => metric.distance(self.separation(a, b).max(0.0)),
        }
    }

    pub(crate) fn mean_of(&self, members: impl ExactSizeIterator<Item = u32>) -> Vec<f64> {
        let share = (members.len() as f64).recip();
        self.blend(members.map(|i| (i, share)))
    }

    /// The plain mean of each of some `sets`, which for angles is shorter than a row.
    pub(crate) fn centroids(&self, sets: &[Vec<u32>]) -> Result<Self, Error> {
        let means = sets.par_iter().flat_map_iter(|set| self.mean_of(set.iter().copied()));
        Self::prepared(means.collect::<Vec<_>>(), self.space.clone())
    }

    /// The sum of some points' stored features, each times its share.
    pub(crate) fn blend(&self, shares: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
        let mut sums = vec![0.0; self.width()];
        dispatch!(self.level, _ => for (i, share) in shares {
            match self.storage.row(i) {
                FeatureRow::Dense(row) => row.zip(sums.iter_mut(), |sum, x| *sum += share * x),
                row => row.visit(|column, x| sums[column] += share * x),
            }
        });
        sums
    }

    /// The similarities of all pairs. `what` names the job that needs them, for the error.
    pub fn full_matrix(&self, what: &'static str, cancel: &Cancel) -> Result<Similarities, Error> {
        let points = self.count();
        if points > crate::MOST_FULL_POINTS {
            return Err(Error::TooManyForFullMatrix { what, points });
        }
        let mut values = zeroed(points * points)?;
        let rows = values.par_chunks_mut(points).with_min_len(1 + (1 << 14) / points);
        rows.enumerate().try_for_each(|(i, row)| {
            (0..).zip(&mut *row).for_each(|(k, value)| *value = self.similarity(i as u32, k));
            row[i] = f64::NEG_INFINITY;
            cancel.check()
        })?;
        Ok(Similarities::from_dense(points, values)?)
    }
}
