//! Order statistics in about one pass over the values, which may be spread over processes.
//!
//! A sample brackets the wanted value. One pass counts what lies outside the bracket, and copies the
//! few values inside, where the search goes on (Floyd and Rivest 1975).

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use rayon::prelude::*;

use crate::noise::mixed;
use crate::share::Ranks;
use crate::simd::simd_level;

/// Up to so many values are sorted.
const SORTED: usize = 1 << 10;
/// Values per parallel task.
const GRAIN: usize = 1 << 15;

/// Statistics of the `values` of all processes, none of which may be NaN.
impl Ranks {
    /// The value that has `rank` values before it in ascending order, and the one after it.
    /// Past the end, the largest value stands in. There must be some.
    pub fn pair_at(&self, values: &[f64], rank: usize) -> (f64, f64) {
        // The wanted value has the `rank` among those that are `left`, and `next` follows them all.
        let (mut left, mut rank, mut next) =
            (Cow::from(values), rank.min(self.total(values.len()) - 1), None);
        loop {
            let count = self.total(left.len());
            // This balances sorting the sample against copying the bracket.
            let step = if count <= SORTED { 1 } else { 4 * (count as f64).cbrt() as usize };
            let mut sample = self.sample(&left, step);
            sample.sort_unstable_by_key(|&value| key_of(value));
            if step == 1 {
                let after = sample.get(rank + 1).copied().or(next);
                return (sample[rank], after.unwrap_or(sample[rank]));
            }
            // The margin is four standard deviations of the wanted value's place in the sample.
            let place = (rank / step).min(sample.len());
            let margin = 2 + 4 * (place * (sample.len() - place) / sample.len()).isqrt();
            let [low, high] = [place.saturating_sub(margin), place + margin]
                .map(|place| sample[place.min(sample.len() - 1)]);
            let (counts, between) = bracketed(&left, low, high);
            let [below_low, up_to_low, below_high, up_to_high] =
                counts.map(|count| self.total(count));
            let those = |is_kept: &(dyn Fn(f64) -> bool + Sync)| {
                left.par_iter().copied().filter(|&value| is_kept(value)).collect()
            };
            if rank < below_low {
                (left, next) = (Cow::Owned(those(&|value| value < low)), Some(low));
            } else if rank >= up_to_high {
                (left, rank) = (Cow::Owned(those(&|value| value > high)), rank - up_to_high);
            } else if (up_to_low..below_high).contains(&rank) {
                (left, rank, next) = (between.into(), rank - up_to_low, Some(high));
            } else {
                let (value, end) =
                    if rank < up_to_low { (low, up_to_low) } else { (high, up_to_high) };
                let after = (rank + 1 == end).then(|| self.least_above(&left, value).or(next));
                return (value, after.flatten().unwrap_or(value));
            }
        }
    }

    /// One value from every `step` of them, drawn by lot since rows may repeat a pattern.
    pub fn sample(&self, values: &[f64], step: usize) -> Vec<f64> {
        let draw = |(values, key): (&[f64], u64)| values[mixed(0, key) as usize % values.len()];
        self.gather(&values.chunks(step).zip(0..).map(draw).collect::<Vec<_>>())
    }

    /// The smallest value and the largest.
    pub fn range(&self, values: &[f64]) -> (f64, f64) {
        self.range_above(values, f64::NEG_INFINITY)
    }

    /// The smallest value that exceeds `floor`.
    pub fn least_above(&self, values: &[f64], floor: f64) -> Option<f64> {
        Some(self.range_above(values, floor).0).filter(|least| least.is_finite())
    }

