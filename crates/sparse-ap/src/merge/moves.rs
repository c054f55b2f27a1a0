//! Moves nodes to the neighbouring group wherever that raises the modularity.
//!
//! The nodes take turns in batches. Threads find a batch's moves, and one thread then makes those
//! that still gain. The batches depend only on the network, so the threads change no result.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::network::{Mass, Network};
use super::partition::Partition;
use super::sums::{Sums, ThreadSums};
use crate::cancel::Cancel;
use crate::error::Error;

/// The rounds at the very end. The later ones are short, and fetch nodes that their neighbours left behind.
pub(super) const LAST_ROUNDS: usize = 8;
/// So many batches make a round. A node does not see the moves in its own batch.
const BATCHES: usize = 16;
/// Nodes are dealt to the batches in runs, which are read in one piece. A batch has at least so many
/// runs, so that neighbours with close numbers do not all move at once.
const FEWEST_RUNS: usize = 64;
const LONGEST_RUN: usize = 256;
/// After a round in which one node in so many moved, asking all again is quicker than listing their neighbours.
const MANY_MOVED: usize = 4;
/// A gain below this share of a node's volume may be a rounding error.
const LEAST_GAIN: f64 = 1e-6;

/// The groups of one network's nodes, while they move.
pub(super) struct Moves<'a> {
    network: &'a Network,
    groups: Partition,
    volumes: Vec<f64>,
    sizes: Vec<u32>,
    /// The number of points below which each group may not shrink, if there is one.
    floors: &'a [u32],
    /// The tie that a node must exceed to be drawn to a group: modularity's resolution over the total volume.
    least_tie: f64,
}

struct Move {
    node: u32,
    to: u32,
    /// The weight of its edges to that group, less that to its own.
    weight: f64,
    is_alone: bool,
}

impl<'a> Moves<'a> {
    pub fn new(network: &'a Network, groups: Partition, least_tie: f64) -> Self {
        let mut volumes = vec![0.0; groups.count];
        for (&group, mass) in groups.labels.iter().zip(&network.masses) {
            volumes[group as usize] += mass.volume;
        }
        Self { network, volumes, sizes: network.sizes(&groups), groups, floors: &[], least_tie }
    }

    pub fn with_floors(self, floors: &'a [u32]) -> Self {
        Self { floors, ..self }
    }

    /// The groups once no node gains, or after so many `rounds`. Some may be empty.
    pub fn run(mut self, rounds: usize, cancel: &Cancel) -> Result<Partition, Error> {
        let (nodes, sums) = (self.network.len() as u32, ThreadSums::new(self.groups.count));
        let mut active: Vec<_> = (0..nodes).collect();
        for rounds_left in (0..rounds).rev() {
            let (mut moved, mut is_active) = (Vec::new(), vec![false; nodes as usize]);
            for batch in 0..BATCHES {
                cancel.check()?;
                for step in self.best_moves(&active, batch, &sums).iter().flatten() {
                    match self.make(step) {
                        true => moved.push(step.node),
                        false => is_active[step.node as usize] = true,
                    }
                }
            }
            if moved.is_empty() || rounds_left == 0 {
                break;
            } else if moved.len() * MANY_MOVED > nodes as usize {
                is_active.fill(true);
                moved.clear();
            }
            let labels = &self.groups.labels;
            for (place, &node) in moved.iter().enumerate() {
                self.network.rows.prefetch_rows::<32>(&moved[place..]);
                for (k, _) in self.network.edges(node) {
                    is_active[k as usize] |= labels[k as usize] != labels[node as usize];
                }
            }
            active = (0..nodes).filter(|&node| is_active[node as usize]).collect();
        }
        Ok(self.groups)
    }

