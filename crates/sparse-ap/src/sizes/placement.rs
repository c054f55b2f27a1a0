//! The limits on the sizes of clusters, and a placement of the points that may break them.

use super::DEAREST;
use crate::assign::NO_EXEMPLAR;
use crate::quantile::typical;

/// A problem with size limits, apart from its edges. Every vector has an entry for each point.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The first so many points need an exemplar. The others can only lead.
    pub clients: usize,
    /// What a point adds to its cluster's load, and what its costs are multiplied by.
    pub weights: Vec<f64>,
    /// What being an exemplar costs. It is infinite where that is forbidden.
    pub opening_costs: Vec<f64>,
    /// Whether a point must be an exemplar.
    pub is_kept: Vec<bool>,
    /// Whether others may join a point.
    pub is_site: Vec<bool>,
    /// The least and the greatest load of a point's cluster.
    pub bounds: Vec<[f64; 2]>,
    /// An edge with a lower similarity does not count.
    pub least_similarity: f64,
    /// If given, the last point is no real one, and any client may join it at this cost.
    pub fallback: Option<f64>,
}

impl Limits {
    /// Whether a `client` may join a `site` that it has this `similarity` to.
    pub fn allows(&self, client: u32, site: u32, similarity: f64) -> bool {
        (client as usize) < self.clients
            && similarity >= self.least_similarity
            && similarity > f64::NEG_INFINITY
            && self.is_site[site as usize]
            && !self.is_kept[client as usize]
            && client != site
    }

    /// The weight of all clients.
    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The weight of every client that has any, if they all have the same.
    pub fn common_weight(&self) -> Option<f64> {
        let mut weights = self.weights.iter().copied().filter(|&weight| weight > 0.0);
        weights.next().filter(|&first| weights.all(|weight| weight == first))
    }

    /// Whether a `load` is within the bounds of a `site`.
    pub fn fits(&self, site: usize, load: f64) -> bool {
        (self.bounds[site][0]..=self.bounds[site][1]).contains(&load)
    }
}

/// Who leads and who joins whom. The loads need not be within their bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// Each point's exemplar: itself if it is one, and none if it is a closed site.
    pub homes: Vec<u32>,
    /// The negated similarity of each member to its exemplar, and 0 for the other points.
    pub costs: Vec<f64>,
    /// What each exemplar charges for a unit of weight. It is negative where members are short.
    pub prices: Vec<f64>,
}

impl Placement {
    /// Whether a point is an exemplar.
    pub fn is_open(&self, point: u32) -> bool {
        self.homes[point as usize] == point
    }

    /// The exemplars, ascending.
    pub fn exemplars(&self) -> Vec<u32> {
        (0..self.homes.len() as u32).filter(|&k| self.is_open(k)).collect()
    }

    /// The total weight of each point's cluster.
    pub fn loads(&self, limits: &Limits) -> Vec<f64> {
        let mut loads = vec![0.0; self.homes.len()];
        for (&home, weight) in self.homes[..limits.clients].iter().zip(&limits.weights) {
            loads[home as usize] += weight;
        }
        loads
    }

    /// By how much the members cost more than they would as the cheapest of them.
    pub fn shortfall(&self, limits: &Limits) -> f64 {
        let members = || (0..limits.clients).filter(|&i| !self.is_open(i as u32));
        let least = members().map(|i| self.costs[i]).fold(f64::INFINITY, f64::min);
        members().map(|i| limits.weights[i] * (self.costs[i] - least)).sum()
    }

    /// Closes the sites that have no members, unless they are kept or earn something.
    pub fn close_empty(&mut self, limits: &Limits) {
        let mut is_used = limits.is_kept.clone();
        self.homes[..limits.clients].iter().for_each(|&home| is_used[home as usize] = true);
        for k in (limits.clients..self.homes.len())
            .filter(|&k| !is_used[k] && limits.opening_costs[k] >= 0.0)
        {
            self.homes[k] = NO_EXEMPLAR;
        }
    }

    /// The total weight by which the loads are out of bounds.
    pub fn overload(&self, limits: &Limits) -> f64 {
        let loads = self.loads(limits);
        let beyond = |k: u32| {
            let (load, [least, most]) = (loads[k as usize], limits.bounds[k as usize]);
            (load - most).max(least - load).max(0.0)
        };
        self.exemplars().into_iter().map(beyond).sum()
    }

    /// Whether every load is within its bounds.
    pub fn fits(&self, limits: &Limits) -> bool {
        self.overload(limits) == 0.0
    }

    /// The load that a cluster will usually have, and what an exemplar usually costs beyond its cost as a
    /// member, for each unit of that load.
    pub fn usual_load_and_depth(&self, limits: &Limits) -> (f64, f64) {
        let mut exemplars = self.exemplars();
        exemplars.truncate(exemplars.len() - usize::from(limits.fallback.is_some()));
        let total = limits.total_weight();
        let bound = |side: usize| {
            typical(exemplars.iter().map(|&k| limits.bounds[k as usize][side]).collect())
                .unwrap_or(total)
        };
        let weight = total / limits.clients as f64;
        let load = (total / exemplars.len() as f64).max(bound(0)).min(bound(1)).max(weight);
        let members = (0..limits.clients).filter(|&i| !self.is_open(i as u32));
        let cost = typical(members.map(|i| self.costs[i]).collect()).unwrap_or(0.0);
        let saved = if limits.clients + 1 < self.homes.len() { 0.0 } else { weight * cost };
        let free = (0..self.homes.len()).filter(|&k| limits.is_site[k] && !limits.is_kept[k]);
        let opening_cost = typical(free.map(|k| limits.opening_costs[k]).collect()).unwrap_or(0.0);
        (load, ((opening_cost - saved).abs() / load).min(DEAREST))
    }

    /// By how much it is cheaper than the `other`. Opening costs are added apart, as they may be huge.
    pub fn gain(&self, other: &Self, limits: &Limits) -> f64 {
        let (mut opening, mut joining) = ([0.0; 2], 0.0);
        for i in 0..self.homes.len() {
            let is_open = [self, other].map(|placement| placement.is_open(i as u32));
            if is_open[0] != is_open[1] {
                opening[usize::from(is_open[1])] += limits.opening_costs[i];
            }
            joining += limits.weights[i] * (other.costs[i] - self.costs[i]);
        }
        opening[1] - opening[0] + joining
    }
}
