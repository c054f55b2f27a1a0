//! Local search on the gains: add, drop and swap exemplars, and shake the result loose.

mod solution;
mod state;

use rayon::prelude::*;

pub use solution::Solution;
use state::{Scratch, State};

use crate::gains::Gains;
use crate::noise::{scramble, uniform};
use crate::rows::{Rows, RowsView};

/// A move must gain more than rounding errors can.
const TOLERANCE: f64 = 1e-11;
/// Bounds a descent whose prices rounding has spoilt. Real ones take about ten rounds.
const MOST_ROUNDS: usize = 100;

/// The gains by row and by column.
pub struct Graph<'a> {
    rows: RowsView<'a>,
    columns: Rows,
    peaks: &'a [f64],
}

impl<'a> Graph<'a> {
    pub fn new(gains: &'a Gains) -> Self {
        Self { rows: gains.rows(), columns: gains.rows().transposed(), peaks: gains.peaks() }
    }
}

/// The best exemplars found so far.
pub struct Search<'a> {
    state: State<'a>,
    scratch: Scratch,
    /// Points whose choices changed since their candidates were last priced.
    changed: Vec<u32>,
}

impl<'a> Search<'a> {
    /// Starts from the given exemplars, and improves them until no single move helps.
    pub fn new(graph: &'a Graph<'a>, is_exemplar: Vec<bool>) -> Self {
        let mut search = Self::at(State::new(graph, is_exemplar));
        search.descend((0..graph.peaks.len() as u32).collect());
        search
    }

    fn at(state: State<'a>) -> Self {
        Self { state, scratch: Scratch::default(), changed: Vec::new() }
    }

    pub fn solution(&self) -> Solution {
        self.state.solution()
    }

    /// Takes over every part of `other` that is better.
    pub fn absorb(&mut self, other: &Solution) {
        for i in self.solution().improvements(other) {
            if self.state.is_exemplar[i] != (other.exemplars[i] == i as u32) {
                self.flip(i as u32);
            }
        }
        let candidates = self.disturbed();
        self.descend(candidates);
    }

    /// Anneals `replicas` copies of the best solution for `sweeps` passes each, and absorbs them.
    ///
    /// `heat` is the share of moves that are cheap enough to be taken readily at the start.
    pub fn shake(&mut self, seed: u64, replicas: usize, sweeps: usize, heat: f64) {
        let temperature = self.temperature(heat);
        let anneal = |replica: usize| {
            let mut copy = Self::at(self.state.clone());
            copy.anneal(scramble(seed) ^ replica as u64, sweeps, temperature);
            copy.solution()
        };
        let solutions: Vec<_> = (0..replicas).into_par_iter().map(anneal).collect();
        solutions.iter().for_each(|solution| self.absorb(solution));
    }

    fn temperature(&mut self, heat: f64) -> f64 {
        let points = self.state.choices.len();
        let sample = (0..points as u32).step_by(points / 1024 + 1);
        let costs = sample.map(|k| -best_gain(&self.state, k, &mut self.scratch));
        let mut costs: Vec<_> = costs.filter(|&cost| cost > TOLERANCE).collect();
        costs.sort_by(f64::total_cmp);
        costs.get((heat * costs.len() as f64) as usize).copied().unwrap_or(TOLERANCE)
    }

    fn anneal(&mut self, seed: u64, sweeps: usize, temperature: f64) {
        let points = self.state.choices.len() as u32;
        for sweep in 0..sweeps {
            let seed = scramble(scramble(seed) ^ sweep as u64);
            let temperature = temperature * (1.0 - sweep as f64 / sweeps as f64);
            self.changed.clear();
            for k in 0..points {
                self.try_move(k, temperature * (1.0 - uniform(seed, k.into())).ln());
            }
        }
        self.descend((0..points).collect());
    }

    /// Prices candidates in parallel, and makes the promising moves in order, best first.
    fn descend(&mut self, mut candidates: Vec<u32>) {
        for _ in 0..MOST_ROUNDS {
            if candidates.is_empty() {
                break;
            }
            self.changed.clear();
            for (k, _) in self.promising(&candidates) {
                self.try_move(k, TOLERANCE);
            }
            candidates = self.disturbed();
        }
    }

    fn promising(&mut self, candidates: &[u32]) -> Vec<(u32, f64)> {
        let state = &self.state;
        let price = |scratch: &mut Scratch, candidates: &[u32]| -> Vec<_> {
            let gains = candidates.iter().map(|&k| (k, best_gain(state, k, scratch)));
            gains.filter(|&(_, gain)| gain > TOLERANCE).collect()
        };
        let work = candidates.len() * (1 + state.graph.rows.columns.len() / state.choices.len());
        let mut moves = if work < (1 << 14) + state.choices.len() / 4 {
            price(&mut self.scratch, candidates)
        } else {
            let shares = candidates.par_chunks(candidates.len().div_ceil(2 * rayon::current_num_threads()));
            shares.flat_map_iter(|share| price(&mut Scratch::default(), share)).collect()
        };
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        moves
    }

    /// The candidates whose price the moves since the last round may have raised.
    fn disturbed(&mut self) -> Vec<u32> {
        let State { graph, choices, .. } = &self.state;
        let mut is_disturbed = vec![false; choices.len() + 1];
        self.changed.sort_unstable();
        self.changed.dedup();
        for &i in &self.changed {
            let choices = choices[i as usize];
            is_disturbed[i as usize] = true;
            is_disturbed[choices.first_exemplar as usize] = true;
            graph.rows.entries(i as usize).for_each(|(k, gain)| is_disturbed[k as usize] |= gain > choices.second);
        }
        (0..choices.len() as u32).filter(|&k| is_disturbed[k as usize]).collect()
    }

    /// Makes the best move that changes `k`, if it gains more than `threshold`.
    fn try_move(&mut self, k: u32, threshold: f64) {
        if self.state.is_exemplar[k as usize] {
            if -self.state.losses[k as usize] > threshold {
                self.flip(k);
            }
            return;
        }
        let price = self.state.price(k, &mut self.scratch);
        let swap = price.add + price.drop;
        if price.add.max(swap) + price.further <= threshold {
            return;
        }
        let mark = self.changed.len();
        let mut flips = vec![k];
        let mut gain = price.add;
        self.flip(k);
        if let Some(rival) = price.rival.filter(|_| price.drop > 0.0) {
            gain = swap;
            flips.push(rival);
            self.flip(rival);
        }
        if price.further > 0.0 {
            for place in 0..self.scratch.rivals.len() {
                let rival = self.scratch.rivals[place].0;
                if self.state.is_exemplar[rival as usize] && self.state.losses[rival as usize] < 0.0 {
                    gain -= self.state.losses[rival as usize];
                    flips.push(rival);
                    self.flip(rival);
                }
            }
        }
        if gain <= threshold {
            flips.into_iter().rev().for_each(|k| self.flip(k));
            self.changed.truncate(mark);
        }
    }

    fn flip(&mut self, k: u32) {
        self.state.flip(k, |i| self.changed.push(i));
    }
}

/// At most what the best move that changes `k` gains.
#[inline]
fn best_gain(state: &State<'_>, k: u32, scratch: &mut Scratch) -> f64 {
    if state.is_exemplar[k as usize] {
        return -state.losses[k as usize];
    }
    let price = state.price(k, scratch);
    price.add + price.drop.max(0.0) + price.further
}
