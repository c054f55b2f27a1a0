//! A given number of groups.
//!
//! Each subtree is worth the weight that it keeps inside, less a price on its volume. The price rises
//! until enough subtrees are chosen that count as groups, so large ones split where they are weakest.

use super::coarsening::{Coarsening, FINEST};
use super::linkage::Linkage;
use super::moves::{LAST_ROUNDS, Moves, fitted_tie};
use super::network::{Mass, Network};
use super::partition::Partition;
use super::strays::connected;
use super::tree::{Subtree, Tree};
use crate::cancel::Cancel;
use crate::error::Error;

/// With fewer points than this share of the mean group, nothing counts as a group. Such a component is a fragment.
const FRAGMENT: f64 = 0.05;
/// With this share of the mean group, any subtree counts. In between, a subtree must leak less than a usual group does, in proportion.
const SUBSTANTIAL: f64 = 0.25;
/// The share from which a subtree counts if it leaks as much as a usual group.
const USUAL: f64 = 0.2;
/// The first and the last resolution of the coarsening, per wanted group. It starts with several pieces
/// for each, and ends where modularity itself finds about as many as are wanted.
const RESOLUTIONS: [f64; 2] = [4.0, 0.125];
/// The last moves get this share of the fitted resolution. The whole would even out the sizes too much.
const EVENNESS: f64 = 0.7;

/// How many groups are wanted, and how many points that makes for each.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub wanted: usize,
    mean: f64,
    /// Whether even the smallest component takes a place.
    pub counts_fragments: bool,
}

impl Request {
    pub fn new(network: &Network, wanted: usize) -> Self {
        let wanted = wanted.min(network.len());
        Self { wanted, mean: network.points() / wanted as f64, counts_fragments: false }
    }

    /// Whether a component of so many points takes no place.
    pub fn is_fragment(self, points: u32) -> bool {
        !self.counts_fragments && f64::from(points) < FRAGMENT * self.mean
    }
}

/// Each node's group, and how many fragments there are besides the wanted groups.
pub(super) fn groups(
    network: &Network,
    request: Request,
    cancel: &Cancel,
) -> Result<(Partition, usize), Error> {
    let [first, last] = RESOLUTIONS.map(|share| share * request.wanted.max(1) as f64);
    let levels = Coarsening::new(network, first.max(FINEST), last, cancel)?;
    let (mut lowest, mut leniency, mut tree) = (1, 1.0, Tree::new(&levels, 1, cancel)?);
    // If the tree has too few groups to give, it goes down to single nodes, and then smaller groups count.
    let capacities = loop {
        let (capacities, total) = capacities(&tree, request, leniency);
        if total >= request.wanted || leniency > request.mean {
            break capacities;
        } else if lowest > 0 {
            (lowest, tree) = (0, Tree::new(&levels, 0, cancel)?);
        } else {
            leniency *= 1.5;
        }
    };
    let mut chosen = choose(&tree, &capacities, request.wanted, network.volume());

    // A group goes by its lowest node, so one that counts keeps its number as the leftovers join it.
    chosen.sort_by_key(|&place| capacities[place] == 0);
    let roots = tree.subtrees.iter().filter(|subtree| subtree.parent.is_none());
    let fragments = roots.filter(|root| request.is_fragment(root.mass.points)).count();
    let (leaves, groups) = (levels.network(lowest), tree.groups(&chosen));
    let mut linkage = Linkage::new(&leaves.contracted(&groups)?)?;
    linkage.merge_to(1, cancel, |offer| capacities[chosen[offer.roots[0] as usize]] == 0)?;
    linkage.merge_to(request.wanted + fragments, cancel, |_| true)?;
    let groups = groups.then(&linkage.partition());

    // No group shrinks to a crumb.
    let floor = |size: u32| size.min((USUAL * request.mean).ceil() as u32);
    let floors: Vec<_> = leaves.sizes(&groups).into_iter().map(floor).collect();
    let least_tie = EVENNESS * fitted_tie(linkage.masses());
    let moves = |network, groups| Moves::new(network, groups, least_tie).with_floors(&floors);
    let mut groups = moves(leaves, groups).run(LAST_ROUNDS, cancel)?;
    if lowest > 0 {
        groups = moves(network, levels.parents[0].then(&groups)).run(LAST_ROUNDS, cancel)?;
    }
    Ok((connected(network, groups, cancel, |_| true)?, fragments))
}

/// The most groups that each subtree can be split into, and all together, where each point counts
/// `leniency` times.
fn capacities(tree: &Tree, request: Request, leniency: f64) -> (Vec<usize>, usize) {
    let share = |mass: Mass| f64::from(mass.points) / request.mean;
    let masses = tree.subtrees.iter().map(|subtree| subtree.mass);
    let usual = masses.filter(|&mass| (0.5..=2.0).contains(&share(mass)));
    let usual = usual.fold(Mass::default(), |all, mass| all.joined(mass, 0.0));
    let counts = |mass: Mass| {
        let leak = (1.0 - mass.retention()) / (1.0 - usual.retention()).max(f64::EPSILON);
        leniency * share(mass) >= (USUAL * leak).clamp(FRAGMENT, SUBSTANTIAL)
    };
    let (mut capacities, mut total) = (vec![0; tree.subtrees.len()], 0);
    for (place, subtree) in tree.subtrees.iter().enumerate() {
        match subtree.parent {
            Some(parent) => {
                capacities[place] = capacities[place].max(counts(subtree.mass).into());
                capacities[parent as usize] += capacities[place];
            }
            None if request.is_fragment(subtree.mass.points) => capacities[place] = 0,
            None => {
                capacities[place] = capacities[place].max(1);
                total += capacities[place];
            }
        }
    }
    (capacities, total)
}

/// The subtrees at the lowest price at which enough of them count.
fn choose(tree: &Tree, capacities: &[usize], wanted: usize, total: f64) -> Vec<usize> {
    // The price is on the volume to the power 1.5. Modularity's square cuts large shapes in spite of gaps elsewhere.
    let terms = |subtree: &Subtree| match subtree.parent {
        Some(parent) if capacities[parent as usize] < 2 => [f64::NEG_INFINITY, 0.0],
        _ => [subtree.mass.inner, subtree.mass.volume * (subtree.mass.volume / total).sqrt()],
    };
    let terms: Vec<_> = tree.subtrees.iter().map(terms).collect();
    let at = |price: f64| tree.choose(|place| terms[place][0] - price * terms[place][1]);
    let (mut low, mut high) = (1e-9f64, 1e9);
    while high > 1.001 * low {
        let price = (low * high).sqrt();
        match at(price).iter().filter(|&&place| capacities[place] > 0).count() >= wanted {
            true => high = price,
            false => low = price,
        }
    }
    at(high)
}
