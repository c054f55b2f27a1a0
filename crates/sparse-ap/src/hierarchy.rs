//! Joins clusters into groups of any shape, along the edges between them.
//!
//! The tie between two groups is the number of edges that link them, over the geometric mean of the
//! numbers of edge ends in each. The closest two merge first. Counting edges, not adding
//! similarities, makes the result the same under any scale or shift.

use std::collections::{BTreeMap, BinaryHeap};

use rayon::prelude::*;

use crate::clustering::Clustering;
use crate::error::{Error, check_length};
use crate::groups::Groups;
use crate::similarities::Similarities;

/// A tie that has weakened by less than this since it was queued keeps its place, so that a hub's
/// many ties are not all queued again after each of its merges.
const SLACK: f64 = 0.995;
/// Exemplars whose similarities are looked at to join what no edge links.
const MOST_BRIDGEHEADS: usize = 4000;

/// One merge, as a row of SciPy's linkage table: clusters are nodes from 0, and merges count on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The two nodes that merge.
    pub children: [u32; 2],
    /// Minus the logarithm of the tie, raised where needed to exceed all earlier heights.
    pub height: f64,
    /// The number of clusters below.
    pub leaves: u32,
}

/// Every merge, from the clusters to a single group.
#[derive(Clone, Debug, PartialEq)]
pub struct Hierarchy {
    links: Vec<Link>,
    /// How many of them have a reason. The rest only join the graph's components, to complete the tree.
    founded: usize,
}

impl Hierarchy {
    /// Merges along the edges of `similarities`.
    pub fn new(similarities: &Similarities, clustering: &Clustering) -> Result<Self, Error> {
        Ok(Builder::along_edges(similarities, clustering)?.finish())
    }

    /// For a graph that holds only the nearest of all pairs: what it leaves apart is joined by the
    /// `similarity` of the nearest exemplars.
    pub fn complete(
        nearest: &Similarities,
        clustering: &Clustering,
        similarity: impl Fn(u32, u32) -> f64,
    ) -> Result<Self, Error> {
        let mut builder = Builder::along_edges(nearest, clustering)?;
        let exemplars = clustering.exemplars();
        let clusters: Vec<_> = (0..exemplars.len() as u32)
            .step_by(exemplars.len().div_ceil(MOST_BRIDGEHEADS))
            .collect();
        // Prim's spanning tree: for each cluster outside it, its best similarity and partner inside.
        let mut outside: Vec<_> =
            clusters[1..].iter().map(|&cluster| (f64::NEG_INFINITY, cluster, 0)).collect();
        let (mut newest, mut bridges) = (0, Vec::new());
        while !outside.is_empty() {
            for (best, cluster, partner) in &mut outside {
                let value = similarity(exemplars[*cluster as usize], exemplars[newest as usize]);
                if value > *best {
                    (*best, *partner) = (value, newest);
                }
            }
            let place = (0..outside.len())
                .max_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0))
                .unwrap_or(0);
            newest = outside[place].1;
            bridges.push(outside.swap_remove(place));
        }
        bridges.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, a, b) in bridges {
            builder.link(a, b, builder.height() + 0.1);
        }
        Ok(builder.finish())
    }

    /// One fewer than there are clusters, by rising height.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Each cluster's group, counted from 0 in the order of the clusters.
    ///
    /// There are more than `groups` if the graph has more components, and fewer if it has fewer clusters.
    pub fn cut(&self, groups: usize) -> Vec<u32> {
        let clusters = self.links.len() + 1;
        let mut nodes = Groups::new(2 * clusters);
        for (node, link) in (clusters as u32..)
            .zip(&self.links)
            .take(clusters.saturating_sub(groups).min(self.founded))
        {
            link.children.iter().for_each(|&child| _ = nodes.join(child, node));
        }
        let (mut labels, mut next) = (Vec::<u32>::with_capacity(clusters), 0..);
        for cluster in 0..clusters as u32 {
            labels.push(
                labels
                    .get(nodes.root(cluster) as usize)
                    .copied()
                    .or_else(|| next.next())
                    .unwrap_or(0),
            );
        }
        labels
    }
}

struct Builder {
    links: Vec<Link>,
    groups: Groups,
    /// By a group's root: its node, and its number of clusters.
    tops: Vec<(u32, u32)>,
}

