//! Moves nodes to the neighbouring group wherever that raises the modularity.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::network::{Mass, Network, Partition, Sums};

/// Later rounds move only a few nodes, along a creeping border.
const MOST_ROUNDS: usize = 10;
/// On a large network they cost more than all the rest, and change no group by much.
const MOST_ROUNDS_IF_LARGE: usize = 2;
/// A gain below this share of a node's volume may be a rounding error.
const LEAST_GAIN: f64 = 1e-6;

/// The moves of one network's nodes, and what they need to know of the groups.
pub(super) struct Refiner<'a> {
    pub network: &'a Network,
    /// Each node's group.
    pub groups: &'a mut Partition,
    /// The mass of each group.
    pub masses: &'a mut [Mass],
    /// No group shrinks below this number of points, which is at least 1.
    pub smallest: u32,
    /// The tie that a node must exceed to be drawn to a group: the resolution of modularity.
    pub resolution: f64,
}

impl Refiner<'_> {
    /// Moves nodes until none gains. Each takes on the parent of its closest neighbour in its new
    /// group, so that the levels stay nested. Returns whether any moved.
    pub fn run(&mut self, parents: &mut [u32]) -> bool {
        let (network, count) = (self.network, self.groups.count);
        let mut sums = Sums::new(count);
        let mut active: Vec<_> = (0..network.len() as u32).collect();
        let mut is_active = vec![false; network.len()];
        let rounds = if network.is_large() { MOST_ROUNDS_IF_LARGE } else { MOST_ROUNDS };
        for round in 0..rounds {
            // Most nodes stay, which threads can find out. The others are asked again, in order.
            let willing: Vec<_> = active
                .par_iter()
                .with_min_len(network.task_length(network.len()))
                .map_init(
                    || Sums::new(count),
                    |sums, &node| {
                        (!self.is_held(node) && self.best_move(node, sums).is_some())
                            .then_some(node)
                    },
                )
                .flatten_iter()
                .collect();
            if willing.is_empty() {
                return round > 0;
            }
            active.drain(..).for_each(|node| is_active[node as usize] = false);
            for node in willing {
                let Some((to, [left, joined])) = self.best_move(node, &mut sums) else { continue };
                let from = std::mem::replace(&mut self.groups.labels[node as usize], to);
                (self.masses[from as usize], self.masses[to as usize]) = (left, joined);
                let mut closest = 0.0;
                for (k, weight) in network.edges(node) {
                    if self.groups.labels[k as usize] != to {
                        if !std::mem::replace(&mut is_active[k as usize], true) {
                            active.push(k);
                        }
                    } else if weight > closest {
                        (closest, parents[node as usize]) = (weight, parents[k as usize]);
                    }
                }
            }
        }
        true
    }

    /// Whether a node's group draws it more than all others together could, as it does most.
    #[inline]
    fn is_held(&self, node: u32) -> bool {
        let group = self.groups.labels[node as usize];
        let (own, home) = (self.network.masses[node as usize], self.masses[group as usize]);
        let push = self.resolution * own.volume * (home.volume - own.volume);
        let most = (0.5 * (own.volume - own.inner - push)).max(0.0) as f32;
        let mut outside = 0.0;
        self.network.edges(node).all(|(k, weight)| {
            outside += f32::from_bits(select_unpredictable(
                self.groups.labels[k as usize] == group,
                0,
                weight.to_bits(),
            ));
            outside <= most
        })
    }

    /// The group that gains most from `node`, with the masses of its old group and of that one after.
    fn best_move(&self, node: u32, sums: &mut Sums) -> Option<(u32, [Mass; 2])> {
        let (labels, own) = (&self.groups.labels, self.network.masses[node as usize]);
        let from = labels[node as usize];
        let home = self.masses[from as usize];
        if home.points < own.points + self.smallest {
            return None;
        }
        self.network.edges(node).for_each(|(k, w)| sums.add(labels[k as usize], w.into()));
        let left = home.without(own, sums.get(from));
        let pull = |weight: f64, mass: Mass| weight - self.resolution * own.volume * mass.volume;
        let (mut most, mut best) = (pull(sums.get(from), left) + LEAST_GAIN * own.volume, None);
        for (to, weight) in sums.entries().filter(|&(to, _)| to != from) {
            let mass = self.masses[to as usize];
            if pull(weight, mass) > most {
                (most, best) = (pull(weight, mass), Some((to, [left, mass.joined(own, weight)])));
            }
        }
        sums.clear();
        best
    }
}
