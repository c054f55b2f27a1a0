//! Which way is better, as the graph itself shows: points that are close have the same neighbours,
//! and agree on which of them are near.
//!
//! Each sampled point compares the other end of a large value with that of a small one, and votes.
//! Only the order of the values counts, so their scale and their transformation do not matter.

use std::cmp::Ordering;

use crate::arrays::array::Triple;
use crate::formats::sample::{Sample, lot};
use crate::ids::numbers::range;
use crate::setting::Sense;

/// The lead, in standard deviations, at which a vote counts. Chance gives it to one graph in 370.
pub(crate) const CLEAR_LEAD: f64 = 3.0;
/// The lead that no larger sample would overturn.
const SAFE_LEAD: f64 = 4.5;
/// The lead at which a second vote bears out the first, or speaks against it.
const SOME_LEAD: f64 = 1.5;
/// Degrees within this ratio count as equal.
const LIKE_DEGREES: f64 = 1.3;
/// A point with fewer neighbours has none that only one of two others could share.
const LEAST_NEIGHBOURS: usize = 3;
/// One in so many of a point's values counts as large, and as many as small.
const EXTREME: usize = 12;
/// The points of a planar graph have fewer neighbours on average (Euler).
const PLANAR_DEGREE: usize = 6;

/// The outcome of a vote.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Votes {
    /// In standard deviations of a sign test, how far it favours the larger values.
    pub lead: f64,
    /// Whether nine in ten of the triangles that were met obey the triangle inequality.
    pub is_metric: bool,
    /// Whether more voters could change nothing.
    pub is_settled: bool,
}

/// The sampled points with their neighbours. Entries with the value `absent` are no edges.
pub(crate) struct Voters<'a> {
    sample: &'a Sample<'a>,
    absent: Option<f64>,
    edges: Vec<Triple>,
}

impl<'a> Voters<'a> {
    pub fn new(sample: &'a Sample<'a>, absent: Option<f64>) -> Self {
        Self {
            sample,
            absent,
            edges: rows(&sample.entries, |point| sample.is_drawn(point), absent),
        }
    }

    /// An `expected` sense needs no proof, and only a lead against it is looked into.
    pub fn vote(&self, expected: Option<Sense>) -> Votes {
        let first =
            self.poll(|row| extremes(row).filter(|_| row.len() >= LEAST_NEIGHBOURS), |_| 1.0);
        let is_as_expected = match expected {
            Some(Sense::Similarities) => first.lead > -SOME_LEAD,
            Some(Sense::Distances) => first.lead < SOME_LEAD,
            None => false,
        };
        if is_as_expected || self.sample.is_knn() {
            return Votes { is_settled: is_as_expected || first.lead.abs() >= SAFE_LEAD, ..first };
        }
        // A hub shares neighbours with all. Its values are large if they are counts or air miles, and small
        // if they are divided by the degree. So ends of like degree must agree. Among kNN, hubs are near.
        let degree = self.sample.degrees(self.edges.iter().map(|t| t.1));
        let second =
            self.poll(|row| extremes(&of_like_degree(row, &degree)), |end| degree(end).sqrt()).lead;
        let [lead, support] = [first.lead * second.signum(), second.abs()];
        let agree = support >= SOME_LEAD && lead > -SOME_LEAD;
        let lead = if agree { lead.max(support) } else { 0.0 };
        Votes {
            lead: lead.copysign(second),
            is_settled: lead >= SAFE_LEAD && support >= CLEAR_LEAD,
            ..first
        }
    }

    /// Whether the pairs that were taken as absent are indeed further apart than a point's least other
    /// distance, and are no duplicates.
    pub fn are_absent_far(&self) -> bool {
        let is_absent = |t: &&Triple| t.0 != t.1 && Some(t.2) == self.absent;
        let ends = |row: &[Triple]| {
            let least = row.iter().min_by(|a, b| a.2.total_cmp(&b.2))?;
            let own =
                &self.sample.entries[self.sample.entries.partition_point(|t| t.0 < least.0)..];
            let absent = own.iter().take_while(|t| t.0 == least.0).filter(is_absent);
            Some([*least, *absent.min_by_key(|t| lot(t.1 ^ lot(t.0)))?])
        };
        self.absent.is_some() && self.poll(ends, |_| 1.0).lead >= CLEAR_LEAD
    }

