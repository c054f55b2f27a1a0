//! What every table can do, and what is read from one.

use rayon::prelude::*;
use sparse_ap::{Edges, memory};

use crate::error::{Error, Result};
use crate::ids::interner::Interner;
use crate::ids::numbers::SCAN;
use crate::note::Note;
use crate::tables::plan::ReadPlan;
use crate::tables::schema::Schema;

pub(crate) trait TableReader {
    fn schema(&self) -> &Schema;

    /// Leaves this table only the `index`-th of `count` parts of its rows, if it can, and says whether it could.
    fn keep_part(&mut self, _index: usize, _count: usize) -> Result<bool> {
        Ok(false)
    }

    fn read(self: Box<Self>, plan: &ReadPlan) -> Result<ReadRows>;
}

impl dyn TableReader {
    /// The `index`-th of `count` parts of the rows. Of a table that cannot be cut, the first has all.
    pub fn read_part(
        mut self: Box<Self>,
        plan: &ReadPlan,
        (index, count): (usize, usize),
    ) -> Result<ReadRows> {
        if count == 1 || self.keep_part(index, count)? || index == 0 {
            self.read(plan)
        } else {
            Ok(ReadRows::new(plan))
        }
    }
}

/// Lets `read` use a table up, and adds its headings to any question that it asks.
pub(crate) fn asking<T>(
    table: Box<dyn TableReader>,
    read: impl FnOnce(Box<dyn TableReader>) -> Result<T>,
) -> Result<T> {
    let headings = table.schema().headings();
    read(table).map_err(|error| error.with_headings(&headings))
}

/// What a [`ReadPlan`] asked for.
#[derive(Default)]
pub(crate) struct ReadRows {
    pub rows: usize,
    /// The keys of each id column.
    pub ids: Vec<Vec<u32>>,
    /// Row by row.
    pub numbers: Vec<f64>,
    pub interner: Interner,
    pub skipped: Skipped,
    /// The numbers of a row, once any filter has been applied.
    pub width: usize,
}

/// The rows that gave no data, so that none goes without a word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Skipped {
    pub no_hits: u64,
    /// The rows that a filter dropped.
    pub dropped: u64,
    /// Comments that have the shape of a row.
    pub comments: u64,
    empty_rows: u64,
    /// The row before which the latest empty rows stand, and their number.
    latest_gap: (usize, u64),
}

impl Skipped {
    /// Counts `count` empty rows before `row`.
    pub fn add_gap(&mut self, row: usize, count: u64) {
        if count > 0 {
            let earlier = if self.latest_gap.0 == row { self.latest_gap.1 } else { 0 };
            (self.empty_rows, self.latest_gap) = (self.empty_rows + count, (row, earlier + count));
        }
    }

    /// The empty rows, less those after the last of all `rows`.
    pub fn empty_rows_before(&self, rows: usize) -> u64 {
        self.empty_rows - if self.latest_gap.0 >= rows { self.latest_gap.1 } else { 0 }
    }

    /// Adds the counts of later rows, the first of which is `row`.
    pub fn append(&mut self, later: Self, row: usize) {
        self.no_hits += later.no_hits;
        self.dropped += later.dropped;
        self.comments += later.comments;
        self.empty_rows += later.empty_rows - later.latest_gap.1;
        self.add_gap(row + later.latest_gap.0, later.latest_gap.1);
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> + use<> {
        let notes = [
            (self.no_hits > 0).then_some(Note::NoHits(self.no_hits)),
            (self.comments > 0).then_some(Note::CommentedRows(self.comments)),
        ];
        notes.into_iter().flatten()
    }
}

impl ReadRows {
    pub fn new(plan: &ReadPlan) -> Self {
        Self {
            ids: vec![Vec::new(); plan.ids.len()],
            width: if plan.filter.is_some() { 1 } else { plan.numbers.len() },
            ..Self::default()
        }
    }

    /// Asks for room for about `rows` rows, before any is added. That is a guess, so it cannot fail.
    pub fn expect(&mut self, rows: usize) {
        self.ids.iter_mut().for_each(|ids| *ids = memory::with_capacity(rows));
        self.numbers = memory::with_capacity(rows.saturating_mul(self.width));
    }

