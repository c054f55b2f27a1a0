//! Some of the points, such as those that are kept as exemplars.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use sparse_ap::NO_EXEMPLAR;
use sparse_ap::share::{Marks, Ranks, Share};

use crate::error::{Error, Result, agree, fail, reading};
use crate::formats::earlier::{EarlierResult, HeldResult, Naming};
use crate::formats::id_columns::{Cell, IdColumns, IdFile, flag};
use crate::formats::result_rows::ResultRows;
use crate::ids::names::Names;
use crate::ids::numbers::{is_missing, parse_integer};
use crate::tables::text::sniff::TextOptions;

/// An `idx` in which so many points have another as their exemplar is no list of ids by chance.
const FEWEST_SURE_MEMBERS: usize = 8;

/// Some points or sites, before it is known which there are.
#[derive(Clone, Debug)]
pub struct Selection {
    path: Option<PathBuf>,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Ids(IdColumns),
    /// A list, or pairs or lines of members.
    Text(String),
    /// A result, and what the keys of its points and of its exemplars stand for.
    Result(Box<ResultRows>, [Naming; 2]),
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
        let form = match reading(path, || IdFile::read(path, text))? {
            IdFile::Result(rows) => Form::Result(rows.into(), [Naming::Ids; 2]),
            IdFile::Text(text) => Form::Text(text),
            IdFile::List(list) => Form::Ids(list),
        };
        Ok(Self { path: Some(path.into()), form })
    }

    /// For a front that shows the numbers of clusters and groups from 1, and may have saved them so.
    pub fn counting_from_one(mut self) -> Self {
        if let Form::Result(rows, _) = &mut self.form {
            rows.count_from_one();
        }
        self
    }

    /// The exemplars of a result, in which points without ids count from `first`.
    pub fn of_result(held: HeldResult, first: u32) -> Result<Self> {
        let (rows, namings) = ResultRows::of_held(held, first)?;
        Ok(Self { path: None, form: Form::Result(rows.into(), namings) })
    }

    /// These ids. An empty one names nothing.
    pub fn of_ids(ids: Vec<String>) -> Self {
        Self { path: None, form: Form::Ids(IdColumns::of_ids(ids)) }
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

    /// The places of the points that are meant, ascending, among the `names` of a process's `share`
    /// of a graph. If the last so many names are those of `sites`, only these can be meant.
    #[doc(hidden)]
    pub fn points_on(
        &self,
        ranks: &Ranks,
        share: &Share,
        names: &Names,
        sites: usize,
    ) -> Result<Vec<u32>> {
        let names = (names.len(), leader_names(names, sites));
        let among = Among::leaders(ranks, share, names.0, &names.1, sites);
        let is_file = self.path.is_some();
        let points = match &self.form {
            Form::Ids(list) => among.by_likeliest(std::slice::from_ref(list), is_file),
            Form::Text(text) => among.by_likeliest(&IdColumns::of_text(text), is_file),
            Form::Result(rows, [_, naming]) => among.by_result(rows, *naming),
            Form::Numbers(numbers) if among.has_numbers() => {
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
        Ok(points.into_iter().map(|place| among.before as u32 + place).collect())
    }

    /// If it is an earlier result, what that says about the points with these `names`, of which the
    /// last so many are `sites`. Its exemplars may be gone.
    #[doc(hidden)]
    pub fn earlier_on(
        &self,
        ranks: &Ranks,
        share: &Share,
        names: &Names,
        sites: usize,
    ) -> Result<Option<EarlierResult>> {
        let (points, leaders) = (names.part(0..names.len() - sites), leader_names(names, sites));
        let points = Among::leaders(ranks, share, points.len(), &points, 0);
        let leaders = Among::leaders(ranks, share, names.len(), &leaders, sites);
        let of_list = |list: &IdColumns| {
            let rows = leaders.as_sure_idx(list).filter(|_| self.path.is_some())?;
            Some((Cow::Owned(rows), [Naming::Positions(1); 2], true))
        };
        let found = match &self.form {
            Form::Result(rows, namings) => Some((Cow::Borrowed(&**rows), *namings, true)),
            Form::Text(text) if text.contains('\t') => ResultRows::of_members(text, sites > 0)?
                .map(|(rows, is_sure)| (Cow::Owned(rows), [Naming::Ids; 2], is_sure)),
            Form::Text(text) => IdColumns::of_text(text).first().and_then(of_list),
            Form::Ids(list) => of_list(list),
            _ => None,
        };
        let Some((rows, namings, is_sure)) = found else { return Ok(None) };
        let (keys, choices) = rows.distinct_exemplars();
        let (places, exemplars) = match sites {
            // One search for both spares a second table of the names.
            0 => {
                let mut places =
                    points.places(&rows, &[&rows.points[..], &keys].concat(), namings[1]);
                let exemplars = places.split_off(rows.points.len());
                (places, exemplars)
            }
            _ => (
                points.places(&rows, &rows.points, namings[0]),
                leaders.places(&rows, &keys, namings[1]),
            ),
        };
        if !is_sure {
            // Beside the ids of a list there may be scores or words, which name no points.
            let is_member = |&row: &usize| sites > 0 || rows.points[row] != rows.exemplars[row];
            let members = (0..places.len()).filter(is_member);
            let is_own =
                |&row: &usize| places[row] != NO_EXEMPLAR && share.is_own(places[row] as usize);
            if 2 * ranks.total(members.clone().filter(is_own).count()) <= members.count() {
                return Ok(None);
            }
        }
        Ok(Some(rows.placed(names.len(), &places, &exemplars, &choices)))
    }
}

/// The names of the last so many `sites`, or without those of all points.
fn leader_names(names: &Names, sites: usize) -> Cow<'_, Names> {
    names.part(if sites > 0 { names.len().saturating_sub(sites) } else { 0 }..names.len())
}

impl<'a> Among<'a> {
    /// The last of `all`, which have these `names`, and are sites if there are any.
    fn leaders(
        ranks: &'a Ranks,
        share: &'a Share,
        all: usize,
        names: &'a Names,
        sites: usize,
    ) -> Self {
        let noun = if sites > 0 { "site" } else { "point" };
        Self { ranks, share, names, before: all - names.len(), noun }
    }

    /// Whether any id is a number.
    fn has_numbers(self) -> bool {
        self.ranks.any(self.names.has_numbers())
    }

    /// A function from an id to this process's point.
    fn finder(self) -> impl Fn(&str) -> Option<u32> + Sync + 'a {
        let (names, find) = (self.names, self.names.finder());
        // The names of one process may all be integers by chance.
        let has_texts = self.ranks.any(names.has_words());
        move |id| find(id).filter(|&point| !has_texts || names.get(point) == id)
    }

    /// The place among all points and sites for each of some `keys` of the `rows`, or [`NO_EXEMPLAR`].
    fn places(self, rows: &ResultRows, keys: &[u32], naming: Naming) -> Vec<u32> {
        let (before, count) = (self.before as u32, self.count() as u32);
        let first = match naming {
            Naming::Positions(first) => first,
            Naming::Rows(first) if !self.has_numbers() => first,
            _ => {
                let find = self.finder();
                return rows.places(keys, &|id| Some(before + find(id)?));
            }
        };
        let place = |key: &u32| {
            Some(before + self.share.point(key.checked_sub(first).filter(|&at| at < count)?)?)
        };
        keys.iter().map(|key| place(key).unwrap_or(NO_EXEMPLAR)).collect()
    }

    /// The exemplars of a result, of which none may be gone.
    fn by_result(self, rows: &ResultRows, naming: Naming) -> Result<Vec<u32>> {
        let keys = rows.distinct_exemplars().0;
        let places = (0u32..).zip(self.places(rows, &keys, naming));
        let (found, points): (Vec<_>, Vec<_>) = places.filter(|row| row.1 != NO_EXEMPLAR).unzip();
        let known = Marks::of_all(self.ranks, keys.len(), &[&found]);
        if let Some((_, &key)) = (0..).zip(&keys).find(|(place, _)| !known.contains(*place)) {
            fail!("{:?} is not a {} of the input", rows.ids.spelling(key), self.noun);
        }
        Ok(points.into_iter().map(|point| point - self.before as u32).collect())
    }

    /// The rows of MATLAB's `idx` for any number of points, if the `list` can be nothing else.
    fn as_sure_idx(self, list: &IdColumns) -> Option<ResultRows> {
        // Where the ids are other numbers, an idx cannot be told from a result's column of exemplars.
        let has_other_numbers =
            self.ranks.any(!matches!(self.names, Names::Counted { first: 0 | 1, .. }))
                && self.has_numbers();
        let [(_, cells)] = &list.columns[..] else { return None };
        let position = |cell: &Cell| match cell.id.as_bytes() {
            id if is_missing(id) || id == b"-1" => Some(NO_EXEMPLAR),
            id => u32::try_from(parse_integer(id)?).ok(),
        };
        let idx: Vec<_> = cells.iter().map(position).collect::<Option<_>>()?;
        let assigned = || (1..).zip(&idx).filter(|row| *row.1 != NO_EXEMPLAR);
        let counts_from = |first: u32| {
            assigned().all(|(_, &k)| idx.get(k.wrapping_sub(first) as usize) == Some(&k))
        };
        let is_sure = self.before == 0
            && !has_other_numbers
            && counts_from(1)
            && !(counts_from(0) && matches!(self.names, Names::Counted { first: 0, .. }))
            && assigned().filter(|(i, k)| i != *k).count() >= FEWEST_SURE_MEMBERS;
        let points = (1..=idx.len() as u32).collect();
        is_sure.then(|| ResultRows { points, exemplars: idx, ..ResultRows::default() })
    }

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
        let find = &self.finder();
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
