//! Results for many preferences, each starting from the one before.

use sparse_ap::costs::Costs;
use sparse_ap::share::Ranks;
use sparse_ap::{NEVER, Preference, Similarities};

use crate::check::check;
use crate::copy_scores::CopyScores;
use crate::driver::Driver;
use crate::error::Error;
use crate::form::SolverForm;
use crate::instance::Instance;
use crate::observer::Observer;
use crate::options::{Options, Settings};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::strategy::{Aim, Method, method};
use crate::subject::Subject;
use crate::weights::Weights;

/// Two counts are the same if they differ by at most one cluster in this many.
const CLUSTERS_PER_CHANGE: usize = 50;

/// One preference's result.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepPoint {
    /// The preference of every point.
    pub preference: f64,
    /// The number of exemplars.
    pub clusters: usize,
    /// The net similarity and its parts.
    pub scores: sparse_ap::Scores,
    /// The silhouette, where the result could be rated.
    pub silhouette: Option<f64>,
    /// Whether this has the highest silhouette of the sweep.
    pub is_best: bool,
    /// Whether a neighbouring preference gives the same number of clusters, to within 2%.
    pub is_stable: bool,
}

/// Clusters at each preference, from the lowest up. `silhouette` rates each result, if it can.
pub fn sweep(
    subject: Subject<'_>,
    weights: Option<&Weights>,
    preferences: &[f64],
    options: &Options,
    observer: &mut dyn Observer,
    silhouette: impl Fn(&Outcome) -> Option<f64> + Sync,
) -> Result<Vec<SweepPoint>, Error> {
    preferences.iter().try_for_each(|&level| Preference::Value(level).check())?;
    if !options.sizes.is_empty() {
        return Err(Error::Unsupported("a sweep takes no limits on the sizes".into()));
    }
    let mut levels: Vec<_> = preferences.iter().map(|&level| level.max(NEVER)).collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let Some(&lowest) = levels.first() else { return Ok(Vec::new()) };
    let options = Options {
        preference: Some(lowest.into()),
        clusters: None,
        certify: false,
        ..options.clone()
    };
    let problem = Problem::new(subject, weights, None, &options)?;
    let ranks = &Ranks::default();
    let settings = problem.settings(ranks, Settings::new(&options)?);
    problem.check_feasible(ranks, None)?;
    let mut points = Vec::new();
    let mut record = |outcome: Outcome, level: f64| {
        let ranks = &Ranks::default();
        let outcome = problem.restored(ranks, outcome, &vec![level; subject.points()], settings)?;
        check(ranks, &problem, None, None, &options.sizes, &outcome)?;
        points.push(SweepPoint {
            preference: level,
            clusters: outcome.clustering.count(),
            scores: outcome.clustering.scores(),
            silhouette: silhouette(&outcome),
            is_best: false,
            is_stable: false,
        });
        Ok(())
    };
    Driver::run(ranks, settings, observer, |driver| {
        problem.with_form(|form| {
            let form = match form {
                SolverForm::Graph(graph) if problem.roles.is_empty() => {
                    match method(graph, &problem.preferences, settings) {
                        Method::Graph => {
                            return driver.sweep_graph(
                                graph,
                                &problem.copy_scores,
                                &levels,
                                &mut record,
                            );
                        }
                        Method::AllPairs => SolverForm::AllPairs(graph),
                        Method::Classic => form,
                    }
                }
                _ => form,
            };
            let mut start = None;
            levels.iter().try_for_each(|&level| {
                let given = vec![level; subject.points()];
                let (plain, outcome) = driver.sweep_step(|driver| {
                    driver.solve_allowed(&problem, form, &given, start.as_deref())
                })?;
                start = Some(plain.clustering.is_exemplar());
                record(outcome, level)
            })
        })
    })?;
    mark(&mut points);
    Ok(points)
}

impl Driver<'_> {
    /// The results at effort 1 and at the given one. The next step starts from the first, so that a higher
    /// effort ends no worse there either.
    fn sweep_step<T: Clone>(
        &mut self,
        solve: impl Fn(&mut Driver<'_>) -> Result<T, Error>,
    ) -> Result<(T, T), Error> {
        let settings = self.settings;
        let plain = self.aside(Settings { effort: 1, ..settings }, &solve)?;
        let best = match settings.effort {
            1 => plain.clone(),
            _ => self.aside(settings, &solve)?,
        };
        Ok((plain, best))
    }

    /// The costs for the lowest level serve all, so the rows are sorted once.
    fn sweep_graph(
        &mut self,
        similarities: &Similarities,
        copy_scores: &CopyScores,
        levels: &[f64],
        record: &mut impl FnMut(Outcome, f64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ranks = self.ranks;
        let at = |level| copy_scores.added_to(&vec![level; similarities.points()]);
        let costs = Costs::new(ranks, similarities, &at(levels[0]), self.settings.tuning.graph)?;
        let mut previous = None;
        for &level in levels {
            let preferences = at(level);
            let instance = Instance::new(ranks, similarities, &costs, &preferences, Aim::Final);
            let (plain, found) = self.sweep_step(|driver| match previous.clone() {
                Some(start) => driver.search(&instance, start),
                None => driver.solve(&instance),
            })?;
            let assignment = instance.assign(ranks, &found);
            record(self.outcome(assignment, preferences, similarities.share())?, level)?;
            previous = Some(plain);
        }
        Ok(())
    }
}

/// Sets `is_stable` and `is_best`.
fn mark(points: &mut [SweepPoint]) {
    for place in 1..points.len() {
        let (before, after) = (points[place - 1].clusters, points[place].clusters);
        if CLUSTERS_PER_CHANGE * before.abs_diff(after) <= before {
            (points[place - 1].is_stable, points[place].is_stable) = (true, true);
        }
    }
    let rated = points.iter_mut().rev().filter_map(|point| Some((point.silhouette?, point)));
    if let Some((_, best)) = rated.max_by(|a, b| a.0.total_cmp(&b.0)) {
        best.is_best = true;
    }
}

/// `count` preferences from `lowest` up, ever closer together, since clusters multiply towards the top.
///
/// `highest` is the largest similarity, and `last` the preference to end at.
pub fn spread_preferences(lowest: f64, last: f64, highest: f64, count: usize) -> Vec<f64> {
    let deepest = highest - lowest;
    let ratio = ((highest - last) / deepest).clamp(1e-6, 0.5);
    let depth = |step: usize| deepest * ratio.powf(step as f64 / (count.max(2) - 1) as f64);
    if deepest > 0.0 {
        (0..count).map(|step| highest - depth(step)).collect()
    } else {
        vec![highest - 1.0, highest + 1.0]
    }
}
