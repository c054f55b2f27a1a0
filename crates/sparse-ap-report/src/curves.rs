//! Plots of how a result depends on the iteration, on the preference, and on the threshold.

use plotters::style::Color;
use sparse_ap_driver::SweepPoint;

use crate::colours::colour;
use crate::figure::{Body, Figure};
use crate::numbers::rounded;
use crate::panel::{Axis, Glyph, Panel};

const MOST_DOTS: usize = 5000;

impl Figure {
    /// The net similarity after each iteration, NaN where there is none, and that of the result.
    pub fn convergence(netsims: &[f64], result: f64) -> Self {
        let points: Vec<_> = (1..)
            .zip(netsims)
            .map(|(at, &netsim)| [f64::from(at), netsim])
            .step_by(netsims.len() / MOST_DOTS + 1)
            .collect();
        let mut shapes = Vec::new();
        for run in points.split(|point| !point[1].is_finite()).filter(|run| !run.is_empty()) {
            shapes.extend([
                Glyph::Line(run.into(), colour(0).into(), 2),
                Glyph::Dot(run[0], colour(0).into(), 2),
            ]);
        }
        let end = [netsims.len() as f64 + 1.0, result];
        shapes.extend([
            Glyph::Line(vec![[0.0, result], end], colour(3).mix(0.5), 1),
            Glyph::Dot(end, colour(3).into(), 4),
        ]);
        Panel::new(["iteration", "net similarity"].map(Axis::new), shapes)
            .titled(format!("Net similarity per iteration, and the final {}", rounded(result)))
    }

    /// The number of exemplars at each threshold, or where that is given, the `covered` weight.
    pub fn thresholds(within: &[f64], clusters: &[usize], covered: Option<&[f64]>) -> Self {
        let (title, values) = match covered {
            Some(weights) => ("covered weight", weights.to_vec()),
            None => ("clusters", clusters.iter().map(|&count| count as f64).collect()),
        };
        let points: Vec<_> = within.iter().zip(values).map(|(&x, y)| [x, y]).collect();
        let dots = points.iter().map(|&point| Glyph::Dot(point, colour(0).into(), 3));
        let shapes = dots.chain([Glyph::Line(points.clone(), colour(0).into(), 1)]).collect();
        Panel::new(["within", title].map(Axis::new), shapes).titled("Results by threshold")
    }

    /// Clusters, net similarity and silhouette by preference. Stable stretches are thick.
    pub fn sweep(results: &[SweepPoint]) -> Self {
        let ticks = results
            .iter()
            .enumerate()
            .step_by(results.len() / 8 + 1)
            .map(|(place, at)| (place as f64, rounded(at.preference)));
        let panel = |title: &str, value: &dyn Fn(&SweepPoint) -> f64| {
            let point = |place: usize| [place as f64, value(&results[place])];
            let line = |place: usize| {
                let is_stable = results[place - 1].is_stable && results[place].is_stable;
                let width = if is_stable && title == "clusters" { 5 } else { 1 };
                Glyph::Line(vec![point(place - 1), point(place)], colour(0).into(), width)
            };
            let mut shapes: Vec<_> = (1..results.len()).map(line).collect();
            for (place, at) in results.iter().enumerate() {
                let (rank, radius) = if at.is_best { (3, 6) } else { (0, 3) };
                shapes.push(Glyph::Dot(point(place), colour(rank).into(), radius));
            }
            let axes = [Axis::with_ticks("preference", ticks.clone()), Axis::new(title)];
            Panel::new(axes, shapes)
        };
        let mut panels = vec![
            panel("clusters", &|at| at.clusters as f64),
            panel("net similarity", &|at| at.scores.netsim),
        ];
        let is_rated = results.iter().any(|at| at.is_best);
        panels
            .extend(is_rated.then(|| panel("silhouette", &|at| at.silhouette.unwrap_or(f64::NAN))));
        let remark = if is_rated { " (best silhouette in red)" } else { "" };
        Self { title: format!("Results by preference{remark}"), body: Body::Panels(panels) }
    }
}
