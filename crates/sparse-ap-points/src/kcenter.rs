//! Farthest-first traversal (Gonzalez 1985), whose radius is at most twice the best possible
//! wherever distances are symmetric and obey the triangle inequality.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use sparse_ap::{Cancel, Clustering, InputOrder, NO_EXEMPLAR, Similarities};

use crate::error::{Error, check_cancel};
use crate::neighbours::{BATCH, Collector, Index};
use crate::points::Points;

/// Where to begin and when to stop: at `clusters` centres or within `radius`, whichever comes first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The first centre.
    pub start: u32,
    /// The most centres.
    pub clusters: Option<usize>,
    /// The distance within which every point should be.
    pub radius: Option<f64>,
}

/// Centres, and the points that each covers.
#[derive(Clone, Debug)]
pub struct Cover {
    /// Similarities are negative distances.
    pub clustering: Clustering,
    /// In the order in which they were chosen.
    pub centres: Vec<u32>,
    /// The largest distance to a centre, after each was added.
    pub radii: Vec<f64>,
    /// No choice of as many centres has a smaller radius. It is half the last one, or for angles the
    /// distance at half its angle. `None` for a directed graph, where nothing is guaranteed.
    pub least_radius: Option<f64>,
}

/// A point's nearest centre so far.
#[derive(Clone, Copy)]
struct Nearest {
    /// A separation or a length. A centre's is -1, so that it is never chosen again.
    gap: f64,
    centre: u32,
}

const UNREACHED: Nearest = Nearest { gap: f64::INFINITY, centre: NO_EXEMPLAR };

/// A way to keep track of the farthest point.
trait Frontier {
    /// Records a new centre. Returns the farthest point, which is the first of equals, and its distance.
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error>;

    /// Each point's centre, with the distance as the gap.
    fn finish(self) -> Result<Vec<Nearest>, Error>;
}

fn traverse(
    points: usize,
    reach: Reach,
    cancel: &Cancel,
    mut frontier: impl Frontier,
) -> Result<Cover, Error> {
    let Reach { start: mut centre, clusters, radius } = reach;
    if centre as usize >= points {
        return Err(sparse_ap::Error::PointOutOfRange { point: centre as usize, points }.into());
    } else if let Some(wanted) = clusters.filter(|&wanted| wanted > points) {
        return Err(sparse_ap_driver::Error::TooManyClusters { wanted, points }.into());
    } else if clusters == Some(0) || !radius.map_or(clusters.is_some(), |radius| radius >= 0.0) {
        return Err(Error::Unsuitable(
            "k-center needs a number of clusters of at least 1, or a radius of at least 0".into(),
        ));
    }

    let (mut centres, mut radii) = (Vec::new(), Vec::new());
    loop {
        check_cancel(cancel)?;
        centres.push(centre);
        let farthest;
        (centre, farthest) = frontier.add(centre)?;
        radii.push(farthest);
        if centres.len() == clusters.unwrap_or(points)
            || radius.is_some_and(|radius| farthest <= radius)
        {
            break;
        }
    }
    let nearest = frontier.finish()?;
    if let unreached @ 1.. = nearest.iter().filter(|nearest| nearest.gap == f64::INFINITY).count() {
        return Err(Error::Unsuitable(format!(
            "{unreached} points have no path to any of {} centres; ask for more",
            centres.len()
        )));
    }
    let (assignment, similarities) =
        nearest.iter().map(|nearest| (nearest.centre, 0.0 - nearest.gap.max(0.0))).unzip();
    Ok(Cover {
        clustering: Clustering::with_similarities(assignment, similarities)?,
        centres,
        radii,
        least_radius: None,
    })
}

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

/// Higher for a farther point, and among equals for an earlier one. The bits of a gap order as it does.
type Rank = (i64, Reverse<u32>);

fn rank(&(point, nearest): &(u32, Nearest)) -> Rank {
    (nearest.gap.to_bits() as i64, Reverse(point))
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
    /// The highest rank outside.
    beyond: Rank,
    /// The centres that the members have met.
    met: usize,
}

