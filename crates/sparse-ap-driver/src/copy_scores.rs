//! What the further copies of a weighted point score if it leads.
//!
//! Without that score, a heavy point would earn more by joining than by leading wherever similarities
//! are positive.

use sparse_ap::Length;
use sparse_ap::share::Ranks;

use crate::subject::Subject;
use crate::weights::Weights;

impl Subject<'_> {
    /// The similarity of a point to an equal one. A graph shows it only if it holds distances or cosines.
    #[doc(hidden)]
    pub fn own_similarity(self, ranks: &Ranks) -> Option<f64> {
        match self {
            Self::AllPairs(pairs) | Self::Neighbours(_, pairs) => Some(pairs.own_similarity()),
            Self::Graph(graph) => match Length::of_on(ranks, graph, true) {
                Length::Squared { top: top @ (0.0 | 1.0) } => Some(top),
                _ => None,
            },
        }
    }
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
        let copies = weights.values().iter().map(|weight| weight - 1.0);
        let (own, graph) = (subject.own_similarity(ranks), subject.graph());
        let (None, Some(graph)) = (own, graph) else {
            return Self(copies.map(|copies| copies * own.unwrap_or(0.0)).collect());
        };
        // A point is at least as like itself as like its best neighbour. That differs between the
        // points, so a weight below 1 takes nothing off, or it would favour the outliers.
        let mut own = graph.peaks();
        for &(i, similarity) in graph.diagonal() {
            own[i as usize] = own[i as usize].max(similarity);
        }
        let mut scores: Vec<_> =
            copies.zip(own).map(|(n, own)| n.max(0.0) * own.max(0.0)).collect();
        graph.share().complete(ranks, &mut scores);
        Self(scores)
    }

    pub fn of(&self, point: usize) -> f64 {
        self.0.get(point).copied().unwrap_or(0.0)
    }

    /// What each point scores as an exemplar, at these `preferences`.
    pub fn added_to(&self, preferences: &[f64]) -> Vec<f64> {
        preferences.iter().enumerate().map(|(k, preference)| preference + self.of(k)).collect()
    }
}
