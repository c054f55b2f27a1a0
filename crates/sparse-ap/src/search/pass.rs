//! Improves the tiles of a graph side by side.
//!
//! A tile holds the points that its exemplars serve, so nothing outside can lose by what it does. Its
//! points may also count on exemplars outside, if those stay. So a pass has two waves, and each
//! wave's tiles count only on the other's. The tiles depend on the graph, never on the threads.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use crate::assign::NO_EXEMPLAR;
use crate::costs::Costs;
use crate::error::Error;
use crate::noise::mixed;
use crate::order::Renumbered;
use crate::rows::Rows;
use crate::search::distinct::Independent;
use crate::search::rounds::Rounds;
use crate::search::state::State;
use crate::search::tile::{FIXED, Goal, OUTSIDE, Tile};
use crate::search::tiling::{Tiling, grouped};

/// One visit to every point.
#[derive(Clone, Debug)]
pub struct Pass {
    /// About this many points make a tile.
    pub tile_points: usize,
    /// The candidates take turns in this many batches, which keeps a tile of all points small.
    pub batches: u32,
    pub rounds: Rounds,
    pub solves_small_components: bool,
    /// In place of rounds: so many moves per point that keep the exemplars free of edges between them.
    pub distinct_moves: Option<usize>,
}

/// What a search works on.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub costs: &'a Costs,
    pub leads: &'a Renumbered<f64>,
    pub goal: Goal,
    /// Exemplars to take the better parts from.
    pub other: Option<&'a Renumbered<bool>>,
}

/// The tiles of one wave.
struct Wave {
    /// A row of points for each tile.
    members: Rows<()>,
    /// For each point, its place among all members if it is a candidate, or else [`FIXED`] or [`OUTSIDE`].
    places: Vec<u32>,
}

impl Search<'_> {
    /// Improves the exemplars on every tile.
    pub fn run(
        self,
        pass: &Pass,
        is_exemplar: &mut Renumbered<bool>,
        seed: u64,
    ) -> Result<(), Error> {
        (0..pass.batches).try_for_each(|batch| {
            self.run_batch(pass, batch, &mut is_exemplar.0, mixed(seed, batch.into()))
        })
    }

    fn run_batch(
        self,
        pass: &Pass,
        batch: u32,
        is_exemplar: &mut [bool],
        seed: u64,
    ) -> Result<(), Error> {
        let (rows, points) = (self.costs.rows.view(), self.costs.points());
        // A point without edges has to lead, so others can count on it in every wave.
        let is_forced = |k: usize| rows.span(k).is_empty();
        (rows.par_rows(), &mut *is_exemplar)
            .into_par_iter()
            .for_each(|(k, is)| *is |= is_forced(k));
        let mut tiling = Tiling::new(self.costs, is_exemplar, pass.tile_points, seed)?;
        let rounds = Rounds {
            replicas: if tiling.tiles > 1 { 1 } else { pass.rounds.replicas },
            ..pass.rounds.clone()
        };
        let pass = &Pass { rounds, ..*pass };
        for wave in 0..tiling.waves() {
            let Tiling { tile_of, tiles } = &tiling;
            let is_ours = |i: usize| tile_of[i] & (tiling.waves() - 1) == wave;
            let members = grouped(*tiles as usize, points, |i| is_ours(i).then_some(tile_of[i]))?;
            let place = |k: usize| {
                if is_exemplar[k] && (!is_ours(k) || is_forced(k)) { FIXED } else { OUTSIDE }
            };
            let mut places: Vec<_> = rows.par_rows().map(place).collect();
            let mut is_candidate: Vec<_> =
                (0..points as u32).map(|k| k % pass.batches == batch).collect();
            if pass.distinct_moves.is_some() {
                // An edge to a point that is or may become an exemplar, and that the tile cannot drop.
                let bars = |i: u32, other: u32| {
                    let (i, other) = (i as usize, other as usize);
                    is_ours(i)
                        && (places[other] == FIXED
                            || tile_of[i] != tile_of[other] && is_ours(other))
                };
                let barred = |i: usize| {
                    rows.row(i)
                        .0
                        .iter()
                        .flat_map(move |&k| [(i as u32, k), (k, i as u32)])
                        .filter(|&(i, other)| bars(i, other))
                };
                let barred: Vec<_> =
                    rows.par_rows().flat_map_iter(barred).map(|(i, _)| i).collect();
                barred.into_iter().for_each(|i| is_candidate[i as usize] = false);
            }
            for (place, &i) in (0..).zip(&members.columns) {
                if places[i as usize] != FIXED
                    && (is_exemplar[i as usize] || is_candidate[i as usize])
                {
                    places[i as usize] = place;
                }
            }
            let wave = Wave { members, places };
            let improve = |tile: usize| {
                self.improve(pass, &wave, tile, is_exemplar, mixed(seed, tile as u64))
            };
            let homes: Vec<_> = (0..*tiles as usize)
                .into_par_iter()
                .with_max_len(1)
                .map(improve)
                .collect::<Result<_, _>>()?;
            for (&i, home) in wave.members.columns.iter().zip(homes.into_iter().flatten()) {
                // A point that has joined an exemplar of the next wave must go with it there.
                if let Some(&tile) = tiling.tile_of.get(home as usize) {
                    tiling.tile_of[i as usize] = tile;
                }
                is_exemplar[i as usize] =
                    home == i || home == NO_EXEMPLAR && pass.distinct_moves.is_none();
            }
        }
        Ok(())
    }

    /// Each member's exemplar after the work on one tile, or [`NO_EXEMPLAR`].
    fn improve(
        self,
        pass: &Pass,
        wave: &Wave,
        tile: usize,
        is_exemplar: &[bool],
        seed: u64,
    ) -> Result<Vec<u32>, Error> {
        let (start, members) = (wave.members.offsets[tile] as u32, wave.members.view().row(tile).0);
        if members.is_empty() {
            return Ok(Vec::new());
        }
        let target = |k: u32| {
            let place = wave.places[k as usize];
            select_unpredictable(
                place.wrapping_sub(start) < members.len() as u32,
                place.wrapping_sub(start),
                place.max(OUTSIDE),
            )
        };
        let tile = Tile::new(self.costs, &self.leads.0, self.goal, members, target)?;
        let flags =
            |is_exemplar: &[bool]| members.iter().map(|&i| is_exemplar[i as usize]).collect();
        let state = if let Some(moves) = pass.distinct_moves {
            let mut search = Independent::new(
                &tile,
                flags(is_exemplar),
                members.iter().map(|&i| target(i) < OUTSIDE).collect(),
            );
            search.improve(moves, seed);
            search.state
        } else {
            let mut state = State::new(&tile, flags(is_exemplar));
            pass.rounds.improve(
                &mut state,
                self.other.map(|other| State::new(&tile, flags(&other.0))),
                seed,
            );
            if pass.solves_small_components && self.goal == Goal::AnyCount {
                state.solve_small_components();
            }
            state
        };
        let home = |own: usize| {
            *members.get(state.choices[own].exemplar as usize).unwrap_or(&tile.outside[own])
        };
        Ok((0..members.len()).map(home).collect())
    }
}
