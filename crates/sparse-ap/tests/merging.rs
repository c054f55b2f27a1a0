//! Groups and the tree of merges, on graphs whose right answer is known by construction.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use sparse_ap::{Cancel, Clustering, GroupCount, Grouping, Merger, Similarities};

type Triples = Vec<(u32, u32, f64)>;

/// Round blobs of these sizes and radii along a line, each as a 10-NN graph. Also each point's blob.
fn blobs(shapes: &[(usize, f64)], seed: u64) -> (Triples, Vec<u32>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mut places, mut truth) = (Vec::new(), Vec::new());
    for (blob, &(size, radius)) in (0..).zip(shapes) {
        for _ in 0..size {
            let mut normal = || (0..4).map(|_| rng.random::<f64>() - 0.5).sum::<f64>() * radius;
            places.push([100.0 * f64::from(blob) + normal(), normal(), normal(), normal()]);
            truth.push(blob);
        }
    }
    let mut triples = Vec::new();
    for (i, own) in (0..).zip(&places) {
        let similarity = |other: &[f64; 4]| (0..4).map(|d| -(own[d] - other[d]).powi(2)).sum();
        let mut row: Triples = (0..).zip(&places).map(|(k, x)| (i, k, similarity(x))).collect();
        row.select_nth_unstable_by(11, |a, b| b.2.total_cmp(&a.2));
        triples.extend(&row[..11]);
    }
    (triples, truth)
}

/// The same, with two long edges from each blob to the next.
fn linked_blobs(shapes: &[(usize, f64)], seed: u64) -> (Triples, Vec<u32>) {
    let (mut triples, truth) = blobs(shapes, seed);
    let starts = (1..truth.len() as u32).filter(|&i| truth[i as usize] != truth[i as usize - 1]);
    triples.extend(starts.flat_map(|i| [(i - 1, i, -9.0), (i + 1, i - 2, -9.0)]));
    (triples, truth)
}

/// Each point joins the first exemplar among its better neighbours, or becomes one.
fn stars(graph: &Similarities) -> Clustering {
    let mut exemplars = Vec::new();
    for i in 0..graph.points() as u32 {
        let (columns, values) = graph.row(i as usize);
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let mut better = columns.iter().zip(values).filter(|&(_, &s)| s >= mean).map(|(&k, _)| k);
        exemplars.push(better.find(|&k| exemplars.get(k as usize) == Some(&k)).unwrap_or(i));
    }
    Clustering::new(graph, &vec![0.0; graph.points()], exemplars).unwrap()
}

fn groups(points: usize, triples: &Triples, count: &str) -> Grouping {
    let graph = Similarities::from_triples(points, triples.iter().copied()).unwrap();
    Merger::new(&graph).unwrap().groups(count.parse().unwrap(), &Cancel::default()).unwrap()
}

fn is_same_partition(a: &[u32], b: &[u32]) -> bool {
    let pairs = a.iter().zip(b).collect::<BTreeSet<_>>().len();
    [a, b].iter().all(|labels| labels.iter().collect::<BTreeSet<_>>().len() == pairs)
}

#[test]
fn uneven_blobs_are_found_with_and_without_their_number() {
    for seed in 0..4 {
        let (triples, truth) = linked_blobs(&[(500, 1.0), (60, 1.0), (200, 3.0), (90, 0.5)], seed);
        for count in ["4", "auto"] {
            let found = groups(truth.len(), &triples, count);
            assert_eq!(found.sizes(), [500, 200, 90, 60], "{seed} {count}");
            assert!(is_same_partition(found.labels(), &truth), "{seed} {count}");
        }
    }
}

#[test]
fn outliers_and_fragments_take_no_place() {
    let (mut triples, truth) = linked_blobs(&[(300, 1.0); 3], 7);
    // A clique that hangs on one edge, a pair on its own, and a point without any edge.
    triples.extend((0..100).map(|pair| (900 + pair / 10, 900 + pair % 10, -0.01)));
    triples.extend([(900, 0, -50.0), (910, 911, -0.1)]);
    let found = groups(913, &triples, "3");
    assert!(is_same_partition(&found.labels()[..900], &truth));
    assert_eq!((found.sizes(), found.fragments()), (&[310, 300, 300, 2, 1][..], 2));
}

#[test]
fn no_component_is_cut_where_most_points_lie_in_small_ones() {
    let (mut triples, _) = blobs(&[(100, 1.0)], 0);
    triples.extend((50..1000).map(|pair| (2 * pair, 2 * pair + 1, -1.0)));
    let found = groups(2000, &triples, "2");
    assert_eq!((found.sizes().len(), found.sizes()[0], found.fragments()), (951, 100, 0));
}

