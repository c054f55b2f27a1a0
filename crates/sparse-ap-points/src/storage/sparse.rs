//! Rows of which only the entries that are not zero are kept.
//!
//! A separation follows from the *overlap* of two rows, to which only their shared columns add.

use rayon::prelude::*;

use super::dense::length;
use super::{GRAIN, Raw};
use crate::error::Error;
use crate::metric::Metric;

/// Below this share of the rows' sizes, a separation from their overlap has lost too many digits.
const CANCELLED: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sparse {
    width: f64,
    columns: Vec<u32>,
    values: Vec<f64>,
    rows: Vec<About>,
}

/// Where a row's entries lie, and its size and mean as in a [`SparseRow`].
#[derive(Clone, Copy, Debug)]
struct About {
    start: usize,
    end: usize,
    size: f64,
    mean: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct SparseRow<'a> {
    /// The columns of the entries, ascending.
    pub columns: &'a [u32],
    pub values: &'a [f64],
    /// Its overlap with itself.
    pub size: f64,
    /// For a correlation, what is still to be taken off every feature, stored or not.
    pub mean: f64,
    pub width: f64,
}

impl Sparse {
    /// Only the deviations of the `scaling` apply.
    pub fn new(raw: &Raw, metric: Metric, scaling: Option<&[(f64, f64)]>) -> Result<Self, Error> {
        let empty = || Self { width: raw.width as f64, ..Self::default() };
        let part = |first: usize| {
            let (mut part, mut entries) = (empty(), Vec::new());
            for row in first..raw.count.min(first + GRAIN) {
                entries.clear();
                raw.visit(row, |column, value| {
                    entries.push((
                        column,
                        scaling.map_or(value, |all| value / all[column as usize].1),
                    ));
                });
                entries.sort_by_key(|&(column, _)| column);
                part.append(&entries, metric);
            }
            part
        };
        let parts: Vec<_> = (0..raw.count).into_par_iter().step_by(GRAIN).map(part).collect();
        let (mut all, entries) = (empty(), parts.iter().map(|part| part.values.len()).sum());
        sparse_ap::memory::reserve(&mut all.columns, entries)?;
        sparse_ap::memory::reserve(&mut all.values, entries)?;
        for part in parts {
            (0..part.rows.len() as u32).for_each(|i| all.push(part.row(i)));
        }
        Ok(all)
    }

    /// Adds a row from its sorted raw entries.
    fn append(&mut self, entries: &[(u32, f64)], metric: Metric) {
        let start = self.values.len();
        for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
            let sum: f64 = repeats.iter().map(|entry| entry.1).sum();
            if sum != 0.0 {
                self.columns.push(repeats[0].0);
                self.values.push(if metric.is_binary() { 1.0 } else { sum });
            }
        }
        let (size, mean) = match metric.is_angular() {
            true => (1.0, self.normalise(start, metric == Metric::Correlation)),
            false => {
                (self.values[start..].iter().fold(0.0, |sum, &x| sum + metric.overlap(x, x)), 0.0)
            }
        };
        self.rows.push(About { start, end: self.values.len(), size, mean });
    }

    /// Scales the last row, so that it has length 1 once the returned mean is taken off.
    ///
    /// A row without a direction keeps no entry, but its size of 1. So it is at right angles to all
    /// others, equal ones too, as an empty document is in scikit-learn.
    fn normalise(&mut self, start: usize, is_centred: bool) -> f64 {
        let row = &mut self.values[start..];
        let zeros = self.width - row.len() as f64;
        let is_constant =
            row.is_empty() || is_centred && zeros == 0.0 && row.iter().all(|&x| x == row[0]);
        if is_constant {
            self.columns.truncate(start);
            self.values.truncate(start);
            return 0.0;
        }
        let mean = if is_centred { row.iter().sum::<f64>() / self.width } else { 0.0 };
        let centred: Vec<_> = row.iter().map(|x| x - mean).chain([mean * zeros.sqrt()]).collect();
        let length = length(&centred);
        row.iter_mut().for_each(|x| *x /= length);
        mean / length
    }

    fn push(&mut self, row: SparseRow<'_>) {
        let start = self.values.len();
        self.columns.extend_from_slice(row.columns);
        self.values.extend_from_slice(row.values);
        self.rows.push(About { start, end: self.values.len(), size: row.size, mean: row.mean });
    }

    #[inline(always)]
    pub fn row(&self, point: u32) -> SparseRow<'_> {
        let About { start, end, size, mean } = self.rows[point as usize];
        SparseRow {
            columns: &self.columns[start..end],
            values: &self.values[start..end],
            size,
            mean,
            width: self.width,
        }
    }

    pub fn subset(&self, members: &[u32]) -> Self {
        let mut subset = Self { width: self.width, ..Self::default() };
        members.iter().for_each(|&i| subset.push(self.row(i)));
        subset
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.columns[..]) + size_of_val(&self.values[..]) + size_of_val(&self.rows[..])
    }
}

impl SparseRow<'_> {
    /// Whether it has no angle with any row.
    pub fn has_no_direction(self) -> bool {
        self.columns.is_empty() && self.size > 0.0
    }

    pub fn entries(self) -> impl Iterator<Item = (u32, f64)> {
        self.columns.iter().copied().zip(self.values.iter().copied())
    }

    /// What the overlap with a row of this `mean` is before any shared column adds to it.
    #[inline(always)]
    pub fn least_overlap(self, mean: f64) -> f64 {
        0.0 - self.width * (self.mean * mean)
    }

    /// Whether a `separation` from the overlap with a row of this `size` must be worked out directly.
    #[inline(always)]
    pub fn is_cancelled(self, separation: f64, size: f64, metric: Metric) -> bool {
        !metric.is_binary() & (separation < CANCELLED * (self.size + size))
    }

    /// Columns add in ascending order, as in a search, so that a pair has one value everywhere.
    pub fn overlap(self, other: Self, metric: Metric) -> f64 {
        let mut sum = self.least_overlap(other.mean);
        self.merge(other, |a, b| sum += metric.overlap(a, b));
        sum
    }

    pub fn separation(self, other: Self, metric: Metric) -> f64 {
        let separation =
            metric.separation_of_overlap(self.overlap(other, metric), self.size + other.size);
        if !self.is_cancelled(separation, other.size, metric) {
            return separation;
        }
        let (shift, mut sum, mut zeros) = (self.mean - other.mean, 0.0, self.width);
        self.merge(other, |a, b| (sum, zeros) = (sum + metric.term(a - b - shift), zeros - 1.0));
        sum + zeros * metric.term(shift)
    }

    /// Calls `visit` with both rows' values in each column that either has.
    #[inline(always)]
    fn merge(self, other: Self, mut visit: impl FnMut(f64, f64)) {
        let (mut ours, mut theirs) = (0, 0);
        while ours < self.columns.len() && theirs < other.columns.len() {
            let (a, b) = (self.columns[ours], other.columns[theirs]);
            // Masks spare a branch that cannot be predicted.
            let masked = |value: f64, is_kept: bool| {
                f64::from_bits(value.to_bits() & u64::from(is_kept).wrapping_neg())
            };
            visit(masked(self.values[ours], a <= b), masked(other.values[theirs], b <= a));
            (ours, theirs) = (ours + usize::from(a <= b), theirs + usize::from(b <= a));
        }
        self.values[ours..].iter().for_each(|&a| visit(a, 0.0));
        other.values[theirs..].iter().for_each(|&b| visit(0.0, b));
    }
}
