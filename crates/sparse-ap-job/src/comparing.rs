//! Another tool's result, scored beside ours.

use std::borrow::Cow;

use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Similarities};
use sparse_ap_driver::{Comparison, Observer, Options, Problem, Subject, Weights};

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
        let weights = input.weights(&Ranks::default(), self.weights.as_ref(), &mut notes)?;
        let weights = weights.as_ref();
        let options = self.options_for(&Ranks::default(), input, weights, &mut notes)?;
        let cancel = observer.cancel();
        let (ours, preferences) = match ours {
            Some(ours) => {
                // Without a run, no preference is found for a count.
                let options = Options { clusters: None, certify: false, ..options.clone() };
                let problem = |subject: Subject<'_>| {
                    Problem::new(subject, weights, None, &options)
                        .map(|problem| problem.preferences().to_vec())
                };
                (ours, input.data.with_subject(&cancel, problem)?)
            }
            None => {
                let outcome = input.solve(&Ranks::default(), weights, None, &options, observer)?;
                (outcome.clustering.assignment().into(), outcome.preferences)
            }
        };
        let (comparison, ours) = input.data.with_subject(&cancel, |subject| {
            compare(subject, weights, &preferences, theirs, ours)
        })?;
        notes.extend(
            options.preference.is_none().then(|| Note::ScoredAt { preference: preferences[0] }),
        );
        Ok(Compared { comparison, ours, notes })
    }
}

/// Scores `ours` and `theirs`, each a point's exemplar, and compares them.
fn compare(
    subject: Subject<'_>,
    weights: Option<&Weights>,
    preferences: &[f64],
    theirs: &[u32],
    ours: Vec<u32>,
) -> Result<(Comparison, Clustering)> {
    let mut graph = match subject {
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => Cow::Borrowed(graph),
        Subject::AllPairs(pairs) => {
            let mut used = Vec::new();
            for exemplars in [theirs, &ours] {
                let edges = (0..).zip(exemplars).zip(pairs.similarities(exemplars)?);
                used.extend(edges.map(|((i, &k), value)| (i, k, value)));
            }
            used.retain(|&(.., value)| value.is_finite());
            Cow::Owned(Similarities::from_triples(pairs.points(), used)?)
        }
    };
    if let Some(weights) = weights {
        graph = Cow::Owned(graph.weighted(|i| weights.values()[i as usize], |_, _| true)?);
    }
    let ours = Clustering::new(&graph, preferences, ours)
        .map_err(|error| Error::from(error).about("our result is not valid for this input"))?;
    Ok((sparse_ap_driver::compare(&graph, preferences, theirs, &ours)?, ours))
}
