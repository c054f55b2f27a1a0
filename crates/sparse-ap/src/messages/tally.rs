//! Adds up each column's positive responsibilities, to the same bits at any thread count.

use std::hint::select_unpredictable;
use std::ops::Range;

use rayon::prelude::*;

use super::kernel::{Sink, Task};
use super::layout::{Block, Layout};
use super::real::{LANES, Real};
use crate::memory::Aligned;
use crate::rows::{split_mut, task_count};

/// Runs the kernel over all blocks, and keeps the sums that it gives.
pub(super) enum Tally {
    /// In input order, as MATLAB adds them.
    Ordered(Ordered),
    /// Rounded to a fixed grid first, which makes every addition exact and the order immaterial.
    Gridded(Vec<PartialSums>),
}

impl Tally {
    /// `ranks` gives each slot's place in the input, if columns were not listed by ascending row.
    pub fn ordered(layout: &Layout, points: usize, ranks: Option<Aligned<[usize; LANES]>>) -> Self {
        let lists = layout.blocks.iter().map(|_| Vec::new()).collect();
        Self::Ordered(Ordered { ranks, lists, sums: vec![0.0; points] })
    }

    pub fn gridded(layout: &Layout, points: usize) -> Self {
        let cells = layout.columns.len();
        let count = task_count(points / 4, cells * LANES * 4);
        let task_of = |block: &Block| block.cells.start * count / (cells + 1);
        let partial = |blocks: &[Block]| {
            let start = blocks.iter().map(|block| block.columns.start).min().unwrap_or(0);
            let end = blocks.iter().map(|block| block.columns.end).max().unwrap_or(0);
            PartialSums { blocks: blocks.len(), start, sums: vec![0.0; end - start] }
        };
        Self::Gridded(
            layout.blocks.chunk_by(|a, b| task_of(a) == task_of(b)).map(partial).collect(),
        )
    }

    pub fn sweep<F: Real>(&mut self, tasks: Vec<Task<'_, F>>) {
        match self {
            Self::Ordered(ordered) => ordered.sweep(tasks),
            Self::Gridded(partials) => {
                let mut tasks = tasks.into_iter();
                let dealt: Vec<Vec<_>> =
                    partials.iter().map(|s| tasks.by_ref().take(s.blocks).collect()).collect();
                (partials, dealt).into_par_iter().for_each(|(partial, tasks)| {
                    partial.sums.fill(0.0);
                    let mut window = Window { start: partial.start, sums: &mut partial.sums };
                    tasks.into_iter().for_each(|task| task.sweep(&mut window));
                });
            }
        }
    }

    /// Writes the sums of the columns from `start` on.
    pub fn read(&self, start: usize, sums: &mut [f64]) {
        match self {
            Self::Ordered(ordered) => sums.copy_from_slice(&ordered.sums[start..][..sums.len()]),
            Self::Gridded(partials) => {
                sums.fill(0.0);
                for partial in partials {
                    let ours = sums.iter_mut().skip(partial.start.saturating_sub(start));
                    let theirs = partial.sums.iter().skip(start.saturating_sub(partial.start));
                    ours.zip(theirs).for_each(|(sum, part)| *sum += part);
                }
            }
        }
    }
}

/// The blocks that one thread sweeps, and its own sums of the columns that they mention.
pub(super) struct PartialSums {
    blocks: usize,
    start: usize,
    sums: Vec<f64>,
}

struct Window<'a> {
    start: usize,
    sums: &'a mut [f64],
}

impl<F: Real> Sink<F> for Window<'_> {
    #[inline(always)]
    fn add(&mut self, _: u32, _: usize, column: u32, responsibility: F) {
        // Adding this rounds to a multiple of 2^-24. Sums of those are exact up to 2^29.
        const GRID: f64 = (1 << 28) as f64;
        self.sums[column as usize - self.start] += responsibility.into() + GRID - GRID;
    }
}

pub(super) struct Ordered {
    ranks: Option<Aligned<[usize; LANES]>>,
    /// Each block's positive responsibilities, by row.
    lists: Vec<Vec<Term>>,
    sums: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Term {
    column: u32,
    value: f64,
}

/// A block's positive responsibilities, in the kernel's order.
#[derive(Default)]
struct Unsorted {
    supports: Vec<(u32, Term)>,
    counts: Vec<u32>,
}

impl<F: Real> Sink<F> for Unsorted {
    #[inline(always)]
    fn add(&mut self, row: u32, _: usize, column: u32, responsibility: F) {
        self.supports.push((row, Term { column, value: responsibility.into() }));
        self.counts[row as usize] += 1;
    }
}

struct Ranked<'a> {
    ranks: &'a [usize],
    supports: Vec<(usize, u32, f64)>,
}

impl<F: Real> Sink<F> for Ranked<'_> {
    #[inline(always)]
    fn add(&mut self, _: u32, slot: usize, column: u32, responsibility: F) {
        self.supports.push((self.ranks[slot], column, responsibility.into()));
    }
}

impl Ordered {
    fn sweep<F: Real>(&mut self, tasks: Vec<Task<'_, F>>) {
        let Self { ranks, lists, sums } = self;
        if let Some(ranks) = ranks {
            let sweep = |task: Task<'_, F>| {
                let mut ranked = Ranked { ranks: ranks.as_flattened(), supports: Vec::new() };
                task.sweep(&mut ranked);
                ranked.supports
            };
            let mut supports: Vec<_> = tasks.into_par_iter().flat_map_iter(sweep).collect();
            supports.par_sort_unstable_by_key(|&(rank, ..)| rank);
            return add_in_order(sums, || {
                supports.iter().map(|&(_, column, value)| (column, value))
            });
        }
        (tasks, &mut *lists).into_par_iter().for_each_init(
            Unsorted::default,
            |unsorted, (task, list)| {
                unsorted.supports.clear();
                unsorted.counts.clear();
                unsorted.counts.resize(task.block.rows.len(), 0);
                task.sweep(unsorted);
                unsorted.sort_into(list);
            },
        );
        add_in_order(sums, || lists.iter().flatten().map(|term| (term.column, term.value)));
    }
}

impl Unsorted {
    fn sort_into(&mut self, sorted: &mut Vec<Term>) {
        let mut next = 0;
        self.counts.iter_mut().for_each(|count| next += std::mem::replace(count, next));
        sorted.resize(self.supports.len(), Term::default());
        for &(row, term) in &self.supports {
            let place = &mut self.counts[row as usize];
            sorted[*place as usize] = term;
            *place += 1;
        }
    }
}

/// Each thread reads all the terms and adds those of its own columns, which pays once the sums
/// outgrow a core's cache.
fn add_in_order<I: Iterator<Item = (u32, f64)>>(sums: &mut [f64], terms: impl Fn() -> I + Sync) {
    let step = sums.len().div_ceil(rayon::current_num_threads()).max(1 << 18);
    let len = sums.len();
    let ranges: Vec<Range<usize>> =
        (0..len).step_by(step).map(|start| start..len.min(start + step)).collect();
    (split_mut(sums, ranges.iter().map(Range::len)), &ranges).into_par_iter().for_each(
        |(sums, range)| {
            sums.fill(0.0);
            terms().for_each(|(column, value)| {
                let place = (column as usize).wrapping_sub(range.start);
                let (place, bits) = select_unpredictable(
                    place < sums.len(),
                    (place, value.to_bits()),
                    ((place % 64).min(sums.len() - 1), 0),
                );
                sums[place] += f64::from_bits(bits);
            });
        },
    );
}
