//! Another tool's result, scored beside ours.

use std::borrow::Cow;
use std::path::Path;

use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, NO_EXEMPLAR, Similarities, check_length};
use sparse_ap_driver::{
    Comparison, CopyScores, Judge, Judged, Observer, Options, Problem, Subject, Weights,
};
use sparse_ap_io::read_choices;
use sparse_ap_report::counted;

use crate::error::{Error, Result};
use crate::input::Input;
use crate::job::{Job, Resolved};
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

impl Input {
    /// A result in a file, as [`Job::compare`] takes it. With `centres`, it holds labels that index those.
    pub fn read_result(&self, path: &Path, centres: Option<&Path>) -> Result<Vec<u32>> {
        let sites = (self.sites > 0).then(|| self.leader_names());
        Ok(read_choices(path, centres, &self.point_names(), sites.as_deref())?)
    }
}

impl Job {
    /// Scores `theirs` beside `ours`, or beside a new run. Each gives every point's exemplar,
    /// which is a position among the sites if there are any.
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
        let Resolved { weights, options, .. } =
            self.resolve(&Ranks::default(), input, &mut notes)?;
        let weights = weights.as_ref();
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
                (outcome.clustering.choices(), outcome.preferences)
            }
        };
        let (theirs, ours) = (with_sites(input, theirs)?, with_sites(input, &ours)?);
        let (comparison, ours) = input.data.with_subject(&cancel, |subject| {
            compare(subject, weights, &preferences, &options, &theirs, &ours)
        })?;
        let usual = preferences
            .iter()
            .rfind(|value| value.is_finite())
            .filter(|_| options.preference.is_none());
        notes.extend(usual.map(|&preference| Note::ScoredAt { preference }));
        Ok(Compared { comparison, ours, notes })
    }
}

/// Each point's exemplar as the driver counts it, followed by an entry for each site.
fn with_sites(input: &Input, choices: &[u32]) -> Result<Vec<u32>> {
    let points = input.names.len() - input.sites;
    check_length("assigned points", points, choices.len())?;
    let first = input.first_leader() as u32;
    let exemplars = choices.iter().map(|choice| choice.saturating_add(first));
    Ok(exemplars.chain(std::iter::repeat_n(NO_EXEMPLAR, input.sites)).collect())
}

/// Scores `ours` and `theirs`, each a point's exemplar, and compares them.
fn compare(
    subject: Subject<'_>,
    weights: Option<&Weights>,
    preferences: &[f64],
    options: &Options,
    theirs: &[u32],
    ours: &[u32],
) -> Result<(Comparison, Clustering)> {
    let mut graph = match subject {
        Subject::Graph(graph) | Subject::Neighbours(graph, _) => Cow::Borrowed(graph),
        Subject::AllPairs(pairs) => {
            let mut used = Vec::new();
            for exemplars in [theirs, ours] {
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
    let scores =
        CopyScores::new(&Ranks::default(), subject, weights, options.sites).added_to(preferences);
    let judge = Judge { similarities: &graph, preferences: &scores, weights, options };
    let Judged { clustering: ours, faults, wrong_sizes } = judge.judged(ours)?;
    let flaw = match (faults.len(), wrong_sizes.len()) {
        (0, 0) => return Ok((sparse_ap_driver::compare(&judge, theirs, &ours)?, ours)),
        (0, clusters) => {
            format!("it breaks the limits on sizes in {}", counted(clusters, "cluster"))
        }
        (points, _) => format!("it has no valid exemplar for {}", counted(points, "point")),
    };
    Err(Error::input(flaw).about("our result is not valid for this input"))
}
