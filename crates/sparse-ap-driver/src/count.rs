//! Exactly K exemplars, and the fewest that a graph allows.

use sparse_ap::Similarities;
use sparse_ap::quantile::Values;
use sparse_ap::search::{Adjacency, Goal, Solution};

use crate::error::Error;
use crate::improve::Search;
use crate::observer::Stage;
use crate::options::Settings;
use crate::run::{Position, Run};
use crate::solver::{Found, Problem, assign};

/// The fewest clusters that leave every point an edge to its exemplar.
#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// The exemplars of the result with the fewest clusters that was found.
    pub is_exemplar: Vec<bool>,
    /// Their number.
    pub found: usize,
    /// No valid result has fewer.
    pub proven: usize,
}

impl Run<'_> {
    /// The best `count` exemplars.
    pub fn solve_count(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
        count: usize,
        start: Option<&[bool]>,
    ) -> Result<Found, Error> {
        // With the count fixed, a shift of all preferences changes nothing, and this one prunes no edge.
        let lowest = similarities.matrix().data().lowest_ordinary().unwrap_or(0.0);
        let highest = preferences.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let lowered: Vec<_> = preferences.iter().map(|p| lowest + (p - highest)).collect();
        let problem = Problem::new(similarities, &lowered)?;
        let (gains, goal) = (&problem.gains, Goal::Count(count));
        let graph = Adjacency::new(gains)?;
        let is_warm = start.is_some();
        // Many message passes serve one search, so only the search gives snapshots.
        let outer_stage = self.outer_stage;
        self.outer_stage = outer_stage.or(Some(Stage::Searching));
        let start = match start {
            Some(start) => graph.descend(goal, gains.in_own_order(start)),
            None => self.reach_count(&problem, &graph, count)?,
        };
        let level = graph.neutral_level(&start);
        let search = Search { gains, graph: &graph, goal, level };
        let (position, best) = match self.restore_exemplars(Stage::Searching, gains.points())? {
            Some((position, is_exemplar)) => (position, graph.evaluate(goal, is_exemplar)),
            None => {
                let near = graph.descend(Goal::Level(level), self.propose(&problem, level)?);
                let mut best = start.clone();
                best.recombine(&graph.descend(goal, near.is_exemplar()), goal);
                (Position { memo: 1.0, ..Position::default() }, best)
            }
        };
        let (best, relaxation) = self.improve(&search, position, best)?;
        self.outer_stage = outer_stage;
        Ok(Found {
            is_exemplar: gains.in_input_order(&best.is_exemplar()),
            progress: if is_warm { search.progress(&start, &best) } else { 1.0 },
            raise: gains.similarity(graph.neutral_level(&best), lowest) - highest,
            prices: relaxation.map(|relaxation| relaxation.prices(gains, &lowered)),
        })
    }

    /// Any solution with `count` exemplars.
    fn reach_count(
        &mut self,
        problem: &Problem<'_>,
        graph: &Adjacency<'_>,
        count: usize,
    ) -> Result<Solution, Error> {
        let settings = self.settings;
        self.settings.max_iterations = settings.max_iterations.min(33);
        let proposal = self.propose(problem, 0.0);
        self.settings = settings;
        let mut solution = graph.descend(Goal::Level(0.0), proposal?);
        // Dropping exemplars one by one gets stuck well above the fewest that will do.
        for attempt in 0..3 {
            let is_exemplar = match attempt {
                0 => solution.is_exemplar(),
                1 => graph.descend(Goal::Level(-8.0), self.propose(problem, -8.0)?).is_exemplar(),
                _ => {
                    let Floor { is_exemplar, found, proven } =
                        self.floor(problem.similarities, Some(count))?;
                    if found > count {
                        return Err(Error::TooFewClusters {
                            wanted: count,
                            found: found.min(solution.clusters()),
                            proven,
                        });
                    }
                    problem.gains.in_own_order(&is_exemplar)
                }
            };
            solution = graph.descend(Goal::Count(count), is_exemplar);
            if solution.clusters() == count {
                return Ok(solution);
            }
        }
        Err(Error::TooFewClusters { wanted: count, found: solution.clusters(), proven: 1 })
    }

    /// Tries harder if `wanted` lies between what was found and what was proved.
    pub fn floor(
        &mut self,
        similarities: &Similarities,
        wanted: Option<usize>,
    ) -> Result<Floor, Error> {
        let (links, costs) = (similarities.unweighted()?, vec![-1.0; similarities.points()]);
        let mut floor = None;
        for effort in self.settings.effort.max(1)..=self.settings.effort.max(2) {
            let mut quiet = Quiet(&mut *self.observer);
            let mut run = Run::new(Settings { effort, certify: true, ..self.settings }, &mut quiet);
            let best = run.solve(
                &links,
                &costs,
                floor.as_ref().map(|floor: &Floor| &floor.is_exemplar[..]),
            )?;
            let bound = best
                .upper_bound(&links, &costs, None)
                .map_or(1.0, |bound| (-bound).ceil().max(1.0));
            let is_exemplar = assign(&links, &costs, &best.is_exemplar).is_exemplar();
            let found = is_exemplar.iter().filter(|&&is| is).count();
            let Floor { proven, .. } =
                floor.insert(Floor { is_exemplar, found, proven: bound as usize });
            if wanted.is_none_or(|wanted| !(*proven..found).contains(&wanted)) {
                break;
            }
        }
        floor.ok_or(Error::Cancelled)
    }
}

/// Passes on progress and cancellation, but no traces or snapshots: they would be of another problem.
struct Quiet<'a>(&'a mut dyn crate::Observer);

impl crate::Observer for Quiet<'_> {
    fn observe(&mut self, step: crate::Step<'_>) -> std::ops::ControlFlow<()> {
        self.0.observe(crate::Step { snapshot: None, ..step })
    }
}
