//! The messages of the MATLAB preset: a responsibility and an availability on every edge.
//!
//! An edge below its row's preference is *dormant*. Being an exemplar always offers more, so its responsibility
//! is never positive, and its availability is the same as that of every dormant edge in its column.
//! It needs no messages of its own, and leaving them out changes no bit of the others.

mod kernel;
mod layout;
mod noise;
mod tally;

use rayon::prelude::*;

use kernel::{BlockSweep, Damping, MessageCell, SweepInputs};
use layout::{CellLayout, LANES};
use noise::Noise;
use tally::ColumnSums;

use crate::error::{Error, check_length};
use crate::memory::{Aligned, zeroed};
use crate::rows::{Rows, fill_row, split_mut};
use crate::share::Ranks;
use crate::similarities::Similarities;

/// Points per task in passes that do a few operations on each.
const POINTS_PER_TASK: usize = 1 << 13;

/// Everything that iterating changes, in the input's order.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassicState {
    /// Each edge's availability and responsibility, by row and then by column.
    pub edges: Vec<[f64; 2]>,
    pub self_availabilities: Vec<f64>,
    pub self_responsibilities: Vec<f64>,
    pub totals: Vec<f64>,
}

/// The input, with its dormant edges told from the others.
#[derive(Clone, Copy)]
struct SplitEdges<'a> {
    rows: &'a Rows,
    preferences: &'a [f64],
    noise: Noise,
}

impl SplitEdges<'_> {
    /// The places in the input of a row's dormant edges, or of its others.
    fn entries(self, i: usize, are_dormant: bool) -> impl Iterator<Item = usize> {
        let is_dormant =
            move |entry: usize| self.noise.ceiling(self.rows.values[entry]) < self.preferences[i];
        self.rows.span(i).filter(move |&entry| is_dormant(entry) == are_dormant)
    }

    fn lengths(self, are_dormant: bool) -> Vec<usize> {
        self.rows.par_rows().map(|i| self.entries(i, are_dormant).count()).collect()
    }

    fn noisy(self, i: usize, entry: usize) -> f64 {
        self.noise.add(i as u32, self.rows.columns[entry], self.rows.values[entry])
    }

    /// The dormant edges of each row, best first.
    fn dormant_rows(self) -> Result<Rows, Error> {
        let mut rows = Rows::with_lengths(self.lengths(true))?;
        rows.edit_rows(|edges: &mut Vec<(u32, f64)>, i, columns, values| {
            edges.clear();
            edges.extend(
                self.entries(i, true).map(|entry| (self.rows.columns[entry], self.noisy(i, entry))),
            );
            edges.sort_unstable_by_key(|&(_, s)| !crate::quantile::key_of(s));
            fill_row(columns, values, edges.iter().copied());
        });
        Ok(rows)
    }
}

/// The state of affinity propagation.
pub struct Messages<'a> {
    input: &'a Similarities,
    split: SplitEdges<'a>,
    layout: CellLayout,
    tally: ColumnSums,
    /// The column of each lane of each cell. Even the padding is a point, so the kernel checks no bounds.
    columns: Aligned<[u32; LANES]>,
    similarities: Aligned<[f64; LANES]>,
    cells: Aligned<MessageCell>,
    dormant: Rows,
    dormant_availabilities: Vec<f64>,
    preferences: Vec<f64>,
    self_availabilities: Vec<f64>,
    self_responsibilities: Vec<f64>,
    best_offers: Vec<f64>,
    /// For each column, its self-responsibility plus the positive responsibilities of its edges.
    totals: Vec<f64>,
}

