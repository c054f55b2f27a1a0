//! All the entries of some of a graph's points, by which the whole graph is judged.
//!
//! The points are drawn by lot, so neither the order of the entries nor the processes that hold them matter.

use std::iter::zip;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::Edges;
use sparse_ap::share::Ranks;
use sparse_ap::simd::simd_level;

use crate::arrays::array::{Entries, Triple};
use crate::ids::numbers::{SCAN, range};

/// The most entries of a list that someone may have typed. So few show nothing, and are taken at their word.
pub(crate) const HAND_TYPED: usize = 25;
/// About so many entries are sampled at first. They settle most graphs, within a millisecond.
const ENTRIES: usize = 1 << 11;
/// A second sample is so many times as large: that of several hundred points.
const WIDENING: usize = 8;
/// A denser graph is thinned to so many entries for each point, by leaving points out.
const ROW: usize = 64;
/// The entries of a list that are tested together.
const BLOCK: usize = 128;

/// A number that scatters consecutive points evenly (Fibonacci hashing).
pub(crate) fn lot(point: u32) -> u32 {
    point.wrapping_add(1).wrapping_mul(0x9e37_79b9)
}

/// Every process that shares the graph has the same sample, and must ask for the same further entries.
pub(crate) struct Sample<'a> {
    /// The entries from and to the drawn points, in the order of their ends.
    pub entries: Vec<Triple>,
    /// The number of all points.
    pub points: usize,
    /// The number of all entries.
    pub total: usize,
    /// The number of drawn points.
    drawn: usize,
    ranks: &'a Ranks,
    own: &'a Entries,
    /// The greatest lot of a point that thinning keeps, and of one that is drawn.
    last_kept: u32,
    last_drawn: u32,
}

impl<'a> Sample<'a> {
    /// `own` are this process's entries between all `points`.
    pub fn new(ranks: &'a Ranks, own: &'a Entries, points: usize) -> Self {
        Self::of_size(ranks, own, points, ENTRIES)
    }

    /// A larger sample, unless this one has all points.
    pub fn widened(&self) -> Option<Self> {
        let is_small = self.last_drawn < self.last_kept && self.entries.len() < WIDENING * ENTRIES;
        is_small.then(|| Self::of_size(self.ranks, self.own, self.points, WIDENING * ENTRIES))
    }

    fn of_size(ranks: &'a Ranks, own: &'a Entries, points: usize, size: usize) -> Self {
        let total = ranks.total(own.values().len());
        let thinning = (total / points.max(1) / ROW).max(1);
        let one_in = (2 * total / thinning / size).max(thinning);
        let [last_kept, last_drawn] = [thinning, one_in].map(|n| (u32::MAX as usize / n) as u32);
        let drawn = (0..points as u32).filter(|&point| lot(point) <= last_drawn).count();
        let all =
            Self { entries: Vec::new(), points, total, drawn, ranks, own, last_kept, last_drawn };
        let entries = all.further(move |i, k| lot(i).min(lot(k)) <= last_drawn);
        // Where a few points have nearly all the entries, the lots may miss them.
        if entries.len() < ENTRIES / WIDENING && last_drawn < last_kept {
            return Self::of_size(ranks, own, points, WIDENING * size);
        }
        Self { entries, ..all }
    }

    pub fn is_drawn(&self, point: u32) -> bool {
        lot(point) <= self.last_drawn
    }

    pub fn is_kept(&self, point: u32) -> bool {
        lot(point) <= self.last_kept
    }

    /// A flag for each point, which is set for these.
    pub fn flags(&self, points: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut flags = vec![false; self.points];
        points.into_iter().for_each(|point| flags[point as usize] = true);
        flags
    }

