//! Building similarities, and what is read off them.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap::quantile::quantile;
use sparse_ap::share::Ranks;
use sparse_ap::sprs::TriMatI;
use sparse_ap::{Clustering, Error, Hierarchy, NO_EXEMPLAR, Preference, Similarities};

fn random_triples(seed: u64, points: u32, count: usize) -> Vec<(u32, u32, f64)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let value = |draw: i32| if draw == -9 { f64::NEG_INFINITY } else { draw.into() };
    (0..count)
        .map(|_| {
            (
                rng.random_range(0..points),
                rng.random_range(0..points),
                value(rng.random_range(-9..5)),
            )
        })
        .collect()
}

#[test]
fn a_repeated_pair_counts_with_its_largest_value() {
    for (seed, points, count) in [(0, 1, 3), (1, 6, 60), (2, 300, 200_000)] {
        let triples = random_triples(seed, points, count);
        let mut expected = BTreeMap::new();
        for &(i, k, s) in triples.iter().filter(|&&(i, k, s)| i != k && s.is_finite()) {
            expected.entry((i, k)).and_modify(|best: &mut f64| *best = best.max(s)).or_insert(s);
        }
        let similarities = Similarities::from_triples(points as usize, triples).unwrap();
        assert!(similarities.triples().eq(expected.iter().map(|(&(i, k), &s)| (i, k, s))));
        for (i, k) in (0..=points).flat_map(|i| (0..=points).map(move |k| (i, k))) {
            assert_eq!(similarities.get(i, k), expected.get(&(i, k)).copied());
        }
    }
}

#[test]
fn rows_may_come_in_any_order_and_have_any_length() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for (longest, is_sorted) in [(3, true), (40, true), (40, false), (300, false)] {
        let (points, mut triples) = (9000, Vec::new());
        for _ in 0..150_000 / longest {
            let (i, len) = (rng.random_range(0..points), rng.random_range(0..longest));
            let mut row: Vec<_> = (0..len).map(|_| rng.random_range(0..points)).collect();
            row[..rng.random_range(0..2) * len].sort_unstable();
            triples.extend(row.into_iter().map(|k| (i, k, rng.random::<f64>())));
        }
        triples.sort_by_key(|triple| is_sorted.then_some(triple.0));
        let mut expected = BTreeMap::new();
        for (rank, &(i, k, s)) in triples.iter().enumerate() {
            let best = expected.entry((i, k)).or_insert((s, rank));
            *best = if s > best.0 { (s, rank) } else { *best };
        }
        let (own, others): (Vec<_>, Vec<_>) = expected.into_iter().partition(|((i, k), _)| i == k);
        let found = Similarities::from_triples(points as usize, triples).unwrap();
        assert!(found.triples().eq(others.iter().map(|&((i, k), (s, _))| (i, k, s))));
        assert!(found.input_ranks().unwrap().iter().eq(others.iter().map(|(_, (_, rank))| rank)));
        assert!(found.diagonal().iter().copied().eq(own.iter().map(|&((i, _), (s, _))| (i, s))));
    }
}

#[test]
fn every_constructor_gives_the_same_graph() {
    let triples = [(0, 1, -1.0), (1, 0, 0.0), (2, 0, 3.0)];
    let mut matrix = TriMatI::new((3, 3));
    triples.iter().for_each(|&(i, k, s)| matrix.add_triplet(i as usize, k as usize, s));
    let none = f64::NEG_INFINITY;
    let dense =
        Similarities::from_dense(3, vec![none, -1.0, none, 0.0, none, none, 3.0, none, none]);
    for built in
        [dense, Similarities::from_sprs(matrix.to_csr()), Similarities::from_sprs(matrix.to_csc())]
    {
        assert!(built.unwrap().triples().eq(triples));
    }
}

#[test]
fn bad_input_is_refused_with_its_value() {
    let build = |triple| Similarities::from_triples(2, [triple]).unwrap_err();
    assert_eq!(build((0, 2, 1.0)), Error::PointOutOfRange { point: 2, points: 2 });
    assert_eq!(
        build((0, 1, f64::INFINITY)),
        Error::BadSimilarity { row: 0, column: 1, value: f64::INFINITY }
    );
    assert!(matches!(build((1, 0, f64::NAN)), Error::BadSimilarity { row: 1, column: 0, .. }));
}

#[test]
fn quantiles_equal_those_of_sorted_values() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let kinds = [
        (1, 1.0, 0.0, 9999),
        (2, 1.0, 0.0, 9999),
        (101, 1e-200, 0.0, 9999),
        (5001, 1.0, 1e9, 9999),
        (100_001, 1e200, 0.0, 999_999),
        (20_000, 1.0, 0.0, 1),
        (20_000, 1.0, 0.0, 30),
    ];
    for (len, scale, shift, most) in kinds {
        let values: Vec<_> =
            (0..len).map(|_| shift + scale * f64::from(rng.random_range(-most..most))).collect();
        let mut sorted = values.clone();
        sorted.sort_by(f64::total_cmp);
        let found = [0.0, 0.5, 1.0].map(|q| quantile(&values, q).unwrap());
        assert_eq!(
            found,
            [sorted[0], (sorted[(len - 1) / 2] + sorted[len / 2]) / 2.0, sorted[len - 1]]
        );
        // The last of a run of ties has another value after it.
        let run_ends = (0..len)
            .step_by(len / 20 + 1)
            .map(|rank| sorted.partition_point(|&value| value <= sorted[rank]) - 1);
        for rank in run_ends.chain([0, len / 3]) {
            let pair = Ranks::default().pair_at(&values, rank);
            assert_eq!(pair, (sorted[rank], sorted[(rank + 1).min(len - 1)]), "{rank} of {len}");
        }
    }
}