    fn range_above(&self, values: &[f64], floor: f64) -> (f64, f64) {
        const NONE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
        let widen = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.max(d)];
        let range = |values: &[f64]| {
            let (mut least, mut most) = ([NONE[0]; 8], [NONE[1]; 8]);
            let (whole, rest) = values.as_chunks::<8>();
            for values in whole {
                for (lane, &value) in values.iter().enumerate() {
                    let above = if value > floor { value } else { f64::INFINITY };
                    least[lane] = if above < least[lane] { above } else { least[lane] };
                    most[lane] = if value > most[lane] { value } else { most[lane] };
                }
            }
            let rest = rest.iter().filter(|&&value| value > floor).map(|&value| [value; 2]);
            (0..8).map(|lane| [least[lane], most[lane]]).chain(rest).fold(NONE, widen)
        };
        let own = values.par_chunks(GRAIN).map(range).reduce(|| NONE, widen);
        self.gather(&[own]).into_iter().fold(NONE, widen).into()
    }

    /// How many values are smaller than `limit`.
    pub fn count_below(&self, values: &[f64], limit: f64) -> usize {
        let count = |values: &[f64]| values.iter().filter(|&&value| value < limit).count();
        self.total(values.par_chunks(GRAIN).map(count).sum())
    }

    /// The `q`-quantile.
    pub fn quantile(&self, values: &[f64], q: f64) -> Option<f64> {
        if q == 0.0 {
            return self.least_above(values, f64::NEG_INFINITY);
        }
        Some(self.value_at(values, q * self.total(values.len()).checked_sub(1)? as f64))
    }

    /// The value at a `place` in ascending order, interpolated linearly between its neighbours.
    pub fn value_at(&self, values: &[f64], place: f64) -> f64 {
        let (below, above) = self.pair_at(values, place as usize);
        match place.fract() {
            0.0 => below,
            0.5 => below.midpoint(above),
            part => (below * (1.0 - part) + above * part).clamp(below, above),
        }
    }
}

/// How many values are below `low`, up to it, below `high` and up to that; and those between the two.
fn bracketed(values: &[f64], low: f64, high: f64) -> ([usize; 4], Vec<f64>) {
    let part = |values: &[f64]| {
        let (mut below, mut within) = (0, Vec::new());
        dispatch!(simd_level(), simd => for values in values.chunks(64) {
            let mut padded = [f64::NAN; 64];
            let values = values.as_array().unwrap_or_else(|| {
                padded[..values.len()].copy_from_slice(values);
                &padded
            });
            let (mut are_below, mut are_within) = (0, 0);
            for (place, values) in values.as_chunks().0.iter().enumerate() {
                let values = f64x8::load_array_ref(simd, values);
                are_below |= values.simd_lt(low).to_bitmask() << (8 * place);
                are_within |= values.simd_le(high).to_bitmask() << (8 * place);
            }
            below += are_below.count_ones() as usize;
            are_within &= !are_below;
            while are_within != 0 {
                within.push(values[are_within.trailing_zeros() as usize]);
                are_within &= are_within - 1;
            }
        });
        let len = within.len();
        let [lows, highs] =
            [low, high].map(|end| within.iter().filter(|&&value| value == end).count());
        within.retain(|&value| value != low && value != high);
        ([below, below + lows, below + len - highs, below + len], within)
    };
    let (counts, between): (Vec<_>, Vec<_>) = values.par_chunks(GRAIN).map(part).unzip();
    (std::array::from_fn(|end| counts.iter().map(|counts| counts[end]).sum()), between.concat())
}

/// The `q`-quantile of the values of one process.
pub fn quantile(values: &[f64], q: f64) -> Option<f64> {
    Ranks::default().quantile(values, q)
}

/// A middle value of an evenly spaced sample.
pub(crate) fn typical(values: Vec<f64>) -> Option<f64> {
    let mut sample: Vec<_> = values.iter().copied().step_by(values.len() / 4096 + 1).collect();
    let middle = sample.len().checked_sub(1)? / 2;
    Some(*sample.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// An integer that orders as the number does.
#[inline]
pub(crate) fn key_of(value: f64) -> u64 {
    let bits = value.to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The number that has this [`key_of`].
#[inline]
pub(crate) fn value_of(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// The quantile of `(value, count)` pairs. For whole counts it is that of the repeated values.
pub fn counted_quantile(mut values: Vec<(f64, f64)>, q: f64) -> Option<f64> {
    values.retain(|&(_, count)| count > 0.0);
    values.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    // Interpolating between ranks is taking the mean over a window of one count.
    let window = values.iter().fold(1.0, |least: f64, value| least.min(value.1));
    let start = q * (values.iter().map(|value| value.1).sum::<f64>() - window);
    let mut end = 0.0;
    for pair in values.windows(2) {
        end += pair[0].1;
        if end > start {
            let beyond = (1.0 - (end - start) / window).max(0.0);
            return Some(pair[0].0 + beyond * (pair[1].0 - pair[0].0));
        }
    }
    values.last().map(|value| value.0)
}
