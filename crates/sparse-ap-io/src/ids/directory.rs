//! Numbers the points where each process has read some of their ids, and keeps the names apart.
//!
//! The numbers are those that one process gives on reading all parts in the order of their ranks.

use std::hash::BuildHasher;

use bytemuck::{cast_slice, pod_read_unaligned};
use foldhash::fast::FixedState;
use rayon::prelude::*;
use sparse_ap::share::{Lists, Marks, Ranks, Route, Share};

use crate::error::Result;
use crate::ids::interner::{FIRST_TEXT, Interner};
use crate::ids::names::{Names, numeral};
use crate::ids::numbering::replace;
use crate::ids::numbers::parse_integer;
use crate::ids::positions::end_of;

/// The ids that each process offers for cutting all into equal ranges.
const SAMPLE: usize = 64;
/// With more possible ids for each row of a process, a bit for each takes more room than the rows.
const SPARSEST: usize = 64;

/// The names of a graph's points, which processes may hold in blocks.
#[derive(Clone, Debug)]
pub struct Directory {
    pub(crate) own: Names,
    /// Where each process's block ends. There are none if each has all names.
    ends: Vec<usize>,
}

impl From<Names> for Directory {
    fn from(all: Names) -> Self {
        Self { own: all, ends: Vec::new() }
    }
}

impl Directory {
    /// The names of all processes follow each other by rank, and are of one kind.
    pub(crate) fn of_blocks(ranks: &Ranks, own: Names) -> Self {
        let ends = ranks.each(own.len()).into_iter().scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        Self { ends: ends.collect(), own }
    }

    /// The number of all points.
    pub fn points(&self) -> usize {
        self.ends.last().copied().unwrap_or(self.own.len())
    }

    /// The names of the points with these numbers.
    pub fn names(&self, ranks: &Ranks, numbers: &[u32]) -> Names {
        if self.ends.is_empty() {
            return self.own.picked(numbers);
        }
        let holder =
            |&number: &u32| self.ends.partition_point(|&end| end <= number as usize) as u32;
        let route = Route::new(ranks, numbers.iter().map(holder).collect());
        let first = (self.ends[ranks.rank()] - self.own.len()) as u32;
        let asked = route.send(ranks, numbers.iter().copied());
        let places = asked.iter().map(|number| number - first);
        match &self.own {
            Names::Texts(ids) => texts(
                &route.answer_lists(ranks, places.map(|place| ids[place as usize].as_bytes())),
            ),
            own => Names::Integers(
                route.answer(ranks, places.map(|place| own.integer(place).unwrap_or_default())),
            ),
        }
    }
}

fn texts(lists: &Lists<u8>) -> Names {
    Names::Texts(lists.iter().map(|id| String::from_utf8_lossy(id).into()).collect())
}

impl Names {
    fn picked(&self, points: &[u32]) -> Self {
        match self {
            Self::Texts(ids) => {
                Self::Texts(points.iter().map(|&i| ids[i as usize].clone()).collect())
            }
            _ => Self::Integers(points.iter().filter_map(|&i| self.integer(i)).collect()),
        }
    }

    /// On the first process, the names of the whole graph, where these are those of its `share`.
    #[doc(hidden)]
    pub fn on_first(&self, ranks: &Ranks, share: &Share) -> Self {
        let own: Vec<_> = share.own(self.len()).collect();
        let numbers: Vec<_> = own.iter().map(|&i| share.number(i)).collect();
        let rows = |rows: std::ops::Range<usize>| {
            let mut lists = Lists::new();
            own[rows].iter().for_each(|&i| match self.integer(i as u32) {
                Some(id) => lists.push(cast_slice(&[id])),
                None => lists.push(self.get(i as u32).as_bytes()),
            });
            lists
        };
        let mut all = Lists::new();
        ranks.merge(&numbers, rows, |rows| rows.iter().for_each(|row| all.push(row)));
        match self {
            Self::Texts(_) => texts(&all),
            _ => Self::from_integers(all.iter().map(pod_read_unaligned).collect()),
        }
    }
}

impl Interner {
    /// Takes over the ids of another table, whose keys in `columns` become ours.
    pub fn absorb(&mut self, other: &Self, columns: &mut [Vec<u32>]) -> Result<()> {
        let keys: Vec<_> =
            other.texts().map(|id| self.intern(id.as_bytes())).collect::<Result<_>>()?;
        let ours = |key: u32| key.checked_sub(FIRST_TEXT).map_or(key, |text| keys[text as usize]);
        columns.iter_mut().filter(|_| !keys.is_empty()).for_each(|column| replace(column, ours));
        Ok(())
    }

    /// As [`number_points`](Self::number_points), for the keys of all processes.
    pub fn number_points_on(self, ranks: &Ranks, columns: &mut [Vec<u32>]) -> Result<Directory> {
        let end = ranks.most(end_of(columns));
        let rows = ranks.total(columns[0].len().div_ceil(ranks.size()));
        if end <= (FIRST_TEXT as usize).min(SPARSEST * rows + (1 << 16)) {
            return Ok(number_plain_keys(ranks, columns, end));
        }
        let has_texts = ranks.any(self.numerals().is_none());
        let (numbers, own) = if has_texts {
            let names = self.number_by_appearance(columns);
            drop(self);
            number_texts(ranks, names)
        } else {
            number_integers(ranks, &self.number_points(columns))
        };
        let directory = Directory::of_blocks(ranks, own);
        if directory.points() > sparse_ap::MAX_POINTS {
            return Err(sparse_ap::Error::TooManyPoints { points: directory.points() }.into());
        }
        columns.iter_mut().for_each(|column| replace(column, |point| numbers[point as usize]));
        Ok(directory)
    }
}

