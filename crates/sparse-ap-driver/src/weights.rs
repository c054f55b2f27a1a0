//! Points that count several times.

use sparse_ap::share::Share;

use crate::error::Error;

/// Keeps products of two weights finite.
const LARGEST: f64 = 1e100;

/// For each point, what its similarity to its exemplar is multiplied by. Its preference is not.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(Vec<f64>);

impl Weights {
    /// Fails unless all are numbers from 0 to 1e100, and one is above 0.
    pub fn new(values: Vec<f64>) -> Result<Self, Error> {
        Self::all_new(values, &Share::default())
    }

    /// The same for the points of a process's `share` of a graph.
    #[doc(hidden)]
    pub fn all_new(values: Vec<f64>, share: &Share) -> Result<Self, Error> {
        let has_weight = share.all_any(values.iter().any(|&value| value != 0.0));
        match values.iter().position(|value| !(0.0..=LARGEST).contains(value)) {
            Some(point) => Err(Error::BadWeight { point: point as u32, value: values[point] }),
            None if !has_weight => Err(Error::NoWeight),
            None => Ok(Self(values)),
        }
    }

    /// One for each point.
    pub fn values(&self) -> &[f64] {
        &self.0
    }
}
