//! A round's graph where any block of similarities can be had.

use rayon::prelude::*;
use sparse_ap::best::Best;

use sparse_ap::{Edges, InputOrder, Similarities};

use super::probes::{LEAST_DEPTH, Meeting, Standing, is_worth_ranking, listed, needed_depth};
use super::{AllPairs, PairsTuning, ROWS, Table, best, lot, shortfalls};
use crate::error::Error;
use crate::options::Settings;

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
        tuning: PairsTuning,
    ) -> Result<Self, Error> {
        let (exemplars, narrow) = (listed(is_exemplar), tuning.narrow_candidates);
        let depth = match is_wide {
            true => needed_depth(table, is_exemplar, tuning)?,
            false => Some(LEAST_DEPTH).filter(|&depth| is_worth_ranking(depth, exemplars.len())),
        };
        let met = depth.unwrap_or(exemplars.len()) as f64;
        if !is_wide {
            let clients = tuning.fewest_clients;
            return Ok(Self { depth, clients, candidates: narrow, dropped: 1 });
        }
        let share = (tuning.met_candidates / (met * tuning.candidates)).clamp(0.5, 1.0);
        let points = is_exemplar.len() as f64;
        let most = tuning.most_edges / points;
        let candidates =
            (tuning.candidates * share.max(tuning.free_points / points)).min(most).max(narrow);
        // Where a point meets all clusters, most of the sample lies too far away to tell a price.
        let sample = if depth.is_some() { tuning.clients } else { 3.0 * tuning.clients };
        let clients = (sample / met).max(tuning.fewest_clients);
        Ok(Self { depth, clients, candidates, dropped: if candidates > narrow { 2 } else { 1 } })
    }

    /// The mean size of a point's cluster up to which lists of neighbours serve better than prices. Where
    /// many clusters touch, prices take longer and the exemplars are near to most, so it is twice as high.
    pub fn most_listed_members(self, clusters: usize, tuning: PairsTuning) -> f64 {
        let half = tuning.most_depth / 2;
        let touch = self.depth.map_or(is_worth_ranking(half, clusters), |depth| depth > half);
        tuning.listed_members * tuning.list_width as f64 * if touch { 2.0 } else { 1.0 }
    }

    /// How many nearest exemplars each point must know.
    pub fn ranks(self) -> usize {
        self.depth.unwrap_or(LEAST_DEPTH)
    }
}

/// What a round starts from.
pub(super) struct Round<'a> {
    pairs: &'a dyn AllPairs,
    pub table: &'a dyn Table,
    pub standing: &'a Standing,
    pub preferences: &'a [f64],
    pub peaks: &'a [f64],
    pub breadth: Breadth,
    pub seed: u64,
    tuning: PairsTuning,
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
        pairs: &'a dyn AllPairs,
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
            let allowance = settings.tuning.pairs.most_loss * own.max(usual).max(opening_cost)
                / members.len() as f64;
            members
                .iter()
                .for_each(|&i| allowances[i as usize] = allowance.max(shortfalls[i as usize]));
        }
        let mut round = Self {
            pairs,
            table,
            standing,
            preferences,
            peaks,
            breadth,
            seed: settings.seed,
            tuning: settings.tuning.pairs,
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
            match self.breadth.candidates * clusters as f64 >= self.members().count() as f64 {
                true => vec![true; points],
                false => self.choose()?,
            };
        let meetings =
            self.meetings(self.members().filter(|&k| is_candidate[k as usize]), 0..points as u32);
        let parts = meetings
            .par_iter()
            .map(|meeting| self.edges(meeting))
            .collect::<Result<Vec<_>, _>>()?;
        let mut edges =
            self.standing.edges(parts.iter().flatten().map(|part| part.values.len()).sum())?;
        for part in parts.into_iter().flatten() {
            edges.sources.extend(part.sources);
            edges.targets.extend(part.targets);
            edges.values.extend(part.values);
        }
        Ok(Similarities::from_edges(points, edges, InputOrder::Forget)?)
    }

    /// The members that may lead, cluster by cluster.
    pub fn members(&self) -> impl Iterator<Item = u32> {
        let members = self.clusters.iter().flat_map(|cluster| cluster.1.iter().copied());
        members.filter(|&k| self.pairs.is_candidate(k))
    }

    pub fn meetings(
        &self,
        candidates: impl Iterator<Item = u32>,
        clients: impl Iterator<Item = u32>,
    ) -> Vec<Meeting> {
        // A cluster's members may be nearer than its exemplar by another allowance.
        let floor = |i: u32| self.standing.ranked(i)[0].1 - 2.0 * self.allowances[i as usize];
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

    /// Marks the candidates. Half are the best swaps, and most others are drawn by what adding them gains.
    fn choose(&self) -> Result<Vec<bool>, Error> {
        let (prices, wanted) = (self.prices()?, self.breadth.candidates);
        let PairsTuning { adds, sharpness, .. } = self.tuning;
        let chosen = |(_, members): &(u32, Vec<u32>)| {
            let mut best = Best::default();
            let mut top = |count: f64, score: &dyn Fn(u32) -> f64| -> Vec<_> {
                let scores = members.iter().map(|&k| (k, score(k)));
                best.of(scores, count.ceil() as usize, |k, _| self.pairs.is_candidate(k))
                    .iter()
                    .map(|entry| entry.0)
                    .collect()
            };
            let add = |k: u32| prices[k as usize].add;
            [
                top(wanted / 2.0, &|k| prices[k as usize].swap),
                top(1.0, &add),
                top(adds * wanted, &|k| sharpness * add(k).max(0.0).ln() + lot(self.seed, k)),
            ]
            .concat()
        };
        // The rest are drawn by their own shortfall, so that no group hides behind one that gains more.
        let count = ((0.5 - adds) * wanted * self.clusters.len() as f64) as usize;
        let mut is_candidate =
            best(prices.len(), count, |i| match self.pairs.is_candidate(i as u32) {
                true => self.shortfalls[i].ln() + lot(!self.seed, i as u32),
                false => f64::NEG_INFINITY,
            });
        let chosen: Vec<_> = self.clusters.par_iter().flat_map_iter(chosen).collect();
        chosen.into_iter().for_each(|k| is_candidate[k as usize] = true);
        Ok(is_candidate)
    }
}
