//! Awkward inputs, and their similarities by plain serial code.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::RngExt;

use super::{Rng, pick};

/// A missing pair's similarity.
pub const UNKNOWN: f64 = f64::NEG_INFINITY;

pub enum Kind {
    /// For each point, those with an edge to it and the edge's length.
    Graph { incoming: Vec<Vec<(usize, f64)>>, is_directed: bool, follows_paths: bool },
    /// With `neighbours`, a point may join only so many of its nearest.
    Points { rows: Vec<Vec<f64>>, metric: &'static str, neighbours: Option<usize> },
}

pub struct Input {
    pub points: usize,
    pub kind: Kind,
    /// The file, and the options that say how to read it.
    pub text: String,
    pub flags: String,
}

impl Input {
    pub fn draw(rng: &mut Rng) -> Self {
        // Brute force ends at 14 points, and all pairs go without their matrix from 640.
        let sizes = pick(rng, &[13..=14, 13..=14, 15..=100, 100..=639, 640..=900, 900..=3000]);
        let points = rng.random_range(sizes);
        if rng.random_bool(0.3) { Self::points(rng, points) } else { Self::graph(rng, points) }
    }

    fn graph(rng: &mut Rng, points: usize) -> Self {
        let (is_directed, follows_paths) = (rng.random_bool(0.4), rng.random_bool(0.4));
        let (parts, degree) = (pick(rng, &[1, 1, 2, 5]), pick(rng, &[1, 2, 4, 8]));
        let (reach, hubs) = (pick(rng, &[4, 30, points]), pick(rng, &[0.0, 0.0, 0.3]));
        let (isolated, lengths) = (pick(rng, &[0.0, 0.0, 0.03]), rng.random_range(0..4));
        let is_linked: Vec<_> = (0..points).map(|i| i < 2 || !rng.random_bool(isolated)).collect();
        let mut edges = vec![(0, 1, 2.0), (1, 0, 3.0)];
        for i in (0..points).flat_map(|i| std::iter::repeat_n(i, degree)) {
            // Points with the same remainder make a part, and its first is the hub.
            let near = (i / parts + rng.random_range(1..=reach)) % points.div_ceil(parts);
            let k = i % parts + if rng.random_bool(hubs) { 0 } else { near * parts };
            let length = match lengths {
                0 => rng.random_range(1..3).into(),
                1 => rng.random_range(0..4).into(),
                2 => rng.random_range(0.1..10.0),
                _ => 10f64.powf(rng.random_range(-3.0..3.0)),
            };
            if k < points && k != i && is_linked[i] && is_linked[k] {
                edges.push((i, k, length));
            }
        }
        let (mut incoming, mut text) = (vec![Vec::new(); points], String::new());
        for (i, k, length) in edges {
            text += &format!("{} {} {length}\n", i + 1, k + 1);
            incoming[k].push((i, length));
            incoming[i].extend((!is_directed).then_some((k, length)));
        }
        let flags = format!(
            "--format edges --distances --index-base 1 --size {points} {} {}",
            if is_directed { "--directed" } else { "--undirected" },
            if follows_paths { "--paths" } else { "" }
        );
        Self { points, kind: Kind::Graph { incoming, is_directed, follows_paths }, text, flags }
    }

    fn points(rng: &mut Rng, points: usize) -> Self {
        let metric = pick(rng, &["sqeuclidean", "euclidean", "manhattan", "cosine"]);
        let (width, copies) = (pick(rng, &[2, 3, 20]), pick(rng, &[0.0, 0.0, 0.5]));
        let (is_grid, neighbours) =
            (rng.random_bool(0.3), pick(rng, &[None, None, Some(2), Some(9)]));
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for i in 0..points {
            let centre = |j: usize| ((i % 4 * (j + 1)) % 5 * 3) as f64;
            let noise = |rng: &mut Rng| match is_grid {
                true => rng.random_range(1..4).into(),
                false => rng.random_range(0.1..4.0),
            };
            rows.push(match i > 4 && rng.random_bool(copies) {
                true => rows[rng.random_range(0..i)].clone(),
                false => (0..width).map(|j| centre(j) + noise(rng)).collect(),
            });
        }
        let line =
            |row: &Vec<f64>| row.iter().map(|x| format!("{x:?} ")).collect::<String>() + "\n";
        let lists = neighbours.map(|count| format!("-k {count}")).unwrap_or_default();
        let (text, flags) =
            (rows.iter().map(line).collect(), format!("--points --metric {metric} {lists}"));
        Self { points, kind: Kind::Points { rows, metric, neighbours }, text, flags }
    }

    /// Each point's similarity to the point `k`.
    pub fn column(&self, k: usize) -> Vec<f64> {
        let mut column = vec![UNKNOWN; self.points];
        match &self.kind {
            Kind::Points { rows, metric, .. } => {
                return rows.iter().map(|row| similarity(metric, row, &rows[k])).collect();
            }
            Kind::Graph { incoming, follows_paths: false, .. } => {
                incoming[k].iter().for_each(|&(i, length)| column[i] = column[i].max(-length))
            }
            Kind::Graph { incoming, .. } => {
                let mut heap = BinaryHeap::from([Reverse((0, k))]);
                while let Some(Reverse((bits, point))) = heap.pop() {
                    if column[point] == UNKNOWN {
                        column[point] = -f64::from_bits(bits);
                        let open = incoming[point].iter().filter(|edge| column[edge.0] == UNKNOWN);
                        heap.extend(
                            open.map(|&(i, length)| {
                                Reverse(((length - column[point]).to_bits(), i))
                            }),
                        );
                    }
                }
            }
        }
        column
    }

    /// The points that have a similarity to the point `k`, which is quicker than its column.
    pub fn clients(&self, k: usize) -> Vec<usize> {
        let Kind::Graph { incoming, follows_paths, .. } = &self.kind else {
            return (0..self.points).collect();
        };
        let (mut found, mut is_found) = (vec![k], vec![false; self.points]);
        is_found[k] = true;
        let mut next = 0;
        while next < found.len() && (next == 0 || *follows_paths) {
            let edges = incoming[found[next]].iter().map(|edge| edge.0);
            found.extend(edges.filter(|&i| !std::mem::replace(&mut is_found[i], true)));
            next += 1;
        }
        found
    }

    pub fn neighbours(&self) -> Option<usize> {
        if let Kind::Points { neighbours, .. } = self.kind { neighbours } else { None }
    }
}

fn similarity(metric: &str, a: &[f64], b: &[f64]) -> f64 {
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(&x, &y)| term(x, y)).sum::<f64>();
    match metric {
        "sqeuclidean" => -sum(|x, y| (x - y) * (x - y)),
        "euclidean" => -sum(|x, y| (x - y) * (x - y)).sqrt(),
        "manhattan" => -sum(|x, y| (x - y).abs()),
        _ => sum(|x, y| x * y) / (sum(|x, _| x * x) * sum(|_, y| y * y)).sqrt(),
    }
}
