//! Groups in the number that the data suggests.
//!
//! Modularity has two known faults. It cuts a large even shape into parts, and it joins small groups
//! that are clearly apart. So a subtree is worth its modularity, plus a bonus for the
//! [`Evidence`] that it is one group.

use super::coarsening::{Coarsening, FINEST};
use super::evidence::Evidence;
use super::linkage::Linkage;
use super::moves::{LAST_ROUNDS, Moves, fitted_tie};
use super::network::{Mass, Network};
use super::partition::Partition;
use super::strays::connected;
use super::texture::Texture;
use super::tree::Tree;
use crate::cancel::Cancel;
use crate::error::Error;

/// The share of the modularity that doubtful evidence may cost.
const MOST_LOSS: f64 = 0.13;
/// While it costs more, the trust in it shrinks by this factor.
const DOUBT: f64 = 0.8;
/// The share of its bonus with which a chosen subtree resists joining a larger one.
const RESISTANCE: f64 = 0.1;

/// Each node's group, where modularity has this `resolution`.
pub(super) fn groups(
    network: &Network,
    texture: Texture,
    resolution: f64,
    cancel: &Cancel,
) -> Result<Partition, Error> {
    let levels = Coarsening::new(network, FINEST * resolution.max(1.0), resolution, cancel)?;
    let tree = Tree::new(&levels, 1, cancel)?;
    let (points, least_tie) = (network.points(), resolution / network.volume());
    let evidence = |subtree| Evidence::of(subtree, texture, points, least_tie);
    let evidence: Vec<_> = tree.subtrees.iter().map(evidence).collect();
    // A low resolution asks for groups to be joined in spite of it.
    let bonus = |place: usize, trust: f64| {
        resolution.min(1.0) * (evidence[place].certain + trust * evidence[place].doubtful)
    };
    let modularity = |place: usize| {
        let Mass { inner, volume, .. } = tree.subtrees[place].mass;
        inner - least_tie * volume * volume
    };
    let choose = |trust| tree.choose(|place| modularity(place) + bonus(place, trust));
    let modularity_of = |chosen: &[usize]| chosen.iter().copied().map(modularity).sum::<f64>();
    let plain = modularity_of(&choose(0.0));
    let (mut trust, mut chosen) = (1.0, choose(1.0));
    while plain - modularity_of(&chosen) > MOST_LOSS * plain.abs() && trust > f64::EPSILON {
        trust *= DOUBT;
        chosen = choose(trust);
    }

    // Choosing a subtree also sets apart whatever merged with it later. Such leftovers join a larger group.
    chosen.sort_by(|&a, &b| tree.subtrees[b].mass.volume.total_cmp(&tree.subtrees[a].mass.volume));
    let leaves = tree.groups(&chosen);
    let mut linkage = Linkage::new(&levels.network(1).contracted(&leaves)?)?;
    linkage.merge_to(1, cancel, |offer| {
        let own = chosen[offer.roots[0] as usize];
        let expected = least_tie * offer.masses[0].volume * offer.masses[1].volume;
        offer.roots[0] > offer.roots[1]
            && 2.0 * (offer.weight - expected) > RESISTANCE * bonus(own, trust)
    })?;
    let groups = levels.parents[0].then(&leaves.then(&linkage.partition()));
    let moves = Moves::new(network, groups, fitted_tie(linkage.masses()).max(least_tie));
    connected(network, moves.run(LAST_ROUNDS, cancel)?, cancel, |offer| {
        offer.weight > least_tie * offer.masses[0].volume * offer.masses[1].volume
    })
}
