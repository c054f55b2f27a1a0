//! Keeps a clump of near-copies from becoming all its pairs.
//!
//! The candidates get a random order, and a *crowded* client lists only its first few neighbours in
//! it, so that the clients of a clump list the same few. A client with d neighbours stands for about
//! 1/d exemplars (Caro 1979, Wei 1981), and only those that together stand for next to none are crowded.

use rayon::prelude::*;
use sparse_ap::Similarities;
use sparse_ap::noise::{sampled, uniform};

use crate::error::Error;

/// The clients whose neighbours are estimated first.
const PROBES: usize = 256;
/// Each step searches so many times the candidates that came before it.
const GROWTH: f64 = 4.0;

/// A search that depends on the edges of a dense region has so many times the allowance.
const STRICT: f64 = 10.0;

/// How long the lists of crowded clients are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdTuning {
    /// The shortest list.
    pub fewest: f64,
    /// The edges that nobody waits for, beyond the shortest list for each client.
    pub allowance: f64,
    /// More edges are allowed while the crowded clients stand for too many exemplars, since short lists need about
    /// a tenth more of those. This share of all is not too many.
    pub share: f64,
    /// Nor are so few exemplars that they lose less than one, unless they are more than the second value's share of all.
    pub few: [f64; 2],
    /// The most edges that are allowed to bring those exemplars down.
    pub most_edges: f64,
    /// A client without a neighbour among this share of the candidates is not crowded.
    pub screened: f64,
}

impl Default for CrowdTuning {
    fn default() -> Self {
        Self {
            fewest: 8.0,
            allowance: 2e6,
            share: 0.005,
            few: [4.0, 0.05],
            most_edges: 1e8,
            screened: 1.0 / 256.0,
        }
    }
}

impl CrowdTuning {
    /// For a search that depends on the edges of a dense region too: for a count, sizes or a bound.
    pub(crate) fn strict(self) -> Self {
        Self { allowance: STRICT * self.allowance, ..self }
    }
}

/// A client's neighbours so far, in the candidates' order.
struct List {
    client: u32,
    edges: Vec<(u32, f64)>,
}

/// See [`RangeSearch::edges`](crate::RangeSearch::edges).
type Search<'a> = dyn Fn(&[u32], &[u32]) -> Result<Similarities, Error> + 'a;

pub(super) struct Crowds<'a> {
    pub search: &'a Search<'a>,
    pub candidates: &'a [u32],
    pub points: usize,
    pub tuning: CrowdTuning,
    pub seed: u64,
}

