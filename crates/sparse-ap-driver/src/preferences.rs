//! From a rule to each point's preference, also where only some points are candidates.

use sparse_ap::noise::mixed;
use sparse_ap::quantile::counted_quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};

use crate::error::Error;
use crate::flags::listed;
use crate::options::Options;
use crate::roles::{Role, named_roles};
use crate::subject::{PairSource, Subject};
use crate::weights::Weights;

/// The most pairs of a point and a candidate that a quantile is taken of, unless there are more points.
const SAMPLED_PAIRS: usize = 1 << 20;
/// A sample of paths has those to at least this many candidates. Each takes a search.
const FEWEST_SEARCHES: usize = 16;

/// The similarities of points to the candidates that they might join, or a sample of them.
pub struct CandidatePairs {
    /// The similarities that are known.
    pub values: Vec<f64>,
    /// The number of pairs, known or not.
    pub pairs: usize,
    /// How often each value counts, where the points have weights and all pairs are known.
    counts: Vec<f64>,
}

impl Subject<'_> {
    /// Each point's preference. A rule reads the input's own similarities, and on all pairs of
    /// points it counts each point as often as its weight says.
    #[doc(hidden)]
    pub fn preferences(
        self,
        ranks: &Ranks,
        rule: &Preference,
        weights: Option<&Weights>,
    ) -> Result<Vec<f64>, Error> {
        match self {
            Self::Graph(graph) | Self::Neighbours(graph, _) => Ok(rule.resolve_on(ranks, graph)?),
            Self::AllPairs(pairs) => pairs.preferences(rule, weights),
        }
    }

    /// As [`preferences`](Self::preferences), where a rule reads only the pairs that lead to the sites or
    /// candidates of the `options`. With sites it measures them from the largest, if that is above 0.
    #[doc(hidden)]
    pub fn preferences_under(
        self,
        ranks: &Ranks,
        options: &Options,
        rule: &Preference,
        weights: Option<&Weights>,
    ) -> Result<Vec<f64>, Error> {
        rule.check()?;
        let q = match *rule {
            Preference::Auto => 0.5,
            Preference::Quantile(q) => q,
            _ => return self.preferences(ranks, rule, weights),
        };
        let Some(CandidatePairs { values, pairs, counts }) =
            self.candidate_pairs(ranks, options, weights)?
        else {
            return self.preferences(ranks, rule, weights);
        };
        // A site earns its preference in place of nothing, so a rule must give a cost.
        let top = if options.sites > 0 { ranks.range(&values).1.max(0.0) } else { 0.0 };
        let level = match counts.is_empty() {
            true => rule.level(ranks, &values, pairs),
            false => counted_quantile(values.into_iter().zip(counts).collect(), q).unwrap_or(0.0),
        };
        Ok(vec![(level - top).max(f64::MIN); self.points()])
    }

    /// `None` unless the `options` have sites, or rule some points out as candidates.
    #[doc(hidden)]
    pub fn candidate_pairs(
        self,
        ranks: &Ranks,
        options: &Options,
        weights: Option<&Weights>,
    ) -> Result<Option<CandidatePairs>, Error> {
        let roles = named_roles(ranks, self, options)?;
        if !ranks.any(roles.contains(&Role::Forbidden)) {
            return Ok(None);
        }
        let is_candidate: Vec<_> = roles.iter().map(|&role| role != Role::Forbidden).collect();
        let clients = self.points() - options.sites;
        Ok(Some(match self {
            Self::Graph(graph) | Self::Neighbours(graph, _) => {
                edges_to(ranks, graph, &is_candidate, options.sites)
            }
            Self::AllPairs(pairs) => {
                let weights = weights.filter(|_| pairs.table().is_some());
                sample_to(pairs, &is_candidate, clients, weights)?
            }
        }))
    }
}

fn edges_to(
    ranks: &Ranks,
    graph: &Similarities,
    is_candidate: &[bool],
    sites: usize,
) -> CandidatePairs {
    let edges = (0..(graph.points() - sites) as u32).flat_map(|i| graph.edges_of(i));
    let values = edges.filter(|edge| is_candidate[edge.1 as usize]).map(|edge| edge.2).collect();
    // A candidate that is no site makes no pair with itself.
    let clients = graph.share().whole_points(graph.points()) - sites.max(1);
    let pairs = clients * graph.share().count(ranks, is_candidate);
    CandidatePairs { values, pairs, counts: Vec::new() }
}

/// In each turn, every one of the `clients` is paired with one candidate of that turn's share of them.
fn sample_to(
    pairs: &dyn PairSource,
    is_candidate: &[bool],
    clients: usize,
    weights: Option<&Weights>,
) -> Result<CandidatePairs, Error> {
    let mut candidates = listed(is_candidate);
    let turns = (SAMPLED_PAIRS / pairs.points()).max(1).min(candidates.len());
    if pairs.table().is_none() {
        candidates.sort_by_key(|&k| mixed(0, k.into()));
        candidates.truncate(turns.max(FEWEST_SEARCHES));
    }
    let mut found = CandidatePairs { values: Vec::new(), pairs: 0, counts: Vec::new() };
    for turn in 0..turns {
        let share =
            &candidates[turn * candidates.len() / turns..(turn + 1) * candidates.len() / turns];
        let partner = |i: usize| share[mixed(turn as u64, i as u64) as usize % share.len()];
        let partners: Vec<_> = (0..pairs.points()).map(partner).collect();
        let values = pairs.similarities(&partners)?;
        for i in (0..clients).filter(|&i| partners[i] as usize != i) {
            found.pairs += 1;
            if values[i].is_finite() {
                found.values.push(values[i]);
                found.counts.extend(weights.map(|weights| weights.values()[i]));
            }
        }
    }
    Ok(found)
}
