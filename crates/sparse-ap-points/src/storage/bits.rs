//! Binary rows, eight features to a byte.

use rayon::prelude::*;
use sparse_ap::Vectors;

use super::{GRAIN, Raw, rows_of};
use crate::error::Error;

#[derive(Clone, Debug)]
pub(crate) struct Bits {
    pub bytes: Vec<u8>,
    /// Bytes per row.
    pub stride: usize,
}

impl Bits {
    /// Every value must be 0 or 1.
    pub fn new(raw: Raw) -> Result<Self, Error> {
        let stride = raw.width.div_ceil(8);
        if let Vectors::Bits(mut bytes) = raw.vectors {
            let used = u8::MAX >> (8 * stride - raw.width);
            bytes.chunks_mut(stride).for_each(|row| row[stride - 1] &= used);
            return Ok(Self { bytes, stride });
        }
        let mut bytes = sparse_ap::memory::zeroed::<u8>(raw.count * stride)?;
        bytes.par_chunks_mut(stride).with_min_len(GRAIN).enumerate().for_each(|(i, row)| {
            raw.visit(i, |bit, _| row[bit as usize / 8] |= 1 << (bit % 8));
        });
        Ok(Self { bytes, stride })
    }

    #[inline(always)]
    pub fn row(&self, point: u32) -> &[u8] {
        &self.bytes[point as usize * self.stride..][..self.stride]
    }

    /// The number of ones in a row.
    pub fn size(&self, point: u32) -> usize {
        self.words(point).map(|word| word.count_ones() as usize).sum()
    }

    /// Calls `visit` with the place of each one in a row.
    #[inline(always)]
    pub fn visit(&self, point: u32, visit: impl FnMut(usize)) {
        Self::visit_words(self.words(point), visit);
    }

    /// Calls `visit` with the place of each one in some `words`.
    #[inline(always)]
    pub fn visit_words(words: impl IntoIterator<Item = u64>, mut visit: impl FnMut(usize)) {
        words.into_iter().enumerate().for_each(|(place, mut word)| {
            while word != 0 {
                visit(64 * place + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        });
    }

    #[inline(always)]
    fn words(&self, point: u32) -> impl Iterator<Item = u64> {
        let (whole, rest) = self.row(point).as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        whole.iter().map(|&bytes| u64::from_le_bytes(bytes)).chain([last])
    }

    pub fn subset(&self, members: &[u32]) -> Self {
        Self { bytes: rows_of(&self.bytes, self.stride, members), ..*self }
    }
}

/// The ones that two rows share, and the ones of both together.
#[inline(always)]
pub(super) fn overlap(a: &[u8], b: &[u8]) -> (f64, f64) {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let (mut both, mut either) = (0, 0);
    let mut count = |a: u64, b: u64| {
        both += u64::from((a & b).count_ones());
        either += u64::from((a | b).count_ones());
    };
    for (&a, &b) in a.iter().zip(b) {
        count(u64::from_ne_bytes(a), u64::from_ne_bytes(b));
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        count(a.into(), b.into());
    }
    (both as f64, (both + either) as f64)
}
