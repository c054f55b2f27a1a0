//! Tables of which each process has some rows. All of them format theirs, and the first writes.

use std::io::Write;
use std::ops::Range;

use bytemuck::{Pod, pod_read_unaligned};
use rayon::prelude::*;
use sparse_ap::share::{Lists, Ranks};

use crate::bytes::output::{Output, Writer};
use crate::error::{Result, agree};
use crate::ids::names::Names;
use crate::tables::cells::Cells;
use crate::tables::sheet::{Escape, ROWS_PER_TASK, Sheet};
use crate::tables::write_parquet::ParquetWriter;

/// The rows of a Parquet file's group, which the first process holds at a time.
const ROWS_PER_GROUP: usize = 1 << 18;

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

/// Hands the first process the bytes of all rows, in the order of their `keys`. After a failure it
/// still takes them, since the others send on.
fn stream<K: Pod + Ord>(
    ranks: &Ranks,
    keys: &[K],
    push: impl Fn(usize, &mut Vec<u8>) + Sync,
    mut take: impl FnMut(&[&[u8]]) -> Result<()>,
) -> Result<()> {
    let format = |rows: Range<usize>| {
        let task = |rows: Vec<usize>| {
            let mut lists = Lists::new();
            rows.into_iter().for_each(|row| lists.push_with(|text| push(row, text)));
            lists
        };
        let tasks: Vec<_> = rows.into_par_iter().chunks(ROWS_PER_TASK).map(task).collect();
        Lists::joined(tasks)
    };
    let mut result = Ok(());
    ranks.merge(keys, format, |rows| result = result.clone().and_then(|()| take(rows)));
    result
}

/// Writes the rows that `push` formats, less the first `skipped` bytes of all.
pub(crate) fn write_rows<K: Pod + Ord>(
    ranks: &Ranks,
    keys: &[K],
    push: impl Fn(usize, &mut Vec<u8>) + Sync,
    mut skipped: usize,
    output: &mut dyn Write,
) -> Result<()> {
    stream(ranks, keys, push, |rows| {
        let text = rows.concat();
        let start = skipped.min(text.len());
        skipped -= start;
        Ok(output.write_all(&text[start..])?)
    })
}

impl Sheet<'_> {
    /// As [`write`](Self::write), for the rows of all processes in the order of their ascending `keys`.
    /// The first has the `output`. Only a process that is alone writes `mat`.
    #[doc(hidden)]
    pub fn write_on<K: Pod + Ord>(
        &self,
        ranks: &Ranks,
        keys: &[K],
        escape: Escape,
        output: Option<&mut Output>,
    ) -> Result<()> {
        write_with(ranks, output, |extension, writer| match extension {
            // Without a merge, the rows are copied once less.
            _ if ranks.is_alone() => self.write(extension, escape, writer),
            "parquet" => self.write_parquet_on(ranks, keys, writer),
            _ => self.write_text(extension, escape, writer, |push, skipped, writer| {
                write_rows(ranks, keys, push, skipped, writer)
            }),
        })
    }

    fn write_parquet_on<K: Pod + Ord>(
        &self,
        ranks: &Ranks,
        keys: &[K],
        output: &mut Writer<'_>,
    ) -> Result<()> {
        let writer = ParquetWriter::new(&self.columns, self.rows(), &|is| ranks.any(is), output);
        let (mut writer, mut group) = (agree(ranks, writer)?, Lists::new());
        let mut flush = |group: Lists<u8>| {
            self.unpacked(&group, |sheet| {
                writer.write_group(&sheet.columns, 0..group.lengths.len())
            })
        };
        stream(
            ranks,
            keys,
            |row, bytes| self.pack(row, bytes),
            |rows| {
                rows.iter().for_each(|row| group.push(row));
                if group.lengths.len() < ROWS_PER_GROUP {
                    Ok(())
                } else {
                    flush(std::mem::take(&mut group))
                }
            },
        )?;
        if !group.lengths.is_empty() {
            flush(group)?;
        }
        writer.close()
    }

    /// A row's cells as they lie in memory, with its length before a name. None may be missing.
    fn pack(&self, row: usize, bytes: &mut Vec<u8>) {
        for (_, cells) in &self.columns {
            match cells {
                Cells::Counts(values) => bytes.extend(values[row].to_ne_bytes()),
                Cells::Reals(values) => bytes.extend(values[row].to_ne_bytes()),
                Cells::Names(..) => {
                    let name = cells.text(row);
                    bytes.extend((name.len() as u32).to_ne_bytes());
                    bytes.extend(name.as_bytes());
                }
            }
        }
    }

    /// Calls `work` with a sheet like this one, of `rows` that were [packed](Self::pack).
    fn unpacked<T>(&self, rows: &Lists<u8>, work: impl FnOnce(Sheet<'_>) -> T) -> T {
        fn next<T: Pod>(row: &mut &[u8]) -> T {
            pod_read_unaligned(row.split_off(..size_of::<T>()).unwrap_or_default())
        }
        enum Unpacked {
            Names(Names),
            Cells(Cells<'static>),
        }
        let mut rests: Vec<_> = rows.iter().collect();
        let name = |row: &mut &[u8]| {
            let length = next::<u32>(row) as usize;
            String::from_utf8_lossy(row.split_off(..length).unwrap_or_default()).into()
        };
        let column = |(_, cells): &(&str, Cells<'_>)| match cells {
            Cells::Counts(_) => {
                Unpacked::Cells(Cells::Counts(rests.iter_mut().map(next).collect()))
            }
            Cells::Reals(_) => Unpacked::Cells(Cells::Reals(rests.iter_mut().map(next).collect())),
            Cells::Names(..) => {
                Unpacked::Names(Names::from_texts(rests.iter_mut().map(name).collect()))
            }
        };
        let columns: Vec<_> = self.columns.iter().map(column).collect();
        let cells = columns.iter().map(|column| match column {
            Unpacked::Names(names) => Cells::Names(names, (0..names.len() as u32).collect()),
            Unpacked::Cells(cells) => cells.clone(),
        });
        work(Sheet { columns: self.columns.iter().map(|column| column.0).zip(cells).collect() })
    }
}
