//! The graph that a threshold makes of points: the close pairs that can matter to a cover.
//!
//! Two kinds of clients lack some of their edges at first. A *crowded* one has too many. A *settled*
//! one is covered by a kept exemplar of an earlier result: by its own if that still holds, which spares
//! it any search. Both get their edges to the exemplars once those are known.

use std::sync::OnceLock;

use sparse_ap::Similarities;

use super::crowds::{CrowdTuning, Crowds};
use super::kept::{Kept, has_edges, joined};
use super::known::Known;
use crate::error::Error;
use crate::flags::{listed, marked};
use crate::options::Settings;
use crate::problem::Problem;
use crate::roles::Role;
use crate::subject::{PairSource, RangeSearch, ThresholdGraph};
use crate::within::Within;

pub(super) struct ClosePairs<'a> {
    search: Box<dyn RangeSearch + 'a>,
    pub found: ThresholdGraph,
    /// The crowded clients, with their copies.
    pub crowded: Vec<u32>,
    /// The clients that a kept exemplar of an earlier result covers.
    settled: Vec<u32>,
    /// The candidates that the crowded clients may lack edges to.
    is_lacking: Vec<bool>,
    is_distinct: bool,
}

impl<'a> ClosePairs<'a> {
    pub fn new(
        pairs: &'a dyn PairSource,
        problem: &Problem<'_>,
        within: &Within,
        settings: Settings,
    ) -> Result<Self, Error> {
        let (points, restrictions) = (pairs.points(), problem.restrictions());
        let (all, least) = (|| 0..points as u32, within.similarity);
        // A missed pair could break the promise of distinct exemplars, and would void a bound.
        let is_exact =
            if within.is_distinct || settings.certify { Some(true) } else { settings.is_exact };
        let search = pairs.within(least, is_exact)?;
        // The first of equal rows stands for them all, unless some may not lead.
        let originals = match all().all(|k| restrictions.is_joinable(k)) {
            true => search.originals(),
            false => all().collect(),
        };
        let is_candidate = |k: u32| {
            restrictions.is_joinable(k) && (originals[k as usize] == k || restrictions.must_lead(k))
        };
        let mut is_lacking: Vec<_> = all().map(is_candidate).collect();
        let mut candidates = listed(&is_lacking);
        let clients = all().filter(|&i| i < restrictions.first_site && !restrictions.must_lead(i));
        let mut clients: Vec<_> = clients.collect();
        let (mut to_kept, mut settled) = (Similarities::from_triples(points, [])?, Vec::new());
        // With a count, settled points would not pull the further exemplars towards them.
        if problem.earlier.len() == points && settings.clusters.is_none() {
            let kept: Vec<_> =
                candidates.extract_if(.., |&mut k| restrictions.must_lead(k)).collect();
            // Only a search proves that a point's earlier exemplar is still its best.
            let is_long = clients.len() as f64 * kept.len() as f64 > settings.tuning.checked_pairs;
            let kept = Kept { pairs, search: &*search, points: &kept, least };
            to_kept = match is_long && settings.is_exact != Some(true) {
                true => kept.edges_after(problem, &clients)?,
                false => kept.edges(&clients)?,
            };
            settled.extend(clients.extract_if(.., |&mut i| has_edges(&to_kept, i)));
        }

        let known = problem.known.and_then(OnceLock::get);
        let edges = |clients: &[u32], candidates: &[u32]| match known {
            Some(known) => known.edges([clients, candidates], least, |a, b| search.edges(a, b)),
            None => search.edges(clients, candidates),
        };
        let (tuning, mut firsts) = (tuning(problem, settings), firsts_of(&clients, &originals));
        let crowds =
            Crowds { search: &edges, candidates: &candidates, points, tuning, seed: settings.seed };
        let (crowded, thinned) = crowds.thinned(&firsts)?;
        firsts.retain(|i| crowded.binary_search(i).is_err());
        let mut graph = edges(&firsts, &candidates)?;
        let recall = known.and_then(|known| known.recall).or(search.recall());
        if let Some(known) = problem.known {
            known.get_or_init(|| Known::new(&graph, &firsts, recall));
        }
        if recall.is_some() {
            // A point that may not lead must not be refused for a pair that was missed.
            firsts.retain(|&i| problem.role(i) == Role::Forbidden && !has_edges(&graph, i));
            let exact = pairs.within(least, Some(true))?;
            graph = joined(graph, &exact.edges(&firsts, &listed(&is_lacking))?)?;
        }
        graph = joined(graph, &thinned)?;
        if within.is_distinct && !crowded.is_empty() {
            graph = graph.mirrored()?;
        }
        let mut similarities = joined(search.with_copies(graph, &clients, &originals)?, &to_kept)?;
        let is_crowded = |&i: &u32| crowded.binary_search(&originals[i as usize]).is_ok();
        let crowded: Vec<_> = clients.into_iter().filter(is_crowded).collect();
        let kept: Vec<_> = candidates.into_iter().filter(|&k| restrictions.must_lead(k)).collect();
        if !crowded.is_empty() && !kept.is_empty() {
            let kept = Kept { pairs, search: &*search, points: &kept, least };
            similarities = joined(similarities, &kept.edges(&crowded)?)?;
        }
        is_lacking.iter_mut().zip(0..).for_each(|(is, k)| *is &= !restrictions.must_lead(k));
        let is_whole = crowded.is_empty() && settled.is_empty();
        let found = ThresholdGraph { similarities, originals, is_whole, recall };
        // An exact search holds nothing between its calls, which leaves the solver more memory.
        let search = if is_whole { pairs.within(least, Some(true))? } else { search };
        Ok(Self { search, found, crowded, settled, is_lacking, is_distinct: within.is_distinct })
    }

