//! The tiles that are worked on at the same time.
//!
//! A tile holds the points that its exemplars serve, so nothing outside can lose by what it does. Its
//! points may also count on exemplars outside, if those stay: the ones of the other waves.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::cancel::Cancel;
use crate::error::Error;
use crate::rows::{Rows, members};
use crate::search::guests::Guests;
use crate::search::pass::{Pass, Search};
use crate::search::tile::{FIXED, OUTSIDE, Tile};
use crate::search::tiling::Tiling;
use crate::share::Ranks;

/// The status of a point that its tile may make an exemplar, or drop as one.
pub(super) const CANDIDATE: u32 = 0;

/// What a wave makes of each point.
pub(super) struct Seating<'a> {
    pub tiling: &'a Tiling,
    /// Each point's tile, or [`OUTSIDE`].
    pub seats: Vec<u32>,
    /// [`CANDIDATE`], [`FIXED`] or [`OUTSIDE`].
    pub statuses: Vec<u32>,
}

impl<'a> Seating<'a> {
    /// For a `wave`, and one `batch` of the candidates.
    pub fn new(
        ranks: &Ranks,
        search: Search<'_>,
        pass: &Pass,
        tiling: &'a Tiling,
        [wave, batch]: [u32; 2],
        is_exemplar: &[bool],
    ) -> Self {
        let (costs, share) = (search.costs, &search.costs.share);
        let rows = &costs.rows;
        let seat =
            |i: usize| select_unpredictable(tiling.wave(i) == wave, tiling.tile_of[i], OUTSIDE);
        let seats: Vec<_> = rows.par_rows().map(seat).collect();
        let has_turn = |k: usize| {
            k as u32 % pass.batches == batch && search.candidates.is_none_or(|all| all.0[k])
        };
        let status = |k: usize| {
            let is_seated = seats[k] != OUTSIDE;
            // A point without edges must be an exemplar, so others can count on it in every wave.
            if is_exemplar[k] && (!is_seated || rows.span(k).is_empty()) {
                FIXED
            } else if pass.distinct_moves.is_some() && costs.is_forbidden(k) {
                OUTSIDE
            } else if is_seated && (is_exemplar[k] || has_turn(k)) {
                CANDIDATE
            } else {
                OUTSIDE
            }
        };
        let mut statuses: Vec<_> = rows.par_rows().map(status).collect();
        share.complete(ranks, &mut statuses);
        if pass.distinct_moves.is_some() {
            // An edge to a point that is or may become an exemplar, and that the tile cannot drop. Of two
            // tiles that could each open one end, the earlier may.
            let bars = |i: usize, other: usize| {
                let is_rival =
                    || seats[other] < seats[i] || is_exemplar[other] && seats[other] != seats[i];
                seats[i] != OUTSIDE
                    && !costs.is_forbidden(other)
                    && (statuses[other] == FIXED || is_rival())
            };
            let is_barred: Vec<_> = seats.iter().map(|_| AtomicBool::new(false)).collect();
            rows.par_rows().for_each(|i| {
                let pairs = rows.row(i).0.iter().flat_map(|&k| [(i, k as usize), (k as usize, i)]);
                let barred = pairs.filter(|&(i, other)| bars(i, other) && !is_exemplar[i]);
                barred.for_each(|(i, _)| is_barred[i].store(true, Relaxed));
            });
            let barred = statuses.iter_mut().zip(is_barred).filter(|(_, is)| is.load(Relaxed));
            barred.for_each(|(status, _)| *status = OUTSIDE);
            share.combine(ranks, &mut statuses, u32::max);
        }
        Self { tiling, seats, statuses }
    }
}

/// This process's tiles of a wave. Their members are its own points and its guests.
pub(super) struct Wave<'a> {
    search: Search<'a>,
    /// A row of points for each tile.
    pub members: Rows<()>,
    /// For each point, its place among all members if it is a candidate, or else [`FIXED`] or [`OUTSIDE`].
    places: Vec<u32>,
    pub guests: Guests,
}

impl<'a> Wave<'a> {
    pub fn new(
        ranks: &Ranks,
        search: Search<'a>,
        seating: Seating<'_>,
        is_exemplar: &[bool],
    ) -> Result<Self, Error> {
        let guests = Guests::invite(ranks, search, &seating, is_exemplar);
        let (costs, Seating { tiling, mut seats, statuses: mut places }) = (search.costs, seating);
        seats[costs.own..].fill(OUTSIDE);
        seats.extend(guests.all.iter().map(|guest| guest.tile));
        places.extend(guests.all.iter().map(|guest| guest.status).chain([FIXED]));
        let tile = |i: usize| tiling.own.contains(&seats[i]).then(|| seats[i] - tiling.own.start);
        let members = members(tiling.own.len(), seats.len(), tile)?;
        if !costs.share.is_whole() {
            let absent = (0..costs.points()).filter(|&i| tile(i).is_none());
            absent.for_each(|i| places[i] = places[i].max(OUTSIDE));
        }
        for (place, &i) in (0..).zip(&members.columns) {
            let status = &mut places[i as usize];
            *status = select_unpredictable(*status == CANDIDATE, place, *status);
        }
        for &(ghost, guest) in &guests.ghosts {
            places[ghost as usize] = places[guest as usize];
        }
        Ok(Self { search, members, places, guests })
    }

    /// What a point is to this process's `tile`-th tile.
    #[inline]
    pub fn targets(&self, tile: usize) -> impl Fn(u32) -> u32 + Sync {
        let span = self.members.span(tile);
        let (start, len, places) = (span.start as u32, span.len() as u32, &self.places[..]);
        move |k| {
            let (place, within) = (places[k as usize], places[k as usize].wrapping_sub(start));
            select_unpredictable(within < len, within, place.max(OUTSIDE))
        }
    }

    pub fn tile(&self, tile: usize, cancel: &Cancel) -> Result<Tile, Error> {
        let Search { costs, opening_costs, goal, .. } = self.search;
        let members = self.members.row(tile).0;
        let row = |i: u32| match (i as usize).checked_sub(costs.points()) {
            None => (costs.rows.row(i as usize), opening_costs.0[i as usize]),
            Some(guest) => (self.guests.rows.row(guest), self.guests.all[guest].opening_cost),
        };
        costs.share.count_visits(|| members.iter().map(|&i| row(i).0.0.len()).sum());
        Tile::new(cancel, costs.tuning, goal, members, row, self.targets(tile))
    }

    /// The flag of each member of a tile, where a guest's is the `which`-th that it has brought.
    pub fn flags(&self, tile: usize, flags: &[bool], which: usize) -> Vec<bool> {
        let flag = |&i: &u32| match (i as usize).checked_sub(flags.len()) {
            None => flags[i as usize],
            Some(guest) => self.guests.all[guest].is_exemplar[which] != 0,
        };
        self.members.row(tile).0.iter().map(flag).collect()
    }
}
