//! Dijkstra's search from many sources at once.
//!
//! Points wait in buckets of nearly equal distance. A bucket is read in any order, so that its rows
//! can be fetched ahead, and the few points that then still improve within it go through a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::length::usual_length;
use crate::cancel::Cancel;
use crate::memory::{prefetch, with_capacity};
use crate::rows::Rows;

/// A bucket is named by a distance's exponent and first five bits, so it is 2% to 3% wide.
const DROPPED_BITS: u32 = 47;
/// Distances this far below the usual length of an edge share the first bucket.
const FINEST: f64 = 1.0 / 64.0;
/// How many places ahead a point's entries, and then its row, are fetched.
const ENTRIES_AHEAD: usize = 16;
const ROW_AHEAD: usize = 8;

const NO_SOURCE: u32 = u32::MAX;

/// How far searches go. No point's limit should exceed a neighbour's by more than their edge, or else
/// the paths that are found to it may not be the shortest.
pub(super) struct Limits {
    /// Only shorter paths to each point are wanted.
    of_points: Vec<f64>,
    /// A path to each point that is no shorter is of no use to its neighbours.
    onward: Vec<f64>,
}

impl Limits {
    pub fn new(rows: &Rows, of_points: Vec<f64>) -> Self {
        let onward = |point: usize| {
            let left = rows.entries(point).map(|(next, length)| of_points[next as usize] - length);
            left.fold(0.0, |most, left| if left > most { left } else { most })
        };
        Self { onward: rows.par_rows().map(onward).collect(), of_points }
    }
}

/// Memory that one search after another uses.
pub(super) struct PathSearch<'a> {
    rows: &'a Rows,
    limits: Option<&'a Limits>,
    /// Ends a search early, with wrong distances.
    cancel: &'a Cancel,
    first_bucket: u64,
    distances: Vec<f64>,
    sources: Vec<u32>,
    buckets: Vec<Vec<(f64, u32)>>,
    /// The points that have a source.
    reached: Vec<u32>,
}

impl<'a> PathSearch<'a> {
    pub fn new(rows: &'a Rows, limits: Option<&'a Limits>, cancel: &'a Cancel) -> Self {
        let mut distances = with_capacity(rows.len());
        distances.extend(limits.map_or(&[][..], |limits| &limits.of_points));
        distances.resize(rows.len(), f64::INFINITY);
        Self {
            rows,
            limits,
            cancel,
            first_bucket: (FINEST * usual_length(&rows.values)).to_bits() >> DROPPED_BITS,
            distances,
            sources: vec![NO_SOURCE; rows.len()],
            buckets: vec![Vec::new()],
            reached: Vec::new(),
        }
    }

    /// How far a point is from its nearest source, or else its limit.
    pub fn distance(&self, point: u32) -> f64 {
        self.distances[point as usize]
    }

    /// Each point that was reached, with its nearest source and its distance.
    pub fn found(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        self.reached
            .iter()
            .map(|&point| (point, self.sources[point as usize], self.distance(point)))
    }

    /// Finds each point's nearest source; or, if there are `targets`, at least theirs.
    pub fn run(&mut self, sources: impl Iterator<Item = u32>, mut targets: Option<&[u32]>) {
        self.buckets.iter_mut().for_each(Vec::clear);
        for point in self.reached.drain(..).map(|point| point as usize) {
            let limit = self.limits.map_or(f64::INFINITY, |limits| limits.of_points[point]);
            (self.distances[point], self.sources[point]) = (limit, NO_SOURCE);
        }
        for source in sources {
            (self.distances[source as usize], self.sources[source as usize]) = (0.0, source);
            self.buckets[0].push((0.0, source));
            self.reached.push(source);
        }
        let mut bucket = 0;
        while bucket < self.buckets.len() && !self.cancel.is_requested() {
            self.empty(bucket);
            bucket += 1;
            while let Some([target, others @ ..]) = targets
                && self.bucket_of(self.distances[*target as usize]) < bucket
            {
                targets = Some(others);
            }
            if targets.is_some_and(<[u32]>::is_empty) {
                break;
            }
        }
    }

    #[inline]
    fn bucket_of(&self, distance: f64) -> usize {
        (distance.to_bits() >> DROPPED_BITS).saturating_sub(self.first_bucket) as usize
    }

    fn empty(&mut self, bucket: usize) {
        let (mut entries, mut heap) =
            (std::mem::take(&mut self.buckets[bucket]), BinaryHeap::new());
        entries.retain(|&(distance, point)| self.distances[point as usize] == distance);
        for (place, &(distance, point)) in entries.iter().enumerate() {
            if let Some(&(_, later)) = entries.get(place + ENTRIES_AHEAD) {
                prefetch(&self.rows.offsets[later as usize]);
                prefetch(&self.distances[later as usize]);
                prefetch(&self.sources[later as usize]);
            }
            if let Some(&(_, later)) = entries.get(place + ROW_AHEAD) {
                self.rows.prefetch::<32, 32>(self.rows.offsets[later as usize]);
            }
            self.visit(point, distance, bucket, &mut heap);
        }
        while let Some(Reverse((bits, point))) = heap.pop() {
            self.visit(point, f64::from_bits(bits), bucket, &mut heap);
        }
    }

    /// The bits of distances are in their order.
    #[inline]
    fn visit(
        &mut self,
        point: u32,
        distance: f64,
        bucket: usize,
        heap: &mut BinaryHeap<Reverse<(u64, u32)>>,
    ) {
        if self.distances[point as usize] != distance {
            return;
        }
        let source = self.sources[point as usize];
        for (next, length) in self.rows.entries(point as usize) {
            let further = distance + length;
            if further < self.distances[next as usize] {
                self.distances[next as usize] = further;
                if std::mem::replace(&mut self.sources[next as usize], source) == NO_SOURCE {
                    self.reached.push(next);
                }
                if self.limits.is_some_and(|limits| further >= limits.onward[next as usize]) {
                    continue;
                }
                let later = self.bucket_of(further);
                if later == bucket {
                    heap.push(Reverse((further.to_bits(), next)));
                    continue;
                } else if later >= self.buckets.len() {
                    self.buckets.resize_with(later + 1, Vec::new);
                }
                self.buckets[later].push((further, next));
            }
        }
    }
}
