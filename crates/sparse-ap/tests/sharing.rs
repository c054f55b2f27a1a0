//! Processes that share a graph, played by threads, beside plain calculations on the whole of it.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sparse_ap::bound::upper_bound;
use sparse_ap::costs::Costs;
use sparse_ap::search::Perturbation::{Annealing, Recounting, Rounding, Weighting};
use sparse_ap::search::{Goal, Pass, Rounds, Search, Whole};
use sparse_ap::share::{Lists, Placement, Ranks, on_threads};
use sparse_ap::tuning::GraphTuning;
use sparse_ap::{Cancel, Edges, Error, Similarities};

type Triple = (u32, u32, f64);

/// With a hub, points without edges, repeated and missing pairs, a diagonal, and values of any size.
fn rough(random: &mut Random) -> (usize, Vec<Triple>) {
    let points = [1, 3, 40, 700][random.random_range(0..4)] + random.random_range(0..3);
    let reach = [3, 30, points][random.random_range(0..3)];
    let mut triples = Vec::new();
    for i in (0..points).filter(|i| i % 17 != 5) {
        for _ in 0..if i == 1 { points } else { random.random_range(0..12) } {
            let k = if random.random_bool(0.1) { 1 } else { i + random.random_range(0..reach) };
            let value = match random.random_range(0..40) {
                0 => f64::NEG_INFINITY,
                1 => -1e6,
                2..10 => -1.0,
                _ => -3.0 * random.random::<f64>(),
            };
            triples.push((i, k % points, value));
        }
    }
    if random.random_bool(0.5) {
        triples.shuffle(random);
    }
    (points as usize, triples)
}

/// Each process reads one stretch of the list.
fn part(ranks: &Ranks, points: usize, triples: &[Triple]) -> Similarities {
    let (rank, size) = (ranks.rank(), ranks.size());
    let own = &triples[rank * triples.len() / size..(rank + 1) * triples.len() / size];
    ranks.assemble(points, own.iter().copied().collect::<Edges>(), Placement::Compact).unwrap()
}

fn largest(triples: impl IntoIterator<Item = Triple>) -> BTreeMap<(u32, u32), f64> {
    let mut pairs = BTreeMap::new();
    for (i, k, value) in triples.into_iter().filter(|triple| triple.2.is_finite()) {
        pairs.entry((i, k)).and_modify(|own: &mut f64| *own = own.max(value)).or_insert(value);
    }
    pairs
}

fn numbered(graph: &Similarities) -> Vec<Triple> {
    let number = |point: u32| graph.share().number(point as usize);
    let diagonal = graph.diagonal().iter().map(|&(i, value)| (i, i, value));
    graph.triples().chain(diagonal).map(|(i, k, value)| (number(i), number(k), value)).collect()
}

#[test]
fn the_parts_hold_every_edge_and_every_point_once() {
    for seed in 0..40 {
        let (points, triples) = rough(&mut Random::seed_from_u64(seed));
        let parts = on_threads(1 + seed as usize % 5, 1, |ranks| {
            let graph = part(ranks, points, &triples);
            let (share, is_unequal) =
                (graph.share().clone(), graph.has_unequal_pair_on(ranks, &[]));
            let mut sums: Vec<_> = (0..graph.points()).map(|i| [share.number(i), 1]).collect();
            share.combine(ranks, &mut sums, |a, b| [a[0], a[1] + b[1]]);
            let own = share.own(graph.points()).map(|i| share.number(i)).collect::<Vec<_>>();
            let plain = numbered(&graph);
            (
                plain,
                numbered(&graph.mirrored_on(ranks, Placement::Compact).unwrap()),
                own,
                sums,
                is_unequal,
            )
        });
        let expected = largest(triples.iter().copied());
        let both = largest(triples.iter().flat_map(|&(i, k, s)| [(i, k, s), (k, i, s)]));
        let [plain, mirrored] = [0, 1].map(|which| -> Vec<_> {
            parts.iter().flat_map(|part| [&part.0, &part.1][which].clone()).collect()
        });
        assert!(plain.len() == expected.len() && largest(plain) == expected, "{seed}");
        assert!(mirrored.len() == both.len() && largest(mirrored) == both, "{seed}");
        let mut own: Vec<_> = parts.iter().flat_map(|part| part.2.clone()).collect();
        own.sort_unstable();
        assert!(own.into_iter().eq(0..points as u32));
        let sums = || parts.iter().flat_map(|part| &part.3);
        for &[number, sum] in sums() {
            assert_eq!(sum as usize, sums().filter(|other| other[0] == number).count());
        }
        let is_unequal =
            expected.iter().any(|(&(i, k), s)| expected.get(&(k, i)).is_some_and(|back| back != s));
        assert!(parts.iter().all(|part| part.4 == is_unequal), "{seed}");
    }
}

