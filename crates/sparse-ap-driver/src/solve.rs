//! The one road to a result: is there any, find one, and check it.

use std::borrow::Cow;

use sparse_ap::assign::Assignment;
use sparse_ap::costs::Costs;
use sparse_ap::share::{Ranks, Share};
use sparse_ap::{InputOrder, NEVER, Similarities};

use crate::all_pairs::{AllPairs, PairsInstance};
use crate::check::check;
use crate::count::{CountStart, raised};
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::instance::{Instance, assign};
use crate::observer::Observer;
use crate::options::{Options, Preset, Settings};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::restricted::{Restricted, Role};
use crate::strategy::{Aim, Method, Source, method};
use crate::subject::Subject;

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
    Driver::run(ranks, Settings::new(options)?, observer, |driver| {
        let ranks = driver.ranks;
        problem.check_feasible(ranks, options.clusters)?;
        let (outcome, threshold_graph) = match problem.within {
            Some(within) => driver.cover(problem.subject, within)?,
            None => (driver.maximise(problem)?, None),
        };
        check(ranks, problem, threshold_graph.as_ref(), options.clusters, &outcome)?;
        Ok(outcome)
    })
}

/// Similarities as the solvers take them, with any weights and roles worked in.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Graph(&'a Similarities),
    AllPairs(&'a dyn AllPairs),
}

impl Problem<'_> {
    /// The matrix of all pairs, where the `settings` need it or it is the quickest way.
    pub(crate) fn matrix(&self, settings: Settings) -> Result<Option<Similarities>, Error> {
        let Subject::AllPairs(pairs) = self.subject else { return Ok(None) };
        let is_classic = settings.preset == Preset::Matlab;
        let what = if is_classic { "the MATLAB preset" } else { "a proven bound" };
        let is_wanted = is_classic || settings.certify || self.subject.is_held_in_memory();
        is_wanted.then(|| pairs.matrix(what)).transpose()
    }

    /// Calls `work` with the form of the `matrix`, or without one of the subject.
    pub(crate) fn with_form<T>(
        &self,
        matrix: Option<&Similarities>,
        work: impl FnOnce(Form<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let restrictions = self.restrictions();
        match matrix.map_or(self.subject, Subject::Graph) {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                work(Form::Graph(&*restrictions.graph(graph)?))
            }
            Subject::AllPairs(pairs) if restrictions.is_empty() => work(Form::AllPairs(pairs)),
            Subject::AllPairs(pairs) => work(Form::AllPairs(&Restricted::new(pairs, restrictions))),
        }
    }

    /// The preferences of the form. Nobody can join a forbidden point there, so it leads only if that
    /// is cheaper than opening a site for it, which the lowest preference rules out.
    fn form_preferences(&self) -> Vec<f64> {
        let preference = |(i, &given): (u32, &f64)| match self.restrictions().role(i) {
            Role::Free => given,
            Role::Kept => 0.0,
            Role::Forbidden => NEVER,
        };
        (0..).zip(&self.preferences).map(preference).collect()
    }

    /// The `outcome` of the form, with the input's own similarities and preferences, and weighted scores.
    /// Points of weight 0, to which all exemplars were alike, get their most similar one.
    pub(crate) fn restored(
        &self,
        ranks: &Ranks,
        matrix: Option<&Similarities>,
        outcome: Outcome,
        preset: Preset,
    ) -> Result<Outcome, Error> {
        let (restrictions, share) = (self.restrictions(), &self.subject.share());
        if restrictions.is_empty() {
            return Ok(outcome);
        }
        let is_site = restrictions.sites(&outcome.clustering.is_exemplar());
        let graph = match matrix.map_or(self.subject, Subject::Graph) {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => Cow::Borrowed(graph),
            Subject::AllPairs(pairs) => Cow::Owned(pairs.nearest(&is_site, 1)?),
        };
        let preferences =
            if self.roles.is_empty() { outcome.preferences } else { self.preferences.clone() };
        let order = if preset == Preset::Matlab { InputOrder::Keep } else { InputOrder::Forget };
        let mut assignment = Assignment::nearest(&graph, &preferences, &is_site, order);
        let mut set_aside = 0.0;
        for k in outcome.clustering.exemplars().iter().map(|&k| k as usize) {
            let score = if preferences[k].is_finite() { preferences[k] } else { 0.0 };
            (assignment.exemplars[k], assignment.similarities[k]) = (k as u32, score);
            if share.is_own(k) {
                set_aside += score - outcome.clustering.similarities()[k];
            }
        }
        let mut clustering = assignment.into_clustering(ranks, share)?;
        if let Some(weights) = restrictions.weights {
            clustering = clustering.weighted(ranks, weights)?;
        }
        let (netsim, set_aside) = (clustering.scores().netsim, ranks.sum(set_aside));
        if !netsim.is_finite() {
            return Err(Error::Overflow);
        }
        let upper_bound = outcome.upper_bound.map(|bound| (bound + set_aside).max(netsim));
        Ok(Outcome { clustering, preferences, upper_bound, ..outcome })
    }

    /// The exemplars, with its nearest site in place of each forbidden one. `None` if there is none such.
    fn without_forbidden(
        &self,
        ranks: &Ranks,
        form: Form<'_>,
        mut is_exemplar: Vec<bool>,
    ) -> Result<Option<Vec<bool>>, Error> {
        let share = self.subject.share();
        let is_wrong = |&i: &usize| is_exemplar[i] && self.roles[i] == Role::Forbidden;
        let wrong: Vec<_> = (0..self.roles.len()).filter(is_wrong).collect();
        if self.roles.is_empty() || !ranks.any(!wrong.is_empty()) {
            return Ok(None);
        }
        let all = vec![true; is_exemplar.len()];
        let nearest = match form {
            Form::Graph(graph) => graph.nearest(&all, 1)?,
            Form::AllPairs(pairs) => pairs.nearest(&all, 1)?,
        };
        for i in wrong {
            is_exemplar[i] = false;
            nearest.row(i).0.iter().for_each(|&site| is_exemplar[site as usize] = true);
        }
        share.combine(ranks, &mut is_exemplar, |a, b| a | b);
        Ok(Some(is_exemplar))
    }
}

