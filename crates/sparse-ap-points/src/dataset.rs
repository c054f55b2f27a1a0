//! A graph or points behind one set of jobs, for fronts that take either.

use std::borrow::Cow;

use sparse_ap::quantile::quantile;
use sparse_ap::{Clustering, Hierarchy, Preference, Similarities};
use sparse_ap_driver::{
    Comparison, Observer, Options, Outcome, PreferenceRange, Subject, SweepPoint,
};

use crate::all_pairs::cluster_points;
use crate::error::Error;
use crate::kcenter::{Cover, Reach, kcenter, kcenter_graph};
use crate::neighbours::{Links, knn};
use crate::points::Points;
use crate::silhouette::{Silhouette, silhouette};

/// The neighbours along which clusters of all pairs are merged.
const MERGE_NEIGHBOURS: usize = 10;

#[derive(Clone, Debug)]
pub enum Dataset {
    Graph(Similarities),
    AllPairs(Points),
    /// Points that are clustered on a graph of their neighbours.
    Neighbours(Points, Similarities),
}

impl Dataset {
    pub fn graph(&self) -> Option<&Similarities> {
        if let Self::Graph(graph) | Self::Neighbours(_, graph) = self { Some(graph) } else { None }
    }

    pub fn points(&self) -> Option<&Points> {
        if let Self::AllPairs(points) | Self::Neighbours(points, _) = self {
            Some(points)
        } else {
            None
        }
    }

    /// The numbers of points and of edges.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => (graph.points(), graph.edges()),
            Self::AllPairs(points) => (points.count(), points.count() * (points.count() - 1)),
        }
    }

    pub fn preferences(&self, preference: &Preference) -> Result<Vec<f64>, Error> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => Ok(preference.resolve(graph)?),
            Self::AllPairs(points) => points.preferences(preference),
        }
    }

    pub fn cluster(
        &self,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Outcome, Error> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => {
                Ok(sparse_ap_driver::cluster_observed(graph, options, observer)?)
            }
            Self::AllPairs(points) => cluster_points(points, options, observer),
        }
    }

    /// `None` for a plain graph, or where a silhouette is not defined.
    pub fn silhouette(&self, clustering: &Clustering) -> Option<Silhouette> {
        silhouette(self.points()?, &clustering.labels())
    }

    /// Clusters at each of `preferences`.
    pub fn sweep(
        &self,
        preferences: &[f64],
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Vec<SweepPoint>, Error> {
        let matrix =
            if let Self::AllPairs(points) = self { points.matrix_for(options)? } else { None };
        let subject = match (self, &matrix) {
            (_, Some(graph)) | (Self::Graph(graph) | Self::Neighbours(_, graph), _) => {
                Subject::Graph(graph)
            }
            (Self::AllPairs(points), None) => Subject::AllPairs(points),
        };
        let rate = |outcome: &Outcome| {
            self.silhouette(&outcome.clustering).map(|silhouette| silhouette.mean)
        };
        Ok(sparse_ap_driver::sweep(subject, preferences, options, observer, rate)?)
    }

    /// The known similarities. Of all pairs of many points, they are a sample.
    pub fn similarity_values(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => {
                graph.matrix().into_raw_storage().2.into()
            }
            Self::AllPairs(points) => points.sample_similarities().into(),
        }
    }

    /// `count` preferences that run from very few clusters to many.
    pub fn sweep_preferences(&self, count: usize) -> Vec<f64> {
        let (points, values) = (self.size().0 as f64, self.similarity_values());
        let is_full = self.graph().is_none_or(Similarities::is_full);
        let at = |q: f64| quantile(&&values[..], q).unwrap_or(0.0);
        let (highest, median) = (at(1.0), at(0.5));
        // A cluster pays for itself once its members' savings add up to the depth of the preference.
        let (members, last) = if is_full {
            (points / 8.0, at(0.9))
        } else {
            (values.len() as f64 / points, at(0.75))
        };
        sparse_ap_driver::spread_preferences(
            highest - (highest - median) * members.max(4.0),
            last,
            highest,
            count,
        )
    }

    /// The useful preferences, and for a graph its fewest clusters as found and as proved.
    pub fn reach(
        &self,
        observer: &mut dyn Observer,
    ) -> Result<(Option<PreferenceRange>, (usize, usize)), Error> {
        let of_graph = |graph: &Similarities, observer: &mut dyn Observer| {
            let floor = sparse_ap_driver::fewest_clusters(graph, observer)?;
            Ok((
                sparse_ap_driver::preference_range(graph, &floor.is_exemplar),
                (floor.found, floor.proven),
            ))
        };
        match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => of_graph(graph, observer),
            Self::AllPairs(points) if points.count() <= crate::MOST_EXACT_QUANTILE_POINTS => {
                of_graph(&points.full_matrix("")?, observer)
            }
            Self::AllPairs(points) => {
                // One cluster and each point's best edge are all that MATLAB's bound asks for.
                let nearest = knn(points, 1, Links::Directed, None)?.similarities;
                let one = cluster_points(
                    points,
                    &Options { clusters: Some(1), ..Options::with_preference(0.0) },
                    observer,
                )?;
                let peaks = nearest.matrix().data().to_vec();
                Ok((PreferenceRange::of_full_matrix(one.clustering.scores().dpsim, peaks), (1, 1)))
            }
        }
    }

    /// Farthest-first centres: by plain distance for points, and by shortest paths for a graph.
    pub fn kcenter(&self, reach: Reach) -> Result<Cover, Error> {
        match self {
            Self::AllPairs(points) | Self::Neighbours(points, _) => kcenter(points, reach),
            Self::Graph(graph) => kcenter_graph(graph, reach),
        }
    }

    /// Joins the clusters along their edges; for all pairs, along those of a kNN graph.
    pub fn merge(&self, clustering: &Clustering) -> Result<Hierarchy, Error> {
        Ok(match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) if !graph.is_full() => {
                Hierarchy::new(graph, clustering)?
            }
            Self::Graph(graph) | Self::Neighbours(_, graph) => Hierarchy::complete(
                &graph.nearest(&vec![true; graph.points()], MERGE_NEIGHBOURS),
                clustering,
                |i, k| graph.get(i, k).unwrap_or(f64::MIN),
            )?,
            Self::AllPairs(points) => {
                let graph = knn(points, MERGE_NEIGHBOURS, Links::Directed, None)?.similarities;
                Hierarchy::complete(&graph, clustering, |i, k| points.similarity(i, k))?
            }
        })
    }

    /// Scores `ours` and `theirs`, each a point's exemplar, and compares them.
    pub fn compare(
        &self,
        preferences: &[f64],
        theirs: &[u32],
        ours: Vec<u32>,
    ) -> Result<(Comparison, Clustering), Error> {
        let used_edges;
        let graph = match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => graph,
            Self::AllPairs(points) => {
                let pairs = (0..)
                    .zip(theirs)
                    .chain((0..).zip(&ours))
                    .filter(|&(i, &k)| (i.max(k) as usize) < points.count());
                used_edges = Similarities::from_triples(
                    points.count(),
                    pairs.map(|(i, &k)| (i, k, points.similarity(i, k))),
                )?;
                &used_edges
            }
        };
        let ours = Clustering::new(graph, preferences, ours)?;
        Ok((sparse_ap_driver::compare(graph, preferences, theirs, &ours)?, ours))
    }
}
