//! Brings rows into the form that every graph has.

use bytemuck::Zeroable;

use crate::rows::Rows;

/// Sorts each row, merges repeated pairs, drops missing edges, and takes out the diagonal.
pub(crate) fn tidy_rows<V>(rows: &mut Rows<V>, value: impl Fn(V) -> f64 + Sync) -> Vec<(u32, f64)>
where
    V: Copy + Zeroable + Send + Sync,
{
    let outcomes = rows.edit_rows(|scratch, row, columns, values| {
        if !columns.is_sorted() {
            sort_row(scratch, columns, values);
        }
        // Most rows need nothing more, and these scans have no branches.
        let repeats =
            columns.iter().zip(columns.iter().skip(1)).fold(false, |any, (a, b)| any | (a == b));
        let is_odd = |any, (&k, &entry): (&u32, &V)| {
            any | (k == row as u32) | (value(entry) == f64::NEG_INFINITY)
        };
        if !columns.iter().zip(&*values).fold(repeats, is_odd) {
            return (columns.len(), f64::NEG_INFINITY);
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
        (kept, diagonal)
    });
    rows.truncate_rows(outcomes.iter().map(|&(kept, _)| kept).collect());
    let diagonal = (0..).zip(outcomes).map(|(row, (_, value))| (row, value));
    diagonal.filter(|&(_, value)| value > f64::NEG_INFINITY).collect()
}

/// Sorts by column. Plain integer keys let the standard sort use its branch-free networks.
fn sort_row<V: Copy>(
    (keys, unsorted): &mut (Vec<u64>, Vec<V>),
    columns: &mut [u32],
    values: &mut [V],
) {
    unsorted.clear();
    unsorted.extend_from_slice(values);
    if sort_by_counting(columns, values, unsorted) {
        return;
    }
    keys.clear();
    keys.extend(columns.iter().enumerate().map(|(place, &k)| u64::from(k) << 32 | place as u64));
    keys.sort_unstable();
    for ((column, value), &key) in columns.iter_mut().zip(values).zip(&*keys) {
        (*column, *value) = ((key >> 32) as u32, unsorted[key as u32 as usize]);
    }
}

/// Sorts a short row without repeats, and says whether it was one. An entry's place is the number of
/// smaller columns, and counting those in SIMD lanes is several times as fast as a sort.
fn sort_by_counting<V: Copy>(columns: &mut [u32], values: &mut [V], unsorted: &[V]) -> bool {
    const LANES: usize = 8;
    /// The work grows with the square of this.
    const LONGEST: usize = 64;
    let len = columns.len();
    if len > LONGEST {
        return false;
    }
    // Every SIMD instruction set compares signed integers.
    let (mut keys, mut places) = ([0; LONGEST], [[0u32; LANES]; LONGEST / LANES]);
    keys.iter_mut().zip(&*columns).for_each(|(key, &k)| *key = k as i32 ^ i32::MIN);
    for (places, lanes) in
        places.iter_mut().zip(keys.as_chunks::<LANES>().0).take(len.div_ceil(LANES))
    {
        let count = |sums: [u32; LANES], other: &i32| {
            std::array::from_fn(|lane| sums[lane] + u32::from(*other < lanes[lane]))
        };
        *places = keys[..len].iter().fold([0; LANES], count);
    }
    let places = &places.as_flattened()[..len];
    // Equal columns share the lowest of their places.
    if 2 * places.iter().sum::<u32>() as usize + len != len * len {
        return false;
    }
    for ((&place, key), &value) in places.iter().zip(keys).zip(unsorted) {
        (columns[place as usize], values[place as usize]) = ((key ^ i32::MIN) as u32, value);
    }
    true
}
