//! Clusters points on the similarities of all their pairs.

use rayon::prelude::*;
use sparse_ap::assign::Assignment;
use sparse_ap::best::Best;
use sparse_ap::noise::uniform;
use sparse_ap::quantile::{counted_quantile, quantile};
use sparse_ap::{Cancel, Preference, Similarities, check_length};
use sparse_ap_driver::{
    AllPairs, Error as RunError, Observer, Options, Outcome, Preset, Weights, certify,
    cluster_all_pairs, cluster_observed,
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
        self.weighted_medoids(assignment, preferences, &vec![1.0; self.points.count()])
    }

    fn weighted_medoids(
        &self,
        assignment: &Assignment,
        preferences: &[f64],
        weights: &[f64],
    ) -> Result<Vec<bool>, RunError> {
        check_length("weights", self.points.count(), weights.len())?;
        let (points, metric) = (self.points, self.points.space().metric);
        let weight = |i: u32| weights[i as usize];
        // For squared distances and angles, the member nearest to the mean is the best one.
        let is_settled_by_mean = !matches!(metric, Metric::Euclidean | Metric::Manhattan);
        let near_the_mean = |members: &[u32]| {
            let total: f64 = members.iter().map(|&i| weight(i)).sum();
            let mean = points.blend(members.iter().map(|&i| (i, weight(i) / total)));
            // The total counts the leader's similarity to itself, which it does not earn.
            let promise = |k: u32| {
                preferences[k as usize]
                    + total * metric.similarity(metric.separation(points.row(k), &mean))
                    + (1.0 - weight(k)) * metric.similarity(0.0)
            };
            let count = if is_settled_by_mean { 1 } else { (20_000 / members.len()).max(8) };
            let candidates = members.iter().filter(|&&k| weight(k) > 0.0).map(|&k| (k, promise(k)));
            Best::default().of(candidates, count, |_, _| true).iter().map(|&(k, _)| k).collect()
        };
        let similarity = |i, k| weight(i) * points.similarity(i, k);
        Ok(assignment.medoids(preferences, near_the_mean, similarity)?)
    }
}

/// The `value` of all pairs of so many points, each once, or of a fixed sample of them.
fn sample_pairs<T: Send>(count: usize, value: impl Fn(u32, u32) -> T + Sync) -> Vec<T> {
    let (points, value) = (count as u32, &value);
    if count <= MOST_EXACT_QUANTILE_POINTS {
        return (0..points)
            .into_par_iter()
            .flat_map_iter(|i| (0..i).map(move |k| value(i, k)))
            .collect();
    }
    let draw =
        |seed, pair: usize, count: u32| (uniform(seed, pair as u64) * f64::from(count)) as u32;
    let pair = |pair: usize| {
        let (i, other) = (draw(1, pair, points), draw(2, pair, points - 1));
        value(i, other + u32::from(other >= i))
    };
    (0..SAMPLED_PAIRS).into_par_iter().with_min_len(1 << 10).map(pair).collect()
}

impl Points {
    /// The similarities of all pairs, each once, or of a fixed sample of them.
    pub fn sample_similarities(&self) -> Vec<f64> {
        sample_pairs(self.count(), |i, k| self.similarity(i, k))
    }

    /// The quantile `q` of all pairs, if each point were there as often as its weight says.
    pub fn weighted_quantile(&self, weights: &Weights, q: f64) -> Result<f64, Error> {
        Preference::Quantile(q).check()?;
        check_length("weights", self.count(), weights.values().len())?;
        let present: Vec<(u32, f64)> =
            (0..).zip(weights.values().iter().copied()).filter(|point| point.1 > 0.0).collect();
        let mut values = sample_pairs(present.len(), |a, b| {
            let ((i, one), (k, other)) = (present[a as usize], present[b as usize]);
            (self.similarity(i, k), one * other)
        });
        let entries = (present.len() * (present.len() - 1)) as f64 / values.len() as f64;
        values.iter_mut().for_each(|value| value.1 *= entries);
        let repeats = present.iter().map(|&(_, weight)| weight * (weight - 1.0).max(0.0)).sum();
        values.push((self.space().metric.similarity(0.0), repeats));
        Ok(counted_quantile(values, q).unwrap_or(0.0))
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
