//! How much searching an effort buys, and the rounds that spend it.

use rayon::prelude::*;
use sparse_ap::Gains;
use sparse_ap::bound::Relaxation;
use sparse_ap::search::{Goal, Graph, POINTS_PER_REGION, Shake, Solution};

use crate::error::Error;
use crate::observer::Stage;
use crate::run::{Position, Run};

/// No one temperature suits every graph, so rounds take these in turn.
const HEATS: [f64; 4] = [0.4, 1.0, 0.2, 2.5];
/// If descent lowered the shortfall by less than this share, the messages had left little to find.
const NEARLY_OPTIMAL: f64 = 0.005;

pub(crate) struct Search<'a> {
    pub gains: &'a Gains,
    pub graph: &'a Graph<'a>,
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
    fn new(gains: &Gains, effort: usize, certify: bool, descent_progress: f64) -> Self {
        let work = gains.edges() + 4 * gains.points();
        let (allowance, least_rounds, sweeps, patience) = match effort {
            0 => (0, 0, 3, 1),
            1 => (4_000_000, 0, 12, (gains.points() / 32).clamp(2, 12)),
            2 => (80_000_000, 4, 16, 30),
            _ => (800_000_000, 16, 40, 80),
        };
        let passes = allowance / work;
        let relaxation_steps = match (certify, effort) {
            (true, _) | (_, 2..) => passes.clamp(300 * effort, 1500 * effort),
            _ if passes >= 40 => 120,
            _ => 0,
        };
        let replicas = if gains.points() < 2 * POINTS_PER_REGION && effort > 0 { 2 } else { 1 };
        let (rounds, sweeps) = match (passes / sweeps).max(least_rounds) {
            0 => (usize::from(descent_progress > NEARLY_OPTIMAL || passes > 3), passes.max(3)),
            rounds => (rounds.min(20 * patience), sweeps),
        };
        Self { rounds, patience, sweeps, replicas, relaxation_steps }
    }
}

impl<'a> Search<'a> {
    /// By what share `after` has a lower shortfall than `before`.
    pub fn progress(&self, before: &Solution, after: &Solution) -> f64 {
        let [before, after] = [before, after].map(|solution| self.gains.shortfall(solution, self.level));
        if before > after { 1.0 - after / before } else { 0.0 }
    }

    fn shaken(&self, best: &Solution, shake: Shake, turn: usize) -> Solution {
        match self.goal {
            // Letting the number of exemplars drift reaches what swaps alone cannot.
            Goal::Count(_) if turn % 3 == 1 => {
                let drifted = self.graph.shake(Goal::Level(self.level), best, shake);
                self.graph.descend(self.goal, drifted.is_exemplar())
            }
            goal => self.graph.shake(goal, best, shake),
        }
    }
}

impl Run<'_> {
    /// Improves `best` as far as the effort allows. The relaxation is returned if a bound is wanted.
    ///
    /// `position.memo` is the progress of the descent that gave `best`.
    pub fn improve<'a>(&mut self, search: &Search<'a>, mut position: Position, mut best: Solution) -> Result<(Solution, Option<Relaxation<'a>>), Error> {
        let Search { graph, goal, .. } = *search;
        let plan = Plan::new(search.gains, self.settings.effort, self.settings.certify, position.memo);
        let seed = self.settings.seed.rotate_left(32);
        while position.steps < plan.rounds && position.quiet_steps < plan.patience {
            let shaken = |replica: usize| {
                let turn = position.steps * plan.replicas + replica;
                let shake = Shake { seed: seed ^ turn as u64, sweeps: plan.sweeps, heat: HEATS[turn % HEATS.len()] };
                search.shaken(&best, shake, turn)
            };
            let others: Vec<_> = (0..plan.replicas).into_par_iter().map(shaken).collect();
            let gain: f64 = others.iter().map(|other| best.absorb(other, goal)).sum();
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
            best.absorb(&one, goal);
            best.absorb(&other, goal);
        }
        let best = graph.descend(goal, best.is_exemplar());
        Ok((best, self.settings.certify.then_some(relaxation)))
    }

    pub fn relax<'a>(&mut self, search: &Search<'a>, start: &Solution, steps: usize) -> Result<Relaxation<'a>, Error> {
        let mut relaxation = Relaxation::new(search.graph, search.goal, search.level, start);
        for step in 0..steps {
            relaxation.step(1.0 - step as f64 / steps as f64);
            self.report(Stage::Bounding, Position { steps: step + 1, ..Position::default() }, steps, None, None)?;
        }
        Ok(relaxation)
    }
}
