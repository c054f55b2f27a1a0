//! From the result without size limits to one within them.

use sparse_ap::sizes::{Limits, Placement, optimum};
use sparse_ap::{Clustering, NO_EXEMPLAR};

use super::Sizes;
use super::arithmetic::check_sums;
use super::fitting::Fitting;
use super::limits::{limits, placement_of, with_copies};

use crate::cover::close_pairs;
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::options::Settings;
use crate::outcome::{Coverage, Outcome, Proof};
use crate::problem::Problem;

use crate::subject::Subject;

impl Driver<'_> {
    /// The best result that is found within the `sizes`. A bound on the results without them holds for it too.
    pub fn within_sizes(&mut self, problem: &Problem<'_>, sizes: &Sizes) -> Result<Outcome, Error> {
        let (settings, subject) = (self.settings, problem.solved());
        let limits = limits(self.ranks, problem, sizes, settings.clusters.is_some())?;
        check_sums(&limits, sizes, subject.graph(), settings.clusters)?;
        let count = settings.clusters.map(|count| count + usize::from(limits.fallback.is_some()));
        let mut threshold_graph = None;
        let mut unlimited = |settings| -> Result<_, Error> {
            let outcome;
            (outcome, threshold_graph) =
                self.inner(settings, Heard::Iterations, |driver| driver.unlimited(problem))?;
            Ok((placement_of(&limits, &outcome.clustering), outcome))
        };
        let at = |effort| Settings {
            effort,
            certify: settings.certify && effort == settings.effort,
            ..settings
        };
        // The search starts from the same result at every effort, so that more effort cannot end worse.
        let mut free = Vec::new();
        if subject.graph().is_none() && problem.within.is_none() {
            let mut rough = Settings { certify: false, ..at(1) };
            rough.tuning.pairs = settings.tuning.pairs.rough();
            let most = settings.tuning.sizes.rough_overload * limits.total_weight();
            free.extend(Some(unlimited(rough)?).filter(|rough| rough.0.overload(&limits) > most));
        }
        if free.is_empty() {
            free.push(unlimited(at(1))?);
        }
        let start = free[0].0.clone();
        for effort in 1..=settings.effort {
            let lacks_bound = at(effort).certify && free.iter().all(|free| free.1.proof.is_none());
            if effort > 1 && start.fits(&limits)
                || lacks_bound && (effort > 1 || problem.within.is_none())
            {
                free.push(unlimited(at(effort))?);
            }
        }
        let (mut found, mut free): (Vec<_>, Vec<_>) = free.into_iter().unzip();
        found.retain(|placement| placement.fits(&limits));
        let close = threshold_graph
            .map(|found| with_copies(&found, free[0].clustering.count()))
            .transpose()?
            .flatten();
        let subject = close.as_ref().map_or(subject, Subject::Graph);
        match subject.graph().and_then(|graph| optimum(&limits, graph, count)) {
            _ if start.fits(&limits) => {}
            Some(optimum) => found.push(optimum.ok_or_else(|| Error::ImpossibleSizes {
                reason: "every way to form the clusters was tried".into(),
                points: Vec::new(),
            })?),
            None => {
                let (mut fitting, mut best) = (Fitting::new(self, subject, &limits, start)?, None);
                for _ in 0..settings.effort {
                    best = fitting.level(best)?;
                }
                found.extend(best);
            }
        }
        let better = |best: Placement, other: Placement| {
            if other.gain(&best, &limits) > 0.0 { other } else { best }
        };
        let best = found.into_iter().reduce(better).ok_or(Error::SizesNotMet)?;
        self.sized_outcome(problem, &limits, best, free.swap_remove(free.len() - 1))
    }

    fn sized_outcome(
        &self,
        problem: &Problem<'_>,
        limits: &Limits,
        placement: Placement,
        free: Outcome,
    ) -> Result<Outcome, Error> {
        let (subject, points) = (problem.solved(), problem.subject.points());
        let real = |&home: &u32| if (home as usize) < points { home } else { NO_EXEMPLAR };
        let mut homes: Vec<_> = placement.homes[..points].iter().map(real).collect();
        // Points without weight take no room, so each can have its most similar exemplar.
        let is_weightless = |&i: &usize| limits.weights[i] == 0.0 && !placement.is_open(i as u32);
        if (0..limits.clients).any(|i| is_weightless(&i)) {
            let is_site: Vec<_> =
                (0..points).map(|k| limits.is_site[k] && placement.is_open(k as u32)).collect();
            let nearest = match subject {
                Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                    graph.nearest(&is_site, 1)?
                }
                Subject::AllPairs(pairs) => pairs.nearest(&is_site, 1)?,
            };
            for i in (0..limits.clients).filter(is_weightless) {
                let edge = nearest.edges_of(i as u32).find(|&(i, k, s)| limits.allows(i, k, s));
                homes[i] = edge.map_or(homes[i], |(_, k, _)| k);
            }
        }
        let mut similarities = match subject {
            Subject::Graph(graph) | Subject::Neighbours(graph, _) => {
                (0..).zip(&homes).map(|(i, &k)| graph.get(i, k).unwrap_or(f64::NAN)).collect()
            }
            Subject::AllPairs(pairs) => pairs.similarities(&homes)?,
        };
        for k in (0..points).filter(|&k| homes[k] as usize == k) {
            similarities[k] = Some(free.preferences[k]).filter(|p| p.is_finite()).unwrap_or(0.0);
        }
        let mut clustering = Clustering::partial(homes, similarities, points - limits.clients)?;
        if let Some(weights) = problem.weights {
            clustering = clustering.weighted(self.ranks, weights.values())?;
        }
        let scores = clustering.scores();
        if !scores.netsim.is_finite() {
            return Err(Error::Overflow);
        }
        let upper_bound = free.upper_bound.map(|bound| bound.max(scores.netsim));
        let proof = upper_bound.map(|bound| Proof::new(scores, bound));
        let close_pairs = match (problem.within, problem.subject) {
            (None, _) => None,
            (Some(within), Subject::Graph(graph)) => {
                Some(close_pairs(self.ranks, graph, within.similarity, &clustering.is_exemplar()))
            }
            (Some(within), Subject::Neighbours(_, pairs) | Subject::AllPairs(pairs)) => {
                pairs.count_within(clustering.exemplars(), within.similarity)?
            }
        };
        let members = || (0..points).filter(|&i| clustering.is_member(i));
        let (covered_points, covered_weight) =
            (members().count(), members().map(|i| limits.weights[i]).sum());
        let coverage = free.coverage.map(|free| Coverage {
            close_pairs,
            covered_points,
            covered_weight,
            ..free
        });
        Ok(Outcome { clustering, upper_bound, proof, coverage, ..free })
    }
}
