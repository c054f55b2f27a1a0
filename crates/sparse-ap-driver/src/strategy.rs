//! Which steps a problem gets, and what each may spend.

use sparse_ap::Similarities;

use sparse_ap::costs::GraphShape;
use sparse_ap::offers::Pace;
use sparse_ap::search::Perturbation::{Annealing, Recounting, Rounding, Weighting};
use sparse_ap::search::{Pass, Rounds};
use sparse_ap::tuning::{GraphTuning, Moves};

use crate::classic::MAX_ITERATIONS;
use crate::options::{Preset, Settings};

/// The rows that show whether over a quarter of all pairs reach their preference.
const SAMPLED_ROWS: usize = 64;

/// The way in which a graph is solved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    /// MATLAB's steps.
    Classic,
    /// Messages and a search on all edges.
    Graph,
    /// Rounds on a few edges that follow the exemplars.
    AllPairs,
}

/// The method for a graph, where `preferences` are the lowest that will be used.
pub(crate) fn method(
    similarities: &Similarities,
    preferences: &[f64],
    settings: Settings,
) -> Method {
    let (points, edges) = (similarities.points(), similarities.edges());
    let useful = |i: usize| similarities.row(i).1.iter().filter(|&&s| s >= preferences[i]).count();
    let is_mostly_useful = || match settings.clusters {
        Some(_) => similarities.is_full(),
        None => {
            let sampled = (0..points).step_by(points / SAMPLED_ROWS + 1).map(useful).sum::<usize>();
            4 * sampled / points.min(SAMPLED_ROWS) > points
        }
    };
    if settings.preset == Preset::Matlab {
        Method::Classic
    } else if similarities.share().is_whole()
        && edges > settings.tuning.nearly_full_edges
        && 2 * edges > points * points
        && is_mostly_useful()
    {
        Method::AllPairs
    } else {
        Method::Graph
    }
}

/// What a graph is solved for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    /// Only the nearest local optimum, which later steps improve on.
    Rough,
    /// The result for a sparse graph.
    Final,
    /// The fewest exemplars.
    Cover,
    /// A result that is only a step or an estimate. It gets few messages, and a leaky graph only a descent.
    Quick,
    /// A graph that stands for all pairs, so that a cluster may have any size.
    LargeClusters,
}

/// During a cover's ramp, a resting row may miss one part in this many of it. Elsewhere it may miss a sweep.
const RESTS_PER_RAMP: usize = 32;

/// How messages are passed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// The pace of the sweeps after the ramp.
    pace: Pace,
    /// The number of sweeps in the ramp.
    ramp: usize,
    /// The longest rest of a row during the ramp.
    ramp_rest: usize,
    /// The messages are done once a sweep changes less than this share of the rows.
    settled: f64,
    /// The most sweeps.
    pub limit: usize,
}

impl Schedule {
    /// The pace of a `sweep`, counted from 1.
    pub fn pace(self, sweep: usize) -> Pace {
        let most = if sweep < self.ramp { self.ramp_rest } else { usize::MAX };
        let longest_rest = most.min(self.pace.longest_rest.into()) as u16;
        Pace { commitment: (sweep as f32 / self.ramp as f32).min(1.0), longest_rest, ..self.pace }
    }

    /// Whether the messages are done after a `sweep` that `changed` this share of the rows.
    pub fn is_settled(self, sweep: usize, changed: f64) -> bool {
        sweep >= self.ramp && changed < self.settled
    }
}

/// The steps for one graph. A higher effort only adds levels of them, and so never ends worse.
#[derive(Clone, Copy)]
pub(crate) struct Strategy {
    pub shape: GraphShape,
    pub aim: Aim,
    pub tuning: GraphTuning,
    /// Whether the result is only a start, and a higher effort goes on from what is made of it.
    pub is_start: bool,
}

impl Strategy {
    /// How many times as long a `level` of effort may work as the first.
    fn scale(self, level: usize) -> f64 {
        self.tuning.work.per_level.powi(level as i32 - 1)
    }

    /// The sweeps that nobody waits for. A round has some cost however small the graph is.
    fn allowance(self) -> f64 {
        let GraphShape { points, given_edges, .. } = self.shape;
        self.tuning.work.allowance / (given_edges + points + self.tuning.sizes.ball) as f64
    }

    /// How many times as long the costly steps of a cover go on. Large graphs must earn that.
    fn cover_factor(self) -> f64 {
        (1.0 + 2.0 * self.allowance()).min(self.tuning.work.cover_factor)
    }

