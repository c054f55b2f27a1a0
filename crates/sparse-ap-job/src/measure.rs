//! What the user calls an input's similarities.

use sparse_ap::Length;
use sparse_ap_points::{Metric, Space};
use sparse_ap_report::Measure;

use crate::dataset::Dataset;
use crate::input::{Input, Quantity};

impl Input {
    /// What the user calls its similarities.
    pub fn measure(&self) -> Measure<'_> {
        let own = self.value_name.as_deref();
        let similarity = |name| Measure { name, is_distance: false };
        match (&self.data, self.data.points(), self.quantity) {
            (Dataset::Paths(paths, _), ..) => match paths.length() {
                Length::Hops | Length::Distance => Measure::distance("path length"),
                Length::Squared { top: 0.0 } => Measure::distance("squared path length"),
                Length::Squared { .. } => Measure::SIMILARITY,
            },
            (_, Some(points), _) => {
                let space = points.space();
                Measure { name: name_of(space), is_distance: space.metric.is_distance() }
            }
            _ if self.has_jaccard => similarity("Jaccard index"),
            (.., Quantity::Hops) => Measure::distance("path length"),
            (.., Quantity::Distances) => Measure::distance(own.unwrap_or("distance")),
            (.., Quantity::Similarities) => own.map_or(Measure::SIMILARITY, similarity),
        }
    }
}

fn name_of(space: &Space) -> &'static str {
    match (space.metric, space.scaling.is_some()) {
        (Metric::SqEuclidean, false) => "squared distance",
        (Metric::SqEuclidean, true) => "standardised squared distance",
        (Metric::Euclidean, false) => "distance",
        (Metric::Euclidean, true) => "standardised distance",
        (Metric::Manhattan, false) => "Manhattan distance",
        (Metric::Manhattan, true) => "standardised Manhattan distance",
        (Metric::Cosine, _) => "cosine similarity",
        (Metric::Correlation, _) => "correlation",
        (Metric::Tanimoto, _) => "Tanimoto similarity",
        (Metric::Hamming, _) => "Hamming distance",
        (Metric::Haversine, _) => "distance in km",
    }
}
