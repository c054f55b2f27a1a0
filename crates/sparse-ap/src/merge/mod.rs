//! Joins clusters into groups of any shape, along the edges between them.
//!
//! The clusters merge by average linkage. Each time that their number has halved, earlier pieces and
//! single points move to the group that draws them most, so that an early mistake does not last.

mod bridges;
mod counted;
mod hierarchy;
mod levels;
mod linkage;
mod modularity;
mod network;
mod refine;
mod spread;
mod suggested;

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;

use rayon::prelude::*;

pub use hierarchy::{Hierarchy, Link};

use crate::cancel::Cancel;
use crate::clustering::Clustering;
use crate::error::{Error, check_length};
use crate::order::{Order, Renumbered};
use crate::sets::DisjointSets;
use crate::share::Ranks;
use crate::similarities::Similarities;
use levels::Coarsening;
use network::{Network, Partition};

/// How many groups are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupCount {
    /// As many as the data suggests.
    Auto,
    /// This many groups, not counting fragments.
    Given(NonZeroUsize),
}

impl FromStr for GroupCount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim() {
            word if word.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            digits => digits
                .parse()
                .map(Self::Given)
                .map_err(|_| Error::UnknownGroupCount { text: text.into() }),
        }
    }
}

/// Points in groups, which count from 0 with the largest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grouping {
    labels: Vec<u32>,
    sizes: Vec<usize>,
    fragments: usize,
    modularity: f64,
}

impl Grouping {
    /// `points` says how many each node holds.
    fn new(groups: &Partition, fragments: usize, points: impl Fn(usize) -> u32) -> Self {
        let groups = Partition::numbered(groups.labels.iter().copied(), groups.count);
        let mut sizes = vec![0; groups.count];
        for (node, &group) in groups.labels.iter().enumerate() {
            sizes[group as usize] += points(node) as usize;
        }
        let mut order: Vec<_> = (0..groups.count).collect();
        order.sort_by_key(|&group| Reverse(sizes[group]));
        let mut ranks = vec![0; groups.count];
        (0..).zip(&order).for_each(|(rank, &group)| ranks[group] = rank);
        Self {
            labels: groups.labels.iter().map(|&group| ranks[group as usize]).collect(),
            sizes: order.iter().map(|&group| sizes[group]).collect(),
            fragments,
            modularity: 0.0,
        }
    }

    /// Each point's group. At a border it may differ from that of the point's exemplar.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of points in each group.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// How many groups are components too small to count towards a given number.
    pub fn fragments(&self) -> usize {
        self.fragments
    }

    /// Newman's modularity at resolution 1, with each edge taken both ways. An edge weighs its
    /// similarity, or 1 if any is negative or all are 0.
    pub fn modularity(&self) -> f64 {
        self.modularity
    }
}

/// The similarity of any two points, or `-inf`.
type Similarity<'a> = &'a (dyn Fn(u32, u32) -> f64 + Sync);

/// A clustering with the edges along which it merges. No scale or shift of them changes a result.
pub struct Merger<'a> {
    network: Arc<Network>,
    /// The order of the network's nodes, which keeps neighbours close in memory.
    order: Order,
    clustering: &'a Clustering,
    /// The clusters; or, where some reach further than an edge and may span a gap, small parts of them.
    pieces: Partition,
    unevenness: f64,
    similarity: Option<Similarity<'a>>,
}

impl<'a> Merger<'a> {
    /// Never joins what no edge links.
    pub fn new(similarities: &Similarities, clustering: &'a Clustering) -> Result<Self, Error> {
        let exemplars = clustering.assignment();
        check_length("assigned points", similarities.points(), exemplars.len())?;
        let (order, alone) = (Order::breadth_first(similarities.rows())?, &Ranks::default());
        let network = Network::new(alone, similarities, &order)?;
        let is_linked = |i: usize| {
            exemplars[i] == i as u32 || similarities.get(i as u32, exemplars[i]).is_some()
        };
        let homes = order.renumbered(exemplars).0;
        let pieces = match similarities.rows().par_rows().all(is_linked) {
            true => Partition::numbered(homes.into_iter(), exemplars.len()),
            false => network.closest_within(&homes),
        };
        let (network, unevenness) = (network.into(), suggested::unevenness(alone, similarities));
        Ok(Self { network, order, clustering, pieces, unevenness, similarity: None })
    }

    /// For a graph that holds only the nearest of all pairs: what it leaves apart is joined by the
    /// `similarity` of the nearest exemplars.
    pub fn with_all_pairs(self, similarity: Similarity<'a>) -> Self {
        Self { similarity: Some(similarity), ..self }
    }

    /// The groups. They are more than a given number if the graph has more
    /// components or has [fragments](Grouping::fragments), and fewer if it has fewer clusters.
    pub fn groups(&self, count: GroupCount, cancel: &Cancel) -> Result<Grouping, Error> {
        let levels = Coarsening::new(self.network.clone(), self.pieces.clone())?;
        let restored = |Partition { labels, count }| Partition {
            labels: self.order.restored(&Renumbered(labels)),
            count,
        };
        // Nodes that hold more than one point are never reordered.
        let points = |node: usize| self.network.masses[node].points;
        let GroupCount::Given(wanted) = count else {
            let groups = restored(suggested::groups(levels, self.unevenness, cancel)?);
            return Ok(Grouping::new(&groups, 0, points));
        };
        let wanted = wanted.get().min(self.clustering.exemplars().len());
        let all: usize = (0..self.network.len()).map(|node| points(node) as usize).sum();
        let smallest = all.div_ceil(wanted * counted::FRAGMENT) as u32;
        let (groups, mut fragments) = counted::groups(levels, wanted, smallest, cancel)?;
        let mut groups = restored(groups);
        if let Some(similarity) = self.similarity.filter(|_| groups.count > wanted) {
            (groups, fragments) = (self.bridged(&groups, wanted, smallest, similarity), 0);
        }
        Ok(Grouping::new(&groups, fragments, points))
    }

    /// Joins the nearest groups until `wanted` are left, beginning with those below the `smallest` size.
    fn bridged(
        &self,
        groups: &Partition,
        wanted: usize,
        smallest: u32,
        similarity: Similarity<'_>,
    ) -> Partition {
        let bridges = bridges::bridges(groups, self.clustering.exemplars(), similarity);
        let (mut sets, mut sizes, mut count) =
            (DisjointSets::new(groups.count), groups.sizes(), groups.count);
        for limit in [smallest as usize, usize::MAX] {
            for ends in &bridges {
                let [a, b] = ends.map(|point| sets.root(groups.labels[point as usize]) as usize);
                if count > wanted && sizes[a].min(sizes[b]) < limit && sets.join(a as u32, b as u32)
                {
                    sizes[a.min(b)] = sizes[a] + sizes[b];
                    count -= 1;
                }
            }
        }
        groups.then(&Partition::of_sets(&mut sets, groups.count))
    }
}
