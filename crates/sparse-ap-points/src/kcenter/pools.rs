//! The farthest of some feature vectors.

use std::cmp::Reverse;

use rayon::prelude::*;
use sparse_ap::Cancel;

use super::{Cover, Farness, Frontier, Nearest, Reach, UNREACHED, farness, traverse};
use crate::error::Error;
use crate::neighbours::{BATCH, Collector, Index};
use crate::points::Points;

/// On the plain distance of the points' metric: Euclidean, also for the squared one, and one less
/// the similarity for those that are no distances.
pub fn kcenter(points: &Points, reach: Reach, cancel: &Cancel) -> Result<Cover, Error> {
    let all = (0..points.count() as u32).map(|i| (i, UNREACHED)).collect();
    let pools = vec![Pool { members: all, beyond: (i64::MIN, Reverse(0)), met: 0 }];
    let cover =
        traverse(points.count(), reach, cancel, Pools { points, pools, centres: Vec::new() })?;
    let half = |&radius: &f64| match points.space().metric.is_angular() {
        // That is 1 - cos(angle / 2), in a form that keeps its digits.
        true => 0.5 * radius / (1.0 + (1.0 - 0.5 * radius).max(0.0).sqrt()),
        false => 0.5 * radius,
    };
    Ok(Cover { least_radius: cover.radii.last().map(half), ..cover })
}

/// Each pool holds one in this many points of the one before, until it is this small.
const THINNING: usize = 12;
const SMALLEST_POOL: usize = 100;
/// Fewer new centres are quicker to meet one by one.
const FEWEST_INDEXED: usize = 3;

/// Ever smaller pools of the farthest points. Gaps only shrink, so the next centre is in a pool as
/// long as any member is still farther than all others were. Those others then meet many new centres
/// in one search.
struct Pools<'a> {
    points: &'a Points,
    /// The first holds all points.
    pools: Vec<Pool>,
    centres: Vec<u32>,
}

struct Pool {
    /// Ascending.
    members: Vec<(u32, Nearest)>,
    /// The greatest farness outside.
    beyond: Farness,
    /// The centres that the members have met.
    met: usize,
}

impl Frontier for Pools<'_> {
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error> {
        self.centres.push(centre);
        while let Some(mut pool) = self.pools.pop() {
            pool.meet(self.points, &self.centres)?;
            pool.members.retain(|member| farness(member) > pool.beyond);
            if !pool.members.is_empty() {
                self.pools.push(pool);
                break;
            }
        }
        while let Some(pool) = self.pools.last().filter(|pool| pool.members.len() > SMALLEST_POOL) {
            self.pools.push(pool.farthest());
        }
        let farthest = self
            .pools
            .last()
            .and_then(|pool| pool.members.iter().max_by_key(|member| farness(member)));
        let distance = |gap: f64| self.points.space().metric.distance(gap.max(0.0));
        Ok(farthest.map_or((centre, 0.0), |&(point, nearest)| (point, distance(nearest.gap))))
    }

    fn finish(mut self) -> Result<Vec<Nearest>, Error> {
        let (mut all, metric) = (self.pools.swap_remove(0), self.points.space().metric);
        all.meet(self.points, &self.centres)?;
        let measured = |own: Nearest| Nearest { gap: metric.distance(own.gap.max(0.0)), ..own };
        Ok(all.members.into_iter().map(|(_, nearest)| measured(nearest)).collect())
    }
}

impl Pool {
    fn meet(&mut self, points: &Points, centres: &[u32]) -> Result<(), Error> {
        let new = &centres[std::mem::replace(&mut self.met, centres.len())..];
        for &centre in new {
            if let Ok(place) = self.members.binary_search_by_key(&centre, |member| member.0) {
                self.members[place].1 = Nearest { gap: -1.0, centre };
            }
        }
        let index =
            (new.len() >= FEWEST_INDEXED).then(|| Index::new(points, new.into())).transpose()?;
        self.members.par_chunks_mut(BATCH).with_min_len(8).for_each(|members| {
            let wanted: Vec<_> = members.iter().map(|member| member.0).collect();
            let mut lists: Vec<_> = members
                .iter_mut()
                .map(|(point, nearest)| Nearer { points, point: *point, nearest })
                .collect();
            match &index {
                Some(index) => index.scan(points, &wanted, &mut lists, u32::MAX),
                None => lists
                    .iter_mut()
                    .for_each(|list| new.iter().for_each(|&centre| list.try_centre(centre))),
            }
        });
        Ok(())
    }

    /// The next pool. Its least farness comes from a sample, and so its size is not exact.
    fn farthest(&self) -> Self {
        let mut sample: Vec<_> =
            self.members.iter().step_by(self.members.len() / 1024 + 1).map(farness).collect();
        let size = sample.len() / THINNING;
        let beyond = *sample.select_nth_unstable_by(size, |a, b| b.cmp(a)).1;
        let members =
            self.members.iter().filter(|member| farness(member) > beyond).copied().collect();
        Self { members, beyond, met: self.met }
    }
}

/// Takes any centre that is nearer than a point's own.
struct Nearer<'a> {
    points: &'a Points,
    point: u32,
    nearest: &'a mut Nearest,
}

impl Collector for Nearer<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.nearest.gap
    }

    #[inline]
    fn offer(&mut self, centre: u32, low: f64, _: f64, _: impl Fn(u32) -> f64) {
        if low < self.nearest.gap {
            self.try_centre(centre);
        }
    }
}

impl Nearer<'_> {
    #[inline]
    fn try_centre(&mut self, centre: u32) {
        let gap = self.points.separation(self.point, centre);
        if gap < self.nearest.gap {
            *self.nearest = Nearest { gap, centre };
        }
    }
}
