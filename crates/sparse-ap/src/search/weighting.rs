//! Row weighting, which suits problems that are mostly set cover (Luo, Zhang, Su and Lü, PACE 2025).
//!
//! A point's weight is its price for standing alone. It starts far below the true one, so that the
//! search can pass through states that leave points uncovered, and it rises while the point stays so.
//! Whenever all are covered, an exemplar goes. Each step covers a random uncovered point by the best
//! swap, which is priced with the similarities, so they count as far as the weights let them.

use crate::noise::uniform;
use crate::quantile::key_of;
use crate::search::solution::Solution;
use crate::search::tile::Goal;

/// How far beyond its dearest edge a point's weight starts, in average costs per point.
const FIRST_WEIGHT: f64 = 1.5;
/// What a weight rises by, in the same unit.
const RISE: f64 = 0.5;
/// Noise that breaks ties between candidates, in the same unit.
const NOISE: f64 = 0.03;
/// The steps for which a point that was added or dropped stays so.
const TABU: usize = 2;
/// The exemplars that a review picks. Looking at all in every step would take most of the time.
const SHORTLIST: usize = 32;
/// The step from which a settled exemplar may go.
const NEVER: usize = usize::MAX;

struct RowWeighting<'a> {
    state: Solution<'a>,
    count: usize,
    /// The exemplars that were cheapest to drop at the last review, or were added since.
    shortlist: Vec<u32>,
    uncovered: Vec<u32>,
    is_listed: Vec<bool>,
    /// The step from which each point may be flipped again.
    free_from: Vec<usize>,
    step: usize,
    /// The cost under the weights.
    total: f64,
}

impl Solution<'_> {
    /// The cheapest exemplars that are passed through in so many `steps` for each that is not
    /// [settled](Self::settled), or the last ones if none beats these.
    pub fn weighted(&self, steps: usize, seed: u64) -> Vec<bool> {
        let (tile, mut lowest) = (self.tile, self.total());
        let is_settled = self.settled();
        let is_open = |k: u32| is_settled.get(k as usize) != Some(&true);
        let clients = || (0..tile.points()).filter(|&i| is_open(self.choices[i].exemplar));
        let unit =
            clients().map(|i| self.cost(i).max(0.0)).sum::<f64>() / clients().count().max(1) as f64;
        let weight = |i: usize| {
            if tile.stands_alone(i) {
                tile.dearest(i) + FIRST_WEIGHT * unit
            } else {
                tile.fallbacks[i]
            }
        };
        let mut search = RowWeighting::new(Solution::with_fallbacks(
            tile,
            self.is_exemplar.clone(),
            (0..tile.points()).map(weight).collect(),
        ));
        let (mut best, mut reliefs, mut draws) =
            (None, self.reliefs(), (0..).map(|draw| uniform(seed, draw)));
        let mut draw = || draws.next().unwrap_or_default();

        let count = search.count;
        (0..tile.points()).filter(|&k| is_settled[k]).for_each(|k| search.free_from[k] = NEVER);
        let open = self.exemplars().filter(|&k| is_open(k)).count();
        let steps_per_review = open / 8 + SHORTLIST / 2;
        while search.step < steps * open && !self.is_cancelled() {
            if search.step.is_multiple_of(steps_per_review) || search.shortlist.len() < open.min(4)
            {
                search.review();
            }
            search.step += 1;
            let total = search.true_total();
            if total < lowest - self.tolerance(0)
                && (tile.goal == Goal::AnyCount || search.count == count)
            {
                (lowest, best) = (total, Some(search.state.is_exemplar.clone()));
            }
            let cheapest = search.cheapest();
            if search.uncovered.is_empty() {
                let Some(cheapest) = cheapest else { continue };
                let clients = tile.columns.row(cheapest as usize).0;
                search.flip(cheapest);
                if tile.goal == Goal::SameCount {
                    // The count must stay, so a random client takes over, which uncovers others.
                    let client = clients[(draw() * clients.len() as f64) as usize];
                    search.flip(if search.state.is_exemplar[client as usize] {
                        cheapest
                    } else {
                        client
                    });
                }
                continue;
            }
            let [raised, covered] = [(); 2].map(|()| {
                search.uncovered[(draw() * search.uncovered.len() as f64) as usize] as usize
            });
            search.state.fallbacks[raised] += RISE * unit;
            search.total += search.state.refresh(raised);
            if let Some((added, dropped)) =
                search.best_swap(covered, cheapest, &mut reliefs, || NOISE * unit * draw())
            {
                search.flip(added);
                search.flip(dropped);
            }
        }

        best.unwrap_or(search.state.is_exemplar)
    }

    /// Marks the exemplars that some smallest cover has: each serves all that any other candidate of its
    /// neediest client would. In graphs of near-duplicates these are most, and need no step.
    fn settled(&self) -> Vec<bool> {
        let (rows, columns) = (&self.tile.rows, &self.tile.columns);
        let (clients, candidates) =
            (|k: u32| columns.row(k as usize).0, |i: u32| rows.row(i as usize).0);
        let mut served_by = vec![u32::MAX; rows.len()];
        let mut is_settled = |k: u32| {
            clients(k).iter().for_each(|&i| served_by[i as usize] = k);
            let is_dominated = |&other: &u32| {
                other == k
                    || !self.is_exemplar[other as usize]
                        && clients(other).iter().all(|&i| served_by[i as usize] == k)
            };
            let needy = clients(k).iter().filter(|&&i| self.tile.stands_alone(i as usize));
            needy
                .map(|&i| candidates(i))
                .min_by_key(|row| row.len())
                .is_some_and(|row| row.iter().all(is_dominated))
        };
        (0..)
            .zip(&self.is_exemplar)
            .map(|(k, &is)| is && !self.is_cancelled() && is_settled(k))
            .collect()
    }
}

