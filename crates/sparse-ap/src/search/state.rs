//! A set of exemplars, with the bookkeeping that prices a move from one column of the graph.
//!
//! The prices are those of Resende and Werneck's swap search for facility location (2007). So that
//! an exemplar always takes itself, it gains its row's peak from itself and costs as much.

use rayon::prelude::*;

use super::solution::Solution;
use super::{Goal, Graph, solution};

/// A point's two best exemplars. Standing alone is always on offer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices {
    pub first: f64,
    pub second: f64,
    pub first_exemplar: u32,
    pub second_exemplar: u32,
}

impl Choices {
    /// The exemplar of a point that stands alone is one past the last point, which keeps it an index.
    fn none(points: usize, alone: f64) -> Self {
        Self {
            first: alone,
            second: alone,
            first_exemplar: points as u32,
            second_exemplar: points as u32,
        }
    }

    #[inline]
    fn offer(&mut self, exemplar: u32, gain: f64) {
        if gain > self.first {
            self.lead(exemplar, gain);
        } else if gain > self.second {
            (self.second, self.second_exemplar) = (gain, exemplar);
        }
    }

    #[inline]
    fn lead(&mut self, exemplar: u32, gain: f64) {
        (self.second, self.second_exemplar) = (self.first, self.first_exemplar);
        (self.first, self.first_exemplar) = (gain, exemplar);
    }
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub graph: &'a Graph<'a>,
    pub goal: Goal,
    pub is_exemplar: Vec<bool>,
    pub choices: Vec<Choices>,
    /// For each exemplar, what dropping it would cost.
    pub losses: Vec<f64>,
}

/// Making `candidate` an exemplar, alone or in place of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Price {
    pub add: f64,
    /// The best exemplar to drop along with it, among those that would lose members to it.
    pub rival: Option<u32>,
    /// What dropping the rival afterwards gains.
    pub drop: f64,
    /// What dropping further rivals would gain, if they did not depend on each other.
    pub further: f64,
}

impl Price {
    pub fn at_most(self) -> f64 {
        self.add + self.drop.max(0.0) + self.further
    }
}

/// Reused between calls of [`State::price`].
#[derive(Default)]
pub(super) struct Scratch {
    /// By exemplar, how much cheaper the candidate makes it to drop. All zero between calls.
    reliefs: Vec<f64>,
    pub rivals: Vec<(u32, f64)>,
}

impl<'a> State<'a> {
    pub fn new(graph: &'a Graph<'a>, goal: Goal, is_exemplar: Vec<bool>) -> Self {
        let points = is_exemplar.len();
        let mut state =
            Self { graph, goal, is_exemplar, choices: Vec::new(), losses: vec![0.0; points + 1] };
        state.choices = graph.rows.par_rows().map(|i| state.choose(i)).collect();
        for (i, choices) in state.choices.iter().enumerate() {
            state.losses[choices.first_exemplar as usize] += choices.first - choices.second;
            if state.is_exemplar[i] {
                state.losses[i] -= state.own_gain(i) - goal.of_leading();
            }
        }
        state
    }

