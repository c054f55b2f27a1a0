//! What each plot shows. All stay small and legible, however many points there are.

use plotters::style::Color;
use sparse_ap::{Clustering, Hierarchy};
use sparse_ap_driver::SweepPoint;

use crate::figure::{Axis, Figure, INK, Panel, Point, Shape, colour};

const MOST_DOTS: usize = 5000;
const MOST_BRANCHES: usize = 30;
const LONGEST_LABEL: usize = 18;

fn single(title: impl Into<String>, axes: [Axis; 2], shapes: Vec<Shape>) -> Figure {
    Figure { title: title.into(), panels: vec![Panel { axes, shapes }] }
}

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
                Shape::Line(run.into(), colour(0).into(), 2),
                Shape::Dot(run[0], colour(0).into(), 2),
            ]);
        }
        let end = [netsims.len() as f64 + 1.0, result];
        shapes.extend([
            Shape::Line(vec![[0.0, result], end], colour(3).mix(0.5), 1),
            Shape::Dot(end, colour(3).into(), 4),
        ]);
        single(
            format!("Net similarity per iteration, and of the result ({})", short(result)),
            ["iteration", "net similarity"].map(Axis::new),
            shapes,
        )
    }

    /// Each point joined to its exemplar, and coloured by `groups`. `axes` names the coordinates.
    pub fn clusters(places: &[Point], axes: [&str; 2], assignment: &[u32], groups: &[u32]) -> Self {
        let count = places.len().min(assignment.len()).min(groups.len());
        let share = MOST_DOTS as f64 / count as f64;
        let shown = || {
            (0..count).filter(|&i| {
                sparse_ap::noise::uniform(0, i as u64) < share && (assignment[i] as usize) < count
            })
        };
        let (tint, radius) =
            (|i: usize| colour(groups[i] as usize), if count > 1000 { 1 } else { 3 });
        let mut shapes: Vec<_> = shown()
            .map(|i| {
                Shape::Line(vec![places[i], places[assignment[i] as usize]], tint(i).mix(0.25), 1)
            })
            .collect();
        shapes.extend(shown().map(|i| Shape::Dot(places[i], tint(i).into(), radius)));
        let mut exemplars: Vec<_> = shown().map(|i| assignment[i] as usize).collect();
        exemplars.sort_unstable();
        exemplars.dedup();
        if exemplars.len() <= 300 {
            shapes.extend(exemplars.iter().flat_map(|&k| {
                [
                    Shape::Dot(places[k], INK.into(), radius + 3),
                    Shape::Dot(places[k], tint(k).into(), radius + 1),
                ]
            }));
        }
        let sample = if share < 1.0 {
            format!(" (a sample of {} of {count})", shown().count())
        } else {
            String::new()
        };
        single(format!("Points joined to their exemplars{sample}"), axes.map(Axis::new), shapes)
    }

    /// A histogram of the clusters' sizes, in bins that double in width if the sizes vary much.
    pub fn sizes(clustering: &Clustering) -> Self {
        let sizes = clustering.sizes();
        let (smallest, largest) =
            (sizes.iter().copied().min().unwrap_or(1), sizes.iter().copied().max().unwrap_or(1));
        let is_doubling = largest > 60 && largest > 16 * smallest;
        let width = (largest - smallest) / 60 + 1;
        let bin = |size: usize| {
            if is_doubling { size.ilog2() as usize } else { (size - smallest) / width }
        };
        let start = |bin: usize| if is_doubling { 1 << bin } else { smallest + bin * width };
        let mut counts = vec![0.0; bin(largest) + 1];
        sizes.iter().for_each(|&size| counts[bin(size)] += 1.0);
        let bar = |(bin, &count): (usize, &f64)| {
            Shape::Bar(
                [[bin as f64 - 0.42, count], [bin as f64 + 0.42, 0.0]],
                colour(0).mix(f64::from(count > 0.0)),
            )
        };
        let ticks = (0..counts.len())
            .step_by(counts.len() / 11 + 1)
            .map(|bin| (bin as f64, start(bin).to_string()));
        let title = if is_doubling || width > 1 {
            "points in a cluster, from"
        } else {
            "points in a cluster"
        };
        let axes =
            [Axis { ticks: Some(ticks.collect()), ..Axis::new(title) }, Axis::new("clusters")];
        single(
            format!("Sizes of {} clusters", sizes.len()),
            axes,
            counts.iter().enumerate().map(bar).collect(),
        )
    }

    /// Clusters, net similarity and silhouette by preference. Stable stretches are thick.
    pub fn sweep(results: &[SweepPoint]) -> Self {
        let ticks = results
            .iter()
            .enumerate()
            .step_by(results.len() / 8 + 1)
            .map(|(place, at)| (place as f64, short(at.preference)));
        let panel = |title: &str, value: &dyn Fn(&SweepPoint) -> f64| {
            let point = |place: usize| [place as f64, value(&results[place])];
            let width = |place: usize| {
                if results[place - 1].is_stable && results[place].is_stable && title == "clusters" {
                    5
                } else {
                    1
                }
            };
            let lines = (1..results.len()).map(|place| {
                Shape::Line(vec![point(place - 1), point(place)], colour(0).into(), width(place))
            });
            let dots = results.iter().enumerate().flat_map(|(place, at)| {
                let dot = if at.is_best {
                    Shape::Dot(point(place), colour(3).into(), 6)
                } else {
                    Shape::Dot(point(place), colour(0).into(), 3)
                };
                [
                    Shape::Dot(
                        [place as f64, results.iter().map(value).fold(f64::NAN, f64::min)],
                        INK.mix(0.0),
                        0,
                    ),
                    dot,
                ]
            });
            Panel {
                axes: [
                    Axis { ticks: Some(ticks.clone().collect()), ..Axis::new("preference") },
                    Axis::new(title),
                ],
                shapes: lines.chain(dots).collect(),
            }
        };
        let mut panels = vec![
            panel("clusters", &|at| at.clusters as f64),
            panel("net similarity", &|at| at.scores.netsim),
        ];
        let is_rated = results.iter().any(|at| at.is_best);
        panels
            .extend(is_rated.then(|| panel("silhouette", &|at| at.silhouette.unwrap_or(f64::NAN))));
        Self {
            title: format!(
                "Results by preference{}",
                if is_rated { " (best silhouette in red)" } else { "" }
            ),
            panels,
        }
    }

    /// The top of a hierarchy, coloured by `groups`. `name` gives the name of a cluster's exemplar.
    pub fn dendrogram(hierarchy: &Hierarchy, groups: &[u32], name: impl Fn(u32) -> String) -> Self {
        let links = hierarchy.links();
        let leaves = links.len() + 1;
        let first_shown = (2 * leaves).saturating_sub(MOST_BRANCHES).max(leaves);
        let mut tree =
            Tree { hierarchy, groups, name: &name, first_shown, rows: 0.0, shapes: Vec::new() };
        tree.draw(2 * leaves - 2);
        let title = if leaves > MOST_BRANCHES {
            format!("The last {} merges of {leaves} clusters", MOST_BRANCHES - 1)
        } else {
            format!("The merges of {leaves} clusters")
        };
        let top = links.last().map_or(0.0, |link| link.height);
        let ticks = (0..=4)
            .map(|part| top * f64::from(part) / 4.0)
            .map(|height| (-height, short(height)))
            .collect();
        single(
            title,
            [
                Axis { ticks: Some(ticks), ..Axis::new("height") },
                Axis { ticks: Some(Vec::new()), ..Axis::new("") },
            ],
            tree.shapes,
        )
    }
}

