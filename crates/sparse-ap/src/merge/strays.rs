//! Makes every group connected.
//!
//! A node that moves away may have been the only link between two pieces of its group, which is the
//! flaw of the Louvain method that Leiden mends (Traag, Waltman and van Eck 2019). The pieces besides a
//! group's largest are its *strays*.

use super::linkage::{Linkage, Offer};
use super::network::Network;
use super::partition::Partition;
use crate::cancel::Cancel;
use crate::error::Error;

/// The `groups`, in which each stray has joined a neighbour, or is a group of its own if it `may_join` none.
pub(super) fn connected(
    network: &Network,
    groups: Partition,
    cancel: &Cancel,
    may_join: impl Fn(&Offer) -> bool,
) -> Result<Partition, Error> {
    let (pieces, largest) = network.pieces(&groups);
    if pieces.count == largest as usize {
        return Ok(groups);
    }
    // A group goes by its lowest node, so a stray that has joined a largest piece is no stray.
    let mut linkage = Linkage::new(&network.contracted(&pieces)?)?;
    linkage.merge_to(1, cancel, |offer| offer.roots[0] >= largest && may_join(offer))?;
    Ok(pieces.then(&linkage.partition()))
}
