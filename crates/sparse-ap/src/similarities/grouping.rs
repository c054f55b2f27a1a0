//! Brings a list of edges into rows, and moves as little of it as its order allows.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::build::SCAN;
use crate::error::Error;
use crate::memory::{prefetch, zeroed};
use crate::rows::{Rows, even_tasks, split_mut};

/// The rows of a task. Those of a kNN graph have about [`SCAN`] entries.
const ROWS_PER_TASK: usize = 1 << 12;

fn is_ascending(values: &[u32]) -> bool {
    let later = values.get(1..).unwrap_or_default();
    let is_in_order = |all, (before, after): (&u32, &u32)| all & (before <= after);
    (values.par_chunks(SCAN).zip(later.par_chunks(SCAN)))
        .all(|(values, later)| values.iter().zip(later).fold(true, is_in_order))
}

/// A row for each of the `points`, with the entries whose source it is, in their given order.
pub(super) fn group<V>(
    points: usize,
    sources: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<V>,
) -> Result<Rows<V>, Error>
where
    V: Copy + Zeroable + Send + Sync,
{
    let len = sources.len();
    if is_ascending(&sources) {
        let mut offsets = zeroed(points + 1)?;
        offsets.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task, offsets)| {
            let first = task * ROWS_PER_TASK;
            let start = |row: usize| sources.partition_point(|&source| (source as usize) < row);
            let span = start(first)..start(first + offsets.len() - 1);
            // A row ends after its last entry, or else where the one before it does.
            offsets[0] = span.start;
            for (end, &source) in (span.start + 1..).zip(&sources[span]) {
                offsets[source as usize + 1 - first] = end;
            }
            (1..offsets.len()).for_each(|row| offsets[row] = offsets[row].max(offsets[row - 1]));
        });
        return Ok(Rows { offsets, columns, values });
    }
    let Some(runs) = long_runs(&sources) else {
        let ranges = even_tasks(len, points, len);
        let triple = |j: usize| (sources[j], columns[j], values[j]);
        return Rows::grouped(points, &ranges, |range| range.map(triple));
    };
    // Whole runs move, and one array at a time, so there are never two copies of the list.
    drop(sources);
    let mut runs: Vec<_> = runs.into_par_iter().flatten_iter().collect();
    runs.par_sort_unstable_by_key(|run| (run.source, run.start));
    let mut offsets = zeroed::<usize>(points + 1)?;
    runs.iter().for_each(|run| offsets[run.source as usize + 1] += run.len as usize);
    (0..points).for_each(|row| offsets[row + 1] += offsets[row]);
    Ok(Rows { offsets, values: in_order(values, &runs)?, columns: in_order(columns, &runs)? })
}

/// Consecutive entries with one source.
struct Run {
    source: u32,
    len: u32,
    start: usize,
}

/// The runs of each chunk of the `sources`, unless they would take more memory than those. A list by
/// name mostly has one for each point, but not in the order of the points' numbers.
fn long_runs(sources: &[u32]) -> Option<Vec<Vec<Run>>> {
    let changes = |chunk: &[u32]| chunk.iter().zip(&chunk[1..]).filter(|(a, b)| a != b).count();
    let count: usize = sources.par_chunks(SCAN).map(changes).sum();
    let runs = |(task, chunk): (usize, &[u32])| {
        let mut end = task * SCAN;
        let run = |own: &[u32]| {
            end += own.len();
            Run { source: own[0], len: own.len() as u32, start: end - own.len() }
        };
        chunk.chunk_by(u32::eq).map(run).collect()
    };
    (count * size_of::<Run>() <= size_of_val(sources))
        .then(|| sources.par_chunks(SCAN).enumerate().map(runs).collect())
}

/// The `entries` of one of the `runs` after the other.
fn in_order<T: Copy + Zeroable + Send + Sync>(
    entries: Vec<T>,
    runs: &[Run],
) -> Result<Vec<T>, Error> {
    /// The runs that are on their way from memory.
    const AHEAD: usize = 8;
    let mut ordered = zeroed(entries.len())?;
    let size = |runs: &[Run]| runs.iter().map(|run| run.len as usize).sum();
    let rooms = split_mut(&mut ordered, runs.chunks(ROWS_PER_TASK).map(size));
    (rooms, runs.par_chunks(ROWS_PER_TASK)).into_par_iter().for_each(|(room, runs)| {
        let mut end = 0;
        for (place, &Run { start, len, .. }) in runs.iter().enumerate() {
            if let Some(later) = runs.get(place + AHEAD) {
                prefetch(entries[later.start..].as_ptr().cast::<[T; 24]>());
            }
            room[end..][..len as usize].copy_from_slice(&entries[start..][..len as usize]);
            end += len as usize;
        }
    });
    Ok(ordered)
}
