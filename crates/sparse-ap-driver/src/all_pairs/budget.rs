//! How many rounds a problem on all pairs gets.

use super::AllPairs;
use crate::options::Settings;
use crate::snapshot::Growth;

/// Rounds end after the `most`, or once one lowers the shortfall by less than the share `least_gain`.
#[derive(Clone, Copy)]
struct Stop {
    most: usize,
    least_gain: f64,
}

impl Stop {
    fn is_reached(self, rounds: usize, gain: f64) -> bool {
        rounds >= self.most || gain < self.least_gain
    }
}

/// How long each kind of step goes on.
pub(super) struct Budget {
    narrow_rounds: Stop,
    /// For each level of effort. Here the share is what the next round can be expected to gain.
    wide_rounds: Stop,

    /// The wide rounds that run whatever they gain.
    fewest_wide_rounds: usize,
    /// Moves to the medoids before each round, where there is no table to price them with.
    pub centrings: usize,
    /// Moves to the medoids after the last round.
    pub last_centrings: usize,
    /// Whether only the prices that gain most are worth their time.
    pub is_sparing: bool,
    /// How often further starts must reach the best result.
    pub confirmations: usize,
}

/// Each narrow round finds the far groups of one scale, and a wide one does more than the last few.
const TABLE: Budget = Budget {
    narrow_rounds: Stop { most: 30, least_gain: 0.3 },
    wide_rounds: Stop { most: 10, least_gain: 0.0008 },
    fewest_wide_rounds: 1,
    centrings: 0,
    last_centrings: 10,
    is_sparing: false,
    confirmations: 0,
};
/// The first rounds and moves gain nearly all.
const COSTLY_TABLE: Budget = Budget {
    wide_rounds: Stop { most: 6, least_gain: 0.003 },
    last_centrings: 1,
    is_sparing: true,
    ..TABLE
};
/// Among many points each meets many clusters, so that the last tenths of a percent double the time.
const LARGE_TABLE: Budget =
    Budget { wide_rounds: Stop { most: 6, least_gain: 0.0018 }, ..COSTLY_TABLE };
const FEWEST_LARGE_POINTS: usize = 60_000;
const PATHS: Budget = Budget {
    narrow_rounds: Stop { most: 6, least_gain: 0.1 },
    wide_rounds: Stop { most: 3, least_gain: 0.0006 },
    centrings: 2,
    ..TABLE
};
const COSTLY_PATHS: Budget = Budget {
    narrow_rounds: Stop { most: 6, least_gain: 0.1 },
    wide_rounds: Stop { most: 3, least_gain: 0.01 },
    centrings: 1,
    last_centrings: 3,
    ..TABLE
};
/// With a given count, one round may find nothing where the next does. On few points nobody waits for that.
const MOST_PATIENT_POINTS: usize = 5000;
const PATIENT_ROUNDS: usize = 3;
/// Few clusters all touch, so a better result may share no exemplar with this one, and only a new
/// start finds it.
const MOST_RESTARTED_CLUSTERS: usize = 32;
pub(super) const MOST_RESTARTS: u64 = 6;
/// Results whose shortfalls differ by less than this share confirm each other.
pub(super) const SAME: f64 = 5e-4;
/// What a wide round gains, as a share of the one before, until that has been seen.
const USUAL_DECAY: f64 = 0.3;
/// The wide rounds of a sweep's step, which starts from the one before.
const WARM_ROUNDS: usize = 1;

impl Budget {
    /// A warm run starts from a result for a similar preference.
    pub fn new(pairs: &dyn AllPairs, settings: Settings, is_warm: bool) -> Self {
        let (is_costly, is_small) =
            (pairs.is_costly() && settings.effort == 1, pairs.points() <= MOST_PATIENT_POINTS);
        let budget = match (pairs.table().is_some(), is_costly) {
            (true, false) => match settings.clusters {
                Some(2..=MOST_RESTARTED_CLUSTERS) => {
                    Self { confirmations: if is_small { 2 } else { 1 }, ..TABLE }
                }
                _ if pairs.points() >= FEWEST_LARGE_POINTS && settings.effort == 1 => LARGE_TABLE,
                Some(2..) if is_small => Self { fewest_wide_rounds: PATIENT_ROUNDS, ..TABLE },
                _ => TABLE,
            },
            (true, true) => COSTLY_TABLE,
            (false, false) => PATHS,
            // With a given count, one narrow round will do.
            (false, true) if settings.clusters.is_some() => Self {
                narrow_rounds: Stop { most: 1, least_gain: 0.0 },
                wide_rounds: Stop { most: 1, least_gain: 0.0 },
                ..COSTLY_PATHS
            },
            (false, true) => COSTLY_PATHS,
        };
        let Stop { most, least_gain } = budget.wide_rounds;
        let rounds = if is_warm { WARM_ROUNDS } else { most } * settings.effort;
        Self {
            wide_rounds: Stop {
                most: rounds,
                least_gain: least_gain / settings.effort.pow(2) as f64,
            },
            fewest_wide_rounds: rounds.min(budget.fewest_wide_rounds.max(settings.effort)),
            is_sparing: budget.is_sparing || is_warm,
            last_centrings: if is_warm && pairs.table().is_some() {
                1
            } else {
                budget.last_centrings
            },
            ..budget
        }
    }

    /// The round at which the run ends, if it takes no further narrow ones.
    pub fn limit(&self, growth: Growth) -> usize {
        let left = self.wide_rounds.most.saturating_sub(growth.wide_rounds.unwrap_or(0));
        growth.rounds + if growth.is_settled { 0 } else { left }
    }

    /// Counts a round that made this `progress`.
    pub fn count(&self, growth: &mut Growth, progress: f64) {
        growth.rounds += 1;
        growth.wide_rounds = growth.wide_rounds.map(|wide| wide + 1);
        match growth.wide_rounds {
            None => {
                growth.wide_rounds =
                    self.narrow_rounds.is_reached(growth.rounds, progress).then_some(0)
            }
            Some(wide) => {
                let decay = if growth.progress > 0.0 {
                    (progress / growth.progress).min(1.0)
                } else {
                    USUAL_DECAY
                };
                (growth.is_settled, growth.progress) = (
                    wide >= self.fewest_wide_rounds
                        && self.wide_rounds.is_reached(wide, decay * progress),
                    progress,
                );
            }
        }
    }
}
