//! Points that count several times.

use sparse_ap::share::Ranks;

use crate::error::Error;

/// Keeps products of two weights finite.
const LARGEST: f64 = 1e100;

/// For each point, how many equal points it counts as. If it leads, one of them scores the preference,
/// and the others its similarity to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(Vec<f64>);

impl Weights {
    /// Fails unless all are numbers from 0 to 1e100, and one is above 0.
    pub fn new(values: Vec<f64>) -> Result<Self, Error> {
        Self::new_on(&Ranks::default(), values)
    }

    /// As [`new`](Self::new), where processes may share the points.
    #[doc(hidden)]
    pub fn new_on(ranks: &Ranks, values: Vec<f64>) -> Result<Self, Error> {
        let has_weight = ranks.any(values.iter().any(|&value| value != 0.0));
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
