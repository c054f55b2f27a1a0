//! What a job gives.

use std::sync::Arc;

use sparse_ap::{Grouping, Hierarchy, Scores};
use sparse_ap_driver::{Options, Outcome, Weights};
use sparse_ap_io::Labels;
use sparse_ap_points::Silhouette;

use crate::error::Result;
use crate::input::Input;
use crate::labelling::Agreement;
use crate::note::Note;

/// A finished job. What was not wanted is empty.
#[derive(Clone, Debug)]
pub struct Run {
    /// What was clustered, as it was read.
    pub input: Arc<Input>,
    /// The clustering, and how it came about.
    pub outcome: Outcome,
    /// The solver's options, with the roles and the sizes as they were matched to the input.
    pub options: Options,
    /// How many times each point counts, unless all count once.
    pub weights: Option<Weights>,
    /// The scores of each iteration.
    pub history: Vec<Scores>,
    /// The assignment of each iteration.
    pub assignments: Vec<Vec<u32>>,
    /// The silhouette, if it was wanted and is defined.
    pub silhouette: Option<Silhouette>,
    /// All merges of the clusters.
    pub hierarchy: Option<Hierarchy>,
    /// The points' groups.
    pub groups: Option<Grouping>,
    /// The points' known classes.
    pub labels: Option<Labels>,
    /// The input's notes, and then the run's own.
    pub notes: Vec<Note>,
    pub(crate) preference: Option<f64>,
}

impl Run {
    /// The preference, if all points have the same.
    pub fn preference(&self) -> Option<f64> {
        self.preference
    }

    /// How well the groups, or without them the clusters, match the known classes.
    pub fn agreement(&self) -> Result<Option<Agreement>> {
        let rate = |labels| match &self.groups {
            Some(groups) => Agreement::new(labels, groups.labels()),
            None => Agreement::new(labels, &self.outcome.clustering.labels()),
        };
        self.labels.as_ref().map(rate).transpose()
    }
}
