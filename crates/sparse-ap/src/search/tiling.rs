//! Cuts the graph into tiles of neighbouring clusters.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::assign::NO_EXEMPLAR;
use crate::costs::{Costs, SAMPLE};
use crate::noise::draw;
use crate::rows::offsets_of;
use crate::share::{Ranks, Reduction};

const WAVES: u32 = 2;

/// Each point is in the tile of its exemplar.
pub(super) struct Tiling {
    pub tile_of: Vec<u32>,
    /// The tiles that this process works on.
    pub own: Range<u32>,
    /// The first tile of each process, and the number of all.
    firsts: Vec<usize>,
    pub waves: u32,
}

impl Tiling {
    /// With about `size` points in a tile. First opens the points without edges.
    pub fn new(
        ranks: &Ranks,
        costs: &Costs,
        size: usize,
        is_exemplar: &mut [bool],
        seed: u64,
    ) -> Self {
        let (rows, share) = (&costs.rows, &costs.share);
        let own = rows.par_rows().zip(&mut is_exemplar[..costs.own]);
        own.for_each(|(k, is)| *is |= rows.span(k).is_empty());
        share.complete(ranks, is_exemplar);
        if size >= share.whole_points(costs.points()) {
            return Self::numbered(ranks, costs, ranks.is_first().into());
        }
        let homes = clusters(costs, is_exemplar, seed);
        let (mut of_clusters, tiles) = grow_tiles(ranks, costs, &homes, size, seed);
        let mut tiling = Self::numbered(ranks, costs, tiles);
        of_clusters.iter_mut().for_each(|tile| *tile = tile.saturating_add(tiling.own.start));
        share.complete(ranks, &mut of_clusters);
        let tiles = rows.par_rows().map(|i| of_clusters[homes[i] as usize]);
        tiles.collect_into_vec(&mut tiling.tile_of);
        share.complete(ranks, &mut tiling.tile_of);
        // Leakage follows edges one way, so it does not show how far clients tie their sites together.
        let (sizes, edges) = (costs.tuning.sizes, ranks.total(rows.offsets[rows.len()]));
        let may_be_whole =
            edges > sizes.shared_edges && (ranks.size() == 1 || edges <= sizes.part_edges);
        if may_be_whole && tiling.cut(ranks, costs) > sizes.tiled_leakage {
            return Self::numbered(ranks, costs, ranks.is_first().into());
        }
        tiling
    }

    /// The share of the edges that lead to a candidate of another tile, as if the tiles were equally large.
    /// One that has most of the points cuts few edges however they run.
    fn cut(&self, ranks: &Ranks, costs: &Costs) -> f64 {
        // For each tile the edges that start in it, those that end in it, and those that do both.
        let (rows, mut counts) = (&costs.rows, vec![[0.0; 3]; self.tiles()]);
        let has_choice = |k: usize| k >= costs.own || !rows.span(k).is_empty();
        for i in (0..costs.own).step_by(costs.own / SAMPLE + 1) {
            let ends = rows.row(i).0.iter().take(SAMPLE).map(|&k| k as usize);
            for k in ends.filter(|&k| has_choice(k)) {
                let [from, to] = [i, k].map(|point| self.tile_of[point] as usize);
                counts[from][0] += 1.0;
                counts[to][1] += 1.0;
                counts[to][2] += f64::from(from == to);
            }
        }
        ranks.reduce(Reduction::Doubles(counts.as_flattened_mut()));
        let sum = |term: fn(&[f64; 3]) -> f64| counts.iter().map(term).sum::<f64>();
        let edges = sum(|tile| tile[0]).max(1.0);
        let across = sum(|tile| tile[0] - tile[2]);
        let by_chance = edges - sum(|tile| tile[0] * tile[1]) / edges;
        (1.0 - (self.tiles() as f64).recip()) * across / by_chance.max(1.0)
    }

    /// With so many `tiles` in this process, and all points in the first of all.
    fn numbered(ranks: &Ranks, costs: &Costs, tiles: u32) -> Self {
        let (firsts, rank) = (offsets_of(ranks.each(tiles as usize)), ranks.rank());
        Self {
            tile_of: vec![0; costs.points()],
            own: firsts[rank] as u32..firsts[rank + 1] as u32,
            // Two tiles share a wave, so that two threads have work.
            waves: if firsts[ranks.size()] > 2 { WAVES } else { 1 },
            firsts,
        }
    }

    /// The number of tiles of all processes.
    pub fn tiles(&self) -> usize {
        self.firsts[self.firsts.len() - 1]
    }

    /// The wave of a point's tile. Tiles go to the waves in turn.
    #[inline]
    pub fn wave(&self, point: usize) -> u32 {
        self.tile_of[point] & (self.waves - 1)
    }

