//! Places a connected network: neighbours attract, and a sample of all others repels.
//!
//! These are the forces of neighbour embeddings such as UMAP. Each level starts from the places of
//! the next coarser one, so it needs only a few sweeps.

use rayon::prelude::*;
use sparse_ap::noise::{mixed, uniform};

use super::network::{TASK, Tie, TieNetwork};

pub(super) type Position = [f32; 2];

/// The others that repel a node in one sweep. They lie side by side, to fill vector lanes.
const SAMPLE: usize = 16;
/// Against an attraction of 1. Less gives tight knots in a void, and more an even spread.
const REPULSION: f32 = 24.0;
/// A level has about a third of the nodes of the one below, and this many times its sweeps.
const GROWTH: f32 = 1.7;
const MOST_SWEEPS: f32 = 120.0;
/// How far a node starts from the place of its part, where forces reach about 1.
const SCATTER: f32 = 0.3;

impl TieNetwork {
    /// A place for each node, after so many `sweeps` at this level.
    pub(super) fn settled(&self, sweeps: f32) -> Vec<Position> {
        let mut places = vec![[0.0; 2]; self.len()];
        if self.len() < 3 {
            places[self.len() - 1][0] = 1.0;
            return places;
        }
        let parts = self.parts();
        let coarse = self.contracted(&parts).settled((sweeps * GROWTH).min(MOST_SWEEPS));
        for (part, [x, y]) in parts.iter().zip(coarse) {
            for &node in part {
                let [dx, dy] = jitter(node);
                places[node as usize] = [x + SCATTER * dx, y + SCATTER * dy];
            }
        }
        self.relaxed(places, sweeps as usize)
    }

    /// How far a node lies from the one that draws it most, but no more than forces reach.
    pub(super) fn reach(&self, node: usize, places: &[Position]) -> f32 {
        let strongest = self.ties[node].iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let apart = |[x, y]: Position| (x - places[node][0]).hypot(y - places[node][1]);
        strongest.map_or(1.0, |&(other, _)| apart(places[other as usize]).min(1.0))
    }

    /// All nodes move at once, so the result does not depend on the threads.
    fn relaxed(&self, mut places: Vec<Position>, sweeps: usize) -> Vec<Position> {
        // A sweep draws its samples from a pool that is small enough to stay in the cache.
        let pool = self.len().min(1024);
        let repulsion = REPULSION.min(self.len() as f32 / 4.0) / SAMPLE as f32;
        let mut next = Vec::new();
        for sweep in 0..sweeps as u64 {
            let draw = |key: usize, count: usize| {
                (((mixed(sweep, key as u64) >> 32) * count as u64) >> 32) as usize
            };
            let (xs, ys): (Vec<_>, Vec<_>) =
                (0..pool + SAMPLE).map(|key| places[draw(key, self.len())].into()).unzip();
            let step = 1.0 - sweep as f32 / sweeps as f32;
            let moved = |(node, ties): (usize, &Vec<Tie>)| {
                let (own, first) = (places[node], draw(!node, pool));
                let pull = pull(own, ties.iter().copied(), &places);
                let push = push(own, &xs[first..first + SAMPLE], &ys[first..first + SAMPLE]);
                [0, 1].map(|axis| own[axis] + step * (pull[axis] + repulsion * push[axis]))
            };
            self.ties
                .par_iter()
                .with_min_len(TASK)
                .enumerate()
                .map(moved)
                .collect_into_vec(&mut next);
            std::mem::swap(&mut places, &mut next);
        }
        places
    }
}

/// A place in the unit disc that looks random as a function of `key`.
pub(super) fn jitter(key: u32) -> Position {
    let [square, turn] = [0, 1].map(|seed| uniform(seed, key.into()) as f32);
    <[f32; 2]>::from((turn * std::f32::consts::TAU).sin_cos()).map(|side| side * square.sqrt())
}

#[inline]
pub(super) fn pull(
    [x, y]: Position,
    ties: impl Iterator<Item = Tie>,
    places: &[Position],
) -> Position {
    let (mut sum, mut total) = ([0.0; 2], f32::MIN_POSITIVE);
    for (other, strength) in ties {
        let [dx, dy] = [places[other as usize][0] - x, places[other as usize][1] - y];
        let force = strength / (1.0 + dx * dx + dy * dy);
        (sum, total) = ([sum[0] + force * dx, sum[1] + force * dy], total + strength);
    }
    sum.map(|sum| sum / total)
}

#[inline]
fn push([x, y]: Position, xs: &[f32], ys: &[f32]) -> Position {
    let mut sums = [[0.0; 4]; 2];
    for (xs, ys) in xs.as_chunks::<4>().0.iter().zip(ys.as_chunks::<4>().0) {
        for lane in 0..4 {
            let (dx, dy) = (x - xs[lane], y - ys[lane]);
            let spread = 1.0 + dx * dx + dy * dy;
            let force = 1.0 / (spread * spread);
            sums[0][lane] += force * dx;
            sums[1][lane] += force * dy;
        }
    }
    sums.map(|lanes| lanes.iter().sum())
}
