//! Responsibilities and availabilities, and the iteration that updates them.

mod kernel;
mod layout;
mod real;
mod tally;

use rayon::prelude::*;

use kernel::{Cell, Damping, Shared, Task};
use layout::Layout;
use real::LANES;
pub use real::Real;
use tally::Tally;

use crate::error::Error;
use crate::gains::Gains;
use crate::memory::Aligned;
use crate::noise::Noise;
use crate::rows::split_mut;
use crate::share::Share;
use crate::similarities::Similarities;

/// Points per task in passes that do a few operations on each.
const POINTS_PER_TASK: usize = 1 << 12;

/// The state of affinity propagation.
pub struct Messages<F: Real> {
    share: Share,
    layout: Layout,
    tally: Tally,
    similarities: Aligned<[F; LANES]>,
    cells: Aligned<Cell<F>>,
    preferences: Vec<F>,
    self_availabilities: Vec<F>,
    self_responsibilities: Vec<F>,
    best_offers: Vec<F>,
    /// For each column, its self-responsibility plus the positive responsibilities of its edges.
    totals: Vec<F>,
}

impl Messages<f64> {
    /// On every edge, in MATLAB's order of operations.
    pub fn classic(
        similarities: &Similarities,
        preferences: &[f64],
        seed: Option<u64>,
    ) -> Result<Self, Error> {
        let rows = similarities.rows();
        let layout = Layout::new(rows)?;
        let ranks =
            similarities.input_ranks().filter(|ranks| !lists_columns_by_row(similarities, ranks));
        let ranks =
            ranks.map(|ranks| layout.arrange(rows, 0, |_, entry| ranks[entry])).transpose()?;
        let tally = Tally::ordered(&layout, rows.len(), ranks);
        let noise = seed.map(|seed| Noise::for_classic(seed, similarities, preferences));
        let noisy =
            |i: usize, k: u32, value| noise.map_or(value, |noise| noise.add(i as u32, k, value));
        let values = layout.similarities(rows, |i, j| noisy(i, rows.columns[j], rows.values[j]))?;
        let preferences = (0..).zip(preferences).map(|(i, &p)| noisy(i as usize, i, p)).collect();
        Self::start(similarities.share(), layout, tally, values, preferences)
    }
}

impl Messages<f32> {
    /// On the edges that can matter, shifted and scaled to suit single precision.
    ///
    /// `level` is what an exemplar gains.
    pub fn fast(gains: &Gains, level: f64, seed: Option<u64>) -> Result<Self, Error> {
        let rows = gains.rows();
        let layout = Layout::new(rows)?;
        let tally = Tally::gridded(&layout, rows.len());
        let noise = seed.map(Noise::for_gains);
        let values = layout.similarities(rows, |i, j| {
            let value = gains.normalised(i, rows.values[j]);
            noise.map_or(value, |noise| noise.add(i as u32, rows.columns[j], value))
        })?;
        Self::start(
            gains.share(),
            layout,
            tally,
            values,
            vec![level.clamp(-256.0, 256.0) as f32; rows.len()],
        )
    }
}

impl<F: Real> Messages<F> {
    fn start(
        share: &Share,
        layout: Layout,
        tally: Tally,
        similarities: Aligned<[F; LANES]>,
        mut preferences: Vec<F>,
    ) -> Result<Self, Error> {
        let points = layout.blocks.last().map_or(0, |block| block.rows.end);
        let per_point = || vec![F::default(); points];
        // Another process's rows then send nothing to the totals.
        let mut best_offers = vec![F::LOWEST; points];
        share.clear_others(&mut best_offers);
        share.clear_others(&mut preferences);
        Ok(Self {
            share: share.clone(),
            cells: Aligned::zeroed(layout.columns.len())?,
            layout,
            tally,
            similarities,
            preferences,
            self_availabilities: per_point(),
            self_responsibilities: per_point(),
            best_offers,
            totals: per_point(),
        })
    }

    /// Updates every message once. `damping` is the share of its old value that each keeps.
    pub fn iterate(&mut self, damping: f64) {
        let damping = Damping { new: F::rounded(1.0 - damping), old: F::rounded(damping) };
        self.sweep(damping);
        self.add_totals(damping);
        self.share.all_reduce(F::numbers(&mut self.totals));
        self.update_self_availabilities(damping);
    }

