//! The one seam between processes that each hold some of a graph's rows.
//!
//! A call whose name starts with `all_` is collective: every process must make it, in the same order.

use std::fmt::Debug;
use std::ops::Range;

use bytemuck::Pod;

/// An array to combine with those of the other processes, element by element.
pub enum Numbers<'a> {
    /// Added.
    Singles(&'a mut [f32]),
    /// Added.
    Doubles(&'a mut [f64]),
    /// Combined with a bitwise or.
    Bits(&'a mut [u8]),
}

/// A group of processes, all of which make the same calls in the same order.
pub trait Exchange: Debug + Sync {
    /// This process's place in the group, and the group's size.
    fn rank(&self) -> (usize, usize);

    /// Replaces each element by the combination of all processes' elements.
    fn all_reduce(&self, numbers: Numbers<'_>);
}

/// The rows that this process holds. By default it holds all, and every method does nothing.
#[derive(Clone, Debug, Default)]
pub struct Share(Option<(Range<usize>, &'static dyn Exchange)>);

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        self.rows(0) == other.rows(0)
    }
}

impl Share {
    /// The shares of all processes must follow each other by rank, and cover every row.
    pub fn new(rows: Range<usize>, exchange: &'static dyn Exchange) -> Self {
        Self(Some((rows, exchange)))
    }

    /// Whether this process holds every row.
    pub fn is_whole(&self) -> bool {
        self.0.is_none()
    }

    /// This process's rank, and the number of processes.
    pub fn rank(&self) -> (usize, usize) {
        self.0.as_ref().map_or((0, 1), |(_, exchange)| exchange.rank())
    }

    /// The rows that this process holds, of so many `points`.
    pub fn rows(&self, points: usize) -> Range<usize> {
        self.0.as_ref().map_or(0..points, |(rows, _)| rows.clone())
    }

    /// See [`Exchange::all_reduce`].
    pub fn all_reduce(&self, numbers: Numbers<'_>) {
        if let Some((_, exchange)) = &self.0 {
            exchange.all_reduce(numbers);
        }
    }

    /// The sum of every process's value.
    pub fn all_sum(&self, mut value: f64) -> f64 {
        self.all_reduce(Numbers::Doubles(std::slice::from_mut(&mut value)));
        value
    }

    /// Zeroes the values of the points that other processes hold.
    pub(crate) fn clear_others<T: Pod>(&self, values: &mut [T]) {
        let rows = self.rows(values.len());
        values[..rows.start].fill(T::zeroed());
        values[rows.end..].fill(T::zeroed());
    }

    /// Gives each point the value that the process which holds its row has for it.
    pub fn all_complete<T: Pod>(&self, values: &mut [T]) {
        self.clear_others(values);
        self.all_reduce(Numbers::Bits(bytemuck::cast_slice_mut(values)));
    }

    /// The same for flags.
    pub fn all_complete_flags(&self, flags: &mut [bool]) {
        if !self.is_whole() {
            let mut bytes: Vec<_> = flags.iter().map(|&flag| u8::from(flag)).collect();
            self.all_complete(&mut bytes);
            flags.iter_mut().zip(bytes).for_each(|(flag, byte)| *flag = byte != 0);
        }
    }

    /// Every process's `own` values, one after the other by rank.
    pub fn all_gather<T: Pod>(&self, own: &[T]) -> Vec<T> {
        let (rank, ranks) = self.rank();
        let mut lengths = vec![0; ranks];
        lengths[rank] = own.len();
        self.all_reduce(Numbers::Bits(bytemuck::cast_slice_mut(&mut lengths)));
        let mut all = bytemuck::zeroed_vec(lengths.iter().sum());
        all[lengths[..rank].iter().sum()..][..own.len()].copy_from_slice(own);
        self.all_reduce(Numbers::Bits(bytemuck::cast_slice_mut(&mut all)));
        all
    }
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
