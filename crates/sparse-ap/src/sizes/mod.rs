//! Exemplars and an assignment where each cluster's size has limits.
//!
//! Limits are prices. A cluster pays an augmented Lagrangian penalty  for its
//! load: its *price* for each unit, and more by the *stiffness* the further the load is out of bounds.
//! Points and exemplars move under those penalties, so exemplars leave the regions where clusters starve
//! and go where they overflow. Then the assignment *settles* within the bounds.

mod balance;
mod exact;
mod flow;
mod penalty;
mod plan;
mod relocate;
mod spill;

use rayon::prelude::*;

pub use exact::optimum;
use penalty::Site;

use crate::assign::NO_EXEMPLAR;
use crate::cancel::Cancel;
use crate::error::Error;
use crate::quantile::typical;
use crate::rows::Rows;
use crate::similarities::{Similarities, tidy_rows};

/// Costs end here, so that sums of markers such as 1e308 stay finite.
const DEAREST: f64 = 1e240;
/// A smaller share of the amounts that make up a gain is rounding.
const ROUNDING: f64 = 1e-11;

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

/// A site that a client may join. Packing saves a quarter of the lists' memory.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
struct Edge {
    site: u32,
    cost: f64,
}

/// What an edge of this `similarity` costs a unit of weight.
pub fn cost_of(similarity: f64) -> f64 {
    (0.0 - similarity).clamp(-DEAREST, DEAREST)
}

/// A placement, and the edges along which it may change.
pub struct SizedSearch<'a> {
    limits: &'a Limits,
    cancel: Cancel,
    /// Its prices are those of `sites` only when it is handed out.
    placement: Placement,
    sites: Vec<Site>,
    stiffness: f64,
    usual_load: f64,
    /// For each site, the clients that may join it, ascending, and their similarities.
    columns: Rows,
    /// For each client, its edges to the sites that are listed.
    choices: Vec<Vec<Edge>>,
    /// The exemplars, and while those move, also the ones that have closed.
    is_listed: Vec<bool>,
    /// The edges that have been visited.
    pub work: f64,
}

impl<'a> SizedSearch<'a> {
    /// Starts from a `placement`, with its own edges and those of the `graphs`.
    pub fn new(
        limits: &'a Limits,
        placement: Placement,
        graphs: &[&Similarities],
        cancel: Cancel,
    ) -> Result<Self, Error> {
        let edges = |i: u32| {
            let home = placement.homes[i as usize];
            let own = (home != NO_EXEMPLAR).then(|| (i, home, -placement.costs[i as usize]));
            let others = graphs.iter().flat_map(move |graph| graph.edges_of(i));
            own.into_iter().chain(others).filter(|&(i, k, s)| limits.allows(i, k, s))
        };
        let tasks = graphs[0].rows().tasks();
        let mut columns = Rows::grouped(limits.weights.len(), &tasks, |range| {
            range.flat_map(|i| edges(i as u32)).map(|(i, k, similarity)| (k, i, similarity))
        })?;
        tidy_rows(&mut columns, |similarity| similarity);
        let choices_of = |found: &mut Vec<Edge>, i: usize| {
            let open = edges(i as u32).filter(|&(_, k, _)| placement.is_open(k));
            let spare = limits.weights.len() as u32 - 1;
            found.clear();
            found.extend(open.map(|(_, site, s)| Edge { site, cost: cost_of(s) }));
            found.extend(limits.fallback.map(|cost| Edge { site: spare, cost }));
            found.sort_by_key(|edge| edge.site);
            found.dedup_by_key(|edge| edge.site);
            found.clone()
        };
        let clients = (0..limits.clients).into_par_iter().with_min_len(1 << 10);
        let choices = clients.map_init(Vec::new, choices_of).collect();
        let sites =
            (placement.loads(limits).into_iter().zip(&placement.prices).zip(&limits.bounds))
                .map(|((load, &price), &bounds)| Site::new(load, price, bounds, 1.0))
                .collect();
        let is_listed = (0..placement.homes.len() as u32).map(|k| placement.is_open(k)).collect();
        let (stiffness, work) = (1.0, 0.0);
        Ok(Self {
            limits,
            cancel,
            placement,
            sites,
            stiffness,
            usual_load: 1.0,
            columns,
            choices,
            is_listed,
            work,
        })
    }

