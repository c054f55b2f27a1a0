//! Cuts the graph into tiles of neighbouring clusters.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::assign::NO_EXEMPLAR;
use crate::costs::Costs;
use crate::error::Error;
use crate::noise::uniform;
use crate::rows::{Rows, RowsView, task_count};

const WAVES: u32 = 2;
/// However large clusters are, a tile needs this many to have room for moves.
const FEWEST_CLUSTERS: usize = 100;

/// Each point is in the tile of its exemplar.
pub(super) struct Tiling {
    pub tile_of: Vec<u32>,
    pub tiles: u32,
}

impl Tiling {
    /// With about `size` points in a tile.
    pub fn new(costs: &Costs, is_exemplar: &[bool], size: usize, seed: u64) -> Result<Self, Error> {
        if size >= costs.points() {
            return Ok(Self { tile_of: vec![0; costs.points()], tiles: 1 });
        }
        let (rows, homes) = (costs.rows.view(), costs.homes(is_exemplar));
        // An orphan may go with any cluster, and a neighbour's keeps the tiles compact.
        let adopted = |i: usize| {
            let mut near = [i as u32]
                .into_iter()
                .chain(rows.row(i).0.iter().copied())
                .map(|k| homes[k as usize]);
            near.find(|&home| is_exemplar[home as usize]).unwrap_or(i as u32)
        };
        let homes: Vec<_> = rows.par_rows().map(adopted).collect();
        let (tile_of, tiles) = grow_tiles(rows, &homes, size, seed)?;
        Ok(Self { tile_of: rows.par_rows().map(|i| tile_of[homes[i] as usize]).collect(), tiles })
    }

    /// Tiles go to the waves in turn. Two tiles share a wave, so that two threads have work.
    pub fn waves(&self) -> u32 {
        if self.tiles > 2 { WAVES } else { 1 }
    }
}

/// The points, in a row for each of `groups`.
pub(super) fn grouped(
    groups: usize,
    points: usize,
    group_of: impl Fn(usize) -> Option<u32> + Sync,
) -> Result<Rows<()>, Error> {
    let step = points.div_ceil(task_count(groups, points));
    let ranges: Vec<_> =
        (0..points).step_by(step).map(|start| start..points.min(start + step)).collect();
    Rows::grouped(groups, &ranges, |range| range.filter_map(|i| Some((group_of(i)?, i as u32, ()))))
}

/// Each cluster's tile, under its exemplar's number, and how many tiles there are.
///
/// A tile grows cluster by cluster, along one random edge of each member.
fn grow_tiles(
    rows: RowsView<'_, f32>,
    homes: &[u32],
    size: usize,
    seed: u64,
) -> Result<(Vec<u32>, u32), Error> {
    let points = homes.len();
    let clusters = grouped(points, points, |i| Some(homes[i]))?;
    let neighbour = |&i: &u32| {
        let columns = rows.row(i as usize).0;
        homes[columns
            .get((uniform(seed, i.into()) * columns.len() as f64) as usize)
            .map_or(i, |&k| k) as usize]
    };
    let neighbours: Vec<_> =
        clusters.columns.par_iter().with_min_len(1 << 13).map(neighbour).collect();
    // An even number of equal tiles in each wave keeps two threads busy.
    let tiles = points.div_ceil(size);
    let size =
        points.div_ceil(if tiles > 2 { tiles.next_multiple_of(2 * WAVES as usize) } else { tiles });
    let first_root = (uniform(seed, u64::MAX) * points as f64) as usize;

    let (mut tile_of, mut frontier) = (vec![NO_EXEMPLAR; points], VecDeque::new());
    let (mut tile, mut filled, mut taken) = (0, 0, 0);
    for root in (first_root..points).chain(0..first_root).filter(|&root| homes[root] == root as u32)
    {
        frontier.push_back(root as u32);
        while let Some(cluster) = frontier.pop_front() {
            if tile_of[cluster as usize] != NO_EXEMPLAR {
                continue;
            }
            if filled >= size && taken >= FEWEST_CLUSTERS {
                (tile, filled, taken) = (tile + 1, 0, 0);
                frontier.clear();
            }
            tile_of[cluster as usize] = tile;
            let span = clusters.view().span(cluster as usize);
            (filled, taken) = (filled + span.len(), taken + 1);
            frontier.extend(
                neighbours[span].iter().filter(|&&other| tile_of[other as usize] == NO_EXEMPLAR),
            );
        }
    }
    Ok((tile_of, tile + 1))
}
