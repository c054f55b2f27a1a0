//! A graph read as the shortest paths between all pairs of its points.

use sparse_ap::{Length, Paths};
use sparse_ap_points::Metric;

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::{Input, Quantity};
use crate::note::Note;
use crate::request::Request;
use crate::setting::Setting;

impl Input {
    /// The same points, any of which may join any other that a path leads to.
    pub(crate) fn along_paths(self, request: &Request) -> Result<Self> {
        let Some(graph) = self.data.graph() else {
            return Err(Error::usage(
                "paths need a graph, and all pairs of points are known already",
            )
            .advise("", Setting::Neighbours));
        };
        let points = self.data.points();
        // A metric says itself whether its distances are squared.
        let are_squared =
            points.map_or(request.squared, |points| points.space().metric == Metric::SqEuclidean);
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
        let is_directed = request.directed == Some(true);
        let paths = Paths::new(graph, length, is_directed)?;
        let still_holds = |note: &&Note| match note {
            Note::Direction { .. } | Note::Hops => false,
            Note::Negated => length != Length::Hops,
            _ => true,
        };
        let mut notes: Vec<_> = self.notes.iter().filter(still_holds).cloned().collect();
        notes.push(Note::Paths { length, is_directed });
        Ok(Self { data: Dataset::Paths(paths, points.cloned()), notes, ..self })
    }
}
