//! Some points, arranged for searching in the way that suits their storage.

use sparse_ap::Error;

use super::Collector;
use super::filters::Filter;
use super::overlaps::Overlaps;
use super::panels::{CoordinateFrame, Panels, QueryBatch};
use super::prefix::telling_prefix;
use super::tree::KdTree;
use crate::points::Points;
use crate::storage::MOST_NARROW_DIMENSIONS;

/// Up to here, no other search beats a tree at any size.
pub(crate) const MOST_TREE_DIMENSIONS: usize = 4;

pub(crate) enum Index<'a> {
    Tree(KdTree),
    Flat(Flat<'a>),
    Filter(Filter<'a>),
}

/// An index that keeps the order of its members, and looks at them all.
pub(crate) enum Flat<'a> {
    Panels(Panels<'a>, CoordinateFrame),
    Overlaps(Overlaps<'a>),
}

impl<'a> Index<'a> {
    pub fn new(points: &'a Points, members: Vec<u32>) -> Result<Self, Error> {
        match Self::has_tree(points, members.len()) {
            true => Ok(Self::Tree(KdTree::new(points, members))),
            false => Flat::new(points, members).map(Self::Flat),
        }
    }

    /// An index whose [`scan`](Self::scan) may leave out the members below `least_similarity`.
    pub fn within(
        points: &'a Points,
        members: Vec<u32>,
        least_similarity: f64,
    ) -> Result<Self, Error> {
        let limit = points.space().metric.separation_beyond(least_similarity);
        if let Some(filter) = Filter::if_quicker(points, &members, limit) {
            return Ok(Self::Filter(filter));
        }
        match telling_prefix(points, &members, limit) {
            Some(width) => Flat::of_prefix(points, members, width).map(Self::Flat),
            None => Self::new(points, members),
        }
    }

    /// A tree rules out little until it has several levels for each dimension.
    pub fn has_tree(points: &Points, members: usize) -> bool {
        let dimensions = points.width();
        points.is_dense()
            && (dimensions <= MOST_TREE_DIMENSIONS
                || dimensions <= MOST_NARROW_DIMENSIONS && members >= 16 << (dimensions / 2 + 2))
    }

    /// The members, in the order in which they are best searched for.
    pub fn members(&self) -> &[u32] {
        match self {
            Self::Tree(tree) => &tree.order,
            Self::Flat(Flat::Panels(panels, _)) => &panels.members,
            Self::Flat(Flat::Overlaps(overlaps)) => &overlaps.members,
            Self::Filter(filter) => &filter.members,
        }
    }

    /// Whether the separations that it offers as exact may differ from a pair's own in the last bit.
    pub fn rounds_otherwise(&self) -> bool {
        matches!(self, Self::Tree(tree) if tree.dimensions >= 8)
    }

    /// Offers each of the `wanted` queries' collector every member that it may need. Where members
    /// ascend, those from the point `end` on may be left out.
    pub fn scan(&self, queries: &Points, wanted: &[u32], lists: &mut [impl Collector], end: u32) {
        let count = || self.members().partition_point(|&k| k < end);
        match self {
            Self::Tree(tree) => {
                wanted.iter().zip(lists).for_each(|(&i, list)| tree.search(&queries.row(i), list))
            }
            Self::Flat(Flat::Panels(panels, frame)) => {
                let rows: Vec<_> = (0..wanted.len()).collect();
                panels.scan(&QueryBatch::new(frame, queries, wanted), &rows, lists, count());
            }
            Self::Flat(Flat::Overlaps(overlaps)) => overlaps.scan(queries, wanted, lists, count()),
            Self::Filter(filter) => filter.scan(queries, wanted, lists, count()),
        }
    }
}

impl<'a> Flat<'a> {
    pub fn new(points: &'a Points, members: Vec<u32>) -> Result<Self, Error> {
        if !points.is_dense() {
            return Ok(Self::Overlaps(Overlaps::new(points, members)));
        }
        Self::of_prefix(points, members, points.width())
    }

    /// An index of dense rows that knows their first so many features. If those are not all, a
    /// collector is offered more members than it needs, with no upper bound on their separations.
    pub fn of_prefix(points: &'a Points, members: Vec<u32>, width: usize) -> Result<Self, Error> {
        let frame = CoordinateFrame::new(points, &members, width);
        Ok(Self::Panels(Panels::new(points, &frame, members)?, frame))
    }

    /// Writes a row of similarities to all members for each of a few `wanted` points. They may be
    /// rounded, by some millionths of the distance as a rule.
    pub fn fill(&self, wanted: &[u32], similarities: &mut [f64]) {
        match self {
            Self::Panels(panels, frame) => {
                panels.fill(&QueryBatch::new(frame, panels.points, wanted), similarities)
            }
            Self::Overlaps(overlaps) => overlaps.fill(wanted, similarities),
        }
    }
}
