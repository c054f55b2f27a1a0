//! A round's graph where any block of similarities can be had.

use std::ops::Range;

use rayon::prelude::*;
use sparse_ap::best::Best;
use sparse_ap::noise::uniform;
use sparse_ap::{Edges, InputOrder, Similarities};

use super::probes::{LEAST_DEPTH, Meeting, Standing, needed_depth};
use super::{ROWS, Table, best, shortfalls};
use crate::error::Error;
use crate::options::Settings;

/// Candidates for each cluster. A narrow round has few. A wide one has enough for its search to move
/// many exemplars together, or fewer where each point meets many clusters.
const NARROW: f64 = 5.0;
const WIDE: Range<f64> = 12.0..22.0;
/// The candidates that a point meets in a wide round, between those limits.
const MET_CANDIDATES: f64 = 140.0;
/// The points times the candidates of each cluster: nobody waits for less, and more takes gigabytes.
const WIDE_WORK: Range<f64> = 8e4..4e6;
/// Small clusters change by long chains of moves, so their points need about this many edges, and
/// get them from up to this many clusters.
const FEWEST_EDGES: f64 = 30.0;
const MOST_DROPPED: usize = 10;
/// The sampled points that a candidate is priced on in a narrow round.
const NARROW_CLIENTS: f64 = 100.0;
/// How a wide round prices its candidates. Sparing prices lose a few hundredths of a percent.
const PRICES: Pricing = Pricing { recall: 0.96, clients: 1600.0 };
const SPARING_PRICES: Pricing = Pricing { recall: 0.85, clients: 400.0 };
/// Fewer sampled points in a cluster do not tell its best members from the rest.
const FEWEST_CLIENTS: f64 = 16.0;

/// The shares of the candidates that are the best swaps, and that are drawn by what adding them gains.
/// The rest are drawn by their own shortfall, so that no group hides behind one that gains more.
const SWAPS: f64 = 0.5;
const ADDS: f64 = 0.35;
/// The power of its gain that a candidate's chance follows. The very best are often neighbours.
const SHARPNESS: f64 = 8.0;
/// A costly cluster gets further candidates as if it had at most so many times the mean shortfall.
const MOST_SHARE: f64 = 4.0;

/// A move that pays leaves no cluster this many times worse off.
const ALLOWANCE: f64 = 4.0;
/// A cluster's members may be this many times nearer than its exemplar, in allowances.
const MEMBERS_REACH: f64 = 2.0;

struct Pricing {
    /// The share of the points that should meet the candidate that they would join.
    recall: f64,
    /// The sampled points.
    clients: f64,
}

/// How much a round looks at.
#[derive(Clone, Copy)]
pub(super) struct Breadth {
    /// The nearest exemplars whose clusters a point meets, unless it meets all.
    pub depth: Option<usize>,
    /// Sampled points for each cluster.
    pub clients: f64,
    /// Candidates for each cluster.
    candidates: f64,
    /// A point gets edges to the candidates that it would join without so many of its best exemplars.
    dropped: usize,
}

impl Breadth {
    pub fn new(
        table: &dyn Table,
        is_exemplar: &[bool],
        is_wide: bool,
        is_sparing: bool,
        effort: usize,
    ) -> Result<Self, Error> {
        let (points, clusters) =
            (is_exemplar.len() as f64, is_exemplar.iter().filter(|&&is| is).count());
        if !is_wide {
            let depth = (clusters >= 3 * LEAST_DEPTH).then_some(LEAST_DEPTH);
            return Ok(Self {
                depth,
                clients: NARROW_CLIENTS / depth.unwrap_or(clusters) as f64,
                candidates: NARROW,
                dropped: 1,
            });
        }
        let Pricing { recall, clients } = if is_sparing { SPARING_PRICES } else { PRICES };
        let (depth, effort) = (needed_depth(table, is_exemplar, recall)?, effort as f64);
        let met = depth.unwrap_or(clusters) as f64;
        let usual = (MET_CANDIDATES / met).clamp(WIDE.start, WIDE.end);
        let candidates = usual.clamp(WIDE_WORK.start / points, WIDE_WORK.end / points).max(NARROW);
        let each = candidates.min(points / clusters as f64);
        let dropped = ((effort * FEWEST_EDGES.min(WIDE_WORK.end / points) / each) as usize)
            .clamp(if candidates > NARROW { 2 } else { 1 }, MOST_DROPPED);
        let depth = depth.map(|depth| depth.max(dropped + 2));
        Ok(Self {
            depth,
            clients: effort * (clients / met).max(FEWEST_CLIENTS),
            candidates: effort * candidates,
            dropped,
        })
    }

