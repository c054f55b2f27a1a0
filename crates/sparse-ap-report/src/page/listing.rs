//! The points and clusters that a page lists.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap::noise::uniform;

use super::left_out::LeftOut;
use super::packing::{Grid, pack, significant};
use crate::clustered::Clustered;
use crate::colours::NAMED;
use crate::figure::Error;
use crate::map::Coordinate;
use crate::partition::Partition;

/// A browser unpacks, sorts and draws this many in about a second.
const MOST_POINTS: usize = 200_000;
/// Of more points, at most so many clusters are listed, each with its exemplar and its worst fit.
const MOST_CLUSTERS: usize = MOST_POINTS / 2 - 2;

/// Clusters, the largest first, each with its exemplar and then from the best fit to the worst. The
/// unassigned points follow, and then the closed sites.
pub(super) struct Listing<'a> {
    subject: &'a Clustered<'a>,
    /// The label of each listed cluster.
    pub clusters: Vec<usize>,
    /// How many points are listed of each of those, of the unassigned points and of the closed sites.
    counts: Vec<usize>,
    pub points: Vec<u32>,
    /// The points and sites that are not listed.
    pub left_out: Vec<u32>,
}

/// What the script gets. Where a comment does not say otherwise, a list has an entry for each listed point.
#[derive(Serialize)]
struct Columns<'a> {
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
    partitions: Vec<Parts<'a>>,
    coordinates: Vec<Grid<'a>>,
    left_out: Option<LeftOut>,
}

#[derive(Serialize)]
struct Parts<'a> {
    noun: &'a str,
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
        let mut members = subject.members();
        let mut clusters: Vec<_> = (0..members.len()).collect();
        clusters.sort_by_key(|&label| Reverse(members[label].len()));
        let unlisted = match assignment.len() > MOST_POINTS {
            true => clusters.split_off(MOST_CLUSTERS.min(clusters.len())),
            false => Vec::new(),
        };
        let mut left_out: Vec<_> = unlisted.iter().flat_map(|&k| &members[k]).copied().collect();
        let mut parts: Vec<_> = clusters.iter().map(|&k| std::mem::take(&mut members[k])).collect();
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
        Self { subject, clusters, counts, points, left_out }
    }

    /// How many of those that are left out are no sites.
    pub fn points_left_out(&self) -> usize {
        self.left_out.iter().filter(|&&i| (i as usize) < self.subject.clustering.points()).count()
    }

    pub fn column<T: Send>(&self, cell: impl Fn(u32) -> T + Sync) -> Vec<T> {
        self.points.par_iter().map(|&point| cell(point)).collect()
    }

    /// With some `coordinates`, and the first so many `levels` of groups.
    pub fn packed_columns(
        &self,
        coordinates: &[&Coordinate],
        levels: usize,
    ) -> Result<String, Error> {
        let subject = &Clustered { levels: &self.subject.levels[..levels], ..*self.subject };
        let by_cluster = subject.by_cluster();
        let Clustered { clustering, terms, weights, measure, .. } = *subject;
        let fit = |point: u32| match clustering.assignment()[point as usize] {
            k if k == point || k == NO_EXEMPLAR => 0.0,
            _ => significant(measure.of(clustering.similarities()[point as usize])),
        };
        let exemplars = || self.clusters.iter().map(|&label| clustering.exemplars()[label]);
        let loads = (weights.is_some() || !terms.sizes.is_empty()).then(|| subject.loads());
        let has_limits = terms.sizes.has_upper_limit();
        let is_kept = |&(_, k): &(usize, u32)| terms.kept.binary_search(&k).is_ok();
        let levels = (0..).map_while(|level| subject.by_group(level));
        let partitions: Vec<_> = levels.chain(subject.by_label()).collect();
        let number = |parts: &Partition<'_>, point| Some(parts.number(parts.rank(point)?));
        pack(&Columns {
            counts: &self.counts,
            numbers: exemplars().filter_map(|k| number(&by_cluster, k)).collect(),
            loads: loads.map(|loads| self.clusters.iter().map(|&label| loads[label]).collect()),
            limits: has_limits.then(|| exemplars().map(|k| terms.sizes.of(k)[1]).collect()),
            is_weighted: weights.is_some(),
            kept: exemplars().enumerate().filter(is_kept).map(|(row, _)| row).collect(),
            fit: self.column(fit),
            partitions: Vec::from_iter(partitions.iter().map(|parts| Parts {
                noun: &parts.noun,
                count: parts.count(),
                largest: (0..parts.count().min(NAMED)).map(|rank| parts.number(rank)).collect(),
                numbers: self.column(|point| number(parts, point)),
            })),
            coordinates: coordinates.iter().map(|axis| Grid::new(axis, &self.points)).collect(),
            left_out: (!self.left_out.is_empty())
                .then(|| LeftOut::new(subject, self, &by_cluster, &partitions)),
        })
    }
}
