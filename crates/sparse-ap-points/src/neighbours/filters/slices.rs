//! Counts the features of a binary query that each member lacks, for hundreds of members at once.
//!
//! A *slice* has a bit for each member of a block, which says that it lacks a feature. The query's
//! slices are added up in counters that lie across several such vectors, rarest feature first, until
//! every member lacks too many. Rare features share slices, so that a block stays in the first cache.
//! A member may then seem to have a feature that it lacks, but never the reverse.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use rayon::prelude::*;

use super::Reach;
use crate::storage::Bits;

/// The members of a block, which fill the widest vector.
const BLOCK: usize = 512;
/// The slices that one tree of adders takes.
const ROUND: usize = 8;
/// A round, and measuring a member that is left, take as long as this many pairs in a scan of all members.
const ROUND_WORK: usize = 6;
const DIRECT_WORK: usize = 36;
/// With so many slices for each feature of a typical row, few members seem to have one that they lack.
const SLICES_PER_ONE: usize = 12;
/// The members that show how common each feature is.
const SAMPLE: usize = 4096;
/// The digits of a counter from the eights up: enough for most thresholds, and for nearly any.
const FEW_DIGITS: usize = 2;
const MANY_DIGITS: usize = 10;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slice([u64; BLOCK / 64]);

pub(super) struct Slices {
    reach: Reach,
    /// Each feature's slice. Those that most members lack come first.
    slice_of: Vec<u32>,
    /// A last slice, which no member lacks, fills up a query's rounds.
    filler: u32,
    /// The blocks go by the size of their members, so that one allowance suits a whole block.
    blocks: Vec<Block>,
}

struct Block {
    places: Vec<u32>,
    least_place: u32,
    /// The least and the greatest number of features of a member.
    sizes: [usize; 2],
    slices: Vec<Slice>,
}

impl Slices {
    pub fn new(rows: &Bits, members: &[u32], reach: Reach) -> Self {
        let (slice_of, filler) = folded(rows, members);
        let mut by_size: Vec<_> = members
            .par_iter()
            .enumerate()
            .map(|(place, &k)| (rows.size(k), place as u32))
            .collect();
        by_size.par_sort_unstable();
        let block = |sized: &[(usize, u32)]| {
            let places: Vec<_> = sized.iter().map(|&(_, place)| place).collect();
            let mut slices = vec![Slice([u64::MAX; _]); filler as usize + 1];
            slices[filler as usize] = Slice([0; _]);
            for (lane, &place) in places.iter().enumerate() {
                rows.visit(members[place as usize], |bit| {
                    slices[slice_of[bit] as usize].0[lane / 64] &= !(1 << (lane % 64));
                });
            }
            let least_place = places.iter().copied().fold(u32::MAX, u32::min);
            Block { places, least_place, sizes: [sized[0].0, sized[sized.len() - 1].0], slices }
        };
        let blocks = by_size.par_chunks(BLOCK).map(block).collect();
        Self { reach, slice_of, filler, blocks }
    }

    /// See [`Filter::sift`](super::Filter::sift).
    pub fn sift(
        &self,
        level: Level,
        queries: &Bits,
        wanted: &[u32],
        count: u32,
        visit: &mut dyn FnMut(usize, &[u32]),
    ) -> f64 {
        let arranged = |&i: &u32| {
            let size = queries.size(i);
            let mut slices = Vec::with_capacity(size + ROUND);
            queries.visit(i, |bit| slices.push(self.slice_of[bit]));
            slices.sort_unstable();
            slices.resize(size.next_multiple_of(ROUND), self.filler);
            (size, slices)
        };
        let queries: Vec<_> = wanted.iter().map(arranged).collect();
        let (mut allowed, mut sizes, mut rounds) = (Vec::new(), None, 0);
        let (mut survivors, mut places, mut measured) = (Vec::new(), Vec::new(), 0);
        for block in self.blocks.iter().filter(|block| block.least_place < count) {
            if sizes.replace(block.sizes) != Some(block.sizes) {
                allowed.clear();
                allowed.extend(queries.iter().enumerate().filter_map(|(row, (size, slices))| {
                    Some((row, slices.as_chunks().0, self.allowance(*size, block.sizes)?))
                }));
            }
            dispatch!(level, simd => for &(row, own, allowance) in &allowed {
                let left = match allowance / ROUND {
                    eights if eights >> FEW_DIGITS == 0 => block.left::<_, FEW_DIGITS>(simd, own, allowance, &mut rounds),
                    eights if eights >> MANY_DIGITS == 0 => block.left::<_, MANY_DIGITS>(simd, own, allowance, &mut rounds),
                    _ => Some(Slice([u64::MAX; _])),
                };
                if let Some(left) = left {
                    survivors.push((row, left));
                }
            });
            for (row, left) in survivors.drain(..) {
                places.clear();
                Bits::visit_words(left.0, |lane| {
                    places.extend(block.places.get(lane).filter(|&&place| place < count));
                });
                measured += places.len();
                visit(row, &places);
            }
        }
        (ROUND_WORK * rounds + DIRECT_WORK * measured) as f64
    }

