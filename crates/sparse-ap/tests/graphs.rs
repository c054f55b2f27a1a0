//! Building similarities, and what is read off them.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use sparse_ap::quantile::quantile;
use sparse_ap::sprs::TriMatI;
use sparse_ap::{Clustering, Error, Hierarchy, Preference, Similarities};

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
    for (len, scale, shift) in
        [(1, 1.0, 0.0), (2, 1.0, 0.0), (101, 1e-200, 0.0), (5001, 1.0, 1e9), (300_001, 1e200, 0.0)]
    {
        let mut values: Vec<_> =
            (0..len).map(|_| shift + scale * f64::from(rng.random_range(-9999..9999))).collect();
        let found = [0.0, 0.5, 1.0].map(|q| quantile(&&values[..], q).unwrap());
        values.sort_by(f64::total_cmp);
        assert_eq!(
            found,
            [values[0], (values[(len - 1) / 2] + values[len / 2]) / 2.0, values[len - 1]]
        );
    }
}

#[test]
fn the_automatic_preference_is_the_median_of_all_pairs() {
    for seed in 0..40 {
        let similarities =
            Similarities::from_triples(5, random_triples(seed, 5, 8 + 2 * seed as usize)).unwrap();
        let mut values: Vec<_> = similarities.triples().map(|triple| triple.2).collect();
        values.resize(20, values.iter().copied().fold(f64::INFINITY, f64::min));
        values.sort_by(f64::total_cmp);
        assert_eq!(
            Preference::Auto.resolve(&similarities).unwrap()[0],
            (values[9] + values[10]) / 2.0
        );
    }
    let forbidden =
        Similarities::from_triples(9, [(0, 1, -1.0), (1, 2, -4.0), (2, 3, -2.0), (3, 4, -1e300)])
            .unwrap();
    assert_eq!(Preference::Auto.resolve(&forbidden).unwrap()[0], -4.0);
}

#[test]
fn jaccard_indices_equal_those_of_sets() {
    let similarities = Similarities::from_triples(60, random_triples(3, 60, 400)).unwrap();
    let mut closed: Vec<_> = (0..60).map(|i| BTreeSet::from([i])).collect();
    for (i, k, _) in similarities.triples() {
        closed[i as usize].insert(k);
        closed[k as usize].insert(i);
    }
    let index = |a: &BTreeSet<u32>, b| a.intersection(b).count() as f64 / a.union(b).count() as f64;
    let expected: Vec<_> = similarities
        .triples()
        .map(|(i, k, _)| (i, k, index(&closed[i as usize], &closed[k as usize])))
        .collect();
    assert!(similarities.jaccard().unwrap().triples().eq(expected));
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
