//! Row weighting, which suits problems that are mostly set cover (Luo, Zhang, Su and Lü, PACE 2025).
//!
//! A point's weight is its price for standing alone. It starts far below the true one, so that the
//! search can pass through states that leave points uncovered, and it rises while the point stays so.
//! Whenever all are covered, the exemplars must make do with less. Each step covers a random uncovered
//! point by the best swap, which is priced with the similarities, so they count as far as the weights
//! let them.
//!
//! What the exemplars share is *room*: each takes its opening cost, or 1 if their number is fixed. So one
//! dear exemplar may give way to several cheap ones.

use std::ops::Range;

use crate::budget::Budget;
use crate::noise::uniform;
use crate::quantile::key_of;
use crate::search::solution::{Reliefs, Solution};
use crate::search::tile::Goal;

/// The steps for which a point that was added or dropped stays so.
const TABU: usize = 2;
/// One long run on a part may gain nothing by chance, so the search ends only after so many.
const IDLE_PARTS: f64 = 4.0;

struct RowWeighting<'a> {
    state: Solution<'a>,
    /// The room that each point would take.
    sizes: Vec<f64>,
    /// The room that no exemplar takes, and by how much that shrinks once all points are covered.
    room: f64,
    notch: f64,
    /// What a weight rises by.
    rise: f64,
    /// The points whose exemplars may make room.
    part: Range<usize>,
    /// The exemplars that were cheapest to drop at the last review, or were added since.
    shortlist: Vec<u32>,
    next_review: usize,
    uncovered: Vec<u32>,
    is_listed: Vec<bool>,
    /// The step from which each point may be flipped again. A settled exemplar's never comes.
    free_from: Vec<usize>,
    /// For each candidate, its clients' weights less its opening cost. No swap gains more.
    reaches: Vec<f64>,
    reliefs: Reliefs,
    step: usize,
    seed: u64,
    /// The cost under the weights.
    total: f64,
    /// The lowest true cost so far, and the flips since then.
    lowest: f64,
    journal: Vec<u32>,
    /// No true cost is below this, so a gain beyond it is only the rounding of a running sum.
    floor: f64,
}

