//! Gives each id a key while a file is read.
//!
//! With millions of names every lookup misses the cache twice. The table is our own so that many
//! lookups can wait for memory at once, which is several times faster.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use sparse_ap::memory::{prefetch, zeroed};

use crate::error::{Result, excerpt, fail};
use crate::ids::names::unescaped;
use crate::setting::Setting;

/// A small integer, plainly written, is its own key. Those of other ids count up from here.
pub(crate) const FIRST_TEXT: u32 = 1 << 30;

/// Integers that are their own keys have up to nine digits.
pub(crate) const PLAIN_KEYS: u32 = 1_000_000_000;

/// The key of an id that needs no table.
#[inline]
pub(crate) fn plain_key(id: &[u8]) -> Option<u32> {
    if !matches!(id, [b'1'..=b'9', ..] | [b'0']) || id.len() > 9 {
        return None;
    }
    id.iter()
        .try_fold(0, |key, &byte| byte.is_ascii_digit().then(|| 10 * key + u32::from(byte - b'0')))
}

/// Where an id lies in the text, and its key, which is 0 in an empty slot.
type Slot = (usize, u32, u32);

/// The ids that are not their own keys.
#[derive(Clone, Debug)]
pub(crate) struct Interner {
    /// Open addressing, a power of two long and at most half full.
    slots: Vec<Slot>,
    text: String,
    spans: Vec<(usize, usize)>,
    hasher: RandomState,
    /// The ids are known to be text, so `007` is not the number 7.
    pub is_literal: bool,
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            slots: vec![(0, 0, 0); 2],
            text: String::new(),
            spans: Vec::new(),
            hasher: RandomState::default(),
            is_literal: false,
        }
    }
}

impl Interner {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    fn home(&self, id: &[u8]) -> usize {
        self.hasher.hash_one(id) as usize & (self.slots.len() - 1)
    }

    /// The slot that holds `id`, or the empty one where it belongs.
    #[inline]
    fn place(&self, id: &[u8], mut place: usize) -> usize {
        loop {
            let (start, len, key) = self.slots[place];
            if key == 0
                || len as usize == id.len() && &self.text.as_bytes()[start..][..id.len()] == id
            {
                return place;
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    /// The key of each id, or `None` if it is new.
    pub fn find_all<'a>(&self, ids: impl Iterator<Item = &'a [u8]>) -> Vec<Option<u32>> {
        let ids: Vec<_> = ids.map(|id| (id, self.home(id))).collect();
        let find = |(at, &(id, home)): (usize, &(&[u8], usize))| {
            if let Some(&(_, home)) = ids.get(at + 32) {
                prefetch(self.slots[home..].as_ptr().cast::<[Slot; 2]>());
            }
            if let Some(&(_, home)) = ids.get(at + 16) {
                for &(start, len, _) in self.slots[home..].iter().take(2) {
                    prefetch(self.text.as_ptr().wrapping_add(start));
                    prefetch(self.text.as_ptr().wrapping_add(start + len as usize));
                }
            }
            Some(self.slots[self.place(id, home)].2).filter(|&key| key != 0)
        };
        ids.iter().enumerate().map(find).collect()
    }

    pub fn intern(&mut self, id: &[u8]) -> Result<u32> {
        let place = self.place(id, self.home(id));
        if let (.., key @ 1..) = self.slots[place] {
            return Ok(key);
        }
        let Ok(name) = str::from_utf8(id) else {
            fail!(
                "{} is not UTF-8; save the file as UTF-8", excerpt(id); "or if it is from Windows" => Setting::Encoding("windows-1252")
            );
        };
        let Ok(key) = u32::try_from(FIRST_TEXT as usize + self.len()) else {
            fail!("there are too many ids")
        };
        self.slots[place] = (self.text.len(), id.len() as u32, key);
        self.spans.push((self.text.len(), self.text.len() + id.len()));
        self.text.push_str(name);
        if 2 * self.len() > self.slots.len() {
            self.grow()?;
        }
        Ok(key)
    }

    /// The key of any id.
    pub fn key(&mut self, id: &[u8]) -> Result<u32> {
        plain_key(id).map_or_else(|| self.intern(id), Ok)
    }

    fn grow(&mut self) -> Result<()> {
        self.slots = zeroed(4 * self.slots.len())?;
        let mut text = sparse_ap::memory::with_capacity(4 * self.text.len());
        text.extend_from_slice(self.text.as_bytes());
        self.text = String::from_utf8(text).unwrap_or_default();
        for (key, &(start, end)) in (FIRST_TEXT..).zip(&self.spans) {
            let id = &self.text.as_bytes()[start..end];
            let place = self.place(id, self.home(id));
            self.slots[place] = (start, id.len() as u32, key);
        }
        Ok(())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|&(start, end)| &self.text[start..end])
    }

    /// Takes off the apostrophes that kept names from being formulas, unless two ids would then be one.
    pub fn unescape(&mut self) {
        let guarded =
            self.texts().enumerate().filter_map(|(place, id)| Some((place, unescaped(id)?)));
        let (places, names): (Vec<_>, Vec<_>) = guarded.unzip();
        let found = self.find_all(names.iter().map(|name| name.as_bytes()));
        if names.iter().zip(found).all(|(name, key)| key.is_none() || name.starts_with('\'')) {
            places.into_iter().for_each(|place| self.spans[place].0 += 1);
        }
    }

    /// The id as it was written.
    pub fn spelling(&self, key: u32) -> String {
        let span = key.checked_sub(FIRST_TEXT).map(|place| self.spans[place as usize]);
        span.map_or_else(|| key.to_string(), |(start, end)| self.text[start..end].into())
    }
}
