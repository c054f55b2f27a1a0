//! A set of exemplars, with the bookkeeping that prices a move from one column of the graph.
//!
//! The prices are those of Resende and Werneck's swap search for facility location (2007). So that
//! an exemplar always takes itself, it gains its row's peak from itself and costs as much.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::solution::Solution;
use super::{Adjacency, Goal, solution};

/// A point's two best exemplars. Standing alone is always on offer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices {
    pub first: f64,
    pub second: f64,
    pub first_exemplar: u32,
    pub second_exemplar: u32,
}

/// A point's best exemplars as gain and exemplar, best first.
///
/// The third spares a second look at the row when one of the others is dropped. Its gain is NaN
/// while it is not known.
#[derive(Clone, Copy)]
struct TopThree([(f64, u32); 3]);

impl TopThree {
    #[inline]
    fn of(choices: Choices, third: (f64, u32)) -> Self {
        Self([
            (choices.first, choices.first_exemplar),
            (choices.second, choices.second_exemplar),
            third,
        ])
    }

    #[inline]
    fn split(self) -> (Choices, (f64, u32)) {
        let [(first, first_exemplar), (second, second_exemplar), third] = self.0;
        (Choices { first, second, first_exemplar, second_exemplar }, third)
    }

    #[inline]
    fn offer(&mut self, new: (f64, u32)) {
        let [first, second, third] = self.0;
        if new.0 > first.0 {
            self.lead(new);
        } else if new.0 > second.0 {
            self.0 = [first, new, second];
        } else if new.0 > third.0 {
            self.0[2] = new;
        }
    }

    #[inline]
    fn lead(&mut self, new: (f64, u32)) {
        self.0 = [new, self.0[0], self.0[1]];
    }
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub graph: &'a Adjacency<'a>,
    pub goal: Goal,
    pub is_exemplar: Vec<bool>,
    pub choices: Vec<Choices>,
    thirds: Vec<(f64, u32)>,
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

    /// The exemplars that would lose something to the last candidate.
    pub rivals: Vec<u32>,
}

impl<'a> State<'a> {
    pub fn new(graph: &'a Adjacency<'a>, goal: Goal, is_exemplar: Vec<bool>) -> Self {
        let points = is_exemplar.len();
        let mut state = Self {
            graph,
            goal,
            is_exemplar,
            choices: Vec::new(),
            thirds: Vec::new(),
            losses: vec![0.0; points + 1],
        };
        (state.choices, state.thirds) =
            graph.rows.par_rows().map(|i| state.choose(i).split()).unzip();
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
        self.thirds.copy_from_slice(&other.thirds);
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

    /// Standing alone, under a number one past the last point, which keeps it an index.
    fn nobody(&self) -> (f64, u32) {
        (self.goal.of_standing_alone(), self.is_exemplar.len() as u32)
    }

    #[inline]
    fn choose(&self, i: usize) -> TopThree {
        let mut choices = TopThree([self.nobody(); 3]);
        let (columns, gains) = self.graph.rows.row(i);
        for (columns, gains) in columns.chunks(64).zip(gains.chunks(64)) {
            // Few neighbours are exemplars, and a mask finds them without a branch for each.
            let mark = |mask, &k: &u32| mask << 1 | u64::from(self.is_exemplar[k as usize]);
            let mut mask: u64 = columns.iter().rev().fold(0, mark);
            while mask != 0 {
                let place = mask.trailing_zeros() as usize;
                choices.offer((gains[place], columns[place]));
                mask &= mask - 1;
            }
        }
        if self.is_exemplar[i] {
            choices.lead((self.own_gain(i), i as u32));
        }
        choices
    }

    #[inline]
    pub fn price(&self, candidate: u32, scratch: &mut Scratch) -> Price {
        let Scratch { reliefs, rivals } = scratch;
        reliefs.resize(self.losses.len(), 0.0);
        rivals.clear();
        let mut relieve = |rival: u32, relief: f64| {
            if reliefs[rival as usize] == 0.0 {
                rivals.push(rival);
            }
            reliefs[rival as usize] += relief;
        };
        let own = self.choices[candidate as usize];
        let (mut add, mut own_relief) =
            (self.goal.of_leading() - own.first, own.first - own.second);
        let (members, gains) = self.graph.columns.view().row(candidate as usize);
        let matched =
            |gain: f64, choices: &Choices| if gain < choices.first { gain } else { choices.first };
        // The compiler would turn a plain 0 or 1 into a branch, which mispredicts half the time.
        let weights = std::hint::black_box([0.0, 1.0]);
        // Most of the relief goes to the candidate's own exemplar, and stays in a register. The
        // rest is only marked, so that this loop has neither a branch nor a store.
        for (members, gains) in members.chunks(64).zip(gains.chunks(64)) {
            let mut others = 0u64;
            for (&i, &gain) in members.iter().zip(gains).rev() {
                let choices = &self.choices[i as usize];
                let relief = matched(gain, choices) - choices.second;
                let relief = if relief > 0.0 { relief } else { 0.0 };
                let to_own =
                    relief * weights[usize::from(choices.first_exemplar == own.first_exemplar)];
                add += gain - matched(gain, choices);
                own_relief += to_own;
                others = others << 1 | u64::from(relief > to_own);
            }
            while others != 0 {
                let place = others.trailing_zeros() as usize;
                let choices = &self.choices[members[place] as usize];
                relieve(choices.first_exemplar, matched(gains[place], choices) - choices.second);
                others &= others - 1;
            }
        }
        if own_relief > 0.0 {
            relieve(own.first_exemplar, own_relief);
        }
        let (mut best, mut drop, mut all) = (u32::MAX, f64::NEG_INFINITY, 0.0);
        for &rival in &*rivals {
            let gain = std::mem::take(&mut reliefs[rival as usize]) - self.losses[rival as usize];
            all += if gain > 0.0 { gain } else { 0.0 };
            best = select_unpredictable(gain > drop, rival, best);
            drop = if gain > drop { gain } else { drop };
        }
        Price { add, rival: (best != u32::MAX).then_some(best), drop, further: all - drop.max(0.0) }
    }

    /// What adding or dropping `k` alone gains.
    pub fn flip_gain(&self, k: u32) -> f64 {
        if self.is_exemplar[k as usize] {
            return -self.losses[k as usize];
        }
        let excesses = self
            .graph
            .columns
            .view()
            .entries(k as usize)
            .map(|(i, gain)| gain - self.choices[i as usize].first);
        let joining: f64 = excesses.map(|excess| if excess > 0.0 { excess } else { 0.0 }).sum();
        joining + self.goal.of_leading() - self.choices[k as usize].first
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
            let mut top = TopThree::of(old, self.thirds[i as usize]);
            let [first, second, third] = top.0;
            // Below standing alone, there is only standing alone.
            let after = if third.1 == self.nobody().1 && !third.0.is_nan() {
                third
            } else {
                (f64::NAN, third.1)
            };
            if is_added && i == k {
                top.lead((peak, k));
            } else if is_added {
                top.offer((gain, k));
            } else if first.1 != k && second.1 != k {
                top.0[2] = if third.1 == k { after } else { third };
            } else if third.0.is_nan() {
                top = self.choose(i as usize);
            } else {
                top.0 = [if first.1 == k { second } else { first }, third, after];
            }
            let new;
            (new, self.thirds[i as usize]) = top.split();
            if (new.first_exemplar, new.second_exemplar) == (first.1, second.1) {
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
