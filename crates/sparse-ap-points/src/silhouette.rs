//! How much closer points are to their own cluster than to the next (Rousseeuw 1987).

use rayon::prelude::*;
use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, check_length};

use crate::error::{Error, check_cancel};
use crate::points::Points;

/// Coordinates that may be visited before only a sample of the points is rated: a few seconds.
const MOST_WORK: usize = 3_000_000_000;
const SMALLEST_SAMPLE: usize = 500;

/// A rating of a clustering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Silhouette {
    /// From -1 to 1, and higher is better.
    pub mean: f64,
    /// If not every point was rated, how many were. Each is still compared with all points.
    pub sampled: Option<usize>,
}

/// `labels` count from 0. `None` unless there are at least two clusters, and fewer than points.
pub fn silhouette(
    points: &Points,
    labels: &[u32],
    cancel: &Cancel,
) -> Result<Option<Silhouette>, Error> {
    let (count, metric) = (points.count(), points.space().metric);
    check_length("labels", count, labels.len())?;
    let clusters = labels.iter().max().map_or(0, |&last| last as usize + 1);
    if !(2..count).contains(&clusters) {
        return Ok(None);
    }
    let mut sizes = vec![0.0; clusters];
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    let rate = |sums: &mut Vec<f64>, i: usize| {
        let own = labels[i] as usize;
        sums.fill(0.0);
        (0..).zip(labels).for_each(|(k, &label)| {
            sums[label as usize] += metric.distance(points.separation(i as u32, k))
        });
        let inside = sums[own] / (sizes[own] - 1.0);
        let others = (0..clusters).filter(|&cluster| cluster != own);
        let outside =
            others.map(|cluster| sums[cluster] / sizes[cluster]).fold(f64::INFINITY, f64::min);
        // A point alone in its cluster rates 0, and so does one among copies on both sides.
        Some((outside - inside) / inside.max(outside))
            .filter(|rating| rating.is_finite())
            .unwrap_or(0.0)
    };
    let rated =
        (MOST_WORK / (count * (points.space().dimensions + 4))).max(SMALLEST_SAMPLE).min(count);
    let pick =
        |j: usize| if rated == count { j } else { (uniform(0, j as u64) * count as f64) as usize };
    let rate = |sums: &mut Vec<f64>, i| check_cancel(cancel).map(|()| rate(sums, i));
    let ratings = (0..rated).into_par_iter().map(pick).map_init(|| vec![0.0; clusters], rate);
    let mean = ratings.collect::<Result<Vec<_>, _>>()?.iter().sum::<f64>() / rated as f64;
    Ok(Some(Silhouette { mean, sampled: (rated < count).then_some(rated) }))
}
