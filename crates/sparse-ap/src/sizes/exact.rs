//! The optimum of a tiny problem: each site in turn takes any set of the clients that are left.

use super::{Limits, Placement, cost_of};
use crate::assign::NO_EXEMPLAR;
use crate::similarities::Similarities;

/// The steps of about a twentieth of a second.
const MOST_WORK: f64 = 1e8;
/// An entry of a table counts as so many steps, which bounds their memory too.
const ENTRY_WORK: f64 = 32.0;

/// What a set of clients, served by so many exemplars, costs, and the set that the last site took.
#[derive(Clone, Copy)]
struct Partial {
    /// Opening costs and the others, apart so that huge ones round nothing away.
    cost: [f64; 2],
    taken: Option<u16>,
}

/// The best placement within the bounds that has `count` exemplars, if that is given, or the proof that
/// there is none. It is `None` if the problem is too large.
pub fn optimum(
    limits: &Limits,
    graph: &Similarities,
    count: Option<usize>,
) -> Option<Option<Placement>> {
    let (clients, points) = (limits.clients, limits.weights.len());
    let sites: Vec<_> = (0..points).filter(|&k| limits.opening_costs[k].is_finite()).collect();
    let counts = count.map_or(1, |count| count + 1);
    let [pairs, sets] = [3f64, 2.0].map(|base| base.powi(clients.min(99) as i32));
    if pairs.max(ENTRY_WORK * sets) * (sites.len() * counts) as f64 > MOST_WORK {
        return None;
    }
    let cost = |i: usize, k: usize| match limits.fallback {
        Some(cost) if k + 1 == points => Some(cost).filter(|_| !limits.is_kept[i]),
        _ if i == k => Some(0.0),
        _ => graph
            .get(i as u32, k as u32)
            .filter(|&s| limits.allows(i as u32, k as u32, s))
            .map(cost_of),
    };
    let sets = 1usize << clients;
    let mut tables = vec![vec![None; sets * counts]];
    tables[0][0] = Some(Partial { cost: [0.0; 2], taken: None });
    for &k in &sites {
        let mut sums = vec![[0.0; 2]; sets];
        let costs: Vec<_> = (0..clients).map(|i| cost(i, k)).collect();
        for set in 1..sets {
            let (i, [load, sum]) = (set.trailing_zeros() as usize, sums[set & (set - 1)]);
            let term = costs[i].map_or(f64::NAN, |cost| limits.weights[i] * cost);
            sums[set] = [load + limits.weights[i], sum + term];
        }
        let is_cluster = |&set: &usize| {
            (k >= clients || set >> k & 1 == 1)
                && limits.fits(k, sums[set][0])
                && !sums[set][1].is_nan()
        };
        let before: &Vec<Option<Partial>> = &tables[tables.len() - 1];
        let passed = |partial: &Option<Partial>| {
            partial.filter(|_| !limits.is_kept[k]).map(|partial| Partial { taken: None, ..partial })
        };
        let mut table: Vec<_> = before.iter().map(passed).collect();
        for set in (0..sets).filter(is_cluster) {
            let others = (sets - 1) ^ set;
            for rest in
                std::iter::successors(Some(others), |&rest| Some(rest.checked_sub(1)? & others))
            {
                for opened in usize::from(count.is_some())..counts {
                    let Some(Partial { cost, .. }) =
                        before[rest * counts + opened.saturating_sub(1)]
                    else {
                        continue;
                    };
                    let cost = [cost[0] + limits.opening_costs[k], cost[1] + sums[set][1]];
                    let best = &mut table[(rest | set) * counts + opened];
                    if best.is_none_or(|best| cost[0] - best.cost[0] < best.cost[1] - cost[1]) {
                        *best = Some(Partial { cost, taken: Some(set as u16) });
                    }
                }
            }
        }
        tables.push(table);
    }
    let (mut homes, mut costs) = (vec![NO_EXEMPLAR; points], vec![0.0; points]);
    let (mut left, mut opened) = (sets - 1, counts - 1);
    for (&k, table) in sites.iter().zip(&tables[1..]).rev() {
        let Some(partial) = table[left * counts + opened] else { return Some(None) };
        if let Some(set) = partial.taken.map(usize::from) {
            for i in (0..clients).filter(|i| set >> i & 1 == 1).chain([k]) {
                (homes[i], costs[i]) = (k as u32, if i == k { 0.0 } else { cost(i, k)? });
            }
            (left, opened) = (left ^ set, opened.saturating_sub(1));
        }
    }
    Some((left == 0).then(|| Placement { homes, costs, prices: vec![0.0; points] }))
}