impl<'a> RowWeighting<'a> {
    fn new(mut state: Solution<'a>) -> Self {
        let points = state.tile.points();
        state.touched = (0..points as u32).collect();
        Self {
            count: state.exemplars().count(),
            shortlist: Vec::new(),
            uncovered: Vec::new(),
            is_listed: vec![false; points],
            free_from: vec![0; points],
            step: 0,
            total: state.total(),
            state,
        }
    }

    fn is_free(&self, k: u32) -> bool {
        self.free_from[k as usize] <= self.step
    }

    fn flip(&mut self, k: u32) {
        self.total -= self.state.flip(k);
        self.free_from[k as usize] = self.step + TABU;
        if self.state.is_exemplar[k as usize] {
            self.count += 1;
            self.shortlist.extend((self.shortlist.len() < 3 * SHORTLIST).then_some(k));
        } else {
            self.count -= 1;
            self.shortlist.retain(|&other| other != k);
        }
    }

    /// Brings the list of uncovered points up to date, and gives the cost if they stood alone.
    fn true_total(&mut self) -> f64 {
        let Self { state, uncovered, is_listed, .. } = self;
        uncovered.retain(|&i| {
            is_listed[i as usize] = state.is_alone(i as usize);
            is_listed[i as usize]
        });
        for &i in &state.touched {
            if state.is_alone(i as usize) && !std::mem::replace(&mut is_listed[i as usize], true) {
                uncovered.push(i);
            }
        }
        state.touched.clear();
        self.total
            + uncovered
                .iter()
                .map(|&i| state.tile.fallbacks[i as usize] - state.fallbacks[i as usize])
                .sum::<f64>()
    }

    fn review(&mut self) {
        let Self { state, shortlist, free_from, .. } = self;
        shortlist.clear();
        shortlist.extend(state.exemplars().filter(|&k| free_from[k as usize] != NEVER));
        if shortlist.len() > SHORTLIST {
            shortlist
                .select_nth_unstable_by_key(SHORTLIST, |&k| (key_of(state.losses[k as usize]), k));
            shortlist.truncate(SHORTLIST);
        }
    }

    /// The exemplar that would be missed least.
    fn cheapest(&self) -> Option<u32> {
        let mut cheapest = (f64::INFINITY, None);
        for &k in &self.shortlist {
            if self.state.losses[k as usize] < cheapest.0 && self.is_free(k) {
                cheapest = (self.state.losses[k as usize], Some(k));
            }
        }
        cheapest.1
    }

    /// The candidate that covers `point` and the exemplar to drop for it, which together gain most.
    fn best_swap(
        &self,
        point: usize,
        cheapest: Option<u32>,
        reliefs: &mut [f64],
        mut noise: impl FnMut() -> f64,
    ) -> Option<(u32, u32)> {
        let elsewhere = cheapest.map(|k| (-self.state.losses[k as usize], k))?;
        let mut best = (f64::NEG_INFINITY, None);
        for &k in self.state.tile.rows.row(point).0.iter().filter(|&&k| self.is_free(k)) {
            let price = self.state.price(k, reliefs);
            let (drop, dropped) = if price.drop > elsewhere.0 && self.is_free(price.rival) {
                (price.drop, price.rival)
            } else {
                elsewhere
            };
            let gain = price.add + drop + noise();
            if gain > best.0 {
                best = (gain, Some((k, dropped)));
            }
        }
        best.1
    }
}
