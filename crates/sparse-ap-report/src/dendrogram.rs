//! The main branches of a hierarchy.

use std::cmp::Reverse;

use plotters::style::RGBColor;
use sparse_ap::{Hierarchy, Link};

use crate::clustered::Clustered;
use crate::colours::INK;
use crate::figure::{Figure, label};
use crate::numbers::{counted, grouped};
use crate::panel::{Axis, Glyph, Panel, Point, round_ticks};
use crate::partition::Partition;

const MOST_BRANCHES: usize = 26;
/// The components that are drawn, each as a tree of its own.
const MOST_TREES: usize = 4;
/// Beside one that is this many times as large, a component is left out.
const MINOR_TREE: usize = 10;
/// A branch with less than one in so many of the drawn points is left out, unless all have room.
const TWIG: usize = 150;
const LONGEST_LABEL: usize = 16;
/// The least span of heights that the axis shows. Within it, ties differ by less than a factor of 1.6,
/// and a narrower one would make long branches of mere rounding.
const LEAST_SPAN: f64 = 0.5;

impl Figure {
    /// The last merges of the largest components. A branch is named after its largest cluster.
    pub fn dendrogram(subject: &Clustered<'_>, hierarchy: &Hierarchy) -> Self {
        let forest = Forest::new(subject, hierarchy);
        let mut roots = forest.roots();
        let components = roots.len();
        if forest.clusters > MOST_BRANCHES {
            let least = forest.sizes[roots[0]] / MINOR_TREE;
            roots.retain(|&root| root >= forest.clusters && forest.sizes[root] >= least);
            roots.truncate(MOST_TREES);
        }
        let mut drawing = Drawing::new(&forest, &roots);
        for &root in &roots {
            drawing.add(drawing.trunk(root));
            drawing.row -= 0.7;
        }
        let top =
            roots.iter().filter_map(|&root| Some(forest.link(root)?.height)).fold(0.0, f64::max);
        let heights = drawing.floor..top.max(drawing.floor + LEAST_SPAN);
        let ticks = round_ticks(&heights).into_iter().map(|(height, text)| (-height, text));
        let axis = [heights.start, heights.end].map(|height| [-height, drawing.row]);
        drawing.shapes.push(Glyph::Line(axis.into(), INK.into(), 1));
        let all = counted(forest.clusters, "cluster");
        let title = match roots.len() {
            0 => format!("No edge links any two of the {all}"),
            _ if forest.clusters <= MOST_BRANCHES => format!("The merges of {all}"),
            _ if components == 1 => format!("The main branches of {all}"),
            1 => format!("The main branches of the largest of {} components", grouped(components)),
            shown => format!("The main branches of {shown} of {} components", grouped(components)),
        };
        let axes = [
            Axis::with_ticks("height: the greater, the weaker the tie", ticks),
            Axis::with_ticks("an exemplar (points in its branch)", []),
        ];
        Panel::new(axes, drawing.shapes).titled(title)
    }
}

/// The merges that have a reason. Clusters are the first nodes, and merges count on.
struct Forest<'a> {
    subject: &'a Clustered<'a>,
    clusters: usize,
    links: &'a [Link],
    /// The points below each node.
    sizes: Vec<usize>,
    /// The largest cluster below each node.
    largest: Vec<usize>,
    by_group: Option<Partition<'a>>,
    /// The rank of the group of each node whose exemplars all lie in one.
    groups: Vec<Option<usize>>,
}

impl<'a> Forest<'a> {
    fn new(subject: &'a Clustered<'a>, hierarchy: &'a Hierarchy) -> Self {
        let (links, mut sizes) = (hierarchy.founded_links(), subject.clustering.sizes());
        let (clusters, exemplars) = (sizes.len(), subject.clustering.exemplars().iter());
        let mut largest: Vec<_> = (0..clusters).collect();
        let by_group = subject.by_group(0);
        let mut groups: Vec<_> = exemplars.map(|&k| by_group.as_ref()?.rank(k)).collect();
        for [a, b] in links.iter().map(|link| link.children.map(|child| child as usize)) {
            largest.push(if sizes[largest[a]] < sizes[largest[b]] {
                largest[b]
            } else {
                largest[a]
            });
            groups.push(groups[a].filter(|_| groups[a] == groups[b]));
            sizes.push(sizes[a] + sizes[b]);
        }
        Self { subject, clusters, links, sizes, largest, by_group, groups }
    }

