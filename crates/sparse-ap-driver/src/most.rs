//! The given number of exemplars that have the most weight within a threshold.
//!
//! This is the usual problem with a count. An edge within the threshold costs nothing, and a point that
//! none covers joins a hub and pays its weight. The search starts from the greedy choice, and never loses.

use sparse_ap::Similarities;
use sparse_ap::coverage::Covers;
use sparse_ap::noise::mixed;

use crate::count::Start;
use crate::cover::{Chosen, sparing};
use crate::driver::{Driver, Heard};
use crate::error::Error;
use crate::form::SolverForm;
use crate::instance::nearest;
use crate::options::Settings;
use crate::problem::Problem;
use crate::roles::Role;
use crate::strategy::Aim;
use crate::within::Within;

/// Where no more than this share of the weight is left out, the fewest exemplars that cover all are a
/// second start. Their search is much better at the last few points.
const NEARLY_ALL: f64 = 0.05;
/// The edges that annealing may visit at the first level of effort, in about a tenth of a second.
const ANNEALING_WORK: f64 = 2e7;
/// With fewer sweeps over the edges annealing is behind the general search, and more gain nothing.
const ANNEALING_SWEEPS: [f64; 2] = [100.0, 2000.0];
/// No tie is broken at the loss of a point, unless that is lighter than this share of the mean.
const LIGHTEST: f64 = 1e-3;

/// The problem as a graph of links without similarities.
struct Links<'a> {
    problem: &'a Problem<'a>,
    graph: Similarities,
    preferences: Vec<f64>,
}

impl Links<'_> {
    fn hub(&self) -> u32 {
        self.graph.points() as u32 - 1
    }

    /// The weight that these exemplars leave out, of the points that could be covered.
    fn missed(&self, is_exemplar: &[bool]) -> f64 {
        let is_missed = |&i: &u32| {
            let mut links = self.graph.row(i as usize).0.iter();
            !is_exemplar[i as usize] && !links.any(|&k| k != self.hub() && is_exemplar[k as usize])
        };
        let missed = (0..self.hub()).filter(|&i| self.is_coverable(i)).filter(is_missed);
        missed.map(|i| self.problem.weight(i)).sum()
    }

    fn is_coverable(&self, i: u32) -> bool {
        let has_choice =
            self.problem.role(i) != Role::Forbidden || self.graph.row(i as usize).0.len() > 1;
        has_choice && self.problem.weight(i) > 0.0
    }
}