    /// How many of a query's features a near member of these sizes may lack, if there can be one.
    fn allowance(&self, size: usize, [least, most]: [usize; 2]) -> Option<usize> {
        let least_overlap = |theirs: usize| {
            let sizes = size + theirs;
            sizes.saturating_sub(self.reach.most_apart(sizes as f64) as usize).div_ceil(2)
        };
        size.checked_sub(least_overlap(least)).filter(|_| least_overlap(most) <= most)
    }
}

/// Each feature's slice, and the number of slices. They are filled evenly, commonest feature first.
fn folded(rows: &Bits, members: &[u32]) -> (Vec<u32>, u32) {
    let sample = members.iter().step_by(members.len().div_ceil(SAMPLE).max(1));
    // Features that the sample misses must be spread too.
    let mut counts = vec![1; 8 * rows.stride];
    sample.clone().for_each(|&k| rows.visit(k, |bit| counts[bit] += 1));
    let ones = (counts.iter().sum::<usize>() - counts.len()) / sample.len().max(1);
    let slices = counts.len().min(SLICES_PER_ONE * (ones + 1));
    let mut bits: Vec<_> = (0..counts.len()).collect();
    bits.sort_by_key(|&bit| Reverse(counts[bit]));
    let mut loads: BinaryHeap<_> = (0..slices).map(|slice| Reverse((0, slice))).collect();
    let mut slice_of = vec![0; counts.len()];
    for bit in bits {
        if let Some(mut lightest) = loads.peek_mut() {
            let Reverse((load, slice)) = &mut *lightest;
            (*load, slice_of[bit]) = (*load + counts[bit], *slice);
        }
    }
    let mut ranks = vec![0; slices];
    for (rank, Reverse((_, slice))) in (0..).zip(loads.into_sorted_vec().into_iter().rev()) {
        ranks[slice] = rank;
    }
    (slice_of.into_iter().map(|slice| ranks[slice]).collect(), slices as u32)
}

impl Block {
    /// The members that lack at most `allowance` of a query's slices, if there are any. The counters
    /// start so high that one more overflows them.
    #[inline(always)]
    fn left<S: Simd, const DIGITS: usize>(
        &self,
        simd: S,
        own: &[[u32; ROUND]],
        allowance: usize,
        rounds: &mut usize,
    ) -> Option<Slice> {
        let (none, slices) = (u64x8::splat(simd, 0), &self.slices[..]);
        let (mut low, mut high, mut out) = ([none; 3], [none; DIGITS], none);
        for (digits, first) in [(&mut low[..], 0), (&mut high[..], 3)] {
            for (place, digit) in (first..).zip(digits) {
                *digit = u64x8::splat(simd, (allowance as u64 >> place & 1).wrapping_sub(1));
            }
        }
        for round in own {
            let mut lacks = [none; ROUND];
            for (lack, &slice) in lacks.iter_mut().zip(round) {
                *lack = u64x8::load_array_ref(simd, &slices[slice as usize].0);
            }
            let ([a, b, c, d, e, f, g, h], [ones, twos, fours]) = (lacks, &mut low);
            let first = add(twos, add(ones, a, b), add(ones, c, d));
            let second = add(twos, add(ones, e, f), add(ones, g, h));
            let mut carry = add(fours, first, second);
            for digit in &mut high {
                carry = add(digit, carry, none);
            }
            out |= carry;
            *rounds += 1;
            if (!out).simd_eq(none).all_true() {
                return None;
            }
        }
        Some(Slice((!out).into()))
    }
}

/// Adds two bits to a `digit` of each counter, and returns the carries.
#[inline(always)]
fn add<S: Simd>(digit: &mut u64x8<S>, a: u64x8<S>, b: u64x8<S>) -> u64x8<S> {
    let old = *digit;
    *digit = old ^ a ^ b;
    (a & b) | (old & (a | b))
}
