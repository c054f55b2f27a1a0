//! Chooses the steps for an input and a preset, and puts the result together.

use sparse_ap::assign::Assignment;
use sparse_ap::bound::upper_bound;
use sparse_ap::search::{Adjacency, Goal, Solution};
use sparse_ap::{Clustering, InputOrder, Similarities, check_length};

use crate::all_pairs::AllPairs;
use crate::error::Error;
use crate::improve::Search;
use crate::observer::Observer;
use crate::options::{Options, Preset, Settings};
use crate::run::Run;
use crate::solver::{Problem, assign};

/// A valid clustering, and how it came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Each point's exemplar, and the scores.
    pub clustering: Clustering,
    /// Each point's preference. Given only a number of clusters, they are ones that favour that many.
    pub preferences: Vec<f64>,
    /// Of message passing.
    pub iterations: usize,
    /// Whether message passing stopped by its rule, and not at its limit.
    pub converged: bool,
    /// How many points message passing left without an exemplar, and were given one.
    pub repaired: usize,
    /// With [`Options::certify`]: no valid result has a higher net similarity.
    pub upper_bound: Option<f64>,
}

impl Outcome {
    /// How far the net similarity may be from the best possible, as a share of its size.
    pub fn gap(&self) -> Option<f64> {
        let netsim = self.clustering.scores().netsim;
        self.upper_bound.map(|bound| {
            if bound > netsim { (bound - netsim) / netsim.abs().max(bound.abs()) } else { 0.0 }
        })
    }
}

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
    let mut run = Run::new(Settings::new(options)?, observer);
    // Handing work to the pool from inside it spares a wake-up in every iteration.
    rayon::scope(|_| {
        let preferences = options.preference().resolve(similarities)?;
        run.cluster_graph(similarities, preferences, options.preference.is_some())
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
    let mut run = Run::new(Settings::new(options)?, observer);
    if options.preset == Preset::Matlab || options.certify {
        return Err(Error::Unsupported(
            "the MATLAB preset and a bound need every similarity in memory".into(),
        ));
    }
    rayon::scope(|_| run.cluster_pairs(pairs, preferences, options.preference.is_some(), None))
}

/// Whether a graph is so nearly a full matrix that most of its edges are better left unvisited.
pub(crate) fn is_nearly_full(
    similarities: &Similarities,
    preferences: &[f64],
    settings: Settings,
) -> bool {
    let (points, edges) = (similarities.points(), similarities.edges());
    let useful = |i: usize| {
        similarities
            .row(i)
            .1
            .iter()
            .filter(|&&s| s >= preferences[i] || settings.clusters.is_some())
            .count()
    };
    let sampled =
        || (0..points).step_by(points / 64 + 1).map(useful).sum::<usize>() / points.min(64);
    edges > 400_000 && 2 * edges > points * points && 4 * sampled() > points
}

impl Run<'_> {
    pub fn cluster_graph(
        &mut self,
        similarities: &Similarities,
        mut preferences: Vec<f64>,
        is_given: bool,
    ) -> Result<Outcome, Error> {
        let settings = self.settings;
        let is_spread = !similarities.share().is_whole();
        if is_spread && (settings.certify || settings.clusters.is_some()) {
            return Err(Error::Unsupported(
                "a bound and an exact number of clusters need the whole graph in one process"
                    .into(),
            ));
        } else if is_spread && settings.preset == Preset::Default {
            let assignment = self.solve_spread(similarities, &preferences)?;
            return self.outcome(assignment, preferences, None);
        } else if settings.preset == Preset::Matlab {
            let assignment = self.classic(similarities, &preferences)?;
            let bound = settings
                .certify
                .then(|| self.bound_alone(similarities, &preferences, &assignment))
                .transpose()?;
            return self.outcome(assignment, preferences, bound);
        } else if !settings.certify
            && is_nearly_full(similarities, &preferences, settings)
            && (settings.clusters.is_none() || similarities.is_full())
        {
            return self.cluster_pairs(similarities, preferences, is_given, None);
        }
        let (found, assignment) = if let Some(count) = self.checked_count(similarities.points())? {
            let found = self.solve_count(similarities, &preferences, count, None)?;
            if !is_given {
                preferences.iter_mut().for_each(|preference| *preference += found.raise);
            }
            let assignment = Assignment::nearest(
                similarities,
                &preferences,
                &found.is_exemplar,
                InputOrder::Forget,
            );
            (found, assignment)
        } else {
            let found = self.solve(similarities, &preferences, None)?;
            let assignment = assign(similarities, &preferences, &found.is_exemplar);
            (found, assignment)
        };
        let bound = found.upper_bound(similarities, &preferences, settings.clusters);
        self.outcome(assignment, preferences, bound)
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
        let (mut assignment, raise) = self.solve_all_pairs(pairs, &preferences, start)?;
        if !is_given {
            preferences.iter_mut().for_each(|preference| *preference += raise);
            assignment
                .exemplars
                .iter()
                .for_each(|&k| assignment.similarities[k as usize] = preferences[k as usize]);
        }
        self.outcome(assignment, preferences, None)
    }

    fn checked_count(&self, points: usize) -> Result<Option<usize>, Error> {
        match self.settings.clusters {
            Some(wanted) if wanted > points => Err(Error::TooManyClusters { wanted, points }),
            count => Ok(count),
        }
    }

    /// A bound for a result that must stay as it is.
    fn bound_alone(
        &mut self,
        similarities: &Similarities,
        preferences: &[f64],
        assignment: &Assignment,
    ) -> Result<f64, Error> {
        let gains = &Problem::new(similarities, preferences)?.gains;
        let search =
            Search { gains, graph: &Adjacency::new(gains)?, goal: Goal::Level(0.0), level: 0.0 };
        let start = Solution::new(gains, &gains.in_own_order(&assignment.is_exemplar()));
        let prices = self.relax(&search, &start, 300)?.prices(gains, preferences);
        Ok(upper_bound(similarities, preferences, &prices, None))
    }

    pub fn outcome(
        &self,
        assignment: Assignment,
        preferences: Vec<f64>,
        bound: Option<f64>,
    ) -> Result<Outcome, Error> {
        let clustering = assignment.into_clustering()?;
        let netsim = clustering.scores().netsim;
        if !netsim.is_finite() {
            return Err(Error::Overflow);
        }
        let upper_bound = bound.map(|bound| checked_bound(bound, &clustering)).transpose()?;
        Ok(Outcome {
            clustering,
            preferences,
            iterations: self.counts.iterations,
            converged: self.counts.converged != 0,
            repaired: self.counts.repaired,
            upper_bound,
        })
    }
}

/// A bound below a valid result is wrong, unless the rounding of that result's sum explains it.
fn checked_bound(bound: f64, clustering: &Clustering) -> Result<f64, Error> {
    let (netsim, terms) = (clustering.scores().netsim, clustering.similarities());
    let rounding = terms.len() as f64 * f64::EPSILON * terms.iter().map(|s| s.abs()).sum::<f64>();
    if bound < netsim - rounding {
        return Err(Error::Internal(format!(
            "the bound {bound} is below the net similarity {netsim}"
        )));
    }
    // A sum that overflowed both ways proves nothing.
    Ok(if bound.is_nan() { f64::INFINITY } else { bound.max(netsim) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_below_the_result_is_an_internal_error() {
        let clustering = Clustering::with_similarities(vec![0, 0], vec![-2.0, -1.0]).unwrap();
        assert_eq!(checked_bound(-2.5, &clustering), Ok(-2.5));
        assert_eq!(checked_bound((-3.0f64).next_down(), &clustering), Ok(-3.0));
        assert!(matches!(checked_bound(-3.000001, &clustering), Err(Error::Internal(_))));
    }
}
