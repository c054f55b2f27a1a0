//! The member of a set with the shortest paths from the others, within the set.
//!
//! Paths from sixteen points cost little more than those from one, in the lanes of a vector. The first
//! sixteen are landmarks, which show roughly where the middle is. The next are the members that lie
//! nearest to it by their account, and the best of those wins.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::length::{Length, usual_length};
use crate::error::Error;
use crate::memory::listed;
use crate::rows::Rows;
use crate::simd::simd_level;

const LANES: usize = 16;
type Lanes = [f32; LANES];

/// Sweeps that alternate inwards and outwards. Paths that turn more often are found a little too long.
const SWEEPS: usize = 8;
const LANDMARK_SWEEPS: usize = 4;
/// The most batches of members that are tried after the landmarks. A small set's middle is easier to find.
const BATCHES: usize = 4;
const MEMBERS_PER_BATCH: usize = 256;
/// Steps towards the mixture of landmarks that stands best for the whole set.
const HERDING_STEPS: usize = 64;
/// A member must be better by this share, which is more than single precision can be wrong by.
const MARGIN: f64 = 1e-5;

/// A set and the edges within it, in breadth-first order from its first member.
pub(super) struct Patch {
    members: Vec<u32>,
    weights: Vec<f64>,
    rows: Rows<f32>,
    /// The length that `rows` gives as 1.
    unit: f64,
    length: Length,
}

impl Patch {
    /// The points with a path to `first` for which `is_member` holds. `places` is all `u32::MAX`
    /// before and after.
    pub fn new(
        graph: &Rows,
        length: Length,
        first: u32,
        is_member: impl Fn(u32) -> bool,
        weight: impl Fn(u32) -> f64,
        places: &mut [u32],
    ) -> Result<Self, Error> {
        let (mut members, mut rows, mut inner) = (vec![first], Rows::empty(), Vec::new());
        places[first as usize] = 0;
        while let Some(&point) = members.get(rows.len()) {
            graph.prefetch_rows::<32>(&members[rows.len()..]);
            let (edges, mut len) = (graph.entries(point as usize), 0);
            inner.resize(inner.len().max(edges.len()), (0, 0.0));
            // Writing every edge, and moving on only for some, spares a branch.
            for edge in edges {
                inner[len] = edge;
                len += usize::from(is_member(edge.0));
            }
            rows.push(inner[..len].iter().map(|&(next, length)| {
                if places[next as usize] == u32::MAX {
                    places[next as usize] = members.len() as u32;
                    members.push(next);
                }
                (places[next as usize], length)
            }))?;
        }
        members.iter().for_each(|&point| places[point as usize] = u32::MAX);
        // Rounding up what is too small for single precision never makes a member look better than it is.
        let (unit, Rows { offsets, columns, values }) = (usual_length(&rows.values), rows);
        let single = |&length: &f64| ((length / unit) as f32).max(f32::MIN_POSITIVE);
        let values = listed(values.iter().map(single))?;
        let weights = listed(members.iter().map(|&point| weight(point)))?;
        Ok(Self { members, weights, rows: Rows { offsets, columns, values }, unit, length })
    }

    /// A member whose `handicap` and paths together cost less than `to_beat`, if one is found.
    pub fn medoid(&self, handicap: impl Fn(u32) -> f64, to_beat: f64) -> Option<u32> {
        let size = self.members.len();
        let (mut best, mut least) = (None, to_beat);
        let mut distances = Vec::new();
        let mut try_out = |places: &[usize], distances: &mut Vec<Lanes>, sweeps| {
            self.spread(places, distances, sweeps);
            for (&place, cost) in places.iter().zip(self.totals(distances)) {
                let total = (1.0 + MARGIN) * cost + handicap(self.members[place]);
                if total < least {
                    (best, least) = (Some(self.members[place]), total);
                }
            }
        };
        let count = size.min(LANES);
        let landmarks: Vec<_> =
            (0..count).map(|lane| (2 * lane + 1) * size / (2 * count)).collect();
        try_out(&landmarks, &mut distances, LANDMARK_SWEEPS);
        if size > LANES {
            let estimates = self.estimates(&landmarks, &mut distances);
            let promise = |&place: &usize| estimates[place] + handicap(self.members[place]);
            let mut ranked: Vec<_> = (0..size).map(|place| (promise(&place), place)).collect();
            let tried = LANES * size.div_ceil(MEMBERS_PER_BATCH).min(BATCHES);
            ranked.select_nth_unstable_by(tried - 1, |a, b| a.0.total_cmp(&b.0));
            let places: Vec<_> = ranked[..tried].iter().map(|&(_, place)| place).collect();
            places.chunks(LANES).for_each(|batch| try_out(batch, &mut distances, SWEEPS));
        }
        best
    }

