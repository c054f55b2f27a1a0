//! Matrices of which only one half is filled in.

use rayon::prelude::*;

use crate::arrays::array::{Array, Entries};
use crate::error::{Result, fail};
use crate::ids::numbers::range;

/// The number of points by which the order of a vector is judged.
const SAMPLED_POINTS: usize = 64;
/// By chance, rows differ up to this many times as much in one order as in the other: the first
/// number, plus the second over the number of pairs.
const CHANCE: (f64, f64) = (1.5, 200.0);

/// Copies one half of a full matrix over the other, if that holds only blanks or, where `zeros_too`,
/// only zeros. Says whether it did.
pub(crate) fn mirror_half(values: &mut [f64], points: usize, zeros_too: bool) -> bool {
    let pairs = || (0..points).flat_map(|i| (0..i).map(move |k| (i, k)));
    let place = |is_lower: bool, (i, k)| if is_lower { i * points + k } else { k * points + i };
    let is_empty = |is_lower: bool| {
        let half = || pairs().map(|pair| values[place(is_lower, pair)]);
        // A single zero is no pattern.
        half().all(f64::is_nan) || zeros_too && points > 2 && half().all(|value| value == 0.0)
    };
    let (is_lower_empty, is_upper_empty) = (is_empty(true), is_empty(false));
    if is_lower_empty == is_upper_empty {
        return false;
    }
    for pair in pairs() {
        values[place(is_lower_empty, pair)] = values[place(is_upper_empty, pair)];
    }
    true
}

/// Whether a sparse matrix has entries on just one side of its diagonal.
pub(crate) fn is_one_sided(entries: &Entries) -> bool {
    let mut sides = entries.triples().filter(|(i, k, _)| i != k).map(|(i, k, _)| i < k);
    sides.next().is_some_and(|first| sides.all(|side| side == first))
}

/// The full matrix of a vector in the order of SciPy's `pdist`. It has no diagonal.
pub fn expand_condensed(pairs: &[f64]) -> Result<Array> {
    let points = (2 * pairs.len()).isqrt() + 1;
    if pairs.is_empty() || points * (points - 1) / 2 != pairs.len() {
        fail!("a condensed matrix has n (n - 1) / 2 values, but there are {}", pairs.len());
    }
    let upper = |i: usize, k: usize| pairs[points * i - i * (i + 1) / 2 + k - i - 1];
    let lower = |i: usize, k: usize| pairs[k * (k - 1) / 2 + i];
    let margin = CHANCE.0 + CHANCE.1 / pairs.len() as f64;
    let (as_upper, as_lower) = (row_difference(points, upper), row_difference(points, lower));
    if as_upper.is_finite() && as_upper > margin * as_lower {
        fail!(
            "these pairs seem to be in the order of RDKit's Butina, and not in that of SciPy's pdist; put them at numpy.tril_indices(n, -1) of a matrix, and give that"
        );
    }
    let mut values = sparse_ap::memory::zeroed(points * points)?;
    values.par_chunks_mut(points).enumerate().for_each(|(i, values)| {
        for (k, value) in values.iter_mut().enumerate() {
            *value = if i == k { f64::NAN } else { upper(i.min(k), i.max(k)) };
        }
    });
    Ok(Array { rows: points, columns: points, values })
}

/// How much a typical point's row differs from that of its nearest, which is little only if the
/// values are in their right places. `value` takes the lesser point first.
fn row_difference(points: usize, value: impl Fn(usize, usize) -> f64) -> f64 {
    let between = |i: usize, k: usize| value(i.min(k), i.max(k));
    let of_point = |i: usize| {
        let others = (0..points).filter(|&j| j != i);
        let by_value = |a: &usize, b: &usize| between(i, *a).total_cmp(&between(i, *b));
        let from = |k: usize| -> f64 {
            others
                .clone()
                .filter(|&j| j != k)
                .map(|j| (between(i, j) - between(k, j)).powi(2))
                .sum()
        };
        // The nearest has the least value or the greatest, whichever is better.
        let ends = [others.clone().min_by(by_value), others.clone().max_by(by_value)];
        range(ends.into_iter().flatten().map(from)).0
    };
    let mut all: Vec<_> =
        (0..points).step_by(points.div_ceil(SAMPLED_POINTS)).map(of_point).collect();
    all.sort_by(f64::total_cmp);
    all[all.len() / 2]
}