impl Builder {
    fn along_edges(similarities: &Similarities, clustering: &Clustering) -> Result<Self, Error> {
        check_length("assigned points", similarities.points(), clustering.assignment().len())?;
        let clusters = clustering.exemplars().len();
        let mut builder = Self {
            links: Vec::new(),
            groups: Groups::new(clusters),
            tops: (0..clusters as u32).map(|node| (node, 1)).collect(),
        };
        let (mut volumes, mut neighbours) =
            edges_between(similarities, &clustering.labels(), clusters);
        let entry = |edges: f64, volumes: &[f64], a: u32, b: u32| {
            ((edges / (volumes[a as usize] * volumes[b as usize]).sqrt()).to_bits(), a, b)
        };
        let pairs = (0..)
            .zip(&neighbours)
            .flat_map(|(a, others)| others.range(a..).map(move |(&b, &edges)| (a, b, edges)));
        let mut queue: BinaryHeap<_> =
            pairs.map(|(a, b, edges)| entry(edges, &volumes, a, b)).collect();
        while let Some((queued, a, b)) = queue.pop() {
            let Some(&edges) = neighbours[a as usize].get(&b) else { continue };
            let fresh = entry(edges, &volumes, a, b);
            if f64::from_bits(fresh.0) < SLACK * f64::from_bits(queued) {
                queue.push(fresh);
                continue;
            }
            builder.link(a, b, -f64::from_bits(fresh.0).ln());
            // The side with fewer neighbours moves, so that each tie moves only a few times.
            let (kept, gone) = if neighbours[a as usize].len() < neighbours[b as usize].len() {
                (b, a)
            } else {
                (a, b)
            };
            volumes[kept as usize] += volumes[gone as usize];
            for (other, edges) in std::mem::take(&mut neighbours[gone as usize]) {
                neighbours[other as usize].remove(&gone);
                if other != kept {
                    let total = *neighbours[kept as usize]
                        .entry(other)
                        .and_modify(|own| *own += edges)
                        .or_insert(edges);
                    neighbours[other as usize].insert(kept, total);
                    queue.push(entry(total, &volumes, kept, other));
                }
            }
        }
        Ok(builder)
    }

    fn height(&self) -> f64 {
        self.links.last().map_or(0.0, |link| link.height)
    }

    /// Merges two clusters' groups, unless they are one already.
    fn link(&mut self, a: u32, b: u32, height: f64) {
        let [(first, first_leaves), (second, second_leaves)] =
            [a, b].map(|cluster| self.tops[self.groups.root(cluster) as usize]);
        if self.groups.join(a, b) {
            let (node, leaves) =
                ((self.tops.len() + self.links.len()) as u32, first_leaves + second_leaves);
            self.tops[self.groups.root(a) as usize] = (node, leaves);
            self.links.push(Link {
                children: [first.min(second), first.max(second)],
                height: height.max(self.height() + 1e-9),
                leaves,
            });
        }
    }

    fn finish(mut self) -> Hierarchy {
        let (founded, height) = (self.links.len(), self.height() + 1.0);
        (1..self.tops.len() as u32).for_each(|cluster| self.link(0, cluster, height));
        Hierarchy { links: self.links, founded }
    }
}

/// Each cluster's number of edge ends, and its number of edges to and from each other cluster.
fn edges_between(
    similarities: &Similarities,
    labels: &[u32],
    clusters: usize,
) -> (Vec<f64>, Vec<BTreeMap<u32, f64>>) {
    let (mut volumes, mut crossing) = (vec![0.0; clusters], Vec::new());
    for (a, b) in similarities.triples().map(|(i, k, _)| (labels[i as usize], labels[k as usize])) {
        volumes[a as usize] += 1.0;
        volumes[b as usize] += 1.0;
        crossing.extend((a != b).then_some((a.min(b), a.max(b))));
    }
    crossing.par_sort_unstable();
    let mut neighbours = vec![BTreeMap::new(); clusters];
    for edges in crossing.chunk_by(PartialEq::eq) {
        let (a, b) = edges[0];
        neighbours[a as usize].insert(b, edges.len() as f64);
        neighbours[b as usize].insert(a, edges.len() as f64);
    }
    (volumes, neighbours)
}
