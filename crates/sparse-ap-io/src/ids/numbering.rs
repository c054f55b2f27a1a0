//! From the ids in a file to points numbered from 0.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::error::Result;
use crate::ids::interner::{FIRST_TEXT, Interner};
use crate::ids::names::{Names, Numeral, numeral};
use crate::ids::numbers::SCAN;

impl Interner {
    /// Replaces the keys in `columns` by points: the ids that occur, in numeric order if all are
    /// integers, and otherwise in order of first appearance.
    pub fn number_points(&self, columns: &mut [Vec<u32>]) -> Names {
        let plain = PlainKeys::new(columns);
        if let (0, &[first, .., last]) = (self.len(), &plain.keys[..])
            && (last - first) as usize + 1 == plain.keys.len()
        {
            columns
                .iter_mut()
                .filter(|_| first > 0)
                .for_each(|keys| replace(keys, |key| key - first));
            return Names::Counted { first: first.into(), count: plain.keys.len() };
        }
        let Some(others) = self.numerals() else {
            return Names::Texts(self.by_appearance(&plain, columns));
        };
        let are_filled = others.iter().any(|id| id[1] != 0);
        let mut ids: Vec<_> =
            plain.keys.iter().map(|&key| [key.into(), 0]).chain(others).zip(0..).collect();
        ids.par_sort();
        let (mut points, mut distinct) = (vec![0; ids.len()], Vec::new());
        for (id, slot) in ids {
            if distinct.last() != Some(&id) {
                distinct.push(id);
            }
            points[slot] = distinct.len() as u32 - 1;
        }
        plain.replace(columns, &points);
        match Names::from_numerals(&distinct, are_filled) {
            Names::Integers(ids) => Names::from_integers(ids),
            texts => texts,
        }
    }

    /// Only the ids that occur among `keys`, which become those of the new table.
    pub fn narrowed(&self, keys: &mut [u32]) -> Result<Self> {
        let mut own = Self::default();
        own.is_literal = self.is_literal;
        let (texts, mut new) = (Vec::from_iter(self.texts()), vec![0; self.len()]);
        for key in
            keys.iter_mut().take_while(|_| !texts.is_empty()).filter(|key| **key >= FIRST_TEXT)
        {
            let place = (*key - FIRST_TEXT) as usize;
            if new[place] == 0 {
                new[place] = own.intern(texts[place].as_bytes())?;
            }
            *key = new[place];
        }
        Ok(own)
    }

    /// `None` unless all its ids are integers.
    pub(super) fn numerals(&self) -> Option<Vec<Numeral>> {
        self.texts().map(|id| numeral(id).filter(|_| !self.is_literal)).collect()
    }

    /// Numbers the points in order of first appearance, whatever the ids are.
    pub fn number_by_appearance(&self, columns: &mut [Vec<u32>]) -> Vec<String> {
        self.by_appearance(&PlainKeys::new(columns), columns)
    }

    fn by_appearance(&self, plain: &PlainKeys, columns: &mut [Vec<u32>]) -> Vec<String> {
        if plain.keys.is_empty() {
            plain.replace(columns, &(0..self.len() as u32).collect::<Vec<_>>());
            return self.texts().map(String::from).collect();
        }
        let (mut points, mut names) = (vec![u32::MAX; plain.keys.len() + self.len()], Vec::new());
        for key in (0..columns[0].len()).flat_map(|row| columns.iter().map(move |keys| keys[row])) {
            if points[plain.slot(key)] == u32::MAX {
                points[plain.slot(key)] = names.len() as u32;
                names.push(self.spelling(key));
            }
        }
        plain.replace(columns, &points);
        names
    }
}

/// Replaces each key by its `new` one.
pub(crate) fn replace(keys: &mut [u32], new: impl Fn(u32) -> u32 + Sync) {
    keys.par_chunks_mut(SCAN).for_each(|keys| keys.iter_mut().for_each(|key| *key = new(*key)));
}

/// The plain keys that occur, ascending, in memory that a few huge ones cannot inflate.
struct PlainKeys {
    keys: Vec<u32>,
    /// Each key's place in `keys`, if they are dense enough for a table.
    places: Vec<u32>,
}

impl PlainKeys {
    fn new(columns: &[Vec<u32>]) -> Self {
        let all = || columns.par_iter().flat_map(|column| column.par_chunks(SCAN));
        let end_of = |chunk: &[u32]| {
            chunk.iter().map(|&key| if key < FIRST_TEXT { key + 1 } else { 0 }).max()
        };
        let end = all().filter_map(end_of).max().unwrap_or(0) as usize;
        if end > 4 * columns[0].len() + (1 << 16) {
            let mut keys: Vec<_> =
                all().flatten_iter().copied().filter(|&key| key < FIRST_TEXT).collect();
            keys.par_sort_unstable();
            keys.dedup();
            return Self { keys, places: Vec::new() };
        }
        let occurs: Vec<_> = (0..=end).map(|_| AtomicBool::new(false)).collect();
        all().for_each(|chunk| {
            for mark in chunk.iter().map(|&key| &occurs[end.min(key as usize)]) {
                // Threads share a cache line for as long as none writes to it.
                if !mark.load(Relaxed) {
                    mark.store(true, Relaxed);
                }
            }
        });
        let keys: Vec<_> =
            (0..end as u32).filter(|&key| occurs[key as usize].load(Relaxed)).collect();
        let mut places = vec![0; end];
        (0..).zip(&keys).for_each(|(place, &key)| places[key as usize] = place);
        Self { keys, places }
    }

    /// Replaces each key by the point in its slot.
    fn replace(&self, columns: &mut [Vec<u32>], points: &[u32]) {
        columns.iter_mut().for_each(|keys| replace(keys, |key| points[self.slot(key)]));
    }

    /// The plain keys have the first slots, and the others follow.
    #[inline]
    fn slot(&self, key: u32) -> usize {
        match (key.checked_sub(FIRST_TEXT), self.places.get(key as usize)) {
            (Some(text), _) => self.keys.len() + text as usize,
            (None, Some(&place)) => place as usize,
            (None, None) => self.keys.partition_point(|&other| other < key),
        }
    }
}
