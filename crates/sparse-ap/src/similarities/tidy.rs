//! Brings rows into the form that every graph has.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use rayon::prelude::*;

use crate::rows::{Rows, split_mut};
use crate::simd::simd_level;

/// The entries of a task, which stay in a core's own cache.
const ENTRIES_PER_TASK: usize = 1 << 15;

/// What is left to do once some rows have been tidied in their places.
#[derive(Default)]
struct Changes {
    /// The rows that have lost entries, and their new lengths.
    lengths: Vec<(usize, usize)>,
    diagonal: Vec<(u32, f64)>,
}

/// Sorts each row, merges repeated pairs, drops missing edges, and takes out the diagonal.
pub(crate) fn tidy_rows<V>(rows: &mut Rows<V>, value: impl Fn(V) -> f64 + Sync) -> Vec<(u32, f64)>
where
    V: Copy + Zeroable + Send + Sync,
{
    let (points, Rows { offsets, columns, values }) = (rows.len(), &mut *rows);
    let firsts = (0..columns.len().div_ceil(ENTRIES_PER_TASK) + 1)
        .map(|task| offsets[..points].partition_point(|&start| start < task * ENTRIES_PER_TASK));
    let firsts: Vec<_> = firsts.collect();
    let sizes = || firsts.windows(2).map(|ends| offsets[ends[1]] - offsets[ends[0]]);
    let tasks = (firsts.par_windows(2), split_mut(columns, sizes()), split_mut(values, sizes()));
    let tidy = |(ends, columns, values): (&[usize], _, _)| {
        let offsets = &offsets[ends[0]..=ends[1]];
        dispatch!(simd_level(), simd => tidy_some(simd, ends[0], offsets, columns, values, &value))
    };
    let changes: Vec<_> = tasks.into_par_iter().map(tidy).collect();
    if changes.iter().any(|own| !own.lengths.is_empty()) {
        let mut lengths: Vec<_> = rows.lengths().collect();
        changes.iter().flat_map(|own| &own.lengths).for_each(|&(row, len)| lengths[row] = len);
        rows.truncate_rows(lengths);
    }
    changes.into_iter().flat_map(|own| own.diagonal).collect()
}

/// Tidies the rows from `first` on, which have these `offsets` among all.
#[inline(always)]
fn tidy_some<S: Simd, V: Copy>(
    simd: S,
    first: usize,
    offsets: &[usize],
    columns: &mut [u32],
    values: &mut [V],
    value: impl Fn(V) -> f64,
) -> Changes {
    let has_gaps = values.iter().fold(false, |any, &own| any | (value(own) == f64::NEG_INFINITY));
    let (mut changes, mut scratch) = (Changes::default(), Default::default());
    for (row, ends) in (first..).zip(offsets.windows(2)) {
        let span = ends[0] - offsets[0]..ends[1] - offsets[0];
        let (mut is_ascending, has_own) =
            survey(simd, row as u32, &columns[span.start..], span.len());
        let (columns, values) = (&mut columns[span.clone()], &mut values[span]);
        if !is_ascending {
            is_ascending = sort_row(simd, &mut scratch, columns, values);
        }
        if is_ascending && !has_own && !has_gaps {
            continue;
        }
        let (mut kept, mut diagonal) = (0, f64::NEG_INFINITY);
        for place in 0..columns.len() {
            let (column, entry) = (columns[place], values[place]);
            if column as usize == row {
                diagonal = diagonal.max(value(entry));
            } else if kept > 0 && columns[kept - 1] == column {
                if value(entry) > value(values[kept - 1]) {
                    values[kept - 1] = entry;
                }
            } else if value(entry) > f64::NEG_INFINITY {
                (columns[kept], values[kept]) = (column, entry);
                kept += 1;
            }
        }
        changes.lengths.extend((kept < columns.len()).then_some((row, kept)));
        changes.diagonal.extend((diagonal > f64::NEG_INFINITY).then_some((row as u32, diagonal)));
    }
    changes
}

const LANES: usize = 16;

/// The first of some `columns` in SIMD lanes, and zeros beyond them.
#[inline(always)]
fn lanes<S: Simd>(simd: S, columns: &[u32]) -> u32x16<S> {
    let padded = || std::array::from_fn(|lane| columns.get(lane).copied().unwrap_or(0));
    u32x16::load_array(simd, columns.first_chunk().copied().unwrap_or_else(padded))
}

/// Whether the first `len` of some `columns` ascend strictly, and whether one of them is `own`.
#[inline(always)]
fn survey<S: Simd>(simd: S, own: u32, columns: &[u32], len: usize) -> (bool, bool) {
    let (mut falls, mut owns) = (0, 0);
    for start in (0..len).step_by(LANES) {
        let (these, next) = (lanes(simd, &columns[start..]), lanes(simd, &columns[start + 1..]));
        let within = (1 << (len - start).min(LANES + 1)) - 1;
        falls |= these.simd_ge(next).to_bitmask() & within >> 1;
        owns |= these.simd_eq(own).to_bitmask() & within;
    }
    (falls == 0, owns != 0)
}

/// Sorts by column, and says whether all columns differ. Plain integer keys let the standard sort
/// use its branch-free networks.
#[inline(always)]
fn sort_row<S: Simd, V: Copy>(
    simd: S,
    (keys, unsorted): &mut (Vec<u64>, Vec<V>),
    columns: &mut [u32],
    values: &mut [V],
) -> bool {
    unsorted.clear();
    unsorted.extend_from_slice(values);
    if sort_by_counting(simd, columns, values, unsorted) {
        return true;
    }
    keys.clear();
    keys.extend(columns.iter().enumerate().map(|(place, &k)| u64::from(k) << 32 | place as u64));
    keys.sort_unstable();
    for ((column, value), &key) in columns.iter_mut().zip(values).zip(&*keys) {
        (*column, *value) = ((key >> 32) as u32, unsorted[key as u32 as usize]);
    }
    survey(simd, 0, columns, columns.len()).0
}

/// Sorts a short row without repeats, and says whether it was one. An entry's place is the number of
/// smaller columns, and counting those in SIMD lanes is several times as fast as a sort.
#[inline(always)]
fn sort_by_counting<S: Simd, V: Copy>(
    simd: S,
    columns: &mut [u32],
    values: &mut [V],
    unsorted: &[V],
) -> bool {
    /// The work grows with the square of this.
    const LONGEST: usize = 128;
    let len = columns.len();
    if len > LONGEST {
        return false;
    }
    let (mut keys, mut places) = ([0; LONGEST], [0; LONGEST]);
    keys[..len].copy_from_slice(columns);
    for start in (0..len).step_by(LANES) {
        let (these, mut smaller) = (lanes(simd, &keys[start..]), u32x16::splat(simd, 0));
        for &other in &*columns {
            smaller += these.simd_gt(other).select(u32x16::splat(simd, 1), u32x16::splat(simd, 0));
        }
        smaller.store_slice(&mut places[start..][..LANES]);
    }
    // Equal columns share the lowest of their places.
    if 2 * places[..len].iter().sum::<u32>() as usize + len != len * len {
        return false;
    }
    for ((&place, &key), &value) in places.iter().zip(&keys).zip(unsorted) {
        (columns[place as usize], values[place as usize]) = (key, value);
    }
    true
}
