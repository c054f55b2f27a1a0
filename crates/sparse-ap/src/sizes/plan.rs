//! What opening one exemplar, closing one, or both would do.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::penalty::Site;
use super::{Edge, ROUNDING, SizedSearch};
use crate::assign::NO_EXEMPLAR;

/// A change of the exemplars.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub opened: Option<u32>,
    pub closed: Option<u32>,
}

/// A client that might join a new exemplar. The one that saves most is the greatest.
#[derive(Clone, Copy, PartialEq)]
struct Bid {
    saving: f64,
    client: u32,
    cost: f64,
}

impl Eq for Bid {}

impl Ord for Bid {
    fn cmp(&self, other: &Self) -> Ordering {
        self.saving.total_cmp(&other.saving)
    }
}

impl PartialOrd for Bid {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The shifts that go with a move. Working them out changes nothing, so threads can each have a plan.
pub(super) struct Plan {
    shifts: Vec<(u32, Edge)>,
    /// For each site, the change of its load.
    changes: Vec<f64>,
    touched: Vec<u32>,
    bids: BinaryHeap<Bid>,
    /// The new exemplar, before anyone joins it.
    opened: Site,
    /// The exemplar that the new one takes the greatest share from, and so might replace.
    pub rival: Option<u32>,
}

impl Plan {
    pub fn new(points: usize) -> Self {
        Self {
            shifts: Vec::new(),
            changes: vec![0.0; points],
            touched: Vec::new(),
            bids: BinaryHeap::new(),
            opened: Site::new(0.0, 0.0, [0.0; 2], 1.0),
            rival: None,
        }
    }

    fn add(&mut self, site: u32, weight: f64) {
        if self.changes[site as usize] == 0.0 {
            self.touched.push(site);
        }
        self.changes[site as usize] += weight;
    }
}

impl SizedSearch<'_> {
    /// Fills in the `plan` for a move, and returns what it gains: `-inf` if it leaves a client without exemplar.
    pub(super) fn plan(&self, plan: &mut Plan, change: Move) -> f64 {
        plan.shifts.clear();
        if let Some(site) = change.opened {
            self.attract(plan, site, change.closed);
        }
        let is_whole = change.closed.is_none_or(|site| self.disperse(plan, site, change.opened));
        let gain = self.tally(plan, change);
        if is_whole { gain } else { f64::NEG_INFINITY }
    }

    /// Carries out the move that the `plan` was made for.
    pub(super) fn apply(&mut self, plan: &Plan, Move { opened, closed }: Move) {
        if let Some(site) = closed.filter(|&site| site as usize >= self.limits.clients) {
            self.placement.homes[site as usize] = NO_EXEMPLAR;
        }
        if let Some(site) = opened {
            self.list(site);
            self.sites[site as usize] = plan.opened;
            if site as usize >= self.limits.clients {
                self.placement.homes[site as usize] = site;
            }
        }
        plan.shifts.iter().for_each(|&(client, edge)| self.shift(client, edge));
    }

    fn note(&self, plan: &mut Plan, client: u32, edge: Edge) {
        let weight = self.limits.weights[client as usize];
        plan.add(self.placement.homes[client as usize], -weight);
        plan.add(edge.site, weight);
        plan.shifts.push((client, edge));
    }

