//! Moves from one set of exemplars to the next: greedily, or by simulated annealing.

use std::ops::Range;

use rayon::prelude::*;

use super::Goal;
use super::state::{Scratch, State};
use crate::noise::uniform;

/// A move must gain more than rounding errors can.
pub(super) const TOLERANCE: f64 = 1e-11;
/// Bounds a descent whose prices rounding has spoilt. Real ones take about ten rounds.
const MOST_ROUNDS: usize = 100;

/// How long and how hot an annealing run is.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub seed: u64,
    /// Passes over the candidates, during which the temperature falls to zero.
    pub sweeps: usize,
    /// At the start, this many moves per exemplar cost less than the temperature.
    pub heat: f64,
}

pub(super) struct Walk<'a> {
    pub state: State<'a>,
    scratch: Scratch,
    /// Points whose choices changed since their candidates were last priced.
    pub changed: Vec<u32>,
}

impl<'a> Walk<'a> {
    pub fn new(state: State<'a>) -> Self {
        Self { state, scratch: Scratch::default(), changed: Vec::new() }
    }

    /// Tries the candidates of one region again and again, taking worse moves ever less readily.
    pub fn anneal(&mut self, region: Range<usize>, schedule: Schedule) {
        let hottest = self.temperature(region.clone(), schedule.heat);
        let mut due = vec![0; region.len()];
        for sweep in 0..schedule.sweeps {
            let temperature = hottest * (1.0 - sweep as f64 / schedule.sweeps as f64);
            self.changed.clear();
            for (k, due) in region.clone().zip(&mut due).filter(|(_, due)| **due <= sweep) {
                let gain = self.try_move(
                    k as u32,
                    temperature * (1.0 - uniform(schedule.seed, (sweep << 32 | k) as u64)).ln(),
                );
                // Most moves cost far too much to be taken soon, and need not be priced every time.
                *due = sweep + (-gain / (2.0 * hottest)).min(20.0) as usize;
            }
        }
        self.changed.clear();
    }

    fn temperature(&mut self, region: Range<usize>, heat: f64) -> f64 {
        let sample = region.clone().step_by(region.len() / 1024 + 1);
        let costs = sample.map(|k| -best_gain(&self.state, k as u32, &mut self.scratch));
        let mut costs: Vec<_> =
            costs.filter(|&cost| cost > TOLERANCE && cost.is_finite()).collect();
        costs.sort_by(f64::total_cmp);
        let exemplars = self.state.is_exemplar[region.clone()].iter().filter(|&&is| is).count();
        let share = (heat * exemplars as f64 / region.len() as f64).min(0.2);
        costs.get((share * costs.len() as f64) as usize).copied().unwrap_or(TOLERANCE)
    }

    /// Prices candidates in parallel, and makes the promising moves in order, best first.
    pub fn descend(&mut self, mut candidates: Vec<u32>) {
        for _ in 0..MOST_ROUNDS {
            if candidates.is_empty() {
                break;
            }
            self.changed.clear();
            let mut moves = self.priced(&candidates, TOLERANCE, best_gain);
            moves.par_sort_by(|a, b| b.1.total_cmp(&a.1));
            // Once a cluster's exemplar is replaced, its other moves wait to be priced anew.
            let mut has_moved = vec![false; self.state.losses.len()];
            let homes: Vec<_> = moves
                .iter()
                .map(|&(k, _)| self.state.choices[k as usize].first_exemplar as usize)
                .collect();
            for ((k, _), home) in moves.into_iter().zip(homes) {
                if !has_moved[home] || self.state.is_exemplar.get(home) != Some(&false) {
                    has_moved[home] |= self.try_move(k, TOLERANCE) > TOLERANCE;
                }
            }
            candidates = self.disturbed();
        }
    }

    /// The candidates whose `gain` exceeds `threshold`.
    pub fn priced(
        &mut self,
        candidates: &[u32],
        threshold: f64,
        gain: impl Fn(&State<'_>, u32, &mut Scratch) -> f64 + Sync,
    ) -> Vec<(u32, f64)> {
        let state = &self.state;
        let price = |scratch: &mut Scratch, candidates: &[u32]| -> Vec<_> {
            let gains = candidates.iter().map(|&k| (k, gain(state, k, scratch)));
            gains.filter(|&(_, gain)| gain > threshold).collect()
        };
        let work = candidates.len() * (1 + state.graph.rows.columns.len() / state.choices.len());
        if work < (1 << 14) + state.choices.len() / 4 {
            price(&mut self.scratch, candidates)
        } else {
            let shares =
                candidates.par_chunks(candidates.len().div_ceil(2 * rayon::current_num_threads()));
            shares.flat_map_iter(|share| price(&mut Scratch::default(), share)).collect()
        }
    }

    /// The candidates whose price the moves since the last round may have raised.
    pub fn disturbed(&mut self) -> Vec<u32> {
        let State { graph, choices, .. } = &self.state;
        let mut is_disturbed = vec![false; choices.len() + 1];
        self.changed.sort_unstable();
        self.changed.dedup();
        for &i in &self.changed {
            let choices = choices[i as usize];
            is_disturbed[i as usize] = true;
            is_disturbed[choices.first_exemplar as usize] = true;
            graph
                .rows
                .entries(i as usize)
                .for_each(|(k, gain)| is_disturbed[k as usize] |= gain > choices.second);
        }
        (0..choices.len() as u32).filter(|&k| is_disturbed[k as usize]).collect()
    }

    /// Makes the best move that changes `k` if it gains more than `threshold`, and says what it gains.
    fn try_move(&mut self, k: u32, threshold: f64) -> f64 {
        if let Goal::Count(_) = self.state.goal {
            return self.try_swap(k, threshold);
        } else if self.state.is_exemplar[k as usize] {
            let gain = -self.state.losses[k as usize];
            if gain > threshold {
                self.flip(k);
            }
            return gain;
        }
        let price = self.state.price(k, &mut self.scratch);
        if price.at_most() <= threshold {
            return price.at_most();
        }
        let mark = self.changed.len();
        let mut flips = vec![k];
        let mut gain = price.add;
        self.flip(k);
        if let Some(rival) = price.rival.filter(|_| price.drop > 0.0) {
            gain += price.drop;
            flips.push(rival);
            self.flip(rival);
        }
        if price.further > 0.0 {
            for place in 0..self.scratch.rivals.len() {
                let rival = self.scratch.rivals[place];
                if self.state.is_exemplar[rival as usize] && self.state.losses[rival as usize] < 0.0
                {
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
        gain
    }

    fn try_swap(&mut self, k: u32, threshold: f64) -> f64 {
        if self.state.is_exemplar[k as usize] {
            return 0.0;
        }
        let price = self.state.price(k, &mut self.scratch);
        if let Some(rival) = price.rival.filter(|_| price.add + price.drop > threshold) {
            self.flip(k);
            self.flip(rival);
        }
        price.add + price.drop
    }

    pub fn flip(&mut self, k: u32) {
        self.state.flip(k, |i| self.changed.push(i));
    }
}

/// At most what the best move that changes `k` gains.
#[inline]
fn best_gain(state: &State<'_>, k: u32, scratch: &mut Scratch) -> f64 {
    match (state.goal, state.is_exemplar[k as usize]) {
        (Goal::Level(_), true) => -state.losses[k as usize],
        (Goal::Level(_), false) => state.price(k, scratch).at_most(),
        (Goal::Count(_), true) => 0.0,
        (Goal::Count(_), false) => {
            let price = state.price(k, scratch);
            price.add + price.drop
        }
    }
}
