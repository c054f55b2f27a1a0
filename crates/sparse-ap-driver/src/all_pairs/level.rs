//! What one level of effort does. Each level goes on from the result of the one before.

use sparse_ap::assign::Assignment;
use sparse_ap::budget::Budget;
use sparse_ap::share::{Ranks, Share};

use super::{AllPairs, PairsTuning, Table};
use crate::options::Settings;

/// The tuning at one level of effort, for one input. Each budget counts its own rounds as units of work.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// 1, 2 or 3.
    pub number: usize,
    is_steady: bool,
    pub tuning: PairsTuning,
    /// The wide rounds that the free work pays for. They fade as the input grows.
    pub free_rounds: f64,
    pub narrow_rounds: Budget,
    pub wide_rounds: Budget,
    pub restarts: Budget,
}

impl Level {
    pub fn new(number: usize, pairs: &dyn AllPairs, settings: Settings) -> Self {
        let (usual, times, points) = (settings.tuning.pairs, number as f64, pairs.points() as f64);
        let free_rounds = usual.free_points / (points + usual.fewest_points as f64);
        let most_edges = times * usual.most_edges;
        let most_width = usual.reach * (most_edges / points).max(usual.narrow_candidates);
        // Meeting one more cluster, or one more round, must gain more where rows are wide, unless that work is free.
        let work = 1.0 + (pairs.table().map_or(1.0, Table::work) - 1.0) / (1.0 + free_rounds);
        let row_share = 1.0 - work.recip();
        let missed = ((1.0 - usual.met_recall) * work.sqrt()).min(usual.most_missed);
        let tuning = PairsTuning {
            most_edges,
            list_width: (number * usual.list_width).min(most_width as usize),
            candidates: times * usual.candidates,
            met_candidates: times * usual.met_candidates,
            recall: 1.0 - (1.0 - usual.recall) / times,
            decay: usual.decay * row_share,
            met_recall: 1.0 - missed / times,
            most_depth: number * usual.most_depth,
            clients: (times + free_rounds) * usual.clients,
            priced_share: (times + free_rounds) * usual.priced_share / row_share,
            fewest_clients: times * usual.fewest_clients,
            most_members: times.powi(2) * usual.most_members,
            reach: times.sqrt() * usual.reach,
            ..usual
        };
        // Only with a given count does a round often find nothing where the next one does. Few clusters
        // do better with restarts, but without a table those take so long that they must be free.
        let (patience, restarts) = match settings.clusters {
            Some(count @ 2..) => {
                let many = (count as f64 / (times * usual.most_restarted_clusters)).min(1.0);
                let most = if pairs.table().is_some() {
                    usual.restarts
                } else {
                    times * free_rounds - 1.0
                };
                (free_rounds * many, most.min(usual.restarts * (1.0 - many)))
            }
            _ => (0.0, 0.0),
        };
        let price = if pairs.table().is_some() { usual.price } else { usual.paths_price };
        let price = price * points / (points + usual.half_price_points) / times.powi(3);
        // Without a given count the gains fall steadily, so that one round tells much about the next.
        let is_steady = number == 1 && settings.clusters.is_none() && pairs.table().is_some();
        Self {
            number,
            is_steady,
            tuning,
            free_rounds,
            narrow_rounds: Budget { price: usual.narrow_price, patience: 0.0 },
            wide_rounds: Budget { price, patience: times * (patience + 1.0) - 1.0 },
            restarts: Budget { price: usual.price, patience: restarts },
        }
    }

    /// The [`credit`](crate::Growth::credit) after a wide round with this `gain`. Below 0 the level ends.
    pub fn credit_after(self, credit: f64, gain: f64) -> f64 {
        if !self.is_steady {
            return self.wide_rounds.left(credit, 1.0, gain);
        }
        let usual = self.tuning.decay * credit;
        let counted = if gain < usual { gain * gain / usual } else { gain };
        if pays(self.wide_rounds, 1.0, counted) { gain } else { -1.0 }
    }
}

/// Whether some `work` has paid for itself by this `gain`, with no credit to draw on.
pub(super) fn pays(budget: Budget, work: f64, gain: f64) -> bool {
    budget.left(0.0, work, gain) >= 0.0
}

/// What a step has gained or lost, as a share of how far the members were from their peaks.
pub(super) fn progress(before: &Assignment, after: &Assignment, peaks: Option<&[f64]>) -> f64 {
    // Summed together, very low preferences would round the similarities away.
    let [old, new] =
        [before, after].map(|assignment| assignment.scores(&Ranks::default(), &Share::default()));
    let gain = (new.dpsim - old.dpsim) + (new.expref - old.expref);
    let shortfall = super::shortfalls(before, peaks).iter().sum::<f64>();
    // Sums that overflow show no gain.
    if gain.is_nan() { 0.0 } else { (gain / shortfall.max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0) }
}