    /// A client's cheapest choice but `closed`, with its toll, after these `changes` of the loads.
    fn best_choice(&self, changes: &[f64], client: u32, closed: u32) -> Option<(Edge, f64)> {
        let weight = self.limits.weights[client as usize];
        let open = self.choices[client as usize]
            .iter()
            .filter(|edge| { edge.site } != closed && self.placement.is_open(edge.site));
        let value = |&edge: &Edge| {
            let site = edge.site as usize;
            (edge, edge.cost + self.sites[site].toll(changes[site], weight))
        };
        open.map(value).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Opens a `site`, and lets clients join it in the order of their savings, while that pays.
    fn attract(&self, plan: &mut Plan, site: u32, closed: Option<u32>) {
        let (homes, weights) = (&self.placement.homes, &self.limits.weights);
        let is_client = (site as usize) < self.limits.clients;
        // Prices change slowly from place to place, so the nearest cluster's is the best guess.
        let nearest = match is_client {
            true => Some(site),
            false => self.column(site).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(i, _)| i),
        };
        let price = nearest.map_or(0.0, |i| self.sites[homes[i as usize] as usize].price());
        let opened = Site::new(0.0, price, self.limits.bounds[site as usize], self.stiffness);
        plan.opened = opened;
        if is_client {
            self.note(plan, site, Edge { site, cost: 0.0 });
        }
        let lowest_toll = opened.slope(plan.changes[site as usize]);
        let mut bids = std::mem::take(&mut plan.bids).into_vec();
        bids.clear();
        for (client, cost) in self.column(site) {
            let (i, home) = (client as usize, homes[client as usize]);
            let otherwise = if Some(home) == closed {
                self.best_choice(&plan.changes, client, home).map_or(f64::INFINITY, |best| best.1)
            } else if home == client {
                continue;
            } else {
                self.placement.costs[i] + self.sites[home as usize].toll(0.0, -weights[i])
            };
            if otherwise - cost > lowest_toll {
                bids.push(Bid { saving: otherwise - cost, client, cost });
            }
        }
        plan.bids = bids.into();
        while let Some(Bid { saving, client, cost }) = plan.bids.pop()
            && saving > opened.slope(plan.changes[site as usize])
        {
            let (i, home) = (client as usize, homes[client as usize] as usize);
            let saving = match Some(home as u32) == closed {
                true => saving,
                false => {
                    let refund = self.sites[home].toll(plan.changes[home], -weights[i]);
                    self.placement.costs[i] + refund - cost
                }
            };
            if saving > opened.toll(plan.changes[site as usize], weights[i]) {
                self.note(plan, client, Edge { site, cost });
            }
        }
    }

    /// Closes a `site`, and gives its remaining members their best other choices.
    fn disperse(&self, plan: &mut Plan, site: u32, opened: Option<u32>) -> bool {
        plan.shifts.sort_unstable_by_key(|&(client, _)| client);
        let attracted = plan.shifts.len();
        let itself = ((site as usize) < self.limits.clients).then_some(&site);
        for &client in itself.into_iter().chain(self.columns.row(site as usize).0) {
            if self.placement.homes[client as usize] != site
                || plan.shifts[..attracted].binary_search_by_key(&client, |shift| shift.0).is_ok()
            {
                continue;
            }
            let new = opened.and_then(|site| {
                let (clients, similarities) = self.columns.row(site as usize);
                let cost = super::cost_of(similarities[clients.binary_search(&client).ok()?]);
                let weight = self.limits.weights[client as usize];
                let toll = plan.opened.toll(plan.changes[site as usize], weight);
                Some((Edge { site, cost }, cost + toll))
            });
            let choices = self.best_choice(&plan.changes, client, site).into_iter().chain(new);
            match choices.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((edge, _)) => self.note(plan, client, edge),
                None => return false,
            }
        }
        true
    }

    /// What the shifts gain, penalties and opening costs included. It clears the changes of the loads.
    fn tally(&self, plan: &mut Plan, Move { opened, closed }: Move) -> f64 {
        let limits = self.limits;
        let (mut gain, mut size) = (0.0, 0.0);
        let mut add = |term: f64| (gain, size) = (gain + term, size + term.abs());
        let opening_cost =
            |site: Option<u32>| site.map_or(0.0, |k| limits.opening_costs[k as usize]);
        add(opening_cost(closed) - opening_cost(opened));
        for &(i, edge) in &plan.shifts {
            add(limits.weights[i as usize] * (self.placement.costs[i as usize] - edge.cost));
        }
        if let Some(site) = opened {
            add(-plan.opened.penalty(std::mem::take(&mut plan.changes[site as usize])));
        }
        if let Some(site) = closed {
            plan.changes[site as usize] = 0.0;
            add(self.sites[site as usize].penalty(0.0));
        }
        let mut greatest_share = 0.0;
        plan.rival = None;
        for k in plan.touched.drain(..) {
            let (site, change) =
                (&self.sites[k as usize], std::mem::take(&mut plan.changes[k as usize]));
            if change != 0.0 {
                add(-site.rise(0.0, change));
                if -change / site.load > greatest_share && !limits.is_kept[k as usize] {
                    (greatest_share, plan.rival) = (-change / site.load, Some(k));
                }
            }
        }
        gain - ROUNDING * size
    }
}
