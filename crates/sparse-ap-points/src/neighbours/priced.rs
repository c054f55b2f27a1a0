//! Each point's best few exemplars, where joining one has a price as well.

use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, Error, Similarities};

use super::{BATCH, Collector, Index, NeighbourLists, Shortlist};
use crate::metric::Metric;
use crate::points::Points;

/// An index can rule exemplars out only by its lowest price. So they are split into tiers of similar
/// prices, down to this size, below which another index costs more than it saves.
const SMALLEST_SPLIT_TIER: usize = 256;
const MOST_TIERS: usize = 6;
/// As a share of a sum, this is a few hundred steps of its last digit.
const NOISE: f64 = 1e-13;

/// A shortlist of sums: what a similarity falls short of that of equal rows, and what a price exceeds the lowest by.
struct Priced<'a> {
    list: Shortlist,
    query: u32,
    metric: Metric,
    surcharges: &'a [f64],
    /// The lowest surcharge of the tier that is being scanned.
    floor: f64,
    /// No exemplar at this separation is similar enough.
    reach: f64,
    limit: f64,
}

impl Priced<'_> {
    fn update_limit(&mut self) {
        let room = self.list.limit - self.floor;
        let limit = || self.metric.separation_beyond(self.metric.similarity(0.0) - room);
        self.limit = if room > 0.0 { limit().min(self.reach) } else { 0.0 };
    }
}

/// What `point` pays for an `exemplar`. Noise at the level of rounding spreads equal points over equal exemplars.
fn sum(metric: Metric, [point, exemplar]: [u32; 2], separation: f64, surcharges: &[f64]) -> f64 {
    let sum = (metric.similarity(0.0) - metric.similarity(separation)).max(0.0)
        + surcharges[exemplar as usize];
    sum + uniform(point.into(), exemplar.into()) * (NOISE * sum + f64::MIN_POSITIVE)
}

impl Collector for Priced<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.limit
    }

    #[inline]
    fn offer(&mut self, point: u32, low: f64, high: f64, exact: impl Fn(u32) -> f64) {
        let Self { metric, query, surcharges, .. } = *self;
        let before = self.list.limit;
        let sum = |k: u32, separation| sum(metric, [query, k], separation, surcharges);
        if high < self.reach || exact(point) < self.reach {
            self.list.offer(point, sum(point, low), sum(point, high), |k| sum(k, exact(k)));
        }
        if self.list.limit != before {
            self.update_limit();
        }
    }
}

/// Each point's edges to the `count` `exemplars` whose similarity less their price is highest, among those
/// with a similarity of about `least` or more.
pub(crate) fn priced(
    points: &Points,
    exemplars: &[(u32, f64)],
    count: usize,
    least: f64,
    cancel: &Cancel,
) -> Result<Similarities, Error> {
    let mut sorted = exemplars.to_vec();
    sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut surcharges = vec![0.0; points.count()];
    sorted.iter().for_each(|&(k, price)| surcharges[k as usize] = price - sorted[0].1);
    let index = |tier: &[(u32, f64)]| {
        let members = tier.iter().map(|exemplar| exemplar.0).collect();
        Ok((surcharges[tier[0].0 as usize], Index::new(points, members)?))
    };
    let tiers = tiers(&sorted).into_iter().map(index).collect::<Result<Vec<_>, Error>>()?;
    let metric = points.space().metric;
    let reach = if least.is_finite() { metric.separation_beyond(least) } else { f64::INFINITY };
    let search = |batch: &[u32]| {
        let list = |&i: &u32| {
            let list = Shortlist::new(count, Some(i));
            Priced {
                list,
                query: i,
                metric,
                surcharges: &surcharges,
                floor: 0.0,
                reach,
                limit: reach,
            }
        };
        let mut lists: Vec<_> = batch.iter().map(list).collect();
        for (floor, index) in &tiers {
            for list in &mut lists {
                list.floor = *floor;
                list.update_limit();
            }
            index.scan(points, batch, &mut lists, u32::MAX);
        }
        let finish = |(priced, &i): (Priced<'_>, &u32)| {
            let exact = |k| points.separation_from(points.storage.row(i), k);
            let found = priced.list.points(|k| sum(metric, [i, k], exact(k), &surcharges));
            found.map(|k| (k, exact(k))).collect()
        };
        lists.into_iter().zip(batch).map(finish).collect()
    };
    NeighbourLists::gather(&points.all(), BATCH, count, cancel, search)?.into_similarities(points)
}

/// Halves the range of prices that holds most, again and again. The largest tier comes first, so that it sets the limits.
fn tiers(sorted: &[(u32, f64)]) -> Vec<&[(u32, f64)]> {
    let range = |tier: &[(u32, f64)]| tier[tier.len() - 1].1 - tier[0].1;
    let need =
        |tier: &[(u32, f64)]| range(tier) * tier.len().saturating_sub(SMALLEST_SPLIT_TIER) as f64;
    let mut tiers = vec![sorted];
    while tiers.len() < MOST_TIERS {
        tiers.sort_by(|a, b| need(a).total_cmp(&need(b)));
        let Some(tier) = tiers.pop_if(|tier| need(tier) > 0.0) else { break };
        let middle = tier.partition_point(|exemplar| exemplar.1 - tier[0].1 <= 0.5 * range(tier));
        let (cheap, dear) = tier.split_at(middle.clamp(1, tier.len() - 1));
        tiers.extend([cheap, dear]);
    }
    tiers.sort_by_key(|tier| std::cmp::Reverse(tier.len()));
    tiers
}
