//! From a problem to what the solvers take, and from their outcome back.

use std::borrow::Cow;

use sparse_ap::assign::Assignment;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, InputOrder, NEVER, NO_EXEMPLAR, Similarities};

use crate::all_pairs::AllPairs;
use crate::error::Error;
use crate::flags::marked;
use crate::options::{Preset, Settings};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::restricted::Restricted;
use crate::roles::{Role, score_of};
use crate::subject::Subject;

/// A forbidden point's preference is at least this many times as low as any other. That is more than
/// the exemplars of an input that is solved exactly, where it may be the only way to distinct ones.
pub(crate) const FORBIDDING: f64 = 16.0;

/// Similarities as the solvers take them, with any weights and roles worked in.
#[derive(Clone, Copy)]
pub(crate) enum SolverForm<'a> {
    Graph(&'a Similarities),
    AllPairs(&'a dyn AllPairs),
}

impl<'a> SolverForm<'a> {
    /// The pairs that have a similarity. Their points include a hub, if there is one.
    pub fn pairs(self) -> &'a dyn AllPairs {
        match self {
            Self::Graph(graph) => graph,
            Self::AllPairs(pairs) => pairs,
        }
    }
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
            Subject::AllPairs(pairs) => match restrictions.faint_weights(pairs.points()) {
                Some(weights) => {
                    work(SolverForm::AllPairs(&Restricted::faint(pairs, restrictions, &weights)))
                }
                None => work(SolverForm::AllPairs(&Restricted::new(pairs, restrictions))),
            },
        }
    }

    /// The `settings`, with what the solvers must know of this problem.
    pub(crate) fn settings(&self, ranks: &Ranks, settings: Settings) -> Settings {
        let forbids = ranks.any(self.roles.contains(&Role::Forbidden));
        Settings { forbids, points: self.subject.points(), sites: self.sites, ..settings }
    }

    /// The `given` preferences for a `form`. Nobody can join a forbidden point there, so it leads only if
    /// that is cheaper than opening a site for it, which the lowest preference rules out.
    pub(crate) fn form_preferences(&self, form: SolverForm<'_>, given: &[f64]) -> Vec<f64> {
        // Only one preference for all points is that low without forbidding them.
        let is_lowest = given[0].is_finite() && given[0] <= NEVER;
        let never = if is_lowest { (FORBIDDING * given[0]).max(f64::MIN) } else { NEVER };
        let preference = |(i, &given): (u32, &f64)| match self.role(i) {
            Role::Forbidden => never,
            Role::Favoured => 0.0,
            Role::Free | Role::Kept => score_of(given + self.copy_scores.of(i as usize)),
        };
        let mut preferences: Vec<_> = (0..).zip(given).map(preference).collect();
        preferences.resize(form.pairs().points(), 0.0);
        preferences
    }

    /// The `outcome` of the form, with the input's own similarities, the `given` preferences or those
    /// that the run found, and weighted scores.
    pub(crate) fn restored(
        &self,
        ranks: &Ranks,
        outcome: Outcome,
        given: &[f64],
        settings: Settings,
    ) -> Result<Outcome, Error> {
        let (restrictions, share) = (self.restrictions(), &self.subject.share());
        if restrictions.is_empty() {
            return Ok(outcome);
        }
        let is_exemplar = &outcome.clustering.is_exemplar()[..given.len()];
        let graph = match self.solved() {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => Cow::Borrowed(graph),
            Subject::AllPairs(pairs) => {
                Cow::Owned(pairs.nearest(&restrictions.joinable(is_exemplar), 1)?)
            }
        };
        let preferences = match settings.finds_preference {
            true => {
                let plain = |k: usize| outcome.preferences[k] - self.copy_scores.of(k);
                let found = ranks.range(&Vec::from_iter((0..given.len()).map(plain))).1;
                vec![found.min(self.ceiling(ranks, &graph, settings)); given.len()]
            }
            false => given.into(),
        };
        let is_classic = settings.preset == Preset::Matlab;
        let order = if is_classic { InputOrder::Keep } else { InputOrder::Forget };
        let assignment =
            self.assignment(&graph, is_exemplar, &self.copy_scores.added_to(&preferences), order);
        let clustering = self.clustering(ranks, assignment)?;
        let exemplars = share.own(given.len()).filter(|&k| is_exemplar[k]);
        let set_aside =
            |k: usize| clustering.similarities()[k] - outcome.clustering.similarities()[k];
        let (netsim, set_aside) =
            (clustering.scores().netsim, ranks.sum(exemplars.map(set_aside).sum()));
        let upper_bound = outcome.upper_bound.map(|bound| (bound + set_aside).max(netsim));
        Ok(Outcome { clustering, preferences, upper_bound, ..outcome })
    }

    /// A preference at which every candidate leads. Where all do, the search finds one that would open forbidden points too.
    fn ceiling(&self, ranks: &Ranks, graph: &Similarities, settings: Settings) -> f64 {
        match (self.sites, settings.forbids) {
            (0, false) => f64::INFINITY,
            (0, true) => {
                let peaks =
                    (0..).zip(graph.peaks()).map(|(i, peak)| self.weight(i) * peak.max(0.0));
                ranks.range(&peaks.collect::<Vec<_>>()).1
            }
            _ => 0.0,
        }
    }

    /// Gives each point its most similar exemplar, also those of weight 0, to which all were alike.
    /// Closed sites, and points with none within the threshold, stay unassigned.
    pub(crate) fn assignment(
        &self,
        graph: &Similarities,
        is_exemplar: &[bool],
        preferences: &[f64],
        order: InputOrder,
    ) -> Assignment {
        let (restrictions, share) = (self.restrictions(), graph.share());
        let least = self.within.map_or(f64::NEG_INFINITY, |within| within.similarity);
        let mut assignment =
            Assignment::nearest(graph, preferences, &restrictions.joinable(is_exemplar), order);
        let Assignment { exemplars, similarities } = &mut assignment;
        for (i, (k, similarity)) in exemplars.iter_mut().zip(similarities).enumerate() {
            if is_exemplar[i] {
                (*k, *similarity) = (i as u32, score_of(preferences[i]));
            } else if i as u32 >= restrictions.first_site || *similarity < least && share.is_own(i)
            {
                *k = NO_EXEMPLAR;
            }
        }
        assignment
    }

    /// The result of an `assignment` of the input's own values, with weighted scores.
    pub(crate) fn clustering(
        &self,
        ranks: &Ranks,
        assignment: Assignment,
    ) -> Result<Clustering, Error> {
        let (Assignment { exemplars, similarities }, share) = (assignment, self.subject.share());
        let mut clustering =
            Clustering::partial_on(ranks, &share, exemplars, similarities, self.sites)?;
        if let Some(weights) = self.weights {
            clustering = clustering.weighted(ranks, weights.values())?;
        }
        if clustering.scores().netsim.is_finite() { Ok(clustering) } else { Err(Error::Overflow) }
    }

    /// For an update on all pairs, marks the points that must lead. On a graph messages take little
    /// time beside kept points, and find far fewer new exemplars than a search from those does.
    pub(crate) fn kept_start(&self, form: SolverForm<'_>) -> Option<Vec<bool>> {
        let (SolverForm::AllPairs(pairs), true) = (form, self.is_update) else { return None };
        Some(marked(pairs.points(), pairs.roots().iter().copied()))
    }

    /// Whether any forbidden point is an exemplar.
    pub(crate) fn has_forbidden(&self, ranks: &Ranks, is_exemplar: &[bool]) -> bool {
        let mut roles = self.roles.iter().zip(is_exemplar);
        !self.roles.is_empty() && ranks.any(roles.any(|(&role, &is)| is && role == Role::Forbidden))
    }

    /// The exemplars, with its nearest site in place of each forbidden one.
    pub(crate) fn without_forbidden(
        &self,
        ranks: &Ranks,
        form: SolverForm<'_>,
        given: &[bool],
    ) -> Result<Vec<bool>, Error> {
        let (mut is_exemplar, all) = (given.to_vec(), vec![true; given.len()]);
        let nearest = form.pairs().nearest(&all, 1)?;
        for i in (0..given.len()).filter(|&k| given[k] && self.role(k as u32) == Role::Forbidden) {
            is_exemplar[i] = false;
            nearest.row(i).0.iter().for_each(|&site| is_exemplar[site as usize] = true);
        }
        self.subject.share().combine(ranks, &mut is_exemplar, |a, b| a | b);
        Ok(is_exemplar)
    }
}
