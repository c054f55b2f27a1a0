//! Sorts a row's entries by cost.

use crate::simd::simd_level;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i32x16};

/// Counting smaller keys takes time in the square of the length, but has no branch to mispredict.
const LONGEST_COUNTED: usize = 400;

/// Memory that is reused from row to row.
#[derive(Default)]
pub(crate) struct Ranking {
    /// The bits of the costs, which order as costs do.
    keys: Vec<i32>,
    columns: Vec<u32>,
    pairs: Vec<u64>,
}

impl Ranking {
    /// Writes the cheapest `wanted` entries in ascending order of cost, equal ones as they came.
    /// Costs are not negative, and there is room for no more than are wanted.
    #[inline]
    pub fn sort(
        &mut self,
        entries: impl ExactSizeIterator<Item = (u32, f32, bool)>,
        columns: &mut [u32],
        costs: &mut [f32],
    ) {
        let room = self.keys.len().max(entries.len() + 16);
        self.keys.resize(room, 0);
        self.columns.resize(room, 0);
        let mut len = 0;
        for (column, cost, is_wanted) in entries {
            (self.keys[len], self.columns[len]) = (cost.to_bits() as i32, column);
            len += usize::from(is_wanted);
        }
        if len == columns.len() && len <= LONGEST_COUNTED {
            return dispatch!(simd_level(), simd => self.count(simd, columns, costs));
        }
        self.pairs.clear();
        self.pairs
            .extend((0..).zip(&self.keys[..len]).map(|(place, &key)| (key as u64) << 32 | place));
        if columns.len() < len {
            self.pairs.select_nth_unstable(columns.len());
        }
        self.pairs[..columns.len()].sort_unstable();
        for ((column, cost), &pair) in columns.iter_mut().zip(costs).zip(&self.pairs) {
            (*column, *cost) =
                (self.columns[pair as u32 as usize], f32::from_bits((pair >> 32) as u32));
        }
    }

    /// An entry's place is the number of those that go before it.
    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, columns: &mut [u32], costs: &mut [f32]) {
        let keys = &self.keys[..columns.len()];
        let one = i32x16::splat(simd, 1);
        for start in (0..keys.len()).step_by(16) {
            let end = keys.len().min(start + 16);
            let own = i32x16::from_slice(simd, &self.keys[start..start + 16]);
            let (mut places, mut lanes) =
                (i32x16::splat(simd, 0), i32x16::from_fn(simd, |lane| lane as i32));
            for &key in &keys[..start] {
                places = own.simd_ge(key).select(places + one, places);
            }
            for &key in &keys[start..end] {
                places = lanes
                    .simd_gt(0)
                    .select(own + one, own)
                    .simd_gt(key)
                    .select(places + one, places);
                lanes -= one;
            }
            for &key in &keys[end..] {
                places = own.simd_gt(key).select(places + one, places);
            }
            for (entry, place) in (start..end).zip(places.to_array()) {
                (columns[place as usize], costs[place as usize]) =
                    (self.columns[entry], f32::from_bits(keys[entry] as u32));
            }
        }
    }
}
