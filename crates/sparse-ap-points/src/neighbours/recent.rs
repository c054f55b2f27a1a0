//! What the last search among some exemplars says of the next, in which most of them are the same.

use rayon::prelude::*;
use sparse_ap::{Cancel, Error, NO_EXEMPLAR};

use super::{BATCH, NeighbourLists};
use crate::points::Points;

/// A point's two nearest members, and a separation that no other member is nearer than.
#[derive(Clone, Copy)]
struct Known {
    nearest: [(u32, f64); 2],
    bound: f64,
}

const NOBODY: (u32, f64) = (NO_EXEMPLAR, f64::INFINITY);

impl Known {
    /// From some members, where no other is nearer than the `bound`.
    fn new(members: impl Iterator<Item = (u32, f64)>, bound: f64) -> Self {
        let mut best = [NOBODY; 3];
        for mut member in members {
            for place in &mut best {
                if member.1 < place.1 {
                    std::mem::swap(place, &mut member);
                }
            }
        }
        Self { nearest: [best[0], best[1]], bound: bound.min(best[2].1) }
    }

    fn of_list(list: &[(u32, f64)]) -> Self {
        Self::new(list.iter().copied(), list.iter().fold(0.0, |last, member| member.1.max(last)))
    }

    /// A tie is left to a full search, so that no result depends on the searches before it.
    fn is_sure(self) -> bool {
        self.nearest[0].1 < self.nearest[1].1.min(self.bound)
    }
}

pub(crate) struct Recent {
    is_member: Vec<bool>,
    known: Vec<Known>,
}

impl Recent {
    /// From all points' `lists` of their nearest members.
    pub fn new(is_member: &[bool], lists: &NeighbourLists) -> Self {
        let points = (0..is_member.len()).into_par_iter().with_min_len(1 << 10);
        let known = points.map(|i| Known::of_list(lists.row(i))).collect();
        Self { is_member: is_member.into(), known }
    }

    /// Each point's nearest of these `members`, unless so many are new that a full search is as quick.
    pub fn nearest(
        &mut self,
        points: &Points,
        members: &[u32],
        is_member: &[bool],
        cancel: &Cancel,
    ) -> Result<Option<NeighbourLists>, Error> {
        let is_new = |&k: &u32| !self.is_member[k as usize];
        let (new, all): (Vec<_>, _) =
            (members.iter().copied().filter(is_new).collect(), points.all());
        if 2 * new.len() >= members.len() {
            return Ok(None);
        }
        // Below three, the list holds all that are new, and bounds nothing.
        let (is_short, wanted) = (new.len() < 3, if new.is_empty() { &[] } else { &all[..] });
        let found = points.nearest(new, points, wanted, 3, cancel)?;
        self.known.par_iter_mut().with_min_len(1 << 10).enumerate().for_each(|(i, known)| {
            let found = if i < wanted.len() { found.row(i) } else { &[] };
            let bound =
                if is_short { known.bound } else { known.bound.min(Known::of_list(found).bound) };
            let kept = known
                .nearest
                .into_iter()
                .filter(|old| is_member.get(old.0 as usize) == Some(&true));
            *known = Known::new(kept.chain(found.iter().copied()), bound);
        });
        let unsure: Vec<_> =
            all.iter().copied().filter(|&i| !self.known[i as usize].is_sure()).collect();
        let found = points.nearest(members.into(), points, &unsure, 1, cancel)?;
        for (row, &i) in unsure.iter().enumerate() {
            self.known[i as usize] = Known::of_list(found.row(row));
        }
        self.is_member = is_member.into();
        let best = |&i: &u32| vec![self.known[i as usize].nearest[0]];
        NeighbourLists::gather(&all, BATCH, 1, cancel, |batch| batch.iter().map(best).collect())
            .map(Some)
    }
}
