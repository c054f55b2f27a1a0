//! The input: which points may join which, and how well they would fit.

mod build;
mod grouping;
mod jaccard;
mod tidy;

use std::hint::select_unpredictable;
use std::num::Wrapping;

use rayon::prelude::*;
use sprs::CsMatViewI;

pub use build::{Edges, InputOrder, neighbour_edges, rows_of_columns};
pub(crate) use tidy::tidy_rows;

use crate::best::Best;
use crate::error::{Error, check_length};
use crate::memory::listed;
use crate::noise::mixed;
use crate::rows::{Rows, fill_row};
use crate::sets::DisjointSets;
use crate::share::Share;

/// The most points a graph may have. Indices are `u32`, whose largest value means "no point".
pub const MAX_POINTS: usize = u32::MAX as usize - 1;

/// Known similarities between points `0..n`: `s(i, k)` is how well `k` suits as the exemplar of `i`.
///
/// They need not be symmetric. Every constructor applies the same rules: a repeated pair counts
/// with its largest value, `-inf` is a missing edge, NaN and `+inf` are errors, zero is an edge
/// like any other, and `s(i, i)` is set aside as the [diagonal](Self::diagonal).
#[derive(Clone, Debug, PartialEq)]
pub struct Similarities {
    /// Each row is sorted, and has neither a repeated column nor its own point.
    rows: Rows,
    diagonal: Vec<(u32, f64)>,
    input_ranks: Option<Vec<usize>>,
    share: Share,
}

impl Similarities {
    /// The number of points, which is at least 1.
    #[inline]
    pub fn points(&self) -> usize {
        self.rows.len()
    }

    /// The number of known ordered pairs of different points.
    pub fn edges(&self) -> usize {
        self.rows.columns.len()
    }

    /// Whether every pair of different points has a similarity.
    pub fn is_full(&self) -> bool {
        self.edges() == self.points() * (self.points() - 1)
    }

