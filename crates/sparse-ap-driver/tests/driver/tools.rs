use sparse_ap_driver::{
    Clustering, Fault, Judge, NO_EXEMPLAR, Options, Similarities, Sizes, Subject, Verdict,
    adjusted_rand_index, cluster, compare, preference_range, sweep,
};

use crate::common::{is_close, knn, optima};

#[test]
fn comparing_tells_a_tie_from_a_difference_and_a_fault() {
    let graph = Similarities::from_triples(5, [(0, 1, -1.0), (2, 3, -1.0), (3, 4, -2.0)])
        .unwrap()
        .mirrored()
        .unwrap();
    let preferences = [-5.0; 5];
    let result =
        |assignment: [u32; 5]| Clustering::new(&graph, &preferences, assignment.into()).unwrap();
    let options = &Options::default();
    let rules = Judge { similarities: &graph, preferences: &preferences, weights: None, options };
    let judge = |theirs: [u32; 5], ours| compare(&rules, &theirs, &result(ours)).unwrap();
    let best = [0, 0, 3, 3, 3];
    assert_eq!(judge(best, best).verdict, Verdict::Identical);
    assert_eq!(judge([1, 1, 3, 3, 3], best).verdict, Verdict::Tie);
    assert_eq!(judge(best, [0, 1, 3, 3, 3]).verdict, Verdict::TheirsBetter);
    let worse = judge([1, 1, 2, 2, 4], best);
    let advantages: Vec<_> =
        worse.differences.iter().map(|part| (part.points, part.advantage)).collect();
    assert_eq!((worse.verdict, advantages), (Verdict::OursBetter, vec![(3, 3.0), (2, 0.0)]));
    let faults = [(1, Fault::Unassigned), (2, Fault::NoEdge), (3, Fault::NotAnExemplar)];
    assert_eq!(judge([0, NO_EXEMPLAR, 0, 2, 4], best).faults, faults);
}

#[test]
fn the_adjusted_rand_index_has_its_known_value() {
    assert!(is_close(adjusted_rand_index(&[0, 0, 1, 1], &[0, 0, 1, 2]).unwrap(), 4.0 / 7.0));
    assert_eq!(adjusted_rand_index(&[0, 0, 1], &[7, 7, 3]).unwrap(), 1.0);
}

#[test]
fn the_exact_range_ends_where_two_clusters_beat_one() {
    let full = Similarities::from_triples(10, knn(7, 10, 9)).unwrap();
    let (range, sums) = (preference_range(&full, &[]).unwrap().unwrap(), optima(&full, &[0.0; 10]));
    assert!(is_close(range.lowest_exact.unwrap(), sums[1] - sums[2]));
    assert!(range.lowest <= range.lowest_exact.unwrap());
    assert_eq!(range.highest, full.triples().map(|triple| triple.2).fold(f64::MIN, f64::max));
}

#[test]
fn a_sweep_comes_close_to_separate_runs() {
    for (points, k) in [(1000, 10), (700, 699)] {
        let graph = Similarities::from_triples(points, knn(8, points, k)).unwrap();
        let results = sweep(
            Subject::Graph(&graph),
            None,
            &[-0.001, -0.3, -0.01],
            &Options::default(),
            &mut (),
            |_| None,
        )
        .unwrap();
        assert!(results.is_sorted_by_key(|at| at.clusters) && results.len() == 3);
        for at in results {
            let alone = cluster(&graph, &Options::with_preference(at.preference))
                .unwrap()
                .clustering
                .scores()
                .netsim;
            assert!((at.scores.netsim / alone - 1.0).abs() < 0.02, "{at:?} {alone}");
        }
    }
}

#[test]
fn comparing_knows_sites_roles_and_sizes() {
    // The points 0 to 2 are nearest to the site 3, and next to 4.
    let edges = (0..3).flat_map(|i| [(i, 3, -1.0), (i, 4, -2.0 - f64::from(i)), (i, 5, -9.0)]);
    let graph = Similarities::from_triples(6, edges).unwrap();
    let sizes = Sizes { max: Some(2.0), ..Sizes::default() };
    let options = &Options { sites: 3, candidates: Some(vec![3, 4]), sizes, ..Options::default() };
    let judge = Judge { similarities: &graph, preferences: &[-5.0; 6], weights: None, options };
    let with_sites = |points: [u32; 3]| [points, [NO_EXEMPLAR; 3]].concat();
    let ours = judge.judged(&with_sites([4, 3, 3])).unwrap().clustering;
    assert_eq!(ours.scores().netsim, -14.0);
    let beside = |theirs| compare(&judge, &with_sites(theirs), &ours).unwrap();
    assert_eq!(beside([4, 3, 3]).verdict, Verdict::Identical);
    let worse = beside([3, 3, 4]);
    let difference = &worse.differences[0];
    assert_eq!(
        (worse.verdict, difference.points, difference.advantage),
        (Verdict::OursBetter, 3, 2.0)
    );
    let full = beside([3, 3, 3]);
    assert_eq!((full.verdict, full.wrong_sizes), (Verdict::TheirsInvalid, vec![(3, 3.0)]));
    let faults = [(0, Fault::Forbidden), (1, Fault::NotAnExemplar), (2, Fault::Unassigned)];
    assert_eq!(beside([5, 1, NO_EXEMPLAR]).faults, faults);
}
