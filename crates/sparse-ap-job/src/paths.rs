//! A graph read as the shortest paths between all pairs of its points.

use sparse_ap::{Length, Paths};
use sparse_ap_points::Metric;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::rules::Quantity;
use crate::setting::Setting;

/// What the user says about the paths.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathOptions {
    /// The distances are squared ones, so their roots add up. A metric of points says so itself.
    pub are_squared: bool,
    /// A path follows each edge only in its own direction.
    pub is_directed: bool,
}

impl Input {
    /// The same points, any of which may join any other that a path leads to.
    ///
    /// The graph should have been read for [`Purpose::Covering`](crate::Purpose::Covering).
    pub fn along_paths(&self, options: PathOptions) -> Result<Self> {
        let Some(graph) = self.data.graph() else {
            return Err(Error::usage(
                "paths need a graph, and all pairs of points are known already",
            )
            .advise("", Setting::Neighbours));
        };
        let points = self.data.points();
        let are_squared = points
            .map_or(options.are_squared, |points| points.space().metric == Metric::SqEuclidean);
        let length = Length::of(graph, are_squared);
        if self.quantity == Quantity::Distances
            && length.similarity(0.0) > 0.0
            && let Some((i, k, value)) = graph.triples().max_by(|a, b| a.2.total_cmp(&b.2))
        {
            let [i, k] = [i, k].map(|point| self.names.get(point));
            return Err(Error::input(format!(
                "the distance from {i:?} to {k:?} is {}, and a path needs distances of at least 0",
                -value
            )));
        }
        let paths = Paths::new(graph, length, options.is_directed)?;
        let still_holds = |note: &&Note| match note {
            Note::Direction { .. } | Note::Hops => false,
            Note::Negated => length != Length::Hops,
            _ => true,
        };
        let mut notes: Vec<_> = self.notes.iter().filter(still_holds).cloned().collect();
        notes.push(Note::Paths { length, is_directed: options.is_directed });
        Ok(Self {
            data: Dataset::Paths(paths, points.cloned()),
            quantity: self.quantity,
            names: self.names.clone(),
            features: self.features.clone(),
            preferences: self.preferences.clone(),
            weights: self.weights.clone(),
            labels: self.labels.clone(),
            recall: self.recall,
            notes,
        })
    }
}
