//! Tables of which each process has some rows. All of them format theirs, and the first writes.

use std::io::Write;
use std::ops::Range;

use bytemuck::{Pod, pod_read_unaligned};
use rayon::prelude::*;
use sparse_ap::share::{Lists, Share};

use crate::bytes::output::{Output, Writer};
use crate::error::{Result, all_agree};
use crate::ids::names::Names;
use crate::tables::cells::Cells;
use crate::tables::sheet::{Escape, ROWS_PER_TASK, Sheet};
use crate::tables::write_parquet::ParquetWriter;

/// The rows of a Parquet file's group, which the first process holds at a time.
const ROWS_PER_GROUP: usize = 1 << 18;

/// Calls `write` in every process, with the extension of the first one's `output`. The others write
/// to nowhere. If one fails, all do.
pub(crate) fn all_write_with(
    share: &Share,
    output: Option<&mut Output>,
    write: impl FnOnce(&str, &mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    let extension = output.as_ref().map(|output| output.extension()).unwrap_or_default();
    let extension = share.all_gather(extension.as_bytes());
    let written = match output {
        Some(output) => output.write_with(write),
        None => write(&String::from_utf8_lossy(&extension), &mut std::io::sink()),
    };
    all_agree(share, written)
}

/// Hands the first process the bytes of all rows, in the order of their `keys`. After a failure it
/// still takes them, since the others send on.
fn all_stream<K: Pod + Ord>(
    share: &Share,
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
    share.all_merge(keys, format, |rows| result = result.clone().and_then(|()| take(rows)));
    result
}

/// Writes the rows that `push` formats, less the first `skipped` bytes of all.
pub(crate) fn all_write_rows<K: Pod + Ord>(
    share: &Share,
    keys: &[K],
    push: impl Fn(usize, &mut Vec<u8>) + Sync,
    mut skipped: usize,
    output: &mut dyn Write,
) -> Result<()> {
    all_stream(share, keys, push, |rows| {
        let text = rows.concat();
        let start = skipped.min(text.len());
        skipped -= start;
        Ok(output.write_all(&text[start..])?)
    })
}

impl Sheet<'_> {
    /// As [`write`](Self::write), but not as `mat`, for the rows of all processes in the order of their
    /// ascending `keys`. The first has the `output`.
    #[doc(hidden)]
    pub fn all_write<K: Pod + Ord>(
        &self,
        share: &Share,
        keys: &[K],
        escape: Escape,
        output: Option<&mut Output>,
    ) -> Result<()> {
        all_write_with(share, output, |extension, writer| match extension {
            "parquet" => self.all_write_parquet(share, keys, writer),
            _ => self.write_text(extension, escape, writer, |push, skipped, writer| {
                all_write_rows(share, keys, push, skipped, writer)
            }),
        })
    }

    fn all_write_parquet<K: Pod + Ord>(
        &self,
        share: &Share,
        keys: &[K],
        output: &mut Writer<'_>,
    ) -> Result<()> {
        let writer =
            ParquetWriter::new(&self.columns, self.rows(), &|is| share.all_any(is), output);
        let (mut writer, mut group) = (all_agree(share, writer)?, Lists::new());
        let mut flush = |group: Lists<u8>| {
            self.unpacked(&group, |sheet| {
                writer.write_group(&sheet.columns, 0..group.lengths.len())
            })
        };
        all_stream(
            share,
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