#[test]
fn one_unequal_pair_is_found_wherever_its_ends_are() {
    let chain: Vec<_> = (0..30).map(|i| (i, i + 1, -1.0)).collect();
    for i in 0..30 {
        let [equal, unequal] = [-1.0, -2.0].map(|s| [&chain[..], &[(i + 1, i, s)]].concat());
        on_threads(4, 1, |ranks| {
            let one_way = part(ranks, 31, &chain);
            assert!(part(ranks, 31, &unequal).has_unequal_pair_on(ranks, &[]));
            assert!(!part(ranks, 31, &equal).has_unequal_pair_on(ranks, &[]));
            assert!(!one_way.has_unequal_pair_on(ranks, &[(i, i + 1)]));
            assert!(
                one_way.has_unequal_pair_on(ranks, &[(i + 1, i)][..usize::from(ranks.rank() == 2)])
            );
        });
    }
}

#[test]
fn parts_are_compact_and_even_whatever_the_order() {
    const SIDE: u32 = 150;
    let (mut random, points) = (Random::seed_from_u64(0), SIDE * SIDE);
    let mut ids: Vec<_> = (0..points).collect();
    ids.shuffle(&mut random);
    let steps = [1, SIDE, SIDE - 1, SIDE + 1].into_iter().flat_map(|step| [step, points - step]);
    let torus = (0..points).flat_map(|i| steps.clone().map(move |step| (i, (i + step) % points)));
    let cliques = (0..points).flat_map(|i| (0..6).map(move |k| (i, i / 6 * 6 + k)));
    for pairs in [torus.collect::<Vec<_>>(), cliques.collect()] {
        let edge = |&(i, k): &(u32, u32)| (ids[i as usize], ids[k as usize], random.random());
        let mut triples: Vec<_> = pairs.iter().map(edge).collect();
        for _ in ["by source", "in no order"] {
            on_threads(5, 1, |ranks| {
                let graph = part(ranks, points as usize, &triples);
                let ghosts = graph.share().ghosts().count();
                // Parts by lot would have three times as many ghosts as points.
                assert!((graph.points() - ghosts).abs_diff(4500) < 10 && ghosts < 1200, "{ghosts}");
            });
            triples.shuffle(&mut Random::seed_from_u64(1));
        }
    }
}

#[test]
fn rows_reach_the_first_process_in_order() {
    let all = on_threads(3, 1, |ranks| {
        // The last has no rows, and the others have theirs in stretches of all lengths.
        let owner = |key: &u32| (key.isqrt() % 2) as usize;
        let keys: Vec<_> = (0..150_000).filter(|key| owner(key) == ranks.rank()).collect();
        let rows = |rows: std::ops::Range<usize>| {
            let mut lists = Lists::new();
            keys[rows].iter().for_each(|&key| lists.push(&vec![key; key as usize % 3]));
            lists
        };
        let mut all = Vec::new();
        ranks.merge(&keys, rows, |rows| all.extend(rows.concat()));
        let graph = part(ranks, 150_000, &[(7, 140_000, 1.0)]);
        (all, graph.share().on_first(ranks, graph.points(), |i| graph.share().number(i)))
    });
    assert!(all[0].0.iter().copied().eq((0..150_000).flat_map(|key| vec![key; key as usize % 3])));
    assert!(all[0].1.iter().copied().eq(0..150_000));
    assert!(all[1..].iter().all(|(rows, numbers)| rows.is_empty() && numbers.is_empty()));
}

fn pass(tile_points: usize) -> Pass {
    let perturbations =
        vec![(Rounding, 60.0), (Annealing { heat: 0.5 }, 6.0), (Weighting, 6.0), (Recounting, 6.0)];
    let rounds =
        Rounds { perturbations, price: 0.01, cover_credit: 0.0, first_run: 1.0, replicas: 1 };
    Pass { tile_points, batches: 1, rounds, distinct_moves: None }
}

/// With each other point at its best exemplar, or alone if that is better.
fn netsim(pairs: &BTreeMap<(u32, u32), f64>, preference: f64, is_exemplar: &[u8]) -> f64 {
    let mut terms = vec![preference; is_exemplar.len()];
    for (&(i, k), &value) in pairs {
        if [i, k].map(|point| is_exemplar[point as usize]) == [0, 1] {
            terms[i as usize] = terms[i as usize].max(value);
        }
    }
    terms.iter().sum()
}