    /// Makes room for `more` rows.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        self.ids.iter_mut().try_for_each(|ids| memory::reserve(ids, more))?;
        Ok(memory::reserve(&mut self.numbers, more.saturating_mul(self.width))?)
    }

    /// Forgets all rows, and keeps their memory.
    pub fn clear(&mut self) {
        self.ids.iter_mut().for_each(Vec::clear);
        self.numbers.clear();
        (self.rows, self.skipped) = (0, Skipped::default());
    }

    pub fn append(&mut self, parts: &[Self]) -> Result<()> {
        self.reserve(parts.iter().map(|part| part.rows).sum())?;
        let append_ids = |(place, ids): (usize, _)| append(ids, parts, |part| &part.ids[place]);
        rayon::join(
            || self.ids.par_iter_mut().enumerate().for_each(append_ids),
            || append(&mut self.numbers, parts, |part| &part.numbers),
        );
        for part in parts {
            self.skipped.append(part.skipped, self.rows);
            self.rows += part.rows;
        }
        Ok(())
    }

    /// Applies any filter.
    pub fn filter(&mut self, plan: &ReadPlan) -> Result<()> {
        if let Some(filter) = &plan.filter {
            self.skipped.dropped += filter.apply(&self.ids, &mut self.numbers)?;
        }
        Ok(())
    }

    /// Takes the last column of numbers out of the rows.
    pub fn take_last_numbers(&mut self) -> Vec<f64> {
        let width = self.numbers.len() / self.rows.max(1);
        let mut places = (1..=width).cycle();
        self.numbers.extract_if(.., |_| places.next() == Some(width)).collect()
    }

    /// Two columns of ids as the ends of edges. Without numbers, each has the value 1.
    pub fn into_edges(mut self) -> Edges {
        let [sources, targets] = [0, 1].map(|end| std::mem::take(&mut self.ids[end]));
        let mut values = self.numbers;
        if values.is_empty() {
            values = memory::with_capacity(self.rows);
            values.par_extend(rayon::iter::repeat_n(1.0, self.rows).with_min_len(SCAN));
        }
        Edges { sources, targets, values }
    }

    /// The ids of the `place`-th id column, as they were written.
    pub fn spellings(&self, place: usize) -> Vec<String> {
        self.ids[place].iter().map(|&key| self.interner.spelling(key)).collect()
    }
}

/// Appends the `values` of all `parts`, on all threads.
fn append<T: Copy + Send + Sync>(
    all: &mut Vec<T>,
    parts: &[ReadRows],
    values: impl Fn(&ReadRows) -> &[T] + Sync,
) {
    /// So many parts fill about one huge page, which two threads would both clear.
    const TOGETHER: usize = 16;
    let len = parts.iter().map(|part| values(part).len()).sum();
    all.reserve(len);
    let mut room = all.spare_capacity_mut();
    let own = |part| room.split_off_mut(..values(part).len()).map(|room| (room, values(part)));
    let pairs: Vec<_> = parts.iter().flat_map(own).collect();
    pairs.into_par_iter().with_min_len(TOGETHER).for_each(|(room, values)| {
        room.write_copy_of_slice(values);
    });
    // SAFETY: there was room for all `len` values, and each part has filled its share.
    unsafe { all.set_len(all.len() + len) };
}

/// Drops the `0,1,2` with which pandas heads `width` unnamed columns, if it makes one row more than `rows`.
pub(crate) fn drop_numbered_header(values: &mut Vec<f64>, width: usize, rows: usize) {
    if values.len() == (rows + 1) * width
        && (0..width).all(|column| values[column] == column as f64)
    {
        values.drain(..width);
    }
}

/// Says which row of a binary table is at fault. `row` counts from 0.
pub(crate) fn in_row(row: usize) -> impl Fn(Error) -> Error {
    move |error| Error { message: format!("row {}: {}", row + 1, error.message), ..error }
}
