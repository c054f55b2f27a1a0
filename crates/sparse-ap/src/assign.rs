//! From a set of exemplars to each point's exemplar.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use crate::clustering::{Clustering, Scores};
use crate::error::Error;
use crate::rows::members;
use crate::share::{Ranks, Share};
use crate::similarities::{InputOrder, Similarities};

/// Stands for the exemplar of an orphan: a point with no exemplar among its neighbours.
pub const NO_EXEMPLAR: u32 = u32::MAX;
/// Stands for the exemplar of a ghost that is none itself: only its owner knows.
pub const ELSEWHERE: u32 = u32::MAX - 1;
/// The similarities that one task adds up for a medoid. It is fixed, so that no sum depends on the threads.
const PAIRS_PER_TASK: usize = 1 << 15;

/// Each point's exemplar and its similarity to it, orphans allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub exemplars: Vec<u32>,
    /// An exemplar's or a ghost's is its preference, and an orphan's is `-inf`.
    pub similarities: Vec<f64>,
}

impl Assignment {
    /// Exemplars take themselves, and others their most similar exemplar.
    ///
    /// A tie goes to the one listed first if `order` is kept, and otherwise to the lowest.
    pub fn nearest(
        similarities: &Similarities,
        preferences: &[f64],
        is_exemplar: &[bool],
        order: InputOrder,
    ) -> Self {
        let places = similarities.input_ranks().filter(|_| order == InputOrder::Keep);
        let share = similarities.share();
        let choose = |i: usize| match is_exemplar[i] {
            true => (i as u32, preferences[i]),
            false if !share.is_own(i) => (ELSEWHERE, preferences[i]),
            false => nearest_exemplar(similarities, i, is_exemplar, places),
        };
        let (exemplars, values) = similarities.rows().par_rows().map(choose).unzip();
        share.count_visits(|| similarities.edges());
        Self { exemplars, similarities: values }
    }