#[test]
fn neither_scale_nor_shift_nor_threads_change_the_groups() {
    let (triples, truth) = blobs(&[(2500, 90.0), (1500, 60.0)], 1);
    let moved = triples.iter().map(|&(i, k, s)| (i, k, 1e-9 * s + 3e-4)).collect();
    for count in ["7", "auto"] {
        let on = |threads, triples| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| groups(truth.len(), triples, count))
        };
        assert_eq!(on(1, &triples).labels(), on(3, &moved).labels());
        assert_eq!(on(1, &triples), on(3, &triples));
    }
}

#[test]
fn all_pairs_join_the_nearest_components() {
    let (triples, truth) = blobs(&[(400, 1.0), (12, 1.0), (400, 1.0), (400, 1.0)], 2);
    let graph = Similarities::from_triples(truth.len(), triples).unwrap();
    let place = |point: u32| [0.0f64, 50.0, 10.0, 25.0][truth[point as usize] as usize];
    let similarity = |i, k| -(place(i) - place(k)).abs();
    let merger = Merger::new(&graph).unwrap().with_all_pairs(&similarity);
    for (count, joined) in [("3", [0, 3, 2, 3]), ("2", [0, 3, 0, 3])] {
        let found = merger.groups(count.parse().unwrap(), &Cancel::default()).unwrap();
        let expected: Vec<_> = truth.iter().map(|&blob| joined[blob as usize]).collect();
        assert!(is_same_partition(found.labels(), &expected), "{count}");
    }
}

/// A sparse network of so many communities of `size` points. Each grows by preferential attachment, and
/// one link in twenty leads to any earlier point.
fn communities(count: u32, size: u32, seed: u64) -> (Triples, Vec<u32>) {
    let (mut rng, mut triples) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    let mut ends: Vec<_> = (0..count).map(|first| vec![first]).collect();
    for i in count..count * size {
        let own = &mut ends[(i % count) as usize];
        for _ in 0..3 {
            let mut k = own[rng.random_range(0..own.len())];
            own.push(k);
            if rng.random_bool(0.05) {
                k = rng.random_range(0..i);
            }
            triples.extend([(i, k, 1.0), (k, i, 1.0)]);
        }
        own.extend([i; 3]);
    }
    (triples, (0..count * size).map(|i| i % count).collect())
}

/// The share of the points that have the commonest of the `truth` in their group.
fn purity(found: &Grouping, truth: &[u32]) -> f64 {
    let mut counts = vec![vec![0; truth.len()]; found.sizes().len()];
    found.labels().iter().zip(truth).for_each(|(&g, &t)| counts[g as usize][t as usize] += 1);
    counts.iter().flat_map(|counts| counts.iter().max()).sum::<u32>() as f64 / truth.len() as f64
}

#[test]
fn a_sparse_network_with_hubs_is_not_cut_into_crumbs() {
    for seed in 0..4 {
        let (triples, truth) = communities(5, 300, seed);
        for count in ["5", "auto"] {
            let found = groups(truth.len(), &triples, count);
            assert_eq!(found.sizes().len(), 5, "{seed} {count}");
            assert!(purity(&found, &truth) > 0.97, "{seed} {count}");
        }
    }
}

/// An undirected network in which two points have an edge by a chance, and with a weight, that
/// depend on whether the `truth` has them together.
fn planted(truth: &[u32], edge: impl Fn(bool) -> (f64, f64), seed: u64) -> Triples {
    let (mut rng, mut triples) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    for (i, k) in (0..truth.len() as u32).flat_map(|i| (0..i).map(move |k| (i, k))) {
        let (chance, weight) = edge(truth[i as usize] == truth[k as usize]);
        if rng.random_bool(chance) {
            let weight = weight * rng.random_range(0.99..1.0);
            triples.extend([(i, k, weight), (k, i, weight)]);
        }
    }
    triples
}

#[test]
fn planted_groups_show_in_the_edges_or_in_their_weights() {
    let truth: Vec<_> = (0..800).map(|i| i % 8).collect();
    // Most edges leave their group; few do; and only the weights tell.
    let kinds = [[(0.3, 1.0), (0.08, 1.0)], [(0.12, 1.0), (0.008, 1.0)], [(0.1, 20.0), (0.1, 1.0)]];
    for (seed, [inner, outer]) in (0..).zip(kinds) {
        let triples = planted(&truth, |is_inner| if is_inner { inner } else { outer }, seed);
        for count in ["8", "auto"] {
            let found = groups(truth.len(), &triples, count);
            assert_eq!(found.sizes().len(), 8, "{seed} {count}");
            assert!(purity(&found, &truth) > 0.95, "{seed} {count}");
        }
    }
}

