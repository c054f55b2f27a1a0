//! Allocation of arrays with one element per edge, which fails with an error rather than a panic.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::error::Error;

thread_local! {
    /// Whether this thread is making an allocation whose failure it handles. The command's allocator
    /// reports any other failure itself.
    pub static IS_TRYING: Cell<bool> = const { Cell::new(false) };
}

fn trying<T>(allocate: impl FnOnce() -> T) -> T {
    IS_TRYING.set(true);
    let result = allocate();
    IS_TRYING.set(false);
    result
}

/// A vector of zeros that asks for huge pages when it is large.
///
/// First touching 4 KiB pages costs more than a pass of the message kernel over the same bytes.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>, Error> {
    let vector = trying(|| bytemuck::try_zeroed_vec(len)).map_err(|()| out_of_memory::<T>(len))?;
    #[cfg(target_os = "linux")]
    advise_huge_pages(&vector);
    Ok(vector)
}

/// A large vector, filled by all threads.
pub fn collected<T: Send>(items: impl IndexedParallelIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut vector = with_capacity(items.len());
    reserve(&mut vector, items.len())?;
    items.collect_into_vec(&mut vector);
    Ok(vector)
}

/// A copy of a large slice.
pub fn copied<T: Copy + Send + Sync>(values: &[T]) -> Result<Vec<T>, Error> {
    collected(values.par_iter().with_min_len(1 << 16).copied())
}

/// Makes room for `more` elements in a vector that may grow large.
#[inline]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Error> {
    if more <= vector.capacity() - vector.len() {
        return Ok(());
    }
    let len = vector.len().saturating_add(more).max(2 * vector.capacity());
    trying(|| vector.try_reserve(more)).map_err(|_| out_of_memory::<T>(len))
}

/// Appends to a vector that may grow large.
#[inline]
pub fn push<T>(vector: &mut Vec<T>, item: T) -> Result<(), Error> {
    reserve(vector, 1).map(|()| vector.push(item))
}

/// Collects what may be many `items`.
pub fn listed<T>(mut items: impl Iterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut vector = with_capacity(items.size_hint().0);
    items.try_for_each(|item| push(&mut vector, item)).map(|()| vector)
}

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
}

/// An empty vector with room for `len` elements, on huge pages if that is much.
pub fn with_capacity<T>(len: usize) -> Vec<T> {
    // The room is a guess, so failing to get it is no error.
    let mut vector = Vec::new();
    trying(|| vector.try_reserve_exact(len)).ok();
    #[cfg(target_os = "linux")]
    advise_huge_pages(vector.spare_capacity_mut());
    vector
}

/// Asks for the cache lines of a value that will be needed soon. The address need not be valid.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 CPU has this instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(64 * line)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

#[cfg(target_os = "linux")]
fn advise_huge_pages<T>(elements: &[T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let bytes = elements.as_ptr().cast::<u8>();
    let skipped = bytes.align_offset(HUGE_PAGE);
    let len = size_of_val(elements).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside `elements`, and this advice never changes its contents.
        unsafe { libc::madvise(bytes.add(skipped).cast_mut().cast(), len, libc::MADV_HUGEPAGE) };
    }
}

/// Zeroed elements that start on a cache line, so that no vector load straddles two.
#[derive(Debug)]
pub(crate) struct Aligned<T> {
    words: Vec<u64>,
    used: Range<usize>,
    elements: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub fn zeroed(len: usize) -> Result<Self, Error> {
        const CACHE_LINE: usize = 64;
        let used = (len * size_of::<T>()).div_ceil(8);
        let words = zeroed::<u64>(used + CACHE_LINE / 8)?;
        let skipped = words.as_ptr().addr().wrapping_neg() % CACHE_LINE / 8;
        Ok(Self { words, used: skipped..skipped + used, elements: PhantomData })
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.words[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[self.used.clone()])
    }
}
