//! From a problem to what the solvers take, and from their outcome back.

use std::borrow::Cow;

use sparse_ap::assign::Assignment;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, InputOrder, NEVER, Similarities};

use crate::all_pairs::AllPairs;
use crate::error::Error;
use crate::options::Preset;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::restricted::{Restricted, Role};
use crate::subject::Subject;

/// Similarities as the solvers take them, with any weights and roles worked in.
#[derive(Clone, Copy)]
pub(crate) enum SolverForm<'a> {
    Graph(&'a Similarities),
    AllPairs(&'a dyn AllPairs),
}

impl Problem<'_> {
    /// Calls `work` with the problem's form.
    pub(crate) fn with_form<T>(
        &self,
        work: impl FnOnce(SolverForm<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let restrictions = self.restrictions();
        match self.solved() {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                work(SolverForm::Graph(&*restrictions.graph(graph)?))
            }
            Subject::AllPairs(pairs) if restrictions.is_empty() => {
                work(SolverForm::AllPairs(pairs))
            }
            Subject::AllPairs(pairs) => {
                work(SolverForm::AllPairs(&Restricted::new(pairs, restrictions)))
            }
        }
    }

    /// The preferences of the form. Nobody can join a forbidden point there, so it leads only if that
    /// is cheaper than opening a site for it, which the lowest preference rules out.
    pub(crate) fn form_preferences(&self) -> Vec<f64> {
        let preference = |(i, &given): (u32, &f64)| match self.restrictions().role(i) {
            Role::Free => given,
            Role::Kept | Role::Favoured => 0.0,
            Role::Forbidden => NEVER,
        };
        (0..).zip(&self.preferences).map(preference).collect()
    }

    /// The `outcome` of the form, with the input's own similarities and preferences, and weighted scores.
    /// Points of weight 0, to which all exemplars were alike, get their most similar one.
    pub(crate) fn restored(
        &self,
        ranks: &Ranks,
        outcome: Outcome,
        preset: Preset,
    ) -> Result<Outcome, Error> {
        let (restrictions, share) = (self.restrictions(), &self.subject.share());
        if restrictions.is_empty() {
            return Ok(outcome);
        }
        let is_site = restrictions.sites(&outcome.clustering.is_exemplar());
        let graph = match self.solved() {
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

    /// Whether any forbidden point is an exemplar.
    pub(crate) fn has_forbidden(&self, ranks: &Ranks, clustering: &Clustering) -> bool {
        let is_forbidden = |&k: &u32| self.restrictions().role(k) == Role::Forbidden;
        !self.roles.is_empty() && ranks.any(clustering.exemplars().iter().any(is_forbidden))
    }

    /// The exemplars, with its nearest site in place of each forbidden one.
    pub(crate) fn without_forbidden(
        &self,
        ranks: &Ranks,
        form: SolverForm<'_>,
        clustering: &Clustering,
    ) -> Result<Vec<bool>, Error> {
        let mut is_exemplar = clustering.is_exemplar();
        let all = vec![true; is_exemplar.len()];
        let nearest = match form {
            SolverForm::Graph(graph) => graph.nearest(&all, 1)?,
            SolverForm::AllPairs(pairs) => pairs.nearest(&all, 1)?,
        };
        let exemplars = clustering.exemplars().iter().map(|&k| k as usize);
        for i in exemplars.filter(|&k| self.roles[k] == Role::Forbidden) {
            is_exemplar[i] = false;
            nearest.row(i).0.iter().for_each(|&site| is_exemplar[site as usize] = true);
        }
        self.subject.share().combine(ranks, &mut is_exemplar, |a, b| a | b);
        Ok(is_exemplar)
    }
}
