//! Matrices of which only one half is filled in.

use rayon::prelude::*;

use crate::arrays::array::{Array, Entries};
use crate::error::{Result, fail};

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
    let mut values = sparse_ap::memory::zeroed(points * points)?;
    values.par_chunks_mut(points).enumerate().for_each(|(row, values)| {
        for (column, value) in values.iter_mut().enumerate() {
            let (i, k) = (row.min(column), row.max(column));
            *value =
                if i == k { f64::NAN } else { pairs[points * i - i * (i + 1) / 2 + k - i - 1] };
        }
    });
    Ok(Array { rows: points, columns: points, values })
}