impl<'a> Messages<'a> {
    /// Messages that are all zero. With a `seed`, noise breaks ties.
    pub fn new(
        input: &'a Similarities,
        preferences: &'a [f64],
        seed: Option<u64>,
    ) -> Result<Self, Error> {
        let (rows, points) = (input.rows(), input.points());
        let noise = seed.map_or(Noise::NONE, |seed| Noise::new(seed, input, preferences));
        let split = SplitEdges { rows, preferences, noise };
        let layout = CellLayout::new(split.lengths(false));
        let places = input.input_ranks().filter(|places| !lists_columns_by_row(input, places));
        let places = places.map(|places| {
            layout.arrange(0, |i| split.entries(i, false).map(|entry| places[entry]))
        });
        let columns =
            layout.arrange(0, |i| split.entries(i, false).map(|entry| rows.columns[entry]))?;
        let similarities = layout.arrange(f64::NEG_INFINITY, |i| {
            split.entries(i, false).map(move |entry| split.noisy(i, entry))
        })?;
        let mut preferences: Vec<_> =
            (0..).zip(preferences).map(|(i, &p)| noise.add(i, i, p)).collect();
        // Another process's rows then send nothing to the totals.
        let mut best_offers = vec![f64::MIN; points];
        input.share().ghosts().for_each(|i| (best_offers[i], preferences[i]) = (0.0, 0.0));
        Ok(Self {
            input,
            split,
            tally: ColumnSums::new(&layout, points, places.transpose()?),
            layout,
            cells: Aligned::zeroed(columns.len())?,
            columns,
            similarities,
            dormant: split.dormant_rows()?,
            dormant_availabilities: vec![0.0; points],
            preferences,
            self_availabilities: vec![0.0; points],
            self_responsibilities: vec![0.0; points],
            best_offers,
            totals: vec![0.0; points],
        })
    }

    /// Updates every message once. `damping` is the share of its old value that each keeps.
    pub fn iterate(&mut self, ranks: &Ranks, damping: f64) {
        let damping = Damping { new: 1.0 - damping, old: damping };
        if !self.dormant.columns.is_empty() {
            update(&mut self.dormant_availabilities, [&self.totals], |a, [total]| {
                damping.mix(if total < 0.0 { total } else { 0.0 }, a)
            });
        }
        self.sweep(damping);
        self.input.share().count_visits(|| self.input.edges());
        update(
            &mut self.self_responsibilities,
            [&self.preferences, &self.best_offers],
            |r, [preference, offer]| damping.mix(preference - offer, r),
        );
        update(&mut self.totals, [&self.tally.sums, &self.self_responsibilities], |_, [sum, r]| {
            sum + r
        });
        self.input.share().combine(ranks, &mut self.totals, |total, part| total + part);
        update(
            &mut self.self_availabilities,
            [&self.totals, &self.self_responsibilities],
            |a, [total, r]| damping.mix(if total - r > 0.0 { total - r } else { 0.0 }, a),
        );
    }

    fn sweep(&mut self, damping: Damping<f64>) {
        let shared = SweepInputs {
            damping,
            columns: &self.columns,
            similarities: &self.similarities,
            totals: &self.totals,
            preferences: &self.preferences,
            self_availabilities: &self.self_availabilities,
            layout: &self.layout,
            dormant: &self.dormant,
            dormant_availabilities: &self.dormant_availabilities,
        };
        let blocks = &self.layout.blocks;
        let cells = split_mut(&mut self.cells, blocks.iter().map(|block| block.cells.len()));
        let offers = split_mut(&mut self.best_offers, blocks.iter().map(|block| block.rows.len()));
        let task = |(block, (cells, best_offers))| BlockSweep {
            shared: &shared,
            block,
            cells,
            best_offers,
        };
        self.tally.sweep(blocks.iter().zip(cells.into_iter().zip(offers)).map(task).collect());
    }

    /// For each point, the evidence that it is an exemplar.
    pub fn beliefs(&self, ranks: &Ranks) -> Vec<f64> {
        let mut beliefs: Vec<_> = self.own_beliefs().collect();
        self.input.share().complete(ranks, &mut beliefs);
        beliefs
    }

