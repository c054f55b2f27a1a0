//! A binary tree of pieces, and the subtrees that are worth most.
//!
//! Average linkage puts the nodes of each coarser piece in order, and at last the top groups.

use rayon::prelude::*;

use super::coarsening::Coarsening;
use super::linkage::{Linkage, Merge, children};
use super::network::{Mass, Network};
use super::partition::Partition;
use crate::cancel::Cancel;
use crate::error::Error;
use crate::memory::listed;
use crate::rows::members;

/// A merge in which one side has this share of the volume only adds a fringe to it.
const TRUNK: f64 = 0.8;

/// A leaf, or a merge with all below it.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub mass: Mass,
    /// The normalised cut between its two main parts: near 0 if they hardly touch, and 1 in a random graph.
    pub cohesion: f64,
    /// A root is a whole component.
    pub parent: Option<u32>,
}

/// The leaves come first, and each parent after its children.
pub(super) struct Tree {
    pub subtrees: Vec<Subtree>,
    pub leaves: usize,
}

impl Tree {
    /// The tree whose leaves are the nodes of the `lowest` level.
    pub fn new(levels: &Coarsening<'_>, lowest: usize, cancel: &Cancel) -> Result<Self, Error> {
        let leaf = |&mass: &Mass| {
            let others = f64::from(mass.points.max(2) - 1) / f64::from(mass.points);
            Subtree { mass, cohesion: mass.retention() / others, parent: None }
        };
        let subtrees: Vec<_> = levels.network(lowest).masses.iter().map(leaf).collect();
        let mut tops: Vec<_> = (0..subtrees.len() as u32).collect();
        let mut tree = Self { leaves: subtrees.len(), subtrees };
        let components = levels.top().components();
        for (level, parents) in levels.parents.iter().chain([&components]).enumerate().skip(lowest)
        {
            tops = tree.grow(levels.network(level), parents, &tops, cancel)?;
        }
        Ok(tree)
    }

    /// Merges the nodes of each parent, which are the subtrees `tops`. Returns the parents' subtrees.
    fn grow(
        &mut self,
        network: &Network,
        parents: &Partition,
        tops: &[u32],
        cancel: &Cancel,
    ) -> Result<Vec<u32>, Error> {
        let members = members(parents.count, network.len(), |node| Some(parents.labels[node]))?;
        let mut places = vec![0; network.len()];
        for parent in 0..parents.count {
            (0..)
                .zip(members.row(parent).0)
                .for_each(|(place, &node)| places[node as usize] = place);
        }
        let merges = |parent: usize| {
            let nodes = members.row(parent).0;
            if nodes.len() == 1 {
                return Ok(Vec::new());
            }
            let edges = |&node: &u32| {
                let inside = |&(k, _): &(u32, u32)| parents.labels[k as usize] == parent as u32;
                listed(
                    network.edges(node).filter(inside).map(|(k, w)| (places[k as usize], w.into())),
                )
            };
            let masses = nodes.iter().map(|&node| network.masses[node as usize]).collect();
            let mut linkage =
                Linkage::of(masses, nodes.iter().map(edges).collect::<Result<_, _>>()?);
            linkage.merge_to(1, cancel, |_| true)?;
            (1..nodes.len() as u32).for_each(|place| linkage.join(0, place));
            Ok(linkage.merges)
        };
        let all =
            (0..parents.count).into_par_iter().with_min_len(network.task_length(parents.count));
        let all: Vec<_> = all.map(merges).collect::<Result<_, Error>>()?;
        let top = |(parent, merges): (usize, &Vec<Merge>)| {
            let nodes = members.row(parent).0;
            let mut subtrees: Vec<_> = nodes.iter().map(|&node| tops[node as usize]).collect();
            for (merge, pair) in merges.iter().zip(children(merges, nodes.len())) {
                subtrees.push(self.add(merge, pair.map(|child| subtrees[child as usize])));
            }
            subtrees[subtrees.len() - 1]
        };
        Ok(all.iter().enumerate().map(top).collect())
    }

    fn add(&mut self, &Merge { mass, tie, .. }: &Merge, children: [u32; 2]) -> u32 {
        let (parent, mut cohesion) = (self.subtrees.len() as u32, tie * mass.volume);
        for child in children {
            let child = &mut self.subtrees[child as usize];
            child.parent = Some(parent);
            if child.mass.volume > TRUNK * mass.volume {
                cohesion = child.cohesion;
            }
        }
        self.subtrees.push(Subtree { mass, cohesion, parent: None });
        parent
    }

    /// The subtrees that hold each leaf once, and have the highest total `worth`.
    pub fn choose(&self, worth: impl Fn(usize) -> f64) -> Vec<usize> {
        let count = self.subtrees.len();
        let (mut below, mut is_whole) = (vec![0.0; count], vec![false; count]);
        for (place, subtree) in self.subtrees.iter().enumerate() {
            let own = worth(place);
            is_whole[place] = place < self.leaves || own >= below[place];
            if let Some(parent) = subtree.parent {
                below[parent as usize] += if is_whole[place] { own } else { below[place] };
            }
        }
        let mut chosen = Vec::new();
        for (place, subtree) in self.subtrees.iter().enumerate().rev() {
            if subtree.parent.is_some_and(|parent| is_whole[parent as usize]) {
                is_whole[place] = true;
            } else if is_whole[place] {
                chosen.push(place);
            }
        }
        chosen
    }

    /// For each leaf, the place of its subtree among the `chosen`.
    pub fn groups(&self, chosen: &[usize]) -> Partition {
        let mut groups = vec![None; self.subtrees.len()];
        (0..).zip(chosen).for_each(|(group, &place)| groups[place] = Some(group));
        for (place, subtree) in self.subtrees.iter().enumerate().rev() {
            groups[place] = groups[place].or_else(|| groups[subtree.parent? as usize]);
        }
        let labels = groups[..self.leaves].iter().map(|group| group.unwrap_or(0)).collect();
        Partition { labels, count: chosen.len() }
    }
}