    pub fn orphans(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.exemplars).filter(|&(_, &k)| k == NO_EXEMPLAR).map(|(i, _)| i)
    }

    /// The points that would do better alone, orphans among them.
    pub fn better_alone(&self, preferences: &[f64]) -> Vec<u32> {
        (0..preferences.len() as u32)
            .filter(|&i| self.similarities[i as usize] < preferences[i as usize])
            .collect()
    }

    /// Goes through `candidates` in order, and makes an exemplar of each that does better alone than with
    /// any exemplar so far. Every orphan must be among them.
    pub fn repaired(
        self,
        ranks: &Ranks,
        similarities: &Similarities,
        preferences: &[f64],
        candidates: &[u32],
        order: InputOrder,
    ) -> Self {
        let share = similarities.share();
        if !ranks.any(!candidates.is_empty()) {
            return self;
        }
        let mut is_exemplar = self.is_exemplar();
        for turn in 0..ranks.size() {
            for i in candidates.iter().map(|&i| i as usize).filter(|_| turn == ranks.rank()) {
                is_exemplar[i] =
                    nearest_exemplar(similarities, i, &is_exemplar, None).1 < preferences[i];
            }
            share.complete(ranks, &mut is_exemplar);
        }
        Self::nearest(similarities, preferences, &is_exemplar, order)
    }

    /// MATLAB's refinement: the member that all members can join with the largest sum becomes each
    /// cluster's exemplar, and then all points choose again. There must be no orphans.
    pub fn refined(&self, ranks: &Ranks, similarities: &Similarities, preferences: &[f64]) -> Self {
        let (points, share) = (self.exemplars.len(), similarities.share());
        let (own, exemplar) = (share.own(points), |i: usize| self.exemplars[i] as usize);
        let (mut clusters, mut sizes) = (vec![0; points], vec![0u32; points]);
        for i in own.clone() {
            clusters[i] = share.number(exemplar(i));
            sizes[exemplar(i)] += 1;
        }
        share.complete(ranks, &mut clusters);
        share.combine(ranks, &mut sizes, |a, b| a + b);
        // For each point, the sum that it would get from its cluster, and from how many members.
        let mut votes = vec![[0.0; 2]; points];
        for i in own.clone() {
            let edges = similarities.rows().entries(i).chain([(i as u32, preferences[i])]);
            for (k, value) in edges.filter(|&(k, _)| clusters[k as usize] == clusters[i]) {
                let [sum, voters] = votes[k as usize];
                votes[k as usize] = [sum + value, voters + 1.0];
            }
        }
        share.combine(ranks, &mut votes, |a, b| [a[0] + b[0], a[1] + b[1]]);
        // A bid is a sum and a point's number, and the lowest number wins a tie.
        let bid = |k: usize| [votes[k][0], -f64::from(share.number(k))];
        let better = |a: [f64; 2], b: [f64; 2]| if b > a { b } else { a };
        let mut best = vec![[f64::NEG_INFINITY; 2]; points];
        for k in own.filter(|&k| votes[k][1] == f64::from(sizes[exemplar(k)])) {
            best[exemplar(k)] = better(best[exemplar(k)], bid(k));
        }
        share.combine(ranks, &mut best, better);
        let wins = |k: usize| share.is_own(k) && best[exemplar(k)][1] == bid(k)[1];
        let mut is_medoid: Vec<_> = (0..points).map(wins).collect();
        share.complete(ranks, &mut is_medoid);
        Self::nearest(similarities, preferences, &is_medoid, InputOrder::Keep)
    }

    /// Marks the best medoid of each cluster, among its exemplar and those that `shortlist` picks
    /// from its members. There must be no orphans.
    pub fn medoids(
        &self,
        preferences: &[f64],
        shortlist: impl Fn(&[u32]) -> Vec<u32> + Sync,
        similarity: impl Fn(u32, u32) -> f64 + Sync,
    ) -> Result<Vec<bool>, Error> {
        let points = self.exemplars.len();
        let clusters = members(points, points, |i| Some(self.exemplars[i]))?;
        let medoid = |exemplar: usize| {
            let members = clusters.row(exemplar).0;
            let mut candidates = if members.len() > 1 { shortlist(members) } else { Vec::new() };
            candidates.retain(|&k| k as usize != exemplar);
            if candidates.is_empty() {
                return exemplar;
            }
            candidates.push(exemplar as u32);
            let add = |members: &[u32]| {
                let mut sums = vec![0.0; candidates.len()];
                for &i in members {
                    // Only the difference counts, and a very low preference would round the sums away.
                    let own = preferences[i as usize] - preferences[exemplar];
                    let score = |k: u32| if i == k { own } else { similarity(i, k) };
                    sums.iter_mut().zip(&candidates).for_each(|(sum, &k)| *sum += score(k));
                }
                sums
            };
            let parts: Vec<_> =
                members.par_chunks(1 + PAIRS_PER_TASK / candidates.len()).map(add).collect();
            let sums = (0..candidates.len())
                .map(|place| parts.iter().map(|sums| sums[place]).sum::<f64>());
            // The last of equals wins, and that is the exemplar.
            sums.zip(&candidates)
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(exemplar, |(_, &k)| k as usize)
        };
        let exemplars: Vec<_> = (0..points).filter(|&k| self.exemplars[k] == k as u32).collect();
        let medoids: Vec<_> = exemplars.into_par_iter().map(medoid).collect();
        let mut is_medoid = vec![false; points];
        medoids.into_iter().for_each(|k| is_medoid[k] = true);
        Ok(is_medoid)
    }

    /// The scores of the whole graph, where this is a process's `share` of it.
    pub fn scores(&self, ranks: &Ranks, share: &Share) -> Scores {
        Scores::of(ranks, share, &self.exemplars, &self.similarities)
    }

    /// Fails if there is an orphan.
    pub fn into_clustering(self, ranks: &Ranks, share: &Share) -> Result<Clustering, Error> {
        Clustering::checked(ranks, share, self.exemplars, self.similarities)
    }

    pub fn is_exemplar(&self) -> Vec<bool> {
        (0..).zip(&self.exemplars).map(|(i, &k)| i == k).collect()
    }
}

#[inline]
fn nearest_exemplar(
    similarities: &Similarities,
    i: usize,
    is_exemplar: &[bool],
    places: Option<&[usize]>,
) -> (u32, f64) {
    let rows = similarities.rows();
    let Some(places) = places else {
        let mut best = (NO_EXEMPLAR, f64::NEG_INFINITY);
        for (k, value) in rows.entries(i) {
            best =
                select_unpredictable(is_exemplar[k as usize] & (value > best.1), (k, value), best);
        }
        return best;
    };
    let offers = rows.span(i).zip(rows.entries(i)).filter(|&(_, (k, _))| is_exemplar[k as usize]);
    let is_better = |a: &(usize, (u32, f64)), b: &(usize, (u32, f64))| {
        a.1.1 > b.1.1 || a.1.1 == b.1.1 && places[a.0] < places[b.0]
    };
    offers
        .reduce(|best, offer| if is_better(&offer, &best) { offer } else { best })
        .map_or((NO_EXEMPLAR, f64::NEG_INFINITY), |(_, edge)| edge)
}