    /// The edges as a CSR matrix.
    pub fn matrix(&self) -> CsMatViewI<'_, f64, u32, usize> {
        let (Rows { offsets, columns, values }, shape) =
            (&self.rows, (self.points(), self.points()));
        // SAFETY: the rows are sorted and hold distinct points, as debug builds confirm. Checking that
        // again would take a pass over all edges.
        unsafe { CsMatViewI::new_unchecked(sprs::CSR, shape, offsets, columns, values) }
    }

    /// The points that `point` may join, ascending, and its similarities to them.
    ///
    /// # Panics
    /// If `point` is out of range, as indexing a slice does.
    #[inline]
    pub fn row(&self, point: usize) -> (&[u32], &[f64]) {
        self.rows().row(point)
    }

    /// The edges of one of the points, as triples.
    #[doc(hidden)]
    #[inline]
    pub fn edges_of(&self, point: u32) -> impl Iterator<Item = (u32, u32, f64)> + '_ {
        self.rows().entries(point as usize).map(move |(k, value)| (point, k, value))
    }

    /// `s(point, candidate)`, if that edge is known.
    #[inline(always)]
    pub fn get(&self, point: u32, candidate: u32) -> Option<f64> {
        let (columns, values) =
            ((point as usize) < self.points()).then(|| self.row(point as usize))?;
        if columns.len() + 1 == self.points() {
            // A full row's columns need not be read, which halves the cache misses.
            return values
                .get(candidate as usize - usize::from(candidate > point))
                .copied()
                .filter(|_| candidate != point);
        }
        // A column lies before its own number by at most as many places as the row has gaps.
        let first = (candidate as usize + columns.len()).saturating_sub(self.points());
        let window = columns.get(first..columns.len().min(candidate as usize + 1))?;
        window.binary_search(&candidate).ok().map(|place| values[first + place])
    }

    /// Every edge as `(i, k, s(i, k))`, by row and then by column.
    pub fn triples(&self) -> impl Iterator<Item = (u32, u32, f64)> + '_ {
        self.rows().triples(0..self.points())
    }

    /// The `(i, s(i, i))` that the input gave, ascending. They count only as a diagonal preference.
    pub fn diagonal(&self) -> &[(u32, f64)] {
        &self.diagonal
    }

    /// For each of the [`triples`](Self::triples), a number that rises with its place in the input.
    ///
    /// `None` if the order was not kept, or was by row and then by column anyway.
    pub fn input_ranks(&self) -> Option<&[usize]> {
        self.input_ranks.as_deref()
    }

    /// Each point's largest similarity, or `f64::MIN` if it has no edge.
    #[doc(hidden)]
    pub fn peaks(&self) -> Vec<f64> {
        let peak =
            |i| self.row(i).1.iter().fold(f64::MIN, |peak, &s| if s > peak { s } else { peak });
        self.rows().par_rows().map(peak).collect()
    }

    /// Whether some pair of points has an edge in both directions.
    pub fn has_mutual_pair(&self) -> bool {
        self.triples().any(|(i, k, _)| self.get(k, i).is_some())
    }

    /// Whether some pair of points has a different similarity in each direction.
    pub fn has_unequal_pair(&self) -> bool {
        let has_unequal_reverse = |i: usize| {
            let mut later = self.edges_of(i as u32).filter(|&(i, k, _)| i < k);
            later.any(|(i, k, value)| self.get(k, i).is_some_and(|back| differ(value, back)))
        };
        !self.is_symmetric() && self.rows().par_rows().any(has_unequal_reverse)
    }

    /// Whether each edge has its reverse, with the very same value.
    ///
    /// Looking each one up would miss the cache. The hashes of an edge and its reverse cancel in a sum,
    /// and any others do so once in 2^64 times.
    pub(crate) fn is_symmetric(&self) -> bool {
        let rows = self.rows();
        let hashes = |i: usize| {
            let hash = |(i, k, value): (u32, u32, f64)| {
                let hash = mixed(value.to_bits(), u64::from(i.min(k)) << 32 | u64::from(i.max(k)));
                Wrapping(select_unpredictable(i < k, hash, hash.wrapping_neg()))
            };
            self.edges_of(i as u32).map(hash).sum::<Wrapping<u64>>()
        };
        // Most other graphs show it at once.
        self.triples().take(64).all(|(i, k, value)| self.get(k, i) == Some(value))
            && rows.par_rows().map(hashes).sum::<Wrapping<u64>>().0 == 0
    }

    /// The undirected graph: each edge also runs the other way, and the larger value counts.
    pub fn mirrored(self) -> Result<Self, Error> {
        if self.is_symmetric() {
            return Ok(Self { input_ranks: None, ..self });
        }
        // Merging each pair's two directions first keeps the peak of memory a third lower.
        let mut upper = self.rows.regrouped(|(i, k, value)| [(i.min(k), i.max(k), value)])?;
        drop(self.rows);
        tidy_rows(&mut upper, |value| value);
        // Each row gets its lower columns in order, and then its own.
        Ok(Self::assemble(upper.both_ways()?, self.diagonal, None))
    }

    /// Declares that this is one process's part of a graph.
    pub(crate) fn shared(self, share: Share) -> Self {
        Self { share, ..self }
    }

    /// The similarities of the edges, by row and then by column.
    pub fn values(&self) -> &[f64] {
        &self.rows.values
    }

    #[doc(hidden)]
    pub fn share(&self) -> &Share {
        &self.share
    }

    /// The edges of at least the similarity `least`, each with a new `value`.
    #[doc(hidden)]
    pub fn within(&self, least: f64, value: impl Fn(f64) -> f64 + Sync) -> Result<Self, Error> {
        let rows = self.rows().filtered(|_, _, s| s >= least, |_, s| value(s))?;
        Ok(Self::assemble(rows, Vec::new(), None).shared(self.share.clone()))
    }

    /// Each point's `count` most similar edges that lead to a candidate.
    pub fn nearest(&self, is_candidate: &[bool], count: usize) -> Result<Self, Error> {
        check_length("candidate flags", self.points(), is_candidate.len())?;
        let input = self.rows();
        let mut rows =
            Rows::with_lengths((0..input.len()).map(|i| input.span(i).len().min(count)))?;
        let candidates: Vec<_> =
            (0..input.len() as u32).filter(|&k| is_candidate[k as usize]).collect();
        let lengths = rows.edit_rows(|best: &mut Best, i, columns, values| {
            let row = input.row(i).1;
            let best = if row.len() + 1 == input.len() && !row.is_empty() {
                // A full row's columns need not be read.
                let edge = |&k: &u32| {
                    (k, row[(k as usize - usize::from(k as usize > i)).min(row.len() - 1)])
                };
                best.of(candidates.iter().map(edge), count, |k, _| k as usize != i)
            } else if 4 * candidates.len() < row.len() {
                best.of(
                    candidates.iter().filter_map(|&k| Some((k, self.get(i as u32, k)?))),
                    count,
                    |_, _| true,
                )
            } else {
                best.of(input.entries(i), count, |k, _| is_candidate[k as usize])
            };
            fill_row(columns, values, best.iter().copied());
            best.len()
        });
        rows.truncate_rows(lengths);
        Ok(Self::assemble(rows, Vec::new(), None).shared(self.share.clone()))
    }

    /// The edges that are allowed, each multiplied by the weight of the point that it leaves.
    #[doc(hidden)]
    pub fn weighted(
        &self,
        weight: impl Fn(u32) -> f64 + Sync,
        is_allowed: impl Fn(u32, u32) -> bool + Sync,
    ) -> Result<Self, Error> {
        let weighted = |i: usize, s: f64| bounded(weight(i as u32) * s);
        let rows = self.rows().filtered(|i, k, _| is_allowed(i as u32, k), weighted)?;
        let ranks = self.input_ranks().map(|ranks| {
            let edges = ranks.iter().zip(self.triples());
            listed(edges.filter(|&(_, (i, k, _))| is_allowed(i, k)).map(|(&rank, _)| rank))
        });
        let ranks = ranks.transpose()?;
        Ok(Self { share: self.share.clone(), ..Self::assemble(rows, self.diagonal.clone(), ranks) })
    }

    /// The edges that get a new `value`, and one further point, the *hub*, to which each point with a
    /// `fallback` has an edge. The hub has none, so it is always an exemplar. The graph must be whole.
    #[doc(hidden)]
    pub fn with_hub(
        &self,
        value: impl Fn(u32, u32, f64) -> Option<f64> + Sync,
        fallback: impl Fn(u32) -> Option<f64> + Sync,
    ) -> Result<Self, Error> {
        let (hub, value) = (self.points(), &value);
        let row = |i: usize| {
            let edges = self.rows.entries(i);
            let edges = edges.filter_map(move |(k, s)| Some((k, value(i as u32, k, s)?)));
            edges.chain(fallback(i as u32).map(|s| (hub as u32, s)))
        };
        let lengths: Vec<_> = self.rows.par_rows().map(|i| row(i).count()).collect();
        let mut rows = Rows::filled(lengths, |i| row(i).map(|(k, s)| (k, bounded(s))))?;
        rows.offsets.push(rows.columns.len());
        Ok(Self::assemble(rows, Vec::new(), None))
    }

    /// The edges of two graphs on the same points. Where both have one, the larger value counts.
    #[doc(hidden)]
    pub fn union(self, other: &Self) -> Result<Self, Error> {
        let (ours, theirs) = (self.rows(), other.rows());
        let lengths = (0..ours.len()).map(|i| ours.span(i).len() + theirs.span(i).len());
        let mut both = Rows::filled(lengths, |i| ours.entries(i).chain(theirs.entries(i)))?;
        drop(self.rows);
        tidy_rows(&mut both, |value| value);
        Ok(Self::assemble(both, self.diagonal, None))
    }

    /// The number of groups of points that edges link, in either direction.
    pub fn components(&self) -> usize {
        let mut groups = DisjointSets::new(self.points());
        self.points() - self.triples().filter(|&(i, k, _)| groups.join(i, k)).count()
    }

    #[inline]
    pub(crate) fn rows(&self) -> &Rows {
        &self.rows
    }

    fn assemble(rows: Rows, diagonal: Vec<(u32, f64)>, input_ranks: Option<Vec<usize>>) -> Self {
        let graph = Self { rows, diagonal, input_ranks, share: Share::default() };
        debug_assert!(graph.matrix().check_compressed_structure().is_ok());
        graph
    }
}

/// A weighted marker such as -1e300 must stay an edge, and adding 0 makes the two zeros one.
fn bounded(value: f64) -> f64 {
    (value + 0.0).clamp(f64::MIN, f64::MAX)
}

/// Whether two similarities are further apart than rounding in single precision explains.
pub(crate) fn differ(one: f64, other: f64) -> bool {
    const ROUNDING: f64 = 1e-6;
    (one - other).abs() > ROUNDING * one.abs().min(other.abs())
}
