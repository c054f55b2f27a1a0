use sparse_ap_driver::{Error, Options, Similarities, cluster, fewest_clusters};

use crate::common::{is_close, knn, on_threads, optima, tiny, verified};

#[test]
fn every_count_is_reached_or_rightly_refused() {
    let (mut runs, mut optimal) = (0, 0);
    for seed in 0..120 {
        let (similarities, preferences) = tiny(seed);
        let optima = optima(&similarities, &preferences);
        let fewest = optima.iter().position(|optimum| optimum.is_finite()).unwrap();
        for (count, &optimum) in optima.iter().enumerate().skip(1) {
            let options = Options {
                clusters: Some(count),
                certify: seed % 2 == 0,
                ..Options::with_preference(preferences.clone())
            };
            match on_threads(1, || cluster(&similarities, &options)) {
                Ok(outcome) => {
                    assert_eq!(outcome.clustering.exemplars().len(), count, "seed {seed}");
                    assert!(
                        outcome.upper_bound.is_none_or(|bound| bound >= optimum - 1e-12),
                        "seed {seed}"
                    );
                    runs += 1;
                    optimal += usize::from(is_close(verified(&similarities, &outcome), optimum));
                }
                Err(Error::TooFewClusters { found, proven, .. }) => {
                    assert!(count < fewest && found == fewest && proven <= fewest, "seed {seed}")
                }
                Err(error) => panic!("seed {seed}: {error}"),
            }
        }
    }
    assert!(100 * optimal >= 99 * runs, "{optimal} of {runs}");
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
