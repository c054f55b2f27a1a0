//! More effort never ends worse, and no result depends on how much else the graph holds.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use sparse_ap_driver::{
    Options, Outcome, Problem, Similarities, Subject, Tuning, Within, cluster, solve,
};

use crate::common::{Rng, knn, on_threads, verified};

/// With this, a few hundred points are renumbered, tiled or batched, and get as little work as a large graph.
fn shrunk() -> Tuning {
    let mut tuning = Tuning::default();
    let (sizes, work) = (&mut tuning.graph.sizes, &mut tuning.graph.work);
    (sizes.ball, sizes.tile_points, sizes.tile_clusters) = (100, 70, 4);
    (sizes.shared_edges, sizes.part_edges) = (300, 700);
    (work.allowance, work.per_level, work.relaxation, work.bound_steps) = (0.0, 3.0, 5.0, 20);
    tuning
}

/// Near neighbours for an even seed, and random ones for an odd one.
fn graph(seed: u64, points: usize) -> Similarities {
    let mut rng = Rng::seed_from_u64(seed);
    let far = |(i, k, s)| {
        (i, if seed.is_multiple_of(2) { k } else { rng.random_range(0..points as u32) }, s)
    };
    let triples: Vec<_> = knn(seed, points, 5).into_iter().map(far).collect();
    Similarities::from_triples(points, triples).unwrap().mirrored().unwrap()
}

fn at_each_effort(
    graph: &Similarities,
    within: Option<&Within>,
    options: &Options,
) -> [Outcome; 3] {
    [1, 2, 3].map(|effort| {
        let options = Options { effort, tuning: shrunk(), ..options.clone() };
        let problem = Problem::new(Subject::Graph(graph), None, within, &options).unwrap();
        solve(&problem, &options, &mut ()).unwrap()
    })
}

#[test]
fn the_net_similarity_never_falls() {
    let rises = (0..24).into_par_iter().filter(|&seed| {
        let graph = graph(seed, 300);
        let options = Options {
            clusters: (seed % 3 == 0).then_some(75),
            certify: seed % 4 < 2,
            seed,
            ..Options::with_preference([-0.02, -0.01, -1.0][seed as usize % 3])
        };
        let netsims = at_each_effort(&graph, None, &options).map(|outcome| {
            // Two optima may add up differently in the last bit, and the promise is for the reported sum.
            verified(&graph, &outcome);
            outcome.clustering.scores().netsim
        });
        assert!(netsims.is_sorted(), "seed {seed}: {netsims:?}");
        netsims[0] < netsims[2]
    });
    assert!(rises.count() >= 8);
}

#[test]
fn neither_the_count_nor_the_priorities_of_a_cover_get_worse() {
    let rises = (0..16).into_par_iter().filter(|&seed| {
        let graph = graph(seed, 300);
        let priorities = (0..300).map(|i| (i * 37 % 101) as f64).collect();
        let within = Within { similarity: -1.0, is_distinct: seed % 4 < 2, priorities };
        let options = Options { certify: seed % 8 < 4, seed, ..Options::default() };
        let merits = at_each_effort(&graph, Some(&within), &options).map(|outcome| {
            let exemplars = outcome.clustering.exemplars();
            let priority = exemplars.iter().map(|&k| within.priorities[k as usize]).sum();
            [-(exemplars.len() as f64), priority, verified(&graph, &outcome)]
        });
        assert!(merits.is_sorted(), "seed {seed}: {merits:?}");
        merits[0] < merits[2]
    });
    assert!(rises.count() >= 8);
}

#[test]
fn tiles_and_batches_give_one_result_on_any_threads() {
    for seed in 0..4 {
        let graph = graph(seed, 400);
        let options = Options {
            effort: 2,
            tuning: shrunk(),
            ..Options::with_preference([-0.01, -1.0][seed as usize / 2])
        };
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || cluster(&graph, &options)));
        assert!(one.unwrap() == three.unwrap(), "seed {seed}");
    }
}

/// Without an allowance, the copies get what millions of them would.
#[test]
fn copies_of_a_graph_end_near_its_own_optimum() {
    let (points, copies, mut excess) = (200, 40, 0.0);
    for seed in 0..4 {
        let triples = knn(seed, points, 10);
        let one = Similarities::from_triples(points, triples.iter().copied()).unwrap();
        let mut options = Options { certify: true, ..Options::with_preference(-0.3) };
        let proven = cluster(&one, &options).unwrap();
        assert!(proven.gap().unwrap() < 0.05);
        let shifted = |first: u32| triples.iter().map(move |&(i, k, s)| (first + i, first + k, s));
        let all = (0..copies).flat_map(|copy| shifted((copy * points) as u32));
        let all = Similarities::from_triples(copies * points, all).unwrap();
        (options.certify, options.tuning.graph.work.allowance) = (false, 0.0);
        let each = verified(&all, &cluster(&all, &options).unwrap()) / copies as f64;
        excess += (each / verified(&one, &proven) - 1.0) / 4.0;
    }
    assert!(excess < 0.02, "{excess}");
}

#[test]
fn many_lanes_of_messages_do_as_well_as_one_on_a_random_graph() {
    let (mut rng, points) = (Rng::seed_from_u64(0), 10_000);
    let edge = |i| (i % points, rng.random_range(0..points), -rng.random::<f64>());
    let triples: Vec<_> = (0..19 * points).map(edge).collect();
    let graph = Similarities::from_triples(points as usize, triples).unwrap().mirrored().unwrap();
    let [one, many] = [usize::MAX, 0].map(|shared_edges| {
        let mut options = Options::with_preference(-4.0);
        let tuning = &mut options.tuning.graph;
        (tuning.sizes.shared_edges, tuning.sizes.part_edges) = (shared_edges, 130_000);
        (tuning.sizes.ball, tuning.work.allowance) = (500, 0.0);
        verified(&graph, &cluster(&graph, &options).unwrap())
    });
    assert!(many > 1.015 * one, "{many} against {one}");
}
