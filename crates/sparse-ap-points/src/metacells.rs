//! Very many clusters of about one size, in time that grows with the points and not with their square.
//!
//! The points are halved until the blocks are small, and the search under size limits solves each
//! block. Then points move to the nearest mean that has room. That mends the cuts between blocks,
//! and in many dimensions a mean tells a cluster's place better than its exemplar does.

use rayon::prelude::*;
use sparse_ap::noise::stratified;
use sparse_ap::{Cancel, check_length};
use sparse_ap_driver::{Options, Sizes, Tuning};

use crate::all_pairs::cluster_points;
use crate::error::Error;
use crate::metric::Metric;
use crate::neighbours::{Links, knn};
use crate::points::Points;

/// The most clusters in a block. More take longer for each point, and fewer lose purity at the cuts.
const BLOCK_CLUSTERS: usize = 192;
/// A cut leaves at least one in so many points on each side, so that outliers make no block.
const MOST_UNEVEN: usize = 6;
/// So many of Lloyd's steps take a cut to a gap, if there is one.
const CUT_STEPS: usize = 4;
/// A point may move to so many of the clusters that are nearest to its own.
const NEAR_CLUSTERS: usize = 16;
/// By then few points still move.
const MOVING_ROUNDS: usize = 10;
/// Points per parallel task.
const GRAIN: usize = 1 << 10;

/// Clusters of about one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metacells {
    /// Each point's cluster. They are numbered stratum by stratum.
    pub labels: Vec<u32>,
    /// Each cluster's member that is nearest to its mean.
    pub exemplars: Vec<u32>,
}

/// Clusters of half to twice `size` points, in none of which two `strata` meet. A stratum of less
/// than half of `size` is one cluster. The metric must be the squared distance.
pub fn metacells(
    points: &Points,
    strata: &[u32],
    size: usize,
    seed: u64,
    cancel: &Cancel,
) -> Result<Metacells, Error> {
    check_length("strata", points.count(), strata.len())?;
    if size == 0 || points.space().metric != Metric::SqEuclidean {
        return Err(Error::Unsuitable("metacells need a size, and squared distances".into()));
    }
    let division = Division { points, size: size.min(points.count()), seed, cancel };
    let mut order = points.all();
    order.sort_by_key(|&i| strata[i as usize]);
    let parts = order.par_chunk_by(|&a, &b| strata[a as usize] == strata[b as usize]);
    let parts = parts.map(|stratum| division.mended(division.divided(stratum.into())?));
    let clusters = parts.collect::<Result<Vec<_>, Error>>()?.concat();

    let mut labels = vec![0; points.count()];
    for (label, members) in (0..).zip(&clusters) {
        members.iter().for_each(|&i| labels[i as usize] = label);
    }
    let means = division.means(&clusters)?;
    let exemplar = |(label, members): (usize, &Vec<u32>)| {
        division.nearest(members.iter().copied(), &means, label as u32)
    };
    Ok(Metacells { labels, exemplars: clusters.par_iter().enumerate().map(exemplar).collect() })
}

/// The members of each cluster.
type Clusters = Vec<Vec<u32>>;

struct Division<'a> {
    points: &'a Points,
    size: usize,
    seed: u64,
    cancel: &'a Cancel,
}

impl Division<'_> {
    fn bounds(&self) -> [usize; 2] {
        [self.size.div_ceil(2), 2 * self.size]
    }

    fn means(&self, clusters: &[Vec<u32>]) -> Result<Points, Error> {
        Ok(self.points.centroids(clusters)?.beside(self.points)?.into_owned())
    }

    fn separation(&self, point: u32, means: &Points, mean: u32) -> f64 {
        means.separation_from(self.points.storage.row(point), mean)
    }

    /// The one of the `members` that is nearest to a `mean`.
    fn nearest(&self, members: impl Iterator<Item = u32>, means: &Points, mean: u32) -> u32 {
        let separations = members.map(|i| (self.separation(i, means, mean), i));
        separations.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, i)| i)
    }

    fn divided(&self, members: Vec<u32>) -> Result<Clusters, Error> {
        self.cancel.check()?;
        let count = (members.len() + self.size / 2) / self.size;
        if count <= 1 {
            return Ok(vec![members]);
        } else if count <= BLOCK_CLUSTERS {
            return self.solved(&members, count);
        }
        let [first, second] = self.halves(members)?;
        let (first, second) = rayon::join(|| self.divided(first), || self.divided(second));
        Ok([first?, second?].concat())
    }

    /// Two-means, from two members by lot.
    fn halves(&self, members: Vec<u32>) -> Result<[Vec<u32>; 2], Error> {
        let (len, lot) = (members.len(), stratified(self.seed, members.len(), 2));
        let mut halves = [0, 1].map(|half| vec![members[lot(half) as usize]]);
        for _ in 0..CUT_STEPS {
            let means = self.means(&halves)?;
            let lean =
                |&i: &u32| (self.separation(i, &means, 0) - self.separation(i, &means, 1), i);
            let mut leans: Vec<_> = members.par_iter().with_min_len(GRAIN).map(lean).collect();
            let cut = leans.iter().filter(|&&(lean, _)| lean < 0.0).count();
            let cut = cut.clamp(len / MOST_UNEVEN, len - len / MOST_UNEVEN);
            let all = leans.clone();
            let order = |a: &(f64, u32), b: &(f64, u32)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            let border = *leans.select_nth_unstable_by(cut, order).1;
            halves = [true, false].map(|is_first| {
                let own = all.iter().filter(|lean| order(lean, &border).is_lt() == is_first);
                own.map(|&(_, i)| i).collect()
            });
        }
        Ok(halves)
    }

    fn solved(&self, members: &[u32], count: usize) -> Result<Clusters, Error> {
        let [min, max] = self.bounds().map(|bound| Some(bound as f64));
        let options = Options {
            clusters: Some(count),
            sizes: Sizes { min, max, capacities: Vec::new() },
            seed: self.seed,
            tuning: Tuning::for_blocks(),
            ..Options::default()
        };
        let block = self.points.subset(members);
        let found = cluster_points(&block, &options, &mut self.cancel.clone())?.clustering;
        let mut clusters = vec![Vec::new(); count];
        for (&i, &label) in members.iter().zip(&found.member_labels()) {
            clusters[label as usize].push(i);
        }
        Ok(clusters)
    }

    /// Lloyd's iteration within the bounds, in which the points that gain most move first.
    fn mended(&self, mut clusters: Clusters) -> Result<Clusters, Error> {
        if clusters.len() == 1 {
            return Ok(clusters);
        }
        let near = knn(&self.means(&clusters)?, NEAR_CLUSTERS, Links::Directed, None, self.cancel)?;
        let [least, most] = self.bounds();
        for _ in 0..MOVING_ROUNDS {
            self.cancel.check()?;
            let means = self.means(&clusters)?;
            let best_move = |i: u32, home: u32| {
                let own = self.separation(i, &means, home);
                let gain = |(_, k, _)| (own - self.separation(i, &means, k), i, home, k);
                let gains = near.similarities.edges_of(home).map(gain);
                gains.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0)
            };
            let moves = clusters.par_iter().enumerate().flat_map_iter(|(home, members)| {
                members.iter().filter_map(move |&i| best_move(i, home as u32))
            });
            let mut moves: Vec<_> = moves.collect();
            moves.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, i, from, to) in moves {
                if clusters[from as usize].len() > least && clusters[to as usize].len() < most {
                    clusters[from as usize].retain(|&member| member != i);
                    clusters[to as usize].push(i);
                }
            }
        }
        Ok(clusters)
    }
}
