//! The pairs of points within a threshold of each other, by an exact search or by hashing.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use sparse_ap::memory::{listed, prefetch, push};
use sparse_ap::noise::stratified;
use sparse_ap::{Cancel, Similarities};
use sparse_ap_driver::{Error as RunError, RangeSearch, ThresholdGraph};

use super::best::firsts;
use super::hashing::{Hashing, PAIRS_AHEAD, Plan};
use super::join::{ClosePair, Join};
use super::prefix::telling_prefix;
use super::{BATCH, Collector, Index, is_cheap};
use crate::error::Error;
use crate::metric::Metric;
use crate::points::Points;
use crate::storage::MOST_NARROW_DIMENSIONS;

/// The most edges that a threshold may give. Clustering them takes about 20 GB.
pub const MOST_WITHIN_EDGES: usize = 500_000_000;
/// The sample that estimates the edges has one point in this many on each side, and so some thousand
/// edges at the limit.
const POINTS_PER_SAMPLE: usize = 512;
/// Measured nanoseconds for each feature: of a pair in a blocked product, and of a row that is prepared for that.
const PRODUCT_WORK: f64 = 0.02;
const PACKING_WORK: f64 = 1.0;
/// With so many pairs of each row to measure, it pays to look for the rows that most of them come from.
const HITS_PER_ROW: f64 = 20.0;
/// After so many cache lines of a row, the processor fetches the rest by itself.
const LINES_AHEAD: usize = 16;
/// The pairs of one search whose odds give its recall.
const RECALL_SAMPLE: usize = 256;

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
        Ok(Similarities::of_parts(
            self.points.count(),
            edges.into_inner(),
            &parts,
            |(pairs, ways)| {
                pairs.iter().flat_map(|&(i, k, s)| [(i, k, s), (k, i, s)].into_iter().take(*ways))
            },
        )?)
    }

    /// The close pairs of a `join` in parts, each of which `check` has seen, by the quickest method.
    fn pairs(
        &self,
        join: Join<'_>,
        may_split: bool,
        check: &(impl Fn(Vec<ClosePair>) -> Result<Vec<ClosePair>, Error> + Sync),
    ) -> Result<Vec<Vec<ClosePair>>, Error> {
        if join.pairs() == 0.0 {
            return Ok(Vec::new());
        }
        let Some((hashing, prefix)) = &self.hashing else { return self.scanned(join, check) };
        // The members fill the vector lanes and make the tasks, so they are the longer list.
        let is_turned = join.queries.len() > join.members.len();
        let turned = if is_turned { Join::between(join.members, join.queries) } else { join };
        let (plan, width) = (hashing.plan(turned), self.points.width() as f64);
        let exact_work = PRODUCT_WORK * *prefix as f64 * join.pairs()
            + PACKING_WORK * width * join.rows() as f64;
        if may_split && plan.hits > HITS_PER_ROW * join.rows() as f64 {
            // A clump near the threshold is a search of its own, so that it alone may be exact.
            let queries = hashing.blurred(join.queries, join.members);
            let members = if join.is_halved {
                queries.clone()
            } else {
                hashing.blurred(join.members, join.queries)
            };
            let sides = [(0, 0), (1, 1), (0, 1), (1, 0)].into_iter().take(if join.is_halved {
                3
            } else {
                4
            });
            let parts = sides.map(|(a, b)| {
                let part = Join {
                    queries: &queries[a],
                    members: &members[b],
                    is_halved: join.is_halved && a == b,
                };
                self.pairs(part, false, check)
            });
            return Ok(parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect());
        } else if plan.work > exact_work {
            return self.scanned(join, check);
        }
        let parts = hashing.search(turned, plan, |pairs| {
            self.cancel.check()?;
            let measured = |(place, &[i, k]): (usize, &[u32; 2])| {
                pairs.get(place + PAIRS_AHEAD).into_iter().flatten().for_each(|&i| self.fetch(i));
                if is_turned { self.close(k, i) } else { self.close(i, k) }
            };
            check(listed(pairs.iter().enumerate().filter_map(measured))?)
        })?;
        self.tally(hashing, plan, &parts);
        Ok(parts)
    }

    fn fetch(&self, point: u32) {
        let row = self.points.storage.row(point);
        row.bytes()[0].chunks(64).take(LINES_AHEAD).for_each(|line| prefetch(line.as_ptr()));
    }

    #[inline]
    fn close(&self, i: u32, k: u32) -> Option<ClosePair> {
        Some((i, k, self.points.similarity(i, k))).filter(|pair| pair.2 >= self.least_similarity)
    }

    /// Counts a pair that had the chance p to be found as 1/p pairs (Horvitz and Thompson 1952).
    fn tally(&self, hashing: &Hashing<'_>, plan: Plan, parts: &[Vec<ClosePair>]) {
        let found: usize = parts.iter().map(Vec::len).sum();
        let sample = parts.iter().flatten().step_by(found / RECALL_SAMPLE + 1);
        let counts: Vec<_> = sample.map(|pair| hashing.chance(plan, pair).recip()).collect();
        let mean = counts.iter().sum::<f64>() / counts.len().max(1) as f64;
        if let Ok(mut tally) = self.tally.lock() {
            let [earlier, all] = tally.unwrap_or_default();
            *tally = Some([earlier + found as f64, all + found as f64 * mean]);
        }
    }

    /// What `keep` makes of each part of the close pairs that an exact search finds.
    fn scanned<T: Send>(
        &self,
        join: Join<'_>,
        keep: impl Fn(Vec<ClosePair>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let index = Index::within(self.points, join.members.into(), self.least_similarity)?;
        let search = |queries: &[u32]| {
            self.cancel.check()?;
            let ball = |&centre: &u32| {
                let end = if join.is_halved { centre } else { u32::MAX };
                Ball { search: self, centre, end, found: Ok(Vec::new()) }
            };
            let mut balls: Vec<_> = queries.iter().map(ball).collect();
            let end = balls.iter().map(|ball| ball.end).max().unwrap_or(0);
            index.scan(self.points, queries, &mut balls, end);
            let found = balls.into_iter().map(|ball| ball.found).collect::<Result<Vec<_>, _>>()?;
            keep(listed(found.into_iter().flatten())?)
        };
        let queries = if join.is_halved { index.members() } else { join.queries };
        queries.par_chunks(BATCH).with_max_len(1).map(search).collect()
    }

    /// Fails if a sample shows too many edges.
    fn check_sample(&self, join: Join<'_>) -> Result<(), Error> {
        let all = Join::between(join.queries, join.members).pairs();
        if all <= MOST_WITHIN_EDGES as f64 {
            return Ok(());
        }
        let sample = |seed, rows: &[u32]| -> Vec<_> {
            let count = rows.len().div_ceil(POINTS_PER_SAMPLE).max(rows.len().min(BATCH));
            (0..count).map(stratified(seed, rows.len(), count)).map(|j| rows[j as usize]).collect()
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

    /// See [`RangeSearch::with_copies`].
    fn with_copies(
        &self,
        graph: Similarities,
        clients: &[u32],
        originals: &[u32],
    ) -> Result<Similarities, Error> {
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
        Ok(self.with_copies(graph, clients, originals)?)
    }

    fn recall(&self) -> Option<f64> {
        let [found, all] = (*self.tally.lock().ok()?)?;
        Some(if all > 0.0 { found / all } else { 1.0 })
    }
}

/// Keeps a point's edges to those before the point `end`.
struct Ball<'a> {
    search: &'a ThresholdSearch<'a>,
    centre: u32,
    end: u32,
    found: Result<Vec<ClosePair>, sparse_ap::Error>,
}

impl Collector for Ball<'_> {
    #[inline]
    fn limit(&self) -> f64 {
        self.search.limit
    }

    #[inline]
    fn offer(&mut self, point: u32, _: f64, _: f64, _: impl Fn(u32) -> f64) {
        // The tree rounds in its own way, and a pair must have one value everywhere.
        if point < self.end
            && point != self.centre
            && let Some(pair) = self.search.close(self.centre, point)
            && let Ok(found) = &mut self.found
            && let Err(error) = push(found, pair)
        {
            self.found = Err(error);
        }
    }
}
