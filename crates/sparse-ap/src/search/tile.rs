//! Some points as a problem of their own, by row and by column.

use rayon::prelude::*;

use crate::assign::NO_EXEMPLAR;
use crate::cancel::Cancel;
use crate::costs::{Costs, SAMPLE, cheapest_opening, depth};
use crate::error::Error;
use crate::memory::zeroed;
use crate::quantile::typical;
use crate::rows::Rows;
use crate::tuning::GraphTuning;

/// What a search minimises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The cost, with any number of exemplars.
    AnyCount,
    /// The cost, with as many exemplars as there are.
    SameCount,
}

/// What an edge's target is to a tile: its number there, [`FIXED`] or [`OUTSIDE`].
pub(super) type Target = u32;
/// An exemplar that stays, whatever the tile does.
pub(super) const FIXED: Target = u32::MAX;
/// A point that cannot be counted on.
pub(super) const OUTSIDE: Target = u32::MAX - 1;

/// A point's columns and costs, and its opening cost.
type ClientRow<'a> = ((&'a [u32], &'a [f32]), f64);

/// An edge as its column holds it.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
pub(crate) struct ColumnEntry {
    pub cost: f32,
    /// Where its row holds it.
    pub place: u32,
}

/// Each point is a client, and a site that may open as an exemplar. Its row begins with itself, at no cost.
pub(crate) struct Tile {
    pub goal: Goal,
    pub rows: Rows<f32>,
    pub columns: Rows<ColumnEntry>,
    pub opening_costs: Vec<f64>,
    /// What a point pays that no exemplar of the tile serves. It never exceeds by much what opening a
    /// site for this point alone would cost, so a descent opens that.
    pub fallbacks: Vec<f64>,
    /// The fixed exemplar that it then joins, or [`NO_EXEMPLAR`] if it stands alone.
    pub outside: Vec<u32>,
    /// Once this is raised, every step on the tile gives up, and its result must not be used.
    pub cancel: Cancel,
    pub tuning: GraphTuning,
}

impl Tile {
    pub fn whole(
        cancel: &Cancel,
        costs: &Costs,
        opening_costs: &[f64],
        goal: Goal,
    ) -> Result<Self, Error> {
        let row = |i: u32| (costs.rows.row(i as usize), opening_costs[i as usize]);
        let members: Vec<_> = (0..costs.points() as u32).collect();
        Self::new(cancel, costs.tuning, goal, &members, row, |k| k)
    }