    /// Becomes `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.is_exemplar.copy_from_slice(&other.is_exemplar);
        self.choices.copy_from_slice(&other.choices);
        self.losses.copy_from_slice(&other.losses);
    }

    pub fn solution(&self) -> Solution {
        let points = self.choices.len() as u32;
        let choice = |(i, choices): (u32, &Choices)| match choices.first_exemplar {
            k if k == points => (solution::ALONE, choices.first),
            k if k == i => (k, self.goal.of_leading()),
            k => (k, choices.first),
        };
        let (exemplars, gains) = (0..).zip(&self.choices).map(choice).unzip();
        Solution { exemplars, gains }
    }

    /// Enough that an exemplar prefers itself to any other choice.
    #[inline]
    fn own_gain(&self, k: usize) -> f64 {
        self.graph.peaks[k].max(self.goal.of_leading())
    }

    pub fn is_alone(&self, i: usize) -> bool {
        self.choices[i].first_exemplar as usize == self.choices.len()
    }

    #[inline]
    fn choose(&self, i: usize) -> Choices {
        let mut choices = Choices::none(self.is_exemplar.len(), self.goal.of_standing_alone());
        let (columns, gains) = self.graph.rows.row(i);
        for (columns, gains) in columns.chunks(64).zip(gains.chunks(64)) {
            // Few neighbours are exemplars, and a mask finds them without a branch for each.
            let mark = |mask, &k: &u32| mask << 1 | u64::from(self.is_exemplar[k as usize]);
            let mut mask: u64 = columns.iter().rev().fold(0, mark);
            while mask != 0 {
                let place = mask.trailing_zeros() as usize;
                choices.offer(columns[place], gains[place]);
                mask &= mask - 1;
            }
        }
        if self.is_exemplar[i] {
            choices.lead(i as u32, self.own_gain(i));
        }
        choices
    }

    #[inline]
    pub fn price(&self, candidate: u32, scratch: &mut Scratch) -> Price {
        let Scratch { reliefs, rivals } = scratch;
        let column = self.graph.columns.view().entries(candidate as usize);
        reliefs.resize(self.losses.len(), 0.0);
        rivals.resize(column.len() + 1, (0, 0.0));
        let own = self.choices[candidate as usize];
        rivals[0] = (own.first_exemplar, own.first - own.second);
        let (mut add, mut len) =
            (self.goal.of_leading() - own.first, usize::from(own.first > own.second));
        for (i, gain) in column {
            let choices = &self.choices[i as usize];
            let matched = if gain < choices.first { gain } else { choices.first };
            add += gain - matched;
            rivals[len] = (choices.first_exemplar, matched - choices.second);
            len += usize::from(matched > choices.second);
        }
        rivals.truncate(len);
        rivals.iter().for_each(|&(rival, relief)| reliefs[rival as usize] += relief);
        let (mut best, mut drop, mut all) = (u32::MAX, f64::NEG_INFINITY, 0.0);
        for &(rival, _) in &*rivals {
            // A rival's later entries find its relief taken, and so never look better than its first.
            let relief = std::mem::take(&mut reliefs[rival as usize]);
            let gain = relief - self.losses[rival as usize];
            all += if gain > 0.0 && relief > 0.0 { gain } else { 0.0 };
            best = std::hint::select_unpredictable(gain > drop, rival, best);
            drop = if gain > drop { gain } else { drop };
        }
        Price { add, rival: (len > 0).then_some(best), drop, further: all - drop.max(0.0) }
    }

    /// What adding or dropping `k` alone gains.
    pub fn flip_gain(&self, k: u32, scratch: &mut Scratch) -> f64 {
        if self.is_exemplar[k as usize] {
            -self.losses[k as usize]
        } else {
            self.price(k, scratch).add
        }
    }

    /// Whether dropping the exemplar `k` would leave a point without any.
    pub fn is_irreplaceable(&self, k: u32) -> bool {
        let members = self.graph.columns.view().row(k as usize).0.iter().chain([&k]);
        let mut choices = members.map(|&i| &self.choices[i as usize]);
        choices.any(|choices| {
            choices.first_exemplar == k && choices.second_exemplar as usize == self.choices.len()
        })
    }

    /// Adds or drops an exemplar, and tells `changed` about each point whose choices change.
    pub fn flip(&mut self, k: u32, mut changed: impl FnMut(u32)) {
        let graph = self.graph;
        let peak = self.own_gain(k as usize);
        self.is_exemplar[k as usize] ^= true;
        let is_added = self.is_exemplar[k as usize];
        for (i, gain) in graph.columns.view().entries(k as usize).chain([(k, peak)]) {
            let old = self.choices[i as usize];
            let mut new = old;
            if !is_added && (old.first_exemplar == k || old.second_exemplar == k) {
                new = self.choose(i as usize);
            } else if is_added && i == k {
                new.lead(k, peak);
            } else if is_added && gain > old.second {
                new.offer(k, gain);
            } else {
                continue;
            }
            self.losses[old.first_exemplar as usize] -= old.first - old.second;
            self.losses[new.first_exemplar as usize] += new.first - new.second;
            self.choices[i as usize] = new;
            changed(i);
        }
        self.losses[k as usize] =
            if is_added { self.losses[k as usize] - (peak - self.goal.of_leading()) } else { 0.0 };
    }
}
