//! What a sample of a graph's values shows about which way is better.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use sparse_ap::Edges;

use crate::arrays::array::{Entries, Triple};
use crate::formats::evidence::Clue;
use crate::formats::geometry::{ROUNDING, Square};
use crate::ids::numbers::range;
use crate::setting::Sense;

/// Enough entries for some hundred rows of a kNN list.
const HEAD: usize = 4096;
/// The most points whose pairs are sampled. All their triangles take under a millisecond to check.
const CORNER: usize = 64;
/// Chance puts this many values in order less than once in ten million times.
const LEAST_RISES: usize = 24;
/// Clustered points reach 0.7 to 1 either way, and values without structure stay near 0.
const CLEAR_CORRELATION: f64 = 0.5;

/// The entries by which a graph is judged. Processes that share a graph join theirs, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    /// The first entries of a list or a sparse matrix.
    pub head: Edges,
    /// If the graph has all pairs, those among some evenly spaced points.
    pub corner: Edges,
}

impl Sample {
    /// A sample of `entries`, which are some or all of the `total` entries between `points`.
    pub fn new(entries: &Entries, points: usize, total: usize) -> Self {
        let step = points.div_ceil(CORNER).next_power_of_two();
        let is_chosen = |&(i, k, _): &Triple| (i | k) as usize & (step - 1) == 0;
        let has_all_pairs = total >= points.saturating_mul(points.saturating_sub(1)) / 2;
        let head = match entries {
            Entries::Full(_) | Entries::Stored(_) => Edges::default(),
            _ => entries.triples().take(HEAD).collect(),
        };
        let chosen = || (0..points).step_by(step);
        let corner = match entries {
            Entries::Full(values) => chosen()
                .flat_map(|i| chosen().map(move |k| (i as u32, k as u32, values[i * points + k])))
                .collect(),
            Entries::Listed(Edges { sources, targets, values }) if has_all_pairs => {
                let all = (sources, targets, values).into_par_iter().with_min_len(1 << 16);
                let kept: Vec<_> = all.map(|(&i, &k, &s)| (i, k, s)).filter(is_chosen).collect();
                kept.into_iter().collect()
            }
            Entries::Rows(offsets, columns, values) if has_all_pairs => chosen()
                .filter_map(|i| Some((i, offsets.get(i..i + 2)?)))
                .flat_map(|(i, span)| (span[0]..span[1]).map(move |place| (i, place)))
                .map_while(|(i, place)| Some((i as u32, *columns.get(place)?, *values.get(place)?)))
                .filter(is_chosen)
                .collect(),
            _ => Edges::default(),
        };
        Self { head, corner }
    }

    /// `is_matrix` says that a diagonal is to be expected, and `has_preference` that it may hold those.
    pub(crate) fn clues(&self, is_matrix: bool, has_preference: bool) -> Vec<Clue> {
        let finite = |edges: &Edges| -> Vec<Triple> {
            let all = edges.sources.iter().zip(&edges.targets).zip(&edges.values);
            all.map(|((&i, &k), &value)| (i, k, value)).filter(|t| t.2.is_finite()).collect()
        };
        let (mut head, corner) = (finite(&self.head), finite(&self.corner));
        head.truncate(HEAD);
        let doubt = |holds: bool, reason: &str| holds.then(|| Clue::Doubt(reason.into()));
        let clues = [
            all_pairs(&corner, is_matrix, has_preference),
            doubt(
                corner.is_empty() && is_zero_from_itself(&head),
                "each point has the value 0 with itself and more with others, as with distances",
            ),
            doubt(
                rows_rise(&head),
                "each point's values rise, as the distances to its nearest neighbours do",
            ),
            doubt(are_e_values(head.iter().map(|t| t.2)), "the values look like e-values"),
        ];
        clues.into_iter().flatten().collect()
    }
}

