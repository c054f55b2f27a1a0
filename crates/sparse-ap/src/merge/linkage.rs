//! Average linkage on a network: the two groups with the strongest tie merge first.
//!
//! A tie is the weight between two groups over the product of their volumes, as in Paris (Bonald and
//! others 2018). A merged group's ties are means of its parts' ties, so a large group cannot swallow
//! the rest, and a queued tie need only be looked at again when its turn comes.

use std::collections::BinaryHeap;

use super::network::{Mass, Network};
use super::partition::Partition;
use super::sums::Sums;
use crate::cancel::Cancel;
use crate::error::Error;
use crate::memory::listed;
use crate::sets::DisjointSets;

/// A tie that has weakened by less than this since it was queued keeps its place, so that a hub's
/// many neighbours are not all queued again after each of its merges.
const SLACK: f64 = 0.98;
/// A group that gains less than one part in so many of its edges waits for the next pass, and leaves
/// the search for ties to its neighbours. Otherwise a hub would read all its edges for each of them.
const LOPSIDED: usize = 32;

/// Two groups that became one. A group goes by its lowest node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Merge {
    pub roots: [u32; 2],
    /// 0 where they were joined for another reason than an edge.
    pub tie: f64,
    pub mass: Mass,
}

/// The groups so far. Masses and edges are found under a group's root.
pub(super) struct Linkage {
    pub sets: DisjointSets,
    pub merges: Vec<Merge>,
    masses: Vec<Mass>,
    edges: Vec<Vec<(u32, u64)>>,
    sums: Sums,
}

/// A group and a possible partner.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub roots: [u32; 2],
    pub masses: [Mass; 2],
    /// The weight of the edges between them.
    pub weight: f64,
    tie: f64,
}

impl Linkage {
    pub fn new(network: &Network) -> Result<Self, Error> {
        let edges = (0..network.len() as u32)
            .map(|node| listed(network.edges(node).map(|(k, w)| (k, w.into()))));
        Ok(Self::of(network.masses.clone(), edges.collect::<Result<_, _>>()?))
    }

    /// Of nodes with these `masses` and `edges`.
    pub fn of(masses: Vec<Mass>, edges: Vec<Vec<(u32, u64)>>) -> Self {
        let (sets, sums) = (DisjointSets::new(masses.len()), Sums::new(masses.len()));
        Self { sets, merges: Vec::new(), masses, edges, sums }
    }

    pub fn count(&self) -> usize {
        self.masses.len() - self.merges.len()
    }

    /// The mass of each group.
    pub fn masses(&mut self) -> impl Iterator<Item = Mass> + '_ {
        (0..)
            .zip(&self.masses)
            .filter(|&(node, _)| self.sets.root(node) == node)
            .map(|(_, &mass)| mass)
    }

    pub fn partition(&mut self) -> Partition {
        Partition::of_sets(&mut self.sets, self.masses.len())
    }

    /// Merges until `count` groups are left, or no linked pair that `may_merge`.
    pub fn merge_to(
        &mut self,
        count: usize,
        cancel: &Cancel,
        may_merge: impl Fn(&Offer) -> bool,
    ) -> Result<(), Error> {
        // Positive numbers are in the order of their bits.
        let entry = |root: u32, offer: Offer| (offer.tie.to_bits(), root);
        let mut before = usize::MAX;
        while count < self.count() && self.count() < before {
            before = self.count();
            let mut queue: BinaryHeap<_> = (0..self.masses.len() as u32)
                .filter_map(|root| Some(entry(root, self.best_offer(root, &may_merge)?)))
                .collect();
            while self.count() > count
                && let Some((queued, root)) = queue.pop()
            {
                cancel.check()?;
                let Some(offer) = self.best_offer(root, &may_merge) else { continue };
                if offer.tie < SLACK * f64::from_bits(queued) {
                    queue.push(entry(root, offer));
                    continue;
                }
                let [a, b] = offer.roots.map(|root| self.edges[root as usize].len());
                let root = self.merge(root, offer.roots[1], offer.weight);
                if a.max(b) <= LOPSIDED * a.min(b) {
                    queue.extend(self.best_offer(root, &may_merge).map(|offer| entry(root, offer)));
                }
            }
        }
        Ok(())
    }

    /// Joins two nodes' groups, unless they are one already, as if no edge linked them.
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.sets.root(a), self.sets.root(b));
        if a != b {
            self.merge(a, b, 0.0);
        }
    }

    /// A group's best partner. Also adds up its edges that now end in the same group.
    fn best_offer(&mut self, root: u32, may_merge: impl Fn(&Offer) -> bool) -> Option<Offer> {
        let (own, edges) = (self.masses[root as usize], &mut self.edges[root as usize]);
        self.sums.extend(edges.drain(..).map(|(k, weight)| (self.sets.root(k), weight)));
        let mut best: Option<Offer> = None;
        for (other, weight) in self.sums.drain().filter(|&(other, _)| other != root) {
            edges.push((other, weight));
            let weight = weight as f64;
            let mass = self.masses[other as usize];
            let tie = weight / (own.volume * mass.volume);
            let offer = Offer { roots: [root, other], masses: [own, mass], weight, tie };
            if best.is_none_or(|best| tie > best.tie) && may_merge(&offer) {
                best = Some(offer);
            }
        }
        best
    }

    /// Merges the groups of two roots, and returns the new root.
    fn merge(&mut self, a: u32, b: u32, weight: f64) -> u32 {
        let [first, second] = [a, b].map(|root| self.masses[root as usize]);
        let mut lists = [a, b].map(|root| std::mem::take(&mut self.edges[root as usize]));
        lists.sort_by_key(Vec::len);
        let [short, mut long] = lists;
        long.extend(short);
        let (root, mass) = (a.min(b), first.joined(second, weight));
        self.sets.join(a, b);
        (self.masses[root as usize], self.edges[root as usize]) = (mass, long);
        let tie = weight / (first.volume * second.volume).max(1.0);
        self.merges.push(Merge { roots: [a, b], tie, mass });
        root
    }
}

/// Each merge's two children, where the `leaves` are the first nodes and the merges count on.
pub(super) fn children(merges: &[Merge], leaves: usize) -> Vec<[u32; 2]> {
    let mut tops: Vec<_> = (0..leaves as u32).collect();
    let pair = |(node, merge): (u32, &Merge)| {
        let [a, b] = merge.roots.map(|root| std::mem::replace(&mut tops[root as usize], node));
        [a.min(b), a.max(b)]
    };
    (leaves as u32..).zip(merges).map(pair).collect()
}
