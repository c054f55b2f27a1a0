//! A tile's exemplars, with the bookkeeping that prices a move from one column.
//!
//! The prices are those of Resende and Werneck's swap search for facility location (2007).

use std::hint::select_unpredictable;

use rayon::prelude::*;

use crate::memory::prefetch;
use crate::search::tile::{Goal, Tile};

/// The places of a row that a mask covers. Its last bit stands for all later ones, and is always set.
const MASKED: u32 = u64::BITS - 1;
/// The cache misses that may overlap.
const BATCH: usize = 16;

/// What a point's two cheapest choices cost. Its fallback is always on offer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choices {
    pub first: f64,
    pub second: f64,
    /// One past the last point for the fallback, which keeps it an index.
    pub exemplar: u32,
}

#[derive(Clone)]
pub(super) struct Solution<'a> {
    pub tile: &'a Tile,
    /// The tile's goal, unless the count is held for a while.
    pub goal: Goal,
    pub is_exemplar: Vec<bool>,
    /// The tile's fallbacks, unless row weighting has changed them.
    pub fallbacks: Vec<f64>,
    pub choices: Vec<Choices>,
    /// For each row, which of its first places hold exemplars.
    masks: Vec<u64>,
    /// The same for the later places, with a bit for each entry of the tile. A hub finds its next exemplar here.
    later_masks: Vec<u64>,
    /// For each exemplar, what dropping it would cost.
    pub losses: Vec<f64>,
    /// The points whose choices may have changed since this was last cleared.
    pub touched: Vec<u32>,
    /// The entries that moves have visited, which is the measure of work.
    pub visits: usize,
}

/// Making a candidate an exemplar, alone or in place of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct MoveGains {
    /// What adding it gains.
    pub add: f64,
    /// The best exemplar to drop along with it, among those that serve its column.
    pub rival: u32,
    /// What dropping the rival afterwards gains: minus infinity if there is none.
    pub drop: f64,
    /// What dropping all rivals worth it would gain, if they did not depend on each other.
    pub all_drops: f64,
}

/// By exemplar, how much cheaper a candidate makes it to drop. All zero between two prices.
pub(super) type Reliefs = Vec<f64>;

#[inline(always)]
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Notes that the point at this `place` of row `i` has become an exemplar, or has ceased to be one.
#[inline(always)]
fn toggle(tile: &Tile, masks: &mut [u64], later_masks: &mut [u64], i: usize, place: u32) {
    if place < MASKED {
        masks[i] ^= 1 << place;
    } else {
        let entry = tile.rows.offsets[i] + place as usize;
        later_masks[entry / 64] ^= 1 << (entry % 64);
    }
}

impl<'a> Solution<'a> {
    pub fn new(tile: &'a Tile, is_exemplar: Vec<bool>) -> Self {
        Self::with_fallbacks(tile, is_exemplar, tile.fallbacks.clone())
    }

    pub fn with_fallbacks(tile: &'a Tile, is_exemplar: Vec<bool>, fallbacks: Vec<f64>) -> Self {
        let points = tile.points();
        let mask = |i: usize| {
            let first = tile.rows.row(i).0.iter().take(MASKED as usize).enumerate();
            first.fold(1 << MASKED, |mask, (place, &k)| {
                mask | u64::from(is_exemplar[k as usize]) << place
            })
        };
        let mut masks: Vec<_> = tile.rows.par_rows().map(mask).collect();
        let mut later_masks = vec![0; tile.edges() / 64 + 1];
        for i in (0..points).filter(|&i| tile.rows.span(i).len() > MASKED as usize) {
            let later = (0..).zip(tile.rows.row(i).0).skip(MASKED as usize);
            for (place, _) in later.filter(|&(_, &k)| is_exemplar[k as usize]) {
                toggle(tile, &mut masks, &mut later_masks, i, place);
            }
        }
        let unbooked = Self {
            tile,
            goal: tile.goal,
            is_exemplar,
            fallbacks: Vec::new(),
            choices: Vec::new(),
            masks,
            later_masks,
            losses: Vec::with_capacity(points + 1),
            touched: Vec::new(),
            visits: 0,
        };
        unbooked.rebooked(fallbacks)
    }