    /// Each member's distance to each of `sources`, by Bellman and Ford's method.
    fn spread(&self, sources: &[usize], distances: &mut Vec<Lanes>, sweeps: usize) {
        let (rows, size) = (&self.rows, self.members.len());
        distances.clear();
        distances.resize(size, [f32::INFINITY; LANES]);
        sources.iter().enumerate().for_each(|(lane, &place)| distances[place][lane] = 0.0);
        // What each member last passed on.
        let mut told = vec![[f32::INFINITY; LANES]; size];
        dispatch!(simd_level(), simd => {
            for sweep in 0..sweeps {
                for step in 0..size {
                    let place = if sweep % 2 == 0 { size - 1 - step } else { step };
                    let own = f32x16::load_array_ref(simd, &distances[place]);
                    if own.simd_eq(f32x16::load_array_ref(simd, &told[place])).all_true() {
                        continue;
                    }
                    told[place] = distances[place];
                    for (next, length) in rows.entries(place) {
                        let theirs = &mut distances[next as usize];
                        *theirs = f32x16::load_array_ref(simd, theirs).min(own + length).to_array();
                    }
                }
            }
        });
    }

    /// For each lane, the cost of all members' paths.
    fn totals(&self, distances: &[Lanes]) -> [f64; LANES] {
        let mut totals = [0.0; LANES];
        for (lanes, weight) in distances.iter().zip(&self.weights).filter(|pair| *pair.1 > 0.0) {
            for (total, &distance) in totals.iter_mut().zip(lanes) {
                *total += weight * self.length.cost(distance.into());
            }
        }
        totals.map(|total| total * self.length.cost(self.unit))
    }

    /// Each member's total, as its paths to a mixture of the `landmarks` suggest.
    ///
    /// The landmarks' own totals are known, and kernel herding (Chen, Welling and Smola 2010) finds
    /// the mixture that reproduces them. That is far more exact than equal weights.
    fn estimates(&self, landmarks: &[usize], distances: &mut [Lanes]) -> Vec<f64> {
        // Along directed edges a landmark may be out of reach.
        let finite = distances.as_flattened().iter().filter(|distance| distance.is_finite());
        let farthest = finite.fold(0.0, |most, &distance| distance.max(most));
        distances.as_flattened_mut().iter_mut().for_each(|d| *d = d.min(farthest));

        let (size, totals) = (self.weights.iter().sum::<f64>(), self.totals(distances));
        let scale = size * self.length.cost(self.unit);
        let cost = |distance: f32| scale * self.length.cost(distance.into());
        let (mut shares, mut sums) = ([0.0; LANES], [0.0; LANES]);
        for step in 0..HERDING_STEPS {
            let lack = |&lane: &usize| totals[lane] - sums[lane] / step.max(1) as f64;
            let lane = (0..LANES).min_by(|a, b| lack(a).total_cmp(&lack(b))).unwrap_or(0);
            shares[lane] += 1.0 / HERDING_STEPS as f64;
            sums.iter_mut().zip(distances[landmarks[lane]]).for_each(|(sum, d)| *sum += cost(d));
        }
        let estimate = |lanes: &Lanes| lanes.iter().zip(shares).map(|(&d, w)| w * cost(d)).sum();
        distances.iter().map(estimate).collect()
    }
}
