//! The points and clusters that a page lists.

use std::mem::take;

use rayon::prelude::*;
use serde::Serialize;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::uniform;

use super::left_out::LeftOut;
use super::packing::{Grid, significant};
use crate::clustered::Clustered;
use crate::colours::NAMED;
use crate::map::Map;
use crate::partition::Partition;

/// A browser unpacks, sorts and draws this many in about a second.
const MOST_POINTS: usize = 200_000;
/// Of more points, at most so many clusters are listed, each with its exemplar and its worst fit.
const MOST_CLUSTERS: usize = MOST_POINTS / 2 - 2;

/// Clusters, the largest first, each with its exemplar and then from the best fit to the worst. The
/// unassigned points follow, and then the closed sites.
pub(super) struct Listing<'a> {
    pub subject: &'a Clustered<'a>,
    pub by_cluster: Partition<'a>,
    /// How many clusters are listed.
    pub clusters: usize,
    /// How many points are listed of each cluster, of the unassigned points and of the closed sites.
    counts: Vec<usize>,
    pub points: Vec<u32>,
    /// The points and sites that are not listed.
    pub left_out: Vec<u32>,
}

/// What the script gets. Where a comment does not say otherwise, a list has an entry for each listed point.
#[derive(Serialize)]
pub(super) struct Columns<'a> {
    counts: &'a [usize],
    /// For each listed cluster: its number, its load, and the most that this may be.
    numbers: Vec<u32>,
    loads: Option<Vec<f64>>,
    limits: Option<Vec<f64>>,
    is_weighted: bool,
    /// The listed clusters whose exemplar was kept.
    kept: Vec<usize>,
    fit: Vec<f64>,
    /// The groups at each level, and then the labels.
    pub partitions: Vec<Parts>,
    /// The two axes of the map, and then the features that may take their place.
    pub coordinates: Vec<Grid<'a>>,
    left_out: Option<LeftOut>,
}

#[derive(Serialize)]
pub(super) struct Parts {
    noun: String,
    /// How many there are, listed or not.
    count: usize,
    /// The numbers of those that have a colour, in its order.
    largest: Vec<u32>,
    numbers: Vec<Option<u32>>,
}

impl<'a> Listing<'a> {
    /// Of too many points, each listed cluster keeps its exemplar, its worst fit and a sample.
    pub fn new(subject: &'a Clustered<'a>) -> Self {
        let (assignment, count) = (subject.clustering.assignment(), subject.clustering.points());
        let (mut members, by_cluster) = (subject.members(), subject.by_cluster());
        let ranked = by_cluster.ranked.iter().map(|&label| take(&mut members[label as usize]));
        let mut parts: Vec<_> = ranked.collect();
        let most = if assignment.len() > MOST_POINTS { MOST_CLUSTERS } else { usize::MAX };
        let clusters = parts.len().min(most);
        let mut left_out = parts.split_off(clusters).concat();
        for range in [0..count, count..assignment.len()] {
            parts.push(range.filter(|&i| assignment[i] == NO_EXEMPLAR).map(|i| i as u32).collect());
        }
        let ends: usize = parts.iter().map(|part| part.len().min(2)).sum();
        let inner: usize = parts.iter().map(|part| part.len().saturating_sub(2)).sum();
        let share = (MOST_POINTS - ends) as f64 / inner as f64;
        let (mut points, mut counts) = (Vec::new(), Vec::new());
        for part in &parts {
            let earlier = points.len();
            for (rank, &point) in part.iter().enumerate() {
                match rank == 0 || rank + 1 == part.len() || uniform(0, point.into()) < share {
                    true => points.push(point),
                    false => left_out.push(point),
                }
            }
            counts.push(points.len() - earlier);
        }
        Self { subject, by_cluster, clusters, counts, points, left_out }
    }

    /// The number of points that are left out, without sites.
    pub fn points_left_out(&self) -> usize {
        self.left_out.iter().filter(|&&i| (i as usize) < self.subject.clustering.points()).count()
    }

    pub fn column<T: Send>(&self, cell: impl Fn(u32) -> T + Sync) -> Vec<T> {
        self.points.par_iter().map(|&point| cell(point)).collect()
    }

    pub fn columns<'b>(&'b self, map: Option<&'b Map>) -> Columns<'b> {
        let subject = self.subject;
        let coordinates = map.into_iter().flat_map(|map| map.axes.iter().chain(&map.features));
        let Clustered { clustering, terms, weights, measure, .. } = *subject;
        let fit = |point: u32| match clustering.assignment()[point as usize] {
            k if k == point || k == NO_EXEMPLAR => 0.0,
            _ => significant(measure.of(clustering.similarities()[point as usize])),
        };
        let labels = || self.by_cluster.ranked[..self.clusters].iter().map(|&label| label as usize);
        let exemplars = || labels().map(|label| clustering.exemplars()[label]);
        let loads = (weights.is_some() || !terms.sizes.is_empty()).then(|| subject.loads());
        let has_limits = terms.sizes.has_upper_limit();
        let is_kept = |&(_, k): &(usize, u32)| terms.kept.binary_search(&k).is_ok();
        let levels = (0..).map_while(|level| subject.by_group(level));
        let partitions: Vec<_> = levels.chain(subject.by_label()).collect();
        Columns {
            counts: &self.counts,
            numbers: (0..self.clusters).map(|rank| self.by_cluster.number(rank)).collect(),
            loads: loads.map(|loads| labels().map(|label| loads[label]).collect()),
            limits: has_limits.then(|| exemplars().map(|k| terms.sizes.of(k)[1]).collect()),
            is_weighted: weights.is_some(),
            kept: exemplars().enumerate().filter(is_kept).map(|(row, _)| row).collect(),
            fit: self.column(fit),
            partitions: Vec::from_iter(partitions.iter().map(|parts| Parts {
                noun: parts.noun.clone(),
                count: parts.count(),
                largest: (0..parts.count().min(NAMED)).map(|rank| parts.number(rank)).collect(),
                numbers: self.column(|point| Some(parts.number(parts.rank(point)?))),
            })),
            coordinates: coordinates.map(|axis| Grid::new(axis, &self.points)).collect(),
            left_out: (!self.left_out.is_empty()).then(|| LeftOut::new(self, &partitions)),
        }
    }
}
