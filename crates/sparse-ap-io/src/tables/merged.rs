//! Rows of which each process may have some. All of them format theirs, and the first writes.

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;
use sparse_ap::share::{Lists, Ranks};

use crate::bytes::output::{Output, Writer};
use crate::error::{Result, agree};

/// Rows that one thread formats at a time.
const ROWS_PER_TASK: usize = 1 << 12;

/// Appends the bytes of a row.
pub(crate) type PushRow<'a> = dyn Fn(usize, &mut Vec<u8>) + Sync + 'a;

/// Calls `write` in every process, with the extension of the first one's `output`. The others write
/// to nowhere. If one fails, all do.
pub(crate) fn write_with(
    ranks: &Ranks,
    output: Option<&mut Output>,
    write: impl FnOnce(&str, &mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    let extension = output.as_ref().map(|output| output.extension()).unwrap_or_default();
    let extension = ranks.gather(extension.as_bytes());
    let written = match output {
        Some(output) => output.write_with(write),
        None => write(&String::from_utf8_lossy(&extension), &mut std::io::sink()),
    };
    agree(ranks, written)
}

/// The `count` rows of one process, and their place among those of all.
pub(crate) struct OwnRows<'a, K> {
    pub ranks: &'a Ranks,
    pub count: usize,
    /// An ascending key for each row, which orders the rows of all processes. A lone process needs none.
    pub keys: &'a [K],
}

impl<K: Pod + Ord> OwnRows<'_, K> {
    /// Hands the first process the bytes of all rows. After a failure it still takes them, since
    /// the others send on.
    pub fn stream(
        &self,
        push: &PushRow<'_>,
        mut take: impl FnMut(&[&[u8]]) -> Result<()>,
    ) -> Result<()> {
        let format = |rows: Range<usize>| {
            let task = |rows: Vec<usize>| {
                let mut lists = Lists::new();
                rows.into_iter().for_each(|row| lists.push_with(|text| push(row, text)));
                lists
            };
            Lists::joined(rows.into_par_iter().chunks(ROWS_PER_TASK).map(task).collect())
        };
        let mut result = Ok(());
        self.ranks
            .merge(self.keys, format, |rows| result = result.clone().and_then(|()| take(rows)));
        result
    }

    /// Writes all rows, less their first `skipped` bytes.
    pub fn write(
        &self,
        push: &PushRow<'_>,
        mut skipped: usize,
        output: &mut Writer<'_>,
    ) -> Result<()> {
        let mut write = |text: &[u8]| {
            let start = skipped.min(text.len());
            skipped -= start;
            Ok(output.write_all(&text[start..])?)
        };
        if self.ranks.is_alone() {
            // Without a merge, the rows are copied once less.
            return format_in_parallel(self.count, push, write);
        }
        self.stream(push, |rows| write(&rows.concat()))
    }
}

/// One batch of the `rows` is written while the next is formatted.
fn format_in_parallel(
    rows: usize,
    push: &PushRow<'_>,
    mut write: impl FnMut(&[u8]) -> Result<()> + Send,
) -> Result<()> {
    let starts: Vec<_> = (0..rows).step_by(ROWS_PER_TASK).collect();
    let (mut texts, mut finished) = (Vec::new(), Vec::new());
    let mut write_all = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| write(text));
    for batch in starts.chunks(4 * rayon::current_num_threads()) {
        texts.resize(batch.len(), Vec::new());
        let format_all = || {
            (batch, &mut texts).into_par_iter().for_each(|(&start, text)| {
                text.clear();
                (start..rows.min(start + ROWS_PER_TASK)).for_each(|row| push(row, text))
            })
        };
        rayon::join(|| write_all(&finished), format_all).0?;
        std::mem::swap(&mut texts, &mut finished);
    }
    write_all(&finished)
}
