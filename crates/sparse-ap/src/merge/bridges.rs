//! Links between parts that a graph of nearest neighbours leaves apart, from all pairs' similarities.

use rayon::prelude::*;

use super::Similarity;
use super::partition::Partition;
use crate::sets::DisjointSets;

/// The points all of whose pairs are looked at.
const MOST_BRIDGEHEADS: usize = 2000;

/// Pairs of points that together link all `parts`, the most similar first: a spanning tree of some
/// of the `points`, and an edge to it from each part that has none of those.
pub(super) fn bridges(
    parts: &Partition,
    points: &[u32],
    similarity: Similarity<'_>,
) -> Vec<[u32; 2]> {
    let step = points.len().div_ceil(MOST_BRIDGEHEADS);
    let heads: Vec<_> = points.iter().copied().step_by(step).collect();
    // Prim's algorithm: for each point outside the tree, its best similarity and partner inside.
    let mut outside: Vec<_> = heads[1..].iter().map(|&i| (f64::NEG_INFINITY, [i, i])).collect();
    let (mut newest, mut bridges) = (heads[0], Vec::new());
    while !outside.is_empty() {
        for (best, [point, partner]) in &mut outside {
            let value = similarity(*point, newest);
            if value > *best {
                (*best, *partner) = (value, newest);
            }
        }
        let place = (0..outside.len()).max_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0));
        let bridge = outside.swap_remove(place.unwrap_or(0));
        newest = bridge.1[0];
        bridges.push(bridge);
    }
    let mut is_linked = vec![false; parts.count];
    let mut is_first =
        |&i: &u32| !std::mem::replace(&mut is_linked[parts.labels[i as usize] as usize], true);
    heads.iter().for_each(|head| _ = is_first(head));
    let others: Vec<_> = (0..parts.labels.len() as u32).filter(is_first).collect();
    bridges.par_extend(others.into_par_iter().filter_map(|i| {
        heads.iter().map(|&k| (similarity(i, k), [i, k])).max_by(|a, b| a.0.total_cmp(&b.0))
    }));
    bridges.retain(|bridge| bridge.0 > f64::NEG_INFINITY);
    bridges.sort_by(|a, b| b.0.total_cmp(&a.0));
    bridges.into_iter().map(|bridge| bridge.1).collect()
}

/// Joins `parts` of these `sizes` along `links` between their points until `count` are left, beginning
/// with each that `is_small`.
pub(super) fn bridged(
    parts: &Partition,
    mut sizes: Vec<u32>,
    links: &[[u32; 2]],
    count: usize,
    is_small: impl Fn(u32) -> bool,
) -> Partition {
    let (mut sets, mut left) = (DisjointSets::new(parts.count), parts.count);
    for joins_any in [false, true] {
        for ends in links {
            let [a, b] = ends.map(|point| sets.root(parts.labels[point as usize]) as usize);
            let is_due = joins_any || is_small(sizes[a].min(sizes[b]));
            if left > count && is_due && sets.join(a as u32, b as u32) {
                sizes[a.min(b)] = sizes[a] + sizes[b];
                left -= 1;
            }
        }
    }
    parts.then(&Partition::of_sets(&mut sets, parts.count))
}
