//! Clusters points on the similarities of all their pairs.

use std::borrow::Cow;

use rayon::prelude::*;
use sparse_ap::assign::Assignment;

use sparse_ap::noise::uniform;
use sparse_ap::quantile::{AllValues, counted_quantile};
use sparse_ap::share::Share;
use sparse_ap::{Cancel, Preference, Similarities, check_length};
use sparse_ap_driver::{
    AllPairs, Columns, Copies, Error as RunError, Observer, Options, Outcome, Preset, Table,
    Weights, certify, cluster_all_pairs, cluster_observed,
};

use crate::copies::Distinct;
use crate::error::{Error, check_cancel};
use crate::neighbours::{Flat, Index, Lookup};
use crate::points::Points;

/// With fewer points, the full matrix is the quickest way.
const FEWEST_WITHOUT_MATRIX: usize = 640;
/// Up to this many points, a quantile of all pairs is exact. Beyond, it is that of a sample.
pub const MOST_EXACT_QUANTILE_POINTS: usize = 2000;
const SAMPLED_PAIRS: usize = 1 << 19;
/// The rows of a band fill most of a core's cache.
const BAND_BYTES: usize = 3 << 17;
const MOST_BANDS: usize = 1 << 10;
/// Beyond this much work for one candidate, a round takes a second or more.
const MOST_CHEAP_WORK: f64 = 400_000.0;
/// Fewer exemplars are quicker to scan than to look up in a tree.
const FEWEST_INDEXED: usize = 400;

/// All pairs of some points, for the driver to work on.
pub struct Pairs<'a> {
    points: Cow<'a, Points>,
    cancel: Cancel,
}

impl<'a> Pairs<'a> {
    /// `cancel` stops their searches.
    pub fn new(points: &'a Points, cancel: Cancel) -> Self {
        Self { points: Cow::Borrowed(points), cancel }
    }
}

impl AllPairs for Pairs<'_> {
    fn points(&self) -> usize {
        self.points.count()
    }

    fn is_costly(&self) -> bool {
        self.points.count() as f64 * self.points.work() > MOST_CHEAP_WORK
    }

    fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Similarities, RunError> {
        let (points, cancel) = (&*self.points, &self.cancel);
        check_length("candidate flags", points.count(), is_candidate.len())?;
        let all: Vec<_> = (0..points.count() as u32).collect();
        let members: Vec<_> = all.iter().copied().filter(|&k| is_candidate[k as usize]).collect();
        let lists =
            Lookup { points, members: &members, queries: points, count, cancel }.exact(&all)?;
        Ok(lists.into_similarities(points)?)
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
        Ok(self.points.medoids(assignment, preferences, weights)?)
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }

    fn copies(&self) -> Option<Copies<'_>> {
        let Distinct { points, places } = self.points.distinct()?;
        let similarity = points.space().metric.similarity(0.0);
        let distinct = Box::new(Pairs { points: Cow::Owned(points), cancel: self.cancel.clone() });
        Some(Copies { distinct, places, similarity, weights: None })
    }
}

impl Table for Pairs<'_> {
    fn peaks(&self) -> Vec<f64> {
        vec![self.points.space().metric.similarity(0.0); self.points.count()]
    }

    fn has_index(&self, candidates: usize) -> bool {
        candidates >= FEWEST_INDEXED && Index::has_tree(&self.points, candidates)
    }

    fn relaxed(
        &self,
        exemplars: &[u32],
        weights: Option<&[f64]>,
        effort: usize,
        seed: u64,
    ) -> Option<Vec<u32>> {
        let weights = weights.map_or_else(|| vec![1.0; self.points.count()].into(), Cow::Borrowed);
        self.points.relaxed(exemplars, &weights, effort, seed)
    }

    fn columns<'a>(&'a self, candidates: &'a [u32]) -> Result<Columns<'a>, RunError> {
        let index = Flat::new(&self.points, candidates.into())?;
        Ok(Box::new(move |rows, similarities| {
            index.fill(rows, similarities);
            check_cancel(&self.cancel)
        }))
    }
}

