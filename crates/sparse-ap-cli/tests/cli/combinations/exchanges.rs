//! Whether points of equal weight could do better by changing places, within the size limits.

use std::collections::HashMap;

use super::wishes::Wishes;

/// The similarity of being unassigned, which no sum of real ones makes up for.
const LEFT_OUT: f64 = -1e7;
/// Each move must gain this much, so that rounding makes no cycle.
const LEAST_GAIN: f64 = 1e-6;

/// Whether the clusters have a cycle of moves that gains. Each point has a place among the `exemplars`
/// as its home, and a similarity in each one's column.
pub fn has_gainful_cycle(
    wishes: &Wishes,
    weight: f64,
    exemplars: &[usize],
    columns: &[Vec<f64>],
    homes: &[Option<usize>],
    loads: &[f64],
) -> bool {
    // A chain of moves is a cycle through the slack: it starts where a point can go, and ends where there is room.
    let (unassigned, slack) = (exemplars.len(), exemplars.len() + 1);
    let mut costs = HashMap::from([((slack, unassigned), 0.0), ((unassigned, slack), 0.0)]);
    for (place, (&k, &load)) in exemplars.iter().zip(loads).enumerate() {
        costs.extend(wishes.is_enough(load - weight).then_some(((slack, place), 0.0)));
        costs.extend(wishes.holds(k, load + weight).then_some(((place, slack), 0.0)));
    }
    let is_mover = |i: &usize| wishes.weight(*i) > 0.0 && !exemplars.contains(i);
    for (i, &home) in homes.iter().enumerate().filter(|(i, _)| is_mover(i)) {
        let own = home.map_or(LEFT_OUT, |home| columns[home][i]);
        let open = (0..unassigned).filter(|&place| wishes.is_joinable(exemplars[place]));
        let others =
            open.map(|place| (place, columns[place][i])).filter(|&(_, s)| wishes.allows(s));
        for (place, similarity) in
            others.chain(wishes.covers_most().then_some((unassigned, LEFT_OUT)))
        {
            let cost = costs.entry((home.unwrap_or(unassigned), place)).or_insert(f64::INFINITY);
            *cost = cost.min(own - similarity + LEAST_GAIN);
        }
    }
    // Bellman and Ford: without such a cycle, the distances come to rest.
    let mut distances = vec![0.0; slack + 1];
    (0..=slack + 1).all(|_| {
        let before = distances.clone();
        for (&(from, to), cost) in &costs {
            distances[to] = f64::min(distances[to], distances[from] + cost);
        }
        distances != before
    })
}