    /// The nearest exemplars that a point gets edges to.
    fn kept(self) -> usize {
        LEAST_DEPTH.max(self.dropped + 2)
    }

    /// How many nearest exemplars each point must know.
    pub fn ranks(self) -> usize {
        self.depth.unwrap_or(0).max(self.kept())
    }
}

/// What a round starts from.
pub(super) struct Round<'a> {
    pub table: &'a dyn Table,
    pub standing: &'a Standing,
    pub preferences: &'a [f64],
    pub peaks: &'a [f64],
    pub breadth: Breadth,
    pub seed: u64,
    /// Each exemplar and its other members.
    pub clusters: Vec<(u32, Vec<u32>)>,
    /// How far each member is from its peak.
    pub shortfalls: Vec<f64>,
    /// The mean sum of the shortfalls in a cluster.
    pub usual: f64,
    /// Whether the count is free, so that any point may lead instead of joining.
    may_lead: bool,
    /// How much worse off each point could end. A cluster that lies apart needs no edges into others.
    allowances: Vec<f64>,
    /// Each point has no edge at or below this. Its ranking lies too far from the next one's to be
    /// read at every visit.
    floors: Vec<f64>,
}

impl<'a> Round<'a> {
    pub fn new(
        table: &'a dyn Table,
        standing: &'a Standing,
        preferences: &'a [f64],
        peaks: &'a [f64],
        breadth: Breadth,
        settings: Settings,
    ) -> Self {
        let (shortfalls, clusters) =
            (shortfalls(&standing.assignment, Some(peaks)), standing.members());
        let usual = (shortfalls.iter().sum::<f64>() / clusters.len() as f64).max(f64::MIN_POSITIVE);
        let (may_lead, mut allowances) =
            (settings.clusters.is_none(), vec![f64::INFINITY; peaks.len()]);
        for &(k, ref members) in &clusters {
            let own: f64 = members.iter().map(|&i| shortfalls[i as usize]).sum();
            let opening_cost =
                if may_lead { peaks[k as usize] - preferences[k as usize] } else { 0.0 };
            // In a small cluster, one member may bear it all.
            let allowance = ALLOWANCE * own.max(usual).max(opening_cost)
                / if breadth.dropped > 2 { 1.0 } else { members.len() as f64 };
            members
                .iter()
                .for_each(|&i| allowances[i as usize] = allowance.max(shortfalls[i as usize]));
        }
        let mut round = Self {
            table,
            standing,
            preferences,
            peaks,
            breadth,
            seed: settings.seed,
            clusters,
            shortfalls,
            usual,
            may_lead,
            allowances,
            floors: Vec::new(),
        };
        let floor = |(i, allowance): (u32, &f64)| {
            round.without(i, breadth.dropped).max(round.without(i, 0) - allowance)
        };
        round.floors = (0..).zip(&round.allowances).map(floor).collect();
        round
    }

    /// Each point's edges to its nearest exemplars, and to the candidates that it might join.
    pub fn graph(&self) -> Result<Similarities, Error> {
        let (points, clusters) = (self.shortfalls.len(), self.clusters.len());
        let is_candidate =
            match self.breadth.candidates * clusters as f64 >= (points - clusters) as f64 {
                true => vec![true; points],
                false => self.choose()?,
            };
        let meetings =
            self.meetings(self.members().filter(|&k| is_candidate[k as usize]), 0..points as u32);
        let parts = meetings
            .par_iter()
            .map(|meeting| self.edges(meeting))
            .collect::<Result<Vec<_>, _>>()?;
        let mut edges = Edges::default();
        edges.reserve(
            self.breadth.kept() * points
                + parts.iter().flatten().map(|part| part.values.len()).sum::<usize>(),
        )?;
        for part in parts.into_iter().flatten() {
            edges.sources.extend(part.sources);
            edges.targets.extend(part.targets);
            edges.values.extend(part.values);
        }
        for i in 0..points as u32 {
            let nearest = self.standing.ranked(i)[..self.breadth.kept()]
                .iter()
                .filter(|edge| edge.1.is_finite());
            nearest.for_each(|&(k, s)| edges.push(i, k, s));
        }
        Ok(Similarities::from_edges(points, edges, InputOrder::Forget)?)
    }