/// The `value` of all pairs of so many points, each once, or of a fixed sample of them. They are
/// taken in bands of first points, whose rows of `row_bytes` stay in a core's cache.
fn sample_pairs<T: Send>(
    count: usize,
    row_bytes: usize,
    value: impl Fn(u32, u32) -> T + Sync,
) -> Vec<T> {
    let (points, value) = (count as u32, &value);
    let band = (BAND_BYTES / row_bytes.max(1)).min(count / 16).max(count / MOST_BANDS) as u32 + 1;
    if count <= MOST_EXACT_QUANTILE_POINTS {
        let pairs = |first: u32| {
            let end = points.min(first + band);
            (0..end)
                .flat_map(move |k| (first.max(k + 1)..end).map(move |i| value(i, k)))
                .collect::<Vec<_>>()
        };
        return (0..points).into_par_iter().step_by(band as usize).flat_map_iter(pairs).collect();
    }
    let draw =
        |seed, pair: usize, count: u32| (uniform(seed, pair as u64) * f64::from(count)) as u32;
    let pair = |pair: usize| {
        let (i, other) = (draw(1, pair, points), draw(2, pair, points - 1));
        (i, other + u32::from(other >= i))
    };
    let pairs = (0..SAMPLED_PAIRS).into_par_iter().with_min_len(1 << 10).map(pair);
    if count * row_bytes <= 4 * BAND_BYTES {
        return pairs.map(|(i, k)| value(i, k)).collect();
    }
    let mut bands = vec![Vec::new(); (points / band + 1) as usize];
    pairs
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(i, k)| bands[(i / band) as usize].push((i, k)));
    let values = |mut pairs: Vec<(u32, u32)>| {
        pairs.sort_unstable_by_key(|pair| pair.1);
        pairs.into_iter().map(|(i, k)| value(i, k))
    };
    bands.into_par_iter().flat_map_iter(values).collect()
}

impl Points {
    /// The similarities of all pairs, each once, or of a fixed sample of them.
    pub fn sample_similarities(&self) -> Vec<f64> {
        sample_pairs(self.count(), self.bytes() / self.count(), |i, k| self.similarity(i, k))
    }

    /// The quantile `q` of all pairs, if each point were there as often as its weight says.
    pub fn weighted_quantile(&self, weights: &Weights, q: f64) -> Result<f64, Error> {
        Preference::Quantile(q).check()?;
        check_length("weights", self.count(), weights.values().len())?;
        let present: Vec<(u32, f64)> =
            (0..).zip(weights.values().iter().copied()).filter(|point| point.1 > 0.0).collect();
        let mut values = sample_pairs(present.len(), self.bytes() / self.count(), |a, b| {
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
        let (values, share) = (self.sample_similarities(), Share::default());
        let Some(last) = (2 * values.len()).checked_sub(1) else { return Ok(vec![0.0]) };
        let place = q * last as f64;
        let between = if place as usize % 2 == 1 { place.fract() } else { 0.0 };
        Ok(vec![
            AllValues::of(&values, &share).at((place as usize / 2) as f64 + between);
            self.count()
        ])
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
    // With a number of clusters and no preference, the run finds its own.
    let is_moot = options.clusters.is_some() && options.preference.is_none();
    let preferences = if is_moot {
        vec![0.0; points.count()]
    } else {
        points.preferences(options.preference())?
    };
    let matrix =
        options.certify.then(|| points.full_matrix("a proven bound", &cancel)).transpose()?;
    let plain = Options { certify: false, ..options.clone() };
    let outcome = cluster_all_pairs(&Pairs::new(points, cancel), preferences, &plain, observer)?;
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
    let (points, exemplars) = (&*points.beside(exemplars)?, &*exemplars.beside(points)?);
    let [members, wanted] =
        [exemplars, points].map(|set| (0..set.count() as u32).collect::<Vec<_>>());
    let lists = Lookup { points: exemplars, members: &members, queries: points, count: 1, cancel }
        .exact(&wanted)?;
    let choice = |&i: &u32| {
        let (k, separation) = lists.row(i as usize)[0];
        (k, exemplars.similarity_from(points.storage.row(i), k, Some(separation)))
    };
    Ok(wanted.iter().map(choice).collect())
}