    /// The graph as it is now.
    pub fn finish(self) -> ThresholdGraph {
        ThresholdGraph { recall: self.search.recall().or(self.found.recall), ..self.found }
    }

    /// Gives the crowded clients their edges to the candidates that are `wanted`.
    pub fn complete_crowded(mut self, wanted: &[bool]) -> Result<Self, Error> {
        if self.crowded.is_empty() {
            return Ok(self);
        }
        let all = 0..self.is_lacking.len() as u32;
        let is_new =
            |&k: &u32| wanted[k as usize] && std::mem::take(&mut self.is_lacking[k as usize]);
        let (candidates, originals): (Vec<_>, _) =
            (all.filter(is_new).collect(), &self.found.originals);
        let mut edges = self.search.edges(&firsts_of(&self.crowded, originals), &candidates)?;
        if self.is_distinct {
            edges = edges.mirrored()?;
        }
        let edges = self.search.with_copies(edges, &self.crowded, originals)?;
        self.with(&edges)
    }

    /// Gives the settled clients their edges to the `new` exemplars.
    pub fn complete_settled(self, new: &[u32]) -> Result<Self, Error> {
        if self.settled.is_empty() {
            return Ok(self);
        }
        let edges = self.search.edges(&self.settled, new)?;
        self.with(&edges)
    }

    /// Adds some `edges`.
    pub fn with(mut self, edges: &Similarities) -> Result<Self, Error> {
        self.found.similarities = joined(self.found.similarities, edges)?;
        Ok(self)
    }
}

/// How readily the `problem` can do without some edges.
fn tuning(problem: &Problem<'_>, settings: Settings) -> CrowdTuning {
    let usual = settings.tuning.crowds;
    if problem.has_costs {
        // Sites at random would leave out the cheap ones.
        CrowdTuning { allowance: f64::INFINITY, ..usual }
    } else if settings.certify || settings.clusters.is_some() {
        usual.strict()
    } else {
        usual
    }
}

/// The first rows of some points, ascending.
fn firsts_of(points: &[u32], originals: &[u32]) -> Vec<u32> {
    listed(&marked(originals.len(), points.iter().map(|&i| originals[i as usize])))
}
