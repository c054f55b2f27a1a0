//! The pairs of points within a threshold of each other, by an exact search or by hashing.

mod exact;
mod hashed;

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sparse_ap::noise::sampled;
use sparse_ap::{Cancel, Similarities};
use sparse_ap_driver::{Error as RunError, RangeSearch, ThresholdGraph};

use super::hashing::Hashing;
use super::join::{ClosePair, Join};
use super::prefix::telling_prefix;
use super::{BATCH, is_cheap};
use crate::copies::firsts;
use crate::error::Error;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::MOST_NARROW_DIMENSIONS;

/// The most edges that a threshold may give. Clustering them takes about 20 GB.
pub const MOST_WITHIN_EDGES: usize = 500_000_000;
/// The sample that estimates the edges has one point in this many on each side, and so some thousand
/// edges at the limit.
const POINTS_PER_SAMPLE: usize = 512;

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
    let search = ThresholdSearch::new(points, least_similarity, Some(true), cancel)?;
    let (all, originals) = (points.all(), points.originals());
    let firsts = firsts(&originals);
    let graph = search.with_copies(search.graph(&firsts, &firsts)?, &all, &originals)?;
    Ok(ThresholdGraph { similarities: graph, originals, is_whole: true, recall: None })
}

pub(crate) struct ThresholdSearch<'a> {
    points: &'a Points,
    least_similarity: f64,
    /// No pair with this separation or more reaches the threshold.
    limit: f64,
    /// If hashing may be used: its signatures, and the features that an exact search would multiply.
    hashing: Option<(Hashing<'a>, usize)>,
    /// The pairs that were found, and an estimate of all that there are, once hashing is used or asked for.
    tally: Mutex<Option<[f64; 2]>>,
    cancel: &'a Cancel,
}

impl<'a> ThresholdSearch<'a> {
    /// `is_exact` forbids or allows hashing. By default, only many wide rows are hashed.
    pub fn new(
        points: &'a Points,
        least_similarity: f64,
        is_exact: Option<bool>,
        cancel: &'a Cancel,
    ) -> Result<Self, Error> {
        let (metric, width) = (points.space().metric, points.width());
        metric.check_least_similarity(least_similarity)?;
        let limit = metric.separation_beyond(least_similarity);
        // Signatures know only angles, which say nothing of a sum of absolute differences.
        let is_hashed = !is_exact.unwrap_or(is_cheap(points))
            && points.is_dense()
            && width > MOST_NARROW_DIMENSIONS
            && metric != Metric::Manhattan;
        let hashing = is_hashed.then(|| Hashing::new(points, limit, cancel)).transpose()?;
        let prefix = || telling_prefix(points, &points.all(), limit).unwrap_or(width);
        let hashing = hashing.map(|hashing| (hashing, prefix()));
        let tally = Mutex::new((is_exact == Some(false)).then_some([0.0; 2]));
        Ok(Self { points, least_similarity, limit, hashing, tally, cancel })
    }

    /// The number of close pairs among some `members`, with the limit of [`within`].
    pub fn count(&self, members: &[u32]) -> Result<usize, Error> {
        self.check_sample(Join::among(members))?;
        Ok(self.scanned(Join::among(members), |pairs| Ok(pairs.len()))?.into_iter().sum())
    }