    /// The placement as it stands.
    pub fn placement(&self) -> Placement {
        let price =
            |(k, site): (u32, &Site)| if self.placement.is_open(k) { site.price() } else { 0.0 };
        let prices = (0..).zip(&self.sites).map(price).collect();
        Placement { prices, ..self.placement.clone() }
    }

    /// Goes back to a placement that this search has had.
    pub fn restore(&mut self, placement: &Placement) {
        let loads = placement.loads(self.limits);
        self.sites.iter_mut().zip(loads).for_each(|(site, load)| site.load = load);
        self.placement.clone_from(placement);
        placement.exemplars().into_iter().for_each(|k| self.list(k));
        self.unlist_closed();
        self.set_prices(self.stiffness, |k, _| placement.prices[k]);
    }

    /// The edges along which it may change.
    pub fn edges(&self) -> usize {
        self.columns.columns.len()
    }

    /// The typical step from a client's cost to its next dearer choice, if any client has one.
    pub fn usual_gap(&self) -> Option<f64> {
        let gap = |i: usize| {
            let least = self.choices[i].iter().map(|edge| edge.cost).fold(f64::INFINITY, f64::min);
            let steps = self.choices[i].iter().map(|edge| edge.cost - least);
            steps.filter(|&step| step > 0.0).min_by(f64::total_cmp)
        };
        let some = (0..self.limits.clients).step_by(self.limits.clients / 4096 + 1);
        typical(some.filter_map(gap).collect())
    }

    /// Sets how steeply penalties rise, and tells the load that a cluster usually has.
    pub fn set_stiffness(&mut self, stiffness: f64, usual_load: f64) {
        self.usual_load = usual_load;
        self.set_prices(stiffness, |_, site| site.price());
    }

    /// Gives each exemplar a new `price`.
    fn set_prices(&mut self, stiffness: f64, price: impl Fn(usize, &Site) -> f64) {
        self.stiffness = stiffness;
        for k in (0..self.sites.len()).filter(|&k| self.placement.is_open(k as u32)) {
            let site = &mut self.sites[k];
            *site = Site::new(site.load, price(k, site), self.limits.bounds[k], stiffness);
        }
    }

    /// Frees the edges. Only the placement is of any use afterwards.
    pub fn forget_edges(&mut self) {
        self.choices = Vec::new();
        (self.columns.columns, self.columns.values) = (Vec::new(), Vec::new());
    }

    fn column(&self, site: u32) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.columns.entries(site as usize).map(|(i, similarity)| (i, cost_of(similarity)))
    }

    /// Makes a site a choice of its clients.
    fn list(&mut self, site: u32) {
        if std::mem::replace(&mut self.is_listed[site as usize], true) {
            return;
        }
        for (i, similarity) in self.columns.entries(site as usize) {
            self.choices[i as usize].push(Edge { site, cost: cost_of(similarity) });
        }
    }

    /// Takes the closed sites out of the choices, all at once since a hub's long list would be read again for each.
    fn unlist_closed(&mut self) {
        let is_listed = &mut self.is_listed;
        (0..)
            .zip(&mut *is_listed)
            .for_each(|(k, is_listed)| *is_listed = self.placement.is_open(k));
        let lists = self.choices.par_iter_mut().with_min_len(1 << 12);
        lists.for_each(|choices| choices.retain(|edge| is_listed[edge.site as usize]));
    }

    fn shift(&mut self, client: u32, Edge { site, cost }: Edge) {
        let (i, Placement { homes, costs, .. }) = (client as usize, &mut self.placement);
        self.sites[homes[i] as usize].load -= self.limits.weights[i];
        self.sites[site as usize].load += self.limits.weights[i];
        (homes[i], costs[i]) = (site, cost);
    }
}
