//! Rows that stand for sets of points.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sparse_ap::Vectors;

use crate::error::Error;
use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

impl Points {
    /// The mean of each of some `sets`, in the precision of these points. A mean of binary rows has
    /// the ones that at least half of them have.
    ///
    /// # Panics
    /// If a set is empty, or a member is out of range.
    pub fn means(&self, sets: &[Vec<u32>]) -> Result<Self, Error> {
        let vectors = match self.storage.row(0) {
            FeatureRow::Dense(row) => {
                let means = sets.par_iter().flat_map_iter(|set| self.dense_mean(set));
                match row {
                    DenseRow::Doubles(_) => Vectors::Doubles(means.collect()),
                    DenseRow::Singles(..) => Vectors::Singles(means.map(|x| x as f32).collect()),
                }
            }
            _ => {
                let (mut offsets, mut entries) = (vec![0], (Vec::new(), Vec::new()));
                for mean in sets.par_iter().map(|set| self.sparse_mean(set)).collect::<Vec<_>>() {
                    entries.extend(mean);
                    offsets.push(entries.0.len());
                }
                Vectors::Sparse(offsets, entries.0, entries.1)
            }
        };
        Self::prepared(vectors, self.space().clone())
    }

    /// For angles it has length 1. Where directions cancel out, the first member stands in.
    fn dense_mean(&self, set: &[u32]) -> Vec<f64> {
        let mean = self.mean_of(set.iter().copied());
        if !self.space().metric.is_angular() {
            return mean;
        }
        let length = mean.iter().map(|x| x * x).sum::<f64>().sqrt();
        match length > f32::EPSILON.into() {
            true => mean.iter().map(|x| x / length).collect(),
            false => self.row(set[0]).into(),
        }
    }

    fn sparse_mean(&self, set: &[u32]) -> Vec<(u32, f64)> {
        let mut sums = BTreeMap::new();
        for &i in set {
            self.storage.row(i).visit(|j, x| *sums.entry(j as u32).or_insert(0.0) += x);
        }
        let means = sums.into_iter().map(|(j, sum)| (j, sum / set.len() as f64));
        match self.space().metric.is_binary() {
            true => means.filter(|&(_, share)| share >= 0.5).map(|(j, _)| (j, 1.0)).collect(),
            false => means.collect(),
        }
    }
}
