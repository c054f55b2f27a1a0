//! A round's graph where any block of similarities can be had.

use rayon::prelude::*;
use sparse_ap::Similarities;
use sparse_ap::best::Best;

use super::probes::{LEAST_DEPTH, Meeting, Standing, is_worth_ranking, needed_depths};
use super::{AllPairs, PairsTuning, ROWS, Table, best, lot, shortfalls};
use crate::error::Error;
use crate::flags::listed;
use crate::options::Settings;

type Triples = Vec<(u32, u32, f64)>;

/// How much a round looks at.
#[derive(Clone, Copy)]
pub(super) struct Breadth {
    /// The nearest exemplars whose clusters a point meets, unless it meets all.
    pub depth: Option<usize>,
    /// The clusters that touch a point's own, unless all do.
    touching: Option<usize>,
    /// The members that stand for a larger cluster.
    pub most_members: f64,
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
        let [touching, depth] = match is_wide {
            true => needed_depths(table, is_exemplar, tuning)?,
            false => {
                [Some(LEAST_DEPTH).filter(|&depth| is_worth_ranking(depth, exemplars.len())); 2]
            }
        };
        let most_members = tuning.most_members;
        let (clients, candidates) = (tuning.fewest_clients, narrow);
        let least = Self { depth, touching, most_members, clients, candidates, dropped: 1 };
        if !is_wide {
            return Ok(least);
        }
        let met = depth.unwrap_or(exemplars.len()) as f64;
        let share = (tuning.met_candidates / (met * tuning.candidates)).clamp(0.5, 1.0);
        let points = is_exemplar.len() as f64;
        let most = tuning.most_edges / points;
        let candidates =
            (tuning.candidates * share.max(tuning.free_points / points)).min(most).max(narrow);
        // Where a point meets all clusters, most of the sample lies too far away to tell a price.
        let sample = if depth.is_some() { tuning.clients } else { 3.0 * tuning.clients };
        let clients = (sample / met)
            .min(tuning.priced_share * points / exemplars.len() as f64)
            .max(tuning.fewest_clients);
        Ok(Self { clients, candidates, dropped: if candidates > narrow { 2 } else { 1 }, ..least })
    }

    /// The mean size of a point's cluster up to which lists of neighbours serve better than prices. Where
    /// many clusters touch, prices take longer and the exemplars are near to most, so it is twice as high.
    pub fn most_listed_members(self, clusters: usize, tuning: PairsTuning) -> f64 {
        let half = tuning.most_depth / 2;
        let touch = self.touching.map_or(is_worth_ranking(half, clusters), |depth| depth > half);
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
    /// Where the clusters are large, how many points each stands for. Most are left out.
    weights: Option<Vec<f64>>,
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
            for &i in members {
                allowances[i as usize] = allowance.max(shortfalls[i as usize]);
            }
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
            weights: None,
        };
        let floor = |i: u32| {
            round
                .without(i, breadth.dropped)
                .max(round.without(i, 0) - round.allowances[i as usize])
        };
        round.floors =
            (0..peaks.len() as u32).into_par_iter().with_min_len(1 << 12).map(floor).collect();
        // A sample must at least halve the round to repay the further looks at all points, and could
        // leave a cluster without any of a few named candidates.
        let (points, most) = (peaks.len(), breadth.most_members);
        if points as f64 > 2.0 * most * round.clusters.len() as f64
            && pairs.faint().is_empty()
            && (0..points as u32).all(|k| pairs.is_candidate(k))
        {
            round.weights = Some(round.sample(most, !round.seed));
        }
        round
    }

    fn takes_part(&self, i: u32) -> bool {
        self.weights.as_ref().is_none_or(|weights| weights[i as usize] > 0.0)
    }

    fn may_be_chosen(&self, k: u32) -> bool {
        self.takes_part(k) && self.pairs.is_candidate(k)
    }

    /// Each point's edges to its nearest exemplars, and to the candidates that it might join.
    /// If the graph is of a sample, its points are listed too.
    pub fn graph(&self) -> Result<(Similarities, Option<Vec<u32>>), Error> {
        let (points, clusters) = (self.shortfalls.len(), self.clusters.len());
        let is_candidate =
            match self.breadth.candidates * clusters as f64 >= self.members().count() as f64 {
                true => vec![true; points],
                false => self.choose()?,
            };
        let clients: Vec<_> = (0..points as u32).filter(|&i| self.takes_part(i)).collect();
        let candidates = self.members().filter(|&k| is_candidate[k as usize]);
        let meetings = self.meetings(candidates, clients.iter().copied());
        let parts = meetings.par_iter().map(|meeting| self.edges(meeting));
        let mut parts: Vec<_> =
            parts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let nearest = |some: &[u32]| some.iter().flat_map(|&i| self.standing.edges(i)).collect();
        parts.par_extend(clients.par_chunks(4 * ROWS).map(nearest));
        if let Some(weights) = &self.weights {
            let mut places = vec![0; points];
            (0..).zip(&clients).for_each(|(place, &i)| places[i as usize] = place);
            parts.par_iter_mut().flat_map_iter(|part| part).for_each(|(i, k, s)| {
                // A candidate that stood for others would gain their shortfalls too by leading.
                let others =
                    if is_candidate[*i as usize] { 0.0 } else { weights[*i as usize] - 1.0 };
                let shortfall = (self.peaks[*i as usize] - *s).min(f64::MAX);
                (*i, *k) = (places[*i as usize], places[*k as usize]);
                *s = (*s - others * shortfall).max(f64::MIN);
            });
        }
        let edges = parts.iter().map(Vec::len).sum();
        let graph =
            Similarities::of_parts(clients.len(), edges, &parts, |part| part.iter().copied())?;
        Ok((graph, self.weights.is_some().then_some(clients)))
    }

    /// The members that may lead, cluster by cluster.
    pub fn members(&self) -> impl Iterator<Item = u32> {
        let members = self.clusters.iter().flat_map(|cluster| cluster.1.iter().copied());
        members.filter(|&k| self.may_be_chosen(k))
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

    fn edges(&self, Meeting { members, visitors }: &Meeting) -> Result<Vec<Triples>, Error> {
        let (fill, widest) = (self.table.columns(members)?, 2 * self.breadth.candidates as usize);

        let part = |visitors: &[u32]| {
            let (mut edges, mut best, mut block) = (Vec::new(), Best::default(), Vec::new());
            for visitors in visitors.chunks(ROWS) {
                block.resize(visitors.len() * members.len(), 0.0);
                fill(visitors, &mut block)?;
                for (&i, row) in visitors.iter().zip(block.chunks(members.len())) {
                    let floor = self.floors[i as usize];
                    if row.iter().fold(false, |any, &s| any | (s > floor)) {
                        let offers = members.iter().copied().zip(row.iter().copied());
                        let kept = best.of(offers, widest, |k, s| (s > floor) & (k != i));
                        edges.extend(kept.iter().map(|&(k, s)| (i, k, s)));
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
            let members: Vec<_> =
                members.iter().copied().filter(|&k| self.may_be_chosen(k)).collect();
            let mut best = Best::default();
            let mut top = |count: f64, score: &dyn Fn(u32) -> f64| -> Vec<_> {
                let scores = members.iter().map(|&k| (k, score(k)));
                let top = best.of(scores, count.ceil() as usize, |_, _| true);
                top.iter().map(|entry| entry.0).collect()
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
        let mut is_candidate = best(prices.len(), count, |i| match self.may_be_chosen(i as u32) {
            true => self.shortfalls[i].ln() + lot(!self.seed, i as u32),
            false => f64::NEG_INFINITY,
        });
        let chosen: Vec<_> = self.clusters.par_iter().flat_map_iter(chosen).collect();
        chosen.into_iter().for_each(|k| is_candidate[k as usize] = true);
        Ok(is_candidate)
    }
}