#[test]
fn a_small_far_blob_takes_a_place_that_would_otherwise_split_a_large_one() {
    let (triples, truth) = blobs(&[(600, 1.0), (600, 1.0), (15, 1.0)], 4);
    let graph = Similarities::from_triples(truth.len(), triples).unwrap();
    let similarity = |i: u32, k: u32| -f64::from(truth[i as usize].abs_diff(truth[k as usize]));
    let merger = Merger::new(&graph).unwrap().with_all_pairs(&similarity);
    for (count, sizes) in [("3", &[600, 600, 15][..]), ("2", &[615, 600])] {
        let found = merger.groups(count.parse().unwrap(), &Cancel::default()).unwrap();
        assert_eq!(found.sizes(), sizes);
    }
}

#[test]
fn a_ring_of_cliques_keeps_them_apart_where_modularity_would_join_them() {
    let clique = |first: u32| (0..64).map(move |pair| (first + pair / 8, first + pair % 8, 1.0));
    let mut triples: Triples = (0..200).flat_map(|ring| clique(8 * ring)).collect();
    triples.extend((0..200).map(|ring| (8 * ring, (8 * ring + 9) % 1600, 1.0)));
    assert_eq!(groups(1600, &triples, "auto").sizes(), [8; 200]);
}

#[test]
fn a_graph_of_all_pairs_within_a_radius_keeps_its_blobs() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut normal = || (0..4).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
    let truth: Vec<_> = (0..900).map(|i| u32::from(i >= 600)).collect();
    let places: Vec<_> =
        truth.iter().map(|&blob| [9.0 * f64::from(blob) + normal(), normal()]).collect();
    let is_near = |&(i, k, _): &(u32, u32, f64)| {
        let [a, b] = [i, k].map(|point| places[point as usize]);
        (a[0] - b[0]).hypot(a[1] - b[1]) < 0.45
    };
    let triples =
        (0..900 * 900).map(|pair| (pair / 900, pair % 900, 1.0)).filter(is_near).collect();
    let found = groups(900, &triples, "auto");
    assert!(found.sizes()[0] > 590 && found.sizes()[1] > 290, "{:?}", found.sizes());
}

#[test]
fn many_groups_of_one_cloud_are_no_crumbs() {
    let (triples, truth) = blobs(&[(3000, 1.0)], 3);
    for count in [10, 40, 150] {
        let found = groups(truth.len(), &triples, &count.to_string());
        let small = found.sizes().iter().filter(|&&size| 5 * size * count < 3000).count();
        assert!(found.sizes().len() == count && 10 * small <= count, "{:?}", found.sizes());
        assert!(found.sizes()[0] * count < 5 * 3000, "{:?}", found.sizes());
    }
}

#[test]
fn every_group_of_a_sparse_network_is_connected() {
    for (seed, count) in (0..12).zip(["auto", "4", "30"].into_iter().cycle()) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Each point links to one or two earlier ones, and mostly to the first few.
        let mut link = |i: u32| (i, (f64::from(i) * rng.random::<f64>().powi(3)) as u32, 1.0);
        let triples: Triples = (1..3000).chain((1..3000).step_by(2)).map(&mut link).collect();
        let found = groups(3000, &triples, count);
        let inside = triples.iter().map(|&(i, k, _)| (i as usize, k as usize));
        let inside: Vec<_> =
            inside.filter(|&(i, k)| found.labels()[i] == found.labels()[k]).collect();
        let mut lowest: Vec<_> = (0..3000).collect();
        while inside.iter().any(|&(i, k)| lowest[i] != lowest[k]) {
            for &(i, k) in &inside {
                lowest[i] = lowest[i].min(lowest[k]);
                lowest[k] = lowest[i];
            }
        }
        assert!(is_same_partition(found.labels(), &lowest), "{seed} {count}");
        assert!(count == "auto" || found.sizes().len().to_string() == count);
    }
}

#[test]
fn a_higher_resolution_gives_more_groups() {
    let (triples, truth) = communities(12, 100, 0);
    let graph = Similarities::from_triples(truth.len(), triples).unwrap();
    let merger = |resolution| Merger::new(&graph).unwrap().with_resolution(resolution);
    let count = |resolution| {
        let found = merger(resolution).unwrap().groups(GroupCount::Auto, &Cancel::default());
        found.unwrap().sizes().len()
    };
    let counts = [1e-300, 1.0, 5.0, 20.0, f64::MAX].map(count);
    assert!(counts.is_sorted() && (13..1200).contains(&counts[3]), "{counts:?}");
    assert_eq!([counts[0], counts[1], counts[4]], [1, 12, 1200]);
    assert!([0.0, -1.0, f64::NAN, f64::INFINITY].iter().all(|&bad| merger(bad).is_err()));
}