fn auto(points: usize, triples: impl IntoIterator<Item = (u32, u32, f64)>) -> f64 {
    Preference::Auto.resolve(&Similarities::from_triples(points, triples).unwrap()).unwrap()[0]
}

#[test]
fn the_automatic_preference_is_the_median_of_all_pairs() {
    for seed in 0..40 {
        let triples = random_triples(seed, 5, 8 + 2 * seed as usize);
        let similarities = Similarities::from_triples(5, triples.clone()).unwrap();
        let mut values: Vec<_> = similarities.triples().map(|triple| triple.2).collect();
        values.sort_by(f64::total_cmp);
        let [below, low, above, high] = [0.025, 0.05, 0.2, 0.9].map(|q| {
            let place = q * (values.len() - 1) as f64;
            values[place as usize] * (1.0 - place.fract())
                + values[place.ceil() as usize] * place.fract()
        });
        let unknown = vec![
            low - 4.0 * f64::min(above - low, 2.0 * (low - below))
                - 0.3 * (high - low);
            20 - values.len()
        ];
        let all = [unknown, values].concat();
        assert!((auto(5, triples) - (all[9] + all[10]) / 2.0).abs() < 1e-12, "seed {seed}");
    }
}

#[test]
fn the_automatic_preference_follows_scale_and_shift_but_no_outlier() {
    for (seed, points) in [(0, 200), (1, 500), (2, 3000)] {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let edges = (0..points * 10)
            .map(|j| (j / 10, (j / 10 + 1 + j % 10) % points, rng.random::<f64>().ln()));
        let (triples, size): (Vec<_>, _) = (edges.collect(), points as usize + 1);
        let plain = auto(size, triples.clone());
        for (scale, shift) in [(100.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e6), (1e-3, -7.0)]
        {
            let moved = auto(size, triples.iter().map(|&(i, k, s)| (i, k, s * scale + shift)));
            assert!(((moved - shift) / scale / plain - 1.0).abs() < 1e-6, "{scale}, {shift}");
        }
        for far in [-1e2, -1e3, -1e9, -1e300, 1e3, 1e300] {
            let few_edges = (0..3).map(|i| (i, 100 + i, far)).collect::<Vec<_>>();
            let one_point = (0..10).flat_map(|k| [(points, k, far), (k, points, far)]).collect();
            for extra in [few_edges, one_point] {
                assert!(
                    (auto(size, [triples.clone(), extra].concat()) / plain - 1.0).abs() < 0.005,
                    "{far}"
                );
            }
        }
    }
}

#[test]
fn only_a_huge_marker_means_forbidden() {
    let matrix = |inside: fn(u32) -> f64, outside: f64| {
        (0..144).map(move |pair| {
            (pair / 12, pair % 12, if pair / 36 == pair % 12 / 3 { inside(pair) } else { outside })
        })
    };
    let allowed = matrix(|pair| -f64::from(pair % 7), 1.0).filter(|edge| edge.2 <= 0.0);
    assert!(
        (auto(12, matrix(|pair| -f64::from(pair % 7), -1e300)) - auto(12, allowed)).abs() < 1e-12
    );
    assert_eq!(auto(12, matrix(|pair| -1.0 - 1e-12 * f64::from(pair), -5.0)), -5.0);
}

#[test]
fn jaccard_indices_equal_those_of_sets() {
    let directed = Similarities::from_triples(600, random_triples(3, 600, 9000)).unwrap();
    let undirected = directed.clone().mirrored().unwrap();
    let lacking = |place: usize| {
        let others = undirected.triples().enumerate().filter(|edge| edge.0 != place);
        Similarities::from_triples(600, others.map(|edge| edge.1)).unwrap()
    };
    for similarities in
        (0..5).map(|step| lacking(3000 * step)).chain([directed, undirected.clone()])
    {
        let mut closed: Vec<_> = (0..600).map(|i| BTreeSet::from([i])).collect();
        for (i, k, _) in similarities.triples() {
            closed[i as usize].insert(k);
            closed[k as usize].insert(i);
        }
        let index =
            |a: &BTreeSet<u32>, b| a.intersection(b).count() as f64 / a.union(b).count() as f64;
        let expected: Vec<_> = similarities
            .triples()
            .map(|(i, k, _)| (i, k, index(&closed[i as usize], &closed[k as usize])))
            .collect();
        assert!(similarities.jaccard().unwrap().triples().eq(expected));
    }
}

