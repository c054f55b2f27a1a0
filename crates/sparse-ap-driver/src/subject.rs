//! The kinds of similarities that can be clustered.

use sparse_ap::share::Share;
use sparse_ap::{Clustering, Preference, Similarities};

use crate::all_pairs::AllPairs;
use crate::error::Error;
use crate::weights::Weights;

/// What is clustered.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Known edges.
    Graph(&'a Similarities),
    /// All pairs of some points, by a metric or along [`Paths`](crate::Paths).
    AllPairs(&'a dyn PairSource),
    /// The edges between neighbouring points, whose other pairs are known too.
    Neighbours(&'a Similarities, &'a dyn PairSource),
}

/// An input that works out the similarity of any pair when it is asked.
pub trait PairSource: AllPairs {
    /// Each point's preference by this `rule`.
    fn preferences(&self, rule: &Preference, weights: Option<&Weights>) -> Result<Vec<f64>, Error>;

    /// The similarities of all pairs. `what` names the job that needs them, for the error.
    fn matrix(&self, what: &'static str) -> Result<Similarities, Error>;

    /// Each point's similarity to its exemplar: `-inf` if it has none, or if that is no point.
    fn similarities(&self, exemplars: &[u32]) -> Result<Vec<f64>, Error>;

    /// Each member's similarity to its exemplar, where the `clustering`'s own values may show the way.
    fn recomputed(&self, clustering: &Clustering) -> Result<Vec<f64>, Error> {
        self.similarities(clustering.assignment())
    }

    /// Each point's edges to `count` of the `exemplars`, which come with prices: those whose similarity less
    /// their price is highest, among the ones with a similarity of at least `least`. There may be others too.
    #[doc(hidden)]
    fn priced(
        &self,
        exemplars: &[(u32, f64)],
        count: usize,
        least: f64,
    ) -> Result<Similarities, Error>;

    /// A search for the pairs whose similarity is at least `least`. `is_exact` says whether it must
    /// find them all, and by default a large one need not.
    fn within(
        &self,
        _least: f64,
        _is_exact: Option<bool>,
    ) -> Result<Box<dyn RangeSearch + '_>, Error> {
        Err(Error::Unsupported("a threshold applies to edges, and not to paths".into()))
    }

    /// The similarity of a point to an equal one.
    fn own_similarity(&self) -> f64 {
        0.0
    }

    /// Whether a point that can join another may be out of that one's reach.
    fn is_directed(&self) -> bool {
        false
    }

    /// How many pairs of these `members` have at least that similarity, unless they are too many to count.
    fn count_within(&self, _members: &[u32], _least: f64) -> Result<Option<usize>, Error> {
        Ok(None)
    }
}

/// Finds the pairs of points within a threshold. Its lists of points ascend.
pub trait RangeSearch: Sync {
    /// The edges that lead from one of the `clients` to one of the `candidates`.
    fn edges(&self, clients: &[u32], candidates: &[u32]) -> Result<Similarities, Error>;

    /// For each point, the first point with the same row.
    fn originals(&self) -> Vec<u32>;

    /// Adds to a `graph` the edges of the copies among the `clients`: each has those of its original, one
    /// to it, and one back.
    fn with_copies(
        &self,
        graph: Similarities,
        clients: &[u32],
        originals: &[u32],
    ) -> Result<Similarities, Error>;

    /// An estimate of the share of the edges that were found so far, unless the search is exact.
    fn recall(&self) -> Option<f64>;
}

/// The graph of a threshold.
#[derive(Clone, Debug)]
pub struct ThresholdGraph {
    /// The edges, with the metric's own values.
    pub similarities: Similarities,
    /// For each point, the first point with the same row: itself, unless it is a copy.
    pub originals: Vec<u32>,
    /// Whether every point was searched for. Otherwise some have only their edges to the exemplars, and a few more.
    pub is_whole: bool,
    /// See [`RangeSearch::recall`].
    pub recall: Option<f64>,
}

impl<'a> Subject<'a> {
    /// The edges, unless all pairs count.
    pub fn graph(self) -> Option<&'a Similarities> {
        match self {
            Self::Graph(graph) | Self::Neighbours(graph, _) => Some(graph),
            Self::AllPairs(_) => None,
        }
    }

    /// The pairs that have a similarity, which in a graph are its edges.
    pub(crate) fn pairs(self) -> &'a dyn AllPairs {
        match self {
            Self::Graph(graph) | Self::Neighbours(graph, _) => graph,
            Self::AllPairs(pairs) => pairs,
        }
    }

    /// The points of this process, with its ghosts.
    pub(crate) fn points(self) -> usize {
        self.pairs().points()
    }

    pub(crate) fn share(self) -> Share {
        self.graph().map(|graph| graph.share().clone()).unwrap_or_default()
    }
}
