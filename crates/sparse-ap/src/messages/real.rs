//! The two precisions in which messages are passed.

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;
use fearless_simd::{Simd, SimdFloat, SimdFloatElement, f32x8, f64x8};

use crate::share::Numbers;

/// Rows that are updated side by side. It is the same on every CPU, and so are layout and results.
pub const LANES: usize = 8;

/// `f32` or `f64`.
pub trait Real:
    SimdFloatElement
    + Pod
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
    type Lanes<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; LANES]>;

    /// The runner-up in a row that has nothing but its preference.
    const LOWEST: Self;
    /// How close to zero an availability may decay. Subnormal numbers are slow, but f64 reaches
    /// them too late to matter, and must give MATLAB's bits.
    const TINY: Self;

    fn rounded(value: f64) -> Self;

    fn numbers(values: &mut [Self]) -> Numbers<'_>;
}

impl Real for f32 {
    type Lanes<S: Simd> = f32x8<S>;

    const LOWEST: Self = -1e30;
    const TINY: Self = 1e-20;

    #[inline]
    fn rounded(value: f64) -> Self {
        value as f32
    }

    fn numbers(values: &mut [Self]) -> Numbers<'_> {
        Numbers::Singles(values)
    }
}

impl Real for f64 {
    type Lanes<S: Simd> = f64x8<S>;

    const LOWEST: Self = f64::MIN;
    const TINY: Self = 0.0;

    #[inline]
    fn rounded(value: f64) -> Self {
        value
    }

    fn numbers(values: &mut [Self]) -> Numbers<'_> {
        Numbers::Doubles(values)
    }
}