    /// Each voter chooses two `ends` from its row, and says whether it is more like the first. The
    /// neighbours that it shares with an end are divided by that end's `size`.
    fn poll(
        &self,
        ends: impl Fn(&[Triple]) -> Option<[Triple; 2]>,
        size: impl Fn(u32) -> f64,
    ) -> Votes {
        let voters = self.edges.chunk_by(|a, b| a.0 == b.0);
        let ballots: Vec<_> = voters.filter_map(|row| Some((row, ends(row)?))).collect();
        if ballots.is_empty() {
            return Votes::default();
        }
        let is_end = &self.sample.flags(ballots.iter().flat_map(|(_, ends)| ends.map(|t| t.1)))[..];
        let is_near = &self.sample.flags(self.edges.iter().map(|t| t.1))[..];
        // Sources mostly ascend, so their flags are at hand, and rule out nearly all entries.
        let links = move |i: usize, k: usize| is_end[i] && is_near[k] || is_near[i] && is_end[k];
        let found = self.sample.further(move |i, k| links(i as usize, k as usize));
        let others = rows(&found, |point| is_end[point as usize], self.absent);

        let (mut sum, mut squares, mut triangles, mut broken, mut degrees) = (0, 0, 0, 0, 0);
        for (row, ends) in &ballots {
            let [first, second] = ends.map(|(_, end, value)| {
                let shared = shared_values(row, &others, end);
                triangles += shared.len();
                broken +=
                    shared.iter().filter(|&&[a, b]| value > a + b || value < (a - b).abs()).count();
                [shared.len() as f64 / size(end), rank_correlation(&shared)]
            });
            let prefers =
                |sign: usize| first[sign].partial_cmp(&second[sign]).unwrap_or(Ordering::Equal);
            let vote = prefers(0) as i32 + prefers(1) as i32;
            (sum, squares, degrees) = (sum + vote, squares + vote * vote, degrees + row.len());
        }
        // On a map, triangles are rare, and the long road across a block closes them as well as a short one.
        let is_map = degrees < PLANAR_DEGREE * ballots.len()
            && triangles < 2 * ballots.len()
            && !self.sample.is_knn();
        Votes {
            lead: if is_map { 0.0 } else { f64::from(sum) / f64::from(squares.max(1)).sqrt() },
            is_metric: 10 * broken <= triangles,
            is_settled: false,
        }
    }
}

/// The neighbours of the `wanted` points in either direction, ascending. A repeated pair has its mean.
fn rows(entries: &[Triple], wanted: impl Fn(u32) -> bool, absent: Option<f64>) -> Vec<Triple> {
    let edges = entries.iter().filter(|t| t.0 != t.1 && t.2.is_finite() && Some(t.2) != absent);
    let both_ways = edges.flat_map(|&(i, k, value)| [(i, k, value), (k, i, value)]);
    let mut all: Vec<_> = both_ways.filter(|t| wanted(t.0)).collect();
    all.sort_by_key(|&(i, k, _)| (i, k));
    let mean = |same: &[Triple]| same.iter().map(|t| t.2).sum::<f64>() / same.len() as f64;
    let pairs = all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    pairs.map(|same| (same[0].0, same[0].1, mean(same))).collect()
}

/// An entry with a large value and one with a small value. They are drawn by lot from the ends of a
/// long row: if all points chose the same hub and the same outlier, their votes would be one.
fn extremes(row: &[Triple]) -> Option<[Triple; 2]> {
    let own = lot(row.first()?.0);
    let mut sorted = row.to_vec();
    sorted.sort_by(|a, b| a.2.total_cmp(&b.2).then(lot(a.1 ^ own).cmp(&lot(b.1 ^ own))));
    let inward = (own >> 8) as usize % row.len().div_ceil(EXTREME);
    Some([sorted[row.len() - 1 - inward], sorted[inward]]).filter(|ends| ends[0].2 > ends[1].2)
}

/// Entries of a row whose ends have about the same degree, and whose values differ most in rank.
fn of_like_degree(row: &[Triple], degree: impl Fn(u32) -> f64) -> Vec<Triple> {
    /// So many of a hub's entries give choice enough.
    const MOST: usize = 128;
    let mut row = Vec::from_iter(row.iter().copied().step_by(row.len().div_ceil(MOST)));
    row.sort_by(|a, b| a.2.total_cmp(&b.2));
    let rank = |t: &Triple| row.partition_point(|other| other.2 < t.2) as f64;
    let mut sorted: Vec<_> = row.iter().map(|t| (degree(t.1), rank(t), *t)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let from = |start: usize| {
        &sorted[start..sorted.partition_point(|other| other.0 <= LIKE_DEGREES * sorted[start].0)]
    };
    let spread = |run: &&[(f64, f64, Triple)]| {
        let (lowest, highest) = range(run.iter().map(|entry| entry.1));
        (highest - lowest) as usize
    };
    let widest = (0..sorted.len()).map(from).max_by_key(spread);
    widest.into_iter().flatten().map(|entry| entry.2).collect()
}

/// For each neighbour in `row` that `end` has too among the `others`, both values.
fn shared_values(row: &[Triple], others: &[Triple], end: u32) -> Vec<[f64; 2]> {
    let other =
        &others[others.partition_point(|t| t.0 < end)..others.partition_point(|t| t.0 <= end)];
    let both = |t: &Triple| Some([t.2, other[other.binary_search_by_key(&t.1, |o| o.1).ok()?].2]);
    row.iter().filter_map(both).collect()
}

/// Spearman's correlation. NaN where it says nothing: for two pairs, or for equal values.
fn rank_correlation(pairs: &[[f64; 2]]) -> f64 {
    if pairs.len() < 3 {
        return f64::NAN;
    }
    let [x, y] = [0, 1].map(|side| {
        let mut sorted: Vec<_> = pairs.iter().map(|pair| pair[side]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let centred_rank = |pair: &[f64; 2]| {
            let below = sorted.partition_point(|&value| value < pair[side]);
            let above = sorted.len() - sorted.partition_point(|&value| value <= pair[side]);
            below as f64 - above as f64
        };
        pairs.iter().map(centred_rank).collect::<Vec<_>>()
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
}