    /// The colour and the name of a node's group, if it lies in one.
    fn group(&self, node: usize) -> Option<(RGBColor, String)> {
        let (groups, rank) = (self.by_group.as_ref()?, Some(self.groups[node]?));
        Some((groups.colour(rank), groups.name(rank)))
    }

    fn link(&self, node: usize) -> Option<Link> {
        node.checked_sub(self.clusters).map(|place| self.links[place])
    }

    /// The larger first.
    fn children(&self, node: usize) -> Option<[usize; 2]> {
        let mut children = self.link(node)?.children.map(|child| child as usize);
        children.sort_by_key(|&child| Reverse(self.sizes[child]));
        Some(children)
    }

    /// The largest first.
    fn roots(&self) -> Vec<usize> {
        let mut is_root = vec![true; self.sizes.len()];
        self.links
            .iter()
            .flat_map(|link| link.children)
            .for_each(|child| is_root[child as usize] = false);
        let mut roots: Vec<_> = (0..is_root.len()).filter(|&node| is_root[node]).collect();
        roots.sort_by_key(|&root| Reverse(self.sizes[root]));
        roots
    }
}

struct Drawing<'a> {
    forest: &'a Forest<'a>,
    /// Smaller branches are left out.
    least: usize,
    /// Earlier nodes are drawn as one branch.
    first_open: usize,
    /// The height at which branches end.
    floor: f64,
    row: f64,
    shapes: Vec<Glyph>,
}

impl<'a> Drawing<'a> {
    /// Opens the latest merge, for as long as there is room.
    fn new(forest: &'a Forest<'a>, roots: &[usize]) -> Self {
        let points: usize = roots.iter().map(|&root| forest.sizes[root]).sum();
        let least = if forest.clusters > MOST_BRANCHES { points / TWIG } else { 0 };
        let mut drawing = Self {
            forest,
            least,
            first_open: usize::MAX,
            floor: 0.0,
            row: 0.0,
            shapes: Vec::new(),
        };
        let mut branches: Vec<_> = roots.iter().map(|&root| drawing.trunk(root)).collect();
        let mut heights = Vec::new();
        while branches.len() < MOST_BRANCHES
            && let Some(&latest) = branches.iter().max()
            && let Some(link) = forest.link(latest)
        {
            branches.retain(|&branch| branch != latest);
            branches.extend(link.children.map(|child| drawing.trunk(child as usize)));
            drawing.first_open = latest;
            heights.push(link.height);
        }
        if let Some((highest, lowest)) = heights.first().zip(heights.last()) {
            drawing.floor = (lowest - 0.1 * (highest - lowest)).min(highest - LEAST_SPAN).max(0.0);
        }
        drawing
    }

    /// The first node at or below this one that has no twig.
    fn trunk(&self, mut node: usize) -> usize {
        while let Some([larger, smaller]) = self.forest.children(node)
            && self.forest.sizes[smaller] < self.least
            && self.forest.sizes[larger] >= self.least
        {
            node = larger;
        }
        node
    }

    /// Returns the node's place.
    fn add(&mut self, node: usize) -> Point {
        let forest = self.forest;
        let tint = |node: usize| forest.group(node).map_or(INK, |group| group.0).into();
        let open = forest.link(node).zip(forest.children(node)).filter(|_| node >= self.first_open);
        let Some((link, children)) = open else {
            let exemplar = forest.subject.clustering.exemplars()[forest.largest[node]];
            let name = label(&(forest.subject.name)(exemplar), LONGEST_LABEL);
            self.row -= 1.0;
            let end = [-self.floor, self.row];
            let group = forest.group(node).map(|(_, name)| format!(", {name}")).unwrap_or_default();
            let size = grouped(forest.sizes[node]);
            self.shapes.push(Glyph::Label(end, format!("{name} ({size}){group}")));
            self.shapes.push(Glyph::Dot(end, tint(node), 2));
            return end;
        };
        let (x, children) = (-link.height, children.map(|child| self.trunk(child)));
        let ends = children.map(|child| self.add(child));
        for (end, child) in ends.into_iter().zip(children) {
            self.shapes.push(Glyph::Line(vec![end, [x, end[1]]], tint(child), 2));
        }
        self.shapes.push(Glyph::Line(ends.map(|end| [x, end[1]]).into(), tint(node), 2));
        [x, ends[0][1].midpoint(ends[1][1])]
    }
}
