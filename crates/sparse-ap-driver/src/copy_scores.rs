//! What the further copies of a weighted point score if it leads.
//!
//! Without that score, a heavy point would earn more by joining than by leading wherever similarities
//! are positive.

use sparse_ap::share::Ranks;
use sparse_ap::{Length, Similarities};

use crate::subject::Subject;
use crate::weights::Weights;

impl Subject<'_> {
    /// The typical similarity of a point to an equal one, and each point's own where those differ.
    #[doc(hidden)]
    pub fn own_similarity(self, ranks: &Ranks) -> (f64, Vec<f64>) {
        match self {
            Self::AllPairs(pairs) | Self::Neighbours(_, pairs) => (pairs.own_similarity(), vec![]),
            Self::Graph(graph) => match Length::of_on(ranks, graph, true) {
                Length::Squared { top: top @ (0.0 | 1.0) } => (top, vec![]),
                _ => estimated(ranks, graph),
            },
        }
    }
}

/// Among values that are no distances or cosines, a point is at least as like itself as like its best neighbour.
fn estimated(ranks: &Ranks, graph: &Similarities) -> (f64, Vec<f64>) {
    let mut each = graph.peaks();
    for &(i, similarity) in graph.diagonal() {
        each[i as usize] = each[i as usize].max(similarity);
    }
    let known = graph.share().own(each.len()).map(|i| each[i]).filter(|&own| own > f64::MIN);
    let median = ranks.quantile(&Vec::from_iter(known.map(|own| own.max(0.0))), 0.5);
    graph.share().complete(ranks, &mut each);
    (median.unwrap_or(0.0), each.into_iter().map(|own| own.max(0.0)).collect())
}

/// One score for each point, or none if all are 0.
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
        let Some(weights) = weights.filter(|_| sites == 0) else { return Self::default() };
        let (typical, each) = subject.own_similarity(ranks);
        // All points lose alike below a weight of 1, or the least similar would lead, wherever they lie.
        let score = |(i, &weight): (usize, &f64)| {
            (weight - 1.0) * each.get(i).filter(|_| weight > 1.0).unwrap_or(&typical)
        };
        Self(weights.values().iter().enumerate().map(score).collect())
    }

    pub fn of(&self, point: usize) -> f64 {
        self.0.get(point).copied().unwrap_or(0.0)
    }

    /// What each point scores as an exemplar, at these `preferences`.
    pub fn added_to(&self, preferences: &[f64]) -> Vec<f64> {
        preferences.iter().enumerate().map(|(k, preference)| preference + self.of(k)).collect()
    }
}
