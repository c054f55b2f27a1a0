//! How large a cluster may be.

mod arithmetic;
mod fitting;
mod limits;
mod pairs;
mod solve;
mod tuning;

pub use tuning::SizesTuning;

use crate::error::{Error, require};

/// Limits on the size of each cluster: the total weight of its points, with its exemplar unless that is a site.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sizes {
    /// No cluster is smaller.
    pub min: Option<f64>,
    /// No cluster is larger.
    pub max: Option<f64>,
    /// One for each point, or none: the largest cluster that it may lead, in place of `max`.
    pub capacities: Vec<f64>,
}

impl Sizes {
    /// Whether any size will do.
    pub fn is_empty(&self) -> bool {
        self.min.is_none() && !self.has_upper_limit()
    }

    /// Whether `max` or `capacities` are given.
    pub fn has_upper_limit(&self) -> bool {
        self.max.is_some() || !self.capacities.is_empty()
    }

    /// The least and the greatest size of the cluster of this `exemplar`.
    pub fn of(&self, exemplar: u32) -> [f64; 2] {
        let most = self.capacities.get(exemplar as usize).copied().or(self.max);
        [self.min.unwrap_or(0.0), most.unwrap_or(f64::INFINITY)]
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (min, max) = (self.min.unwrap_or(0.0), self.max.unwrap_or(f64::INFINITY));
        require(
            "the least size",
            "a finite number of at least 0",
            min,
            min.is_finite() && min >= 0.0,
        )?;
        require("the greatest size", "above 0", max, max > 0.0)?;
        require("the greatest size", "at least the least size", max, max >= min)?;
        self.capacities
            .iter()
            .try_for_each(|&most| require("a capacity", "at least 0", most, most >= 0.0))
    }
}
