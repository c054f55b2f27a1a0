//! From the result without size limits to one within them.

use sparse_ap::NO_EXEMPLAR;
use sparse_ap::assign::Assignment;
use sparse_ap::sizes::{Limits, Placement, optimum};

use super::Sizes;
use super::arithmetic::check_sums;
use super::fitting::Fitting;
use super::limits::{limits, placement_of, similarities, with_copies};
use super::pairs::joinable;
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::options::Settings;
use crate::outcome::{Coverage, Outcome, Proof};
use crate::problem::Problem;
use crate::roles::score_of;
use crate::subject::{Subject, ThresholdGraph};
use crate::tuning::Tuning;

impl Driver<'_> {
    /// The best result that is found within the `sizes`. A bound on the results without them holds for it too.
    pub fn within_sizes(&mut self, problem: &Problem<'_>, sizes: &Sizes) -> Result<Outcome, Error> {
        let settings = self.settings;
        let limits = limits(self.ranks, problem, sizes, settings.clusters.is_some());
        check_sums(&limits, sizes, problem.solved(), settings.clusters)?;
        let (mut free, threshold_graph) = self.start(problem, &limits)?;
        let start = placement_of(&limits, &free.clustering);
        let close = match threshold_graph {
            Some(found) => with_copies(&found, free.clustering.count())?,
            None => None,
        };
        let subject = close.as_ref().map_or(problem.solved(), Subject::Graph);
        let is_enough = start.fits(&limits);
        let mut best = if is_enough { Some(start) } else { self.fitted(subject, &limits, start)? };
        // Each level's own result may not fit, so all levels compete, and more effort cannot end worse.
        for effort in 1..=settings.effort {
            let certify = settings.certify && effort == settings.effort;
            if certify || is_enough && effort > 1 {
                free =
                    self.step_without_sizes(problem, Settings { effort, certify, ..settings })?.0;
                let other = placement_of(&limits, &free.clustering);
                if other.fits(&limits)
                    && best.as_ref().is_none_or(|best| other.gain(best, &limits) >= 0.0)
                {
                    best = Some(other);
                }
            }
        }
        self.sized_outcome(problem, &limits, best.ok_or(Error::SizesNotMet)?, free)
    }

    /// The result without limits to start from, which is the same at every effort.
    fn start(
        &mut self,
        problem: &Problem<'_>,
        limits: &Limits,
    ) -> Result<(Outcome, Option<ThresholdGraph>), Error> {
        let mut plain = Settings { effort: 1, certify: false, ..self.settings };
        plain.tuning.crowds = plain.tuning.crowds.strict();
        if problem.solved().graph().is_none() && problem.within.is_none() {
            let tuning = Tuning { pairs: plain.tuning.pairs.rough(), ..plain.tuning };
            let rough = self.step_without_sizes(problem, Settings { tuning, ..plain })?;
            let overload = placement_of(limits, &rough.0.clustering).overload(limits);
            if overload > tuning.sizes.rough_overload * limits.total_weight() {
                return Ok(rough);
            }
        }
        self.step_without_sizes(problem, plain)
    }

    fn step_without_sizes(
        &mut self,
        problem: &Problem<'_>,
        settings: Settings,
    ) -> Result<(Outcome, Option<ThresholdGraph>), Error> {
        self.inner(settings, Heard::Iterations, |driver| driver.unlimited(problem))
    }

    /// The best placement within the `limits` that is found from a `start` beyond them.
    fn fitted(
        &mut self,
        subject: Subject<'_>,
        limits: &Limits,
        start: Placement,
    ) -> Result<Option<Placement>, Error> {
        let Settings { clusters, effort, .. } = self.settings;
        let count = clusters.map(|count| count + usize::from(limits.fallback.is_some()));
        if let Some(optimum) = subject.graph().and_then(|graph| optimum(limits, graph, count)) {
            let reason = "every way to form the clusters was tried".into();
            return optimum.map(Some).ok_or(Error::ImpossibleSizes { reason, points: Vec::new() });
        }
        let mut fitting = Fitting::new(self, subject, limits, start)?;
        (0..effort).try_fold(None, |best, _| fitting.level(best))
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
            let nearest = subject.pairs().nearest(&joinable(limits, &placement, points), 1)?;
            for i in (0..limits.clients).filter(is_weightless) {
                let edge = nearest.edges_of(i as u32).find(|&(i, k, s)| limits.allows(i, k, s));
                homes[i] = edge.map_or(homes[i], |(_, k, _)| k);
            }
        }
        let mut similarities = similarities(subject, &homes)?;
        for k in (0..points).filter(|&k| homes[k] as usize == k) {
            similarities[k] = score_of(free.preferences[k] + problem.copy_scores.of(k));
        }
        let clustering =
            problem.clustering(self.ranks, Assignment { exemplars: homes, similarities })?;
        let scores = clustering.scores();
        let upper_bound = free.upper_bound.map(|bound| bound.max(scores.netsim));
        let proof = upper_bound.map(|bound| Proof::new(scores, bound));
        let coverage = match problem.within.zip(free.coverage) {
            Some((within, proved)) => {
                let counted =
                    problem.coverage(self.ranks, within, &clustering, None, proved.recall)?;
                let Coverage { least_clusters, most_weight, .. } = proved;
                Some(Coverage { least_clusters, most_weight, ..counted })
            }
            None => None,
        };
        Ok(Outcome { clustering, upper_bound, proof, coverage, ..free })
    }
}