#[test]
fn no_pass_loses_however_its_tiles_cross_the_parts() {
    let mut gains = 0;
    for seed in 0..30 {
        let mut random = Random::seed_from_u64(seed);
        let (points, triples) = rough(&mut random);
        let preference = [-0.7, -4.0, -500.0][seed as usize % 3];
        let start: Vec<_> = (0..points).map(|_| random.random_bool(0.3)).collect();
        let history = |threads: usize| {
            let mut all = on_threads(2 + seed as usize % 4, threads, |ranks| {
                let graph = part(ranks, points, &triples);
                let (share, preferences) = (graph.share(), vec![preference; graph.points()]);
                let costs =
                    Costs::new(ranks, &graph, &preferences, GraphTuning::default()).unwrap();
                let opening_costs = &costs.opening_costs(ranks, &preferences);
                let search = Search {
                    costs: &costs,
                    opening_costs,
                    goal: Goal::AnyCount,
                    other: None,
                    candidates: None,
                };
                let mut found = costs.order.renumbered(&share.picked(start.clone()));
                [50, 10, points, 200].map(|size| {
                    let pass = Pass { batches: 1 + seed as u32 % 2, ..pass(size) };
                    search.run(ranks, &pass, &mut found, seed).unwrap();
                    let own = costs.order.restored(&found);
                    share.whole(ranks, own.len(), |i| u8::from(own[i]))
                })
            });
            all.swap_remove(0)
        };
        let (pairs, found) = (largest(triples.iter().copied()), history(1));
        assert_eq!(found, history(3));
        let mut last =
            netsim(&pairs, preference, &start.iter().map(|&is| is.into()).collect::<Vec<_>>());
        for is_exemplar in found {
            let next = netsim(&pairs, preference, &is_exemplar);
            assert!(next >= last - 1e-6 * last.abs(), "{seed}: from {last} to {next}");
            (gains, last) = (gains + usize::from(next > last), next);
        }
    }
    assert!(gains > 30, "{gains}");
}

#[test]
fn counts_and_distinct_exemplars_hold_across_the_parts() {
    for seed in 0..30 {
        let (points, triples) = rough(&mut Random::seed_from_u64(seed));
        let pairs = largest(triples.iter().flat_map(|&(i, k, s)| [(i, k, s), (k, i, s)]));
        let count = points - seed as usize % 3 * points / 4;
        let all = on_threads(2 + seed as usize % 4, 1, |ranks| {
            let graph =
                part(ranks, points, &triples).mirrored_on(ranks, Placement::Compact).unwrap();
            let (share, preferences) = (graph.share(), vec![-1e9; graph.points()]);
            let costs = Costs::new(ranks, &graph, &preferences, GraphTuning::default()).unwrap();
            let opening_costs = &costs.opening_costs(ranks, &preferences);
            let search =
                |goal| Search { costs: &costs, opening_costs, goal, other: None, candidates: None };
            let whole = |goal| Whole::new(ranks, search(goal), pass(30)).unwrap();
            let none = costs.order.renumbered(&vec![false; graph.points()]);
            let mut distinct = whole(Goal::AnyCount).independent(ranks, &costs, &none).unwrap();
            let moves = Pass { distinct_moves: Some(5), ..pass(30) };
            search(Goal::AnyCount).run(ranks, &moves, &mut distinct, seed).unwrap();
            let count = count.max(costs.count(ranks, &distinct));
            let mut counted =
                whole(Goal::SameCount).recounted(ranks, distinct.clone(), count).unwrap();
            search(Goal::SameCount).run(ranks, &pass(40), &mut counted, seed).unwrap();
            let counted = whole(Goal::SameCount).recounted(ranks, counted, count).unwrap();
            [distinct, counted].map(|found| -> BTreeSet<_> {
                let own = costs.order.restored(&found);
                let flags = share.whole(ranks, own.len(), |i| u8::from(own[i]));
                (0..points as u32).filter(|&i| flags[i as usize] != 0).collect()
            })
        });
        let [distinct, counted] = &all[0];
        assert_eq!(counted.len(), count.max(distinct.len()), "{seed}");
        assert!(
            pairs.keys().all(|(i, k)| i == k || !distinct.contains(i) || !distinct.contains(k))
        );
        for exemplars in [distinct, counted] {
            let served = pairs.keys().filter(|(_, k)| exemplars.contains(k)).map(|&(i, _)| i);
            let served: BTreeSet<_> = served.chain(exemplars.iter().copied()).collect();
            assert_eq!(served.len(), points, "{seed}");
        }
    }
}

