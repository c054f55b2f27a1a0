//! Whether a result keeps every promise, and whether a refusal was due.

use serde_json::Value;

use super::input::{Input, Kind, UNKNOWN};
use super::wishes::Wishes;

/// The most points whose sets of exemplars are all tried.
const MOST_TRIED_POINTS: usize = 14;

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * (1.0 + b.abs())
}

pub fn judge_result(input: &Input, wishes: &Wishes, table: &str, summary: &Value) {
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let numbers = |heading: &str| -> Vec<f64> {
        let place = table.lines().next().unwrap().split('\t').position(|name| name == heading);
        rows.iter().map(|row| row[place.unwrap()].parse().unwrap()).collect()
    };
    assert!(numbers("point").into_iter().eq((1..=input.points).map(|id| id as f64)));
    let assignment: Vec<_> = numbers("exemplar").into_iter().map(|id| id as usize - 1).collect();
    let (values, number) = (numbers("similarity"), |name: &str| summary[name].as_f64().unwrap());
    let exemplars: Vec<_> = (0..input.points).filter(|&i| assignment[i] == i).collect();
    assert_eq!(summary["clusters"], exemplars.len());
    assert!(wishes.clusters.is_none_or(|count| count == exemplars.len()));
    for (i, &k) in assignment.iter().enumerate() {
        assert_eq!(assignment[k], k, "{i} has joined no exemplar");
        assert!(!wishes.is_forbidden(k), "{k} is forbidden");
        assert!(i == k || !wishes.is_kept(i) && wishes.is_site(k), "{i} may not join {k}");
    }

    // Ties leave open which neighbours a list has, so only a list's length is checked.
    let listed = input.neighbours().filter(|_| !wishes.is_distinct);
    let (mut dpsim, mut expref, mut close_pairs) = (0.0, 0.0, Vec::new());
    for &k in &exemplars {
        let score = wishes.score(k).unwrap_or_else(|| number("preference"));
        assert!(is_close(values[k], score), "{k} scores {}, not {score}", values[k]);
        expref += score;
        for (i, similarity) in input.column(k).into_iter().enumerate().filter(|&(i, _)| i != k) {
            let is_within = wishes.within.map(|least| similarity >= least);
            if assignment[i] == k {
                assert!(similarity > UNKNOWN && is_close(values[i], similarity), "{i} to {k}");
                assert_ne!(is_within, Some(false), "{i} is beyond the threshold");
                dpsim += wishes.weight(i) * similarity;
            } else if assignment[i] == i {
                close_pairs.extend((is_within == Some(true)).then_some((i.min(k), i.max(k))));
            } else if wishes.is_site(k) && listed.is_none() {
                assert!(
                    similarity < values[i] || is_close(values[i], similarity),
                    "{k} is nearer to {i}"
                );
            }
        }
    }
    for i in (0..input.points).step_by(1 + input.points / 50) {
        let is_nearer = |&&s: &&f64| s > values[i] && !is_close(s, values[i]);
        let rank = || input.column(i).iter().filter(is_nearer).count();
        assert!(
            assignment[i] == i || listed.is_none_or(|count| rank() <= count),
            "{i} left its list"
        );
    }
    let netsim = number("netsim");
    assert!(is_close(number("dpsim"), dpsim) && is_close(number("expref"), expref));
    assert!(is_close(netsim, dpsim + expref));
    if wishes.has_groups {
        let groups = numbers("group").into_iter().fold(0.0, f64::max) + 1.0;
        assert_eq!(number("groups"), groups);
    }

    if wishes.within.is_some() {
        close_pairs.sort_unstable();
        close_pairs.dedup();
        assert_eq!(summary["close_pairs"], close_pairs.len());
        assert!(!wishes.is_distinct || close_pairs.is_empty());
    }
    if wishes.certifies {
        let sets = valid_sets(input, wishes, summary["preference"].as_f64()).unwrap_or_default();
        if wishes.within.is_some() {
            let fewest = sets.iter().map(|set| set.0).fold(exemplars.len(), usize::min);
            assert!(number("least_clusters") <= fewest as f64);
        } else {
            let (best, bound) =
                (sets.iter().map(|set| set.1).fold(netsim, f64::max), number("upper_bound"));
            assert!(bound > best || is_close(bound, best), "{bound} is below {best}");
            let is_optimal = summary["notes"].to_string().contains("no result has a higher");
            assert!(!is_optimal || (best - netsim).abs() <= 1e-8 * (1.0 + best.abs()));
        }
    }
}