struct Tree<'a> {
    hierarchy: &'a Hierarchy,
    groups: &'a [u32],
    name: &'a dyn Fn(u32) -> String,
    /// Nodes before this one are drawn as one branch.
    first_shown: usize,
    rows: f64,
    shapes: Vec<Shape>,
}

impl Tree<'_> {
    /// Returns the node's place, and its group if it lies in one.
    fn draw(&mut self, node: usize) -> (Point, Option<u32>) {
        let links = self.hierarchy.links();
        let link_of = |node: usize| node.checked_sub(links.len() + 1).map(|place| links[place]);
        let Some(link) = link_of(node).filter(|_| node >= self.first_shown) else {
            let leaf = std::iter::successors(Some(node), |&node| {
                Some(link_of(node)?.children[1] as usize)
            })
            .last()
            .unwrap_or(node);
            let name: String = (self.name)(leaf as u32)
                .chars()
                .map(|c| if c.is_control() { ' ' } else { c })
                .collect();
            let name = if name.chars().count() > LONGEST_LABEL {
                name.chars().take(LONGEST_LABEL).chain(['…']).collect()
            } else {
                name
            };
            self.rows -= 1.0;
            self.shapes.push(Shape::Label(
                [0.0, self.rows],
                link_of(node).map_or(name.clone(), |link| format!("{name} +{}", link.leaves - 1)),
            ));
            return ([0.0, self.rows], self.groups.get(leaf).copied());
        };
        let [(a, a_group), (b, b_group)] = link.children.map(|child| self.draw(child as usize));
        let group = a_group.filter(|_| a_group == b_group);
        let tint = |group: Option<u32>| group.map_or(INK, |group| colour(group as usize)).into();
        let (x, middle) = (-link.height, a[1].midpoint(b[1]));
        self.shapes.extend(
            [(a, a_group), (b, b_group)]
                .map(|(end, own)| Shape::Line(vec![end, [x, end[1]]], tint(own), 2)),
        );
        self.shapes.push(Shape::Line(vec![[x, a[1]], [x, b[1]]], tint(group), 2));
        ([x, middle], group)
    }
}

/// A number in about four digits.
pub(crate) fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e9 => format!("{:.*}", (3.0 - size.log10().floor()).max(0.0) as usize, value),
        _ => format!("{value:.3e}"),
    }
}
