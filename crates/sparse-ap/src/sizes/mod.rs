//! Exemplars and an assignment where each cluster's size has limits.
//!
//! Limits are prices. A cluster pays an augmented Lagrangian penalty for its
//! load: its *price* for each unit, and more by the *stiffness* the further the load is out of bounds.
//! Points and exemplars move under those penalties, so exemplars leave the regions where clusters starve
//! and go where they overflow. Then the assignment *settles* within the bounds.

mod balance;
mod exact;
mod flow;
mod penalty;
mod placement;
mod plan;
mod relocate;
mod spill;

use rayon::prelude::*;

pub use exact::optimum;
use penalty::Site;
pub use placement::{Limits, Placement};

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
    /// The prices in it are stale: `sites` has the present ones.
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
