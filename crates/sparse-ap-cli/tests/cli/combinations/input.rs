//! Awkward inputs, and their similarities by plain serial code.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rand::RngExt;

use super::{Rng, is_close, pick};

/// A missing pair's similarity.
pub const UNKNOWN: f64 = f64::NEG_INFINITY;
const EARTH_RADIUS: f64 = 6371.0088;

pub enum Kind {
    /// For each point and site, the points with an edge to it and the edge's length.
    Graph { incoming: Vec<Vec<(usize, f64)>>, is_directed: bool, follows_paths: bool },
    /// With `neighbours`, a point may join only so many of its nearest.
    Points { rows: Vec<Vec<f64>>, metric: &'static str, neighbours: Option<usize> },
}

pub struct Input {
    pub points: usize,
    /// They are numbered after the points.
    pub sites: usize,
    pub kind: Kind,
    /// The files, and the options that say how to read them.
    pub files: Vec<(&'static str, String)>,
    pub flags: String,
}

impl Input {
    pub fn draw(rng: &mut Rng) -> Self {
        // Brute force ends at 9 points under size limits and else at 14. All pairs go without their matrix from 640.
        let sizes = [5..=9, 5..=9, 13..=14, 13..=14, 15..=100, 100..=639, 640..=900, 900..=3000];
        let sizes = pick(rng, &sizes);
        let points = rng.random_range(sizes);
        let most_sites = if points < 10 { 4 } else { pick(rng, &[8, points / 3, points]) };
        let sites = if rng.random_bool(0.2) { rng.random_range(2..=most_sites) } else { 0 };
        match rng.random_bool(0.4) {
            true => Self::points(rng, points, sites),
            false if sites > 0 => Self::bipartite(rng, points, sites),
            false => Self::graph(rng, points),
        }
    }

