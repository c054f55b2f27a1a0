//! The one road to a result: is there any, find one, and check it.

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{Clustering, Similarities};

use crate::all_pairs::AllPairs;
use crate::check::check;
use crate::count::{Found, Start};
use crate::driver::Driver;
use crate::error::Error;
use crate::form::SolverForm;
use crate::instance::{Instance, assign, nearest};
use crate::observer::Observer;
use crate::options::{Options, Settings};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::sizes::Sizes;
use crate::strategy::{Aim, Method, method};
use crate::subject::{Subject, ThresholdGraph};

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
    solve(&Problem::new(Subject::Graph(similarities), None, None, options)?, options, observer)
}

/// Solves any `problem` that was made with these `options`. The result is valid, or else an error.
pub fn solve(
    problem: &Problem<'_>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    solve_on(&Ranks::default(), problem, options, observer)
}

/// As [`solve`], where processes may share the graph.
#[doc(hidden)]
pub fn solve_on(
    ranks: &Ranks,
    problem: &Problem<'_>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    Driver::run(ranks, problem.settings(ranks, Settings::new(options)?), observer, |driver| {
        let sizes = &options.sizes;
        match driver.checked_result(problem, sizes) {
            // The count may have no room for all favoured points.
            Err(error @ (Error::TooManyNeeded { .. } | Error::TooFewClusters { .. })) => {
                driver.checked_result(&problem.without_favour(driver.ranks).ok_or(error)?, sizes)
            }
            result => result,
        }
    })
}

