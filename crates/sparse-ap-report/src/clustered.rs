//! A result, with all that plots and the page say about its points.

use rayon::prelude::*;
use sparse_ap::{Clustering, NO_EXEMPLAR};

/// What the user calls a similarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure {
    /// Such as "squared distance".
    pub name: &'static str,
    /// Whether similarities are its negation.
    pub is_distance: bool,
}

impl Measure {
    /// The similarity itself.
    pub const SIMILARITY: Self = Self { name: "similarity", is_distance: false };

    /// One of which the similarity is the negation.
    pub fn distance(name: &'static str) -> Self {
        Self { name, is_distance: true }
    }

    /// Such as "a distance of at most 3".
    pub fn bounded(self, limit: &str) -> String {
        format!("a {} of at {} {limit}", self.name, if self.is_distance { "most" } else { "least" })
    }

    /// A similarity in these terms.
    pub fn of(self, similarity: f64) -> f64 {
        if self.is_distance { 0.0 - similarity } else { similarity }
    }
}

/// The classes that points are known to have.
#[derive(Clone, Copy)]
pub struct Classes<'a> {
    /// Each point's class. They count from 0, the largest first.
    pub of_points: &'a [Option<u32>],
    /// The label of each class.
    pub names: &'a [String],
}

/// What is shown. Whatever has an entry for each point must be as long as the clustering.
#[derive(Clone, Copy)]
pub struct Clustered<'a> {
    /// The result.
    pub clustering: &'a Clustering,
    /// Each point's group. They count from 0, and are no more than the points.
    pub groups: Option<&'a [u32]>,
    /// The number that is shown for each cluster. Empty if those are their labels.
    pub cluster_numbers: &'a [u32],
    /// The same for the groups.
    pub group_numbers: &'a [u32],
    /// They give plots their colours.
    pub classes: Option<Classes<'a>>,
    /// The id of a point.
    pub name: &'a (dyn Fn(u32) -> String + Sync),
    /// A text for each point, which the page shows beside its id.
    pub texts: Option<&'a [String]>,
    /// The terms in which similarities are shown.
    pub measure: Measure,
}

impl Clustered<'_> {
    pub(crate) fn cluster_number(&self, label: u32) -> u32 {
        self.cluster_numbers.get(label as usize).copied().unwrap_or(label)
    }

    pub(crate) fn group_number(&self, label: u32) -> u32 {
        self.group_numbers.get(label as usize).copied().unwrap_or(label)
    }

    /// The similarity of each member that is no exemplar to its own, the worst first.
    pub fn fits(&self) -> Vec<f64> {
        let points = (0..).zip(self.clustering.assignment()).zip(self.clustering.similarities());
        let mut fits: Vec<_> =
            points.filter(|&((i, &k), _)| i != k && k != NO_EXEMPLAR).map(|(_, &s)| s).collect();
        fits.par_sort_unstable_by(f64::total_cmp);
        fits
    }

    /// The points without an exemplar. Closed sites are not among them.
    pub(crate) fn unassigned(&self) -> Vec<u32> {
        let points = 0..self.clustering.points() as u32;
        points.filter(|&i| !self.clustering.is_member(i as usize)).collect()
    }

    /// Each cluster's exemplar, which may be a site, and then its members from the best fit to the worst.
    pub(crate) fn members(&self) -> Vec<Vec<u32>> {
        let (mut members, fits) = (self.clustering.members(), self.clustering.similarities());
        members.par_iter_mut().for_each(|members| {
            members[1..].sort_by(|&a, &b| fits[b as usize].total_cmp(&fits[a as usize]))
        });
        members
    }
}
