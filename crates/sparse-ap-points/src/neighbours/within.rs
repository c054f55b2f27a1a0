//! All pairs of points within a threshold of each other.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use sparse_ap::memory::{push, reserve};
use sparse_ap::noise::uniform;
use sparse_ap::{Cancel, Edges, InputOrder, Similarities};
use sparse_ap_driver::ThresholdGraph;

use super::{BATCH, Collector, Index};
use crate::error::Error;
use crate::points::Points;

/// The most edges that a threshold may give. Clustering them takes about 20 GB.
pub const MOST_WITHIN_EDGES: usize = 500_000_000;
/// The edges are estimated from this many points' neighbours, which are counted in rounds.
const SAMPLE: usize = 768;
const ROUND: usize = 96;

/// Links all pairs whose similarity is at least `least_similarity`, by an exact search.
///
/// Equal rows would make a clique, so only the first of them, their *original*, is searched for.
/// A *copy* has an edge to its original and one back, at the similarity of equal rows, and also
/// the original's edges to other originals. No other point has an edge to a copy.
///
/// More than [`MOST_WITHIN_EDGES`] are refused, mostly on a sample and before the search.
pub fn within(
    points: &Points,
    least_similarity: f64,
    cancel: &Cancel,
) -> Result<ThresholdGraph, Error> {
    let originals = points.originals();
    let members: Vec<_> =
        (0..).zip(&originals).filter(|&(i, &first)| i == first).map(|(i, _)| i).collect();
    let search = ThresholdSearch::new(points, members, least_similarity, cancel)?;
    search.check_sample(&originals)?;
    let mut similarities = search.edges(search.index.members())?.mirrored()?;
    if search.index.members().len() < points.count() {
        similarities =
            with_copies(&similarities, &originals, points.space().metric.similarity(0.0))?;
    }
    Ok(ThresholdGraph { similarities, originals })
}

/// The edges of at least `least_similarity` from each of the first so many `clients` to the `candidates`.
/// Equal rows are points like any others here.
pub(crate) fn within_among(
    points: &Points,
    clients: usize,
    candidates: &[u32],
    least_similarity: f64,
    cancel: &Cancel,
) -> Result<Similarities, Error> {
    let search = ThresholdSearch::new(points, candidates.into(), least_similarity, cancel)?;
    let (search, clients) =
        (ThresholdSearch { is_halved: false, ..search }, &points.all()[..clients]);
    search.check_sample(clients)?;
    search.edges(clients)
}

/// The number of pairs whose similarity is at least `least_similarity`, with the limit of [`within`].
pub(crate) fn count_within(
    points: &Points,
    least_similarity: f64,
    cancel: &Cancel,
) -> Result<usize, Error> {
    let search = ThresholdSearch::new(points, points.all(), least_similarity, cancel)?;
    search.check_sample(&points.all())?;
    let count = |queries: &[u32]| {
        cancel.check()?;
        Ok(search.balls(queries)?.iter().map(Vec::len).sum::<usize>())
    };
    search.index.members().par_chunks(BATCH).with_max_len(1).map(count).sum()
}

struct ThresholdSearch<'a> {
    points: &'a Points,
    index: Index<'a>,
    least_similarity: f64,
    /// No pair with this separation or more reaches the threshold.
    limit: f64,
    /// Whether a query looks only at earlier members. That finds each pair once, in half the work.
    is_halved: bool,
    cancel: &'a Cancel,
}

impl<'a> ThresholdSearch<'a> {
    fn new(
        points: &'a Points,
        members: Vec<u32>,
        least_similarity: f64,
        cancel: &'a Cancel,
    ) -> Result<Self, Error> {
        let metric = points.space().metric;
        metric.check_least_similarity(least_similarity)?;
        let limit = metric.separation_beyond(least_similarity);
        let index = Index::within(points, members, least_similarity)?;
        Ok(Self { points, index, least_similarity, limit, is_halved: true, cancel })
    }

    /// Each query's edges to the members.
    fn balls(&self, queries: &[u32]) -> Result<Vec<Vec<ClosePair>>, sparse_ap::Error> {
        let end = queries.iter().copied().max().filter(|_| self.is_halved).unwrap_or(u32::MAX);
        let ball = |centre| Ball { search: self, centre, found: Ok(Vec::new()) };
        self.collect(queries, end, ball).into_iter().map(|ball| ball.found).collect()
    }

    /// Gives each query a collector, which is offered at least the originals before the point `end`.
    fn collect<C: Collector>(&self, queries: &[u32], end: u32, new: impl Fn(u32) -> C) -> Vec<C> {
        let mut lists: Vec<_> = queries.iter().map(|&i| new(i)).collect();
        self.index.scan(self.points, queries, &mut lists, end);
        lists
    }

