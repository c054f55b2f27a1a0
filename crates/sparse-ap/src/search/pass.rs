//! Improves the tiles of a graph side by side, wave by wave.
//!
//! The tiles depend on the graph, never on the threads. Where processes share the graph, each works
//! on the tiles that it has cut from its own clusters.

use rayon::prelude::*;

use crate::assign::NO_EXEMPLAR;
use crate::costs::Costs;
use crate::error::Error;
use crate::noise::mixed;
use crate::order::Renumbered;
use crate::search::distinct::Independent;
use crate::search::rounds::Rounds;
use crate::search::solution::Solution;
use crate::search::tile::{Goal, OUTSIDE, Tile};
use crate::search::tiling::Tiling;
use crate::search::wave::{Seating, Wave};
use crate::share::Ranks;

/// One visit to every point.
#[derive(Clone, Debug)]
pub struct Pass {
    /// About this many points make a tile.
    pub tile_points: usize,
    /// The candidates take turns in this many batches, which keeps a tile of all points small.
    pub batches: u32,
    pub rounds: Rounds,
    /// In place of rounds: so many moves per point that keep the exemplars free of edges between them.
    pub distinct_moves: Option<usize>,
}

/// What a search works on.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub costs: &'a Costs,
    pub opening_costs: &'a Renumbered<f64>,
    pub goal: Goal,
    /// Exemplars to take the better parts from.
    pub other: Option<&'a Renumbered<bool>>,
    /// The points that may become exemplars, if not all.
    pub candidates: Option<&'a Renumbered<bool>>,
}

/// A tile whose turn it is.
pub(super) struct TileTurn<'a> {
    pub tile: &'a Tile,
    /// The tile's place among those of all processes.
    pub number: u32,
    pub is_exemplar: Vec<bool>,
    pub other: Option<Vec<bool>>,
    pub is_candidate: Vec<bool>,
}

impl Search<'_> {
    /// Improves the exemplars on every tile.
    pub fn run(
        self,
        ranks: &Ranks,
        pass: &Pass,
        is_exemplar: &mut Renumbered<bool>,
        seed: u64,
    ) -> Result<(), Error> {
        for batch in 0..pass.batches {
            let seed = mixed(seed, batch.into());
            let tiling = Tiling::new(ranks, self.costs, pass.tile_points, &mut is_exemplar.0, seed);
            let rounds = Rounds {
                replicas: if tiling.tiles() > 1 { 1 } else { pass.rounds.replicas },
                ..pass.rounds.clone()
            };
            let pass = &Pass { rounds, ..*pass };
            self.on_tiles(ranks, pass, batch, tiling, &mut is_exemplar.0, |task| {
                pass.improve(task, seed)
            })?;
        }
        Ok(())
    }

    /// Takes over the exemplars that `work` comes to on each tile, unless it was cut short.
    pub(super) fn on_tiles(
        self,
        ranks: &Ranks,
        pass: &Pass,
        batch: u32,
        mut tiling: Tiling,
        is_exemplar: &mut [bool],
        work: impl Fn(TileTurn<'_>) -> Solution<'_> + Sync,
    ) -> Result<(), Error> {
        let (share, points, cancel) = (&self.costs.share, self.costs.points(), ranks.cancel());
        for turn in 0..tiling.waves {
            let seating = Seating::new(ranks, self, pass, &tiling, [turn, batch], is_exemplar);
            let wave = Wave::new(ranks, self, seating, is_exemplar)?;
            // Each member's exemplar after the work on one tile, or `NO_EXEMPLAR`.
            let homes = |(place, number): (usize, u32)| {
                let members = wave.members.row(place).0;
                if members.is_empty() || cancel.is_requested() {
                    return Ok(Vec::new());
                }
                let (tile, target) = (&wave.tile(place, cancel)?, wave.targets(place));
                let state = work(TileTurn {
                    tile,
                    number,
                    is_exemplar: wave.flags(place, is_exemplar, 0),
                    other: self.other.map(|other| wave.flags(place, &other.0, 1)),
                    is_candidate: members.iter().map(|&i| target(i) < OUTSIDE).collect(),
                });
                let home = |own: usize| {
                    *members.get(state.choices[own].exemplar as usize).unwrap_or(&tile.outside[own])
                };
                Ok((0..members.len()).map(home).collect())
            };
            let tiles = tiling.own.clone().into_par_iter().enumerate().with_max_len(1);
            let homes: Vec<Vec<_>> = tiles.map(homes).collect::<Result<_, Error>>()?;
            ranks.check_cancel()?;
            let mut settle = |i: u32, home: u32| {
                // A point that has joined an exemplar of the next wave must go with it there.
                if (home as usize) < points
                    && tiling.wave(home as usize) > turn
                    && !self.costs.is_fixed(home as usize)
                {
                    tiling.tile_of[i as usize] = tiling.tile_of[home as usize];
                }
                is_exemplar[i as usize] =
                    home == i || home == NO_EXEMPLAR && pass.distinct_moves.is_none();
            };
            let mut of_guests = vec![NO_EXEMPLAR; wave.guests.all.len()];
            for (&i, home) in wave.members.columns.iter().zip(homes.into_iter().flatten()) {
                match (i as usize).checked_sub(points) {
                    None => settle(i, home),
                    Some(guest) => of_guests[guest] = home,
                }
            }
            let returned = wave.guests.dismiss(ranks, points as u32, &of_guests);
            returned.into_iter().for_each(|(i, home)| settle(i, home));
            share.complete(ranks, is_exemplar);
            share.complete(ranks, &mut tiling.tile_of);
        }
        Ok(())
    }
}

impl Pass {
    fn improve<'a>(&self, task: TileTurn<'a>, seed: u64) -> Solution<'a> {
        let TileTurn { tile, number, is_exemplar, other, is_candidate } = task;
        let seed = mixed(seed, number.into());
        if let Some(moves) = self.distinct_moves {
            let mut search = Independent::new(tile, is_exemplar, is_candidate);
            search.improve(moves, seed);
            return search.state;
        }
        let mut state = Solution::new(tile, is_exemplar);
        self.rounds.improve(&mut state, other.map(|other| Solution::new(tile, other)), seed);
        state
    }
}
