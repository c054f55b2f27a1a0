//! The connected pieces of a network, or of its groups.

use std::cmp::Reverse;

use super::network::Network;
use super::partition::Partition;
use crate::sets::DisjointSets;

/// So many edges of each node join most of its group, which spares most nodes their others
/// (Sutton, Ben-Nun and Barak 2018).
const FIRST_EDGES: usize = 3;

impl Network {
    pub fn components(&self) -> Partition {
        self.pieces(&Partition { labels: vec![0; self.len()], count: 1 }).0.compacted()
    }

    /// The pieces of the `groups`, with the largest of each group first, and the number of those.
    pub fn pieces(&self, groups: &Partition) -> (Partition, u32) {
        let (mut sets, labels) = (DisjointSets::new(self.len()), &groups.labels);
        let kin = |i: u32| {
            self.edges(i).map(|(k, _)| k).filter(move |&k| labels[k as usize] == labels[i as usize])
        };
        for i in 0..self.len() as u32 {
            kin(i).take(FIRST_EDGES).for_each(|k| _ = sets.join(i, k));
        }
        let (pieces, largest) = self.ranked(groups, &mut sets);
        for (i, _) in (0..).zip(pieces.labels).filter(|&(_, piece)| piece >= largest) {
            kin(i).for_each(|k| _ = sets.join(i, k));
        }
        self.ranked(groups, &mut sets)
    }

    /// The pieces that the `sets` make, with the largest of each group first, and the number of those.
    fn ranked(&self, groups: &Partition, sets: &mut DisjointSets) -> (Partition, u32) {
        let pieces = Partition::of_sets(sets, self.len());
        let (sizes, homes) = (self.sizes(&pieces), pieces.within(groups).labels);
        let mut order: Vec<_> = (0..pieces.count).collect();
        order.sort_by_key(|&piece| Reverse(sizes[piece]));
        let mut is_seen = vec![false; groups.count];
        let (largest, strays): (Vec<_>, Vec<_>) = order
            .iter()
            .partition(|&&piece| !std::mem::replace(&mut is_seen[homes[piece] as usize], true));
        let mut ranks = Partition::singles(pieces.count);
        (0..)
            .zip(largest.iter().chain(&strays))
            .for_each(|(rank, &piece): (u32, &usize)| ranks.labels[piece] = rank);
        (pieces.then(&ranks), largest.len() as u32)
    }
}
