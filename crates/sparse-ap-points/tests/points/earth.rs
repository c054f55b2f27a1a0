//! Places on the Earth, against the plain haversine formula.

use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, Preference, Vectors};
use sparse_ap_driver::{Options, cluster};
use sparse_ap_points::{
    Error, Links, Metric, Points, Reach, assign, cluster_points, kcenter, knn, quick_silhouette,
    silhouette, within,
};

use crate::{descending, similarity};

type Place = [f64; 2];

/// The length of one degree of a great circle.
const DEGREE: f64 = 6371.0088 * std::f64::consts::PI / 180.0;

fn points(places: &[Place]) -> Points {
    Points::new(places.concat(), 2, Metric::Haversine, false).unwrap()
}

fn km(a: Place, b: Place) -> f64 {
    -similarity(Metric::Haversine, &a, &b)
}

/// The formula itself loses some digits, to the degrees of near places and to the sine of far ones.
fn agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-10 * (1.0 + b.abs())
}

/// The whole world, a pole, both sides of the date line, and a few streets.
fn regions(count: usize) -> [Vec<Place>; 4] {
    let boxes = [
        [-90.0, 180.0, 0.0, 360.0],
        [85.0, 5.0, -180.0, 360.0],
        [-20.0, 9.0, 174.0, 12.0],
        [59.9, 0.002, 10.7, 0.004],
    ];
    boxes.map(|[south, height, west, width]| {
        let place = |i: u64| {
            let east = west + width * uniform(2, i);
            [
                south + height * uniform(1, i),
                east - if i.is_multiple_of(2) && east > 180.0 { 360.0 } else { 0.0 },
            ]
        };
        (0..count as u64).map(place).collect()
    })
}

#[test]
fn distances_keep_their_digits_from_a_millimetre_to_the_antipode() {
    let distance = |a: Place, b: Place| -points(&[a, b]).similarity(0, 1);
    for degrees in [1e-8, 1e-5, 0.01, 1.0, 11.4, 11.6, 60.0, 90.0, 150.0, 179.0, 179.99999, 180.0] {
        let over_the_pole = [90.0 - 0.5 * degrees, 33.0];
        for (a, b) in [
            ([0.0, 170.0], [0.0, 170.0 + degrees]),
            ([-90.0, 5.0], [degrees - 90.0, -77.0]),
            (over_the_pole, [over_the_pole[0], -147.0]),
        ] {
            assert!((distance(a, b) - degrees * DEGREE).abs() < 1e-10, "{a:?} {b:?}");
            assert_eq!(distance(a, b), distance(b, a));
        }
    }
    for (a, b) in [
        ([12.5, 180.0], [12.5, -180.0]),
        ([90.0, 10.0], [90.0, -135.0]),
        ([-3.0, 315.0], [-3.0, -45.0]),
        ([7.0, 360.0], [7.0, 0.0]),
    ] {
        assert_eq!(distance(a, b), 0.0);
    }
}

#[test]
fn every_search_finds_what_the_formula_does() {
    let cancel = &Cancel::default();
    for places in regions(400) {
        let (all, count) = (points(&places), places.len());
        let nearest = |i: usize| {
            descending((0..count).filter(|&k| k != i).map(|k| -km(places[i], places[k])))
        };
        let exact = knn(&all, 7, Links::Directed, Some(true), cancel).unwrap().similarities;
        let rough = knn(&all, 7, Links::Directed, Some(false), cancel).unwrap().similarities;
        let least = 0.5 * (nearest(0)[30] + nearest(0)[31]);
        let close = within(&all, least, cancel).unwrap().similarities;
        let mut hits = 0;
        for i in 0..count {
            let expected = nearest(i);
            let found = descending(exact.row(i).1.iter().copied());
            assert!(found.iter().zip(&expected).all(|(&a, &b)| agree(a, b)));
            hits += rough.row(i).1.iter().filter(|&&s| s >= found[6]).count();
            assert_eq!(close.row(i).0.len(), expected.iter().filter(|&&s| s >= least).count());
        }
        assert!(hits as f64 > 0.9 * (7 * count) as f64);
        for (i, k, s) in rough.triples().chain(close.triples()) {
            assert!(agree(-s, km(places[i as usize], places[k as usize])));
        }
        assert_eq!(
            within(&all, -30_000.0, cancel).unwrap().similarities.edges(),
            count * (count - 1)
        );

        let radius = |centres: &[u32]| {
            let gap =
                |&a: &Place| descending(centres.iter().map(|&k| -km(a, places[k as usize])))[0];
            descending(places.iter().map(|place| -gap(place)))[0]
        };
        let cover = kcenter(&all, Reach { clusters: Some(9), ..Reach::default() }, cancel).unwrap();
        assert!((0..9).all(|last| agree(cover.radii[last], radius(&cover.centres[..=last]))));

        let chosen = assign(&all, &points(&places[..40]), cancel).unwrap();
        for (&place, (_, s)) in places.iter().zip(chosen) {
            assert!(agree(s, descending(places[..40].iter().map(|&k| -km(place, k)))[0]));
        }
        let pairs = descending((0..count).flat_map(nearest));
        let median = 0.5 * (pairs[pairs.len() / 2 - 1] + pairs[pairs.len() / 2]);
        assert!(agree(all.preferences(&Preference::Auto).unwrap()[0], median));
    }
}

