//! Close pairs of dense rows, without looking at all pairs.
//!
//! Each table puts the rows into buckets by a few bits of their signatures. Within a bucket the whole
//! signatures rule out nearly all pairs, and the rows themselves decide the rest.
//!
//! A row's distance from the centre bounds its angle with any row within the threshold. The tables are
//! sized for that angle, so every pair is found with a known probability, whatever the data. Rows near
//! the centre would need too many tables, and meet in one last bucket instead.

mod codes;
mod odds;
mod plan;
mod signatures;
mod table;

use std::f64::consts::FRAC_PI_2;
use std::sync::OnceLock;

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::Cancel;
use sparse_ap::noise::sampled;

use codes::Codes;
use odds::Needs;
pub(super) use plan::Plan;
use signatures::{Signature, signatures};
use table::Masks;

use super::join::{ClosePair, Join};
use crate::points::Points;

/// A row's widest angle is rounded up to a whole *class* of this many in a right angle.
const CLASSES: u8 = 90;
/// The mean of so many rows is off by a sixteenth of their spread.
const CENTRE_SAMPLE: usize = 256;
/// Rows are fetched so many pairs before they are compared.
pub(super) const PAIRS_AHEAD: usize = 3;

pub(super) struct Hashing<'a> {
    points: &'a Points,
    /// No close pair is so far apart.
    distance: f64,
    centre: Vec<f64>,
    signatures: Vec<Signature>,
    /// The rows in bytes, made for the first plan in which they pay.
    codes: OnceLock<Codes>,
    /// Each row's distance from the centre.
    lengths: Vec<f64>,
    classes: Vec<u8>,
    /// What it takes to find the pairs of each class that occurs.
    needs: Vec<Needs>,
}

impl<'a> Hashing<'a> {
    /// For pairs whose separation is below `limit`.
    pub fn new(points: &'a Points, limit: f64, cancel: &Cancel) -> Result<Self, sparse_ap::Error> {
        let centre = centre(points, limit);
        let (signatures, lengths) = signatures(points, &centre, cancel)?;
        let step = FRAC_PI_2 / f64::from(CLASSES);
        let shortest = lengths.iter().copied().fold(f64::MAX, f64::min);
        // The angle is widest where the neighbour lies on a tangent from the centre, if any row is so short.
        let class = |&own: &f64| {
            let other = (own * own - limit).max(0.0).sqrt().max(shortest);
            let steps = (angle(own, other, limit) / step).ceil();
            if steps < CLASSES.into() { steps as u8 } else { CLASSES }
        };
        let classes: Vec<_> = lengths.par_iter().with_min_len(1 << 12).map(class).collect();
        let needs = |class: u8| match class < CLASSES && classes.contains(&class) {
            true => Needs::new(f64::from(class) * step),
            false => Needs::of_all(),
        };
        let needs = (0..=CLASSES).into_par_iter().map(needs).collect();
        let (distance, codes) = (limit.sqrt(), OnceLock::new());
        Ok(Self { points, distance, centre, signatures, codes, lengths, classes, needs })
    }

    fn class(&self, point: u32) -> u8 {
        self.classes[point as usize]
    }

    /// The most bits in which a row's signature differs from that of a close one.
    #[inline(always)]
    fn cut(&self, point: u32) -> usize {
        self.needs[usize::from(self.class(point))].cut
    }

    /// Hands `decide` the pairs of a `join` that may be close, each once, a few at a time.
    pub fn search<T: Send, E: Send + From<sparse_ap::Error>>(
        &self,
        join: Join<'_>,
        plan: Plan,
        decide: impl Fn(&[[u32; 2]]) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        if plan.has_codes && self.codes.get().is_none() {
            self.codes.set(Codes::new(self.points, &self.centre)?).ok();
        }
        let decide = |pairs: &[[u32; 2]]| match self.codes.get() {
            Some(codes) => decide(&self.sifted(codes, pairs)),
            None => decide(pairs),
        };
        let masks = Masks::new(plan);
        let left = |rows: &[u32]| -> Vec<_> {
            rows.iter().copied().filter(|&i| self.class(i) >= plan.classes).collect()
        };
        let (queries, members) = (left(join.queries), left(join.members));
        let last = Join { queries: &queries, members: &members, ..join };
        let table = |table| {
            let join = if table < plan.tables { join } else { last };
            self.scan(join, &masks, table, &decide)
        };
        let tables = (0..plan.tables + 1).into_par_iter().with_max_len(1).map(table);
        Ok(tables.collect::<Result<Vec<_>, E>>()?.into_iter().flatten().collect())
    }

    /// Those `pairs` that their codes do not rule out.
    fn sifted(&self, codes: &Codes, pairs: &[[u32; 2]]) -> Vec<[u32; 2]> {
        let mut left = Vec::new();
        dispatch!(self.points.level, _ => for (place, &pair) in pairs.iter().enumerate() {
            if let Some(&[i, _]) = pairs.get(place + PAIRS_AHEAD) {
                codes.fetch(i);
            }
            if codes.may_be_within(pair, self.distance) {
                left.push(pair);
            }
        });
        left
    }

    /// The probability with which a `plan` finds a pair.
    pub fn chance(&self, plan: Plan, &(i, k, _): &ClosePair) -> f64 {
        let [a, b] = [i, k].map(|point| self.lengths[point as usize]);
        let angle = angle(a, b, self.points.separation(i, k));
        let is_left = self.class(i).min(self.class(k)) >= plan.classes;
        let (bits, tables) = if is_left { (0, 1) } else { (plan.bits, plan.tables) };
        odds::found(angle, self.cut(i).min(self.cut(k)), bits, tables)
    }
}

/// The mean of a sample of the rows, in which those within a separation of `limit` share one weight. A
/// clump would draw it away from the others, and so narrow their angles.
fn centre(points: &Points, limit: f64) -> Vec<f64> {
    let sample = sampled(0, &points.all(), CENTRE_SAMPLE);
    let close = |&i: &u32| sample.iter().filter(|&&k| points.separation(i, k) < limit).count();
    let weights: Vec<_> = sample.par_iter().map(|i| 1.0 / close(i) as f64).collect();
    let total: f64 = weights.iter().sum();
    points.blend(sample.iter().zip(weights).map(|(&i, weight)| (i, weight / total)))
}

/// The angle between two vectors of these lengths, whose difference has this `squared` length. It is
/// 180 degrees where they have none.
fn angle(a: f64, b: f64, squared: f64) -> f64 {
    let half_sine = ((squared - (a - b).powi(2)).max(0.0) / (4.0 * a * b)).sqrt();
    2.0 * half_sine.min(1.0).asin()
}
