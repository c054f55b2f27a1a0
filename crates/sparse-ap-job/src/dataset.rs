//! A graph or points behind one set of jobs, for fronts that take either.

use std::borrow::Cow;

use sparse_ap::share::Share;
use sparse_ap::{Cancel, Clustering, Paths, Preference, Similarities};
use sparse_ap_driver::{Observer, Options, Outcome, Subject, cluster_paths, path_matrix_for};
use sparse_ap_points::{
    Cover, Pairs, Points, Reach, Silhouette, cluster_points, kcenter, kcenter_graph, silhouette,
};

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

    /// Each point's preference.
    pub fn preferences(&self, preference: &Preference) -> Result<Vec<f64>> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => Ok(preference.resolve(graph)?),
            Self::Paths(paths, _) => Ok(paths.preferences(preference)?),
            Self::AllPairs(points) => Ok(points.preferences(preference)?),
        }
    }

    pub(crate) fn cluster(
        &self,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Outcome> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => {
                Ok(sparse_ap_driver::cluster_observed(graph, options, observer)?)
            }
            Self::Paths(paths, _) => Ok(cluster_paths(paths, options, observer)?),
            Self::AllPairs(points) => Ok(cluster_points(points, options, observer)?),
        }
    }

    /// Calls `work` with the graph or the pairs that a run with these options is to solve.
    pub(crate) fn with_subject<T>(
        &self,
        options: &Options,
        cancel: &Cancel,
        work: impl FnOnce(Subject<'_>) -> Result<T, sparse_ap_driver::Error>,
    ) -> Result<T> {
        let (matrix, pairs);
        Ok(work(match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => Subject::Graph(graph),
            Self::AllPairs(points) => {
                matrix = match options.certify {
                    true => Some(points.full_matrix("a proven bound", cancel)?),
                    false => points.matrix_for(options, cancel)?,
                };
                pairs = Pairs::new(points, cancel.clone());
                matrix.as_ref().map_or(Subject::AllPairs(&pairs), Subject::Graph)
            }
            Self::Paths(paths, _) => {
                matrix = path_matrix_for(paths, options)?;
                matrix.as_ref().map_or(Subject::AllPairs(paths), Subject::Graph)
            }
        })?)
    }

    /// `None` for a plain graph, or where a silhouette is not defined.
    pub fn silhouette(
        &self,
        clustering: &Clustering,
        cancel: &Cancel,
    ) -> Result<Option<Silhouette>> {
        self.points()
            .map_or(Ok(None), |points| Ok(silhouette(points, &clustering.labels(), cancel)?))
    }

    /// The known similarities. Of all pairs of many points, they are a sample.
    pub(crate) fn similarity_values(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => {
                graph.matrix().into_raw_storage().2.into()
            }
            Self::Paths(paths, _) => paths.sample_similarities().0.into(),
            Self::AllPairs(points) => points.sample_similarities().into(),
        }
    }

    /// Farthest-first centres: by plain distance for points, and by shortest paths for a graph.
    pub fn kcenter(&self, reach: Reach, cancel: &Cancel) -> Result<Cover> {
        match self {
            Self::AllPairs(points) | Self::Neighbours(points, _) => {
                Ok(kcenter(points, reach, cancel)?)
            }
            Self::Paths(paths, _) => crate::paths::kcenter(paths, reach, cancel),
            Self::Graph(graph) => Ok(kcenter_graph(graph, reach, cancel)?),
        }
    }
}
