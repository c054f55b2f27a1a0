//! Checks another tool's result, and says how it differs from ours.

use std::collections::HashMap;

use sparse_ap::sets::DisjointSets;
use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, NO_EXEMPLAR, Preference, Scores, Similarities, check_length};

use crate::error::Error;
use crate::flags::marked;
use crate::options::Options;
use crate::roles::score_of;
use crate::weights::Weights;

/// Which of two results is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Every point has the same exemplar.
    Identical,
    /// Another assignment with the same net similarity, up to rounding.
    Tie,
    /// Our net similarity is higher.
    OursBetter,
    /// Their net similarity is higher.
    TheirsBetter,
    /// Some of their points are not validly assigned, or a cluster breaks the limits on its size.
    TheirsInvalid,
}

/// Why a point's assignment is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It has no exemplar.
    Unassigned,
    /// What it points at is not its own exemplar.
    NotAnExemplar,
    /// It has no edge to its exemplar.
    NoEdge,
    /// It is an exemplar, or has joined a site, that may not lead.
    Forbidden,
    /// It is no exemplar, though it is to be kept.
    NotKept,
}

/// Clusters that cover the same points on both sides, but not in the same way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Difference {
    /// The exemplars of our clusters.
    pub our_exemplars: Vec<u32>,
    /// The exemplars of their clusters.
    pub their_exemplars: Vec<u32>,
    /// How many points the clusters cover.
    pub points: usize,
    /// Our net similarity on these points, less theirs. It is exactly 0 for a tie.
    pub advantage: f64,
}

/// How two results differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Which is better.
    pub verdict: Verdict,
    /// Their points that are not validly assigned.
    pub faults: Vec<(u32, Fault)>,
    /// The exemplars and sizes of their clusters that break the limits.
    pub wrong_sizes: Vec<(u32, f64)>,
    /// Their result, with those points standing alone, or unassigned where only sites can lead.
    pub theirs: Clustering,
    /// The agreement of the two groupings. A point that only lacks an edge stays in its cluster.
    pub adjusted_rand_index: f64,
    /// How many exemplars both have.
    pub shared_exemplars: usize,
    /// Where the results differ, the largest difference first.
    pub differences: Vec<Difference>,
}

/// What two results are judged by.
#[derive(Clone, Copy, Debug)]
pub struct Judge<'a> {
    /// The edges, each multiplied by the weight of its point.
    pub similarities: &'a Similarities,
    /// One for each point and site.
    pub preferences: &'a [f64],
    /// What each point adds to the size of its cluster, unless it is 1.
    pub weights: Option<&'a Weights>,
    /// The roles, the sites and the limits on sizes.
    pub options: &'a Options,
}

/// One result, with what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    /// The result, in which a point with a fault stands alone, or is unassigned where only sites can lead.
    pub clustering: Clustering,
    /// The points that are not validly assigned.
    pub faults: Vec<(u32, Fault)>,
    /// The exemplars and sizes of the clusters that break the limits.
    pub wrong_sizes: Vec<(u32, f64)>,
}

