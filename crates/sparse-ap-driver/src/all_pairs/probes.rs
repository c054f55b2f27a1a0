//! Which points each cluster's members are compared with: those that have its exemplar among their
//! nearest few. How many those must be is measured, and data without structure get many.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::noise::uniform;
use sparse_ap::simd::simd_level;
use sparse_ap::{NO_EXEMPLAR, Similarities};

use super::{AllPairs, PairsTuning, ROWS, Table};
use crate::error::Error;
use crate::flags::listed;

/// The nearest exemplars that every point knows, and gets edges to: a round may drop all but one.
pub(super) const LEAST_DEPTH: usize = 4;

const NO_EDGE: (u32, f64) = (NO_EXEMPLAR, f64::NEG_INFINITY);

/// The exemplars as they stand, and each point's nearest ones.
pub(super) struct Standing {
    pub assignment: Assignment,
    pub depth: usize,
    /// `depth` edges for each point, the best first. Spare places have no exemplar.
    ranked: Vec<(u32, f64)>,
}

/// Clusters, or all of them as one, each with the points that may join its members.
pub(super) struct Meeting {
    pub members: Vec<u32>,
    pub visitors: Vec<u32>,
}

impl Standing {
    /// A point without an edge to any exemplar becomes one. Similarities from a table may be rounded.
    pub fn new(
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: Vec<bool>,
        depth: usize,
    ) -> Result<Self, Error> {
        let (count, all): (_, Vec<_>) =
            (listed(&is_exemplar).len(), (0..pairs.points() as u32).collect());
        match pairs.table().filter(|table| count > 0 && !table.has_index(count)) {
            Some(table) => Self::ranked_by(preferences, is_exemplar, depth, |is_exemplar| {
                scan(table, &all, &listed(is_exemplar), depth)
            }),
            None => Self::exact(pairs, preferences, is_exemplar, depth),
        }
    }

    /// As [`new`](Self::new), with the input's own values in place of rounded ones.
    pub fn exact(
        pairs: &dyn AllPairs,
        preferences: &[f64],
        is_exemplar: Vec<bool>,
        depth: usize,
    ) -> Result<Self, Error> {
        Self::ranked_by(preferences, is_exemplar, depth, |is_exemplar| {
            let near = pairs.nearest(is_exemplar, depth)?;
            let mut ranked = vec![NO_EDGE; pairs.points() * depth];
            let rows = ranked.par_chunks_mut(depth).with_min_len(1 << 9).enumerate();
            rows.for_each(|(i, ranked)| {
                for (place, (_, k, s)) in ranked.iter_mut().zip(near.edges_of(i as u32)) {
                    *place = (k, s);
                }
                ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            });
            Ok(ranked)
        })
    }

    fn ranked_by(
        preferences: &[f64],
        mut is_exemplar: Vec<bool>,
        depth: usize,
        rank: impl Fn(&[bool]) -> Result<Vec<(u32, f64)>, Error>,
    ) -> Result<Self, Error> {
        loop {
            let ranked = rank(&is_exemplar)?;
            let own = |i: usize| {
                if is_exemplar[i] { (i as u32, preferences[i]) } else { ranked[i * depth] }
            };
            let (exemplars, similarities) =
                (0..preferences.len()).into_par_iter().with_min_len(1 << 12).map(own).unzip();
            let assignment = Assignment { exemplars, similarities };
            if assignment.orphans().inspect(|&i| is_exemplar[i as usize] = true).count() == 0 {
                return Ok(Self { assignment, depth, ranked });
            }
        }
    }

    /// A point's nearest exemplars other than itself.
    pub fn ranked(&self, i: u32) -> &[(u32, f64)] {
        &self.ranked[i as usize * self.depth..][..self.depth]
    }

    /// A point's edges to its nearest exemplars.
    pub fn edges(&self, i: u32) -> impl Iterator<Item = (u32, u32, f64)> {
        let nearest = self.ranked(i)[..LEAST_DEPTH].iter().filter(|edge| edge.1.is_finite());
        nearest.map(move |&(k, s)| (i, k, s))
    }

    /// The graph of those edges alone.
    pub fn graph(&self) -> Result<Similarities, Error> {
        let points = self.assignment.exemplars.len();
        Ok(Similarities::generated(points, LEAST_DEPTH * points, |i| self.edges(i))?)
    }

    /// The other members of each cluster, in the order of the exemplars.
    pub fn members(&self) -> Vec<(u32, Vec<u32>)> {
        let exemplars = &self.assignment.exemplars;
        let others = (0..).zip(exemplars).filter(|&(i, &k)| i != k).map(|(i, &k)| (k, i));
        self.grouped(others)
    }

    /// Each cluster with those of the `members` that it has, and the `clients` that have its exemplar
    /// among their `depth` nearest, and not below their `floor`.
    pub fn meetings(
        &self,
        members: impl Iterator<Item = u32>,
        clients: impl Iterator<Item = u32>,
        depth: Option<usize>,
        floor: impl Fn(u32) -> f64,
    ) -> Vec<Meeting> {
        let exemplars = &self.assignment.exemplars;
        let clusters = self.grouped(members.map(|k| (exemplars[k as usize], k)));
        let members = clusters.into_iter().map(|(_, members)| members);
        let meetings: Vec<_> = match depth {
            None => {
                vec![Meeting { members: members.flatten().collect(), visitors: clients.collect() }]
            }
            Some(depth) => {
                let visits = clients.flat_map(|i| {
                    let own = (exemplars[i as usize] == i).then_some(i);
                    let floor = floor(i);
                    let others = self.ranked(i)[..depth]
                        .iter()
                        .take_while(move |edge| edge.1 >= floor)
                        .map(|edge| edge.0);
                    own.into_iter().chain(others).filter(|&k| k != NO_EXEMPLAR).map(move |k| (k, i))
                });
                members
                    .zip(self.grouped(visits))
                    .map(|(members, (_, visitors))| Meeting { members, visitors })
                    .collect()
            }
        };
        meetings.into_iter().filter(|meeting| !meeting.members.is_empty()).collect()
    }

