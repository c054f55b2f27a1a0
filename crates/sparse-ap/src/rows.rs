//! Compressed rows, and the parallel passes that build them.

use std::mem::take;
use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use crate::error::Error;
use crate::memory::{prefetch, push, reserve, zeroed};

/// Entries per parallel task: enough to hide the cost of handing a task to a thread.
const GRAIN: usize = 1 << 15;
/// The ends of fewer rows stay in cache while they are filled.
const FEWEST_PREFETCHED_ROWS: usize = 1 << 15;
/// The cache misses that a core can wait for at once, with room to spare.
const AHEAD: usize = 32;

/// Rows of `(column, value)` entries, in whatever order their builder chose.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rows<V = f64> {
    pub offsets: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<V>,
}

impl<V: Copy + Zeroable + Send + Sync> Rows<V> {
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[V]) {
        let span = self.span(row);
        (&self.columns[span.clone()], &self.values[span])
    }

    #[inline]
    pub fn entries(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, V)> + Clone {
        let (columns, values) = self.row(row);
        columns.iter().copied().zip(values.iter().copied())
    }

    /// Starts loading so many columns and values from the entry `start` on, which need not exist.
    #[inline(always)]
    pub fn prefetch<const COLUMNS: usize, const VALUES: usize>(&self, start: usize) {
        prefetch(self.columns.as_ptr().wrapping_add(start).cast::<[u32; COLUMNS]>());
        prefetch(self.values.as_ptr().wrapping_add(start).cast::<[V; VALUES]>());
    }

    /// Starts loading rows that are about to be read out of order, with so many values of each.
    #[inline]
    pub fn prefetch_rows<const VALUES: usize>(&self, upcoming: &[u32]) {
        if let Some(&row) = upcoming.get(12) {
            prefetch(&self.offsets[row as usize]);
        }
        if let Some(&row) = upcoming.get(6) {
            self.prefetch::<32, VALUES>(self.offsets[row as usize]);
        }
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.offsets.windows(2).map(|span| span[1] - span[0])
    }

    /// `(row, column, value)` for each entry of the given rows.
    pub fn triples(&self, rows: Range<usize>) -> impl Iterator<Item = (u32, u32, V)> {
        rows.flat_map(move |row| self.entries(row).map(move |(k, value)| (row as u32, k, value)))
    }

    /// Every row index, in parallel tasks of about equal work.
    pub fn par_rows(&self) -> impl IndexedParallelIterator<Item = usize> + use<V> {
        let work_per_row = 1 + self.columns.len() / self.len().max(1);
        (0..self.len()).into_par_iter().with_min_len(GRAIN.div_ceil(work_per_row))
    }

    /// The entries whose column and value are `wanted`, each with a `new` value from its row and its own.
    pub fn filtered(
        &self,
        wanted: impl Fn(usize, u32, V) -> bool + Sync,
        new: impl Fn(usize, V) -> V + Sync,
    ) -> Result<Rows<V>, Error> {
        let (wanted, new) = (&wanted, &new);
        let kept = |row: usize| self.entries(row).filter(move |&(k, value)| wanted(row, k, value));
        let lengths: Vec<_> = self.par_rows().map(|row| kept(row).count()).collect();
        Rows::filled(lengths, |row| kept(row).map(move |(k, value)| (k, new(row, value))))
    }

    /// As many rows, from the `triples` that each entry's `(row, column, value)` turns into.
    pub fn regrouped<W: Copy + Zeroable + Send + Sync, const N: usize>(
        &self,
        triples: impl Fn((u32, u32, V)) -> [(u32, u32, W); N] + Sync,
    ) -> Result<Rows<W>, Error> {
        Rows::grouped(self.len(), &self.tasks(), |range| self.triples(range).flat_map(&triples))
    }

    /// Each edge and its reverse, not yet sorted.
    pub fn both_ways(&self) -> Result<Rows<V>, Error> {
        self.regrouped(|(i, k, value)| [(i, k, value), (k, i, value)])
    }

    /// One range of the rows for each task of [`Rows::grouped`].
    pub fn tasks(&self) -> Vec<Range<usize>> {
        let entries = self.columns.len();
        split_rows(&self.offsets, (entries + self.len()).div_ceil(task_count(self.len(), entries)))
    }

    /// Rows of the given lengths, each with its `entries`.
    pub fn filled<I: Iterator<Item = (u32, V)>>(
        lengths: impl IntoIterator<Item = usize>,
        entries: impl Fn(usize) -> I + Sync,
    ) -> Result<Self, Error> {
        let mut rows = Self::with_lengths(lengths)?;
        rows.edit_rows(|(), row, columns, values| fill_row(columns, values, entries(row)));
        Ok(rows)
    }

    /// Zeroed rows of the given lengths.
    pub fn with_lengths(lengths: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        Self::padded(lengths, 0)
    }

    /// Zeroed rows, and after them `spare` entries that belong to no row.
    pub fn padded(lengths: impl IntoIterator<Item = usize>, spare: usize) -> Result<Self, Error> {
        let offsets = offsets_of(lengths);
        let entries = offsets[offsets.len() - 1] + spare;
        Ok(Self { offsets, columns: zeroed(entries)?, values: zeroed(entries)? })
    }

    /// No rows yet.
    pub fn empty() -> Self {
        Self { offsets: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    /// Adds a row, of `entries` that know how many they are at most.
    #[inline]
    pub fn push(&mut self, entries: impl Iterator<Item = (u32, V)>) -> Result<(), Error> {
        let most = entries.size_hint().1.unwrap_or(0);
        reserve(&mut self.columns, most)?;
        reserve(&mut self.values, most)?;
        let mut both = (take(&mut self.columns), take(&mut self.values));
        both.extend(entries);
        (self.columns, self.values) = both;
        push(&mut self.offsets, self.columns.len())
    }

    /// The rows of all `parts`, without their spare entries.
    pub fn joined(parts: &[Self]) -> Result<Self, Error> {
        let mut rows = Self::with_lengths(parts.iter().flat_map(|part| part.lengths()))?;
        let sizes = || parts.iter().map(|part| part.offsets[part.len()]);
        (parts, split_mut(&mut rows.columns, sizes()), split_mut(&mut rows.values, sizes()))
            .into_par_iter()
            .for_each(|(part, columns, values)| {
                columns.copy_from_slice(&part.columns[..columns.len()]);
                values.copy_from_slice(&part.values[..values.len()]);
            });
        Ok(rows)
    }

    /// Calls `edit(scratch, row, columns, values)` on every row, in parallel, and collects its results.
    pub fn edit_rows<Scratch: Default, T: Send>(
        &mut self,
        edit: impl Fn(&mut Scratch, usize, &mut [u32], &mut [V]) -> T + Sync,
    ) -> Vec<T> {
        let offsets = &self.offsets;
        let tasks = split_rows(offsets, GRAIN);
        let sizes = || tasks.iter().map(|rows| offsets[rows.end] - offsets[rows.start]);
        let parts =
            (&tasks, split_mut(&mut self.columns, sizes()), split_mut(&mut self.values, sizes()));
        let edit = &edit;
        parts
            .into_par_iter()
            .flat_map_iter(|(rows, columns, values)| {
                let (mut scratch, base) = (Scratch::default(), offsets[rows.start]);
                rows.clone().map(move |row| {
                    let span = offsets[row] - base..offsets[row + 1] - base;
                    edit(&mut scratch, row, &mut columns[span.clone()], &mut values[span])
                })
            })
            .collect()
    }

    /// Keeps the first `lengths[row]` entries of each row.
    pub fn truncate_rows(&mut self, lengths: Vec<usize>) {
        let offsets = offsets_of(lengths);
        let kept = offsets[offsets.len() - 1];
        if kept < self.columns.len() {
            for (&from, to) in self.offsets.iter().zip(offsets.windows(2)) {
                self.columns.copy_within(from..from + to[1] - to[0], to[0]);
                self.values.copy_within(from..from + to[1] - to[0], to[0]);
            }
            self.columns.truncate(kept);
            self.columns.shrink_to_fit();
            self.values.truncate(kept);
            self.values.shrink_to_fit();
            self.offsets = offsets;
        }
    }

    /// A stable parallel counting sort of `(row, column, value)` triples into rows.
    ///
    /// `triples` is called twice for each range and must yield the same triples both times.
    pub fn grouped<I: Iterator<Item = (u32, u32, V)>>(
        rows: usize,
        ranges: &[Range<usize>],
        triples: impl Fn(Range<usize>) -> I + Sync,
    ) -> Result<Self, Error> {
        let count = |range: &Range<usize>| {
            let mut counts = zeroed::<usize>(rows)?;
            triples(range.clone()).for_each(|(row, _, _)| counts[row as usize] += 1);
            Ok(counts)
        };
        let mut cursors = ranges.par_iter().map(count).collect::<Result<Vec<_>, Error>>()?;
        // Each task's counts become the entries that earlier tasks have in each row.
        let mut lengths = zeroed::<usize>(rows)?;
        for cursor in &mut cursors {
            let pairs = (cursor, &mut lengths).into_par_iter().with_min_len(GRAIN);
            pairs.for_each(|(count, length)| *length += std::mem::replace(count, *length));
        }
        let mut grouped = Self::with_lengths(lengths)?;
        let (offsets, entries) = (&grouped.offsets, grouped.columns.len());
        let output = Scattered(grouped.columns.as_mut_ptr(), grouped.values.as_mut_ptr());
        (ranges, cursors).into_par_iter().for_each(|(range, mut cursor)| {
            cursor.iter_mut().zip(offsets).for_each(|(place, start)| *place += start);
            let write = |place: usize, column: u32, value: V| {
                assert!(place < entries);
                // SAFETY: `place` is in bounds, and the counting pass over the same triples
                // reserved it for this range alone.
                unsafe { output.write(place, column, value) };
            };
            let mut take = |row: u32| {
                cursor[row as usize] += 1;
                cursor[row as usize] - 1
            };
            if rows < FEWEST_PREFETCHED_ROWS {
                return triples(range.clone())
                    .for_each(|(row, k, value)| write(take(row), k, value));
            }
            // Each entry waits in a ring while the lines that it goes to are fetched.
            let (mut ring, mut seen) = ([(0, 0, V::zeroed()); AHEAD], 0);
            triples(range.clone()).for_each(|(row, column, value)| {
                let place = take(row);
                prefetch(output.lines(place).0);
                prefetch(output.lines(place).1);
                let (place, column, value) =
                    std::mem::replace(&mut ring[seen % AHEAD], (place, column, value));
                if seen >= AHEAD {
                    write(place, column, value);
                }
                seen += 1;
            });
            ring[..seen.min(AHEAD)]
                .iter()
                .for_each(|&(place, column, value)| write(place, column, value));
        });
        Ok(grouped)
    }
}

/// A row of points for each of so many `groups`.
pub(crate) fn members(
    groups: usize,
    points: usize,
    group_of: impl Fn(usize) -> Option<u32> + Sync,
) -> Result<Rows<()>, Error> {
    Rows::grouped(groups, &even_tasks(points, groups, points), |range| {
        range.filter_map(|i| Some((group_of(i)?, i as u32, ())))
    })
}

/// Equal ranges of `items`, for the tasks that group `entries` into `rows`.
pub(crate) fn even_tasks(items: usize, rows: usize, entries: usize) -> Vec<Range<usize>> {
    let step = items.div_ceil(task_count(rows, entries)).max(1);
    (0..items).step_by(step).map(|start| start..items.min(start + step)).collect()
}

/// Columns and values that several threads fill at interleaved places, which slices cannot express.
struct Scattered<V>(*mut u32, *mut V);

// SAFETY: `write` requires that no two threads use the same place.
unsafe impl<V: Send> Sync for Scattered<V> {}

impl<V> Scattered<V> {
    #[inline]
    fn lines(&self, place: usize) -> (*const u32, *const V) {
        (self.0.wrapping_add(place), self.1.wrapping_add(place))
    }

    /// # Safety
    /// `place` must be in bounds, and no other thread may use it.
    #[inline]
    unsafe fn write(&self, place: usize, column: u32, value: V) {
        // SAFETY: the caller's promise.
        unsafe {
            self.0.add(place).write(column);
            self.1.add(place).write(value);
        }
    }
}

/// Writes as many of the `entries` as a row has room for.
#[inline]
pub(crate) fn fill_row<V>(
    columns: &mut [u32],
    values: &mut [V],
    entries: impl IntoIterator<Item = (u32, V)>,
) {
    columns
        .iter_mut()
        .zip(values)
        .zip(entries)
        .for_each(|((k, value), entry)| (*k, *value) = entry);
}

/// How many tasks should group `entries` into `rows`. Each needs a counter per row, so thin rows get few.
pub(crate) fn task_count(rows: usize, entries: usize) -> usize {
    rayon::current_num_threads().min(entries / rows.max(GRAIN)).max(1)
}

pub(crate) fn offsets_of(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut end = 0;
    let start = |length| {
        end += length;
        end - length
    };
    // A vector of lengths is reused, which spares one thread the clearing of fresh pages.
    let mut offsets: Vec<_> = lengths.into_iter().map(start).collect();
    offsets.reserve_exact(1);
    offsets.push(end);
    offsets
}

/// Consecutive ranges of rows with about `work` rows plus entries each.
pub(crate) fn split_rows(offsets: &[usize], work: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    for end in 1..offsets.len() {
        if offsets[end] - offsets[start] + end - start >= work || end + 1 == offsets.len() {
            ranges.push(start..end);
            start = end;
        }
    }
    ranges
}

/// Cuts a slice into consecutive parts of the given sizes.
pub(crate) fn split_mut<T>(
    mut slice: &mut [T],
    sizes: impl Iterator<Item = usize>,
) -> Vec<&mut [T]> {
    sizes
        .map(|size| {
            let (part, rest) = take(&mut slice).split_at_mut(size);
            slice = rest;
            part
        })
        .collect()
}

/// The `index`-th of `count` ranges of rows that have about as many edges each, given the rows' offsets.
pub fn balanced_rows(offsets: &[usize], index: usize, count: usize) -> Range<usize> {
    let (points, edges) = (offsets.len().saturating_sub(1), offsets.last().copied().unwrap_or(0));
    let start = |part: usize| match part {
        part if part >= count => points,
        part => offsets[..points].partition_point(|&offset| {
            (offset as u128 * count as u128) < edges as u128 * part as u128
        }),
    };
    start(index)..start(index + 1)
}