    /// All but the exemplars, cluster by cluster.
    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.clusters.iter().flat_map(|cluster| cluster.1.iter().copied())
    }

    pub fn meetings(
        &self,
        candidates: impl Iterator<Item = u32>,
        clients: impl Iterator<Item = u32>,
    ) -> Vec<Meeting> {
        let floor =
            |i: u32| self.standing.ranked(i)[0].1 - MEMBERS_REACH * self.allowances[i as usize];
        self.standing.meetings(candidates, clients, self.breadth.depth, floor)
    }

    /// What a point would have without so many of its best exemplars.
    pub fn without(&self, i: u32, exemplars: usize) -> f64 {
        let alone = if self.may_lead { self.preferences[i as usize] } else { f64::NEG_INFINITY };
        self.standing.ranked(i)[exemplars].1.max(alone)
    }

    fn edges(&self, Meeting { members, visitors }: &Meeting) -> Result<Vec<Edges>, Error> {
        let (fill, widest) = (self.table.columns(members)?, 2 * self.breadth.candidates as usize);

        let part = |visitors: &[u32]| {
            let (mut edges, mut best, mut block) = (Edges::default(), Best::default(), Vec::new());
            for visitors in visitors.chunks(ROWS) {
                block.resize(visitors.len() * members.len(), 0.0);
                fill(visitors, &mut block)?;
                for (&i, row) in visitors.iter().zip(block.chunks(members.len())) {
                    let floor = self.floors[i as usize];
                    if row.iter().fold(false, |any, &s| any | (s > floor)) {
                        let offers = members.iter().copied().zip(row.iter().copied());
                        let kept = best.of(offers, widest, |k, s| (s > floor) & (k != i));
                        edges.sources.extend(kept.iter().map(|_| i));
                        edges.targets.extend(kept.iter().map(|edge| edge.0));
                        edges.values.extend(kept.iter().map(|edge| edge.1));
                    }
                }
            }
            Ok(edges)
        };
        visitors.par_chunks(4 * ROWS).map(part).collect()
    }

    /// Marks the candidates, which are chosen by what they would gain.
    fn choose(&self) -> Result<Vec<bool>, Error> {
        let (prices, wanted) = (self.prices()?, self.breadth.candidates);
        let chosen = |(_, members): &(u32, Vec<u32>)| {
            let share =
                members.iter().map(|&i| self.shortfalls[i as usize]).sum::<f64>() / self.usual;
            let mut best = Best::default();
            let mut top = |count: f64, score: &dyn Fn(u32) -> f64| -> Vec<_> {
                let scores = members.iter().map(|&k| (k, score(k)));
                best.of(scores, count.ceil() as usize, |_, _| true)
                    .iter()
                    .map(|entry| entry.0)
                    .collect()
            };
            let add = |k: u32| prices[k as usize].add;
            [
                top(SWAPS * wanted, &|k| prices[k as usize].swap),
                top(1.0, &add),
                top(ADDS * wanted * share.min(MOST_SHARE).midpoint(1.0), &|k| {
                    SHARPNESS * add(k).max(0.0).ln() + lot(self.seed, k)
                }),
            ]
            .concat()
        };
        let count = ((1.0 - SWAPS - ADDS) * wanted * self.clusters.len() as f64) as usize;
        let mut is_candidate =
            best(prices.len(), count, |i| self.shortfalls[i].ln() + lot(!self.seed, i as u32));
        let chosen: Vec<_> = self.clusters.par_iter().flat_map_iter(chosen).collect();
        chosen.into_iter().for_each(|k| is_candidate[k as usize] = true);
        Ok(is_candidate)
    }
}

/// Gumbel noise. The highest logarithms of weights, each plus this, are a sample with those weights.
fn lot(seed: u64, point: u32) -> f64 {
    -(-uniform(seed, point.into()).ln()).ln()
}
