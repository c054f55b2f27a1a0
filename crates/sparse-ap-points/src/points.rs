//! Feature vectors, prepared for their metric.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sparse_ap::{Cancel, Similarities};

use crate::error::{Error, check_cancel};
use crate::metric::Metric;

/// Keeps squared distances finite.
const LARGEST: f64 = 1e150;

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

/// Points in a [`Space`].
#[derive(Clone, Debug)]
pub struct Points {
    space: Space,
    values: Vec<f64>,
}

impl Points {
    /// From rows of `dimensions` features. `standardize` gives each feature mean 0 and deviation 1.
    pub fn new(
        values: Vec<f64>,
        dimensions: usize,
        metric: Metric,
        standardize: bool,
    ) -> Result<Self, Error> {
        check(&values, dimensions)?;
        let scaling = standardize.then(|| scaling_of(&values, dimensions));
        Self::in_space(values, dimensions, Space { metric, dimensions, scaling })
    }

    /// From raw rows, treated as those from which `space` came.
    pub fn in_space(mut values: Vec<f64>, dimensions: usize, space: Space) -> Result<Self, Error> {
        if dimensions != space.dimensions {
            return Err(Error::OtherDimensions { expected: space.dimensions, found: dimensions });
        }
        if let Some(scaling) = &space.scaling {
            let scale = |row: &mut [f64]| {
                row.iter_mut()
                    .zip(scaling)
                    .for_each(|(x, (mean, deviation))| *x = (*x - mean) / deviation)
            };
            values.par_chunks_mut(dimensions.max(1)).with_min_len(256).for_each(scale);
        }
        check(&values, dimensions)?;
        if matches!(space.metric, Metric::Cosine | Metric::Correlation) {
            let is_centred = space.metric == Metric::Correlation;
            let rows = values.par_chunks_mut(dimensions).with_min_len(256);
            if let Some(row) =
                rows.map(|row| normalise(row, is_centred)).position_first(|has_length| !has_length)
            {
                return Err(Error::NoDirection {
                    row: row + 1,
                    metric: if is_centred { "correlation" } else { "angle" },
                });
            }
        }
        Ok(Self { space, values })
    }

    /// From rows that [`row`](Self::row) once gave.
    pub fn prepared(values: Vec<f64>, space: Space) -> Result<Self, Error> {
        check(&values, space.dimensions)?;
        Ok(Self { space, values })
    }

    /// How the points were prepared.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// At least 1.
    pub fn count(&self) -> usize {
        self.values.len() / self.space.dimensions
    }

    /// All rows, as prepared.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// A point's features, as prepared.
    ///
    /// # Panics
    /// If `point` is out of range, as indexing a slice does.
    #[inline(always)]
    pub fn row(&self, point: u32) -> &[f64] {
        &self.values[point as usize * self.space.dimensions..][..self.space.dimensions]
    }

    #[inline(always)]
    pub(crate) fn separation(&self, a: u32, b: u32) -> f64 {
        self.space.metric.separation(self.row(a), self.row(b))
    }

    /// The similarity of two points.
    ///
    /// # Panics
    /// If one is out of range, as indexing a slice does.
    #[inline]
    pub fn similarity(&self, a: u32, b: u32) -> f64 {
        self.space.metric.similarity(self.separation(a, b))
    }

    pub(crate) fn mean_of(&self, members: impl ExactSizeIterator<Item = u32>) -> Vec<f64> {
        let share = (members.len() as f64).recip();
        self.blend(members.map(|i| (i, share)))
    }

    /// The sum of some points, each times its share.
    pub(crate) fn blend(&self, shares: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
        let mut sums = vec![0.0; self.space.dimensions];
        for (i, share) in shares {
            sums.iter_mut().zip(self.row(i)).for_each(|(sum, x)| *sum += share * x);
        }
        sums
    }

    /// The similarities of all pairs. `what` names the job that needs them, for the error.
    pub fn full_matrix(&self, what: &'static str, cancel: &Cancel) -> Result<Similarities, Error> {
        let points = self.count();
        if points > crate::MOST_FULL_POINTS {
            return Err(Error::TooManyForFullMatrix { what, points });
        }
        let mut values = sparse_ap::memory::zeroed(points * points)?;
        values
            .par_chunks_mut(points)
            .with_min_len(1 + (1 << 14) / points)
            .enumerate()
            .try_for_each(|(i, row)| {
                (0..).zip(&mut *row).for_each(|(k, value)| *value = self.similarity(i as u32, k));
                row[i] = f64::NEG_INFINITY;
                check_cancel(cancel)
            })?;
        Ok(Similarities::from_dense(points, values)?)
    }
}

fn check(values: &[f64], dimensions: usize) -> Result<(), Error> {
    if values.is_empty() {
        return Err(sparse_ap::Error::NoPoints.into());
    } else if dimensions == 0 || !values.len().is_multiple_of(dimensions) {
        return Err(Error::BadShape { values: values.len(), dimensions });
    } else if values.len() / dimensions > sparse_ap::MAX_POINTS {
        return Err(sparse_ap::Error::TooManyPoints { points: values.len() / dimensions }.into());
    }
    match values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value)) {
        Some(place) => Err(Error::BadValue {
            row: place / dimensions + 1,
            column: place % dimensions + 1,
            value: values[place],
        }),
        None => Ok(()),
    }
}

fn scaling_of(values: &[f64], dimensions: usize) -> Vec<(f64, f64)> {
    let (first, count) = (&values[..dimensions], (values.len() / dimensions) as f64);
    let mean_over = |term: &dyn Fn(usize, f64) -> f64| {
        let mut sums = vec![0.0; dimensions];
        values
            .chunks(dimensions)
            .for_each(|row| (0..dimensions).for_each(|j| sums[j] += term(j, row[j])));
        sums.into_iter().map(|sum| sum / count).collect::<Vec<_>>()
    };
    // Measured from the first row, so that a constant feature has a deviation of exactly 0.
    let offsets = mean_over(&|j, x| x - first[j]);
    let variances = mean_over(&|j, x| (x - first[j] - offsets[j]).powi(2));
    (0..dimensions)
        .map(|j| {
            (first[j] + offsets[j], if variances[j] > 0.0 { variances[j].sqrt() } else { 1.0 })
        })
        .collect()
}

/// Scales a row to length 1, and says whether it had any.
fn normalise(row: &mut [f64], is_centred: bool) -> bool {
    if is_centred {
        let first = row[0];
        let mean = first + row.iter().map(|x| x - first).sum::<f64>() / row.len() as f64;
        row.iter_mut().for_each(|x| *x -= mean);
    }
    let largest = row.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let length = largest * row.iter().map(|x| (x / largest).powi(2)).sum::<f64>().sqrt();
    row.iter_mut().for_each(|x| *x /= length);
    largest > 0.0
}