impl Judge<'_> {
    /// `exemplars` gives each point's exemplar, or [`NO_EXEMPLAR`]. The entries of sites are not
    /// read, since tables have none: a site is open if it has members or is kept.
    pub fn judged(&self, exemplars: &[u32]) -> Result<Judged, Error> {
        let Self { similarities, preferences, weights, options } = *self;
        let (all, has_sites) = (similarities.points(), options.sites > 0);
        check_length("assigned points", all, exemplars.len())?;
        check_length("preferences", all, preferences.len())?;
        check_length("weights", all, weights.map_or(all, |weights| weights.values().len()))?;
        Preference::PerPoint(preferences.into()).check()?;
        let points = all.saturating_sub(options.sites);
        let (is_kept, may_lead) = self.roles();
        let leads = |k: usize| {
            if has_sites {
                (points..all).contains(&k)
            } else {
                exemplars.get(k) == Some(&(k as u32))
            }
        };
        let fault = |(i, &k): (u32, &u32)| match k as usize {
            _ if k == NO_EXEMPLAR => Some((i, Fault::Unassigned)),
            leader if !leads(leader) => Some((i, Fault::NotAnExemplar)),
            leader if (i == k || has_sites) && !may_lead[leader] => Some((i, Fault::Forbidden)),
            _ if i != k && !has_sites && is_kept[i as usize] => Some((i, Fault::NotKept)),
            _ => (i != k && similarities.get(i, k).is_none()).then_some((i, Fault::NoEdge)),
        };
        let faults: Vec<_> = (0..).zip(&exemplars[..points]).filter_map(fault).collect();

        let mut mended = exemplars[..points].to_vec();
        for &(i, _) in &faults {
            mended[i as usize] = if has_sites { NO_EXEMPLAR } else { i };
        }
        let mut is_open = is_kept;
        mended.iter().filter(|&&k| k != NO_EXEMPLAR).for_each(|&k| is_open[k as usize] = true);
        mended.extend((points..all).map(|k| if is_open[k] { k as u32 } else { NO_EXEMPLAR }));
        let value = |(i, &k): (u32, &u32)| match i == k {
            true => score_of(preferences[i as usize]),
            false if k == NO_EXEMPLAR => f64::NAN,
            false => similarities.get(i, k).unwrap_or(f64::NAN),
        };
        let values = (0..).zip(&mended).map(value).collect();
        let clustering = Clustering::partial(mended, values, options.sites)?;

        // Mending changes sizes, so they say nothing of a result with faults.
        let weight = |i: usize| weights.map_or(1.0, |weights| weights.values()[i]);
        let sizes = clustering.totals_on(&Ranks::default(), weight);
        let sizes = clustering.exemplars().iter().copied().zip(sizes);
        let is_wrong = |&(k, size): &(u32, f64)| {
            let [least, most] = options.sizes.of(k);
            faults.is_empty()
                && (size < least * (1.0 - SIZE_ROUNDING) || size > most * (1.0 + SIZE_ROUNDING))
        };
        let wrong_sizes = sizes.filter(is_wrong).collect();
        Ok(Judged { clustering, faults, wrong_sizes })
    }

    /// Whether each point is kept, and whether it may lead.
    fn roles(&self) -> (Vec<bool>, Vec<bool>) {
        let Options { keep, candidates, .. } = self.options;
        let all = self.preferences.len();
        let marks =
            |named: &[u32]| marked(all, named.iter().copied().filter(|&k| (k as usize) < all));
        let (is_listed, is_candidate) = (marks(keep), candidates.as_deref().map(marks));
        let role = |(k, &preference): (usize, &f64)| {
            let is_kept = is_listed[k] || preference == f64::INFINITY;
            let is_free =
                preference > f64::NEG_INFINITY && is_candidate.as_ref().is_none_or(|is| is[k]);
            (is_kept, is_kept || is_free)
        };
        self.preferences.iter().enumerate().map(role).unzip()
    }
}

/// The share of a limit by which a sum of weights may pass it through rounding.
const SIZE_ROUNDING: f64 = 1e-9;

