//! How much searching an effort buys, and the rounds that spend it.

use rayon::prelude::*;
use sparse_ap::bound::Relaxation;
use sparse_ap::gains::Gains;
use sparse_ap::noise::uniform;
use sparse_ap::search::{Adjacency, Goal, POINTS_PER_REGION, Schedule, Solution};

use crate::error::Error;
use crate::observer::Stage;
use crate::options::Settings;
use crate::run::{Position, Run};

/// No one temperature suits every graph, so rounds take these in turn.
const HEATS: [f64; 4] = [0.3, 1.0, 0.15, 2.5];
/// If descent lowered the shortfall by less than this share, the messages had left little to find.
const NEARLY_OPTIMAL: f64 = 0.015;

pub(crate) struct Search<'a> {
    pub gains: &'a Gains,
    pub graph: &'a Adjacency<'a>,
    pub goal: Goal,
    /// The goal's own level, or one that favours its number of exemplars.
    pub level: f64,
}

struct Plan {
    rounds: usize,
    /// Rounds that may pass without a gain.
    patience: usize,
    sweeps: usize,
    /// A graph too small to cut into regions is annealed this many times side by side.
    replicas: usize,
    relaxation_steps: usize,
}

impl Plan {
    /// Each effort has a fixed allowance of edge visits, which takes a small graph far and a large
    /// one nowhere, and a least number of rounds.
    fn new(search: &Search<'_>, settings: Settings, descent_progress: f64) -> Self {
        let (points, effort) = (search.gains.points(), settings.effort);
        let (allowance, least_rounds, sweeps, patience) = match effort {
            0 => (0, 0, 3, 1),
            1 => (1_500_000, 0, 10, (points * points / 2500).clamp(2, 40)),
            2 => (50_000_000, 4, 16, 30),
            _ => (500_000_000, 16, 40, 80),
        };
        let passes = allowance / (search.gains.edges() + 4 * points);
        let relaxation_steps = match effort {
            _ if settings.certify || effort > 1 => passes.clamp(300 * effort, 1500 * effort),
            _ if passes >= 15 => (points / 2).clamp(40, 120),
            _ => 0,
        };
        let replicas =
            if points < 2 * POINTS_PER_REGION || settings.has_large_clusters { 2 } else { 1 };
        let plan = Self {
            rounds: (passes / sweeps).min(20 * patience),
            patience,
            sweeps,
            replicas,
            relaxation_steps,
        };
        match plan.rounds.max(least_rounds) {
            _ if effort == 0 => Self { rounds: 0, ..plan },
            0..3 if settings.has_large_clusters => Self {
                rounds: if points > 50_000 { 1 } else { 3 },
                patience: 1 + usize::from(descent_progress > 0.0),
                sweeps: 3,
                ..plan
            },
            0 => {
                let pays = passes > 3
                    || (settings.always_anneals || descent_progress > NEARLY_OPTIMAL)
                        && search.graph.regions().len() > 1;
                Self { rounds: pays.into(), sweeps: passes.max(3), ..plan }
            }
            rounds => Self { rounds, ..plan },
        }
    }
}

impl<'a> Search<'a> {
    /// By what share `after` has a lower shortfall than `before`.
    pub fn progress(&self, before: &Solution, after: &Solution) -> f64 {
        let [before, after] =
            [before, after].map(|solution| solution.shortfall(self.gains, self.level));
        if before > after { 1.0 - after / before } else { 0.0 }
    }

    fn annealed(&self, best: &Solution, schedule: Schedule, turn: usize) -> Solution {
        match self.goal {
            // Letting the number of exemplars drift reaches what swaps alone cannot.
            Goal::Count(_) if turn % 3 == 1 => {
                let drifted = self.graph.anneal(Goal::Level(self.level), best, schedule);
                self.graph.descend(self.goal, drifted.is_exemplar())
            }
            goal => self.graph.anneal(goal, best, schedule),
        }
    }

