//! An earlier result, and what it says about the points of today's input.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use sparse_ap::{NO_EXEMPLAR, check_length};

use crate::error::Result;
use crate::formats::result_rows::ResultRows;
use crate::ids::interner::{FIRST_TEXT, PLAIN_KEYS};
use crate::ids::names::Names;
use crate::tables::levels::group_headings;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};

/// A result that a program holds. Positions and numbers count from 0, and [`NO_EXEMPLAR`] is a missing one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeldResult {
    /// The points' ids, if they have any.
    pub names: Option<Names>,
    /// The sites' ids, if there are sites.
    pub site_names: Option<Names>,
    /// The position of each point's exemplar.
    pub assignment: Vec<u32>,
    /// The position of each exemplar.
    pub exemplars: Vec<u32>,
    /// The number of each exemplar's cluster. Without any, they count up.
    pub clusters: Vec<u32>,
    /// Each point's group at each level.
    pub levels: Vec<Vec<u32>>,
}

/// An earlier result, among the points and sites that one process holds today.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarlierResult {
    /// How many clusters it had, with those whose exemplars are gone.
    pub count: usize,
    /// The exemplars that are left, ascending, each with its cluster's number if the result has numbers.
    pub exemplars: Vec<(u32, Option<u32>)>,
    /// The number after the highest of any cluster.
    pub next_number: u32,
    /// Each point's exemplar, or [`NO_EXEMPLAR`] if the point is new or that is gone.
    pub assignment: Vec<u32>,
    /// Its levels of groups.
    pub levels: Vec<EarlierLevel>,
}

/// One level of an [`EarlierResult`]'s groups.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarlierLevel {
    /// The number of each point's group, or [`NO_EXEMPLAR`].
    pub groups: Vec<u32>,
    /// The number after the highest of any group.
    pub next_number: u32,
}

/// What the keys in a column of [`ResultRows`] stand for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Naming {
    Ids,
    /// Rows without ids, counted from this number. They are ids if today's are numbers, and else positions.
    Rows(u32),
    /// Positions from this number.
    Positions(u32),
}

/// The point or site that a key stands for, given the spelling of an id.
pub(super) type Finder<'a> = &'a (dyn Fn(&str) -> Option<u32> + Sync);

impl ResultRows {
    /// The rows, and what the keys of the points and of the exemplars stand for.
    pub fn of_held(held: HeldResult, first: u32) -> Result<(Self, [Naming; 2])> {
        let HeldResult { names, site_names, assignment, exemplars, clusters, levels } = held;
        let (mut rows, count) = (Self::default(), assignment.len());
        let mut keyed = |names: Option<&Names>, count: usize| -> Result<_> {
            let counted = (first..).take(count).collect();
            let Some(names) = names else { return Ok((counted, Naming::Rows(first))) };
            check_length("ids of the earlier result", count, names.len())?;
            let key = |point| rows.key(&names.get(point));
            let keys: Vec<_> = (0..count as u32).map(key).collect::<Result<_>>()?;
            // Only their order tells points apart that share an id.
            let are_distinct = HashSet::from_iter(&keys).len() == count;
            Ok(if are_distinct { (keys, Naming::Ids) } else { (counted, Naming::Positions(first)) })
        };
        let points = keyed(names.as_ref(), count)?;
        let sites = site_names.map(|names| keyed(Some(&names), names.len())).transpose()?;
        let (leaders, naming) = sites.as_ref().unwrap_or(&points);
        // The exemplars get further rows with their numbers, since an open site may have no member.
        let leader = |&k: &u32| leaders.get(k as usize).copied().unwrap_or(NO_EXEMPLAR);
        rows.exemplars = assignment.iter().chain(&exemplars).map(leader).collect();
        let number = |place: usize| clusters.get(place).map_or(place as f64, |&own| own.into());
        let numbers = std::iter::repeat_n(f64::NAN, count).chain((0..exemplars.len()).map(number));
        rows.numbers.insert("cluster", numbers.collect());
        for (heading, groups) in group_headings().zip(levels) {
            rows.numbers.insert(heading, groups.into_iter().map(f64::from).collect());
        }
        let namings = [points.1, *naming];
        rows.points = points.0;
        Ok((rows, namings))
    }