impl Frontier for Pools<'_> {
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error> {
        self.centres.push(centre);
        while let Some(mut pool) = self.pools.pop() {
            pool.meet(self.points, &self.centres)?;
            pool.members.retain(|member| rank(member) > pool.beyond);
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
            .and_then(|pool| pool.members.iter().max_by_key(|member| rank(member)));
        let distance = |gap: f64| self.points.space().metric.distance(gap.max(0.0));
        Ok(farthest.map_or((centre, 0.0), |&(point, nearest)| (point, distance(nearest.gap))))
    }

    fn finish(mut self) -> Result<Vec<Nearest>, Error> {
        let (mut all, metric) = (self.pools.swap_remove(0), self.points.space().metric);
        all.meet(self.points, &self.centres)?;
        Ok(all
            .members
            .into_iter()
            .map(|(_, Nearest { gap, centre })| Nearest {
                gap: metric.distance(gap.max(0.0)),
                centre,
            })
            .collect())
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

    /// The next pool. Its least rank comes from a sample, and so its size is not exact.
    fn farthest(&self) -> Self {
        let mut sample: Vec<_> =
            self.members.iter().step_by(self.members.len() / 1024 + 1).map(rank).collect();
        let size = sample.len() / THINNING;
        let beyond = *sample.select_nth_unstable_by(size, |a, b| b.cmp(a)).1;
        let members = self.members.iter().filter(|member| rank(member) > beyond).copied().collect();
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

/// On the shortest paths from points to centres, where an edge is as long as minus its similarity.
pub fn kcenter_graph(
    similarities: &Similarities,
    reach: Reach,
    cancel: &Cancel,
) -> Result<Cover, Error> {
    if let Some((.., value)) = similarities.triples().find(|&(.., value)| value > 0.0) {
        return Err(Error::NotADistance { value });
    }
    let points = similarities.points();
    let reversed = Similarities::from_edges(
        points,
        similarities.triples().map(|(i, k, s)| (k, i, s)).collect(),
        InputOrder::Forget,
    )?;
    let is_undirected = reversed.matrix() == similarities.matrix();
    let farthest = (0..points as u32).map(|i| rank(&(i, UNREACHED))).collect();
    let cover = traverse(
        points,
        reach,
        cancel,
        Dijkstra { reversed, nearest: vec![UNREACHED; points], farthest },
    )?;
    let least_radius = cover.radii.last().filter(|_| is_undirected).map(|radius| 0.5 * radius);
    Ok(Cover { least_radius, ..cover })
}

struct Dijkstra {
    reversed: Similarities,
    nearest: Vec<Nearest>,
    /// Gaps only shrink, so an entry may overstate one.
    farthest: BinaryHeap<Rank>,
}

impl Frontier for Dijkstra {
    fn add(&mut self, centre: u32) -> Result<(u32, f64), Error> {
        let nearest = &mut self.nearest;
        nearest[centre as usize] = Nearest { gap: -1.0, centre };
        let mut queue = BinaryHeap::from([Reverse((0, centre))]);
        while let Some(Reverse((bits, k))) = queue.pop() {
            if k == centre || bits == nearest[k as usize].gap.to_bits() {
                let (members, values) = self.reversed.row(k as usize);
                for (&i, similarity) in members.iter().zip(values) {
                    let gap = f64::from_bits(bits) - similarity;
                    if gap < nearest[i as usize].gap {
                        nearest[i as usize] = Nearest { gap, centre };
                        queue.push(Reverse((gap.to_bits(), i)));
                    }
                }
            }
        }
        while let Some(entry @ (_, Reverse(i))) = self.farthest.pop() {
            match rank(&(i, nearest[i as usize])) {
                now if now == entry => return Ok((i, nearest[i as usize].gap)),
                now if now.0 >= 0 => self.farthest.push(now),
                _ => {}
            }
        }
        Ok((centre, 0.0))
    }

    fn finish(self) -> Result<Vec<Nearest>, Error> {
        Ok(self.nearest)
    }
}
