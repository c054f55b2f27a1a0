//! How many tables a search has, and how long their keys are.

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::noise::sampled;

use super::odds::{MOST_KEY_BITS, same_key};
use super::signatures::{BITS, difference};
use super::{CLASSES, Hashing};
use crate::neighbours::join::Join;

/// The pairs among so many queries and members show how full the buckets get.
const SAMPLE: usize = 1024;
/// With so many of a sample within its cut, a row's pairs are quicker to multiply than to measure one by one.
const BLUR_SAMPLE: usize = 128;
const BLUR_HITS: usize = 4;
/// Measured nanoseconds: a row's place in one table, two signatures in one bucket, and two that are
/// within the cut.
const ROW_WORK: f64 = 14.0;
const PAIR_WORK: f64 = 0.5;
const HIT_WORK: f64 = 10.0;
/// The same for each feature: of a pair that is measured, of one in bytes, and of a row that is made bytes.
const DIRECT_WORK: f64 = 0.3;
const CODED_WORK: f64 = 0.1;
const CODING_WORK: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(in crate::neighbours) struct Plan {
    /// The length of a key.
    pub bits: usize,
    pub tables: usize,
    /// The tables are enough for the classes below this one.
    pub classes: u8,
    /// Whether the pairs are compared in bytes before they are measured.
    pub has_codes: bool,
    /// The estimated nanoseconds, and the pairs that the signatures let through.
    pub work: f64,
    pub hits: f64,
}

impl Hashing<'_> {
    /// The quickest plan.
    pub fn plan(&self, join: Join<'_>) -> Plan {
        let [all, within_cut] = self.differences(join);
        let by_class = |rows: &[u32]| {
            let mut counts = [0.0; CLASSES as usize + 1];
            rows.iter().for_each(|&i| counts[usize::from(self.class(i))] += 1.0);
            counts
        };
        let (queries, members) = (by_class(join.queries), by_class(join.members));
        let (rows, pairs) = (join.rows() as f64, join.pairs());
        // The work on the pairs that share a key, in one table.
        let in_buckets = |bits| {
            let work = |x: usize| PAIR_WORK * all[x] + HIT_WORK * within_cut[x];
            pairs * (0..=BITS).map(|x| same_key(x, bits) * work(x)).sum::<f64>()
        };
        let in_buckets: Vec<_> = (0..=MOST_KEY_BITS).map(in_buckets).collect();
        let (hits, width) = (pairs * within_cut.iter().sum::<f64>(), self.points.width() as f64);
        let uncoded = if self.codes.get().is_some() { 0.0 } else { self.points.count() as f64 };
        let [direct, coded] = [DIRECT_WORK * hits, CODED_WORK * hits + CODING_WORK * uncoded];
        let has_codes = coded < direct;
        let mut best =
            Plan { bits: 0, tables: 0, classes: 0, has_codes, work: in_buckets[0], hits };
        for (classes, needs) in (1..).zip(&self.needs) {
            let left = |counts: &[f64]| {
                counts[usize::from(classes)..].iter().sum::<f64>() / counts.iter().sum::<f64>()
            };
            let last = in_buckets[0] * left(&queries) * left(&members);
            for (bits, &tables) in needs.tables.iter().enumerate().skip(1) {
                let work = tables as f64 * (ROW_WORK * rows + in_buckets[bits]) + last;
                if work < best.work {
                    best = Plan { bits, tables, classes, work, ..best };
                }
            }
        }
        Plan { work: best.work + width * direct.min(coded), ..best }
    }

    /// For the queries and for the members: those that the signatures cannot tell from a good part of
    /// the other list, and the rest.
    pub fn blurred(&self, join: Join<'_>) -> [[Vec<u32>; 2]; 2] {
        let queries = self.sides(join.queries, join.members);
        let members =
            if join.is_halved { queries.clone() } else { self.sides(join.members, join.queries) };
        [queries, members]
    }

    fn sides(&self, rows: &[u32], others: &[u32]) -> [Vec<u32>; 2] {
        let drawn = sampled(3, others, BLUR_SAMPLE);
        let sample: Vec<_> = drawn.iter().map(|&k| self.signatures[k as usize]).collect();
        let sides: (Vec<_>, Vec<_>) = rows.par_iter().with_min_len(1 << 10).partition(|&&i| {
            dispatch!(self.points.level, _ => {
                let (own, cut, mut hits) = (&self.signatures[i as usize], self.cut(i), 0);
                for other in &sample {
                    hits += usize::from(difference(own, other) <= cut);
                }
                hits * BLUR_SAMPLE >= BLUR_HITS * sample.len()
            })
        });
        sides.into()
    }

    /// For each number of differing bits, the share of the pairs that have it, and of those that
    /// have it within their cut.
    fn differences(&self, join: Join<'_>) -> [Vec<f64>; 2] {
        let sample = |seed, rows: &[u32]| -> Vec<_> {
            // A small search is not worth a large sample.
            let drawn = sampled(seed, rows, rows.len().div_ceil(16).min(SAMPLE));
            drawn.into_iter().map(|i| (i, self.signatures[i as usize], self.cut(i))).collect()
        };
        let (queries, members) = (sample(1, join.queries), sample(2, join.members));
        let mut counts = [[0u32; BITS + 1]; 2];
        dispatch!(self.points.level, _ => for (i, ours, cut) in &queries {
            for (_, theirs, other_cut) in members.iter().filter(|member| member.0 != *i) {
                let difference = difference(ours, theirs);
                counts[0][difference] += 1;
                if difference <= *cut.min(other_cut) {
                    counts[1][difference] += 1;
                }
            }
        });
        let pairs = (queries.len() * members.len()) as f64;
        counts.map(|counts| counts.iter().map(|&count| f64::from(count) / pairs).collect())
    }
}
