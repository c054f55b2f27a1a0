//! The farthest of some feature vectors.

use std::cmp::Reverse;

use rayon::prelude::*;
use sparse_ap::Cancel;

use super::{
    Cover, Farness, Found, Frontier, Leaders, Nearest, Reach, UNREACHED, farness, traverse,
};
use crate::error::Error;
use crate::neighbours::{BATCH, Collector, Index};
use crate::points::Points;

/// On the plain distance of the points' metric: Euclidean, also for the squared one, and one less
/// the similarity for those that are no distances.
pub fn kcenter(points: &Points, reach: Reach<'_>, cancel: &Cancel) -> Result<Cover, Error> {
    let leaders = &Leaders::new(points.count(), reach)?;
    let all = (0..leaders.clients as u32).map(|i| (i, UNREACHED)).collect();
    let pools = vec![Pool { members: all, beyond: (i64::MIN, Reverse(0)), met: [0; 2] }];
    let index = leaders.are_limited().then(|| Index::new(points, leaders.all().collect()));
    let frontier = Pools {
        points,
        leaders,
        index: index.transpose()?,
        pools,
        centres: Vec::new(),
        settled: Vec::new(),
    };
    traverse(leaders, reach, cancel, frontier)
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
    leaders: &'a Leaders,
    /// The points that may be centres, unless all points may.
    index: Option<Index<'a>>,
    /// The first holds all points.
    pools: Vec<Pool>,
    centres: Vec<u32>,
    /// The points whose centre is final, each with that centre.
    settled: Vec<(u32, u32)>,
}

struct Pool {
    /// The points, ascending, each with its nearest centre.
    members: Vec<(u32, Nearest)>,
    /// The greatest farness of a point outside the pool.
    beyond: Farness,
    /// How many centres, and how many settled points, the pool has met.
    met: [usize; 2],
}

impl Frontier for Pools<'_> {
    fn add(&mut self, centre: u32) {
        self.centres.push(centre);
    }

    fn settle(&mut self, point: u32, centre: u32) {
        self.settled.push((point, centre));
    }

    fn farthest(&mut self) -> Result<Option<Found>, Error> {
        while let Some(mut pool) = self.pools.pop() {
            pool.meet(self.points, &self.centres, &self.settled)?;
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
        let open = farthest.filter(|(_, nearest)| nearest.gap >= 0.0);
        Ok(open.map(|&(point, nearest)| (point, self.points.distance(point, nearest.centre))))
    }

    fn nearest_leader(&mut self, point: u32) -> Found {
        let Some(index) = self.index.as_ref().filter(|_| !self.leaders.may_lead[point as usize])
        else {
            return (point, 0.0);
        };
        let own = self.pools.last_mut().and_then(|pool| pool.member(point).copied());
        let nearest = &mut own.unwrap_or(UNREACHED);
        let mut lists = [Nearer { points: self.points, point, nearest }];
        index.scan(self.points, &[point], &mut lists, u32::MAX);
        (nearest.centre, self.points.distance(point, nearest.centre))
    }

    /// By the triangle inequality, the points are at least `apart` less `floor` from each other.
    fn parting_radius(&self, apart: f64, floor: f64) -> Option<f64> {
        if !self.points.space().metric.is_angular() {
            return Some(0.5 * (apart - floor));
        }
        // Angles obey it, and the distance is twice the squared sine of half the angle.
        let half_angle = |distance: f64| (0.5 * distance).sqrt().min(1.0).asin();
        Some(2.0 * (0.5 * (half_angle(apart) - half_angle(floor)).max(0.0)).sin().powi(2))
    }

    fn finish(mut self) -> Result<Vec<Nearest>, Error> {
        let mut all = self.pools.swap_remove(0);
        all.meet(self.points, &self.centres, &self.settled)?;
        let measured = |&(point, own): &(u32, Nearest)| Nearest {
            gap: self.points.distance(point, own.centre),
            ..own
        };
        Ok(all.members.par_iter().with_min_len(8 * BATCH).map(measured).collect())
    }
}

impl Pool {
    fn member(&mut self, point: u32) -> Option<&mut Nearest> {
        let place = self.members.binary_search_by_key(&point, |member| member.0).ok()?;
        Some(&mut self.members[place].1)
    }

    fn meet(
        &mut self,
        points: &Points,
        centres: &[u32],
        settled: &[(u32, u32)],
    ) -> Result<(), Error> {
        let met = std::mem::replace(&mut self.met, [centres.len(), settled.len()]);
        for &(point, centre) in &settled[met[1]..] {
            if let Some(nearest) = self.member(point) {
                *nearest = Nearest { gap: -1.0, centre };
            }
        }
        let new = &centres[met[0]..];
        if new.is_empty() {
            return Ok(());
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
        let gap = self.points.separation(self.point, centre).max(0.0);
        if gap < self.nearest.gap {
            *self.nearest = Nearest { gap, centre };
        }
    }
}