    /// A text of pairs or lines, if it has their shape and lists no member twice. It also says
    /// whether the shape leaves no doubt. Among sites, the first id of a line is no member.
    pub fn of_members(text: &str, has_sites: bool) -> Result<Option<(Self, bool)>> {
        let syntax = Syntax { has_comments: false, ..Syntax::new(Delimiter::Byte(b'\t')) };
        let (mut records, mut record) = (Records::new(text.as_bytes(), syntax), Record::default());
        let (mut rows, mut are_pairs, mut bare) = (Self::default(), true, Vec::new());
        while records.read(&mut record) {
            let is_remark = record.fields.len() == 1 && record.fields[0].starts_with(b"# ");
            let Some((first, members)) = record.fields.split_first().filter(|_| !is_remark) else {
                continue;
            };
            let exemplar = rows.key(&String::from_utf8_lossy(first))?;
            for member in members {
                rows.points.push(rows.ids.key(member)?);
                rows.exemplars.push(exemplar);
            }
            are_pairs &= members.len() == 1;
            bare.push(exemplar);
        }
        are_pairs &= rows.points.iter().zip(&rows.exemplars).any(|(point, own)| point == own);
        let has_members = !rows.points.is_empty();
        if !are_pairs {
            bare.retain(|&key| key != NO_EXEMPLAR);
            rows.points.extend(bare.iter().filter(|_| !has_sites));
            rows.exemplars.extend(bare);
        }
        rows.ids.unescape();
        let is_each_once = HashSet::from_iter(&rows.points).len() == rows.points.len();
        Ok((has_members && is_each_once).then_some((rows, are_pairs)))
    }

    /// Where a front shows numbers from 1, a table without a 0 has them as that front shows them.
    pub fn count_from_one(&mut self) {
        if !self.numbers.values().flatten().any(|&number| number == 0.0) {
            self.numbers.values_mut().flatten().for_each(|number| *number -= 1.0);
        }
    }

    /// The place that each of some `keys` has today, or [`NO_EXEMPLAR`].
    pub fn places(&self, keys: &[u32], find: Finder<'_>) -> Vec<u32> {
        let texts: Vec<_> = self.ids.texts().collect();
        let place = |&key: &u32| match key.checked_sub(FIRST_TEXT) {
            Some(text) => find(texts.get(text as usize)?),
            None => find(itoa::Buffer::new().format(key)),
        };
        keys.par_iter().map(|key| place(key).unwrap_or(NO_EXEMPLAR)).collect()
    }

    /// The exemplars in the order of their first rows, and each row's place among them.
    pub fn distinct_exemplars(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut places, mut keys) = (HashMap::default(), Vec::new());
        places.insert(NO_EXEMPLAR, NO_EXEMPLAR);
        let place = |&key: &u32| {
            *places.entry(key).or_insert_with(|| {
                keys.push(key);
                keys.len() as u32 - 1
            })
        };
        let choices = self.exemplars.iter().map(place).collect();
        (keys, choices)
    }

    /// The result among `all` of today's points and sites, given the places of the rows' `points`,
    /// of the distinct exemplars, and of each row's choice among those.
    pub fn placed(
        &self,
        all: usize,
        points: &[u32],
        leaders: &[u32],
        choices: &[u32],
    ) -> EarlierResult {
        let leader = |&choice: &u32| leaders.get(choice as usize).copied().unwrap_or(NO_EXEMPLAR);
        let of_rows: Vec<_> = choices.iter().map(leader).collect();
        let points = if self.points.is_empty() { &of_rows } else { points };
        let by_point = |cells: &[u32]| {
            let mut values = vec![NO_EXEMPLAR; all];
            for (&point, &cell) in points.iter().zip(cells).filter(|row| *row.0 != NO_EXEMPLAR) {
                values[point as usize] = cell;
            }
            values
        };
        let clusters = self.whole_numbers("cluster");
        let mut numbers = vec![None; leaders.len()];
        for (&choice, &number) in choices.iter().zip(clusters.iter().flatten()) {
            if choice != NO_EXEMPLAR && number != NO_EXEMPLAR {
                numbers[choice as usize].get_or_insert(number);
            }
        }
        let mut exemplars: Vec<_> = leaders.iter().copied().zip(numbers).collect();
        exemplars.retain(|&(k, _)| k != NO_EXEMPLAR);
        exemplars.sort_unstable();
        exemplars.dedup_by_key(|&mut (k, _)| k);
        // A table without clusters, such as that of the groups' centres, mixes the levels in one column.
        let level = |heading| {
            let groups = self.whole_numbers(heading).filter(|_| clusters.is_some())?;
            Some(EarlierLevel { next_number: next_number(&groups), groups: by_point(&groups) })
        };
        EarlierResult {
            count: leaders.len(),
            exemplars,
            next_number: clusters.as_deref().map_or(0, next_number),
            assignment: by_point(&of_rows),
            levels: group_headings().map_while(level).collect(),
        }
    }

    /// The column with this `heading`, with [`NO_EXEMPLAR`] for each cell that could number nothing.
    fn whole_numbers(&self, heading: &str) -> Option<Vec<u32>> {
        let number = |&cell: &f64| match cell as u32 {
            whole if f64::from(whole) == cell && whole < PLAIN_KEYS => whole,
            _ => NO_EXEMPLAR,
        };
        Some(self.numbers.get(heading)?.iter().map(number).collect())
    }
}

fn next_number(numbers: &[u32]) -> u32 {
    numbers.iter().filter(|&&number| number != NO_EXEMPLAR).max().map_or(0, |highest| highest + 1)
}
