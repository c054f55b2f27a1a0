//! A set of numbers that knows each member's place, in a bit and a half per possible one.

use crate::simd::simd_level;
use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::ranks::{Ranks, Reduction};

/// Numbers per parallel task.
const GRAIN: usize = 1 << 16;

/// Some numbers below a bound.
#[derive(Clone, Debug)]
pub struct Marks {
    words: Vec<u64>,
    /// The members before each word, and after the last.
    before: Vec<u32>,
}

impl Marks {
    /// The numbers in some `lists`.
    pub fn new(bound: usize, lists: &[&[u32]]) -> Self {
        Self::of_all(&Ranks::default(), bound, lists)
    }

    /// The numbers in the `lists` of any process.
    pub fn of_all(ranks: &Ranks, bound: usize, lists: &[&[u32]]) -> Self {
        let mut words = vec![0u64; bound.div_ceil(64)];
        lists.iter().copied().flatten().for_each(|&number| {
            // Most are marked already, and a store would make the next look at its word wait.
            let (word, bit) = (&mut words[number as usize / 64], 1 << (number % 64));
            if *word & bit == 0 {
                *word |= bit;
            }
        });
        ranks.reduce(Reduction::Bits(cast_slice_mut(&mut words)));
        let ends = words.iter().scan(0, |end, word| {
            *end += word.count_ones();
            Some(*end)
        });
        Self { before: [0].into_iter().chain(ends).collect(), words }
    }

    /// The number of members.
    pub fn count(&self) -> usize {
        self.before[self.words.len()] as usize
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        self.words[number as usize / 64] >> (number % 64) & 1 != 0
    }

    /// How many members are below `number`.
    #[inline(always)]
    pub fn place(&self, number: u32) -> u32 {
        let word = number as usize / 64;
        self.before[word] + (self.words[word] & !(u64::MAX << (number % 64))).count_ones()
    }

    pub fn replace_by_places(&self, numbers: &mut [u32]) {
        numbers.par_chunks_mut(GRAIN).for_each(|numbers| {
            // The instruction that counts bits comes with the vector ones.
            dispatch!(simd_level(), _simd => {
                for number in numbers {
                    *number = self.place(*number);
                }
            })
        });
    }

    /// The members, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words.iter().enumerate().flat_map(|(place, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |r| 64 * place as u32 + r.trailing_zeros())
        })
    }
}