pub fn judge_refusal(input: &Input, wishes: &Wishes, message: &str) {
    let is_proven = message.contains("possible") || message.contains("need as many points");
    assert!(is_proven || message.contains("was found") || message.contains("were found"));
    if let Some(sets) = valid_sets(input, wishes, Some(0.0)) {
        assert!(sets.is_empty(), "{} valid results exist", sets.len());
    } else if wishes.within.is_some() {
        // Where each edge runs both ways, any maximal set of distinct exemplars will do.
        assert!(wishes.is_distinct && matches!(input.kind, Kind::Graph { is_directed: true, .. }));
    } else if input.neighbours().is_none()
        && let Some(fewest) = minimal_cover(input, wishes)
    {
        let most = (0..input.points).filter(|&i| !wishes.is_forbidden(i)).count();
        assert!(
            wishes.clusters.is_some_and(|count| count < fewest || count > most),
            "{fewest} will do"
        );
    }
}

/// The count and the net similarity of every valid result, if there are few enough points.
fn valid_sets(
    input: &Input,
    wishes: &Wishes,
    preference: Option<f64>,
) -> Option<Vec<(usize, f64)>> {
    let points = input.points;
    if points > MOST_TRIED_POINTS || input.neighbours().is_some() {
        return None;
    }
    let columns: Vec<_> = (0..points).map(|k| input.column(k)).collect();
    let least = wishes.within.unwrap_or(f64::MIN);
    let rate = |set: u32| {
        let exemplars: Vec<_> = (0..points).filter(|k| set >> k & 1 == 1).collect();
        let mut netsim = 0.0;
        #[allow(clippy::needless_range_loop, reason = "a point indexes every column")]
        for i in 0..points {
            let sites = exemplars.iter().filter(|&&k| k != i && wishes.is_site(k));
            let best = sites.map(|&k| columns[k][i]).fold(UNKNOWN, f64::max);
            netsim += match set >> i & 1 == 1 {
                true if wishes.is_forbidden(i) || wishes.is_distinct && best >= least => None,
                true => wishes.score(i).or(preference),
                false => (best >= least && !wishes.is_kept(i)).then(|| wishes.weight(i) * best),
            }?;
        }
        Some((exemplars.len(), netsim))
    };
    let has_count =
        |set: &u32| wishes.clusters.is_none_or(|count| set.count_ones() as usize == count);
    Some((1..1 << points).filter(has_count).filter_map(rate).collect())
}

/// The size of a valid set from which no exemplar can go, if there is any. Along paths none is smaller.
fn minimal_cover(input: &Input, wishes: &Wishes) -> Option<usize> {
    let served = |k: usize| if wishes.is_site(k) { input.clients(k) } else { vec![k] };
    let open: Vec<_> = (0..input.points).filter(|&k| !wishes.is_forbidden(k)).collect();
    let mut offers = vec![0; input.points];
    open.iter().flat_map(|&k| served(k)).for_each(|i| offers[i] += 1);
    if offers.contains(&0) {
        return None;
    }
    let mut stays = |&&k: &&usize| {
        let clients = served(k);
        let is_needed = wishes.is_kept(k) || clients.iter().any(|&i| offers[i] == 1);
        clients.iter().for_each(|&i| offers[i] -= usize::from(!is_needed));
        is_needed
    };
    Some(open.iter().filter(&mut stays).count())
}
