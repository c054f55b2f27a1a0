//! Nearest neighbours, by whichever method suits the points.

mod cells;
mod panels;
mod shortlist;
mod tree;
mod within;

use rayon::prelude::*;
use sparse_ap::{Cancel, InputOrder, NO_EXEMPLAR, Similarities};
use sparse_ap_driver::Error as RunError;

use panels::{Frame, Panels, Query};
use shortlist::Shortlist;
use tree::Tree;
pub use within::{MOST_WITHIN_EDGES, Within, within};

use crate::error::{Error, check_cancel};
use crate::metric::Metric;
use crate::points::Points;

const MOST_TREE_DIMENSIONS: usize = 16;
/// Multiplications that an exact search may take before an approximate one is used: a few seconds.
const MOST_EXACT_WORK: f64 = 3e11;
/// A graph with more edges would take over 100 GB to cluster.
const MOST_EDGES: usize = 1 << 32;

/// Which of the links from each point to its nearest become edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Links {
    /// As they are.
    #[default]
    Directed,
    /// Each also runs the other way.
    Union,
    /// Only those that run both ways.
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
pub fn knn(
    points: &Points,
    count: usize,
    links: Links,
    is_exact: Option<bool>,
    cancel: &Cancel,
) -> Result<Neighbours, Error> {
    let (len, dimensions) = (points.count(), points.space().dimensions);
    if count == 0 || count.min(len) * len > MOST_EDGES {
        return Err(Error::Unsuitable(format!(
            "the number of neighbours must be from 1 to {}, but is {count}",
            MOST_EDGES / len
        )));
    }
    let count = count.min(len - 1);
    let is_cheap = dimensions <= MOST_TREE_DIMENSIONS
        || (len * len) as f64 * dimensions as f64 <= MOST_EXACT_WORK;
    let (lists, recall) = if is_exact.unwrap_or(is_cheap) || 8 * count > len || len < 64 {
        let all: Vec<_> = (0..len as u32).collect();
        (Lookup { points, members: &all, queries: points, count, cancel }.exact(&all)?, None)
    } else {
        cells::approximate(points, count, cancel).map(|(lists, recall)| (lists, Some(recall)))?
    };
    let directed = lists.into_similarities(points.space().metric)?;
    let similarities = match links {
        Links::Directed => directed,
        Links::Union => directed.mirrored()?,
        Links::Mutual => {
            let mutual = directed.triples().filter(|&(i, k, _)| directed.get(k, i).is_some());
            Similarities::from_edges(len, mutual.collect(), InputOrder::Forget)?
        }
    };
    Ok(Neighbours { similarities, recall })
}

/// A tree rules out little until it has several levels for each dimension.
fn suits_tree(dimensions: usize, members: usize) -> bool {
    dimensions <= 4 || dimensions <= MOST_TREE_DIMENSIONS && members >= 16 << (dimensions / 2 + 2)
}

/// What a search hands one query's candidates to.
trait Collector {
    /// A point that is not nearer than this is not needed.
    fn limit(&self) -> f64;

    /// The point's separation lies from `low` to `high`, and `exact` gives that of any point offered.
    fn offer(&mut self, point: u32, low: f64, high: f64, exact: impl Fn(u32) -> f64);
}

/// A search for the `count` nearest of some `members` of `points`. No point finds itself.
pub(crate) struct Lookup<'a> {
    pub points: &'a Points,
    pub members: &'a [u32],
    pub queries: &'a Points,
    pub count: usize,
    pub cancel: &'a Cancel,
}