/// Numbers the points where all ids are small integers below `end`.
fn number_plain_keys(ranks: &Ranks, columns: &mut [Vec<u32>], end: usize) -> Directory {
    let ids = Marks::of_all(ranks, end, &columns.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let (first, count) = (ids.iter().next().unwrap_or(0), ids.count());
    if first as usize + count == end {
        columns.iter_mut().filter(|_| first > 0).for_each(|keys| replace(keys, |key| key - first));
        return Names::Counted { first: first.into(), count }.into();
    }
    columns.iter_mut().for_each(|keys| ids.replace_by_places(keys));
    let block = count.div_ceil(ranks.size());
    let own = ids.iter().skip(ranks.rank() * block).take(block);
    Directory::of_blocks(ranks, Names::Integers(own.map(i128::from).collect()))
}

/// The number of each of some ascending ids, and this process's block of all. It is a sample sort.
fn number_integers(ranks: &Ranks, ids: &Names) -> (Vec<u32>, Names) {
    let numeral = |point| ids.integer(point).map(|id| [id, 0]).or_else(|| numeral(&ids.get(point)));
    let are_filled = ranks.any(matches!(ids, Names::Texts(_)));
    let ids = (0..ids.len() as u32).filter_map(numeral);
    let own: Vec<_> = ids.clone().step_by(ids.clone().count() / SAMPLE + 1).collect();
    let (mut sample, size) = (ranks.gather(&own), ranks.size());
    sample.sort_unstable();
    let holder = |id| sample.partition_point(|&other| other < id) * size / (sample.len() + 1);
    let route = Route::new(ranks, ids.clone().map(|id| holder(id) as u32).collect());
    let asked = route.send(ranks, ids);
    let mut block = asked.clone();
    block.par_sort();
    block.dedup();
    let start = ranks.total_before(block.len()) as u32;
    let number = |id: &_| start.wrapping_add(block.partition_point(|other| other < id) as u32);
    (route.answer(ranks, asked.iter().map(number)), Names::from_numerals(&block, are_filled))
}

/// The number of each of some ids, and those that no earlier process has.
fn number_texts(ranks: &Ranks, ids: Vec<String>) -> (Vec<u32>, Names) {
    let (route, asked) = meet(ranks, &ids);
    let mut firsts =
        foldhash::HashMap::with_capacity_and_hasher(asked.lengths.len(), <_>::default());
    let firsts: Vec<_> =
        (0u32..).zip(asked.iter()).map(|(place, id)| *firsts.entry(id).or_insert(place)).collect();
    let are_first =
        route.answer(ranks, (0..).zip(&firsts).map(|(place, &at)| u8::from(place == at)));
    let mut next = ranks.total_before(are_first.iter().filter(|&&is| is != 0).count()) as u32;
    let given = route.send(
        ranks,
        are_first.iter().map(|&is| {
            let after = next.wrapping_add(is.into());
            std::mem::replace(&mut next, after)
        }),
    );
    let numbers = route.answer(ranks, firsts.into_iter().map(|first| given[first as usize]));
    let own = ids.into_iter().zip(are_first).filter(|&(_, is)| is != 0).map(|(id, _)| id);
    (numbers, Names::Texts(own.collect()))
}

/// Sends each id to the process that its hash names, where all spellings of an integer meet too.
fn meet(ranks: &Ranks, ids: &[impl AsRef<str>]) -> (Route, Lists<u8>) {
    let ids = ids.iter().map(|id| id.as_ref().as_bytes());
    let hash = |id: &[u8]| FixedState::default().hash_one(parse_integer(id).ok_or(id)) >> 32;
    let hosts = ids.clone().map(|id| ((hash(id) * ranks.size() as u64) >> 32) as u32);
    let route = Route::new(ranks, hosts.collect());
    let met = route.send_lists(ranks, ids);
    (route, met)
}

/// Each process has read some `ids` with their `values`. Gives it the rows of all processes that
/// belong to its `names`, each as a point and a value.
pub(crate) fn own_rows(
    ranks: &Ranks,
    names: &Names,
    ids: &[String],
    values: &[f64],
) -> Vec<(u32, f64)> {
    let has_texts = ranks.any(names.has_words());
    let (route, ids) = meet(ranks, ids);
    let values = route.send(ranks, values.iter().copied());
    let names: Vec<_> = (0..names.len() as u32).map(|point| names.get(point)).collect();
    let (route, asked) = meet(ranks, &names);
    let asked = texts(&asked);
    let (find, mut rows) = (asked.finder(), vec![Vec::new(); asked.len()]);
    for (id, value) in ids.iter().map(String::from_utf8_lossy).zip(values) {
        // The names that met here may all be integers by chance.
        let place = find(&id).filter(|&place| !has_texts || asked.get(place) == id);
        place.inspect(|&place| rows[place as usize].push(value));
    }
    let firsts = (0..asked.len() as u32).filter_map(|place| find(&asked.get(place)));
    let found = route.answer_lists(ranks, firsts.map(|place| &rows[place as usize][..]));
    let own = (0..).zip(found.iter());
    own.flat_map(|(point, values)| values.iter().map(move |&value| (point, value))).collect()
}
