//! Points that count several times.

use sparse_ap::share::Ranks;

use crate::error::Error;
use crate::subject::Subject;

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

/// What the further copies of each weighted point score if it leads. Without that, a heavy point would
/// earn more by joining than by leading wherever similarities are positive.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct CopyScores(Vec<f64>);

impl CopyScores {
    /// Where `sites` lead, no exemplar has a weight.
    pub fn new(
        ranks: &Ranks,
        subject: Subject<'_>,
        weights: Option<&Weights>,
        sites: usize,
    ) -> Self {
        let Some(Weights(weights)) = weights.filter(|_| sites == 0) else { return Self::default() };
        Self(match subject {
            Subject::AllPairs(pairs) | Subject::Neighbours(_, pairs) => {
                weights.iter().map(|weight| (weight - 1.0) * pairs.own_similarity()).collect()
            }
            // A graph shows only that a point is at least as like itself as like its best neighbour.
            Subject::Graph(graph) => {
                let least = |(weight, peak): (&f64, f64)| (weight - 1.0).max(0.0) * peak.max(0.0);
                let mut scores: Vec<_> = weights.iter().zip(graph.peaks()).map(least).collect();
                graph.share().complete(ranks, &mut scores);
                scores
            }
        })
    }

    pub fn of(&self, point: usize) -> f64 {
        self.0.get(point).copied().unwrap_or(0.0)
    }

    /// What each point scores as an exemplar, at these `preferences`.
    pub fn added_to(&self, preferences: &[f64]) -> Vec<f64> {
        preferences.iter().enumerate().map(|(k, preference)| preference + self.of(k)).collect()
    }
}
