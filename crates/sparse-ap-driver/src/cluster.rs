//! Chooses the steps for an input and a preset, and puts the result together.

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::share::Share;
use sparse_ap::{InputOrder, Similarities, check_length};

use crate::all_pairs::{AllPairs, PairsInstance};
use crate::count::{CountStart, raised};
use crate::driver::Driver;
use crate::error::Error;
use crate::instance::{Instance, assign};
use crate::observer::Observer;
use crate::options::{Options, Preset, Settings};
use crate::outcome::Outcome;
use crate::strategy::{Aim, Method, method};

/// Clusters a graph, on the threads of the current rayon pool.
pub fn cluster(similarities: &Similarities, options: &Options) -> Result<Outcome, Error> {
    cluster_observed(similarities, options, &mut ())
}

/// As [`cluster`], with an observer that follows the run and may cancel it.
pub fn cluster_observed(
    similarities: &Similarities,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    let mut driver = Driver::new(Settings::new(options)?, observer);
    // Handing work to the pool from inside it spares a wake-up in every iteration.
    rayon::scope(|_| {
        let preferences = options.preference().resolve(similarities)?;
        driver.cluster_graph(similarities, preferences, options.preference.is_some())
    })
}

/// Clusters points on the similarities of all their pairs, in memory that is linear in the points.
///
/// `preferences` holds the preference of `options`, worked out for each point.
pub fn cluster_all_pairs(
    pairs: &dyn AllPairs,
    preferences: Vec<f64>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    let mut driver = Driver::new(Settings::new(options)?, observer);
    if options.preset == Preset::Matlab || options.certify {
        return Err(Error::Unsupported(
            "the MATLAB preset and a bound need every similarity in memory".into(),
        ));
    }
    rayon::scope(|_| driver.cluster_pairs(pairs, preferences, options.preference.is_some(), None))
}

impl Driver<'_> {
    pub fn cluster_graph(
        &mut self,
        similarities: &Similarities,
        preferences: Vec<f64>,
        is_given: bool,
    ) -> Result<Outcome, Error> {
        let (settings, share) = (self.settings, similarities.share());
        let count = self.checked_count(share.whole_points(similarities.points()))?;
        let outcome = match (method(similarities, &preferences, settings), count) {
            (Method::Classic, _) => {
                let assignment = self.classic(similarities, &preferences)?;
                self.outcome(assignment, preferences, share)
            }
            (Method::AllPairs, _) => self.cluster_pairs(similarities, preferences, is_given, None),
            (Method::Graph, Some(count)) => {
                let start = CountStart { is_exemplar: None, passes_messages: true, is_given };
                let found =
                    self.solve_count(similarities, &preferences, count, Aim::Final, start)?;
                let preferences =
                    if is_given { preferences } else { raised(&preferences, found.raise) };
                self.outcome(
                    Assignment::nearest(
                        similarities,
                        &preferences,
                        &found.is_exemplar,
                        InputOrder::Forget,
                    ),
                    preferences,
                    share,
                )
            }
            (Method::Graph, None) => {
                let is_exemplar = {
                    let costs = Costs::new(similarities, &preferences)?;
                    let instance = Instance::new(similarities, &costs, &preferences, Aim::Final);
                    costs.order.restored(&instance.polished(self.solve(&instance)?, settings.seed)?)
                };
                self.outcome(assign(similarities, &preferences, &is_exemplar), preferences, share)
            }
        }?;
        if settings.certify { self.certified(similarities, outcome) } else { Ok(outcome) }
    }

    pub fn cluster_pairs(
        &mut self,
        pairs: &dyn AllPairs,
        mut preferences: Vec<f64>,
        is_given: bool,
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        check_length("preferences", pairs.points(), preferences.len())?;
        self.checked_count(pairs.points())?;
        let (mut assignment, raise) = self.solve_all_pairs(PairsInstance {
            pairs,
            preferences: &preferences,
            is_given,
            start,
        })?;
        if !is_given {
            preferences.iter_mut().for_each(|preference| *preference += raise);
            assignment
                .exemplars
                .iter()
                .for_each(|&k| assignment.similarities[k as usize] = preferences[k as usize]);
        }
        self.outcome(assignment, preferences, &Share::default())
    }

    fn checked_count(&self, points: usize) -> Result<Option<usize>, Error> {
        match self.settings.clusters {
            Some(wanted) if wanted > points => Err(Error::TooManyClusters { wanted, points }),
            count => Ok(count),
        }
    }

    pub fn outcome(
        &self,
        assignment: Assignment,
        preferences: Vec<f64>,
        share: &Share,
    ) -> Result<Outcome, Error> {
        let clustering = assignment.all_into_clustering(share)?;
        let netsim = clustering.scores().netsim;
        if !netsim.is_finite() {
            return Err(Error::Overflow);
        }

        Ok(Outcome {
            clustering,
            preferences,
            iterations: self.tally.iterations,
            converged: self.tally.converged,
            repaired: self.tally.repaired,
            upper_bound: None,
        })
    }
}
