//! A dense accumulator for the weights from one node to each group.

use std::mem::take;
use std::sync::{Mutex, PoisonError};

/// Positive weights added up by key, at a cost in proportion to the keys in use. They are whole numbers,
/// which add up several times faster than floats where one key comes again and again.
pub(super) struct Sums {
    sums: Vec<u64>,
    /// The first `len` are in use.
    keys: Vec<u32>,
    len: usize,
}

impl Sums {
    pub fn new(keys: usize) -> Self {
        Self { sums: vec![0; keys], keys: vec![0; keys + 1], len: 0 }
    }

    #[inline]
    pub fn extend(&mut self, entries: impl Iterator<Item = (u32, u64)>) {
        // Local copies stay in registers, where the fields would be stored after each entry.
        let (sums, keys, mut len) = (&mut self.sums[..], &mut self.keys[..], self.len);
        for (key, weight) in entries {
            let sum = &mut sums[key as usize];
            // Writing every key, and moving on only for a new one, spares a branch.
            keys[len] = key;
            len += usize::from(*sum == 0);
            *sum += weight;
        }
        self.len = len;
    }

    pub fn get(&self, key: u32) -> u64 {
        self.sums[key as usize]
    }

    /// The entries, each of which is cleared as it is read. So all must be read.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, u64)> + '_ {
        let Self { sums, keys, len } = self;
        keys[..take(len)].iter().map(|&key| (key, take(&mut sums[key as usize])))
    }
}

/// [`Sums`] for each thread. They are as long as the keys, so no task can afford to make its own.
pub(super) struct ThreadSums {
    keys: usize,
    spare: Mutex<Vec<Sums>>,
}

impl ThreadSums {
    pub fn new(keys: usize) -> Self {
        Self { keys, spare: Mutex::default() }
    }

    /// Lends sums to some `work`, which must leave them drained.
    pub fn with<T>(&self, work: impl FnOnce(&mut Sums) -> T) -> T {
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let lent = spare().pop();
        let mut sums = lent.unwrap_or_else(|| Sums::new(self.keys));
        let result = work(&mut sums);
        spare().push(sums);
        result
    }
}