    /// Some steps matter only to a final result. This is the share of them that is made: all, on a small graph.
    fn care(self) -> f64 {
        if self.aim == Aim::Quick {
            (self.allowance() / self.tuning.work.round).min(1.0)
        } else {
            1.0
        }
    }

    fn is_tiled(self) -> bool {
        self.shape.leakage <= self.tuning.sizes.tiled_leakage
    }

    /// The messages that propose a start for a `level` of effort.
    pub fn schedule(self, level: usize, settings: Settings) -> Schedule {
        let (Self { shape, aim, tuning, .. }, messages) = (self, self.tuning.messages);
        let is_cover = shape.depth > tuning.search.cover_depth;
        let (own, far) =
            (messages.ramp, if is_cover { messages.ramp_per_leakage * shape.leakage } else { 0.0 });
        // A slower ramp gains about as much as a search does in that time, so the allowance buys one too.
        let ramp = match aim {
            Aim::Cover => {
                // Short rows settle into patterns that only a slow ramp aligns, and their sweeps are quick.
                let row = (1.0 + shape.edges as f64 / shape.points as f64).max(5.0);
                let slow = if self.is_tiled() { messages.cover_visits / row } else { 0.0 };
                (slow * self.care()).max(3.0 * own) + far * self.cover_factor()
            }
            _ => {
                (own + far * self.care())
                    * (1.0 + (self.allowance() / tuning.work.round).powi(2)).min(2.0)
            }
        };
        let ramp = (ramp * self.scale(level)) as usize;
        let is_ruled = settings.convergence_iterations.is_some() || settings.damping.is_some();
        // Rows that never settle get three times the ramp.
        let most = ramp + (2.0 * self.care() * ramp as f64) as usize;
        let limit = settings.max_iterations.unwrap_or(if is_ruled { MAX_ITERATIONS } else { most });
        let (damping, rise, tolerance) = match is_cover {
            true => (
                messages.damping_in_a_cover,
                messages.rise_in_a_cover,
                messages.tolerance_in_a_cover,
            ),
            false => (messages.damping, messages.rise, messages.tolerance),
        };
        let (damping, longest_rest) =
            (settings.damping.unwrap_or(damping) as f32, messages.longest_rest);
        let is_pruned = 10 * shape.edges < 9 * shape.given_edges && aim == Aim::Final;
        let settled = if is_pruned { messages.settled_if_pruned } else { messages.settled };
        Schedule {
            pace: Pace { damping, commitment: 1.0, rise, tolerance, longest_rest },
            ramp: ramp.min(limit),
            ramp_rest: if is_cover { ramp.min(limit) / RESTS_PER_RAMP } else { 1 },
            settled,
            limit,
        }
    }

    /// The support that a candidate needs in the first pass. Where that pass has rounds, they need all.
    pub fn least_support(self) -> Option<f32> {
        let Moves { support, cover_depth, .. } = self.tuning.search;
        let least = support * (1.0 - 2.0 * self.allowance() / self.tuning.work.round);
        (!self.is_tiled() && self.shape.depth <= cover_depth && least > 0.0).then_some(least as f32)
    }

    /// The pass that only descends.
    pub fn descent(self) -> Pass {
        let (GraphShape { points, edges, ranks, .. }, sizes) = (self.shape, self.tuning.sizes);
        let whole = Pass {
            tile_points: points,
            batches: 1,
            rounds: Rounds::default(),
            distinct_moves: None,
        };
        // Between processes even a leaky graph is cut, once it is more than one of them should copy.
        if !self.is_tiled() && (ranks == 1 || edges <= sizes.part_edges) {
            // Each batch reads all edges, and with more than three the peak of memory lies elsewhere.
            Pass { batches: edges.div_ceil(sizes.part_edges).clamp(1, 3) as u32, ..whole }
        } else if edges > sizes.shared_edges && matches!(self.aim, Aim::Final | Aim::Cover) {
            Pass { tile_points: sizes.tile_points.min(points.div_ceil(2)), ..whole }
        } else {
            Pass { tile_points: sizes.tile_points, ..whole }
        }
    }

