//! Local search on the gains: add, drop and swap exemplars, and anneal.

mod count;
mod solution;
mod state;
mod walk;

use std::ops::Range;

use rayon::prelude::*;

pub use solution::Solution;
use state::State;
pub use walk::Schedule;
use walk::Walk;

use crate::error::Error;
use crate::gains::Gains;
use crate::rows::{Rows, RowsView, split_rows};

/// Fewer points than twice this are annealed as one region.
pub const POINTS_PER_REGION: usize = 2048;

/// What a search maximises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The net similarity, with every preference raised by this gain. Below 0 that is exact only if
    /// no edge was pruned.
    Level(f64),
    /// The net similarity with exactly this many exemplars, if a solution with so few is found.
    Count(usize),
}

impl Goal {
    /// What an exemplar gains.
    #[inline]
    fn of_leading(self) -> f64 {
        if let Self::Level(level) = self { level } else { 0.0 }
    }

    /// What a point gains that has no exemplar. With a fixed count, that is to be avoided.
    #[inline]
    fn of_standing_alone(self) -> f64 {
        if let Self::Level(level) = self { level } else { -1e4 }
    }
}

/// The gains by row and by column.
pub struct Adjacency<'a> {
    pub(crate) rows: RowsView<'a>,
    pub(crate) columns: Rows,
    pub(crate) peaks: &'a [f64],
}

impl<'a> Adjacency<'a> {
    pub fn new(gains: &'a Gains) -> Result<Self, Error> {
        Ok(Self { rows: gains.rows(), columns: gains.rows().transposed()?, peaks: gains.peaks() })
    }

    /// Improves the given exemplars until no single move helps.
    pub fn descend(&self, goal: Goal, is_exemplar: Vec<bool>) -> Solution {
        let mut walk = Walk::new(State::new(self, goal, is_exemplar));
        match goal {
            Goal::Level(_) => walk.descend((0..self.peaks.len() as u32).collect()),
            Goal::Count(count) => walk.descend_with_count(count),
        }
        walk.state.solution()
    }

    /// The given exemplars as they are.
    pub fn evaluate(&self, goal: Goal, is_exemplar: Vec<bool>) -> Solution {
        State::new(self, goal, is_exemplar).solution()
    }

    /// A level at which neither adding nor dropping one exemplar would gain much.
    pub fn neutral_level(&self, solution: &Solution) -> f64 {
        Walk::new(State::new(self, Goal::Count(0), solution.is_exemplar())).neutral_level()
    }

    /// Anneals from `start`, and descends from there. The result may be worse in places.
    ///
    /// A large graph is cut into regions, which are annealed side by side, each as if the rest stood
    /// still. The cuts depend on the graph, never on the threads.
    pub fn anneal(&self, goal: Goal, start: &Solution, schedule: Schedule) -> Solution {
        let start = State::new(self, goal, start.is_exemplar());
        let regions = self.regions();
        let anneal = |walk: &mut Walk<'_>, region: Range<usize>| -> Vec<_> {
            walk.anneal(region, schedule);
            (0..start.is_exemplar.len())
                .filter(|&k| walk.state.is_exemplar[k] != start.is_exemplar[k])
                .collect()
        };
        let shares = regions.par_chunks(regions.len().div_ceil(rayon::current_num_threads()));
        let flips = shares.flat_map_iter(|regions| {
            let (mut walk, start) = (Walk::new(start.clone()), &start);
            regions.iter().flat_map(move |region| {
                walk.state.copy_from(start);
                anneal(&mut walk, region.clone())
            })
        });
        let mut is_exemplar = start.is_exemplar.clone();
        flips.collect::<Vec<_>>().into_iter().for_each(|k| is_exemplar[k] = !start.is_exemplar[k]);
        drop(start);
        self.descend(goal, is_exemplar)
    }

    /// As many ranges of points as few edges cross, since moves on two sides of a cut can clash.
    pub fn regions(&self) -> Vec<Range<usize>> {
        let (points, edges) = (self.rows.len(), self.rows.columns.len());
        let sample =
            || (0..points).step_by(points / 1024 + 1).flat_map(|i| self.rows.triples(i..i + 1));
        let is_loose = |regions: &Vec<Range<usize>>| {
            let region_of = |i: u32| regions.partition_point(|region| region.end <= i as usize);
            50 * sample().filter(|&(i, k, _)| region_of(i) != region_of(k)).count()
                <= sample().count()
        };
        let counts =
            [32, 16, 8, 4, 2].into_iter().filter(|count| count * POINTS_PER_REGION <= points);
        let mut cuts =
            counts.map(|count| split_rows(&self.columns.offsets, (points + edges).div_ceil(count)));
        cuts.find(is_loose).unwrap_or_else(|| split_rows(&self.columns.offsets, usize::MAX))
    }
}
