//! The smallest set of exemplars that leaves no point beyond a threshold.

use sparse_ap::share::Ranks;
use sparse_ap_driver::Within;
use sparse_ap_io::PerPoint;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::{Input, Quantity};
use crate::note::Note;

/// What a set of representatives must be like.
#[derive(Clone, Debug)]
pub struct Representatives {
    /// In the input's own terms: a least similarity, or a greatest distance.
    pub threshold: f64,
    /// No two exemplars are within the threshold of each other.
    pub is_distinct: bool,
}

impl Representatives {
    /// The request in the terms of the solver. Unused priorities are counted in `notes`.
    pub(crate) fn resolve(
        &self,
        ranks: &Ranks,
        input: &Input,
        priorities: Option<&PerPoint<f64>>,
        notes: &mut Vec<Note>,
    ) -> Result<Within> {
        let similarity = input.least_similarity(self.threshold)?;
        let priorities = input.priorities(ranks, priorities, notes)?;
        Ok(Within { similarity, is_distinct: self.is_distinct, priorities })
    }
}

impl Input {
    /// A `threshold` of the user's, in the terms of the solver.
    pub(crate) fn least_similarity(&self, threshold: f64) -> Result<f64> {
        if let Dataset::Paths(..) = self.data {
            return Err(Error::usage("a threshold applies to edges, and not to paths"));
        }
        Ok(match self.data.points() {
            Some(points) => points.space().metric.least_similarity(threshold)?,
            None if self.quantity == Quantity::Distances => 0.0 - threshold,
            None => threshold,
        })
    }
}
