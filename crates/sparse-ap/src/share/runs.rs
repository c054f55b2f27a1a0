//! Edges between the numbers of the whole graph, on their way to the processes that will hold them.

use std::ops::Range;

use super::ranks::Ranks;
use crate::error::Error;
use crate::memory::zeroed;
use crate::rows::{Rows, offsets_of, split_rows};
use crate::similarities::Edges;

/// The runs plus edges that a process sends at a time, which keeps the parcels in cache.
const BATCH: usize = 1 << 16;
/// With many processes a batch has this many for each, or else the messages would be all latency.
const LEAST_PARCEL: usize = 1 << 11;

/// Runs of edges from one point each. A point may have several, here and in other processes.
pub(super) struct Runs {
    pub sources: Vec<u32>,
    pub rows: Rows,
}

impl Runs {
    /// Leaves out the pairs that have no edge.
    pub fn new(Edges { mut sources, mut targets, mut values }: Edges) -> Self {
        let is_edge = |value: &f64| *value != f64::NEG_INFINITY;
        if !values.iter().fold(true, |all, value| all & is_edge(value)) {
            for ends in [&mut sources, &mut targets] {
                let mut values = values.iter();
                ends.retain(|_| values.next().is_some_and(is_edge));
            }
            values.retain(is_edge);
        }
        let runs = sources.chunk_by(PartialEq::eq).map(|run| (run[0], run.len()));
        let (sources, lengths): (_, Vec<_>) = runs.unzip();
        Self { sources, rows: Rows { offsets: offsets_of(lengths), columns: targets, values } }
    }

    /// The rows that have any edges, each as a run from its `source`.
    pub fn of_rows(mut rows: Rows, source: impl Fn(usize) -> u32) -> Self {
        let filled = (0..rows.len()).filter(|&row| !rows.span(row).is_empty());
        let sources = filled.map(source).collect();
        rows.offsets.dedup();
        Self { sources, rows }
    }

    /// Sends each run to its rank in `destinations`, where a source's `row` among `count` gets the edges.
    pub fn moved(
        self,
        ranks: &Ranks,
        destinations: &[u32],
        count: usize,
        row: impl Fn(u32) -> usize,
    ) -> Result<Rows, Error> {
        let (rank, runs) = (ranks.rank() as u32, &self.rows);
        let mut batches = split_rows(&runs.offsets, BATCH.max(LEAST_PARCEL * ranks.size()));
        batches.resize(ranks.most(batches.len()), 0..0);
        let head = |run: usize| [self.sources[run], runs.span(run).len() as u32];
        let traded = |batch: Range<usize>| {
            let mut heads = ranks.parcels();
            batch.for_each(|run| heads[destinations[run] as usize].push(head(run)));
            ranks.trade(heads)
        };
        let (heads, mut lengths) =
            (batches.iter().cloned().map(traded).collect::<Vec<_>>(), zeroed::<usize>(count)?);
        for &[source, length] in heads.iter().flatten().flatten() {
            lengths[row(source)] += length as usize;
        }
        let mut rows = Rows::with_lengths(lengths)?;
        let mut ends = rows.offsets.clone();
        let mut place = |source: u32, (columns, values): (&[u32], &[f64])| {
            let end = &mut ends[row(source)];
            rows.columns[*end..][..columns.len()].copy_from_slice(columns);
            rows.values[*end..][..values.len()].copy_from_slice(values);
            *end += columns.len();
        };
        for (batch, heads) in batches.into_iter().zip(heads) {
            let (mut columns, mut values) = (ranks.parcels(), ranks.parcels());
            for run in batch {
                if destinations[run] == rank {
                    place(self.sources[run], runs.row(run));
                } else {
                    columns[destinations[run] as usize].extend_from_slice(runs.row(run).0);
                    values[destinations[run] as usize].extend_from_slice(runs.row(run).1);
                }
            }
            let length = |from: usize| heads[from].iter().map(|head| head[1] as usize).sum();
            let (columns, values) = (ranks.swap(columns, length), ranks.swap(values, length));
            for from in (0..heads.len()).filter(|&from| from != rank as usize) {
                let mut start = 0;
                for &[source, length] in &heads[from] {
                    let span = start..start + length as usize;
                    start = span.end;
                    place(source, (&columns[from][span.clone()], &values[from][span]));
                }
            }
        }
        Ok(rows)
    }
}
