//! A result, with all that plots and the page say about its points.

use rayon::prelude::*;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, NO_EXEMPLAR};
use sparse_ap_driver::Sizes;

/// What the user calls a similarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measure<'a> {
    /// Such as "squared distance".
    pub name: &'a str,
    /// Whether similarities are its negation.
    pub is_distance: bool,
}

impl<'a> Measure<'a> {
    /// The similarity itself.
    pub const SIMILARITY: Self = Self { name: "similarity", is_distance: false };

    /// One of which the similarity is the negation.
    pub fn distance(name: &'a str) -> Self {
        Self { name, is_distance: true }
    }

    /// Such as "a distance of 3 km", for the "distance in km".
    pub fn amounting_to(self, value: &str) -> String {
        let has_vowel = self.name.to_lowercase().starts_with(['a', 'e', 'i', 'o']);
        let article = if has_vowel { "an" } else { "a" };
        match self.name.split_once(" in ") {
            Some((name, unit)) => format!("{article} {name} of {value} {unit}"),
            None => format!("{article} {} of {value}", self.name),
        }
    }

    /// Such as "a distance of at most 3".
    pub fn bounded(self, limit: &str) -> String {
        self.amounting_to(&format!(
            "at {} {limit}",
            if self.is_distance { "most" } else { "least" }
        ))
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

/// One level of groups.
#[derive(Clone, Copy, Debug)]
pub struct Level<'a> {
    /// Each point's group. They count from 0, and are no more than the points.
    pub of_points: &'a [u32],
    /// The number that is shown for each group. Empty if those are their labels.
    pub numbers: &'a [u32],
}

/// What was asked of the exemplars and their clusters.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The points or sites that had to be exemplars, ascending.
    pub kept: Vec<u32>,
    /// The limits on the clusters' loads.
    pub sizes: Sizes,
}

/// What is shown. Whatever has an entry for each point must be as long as the clustering.
#[derive(Clone, Copy)]
pub struct Clustered<'a> {
    /// The result.
    pub clustering: &'a Clustering,
    /// The groups at each level. Plots show the first.
    pub levels: &'a [Level<'a>],
    /// The number that is shown for each cluster. Empty if those are their labels.
    pub cluster_numbers: &'a [u32],
    /// What was asked of the clusters.
    pub terms: &'a Terms,
    /// What each point adds to the load of its cluster, if that is not 1.
    pub weights: Option<&'a [f64]>,
    /// They give plots their colours.
    pub classes: Option<Classes<'a>>,
    /// The id of a point.
    pub name: &'a (dyn Fn(u32) -> String + Sync),
    /// A text for each point, which the page shows beside its id.
    pub texts: Option<&'a [String]>,
    /// The terms in which similarities are shown.
    pub measure: Measure<'a>,
}

impl Clustered<'_> {
    /// The total weight of each cluster's points.
    pub fn loads(&self) -> Vec<f64> {
        let weight = |point: usize| self.weights.map_or(1.0, |weights| weights[point]);
        self.clustering.totals_on(&Ranks::default(), weight)
    }

    /// The similarity of each member that is no exemplar to its own, the worst first.
    pub fn fits(&self) -> Vec<f64> {
        let points = (0..).zip(self.clustering.assignment()).zip(self.clustering.similarities());
        let mut fits: Vec<_> =
            points.filter(|&((i, &k), _)| i != k && k != NO_EXEMPLAR).map(|(_, &s)| s).collect();
        fits.par_sort_unstable_by(f64::total_cmp);
        fits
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
