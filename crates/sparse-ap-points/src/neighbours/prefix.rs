//! The first features of wide rows, which rule out most pairs of a threshold's search.

use rayon::prelude::*;
use sparse_ap::noise::uniform;

use crate::points::Points;

/// With fewer features, the rest of the work on a pair outweighs its product.
const SHORTEST_PREFIX: usize = 16;
/// The points whose pairs show how many a prefix rules out.
const PREFIX_SAMPLE: usize = 256;
/// Measuring one pair directly takes as long as this many in a blocked product.
const DIRECT_WORK: usize = 40;

/// The number of first features, if any, with which the search is quickest. Most pairs are so far
/// beyond the `limit` of near-duplicates that a part of their features shows it.
pub(super) fn telling_prefix(points: &Points, members: &[u32], limit: f64) -> Option<usize> {
    let (metric, width) = (points.space().metric, points.width());
    if !points.is_dense() || width < 4 * SHORTEST_PREFIX {
        return None;
    }
    let prefixes: Vec<_> =
        (1..8).map(|eighths| (eighths * width / 8).max(SHORTEST_PREFIX)).collect();
    let draw =
        |key: usize| points.row(members[(uniform(0, key as u64) * members.len() as f64) as usize]);
    let sample: Vec<_> =
        (0..PREFIX_SAMPLE.min(members.len() / 32)).into_par_iter().map(draw).collect();
    // For each pair, how many of the prefixes do not rule it out.
    let survived = |a: &[f64], b: &[f64]| {
        let (mut start, mut sum) = (0, 0.0);
        let is_near = |&&end: &&usize| {
            sum += (start..end).map(|j| metric.term(a[j] - b[j])).sum::<f64>();
            start = end;
            sum < limit
        };
        prefixes.iter().take_while(is_near).count()
    };
    let pairs =
        |i: usize| sample[..i].iter().map(|other| survived(&sample[i], other)).collect::<Vec<_>>();
    let pairs: Vec<_> = (0..sample.len()).into_par_iter().flat_map_iter(pairs).collect();
    let work = |place: usize| {
        let near = 1 + pairs.iter().filter(|&&survived| survived > place).count();
        prefixes[place] + DIRECT_WORK * width * near / pairs.len().max(1)
    };
    (0..prefixes.len())
        .min_by_key(|&place| work(place))
        .filter(|&place| work(place) < width)
        .map(|place| prefixes[place])
}
