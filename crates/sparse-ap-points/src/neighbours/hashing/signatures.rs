//! The signs of rows that are centred and rotated at random. Two rows differ in each of them with
//! the probability of their angle over 180 degrees (Charikar 2002).

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use rayon::prelude::*;
use sparse_ap::memory::{collected, zeroed};
use sparse_ap::noise::mixed;
use sparse_ap::{Cancel, Error};

use crate::points::Points;
use crate::storage::{DenseRow, FeatureRow};

/// A signature is as long as a cache line.
pub(super) const WORDS: usize = 8;
pub(super) const BITS: usize = 64 * WORDS;
/// Rows that are rotated side by side.
const LANES: usize = 16;
/// Three rounds of sign flips and a Hadamard transform act like a random rotation (Andoni et al. 2015).
const ROUNDS: u64 = 3;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Signature(pub [u64; WORDS]);

/// Each row's signature, and its distance from the `centre`.
pub(super) fn signatures(
    points: &Points,
    centre: &[f64],
    cancel: &Cancel,
) -> Result<(Vec<Signature>, Vec<f64>), Error> {
    let count = points.count();
    let width = centre.len().next_power_of_two().max(BITS);
    let flip = |round, j| if mixed(round, j as u64) & 1 == 0 { 1.0 } else { -1.0 };
    let flips: Vec<Vec<f32>> =
        (0..ROUNDS).map(|round| (0..width).map(|j| flip(round, j)).collect()).collect();
    let blanks = rayon::iter::repeat_n(Signature([0; WORDS]), count);
    let (mut signatures, mut lengths) = (collected(blanks)?, zeroed::<f64>(count)?);
    let scratch = || (vec![[0.0; LANES]; width], vec![0.0; centre.len()]);
    let parts = signatures.par_chunks_mut(LANES).zip(lengths.par_chunks_mut(LANES)).enumerate();
    parts.with_min_len(LANES).try_for_each_init(
        scratch,
        |(lanes, own), (part, (signatures, lengths))| {
            dispatch!(points.level, simd => {
                lanes[centre.len()..].fill([0.0; LANES]);
                for (lane, length) in lengths.iter_mut().enumerate() {
                    *length = direction(points, (part * LANES + lane) as u32, centre, own);
                    lanes.iter_mut().zip(&*own).for_each(|(all, &x)| all[lane] = x);
                }
                for flips in &flips {
                    rotate(simd, lanes, flips);
                }
                write_signs(lanes, signatures);
            });
            cancel.check()
        },
    )?;
    Ok((signatures, lengths))
}

/// Writes the direction of a point from the `centre`, and returns its distance.
#[inline(always)]
pub(super) fn direction(points: &Points, point: u32, centre: &[f64], direction: &mut [f32]) -> f64 {
    let length = points.separation_from(FeatureRow::Dense(DenseRow::Doubles(centre)), point).sqrt();
    let scale = if length > 0.0 { length.recip() } else { 0.0 };
    if let FeatureRow::Dense(row) = points.storage.row(point) {
        row.zip(direction.iter_mut().zip(centre), |(own, centre), x| {
            *own = ((x - centre) * scale) as f32
        });
    }
    length
}

/// Flips some signs, and applies the Walsh-Hadamard transform without its scale.
#[inline(always)]
fn rotate<S: Simd>(simd: S, lanes: &mut [[f32; LANES]], flips: &[f32]) {
    for (values, &flip) in lanes.iter_mut().zip(flips) {
        *values = (f32x16::load_array_ref(simd, values) * flip).into();
    }
    let mut stride = 1;
    while 8 * stride <= lanes.len() {
        butterflies::<S, 8>(simd, lanes, stride);
        stride *= 8;
    }
    while stride < lanes.len() {
        butterflies::<S, 2>(simd, lanes, stride);
        stride *= 2;
    }
}

/// Transforms each `N` values that lie a `stride` apart, in registers.
#[inline(always)]
fn butterflies<S: Simd, const N: usize>(simd: S, lanes: &mut [[f32; LANES]], stride: usize) {
    for group in lanes.chunks_exact_mut(N * stride) {
        for first in 0..stride {
            let mut values = [f32x16::splat(simd, 0.0); N];
            for j in 0..N {
                values[j] = f32x16::load_array_ref(simd, &group[first + j * stride]);
            }
            for level in 0..N.ilog2() {
                for j in 0..N {
                    let other = j | 1 << level;
                    if other != j {
                        (values[j], values[other]) =
                            (values[j] + values[other], values[j] - values[other]);
                    }
                }
            }
            for j in 0..N {
                group[first + j * stride] = values[j].into();
            }
        }
    }
}

#[inline(always)]
fn write_signs(lanes: &[[f32; LANES]], signatures: &mut [Signature]) {
    for (word, lanes) in lanes.chunks(64).take(WORDS).enumerate() {
        let mut signs = [0u64; LANES];
        for values in lanes {
            for lane in 0..LANES {
                signs[lane] = signs[lane] << 1 | u64::from(values[lane].to_bits() >> 31);
            }
        }
        signatures.iter_mut().zip(signs).for_each(|(signature, signs)| signature.0[word] = signs);
    }
}

/// The number of bits in which two signatures differ.
#[inline(always)]
pub(super) fn difference(a: &Signature, b: &Signature) -> usize {
    a.0.iter().zip(b.0).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
}
