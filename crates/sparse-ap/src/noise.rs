//! Noise that breaks ties between messages. It never reaches a reported score.
//!
//! It depends on the seed and the pair alone, so neither line order nor threads can change it.

use rayon::prelude::*;

use crate::quantile::typical;
use crate::similarities::Similarities;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    seed: u64,
    absolute: f64,
    relative: f64,
}

impl Noise {
    /// Far below the typical distance from a preference to a similarity, yet above rounding errors.
    pub fn for_classic(seed: u64, similarities: &Similarities, preferences: &[f64]) -> Self {
        let rows = similarities.rows();
        let reach =
            |i: usize| rows.row(i).1.iter().map(|s| (s - preferences[i]).abs()).fold(0.0, f64::max);
        let reaches: Vec<_> = rows.par_rows().map(reach).filter(|&reach| reach > 0.0).collect();
        let unit = typical(reaches).unwrap_or(1.0);
        Self { seed, absolute: 1e-9 * unit, relative: 8.0 * f64::EPSILON }
    }

    /// No noise.
    pub const NONE: Self = Self { seed: 0, absolute: 0.0, relative: 0.0 };

    /// What [`add`](Self::add) never exceeds.
    #[inline]
    pub fn ceiling(self, value: f64) -> f64 {
        value + (self.absolute + self.relative * value.abs())
    }

    #[inline]
    pub fn add(self, i: u32, k: u32, value: f64) -> f64 {
        value
            + (self.absolute + self.relative * value.abs())
                * uniform(self.seed, u64::from(i) << 32 | u64::from(k))
    }
}

/// A number in `[0, 1)` that looks random as a function of `key`.
#[inline]
pub fn uniform(seed: u64, key: u64) -> f64 {
    (mixed(seed, key) >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// Draws a point from any one of `count` equal stretches of so many `points`.
pub fn stratified(seed: u64, points: usize, count: usize) -> impl Fn(usize) -> u32 {
    move |stretch| {
        let [start, end] = [stretch, stretch + 1].map(|stretch| stretch * points / count);
        (start + (uniform(seed, stretch as u64) * (end - start) as f64) as usize) as u32
    }
}

/// At most so many of some `points`, in their order: one from each of equal stretches.
pub fn sampled(seed: u64, points: &[u32], most: usize) -> Vec<u32> {
    let count = most.min(points.len());
    (0..count).map(stratified(seed, points.len(), count)).map(|j| points[j as usize]).collect()
}

/// The output function of SplitMix64 (Steele, Lea and Flood 2014).
#[inline]
fn scramble(key: u64) -> u64 {
    let key = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

/// A seed of its own for each `key`.
#[inline]
pub fn mixed(seed: u64, key: u64) -> u64 {
    scramble(scramble(seed) ^ key)
}
