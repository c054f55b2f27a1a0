//! Approximate neighbours for many points in many dimensions: search only the nearest k-means cells.
//!
//! How many cells are needed is measured on a sample, so data without structure get a full search.

use rayon::prelude::*;
use sparse_ap::Cancel;
use sparse_ap::noise::sampled;

use super::NeighbourLists;
use super::panels::{CoordinateFrame, Panels, QueryBatch};
use super::shortlist::Shortlist;
use crate::error::Error;
use crate::points::Points;

/// Points whose true neighbours size the search, and as many that then estimate its recall.
const SAMPLE: usize = 384;
/// The cells only sort the points roughly, so k-means gets few points for each and few rounds.
const SAMPLE_PER_CELL: usize = 32;
const MEANS_ROUNDS: usize = 4;
/// The nearest cells that are ranked for each point, before it is known how many it must search.
const RANKED_CELLS: usize = 16;

/// What an approximate search is sized for.
#[derive(Clone, Copy)]
pub(crate) struct SearchGoal {
    /// The share of true neighbours that it should find.
    pub recall: f64,
    /// The most cells that a point searches for them.
    pub most_probes: usize,
}

/// Each point's `count` approximate neighbours, and the estimated recall.
pub(super) fn approximate(
    points: &Points,
    count: usize,
    goal: SearchGoal,
    cancel: &Cancel,
) -> Result<(NeighbourLists, f64), Error> {
    let (all, centres) = (points.all(), centres(points, cancel)?);
    let cells = centres.count();
    let nearest_cells =
        |wanted: &[u32], count| centres.nearest(centres.all(), points, wanted, count, cancel);
    let exact = |wanted: &[u32]| points.nearest(points.all(), points, wanted, count, cancel);
    let sample = sampled(1, &all, 2 * SAMPLE);
    let truth = exact(&sample)?;

    // One ranking gives both a point's own cell and, nearly always, all those that it must search.
    let mut ranked = nearest_cells(&all, cells.min(RANKED_CELLS))?;
    ranked.sort_rows();
    let home = |i: u32| ranked.row(i as usize)[0].0;
    let mut sample_cells = nearest_cells(&sample, cells)?;
    sample_cells.sort_rows();
    let rank = |row: usize, k: u32| {
        sample_cells.row(row).iter().position(|&(cell, _)| cell == home(k)).unwrap_or(0)
    };
    let mut ranks: Vec<_> = (0..sample.len())
        .step_by(2)
        .flat_map(|row| truth.row(row).iter().map(move |&(k, _)| rank(row, k)))
        .collect();
    ranks.sort_unstable();
    let probes = 1 + ranks.get((goal.recall * ranks.len() as f64) as usize).copied().unwrap_or(0);
    let probes = probes.min(goal.most_probes);
    if 2 * probes > cells {
        return Ok((exact(&all)?, 1.0));
    }

    let mut members = vec![Vec::new(); cells];
    all.iter().for_each(|&i| members[home(i) as usize].push(i));
    let probed = if probes > ranked.width { nearest_cells(&all, probes)? } else { ranked };
    let lists =
        search_cells(points, members, |i| &probed.row(i as usize)[..probes], count, cancel)?;
    let hits = |row: usize| {
        let farthest = truth.row(row).iter().map(|&(_, separation)| separation).fold(0.0, f64::max);
        let found = lists.row(sample[row] as usize);
        found.iter().filter(|&&(_, separation)| separation <= farthest).count()
    };
    let recall = (1..sample.len()).step_by(2).map(hits).sum::<usize>() as f64
        / (sample.len() / 2 * count) as f64;
    Ok((lists, recall))
}

/// A few rounds of k-means on a sample.
fn centres(points: &Points, cancel: &Cancel) -> Result<Points, Error> {
    let (all, count) = (points.all(), points.count().isqrt());
    let sample = sampled(2, &all, SAMPLE_PER_CELL * count);
    let mut members: Vec<_> = sampled(3, &all, count).into_iter().map(|i| vec![i]).collect();
    for _ in 0..MEANS_ROUNDS {
        let centres = points.centroids(&members)?;
        let nearest = centres.nearest(centres.all(), points, &sample, 1, cancel)?;
        let mut moved = vec![Vec::new(); count];
        for (row, &i) in sample.iter().enumerate() {
            moved[nearest.row(row)[0].0 as usize].push(i);
        }
        for (cell, moved) in moved.into_iter().enumerate().filter(|(_, moved)| !moved.is_empty()) {
            members[cell] = moved;
        }
    }
    points.centroids(&members)
}

/// The points of one cell go together, since they search much the same cells.
fn search_cells<'a>(
    points: &Points,
    members: Vec<Vec<u32>>,
    probes: impl Fn(u32) -> &'a [(u32, f64)] + Sync,
    count: usize,
    cancel: &Cancel,
) -> Result<NeighbourLists, Error> {
    let order: Vec<_> = members.concat();
    let frame = CoordinateFrame::new(points, &order, points.width());
    let cells: Vec<_> = members
        .into_par_iter()
        .map(|members| Panels::new(points, &frame, members))
        .collect::<Result<_, _>>()?;
    let mut lists = NeighbourLists::gather(&order, 256, count, cancel, |batch| {
        let queries = QueryBatch::new(&frame, points, batch);
        let mut lists: Vec<_> = batch.iter().map(|&i| Shortlist::new(count, Some(i))).collect();
        let mut wanted: Vec<_> = batch
            .iter()
            .enumerate()
            .flat_map(|(row, &i)| probes(i).iter().map(move |&(cell, _)| (cell, row)))
            .collect();
        wanted.sort_unstable();
        let mut visits: Vec<_> = wanted.chunk_by(|a, b| a.0 == b.0).collect();
        visits.sort_by_key(|visit| std::cmp::Reverse(visit.len()));
        for visit in visits {
            let (cell, rows): (_, Vec<_>) =
                (&cells[visit[0].0 as usize], visit.iter().map(|&(_, row)| row).collect());
            cell.scan(&queries, &rows, &mut lists, cell.members.len());
        }
        lists
            .into_iter()
            .zip(batch)
            .map(|(list, &i)| list.finish(|k| points.separation(i, k)))
            .collect()
    })?;
    lists.unsort(&order);
    Ok(lists)
}
