//! Rows that visit another process for one wave, since their tile is there.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use crate::assign::{ELSEWHERE, NO_EXEMPLAR};
use crate::rows::{Rows, offsets_of};
use crate::search::pass::Search;
use crate::search::tile::{FIXED, OUTSIDE};
use crate::search::wave::{CANDIDATE, Seating};
use crate::share::{Lists, Ranks, Route};

/// All that a tile needs to know of a point besides its edges.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Guest {
    pub opening_cost: f64,
    number: u32,
    pub tile: u32,
    pub status: u32,
    /// Whether it is an exemplar, and whether it is one of the [other](Search::other) ones.
    pub is_exemplar: [u16; 2],
}

/// An edge to the point with this number, or to an exemplar that is [`FIXED`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Edge(u32, f32);

/// The rows that have come here, and those that have left.
///
/// The guests are numbered on from this process's points, and the next number stands for any fixed
/// exemplar of theirs.
pub(super) struct Guests {
    pub all: Vec<Guest>,
    pub rows: Rows<f32>,
    /// The ghosts that have come as guests, each with its second number.
    pub ghosts: Vec<(u32, u32)>,
    route: Route,
    /// The points that have left, each with the fixed exemplar at which its row ends.
    absent: Vec<(u32, u32)>,
}

impl Guests {
    /// Sends each point with a seat elsewhere there, with the edges that can matter in its tile.
    pub fn invite(
        ranks: &Ranks,
        search: Search<'_>,
        seating: &Seating<'_>,
        is_exemplar: &[bool],
    ) -> Self {
        let Seating { tiling, seats, statuses } = seating;
        let (costs, share) = (search.costs, &search.costs.share);
        let (mut guests, mut absent, mut lists) = (Vec::new(), Vec::new(), Lists::new());
        let (mut edges, mut visits) = (Vec::new(), 0);
        let is_away = |&i: &usize| seats[i] != OUTSIDE && !tiling.own.contains(&seats[i]);
        for i in (0..if share.is_whole() { 0 } else { costs.own }).filter(is_away) {
            let mut fixed = NO_EXEMPLAR;
            edges.clear();
            for (k, cost) in costs.rows.entries(i) {
                visits += 1;
                if statuses[k as usize] == FIXED {
                    edges.push(Edge(FIXED, cost));
                    fixed = k;
                    break;
                } else if statuses[k as usize] == CANDIDATE && seats[k as usize] == seats[i] {
                    edges.push(Edge(share.number(k as usize), cost));
                }
            }
            lists.push(&edges);
            absent.push((i as u32, fixed));
            guests.push(Guest {
                opening_cost: search.opening_costs.0[i],
                number: share.number(i),
                tile: seats[i],
                status: statuses[i],
                is_exemplar: [is_exemplar[i], search.other.is_some_and(|other| other.0[i])]
                    .map(u16::from),
            });
        }
        share.count_visits(|| visits);
        let route = Route::new(ranks, guests.iter().map(|g| tiling.host(g.tile)).collect());
        let (all, lists) = (route.send(ranks, guests), route.send_lists(ranks, lists.iter()));

        let (first, nameless) = (costs.points() as u32, (costs.points() + all.len()) as u32);
        let is_here = |&i: &usize| statuses[i] == CANDIDATE && tiling.own.contains(&seats[i]);
        let own = share.lent().filter(is_here).map(|i| (share.number(i), i as u32));
        let candidates = all.iter().zip(first..).filter(|(guest, _)| guest.status == CANDIDATE);
        let points: HashMap<_, _> = candidates.map(|(g, i)| (g.number, i)).chain(own).collect();
        let point = |edge: &Edge| if edge.0 == FIXED { nameless } else { points[&edge.0] };
        let ghosts = share.ghosts().filter(is_here);
        Self {
            rows: Rows {
                offsets: offsets_of(lists.lengths.iter().map(|&length| length as usize)),
                columns: lists.items.iter().map(point).collect(),
                values: lists.items.iter().map(|edge| edge.1).collect(),
            },
            ghosts: ghosts.map(|ghost| (ghost as u32, points[&share.number(ghost)])).collect(),
            all,
            route,
            absent,
        }
    }

    /// Takes the exemplar of each guest, which are numbered from `first`. Gives each point that has left
    /// with its own, which is [`ELSEWHERE`] if it is another point of its tile.
    pub fn dismiss(self, ranks: &Ranks, first: u32, homes: &[u32]) -> Vec<(u32, u32)> {
        const ALONE: u8 = 0;
        const OPENS: u8 = 1;
        const FALLS_BACK: u8 = 2;
        const JOINS: u8 = 3;
        let answers = (first..).zip(homes).map(|(guest, &home)| match home {
            NO_EXEMPLAR => ALONE,
            _ if home == guest => OPENS,
            _ if home == first + homes.len() as u32 => FALLS_BACK,
            _ => JOINS,
        });
        let home = |((i, fixed), answer)| match answer {
            ALONE => (i, NO_EXEMPLAR),
            OPENS => (i, i),
            FALLS_BACK => (i, fixed),
            _ => (i, ELSEWHERE),
        };
        self.absent.into_iter().zip(self.route.answer(ranks, answers)).map(home).collect()
    }
}
