//! Makes every group connected.
//!
//! A node that moves away may have been the only link between two pieces of its group, which is the
//! flaw of the Louvain method that Leiden mends (Traag, Waltman and van Eck 2019). The pieces besides a
//! group's largest are its *strays*.

use std::cmp::Reverse;

use super::linkage::{Linkage, Offer};
use super::network::Network;
use super::partition::Partition;
use crate::cancel::Cancel;
use crate::error::Error;
use crate::sets::DisjointSets;

/// So many edges of each node join most of its group, which spares most nodes their others
/// (Sutton, Ben-Nun and Barak 2018).
const FIRST_EDGES: usize = 3;

/// The `groups`, in which each stray has joined a neighbour, or is a group of its own if it `may_join` none.
pub(super) fn connected(
    network: &Network,
    groups: Partition,
    cancel: &Cancel,
    may_join: impl Fn(&Offer) -> bool,
) -> Result<Partition, Error> {
    let (mut sets, labels) = (DisjointSets::new(network.len()), &groups.labels);
    let kin = |i: u32| {
        network.edges(i).map(|(k, _)| k).filter(move |&k| labels[k as usize] == labels[i as usize])
    };
    for i in 0..network.len() as u32 {
        kin(i).take(FIRST_EDGES).for_each(|k| _ = sets.join(i, k));
    }
    let (pieces, largest) = ranked_pieces(network, &groups, &mut sets);
    for (i, _) in (0..).zip(pieces.labels).filter(|&(_, piece)| piece >= largest) {
        kin(i).for_each(|k| _ = sets.join(i, k));
    }
    let (pieces, largest) = ranked_pieces(network, &groups, &mut sets);
    if pieces.count == largest as usize {
        return Ok(groups);
    }
    // A group goes by its lowest node, so a stray that has joined a largest piece is no stray.
    let mut linkage = Linkage::new(&network.contracted(&pieces)?)?;
    linkage.merge_to(1, cancel, |offer| offer.roots[0] >= largest && may_join(offer))?;
    Ok(pieces.then(&linkage.partition()))
}

/// The pieces that the `sets` make, with the largest of each group first, and the number of those.
fn ranked_pieces(
    network: &Network,
    groups: &Partition,
    sets: &mut DisjointSets,
) -> (Partition, u32) {
    let pieces = Partition::of_sets(sets, network.len());
    let (sizes, homes) = (network.sizes(&pieces), pieces.within(groups).labels);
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
