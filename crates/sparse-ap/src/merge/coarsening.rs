//! Nested pieces, from a few points each up to the groups that modularity chooses.
//!
//! This is the Louvain method (Blondel and others 2008), but it starts at a high resolution and
//! lowers that, so the pieces on the way are good groups too. At the last two resolutions, the nodes of
//! every level move once more (Rotta and Noack 2011), so that an early mistake does not last.

use rayon::prelude::*;

use super::moves::Moves;
use super::network::Network;
use super::partition::Partition;
use super::sums::{Sums, ThreadSums};
use crate::cancel::Cancel;
use crate::error::Error;

/// A first resolution at which the pieces are smaller than the groups of even a dense network.
pub(super) const FINEST: f64 = 8.0;
/// The resolution falls by this factor at a time. Smaller steps give no better groups.
const STEP: f64 = 4.0;
/// The rounds of moves on each level. More give no better groups.
const ROUNDS: usize = 2;
/// Once only one node in so many merges, the rest is left to the tree.
const NEARLY_DONE: usize = 64;

/// `parents[level]` leads from the nodes of a level to those of the next. Level 0 is the given network.
pub(super) struct Coarsening<'a> {
    base: &'a Network,
    above: Vec<Network>,
    pub parents: Vec<Partition>,
}

impl<'a> Coarsening<'a> {
    /// Coarsens at modularity's resolutions from `finest` down to `last`.
    pub fn new(base: &'a Network, finest: f64, last: f64, cancel: &Cancel) -> Result<Self, Error> {
        let mut levels = Self { base, above: Vec::new(), parents: Vec::new() };
        let (total, mut resolution) = (base.volume(), finest);
        loop {
            let (top, is_base) = (levels.top(), levels.parents.is_empty());
            let moves = Moves::new(top, Partition::singles(top.len()), resolution / total);
            let parents = moves.run(ROUNDS, cancel)?.compacted();
            let (nodes, merged) = (top.len(), top.len() - parents.count);
            if merged > 0 || is_base {
                levels.push(parents)?;
            }
            if resolution <= last && merged <= nodes / NEARLY_DONE {
                break;
            } else if 2 * merged < nodes && resolution > last {
                if resolution > 2.0 * last {
                    resolution = (resolution / STEP).max(2.0 * last);
                } else {
                    // Mixed pieces would tie true groups together at the last resolution, for good.
                    levels.refine(resolution / total, cancel)?;
                    resolution = last;
                }
            }
        }
        levels.refine(last / total, cancel)?;
        Ok(levels)
    }

    pub fn network(&self, level: usize) -> &Network {
        level.checked_sub(1).map_or(self.base, |level| &self.above[level])
    }

    pub fn top(&self) -> &Network {
        self.network(self.parents.len())
    }

    fn push(&mut self, parents: Partition) -> Result<(), Error> {
        self.above.push(self.top().contracted(&parents)?);
        self.parents.push(parents);
        Ok(())
    }

    /// Moves nodes between the top groups, from the highest level down, and builds the levels anew.
    fn refine(&mut self, least_tie: f64, cancel: &Cancel) -> Result<(), Error> {
        let mut groups = Partition::singles(self.top().len());
        let mut lowest = self.parents.len();
        for level in (0..self.parents.len()).rev() {
            let (network, parents) = (self.network(level), &self.parents[level]);
            let moves = Moves::new(network, parents.then(&groups), least_tie);
            let adopted = adopted(network, parents, &groups, &moves.run(ROUNDS, cancel)?);
            if adopted.labels != parents.labels {
                lowest = level;
            }
            groups = adopted.then(&groups);
            self.parents[level] = adopted;
        }
        self.above.truncate(lowest);
        // Some pieces have lost all their nodes, so each level's are numbered again.
        let mut earlier = Partition::singles(self.network(lowest).len());
        for parents in self.parents.split_off(lowest) {
            let parents = earlier.then(&parents);
            let compacted = parents.compacted();
            earlier = compacted.within(&parents);
            self.push(compacted)?;
        }
        Ok(())
    }
}

/// The nodes' `parents`, of which each lies in one of the `groups`, after some nodes have `moved` to
/// other groups. Such a node gets the parent in its new group that draws it most.
fn adopted(
    network: &Network,
    parents: &Partition,
    groups: &Partition,
    moved: &Partition,
) -> Partition {
    let sums = ThreadSums::new(parents.count);
    let parent = |node: usize| {
        let is_in_group = |parent: u32| groups.labels[parent as usize] == moved.labels[node];
        let strongest = |sums: &mut Sums| {
            network.add_edges(node as u32, &parents.labels, sums);
            sums.drain().filter(|&(k, _)| is_in_group(k)).max_by_key(|&(_, weight)| weight)
        };
        match parents.labels[node] {
            parent if is_in_group(parent) => parent,
            parent => sums.with(strongest).map_or(parent, |(parent, _)| parent),
        }
    };
    Partition { labels: network.rows.par_rows().map(parent).collect(), count: parents.count }
}
