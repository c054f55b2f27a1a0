//! Some of the points, such as those that are kept as exemplars.

use std::path::{Path, PathBuf};

use sparse_ap::share::{Marks, Ranks, Share};

use crate::error::{Error, Result, agree, fail, reading};
use crate::formats::id_columns::{Cell, IdColumns, flag};
use crate::ids::names::Names;
use crate::ids::numbers::{is_missing, parse_integer};
use crate::tables::text::sniff::TextOptions;

/// Some points or sites, before it is known which there are.
#[derive(Clone, Debug)]
pub struct Selection {
    path: Option<PathBuf>,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    /// Each way to read a list, the likeliest first.
    Ids(Vec<IdColumns>),
    /// Ids, or positions from 0 where no point's id is a number.
    Numbers(Vec<i128>),
    /// Positions, and that of the first point.
    Positions(Vec<i128>, u32),
    Mask(Vec<bool>),
}

/// The points or sites that one process chooses from.
#[derive(Clone, Copy)]
struct Among<'a> {
    ranks: &'a Ranks,
    share: &'a Share,
    names: &'a Names,
    /// How many points come before these, if they are sites.
    before: usize,
    noun: &'a str,
}

/// What the cells of a column name.
struct Found<'a> {
    cells: &'a [Cell],
    /// This process's points.
    points: Vec<u32>,
    /// The places of the cells that any process knows.
    known: Marks,
}

impl Selection {
    /// Reads a list of ids, a column of a table, or the exemplars of an earlier result.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        let lists = reading(path, || IdColumns::read(path, text))?;
        Ok(Self { path: Some(path.into()), form: Form::Ids(lists) })
    }

    /// These ids. An empty one names nothing.
    pub fn of_ids(ids: Vec<String>) -> Self {
        Self { path: None, form: Form::Ids(vec![IdColumns::of_ids(ids)]) }
    }

    /// Ids, or positions from 0 where no point's id is a number.
    pub fn of_numbers(numbers: Vec<i128>) -> Self {
        Self { path: None, form: Form::Numbers(numbers) }
    }

    /// Positions, of which the least is `first`.
    pub fn of_positions(positions: Vec<i128>, first: u32) -> Self {
        Self { path: None, form: Form::Positions(positions, first) }
    }

    /// For each point, whether it is one of them.
    pub fn of_mask(mask: Vec<bool>) -> Self {
        Self { path: None, form: Form::Mask(mask) }
    }

    /// The file that it came from, if any.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The places of those that are meant, ascending. If the last so many `names` are those of `sites`,
    /// only these can be.
    pub fn points(&self, names: &Names, sites: usize) -> Result<Vec<u32>> {
        self.points_on(&Ranks::default(), &Share::default(), names, sites)
    }

    /// As [`points`](Self::points), for the `names` of a process's `share` of a graph.
    #[doc(hidden)]
    pub fn points_on(
        &self,
        ranks: &Ranks,
        share: &Share,
        names: &Names,
        sites: usize,
    ) -> Result<Vec<u32>> {
        let before = if sites > 0 { names.len().saturating_sub(sites) } else { 0 };
        let names = &*names.part(before..names.len());
        let among =
            Among { ranks, share, names, before, noun: if sites > 0 { "site" } else { "point" } };
        let is_number = |id: &String| id.bytes().all(|byte| byte.is_ascii_digit());
        let has_numbers =
            || ranks.any(!matches!(names, Names::Texts(ids) if !ids.iter().any(is_number)));
        let points = match &self.form {
            Form::Ids(lists) => among.by_likeliest(lists, self.path.is_some()),
            Form::Numbers(numbers) if has_numbers() => {
                let ids = numbers.iter().map(i128::to_string).collect();
                among.by_likeliest(&[IdColumns::of_ids(ids)], false)
            }
            Form::Numbers(positions) => among.by_position(positions, 0),
            Form::Positions(positions, _) if among.is_mask(positions.iter().map(|&p| p as f64)) => {
                Err(Error::new("these 0s and 1s are no positions; give a mask as true and false"))
            }
            Form::Positions(positions, first) => among.by_position(positions, *first),
            Form::Mask(mask) => among.by_mask(mask.clone()),
        };
        let mut points = agree(ranks, points.map_err(|error| error.in_any_file(self.path())))?;
        points.sort_unstable();
        points.dedup();
        Ok(points.into_iter().map(|place| before as u32 + place).collect())
    }
}

