//! Groups of any shape, and the tree of merges.
//!
//! The points are coarsened into nested pieces, which make a binary tree. The groups are subtrees of it,
//! chosen by the evidence for each or to reach a given number.

mod bridges;
mod coarsening;
mod continued;
mod counted;
mod evidence;
mod hierarchy;
mod linkage;
mod modularity;
mod moves;
mod nesting;
mod network;
mod partition;
mod pieces;
mod spread;
mod strays;
mod suggested;
mod sums;
mod texture;
mod tree;
mod weights;

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::str::FromStr;

pub use hierarchy::{Hierarchy, Link};

use crate::cancel::Cancel;
use crate::error::Error;
use crate::share::Ranks;
use crate::similarities::Similarities;
use modularity::modularity;
use network::Network;
use partition::Partition;
use texture::Texture;
use weights::Scale;

/// Beyond this resolution each point is alone, and below its inverse each component is whole.
const EXTREME: f64 = 1e15;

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
    fn new(groups: &Partition, sizes: &[u32], fragments: usize) -> Self {
        let mut order: Vec<_> = (0..groups.count).collect();
        order.sort_by_key(|&group| Reverse(sizes[group]));
        let mut ranks = vec![0; groups.count];
        (0..).zip(&order).for_each(|(rank, &group)| ranks[group] = rank);
        Self {
            labels: groups.labels.iter().map(|&group| ranks[group as usize]).collect(),
            sizes: order.iter().map(|&group| sizes[group] as usize).collect(),
            fragments,
            modularity: 0.0,
        }
    }

    fn measured(self, ranks: &Ranks, graph: &Similarities) -> Self {
        Self { modularity: modularity(ranks, graph, &self.labels, self.sizes.len()), ..self }
    }

    /// Each point's group.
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

/// A graph that is ready to be divided into groups. No scale of its similarities changes them.
pub struct Merger<'a> {
    graph: &'a Similarities,
    network: Network,
    texture: Texture,
    resolution: f64,
    similarity: Option<Similarity<'a>>,
}

impl<'a> Merger<'a> {
    /// Never joins what no edge links.
    pub fn new(graph: &'a Similarities) -> Result<Self, Error> {
        let (network, texture) = weighed(&Ranks::default(), graph)?;
        Ok(Self { graph, network, texture, resolution: 1.0, similarity: None })
    }

    /// For a graph that holds only the nearest of all pairs: what it leaves apart is joined by the
    /// `similarity` of the nearest points.
    pub fn with_all_pairs(self, similarity: Similarity<'a>) -> Self {
        Self { similarity: Some(similarity), ..self }
    }

    /// For [`GroupCount::Auto`]: above 1 gives finer groups, and below 1 coarser ones.
    pub fn with_resolution(self, resolution: f64) -> Result<Self, Error> {
        if !(resolution > 0.0 && resolution.is_finite()) {
            return Err(Error::BadResolution { resolution });
        }
        Ok(Self { resolution: resolution.clamp(1.0 / EXTREME, EXTREME), ..self })
    }

    /// The groups. They are more than a given number if the graph has more
    /// components or has [fragments](Grouping::fragments), and fewer if it has fewer points.
    pub fn groups(&self, count: GroupCount, cancel: &Cancel) -> Result<Grouping, Error> {
        Ok(self.levels(&[count], cancel)?.remove(0))
    }

    /// The [groups](Self::groups) for each of the `counts`, of which the finer lie within the coarser.
    /// `Auto`, or else the first count, gives what it would alone.
    pub fn levels(&self, counts: &[GroupCount], cancel: &Cancel) -> Result<Vec<Grouping>, Error> {
        let levels = self.nested(counts, &[], cancel)?.into_iter();
        Ok(levels.map(|level| level.measured(&Ranks::default(), self.graph)).collect())
    }
}

/// The network of this process's points, and the texture of the whole graph. Neighbours in some
/// space are weighed by rank, and a network by its values.
fn weighed(ranks: &Ranks, graph: &Similarities) -> Result<(Network, Texture), Error> {
    let network = |scale: &Scale| {
        let mut network = Network::new(graph, scale)?;
        graph.share().ghosts().for_each(|ghost| network.masses[ghost].points = 0);
        Ok::<_, Error>(network)
    };
    let scale = Scale::by_rank(ranks, graph.values());
    let ranked = network(&scale)?;
    let texture = Texture::new(ranks, graph, &ranked);
    if !texture.is_spatial()
        && let Some(scale) = scale.by_value(ranks, graph.values())
    {
        drop(ranked);
        return Ok((network(&scale)?, texture));
    }
    Ok((ranked, texture))
}
