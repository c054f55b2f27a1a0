//! k-center with kept points, candidates and sites, against every choice of centres.

use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, NO_EXEMPLAR, Similarities};
use sparse_ap_points::{Cover, Error, Metric, Points, Reach, kcenter, kcenter_graph};

use crate::similarity;

type Run = dyn Fn(Reach<'_>) -> Result<Cover, Error>;

/// An input, all its distances, and how many times its bound the radius may be without and with limits.
struct Case {
    run: Box<Run>,
    distances: Vec<Vec<f64>>,
    factors: Option<[f64; 2]>,
}

/// Small whole coordinates make ties and copies.
fn of_points(seed: u64, count: usize, metric: Metric, width: usize) -> Case {
    let (steps, step) = match metric {
        Metric::Hamming => (2.0, 1.0),
        Metric::Haversine => (7.0, 15.0),
        _ => (if count > 20 { 1000.0 } else { 6.0 }, 1.0),
    };
    let shift = if metric == Metric::Cosine { -2.5 } else { 0.0 };
    let value = |place: usize| (uniform(seed, place as u64) * steps).floor() * step + shift;
    let values: Vec<_> = (0..count * width).map(value).collect();
    let top = f64::from(metric == Metric::Cosine);
    let row = |a| values.chunks(width).map(|b| top - similarity(metric, a, b)).collect();
    let distances = values.chunks(width).map(row).collect();
    let points = Points::new(values, width, metric, false).unwrap();
    Case {
        run: Box::new(move |reach| kcenter(&points, reach, &Cancel::default())),
        distances,
        factors: Some(if metric == Metric::Cosine { [4.0, 9.0] } else { [2.0, 3.0] }),
    }
}

fn of_graph(
    seed: u64,
    count: usize,
    is_edge: impl Fn(usize, usize) -> bool,
    is_directed: bool,
) -> Case {
    let mut distances = vec![vec![f64::INFINITY; count]; count];
    let mut edges = Vec::new();
    for (i, k) in (0..count * count).map(|place| (place / count, place % count)) {
        let (from, to) = if is_directed { (i, k) } else { (i.min(k), i.max(k)) };
        if i == k {
            distances[i][k] = 0.0;
        } else if is_edge(from, to) {
            distances[i][k] = (uniform(seed, (from * count + to) as u64) * 9.0).floor();
            edges.push((i as u32, k as u32, 0.0 - distances[i][k]));
        }
    }
    for via in 0..count {
        for (i, k) in (0..count * count).map(|place| (place / count, place % count)) {
            distances[i][k] = distances[i][k].min(distances[i][via] + distances[via][k]);
        }
    }
    let graph = Similarities::from_triples(count, edges).unwrap();
    Case {
        run: Box::new(move |reach| kcenter_graph(&graph, reach, &Cancel::default())),
        distances,
        factors: (!is_directed).then_some([2.0, 3.0]),
    }
}

impl Case {
    fn gap(&self, i: usize, centres: &[u32]) -> f64 {
        centres.iter().map(|&k| self.distances[i][k as usize]).fold(f64::INFINITY, f64::min)
    }

    fn radius(&self, sites: usize, centres: &[u32]) -> f64 {
        (0..self.distances.len() - sites).map(|i| self.gap(i, centres)).fold(0.0, f64::max)
    }

    /// Checks all but the bound.
    fn check(&self, reach: Reach<'_>, allowed: &[u32], cover: &Cover) {
        let Cover { clustering, centres, radii, .. } = cover;
        assert!(centres.starts_with(reach.keep) && centres.iter().all(|k| allowed.contains(k)));
        assert_eq!(clustering.exemplars().len(), reach.clusters.unwrap_or(centres.len()));
        for (last, &radius) in radii.iter().enumerate() {
            let expected = self.radius(reach.sites, &centres[..=last]);
            assert!(radius == expected || (radius - expected).abs() < 1e-7);
        }
        assert!(radii[centres.len() - 1] <= reach.radius.unwrap_or(f64::MAX));
        for (i, (&k, &s)) in
            clustering.assignment().iter().zip(clustering.similarities()).enumerate()
        {
            if centres.contains(&(i as u32)) {
                assert_eq!((k, s), (i as u32, 0.0));
            } else if i >= self.distances.len() - reach.sites {
                assert_eq!(k, NO_EXEMPLAR);
            } else {
                assert!(
                    (self.gap(i, centres) + s).abs() < 1e-7 && (self.gap(i, &[k]) + s).abs() < 1e-7
                );
            }
        }
    }
}

#[test]
fn covers_keep_their_roles_and_their_bounds() {
    const COUNT: usize = 10;
    for seed in 0..4000u64 {
        let draw = |key: u64, below: usize| (uniform(!seed, key) * below as f64) as usize;
        let sites = [0, 0, 3, 5][draw(0, 4)];
        let is_edge = |i: usize, k: usize| draw((100 + i * COUNT + k) as u64, 10) < 4;
        let case = match seed % 8 {
            0 => of_points(seed, COUNT, Metric::Euclidean, 2),
            1 => of_points(seed, COUNT, Metric::Manhattan, 6),
            2 => of_points(seed, COUNT, Metric::Cosine, 2),
            3 => of_points(seed, COUNT, Metric::Haversine, 2),
            4 => of_points(seed, COUNT, Metric::Hamming, 7),
            5 => of_graph(seed, COUNT, is_edge, false),
            6 => of_graph(seed, COUNT, is_edge, true),
            _ => of_graph(seed, COUNT, |i, k| i < COUNT - sites && k >= COUNT - sites, true),
        };
        let leaders = || if sites > 0 { COUNT - sites } else { 0 } as u32..COUNT as u32;
        let some = |key: u64, tenths| {
            Vec::from_iter(leaders().rev().filter(|&k| draw(key + u64::from(k), 10) < tenths))
        };
        let (keep, candidates) = (some(10, draw(1, 3)), (draw(2, 2) > 0).then(|| some(30, 5)));
        let is_allowed =
            |k: &u32| keep.contains(k) || candidates.as_ref().is_none_or(|all| all.contains(k));
        let allowed: Vec<_> = leaders().filter(is_allowed).collect();
        let best = |count: usize| {
            let members =
                |set: u32| Vec::from_iter((0..COUNT as u32).filter(|k| set >> k & 1 == 1));
            let sets =
                (0..1u32 << COUNT).filter(|set| set.count_ones() as usize == count).map(members);
            sets.filter(|set| {
                keep.iter().all(|k| set.contains(k)) && set.iter().all(is_in(&allowed))
            })
            .map(|set| case.radius(sites, &set))
            .reduce(f64::min)
        };
        let radius = (draw(3, 4) == 0).then(|| case.distances[0][COUNT - 1].min(1e9) + 1e-6);
        let clusters = radius.is_none().then(|| 1 + draw(4, 5));
        let start = draw(5, COUNT - sites) as u32;
        let reach = Reach {
            start,
            keep: &keep,
            candidates: candidates.as_deref(),
            sites,
            clusters,
            radius,
        };
        match (case.run)(reach) {
            Ok(cover) => {
                case.check(reach, &allowed, &cover);
                let (radius, least) = (cover.radii[cover.radii.len() - 1], cover.least_radius);
                assert!(
                    least.unwrap_or(0.0) <= best(cover.centres.len()).unwrap() + 1e-7,
                    "{seed}"
                );
                if let Some(factors) = case.factors {
                    let factor = factors[usize::from(allowed.len() < COUNT)];
                    assert!(radius <= factor * least.unwrap() + 1e-7, "{seed}");
                }
            }
            Err(Error::OutOfReach { point, distance }) => {
                let gap = case.gap(point as usize, &allowed);
                assert!(
                    gap > radius.unwrap_or(f64::MAX)
                        && (gap == distance || (gap - distance).abs() < 1e-7)
                );
            }
            Err(error) => match best(clusters.unwrap_or(allowed.len().max(1))) {
                None => assert!(error.to_string().contains("impossible"), "{seed} {error}"),
                // Along directed edges, the search may miss the centres that every point reaches.
                Some(best) => assert!(
                    error.to_string().contains("no path")
                        && (best.is_infinite() || case.factors.is_none()),
                    "{seed} {error}"
                ),
            },
        }
    }
}

fn is_in(all: &[u32]) -> impl Fn(&u32) -> bool {
    |k| all.contains(k)
}

#[test]
fn many_points_get_their_nearest_of_any_number_of_sites() {
    for (width, sites, clusters) in [(2, 300, 40), (2, 300, 300), (20, 60, 55)] {
        let case = of_points(1, 900, Metric::Euclidean, width);
        let reach =
            Reach { keep: &[899, 870], sites, clusters: Some(clusters), ..Reach::default() };
        let cover = (case.run)(reach).unwrap();
        case.check(reach, &Vec::from_iter(900 - sites as u32..900), &cover);
        assert!(cover.radii[clusters - 1] <= 3.0 * cover.least_radius.unwrap());
    }
}