impl Among<'_> {
    /// The number in all processes.
    fn count(self) -> usize {
        self.share.whole_points(self.names.len())
    }

    /// Whether there is a 0 or a 1 for each point, and too many points for those to be a list.
    fn is_mask(self, mut numbers: impl ExactSizeIterator<Item = f64>) -> bool {
        numbers.len() == self.count() && self.count() > 2 && numbers.all(|n| n == 0.0 || n == 1.0)
    }

    fn by_mask(self, mask: Vec<bool>) -> Result<Vec<u32>> {
        if mask.len() != self.count() {
            fail!("the mask has {} entries for {} {}s", mask.len(), self.count(), self.noun);
        }
        let flags = (0..).zip(self.share.picked(mask));
        Ok(flags.filter_map(|(point, is_meant)| is_meant.then_some(point)).collect())
    }

    fn by_position(self, positions: &[i128], first: u32) -> Result<Vec<u32>> {
        let (mut mask, noun) = (vec![false; self.count()], self.noun);
        for position in positions {
            let place = usize::try_from(position.saturating_sub(first.into())).ok();
            let Some(flag) = place.and_then(|place| mask.get_mut(place)) else {
                fail!(
                    "{position} is not one of the {} {noun}s' positions from {first}",
                    self.count()
                )
            };
            *flag = true;
        }
        self.by_mask(mask)
    }

    /// By the first of the `lists` that fits. Otherwise the one with most known ids gives the error.
    fn by_likeliest(self, lists: &[IdColumns], is_file: bool) -> Result<Vec<u32>> {
        let find = self.names.finder();
        // The names of one process may all be integers by chance.
        let has_texts = self.ranks.any(matches!(*self.names.as_numbers(), Names::Texts(_)));
        let find = |id: &str| find(id).filter(|&point| !has_texts || self.names.get(point) == id);
        let mut failures = Vec::new();
        for list in lists {
            let mut found: Vec<_> = list
                .columns
                .iter()
                .map(|(claim, cells)| (*claim, self.find(cells, find)))
                .collect();
            found.sort_by_key(|(claim, found)| (found.known.count() == 0, *claim));
            let Some((best, first)) = found.first() else { return Ok(Vec::new()) };
            let rivals = found.iter().filter(|(claim, found)| {
                claim == best && (found.known.count() == 0) == (first.known.count() == 0)
            });
            let result = match list.width {
                1 if is_file => self.by_lone_column(first),
                _ => self.by_columns(rivals.map(|(_, found)| found).collect(), list),
            };
            match result {
                Ok(points) => return Ok(points),
                Err(error) => failures.push((first.known.count(), error)),
            }
        }
        let likeliest = failures.into_iter().rev().max_by_key(|&(known, _)| known);
        likeliest.map_or(Ok(Vec::new()), |(_, error)| Err(error))
    }

    fn find(self, cells: &[Cell], find: impl Fn(&str) -> Option<u32>) -> Found<'_> {
        let rows = (0u32..).zip(cells).filter_map(|(place, cell)| Some((place, find(&cell.id)?)));
        let (places, points): (Vec<_>, Vec<_>) = rows.unzip();
        Found { cells, points, known: Marks::of_all(self.ranks, cells.len(), &[&places]) }
    }

    /// The points of a column, unless it has an id that is none.
    fn checked(self, found: &Found<'_>) -> Result<Vec<u32>> {
        let is_stranger =
            |(place, cell): &(u32, &Cell)| !cell.is_optional && !found.known.contains(*place);
        let Some((place, Cell { id, line, .. })) = (0..).zip(found.cells).find(is_stranger) else {
            return Ok(found.points.clone());
        };
        let may_be_heading = place == 0 && *line == Some(1) && found.known.count() > 0;
        let hint = if may_be_heading { "; if it is a heading, call it \"id\"" } else { "" };
        let error = Error::new(format!("{id:?} is not a {} of the input{hint}", self.noun));
        Err(Error { line: *line, ..error })
    }

    /// By one of some columns of a `list` that have the same claim to hold the ids.
    fn by_columns(self, columns: Vec<&Found<'_>>, list: &IdColumns) -> Result<Vec<u32>> {
        let fits: Vec<_> = columns.iter().filter_map(|found| self.checked(found).ok()).collect();
        let Some(points) = fits.first() else { return self.checked(columns[0]) };
        if self.ranks.any(fits.iter().any(|other| other != points)) {
            fail!("several columns hold ids of the input; write one id on each line");
        } else if list.has_flags && (list.width == 2 || columns[0].known.count() >= self.count()) {
            fail!("a column says yes or no to each row; list only the ids that are meant");
        }
        Ok(points.clone())
    }

    /// A lone column with an entry for each point may be a mask, or MATLAB's `idx`.
    fn by_lone_column(self, found: &Found<'_>) -> Result<Vec<u32>> {
        let skipped = found.cells.iter().take_while(|cell| cell.is_optional).count();
        let ids = || found.cells[skipped..].iter().map(|cell| cell.id.as_bytes());
        if let Some(mask) = ids().map(flag).collect::<Option<Vec<_>>>()
            && self.is_mask(mask.iter().map(|&flag| flag.into()))
        {
            if ids().all(|id| parse_integer(id) == Some(1)) {
                fail!("a 1 for each {0} may mean all, or the first {0}; list their ids", self.noun);
            }
            return self.by_mask(mask);
        }
        let Some(idx) = self.as_idx(ids()) else { return self.checked(found) };
        let mut by_position = self.by_position(&idx, 1)?;
        if let Ok(mut by_id) = self.checked(found) {
            for points in [&mut by_id, &mut by_position] {
                points.sort_unstable();
                points.dedup();
            }
            if self.ranks.any(by_id != by_position) {
                fail!(
                    "these numbers may be ids, or an idx of positions from 1; give the result's table, or each id once"
                );
            }
        }
        Ok(by_position)
    }

    /// The exemplars' positions from 1, if the `cells` have one for each point, or say that it has none.
    fn as_idx<'b>(self, cells: impl ExactSizeIterator<Item = &'b [u8]>) -> Option<Vec<i128>> {
        let has_sites = self.before > 0;
        if cells.len() != if has_sites { self.before } else { self.count() } || cells.len() < 3 {
            return None;
        }
        let position = |cell| if is_missing(cell) { Some(-1) } else { parse_integer(cell) };
        let all: Vec<_> = cells.map(position).collect::<Option<_>>()?;
        let leads = |&k: &i128| {
            (1..=self.count() as i128).contains(&k) && (has_sites || all[k as usize - 1] == k)
        };
        let idx: Vec<_> = all.iter().copied().filter(|&k| k != -1).collect();
        (!idx.is_empty() && idx.iter().all(leads)).then_some(idx)
    }
}