    fn graph(rng: &mut Rng, points: usize) -> Self {
        let (is_directed, follows_paths) = (rng.random_bool(0.4), rng.random_bool(0.4));
        let (parts, degree) = (pick(rng, &[1, 1, 2, 5]), pick(rng, &[1, 2, 4, 8]));
        let (reach, hubs) = (pick(rng, &[4, 30, points]), pick(rng, &[0.0, 0.0, 0.3]));
        let (isolated, lengths) = (pick(rng, &[0.0, 0.0, 0.03]), rng.random_range(0..4));
        let is_linked: Vec<_> = (0..points).map(|i| i < 3 || !rng.random_bool(isolated)).collect();
        let mut edges = vec![(0, 1, 0.5), (1, 0, 3.0), (1, 2, 2.0)];
        for i in (0..points).flat_map(|i| std::iter::repeat_n(i, degree)) {
            // Points with the same remainder make a part, and its first is the hub.
            let near = (i / parts + rng.random_range(1..=reach)) % points.div_ceil(parts);
            let k = i % parts + if rng.random_bool(hubs) { 0 } else { near * parts };
            let length = length(rng, lengths);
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
        let kind = Kind::Graph { incoming, is_directed, follows_paths };
        Self { points, sites: 0, kind, files: vec![("input.txt", text)], flags }
    }

    fn bipartite(rng: &mut Rng, points: usize, sites: usize) -> Self {
        let (degree, reach) = (pick(rng, &[1, 3, 8]), pick(rng, &[4, sites]));
        let (isolated, lengths) = (pick(rng, &[0.0, 0.0, 0.0, 0.03]), rng.random_range(0..4));
        // Only an edge can name a site.
        let mut edges = vec![(0, 0, 0.5)];
        edges.extend((1..sites).map(|k| (k * points / sites, k, length(rng, lengths))));
        for i in 0..points {
            for _ in 0..if rng.random_bool(isolated) { 0 } else { degree } {
                let k = (i * sites / points + rng.random_range(0..reach)) % sites;
                edges.push((i, k, length(rng, lengths)));
            }
        }
        let (mut incoming, mut text) = (vec![Vec::new(); points + sites], String::new());
        for (i, k, length) in edges {
            text += &format!("{} {} {length}\n", i + 1, k + 1);
            incoming[points + k].push((i, length));
        }
        let ids = (1..=points).map(|id| format!("{id}\n")).collect();
        Self {
            points,
            sites,
            kind: Kind::Graph { incoming, is_directed: true, follows_paths: false },
            files: vec![("input.txt", text), ("ids.txt", ids)],
            flags: "--bipartite --format edges --distances --ids ids.txt".into(),
        }
    }

    fn points(rng: &mut Rng, points: usize, sites: usize) -> Self {
        let metric = pick(rng, &["sqeuclidean", "euclidean", "manhattan", "cosine", "haversine"]);
        let width = if metric == "haversine" { 2 } else { pick(rng, &[2, 3, 20]) };
        let (is_grid, copies) = (rng.random_bool(0.3), pick(rng, &[0.0, 0.0, 0.5]));
        let neighbours = pick(rng, &[None, None, None, Some(2), Some(9)]);
        let neighbours = neighbours.filter(|&count| sites == 0 && count < points);
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for i in 0..points + sites {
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
        if metric == "haversine" {
            // The first degree and the step, of each feature: at the date line, around a pole, and all over.
            let regions =
                [[60.0, 0.01, 179.9, 0.02], [89.83, 0.01, 0.0, 22.0], [-80.0, 10.0, -170.0, 21.0]];
            let [south, up, west, right] = pick(rng, &regions);
            rows.iter_mut().for_each(|row| *row = vec![south + up * row[0], west + right * row[1]]);
        }
        let line =
            |row: &Vec<f64>| row.iter().map(|x| format!("{x:?} ")).collect::<String>() + "\n";
        let lists = neighbours.map(|count| format!("-k {count}")).unwrap_or_default();
        let mut flags = format!("--points --metric {metric} {lists}");
        let mut files = vec![("input.txt", rows[..points].iter().map(line).collect())];
        if sites > 0 {
            flags += " --sites sites.txt";
            files.push(("sites.txt", rows[points..].iter().map(line).collect()));
        }
        Self { points, sites, kind: Kind::Points { rows, metric, neighbours }, files, flags }
    }

    /// The sites, or if there are none, the points.
    pub fn leaders(&self) -> Range<usize> {
        if self.sites > 0 { self.points..self.points + self.sites } else { 0..self.points }
    }

    /// Each point's similarity to the point or site `k`.
    pub fn column(&self, k: usize) -> Vec<f64> {
        let mut column = vec![UNKNOWN; self.points];
        match &self.kind {
            Kind::Points { rows, metric, .. } => {
                let points = rows[..self.points].iter();
                return points.map(|row| similarity(metric, row, &rows[k])).collect();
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

    /// The other points that have a similarity to `k`, which is quicker than its column.
    pub fn clients(&self, k: usize) -> Vec<usize> {
        let Kind::Graph { incoming, follows_paths, .. } = &self.kind else {
            return (0..self.points).filter(|&i| i != k).collect();
        };
        let (mut found, mut is_found) = (vec![k], vec![false; incoming.len()]);
        is_found[k] = true;
        let mut next = 0;
        while next < found.len() && (next == 0 || *follows_paths) {
            let edges = incoming[found[next]].iter().map(|edge| edge.0);
            found.extend(edges.filter(|&i| !std::mem::replace(&mut is_found[i], true)));
            next += 1;
        }
        found.split_off(1)
    }

    /// The neighbours that the list of the point `i` has, however ties are broken.
    pub fn sure_neighbours(&self, i: usize, count: usize) -> Vec<usize> {
        let column = self.column(i);
        let mut others = self.clients(i);
        others.sort_by(|&a, &b| column[b].total_cmp(&column[a]));
        let next = others.get(count).map(|&k| column[k]);
        others.truncate(count);
        others.retain(|&k| next.is_none_or(|next| !is_close(column[k], next)));
        others
    }

    pub fn neighbours(&self) -> Option<usize> {
        if let Kind::Points { neighbours, .. } = self.kind { neighbours } else { None }
    }
}

fn length(rng: &mut Rng, kind: usize) -> f64 {
    match kind {
        0 => rng.random_range(1..3).into(),
        1 => rng.random_range(0..4).into(),
        2 => rng.random_range(0.1..10.0),
        _ => 10f64.powf(rng.random_range(-3.0..3.0)),
    }
}

fn similarity(metric: &str, a: &[f64], b: &[f64]) -> f64 {
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(&x, &y)| term(x, y)).sum::<f64>();
    match metric {
        "sqeuclidean" => -sum(|x, y| (x - y) * (x - y)),
        "euclidean" => -sum(|x, y| (x - y) * (x - y)).sqrt(),
        "manhattan" => -sum(|x, y| (x - y).abs()),
        "haversine" => {
            let half = |j: usize| ((a[j] - b[j]).to_radians() / 2.0).sin().powi(2);
            let share = half(0) + a[0].to_radians().cos() * b[0].to_radians().cos() * half(1);
            -2.0 * EARTH_RADIUS * share.sqrt().min(1.0).asin()
        }
        _ => sum(|x, y| x * y) / (sum(|x, _| x * x) * sum(|_, y| y * y)).sqrt(),
    }
}
