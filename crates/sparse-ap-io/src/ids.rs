//! From the ids in a file to points numbered from 0.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use crate::error::{Result, fail};
use crate::interner::{FIRST_TEXT, Interner};
use crate::names::Names;
use crate::text::parse_integer;

/// How many points a size or an id may imply beyond those that the edges could name.
const MOST_UNNAMED_POINTS: usize = 20_000_000;

impl Interner {
    /// Replaces the keys in `columns` by points: the ids that occur, in numeric order if all are
    /// integers, and otherwise in order of first appearance.
    pub fn number_points(&self, columns: &mut [Vec<u32>]) -> Names {
        let plain = PlainKeys::new(columns);
        let slot = |key: u32| match key.checked_sub(FIRST_TEXT) {
            Some(place) => plain.keys.len() + place as usize,
            None => plain.place(key),
        };
        let mut points = vec![u32::MAX; plain.keys.len() + self.len()];
        let names = if let Some(others) =
            self.texts().map(|id| parse_integer(id.as_bytes())).collect::<Option<Vec<_>>>()
        {
            let mut ids: Vec<_> =
                plain.keys.iter().map(|&key| key.into()).chain(others).zip(0..).collect();
            ids.par_sort();
            let mut distinct = Vec::new();
            for (id, slot) in ids {
                if distinct.last() != Some(&id) {
                    distinct.push(id);
                }
                points[slot] = distinct.len() as u32 - 1;
            }
            Names::from_integers(distinct)
        } else if plain.keys.is_empty() {
            points.iter_mut().zip(0..).for_each(|(point, number)| *point = number);
            Names::Texts(self.texts().map(String::from).collect())
        } else {
            let mut names = Vec::new();
            for key in
                (0..columns[0].len()).flat_map(|row| columns.iter().map(move |column| column[row]))
            {
                if points[slot(key)] == u32::MAX {
                    points[slot(key)] = names.len() as u32;
                    names.push(self.spelling(key));
                }
            }
            Names::Texts(names)
        };
        let is_shift = self.len() == 0 && matches!(names, Names::Counted { .. });
        for column in columns {
            let keys = column.par_iter_mut().with_min_len(1 << 16);
            match plain.keys.first().filter(|_| is_shift) {
                Some(&first) => keys.for_each(|key| *key -= first),
                None => keys.for_each(|key| *key = points[slot(*key)]),
            }
        }
        names
    }
}

/// The plain keys that occur, ascending, in memory that a few huge ones cannot inflate.
struct PlainKeys {
    keys: Vec<u32>,
    /// Each key's place in `keys`, if they are dense enough for a table.
    places: Vec<u32>,
}

impl PlainKeys {
    fn new(columns: &[Vec<u32>]) -> Self {
        let all = || columns.par_iter().flat_map(|column| column.par_chunks(1 << 16));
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
        let mark = |column: &Vec<u32>| {
            let mut occurs = vec![false; end + 1];
            column.iter().for_each(|&key| occurs[end.min(key as usize)] = true);
            occurs
        };
        let marks: Vec<_> = columns.par_iter().map(mark).collect();
        let keys: Vec<_> = (0..end as u32)
            .filter(|&key| marks.iter().any(|occurs| occurs[key as usize]))
            .collect();
        let mut places = vec![0; end];
        (0..).zip(&keys).for_each(|(place, &key)| places[key as usize] = place);
        Self { keys, places }
    }

    #[inline]
    fn place(&self, key: u32) -> usize {
        self.places
            .get(key as usize)
            .map_or_else(|| self.keys.partition_point(|&k| k < key), |&place| place as usize)
    }
}

/// Ids that are positions: `base` is the first point, whether it occurs or not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Positions {
    pub base: u32,
    pub size: Option<usize>,
}

impl Positions {
    fn range(self) -> RangeInclusive<i128> {
        self.base.into()
            ..=i128::from(self.base) + self.size.unwrap_or(sparse_ap::MAX_POINTS) as i128 - 1
    }

    #[inline]
    pub fn point(self, id: i128) -> Result<u32> {
        if !self.range().contains(&id) {
            let hint = if id == 0 && self.base == 1 {
                "; if ids count from 0, give --index-base 0"
            } else {
                ""
            };
            fail!("id {id} is not a position from {} to {}{hint}", self.base, self.range().end());
        }
        Ok((id - i128::from(self.base)) as u32)
    }

    /// The names, given each entry's two points.
    pub fn names(self, columns: &[Vec<u32>], least_size: Option<usize>) -> Result<Names> {
        let last = || columns.iter().filter_map(|column| column.par_iter().max()).max();
        let count = self.size.unwrap_or_else(|| {
            last().map_or(0, |&last| last as usize + 1).max(least_size.unwrap_or(0))
        });
        check_size(count, columns[0].len())?;
        Ok(Names::Counted { first: self.base.into(), count })
    }
}

/// Refuses a claimed size that would take far more memory than the data behind it.
pub fn check_size(points: usize, entries: usize) -> Result<()> {
    if points > 2 * entries + MOST_UNNAMED_POINTS {
        fail!(
            "{points} points with {entries} entries exceed the limit of {MOST_UNNAMED_POINTS} points without any edge"
        );
    }
    Ok(())
}
