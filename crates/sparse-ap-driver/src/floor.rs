//! The fewest exemplars that a graph allows.

use sparse_ap::Similarities;
use sparse_ap::bound::upper_bound;
use sparse_ap::costs::Costs;
use sparse_ap::exact::MOST_EXACT_POINTS;

use crate::error::Error;
use crate::options::Settings;
use crate::run::{Heard, Run};
use crate::solver::Problem;
use crate::strategy::{Origin, Role};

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
    /// With a `wanted` number, this stops as soon as that is reached, and tries harder while it is
    /// neither reached nor proved impossible.
    pub fn floor(
        &mut self,
        similarities: &Similarities,
        wanted: Option<usize>,
    ) -> Result<Floor, Error> {
        let (links, preferences) = (similarities.unweighted()?, vec![-1.0; similarities.points()]);
        let costs = Costs::new(&links, &preferences)?;
        let problem = Problem::new(&links, &costs, &preferences, Role::Final);
        let plain = Settings {
            max_iterations: None,
            convergence_iterations: None,
            damping: None,
            ..self.settings
        };
        self.inner(plain, Heard::ProgressOnly, |run| {
            let mut best = run.solve(&problem)?;
            let proven = if problem.shape.points <= MOST_EXACT_POINTS {
                best.count()
            } else if wanted.is_some_and(|wanted| best.count() <= wanted) {
                1
            } else {
                let relaxation = run.relax(&problem, None, &best)?;
                best = run.with_roundings(&problem, &relaxation, None, best)?;
                (-upper_bound(&links, &preferences, &relaxation.prices(&preferences), None))
                    .ceil()
                    .max(1.0) as usize
            };
            if wanted.is_some_and(|wanted| (proven..best.count()).contains(&wanted)) {
                let harder = Settings { effort: (plain.effort + 1).min(3), ..plain };
                best = run.inner(harder, Heard::ProgressOnly, |run| {
                    run.search(&problem, Origin::Passes(0), best, None)
                })?;
            }
            let is_exemplar = problem.assign(&best).is_exemplar();
            Ok(Floor { found: is_exemplar.iter().filter(|&&is| is).count(), is_exemplar, proven })
        })
    }
}