    fn sweep(&mut self, damping: Damping<F>) {
        let shared = Shared {
            damping,
            columns: &self.layout.columns,
            similarities: &self.similarities,
            totals: &self.totals,
            preferences: &self.preferences,
            self_availabilities: &self.self_availabilities,
        };
        let blocks = &self.layout.blocks;
        let cells = split_mut(&mut self.cells, blocks.iter().map(|block| block.cells.len()));
        let offers = split_mut(&mut self.best_offers, blocks.iter().map(|block| block.rows.len()));
        let task =
            |(block, (cells, best_offers))| Task { shared: &shared, block, cells, best_offers };
        self.tally.sweep(blocks.iter().zip(cells.into_iter().zip(offers)).map(task).collect());
    }

    /// Each point's responsibility to itself, and with it its column's total.
    fn add_totals(&mut self, damping: Damping<F>) {
        let totals = self.totals.par_chunks_mut(POINTS_PER_TASK);
        let chunks = totals.zip(self.self_responsibilities.par_chunks_mut(POINTS_PER_TASK));
        chunks.enumerate().for_each(|(task, (totals, responsibilities))| {
            let (start, len) = (task * POINTS_PER_TASK, totals.len());
            let mut sums = vec![0.0; len];
            self.tally.read(start, &mut sums);
            let preferences = &self.preferences[start..][..len];
            let (offers, own) = (&self.best_offers[start..][..len], &mut responsibilities[..len]);
            for k in 0..len {
                own[k] = damping.mix(preferences[k] - offers[k], own[k]);
                totals[k] = F::rounded(sums[k]) + own[k];
            }
        });
    }

    fn update_self_availabilities(&mut self, damping: Damping<F>) {
        let own = (&mut self.self_availabilities, &self.self_responsibilities, &self.totals);
        own.into_par_iter().with_min_len(8 * POINTS_PER_TASK).for_each(|(a, &r, &total)| {
            let support = total - r;
            *a = damping.mix(if support > F::TINY { support } else { F::TINY }, *a);
        });
    }

    /// For each point, the evidence that it is an exemplar.
    pub fn beliefs(&self) -> Vec<f64> {
        let mut beliefs: Vec<_> = self.own_beliefs().map(Into::into).collect();
        self.share.all_complete(&mut beliefs);
        beliefs
    }

    /// Whether each point counts as an exemplar, which it does if its belief is positive.
    pub fn exemplars(&self) -> Vec<bool> {
        let mut is_exemplar: Vec<_> =
            self.own_beliefs().map(|belief| belief > F::default()).collect();
        self.share.all_complete_flags(&mut is_exemplar);
        is_exemplar
    }

    fn own_beliefs(&self) -> impl Iterator<Item = F> {
        self.self_availabilities.iter().zip(&self.self_responsibilities).map(|(&a, &r)| a + r)
    }

    /// The bytes that one iteration reads and writes along the edges.
    pub fn traffic(&self) -> usize {
        size_of_val(&*self.layout.columns)
            + size_of_val(&*self.similarities)
            + 2 * size_of_val(&*self.cells)
    }

    /// Everything that iterating changes. Copying it into new messages on the same input resumes a run.
    pub fn state(&mut self) -> [&mut [u8]; 4] {
        [
            bytemuck::cast_slice_mut(&mut self.cells),
            bytemuck::cast_slice_mut(&mut self.self_availabilities),
            bytemuck::cast_slice_mut(&mut self.self_responsibilities),
            bytemuck::cast_slice_mut(&mut self.totals),
        ]
    }
}

/// Whether the input listed each column's edges by ascending row.
fn lists_columns_by_row(similarities: &Similarities, ranks: &[usize]) -> bool {
    let mut latest = vec![0; similarities.points()];
    let mut edges = similarities.rows().columns.iter().zip(ranks);
    edges.all(|(&k, &rank)| std::mem::replace(&mut latest[k as usize], rank) <= rank)
}