impl Solution<'_> {
    /// Goes to the cheapest exemplars that so many `sweeps` pass through, and further ones that gain their
    /// `price`; or to the last ones if none beats these. Gives the gain that is spent by then.
    ///
    /// The weights must first learn where no exemplar can go, so a short run does not show what a long one
    /// would gain. After a short run that pays, one part after another gets a long one, while those pay.
    pub fn weigh(&mut self, sweeps: f64, price: f64, seed: u64) -> f64 {
        let (tile, first, is_settled) = (self.tile, self.total(), self.settled());
        let open: Vec<_> = self.exemplars().filter(|&k| !is_settled[k as usize]).collect();
        if open.is_empty() {
            return 0.0;
        }
        let longer = (tile.tuning.work.long_round - sweeps).max(0.0);
        let first_weight = tile.tuning.search.first_weights[usize::from(longer == 0.0)];
        let mut search = RowWeighting::new(self, &open, &is_settled, first_weight, seed);
        // A sweep leaves out the settled exemplars. Where those are most, the rest are hard, and count twice.
        let share = open.len() as f64 / self.exemplars().count() as f64;
        let sweep = tile.edges() as f64 * (2.0 * share).min(1.0);
        let parts = open.len().div_ceil(tile.tuning.sizes.tile_clusters);
        let (long, mut start) = (longer * sweep / parts as f64, 0);
        let budget = Budget { price: price / tile.edges() as f64, patience: IDLE_PARTS * long };
        search.run(sweeps * sweep, budget.price);
        // The long runs start with what a typical part has gained beyond the price of half of one.
        let mut credit = budget.left(0.0, long / 2.0, (first - search.lowest) / parts as f64);
        for part in 1..=parts {
            if credit <= 0.0 {
                break;
            }
            search.undo();
            let end = open.get(part * open.len() / parts).map_or(tile.points(), |&k| k as usize);
            (search.part, search.next_review, start) = (start..end, 0, end);
            let before = search.lowest;
            search.run(long, budget.price);
            credit = budget.left(credit, long, before - search.lowest);
        }
        if longer > 0.0 || search.lowest < first {
            search.undo();
        }
        *self = search.state.rebooked(tile.fallbacks.clone());
        // A tile on which long runs pay to the end has earned another round.
        if credit > 0.0 { 0.0 } else { first - search.lowest }
    }

    /// Marks the exemplars that only a plain swap could better: each serves all that any other candidate of
    /// its neediest client would, and no two of those cost less. In graphs of near-duplicates these are most.
    fn settled(&self) -> Vec<bool> {
        let (rows, columns, opening_costs) =
            (&self.tile.rows, &self.tile.columns, &self.tile.opening_costs);
        let (clients, candidates) =
            (|k: u32| columns.row(k as usize).0, |i: u32| rows.row(i as usize).0);
        let mut served_by = vec![u32::MAX; rows.len()];
        let mut is_settled = |k: u32| {
            clients(k).iter().for_each(|&i| served_by[i as usize] = k);
            let is_dominated = |&other: &u32| {
                other == k
                    || !self.is_exemplar[other as usize]
                        && clients(other).len() <= clients(k).len()
                        && 2.0 * opening_costs[other as usize] > opening_costs[k as usize]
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
    fn new(
        start: &Solution<'a>,
        open: &[u32],
        is_settled: &[bool],
        first_weight: f64,
        seed: u64,
    ) -> Self {
        let (tile, points) = (start.tile, start.tile.points());
        let is_open =
            |&i: &usize| is_settled.get(start.choices[i].exemplar as usize) == Some(&false);
        let needy = (0..points).filter(is_open).filter(|&i| tile.stands_alone(i)).count().max(1);
        let unit =
            (0..points).filter(is_open).map(|i| start.cost(i).max(0.0)).sum::<f64>() / needy as f64;
        let weight = |i: usize| match tile.stands_alone(i) {
            true => tile.dearest(i) + first_weight * unit,
            false => tile.fallbacks[i],
        };
        let mut state = start.clone().rebooked((0..points).map(weight).collect());
        state.touched = (0..points as u32).collect();
        let reach = |k: usize| {
            let weights = tile.columns.row(k).0.iter().map(|&i| state.fallbacks[i as usize]);
            weights.sum::<f64>() - tile.opening_costs[k]
        };
        let size = |&cost: &f64| {
            if tile.goal == Goal::AnyCount { cost.max(start.tolerance(0)) } else { 1.0 }
        };
        let sizes: Vec<_> = tile.opening_costs.iter().map(size).collect();
        // Less room must rule out a cover, but none that is better by one of its cheaper exemplars.
        let mut taken: Vec<_> = open.iter().map(|&k| sizes[k as usize]).collect();
        let notch = 0.5 * *taken.select_nth_unstable_by(open.len() / 10, f64::total_cmp).1;
        Self {
            sizes,
            room: 0.0,
            notch,
            rise: tile.tuning.search.weight_rise * unit,
            part: 0..points,
            shortlist: Vec::new(),
            next_review: 0,
            uncovered: Vec::new(),
            is_listed: vec![false; points],
            free_from: is_settled.iter().map(|&is| if is { usize::MAX } else { 0 }).collect(),
            reaches: (0..points).map(reach).collect(),
            reliefs: state.reliefs(),
            step: 0,
            seed,
            total: state.total(),
            lowest: start.total(),
            journal: Vec::new(),
            floor: tile.opening_costs.iter().map(|cost| cost.min(0.0)).sum(),
            state,
        }
    }

    /// Takes steps for so many `visits`, and further ones while they gain their `price`.
    fn run(&mut self, visits: f64, price: f64) {
        let (budget, mut credit, mut done) = (Budget { price, patience: visits / 4.0 }, 0.0, 0.0);
        while (done < visits || credit > 0.0 && self.lowest >= self.floor)
            && !self.state.is_cancelled()
        {
            self.take_step();
            let (total, before) = (self.true_total(), self.lowest);
            let is_valid = self.state.goal == Goal::AnyCount || self.room == 0.0;
            if total < self.lowest - self.state.tolerance(0) && is_valid {
                self.lowest = total;
                self.journal.clear();
            }
            let work = (std::mem::take(&mut self.state.visits) + self.shortlist.len() + 1) as f64;
            (done, credit) =
                (done + work, budget.left(credit, work, before - self.lowest).max(0.0));
        }
    }

    fn take_step(&mut self) {
        if self.step >= self.next_review || self.shortlist.is_empty() {
            self.review();
        }
        self.step += 1;
        if !self.uncovered.is_empty() {
            self.raise(self.drawn(&self.uncovered, 0) as usize);
            self.cover(self.drawn(&self.uncovered, 1) as usize);
        } else if self.state.goal == Goal::AnyCount {
            self.room = -self.notch;
        } else if let Some(cheapest) = self.cheapest() {
            // The count must stay, so a random client takes over, which uncovers others.
            let client = self.drawn(self.state.tile.columns.row(cheapest as usize).0, 0);
            if !self.state.is_exemplar[client as usize] {
                self.flip(cheapest);
                self.flip(client);
            }
        }
        while self.room < 0.0
            && let Some(cheapest) = self.cheapest()
        {
            self.flip(cheapest);
        }
    }

    /// Goes back to the cheapest state, with the weights as they are.
    fn undo(&mut self) {
        let mut flips = std::mem::take(&mut self.journal);
        flips.sort_unstable();
        for same in flips.chunk_by(PartialEq::eq).filter(|same| same.len() % 2 == 1) {
            self.flip(same[0]);
        }
        self.journal.clear();
        self.room = 0.0;
        self.true_total();
    }

    /// This step's number in `[0, 1)` for some `key`.
    fn lot(&self, key: u32) -> f64 {
        uniform(self.seed, (self.step as u64) << 32 | u64::from(key))
    }

    fn drawn(&self, points: &[u32], draw: u32) -> u32 {
        points[(self.lot(!draw) * points.len() as f64) as usize]
    }

    fn is_free(&self, k: u32) -> bool {
        self.free_from[k as usize] <= self.step
    }

    /// What dropping an exemplar would lose for each unit of room.
    fn rate_of(&self, k: u32) -> f64 {
        self.state.losses[k as usize] / self.sizes[k as usize]
    }

    fn flip(&mut self, k: u32) {
        self.total -= self.state.flip(k);
        self.journal.push(k);
        self.free_from[k as usize] = self.step + TABU;
        if self.state.is_exemplar[k as usize] {
            self.room -= self.sizes[k as usize];
            self.shortlist.extend(
                (self.shortlist.len() < 3 * self.state.tile.tuning.search.shortlist).then_some(k),
            );
        } else {
            self.room += self.sizes[k as usize];
            self.shortlist.retain(|&other| other != k);
        }
    }

    fn raise(&mut self, point: usize) {
        let rise = self.rise;
        self.state.fallbacks[point] += rise;
        self.total += self.state.refresh(point);
        self.state.tile.rows.row(point).0.iter().for_each(|&k| self.reaches[k as usize] += rise);
    }

    /// Brings the list of uncovered points up to date, and gives the cost if they stood alone.
    fn true_total(&mut self) -> f64 {
        let Self { state, uncovered, is_listed, .. } = self;
        state.visits += uncovered.len();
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
        let is_open = |&k: &usize| self.state.is_exemplar[k] && self.free_from[k] != usize::MAX;
        let free = self.part.clone().filter(is_open).map(|k| k as u32);
        let mut rates: Vec<_> = free.map(|k| (key_of(self.rate_of(k)), k)).collect();
        let most = self.state.tile.tuning.search.shortlist;
        self.state.visits += 1 + self.part.len() / 8;
        self.next_review = self.step + (2 * rates.len() / most).max(most / 2);
        if rates.len() > most {
            rates.select_nth_unstable(most);
        }
        self.shortlist = rates.iter().take(most).map(|&(_, k)| k).collect();
    }

    /// The exemplar whose room would be missed least.
    fn cheapest(&self) -> Option<u32> {
        let mut cheapest = (f64::INFINITY, None);
        for &k in &self.shortlist {
            if self.state.losses[k as usize] < cheapest.0 * self.sizes[k as usize]
                && self.is_free(k)
            {
                cheapest = (self.rate_of(k), Some(k));
            }
        }
        cheapest.1
    }

    /// Makes the swap that covers `point` and gains most, where room is worth what the cheapest exemplar
    /// makes of it.
    fn cover(&mut self, point: usize) {
        let Some(cheapest) = self.cheapest() else { return };
        let (tile, rate) = (self.state.tile, self.rate_of(cheapest));
        let mut reliefs = std::mem::take(&mut self.reliefs);
        let worth = |k: u32| rate * self.sizes[k as usize];
        let (mut best, mut visits) = ((f64::NEG_INFINITY, None), tile.rows.span(point).len());
        tile.rows.row(point).0.iter().for_each(|&k| tile.prefetch_column(k));
        for &k in tile.rows.row(point).0.iter().filter(|&&k| self.is_free(k)) {
            if self.reaches[k as usize] - worth(k) < best.0 {
                continue;
            }
            let price = self.state.price(k, &mut reliefs);
            visits += tile.columns.span(k as usize).len();
            let nearby = price.drop + worth(price.rival);
            let (drop, dropped) = match nearby > 0.0 && self.is_free(price.rival) {
                true => (nearby, price.rival),
                false => (0.0, cheapest),
            };
            // Noise breaks ties, but never outweighs a rise.
            let gain = price.add - worth(k) + drop + self.rise / 4.0 * self.lot(k);
            if gain > best.0 {
                best = (gain, Some((k, dropped)));
            }
        }
        self.state.visits += visits;
        self.reliefs = reliefs;
        if let Some((added, dropped)) = best.1 {
            self.flip(added);
            if self.room < 0.0 {
                self.flip(dropped);
            }
        }
    }
}
