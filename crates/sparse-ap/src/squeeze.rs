//! Brings similarities that lie far above the typical ones within reach of f32 costs.
//!
//! A narrow Gaussian kernel spans hundreds of orders of magnitude, and a pair that must go together may
//! be given as 1e100. Values of the usual size stay as they are, and all others shrink by one factor. So
//! the largest, which decide the net similarity, keep their proportions, and so do the usual ones.

/// So many units from 0, values start to shrink.
const KNEE: f64 = 1e5;
/// The units that the largest value shrinks to. Sums of f64 with it still tell a hundredth of a unit.
const HIGHEST: f64 = 1e13;

/// A rising map with two slopes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Squeeze {
    knee: f64,
    /// Beyond the knee, the first length becomes the second. Their ratio may be too small for an f64.
    lengths: [f64; 2],
}

impl Squeeze {
    /// For similarities up to `top`, whose typical row spans a `unit`.
    pub fn new(top: f64, unit: f64) -> Self {
        let knee = if top > HIGHEST * unit { KNEE * unit } else { f64::INFINITY };
        Self { knee, lengths: [top, HIGHEST * unit] }
    }

    #[inline]
    pub fn of(self, value: f64) -> f64 {
        let Self { knee, lengths: [from, to] } = self;
        if value.abs() <= knee {
            return value;
        }
        (knee + (value.abs() - knee) / from * to).min(f64::MAX).copysign(value)
    }

    /// The value that became `squeezed`.
    pub fn undone(self, squeezed: f64) -> f64 {
        Self { lengths: [self.lengths[1], self.lengths[0]], ..self }.of(squeezed)
    }
}
