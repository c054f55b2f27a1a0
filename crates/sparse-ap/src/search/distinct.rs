//! Exemplars of which no two have an edge between them, in either direction.
//!
//! A move adds a candidate, drops the exemplars that it conflicts with, and greedily covers the points
//! which that left alone. Such moves wander over sets of equal size until a smaller one comes up.
//! Where edges run one way, a point may be unable both to join and to open. Its weight then rises until
//! the others make way, as in row weighting.

use crate::noise::draw;
use crate::quantile::key_of;
use crate::search::solution::{Reliefs, Solution};
use crate::search::tile::Tile;

/// What a point without an exemplar costs, in opening costs. No saving of exemplars is worth one.
const PENALTY: f64 = 100.0;
/// What such a point costs at first while the start is mended.
const FIRST_WEIGHT: f64 = 0.4;
/// The share of its weight, or of the penalty if that is less, by which it rises while the point stays so.
const RISE: f64 = 0.3;
/// The last sweeps take only moves that gain, and end as soon as there are none.
const MOST_SWEEPS: usize = 4;
/// A move for every point may visit the edges this often. Hubs that share their leaves would take far more.
const VISITS_PER_SWEEP: usize = 32;
/// An exemplar is a hub to a candidate if it alone serves this many times the points that one could.
const HUB: f64 = 1.5;

pub(super) struct Independent<'a> {
    pub state: Solution<'a>,
    /// Whether each point is free of conflicts outside the tile.
    may_open: Vec<bool>,
    /// What the last move flipped.
    flips: Vec<u32>,
    /// The points that the last move left without an exemplar.
    alone: Vec<u32>,
    /// Marks the points that a move would uncover. All false between two moves.
    is_needy: Vec<bool>,
    reliefs: Reliefs,
}

impl<'a> Independent<'a> {
    /// The exemplars must have no conflict.
    pub fn new(tile: &'a Tile, is_exemplar: Vec<bool>, may_open: Vec<bool>) -> Self {
        let state = Self::weighted(tile, is_exemplar);
        let (flips, alone, is_needy) = (Vec::new(), Vec::new(), vec![false; tile.points()]);
        Self { reliefs: state.reliefs(), state, may_open, flips, alone, is_needy }
    }

