//! Adds up each column's positive responsibilities, to the same bits at any thread count.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::kernel::{BlockSweep, ResponsibilitySink};
use super::layout::{CellLayout, LANES};
use crate::memory::Aligned;

/// Runs the kernel over all blocks, and adds its terms in input order, as MATLAB does.
pub(super) struct ColumnSums {
    places: Option<Aligned<[usize; LANES]>>,
    /// Each block's positive responsibilities, by row.
    lists: Vec<Vec<Term>>,
    pub sums: Vec<f64>,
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

impl ResponsibilitySink for Unsorted {
    #[inline(always)]
    fn add(&mut self, row: u32, _: usize, column: u32, responsibility: f64) {
        self.supports.push((row, Term { column, value: responsibility }));
        self.counts[row as usize] += 1;
    }
}

struct Ranked<'a> {
    places: &'a [usize],
    supports: Vec<(usize, u32, f64)>,
}

impl ResponsibilitySink for Ranked<'_> {
    #[inline(always)]
    fn add(&mut self, _: u32, slot: usize, column: u32, responsibility: f64) {
        self.supports.push((self.places[slot], column, responsibility));
    }
}

impl ColumnSums {
    /// `places` gives each slot's place in the input, if columns were not listed by ascending row.
    pub fn new(
        layout: &CellLayout,
        points: usize,
        places: Option<Aligned<[usize; LANES]>>,
    ) -> Self {
        Self { places, lists: vec![Vec::new(); layout.blocks.len()], sums: vec![0.0; points] }
    }

    pub fn sweep(&mut self, tasks: Vec<BlockSweep<'_>>) {
        let Self { places, lists, sums } = self;
        if let Some(places) = places {
            let sweep = |task: BlockSweep<'_>| {
                let mut ranked = Ranked { places: places.as_flattened(), supports: Vec::new() };
                task.sweep(&mut ranked);
                ranked.supports
            };
            let mut supports: Vec<_> = tasks.into_par_iter().flat_map_iter(sweep).collect();
            supports.par_sort_unstable_by_key(|&(rank, ..)| rank);
            return add_in_order(
                sums,
                &[supports.iter().map(|&(_, column, value)| Term { column, value }).collect()],
            );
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
        add_in_order(sums, lists);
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
fn add_in_order(sums: &mut [f64], lists: &[Vec<Term>]) {
    sums.fill(0.0);
    let step = sums.len().div_ceil(rayon::current_num_threads()).max(1 << 18);
    if step >= sums.len() {
        return lists.iter().for_each(|list| {
            list.iter().for_each(|term| sums[term.column as usize] += term.value)
        });
    }
    sums.par_chunks_mut(step).enumerate().for_each(|(part, sums)| {
        for list in lists {
            for &Term { column, value } in list {
                // Another thread's term adds 0 to a sum that is in cache, which spares a branch.
                let place = (column as usize).wrapping_sub(part * step);
                let (place, bits) = select_unpredictable(
                    place < sums.len(),
                    (place, value.to_bits()),
                    ((place % 64).min(sums.len() - 1), 0),
                );
                sums[place] += f64::from_bits(bits);
            }
        }
    });
}
