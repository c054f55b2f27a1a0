use fearless_simd::Level;
use sparse_ap::Vectors;
use sparse_ap::noise::uniform;

use super::*;

/// Keeps all that it is offered.
struct Offered(f64, Vec<u32>);

impl Collector for Offered {
    fn limit(&self) -> f64 {
        self.0
    }

    fn offer(&mut self, point: u32, _: f64, _: f64, _: impl Fn(u32) -> f64) {
        self.1.push(point);
    }
}

/// Variants of a few themes, which share their commonest features. Some are empty, and some are equal.
/// A `seed` changes only the variants.
fn rows(seed: u64, count: u64, (width, longest): (usize, usize), metric: Metric) -> Points {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..count {
        let own = |key: u64| uniform(seed, row << 32 | key);
        let (theme, noise) = ((own(0) * 40.0) as u64, own(1).powi(3));
        let mut entries = std::collections::BTreeMap::new();
        for key in 1..=theme * longest as u64 / 39 {
            let draw = |key| if own(key) < noise { own(key + 1) } else { uniform(theme + 9, key) };
            let value = if metric.is_binary() { 1.0 } else { (draw(4 * key) * 5.0).floor() - 1.5 };
            entries.insert((draw(4 * key + 2).powi(3) * width as f64) as u32, value);
        }
        columns.extend(entries.keys());
        values.extend(entries.values());
        offsets.push(values.len());
    }
    Points::from_vectors(Vectors::Sparse(offsets, columns, values), width, metric, false).unwrap()
}

/// Compares a filter with all pairs, at thresholds that some pair meets exactly.
fn check(points: &Points, queries: &Points) {
    let metric = points.space().metric;
    let members: Vec<_> = points.all().into_iter().filter(|k| k % 7 != 3).collect();
    let wanted: Vec<_> = queries.all().into_iter().step_by(queries.count() / 30).collect();
    let similarities = |&i: &u32| -> Vec<_> {
        members.iter().map(|&k| points.similarity_from(queries.storage.row(i), k, None)).collect()
    };
    let all: Vec<_> = wanted.iter().map(similarities).collect();
    let mut sorted = all.concat();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let at = |share: f64| sorted[(share * (sorted.len() - 1) as f64) as usize];
    let shares = [0.002, 0.006, 0.012, 0.02, 0.05, 0.3, 1.0];
    for (turn, least) in shares.map(at).into_iter().chain([metric.similarity(0.0)]).enumerate() {
        let limit = metric.separation_beyond(least);
        let filter = Filter::new(points, &members, limit).unwrap();
        let count = members.len() / (1 + turn % 2);
        let mut lists: Vec<_> = wanted.iter().map(|_| Offered(limit, Vec::new())).collect();
        filter.scan(queries, &wanted, &mut lists, count);
        for (Offered(_, mut offered), similarities) in lists.into_iter().zip(&all) {
            let reaches = |k: &u32| similarities[members.binary_search(k).unwrap()] >= least;
            let expected: Vec<_> = members[..count].iter().copied().filter(reaches).collect();
            offered.retain(reaches);
            offered.sort_unstable();
            assert_eq!(offered, expected, "{metric:?} at {least}, width {}", points.width());
        }
    }
}

#[test]
fn postings_find_every_close_pair_once() {
    use Metric::*;
    for metric in [Cosine, Correlation, Euclidean, SqEuclidean, Manhattan, Tanimoto, Hamming] {
        for shape @ (width, longest) in [(100, 10), (9000, 24), (30_000, 90), (1 << 30, 24)] {
            let points = rows(1, 600, shape, metric);
            if matches!(points.storage, RowStorage::Sparse(_)) {
                check(&points, &points);
                let others = rows(2, 60, (width, 3 * longest), metric);
                check(&points, &others.beside(&points).unwrap());
            } else {
                assert!(metric.is_binary() && width == 100);
            }
        }
    }
}

#[test]
fn slices_find_every_close_pair_once() {
    for metric in [Metric::Tanimoto, Metric::Hamming] {
        for shape in [(13, 9), (2048, 50), (1001, 700)] {
            let mut points = rows(1, 1500, shape, metric);
            assert!(matches!(points.storage, RowStorage::Bits(_)));
            check(&points, &points);
            points.level = Level::baseline();
            check(&points, &rows(2, 60, shape, metric));
        }
    }
}

#[test]
fn a_filter_is_used_only_where_it_rules_out_most_pairs() {
    for (metric, width) in [(Metric::Cosine, 9000), (Metric::Tanimoto, 2048)] {
        let points = rows(1, 2000, (width, 30), metric).distinct().unwrap().points;
        let is_used = |least| {
            Filter::if_quicker(&points, &points.all(), metric.separation_beyond(least)).is_some()
        };
        assert_eq!([0.95, 0.0].map(is_used), [true, false], "{metric:?}");
    }
}
