//! Gives ids their keys on all threads at once, for text, Parquet and data frames alike.
//!
//! Each thread collects a batch of ids, looks them up without a lock, and takes the lock to add the
//! new ones. Keys thus depend on timing, until they are put in order of appearance at the end.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};
use crate::ids::interner::{FIRST_TEXT, Interner};
use crate::ids::lookup::{NO_KEY, last_word};

#[derive(Default)]
pub(crate) struct SharedInterner {
    own: Mutex<Interner>,
    /// How many ids the table started with, which keep their keys.
    known: usize,
}

impl SharedInterner {
    pub fn new(known: Interner) -> Self {
        Self { known: known.len(), own: known.into() }
    }

    pub fn lock(&self) -> MutexGuard<'_, Interner> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The key of each of the `ids`, or [`NO_KEY`] where [`Interner::intern`] fails.
    pub fn keys(&self, ids: &[impl AsRef<[u8]>]) -> Vec<u32> {
        if ids.is_empty() {
            return Vec::new();
        }
        let lookup = self.lock().lookup.clone();
        let mut keys = lookup.find_most(ids);
        let missed: Vec<_> = (0..ids.len()).filter(|&place| keys[place] == NO_KEY).collect();
        let mut own = self.lock();
        for place in missed {
            keys[place] = own.intern(ids[place].as_ref()).unwrap_or(NO_KEY);
        }
        keys
    }

    /// As [`keys`](Self::keys), but fails at the first id that gets none. `locate` takes its place.
    pub fn all_keys(
        &self,
        ids: &[impl AsRef<[u8]>],
        locate: impl Fn(usize, Error) -> Error,
    ) -> Result<Vec<u32>> {
        let mut keys = self.keys(ids);
        for (place, key) in keys.iter_mut().enumerate().filter(|(_, key)| **key == NO_KEY) {
            *key = self.lock().intern(ids[place].as_ref()).map_err(|error| locate(place, error))?;
        }
        Ok(keys)
    }

    /// The ids that occur in the `columns`, whose keys then count up in order of appearance.
    pub fn finish(self, columns: &mut [Vec<u32>]) -> Interner {
        let mut own = std::mem::take(&mut *self.lock());
        own.narrow(self.known, columns);
        own
    }
}

/// Ids that wait to be looked up together. Their places here stand for their keys meanwhile.
#[derive(Default)]
pub(crate) struct Waiting<'a> {
    pub ids: Vec<Cow<'a, [u8]>>,
}

impl<'a> Waiting<'a> {
    /// Adds an `id`, unless it is that of the key `above`. Lists are mostly sorted by one of their ids.
    #[inline(always)]
    pub fn key(&mut self, id: Cow<'a, [u8]>, above: u32) -> u32 {
        let other = self.ids.get(above.wrapping_sub(FIRST_TEXT) as usize);
        let is_same = |other: &[u8]| {
            std::ptr::eq(other, &*id) || last_word(other) == last_word(&id) && *other == *id
        };
        if other.is_some_and(|other| is_same(other)) {
            return above;
        }
        self.ids.push(id);
        FIRST_TEXT + self.ids.len() as u32 - 1
    }
}

/// Replaces the stand-ins in a `column` by the `keys` of the ids that were [`Waiting`].
pub(crate) fn settle(column: &mut [u32], keys: &[u32]) {
    if keys.is_empty() {
        return;
    }
    for key in column {
        *key = keys.get(key.wrapping_sub(FIRST_TEXT) as usize).copied().unwrap_or(*key);
    }
}