#[test]
fn one_odd_edge_keeps_a_graph_from_passing_as_symmetric() {
    let pairs =
        random_triples(4, 200, 3000).into_iter().flat_map(|(i, k, s)| [(i, k, s), (k, i, s)]);
    let symmetric = Similarities::from_triples(200, pairs).unwrap();
    assert!(!symmetric.has_unequal_pair());
    assert!(symmetric.clone().mirrored().unwrap().triples().eq(symmetric.triples()));
    for place in (0..symmetric.edges()).step_by(97) {
        for (change, is_unequal) in [(1.0, true), (1e-9, false), (f64::INFINITY, false)] {
            let mut triples: Vec<_> = symmetric.triples().collect();
            let is_zero = triples[place].2 == 0.0;
            triples[place].2 -= change;
            let odd = Similarities::from_triples(200, triples).unwrap();
            assert_eq!(odd.has_unequal_pair(), is_unequal || is_zero && change < 1.0);
            assert!(odd.mirrored().unwrap().triples().eq(symmetric.triples()));
        }
    }
}

#[test]
fn edges_among_very_many_points_reach_their_rows() {
    let points = 140_000;
    for edges in [5, 32, 33, 300_000] {
        let triple =
            |j: u32| (j.wrapping_mul(0x9e37_79b1) % 70_000, 70_000 + j % 69_997, f64::from(j));
        let mut expected: Vec<_> = (0..edges).map(triple).collect();
        let similarities = Similarities::from_triples(points, expected.clone()).unwrap();
        expected.sort_by_key(|&(i, k, value)| (i, k, -value as i64));
        expected.dedup_by_key(|&mut (i, k, _)| (i, k));
        assert!(similarities.triples().eq(expected));
    }
}

#[test]
fn merging_follows_the_edges_and_keeps_components_apart() {
    let cliques = [0, 4]
        .into_iter()
        .flat_map(|base| (0..16).map(move |pair| (base + pair / 4, base + pair % 4, 1.0)));
    let similarities =
        Similarities::from_triples(10, cliques.chain([(3, 4, 1.0), (8, 9, 1.0)])).unwrap();
    let alone = Clustering::new(&similarities, &[0.0; 10], (0..10).collect()).unwrap();
    let hierarchy = Hierarchy::new(&similarities, &alone).unwrap();
    assert_eq!(hierarchy.cut(3), [0, 0, 0, 0, 1, 1, 1, 1, 2, 2]);
    assert_eq!(hierarchy.cut(1), [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
    assert!(hierarchy.links().is_sorted_by(|a, b| a.height < b.height));
    assert_eq!((hierarchy.links().len(), hierarchy.links()[8].leaves), (9, 10));
}

#[test]
fn a_hierarchy_of_unassigned_points_is_refused() {
    let graph = Similarities::from_triples(3, [(0, 1, 1.0), (1, 2, 1.0)]).unwrap();
    let partial = Clustering::partial(vec![1, 1, NO_EXEMPLAR], vec![0.0; 3], 0).unwrap();
    assert!(matches!(Hierarchy::new(&graph, &partial), Err(Error::PointOutOfRange { .. })));
}

#[test]
fn a_full_matrix_equals_its_triples() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for points in [1, 2, 3, 70] {
        let mut values: Vec<f64> = (0..points * points).map(|_| rng.random()).collect();
        values[0] = f64::NEG_INFINITY;
        let triples = (0..).zip(&values).map(|(at, &s)| (at / points, at % points, s));
        let expected = Similarities::from_triples(points as usize, triples).unwrap();
        assert_eq!(Similarities::from_dense(points as usize, values.clone()).unwrap(), expected);
        values[0] = f64::NAN;
        assert!(Similarities::from_dense(points as usize, values).is_err());
    }
}

#[test]
fn backtracking_finds_distinct_exemplars_exactly_where_some_exist() {
    use sparse_ap::backtrack::{Mending, mend_distinct};
    use sparse_ap::noise::mixed;
    let mut impossible = 0;
    for seed in 0..600 {
        let (points, end) = (11, |draw: u64| (mixed(seed, draw) % 11) as u32);
        let edges = (0..8 + seed % 20).map(|edge| (end(2 * edge), end(2 * edge + 1), 0.0));
        let graph = Similarities::from_triples(points, edges).unwrap();
        let is_valid = |is_exemplar: &[bool]| {
            let joins = |i: usize| graph.row(i).0.iter().any(|&k| is_exemplar[k as usize]);
            (0..points).all(|i| is_exemplar[i] != joins(i))
        };
        let flags = |set: u32| (0..points).map(|k| set >> k & 1 == 1).collect::<Vec<_>>();
        match mend_distinct(
            &graph,
            flags(1 << end(99)),
            flags(0),
            1 << 30,
            seed,
            &Default::default(),
        )
        .unwrap()
        {
            Mending::Found(found) => assert!(is_valid(&found), "seed {seed}"),
            ending => {
                assert_eq!(ending, Mending::Impossible);
                assert!(!(0..1 << points).any(|set| is_valid(&flags(set))), "seed {seed}");
                impossible += 1;
            }
        }
    }
    assert!((10..300).contains(&impossible), "{impossible}");
}