impl Driver<'_> {
    /// The best net similarity that the settings find.
    fn maximise(&mut self, problem: &Problem<'_>) -> Result<Outcome, Error> {
        let ranks = self.ranks;
        let (settings, matrix) = (self.settings, problem.matrix(self.settings)?);
        // Where the pairs have a table, rounds on them are quicker, and only a bound needs their matrix.
        let is_for_bound = settings.preset == Preset::Default
            && !problem.subject.is_held_in_memory()
            && matches!(problem.subject, Subject::AllPairs(pairs) if pairs.table().is_some());
        let (solved, bounded) =
            if is_for_bound { (None, matrix.as_ref()) } else { (matrix.as_ref(), None) };
        let outcome = problem.with_form(solved, |form| {
            let mut outcome = self.solve_form(form, problem.form_preferences(), None)?;
            // The search sees only a part of the sites at a time, and may have missed a forbidden point's.
            if let Some(start) =
                problem.without_forbidden(ranks, form, outcome.clustering.is_exemplar())?
            {
                let mended = self.inner(settings, Heard::ProgressOnly, |driver| {
                    driver.solve_form(form, problem.form_preferences(), Some(&start))
                });
                outcome.clustering = mended?.clustering;
            }
            match (form, bounded) {
                (_, Some(matrix)) => {
                    self.certified(&*problem.restrictions().graph(matrix)?, outcome)
                }
                (Form::Graph(graph), _) if settings.certify => self.certified(graph, outcome),
                _ => Ok(outcome),
            }
        })?;
        problem.restored(ranks, solved, outcome, settings.preset)
    }

    /// Chooses the method. A `start` holds exemplars to improve on.
    pub fn solve_form(
        &mut self,
        form: Form<'_>,
        preferences: Vec<f64>,
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        let ranks = self.ranks;
        let graph = match form {
            Form::Graph(graph) => graph,
            Form::AllPairs(pairs) => return self.solve_pairs(pairs, preferences, start),
        };
        let (assignment, preferences) =
            match (method(graph, &preferences, self.settings), self.settings.clusters) {
                (Method::AllPairs, _) => return self.solve_pairs(graph, preferences, start),
                (Method::Classic, _) => (self.classic(graph, &preferences)?, preferences),
                (Method::Graph, Some(count)) => {
                    let start = CountStart { is_exemplar: start, passes_messages: start.is_none() };
                    let found = self.solve_count(graph, &preferences, count, Aim::Final, start)?;
                    let preferences = self.reported(preferences, found.raise);
                    let order = InputOrder::Forget;
                    (
                        Assignment::nearest(graph, &preferences, &found.is_exemplar, order),
                        preferences,
                    )
                }
                (Method::Graph, None) => {
                    let is_exemplar = self.solve_graph(graph, &preferences, start)?;
                    (assign(ranks, graph, &preferences, &is_exemplar), preferences)
                }
            };
        self.outcome(assignment, preferences, graph.share())
    }

    fn solve_graph(
        &mut self,
        graph: &Similarities,
        preferences: &[f64],
        start: Option<&[bool]>,
    ) -> Result<Vec<bool>, Error> {
        let ranks = self.ranks;
        let costs = Costs::new(ranks, graph, preferences)?;
        let instance = Instance::new(ranks, graph, &costs, preferences, Aim::Final);
        let found = match start {
            Some(start) => {
                self.search(&instance, Source::Passes(0), costs.order.renumbered(start), None)?
            }
            None => self.solve(&instance)?,
        };
        Ok(costs.order.restored(&instance.polished(ranks, found, self.settings.seed)?))
    }

    fn solve_pairs(
        &mut self,
        pairs: &dyn AllPairs,
        preferences: Vec<f64>,
        start: Option<&[bool]>,
    ) -> Result<Outcome, Error> {
        let (mut assignment, raise) =
            self.solve_all_pairs(PairsInstance { pairs, preferences: &preferences, start })?;
        let preferences = self.reported(preferences, raise);
        for &k in &assignment.exemplars {
            assignment.similarities[k as usize] = preferences[k as usize];
        }
        self.outcome(assignment, preferences, &Share::default())
    }

    /// The user's `preferences`, or where only a count was given, those that favour it.
    fn reported(&self, preferences: Vec<f64>, raise: f64) -> Vec<f64> {
        if self.settings.finds_preference { raised(&preferences, raise) } else { preferences }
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
        Ok(Outcome {
            clustering,
            preferences,
            iterations: self.tally.iterations,
            converged: self.tally.converged,
            repaired: self.tally.repaired,
            upper_bound: None,
            proof: None,
            coverage: None,
        })
    }
}
