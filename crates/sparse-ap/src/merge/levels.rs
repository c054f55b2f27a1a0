//! Nested partitions from the points up to the groups, each about half as many as the one below.

use std::sync::Arc;

use super::linkage::Linkage;
use super::network::{Network, Partition};
use super::refine::Refiner;
use crate::cancel::Cancel;
use crate::error::Error;

/// In a large network single points move only after one halving in so many. With fewer moves, groups
/// in many dimensions are clearly worse.
const HALVINGS_PER_POINT_MOVES: usize = 4;

/// How one halving goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Halving {
    /// See [`Linkage::tolerance`].
    pub tolerance: f64,
    /// The resolution of the refinement, as a share of the weakest tie that was merged.
    pub strictness: f64,
    /// Groups of fewer points merge first, and none shrinks below it.
    pub smallest: u32,
}

impl Halving {
    pub const PLAIN: Self = Self { tolerance: 0.0, strictness: 1.0, smallest: 1 };
}

/// `parents[level]` leads from the nodes of `networks[level]` to those of the next. The first
/// network is the points', and the last the groups'. Below that, a node may have lost all its points.
#[derive(Clone)]
pub(super) struct Coarsening {
    pub networks: Vec<Arc<Network>>,
    pub parents: Vec<Partition>,
    /// The resolution of the last refinement.
    resolution: f64,
}

impl Coarsening {
    pub fn new(points: Arc<Network>, pieces: Partition) -> Result<Self, Error> {
        let mut levels = Self { networks: vec![points], parents: Vec::new(), resolution: 0.0 };
        levels.push(pieces)?;
        Ok(levels)
    }

    pub fn top(&self) -> &Network {
        &self.networks[self.parents.len()]
    }

    /// Adds a level, with these `parents` for the present groups.
    pub fn push(&mut self, parents: Partition) -> Result<(), Error> {
        self.networks.push(self.top().contracted(&parents)?.into());
        self.parents.push(parents);
        Ok(())
    }

    /// Halves the groups until `wanted` are left besides `spare` ones, or no edge links any.
    pub fn coarsen(
        &mut self,
        wanted: usize,
        spare: usize,
        halving: Halving,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        while self.top().len() > spare + wanted {
            let doublings = ((self.top().len() - spare - 1) / wanted).ilog2();
            let (count, mut linkage) = (spare + (wanted << doublings), Linkage::new(self.top())?);
            linkage.tolerance = halving.tolerance;
            if halving.smallest > 1 {
                linkage.merge_to(count, cancel, |_, _, mass| mass.points < halving.smallest)?;
            }
            linkage.merge_to(count, cancel, |_, _, _| true)?;
            let Some(weakest) = linkage.merges.iter().map(|merge| merge.tie).reduce(f64::min)
            else {
                break;
            };
            self.resolution = halving.strictness * weakest;
            self.push(linkage.partition())?;
            let is_due = (self.parents.len() - 1).is_multiple_of(HALVINGS_PER_POINT_MOVES);
            let spares_points = self.networks[0].is_large() && !is_due;
            let before = self.parents.clone();
            let lowest = self.refine(spares_points.into(), halving.smallest);
            self.update(lowest, &before)?;
            debug_assert!(self.is_consistent());
        }
        Ok(())
    }

    /// Brings the networks above the `lowest` level up to date, whose nodes had other parents `before`.
    /// Few nodes move, so most rows are only copied.
    fn update(&mut self, lowest: usize, before: &[Partition]) -> Result<(), Error> {
        let mut has_changed = vec![false; self.networks[lowest].len()];
        for (level, (parents, before)) in self.parents.iter().zip(before).enumerate().skip(lowest) {
            let (network, mut is_stale) = (&self.networks[level], vec![false; parents.count]);
            for (node, (&now, &then)) in (0..).zip(parents.labels.iter().zip(&before.labels)) {
                is_stale[now as usize] |= has_changed[node as usize];
                if now != then {
                    let around = network.edges(node).map(|(k, _)| parents.labels[k as usize]);
                    around.chain([now, then]).for_each(|parent| is_stale[parent as usize] = true);
                }
            }
            let earlier = &*self.networks[level + 1];
            self.networks[level + 1] = network
                .recontracted(parents, |parent| (!is_stale[parent]).then_some(earlier))?
                .into();
            has_changed = is_stale;
        }
        Ok(())
    }

    /// Whether each network is what contracting the one below gives, as far as memory allows.
    fn is_consistent(&self) -> bool {
        self.networks.windows(2).zip(&self.parents).all(|(pair, parents)| {
            pair[0].contracted(parents).ok().is_none_or(|network| network == *pair[1])
        })
    }

    /// Moves nodes between the groups, from the highest level down to the `lowest`. Returns the last
    /// level on which any moved: the networks above it are out of date.
    fn refine(&mut self, lowest: usize, smallest: u32) -> usize {
        let (mut masses, mut changed) = (self.top().masses.clone(), self.parents.len());
        let mut groups = Partition::numbered(0..masses.len() as u32, masses.len());
        for level in (lowest..self.parents.len()).rev() {
            groups = self.parents[level].then(&groups);
            let mut refiner = Refiner {
                network: &self.networks[level],
                groups: &mut groups,
                masses: &mut masses,
                smallest,
                resolution: self.resolution,
            };
            if refiner.run(&mut self.parents[level].labels) {
                changed = level;
            }
        }
        changed
    }

    /// Each point's group, after a refinement on every level.
    pub fn finish(mut self, smallest: u32) -> Partition {
        self.refine(0, smallest);
        self.groups()
    }

    /// Each point's group.
    pub fn groups(&self) -> Partition {
        let count = self.top().len();
        let top = Partition::numbered(0..count as u32, count);
        self.parents.iter().rev().fold(top, |above, parents| parents.then(&above))
    }
}
