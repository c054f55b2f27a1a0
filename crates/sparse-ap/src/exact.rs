//! The optimum of a few points, by branch and bound.

use std::cmp::Ordering;

use crate::similarities::Similarities;

/// The most points. Their 4,096 sets take microseconds, and most are never looked at.
pub const MOST_EXACT_POINTS: usize = 12;

/// With a given count, the most points, and the most sets of that many. All counts of 20 points fit.
const MOST_COUNTED_POINTS: usize = u64::BITS as usize;
const MOST_COUNTED_SETS: f64 = 200_000.0;

/// Whether [`exact_exemplars`] takes so many `points`.
pub fn is_exact(points: usize, count: Option<usize>) -> bool {
    let sets = |count: usize| {
        (0..count).map(|taken| (points - taken) as f64 / (taken + 1) as f64).product::<f64>()
    };
    points <= MOST_EXACT_POINTS
        || points <= MOST_COUNTED_POINTS
            && count.is_some_and(|count| sets(count.min(points)) <= MOST_COUNTED_SETS)
}

/// Facility location on a full matrix of up to `N` points.
pub(crate) struct Small<const N: usize> {
    points: usize,
    /// By candidate, what each point pays there: infinity without an edge. The diagonal has the opening costs.
    columns: [[f64; N]; N],
    /// By candidate, as bits, the points that may not be exemplars beside it.
    conflicts: [u64; N],
}

struct BranchAndBound<'a, const N: usize> {
    small: &'a Small<N>,
    count: Option<usize>,
    /// For each candidate, the least that each point pays at it or at a later one.
    later: Vec<[f64; N]>,
    /// What each point pays in the best set so far, and that set as bits.
    best: Option<([f64; N], u64)>,
}

impl<const N: usize> Small<N> {
    /// From `(point, candidate, cost)`, with the opening costs on the diagonal.
    pub fn new(points: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        let mut columns = [[f64::INFINITY; N]; N];
        entries.for_each(|(i, k, cost)| columns[k][i] = cost);
        Self { points, columns, conflicts: [0; N] }
    }

    /// The best exemplars as bits, with as few as a tie allows, or `None` if no valid set has `count`.
    pub fn optimum(&self, count: Option<usize>) -> Option<u64> {
        let mut later = vec![[f64::INFINITY; N]; self.points + 1];
        for k in (0..self.points).rev() {
            later[k] = lower(later[k + 1], self.columns[k]);
        }
        let mut search = BranchAndBound { small: self, count, later, best: None };
        search.branch(0, 0, [f64::INFINITY; N]);
        search.best.map(|(_, chosen)| chosen)
    }
}

fn lower<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] })
}

impl<const N: usize> BranchAndBound<'_, N> {
    /// The candidates before `next` are decided: those in `chosen` are open, and make these `offers`.
    fn branch(&mut self, next: usize, chosen: u64, offers: [f64; N]) {
        let (Small { points, columns, conflicts }, taken) =
            (self.small, chosen.count_ones() as usize);
        // Once the count is reached, no later candidate opens.
        let next = if self.count == Some(taken) { *points } else { next };
        let possible = lower(offers, self.later[next]);
        let terms = std::array::from_fn(|i| {
            if i >= *points {
                0.0
            } else if chosen >> i & 1 == 1 {
                columns[i][i]
            } else {
                possible[i]
            }
        });
        let is_reachable =
            self.count.is_none_or(|count| (taken..=taken + points - next).contains(&count));
        if !is_reachable || terms.contains(&f64::INFINITY) {
            return;
        }
        let order = self.best.map_or(Ordering::Less, |(best, bits)| {
            compare_sums(terms, best).then(if next < *points {
                Ordering::Less
            } else {
                chosen.count_ones().cmp(&bits.count_ones())
            })
        });
        if order.is_lt() && next < *points {
            if chosen & conflicts[next] == 0 {
                self.branch(next + 1, chosen | 1 << next, lower(offers, columns[next]));
            }
            self.branch(next + 1, chosen, offers);
        } else if order.is_lt() {
            self.best = Some((terms, chosen));
        }
    }
}

/// Sums that differ only by rounding are equal, so that scaling the input cannot choose between them.
fn compare_sums<const N: usize>(mut ours: [f64; N], mut theirs: [f64; N]) -> Ordering {
    let plainly = |ours: &[f64; N], theirs: &[f64; N]| {
        let difference = ours.iter().sum::<f64>() - theirs.iter().sum::<f64>();
        let rounding =
            8.0 * f64::EPSILON * ours.iter().chain(theirs).map(|term| term.abs()).sum::<f64>();
        if difference.abs() > rounding { difference.total_cmp(&0.0) } else { Ordering::Equal }
    };
    plainly(&ours, &theirs).then_with(|| {
        // A huge term that both have would round the others away.
        for term in &mut ours {
            if let Some(same) = theirs.iter_mut().find(|other| *other == term) {
                (*term, *same) = (0.0, 0.0);
            }
        }
        plainly(&ours, &theirs)
    })
}

/// The best exemplars of a graph that [`is_exact`], or `None` if no valid set has `count`
/// or, where it has to be, `is_distinct`: free of edges between its exemplars.
pub fn exact_exemplars(
    similarities: &Similarities,
    preferences: &[f64],
    count: Option<usize>,
    is_distinct: bool,
) -> Option<Vec<bool>> {
    let optimum = match preferences.len() {
        ..=MOST_EXACT_POINTS => optimum::<MOST_EXACT_POINTS>,
        points if points <= 2 * MOST_EXACT_POINTS => optimum::<{ 2 * MOST_EXACT_POINTS }>,
        _ => optimum::<MOST_COUNTED_POINTS>,
    };
    optimum(similarities, preferences, count, is_distinct)
}

fn optimum<const N: usize>(
    similarities: &Similarities,
    preferences: &[f64],
    count: Option<usize>,
    is_distinct: bool,
) -> Option<Vec<bool>> {
    let own = preferences.iter().enumerate().map(|(i, &preference)| (i, i, preference));
    let entries = similarities.triples().map(|(i, k, s)| (i as usize, k as usize, s)).chain(own);
    let mut small = Small::<N>::new(preferences.len(), entries.map(|(i, k, value)| (i, k, -value)));
    for (i, k, _) in similarities.triples().filter(|_| is_distinct) {
        small.conflicts[i.max(k) as usize] |= 1 << i.min(k);
    }
    small
        .optimum(count)
        .map(|chosen| (0..preferences.len()).map(|k| chosen >> k & 1 == 1).collect())
}
