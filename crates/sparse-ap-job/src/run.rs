//! What a job gives.

use std::sync::Arc;

use sparse_ap::{Grouping, Hierarchy, Scores};
use sparse_ap_driver::{Options, Outcome, Weights};
use sparse_ap_io::Labels;
use sparse_ap_points::Silhouette;

use crate::census::Census;
use crate::error::Result;
use crate::input::Input;
use crate::labelling::Agreement;
use crate::note::Note;
use crate::numbering::Numbering;

/// A finished job. What was not wanted is empty.
#[derive(Clone, Debug)]
pub struct Run {
    /// What was clustered, as it was read.
    pub input: Arc<Input>,
    /// The clustering, and how it came about.
    pub outcome: Outcome,
    /// The solver's options, with the roles and the sizes as they were matched to the input.
    pub options: Options,
    /// The threshold, in the input's own terms.
    pub within: Option<f64>,
    /// How many times each point counts, if that was given.
    pub weights: Option<Weights>,
    /// How many points are covered, and how large the clusters are.
    pub census: Census,
    /// The scores of each iteration.
    pub history: Vec<Scores>,
    /// The assignment of each iteration.
    pub assignments: Vec<Vec<u32>>,
    /// The silhouette, if it was wanted and is defined.
    pub silhouette: Option<Silhouette>,
    /// All merges of the clusters.
    pub hierarchy: Option<Hierarchy>,
    /// The points' groups at each level.
    pub groups: Vec<Grouping>,
    /// The central point of each group at each level.
    pub centres: Vec<Vec<u32>>,
    /// What users see in place of the labels of the clusters and groups.
    pub numbering: Numbering,
    /// The points' known classes.
    pub labels: Option<Labels>,
    /// The input's notes, and then the run's own.
    pub notes: Vec<Note>,
    /// The preference, if all points have the same.
    pub preference: Option<f64>,
}

impl Run {
    /// The preference of each site if there are any, and else of each point.
    pub fn preferences(&self) -> &[f64] {
        preferences_of_leaders(&self.outcome)
    }

    /// After an approximate search: an estimate of the share of the neighbours, or of the pairs within
    /// the threshold, that it found.
    pub fn recall(&self) -> Option<f64> {
        self.outcome.coverage.and_then(|coverage| coverage.recall).or(self.input.recall)
    }

    /// How well the first level's groups, or without them the clusters, match the known classes.
    pub fn agreement(&self) -> Result<Option<Agreement>> {
        let Some(labels) = &self.labels else { return Ok(None) };
        match self.groups.first() {
            Some(groups) => Agreement::new(labels, groups.labels()),
            None => Agreement::new(labels, &self.outcome.clustering.member_labels()),
        }
    }

    /// The modularity of the first level's groups.
    pub fn modularity(&self) -> Option<f64> {
        self.groups.first().map(Grouping::modularity)
    }

    /// Whether it covers the most that a given number of exemplars can, and may leave points unassigned.
    pub fn covers_most(&self) -> bool {
        self.within.is_some() && self.options.clusters.is_some()
    }
}

/// The preferences of the sites if there are any, and else those of the points.
pub(crate) fn preferences_of_leaders(Outcome { clustering, preferences, .. }: &Outcome) -> &[f64] {
    &preferences[if clustering.sites() > 0 { clustering.points() } else { 0 }..]
}
