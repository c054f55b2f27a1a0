//! Simulated annealing for the most weight that a number of exemplars covers.
//!
//! Without similarities a client needs only a count of the exemplars that cover it. So a move costs a small
//! part of one of the general search, and every move that is tried covers a client that is left out.

use crate::cancel::Cancel;
use crate::error::Error;
use crate::noise::uniform;
use crate::quantile::typical;
use crate::rows::Rows;

/// The first and the last temperature, as shares of the weight that an exemplar usually covers alone.
const TEMPERATURES: [f64; 2] = [0.06, 0.02];
/// Beside the exemplars that a new one overlaps, so many others are drawn to make way for it.
const DRAWN: usize = 2;
/// A move takes as long as visits to so many edges, even where there are none.
const MOVE_WORK: usize = 12;

/// Who could cover whom.
pub struct Covers {
    /// For each client, the sites that cover it.
    rows: Rows<()>,
    columns: Rows<()>,
    weights: Vec<f64>,
}

/// Some exemplars, and what they cover.
struct Cover<'a> {
    covers: &'a Covers,
    /// For each client, the number of exemplars that cover it, and the exclusive or of them.
    covered_by: Vec<(u32, u32)>,
    /// For each exemplar, the weight that only it covers. A kept one's is infinite.
    losses: Vec<f64>,
    /// Every client that is left out, and some that no longer are.
    left_out: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Covers {
    /// From each client's weight, and the `sites` that cover it.
    pub fn new<I: Iterator<Item = u32>>(
        weights: Vec<f64>,
        sites: impl Fn(u32) -> I + Sync,
    ) -> Result<Self, Error> {
        let (points, all) = (weights.len(), 0..weights.len());
        let rows = Rows::grouped(points, std::slice::from_ref(&all), |clients| {
            let weighty = clients.filter(|&i| weights[i] > 0.0).map(|i| i as u32);
            weighty.flat_map(|i| sites(i).map(move |k| (i, k, ())))
        })?;
        let columns = rows.regrouped(|(i, k, ())| [(k, i, ())])?;
        Ok(Self { rows, columns, weights })
    }

    /// The best exemplars that come up, from the `kept` ones and the `others`, within `work` visits to edges.
    /// The kept ones stay, and are not returned.
    pub fn annealed(
        &self,
        kept: &[u32],
        mut others: Vec<u32>,
        work: f64,
        seed: u64,
        cancel: &Cancel,
    ) -> Result<Vec<u32>, Error> {
        let points = self.weights.len();
        let mut cover = Cover {
            covers: self,
            covered_by: vec![(0, 0); points],
            losses: vec![0.0; points],
            left_out: (0..points as u32)
                .filter(|&i| !self.rows.span(i as usize).is_empty())
                .collect(),
            is_listed: vec![true; points],
        };
        kept.iter().for_each(|&k| cover.losses[k as usize] = f64::INFINITY);
        kept.iter().chain(&others).for_each(|&k| cover.add(k));
        let Some(unit) = typical(others.iter().map(|&k| cover.losses[k as usize]).collect()) else {
            return Ok(others);
        };
        let (mut places, mut reliefs) = (vec![0; points], vec![0.0; points]);
        (0..).zip(&others).for_each(|(place, &k)| places[k as usize] = place);
        let (mut best, mut lead, mut done, mut draws) = (others.clone(), 0.0, 0.0, 0..);
        let mut lot = || uniform(seed, draws.next().unwrap_or(0));
        let pick = |items: &[u32], lot: f64| items[(lot * items.len() as f64) as usize];
        let mut rivals = Vec::new();
        while done < work
            && let Some(client) = cover.draw_left_out(&mut lot)
        {
            let opened = pick(self.rows.row(client as usize).0, lot());
            rivals.extend((0..DRAWN).map(|_| pick(&others, lot())));
            let (gain, closed) = cover.best_swap(opened, &mut rivals, &mut reliefs);
            done += (self.columns.span(opened as usize).len() + MOVE_WORK) as f64;
            let temperature =
                unit * (TEMPERATURES[0] + (TEMPERATURES[1] - TEMPERATURES[0]) * done / work);
            if gain >= temperature * (1.0 - lot()).ln() {
                cancel.check()?;
                // The lead over the best so far is spent only by a loss, so only then is a copy needed.
                if gain < 0.0 && lead > 0.0 {
                    best.copy_from_slice(&others);
                    lead = 0.0;
                }
                cover.add(opened);
                cover.remove(closed);
                places[opened as usize] = places[closed as usize];
                others[places[opened as usize]] = opened;
                lead += gain;
                done += (2 * self.columns.span(closed as usize).len()) as f64;
            }
        }
        Ok(if lead > 0.0 { others } else { best })
    }
}

impl Cover<'_> {
    fn add(&mut self, site: u32) {
        for &i in self.covers.columns.row(site as usize).0 {
            let ((count, exemplars), weight) =
                (&mut self.covered_by[i as usize], self.covers.weights[i as usize]);
            match count {
                0 => self.losses[site as usize] += weight,
                1 => self.losses[*exemplars as usize] -= weight,
                _ => {}
            }
            (*count, *exemplars) = (*count + 1, *exemplars ^ site);
        }
    }

    fn remove(&mut self, site: u32) {
        self.losses[site as usize] = 0.0;
        for &i in self.covers.columns.row(site as usize).0 {
            let (count, exemplars) = &mut self.covered_by[i as usize];
            (*count, *exemplars) = (*count - 1, *exemplars ^ site);
            match count {
                0 if !std::mem::replace(&mut self.is_listed[i as usize], true) => {
                    self.left_out.push(i)
                }
                1 => self.losses[*exemplars as usize] += self.covers.weights[i as usize],
                _ => {}
            }
        }
    }

    fn draw_left_out(&mut self, lot: &mut impl FnMut() -> f64) -> Option<u32> {
        loop {
            let place = (lot() * self.left_out.len() as f64) as usize;
            let client = *self.left_out.get(place)?;
            if self.covered_by[client as usize].0 == 0 {
                return Some(client);
            }
            self.is_listed[self.left_out.swap_remove(place) as usize] = false;
        }
    }

    /// What `opened` gains in place of the best of the `rivals` and of the exemplars that it overlaps, and
    /// which that is. It clears the `rivals`, and leaves the `reliefs` at 0.
    fn best_swap(&self, opened: u32, rivals: &mut Vec<u32>, reliefs: &mut [f64]) -> (f64, u32) {
        let mut gain = 0.0;
        for &i in self.covers.columns.row(opened as usize).0 {
            match self.covered_by[i as usize] {
                (0, _) => gain += self.covers.weights[i as usize],
                (1, exemplar) => {
                    rivals.extend((reliefs[exemplar as usize] == 0.0).then_some(exemplar));
                    reliefs[exemplar as usize] += self.covers.weights[i as usize];
                }
                _ => {}
            }
        }
        let swap =
            |k: u32| (gain + std::mem::take(&mut reliefs[k as usize]) - self.losses[k as usize], k);
        rivals
            .drain(..)
            .map(swap)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((f64::NEG_INFINITY, opened))
    }
}
