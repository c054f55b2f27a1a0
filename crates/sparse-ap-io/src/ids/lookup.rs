//! A hash table from ids to keys, which many threads may search while one adds to it.
//!
//! With millions of ids every lookup misses the cache twice. The table is our own so that many
//! lookups can wait for memory at once, which is several times faster.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foldhash::fast::RandomState;
use sparse_ap::memory::{prefetch, zeroed};

use crate::error::{Result, fail};

/// Stands for the key of an id that has none.
pub(crate) const NO_KEY: u32 = u32::MAX;

/// The lookups that wait for memory together.
const AT_ONCE: usize = 128;

#[derive(Debug)]
pub(super) struct Lookup {
    /// A hash, and above it the place of a record, or 0. Open addressing, a power of two long and
    /// at most half full.
    slots: Vec<AtomicU64>,
    /// The number of words in use, and then the records. A record has a key with a length above
    /// it, and then the words of its id.
    words: Vec<AtomicU64>,
    hasher: RandomState,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { slots: vec![0.into()], words: vec![1.into()], hasher: RandomState::default() }
    }
}

/// The last word of an id. It overlaps the one before, so that no byte needs to be copied.
#[inline(always)]
pub(super) fn last_word(id: &[u8]) -> u64 {
    let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
    match (id.last_chunk(), id.first_chunk().zip(id.last_chunk())) {
        (Some(last), _) => u64::from_le_bytes(*last),
        (_, Some((first, last))) => half(first) | half(last) << 32,
        _ => id.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// All the words of an id but the last.
#[inline(always)]
fn first_words(id: &[u8]) -> impl ExactSizeIterator<Item = u64> {
    id[..id.len().saturating_sub(1)].as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

impl Lookup {
    #[inline(always)]
    fn hash(&self, id: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(id);
        hasher.finish() as u32
    }

    /// The first slot from `place` on that is empty or has this `hash`, and the place of its record.
    #[inline(always)]
    fn probe(&self, hash: u32, mut place: usize) -> (usize, usize) {
        loop {
            place &= self.slots.len() - 1;
            let slot = self.slots[place].load(Acquire);
            if slot as u32 == hash || slot == 0 {
                return (place, (slot >> 32) as usize);
            }
            place += 1;
        }
    }

    /// The key in a `record`, if it is that of `id`.
    #[inline(always)]
    fn key_in(&self, record: usize, id: &[u8]) -> Option<u32> {
        let word = |place: usize| self.words[record + place].load(Relaxed);
        let is_same = record > 0
            && word(0) >> 32 == id.len() as u64
            && word(1) == last_word(id)
            && first_words(id).enumerate().all(|(place, own)| word(2 + place) == own);
        is_same.then(|| word(0) as u32)
    }

    /// The key of `id`, or else what its slot would be.
    #[inline]
    pub fn find(&self, id: &[u8]) -> Result<u32, (usize, u32)> {
        let hash = self.hash(id);
        let mut place = hash as usize;
        loop {
            match self.probe(hash, place) {
                (empty, 0) => return Err((empty, hash)),
                (_, record) if let Some(key) = self.key_in(record, id) => return Ok(key),
                (other, _) => place = other + 1,
            }
        }
    }

    /// The keys of nearly all known `ids`. One that has the hash of another may get [`NO_KEY`] too.
    pub fn find_most(&self, ids: &[impl AsRef<[u8]>]) -> Vec<u32> {
        let (mut keys, mask) = (vec![0; ids.len()], self.slots.len() - 1);
        // Each key is first a hash, and then the place of a record.
        for (ids, keys) in ids.chunks(AT_ONCE).zip(keys.chunks_mut(AT_ONCE)) {
            for (id, key) in ids.iter().zip(&mut *keys) {
                *key = self.hash(id.as_ref());
                // A search that starts late in a cache line often goes on into the next.
                prefetch(&self.slots[*key as usize & mask]);
                prefetch(&self.slots[(*key as usize + 3) & mask]);
            }
            for (id, key) in ids.iter().zip(&mut *keys) {
                *key = self.probe(*key, *key as usize).1 as u32;
                let record = self.words.as_ptr().wrapping_add(*key as usize);
                prefetch(record);
                prefetch(record.wrapping_add(id.as_ref().len().div_ceil(8)));
            }
            for (id, key) in ids.iter().zip(keys) {
                *key = self.key_in(*key as usize, id.as_ref()).unwrap_or(NO_KEY);
            }
        }
        keys
    }

    /// A larger copy, if this table of `count` ids has no room for `id`.
    #[inline]
    pub fn grown(&self, count: usize, id: &[u8]) -> Result<Option<Self>> {
        let used = self.words[0].load(Relaxed) as usize;
        let (slots, words) = (2 * (count + 1), used + 2 + first_words(id).len());
        if slots <= self.slots.len() && words <= self.words.len() {
            return Ok(None);
        } else if words.max(id.len()) > u32::MAX as usize {
            fail!("there are too many ids");
        }
        // The words should last as long as the slots, and cost nothing until they are used.
        let (slots, words) = (slots.next_power_of_two(), (3 * words).min(u32::MAX as usize));
        let mut new =
            Self { slots: zeroed(slots)?, words: zeroed(words)?, hasher: self.hasher.clone() };
        for (new, old) in new.words.iter_mut().zip(&self.words[..used]) {
            *new.get_mut() = old.load(Relaxed);
        }
        for slot in self.slots.iter().map(|slot| slot.load(Relaxed)).filter(|&slot| slot != 0) {
            let mut place = slot as usize & (slots - 1);
            while *new.slots[place].get_mut() != 0 {
                place = (place + 1) & (slots - 1);
            }
            *new.slots[place].get_mut() = slot;
        }
        Ok(Some(new))
    }

    /// Adds an `id` where [`find`](Self::find) missed it. There must be room, and no other thread may add.
    #[inline]
    pub fn add(&self, (place, hash): (usize, u32), id: &[u8], key: u32) {
        let (record, rest) = (self.words[0].load(Relaxed), first_words(id));
        self.words[0].store(record + 2 + rest.len() as u64, Relaxed);
        let own = [u64::from(key) | (id.len() as u64) << 32, last_word(id)].into_iter().chain(rest);
        own.zip(&self.words[record as usize..]).for_each(|(own, word)| word.store(own, Relaxed));
        self.slots[place].store(u64::from(hash) | record << 32, Release);
    }
}
