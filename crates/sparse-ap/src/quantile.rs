//! Order statistics without copying or sorting the values.
//!
//! Everything is derived from histograms of the values' bits. Histograms add up, so the same code
//! serves values that are spread over threads or over machines.

use rayon::prelude::*;

use crate::share::Share;

/// A value is "forbidden" when it lies this many times the spread of the rest below the rest.
const FORBIDDEN_GAP: f64 = 10_000.0;
const BINS: usize = 1 << 11;

/// The values whose keys fall in one interval.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Bin {
    pub count: u64,
    pub lowest: u64,
    pub highest: u64,
}

impl Bin {
    const EMPTY: Self = Self { count: 0, lowest: u64::MAX, highest: 0 };
    const EVERYTHING: Self = Self { count: u64::MAX, lowest: 0, highest: u64::MAX };

    #[inline]
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.lowest = self.lowest.min(other.lowest);
        self.highest = self.highest.max(other.highest);
    }
}

/// A collection of numbers, none of them NaN.
pub trait Values {
    fn count(&self) -> u64;

    /// Splits the keys from `within.lowest` to `within.highest` into equal intervals, and tallies each.
    fn histogram(&self, within: Bin) -> Vec<Bin>;

    /// The value that has `rank` values before it in ascending order, and the one after it.
    /// Past the end, the largest value stands in.
    fn pair_at(&self, mut rank: u64) -> (f64, f64) {
        let (mut within, mut next) = (Bin::EVERYTHING, None);
        while within.lowest < within.highest {
            let mut bins = self.histogram(within).into_iter().filter(|bin| bin.count > 0);
            within = loop {
                match bins.next() {
                    Some(bin) if rank >= bin.count => rank -= bin.count,
                    Some(bin) => break bin,
                    None => return (f64::NAN, f64::NAN),
                }
            };
            next = bins.next().map(|bin| bin.lowest).or(next);
        }
        let next = next.filter(|_| rank + 1 == within.count).unwrap_or(within.lowest);
        (value_of(within.lowest), value_of(next))
    }

    /// The smallest value, leaving out those so far below the rest that they must mean "forbidden".
    fn lowest_ordinary(&self) -> Option<f64> {
        let bins: Vec<_> =
            self.histogram(Bin::EVERYTHING).into_iter().filter(|b| b.count > 0).collect();
        let highest = value_of(bins.last()?.highest);
        let (mut lowest, mut below) = (value_of(bins[0].lowest), 0);
        for pair in bins.windows(2) {
            below += pair[0].count;
            let (before, after) = (value_of(pair[0].highest), value_of(pair[1].lowest));
            let spread = if after < highest { highest - after } else { highest.abs().max(1.0) };
            // A majority is forbidden only if it is one marker: a few near-duplicates are no "rest".
            let is_marker = pair[0].lowest == pair[0].highest && pair[0].count * 2 >= below;
            if after - before > FORBIDDEN_GAP * spread && (below * 2 <= self.count() || is_marker) {
                lowest = after;
            }
        }
        Some(lowest)
    }
}

impl Values for &[f64] {
    fn count(&self) -> u64 {
        self.len() as u64
    }

    fn histogram(&self, within: Bin) -> Vec<Bin> {
        let width = within.highest - within.lowest;
        let shift = (u64::BITS - width.leading_zeros()).saturating_sub(BINS.ilog2());
        let tally = |values: &[f64]| {
            let mut bins = vec![Bin::EMPTY; BINS];
            for key in values.iter().map(|&value| key_of(value)) {
                let offset = key.wrapping_sub(within.lowest);
                if offset <= width {
                    bins[(offset >> shift) as usize].add(Bin {
                        count: 1,
                        lowest: key,
                        highest: key,
                    });
                }
            }
            bins
        };
        let merge = |mut bins: Vec<Bin>, more: Vec<Bin>| {
            bins.iter_mut().zip(more).for_each(|(bin, other)| bin.add(other));
            bins
        };
        self.par_chunks(1 << 17).map(tally).reduce_with(merge).unwrap_or_else(|| tally(&[]))
    }
}

/// The values of several processes together. Every method of [`Values`] is collective.
#[derive(Clone, Copy)]
pub struct AllValues<'a> {
    pub own: &'a [f64],
    pub share: &'a Share,
}

impl Values for AllValues<'_> {
    fn count(&self) -> u64 {
        self.share.all_sum(self.own.len() as f64) as u64
    }

    fn histogram(&self, within: Bin) -> Vec<Bin> {
        let mut bins = vec![Bin::EMPTY; BINS];
        let all = self.share.all_gather(&self.own.histogram(within));
        all.into_iter().enumerate().for_each(|(place, bin)| bins[place % BINS].add(bin));
        bins
    }
}

/// The `q`-quantile, interpolated linearly between neighbouring values.
pub fn quantile(values: &impl Values, q: f64) -> Option<f64> {
    let place = q * values.count().checked_sub(1)? as f64;
    let (below, above) = values.pair_at(place as u64);
    Some(match place.fract() {
        0.0 => below,
        0.5 => below.midpoint(above),
        part => (below * (1.0 - part) + above * part).clamp(below, above),
    })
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

fn value_of(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}