    /// The rank that works on a tile.
    pub fn host(&self, tile: u32) -> u32 {
        self.firsts.partition_point(|&first| first <= tile as usize) as u32 - 1
    }
}

/// For each point, the one whose tile it shares: mostly its exemplar.
///
/// An orphan may go with any cluster, and so may the members of a fixed exemplar, which can lie all over
/// the graph. A neighbour's cluster keeps the tiles compact. A closed site has no neighbour, and goes with
/// its nearest client.
fn clusters(costs: &Costs, is_exemplar: &[bool], seed: u64) -> Vec<u32> {
    let (rows, homes) = (&costs.rows, costs.homes(is_exemplar));
    let is_tied = |k: u32| is_exemplar[k as usize] && !costs.is_fixed(k as usize);
    let adopted = |i: usize| {
        let near = [i as u32].into_iter().chain(rows.row(i).0.iter().copied());
        near.map(|k| homes[k as usize]).find(|&home| is_tied(home)).unwrap_or(i as u32)
    };
    let clusters: Vec<_> = rows.par_rows().map(adopted).collect();
    let is_loose: Vec<_> =
        rows.par_rows().map(|k| clusters[k] == k as u32 && homes[k] != k as u32).collect();
    if !is_loose.contains(&true) {
        return clusters;
    }
    // A bid is the bits of a cost, which order as it does, and a client. The seed decides ties.
    let bids: Vec<_> = rows.par_rows().map(|_| AtomicU64::new(u64::MAX)).collect();
    rows.par_rows().filter(|&i| is_tied(clusters[i])).for_each(|i| {
        for (k, cost) in rows.entries(i).filter(|&(k, _)| is_loose[k as usize]) {
            let bid = u64::from(cost.to_bits()) << 32 | u64::from(i as u32 ^ seed as u32);
            if bid < bids[k as usize].load(Relaxed) {
                bids[k as usize].fetch_min(bid, Relaxed);
            }
        }
    });
    let cluster = |k: usize| match bids[k].load(Relaxed) {
        u64::MAX => clusters[k],
        bid => clusters[(bid as u32 ^ seed as u32) as usize],
    };
    rows.par_rows().map(cluster).collect()
}

/// The tile of each of this process's clusters, under its exemplar's number, and how many tiles there are.
///
/// A tile grows cluster by cluster, along one random edge of each member.
fn grow_tiles(
    ranks: &Ranks,
    costs: &Costs,
    homes: &[u32],
    size: usize,
    seed: u64,
) -> (Vec<u32>, u32) {
    let (rows, points) = (&costs.rows, costs.own);
    let neighbour = |i: usize| {
        let columns = rows.row(i).0;
        let drawn = columns.get(draw(seed, i as u64, columns.len()));
        homes[drawn.map_or(i, |&k| k as usize)]
    };
    let neighbours: Vec<_> = rows.par_rows().map(neighbour).collect();
    // Each cluster's members, as a linked list.
    let mut firsts = vec![NO_EXEMPLAR; homes.len()];
    let mut nexts = firsts.clone();
    for (i, &home) in homes.iter().enumerate().rev() {
        nexts[i] = std::mem::replace(&mut firsts[home as usize], i as u32);
    }
    // An even number of equal tiles in each wave keeps two threads busy. A process among several needs
    // a tile for each wave, however few points it has.
    let (waves, is_shared) = (WAVES as usize, ranks.size() > 1);
    let tiles = match points.div_ceil(size) {
        0..=2 if is_shared => waves,
        tiles @ 3.. => tiles.next_multiple_of(2 * waves),
        tiles => tiles,
    };
    let size = points.div_ceil(tiles);
    let first_root = draw(seed, u64::MAX, points);

    let (mut tile_of, mut frontier) = (vec![NO_EXEMPLAR; points], VecDeque::new());
    // The clusters of ghosts are taken.
    tile_of.resize(homes.len(), 0);
    let (mut tile, mut filled, mut taken) = (0, 0, 0);
    for root in (first_root..points).chain(0..first_root).filter(|&root| homes[root] == root as u32)
    {
        frontier.push_back(root as u32);
        while let Some(cluster) = frontier.pop_front() {
            if tile_of[cluster as usize] != NO_EXEMPLAR {
                continue;
            }
            if filled >= size && taken >= costs.tuning.sizes.tile_clusters {
                (tile, filled, taken) = (tile + 1, 0, 0);
                frontier.clear();
            }
            tile_of[cluster as usize] = tile;
            let mut member = firsts[cluster as usize];
            while let Some(&other) = neighbours.get(member as usize) {
                if tile_of[other as usize] == NO_EXEMPLAR {
                    frontier.push_back(other);
                }
                (member, filled) = (nexts[member as usize], filled + 1);
            }
            taken += 1;
        }
    }
    (tile_of, tile + 1)
}