/// `theirs` is what [`Judge::judged`] takes.
pub fn compare(judge: &Judge<'_>, theirs: &[u32], ours: &Clustering) -> Result<Comparison, Error> {
    let Judged { clustering, faults, wrong_sizes } = judge.judged(theirs)?;
    check_length("assigned points", theirs.len(), ours.assignment().len())?;
    let points = clustering.points();
    let mut grouping = clustering.assignment()[..points].to_vec();
    for &(i, fault) in &faults {
        // A method without exemplars, such as mcl, has put a point in its cluster with or without an edge.
        grouping[i as usize] = if fault == Fault::NoEdge { theirs[i as usize] } else { i };
    }
    let theirs = clustering;
    let differences = differences(ours, &theirs);
    let size = |Scores { dpsim, expref, .. }| dpsim.abs() + expref.abs();
    let verdict = match differences.iter().map(|difference| difference.advantage).sum::<f64>() {
        _ if !faults.is_empty() || !wrong_sizes.is_empty() => Verdict::TheirsInvalid,
        _ if differences.is_empty() => Verdict::Identical,
        advantage if advantage.abs() <= ROUNDING * size(ours.scores()) => Verdict::Tie,
        advantage if advantage > 0.0 => Verdict::OursBetter,
        _ => Verdict::TheirsBetter,
    };
    let shared_exemplars =
        ours.exemplars().iter().filter(|&&k| theirs.assignment()[k as usize] == k).count();
    let adjusted_rand_index = adjusted_rand_index(&ours.assignment()[..points], &grouping)?;
    Ok(Comparison {
        verdict,
        faults,
        wrong_sizes,
        theirs,
        adjusted_rand_index,
        shared_exemplars,
        differences,
    })
}

/// The share of a sum that rounding may account for.
const ROUNDING: f64 = 1e-14;

fn differences(ours: &Clustering, theirs: &Clustering) -> Vec<Difference> {
    let (our, their) = (ours.assignment(), theirs.assignment());
    let mut groups = DisjointSets::new(our.len());
    for side in [our, their] {
        let links = (0..).zip(side).filter(|&(_, &k)| k != NO_EXEMPLAR);
        links.for_each(|(i, &k)| _ = groups.join(i, k));
    }
    let mut found: HashMap<u32, (Difference, f64)> = HashMap::new();
    for i in (0..our.len()).filter(|&i| our[i] != their[i]) {
        found.entry(groups.root(i as u32)).or_default();
    }
    for i in 0..our.len() {
        if let Some((difference, size)) = found.get_mut(&groups.root(i as u32)) {
            let values = [ours, theirs].map(|side| side.similarities()[i]);
            let [our_value, their_value] =
                values.map(|value| if value.is_nan() { 0.0 } else { value });
            difference.points += usize::from(i < ours.points());
            difference.advantage += our_value - their_value;
            *size += our_value.abs() + their_value.abs();
            difference.our_exemplars.extend((our[i] == i as u32).then_some(our[i]));
            difference.their_exemplars.extend((their[i] == i as u32).then_some(their[i]));
        }
    }
    let settle = |(difference, size): (Difference, f64)| {
        let is_tie = difference.advantage.abs() <= ROUNDING * size;
        if is_tie { Difference { advantage: 0.0, ..difference } } else { difference }
    };
    let mut differences: Vec<_> = found.into_values().map(settle).collect();
    differences.sort_by(|a, b| {
        b.advantage.abs().total_cmp(&a.advantage.abs()).then(a.our_exemplars.cmp(&b.our_exemplars))
    });
    differences
}

/// The agreement of two labellings: 1 if they group alike, and about 0 by chance (Hubert and Arabie 1985).
pub fn adjusted_rand_index(a: &[u32], b: &[u32]) -> Result<f64, Error> {
    check_length("labels", a.len(), b.len())?;
    let pairs_within = |mut labels: Vec<(u32, u32)>| -> f64 {
        labels.sort_unstable();
        labels
            .chunk_by(PartialEq::eq)
            .map(|group| (group.len() * (group.len() - 1) / 2) as f64)
            .sum()
    };
    let both = pairs_within(a.iter().copied().zip(b.iter().copied()).collect());
    let [in_a, in_b] =
        [a, b].map(|labels| pairs_within(labels.iter().map(|&label| (label, 0)).collect()));
    let by_chance = in_a * in_b / (a.len() * a.len().saturating_sub(1) / 2).max(1) as f64;
    let most = in_a.midpoint(in_b);
    Ok(if most == by_chance { 1.0 } else { (both - by_chance) / (most - by_chance) })
}
