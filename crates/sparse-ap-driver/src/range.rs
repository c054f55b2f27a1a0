//! Which preferences are worth trying.

use std::ops::Range;

use rayon::prelude::*;
use sparse_ap::memory::zeroed;
use sparse_ap::{Cancel, Clustering, Similarities, check_length};

use crate::error::Error;
use crate::instance::nearest;

/// The most points for which every pair of exemplars is tried, as in MATLAB's `apclusterK`.
const MOST_EXACT_POINTS: usize = 1000;

/// The preferences between which the number of clusters changes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct PreferenceRange {
    /// On a full matrix, MATLAB's `preferenceRange` bound: one cluster is best below it. On a sparse
    /// graph, an estimate: below it one exemplar costs more than all the members of any cluster.
    pub lowest: f64,
    /// On a full matrix that is small, or on request: the preference at which two clusters start to beat one.
    pub lowest_exact: Option<f64>,
    /// The largest similarity. Above it every point stands alone.
    pub highest: f64,
}

impl PreferenceRange {
    /// From the highest sum of similarities that one exemplar gives, and each point's best similarity.
    pub fn of_full_matrix(one_cluster: f64, mut peaks: Vec<f64>) -> Option<Self> {
        peaks.sort_by(f64::total_cmp);
        let lowest = one_cluster - peaks.get(2..)?.iter().sum::<f64>();
        Some(Self { lowest, lowest_exact: None, highest: *peaks.last()? })
    }

    /// From a result with few open sites, and the largest similarity. Above 0 every site opens.
    pub fn of_sites(clustering: &Clustering, best: f64) -> Self {
        let mut costs = vec![0.0; clustering.assignment().len()];
        for i in (0..costs.len()).filter(|&i| clustering.is_member(i)) {
            costs[clustering.assignment()[i] as usize] += best - clustering.similarities()[i];
        }
        Self {
            lowest: 0.0 - costs.into_iter().fold(0.0, f64::max),
            lowest_exact: None,
            highest: 0.0,
        }
    }
}

/// `None` without edges. A sparse graph is judged by a result with few clusters, given by `is_exemplar`.
pub fn preference_range(
    similarities: &Similarities,
    is_exemplar: &[bool],
) -> Result<Option<PreferenceRange>, Error> {
    preference_range_as(similarities, is_exemplar, None, &Cancel::default())
}

/// As [`preference_range`], where `is_exact` says whether to try every pair of exemplars of a full matrix, in
/// cubic time. `None` does so for small ones.
pub fn preference_range_as(
    similarities: &Similarities,
    is_exemplar: &[bool],
    is_exact: Option<bool>,
    cancel: &Cancel,
) -> Result<Option<PreferenceRange>, Error> {
    let points = similarities.points();
    if !similarities.is_full() {
        check_length("exemplar flags", points, is_exemplar.len())?;
    }
    let peaks = similarities.peaks();
    let highest = peaks.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if similarities.edges() == 0 {
        return Ok(None);
    }
    if !similarities.is_full() {
        let assignment = nearest(similarities, &vec![highest; points], is_exemplar);
        let mut costs = vec![0.0; points];
        for (&k, similarity) in assignment.exemplars.iter().zip(&assignment.similarities) {
            if let Some(cost) = costs.get_mut(k as usize) {
                *cost += highest - similarity;
            }
        }
        let lowest = highest - costs.into_iter().fold(0.0, f64::max);
        return Ok(Some(PreferenceRange { lowest, lowest_exact: None, highest }));
    }
    let mut sums = vec![0.0; points];
    similarities.triples().for_each(|(_, k, s)| sums[k as usize] += s);
    let one_cluster = sums.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let lowest_exact = match is_exact.unwrap_or(points <= MOST_EXACT_POINTS) {
        true => Some(one_cluster - best_of_two_clusters(similarities, cancel)?),
        false => None,
    };
    let range = PreferenceRange::of_full_matrix(one_cluster, peaks);
    Ok(range.map(|range| PreferenceRange { lowest_exact, ..range }))
}

/// The highest sum of the other points' similarities that two exemplars give.
fn best_of_two_clusters(similarities: &Similarities, cancel: &Cancel) -> Result<f64, Error> {
    /// So many columns stay in cache while all the earlier ones pass by.
    const BAND: usize = 16;
    let points = similarities.points();
    let mut values = zeroed::<f64>(points * points)?;
    similarities.triples().for_each(|(i, k, s)| values[k as usize * points + i as usize] = s);
    let column = |k: usize| &values[k * points..][..points];
    let score = |a: usize, b: usize| {
        let sum = |rows: Range<usize>| sum_of_greater(&column(a)[rows.clone()], &column(b)[rows]);
        sum(0..a) + sum(a + 1..b) + sum(b + 1..points)
    };
    let best_in = |band: usize| {
        let end = points.min((band + 1) * BAND);
        let earlier = (0..end).take_while(|_| !cancel.is_requested());
        let scores =
            earlier.flat_map(|a| ((a + 1).max(band * BAND)..end).map(move |b| score(a, b)));
        scores.fold(f64::NEG_INFINITY, f64::max)
    };
    let bands = (0..points.div_ceil(BAND)).into_par_iter().with_max_len(1);
    let best = bands.map(best_in).reduce(|| f64::NEG_INFINITY, f64::max);
    Ok(cancel.check().map(|()| best)?)
}

/// Several sums run side by side, so that they fill vector lanes.
fn sum_of_greater(a: &[f64], b: &[f64]) -> f64 {
    let greater = |x: f64, y: f64| if x > y { x } else { y };
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += greater(a[lane], b[lane]));
    }
    a_rest.iter().zip(b_rest).map(|(&x, &y)| greater(x, y)).chain(sums).sum()
}
