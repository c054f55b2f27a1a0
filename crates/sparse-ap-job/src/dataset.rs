//! A graph or points behind one set of jobs, for fronts that take either.

use std::borrow::Cow;

use sparse_ap::share::{Ranks, Share};
use sparse_ap::{Cancel, Clustering, Paths, Preference, Similarities};
use sparse_ap_driver::{CandidatePairs, Options, Subject, Weights};
use sparse_ap_points::{Pairs, Points, Silhouette, silhouette};

use crate::error::Result;

/// What is clustered.
#[derive(Clone, Debug)]
pub enum Dataset {
    /// Known edges.
    Graph(Similarities),
    /// Points, any of which may join any other.
    AllPairs(Points),
    /// Points that are clustered on a graph of their neighbours.
    Neighbours(Points, Similarities),
    /// The shortest paths of a graph, and the points whose neighbours it links, if any.
    Paths(Paths, Option<Points>),
}

impl Dataset {
    /// `None` for all pairs, and for paths.
    pub fn graph(&self) -> Option<&Similarities> {
        if let Self::Graph(graph) | Self::Neighbours(_, graph) = self { Some(graph) } else { None }
    }

    /// `None` for a plain graph.
    pub fn points(&self) -> Option<&Points> {
        match self {
            Self::AllPairs(points) | Self::Neighbours(points, _) => Some(points),
            Self::Paths(_, points) => points.as_ref(),
            Self::Graph(_) => None,
        }
    }

    /// The rows that this process holds.
    pub(crate) fn share(&self) -> Share {
        self.graph().map(|graph| graph.share().clone()).unwrap_or_default()
    }

    /// The numbers of points, and of the edges that this process holds.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => (graph.points(), graph.edges()),
            Self::Paths(paths, _) => (paths.points(), paths.edges()),
            Self::AllPairs(points) => (points.count(), points.count() * (points.count() - 1)),
        }
    }

    /// See [`Subject::preferences_under`].
    pub(crate) fn preferences_under(
        &self,
        ranks: &Ranks,
        options: &Options,
        weights: Option<&Weights>,
        rule: &Preference,
    ) -> Result<Vec<f64>> {
        self.with_subject(ranks.cancel(), |subject| {
            Ok(subject.preferences_under(ranks, options, rule, weights)?)
        })
    }

    /// See [`Subject::candidate_pairs`].
    pub(crate) fn candidate_pairs(
        &self,
        options: &Options,
        cancel: &Cancel,
    ) -> Result<Option<CandidatePairs>> {
        self.with_subject(cancel, |subject| {
            Ok(subject.candidate_pairs(&Ranks::default(), options, None)?)
        })
    }

    /// Calls `work` with these data as the driver takes them. `cancel` stops their searches.
    pub(crate) fn with_subject<T>(
        &self,
        cancel: &Cancel,
        work: impl FnOnce(Subject<'_>) -> T,
    ) -> T {
        match self {
            Self::Graph(graph) => work(Subject::Graph(graph)),
            Self::AllPairs(points) => work(Subject::AllPairs(&Pairs::new(points, cancel.clone()))),
            Self::Neighbours(points, graph) => {
                work(Subject::Neighbours(graph, &Pairs::new(points, cancel.clone())))
            }
            Self::Paths(paths, _) => work(Subject::AllPairs(&paths.with_cancel(cancel))),
        }
    }

    /// `None` for a plain graph, or where a silhouette is not defined.
    pub fn silhouette(
        &self,
        clustering: &Clustering,
        cancel: &Cancel,
    ) -> Result<Option<Silhouette>> {
        self.points()
            .map_or(Ok(None), |points| Ok(silhouette(points, &clustering.member_labels(), cancel)?))
    }

    /// The known similarities. Of all pairs of many points, they are a sample.
    pub(crate) fn similarity_values(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => graph.values().into(),
            Self::Paths(paths, _) => paths.sample_similarities().0.into(),
            Self::AllPairs(points) => points.sample_similarities().into(),
        }
    }
}
