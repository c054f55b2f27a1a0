//! Groups in the number that the data suggests.
//!
//! Modularity has two known faults. It cuts a large even shape into parts, and it joins small groups
//! that are clearly apart. So a subtree is worth its modularity, plus a bonus for each kind of
//! evidence that it is one group: a gap around it, and being close to a clique.

use super::coarsening::{Coarsening, FINEST};
use super::linkage::Linkage;
use super::moves::{LAST_ROUNDS, Moves, fitted_tie};
use super::network::{FULL_LINK, Mass, Network};
use super::partition::Partition;
use super::texture::Texture;
use super::tree::{Subtree, Tree};
use crate::cancel::Cancel;
use crate::error::Error;

/// What a clear gap is worth, beside a modularity of at most 1. With less, long shapes are cut; with
/// more, classes that touch are joined.
const GAP: f64 = 6.5;
/// A group that holds together this many times better than it leaks gets half of that. The parts that
/// modularity cuts out of an even shape reach about 2.
const CLEAR: f64 = 2.7;
/// A list of neighbours counts as at least this transitive, so that a blob with a clear gap stays whole
/// in any number of dimensions.
const LEAST_TRANSITIVITY: f64 = 0.35;
/// Parts that are tied by less than this share of what modularity asks for are clearly two.
const LOOSE: f64 = 0.3;
/// Their gap must outweigh as much as modularity holds against a group with this share of the volume.
const LEAST_SHARE: f64 = 0.55;
/// What a clique is worth. With less, protein complexes run together; with more, dense networks crumble.
const CLIQUE: f64 = 100.0;
/// A clique of so many links gets half of that, since small ones arise by chance.
const CONVINCING_LINKS: f64 = 35.0;
/// The share of the modularity that doubtful evidence may cost.
const MOST_LOSS: f64 = 0.13;
/// While it costs more, the trust in it shrinks by this factor.
const DOUBT: f64 = 0.8;
/// The share of its bonus with which a chosen subtree resists joining a larger one.
const RESISTANCE: f64 = 0.1;
/// It joins at no less than this share of the resolution, or a dense network might become one group.
const LEAST_RESOLUTION: f64 = 0.7;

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
    // What is certain and what is doubtful. Only among neighbours in some space may a gap cost any modularity.
    let evidence = |subtree: &Subtree| {
        let gap = (gap(subtree, texture, points) - toll(subtree, least_tie)).max(0.0);
        let gap = resolution.min(1.0) * gap;
        let clique = resolution.sqrt() * clique(subtree.mass, texture);
        if texture.is_spatial() { [gap, clique] } else { [0.0, gap + clique] }
    };
    let evidence: Vec<_> = tree.subtrees.iter().map(evidence).collect();
    let bonus = |place: usize, trust: f64| evidence[place][0] + trust * evidence[place][1];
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
        let [own, other] = offer.roots.map(|root| chosen[root as usize]);
        let Subtree { mass, cohesion, .. } = tree.subtrees[other];
        // A loose group takes in what is tied to it half as strongly as its own parts are to each other.
        let tie = (0.5 * cohesion / mass.volume).clamp(LEAST_RESOLUTION * least_tie, least_tie);
        let expected = tie * offer.masses[0].volume * offer.masses[1].volume;
        offer.roots[0] > offer.roots[1]
            && 2.0 * (offer.weight - expected) > RESISTANCE * bonus(own, trust)
    })?;
    let groups = levels.parents[0].then(&leaves.then(&linkage.partition()));
    Moves::new(network, groups, fitted_tie(linkage.masses()).max(least_tie))
        .run(LAST_ROUNDS, cancel)
}

/// The bonus for holding together better than it leaks, as in Kannan, Vempala and Vetta (2004).
fn gap(&Subtree { mass, cohesion, .. }: &Subtree, texture: Texture, points: f64) -> f64 {
    // Half a link more keeps a small group from looking closed by chance.
    let leak = (mass.volume - mass.inner + FULL_LINK / 2.0) / mass.volume.max(1.0);
    let ratio = cohesion / leak / CLEAR;
    let odds = ratio * ratio.sqrt();
    // Nothing surrounds a group of nearly all points, so its gap says little.
    let surrounded = 1.0 - (f64::from(mass.points) / points).powi(4);
    let least = if texture.lists_neighbours { LEAST_TRANSITIVITY } else { 0.0 };
    let belief = (texture.transitivity.max(least) * mass.retention()).powi(2) * surrounded;
    GAP * mass.volume * belief * odds / (1.0 + odds)
}

/// What joining two loose parts costs besides their modularity. That hardly resists joining small
/// groups, so two blobs would become one just because they lie far from all others.
fn toll(&Subtree { mass, cohesion, .. }: &Subtree, least_tie: f64) -> f64 {
    let share = least_tie * mass.volume;
    if cohesion < LOOSE * share { (LEAST_SHARE - share).max(0.0) * mass.volume } else { 0.0 }
}

/// The bonus for having most of the links that its points could have.
fn clique(mass: Mass, texture: Texture) -> f64 {
    let links = mass.inner / 2.0 / FULL_LINK;
    let pairs = f64::from(mass.points) * f64::from(mass.points.max(2) - 1) / 2.0;
    let belief = texture.transitivity * texture.unevenness * links / (links + CONVINCING_LINKS);
    CLIQUE * mass.inner * belief * links / pairs
}
