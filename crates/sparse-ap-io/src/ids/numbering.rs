//! From the ids in a file to points numbered from 0.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::memory::{prefetch, with_capacity};
use sparse_ap::simd::simd_level;

use crate::ids::interner::{FIRST_TEXT, IDS_PER_TASK, Interner};
use crate::ids::names::{Names, Numeral, numeral};
use crate::ids::numbers::SCAN;

impl Interner {
    /// Replaces the keys in `columns` by points: the ids that occur, in numeric order if all are
    /// integers, and otherwise in order of first appearance.
    pub fn number_points(&self, columns: &mut [Vec<u32>]) -> Names {
        let plain = Occurring::new(columns);
        if let (0, Some(Range { start, end })) = (self.len(), plain.run()) {
            columns
                .iter_mut()
                .filter(|_| start > 0)
                .for_each(|keys| replace(keys, move |key| key - start));
            return Names::Counted { first: start.into(), count: (end - start) as usize };
        }
        let plain = plain.listed(columns);
        if self.len() == 0 {
            columns.iter_mut().for_each(|keys| replace(keys, |key| plain.slot(key) as u32));
            let ids = plain.keys.par_iter().with_min_len(SCAN).map(|&key| key.into());
            return Names::from_integers(ids.collect());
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

    /// Keeps the first `known` ids, and then those that occur in the `columns`, in order of appearance.
    pub(super) fn narrow(&mut self, known: usize, columns: &mut [Vec<u32>]) {
        if self.len() == known {
            return;
        }
        let first = FIRST_TEXT + known as u32;
        let order = appearance(columns, self.len() - known, |key| key.wrapping_sub(first) as usize);
        let ranks = ranks(&order, self.len() - known);
        let ranks = &ranks[..];
        let new = move |key: u32| {
            ranks.get(key.wrapping_sub(first) as usize).map_or(key, |own| first + own)
        };
        columns.iter_mut().for_each(|keys| replace(keys, new));
        let later = order.iter().map(|place| place + known as u32);
        self.keep(&Vec::from_iter((0..known as u32).chain(later)));
    }

    /// Numbers the points of one `column` among themselves.
    pub fn number_apart(&self, column: &mut [Vec<u32>]) -> Names {
        let mut own = self.clone();
        own.narrow(0, column);
        own.number_points(column)
    }

    /// `None` unless all its ids are integers.
    pub(super) fn numerals(&self) -> Option<Vec<Numeral>> {
        self.texts().map(|id| numeral(id).filter(|_| !self.is_literal)).collect()
    }

    /// Numbers the points in order of first appearance, whatever the ids are.
    pub fn number_by_appearance(&self, columns: &mut [Vec<u32>]) -> Vec<String> {
        self.by_appearance(&Occurring::new(columns).listed(columns), columns)
    }

    fn by_appearance(&self, plain: &PlainKeys, columns: &mut [Vec<u32>]) -> Vec<String> {
        if plain.keys.is_empty() {
            columns.iter_mut().for_each(|keys| replace(keys, |key| key - FIRST_TEXT));
            return self.par_texts().map(String::from).collect();
        }
        let slots = plain.keys.len() + self.len();
        let order = appearance(columns, slots, |key| plain.slot(key));
        plain.replace(columns, &ranks(&order, slots));
        let key = |slot: u32| match plain.keys.get(slot as usize) {
            Some(&key) => key,
            None => FIRST_TEXT + (slot - plain.keys.len() as u32),
        };
        order.par_iter().with_min_len(IDS_PER_TASK).map(|&slot| self.spelling(key(slot))).collect()
    }
}

/// Those of so many `slots` that some key has, in the order in which they first appear, row by row.
fn appearance(columns: &[Vec<u32>], slots: usize, slot: impl Fn(u32) -> usize + Sync) -> Vec<u32> {
    /// The keys whose slots are on their way from memory.
    const AHEAD: usize = 32;
    let all = || (0..slots).into_par_iter().with_min_len(SCAN);
    let mut firsts = with_capacity(slots);
    firsts.par_extend(all().map(|_| AtomicUsize::new(usize::MAX)));
    for (column, keys) in columns.iter().enumerate() {
        keys.par_chunks(SCAN).enumerate().for_each(|(chunk, keys)| {
            let (firsts, width) = (&firsts[..], columns.len());
            for (place, &key) in keys.iter().enumerate() {
                keys.get(place + AHEAD)
                    .inspect(|&&key| prefetch(firsts.as_ptr().wrapping_add(slot(key))));
                let cell = (chunk * SCAN + place) * width + column;
                if let Some(first) = firsts.get(slot(key)).filter(|own| cell < own.load(Relaxed)) {
                    first.fetch_min(cell, Relaxed);
                }
            }
        });
    }
    let mut order: Vec<_> = all().map(|slot| (firsts[slot].load(Relaxed), slot as u32)).collect();
    order.par_sort_unstable_by_key(|&(first, _)| first);
    order.truncate(order.partition_point(|&(first, _)| first < usize::MAX));
    order.par_iter().with_min_len(SCAN).map(|&(_, slot)| slot).collect()
}

/// The place in an `order` of each of so many `slots`.
fn ranks(order: &[u32], slots: usize) -> Vec<u32> {
    let mut ranks = with_capacity(slots);
    ranks.resize(slots, 0);
    (0..).zip(order).for_each(|(rank, &slot)| ranks[slot as usize] = rank);
    ranks
}

/// Replaces each key by its `new` one.
pub(crate) fn replace(keys: &mut [u32], new: impl Fn(u32) -> u32 + Sync + Copy) {
    // What a copy of `new` holds stays in registers.
    let replace = |keys: &mut [u32]| keys.iter_mut().for_each(move |key| *key = new(*key));
    keys.par_chunks_mut(SCAN).for_each(replace);
}

/// Which plain keys occur, in memory that a few huge ones cannot inflate.
struct Occurring {
    range: Range<u32>,
    /// A mark for each key in that range, if they are dense enough.
    marks: Option<Vec<AtomicBool>>,
}

impl Occurring {
    fn new(columns: &[Vec<u32>]) -> Self {
        let widest = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let end = |&key: &u32| if key < FIRST_TEXT { key + 1 } else { 0 };
        let range = |keys: &[u32]| {
            dispatch!(simd_level(), _ => {
                (keys.iter().copied().fold(u32::MAX, u32::min), keys.iter().map(end).fold(0, u32::max))
            })
        };
        let chunks = columns.par_iter().flat_map(|column| column.par_chunks(SCAN));
        let (start, end) = chunks.map(range).reduce(|| (u32::MAX, 0), widest);
        let range = start.min(end)..end;
        let is_dense = range.len() <= 4 * columns[0].len() + (1 << 16);
        let found = Self { marks: is_dense.then(|| bytemuck::zeroed_vec(range.len())), range };
        // The first column mostly has all ids, and then the others can add none.
        for column in columns.iter().take_while(|_| end > 0 && found.run().is_none()) {
            let Some(marks) = found.marks.as_deref() else { break };
            column.par_chunks(SCAN).for_each(move |keys| {
                // Threads share a cache line for as long as none writes to it.
                let own = keys.iter().filter_map(|&key| marks.get((key - start) as usize));
                own.filter(|mark| !mark.load(Relaxed)).for_each(|mark| mark.store(true, Relaxed));
            });
        }
        found
    }

    /// The keys, if there are some and they leave no gap.
    fn run(&self) -> Option<Range<u32>> {
        let marks = self.marks.as_ref()?.par_chunks(SCAN);
        let is_whole = marks.all(|marks| marks.iter().all(|mark| mark.load(Relaxed)));
        (is_whole && !self.range.is_empty()).then(|| self.range.clone())
    }

    fn listed(self, columns: &[Vec<u32>]) -> PlainKeys {
        let Some(marks) = self.marks else {
            let all = columns.par_iter().flat_map(|column| column.par_chunks(SCAN));
            let mut keys: Vec<_> =
                all.flatten_iter().copied().filter(|&key| key < FIRST_TEXT).collect();
            keys.par_sort_unstable();
            keys.dedup();
            return PlainKeys { keys, first: 0, places: Vec::new() };
        };
        let marked = (0..).zip(&marks).filter(|(_, mark)| mark.load(Relaxed));
        let (first, mut keys) = (self.range.start, Vec::from_iter(marked.map(|(key, _)| key)));
        let places = ranks(&keys, marks.len());
        replace(&mut keys, |key| first + key);
        PlainKeys { keys, first, places }
    }
}

/// The plain keys that occur, ascending.
struct PlainKeys {
    keys: Vec<u32>,
    first: u32,
    /// From the `first` on, each key's place in `keys`, if they are dense enough for a table.
    places: Vec<u32>,
}

impl PlainKeys {
    /// Replaces each key by the point in its slot.
    fn replace(&self, columns: &mut [Vec<u32>], points: &[u32]) {
        columns.iter_mut().for_each(|keys| replace(keys, |key| points[self.slot(key)]));
    }

    /// The plain keys have the first slots, and the others follow.
    #[inline]
    fn slot(&self, key: u32) -> usize {
        match (key.checked_sub(FIRST_TEXT), self.places.get((key - self.first) as usize)) {
            (Some(text), _) => self.keys.len() + text as usize,
            (None, Some(&place)) => place as usize,
            (None, None) => self.keys.partition_point(|&other| other < key),
        }
    }
}
