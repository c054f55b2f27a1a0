//! Rows in a byte for each feature. They rule out most pairs that the signatures let through, in a
//! fraction of the time of measuring them.

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::Error;
use sparse_ap::memory::{collected, prefetch, zeroed};

use super::signatures::direction;
use crate::points::Points;

/// The products of so many bytes fit in 32 bits.
const LONGEST_SUM: usize = 1 << 16;
/// The share of a row's length that single precision may have lost, with room to spare.
const ROUNDING: f64 = 1e-3;

pub(super) struct Codes {
    width: usize,
    bytes: Vec<i8>,
    rows: Vec<Rounded>,
}

/// A row from the centre is its bytes times `step`, give or take a distance of `error`.
#[derive(Clone, Copy)]
struct Rounded {
    step: f64,
    squared_length: f64,
    error: f64,
}

impl Codes {
    pub fn new(points: &Points, centre: &[f64]) -> Result<Self, Error> {
        let width = centre.len();
        let mut bytes = zeroed::<i8>(points.count() * width)?;
        let round = |own: &mut Vec<f32>, (i, bytes): (usize, &mut [i8])| {
            dispatch!(points.level, _ => {
                let length = direction(points, i as u32, centre, own);
                let largest = own.iter().map(|x| x.abs().to_bits()).max().map_or(0.0, f32::from_bits);
                let scale = f32::from(i8::MAX) / largest.max(f32::EPSILON);
                // Adding so large a number leaves the nearest integer in the lowest bits.
                let nearest = |x: f32| (x * scale + 1.5 * (1 << 23) as f32).to_bits() as i8;
                bytes.iter_mut().zip(&*own).for_each(|(byte, &x)| *byte = nearest(x));
                let step = length / f64::from(scale);
                // Each feature is off by half a step at most.
                let error = 0.5 * step * (width as f64).sqrt() + ROUNDING * length;
                Rounded { step, squared_length: step * step * product(bytes, bytes), error }
            })
        };
        let rows = bytes.par_chunks_mut(width).enumerate().with_min_len(256);
        let rows = collected(rows.map_init(|| vec![0.0; width], round))?;
        Ok(Self { width, bytes, rows })
    }

    #[inline(always)]
    fn of(&self, point: u32) -> &[i8] {
        &self.bytes[point as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn fetch(&self, point: u32) {
        prefetch(&self.rows[point as usize]);
        self.of(point).chunks(64).for_each(|line| prefetch(line.as_ptr()));
    }

    /// Whether two rows may be nearer than this `distance`.
    #[inline(always)]
    pub fn may_be_within(&self, [i, k]: [u32; 2], distance: f64) -> bool {
        let (a, b) = (self.rows[i as usize], self.rows[k as usize]);
        let shared = a.step * b.step * product(self.of(i), self.of(k));
        a.squared_length + b.squared_length - 2.0 * shared <= (distance + a.error + b.error).powi(2)
    }
}

#[inline(always)]
fn product(a: &[i8], b: &[i8]) -> f64 {
    let mut total = 0.0;
    for (a, b) in a.chunks(LONGEST_SUM).zip(b.chunks(LONGEST_SUM)) {
        let mut sum = 0i32;
        for (&a, &b) in a.iter().zip(b) {
            sum = sum.wrapping_add(i32::from(a) * i32::from(b));
        }
        total += f64::from(sum);
    }
    total
}
