//! Gives each id a key while a file is read.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::error::{Result, excerpt, fail};
use crate::ids::lookup::Lookup;
use crate::ids::names::unescaped;
use crate::setting::Setting;

/// A small integer, plainly written, is its own key. Those of other ids count up from here.
pub(crate) const FIRST_TEXT: u32 = 1 << 30;

/// Integers that are their own keys have up to nine digits.
pub(crate) const PLAIN_KEYS: u32 = 1_000_000_000;

/// The ids that one thread handles together: enough to fetch their slots ahead, and to hide the cost of a task.
pub(crate) const IDS_PER_TASK: usize = 1 << 12;

/// The key of an id that needs no table.
#[inline(always)]
pub(crate) fn plain_key(id: &[u8]) -> Option<u32> {
    if !matches!(id, [b'1'..=b'9', ..] | [b'0']) || id.len() > 9 {
        return None;
    }
    id.iter()
        .try_fold(0, |key, &byte| byte.is_ascii_digit().then(|| 10 * key + u32::from(byte - b'0')))
}

/// The ids that are not their own keys.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    text: String,
    spans: Vec<(usize, usize)>,
    /// The table of the first `listed` ids. The other ids are added when one is next looked up.
    pub(super) lookup: Arc<Lookup>,
    listed: usize,
    /// The ids are known to be text, so `007` is not the number 7.
    pub is_literal: bool,
}

impl Clone for Interner {
    fn clone(&self) -> Self {
        let (text, spans) = (self.text.clone(), self.spans.clone());
        Self { text, spans, is_literal: self.is_literal, ..Self::default() }
    }
}

/// Adds an `id` to a `lookup` that has `count` others, and lacks it at the `slot`.
#[inline]
fn list(lookup: &mut Arc<Lookup>, count: usize, id: &[u8], slot: (usize, u32)) -> Result<u32> {
    let key = FIRST_TEXT + count as u32;
    if let Some(grown) = lookup.grown(count, id)? {
        grown.find(id).err().inspect(|&slot| grown.add(slot, id, key));
        *lookup = grown.into();
    } else {
        lookup.add(slot, id, key);
    }
    Ok(key)
}

impl Interner {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn intern(&mut self, id: &[u8]) -> Result<u32> {
        while let Some(&(start, end)) = self.spans.get(self.listed) {
            let earlier = &self.text.as_bytes()[start..end];
            if let Err(slot) = self.lookup.find(earlier) {
                list(&mut self.lookup, self.listed, earlier, slot)?;
            }
            self.listed += 1;
        }
        self.lookup.find(id).or_else(|slot| {
            let Ok(name) = str::from_utf8(id) else {
                fail!(
                    "{} is not UTF-8; save the file as UTF-8", excerpt(id); "or if it is from Windows" => Setting::Encoding("windows-1252")
                );
            };
            let key = list(&mut self.lookup, self.listed, id, slot)?;
            self.spans.push((self.text.len(), self.text.len() + id.len()));
            self.text.push_str(name);
            self.listed += 1;
            Ok(key)
        })
    }

    /// The key of any id.
    pub fn key(&mut self, id: &[u8]) -> Result<u32> {
        plain_key(id).map_or_else(|| self.intern(id), Ok)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|&(start, end)| &self.text[start..end])
    }

    pub fn par_texts(&self) -> impl IndexedParallelIterator<Item = &str> {
        self.spans.par_iter().with_min_len(IDS_PER_TASK).map(|&(start, end)| &self.text[start..end])
    }

    /// Keeps the ids at these `places`, in this order.
    pub(super) fn keep(&mut self, places: &[u32]) {
        (self.lookup, self.listed) = Default::default();
        let places = places.par_iter().with_min_len(IDS_PER_TASK);
        self.spans = places.map(|&place| self.spans[place as usize]).collect();
    }

    /// Takes off the apostrophes that kept names from being formulas, unless two ids would then be one.
    pub fn unescape(&mut self) {
        let guarded = self.par_texts().enumerate();
        let guarded = guarded.filter_map(|(place, id)| Some((place, unescaped(id)?)));
        let (places, names): (Vec<_>, HashSet<_>) = guarded.unzip();
        if !names.is_empty()
            && self.par_texts().all(|id| id.starts_with('\'') || !names.contains(id))
        {
            places.into_iter().for_each(|place| self.spans[place].0 += 1);
            (self.lookup, self.listed) = Default::default();
        }
    }

    /// The id as it was written.
    pub fn spelling(&self, key: u32) -> String {
        let span = key.checked_sub(FIRST_TEXT).map(|place| self.spans[place as usize]);
        span.map_or_else(|| key.to_string(), |(start, end)| self.text[start..end].into())
    }
}
