//! All merges of the clusters, as a tree.

use std::cmp::Reverse;

use super::Grouping;
use super::Merger;
use super::bridges::bridges;
use super::linkage::{Linkage, children};
use super::partition::Partition;
use crate::cancel::Cancel;
use crate::clustering::{Clustering, check_assigned};
use crate::error::{Error, check_length};
use crate::sets::DisjointSets;
use crate::similarities::Similarities;

/// By how much a merge lies above the last: at least, across a bridge, and between components.
const LEAST_RISE: f64 = 1e-9;
const BRIDGE_RISE: f64 = 0.1;
const COMPONENT_RISE: f64 = 1.0;

/// One merge, as a row of SciPy's linkage table: clusters are nodes from 0, and merges count on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The two nodes that merge.
    pub children: [u32; 2],
    /// The logarithm of how much weaker the tie is than the first, raised where needed to exceed all earlier heights.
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
        Merger::new(similarities)?.hierarchy(clustering, &[], &Cancel::default())
    }

    /// One fewer than there are clusters, by rising height.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The first of the [`links`](Self::links): all but those that only join the graph's components.
    pub fn founded_links(&self) -> &[Link] {
        &self.links[..self.founded]
    }

    /// The same tree, where each cluster has the place that `places` gives it.
    #[doc(hidden)]
    pub fn reordered(mut self, places: &[u32]) -> Self {
        for child in self.links.iter_mut().flat_map(|link| &mut link.children) {
            *child = places.get(*child as usize).copied().unwrap_or(*child);
        }
        self
    }

    /// Each cluster's group, counted from 0 in the order of the clusters.
    ///
    /// There are more than `groups` if the graph has more components, and fewer if it has fewer clusters.
    pub fn cut(&self, groups: usize) -> Vec<u32> {
        let clusters = self.links.len() + 1;
        let mut nodes = DisjointSets::new(2 * clusters);
        for (node, link) in (clusters as u32..)
            .zip(&self.links)
            .take(clusters.saturating_sub(groups).min(self.founded))
        {
            link.children.iter().for_each(|&child| _ = nodes.join(child, node));
        }
        Partition::numbered((0..clusters as u32).map(|cluster| nodes.root(cluster)), clusters)
            .labels
    }
}

impl Merger<'_> {
    /// All merges of the clusters. Those whose exemplars share a group merge first, so that the tree can
    /// be cut into each of the nested `levels`. Every point must be assigned.
    pub fn hierarchy(
        &self,
        clustering: &Clustering,
        levels: &[Grouping],
        cancel: &Cancel,
    ) -> Result<Hierarchy, Error> {
        check_length("assigned points", self.network.len(), clustering.assignment().len())?;
        check_assigned(clustering.assignment())?;
        let exemplars = clustering.exemplars();
        let clusters = Partition { labels: clustering.labels(), count: exemplars.len() };
        let network = self.network.contracted(&clusters)?;
        let mut linkage = Linkage::new(&network)?;
        let components = clusters.then(&network.components());
        let bridges: Vec<_> = (self.similarity.filter(|_| components.count > 1))
            .map_or(Vec::new(), |similarity| bridges(&components, exemplars, similarity))
            .into_iter()
            .map(|ends| ends.map(|point| clusters.labels[point as usize]))
            .collect();
        let merge = |linkage: &mut Linkage, group: &dyn Fn(u32) -> u32| {
            linkage.merge_to(1, cancel, |offer| group(offer.roots[0]) == group(offer.roots[1]))?;
            let inner = bridges.iter().filter(|&&[a, b]| group(a) == group(b));
            inner.for_each(|&[a, b]| linkage.join(a, b));
            Ok::<_, Error>(())
        };
        let mut levels: Vec<_> = levels.iter().collect();
        levels.sort_by_key(|level| Reverse(level.sizes.len()));
        for grouping in levels {
            check_length("grouped points", clusters.labels.len(), grouping.labels.len())?;
            let group = |cluster: u32| grouping.labels[exemplars[cluster as usize] as usize];
            merge(&mut linkage, &group)?;
            let mut firsts = vec![None; grouping.sizes.len()];
            for cluster in 0..clusters.count as u32 {
                linkage.join(*firsts[group(cluster) as usize].get_or_insert(cluster), cluster);
            }
        }
        merge(&mut linkage, &|_| 0)?;
        let founded = linkage.merges.len();
        (1..clusters.count as u32).for_each(|cluster| linkage.join(0, cluster));

        let strongest = linkage.merges.iter().map(|merge| merge.tie).fold(0.0, f64::max);
        let mut links = Vec::<Link>::with_capacity(clusters.count);
        for (merge, children) in
            linkage.merges.iter().zip(children(&linkage.merges, clusters.count))
        {
            let last = links.last().map_or(0.0, |link| link.height);
            let height = match merge.tie {
                0.0 if links.len() < founded => last + BRIDGE_RISE,
                0.0 if links.len() == founded => last + COMPONENT_RISE,
                0.0 => last + LEAST_RISE,
                tie => (strongest / tie).ln().max(last + LEAST_RISE),
            };
            let below = |node: u32| {
                (node as usize).checked_sub(clusters.count).map_or(1, |link| links[link].leaves)
            };
            links.push(Link { children, height, leaves: children.map(below).iter().sum() });
        }
        Ok(Hierarchy { links, founded })
    }
}
