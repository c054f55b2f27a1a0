//! Exact filters for a threshold on sparse and binary rows. They rule out nearly all pairs by the
//! rare features that one row has and the other lacks, and the pairs that are left are measured.

mod postings;
mod slices;

use sparse_ap::noise::sampled;

use super::Collector;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::RowStorage;
use postings::Postings;
use slices::Slices;

/// With fewer members, preparing a query takes about as long as comparing it with them all.
const FEWEST_MEMBERS: usize = 1024;
/// The members whose searches show whether a filter pays.
const TRIALS: usize = 48;
/// A first trial is on one in so many members.
const THINNING: usize = 16;

pub(crate) struct Filter<'a> {
    points: &'a Points,
    pub members: Vec<u32>,
    method: Method,
}

enum Method {
    Postings(Postings),
    Slices(Slices),
}

impl<'a> Filter<'a> {
    /// A filter for separations below `limit`, if that is quicker than a scan of all `members`.
    pub fn if_quicker(points: &'a Points, members: &[u32], limit: f64) -> Option<Self> {
        if points.is_dense() || members.len() < FEWEST_MEMBERS {
            return None;
        }
        let trials = sampled(0, members, TRIALS);
        let pays = |filter: &Self| {
            let count = filter.members.len();
            filter.sift(points, &trials, count, |_, _| {}) < (TRIALS * count) as f64
        };
        // Postings that rule out little take long to build, which a few members show at less cost.
        if let RowStorage::Sparse(_) = points.storage {
            let few: Vec<_> = members.iter().copied().step_by(THINNING).collect();
            Self::new(points, &few, limit).filter(pays)?;
        }
        Self::new(points, members, limit).filter(pays)
    }

    fn new(points: &'a Points, members: &[u32], limit: f64) -> Option<Self> {
        let reach = Reach { metric: points.space().metric, limit };
        let method = match &points.storage {
            RowStorage::Sparse(rows) => {
                Method::Postings(Postings::new(rows, points.width(), members, reach)?)
            }
            RowStorage::Bits(rows) => Method::Slices(Slices::new(rows, members, reach)),
            RowStorage::Dense(_) => return None,
        };
        Some(Self { points, members: members.into(), method })
    }

    /// Offers each query those of the first `count` members that are below the limit.
    pub fn scan(
        &self,
        queries: &Points,
        wanted: &[u32],
        lists: &mut [impl Collector],
        count: usize,
    ) {
        self.sift(queries, wanted, count, |row, places| {
            let (list, query) = (&mut lists[row], queries.storage.row(wanted[row]));
            let exact = |k| self.points.separation_from(query, k);
            for k in places.iter().map(|&place| self.members[place as usize]) {
                let separation = exact(k);
                if separation < list.limit() {
                    list.offer(k, separation, separation, exact);
                }
            }
        });
    }

    /// Calls `visit` with the place of a query and those of members that may be near it, which are
    /// below `count` and come once. Returns the work of finding and measuring them, where a pair in a
    /// scan of all members is 1.
    fn sift(
        &self,
        queries: &Points,
        wanted: &[u32],
        count: usize,
        mut visit: impl FnMut(usize, &[u32]),
    ) -> f64 {
        match (&self.method, &queries.storage) {
            (Method::Postings(postings), RowStorage::Sparse(rows)) => {
                postings.sift(rows, wanted, count as u32, &mut visit)
            }
            (Method::Slices(slices), RowStorage::Bits(rows)) => {
                slices.sift(self.points.level, rows, wanted, count as u32, &mut visit)
            }
            // Rows of two kinds of storage are infinitely far apart.
            _ => 0.0,
        }
    }
}

/// How far apart two rows may be.
#[derive(Clone, Copy)]
struct Reach {
    metric: Metric,
    /// Their separation stays below this.
    limit: f64,
}

impl Reach {
    /// The most that the terms of two rows' differences add up to, given the sum of their sizes.
    #[inline(always)]
    fn most_apart(self, sizes: f64) -> f64 {
        match self.metric {
            Metric::Tanimoto if self.limit < 1.0 => sizes * (self.limit / (2.0 - self.limit)),
            Metric::Tanimoto => sizes,
            _ => self.limit,
        }
    }
}

#[cfg(test)]
mod tests;