/// Nothing is more like a point than itself. But similarities too are often given a diagonal of
/// zeros or of preferences, so the other values must bear it out.
fn all_pairs(corner: &[Triple], is_matrix: bool, has_preference: bool) -> Option<Clue> {
    let (own, others): (Vec<Triple>, Vec<Triple>) = corner.iter().partition(|(i, k, _)| i == k);
    let [(own_least, own_most), (least, most)] =
        [&own, &others].map(|triples| range(triples.iter().map(|t| t.2)));
    let slack = ROUNDING * most.abs();
    let points: HashSet<_> = corner.iter().flat_map(|t| [t.0, t.1]).collect();
    if points.len() < 3 || others.is_empty() || (1..points.len()).contains(&own.len()) {
        return None;
    } else if !own.is_empty() && own_least >= most && own_least > least {
        return Some(Clue::Shows(Sense::Similarities, "the diagonal is greatest".into()));
    }
    let could_be_distances = own_most <= least + slack
        && own_most < most
        && least.min(own_least) >= -slack
        && !(has_preference && own_most > slack);
    if !could_be_distances || is_adjacency(&others) {
        return None;
    }
    let square = Square::new(&others);
    let is_metric = square.as_ref().is_some_and(Square::is_metric);
    let correlation = square.as_ref().map_or(0.0, Square::spread_correlation);
    let is_plain = is_metric && correlation > CLEAR_CORRELATION;
    let metric = "the values obey the triangle inequality, as distances do".into();
    if correlation < -CLEAR_CORRELATION {
        None
    } else if is_plain && own_most <= slack && (is_matrix || !own.is_empty()) {
        Some(Clue::Shows(Sense::Distances, metric))
    } else if !own.is_empty() {
        Some(Clue::Doubt("the diagonal holds the least values, as that of distances does".into()))
    } else {
        (is_plain || is_metric && is_matrix).then_some(Clue::Doubt(metric))
    }
}

/// Whether nearly every point of a list has the value 0 with itself, and no value is below that.
fn is_zero_from_itself(head: &[Triple]) -> bool {
    let (own, others): (Vec<Triple>, Vec<Triple>) = head.iter().partition(|(i, k, _)| i == k);
    let sources: HashSet<_> = others.iter().map(|t| t.0).collect();
    let with_both = own.iter().filter(|t| sources.contains(&t.0)).count();
    let (least, most) = range(others.iter().map(|t| t.2));
    own.iter().all(|t| t.2 == 0.0)
        && with_both > 2
        && 10 * with_both >= 9 * sources.len()
        && 0.0 <= least
        && least < most
}

/// Whether zeros stand for absent edges. Among distances they join only points that are the same.
fn is_adjacency(pairs: &[Triple]) -> bool {
    let zeros = || pairs.iter().filter(|t| t.2 == 0.0);
    let mut first_twin = HashMap::new();
    for (i, k) in zeros().flat_map(|&(i, k, _)| [(i, k), (k, i)]) {
        let first = first_twin.entry(i).or_insert(i);
        *first = k.min(*first);
    }
    let unlike = zeros().filter(|(i, k, _)| first_twin[i] != first_twin[k]).count();
    10 * unlike > pairs.len() || pairs.iter().all(|t| t.2 == 0.0 || t.2 == 1.0)
}

/// Whether each point's entries are in the order of their values, rather than of their ids.
fn rows_rise(head: &[Triple]) -> bool {
    let steps = || head.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    head.iter().all(|t| t.2 >= -ROUNDING)
        && steps().all(|pair| pair[0].2 <= pair[1].2)
        && steps().filter(|pair| pair[0].2 < pair[1].2).count() >= LEAST_RISES
        && steps().any(|pair| pair[0].1 > pair[1].1)
}

/// Whether values span more orders of magnitude than any score, in the few digits that BLAST writes.
pub(crate) fn are_e_values(values: impl Iterator<Item = f64> + Clone) -> bool {
    const TINY: f64 = 1e-15;
    let (least, most) = range(values.clone().filter(|&value| value != 0.0));
    let is_short = |value: f64| format!("{value:e}").find('e').is_some_and(|digits| digits <= 5);
    least > 0.0
        && least < TINY * most.min(1.0)
        && values.filter(|&value| value < TINY).all(is_short)
}
