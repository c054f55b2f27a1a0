//! A flat view of points, for plots.

use rayon::prelude::*;

use crate::earth;
use crate::metric::Metric;
use crate::points::Points;

/// The rows and the steps of the power iteration. A plot needs its axes only roughly.
const SAMPLE: usize = 2000;
const ITERATIONS: usize = 60;
/// A map is cut at Greenwich, and not at the date line, if that leaves at most this share of its width.
const NARROWER: f64 = 0.75;

impl Points {
    /// Two coordinates for each point: its own, or above two dimensions its first two principal components.
    /// Places on the Earth get their longitude and then their latitude.
    pub fn flattened(&self) -> Vec<[f64; 2]> {
        if self.space().metric == Metric::Haversine {
            return self.on_a_map();
        }
        let dimensions = self.space().dimensions;
        if dimensions <= 2 {
            let place = |row: &[f64]| [row[0], row.get(1).copied().unwrap_or(0.0)];
            return (0..self.count() as u32).map(|i| place(&self.row(i))).collect();
        }
        if let Some(narrow) = self.without_empty_columns() {
            return narrow.flattened();
        }
        let sample = (0..self.count() as u32).step_by(self.count().div_ceil(SAMPLE));
        let mean = self.mean_of(sample.clone());
        let dot = |i: u32, axis: &[f64]| {
            let mut sum = 0.0;
            self.storage.row(i).visit(|column, x| sum += x * axis[column]);
            sum
        };
        let middle = |axis: &[f64]| mean.iter().zip(axis).map(|(mean, a)| mean * a).sum::<f64>();
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for seed in 0..2 {
            let mut axis: Vec<_> =
                (0..dimensions as u64).map(|j| sparse_ap::noise::uniform(seed, j)).collect();
            // Power iteration on the covariance, kept clear of the earlier axis.
            for _ in 0..ITERATIONS {
                let middle = middle(&axis);
                let lengths: Vec<_> = sample.clone().map(|i| (i, dot(i, &axis) - middle)).collect();
                let mut next = self.blend(lengths.iter().copied());
                let total: f64 = lengths.iter().map(|length| length.1).sum();
                next.iter_mut().zip(&mean).for_each(|(sum, mean)| *sum -= total * mean);
                axis = unit_across(next, &axes);
            }
            axes.push(axis);
        }
        let middles = [0, 1].map(|j| middle(&axes[j]));
        (0..self.count() as u32)
            .into_par_iter()
            .map(|i| [0, 1].map(|j| dot(i, &axes[j]) - middles[j]))
            .collect()
    }

    fn on_a_map(&self) -> Vec<[f64; 2]> {
        let usual: Vec<_> = self.all().into_iter().map(|i| earth::degrees(&self.row(i))).collect();
        let eastward: Vec<_> = usual.iter().map(|&[x, y]| [x.rem_euclid(360.0), y]).collect();
        let width = |places: &[[f64; 2]]| {
            let longitudes = || places.iter().map(|place| place[0]);
            longitudes().fold(f64::MIN, f64::max) - longitudes().fold(f64::MAX, f64::min)
        };
        if width(&eastward) < NARROWER * width(&usual) { eastward } else { usual }
    }

    /// The same rows, if they are sparse and have more columns than bytes, as hashed features do.
    fn without_empty_columns(&self) -> Option<Self> {
        if self.is_dense() || self.space().dimensions <= self.bytes() {
            return None;
        }
        let mut used: Vec<_> = (0..self.count() as u32).flat_map(|i| self.entries(i).0).collect();
        used.sort_unstable();
        used.dedup();
        let rows = self.sparse_rows(|column| used.partition_point(|&j| j < column) as u32).ok()?;
        let narrow = Self::from_vectors(rows, used.len().max(3), Metric::SqEuclidean, false).ok();
        narrow.filter(|narrow| narrow.space().dimensions < self.space().dimensions)
    }
}

/// The part of `vector` that is at right angles to `axes`, at length 1 or else 0.
fn unit_across(mut vector: Vec<f64>, axes: &[Vec<f64>]) -> Vec<f64> {
    for axis in axes {
        let shared: f64 = vector.iter().zip(axis).map(|(x, a)| x * a).sum();
        vector.iter_mut().zip(axis).for_each(|(x, a)| *x -= shared * a);
    }
    let length = vector.iter().fold(0.0, |length: f64, &x| length.hypot(x)).max(f64::MIN_POSITIVE);
    vector.into_iter().map(|x| x / length).collect()
}