    /// The moves of one `batch` of the `active` nodes, run by run.
    fn best_moves(&self, active: &[u32], batch: usize, sums: &ThreadSums) -> Vec<Vec<Move>> {
        let length = (active.len() / (BATCHES * FEWEST_RUNS)).clamp(1, LONGEST_RUN);
        let runs: Vec<_> = active.chunks(length).skip(batch).step_by(BATCHES).collect();
        let per_task = self.network.task_length(self.network.len()).div_ceil(length);
        let task = |runs: &[&[u32]], sums: &mut Sums| {
            let (nodes, mut moves) = (runs.concat(), Vec::new());
            for (place, &node) in nodes.iter().enumerate() {
                self.network.rows.prefetch_rows::<32>(&nodes[place..]);
                moves.extend(self.best_move(node, sums));
            }
            moves
        };
        runs.par_chunks(per_task).map(|runs| sums.with(|sums| task(runs, sums))).collect()
    }

    #[inline]
    fn best_move(&self, node: u32, sums: &mut Sums) -> Option<Move> {
        let (own, from) = (self.network.masses[node as usize], self.groups.labels[node as usize]);
        let is_alone = self.sizes[from as usize] == own.points;
        let push = self.least_tie * own.volume;
        let at_home = push * (self.volumes[from as usize] - own.volume);
        if !is_alone
            && self.outside(node, from) <= 0.5 * (own.volume - own.inner - at_home).max(0.0)
        {
            return None;
        }
        self.network.add_edges(node, &self.groups.labels, sums);
        let kept = sums.get(from) as f64;
        let (mut most, mut best) = (kept - at_home + LEAST_GAIN * own.volume, None);
        for (to, weight) in sums.drain() {
            let weight = weight as i64 as f64;
            // The first test spares most groups the look at their volume.
            if weight > most && to != from && weight - push * self.volumes[to as usize] > most {
                most = weight - push * self.volumes[to as usize];
                best = Some(Move { node, to, weight: weight - kept, is_alone });
            }
        }
        best
    }

    /// The weight of a node's edges that leave its `group`. Most nodes have too little to move.
    #[inline]
    fn outside(&self, node: u32, group: u32) -> f64 {
        let labels = &self.groups.labels;
        let leaving = |(k, weight)| select_unpredictable(labels[k as usize] == group, 0, weight);
        self.network.edges(node).map(leaving).map(u64::from).sum::<u64>() as f64
    }

    /// Makes a move, unless the batch's earlier ones have spoilt it.
    fn make(&mut self, &Move { node, to, weight, is_alone }: &Move) -> bool {
        let own = self.network.masses[node as usize];
        let (from, to) = (self.groups.labels[node as usize] as usize, to as usize);
        let (left, growth) =
            (self.sizes[from] - own.points, self.volumes[to] + own.volume - self.volumes[from]);
        // Two lone nodes that chose each other must not just swap.
        let is_stale = (is_alone && left > 0) || self.sizes[to] == 0;
        let is_needed = self.floors.get(from).is_some_and(|&floor| left < floor);
        if is_stale || is_needed || weight <= self.least_tie * own.volume * growth {
            return false;
        }
        self.groups.labels[node as usize] = to as u32;
        (self.sizes[from], self.sizes[to]) = (left, self.sizes[to] + own.points);
        self.volumes[from] -= own.volume;
        self.volumes[to] += own.volume;
        true
    }
}

/// The least tie at which modularity is the likelihood of groups with these `masses` (Newman 2016): the
/// logarithmic mean of the ties within them and between them.
pub(super) fn fitted_tie(masses: impl Iterator<Item = Mass>) -> f64 {
    let (mut inner, mut total, mut squares) = (0.0, 0.0, 0.0);
    for mass in masses {
        (inner, total, squares) =
            (inner + mass.inner, total + mass.volume, squares + mass.volume.powi(2));
    }
    let tie = |weight: f64, pairs: f64| weight.max(1.0) / pairs.max(1.0);
    let (within, between) = (tie(inner, squares), tie(total - inner, total * total - squares));
    if within > between { (within - between) / (within / between).ln() } else { within }
}
