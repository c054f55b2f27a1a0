//! Lays edges out for the kernel, as a sliced ELLPACK matrix.
//!
//! A *cell* holds one edge per SIMD lane. A *slice* is a run of cells: either short rows of similar
//! length, one per lane, or one long row across all lanes, so that a hub needs next to no padding.
//! A *block* holds the slices of consecutive rows, and is the unit of work for a thread.

use std::ops::Range;

use rayon::prelude::*;

use super::real::{LANES, Real};
use crate::error::Error;
use crate::memory::Aligned;
use crate::rows::{RowsView, split_mut, split_rows};

/// Edges per block: about what a core's second-level cache holds.
const BLOCK: usize = 1 << 13;
/// Longer rows get a slice to themselves.
const LONGEST_SHORT_ROW: usize = 128;

#[derive(Debug)]
pub(super) struct Slice {
    /// Each lane's row, counted from the start of the block. Spare lanes repeat the first.
    pub rows: [u32; LANES],
    pub cells: u32,
    /// How many different rows there are. A single row runs across all lanes.
    pub height: u32,
}

impl Slice {
    /// Where the slice's `lane`-th row keeps its `place`-th edge, as a cell and a lane.
    fn slot(&self, lane: usize, place: usize) -> (usize, usize) {
        if self.height == 1 { (place / LANES, place % LANES) } else { (place, lane) }
    }
}

#[derive(Debug)]
pub(super) struct Block {
    pub rows: Range<usize>,
    pub cells: Range<usize>,
    /// Spans every column that the block mentions.
    pub columns: Range<usize>,
    pub slices: Vec<Slice>,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub blocks: Vec<Block>,
    /// Every element is below the number of rows.
    pub columns: Aligned<[u32; LANES]>,
}

impl Layout {
    pub fn new(rows: RowsView<'_>) -> Result<Self, Error> {
        let ranges = split_rows(rows.offsets, BLOCK);
        let mut blocks: Vec<_> = ranges.into_par_iter().map(|range| plan(rows, range)).collect();
        let mut cells = 0;
        for block in &mut blocks {
            block.cells = cells..cells + block.cells.len();
            cells = block.cells.end;
        }
        let columns =
            arrange(&blocks, rows, |block| block.columns.start as u32, |_, j| rows.columns[j])?;
        Ok(Self { blocks, columns })
    }

    /// `value(row, entry)` for each entry of `rows`, in the order of the cells.
    pub fn arrange<T: bytemuck::Pod + Send + Sync>(
        &self,
        rows: RowsView<'_>,
        padding: T,
        value: impl Fn(usize, usize) -> T + Sync,
    ) -> Result<Aligned<[T; LANES]>, Error> {
        arrange(&self.blocks, rows, |_| padding, value)
    }

    /// Similarities whose padding never wins a row and never sends a positive responsibility.
    pub fn similarities<F: Real>(
        &self,
        rows: RowsView<'_>,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<Aligned<[F; LANES]>, Error> {
        self.arrange(rows, F::rounded(f64::NEG_INFINITY), |row, entry| {
            F::rounded(value(row, entry))
        })
    }
}

fn plan(rows: RowsView<'_>, range: Range<usize>) -> Block {
    let length = |row: u32| rows.span(range.start + row as usize).len();
    let mut order: Vec<_> = (0..range.len() as u32).filter(|&row| length(row) > 0).collect();
    order.sort_by_key(|&row| std::cmp::Reverse(length(row)));
    let (long, short) =
        order.split_at(order.partition_point(|&row| length(row) > LONGEST_SHORT_ROW));
    let slice = |members: &[u32]| {
        let longest = length(members[0]);
        Slice {
            rows: std::array::from_fn(|lane| *members.get(lane).unwrap_or(&members[0])),
            cells: if members.len() == 1 { longest.div_ceil(LANES) } else { longest } as u32,
            height: members.len() as u32,
        }
    };
    let slices: Vec<_> = long.chunks(1).chain(short.chunks(LANES)).map(slice).collect();
    let columns = &rows.columns[rows.offsets[range.start]..rows.offsets[range.end]];
    let first = range.start as u32;
    let (low, high) =
        columns.iter().fold((first, first), |(low, high), &k| (low.min(k), high.max(k)));
    let cells = slices.iter().map(|slice| slice.cells as usize).sum();
    Block { rows: range, cells: 0..cells, columns: low as usize..high as usize + 1, slices }
}

fn arrange<T: bytemuck::Pod + Send + Sync>(
    blocks: &[Block],
    rows: RowsView<'_>,
    padding: impl Fn(&Block) -> T + Sync,
    value: impl Fn(usize, usize) -> T + Sync,
) -> Result<Aligned<[T; LANES]>, Error> {
    let mut cells = Aligned::zeroed(blocks.last().map_or(0, |block| block.cells.end))?;
    let parts = split_mut(&mut cells, blocks.iter().map(|block| block.cells.len()));
    (blocks, parts).into_par_iter().for_each(|(block, mut cells)| {
        cells.fill([padding(block); LANES]);
        for slice in &block.slices {
            for (lane, &row) in slice.rows[..slice.height as usize].iter().enumerate() {
                let row = block.rows.start + row as usize;
                for (place, entry) in rows.span(row).enumerate() {
                    let (cell, lane) = slice.slot(lane, place);
                    cells[cell][lane] = value(row, entry);
                }
            }
            cells = &mut cells[slice.cells as usize..];
        }
    });
    Ok(cells)
}