impl Driver<'_> {
    fn checked_result(&mut self, problem: &Problem<'_>, sizes: &Sizes) -> Result<Outcome, Error> {
        let count = self.settings.clusters;
        problem.check_feasible(self.ranks, count)?;
        let (outcome, threshold_graph) = match sizes.is_empty() {
            true => self.unlimited(problem)?,
            false => (self.within_sizes(problem, sizes)?, None),
        };
        check(self.ranks, problem, threshold_graph.as_ref(), count, sizes, &outcome)?;
        Ok(outcome)
    }

    /// The result where any size will do, and for points under a threshold, the graph that it was found on.
    pub fn unlimited(
        &mut self,
        problem: &Problem<'_>,
    ) -> Result<(Outcome, Option<ThresholdGraph>), Error> {
        match problem.within {
            Some(within) => self.cover(problem, within),
            None => Ok((self.maximise(problem)?, None)),
        }
    }

    /// The best net similarity that the settings find.
    fn maximise(&mut self, problem: &Problem<'_>) -> Result<Outcome, Error> {
        let (ranks, settings) = (self.ranks, self.settings);
        let outcome = problem.with_form(|form| {
            self.counting_hub(form, |driver| {
                let start = problem.kept_start(form);
                // Such a start takes the place of messages, so there are none to settle.
                driver.tally.converged |= start.is_some();
                let outcome =
                    driver.solve_allowed(problem, form, &problem.preferences, start.as_deref())?;
                match (form, &problem.matrix) {
                    _ if !settings.certify => Ok(outcome),
                    (SolverForm::Graph(graph), _) => driver.certified(graph, outcome),
                    (_, Some(matrix)) => {
                        driver.certified(&*problem.restrictions().graph(matrix)?, outcome)
                    }
                    (_, None) => {
                        Err(Error::Unsupported("this problem was made without a bound".into()))
                    }
                }
            })
        })?;
        problem.restored(ranks, outcome, &problem.preferences, settings)
    }

    /// Calls `work` with one cluster more if the `form` has a hub, which no refusal counts.
    pub fn counting_hub<T>(
        &mut self,
        form: SolverForm<'_>,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (hubs, clusters) =
            (form.pairs().points() - self.settings.points, self.settings.clusters);
        self.settings.clusters = clusters.map(|count| count + hubs);
        let result = work(self);
        self.settings.clusters = clusters;
        result.map_err(|error| match error {
            Error::TooFewClusters { wanted, found, proven } => {
                let [wanted, found, proven] = [wanted, found, proven].map(|count| count - hubs);
                Error::TooFewClusters { wanted, found, proven }
            }
            other => other,
        })
    }

    /// The outcome of a `form` of the `problem` at the `given` preferences, in which no forbidden point leads.
    pub fn solve_allowed(
        &mut self,
        problem: &Problem<'_>,
        form: SolverForm<'_>,
        given: &[f64],
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        let (ranks, preferences) = (self.ranks, || problem.form_preferences(form, given));
        let outcome = self.solve_form(form, preferences(), start)?;
        // The search sees only a part of the sites at a time, and may have missed a forbidden point's.
        let is_exemplar = outcome.clustering.is_exemplar();
        if !problem.has_forbidden(ranks, &is_exemplar) {
            return Ok(outcome);
        }
        let start = problem.without_forbidden(ranks, form, &is_exemplar)?;
        let Outcome { clustering, preferences, .. } = self
            .aside(self.settings, |driver| driver.solve_form(form, preferences(), Some(&start)))?;
        // Only similarities beyond the lowest preference can make a forbidden point lead again.
        if problem.has_forbidden(ranks, &clustering.is_exemplar()) {
            return Err(Error::Overflow);
        }
        Ok(Outcome { clustering, preferences, ..outcome })
    }

    /// Chooses the method. A `start` holds exemplars to improve on.
    pub fn solve_form(
        &mut self,
        form: SolverForm<'_>,
        preferences: Vec<f64>,
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        let ranks = self.ranks;
        let graph = match form {
            SolverForm::Graph(graph) => graph,
            SolverForm::AllPairs(pairs) => return self.solve_pairs(pairs, preferences, start),
        };
        let (assignment, preferences) = match method(graph, &preferences, self.settings) {
            Method::AllPairs => return self.solve_pairs(graph, preferences, start),
            Method::Classic => (self.classic(graph, &preferences)?, preferences),
            Method::Graph => {
                let start = Start { is_exemplar: start, passes_messages: start.is_none() };
                let found = self.solve_graph(graph, &preferences, Aim::Final, start)?;
                let preferences = self.reported(preferences, found.raise);
                let assignment = match self.settings.clusters {
                    Some(_) => nearest(graph, &preferences, &found.is_exemplar),
                    None => assign(ranks, graph, &preferences, &found.is_exemplar),
                };
                (assignment, preferences)
            }
        };
        self.outcome(assignment, preferences, graph.share())
    }

    /// Messages and a search on all edges of a `graph`, for any number of exemplars or the given one.
    pub fn solve_graph(
        &mut self,
        graph: &Similarities,
        preferences: &[f64],
        aim: Aim,
        start: Start<'_>,
    ) -> Result<Found, Error> {
        if let Some(count) = self.settings.clusters {
            return self.solve_count(graph, preferences, count, aim, start);
        }
        let costs = Costs::new(self.ranks, graph, preferences, self.settings.tuning.graph)?;
        let instance = Instance::new(self.ranks, graph, &costs, preferences, aim);
        let best = match start.is_exemplar {
            None => self.solve(&instance)?,
            Some(is_exemplar) => {
                let proposal = match start.passes_messages {
                    true => Some(self.propose(&instance, 1)?.exemplars()),
                    false => None,
                };
                self.search_beside(
                    &instance,
                    0,
                    costs.order.renumbered(is_exemplar),
                    proposal,
                    None,
                )?
            }
        };
        Ok(Found { is_exemplar: costs.order.restored(&best), raise: 0.0 })
    }

    fn solve_pairs(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: Vec<f64>,
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        let (mut assignment, raise) = self.solve_all_pairs(pairs, &preferences, start)?;
        let preferences = self.reported(preferences, raise);
        for &k in &assignment.exemplars {
            assignment.similarities[k as usize] = preferences[k as usize];
        }
        self.outcome(assignment, preferences, &Share::default())
    }

    /// The user's `preferences`, or where only a count was given, those that favour it.
    fn reported(&self, mut preferences: Vec<f64>, raise: f64) -> Vec<f64> {
        if self.settings.finds_preference {
            // A hub stays free of charge.
            preferences.iter_mut().take(self.settings.points).for_each(|p| *p += raise);
        }
        preferences
    }

    pub fn outcome(
        &self,
        assignment: Assignment,
        preferences: Vec<f64>,
        share: &Share,
    ) -> Result<Outcome, Error> {
        let clustering = assignment.into_clustering(self.ranks, share)?;
        if !clustering.scores().netsim.is_finite() {
            return Err(Error::Overflow);
        }
        Ok(self.outcome_of(clustering, preferences))
    }

    pub fn outcome_of(&self, clustering: Clustering, preferences: Vec<f64>) -> Outcome {
        Outcome {
            clustering,
            preferences,
            iterations: self.tally.iterations,
            converged: self.tally.converged,
            repaired: self.tally.repaired,
            upper_bound: None,
            proof: None,
            coverage: None,
        }
    }
}
