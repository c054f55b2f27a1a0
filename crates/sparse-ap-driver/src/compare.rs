//! Checks another tool's result, and says how it differs from ours.

use std::collections::HashMap;

use sparse_ap::sets::DisjointSets;
use sparse_ap::{Clustering, NO_EXEMPLAR, Preference, Scores, Similarities, check_length};

use crate::error::Error;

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
    /// Some of their points are not validly assigned.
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
    /// It is an exemplar, though its preference is `-inf`.
    Forbidden,
    /// It is no exemplar, though its preference is `inf`.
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
    /// Their result, with those points standing alone.
    pub theirs: Clustering,
    /// The agreement of the two groupings. A point that only lacks an edge stays in its cluster.
    pub adjusted_rand_index: f64,
    /// How many exemplars both have.
    pub shared_exemplars: usize,
    /// Where the results differ, the largest difference first.
    pub differences: Vec<Difference>,
}

/// `theirs` gives each point's exemplar, or [`NO_EXEMPLAR`].
pub fn compare(
    similarities: &Similarities,
    preferences: &[f64],
    theirs: &[u32],
    ours: &Clustering,
) -> Result<Comparison, Error> {
    check_length("assigned points", similarities.points(), theirs.len())?;
    check_length("assigned points", similarities.points(), ours.assignment().len())?;
    check_length("preferences", similarities.points(), preferences.len())?;
    Preference::PerPoint(preferences.into()).check()?;
    let fault = |(i, &k): (u32, &u32)| match theirs.get(k as usize) {
        _ if k == NO_EXEMPLAR => Some((i, Fault::Unassigned)),
        own if own != Some(&k) => Some((i, Fault::NotAnExemplar)),
        _ if i == k && preferences[i as usize] == f64::NEG_INFINITY => Some((i, Fault::Forbidden)),
        _ if i != k && preferences[i as usize] == f64::INFINITY => Some((i, Fault::NotKept)),
        _ => (i != k && similarities.get(i, k).is_none()).then_some((i, Fault::NoEdge)),
    };
    let faults: Vec<_> = (0..).zip(theirs).filter_map(fault).collect();
    let mut mended = theirs.to_vec();
    faults.iter().for_each(|&(i, _)| mended[i as usize] = i);
    // A method without exemplars, such as mcl, has put a point in its cluster with or without an edge.
    let mut grouping = mended.clone();
    for &(i, _) in faults.iter().filter(|&&(_, fault)| fault == Fault::NoEdge) {
        grouping[i as usize] = theirs[i as usize];
    }
    let theirs = Clustering::new(similarities, preferences, mended)?;
    let differences = differences(ours, &theirs);
    let size = |Scores { dpsim, expref, .. }| dpsim.abs() + expref.abs();
    let verdict = match differences.iter().map(|difference| difference.advantage).sum::<f64>() {
        _ if !faults.is_empty() => Verdict::TheirsInvalid,
        _ if differences.is_empty() => Verdict::Identical,
        advantage if advantage.abs() <= ROUNDING * size(ours.scores()) => Verdict::Tie,
        advantage if advantage > 0.0 => Verdict::OursBetter,
        _ => Verdict::TheirsBetter,
    };
    let shared_exemplars =
        ours.exemplars().iter().filter(|&&k| theirs.assignment()[k as usize] == k).count();
    let adjusted_rand_index = adjusted_rand_index(ours.assignment(), &grouping)?;
    Ok(Comparison { verdict, faults, theirs, adjusted_rand_index, shared_exemplars, differences })
}

/// The share of a sum that rounding may account for.
const ROUNDING: f64 = 1e-14;

fn differences(ours: &Clustering, theirs: &Clustering) -> Vec<Difference> {
    let (our, their) = (ours.assignment(), theirs.assignment());
    let mut groups = DisjointSets::new(our.len());
    our.iter().zip(their).for_each(|(&a, &b)| _ = groups.join(a, b));
    let mut found: HashMap<u32, (Difference, f64)> = HashMap::new();
    for i in (0..our.len()).filter(|&i| our[i] != their[i]) {
        found.entry(groups.root(our[i])).or_default();
    }
    for i in 0..our.len() {
        if let Some((difference, size)) = found.get_mut(&groups.root(our[i])) {
            difference.points += 1;
            difference.advantage += ours.similarities()[i] - theirs.similarities()[i];
            *size += ours.similarities()[i].abs() + theirs.similarities()[i].abs();
            difference.our_exemplars.extend((our[i] == i as u32).then_some(our[i]));
            difference.their_exemplars.extend((their[i] == i as u32).then_some(their[i]));
        }
    }
    let settle = |(difference, size): (Difference, f64)| match difference.advantage.abs()
        <= ROUNDING * size
    {
        true => Difference { advantage: 0.0, ..difference },
        false => difference,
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
