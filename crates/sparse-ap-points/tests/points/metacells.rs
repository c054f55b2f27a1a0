//! Metacells, on clumps that are clear by construction.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::ThreadPoolBuilder;
use sparse_ap::Cancel;
use sparse_ap_points::{Metacells, Metric, Points, metacells};

/// Point `i` lies in the clump `i % clumps`.
fn clumped(count: usize, clumps: usize, spread: f64) -> Points {
    let mut rng = Rng::seed_from_u64(0);
    let mut values = Vec::new();
    for clump in (0..count).map(|i| i % clumps) {
        let corner = [clump % 3, clump / 3, 0];
        values.extend(corner.map(|x| 10.0 * x as f64 + spread * rng.random::<f64>()));
    }
    Points::new(values, 3, Metric::SqEuclidean, false).unwrap()
}

fn members(found: &Metacells) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); found.exemplars.len()];
    (0..).zip(&found.labels).for_each(|(i, &label)| members[label as usize].push(i));
    members
}

#[test]
fn several_blocks_give_pure_clusters_within_bounds_on_any_threads() {
    let (points, strata) = (clumped(5000, 7, 1.0), [0; 5000]);
    let [found, other] = [1, 3].map(|threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| metacells(&points, &strata, 9, 0, &Cancel::default()).unwrap())
    });
    assert_eq!(found, other);
    assert!(found.exemplars.len().abs_diff(5000 / 9) <= 4);
    for (members, &exemplar) in members(&found).iter().zip(&found.exemplars) {
        assert!((5..=18).contains(&members.len()) && members.contains(&exemplar));
        assert!(members.iter().all(|i| i % 7 == exemplar % 7));
        let total = |k| members.iter().map(|&i| points.similarity(i, k)).sum::<f64>();
        assert!(members.iter().all(|&k| total(k) <= total(exemplar) + 1e-9));
    }
}

#[test]
fn strata_of_every_length_keep_the_bounds_even_among_equal_points() {
    let strata: Vec<u32> = (1..20).chain([700]).flat_map(|len| vec![len; len as usize]).collect();
    for (size, spread) in [(1, 1.0), (2, 0.0), (3, 1.0), (3, 0.0), (8, 1.0), (usize::MAX, 1.0)] {
        let points = clumped(strata.len(), 2, spread);
        let found = metacells(&points, &strata, size, 0, &Cancel::default()).unwrap();
        for members in members(&found) {
            let len = strata[members[0] as usize];
            assert!(members.iter().all(|&i| strata[i as usize] == len));
            let least = size.div_ceil(2).min(len as usize);
            assert!((least..=size.saturating_mul(2)).contains(&members.len()), "{size} {len}");
        }
    }
}