#[test]
fn clusters_and_silhouettes_are_those_of_the_matrix_of_kilometres() {
    let cancel = &Cancel::default();
    for places in regions(500) {
        let (all, options) = (points(&places), Options { clusters: Some(4), ..Options::default() });
        let found = cluster_points(&all, &options, &mut ()).unwrap().clustering;
        let to = |place: Place| {
            found.exemplars().iter().map(|&k| -km(place, places[k as usize])).collect::<Vec<_>>()
        };
        let dpsim = places.iter().map(|&place| descending(to(place).into_iter())[0]).sum();
        assert!(agree(found.scores().dpsim, dpsim));
        let rival = cluster(&all.full_matrix("", cancel).unwrap(), &options).unwrap().clustering;
        assert!(dpsim >= 1.005 * rival.scores().dpsim);

        let labels = found.labels();
        let rating = |i: usize| {
            let mean = |label: u32| {
                let members =
                    || (0..places.len()).filter(move |&k| k != i).filter(|&k| labels[k] == label);
                members().map(|k| km(places[i], places[k])).sum::<f64>() / members().count() as f64
            };
            let outside =
                (0..4).filter(|&label| label != labels[i]).map(mean).fold(f64::MAX, f64::min);
            (outside - mean(labels[i])) / outside.max(mean(labels[i]))
        };
        let expected = (0..places.len()).map(rating).sum::<f64>() / places.len() as f64;
        assert!(agree(silhouette(&all, &labels, cancel).unwrap().unwrap().mean, expected));
        // This one works in single precision.
        assert!(
            (quick_silhouette(&all, &labels, cancel).unwrap().unwrap().mean - expected).abs()
                < 1e-6
        );
    }
}

#[test]
fn a_map_is_not_cut_through_its_points() {
    let flat = points(&[[-17.0, 179.0], [-14.0, -171.0]]).flattened();
    assert!(flat.concat().into_iter().zip([179.0, -17.0, 189.0, -14.0]).all(|(a, b)| agree(a, b)));
    assert!(agree(points(&[[51.0, 358.0], [48.0, 2.0]]).flattened()[0][0], -2.0));
}

#[test]
fn what_is_no_place_is_refused() {
    let refusal = |vectors: Vectors, width, standardize| {
        Points::from_vectors(vectors, width, Metric::Haversine, standardize).unwrap_err()
    };
    assert_eq!(
        refusal(vec![1.0, 2.0, 90.5, 0.0].into(), 2, false),
        Error::NotDegrees { row: 2, column: 1, value: 90.5 }
    );
    for (error, cause) in [
        (refusal(vec![0.0, -999.0].into(), 2, false), "row 1, column 2 is -999"),
        (refusal(vec![0.0; 6].into(), 3, false), "features is 3"),
        (refusal(vec![0.0; 4].into(), 2, true), "standardised"),
        (refusal(Vectors::Sparse(vec![0, 1], vec![0], vec![1.0]), 2, false), "sparse"),
        (refusal(Vectors::Bits(vec![1]), 2, false), "bits"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