    /// Whether each point counts as an exemplar, which it does if its belief is positive.
    pub fn exemplars(&self, ranks: &Ranks) -> Vec<bool> {
        let mut is_exemplar: Vec<_> = self.own_beliefs().map(|belief| belief > 0.0).collect();
        self.input.share().complete(ranks, &mut is_exemplar);
        is_exemplar
    }

    fn own_beliefs(&self) -> impl Iterator<Item = f64> {
        self.self_availabilities.iter().zip(&self.self_responsibilities).map(|(&a, &r)| a + r)
    }

    /// The bytes that one iteration reads and writes in its cells.
    pub fn traffic(&self) -> usize {
        size_of_val(&*self.columns)
            + size_of_val(&*self.similarities)
            + 2 * size_of_val(&*self.cells)
    }

    /// A dormant edge's responsibility is given as 0, since only its positive part counts.
    pub fn state(&self) -> Result<ClassicState, Error> {
        let columns = &self.split.rows.columns;
        let mut edges: Vec<[f64; 2]> = zeroed(columns.len())?;
        edges
            .par_iter_mut()
            .zip(columns)
            .for_each(|(edge, &k)| edge[0] = self.dormant_availabilities[k as usize]);
        for (entry, cell, lane) in slots(&self.layout, self.split) {
            edges[entry] = self.cells[cell].map(|messages| messages[lane]);
        }
        Ok(ClassicState {
            edges,
            self_availabilities: self.self_availabilities.clone(),
            self_responsibilities: self.self_responsibilities.clone(),
            totals: self.totals.clone(),
        })
    }

    /// Goes on from a [`state`](Self::state) of the same problem.
    pub fn resume(&mut self, state: ClassicState) -> Result<(), Error> {
        let (ClassicState { edges, self_availabilities, self_responsibilities, totals }, split) =
            (state, self.split);
        check_length("stored edges", self.input.edges(), edges.len())?;
        for stored in [&self_availabilities, &self_responsibilities, &totals] {
            check_length("stored points", self.input.points(), stored.len())?;
        }
        for (entry, cell, lane) in slots(&self.layout, split) {
            let [a, r] = &mut self.cells[cell];
            [a[lane], r[lane]] = edges[entry];
        }
        for entry in (0..totals.len()).flat_map(|i| split.entries(i, true)) {
            self.dormant_availabilities[split.rows.columns[entry] as usize] = edges[entry][0];
        }
        (self.self_availabilities, self.self_responsibilities, self.totals) =
            (self_availabilities, self_responsibilities, totals);
        Ok(())
    }
}

/// Replaces each point's value by a `new` one, which may depend on its values in some `others`.
fn update<const N: usize>(
    values: &mut [f64],
    others: [&[f64]; N],
    new: impl Fn(f64, [f64; N]) -> f64 + Sync,
) {
    values.par_chunks_mut(POINTS_PER_TASK).enumerate().with_min_len(4).for_each(
        |(task, values)| {
            let others = others.map(|other| &other[task * POINTS_PER_TASK..][..values.len()]);
            for (i, value) in values.iter_mut().enumerate() {
                *value = new(*value, others.map(|other| other[i]));
            }
        },
    );
}

/// For each edge that is not dormant, its place in the input, its cell and its lane.
fn slots(
    layout: &CellLayout,
    split: SplitEdges<'_>,
) -> impl Iterator<Item = (usize, usize, usize)> {
    layout.blocks.iter().flat_map(move |block| {
        block.slots().flat_map(move |(i, slots)| {
            split
                .entries(i, false)
                .zip(slots)
                .map(|(entry, (cell, lane))| (entry, block.cells.start + cell, lane))
        })
    })
}

/// Whether the input listed each column's edges by ascending row.
fn lists_columns_by_row(similarities: &Similarities, places: &[usize]) -> bool {
    let mut latest = vec![0; similarities.points()];
    let mut edges = similarities.rows().columns.iter().zip(places);
    edges.all(|(&k, &rank)| std::mem::replace(&mut latest[k as usize], rank) <= rank)
}