    /// Fails if a sample of the points has too many neighbours.
    fn check_sample(&self, originals: &[u32]) -> Result<(), Error> {
        let points = originals.len();
        if points * self.index.members().len() <= MOST_WITHIN_EDGES {
            return Ok(());
        }
        let draw = |place| originals[(uniform(0, place as u64) * points as f64) as usize];
        let (sample, mut found): (Vec<_>, _) = ((0..SAMPLE).map(draw).collect(), 0);
        for (rounds, queries) in (1..).zip(sample.chunks(ROUND)) {
            let tallies = queries.par_chunks(ROUND / 4).flat_map_iter(|queries| {
                self.collect(queries, u32::MAX, |_| Counter { limit: self.limit, count: 0 })
            });
            // Each finds itself too.
            found += tallies.map(|tally| tally.count.saturating_sub(1)).sum::<usize>();
            self.cancel.check()?;
            let scaled = |sampled: usize| (found as f64 / sampled as f64 * points as f64) as usize;
            // Later rounds can only add to what was found.
            if scaled(SAMPLE) > MOST_WITHIN_EDGES {
                return Err(Error::TooManyWithin { edges: scaled(rounds * ROUND), points });
            }
        }
        Ok(())
    }

    /// The edges of some `members` to those of the index.
    fn edges(&self, members: &[u32]) -> Result<Similarities, Error> {
        let (points, ways) = (self.points.count(), 1 + usize::from(self.is_halved));
        let (searched, pairs) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let search = |queries: &[u32]| {
            let balls = self.balls(queries)?;
            let mut found = Vec::new();
            reserve(&mut found, balls.iter().map(Vec::len).sum())?;
            balls.iter().for_each(|ball| found.extend_from_slice(ball));
            // A sample can miss a small and very dense region.
            let searched = searched.fetch_add(queries.len(), Relaxed) + queries.len();
            let edges = ways * (pairs.fetch_add(found.len(), Relaxed) + found.len());
            if edges > MOST_WITHIN_EDGES {
                let edges = (edges as f64 / searched as f64 * members.len() as f64) as usize;
                return Err(Error::TooManyWithin { edges, points });
            }
            self.cancel.check()?;
            Ok(found)
        };
        let batches = members.par_chunks(BATCH);
        let found = batches.with_max_len(1).map(search).collect::<Result<Vec<_>, Error>>()?;
        let mut edges = Edges::default();
        edges.reserve(pairs.into_inner())?;
        found.into_iter().flatten().for_each(|(i, k, similarity)| edges.push(i, k, similarity));
        Ok(Similarities::from_edges(points, edges, InputOrder::Forget)?)
    }
}

/// Counts the points within a separation.
struct Counter {
    limit: f64,
    count: usize,
}

impl Collector for Counter {
    fn limit(&self) -> f64 {
        self.limit
    }

    fn offer(&mut self, point: u32, _: f64, high: f64, exact: impl Fn(u32) -> f64) {
        self.count += usize::from(high < self.limit || exact(point) < self.limit);
    }
}

/// Two points and their similarity.
type ClosePair = (u32, u32, f64);

/// Keeps a point's edges.
struct Ball<'a> {
    search: &'a ThresholdSearch<'a>,
    centre: u32,
    found: Result<Vec<ClosePair>, sparse_ap::Error>,
}

impl Collector for Ball<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.search.limit
    }

    #[inline]
    fn offer(&mut self, point: u32, _: f64, _: f64, _: impl Fn(u32) -> f64) {
        if point < self.centre || point > self.centre && !self.search.is_halved {
            // The tree rounds in its own way, and a pair must have one value everywhere.
            let similarity = self.search.points.similarity(self.centre, point);
            if similarity >= self.search.least_similarity
                && let Ok(found) = &mut self.found
                && let Err(error) = push(found, (self.centre, point, similarity))
            {
                self.found = Err(error);
            }
        }
    }
}

/// Adds the edges of the copies to the `graph` of the originals.
fn with_copies(graph: &Similarities, originals: &[u32], equal: f64) -> Result<Similarities, Error> {
    let points = originals.len();
    let copies = (0..).zip(originals).filter(|&(i, &first)| i != first).count();
    let edges =
        2 * copies + originals.iter().map(|&k| graph.row(k as usize).0.len()).sum::<usize>();
    if edges > MOST_WITHIN_EDGES {
        return Err(Error::TooManyWithin { edges, points });
    }
    Ok(Similarities::generated(points, edges, |i| {
        let first = originals[i as usize];
        let links = (i != first).then_some([(i, first, equal), (first, i, equal)]);
        graph.edges_of(first).map(move |(_, k, s)| (i, k, s)).chain(links.into_iter().flatten())
    })?)
}
