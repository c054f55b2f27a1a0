//! Who may lead, as the options name them, and the preferences that suit those candidates.

use sparse_ap::noise::mixed;
use sparse_ap::quantile::counted_quantile;
use sparse_ap::share::Ranks;
use sparse_ap::{Preference, Similarities};

use crate::error::Error;
use crate::flags::{listed, marked};
use crate::options::Options;
use crate::subject::{PairSource, Subject};
use crate::weights::Weights;

/// The most pairs of a point and a candidate that a quantile is taken of, unless there are more points.
const SAMPLED_PAIRS: usize = 1 << 20;
/// A sample of paths has those to at least this many candidates. Each takes a search.
const FEWEST_SEARCHES: usize = 16;

/// What a point may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An exemplar or a member.
    Free,
    /// Always an exemplar.
    Kept,
    /// Free, but with a preference that makes it an exemplar of the optimum if the count has room for it.
    Favoured,
    /// Never an exemplar.
    Forbidden,
}

/// The role that the `options` give each point, or none if all are free.
pub(crate) fn named_roles(
    ranks: &Ranks,
    subject: Subject<'_>,
    Options { keep, candidates, sites, .. }: &Options,
) -> Result<Vec<Role>, Error> {
    let points = subject.points();
    if !ranks.any(!keep.is_empty() || candidates.is_some() || *sites > 0) {
        return Ok(Vec::new());
    } else if *sites >= points {
        let (option, rule) = ("the number of sites", "below that of the points and sites together");
        return Err(Error::BadOption { option, rule, value: sites.to_string() });
    }
    let (leaders, rule) = match sites {
        0 => (0..points, "one of the points"),
        _ => (points - sites..points, "one of the sites"),
    };
    let flags_of = |option: &'static str, named: &[u32]| {
        let strays = named.iter().copied().filter(|&k| !leaders.contains(&(k as usize)));
        if let Some(stray) = ranks.gather(&strays.take(1).collect::<Vec<_>>()).first() {
            return Err(Error::BadOption { option, rule, value: stray.to_string() });
        }
        let mut flags = marked(points, named.iter().copied());
        subject.share().complete(ranks, &mut flags);
        Ok(flags)
    };
    let is_kept = flags_of("a point to keep", keep)?;
    let is_candidate =
        candidates.as_ref().map(|named| flags_of("a candidate", named)).transpose()?;
    let role = |k: usize| match is_candidate.as_ref().map_or(leaders.contains(&k), |is| is[k]) {
        _ if is_kept[k] => Role::Kept,
        true => Role::Free,
        false => Role::Forbidden,
    };
    Ok(unless_all_free(ranks, (0..points).map(role).collect()))
}

/// What an exemplar adds to the net similarity. An infinite preference only names a role.
pub(crate) fn score_of(preference: f64) -> f64 {
    if preference.is_finite() { preference } else { 0.0 }
}

pub(crate) fn unless_all_free(ranks: &Ranks, roles: Vec<Role>) -> Vec<Role> {
    if ranks.any(roles.iter().any(|&role| role != Role::Free)) { roles } else { Vec::new() }
}

/// The similarities of points to the candidates that they might join, or a sample of them.
pub struct CandidatePairs {
    /// The known ones.
    pub values: Vec<f64>,
    /// The pairs that those are the known ones of.
    pub pairs: usize,
    /// How often each value counts, where the points have weights and all pairs are known.
    counts: Vec<f64>,
}

impl Subject<'_> {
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
            Self::AllPairs(pairs) => sample_to(
                pairs,
                &is_candidate,
                clients,
                weights.filter(|_| pairs.table().is_some()),
            )?,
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