    /// The thinned graph's entries whose ends are `wanted`, in the order of their ends.
    /// Where none is, each entry is asked about once.
    pub fn further(&self, wanted: impl Fn(u32, u32) -> bool + Sync + Copy) -> Vec<Triple> {
        let (points, last_kept) = (self.points, self.last_kept);
        let is_taken = move |i: u32, k: u32| wanted(i, k) && lot(i).max(lot(k)) <= last_kept;
        let is_kept = move |&i: &u32| lot(i) <= last_kept;
        let own: Vec<_> = match self.own {
            Entries::Listed(Edges { sources, targets, values }) => {
                let chunks =
                    (sources.par_chunks(SCAN), targets.par_chunks(SCAN), values.par_chunks(SCAN));
                let picked = |(sources, targets, values): (&[u32], &[u32], &[f64])| {
                    let ends = |span: Range<usize>| zip(&sources[span.clone()], &targets[span]);
                    let mut found = Vec::new();
                    dispatch!(simd_level(), _ => for start in (0..values.len()).step_by(BLOCK) {
                        pick(ends(start..values.len().min(start + BLOCK)), &values[start..], is_taken, &mut found)
                    });
                    found
                };
                chunks.into_par_iter().flat_map_iter(picked).collect()
            }
            Entries::Rows(offsets, columns, values) => {
                let step = (SCAN * points / values.len().max(1)).max(1);
                let picked = |first: usize| {
                    let mut found = Vec::new();
                    let rows = (first as u32..points.min(first + step) as u32).filter(is_kept);
                    dispatch!(simd_level(), _ => for i in rows {
                        let span = offsets[i as usize]..offsets[i as usize + 1];
                        let ends = columns[span.clone()].iter().map(|k| (&i, k));
                        pick(ends, &values[span], is_taken, &mut found)
                    });
                    found
                };
                (0..points).into_par_iter().step_by(step).flat_map_iter(picked).collect()
            }
            Entries::Full(values) => {
                let kept: Vec<_> = (0..points as u32).filter(is_kept).collect();
                let row = |&i: &u32| {
                    kept.iter().map(move |&k| (i, k, values[i as usize * points + k as usize]))
                };
                kept.iter().flat_map(row).filter(|t| wanted(t.0, t.1)).collect()
            }
            Entries::Stored(_) => Vec::new(),
        };
        let own = Edges::from_iter(own);
        let mut all: Vec<_> = Entries::Listed(own.gathered(self.ranks)).triples().collect();
        all.sort_by_key(|&(i, k, _)| (i, k));
        all
    }

    /// The entries from each drawn point that has any.
    pub fn rows(&self) -> impl Iterator<Item = &[Triple]> + Clone {
        self.entries.chunk_by(|a, b| a.0 == b.0).filter(|row| self.is_drawn(row[0].0))
    }

    /// The number of entries from and to each of some `points` in the thinned graph.
    pub fn degrees<P: Iterator<Item = u32>>(&self, points: P) -> impl Fn(u32) -> f64 + use<P> {
        let mut points: Vec<_> = points.collect();
        points.sort_unstable();
        points.dedup();
        let mut places = vec![0u32; self.points];
        (1..).zip(&points).for_each(|(place, &point)| places[point as usize] = place);
        let counts: Vec<_> = points.iter().map(|_| AtomicU32::new(0)).collect();
        let (last_kept, slots, sums) = (self.last_kept, &places[..], &counts[..]);
        self.further(move |i, k| {
            for place in [slots[i as usize], slots[k as usize]] {
                if place > 0 && i != k && lot(i).max(lot(k)) <= last_kept {
                    sums[place as usize - 1].fetch_add(1, Relaxed);
                }
            }
            false
        });
        let all = self.ranks.gather(&Vec::from_iter(counts.into_iter().map(AtomicU32::into_inner)));
        move |point| {
            let own = all.iter().skip(places[point as usize] as usize - 1).step_by(points.len());
            own.map(|&count| f64::from(count)).sum()
        }
    }

    /// The share of the points that have the median number of entries.
    fn regularity(&self) -> f64 {
        let mut lengths: Vec<_> = self.rows().map(<[_]>::len).collect();
        lengths.sort_unstable();
        let is_usual = |&&length: &&usize| length == lengths[lengths.len() / 2];
        lengths.iter().filter(is_usual).count() as f64 / self.drawn.max(1) as f64
    }

    /// Whether nearly all points list equally many others.
    pub fn is_knn(&self) -> bool {
        self.regularity() > 0.85
    }

    /// Whether a list names each point's own neighbours, rather than each pair once. It does if half its
    /// entries occur the other way too. Any will do in a kNN list. More than a few will do in one that was cut
    /// short, and where no values show that the two ways are the same.
    pub fn lists_each_way(&self) -> bool {
        let pairs = self.rows().flatten().filter(|t| t.0 != t.1);
        let has_reverse =
            |t: &&Triple| self.entries.binary_search_by_key(&(t.1, t.0), |t| (t.0, t.1)).is_ok();
        let mutual = pairs.clone().filter(has_reverse).count();
        let (least, most) = range(pairs.clone().map(|t| t.2).filter(|value| value.is_finite()));
        let are_enough = mutual > HAND_TYPED && (self.regularity() > 0.5 || least == most);
        mutual > 0 && (2 * mutual >= pairs.count() || self.is_knn() || are_enough)
    }
}

/// Adds those of some entries whose `ends` are `wanted`. Mostly none is, which one loop without
/// branches finds out, and the values are then never loaded.
#[inline(always)]
fn pick<'a>(
    ends: impl Iterator<Item = (&'a u32, &'a u32)> + Clone,
    values: &[f64],
    wanted: impl Fn(u32, u32) -> bool,
    found: &mut Vec<Triple>,
) {
    if ends.clone().fold(false, |any, (&i, &k)| any | wanted(i, k)) {
        let entries = ends.zip(values).filter(|&((&i, &k), _)| wanted(i, k));
        found.extend(entries.map(|((&i, &k), &value)| (i, k, value)));
    }
}