#[test]
fn the_bound_of_given_prices_is_the_formula() {
    for seed in 0..20 {
        let mut random = Random::seed_from_u64(seed);
        let (points, triples) = rough(&mut random);
        let prices: Vec<_> = (0..points).map(|_| f64::from(random.random_range(-3..0))).collect();
        let mut margins: Vec<_> = prices.iter().map(|price| -4.0 - price).collect();
        for ((i, k), value) in
            largest(triples.iter().copied()).into_iter().filter(|((i, k), _)| i != k)
        {
            margins[k as usize] += (value - prices[i as usize]).max(0.0);
        }
        margins.sort_by(|a, b| b.total_cmp(a));
        for count in [None, Some(1), Some(points.div_ceil(2)), Some(points)] {
            let taken = count.unwrap_or(margins.partition_point(|&margin| margin > 0.0));
            let expected = prices.iter().chain(&margins[..taken]).sum::<f64>();
            on_threads(1 + seed as usize % 4, 1, |ranks| {
                let graph = part(ranks, points, &triples);
                let prices = graph.share().picked(prices.clone());
                let bound = upper_bound(ranks, &graph, &vec![-4.0; graph.points()], &prices, count);
                assert!((bound - expected).abs() < 1e-7, "{seed}: {bound} for {expected}");
            });
        }
    }
}

/// Each of these passes would take years, and only the first process, which has the one tile, is asked to stop.
#[test]
fn a_cancelled_pass_ends_in_every_process_and_changes_nothing() {
    const ENDLESS: usize = 1 << 40;
    let triples: Vec<_> = (0..400).map(|i| (i, (i + 1) % 400, -1.0 - f64::from(i % 3))).collect();
    let perturbed = |perturbation| {
        let rounds =
            Rounds { perturbations: vec![(perturbation, ENDLESS as f64)], ..pass(0).rounds };
        Pass { rounds, ..pass(400) }
    };
    let passes = [
        perturbed(Weighting),
        perturbed(Rounding),
        perturbed(Annealing { heat: 1.0 }),
        Pass { distinct_moves: Some(ENDLESS), ..pass(400) },
    ];
    for (pass, size) in passes.iter().flat_map(|pass| [(pass, 1), (pass, 3)]) {
        on_threads(size, 1, |ranks| {
            let ranks = &ranks.with_cancel(Cancel::default());
            let graph = part(ranks, 400, &triples);
            let preferences = vec![-50.0; graph.points()];
            let costs = Costs::new(ranks, &graph, &preferences, GraphTuning::default()).unwrap();
            let opening_costs = &costs.opening_costs(ranks, &preferences);
            let search = Search {
                costs: &costs,
                opening_costs,
                goal: Goal::AnyCount,
                other: None,
                candidates: None,
            };
            let start = graph.share().picked((0..400).map(|i| i % 2 == 0).collect());
            let mut found = costs.order.renumbered(&start);
            let (cancel, is_asked) = (ranks.cancel().clone(), ranks.is_first());
            std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(30));
                is_asked.then(|| cancel.request())
            });
            assert_eq!(search.run(ranks, pass, &mut found, 0), Err(Error::Cancelled));
            assert_eq!(costs.order.restored(&found), start);
        });
    }
}

#[test]
fn a_ghost_opens_at_its_own_cost() {
    let (points, mut random) = (900, Random::seed_from_u64(0));
    let mut triples = Vec::new();
    for (i, step) in (0..points).flat_map(|i| (0..10).map(move |step| (i, step))) {
        let k = (i + 1 + 80 * step + random.random_range(0..80)) % points;
        triples.push((i, k, -f64::from(1 + step)));
    }
    let depths = on_threads(6, 1, |ranks| {
        let graph = part(ranks, points as usize, &triples);
        let preferences = vec![-91.0; graph.points()];
        let costs = Costs::new(ranks, &graph, &preferences, GraphTuning::default()).unwrap();
        let exact = costs.exact_opening_costs(ranks, &preferences);
        [costs.opening_costs(ranks, &preferences), exact].map(|own| costs.shape(ranks, &own).depth)
    });
    // Each row's worst edge lies 9 below its best, and its preference 90.
    assert!(depths.as_flattened().iter().all(|depth| (depth - 10.0).abs() < 1e-5), "{depths:?}");
}
