//! Similarities for a graph that has no weights.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::{Similarities, tidy_rows};
use crate::error::Error;
use crate::rows::Rows;
use crate::simd::simd_level;

/// Tasks take runs of so many rows in turn, which spreads the hubs over them.
const RUN: usize = 256;
/// A row is fetched so many pairs before it is read.
const AHEAD: usize = 12;

impl Similarities {
    /// The same edges, each weighted by the Jaccard index of its two ends' closed neighbourhoods.
    ///
    /// A point's closed neighbourhood is itself and every point linked to it, in either direction.
    pub fn jaccard(self) -> Result<Self, Error> {
        if self.is_symmetric() {
            return Ok(Self::assemble(weighted(self.rows), Vec::new(), self.input_ranks));
        }
        let mut both = self.rows().both_ways()?;
        tidy_rows(&mut both, |value| value);
        let (both, mut rows) = (weighted(both), self.rows);
        rows.edit_rows(|(), i, columns, values| {
            let (all, weights) = both.row(i);
            for (&k, value) in columns.iter().zip(values) {
                *value = weights[all.partition_point(|&j| j < k)];
            }
        });
        Ok(Self::assemble(rows, Vec::new(), self.input_ranks))
    }
}

/// The Jaccard indices in place of the values of a graph whose edges all run both ways.
fn weighted(mut links: Rows) -> Rows {
    let bits = std::mem::take(&mut links.values).into_iter().map(f64::to_bits);
    let weights: Vec<_> = bits.map(AtomicU64::new).collect();
    let tasks = 4 * rayon::current_num_threads();
    (0..tasks).into_par_iter().for_each(|task| {
        let (mut neighbours, mut pairs) = (vec![0u32; links.len().div_ceil(32)], Vec::new());
        for start in (task * RUN..links.len()).step_by(tasks * RUN) {
            let run = start..links.len().min(start + RUN);
            let first = links.offsets[start];
            // A loop without branches lets these cache misses overlap.
            let pair = |entry: usize| {
                let span = links.span(links.columns[entry] as usize);
                Pair { point: 0, entry, theirs: [span.start, span.end] }
            };
            pairs.clear();
            pairs.extend((first..links.offsets[run.end]).map(pair));
            // The end with more neighbours counts, so that it walks the shorter row.
            let mut len = 0;
            for point in run {
                let ours = links.span(point);
                for entry in ours.clone() {
                    let pair @ Pair { theirs: [start, end], .. } = pairs[entry - first];
                    pairs[len] = Pair { point, ..pair };
                    len += usize::from(end - start < ours.len() + usize::from(start < ours.start));
                }
            }
            dispatch!(simd_level(), _ => weigh(&links, &pairs[..len], &mut neighbours, &weights));
        }
    });
    let values = weights.into_iter().map(AtomicU64::into_inner).map(f64::from_bits).collect();
    Rows { values, ..links }
}

/// An edge as an `entry` in the row of a `point`, and where the row of its other end starts and ends.
#[derive(Clone, Copy)]
struct Pair {
    point: usize,
    entry: usize,
    theirs: [usize; 2],
}

/// Stores the `weights` of some `pairs` in both directions. `neighbours` has a zero bit for each point.
#[inline(always)]
fn weigh(links: &Rows, pairs: &[Pair], neighbours: &mut [u32], weights: &[AtomicU64]) {
    let mut ahead = pairs.iter().skip(AHEAD);
    for pairs in pairs.chunk_by(|a, b| a.point == b.point) {
        let point = pairs[0].point;
        let ours = &links.columns[links.span(point)];
        ours.iter().for_each(|&k| neighbours[k as usize / 32] |= 1 << (k % 32));
        for &Pair { entry, theirs: [start, end], .. } in pairs {
            if let Some(&Pair { theirs: [start, _], .. }) = ahead.next() {
                links.prefetch::<32, 0>(start);
            }
            let (mut shared, mut before) = (2, 0);
            for &k in &links.columns[start..end] {
                shared += neighbours[k as usize / 32] >> (k % 32) & 1;
                before += usize::from(k < point as u32);
            }
            let either = ours.len() + (end - start) + 2 - shared as usize;
            let weight = (f64::from(shared) / either as f64).to_bits();
            weights[entry].store(weight, Relaxed);
            weights[start + before].store(weight, Relaxed);
        }
        ours.iter().for_each(|&k| neighbours[k as usize / 32] = 0);
    }
}