    /// Forces more or fewer exemplars, lets the others make way, and then lets go. Splitting a large
    /// cluster pays only once both halves have moved, which no single move shows.
    fn recounted(&self, best: &Solution, seed: u64, turn: usize) -> Solution {
        let count = best.clusters();
        let step = 1 + count / [10, 20, 6][turn / 2 % 3];
        let forced =
            if turn.is_multiple_of(2) { count + step } else { count.saturating_sub(step).max(1) };
        let mut is_exemplar = best.is_exemplar();
        // The greedy choice is the same every time, so later turns add exemplars by lot.
        for draw in (0..step as u64).filter(|_| turn > 1) {
            is_exemplar[(uniform(seed, draw) * self.gains.points() as f64) as usize] = true;
        }
        let forced = self.graph.descend(Goal::Count(forced), is_exemplar);
        self.graph.descend(self.goal, forced.is_exemplar())
    }
}

impl Run<'_> {
    /// Improves `best` as far as the effort allows. The relaxation is returned if a bound is wanted.
    ///
    /// `position.memo` is the progress of the descent that gave `best`.
    pub fn improve<'a>(
        &mut self,
        search: &Search<'a>,
        mut position: Position,
        mut best: Solution,
    ) -> Result<(Solution, Option<Relaxation<'a>>), Error> {
        let Search { graph, goal, .. } = *search;
        let plan = Plan::new(search, self.settings, position.memo);
        let (seed, has_large_clusters) =
            (self.settings.seed.rotate_left(32), self.settings.has_large_clusters);
        while position.steps < plan.rounds && position.quiet_steps < plan.patience {
            let perturbed = |replica: usize| {
                let turn = position.steps * plan.replicas + replica;
                let schedule = Schedule {
                    seed: seed ^ turn as u64,
                    sweeps: plan.sweeps,
                    heat: HEATS[turn % HEATS.len()],
                };
                let recounts = match has_large_clusters {
                    true => position.steps % 4 < 3,
                    false => position.steps % 4 == 3,
                };
                if recounts {
                    search.recounted(&best, schedule.seed, turn)
                } else {
                    search.annealed(&best, schedule, turn)
                }
            };
            let others: Vec<_> = (0..plan.replicas).into_par_iter().map(perturbed).collect();
            let gain: f64 = others.iter().map(|other| best.recombine(other, goal)).sum();
            position.steps += 1;
            position.quiet_steps = if gain > 1e-10 { 0 } else { position.quiet_steps + 1 };
            let is_exemplar = best.is_exemplar();
            self.report_exemplars(Stage::Searching, position, plan.rounds, &is_exemplar)?;
            // A resumed run knows only the exemplars, so this one must not know more.
            best = graph.evaluate(goal, is_exemplar);
        }
        if plan.relaxation_steps == 0 {
            return Ok((best, None));
        }
        let relaxation = self.relax(search, &best, plan.relaxation_steps)?;
        let rounded = |draw: u64| graph.descend(goal, relaxation.rounded(seed ^ draw));
        for draws in 0..self.settings.effort.pow(2) as u64 {
            let (one, other) = rayon::join(|| rounded(2 * draws), || rounded(2 * draws + 1));
            best.recombine(&one, goal);
            best.recombine(&other, goal);
        }
        let best = graph.descend(goal, best.is_exemplar());
        Ok((best, self.settings.certify.then_some(relaxation)))
    }

    pub fn relax<'a>(
        &mut self,
        search: &Search<'a>,
        start: &Solution,
        steps: usize,
    ) -> Result<Relaxation<'a>, Error> {
        let mut relaxation = Relaxation::new(search.graph, search.goal, search.level, start);
        for step in 0..steps {
            relaxation.step(1.0 - step as f64 / steps as f64);
            self.report(
                Stage::Bounding,
                Position { steps: step + 1, ..Position::default() },
                steps,
                None,
                None,
            )?;
        }
        Ok(relaxation)
    }
}
