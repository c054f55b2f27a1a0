//! Nearest neighbours, by whichever method suits the points.

mod best;
mod cells;
mod filters;
mod hashing;
mod index;
mod join;
mod lists;
mod overlaps;
mod panels;
mod prefix;
mod priced;
mod recent;
mod shortlist;
mod sift;
mod tree;
mod within;

use sparse_ap::{Cancel, Similarities};

pub(crate) use cells::SearchGoal;
pub(crate) use index::{Flat, Index, MOST_TREE_DIMENSIONS};
use lists::NeighbourLists;
use panels::QueryBatch;
pub(crate) use priced::priced;
pub(crate) use recent::Recent;
use shortlist::Shortlist;
pub(crate) use sift::Sift;

pub use best::{assign, assign_within};
pub(crate) use within::ThresholdSearch;
pub use within::{MOST_WITHIN_EDGES, within};

use crate::copies::Distinct;
use crate::error::Error;
use crate::points::Points;
use crate::storage::MOST_NARROW_DIMENSIONS;

/// Multiplications that an exact search may take before an approximate one is used: a few seconds.
const MOST_EXACT_WORK: f64 = 3e11;
/// The share of true neighbours that an approximate graph is sized to have.
const TARGET_RECALL: f64 = 0.97;
/// Queries that are searched for together.
pub(crate) const BATCH: usize = 96;
/// A graph with more edges would take over 100 GB to cluster.
const MOST_EDGES: usize = 1 << 32;

/// Which of the links from each point to its nearest become edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Links {
    /// Every link, in its own direction.
    #[default]
    Directed,
    /// Every link, in both directions.
    Union,
    /// Only the links that run both ways.
    Mutual,
}

/// A kNN graph.
#[derive(Clone, Debug)]
pub struct Neighbours {
    /// Each point's edges to its neighbours.
    pub similarities: Similarities,
    /// If the search was approximate, the share of true neighbours that it found in a sample.
    pub recall: Option<f64>,
}

/// Links each point to its `count` nearest others.
///
/// `is_exact` forces or forbids an exact search. By default, only very large ones are approximate.
/// Sparse and binary rows are always searched exactly.
pub fn knn(
    points: &Points,
    count: usize,
    links: Links,
    is_exact: Option<bool>,
    cancel: &Cancel,
) -> Result<Neighbours, Error> {
    let len = points.count();
    if count == 0 || count.min(len) * len > MOST_EDGES {
        return Err(Error::Unsuitable(format!(
            "the number of neighbours must be from 1 to {}, but is {count}",
            MOST_EDGES / len
        )));
    }
    let count = count.min(len - 1);
    let goal = |points: &Points| {
        (!is_exact.unwrap_or(is_cheap(points)))
            .then_some(SearchGoal { recall: TARGET_RECALL, most_probes: usize::MAX })
    };
    let (lists, recall) = match points.distinct() {
        None => search(points, count, goal(points), cancel)?,
        Some(Distinct { points, places }) => {
            let (mut lists, recall) =
                search(&points, count.min(points.count() - 1), goal(&points), cancel)?;
            lists.sort_rows();
            (lists.with_copies(&places, count, cancel)?, recall)
        }
    };
    let directed = lists.into_similarities(points)?;
    let similarities = match links {
        Links::Directed => directed,
        Links::Union => directed.mirrored()?,
        Links::Mutual => Similarities::generated(len, directed.edges(), |i| {
            directed.edges_of(i).filter(|&(i, k, _)| directed.get(k, i).is_some())
        })?,
    };
    Ok(Neighbours { similarities, recall })
}

/// Whether an exact search among all the points takes no more than a few seconds, or has a tree.
fn is_cheap(points: &Points) -> bool {
    let (len, width) = (points.count() as f64, points.width());
    width <= MOST_NARROW_DIMENSIONS || len * len * width as f64 <= MOST_EXACT_WORK
}

/// Each point's neighbours, and the recall if the search was approximate. It may be so only if a
/// `goal` is given.
pub(crate) fn search(
    points: &Points,
    count: usize,
    goal: Option<SearchGoal>,
    cancel: &Cancel,
) -> Result<(NeighbourLists, Option<f64>), Error> {
    let len = points.count();
    match goal.filter(|_| points.is_dense() && 8 * count <= len && len >= 64) {
        None => Ok((points.nearest(points.all(), points, &points.all(), count, cancel)?, None)),
        Some(goal) => cells::approximate(points, count, goal, cancel)
            .map(|(lists, recall)| (lists, Some(recall))),
    }
}

/// What a search hands one query's candidates to.
pub(crate) trait Collector {
    /// A point that is not nearer than this is not needed.
    fn limit(&self) -> f64;

    /// The point's separation lies from `low` to `high`, and `exact` gives that of any point offered.
    fn offer(&mut self, point: u32, low: f64, high: f64, exact: impl Fn(u32) -> f64);
}

impl Points {
    /// For each of the `wanted` `queries`, the `count` nearest of these points' `members`. No point
    /// finds itself.
    pub(crate) fn nearest(
        &self,
        members: Vec<u32>,
        queries: &Self,
        wanted: &[u32],
        count: usize,
        cancel: &Cancel,
    ) -> Result<NeighbourLists, sparse_ap::Error> {
        let (count, is_own) = (count.min(members.len()).max(1), std::ptr::eq(self, queries));
        let index = Index::new(self, members)?;
        let sifted = match &index {
            Index::Flat(Flat::Panels(panels, frame)) => {
                Sift::if_quicker(self, frame, &panels.members, count)
                    .map(|sift| (sift, panels, frame))
            }
            _ => None,
        };
        let search = |batch: &[u32]| {
            let mut lists: Vec<_> =
                batch.iter().map(|&i| Shortlist::new(count, is_own.then_some(i))).collect();
            match &sifted {
                Some((sift, panels, frame)) => {
                    let batch = QueryBatch::new(frame, queries, batch);
                    let left = sift.scan(&batch, &mut lists);
                    panels.scan(&batch, &left, &mut lists, panels.members.len());
                }
                None => index.scan(queries, batch, &mut lists, u32::MAX),
            }
            let finish = |(list, &i): (Shortlist, &u32)| {
                let exact = |k| self.separation_from(queries.storage.row(i), k);
                let mut found = list.finish(exact);
                if index.rounds_otherwise() {
                    // A pair must have one value everywhere.
                    found.iter_mut().for_each(|(k, separation)| *separation = exact(*k));
                }
                found
            };
            lists.into_iter().zip(batch).map(finish).collect()
        };
        // Queries in a tree's own order find the leaves of the last one still in cache.
        let is_all = is_own && [wanted.len(), index.members().len()] == [self.count(); 2];
        let order = if is_all { index.members() } else { wanted };
        let mut lists = NeighbourLists::gather(order, BATCH, count, cancel, search)?;
        if is_all {
            lists.unsort(order);
        }
        Ok(lists)
    }
}