impl Crowds<'_> {
    /// The crowded ones among some `clients`, ascending, and their edges.
    pub fn thinned(&self, clients: &[u32]) -> Result<(Vec<u32>, Similarities), Error> {
        let CrowdTuning { fewest, allowance, screened, .. } = self.tuning;
        if clients.len() as f64 * self.candidates.len() as f64 <= allowance {
            return Ok((Vec::new(), Similarities::from_triples(self.points, [])?));
        }
        let (mut crowded, mut open) = (Vec::new(), lists(clients.iter().copied()));
        let degrees = self.degrees(clients)?;
        let (scale, highest) =
            (self.scale(&degrees, clients.len()), degrees.iter().copied().fold(0.0, f64::max));
        let mut shares = [0.0, (1.5 * fewest / highest).min(screened)];
        while !open.is_empty() && shares[1] < 1.0 {
            self.extend(&mut open, shares)?;
            let stars = self.stars(&open);
            for (mut list, is_star) in std::mem::take(&mut open).into_iter().zip(stars) {
                let found = list.edges.len() as f64;
                let degree = found / shares[1];
                let is_large = degree * degree > allowance;
                let wanted = if is_star && is_large { fewest } else { self.length(scale, degree) };
                if found >= wanted {
                    list.edges.truncate(wanted.ceil() as usize);
                    crowded.push(list);
                } else if degree >= GROWTH * wanted || shares[1] < screened {
                    open.push(list);
                }
            }
            let next = GROWTH * shares[1];
            shares = [shares[1], if shares[1] < screened { next.min(screened) } else { next }];
        }
        crowded.sort_unstable_by_key(|list| list.client);
        let edges = crowded.iter().map(|list| list.edges.len()).sum();
        let graph = Similarities::of_parts(self.points, edges, &crowded, |list| {
            list.edges.iter().map(|&(k, s)| (list.client, k, s))
        })?;
        Ok((crowded.into_iter().map(|list| list.client).collect(), graph))
    }

    /// The length of the list of a crowded client with this `degree`.
    fn length(&self, scale: f64, degree: f64) -> f64 {
        (scale / degree.sqrt()).max(self.tuning.fewest)
    }

    /// The scale of the lengths, where a sample of so many `clients` has these `degrees`.
    fn scale(&self, degrees: &[f64], clients: usize) -> f64 {
        let CrowdTuning { fewest, allowance, share, few: [few, of_all], most_edges, .. } =
            self.tuning;
        let (candidates, each) =
            (self.candidates.len() as f64, clients as f64 / degrees.len() as f64);
        // The sample may have missed a clump of about this size.
        let unseen = [GROWTH * candidates / degrees.len() as f64];
        let edges = |scale| {
            let lengths =
                degrees.iter().chain(&unseen).map(|&degree| self.length(scale, degree).min(degree));
            each * lengths.sum::<f64>() - fewest * clients as f64
        };
        let exemplars = |scale| {
            let crowded = degrees.iter().filter(|&&degree| degree >= self.length(scale, degree));
            each * crowded.map(|degree| 1.0 / (1.0 + degree)).sum::<f64>()
        };
        let all = each * degrees.iter().map(|degree| 1.0 / (1.0 + degree)).sum::<f64>();
        let allowed = |scale| {
            if exemplars(scale) > few.min(of_all * all) + share * all {
                most_edges
            } else {
                allowance
            }
        };
        let mut scale = 1.0;
        while scale < candidates.powf(1.5) && edges(2.0 * scale) <= allowed(scale) {
            scale *= 2.0;
        }
        scale
    }

    /// Adds the neighbours whose places lie between two `shares`.
    fn extend(&self, lists: &mut [List], [from, to]: [f64; 2]) -> Result<(), Error> {
        let clients: Vec<_> = lists.iter().map(|list| list.client).collect();
        let is_next = |&k: &u32| (from..to).contains(&place(self.seed, k));
        let candidates: Vec<_> = self.candidates.iter().copied().filter(is_next).collect();
        let graph = (self.search)(&clients, &candidates)?;
        let seed = self.seed;
        lists.par_iter_mut().with_min_len(1 << 10).for_each(|list| {
            list.edges.extend(graph.edges_of(list.client).map(|(_, k, s)| (k, s)));
            list.edges.sort_by_cached_key(|&(k, _)| place(seed, k).to_bits());
        });
        Ok(())
    }

    /// Estimates of the number of neighbours, for a sample of the `clients`.
    fn degrees(&self, clients: &[u32]) -> Result<Vec<f64>, Error> {
        let mut open = lists(sampled(self.seed, clients, PROBES).into_iter());
        let mut degrees = Vec::new();
        let mut shares = [0.0, (PROBES as f64 / self.candidates.len() as f64).min(1.0)];
        while !open.is_empty() {
            self.extend(&mut open, shares)?;
            let is_known =
                |list: &mut List| list.edges.len() as f64 >= self.tuning.fewest || shares[1] == 1.0;
            degrees.extend(
                open.extract_if(.., is_known).map(|list| list.edges.len() as f64 / shares[1]),
            );
            shares = [shares[1], (GROWTH * GROWTH * shares[1]).min(1.0)];
        }
        Ok(degrees)
    }

    /// Whether each list belongs to a *star*: lists that all begin with the same candidate, and share none
    /// with any other. One exemplar covers a star, so more candidates would gain nothing.
    fn stars(&self, lists: &[List]) -> Vec<bool> {
        let first = |list: &List| {
            let head = list.edges.first()?.0;
            let is_candidate = || self.candidates.binary_search(&list.client).is_ok();
            let leads = place(self.seed, list.client) < place(self.seed, head) && is_candidate();
            Some(if leads { list.client } else { head } as usize)
        };
        let (mut firsts, mut is_mixed) = (vec![None; self.points], vec![false; self.points]);
        for (list, own) in lists.iter().filter_map(|list| Some((list, first(list)?))) {
            for &(k, _) in &list.edges {
                let other = *firsts[k as usize].get_or_insert(own);
                if other != own {
                    (is_mixed[own], is_mixed[other]) = (true, true);
                }
            }
        }
        lists.iter().map(|list| first(list).is_some_and(|first| !is_mixed[first])).collect()
    }
}

/// A candidate's place in their order, from 0 to 1.
fn place(seed: u64, candidate: u32) -> f64 {
    uniform(seed, candidate.into())
}

fn lists(clients: impl Iterator<Item = u32>) -> Vec<List> {
    clients.map(|client| List { client, edges: Vec::new() }).collect()
}