fn random_graph(rng: &mut Xoshiro256PlusPlus) -> Similarities {
    let points = rng.random_range(1..120u32);
    let (edges, lowest) = (rng.random_range(0..4 * points), rng.random_range(0..3));
    let mut edge = |_| {
        let hubs = rng.random_range(1..=points);
        let value = [-1e300, 0.0, 1.0, rng.random::<f64>() * 1e-8][rng.random_range(lowest..4)];
        (rng.random_range(0..points), rng.random_range(0..hubs), value)
    };
    Similarities::from_triples(points as usize, (0..edges).map(&mut edge)).unwrap()
}

/// By the definition, over all pairs.
fn modularity(graph: &Similarities, labels: &[u32]) -> f64 {
    let points = || 0..labels.len() as u32;
    let pairs = || points().flat_map(|i| points().map(move |k| (i, k)));
    let given = |i, k| graph.get(i, k).filter(|_| i != k);
    let values: Vec<_> = pairs().filter_map(|(i, k)| given(i, k)).collect();
    let is_counted = values.iter().any(|&s| s < 0.0) || values.iter().all(|&s| s == 0.0);
    let weight = |i, k| given(i, k).map_or(0.0, |s| if is_counted { 1.0 } else { s });
    let degrees: Vec<f64> =
        points().map(|i| points().map(|k| weight(i, k) + weight(k, i)).sum()).collect();
    let total = degrees.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let inside = pairs().filter(|&(i, k)| labels[i as usize] == labels[k as usize]);
    let expected = |i: u32, k: u32| degrees[i as usize] * degrees[k as usize] / total;
    inside.map(|(i, k)| (2.0 * weight(i, k) - expected(i, k)) / total).sum()
}

#[test]
fn random_graphs_give_nested_levels_and_a_tree_that_holds_them() {
    for seed in 0..600 {
        let (mut rng, cancel) = (Xoshiro256PlusPlus::seed_from_u64(seed), &Cancel::default());
        let graph = random_graph(&mut rng);
        let (clustering, points) = (stars(&graph), graph.points());
        let all_pairs = |i: u32, k: u32| -f64::from(i.abs_diff(k));
        let (mut merger, has_all_pairs) = (Merger::new(&graph).unwrap(), seed % 3 == 0);
        if has_all_pairs {
            merger = merger.with_all_pairs(&all_pairs);
        }
        let count = |_| {
            let most = [4, 12, 140][rng.random_range(0..3)];
            NonZeroUsize::new(rng.random_range(0..most)).map_or(GroupCount::Auto, GroupCount::Given)
        };
        let counts: Vec<_> = (0..1 + seed % 4).map(count).collect();
        let levels = merger.levels(&counts, cancel).unwrap();
        let first = counts.iter().position(|&count| count == GroupCount::Auto).unwrap_or(0);
        assert_eq!(levels[first], merger.groups(counts[first], cancel).unwrap(), "{seed}");

        let tree = merger.hierarchy(&clustering, &levels, cancel).unwrap();
        assert_eq!(tree.links().len() + 1, clustering.exemplars().len());
        assert!(tree.links().is_sorted_by(|a, b| a.height < b.height), "{seed}");
        for (found, count) in levels.iter().zip(&counts) {
            let (labels, total) = (found.labels(), found.sizes().len());
            if let GroupCount::Given(wanted) = count {
                let fewest = if has_all_pairs { 1 } else { graph.components() };
                let expected = (wanted.get() + found.fragments()).clamp(fewest, points);
                let expected = if found.fragments() == fewest { fewest } else { expected };
                assert_eq!(total, expected, "{seed} {counts:?}");
            }
            for (group, &size) in (0..).zip(found.sizes()) {
                assert_eq!(labels.iter().filter(|&&label| label == group).count(), size);
            }
            for other in &levels {
                let pairs = labels.iter().zip(other.labels()).collect::<BTreeSet<_>>();
                assert_eq!(pairs.len(), total.max(other.sizes().len()), "{seed} {counts:?}");
            }
            assert!((found.modularity() - modularity(&graph, labels)).abs() < 1e-9, "{seed}");
            let led: Vec<_> = clustering.exemplars().iter().map(|&k| labels[k as usize]).collect();
            let cut = tree.cut(led.iter().collect::<BTreeSet<_>>().len());
            assert!(is_same_partition(&cut, &led), "{seed}");
        }
    }
}