    /// The passes of a search, each with its level of effort. Every pass cuts the tiles anew, and so mends
    /// what the borders of the last held back.
    pub fn passes(self, effort: usize) -> Vec<(usize, Pass)> {
        let only_descends = match self.aim {
            Aim::Rough => true,
            Aim::Quick => !self.is_tiled() && self.care() * self.scale(effort) < 1.0,
            _ => self.care() < 1.0,
        };
        if only_descends {
            return vec![(1, self.descent())];
        }
        let count = |level: usize| 2 * level - 1 + usize::from(self.aim == Aim::Cover);
        let pass = |level, left| {
            (level, Pass { rounds: self.rounds(level, count(level), left == 0), ..self.descent() })
        };
        (1..=if self.is_start { 1 } else { effort })
            .flat_map(|level| (0..count(level)).rev().map(move |left| pass(level, left)))
            .collect()
    }

    /// The rounds of one of the `passes` of a `level`.
    fn rounds(self, level: usize, passes: usize, is_last: bool) -> Rounds {
        let (work, scale) = (self.tuning.work, self.scale(level));
        let [cool, hot] = self.tuning.search.heats.map(|heat| Annealing { heat });
        let (allowance, bought) = (self.allowance() * scale, work.round / 2.0 * (scale - 1.0));
        let credit = (allowance + bought) / passes as f64;
        // The relaxation gains by running long, and its steps are cheap, so it runs once in a level.
        let steps = 2.0 * (level.pow(2) as f64 * allowance + bought);
        let rounding = (Rounding, if is_last { steps } else { 0.0 });
        // Where edges lead far, loops are long, and messages leave little to find.
        let round = if self.is_tiled() { work.round } else { 0.0 };
        let perturbations = match self.aim {
            Aim::LargeClusters => {
                vec![(Recounting, credit + 2.0 * work.round), (hot, credit + work.round / 2.0)]
            }
            // Row weighting hardly feels priorities and similarities, and annealing keeps the count.
            Aim::Cover if is_last => {
                vec![rounding, (Weighting, credit), (hot, credit), (cool, credit + round)]
            }
            Aim::Cover => vec![(Weighting, credit)],
            _ => vec![rounding, (Weighting, credit), (cool, credit), (hot, credit)],
        };
        let (price, cover_credit, first_run) = match self.aim {
            Aim::Cover => {
                (work.cover_price, work.long_round * self.cover_factor() * level as f64, 0.0)
            }
            _ if self.is_tiled() => {
                (work.price, 0.0, work.first_run + (2.0 * credit).min(work.round))
            }
            _ => (work.price, 0.0, 0.0),
        };
        let first_run = first_run * self.care();
        Rounds { perturbations, price: price / scale, cover_credit, first_run, replicas: 2 }
    }

    /// The pass that improves distinct exemplars at a `level` of effort, and how often it is made. Points at
    /// the borders of tiles need a second one.
    pub fn distinct_passes(self, level: usize) -> (Pass, usize) {
        let moves = self.cover_factor().min(self.tuning.work.round) * self.scale(level);
        let pass = Pass { batches: 1, distinct_moves: Some(moves as usize), ..self.descent() };
        (pass, 1 + level + self.spare_passes())
    }

    /// The further passes for distinct exemplars that the allowance buys. A move for each point takes as long as a round.
    pub fn spare_passes(self) -> usize {
        (self.allowance() / self.tuning.work.round.powi(2)) as usize
    }

    /// The visits that backtracking may make at a `level` of effort. Without it there is no result at all.
    pub fn backtracking(self, level: usize) -> usize {
        let (work, edges) = (self.tuning.work, (self.shape.edges + self.shape.points) as f64);
        (self.scale(level + 2) * (work.allowance + edges)) as usize
    }

    /// Where the graph's tiles are on several processes, each sees only a part of what an exemplar more or
    /// less would change, so the level that they suggest is a mere guess.
    pub fn needs_level_trials(self) -> bool {
        self.shape.ranks > 1 && self.descent().tile_points < self.shape.points
    }

    /// At very low preferences a bound takes many steps, which a small graph can afford.
    pub fn bound_steps(self) -> usize {
        let (work, allowance) = (self.tuning.work, self.allowance());
        let times = if self.aim == Aim::Quick { 0.3 } else { 1.0 + 2.0 * allowance.min(1.0) };
        (times * work.bound_steps as f64 + work.per_level * allowance) as usize
    }

    /// The roundings of the relaxed solution that an `effort` buys. Each takes about as long as a search, and
    /// beyond the allowance only one pays, where that solution `is_nearly_whole`.
    pub fn roundings(self, effort: usize, is_nearly_whole: bool) -> usize {
        let share = (self.allowance() * self.scale(effort)).min(1.0);
        ((share * self.tuning.search.failures as f64) as usize).max(is_nearly_whole.into())
    }
}