impl Lookup<'_> {
    /// One list for each of the `wanted` queries.
    pub fn exact(&self, wanted: &[u32]) -> Result<Lists, RunError> {
        let Self { points, members, queries, cancel, .. } = *self;
        let (count, dimensions) = (self.count.min(members.len()).max(1), points.space().dimensions);
        let list = |i: u32| Shortlist::new(count, std::ptr::eq(points, queries).then_some(i));
        if !suits_tree(dimensions, members.len()) {
            let frame = Frame::new(points, queries);
            let panels = Panels::new(points, &frame, members.into())?;
            return Lists::gather(wanted, Panels::batch(dimensions), count, cancel, |batch| {
                let mut batch: Vec<_> =
                    batch.iter().map(|&i| Query::new(&frame, queries.row(i), list(i))).collect();
                panels.scan(&mut batch.iter_mut().collect::<Vec<_>>());
                batch.into_iter().map(|query| query.finish(points)).collect()
            });
        }
        let tree = Tree::new(points, members.into());
        let search = |&i: &u32| {
            let mut list = list(i);
            tree.search(queries.row(i), &mut list);
            let mut found = list.finish(|_| 0.0);
            if dimensions >= 8 {
                // The tree adds coordinates in another order, and a pair must have one value everywhere.
                found.iter_mut().for_each(|(k, separation)| {
                    *separation = points.space().metric.separation(queries.row(i), points.row(*k))
                });
            }
            found
        };
        // Queries in the tree's own order find the leaves of the last one still in cache.
        let is_all = std::ptr::eq(points, queries)
            && wanted.len() == points.count()
            && members.len() == wanted.len();
        let mut lists = Lists::gather(
            if is_all { &tree.order } else { wanted },
            256,
            count,
            cancel,
            |batch| batch.iter().map(search).collect(),
        )?;
        if is_all {
            lists.unsort(&tree.order);
        }
        Ok(lists)
    }
}

/// For each query, `width` points and their separations. Spare places hold no point, infinitely far away.
pub(crate) struct Lists {
    width: usize,
    entries: Vec<(u32, f64)>,
    /// Where each query's list is, if not in its own place.
    places: Vec<u32>,
}

impl Lists {
    fn gather(
        queries: &[u32],
        batch: usize,
        width: usize,
        cancel: &Cancel,
        search: impl Fn(&[u32]) -> Vec<Vec<(u32, f64)>> + Sync,
    ) -> Result<Self, RunError> {
        let mut entries = sparse_ap::memory::zeroed(queries.len() * width)?;
        entries.par_chunks_mut(batch * width).zip(queries.par_chunks(batch)).try_for_each(
            |(entries, queries)| {
                for (row, found) in entries.chunks_mut(width).zip(search(queries)) {
                    row[..found.len()].copy_from_slice(&found);
                    row[found.len()..].fill((NO_EXEMPLAR, f64::INFINITY));
                }
                check_cancel(cancel)
            },
        )?;
        Ok(Self { width, entries, places: Vec::new() })
    }

    /// Notes that the lists were gathered for all points, in this order.
    fn unsort(&mut self, order: &[u32]) {
        self.places = vec![0; order.len()];
        (0..).zip(order).for_each(|(place, &i)| self.places[i as usize] = place);
    }

    fn sort_rows(&mut self) {
        self.entries
            .par_chunks_mut(self.width)
            .for_each(|row| row.sort_by(|a, b| a.1.total_cmp(&b.1)));
    }

    pub fn row(&self, query: usize) -> &[(u32, f64)] {
        let place = self.places.get(query).map_or(query, |&place| place as usize);
        &self.entries[place * self.width..][..self.width]
    }

    pub fn into_similarities(self, metric: Metric) -> Result<Similarities, sparse_ap::Error> {
        let (len, points) = (self.entries.len(), self.entries.len() / self.width);
        let (mut columns, mut values) =
            (sparse_ap::memory::zeroed(len)?, sparse_ap::memory::zeroed(len)?);
        let rows = columns.par_chunks_mut(self.width).zip(values.par_chunks_mut(self.width));
        rows.with_min_len(256).enumerate().for_each(|(i, (columns, values))| {
            for ((column, value), &(k, separation)) in
                columns.iter_mut().zip(values).zip(self.row(i))
            {
                (*column, *value) = (k.min(points as u32 - 1), metric.similarity(separation));
            }
        });
        let offsets = (0..=points).map(|row| row * self.width).collect();
        drop(self);
        Similarities::from_rows(offsets, columns, values, InputOrder::Forget)
    }
}
