use sparse_ap_driver::{Error, Options, Similarities, cluster, fewest_clusters};

use crate::common::{knn, optima, tiny, verified};

#[test]
fn a_refusal_says_how_many_clusters_are_needed() {
    for seed in 0..120 {
        let (similarities, preferences) = tiny(seed);
        let fewest = optima(&similarities, &preferences)
            .iter()
            .position(|optimum| optimum.is_finite())
            .unwrap();
        for wanted in 1..fewest {
            let options =
                Options { clusters: Some(wanted), ..Options::with_preference(preferences.clone()) };
            assert_eq!(
                cluster(&similarities, &options),
                Err(Error::TooFewClusters { wanted, found: fewest, proven: fewest })
            );
        }
    }
}

#[test]
fn larger_graphs_get_exactly_the_count() {
    for (points, k, counts) in [(5000, 10, [700, 2000, 4999]), (700, 699, [1, 12, 300])] {
        let similarities = Similarities::from_triples(points, knn(5, points, k)).unwrap();
        for count in counts {
            let outcome =
                cluster(&similarities, &Options { clusters: Some(count), ..Options::default() })
                    .unwrap();
            verified(&similarities, &outcome);
            assert_eq!(outcome.clustering.exemplars().len(), count);
        }
    }
}

#[test]
fn a_path_needs_a_third_of_its_points() {
    let path = Similarities::from_triples(30, (1..30).map(|i| (i - 1, i, -1.0)))
        .unwrap()
        .mirrored()
        .unwrap();
    let floor = fewest_clusters(&path, &mut ()).unwrap();
    assert_eq!((floor.found, floor.proven), (10, 10));
    let error = cluster(&path, &Options { clusters: Some(9), ..Options::default() }).unwrap_err();
    assert!(error.to_string().contains("impossible: this graph needs 10"));
}