    /// The points of some pairs, by their exemplar.
    fn grouped(&self, pairs: impl Iterator<Item = (u32, u32)>) -> Vec<(u32, Vec<u32>)> {
        let (mut places, mut groups) = (vec![0; self.assignment.exemplars.len()], Vec::new());
        for (k, _) in (0..).zip(&self.assignment.exemplars).filter(|&(i, &k)| i == k) {
            places[k as usize] = groups.len() as u32;
            groups.push((k, Vec::new()));
        }
        pairs.for_each(|(k, i)| groups[places[k as usize] as usize].1.push(i));
        groups
    }
}

/// Whether meeting so many clusters one by one is quicker than meeting all at once.
pub(super) fn is_worth_ranking(depth: usize, clusters: usize) -> bool {
    3 * depth <= clusters
}

/// The least depths at which the shares `recall` and `met_recall` of the points meet the candidate that they would join.
/// `None` if they might as well meet all.
///
/// The exemplars stand in for candidates: were one none, it would be in the cluster of its nearest other.
pub(super) fn needed_depths(
    table: &dyn Table,
    is_exemplar: &[bool],
    tuning: PairsTuning,
) -> Result<[Option<usize>; 2], Error> {
    let exemplars = listed(is_exemplar);
    let depths =
        (LEAST_DEPTH..=tuning.most_depth).filter(|&depth| is_worth_ranking(depth, exemplars.len()));
    let Some(deepest) = depths.clone().next_back() else { return Ok([None; 2]) };
    let points = is_exemplar.len() as f64;
    let sample = (0..tuning.clients as u64).map(|draw| (uniform(0, draw) * points) as u32);
    let sample: Vec<_> = sample.filter(|&i| !is_exemplar[i as usize]).collect();
    let ranked = scan(table, &sample, &exemplars, deepest)?;
    let ranked = ranked.chunks(deepest).filter(|ranked| ranked[0].1 > ranked[1].1);
    let homes =
        scan(table, &ranked.clone().map(|ranked| ranked[0].0).collect::<Vec<_>>(), &exemplars, 1)?;
    let rank = |(ranked, home): (&[(u32, f64)], (u32, f64))| {
        ranked.iter().position(|edge| edge.0 == home.0).unwrap_or(deepest)
    };
    let ranks: Vec<_> = ranked.zip(homes).map(rank).collect();
    let is_enough = |depth: usize, recall: f64| {
        ranks.iter().filter(|&&rank| rank < depth).count() as f64 >= recall * ranks.len() as f64
    };
    // Among very many clusters, meeting all would take quadratic time, and later rounds find what this misses.
    let is_crowded = is_worth_ranking(3 * deepest, exemplars.len());
    let least = |recall| depths.clone().find(|&depth| is_enough(depth, recall));
    Ok([tuning.recall, tuning.met_recall]
        .map(|recall| least(recall).or(is_crowded.then_some(deepest))))
}

/// For each of some `points`, its `depth` best `exemplars` other than itself. Those ascend.
fn scan(
    table: &dyn Table,
    points: &[u32],
    exemplars: &[u32],
    depth: usize,
) -> Result<Vec<(u32, f64)>, Error> {
    let (fill, level) = (table.columns(exemplars)?, simd_level());
    let rank = |block: &mut Vec<f64>, (points, ranked): (&[u32], &mut [(u32, f64)])| {
        block.resize(points.len() * exemplars.len(), 0.0);
        fill(points, block)?;
        let rows =
            points.iter().zip(block.chunks_mut(exemplars.len())).zip(ranked.chunks_mut(depth));
        dispatch!(level, simd => for ((i, row), ranked) in rows {
            if let Ok(place) = exemplars.binary_search(i) {
                row[place] = f64::NEG_INFINITY;
            }
            for edge in ranked {
                let Some(place) = place_of_best(simd, row) else { break };
                *edge = (exemplars[place], std::mem::replace(&mut row[place], f64::NEG_INFINITY));
            }
        });
        Ok(())
    };
    let mut ranked = vec![NO_EDGE; points.len() * depth];
    let parts = points.par_chunks(ROWS).zip(ranked.par_chunks_mut(ROWS * depth));
    parts.try_for_each_init(Vec::new, rank).map(|()| ranked)
}

/// The place of a largest value above `-inf`.
#[inline(always)]
fn place_of_best<S: Simd>(simd: S, values: &[f64]) -> Option<usize> {
    let (whole, rest) = values.as_chunks::<8>();
    let (mut highest, mut starts) =
        (f64x8::splat(simd, f64::NEG_INFINITY), f64x8::splat(simd, 0.0));
    let mut start = starts;
    for part in whole {
        let part = f64x8::load_array_ref(simd, part);
        starts = part.simd_gt(highest).select(start, starts);
        (highest, start) = (highest.max(part), start + 8.0);
    }
    let (mut best, mut lane) = (f64::NEG_INFINITY, 0);
    for (place, &value) in highest.as_slice().iter().chain(rest).enumerate() {
        lane = select_unpredictable(value > best, place, lane);
        best = if value > best { value } else { best };
    }
    let place = select_unpredictable(
        lane < 8,
        starts[lane % 8] as u32 as usize + lane,
        (8 * whole.len() + lane).wrapping_sub(8),
    );
    (best > f64::NEG_INFINITY).then_some(place)
}
