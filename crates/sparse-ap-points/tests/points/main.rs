//! Everything about points, against plain versions that look at every pair.

mod clustering;
mod crowds;
mod dense;
mod earth;
mod hashing;
mod metacells;
mod roles;
mod sizes;
mod storage;
mod suppliers;

use sparse_ap_points::Metric;

const METRICS: [Metric; 5] = [
    Metric::SqEuclidean,
    Metric::Euclidean,
    Metric::Manhattan,
    Metric::Cosine,
    Metric::Correlation,
];

fn similarity(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let centred = |a: &[f64]| {
        a.iter().map(|x| x - a.iter().sum::<f64>() / a.len() as f64).collect::<Vec<_>>()
    };
    let gaps = a.iter().zip(b).map(|(x, y)| (x - y).abs());
    match metric {
        Metric::SqEuclidean => -gaps.map(|gap| gap * gap).sum::<f64>(),
        Metric::Euclidean => -gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Manhattan => -gaps.sum::<f64>(),
        Metric::Hamming => -gaps.sum::<f64>(),
        Metric::Cosine if dot(a, a) * dot(b, b) == 0.0 => 0.0,
        Metric::Tanimoto | Metric::Cosine if a == b => 1.0,
        Metric::Tanimoto => dot(a, b) / (dot(a, b) + gaps.sum::<f64>()),

        Metric::Cosine => dot(a, b) / (dot(a, a) * dot(b, b)).sqrt(),
        Metric::Correlation => similarity(Metric::Cosine, &centred(a), &centred(b)),
        Metric::Haversine => {
            let haversine = |degrees: f64| (0.5 * degrees.to_radians()).sin().powi(2);
            let parallels = a[0].to_radians().cos() * b[0].to_radians().cos();
            let sum = haversine(a[0] - b[0]) + parallels * haversine(a[1] - b[1]);
            -2.0 * 6371.0088 * sum.sqrt().min(1.0).asin()
        }
    }
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-10 * b.abs().max(1.0)
}

fn descending(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| b.total_cmp(a));
    values
}