impl Driver<'_> {
    pub fn cover_most(
        &mut self,
        problem: &Problem<'_>,
        graph: &Similarities,
        within: &Within,
    ) -> Result<Chosen, Error> {
        let link = |_, s: f64| (s >= within.similarity).then_some(0.0);
        let links = problem.restrictions().with_hub(graph, link, |i| Some(-problem.weight(i)))?;
        let preferences =
            problem.form_preferences(SolverForm::Graph(&links), &vec![0.0; graph.points()]);
        let links = Links { problem, graph: links, preferences };
        self.counting_hub(SolverForm::Graph(&links.graph), |driver| {
            // A snapshot would not say which of the searches it is from.
            let settings = Settings { finds_preference: false, ..driver.settings };
            driver.inner(settings, Heard::Iterations, |driver| driver.most(&links, graph, within))
        })
    }

    fn most(
        &mut self,
        links: &Links<'_>,
        graph: &Similarities,
        within: &Within,
    ) -> Result<Chosen, Error> {
        let (ranks, problem, hub) = (self.ranks, links.problem, links.hub());
        let total: f64 = (0..hub).map(|i| problem.weight(i)).sum();
        // The count is reached by adding what gains most, which is the greedy choice.
        let kept: Vec<_> = (0..=hub).map(|k| k == hub || problem.role(k) == Role::Kept).collect();
        let mut best = self.improved(&links.graph, &links.preferences, &kept, Aim::Final, true)?;
        let keep_better = |best: &mut Vec<bool>, other: Vec<bool>| {
            if links.missed(&other) <= links.missed(best) && !problem.has_forbidden(ranks, &other) {
                *best = other;
            }
        };
        for effort in 1..=self.settings.effort {
            if links.missed(&best) > 0.0
                && let Some(other) = self.annealed(links, &kept, effort)?
            {
                keep_better(&mut best, other);
            }
            if (f64::MIN_POSITIVE..=NEARLY_ALL * total).contains(&links.missed(&best)) {
                let settings = Settings { certify: false, ..self.settings.plain(effort) };
                let other = self.aside(settings, |driver| {
                    let cover = driver.full_cover(links, graph, within.similarity)?;
                    driver.improved(&links.graph, &links.preferences, &cover, Aim::Final, false)
                })?;
                keep_better(&mut best, other);
            }
        }
        let mut most_weight = None;
        if self.settings.certify {
            let assignment = nearest(&links.graph, &links.preferences, &best);
            let outcome =
                self.outcome(assignment, links.preferences.clone(), links.graph.share())?;
            let outcome = self.certified(&links.graph, outcome)?;
            keep_better(&mut best, outcome.clustering.is_exemplar());
            // The margin is for the rounding of the total.
            most_weight = outcome
                .upper_bound
                .map(|bound| bound + total * (1.0 + f64::from(hub) * f64::EPSILON));
        }
        // Where all is covered, the ties alone decide, and deserve a whole search.
        let aim = if links.missed(&best) == 0.0 { Aim::Final } else { Aim::Rough };
        let (graded, preferences) = self.graded(problem, graph, within)?;
        let other = self.aside(self.settings.plain(1), |driver| {
            driver.improved(&graded, &preferences, &best, aim, false)
        })?;
        keep_better(&mut best, other);
        Ok(Chosen { is_exemplar: best, least_clusters: None, most_weight })
    }

    /// A result of annealing from the greedy choice, unless the input is too large for the work of this `level`.
    fn annealed(
        &mut self,
        links: &Links<'_>,
        is_kept: &[bool],
        level: usize,
    ) -> Result<Option<Vec<bool>>, Error> {
        let (problem, hub, edges) = (links.problem, links.hub(), links.graph.edges() as f64);
        let work = self.settings.tuning.graph.work;
        let sweeps = (ANNEALING_WORK / edges).min(ANNEALING_SWEEPS[1])
            * work.per_level.powi(level as i32 - 1);
        if sweeps < ANNEALING_SWEEPS[0] {
            return Ok(None);
        }
        let sites = |i: u32| {
            let others = links.graph.row(i as usize).0.iter().copied().filter(move |&k| k != hub);
            others.chain((problem.role(i) != Role::Forbidden).then_some(i))
        };
        let covers = Covers::new((0..hub).map(|i| problem.weight(i)).collect(), sites)?;
        let greedy = self.aside(self.settings.plain(1), |driver| {
            driver.improved(&links.graph, &links.preferences, is_kept, Aim::Rough, false)
        })?;
        let (kept, others): (Vec<_>, _) =
            (0..hub).filter(|&k| greedy[k as usize]).partition(|&k| is_kept[k as usize]);
        let seed = mixed(self.settings.seed, level as u64);
        let mut is_exemplar = is_kept.to_vec();
        for k in covers.annealed(&kept, others, sweeps * edges, seed, self.ranks.cancel())? {
            is_exemplar[k as usize] = true;
        }
        Ok(Some(is_exemplar))
    }

    /// As many exemplars as are wanted, from a `start` with any number.
    fn improved(
        &mut self,
        graph: &Similarities,
        preferences: &[f64],
        start: &[bool],
        aim: Aim,
        passes_messages: bool,
    ) -> Result<Vec<bool>, Error> {
        let start = Start { is_exemplar: Some(start), passes_messages };
        Ok(self.solve_graph(graph, preferences, aim, start)?.is_exemplar)
    }

    /// The fewest exemplars that leave out no weight that can be covered.
    fn full_cover(
        &mut self,
        links: &Links<'_>,
        graph: &Similarities,
        least: f64,
    ) -> Result<Vec<bool>, Error> {
        let problem = links.problem;
        let form =
            sparing(self.ranks, problem.restrictions(), graph, least, |i| !links.is_coverable(i))?;
        let is_forbidden = problem.roles.iter().map(|&role| role == Role::Forbidden).collect();
        Ok(self
            .fewest_allowed(problem, &form, &Within::new(least), is_forbidden, None, false)?
            .is_exemplar)
    }

    /// A graph and preferences that order results by the weight covered, then by priority, and then by similarity.
    fn graded(
        &self,
        problem: &Problem<'_>,
        graph: &Similarities,
        within: &Within,
    ) -> Result<(Similarities, Vec<f64>), Error> {
        let (points, least) = (graph.points(), within.similarity);
        let (lowest, top) = self.ranks.range(graph.values());
        let range = Some(top - lowest.max(least)).filter(|&range| range > 0.0).unwrap_or(1.0);
        let preferences = within.preferences(self.ranks, points, 0.0, 1.0);
        let weights =
            || (0..points as u32).map(|i| problem.weight(i)).filter(|&weight| weight > 0.0);
        let mean = weights().sum::<f64>() / weights().count().max(1) as f64;
        let unit = weights().fold(mean, f64::min).max(LIGHTEST * mean).max(f64::MIN_POSITIVE);
        // The lightest point weighs as much as an exemplar does where the fewest are wanted.
        let price = self.ranks.range(&preferences).0;
        let value = |i: u32, s: f64| {
            let shortfall = ((top - s) / range).min(1.0);
            (s >= least).then(|| -shortfall * problem.weight(i) / mean.max(unit))
        };
        let graded = problem
            .restrictions()
            .with_hub(graph, value, |i| Some(price * problem.weight(i) / unit))?;
        let preferences = problem.form_preferences(SolverForm::Graph(&graded), &preferences);
        Ok((graded, preferences))
    }
}
