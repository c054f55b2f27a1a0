//! Noise that breaks ties between messages. It never reaches a reported score.
//!
//! It depends on the seed and the pair alone, so neither line order nor threads can change it.

use rayon::prelude::*;

use crate::noise::uniform;
use crate::quantile::typical;
use crate::similarities::Similarities;

#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    seed: u64,
    absolute: f64,
    relative: f64,
}

impl Noise {
    /// Far below the typical distance from a preference to a similarity, yet above rounding errors.
    pub fn new(seed: u64, similarities: &Similarities, preferences: &[f64]) -> Self {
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
