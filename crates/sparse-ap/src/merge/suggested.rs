//! Groups in the number that the data suggests: the subtrees of all merges that are worth most.
//!
//! As in HDBSCAN, a subtree is worth its volume times its lifetime: how far the ties must weaken
//! between its own last merge and its merge with the rest. Where points differ in their number of
//! edges, a missing edge is evidence too, and a subtree gains from being close to a clique.

use super::counted::FRAGMENT;
use super::levels::{Coarsening, Halving};
use super::linkage::{Linkage, children};
use super::network::{HEAVIEST, Mass, Partition};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::share::Ranks;
use crate::similarities::Similarities;

/// A gap across which the ties weaken by e to this power is as clear as no edge at all.
const LONGEST_LIFE: f64 = 2.5;
/// A subtree lives on through a merge after which it has this share of the volume.
const TRUNK: f64 = 0.8;
/// Of two equally clear readings the finer one wins, by this power of the volumes.
const FINENESS: f64 = 0.05;
/// A whole component counts this much more, so that chance gaps cut fewer thin shapes.
const COMPONENT: f64 = 1.05;
/// What a clique of the heaviest edges is worth, beside 1 for a group with a clear gap around it.
/// With less, protein complexes run together; with more, sparse communities fall apart.
const CLIQUE: f64 = 24.0;
/// A group that retains less of its volume, and is small beside the usual one, is a fringe of another.
const LOOSE: f64 = 0.8;

/// A subtree.
#[derive(Clone, Copy)]
struct Node {
    mass: Mass,
    /// The tie between its halves.
    birth: f64,
    life: f64,
    parent: Option<usize>,
}

/// Each point's group. See [`unevenness`].
pub(super) fn groups(
    mut levels: Coarsening,
    unevenness: f64,
    cancel: &Cancel,
) -> Result<Partition, Error> {
    let components = levels.top().components(|_, _| true).count;
    levels.coarsen(1, components - 1, Halving::PLAIN, cancel)?;
    let (nodes, total) = (tree(&levels, cancel)?, levels.top().volume());
    let chosen = choose(&nodes, |node| worth(node, total, unevenness));
    levels.networks.truncate(2);
    levels.parents.truncate(1);
    let leaves = chosen[..levels.top().len()].iter().map(|&node| node as u32);
    levels.push(Partition::numbered(leaves, nodes.len()))?;

    let sizes = || levels.top().masses.iter().map(|mass| f64::from(mass.points));
    let usual = sizes().map(|size| size * size).sum::<f64>() / sizes().sum::<f64>();
    let small = usual / FRAGMENT as f64;
    let mut linkage = Linkage::new(levels.top())?;
    linkage.merge_to(1, cancel, |_, _, mass| {
        f64::from(mass.points) < small && mass.retention() < LOOSE
    })?;
    Ok(levels.groups().then(&linkage.partition()))
}

/// The squared variation of the numbers of edges from each point, at most 1. Neighbour lists have 0.
pub(super) fn unevenness(ranks: &Ranks, similarities: &Similarities) -> f64 {
    let degrees = || (0..similarities.points()).map(|i| similarities.row(i).0.len() as f64);
    let linked = degrees().filter(|&d| d > 0.0).count() as f64;
    let own = [linked, degrees().sum(), degrees().map(|d| d * d).sum()];
    let [linked, edges, squares] = ranks.sums(own);
    (squares * linked / (edges * edges).max(1.0) - 1.0).clamp(0.0, 1.0)
}

/// The pieces, and then their merges within each level in turn. Parents come after their children.
fn tree(levels: &Coarsening, cancel: &Cancel) -> Result<Vec<Node>, Error> {
    let pieces = &levels.networks[1];
    let mut linkage = Linkage::new(pieces)?;
    let mut above = linkage.partition();
    for parents in &levels.parents[1..] {
        above = above.then(parents);
        linkage
            .merge_to(1, cancel, |a, b, _| above.labels[a as usize] == above.labels[b as usize])?;
    }
    let leaves = pieces.masses.iter().map(|&mass| (mass, mass.retention() / mass.volume.max(1.0)));
    let mut nodes: Vec<_> = leaves
        .chain(linkage.merges.iter().map(|merge| (merge.mass, merge.tie)))
        .map(|(mass, birth)| Node { mass, birth, life: 0.0, parent: None })
        .collect();
    for (parent, pair) in (pieces.len()..).zip(children(&linkage.merges, pieces.len())) {
        pair.into_iter().for_each(|child| nodes[child as usize].parent = Some(parent));
    }
    for place in 0..nodes.len() {
        let Node { mass, birth, life: inherited, parent } = nodes[place];
        let own = parent.map_or(LONGEST_LIFE, |parent| (birth / nodes[parent].birth).ln().max(0.0));
        nodes[place].life = (inherited + own).min(LONGEST_LIFE);
        if let Some(parent) = parent.filter(|&p| mass.volume > TRUNK * nodes[p].mass.volume) {
            nodes[parent].life = nodes[place].life;
        }
    }
    Ok(nodes)
}

fn worth(node: &Node, total: f64, unevenness: f64) -> f64 {
    let Mass { points, volume, inner } = node.mass;
    let (retention, share) = (node.mass.retention(), volume.max(1.0) / total);
    // Nothing surrounds a group of nearly all points, so its lifetime says little.
    let prior = (1.0 - share.powi(4)) / share.powf(FINENESS);
    let whole = if node.parent.is_none() { COMPONENT } else { 1.0 };
    let apart = whole * node.life / LONGEST_LIFE * retention.powi(3) * prior;
    let pairs = f64::from(points) * f64::from(points.max(2) - 1);
    let density = inner / (2 * HEAVIEST) as f64 / pairs.max(1.0);
    volume * (apart + CLIQUE * unevenness * density * retention.powi(2))
}

/// For each leaf, its subtree among those that cover all leaves and have the highest total `worth`.
fn choose(nodes: &[Node], worth: impl Fn(&Node) -> f64) -> Vec<usize> {
    let (mut below, mut is_best) = (vec![0.0; nodes.len()], vec![false; nodes.len()]);
    for (place, node) in nodes.iter().enumerate() {
        let own = worth(node);
        is_best[place] = own >= below[place];
        if let Some(parent) = node.parent {
            below[parent] += own.max(below[place]);
        }
    }
    let mut chosen: Vec<_> = (0..nodes.len()).collect();
    for (place, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.filter(|&parent| is_best[chosen[parent]]) {
            chosen[place] = chosen[parent];
        }
    }
    chosen
}
