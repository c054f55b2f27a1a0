//! Groups and the tree of merges, on graphs whose right answer is known by construction.

use std::collections::BTreeSet;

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
    let (clustering, count) = (stars(&graph), count.parse().unwrap());
    Merger::new(&graph, &clustering).unwrap().groups(count, &Cancel::default()).unwrap()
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
fn neither_scale_nor_shift_nor_threads_change_the_groups() {
    let (triples, truth) = blobs(&[(2500, 90.0), (1500, 60.0)], 1);
    let moved = triples.iter().map(|&(i, k, s)| (i, k, 1e-9 * s + 3e-4)).collect();
    for count in ["7", "auto"] {
        let on = |threads, triples| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| groups(truth.len(), triples, count))
        };
        assert_eq!(on(1, &triples), on(3, &moved));
    }
}

#[test]
fn all_pairs_join_the_nearest_components() {
    let (triples, truth) = blobs(&[(400, 1.0), (12, 1.0), (400, 1.0), (400, 1.0)], 2);
    let graph = Similarities::from_triples(truth.len(), triples).unwrap();
    let place = |point: u32| [0.0f64, 50.0, 10.0, 25.0][truth[point as usize] as usize];
    let (similarity, clustering) = (|i, k| -(place(i) - place(k)).abs(), stars(&graph));
    let merger = Merger::new(&graph, &clustering).unwrap().with_all_pairs(&similarity);
    for (count, joined) in [("3", [0, 3, 2, 3]), ("2", [0, 3, 0, 3])] {
        let found = merger.groups(count.parse().unwrap(), &Cancel::default()).unwrap();
        let expected: Vec<_> = truth.iter().map(|&blob| joined[blob as usize]).collect();
        assert!(is_same_partition(found.labels(), &expected), "{count}");
    }
}

#[test]
fn random_graphs_give_the_wanted_groups_and_a_tree_that_holds_them() {
    for seed in 0..300 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let points = rng.random_range(1..60u32);
        let edges = rng.random_range(0..4 * points);
        let mut edge = |_| {
            let hubs = rng.random_range(1..=points);
            let value = [0.0, -1e300, 1.0, rng.random::<f64>() * 1e-8][rng.random_range(0..4)];
            (rng.random_range(0..points), rng.random_range(0..hubs), value)
        };
        let graph = Similarities::from_triples(points as usize, (0..edges).map(&mut edge)).unwrap();
        let clustering = stars(&graph);
        let (merger, exemplars) =
            (Merger::new(&graph, &clustering).unwrap(), clustering.exemplars());
        let wanted = 1 + seed as usize % 9;
        for count in [GroupCount::Auto, GroupCount::Given(wanted.try_into().unwrap())] {
            let found = merger.groups(count, &Cancel::default()).unwrap();
            let (labels, total) = (found.labels(), found.sizes().len());
            if count != GroupCount::Auto {
                let expected = (wanted + found.fragments()).min(exemplars.len());
                assert_eq!(total, expected.max(graph.components()), "{seed}");
            }
            for (group, &size) in (0..).zip(found.sizes()) {
                assert_eq!(labels.iter().filter(|&&label| label == group).count(), size);
            }
            let tree = merger.hierarchy(Some(&found), &Cancel::default()).unwrap();
            assert_eq!(tree.links().len() + 1, exemplars.len());
            assert!(tree.links().is_sorted_by(|a, b| a.height < b.height), "{seed}");
            let led: Vec<_> = exemplars.iter().map(|&k| labels[k as usize]).collect();
            let cut = tree.cut(led.iter().collect::<BTreeSet<_>>().len());
            assert!(is_same_partition(&cut, &led), "{seed}");
        }
    }
}
