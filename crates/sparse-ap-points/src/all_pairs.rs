//! Clusters points on the similarities of all their pairs.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::best::Best;
use sparse_ap::noise::uniform;
use sparse_ap::quantile::quantile;
use sparse_ap::{Cancel, Preference, Similarities, check_length};
use sparse_ap_driver::{
    AllPairs, Error as RunError, Observer, Options, Outcome, Preset, certify, cluster_all_pairs,
    cluster_observed,
};

use crate::error::Error;
use crate::metric::Metric;
use crate::neighbours::Lookup;
use crate::points::Points;

/// With fewer points, the full matrix is the quickest way.
const FEWEST_WITHOUT_MATRIX: usize = 640;
/// Up to this many points, a quantile of all pairs is exact. Beyond, it is that of a sample.
pub const MOST_EXACT_QUANTILE_POINTS: usize = 2000;
const SAMPLED_PAIRS: usize = 1 << 19;

/// All pairs of some points, for the driver to work on.
pub struct Pairs<'a> {
    /// The points.
    pub points: &'a Points,
    /// Stops their searches for neighbours.
    pub cancel: Cancel,
}

impl AllPairs for Pairs<'_> {
    fn points(&self) -> usize {
        self.points.count()
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, RunError> {
        let Self { points, cancel } = self;
        check_length("candidate flags", points.count(), is_candidate.len())?;
        let all: Vec<_> = (0..points.count() as u32).collect();
        let members: Vec<_> = all.iter().copied().filter(|&k| is_candidate[k as usize]).collect();
        let lists =
            Lookup { points, members: &members, queries: points, count, cancel }.exact(&all)?;
        Ok(lists.into_similarities(points.space().metric)?)
    }

    fn medoids(&self, assignment: &Assignment, preferences: &[f64]) -> Result<Vec<bool>, RunError> {
        let (points, metric) = (self.points, self.points.space().metric);
        // For squared distances and angles, the member nearest to the mean is the best one.
        let is_settled_by_mean = !matches!(metric, Metric::Euclidean | Metric::Manhattan);
        let near_the_mean = |members: &[u32]| {
            let mean = points.mean_of(members.iter().copied());
            let promise = |k: u32| {
                preferences[k as usize]
                    + members.len() as f64
                        * metric.similarity(metric.separation(points.row(k), &mean))
            };
            let count = if is_settled_by_mean { 1 } else { (20_000 / members.len()).max(8) };
            Best::default()
                .of(members.iter().map(|&k| (k, promise(k))), count, |_, _| true)
                .iter()
                .map(|&(k, _)| k)
                .collect()
        };
        Ok(assignment.medoids(preferences, near_the_mean, |i, k| points.similarity(i, k))?)
    }
}

impl Points {
    /// The similarities of all pairs, each once, or of a fixed sample of them.
    pub fn sample_similarities(&self) -> Vec<f64> {
        let points = self.count() as u32;
        if self.count() <= MOST_EXACT_QUANTILE_POINTS {
            return (0..points)
                .into_par_iter()
                .flat_map_iter(|i| (0..i).map(move |k| self.similarity(i, k)))
                .collect();
        }
        let draw =
            |seed, pair: usize, count: u32| (uniform(seed, pair as u64) * f64::from(count)) as u32;
        let pair = |pair: usize| {
            let (i, other) = (draw(1, pair, points), draw(2, pair, points - 1));
            self.similarity(i, other + u32::from(other >= i))
        };
        (0..SAMPLED_PAIRS).into_par_iter().with_min_len(1 << 10).map(pair).collect()
    }

    /// Each point's preference, with quantiles taken over all pairs.
    pub fn preferences(&self, preference: &Preference) -> Result<Vec<f64>, Error> {
        let q = match preference {
            Preference::Auto => 0.5,
            &Preference::Quantile(q) => preference.check().map(|()| q)?,
            Preference::Diagonal => {
                return Err(Error::Unsuitable(
                    "points have no diagonal to take preferences from".into(),
                ));
            }
            given => return Ok(given.resolve(&Similarities::from_triples(self.count(), [])?)?),
        };
        // Each pair stands for two entries of the matrix.
        let values: Vec<_> =
            self.sample_similarities().into_iter().flat_map(|value| [value; 2]).collect();
        Ok(vec![quantile(&values, q).unwrap_or(0.0); self.count()])
    }

    /// The full matrix, if these options need it or it is the quickest way.
    pub fn matrix_for(
        &self,
        options: &Options,
        cancel: &Cancel,
    ) -> Result<Option<Similarities>, Error> {
        let is_needed = options.preset == Preset::Matlab || self.count() < FEWEST_WITHOUT_MATRIX;
        is_needed.then(|| self.full_matrix("the MATLAB preset", cancel)).transpose()
    }
}

/// Clusters on all pairs. Every point ends with its truly nearest exemplar.
pub fn cluster_points(
    points: &Points,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Outcome, Error> {
    options.check()?;
    let cancel = observer.cancel();
    let matrix = points.matrix_for(options, &cancel)?;
    if let Some(matrix) = matrix.filter(|_| options.preference != Some(Preference::Diagonal)) {
        return Ok(cluster_observed(&matrix, options, observer)?);
    }
    let preferences = points.preferences(options.preference())?;
    let matrix =
        options.certify.then(|| points.full_matrix("a proven bound", &cancel)).transpose()?;
    let plain = Options { certify: false, ..options.clone() };
    let outcome = cluster_all_pairs(&Pairs { points, cancel }, preferences, &plain, observer)?;
    match matrix {
        Some(matrix) => Ok(certify(&matrix, outcome, options, observer)?),
        None => Ok(outcome),
    }
}

/// For each of `points`, the row of the most similar of `exemplars`, and that similarity.
pub fn assign(
    points: &Points,
    exemplars: &Points,
    cancel: &Cancel,
) -> Result<Vec<(u32, f64)>, Error> {
    let (expected, found) = (exemplars.space().dimensions, points.space().dimensions);
    if expected != found {
        return Err(Error::OtherDimensions { expected, found });
    }
    let [members, wanted] =
        [exemplars, points].map(|set| (0..set.count() as u32).collect::<Vec<_>>());
    let lists = Lookup { points: exemplars, members: &members, queries: points, count: 1, cancel }
        .exact(&wanted)?;
    Ok((0..points.count())
        .map(|i| lists.row(i)[0])
        .map(|(k, separation)| (k, points.space().metric.similarity(separation)))
        .collect())
}
