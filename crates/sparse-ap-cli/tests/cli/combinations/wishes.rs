//! The options of one run, and what the manual says that they mean.

use super::input::{Input, Kind};

/// Each list has an entry for each point and site.
#[derive(Default)]
pub struct Wishes {
    /// If they are given as numbers. Infinite ones are roles.
    pub preferences: Option<Vec<f64>>,
    pub weights: Option<Vec<f64>>,
    pub keep: Option<Vec<bool>>,
    /// Sites are candidates too.
    pub candidates: Option<Vec<bool>>,
    pub clusters: Option<usize>,
    /// The least similarity.
    pub within: Option<f64>,
    pub min_size: Option<f64>,
    /// From `--capacities` or else `--max-size`.
    pub capacities: Option<Vec<f64>>,
    pub priorities: Option<Vec<f64>>,
    /// Each is a number of groups or `auto`.
    pub levels: Vec<&'static str>,
    pub is_distinct: bool,
    pub is_matlab: bool,
    pub certifies: bool,
    pub has_centres: bool,
    /// Whether these options exclude each other.
    pub is_contradictory: bool,
    pub flags: String,
    pub files: Vec<(&'static str, String)>,
}

impl Wishes {
    pub fn weight(&self, point: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[point])
    }

    /// The weight of all points that have any, if it is the same.
    pub fn common_weight(&self) -> Option<f64> {
        let mut weights = self.weights.iter().flatten().filter(|&&weight| weight > 0.0);
        let first = weights.next().unwrap_or(&1.0);
        weights.all(|weight| weight == first).then_some(*first)
    }

    /// What a point counts in the scores. Where a threshold covers all, weights are only sizes.
    pub fn scored_weight(&self, point: usize) -> f64 {
        if self.within.is_some() && !self.covers_most() { 1.0 } else { self.weight(point) }
    }

    pub fn covers_most(&self) -> bool {
        self.within.is_some() && self.clusters.is_some()
    }

    fn preference(&self, point: usize) -> Option<f64> {
        self.preferences.as_ref().map(|all| all[point])
    }

    pub fn is_kept(&self, point: usize) -> bool {
        self.preference(point) == Some(f64::INFINITY)
            || self.keep.as_ref().is_some_and(|keep| keep[point])
    }

    pub fn is_forbidden(&self, point: usize) -> bool {
        self.preference(point) == Some(f64::NEG_INFINITY)
            || !self.is_kept(point) && self.candidates.as_ref().is_some_and(|named| !named[point])
    }

    /// Whether others may join this point. With the weight 0, it must have been named.
    pub fn is_joinable(&self, point: usize) -> bool {
        let is_named = self.is_kept(point) || self.candidates.is_some();
        !self.is_forbidden(point) && (is_named || self.scored_weight(point) > 0.0)
    }

    /// Whether a pair is known, and within any threshold.
    pub fn allows(&self, similarity: f64) -> bool {
        similarity >= self.within.unwrap_or(f64::MIN)
    }

    /// What an exemplar scores with its further copies. The `usual` preference is the one that a rule gave.
    pub fn score(&self, input: &Input, point: usize, usual: Option<f64>) -> Option<f64> {
        let given = self.preference(point).or(self.within).or(usual)?;
        let has_copies = matches!(input.kind, Kind::Points { metric: "cosine", .. })
            && input.sites == 0
            && self.within.is_none();
        let copies = if has_copies { self.weight(point) - 1.0 } else { 0.0 };
        Some(if given.is_finite() { given + copies } else { 0.0 })
    }

    pub fn has_sizes(&self) -> bool {
        self.min_size.is_some() || self.capacities.is_some()
    }

    pub fn capacity(&self, exemplar: usize) -> f64 {
        self.capacities.as_ref().map_or(f64::INFINITY, |all| all[exemplar])
    }

    /// Whether the `exemplar` can take this `load`, but for rounding.
    pub fn holds(&self, exemplar: usize, load: f64) -> bool {
        load <= self.capacity(exemplar) + 1e-9
    }

    pub fn is_enough(&self, load: f64) -> bool {
        self.min_size.is_none_or(|least| load >= least - 1e-9)
    }
}
