//! The members of a cluster that are worth trying as its medoid, found in time linear in its size.

use foldhash::HashMap;
use sparse_ap::assign::Assignment;
use sparse_ap::best::Best;

use crate::metric::Metric;
use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

/// Where the mean does not settle it, members are tried until their pairs make this much work.
const TRIED_WORK: f64 = 20_000.0;
const FEWEST_TRIED: usize = 6;
/// These move the mean most of the way to the median, which plain distances want.
const WEISZFELD_STEPS: usize = 2;

impl Points {
    /// Marks one member of each cluster that serves it at least as well as its exemplar does.
    pub(crate) fn medoids(
        &self,
        assignment: &Assignment,
        preferences: &[f64],
        weights: &[f64],
    ) -> Result<Vec<bool>, sparse_ap::Error> {
        let (metric, weight) = (self.space().metric, |i: u32| weights[i as usize]);
        // For squared distances and angles, the member nearest to the mean is the best one.
        let is_squared = metric == Metric::SqEuclidean || metric.is_angular();

        let near_the_middle = |members: &[u32]| {
            let mut pulls: Vec<_> = members.iter().map(|&i| weight(i)).collect();
            let total: f64 = pulls.iter().sum();
            let mut separations = self.separations_from_blend(members, &pulls);
            for _ in 0..if is_squared || !self.is_dense() { 0 } else { WEISZFELD_STEPS } {
                for ((pull, &i), &separation) in pulls.iter_mut().zip(members).zip(&separations) {
                    *pull = weight(i) / metric.distance(separation).max(1e-150);
                }
                separations = self.separations_from_blend(members, &pulls);
            }
            let highest = members.iter().map(|&k| preferences[k as usize]).fold(f64::MIN, f64::max);
            // The total counts the exemplar's similarity to itself, which it does not earn.
            let promise = |(&k, separation): (&u32, f64)| {
                let served =
                    (preferences[k as usize] - highest) + total * metric.similarity(separation);
                (k, served + (1.0 - weight(k)) * metric.similarity(0.0))
            };
            let count = if is_squared && self.is_dense() {
                1
            } else {
                ((TRIED_WORK / self.work()) as usize / members.len()).max(FEWEST_TRIED)
            };
            let candidates = members.iter().zip(separations).map(promise);
            let mut best = Best::default();
            best.of(candidates, count, |k, _| weight(k) > 0.0).iter().map(|&(k, _)| k).collect()
        };
        assignment.medoids(preferences, near_the_middle, |i, k| weight(i) * self.similarity(i, k))
    }

    /// How far each member is from their mean, with these `weights`.
    fn separations_from_blend(&self, members: &[u32], weights: &[f64]) -> Vec<f64> {
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = || self.fetched(members).zip(weights.iter().map(|weight| weight / total));
        if self.is_dense() {
            let mut blend = self.blend(shares());
            // A mean of places lies under the ground, where no member is near it.
            if self.space().metric == Metric::Haversine {
                let length = blend.iter().fold(f64::MIN_POSITIVE, |length, &x| length.hypot(x));
                blend.iter_mut().for_each(|x| *x /= length);
            }
            return self
                .fetched(members)
                .map(|k| self.separation_from(FeatureRow::Dense(DenseRow::Doubles(&blend)), k))
                .collect();
        }
        let (metric, mut blend) = (self.space().metric, HashMap::<usize, f64>::default());
        for (i, share) in shares() {
            self.storage.row(i).visit(|column, x| *blend.entry(column).or_default() += share * x);
        }
        // The members' mean size stands in for that of the blend, since only their order matters.
        let parts = |&k: &u32| {
            let (mut overlap, mut size) = (0.0, 0.0);
            self.storage.row(k).visit(|column, x| {
                overlap += metric.overlap(x, blend[&column]);
                size += metric.overlap(x, x);
            });
            (overlap, size)
        };
        let parts: Vec<_> = members.iter().map(parts).collect();
        let own: f64 = shares().zip(&parts).map(|((_, share), part)| share * part.1).sum();
        parts
            .into_iter()
            .map(|(overlap, size)| metric.separation_of_overlap(overlap, size + own).max(0.0))
            .collect()
    }
}
