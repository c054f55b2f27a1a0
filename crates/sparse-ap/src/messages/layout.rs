//! Lays edges out for the kernel, as a sliced ELLPACK matrix.
//!
//! A *cell* holds one edge per SIMD lane. A *slice* is a run of cells: either short rows of similar
//! length, one per lane, or one long row across all lanes, so that a hub needs next to no padding.
//! A *block* holds the slices of consecutive rows, and is the unit of work for a thread.

use std::ops::Range;

use rayon::prelude::*;

use crate::error::Error;
use crate::memory::Aligned;
use crate::rows::{offsets_of, split_mut, split_rows};

/// Rows that are updated side by side. It is the same on every CPU.
pub(super) const LANES: usize = 8;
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

#[derive(Debug)]
pub(super) struct CellBlock {
    pub rows: Range<usize>,
    pub cells: Range<usize>,
    pub slices: Vec<Slice>,
}

#[derive(Debug)]
pub(super) struct CellLayout {
    pub blocks: Vec<CellBlock>,
    offsets: Vec<usize>,
}

impl CellLayout {
    /// For rows of these lengths.
    pub fn new(lengths: Vec<usize>) -> Self {
        let offsets = offsets_of(lengths);
        let ranges = split_rows(&offsets, BLOCK);
        let mut blocks: Vec<_> =
            ranges.into_par_iter().map(|range| plan(&offsets, range)).collect();
        let mut cells = 0;
        for block in &mut blocks {
            block.cells = cells..cells + block.cells.len();
            cells = block.cells.end;
        }
        Self { blocks, offsets }
    }

    #[inline]
    pub fn length(&self, row: usize) -> usize {
        self.offsets[row + 1] - self.offsets[row]
    }

    /// The values of each `row`, in cells.
    pub fn arrange<T: bytemuck::Pod + Send + Sync, I: Iterator<Item = T>>(
        &self,
        padding: T,
        row: impl Fn(usize) -> I + Sync,
    ) -> Result<Aligned<[T; LANES]>, Error> {
        let mut cells = Aligned::zeroed(self.blocks.last().map_or(0, |block| block.cells.end))?;
        let parts = split_mut(&mut cells, self.blocks.iter().map(|block| block.cells.len()));
        (&self.blocks, parts).into_par_iter().for_each(|(block, cells)| {
            cells.fill([padding; LANES]);
            for (i, slots) in block.slots() {
                slots.zip(row(i)).for_each(|((cell, lane), value)| cells[cell][lane] = value);
            }
        });
        Ok(cells)
    }
}

impl CellBlock {
    /// Each row that has edges, and the cells and lanes for them. Cells count from the block's first.
    pub fn slots(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = (usize, usize)>)> {
        let mut next = 0;
        self.slices.iter().flat_map(move |slice| {
            let first = next;
            next += slice.cells as usize;
            (0..slice.height as usize).map(move |lane| {
                let slot = move |place: usize| {
                    if slice.height == 1 {
                        (first + place / LANES, place % LANES)
                    } else {
                        (first + place, lane)
                    }
                };
                (self.rows.start + slice.rows[lane] as usize, (0..).map(slot))
            })
        })
    }
}

fn plan(offsets: &[usize], range: Range<usize>) -> CellBlock {
    let length =
        |row: u32| offsets[range.start + row as usize + 1] - offsets[range.start + row as usize];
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

    let cells = slices.iter().map(|slice| slice.cells as usize).sum();
    CellBlock { rows: range, cells: 0..cells, slices }
}
