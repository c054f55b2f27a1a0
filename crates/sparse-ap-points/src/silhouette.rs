//! How much closer points are to their own cluster than to the next (Rousseeuw 1987).

use fearless_simd::dispatch;
use rayon::prelude::*;
use sparse_ap::noise::sampled;
use sparse_ap::{Cancel, NO_EXEMPLAR, check_length};

use crate::error::Error;
use crate::neighbours::Flat;
use crate::points::Points;

/// How much a rating may take.
struct Allowance {
    /// The pairs of short rows that may be visited before only a sample of the points is rated.
    most_work: f64,
    /// The smallest such sample.
    fewest: usize,
}

/// A few seconds' work.
const THOROUGH: Allowance = Allowance { most_work: 4e9, fewest: 500 };
/// A fraction of a run's time.
const QUICK: Allowance = Allowance { most_work: 1e7, fewest: 250 };
/// Where the work is this many times less than it may be, every distance is in double precision.
const EXACT_WORK: f64 = 100.0;

/// The members and the rated points whose similarities stay in a core's cache.
const PIECE: usize = 1024;
const ROWS: usize = 24;

/// A rating of a clustering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Silhouette {
    /// From -1 to 1, and higher is better.
    pub mean: f64,
    /// If not every point was rated, how many were. Each is still compared with all points.
    pub sampled: Option<usize>,
}

/// `labels` count from 0, and a row with [`NO_EXEMPLAR`] is left out. `None` unless at least two
/// clusters have points, and one has several.
pub fn silhouette(
    points: &Points,
    labels: &[u32],
    cancel: &Cancel,
) -> Result<Option<Silhouette>, Error> {
    rate(points, labels, THOROUGH, cancel)
}

/// The silhouette of a smaller sample, for comparing many results. It is the same sample for each.
pub fn quick_silhouette(
    points: &Points,
    labels: &[u32],
    cancel: &Cancel,
) -> Result<Option<Silhouette>, Error> {
    rate(points, labels, QUICK, cancel)
}

/// A point that is being compared with one cluster after another.
struct Rating {
    /// The sum of the point's distances to the present cluster so far.
    sum: f64,
    /// Its mean distances to the rest of its own cluster, and to the nearest other one.
    inside: f64,
    outside: f64,
}

fn rate(
    points: &Points,
    labels: &[u32],
    Allowance { most_work, fewest }: Allowance,
    cancel: &Cancel,
) -> Result<Option<Silhouette>, Error> {
    check_length("labels", points.count(), labels.len())?;
    let (label, mut order) = (|i: u32| labels[i as usize], points.all());
    order.retain(|&i| label(i) != NO_EXEMPLAR);
    let (count, metric) = (order.len(), points.space().metric);
    let mut sizes = vec![0; order.iter().map(|&i| label(i) as usize + 1).max().unwrap_or(0)];
    order.iter().for_each(|&i| sizes[label(i) as usize] += 1);
    if !(2..count).contains(&sizes.iter().filter(|&&size| size > 0).count()) {
        return Ok(None);
    }

    let work = count as f64 * points.work();
    let wanted = ((most_work / work) as usize).max(fewest).min(count);
    let rated = sampled(0, &order, wanted);
    order.par_sort_by_key(|&i| label(i));
    let is_exact = wanted as f64 * work * EXACT_WORK <= most_work;

    let mut ratings: Vec<_> =
        rated.iter().map(|_| Rating { sum: 0.0, inside: 0.0, outside: f64::INFINITY }).collect();
    for (start, members) in (0..).step_by(PIECE).zip(order.chunks(PIECE)) {
        let index = Flat::new(points, members.into())?;
        let next = order.get(start + PIECE).map(|&i| label(i));
        let runs: Vec<_> = members
            .chunk_by(|&a, &b| label(a) == label(b))
            .map(|run| (label(run[0]), run.len()))
            .collect();
        let compare = |similarities: &mut Vec<f64>, (rated, ratings): (&[u32], &mut [Rating])| {
            similarities.resize(rated.len() * members.len(), 0.0);
            if is_exact {
                let pairs = rated.iter().flat_map(|&i| members.iter().map(move |&k| (i, k)));
                for (s, (i, k)) in similarities.iter_mut().zip(pairs) {
                    *s = points.similarity(i, k);
                }
            } else {
                index.fill(rated, similarities);
            }
            dispatch!(points.level, _ => for value in similarities.iter_mut() {
                *value = metric.distance_of_similarity(*value);
            });
            for ((&i, rating), mut row) in
                rated.iter().zip(ratings).zip(similarities.chunks(members.len()))
            {
                for &(cluster, len) in &runs {
                    rating.sum += sum(row.split_off(..len).unwrap_or_default());
                    if Some(cluster) != next {
                        // A row without a direction is not at the distance 0 from itself.
                        if cluster == label(i) {
                            rating.sum -= metric.distance_of_similarity(points.similarity(i, i));
                        }
                        rating.close(cluster == label(i), sizes[cluster as usize]);
                    }
                }
            }
            cancel.check()
        };
        rated
            .par_chunks(ROWS)
            .zip(ratings.par_chunks_mut(ROWS))
            .try_for_each_init(Vec::new, compare)?;
    }
    let mean = ratings.iter().map(Rating::value).sum::<f64>() / wanted as f64;
    Ok(Some(Silhouette { mean, sampled: (wanted < count).then_some(wanted) }))
}

impl Rating {
    /// Ends a cluster.
    fn close(&mut self, is_own: bool, size: u32) {
        let sum = std::mem::take(&mut self.sum);
        match is_own {
            true => self.inside = sum / f64::from(size - 1),
            false => self.outside = self.outside.min(sum / f64::from(size)),
        }
    }

    /// A point alone in its cluster rates 0, and so does one among copies on both sides.
    fn value(&self) -> f64 {
        let rating = (self.outside - self.inside) / self.inside.max(self.outside);
        if rating.is_finite() { rating } else { 0.0 }
    }
}

/// Several sums run side by side, so that they fill vector lanes.
fn sum(values: &[f64]) -> f64 {
    let ((whole, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    whole.iter().for_each(|part| (0..8).for_each(|lane| sums[lane] += part[lane]));
    sums.iter().chain(rest).sum()
}
