//! Another tool's result, scored beside ours.

use sparse_ap::{Clustering, Similarities};
use sparse_ap_driver::{Comparison, Observer, Weights};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::job::Job;
use crate::note::Note;

/// Another tool's result beside ours.
#[derive(Clone, Debug)]
pub struct Compared {
    /// The verdict, and where they differ.
    pub comparison: Comparison,
    /// Ours, scored in the same way.
    pub ours: Clustering,
    /// The input's, and then the comparison's own.
    pub notes: Vec<Note>,
}

impl Job {
    /// Scores `theirs` beside `ours`, or beside a new run. Each gives every point's exemplar.
    pub fn compare(
        &self,
        input: &Input,
        theirs: &[u32],
        ours: Option<Vec<u32>>,
        observer: &mut dyn Observer,
    ) -> Result<Compared> {
        if self.representatives.is_some() {
            return Err(Error::usage(
                "results are compared by their net similarity, which a threshold does not maximise",
            ));
        }
        let mut notes = input.notes.clone();
        let weights = input.weights(self.weights.as_ref(), &mut notes)?;
        let weights = weights.as_ref();
        let options = self.options_for(input, weights, &mut notes)?;
        let (ours, preferences) = match ours {
            Some(ours) => (ours, input.data.weighted_preferences(weights, options.preference())?),
            None => {
                let outcome = input.data.cluster_weighted(weights, &options, observer)?;
                (outcome.clustering.assignment().into(), outcome.preferences)
            }
        };
        let (comparison, ours) = input.data.compare(weights, &preferences, theirs, ours)?;
        notes.extend(
            options.preference.is_none().then(|| Note::ScoredAt { preference: preferences[0] }),
        );
        Ok(Compared { comparison, ours, notes })
    }
}

impl Dataset {
    /// Scores `ours` and `theirs`, each a point's exemplar, and compares them.
    fn compare(
        &self,
        weights: Option<&Weights>,
        preferences: &[f64],
        theirs: &[u32],
        ours: Vec<u32>,
    ) -> Result<(Comparison, Clustering)> {
        let used_edges;
        let graph = match self {
            Self::Graph(graph) | Self::Neighbours(_, graph) => graph,
            Self::Paths(paths, _) => {
                let mut triples = Vec::new();
                for exemplars in [theirs, &ours] {
                    let edges = (0..).zip(exemplars).zip(paths.similarities(exemplars)?);
                    triples.extend(edges.map(|((i, &k), value)| (i, k, value)));
                }
                triples.retain(|&(.., value)| value.is_finite());
                used_edges = Similarities::from_triples(paths.points(), triples)?;
                &used_edges
            }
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
        let weighted =
            weights.map(|weights| graph.weighted(weights.values(), |_| true)).transpose()?;
        let graph = weighted.as_ref().unwrap_or(graph);
        let ours = Clustering::new(graph, preferences, ours)
            .map_err(|error| Error::from(error).about("our result is not valid for this input"))?;
        Ok((sparse_ap_driver::compare(graph, preferences, theirs, &ours)?, ours))
    }
}
