//! Moves the members, while the exemplars stay.

use rayon::prelude::*;

use super::{Edge, ROUNDING, SizedSearch};
use crate::error::Error;

/// A price changes at most as if its cluster were out of bounds by this share of the usual load.
const LONGEST_STEP: f64 = 0.15;
/// Each try to fit unequal weights is this much stiffer than the last.
const TIGHTENING: f64 = 1.5;
/// By then a thousandth of a member's weight out of bounds outweighs any usual cost.
const MOST_TIGHTENINGS: usize = 40;
/// Under this many times the usual stiffness no move leaves the bounds.
const RIGID: f64 = 1e24;
/// Of the members that could go from one cluster to another, the cheapest so many are tried in exchanges.
const EXCHANGED: usize = 8;
/// A member is offered to its cheapest so many other clusters.
const OFFERS: usize = 3;

/// A member that could go from one of two clusters to the other.
#[derive(Clone, Copy)]
struct Offer {
    /// The lower exemplar first.
    pair: [u32; 2],
    client: u32,
    edge: Edge,
    loss: f64,
}

impl SizedSearch<'_> {
    /// Gives each member its best choice, again and again until none moves, but at most so many times.
    pub fn balance(&mut self, sweeps: usize) -> Result<(), Error> {
        for _ in 0..sweeps {
            if self.sweep()? == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Brings every load within its bounds if it can, and says whether it did. With equal weights the
    /// assignment is then the best on these edges, and the prices prove it.
    pub fn settle(&mut self) -> Result<bool, Error> {
        if let Some(weight) = self.limits.common_weight() {
            return self.transport(weight);
        }
        let (usual, start) = (self.stiffness, self.placement());
        for _ in 0..MOST_TIGHTENINGS {
            self.sweep()?;
            self.exchange();
            if self.placement.fits(self.limits) {
                break;
            }
            self.reprice();
            self.set_stiffness(TIGHTENING * self.stiffness, self.usual_load);
        }
        self.set_prices(usual, |k, _| start.prices[k]);
        let fits = self.trim()?;
        if start.fits(self.limits) && !(fits && self.placement.gain(&start, self.limits) > 0.0) {
            self.restore(&start);
            return self.trim();
        }
        Ok(fits)
    }

    /// If every load is within its bounds, makes the shifts and exchanges that gain and keep it so. Says whether it is.
    fn trim(&mut self) -> Result<bool, Error> {
        self.rigidly(|search| {
            while search.placement.fits(search.limits) && search.sweep()? + search.exchange() > 0 {}
            Ok(search.placement.fits(search.limits))
        })
    }

    /// Does some `work` without prices, and with bounds that do not give.
    pub fn rigidly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (usual, prices) = (self.stiffness, self.placement().prices);
        self.set_prices(RIGID * usual, |_, _| 0.0);
        let result = work(self);
        self.set_prices(usual, |k, _| prices[k]);
        result
    }

    /// Gives each cluster the price that its load calls for.
    pub fn reprice(&mut self) {
        // A cluster that no shift can help would get a price that takes very long to come down again.
        let most = LONGEST_STEP * self.usual_load;
        self.set_prices(self.stiffness, |_, site| site.next_price(most));
    }

    /// Gives each member in turn its best choice, and returns how many moved.
    fn sweep(&mut self) -> Result<usize, Error> {
        self.cancel.check()?;
        let mut moved = 0;
        let mut slopes: Vec<_> = self.sites.iter().map(|site| site.slope(0.0)).collect();
        for i in 0..self.limits.clients {
            let (home, weight) = (self.placement.homes[i] as usize, self.limits.weights[i]);
            let own = self.placement.costs[i];
            let mut best = (ROUNDING * (weight * own).abs(), None);
            // Penalties are convex, so a choice that loses by their slopes loses by their values too.
            for &edge in self.choices[i]
                .iter()
                .filter(|edge| edge.cost + slopes[edge.site as usize] < own + slopes[home])
            {
                let rises = self.sites[home].rise(0.0, -weight)
                    + self.sites[edge.site as usize].rise(0.0, weight);
                let gain = weight * (own - edge.cost) - rises;
                if gain > best.0 + ROUNDING * rises.abs() && home != i && edge.site as usize != home
                {
                    best = (gain, Some(edge));
                }
            }
            self.work += self.choices[i].len() as f64;
            if let Some(edge) = best.1 {
                self.shift(i as u32, edge);
                for k in [home, edge.site as usize] {
                    slopes[k] = self.sites[k].slope(0.0);
                }
                moved += 1;
            }
        }
        Ok(moved)
    }

    /// Lets members of two clusters change places, as unequal weights need, and returns how many did.
    fn exchange(&mut self) -> usize {
        let mut offers: Vec<_> = (0..self.limits.clients as u32)
            .into_par_iter()
            .with_min_len(1 << 12)
            .filter(|&i| !self.placement.is_open(i))
            .flat_map_iter(|i| self.offers(i))
            .collect();
        let is_upward = |offer: &Offer| offer.edge.site == offer.pair[1];
        offers.par_sort_by(|a, b| {
            (a.pair, is_upward(a)).cmp(&(b.pair, is_upward(b))).then(a.loss.total_cmp(&b.loss))
        });
        self.work += (EXCHANGED * offers.len()) as f64;
        let mut exchanges = 0;
        for offers in offers.chunk_by(|a, b| a.pair == b.pair) {
            let (down, up) = offers.split_at(offers.partition_point(|offer| !is_upward(offer)));
            for a in down.iter().take(EXCHANGED) {
                for b in up.iter().take(EXCHANGED) {
                    if self.pays(a, b) {
                        self.shift(a.client, a.edge);
                        self.shift(b.client, b.edge);
                        exchanges += 1;
                    }
                }
            }
        }
        exchanges
    }

    fn offers(&self, client: u32) -> Vec<Offer> {
        let (i, home) = (client as usize, self.placement.homes[client as usize]);
        let offer = |&edge: &Edge| {
            let pair = [home.min(edge.site), home.max(edge.site)];
            Offer { pair, client, edge, loss: edge.cost - self.placement.costs[i] }
        };
        let others = self.choices[i].iter().filter(|edge| { edge.site } != home);
        let mut offers: Vec<_> = others.map(offer).collect();
        let priced = |offer: &Offer| offer.loss + self.sites[offer.edge.site as usize].slope(0.0);
        offers.sort_by(|a, b| priced(a).total_cmp(&priced(b)));
        offers.truncate(OFFERS);
        offers
    }

    /// Whether two members are still where their offers were made, and gain by changing places.
    fn pays(&self, a: &Offer, b: &Offer) -> bool {
        let [a_home, b_home] = [a, b].map(|offer| self.placement.homes[offer.client as usize]);
        let [a_weight, b_weight] = [a, b].map(|offer| self.limits.weights[offer.client as usize]);
        let terms = [
            a_weight * a.loss,
            b_weight * b.loss,
            self.sites[a_home as usize].rise(0.0, b_weight - a_weight),
            self.sites[b_home as usize].rise(0.0, a_weight - b_weight),
        ];
        let size: f64 = terms.iter().map(|term| term.abs()).sum();
        [a_home, b_home] == [b.edge.site, a.edge.site]
            && terms.iter().sum::<f64>() < -ROUNDING * size
    }
}