    /// The edges from the `clients` to the `candidates`. A pair of points that are both is measured once.
    fn graph(&self, clients: &[u32], candidates: &[u32]) -> Result<Similarities, Error> {
        let split = |rows: &[u32], others: &[u32]| -> (Vec<_>, Vec<_>) {
            let mut is_other = vec![false; self.points.count()];
            others.iter().for_each(|&i| is_other[i as usize] = true);
            rows.iter().partition(|&&i| is_other[i as usize])
        };
        let (both, only_clients) = split(clients, candidates);
        let only_candidates = split(candidates, clients).1;
        // Three searches read the rows more often, which only many shared points repay.
        let joins = match 4 * both.len() > clients.len().max(candidates.len()) {
            true => vec![
                Join::among(&both),
                Join::between(&both, &only_candidates),
                Join::between(&only_clients, candidates),
            ],
            false => vec![Join::between(clients, candidates)],
        };
        let (mut parts, edges) = (Vec::new(), AtomicUsize::new(0));
        for join in joins {
            self.check_sample(join)?;
            let ways = 1 + usize::from(join.is_halved);
            // A sample can miss a small and very dense region.
            let counted = |pairs: Vec<ClosePair>| {
                let more = ways * pairs.len();
                self.check_edges(edges.fetch_add(more, Relaxed) + more).map(|()| pairs)
            };
            parts.extend(self.pairs(join, true, &counted)?.into_iter().map(|pairs| (pairs, ways)));
        }
        let (points, edges) = (self.points.count(), edges.into_inner());
        Ok(Similarities::of_parts(points, edges, &parts, |(pairs, ways)| {
            pairs.iter().flat_map(|&(i, k, s)| [(i, k, s), (k, i, s)].into_iter().take(*ways))
        })?)
    }

    /// A pair if it is close, turned back if its join `is_turned`.
    #[inline]
    fn close(&self, [a, b]: [u32; 2], is_turned: bool) -> Option<ClosePair> {
        let (i, k) = if is_turned { (b, a) } else { (a, b) };
        Some((i, k, self.points.similarity(i, k))).filter(|pair| pair.2 >= self.least_similarity)
    }

    /// Fails if a sample shows too many edges.
    fn check_sample(&self, join: Join<'_>) -> Result<(), Error> {
        let all = Join::between(join.queries, join.members).pairs();
        if all <= MOST_WITHIN_EDGES as f64 {
            return Ok(());
        }
        let sample = |seed, rows: &[u32]| -> Vec<_> {
            sampled(seed, rows, rows.len().div_ceil(POINTS_PER_SAMPLE).max(BATCH))
        };
        let (queries, members) = (sample(1, join.queries), sample(2, join.members));
        let sample = Join::between(&queries, &members);
        let found: usize = self.scanned(sample, |pairs| Ok(pairs.len()))?.into_iter().sum();
        self.check_edges((found as f64 / sample.pairs() * all) as usize)
    }

    fn check_edges(&self, edges: usize) -> Result<(), Error> {
        let too_many = Error::TooManyWithin { edges, points: self.points.count() };
        if edges > MOST_WITHIN_EDGES { Err(too_many) } else { Ok(()) }
    }
}

impl RangeSearch for ThresholdSearch<'_> {
    fn edges(&self, clients: &[u32], candidates: &[u32]) -> Result<Similarities, RunError> {
        Ok(self.graph(clients, candidates)?)
    }

    fn originals(&self) -> Vec<u32> {
        self.points.originals()
    }

    fn with_copies(
        &self,
        graph: Similarities,
        clients: &[u32],
        originals: &[u32],
    ) -> Result<Similarities, RunError> {
        let first = |i: u32| originals[i as usize];
        let copies: Vec<_> = clients.iter().copied().filter(|&i| first(i) != i).collect();
        if copies.is_empty() {
            return Ok(graph);
        }
        let edges = copies.iter().map(|&i| 2 + graph.row(first(i) as usize).0.len()).sum();
        self.check_edges(graph.edges() + edges)?;
        let (points, equal) = (graph.points(), self.points.space().metric.similarity(0.0));
        let added = Similarities::of_parts(points, edges, &copies, |&i| {
            let links = [(i, first(i), equal), (first(i), i, equal)];
            graph.edges_of(first(i)).map(move |(_, k, s)| (i, k, s)).chain(links)
        })?;
        Ok(graph.union(&added)?)
    }

    fn recall(&self) -> Option<f64> {
        let [found, all] = (*self.tally.lock().ok()?)?;
        Some(if all > 0.0 { found / all } else { 1.0 })
    }
}