    /// A row ends at its first fixed exemplar, since nothing dearer can matter.
    pub(super) fn new<'a>(
        cancel: &Cancel,
        tuning: GraphTuning,
        goal: Goal,
        members: &[u32],
        row: impl Fn(u32) -> ClientRow<'a> + Sync,
        target: impl Fn(u32) -> Target + Sync,
    ) -> Result<Self, Error> {
        let opening_costs: Vec<_> = members.iter().map(|&i| row(i).1).collect();
        let part = |(place, members): (usize, &[u32])| {
            tile_rows(goal, (place * PART) as u32, members, &opening_costs, &row, &target)
        };
        let parts = members.par_chunks(PART).enumerate().map(part);
        let (parts, fallbacks): (Vec<_>, Vec<Vec<_>>) = parts.collect::<Result<_, _>>()?;
        let rows = Rows::joined(&parts)?;
        drop(parts);
        let (mut fallbacks, outside): (Vec<_>, _) = fallbacks.into_iter().flatten().unzip();

        if goal == Goal::SameCount {
            // Standing alone would be one more exemplar, so it costs more than all else together.
            let dearest = |i: usize| {
                if fallbacks[i].is_finite() {
                    fallbacks[i]
                } else {
                    rows.values[rows.offsets[i + 1] - 1].into()
                }
            };
            let dearest_opening =
                opening_costs.iter().fold(0.0, |most, opening_cost| opening_cost.abs().max(most));
            let never =
                2.0 * ((0..rows.len()).map(dearest).sum::<f64>() + 2.0 * dearest_opening) + 1.0;
            fallbacks.iter_mut().for_each(|fallback| *fallback = fallback.min(never));
        }
        let links = |i: usize| {
            (0..)
                .zip(rows.entries(i))
                .map(move |(place, (k, cost))| (k, i as u32, ColumnEntry { cost, place }))
        };
        let columns = Rows::grouped(rows.len(), &rows.tasks(), |range| range.flat_map(links))?;
        Ok(Self {
            goal,
            rows,
            columns,
            opening_costs,
            fallbacks,
            outside,
            cancel: cancel.clone(),
            tuning,
        })
    }

    #[inline]
    pub fn points(&self) -> usize {
        self.opening_costs.len()
    }

    /// The entries of all rows.
    #[inline]
    pub fn edges(&self) -> usize {
        self.rows.columns.len()
    }

    /// Starts loading a column that is about to be priced.
    #[inline]
    pub fn prefetch_column(&self, k: u32) {
        self.columns.prefetch::<32, 24>(self.columns.offsets[k as usize]);
    }

    /// Whether a point's fallback is to be its own exemplar.
    #[inline]
    pub fn stands_alone(&self, i: usize) -> bool {
        self.outside[i] == NO_EXEMPLAR
    }

    /// See [`GraphShape::depth`](crate::costs::GraphShape::depth).
    pub fn depth(&self) -> f64 {
        let has_edges = |&i: &usize| self.rows.span(i).len() > 1;
        let sample = (0..self.points()).step_by(self.points() / SAMPLE + 1);
        let own = |i: usize| depth(self.fallbacks[i].min(self.opening_costs[i]), self.dearest(i));
        typical(sample.filter(|&i| self.stands_alone(i)).filter(has_edges).map(own).collect())
            .unwrap_or(0.0)
    }

    /// Whether some point would much rather open another site than be an exemplar itself.
    pub fn has_cheaper_sites(&self) -> bool {
        let is_cheaper =
            |i: usize| self.stands_alone(i) && 2.0 * self.fallbacks[i] < self.opening_costs[i];
        self.goal == Goal::AnyCount && (0..self.points()).any(is_cheaper)
    }

    /// The cost of a point's last edge.
    pub fn dearest(&self, i: usize) -> f64 {
        self.rows.values[self.rows.offsets[i + 1] - 1].into()
    }
}

/// Points whose rows one task builds.
const PART: usize = 1 << 12;

/// What a point pays that no exemplar of its tile serves, and the exemplar that it then joins.
type Fallback = (f64, u32);

/// The rows and the fallbacks of some `members`, which their tile numbers from `first` on.
fn tile_rows<'a>(
    goal: Goal,
    first: u32,
    members: &[u32],
    opening_costs: &[f64],
    row: impl Fn(u32) -> ClientRow<'a>,
    target: impl Fn(u32) -> Target,
) -> Result<(Rows<f32>, Vec<Fallback>), Error> {
    let room = members.iter().map(|&i| row(i).0.0.len() + 1).sum::<usize>();
    let (mut columns, mut values, mut len) = (zeroed(room)?, zeroed(room)?, 0);
    let (mut offsets, mut fallbacks) = (vec![0], Vec::with_capacity(members.len()));
    for (own, &i) in (first..).zip(members) {
        let (edges, opening_cost) = row(i);
        let site = |(&k, &cost)| Some((cost, *opening_costs.get(target(k) as usize)?));
        let sites = edges.0.iter().zip(edges.1).filter_map(site);
        let alone = if goal == Goal::AnyCount {
            cheapest_opening(opening_cost, sites)
        } else {
            f64::INFINITY
        };
        let mut fallback = (alone, NO_EXEMPLAR);
        (columns[len], values[len]) = (own, 0.0);
        len += 1;
        for (&k, &cost) in edges.0.iter().zip(edges.1) {
            let target = target(k);
            if f64::from(cost) > alone {
                break;
            } else if target == FIXED {
                fallback = (cost.into(), k);
                break;
            }
            // Writing every edge, and moving on only for some, spares a branch.
            (columns[len], values[len]) = (target, cost);
            len += usize::from(target != OUTSIDE);
        }
        offsets.push(len);
        fallbacks.push(fallback);
    }
    Ok((Rows { offsets, columns, values }, fallbacks))
}