    /// The same exemplars, with all else worked out afresh for these `fallbacks`.
    pub fn rebooked(self, fallbacks: Vec<f64>) -> Self {
        let mut state = Self { fallbacks, touched: Vec::new(), visits: 0, ..self };
        let (tile, mut choices) = (state.tile, std::mem::take(&mut state.choices));
        tile.rows.par_rows().map(|i| state.choose(i)).collect_into_vec(&mut choices);
        let loss = |(&is, cost): (&bool, &f64)| if is { -cost } else { 0.0 };
        state.losses.clear();
        state.losses.extend(state.is_exemplar.iter().zip(&tile.opening_costs).map(loss));
        // The fallback cannot be dropped.
        state.losses.push(f64::INFINITY);
        for choices in &choices {
            state.losses[choices.exemplar as usize] += choices.second - choices.first;
        }
        Self { choices, ..state }
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.tile.cancel.is_requested()
    }

    pub fn reliefs(&self) -> Reliefs {
        vec![0.0; self.losses.len()]
    }

    pub fn exemplars(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.is_exemplar).filter(|&(_, &is)| is).map(|(k, _)| k)
    }

    /// What point `i` pays, as a client and as an exemplar.
    #[inline]
    pub fn cost(&self, i: usize) -> f64 {
        if self.is_exemplar[i] { self.tile.opening_costs[i] } else { self.choices[i].first }
    }

    pub fn total(&self) -> f64 {
        (0..self.choices.len()).map(|i| self.cost(i)).sum()
    }

    /// Whether no exemplar serves `i`, inside the tile or outside.
    #[inline]
    pub fn is_alone(&self, i: usize) -> bool {
        self.choices[i].exemplar as usize == self.choices.len() && self.tile.stands_alone(i)
    }

    #[inline(always)]
    fn choose(&self, i: usize) -> Choices {
        let columns = self.tile.rows.row(i).0;
        let mask = self.masks[i];
        let mut places = [mask, mask & (mask - 1)].map(|mask| mask.trailing_zeros() as usize);
        if columns.len() > MASKED as usize && places[1] >= MASKED as usize {
            places = self.later_places(i, places[0]);
        }
        // An entry that is always in cache stands in for those that are not needed.
        let (rows, start) = (&self.tile.rows, self.tile.rows.offsets[i]);
        let entries = places.map(|place| {
            (place < columns.len(), select_unpredictable(place < columns.len(), start + place, 0))
        });
        let [first, second] = entries.map(|(is_open, entry)| {
            select_unpredictable(is_open, f64::from(rows.values[entry]), self.fallbacks[i])
        });
        let exemplar =
            select_unpredictable(entries[0].0, rows.columns[entries[0].1], self.masks.len() as u32);
        Choices { first, second, exemplar }
    }

    /// The places of a long row's first two exemplars, given the first bit of its mask.
    #[cold]
    fn later_places(&self, i: usize, first: usize) -> [usize; 2] {
        let span = self.tile.rows.span(i);
        let next = |place: usize| {
            let entry = (span.start + place).min(span.end);
            let (mut word, mut bits) =
                (entry / 64, self.later_masks[entry / 64] & u64::MAX << (entry % 64));
            while bits == 0 && word < span.end / 64 {
                word += 1;
                bits = self.later_masks[word];
            }
            (64 * word + bits.trailing_zeros() as usize).min(span.end) - span.start
        };
        let first = if first < MASKED as usize { first } else { next(first) };
        [first, next(first + 1)]
    }

    /// Brings a point's choices up to date, and says by how much its cost has risen.
    #[inline(always)]
    pub fn refresh(&mut self, i: usize) -> f64 {
        self.book(i, self.choose(i))
    }

    #[inline(always)]
    fn book(&mut self, i: usize, new: Choices) -> f64 {
        let old = std::mem::replace(&mut self.choices[i], new);
        self.losses[old.exemplar as usize] -= old.second - old.first;
        self.losses[new.exemplar as usize] += new.second - new.first;
        new.first - old.first
    }

    /// Adds or drops an exemplar, and says what that gained.
    pub fn flip(&mut self, k: u32) -> f64 {
        let (tile, k) = (self.tile, k as usize);
        self.is_exemplar[k] ^= true;
        let (start, column) = (self.touched.len(), tile.columns.entries(k));
        self.touched.resize(start + column.len(), 0);
        // Writing every client, and moving on only for some, spares a branch that cannot be predicted.
        let mut end = start;
        for (i, link) in column {
            toggle(tile, &mut self.masks, &mut self.later_masks, i as usize, link.place);
            self.touched[end] = i;
            end += usize::from(f64::from(link.cost) <= self.choices[i as usize].second);
        }
        self.touched.truncate(end);
        self.visits += tile.columns.span(k).len();
        let mut rise =
            if self.is_exemplar[k] { tile.opening_costs[k] } else { -tile.opening_costs[k] };
        if self.is_exemplar[k] {
            self.losses[k] = -tile.opening_costs[k];
        }
        // Looking up all choices before booking any lets their cache misses overlap.
        for first in (start..end).step_by(BATCH) {
            let (places, mut batch) = (first..end.min(first + BATCH), [self.choices[0]; BATCH]);
            places
                .clone()
                .zip(&mut batch)
                .for_each(|(place, new)| *new = self.choose(self.touched[place] as usize));
            for (place, &new) in places.zip(&batch) {
                let i = self.touched[place] as usize;
                // A hub may have had to read far for its next exemplar.
                self.visits += 1 + tile.rows.span(i).len() / MASKED as usize;
                rise += self.book(i, new);
            }
        }
        -rise
    }

    #[inline]
    pub fn price(&self, candidate: u32, reliefs: &mut [f64]) -> MoveGains {
        let (clients, links) = self.tile.columns.row(candidate as usize);
        let (all_choices, reliefs) = (&self.choices[..], &mut reliefs[..self.losses.len()]);
        let mut add = -self.tile.opening_costs[candidate as usize];
        // The next columns are mostly priced next, and a large tile's choices are not in cache.
        let all = &self.tile.columns;
        let start =
            (all.offsets[candidate as usize] + BATCH).min(all.columns.len() - clients.len());
        for ((&i, link), &later) in clients.iter().zip(links).zip(&all.columns[start..]) {
            prefetch(all_choices.as_ptr().wrapping_add(later as usize));
            let (choices, cost) = (&all_choices[i as usize], f64::from(link.cost));
            let kept = max(choices.first, cost);
            add += kept - cost;
            reliefs[choices.exemplar as usize] += max(choices.second, kept) - kept;
        }
        let (mut rival, mut drop, mut all_drops) = (0, f64::NEG_INFINITY, 0.0);
        for &i in clients {
            let exemplar = all_choices[i as usize].exemplar;
            let gain =
                std::mem::take(&mut reliefs[exemplar as usize]) - self.losses[exemplar as usize];
            all_drops += max(gain, 0.0);
            rival = select_unpredictable(gain > drop, exemplar, rival);
            drop = max(gain, drop);
        }
        MoveGains { add, rival, drop, all_drops }
    }

    /// What adding or dropping `k` alone gains.
    pub fn flip_gain(&self, k: u32) -> f64 {
        if self.is_exemplar[k as usize] {
            return -self.losses[k as usize];
        }
        let savings = self
            .tile
            .columns
            .entries(k as usize)
            .map(|(i, link)| max(self.choices[i as usize].first - f64::from(link.cost), 0.0));
        savings.sum::<f64>() - self.tile.opening_costs[k as usize]
    }

    /// Whether the bookkeeping is what a plain scan of every row gives.
    pub fn is_consistent(&self) -> bool {
        let (tile, nobody) = (self.tile, self.tile.points() as u32);
        let mut losses: Vec<_> =
            tile.opening_costs.iter().map(|opening_cost| -opening_cost).chain([0.0]).collect();
        let are_choices_right = (0..tile.points()).all(|i| {
            let open = tile.rows.entries(i).filter(|&(k, _)| self.is_exemplar[k as usize]);
            let mut offers = open.map(|(k, cost)| (k, f64::from(cost)));
            let [(exemplar, first), (_, second)] =
                [(); 2].map(|()| offers.next().unwrap_or((nobody, self.fallbacks[i])));
            losses[exemplar as usize] += second - first;
            self.choices[i] == Choices { first, second, exemplar }
        });
        let rounding = 1e-9
            * self
                .fallbacks
                .iter()
                .chain(&tile.opening_costs)
                .fold(1.0, |most, cost| cost.abs().max(most));
        let is_right =
            |k: usize| (losses[k] - self.losses[k]).abs() <= rounding + 1e-9 * losses[k].abs();
        are_choices_right && self.exemplars().all(|k| is_right(k as usize))
    }
}