    fn weighted(tile: &'a Tile, is_exemplar: Vec<bool>) -> Solution<'a> {
        let weight =
            |i: usize| tile.fallbacks[i] * if tile.stands_alone(i) { PENALTY } else { 1.0 };
        Solution::with_fallbacks(tile, is_exemplar, (0..tile.points()).map(weight).collect())
    }

    /// Adds those of the `preferred` points that fit, and then whichever covers most.
    pub fn fill(&mut self, preferred: &[u32]) {
        for &k in preferred {
            if self.is_free(k) {
                self.state.flip(k);
            }
        }
        let mut queue = self.state.queue_of(|k| self.is_free(k));
        while let Some((k, _)) = self.state.best_of(&mut queue, |k| self.is_free(k)) {
            self.state.flip(k);
            self.state.touched.clear();
        }
    }

    /// Makes way for the points that are left out. Their weights start low, so that cheap ways come first.
    pub fn mend(&mut self) {
        let (tile, state) = (self.state.tile, &mut self.state);
        for i in 0..tile.points() {
            if state.is_alone(i) {
                state.fallbacks[i] = FIRST_WEIGHT * tile.opening_costs[i];
                state.refresh(i);
            }
        }
        self.wander(1, true, 0);
        self.state = Self::weighted(tile, std::mem::take(&mut self.state.is_exemplar));
    }

    /// Tries up to `moves` per point: at the points that are left out, and unless it `stops` there, anywhere.
    fn wander(&mut self, moves: usize, stops: bool, seed: u64) {
        let (tile, points) = (self.state.tile, self.may_open.len());
        let mut keys = 0..;
        let mut draw = |count: usize| draw(seed, keys.next().unwrap_or_default(), count);
        let mut orphans: Vec<_> =
            (0..points as u32).filter(|&i| self.state.is_alone(i as usize)).collect();
        let most_visits = moves.saturating_mul(VISITS_PER_SWEEP * tile.edges());
        self.state.visits = 0;
        for _ in (0..moves * points).take_while(|_| !tile.cancel.is_requested()) {
            if self.state.visits > most_visits || stops && orphans.is_empty() {
                break;
            }
            let mut k = draw(points) as u32;
            if !orphans.is_empty() {
                let place = draw(orphans.len());
                let orphan = orphans[place] as usize;
                if self.state.is_alone(orphan) {
                    let weight = &mut self.state.fallbacks[orphan];
                    *weight += RISE * weight.min(PENALTY * tile.opening_costs[orphan]);
                    self.state.refresh(orphan);
                    let row = tile.rows.row(orphan).0;
                    k = row[draw(row.len())];
                } else {
                    orphans.swap_remove(place);
                }
            }
            if self.try_move(k, -0.5 * tile.opening_costs[k as usize], !orphans.is_empty()) {
                orphans.extend(&self.alone);
            }
        }
    }

    /// Tries `moves` per point, and then descends.
    pub fn improve(&mut self, moves: usize, seed: u64) {
        self.wander(moves, false, seed);
        let (points, sweep) = (self.may_open.len(), VISITS_PER_SWEEP * self.state.tile.edges());
        for _ in 0..MOST_SWEEPS.min(moves) {
            self.state.visits = 0;
            let gains = |&k: &u32| {
                self.state.visits < sweep && self.try_move(k, self.state.tolerance(k), false)
            };
            if (0..points as u32).filter(gains).count() == 0 {
                break;
            }
        }
    }

    /// Whether `k` needs an exemplar, and could be one.
    fn is_free(&self, k: u32) -> bool {
        let (state, k) = (&self.state, k as usize);
        state.is_alone(k)
            && self.may_open[k]
            && !state.tile.columns.row(k).0.iter().any(|&i| state.is_exemplar[i as usize])
    }

    /// Makes `k` an exemplar if that gains more than `threshold`, and says whether it did.
    /// Unless the tile `has_orphans` to serve, it gives up as soon as it would need more exemplars.
    fn try_move(&mut self, k: u32, threshold: f64, has_orphans: bool) -> bool {
        let (rows, columns) = (&self.state.tile.rows, &self.state.tile.columns);
        if self.state.is_exemplar[k as usize]
            || !self.may_open[k as usize]
            || self.state.is_cancelled()
        {
            return false;
        }
        let neighbours = rows.row(k as usize).0.iter().chain(columns.row(k as usize).0);
        self.flips.clear();
        self.flips.extend(neighbours.filter(|&&other| self.state.is_exemplar[other as usize]));
        self.flips.sort_unstable();
        self.flips.dedup();
        if !has_orphans && !self.is_promising(k, threshold) {
            return false;
        }
        let (dropped, mut gain) = (self.flips.len(), 0.0);
        self.alone.clear();
        self.state.touched.clear();
        for &other in &self.flips {
            gain += self.state.flip(other);
            // These may have been kept from opening by it.
            self.alone.extend(rows.row(other as usize).0);
        }
        gain += self.flip(k);
        let mut alone = std::mem::take(&mut self.alone);
        alone.extend(&self.state.touched);
        alone.retain(|&i| self.state.is_alone(i as usize));
        alone.sort_unstable();
        alone.dedup();
        while (has_orphans || self.flips.len() < 2 * dropped)
            && !self.state.is_cancelled()
            && let Some(best) = alone
                .iter()
                .copied()
                .filter(|&i| self.is_free(i))
                .max_by_key(|&i| key_of(self.state.flip_gain(i)))
        {
            gain += self.flip(best);
            self.state.visits += alone.len();
            alone.retain(|&i| self.state.is_alone(i as usize));
        }
        self.alone = alone;
        if gain <= threshold {
            self.flips.iter().rev().for_each(|&k| _ = self.state.flip(k));
        }
        gain > threshold
    }

    /// Whether `k` might gain more than `threshold` in place of the exemplars in `flips`.
    fn is_promising(&mut self, k: u32, threshold: f64) -> bool {
        let state = &self.state;
        if let [_] = self.flips[..] {
            let price = state.price(k, &mut self.reliefs);
            return price.add + price.drop > threshold;
        }
        // What takes a hub's place must cover about as many points, or else its leaves would all open.
        let clients = |k: u32| state.tile.columns.span(k as usize).len();
        let sole_clients = |&other: &u32| {
            state.losses[other as usize] / (PENALTY * state.tile.opening_costs[other as usize])
        };
        self.flips.iter().all(|other| sole_clients(other) <= HUB * clients(k) as f64)
            && self.can_be_made_up_for(k)
    }

    /// Whether the points that only one of the `flips` serves, and `k` would not, could cover each other
    /// with no more exemplars than go. Counting that takes a fraction of the time of trying it.
    fn can_be_made_up_for(&mut self, k: u32) -> bool {
        let Self { state, flips, alone, is_needy, .. } = self;
        let clients = |k: u32| state.tile.columns.row(k as usize).0;
        let depends_on = |i: usize, other: u32| {
            let choices = state.choices[i];
            choices.exemplar == other && choices.second >= state.fallbacks[i]
        };
        alone.clear();
        for &other in &*flips {
            alone.extend(clients(other).iter().filter(|&&i| depends_on(i as usize, other)));
            state.visits += clients(other).len();
        }
        alone.retain(|&i| state.tile.stands_alone(i as usize));
        alone.iter().for_each(|&i| is_needy[i as usize] = true);
        clients(k).iter().for_each(|&i| is_needy[i as usize] = false);
        alone.retain(|&i| is_needy[i as usize]);
        alone.iter().for_each(|&i| state.tile.prefetch_column(i));
        let reach = |&i: &u32| clients(i).iter().filter(|&&j| is_needy[j as usize]).count();
        let mut reaches: Vec<_> = alone.iter().map(reach).collect();
        state.visits += alone.iter().map(|&i| clients(i).len()).sum::<usize>();
        alone.iter().for_each(|&i| is_needy[i as usize] = false);
        reaches.sort_unstable();
        reaches.iter().rev().take(flips.len().saturating_sub(1)).sum::<usize>() >= alone.len()
    }

    fn flip(&mut self, k: u32) -> f64 {
        self.flips.push(k);
        self.state.flip(k)
    }
}
