//! Exact neighbours in few dimensions: a k-d tree whose leaves are scanned with SIMD.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use super::Collector;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::MOST_NARROW_DIMENSIONS;

const LANES: usize = 8;
const LEAF: usize = 4 * LANES;

/// The points of a range are split in the middle, at a multiple of [`LEAF`].
#[derive(Clone, Copy, Default)]
struct TreeSplit {
    dimension: usize,
    /// The highest coordinate on the left, and the lowest on the right.
    edges: [f64; 2],
}

pub(crate) struct KdTree {
    level: Level,
    metric: Metric,
    pub dimensions: usize,
    /// The members, leaf by leaf.
    pub order: Vec<u32>,
    /// Each split, at the place of the first leaf on its right.
    splits: Vec<TreeSplit>,
    /// Leaf by leaf, and then coordinate by coordinate. Spare places are infinitely far away.
    coordinates: Vec<[f64; LEAF]>,
}

impl KdTree {
    pub fn new(points: &Points, mut order: Vec<u32>) -> Self {
        let (metric, dimensions) = (points.space().metric, points.width());
        let mut splits = vec![TreeSplit::default(); order.len().div_ceil(LEAF)];
        split(points, &mut order, &mut splits);
        let leaf = |members: &[u32], j: usize| {
            std::array::from_fn(|place| {
                members.get(place).map_or(f64::INFINITY, |&i| points.row(i)[j])
            })
        };
        let coordinates = order
            .par_chunks(LEAF)
            .flat_map_iter(|members| (0..dimensions).map(move |j| leaf(members, j)))
            .collect();
        Self { level: points.level, metric, dimensions, order, splits, coordinates }
    }

    pub fn search(&self, query: &[f64], list: &mut impl Collector) {
        self.descend(query, 0..self.splits.len(), 0.0, &mut [0.0; MOST_NARROW_DIMENSIONS], list);
    }

    /// `gaps` holds each coordinate's part in `gap`, the separation from the query to these leaves' box.
    fn descend(
        &self,
        query: &[f64],
        leaves: std::ops::Range<usize>,
        gap: f64,
        gaps: &mut [f64],
        list: &mut impl Collector,
    ) {
        if leaves.len() <= 1 {
            return leaves.for_each(
                |leaf| dispatch!(self.level, simd => self.scan(simd, query, leaf, list)),
            );
        }
        let middle = leaves.start + leaves.len() / 2;
        let TreeSplit { dimension, edges } = self.splits[middle];
        let beyond = [query[dimension] - edges[0], edges[1] - query[dimension]];
        let sides = [leaves.start..middle, middle..leaves.end];
        let (near, before) = (usize::from(beyond[1] < beyond[0]), gaps[dimension]);
        for side in [near, 1 - near] {
            gaps[dimension] = self.metric.term(beyond[side].max(0.0)).max(before);
            let gap = gap + (gaps[dimension] - before);
            if gap < list.limit() {
                self.descend(query, sides[side].clone(), gap, gaps, list);
            }
        }
        gaps[dimension] = before;
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, query: &[f64], leaf: usize, list: &mut impl Collector) {
        let mut sums = [f64x8::splat(simd, 0.0); LEAF / LANES];
        for (&own, theirs) in query.iter().zip(&self.coordinates[leaf * self.dimensions..]) {
            for (sum, theirs) in sums.iter_mut().zip(theirs.as_chunks().0) {
                let difference = f64x8::load_array_ref(simd, theirs) - own;
                *sum += if self.metric == Metric::Manhattan {
                    difference.abs()
                } else {
                    difference * difference
                };
            }
        }
        let mut nearer = 0;
        for (part, sum) in sums.iter().enumerate() {
            nearer |= sum.simd_lt(list.limit()).to_bitmask() << (part * LANES);
        }
        while nearer != 0 {
            let place = nearer.trailing_zeros() as usize;
            let separation = sums[place / LANES][place % LANES];
            list.offer(self.order[leaf * LEAF + place], separation, separation, |_| separation);
            nearer &= nearer - 1;
        }
    }
}

fn split(points: &Points, members: &mut [u32], splits: &mut [TreeSplit]) {
    if splits.len() <= 1 {
        return;
    }
    let spread = |j: usize| {
        let sample = || {
            members
                .iter()
                .step_by(members.len() / 64 + 1)
                .map(|&i| points.row(i)[j] - points.row(members[0])[j])
        };
        let mean = sample().sum::<f64>() / sample().count() as f64;
        sample().map(|x| (x - mean).abs()).sum::<f64>()
    };
    let spreads = (0..points.width()).map(|j| (spread(j), j));
    let dimension = spreads.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, j)| j);
    let mut keyed: Vec<_> = members.iter().map(|&i| (points.row(i)[dimension], i)).collect();
    let middle = splits.len() / 2;
    let (left, &mut (lowest, _), _) =
        keyed.select_nth_unstable_by(middle * LEAF, |a, b| a.0.total_cmp(&b.0));
    let highest = left.iter().fold(f64::NEG_INFINITY, |highest, &(x, _)| highest.max(x));
    members.iter_mut().zip(keyed).for_each(|(member, (_, i))| *member = i);
    splits[middle] = TreeSplit { dimension, edges: [highest, lowest] };
    let ((left, right), (left_splits, right_splits)) =
        (members.split_at_mut(middle * LEAF), splits.split_at_mut(middle));
    rayon::join(|| split(points, left, left_splits), || split(points, right, right_splits));
}
