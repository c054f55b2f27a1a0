//! Columns as a Parquet file.

use std::sync::Arc;

use bincode::config::legacy;
use bincode::serde::{borrow_decode_from_slice, encode_into_std_write};
use bytemuck::Pod;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, ByteArrayType, DataType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use sparse_ap::share::Ranks;

use crate::bytes::output::Writer;
use crate::error::{Error, Result, agree};
use crate::tables::cells::{Cell, Cells};
use crate::tables::merged::OwnRows;

const ROWS_PER_GROUP: usize = 1 << 20;
/// Fewer, since the first process holds a group on behalf of all.
const ROWS_PER_MERGED_GROUP: usize = 1 << 18;

type ParquetWriter<'a> = SerializedFileWriter<&'a mut Writer<'a>>;

pub(crate) fn write_parquet<K: Pod + Ord>(
    columns: &[(&str, Cells<'_>)],
    rows: &OwnRows<'_, K>,
    output: &mut Writer<'_>,
) -> Result<()> {
    let mut file = agree(rows.ranks, create(rows.ranks, columns, rows.count, output))?;
    if rows.ranks.is_alone() {
        for start in (0..rows.count).step_by(ROWS_PER_GROUP) {
            let count = ROWS_PER_GROUP.min(rows.count - start);
            write_group(&mut file, count, |row, column| columns[column].1.get(start + row))?;
        }
    } else {
        let pack = |row, bytes: &mut Vec<u8>| {
            for (_, cells) in columns {
                // Nothing fails on its way into memory.
                encode_into_std_write(cells.get(row), bytes, legacy()).ok();
            }
        };
        let (mut group, mut count) = (Vec::new(), 0);
        rows.stream(&pack, |packed| {
            group.extend(packed.concat());
            count += packed.len();
            if count >= ROWS_PER_MERGED_GROUP {
                write_packed(&mut file, &std::mem::take(&mut group), std::mem::take(&mut count))?;
            }
            Ok(())
        })?;
        if count > 0 {
            write_packed(&mut file, &group, count)?;
        }
    }
    file.close()?;
    Ok(())
}

/// A file with the types that the `rows` of all processes need.
fn create<'a>(
    ranks: &Ranks,
    columns: &[(&str, Cells<'_>)],
    rows: usize,
    output: &'a mut Writer<'a>,
) -> Result<ParquetWriter<'a>> {
    let field = |(name, cells): &(&str, Cells<'_>)| {
        let all = || (0..rows).map(|row| cells.get(row));
        let is_long = |cell| matches!(cell, Cell::Empty) || long(cell).is_some();
        let physical = match cells {
            Cells::Reals(_) => Physical::DOUBLE,
            _ if ranks.any(!all().all(is_long)) => Physical::BYTE_ARRAY,
            _ => Physical::INT64,
        };
        let has_gaps = ranks.any(all().any(|cell| matches!(cell, Cell::Empty)));
        let repetition = if has_gaps { Repetition::OPTIONAL } else { Repetition::REQUIRED };
        let logical = (physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
        let builder = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        builder.with_repetition(repetition).build().map(Arc::new)
    };
    let fields = columns.iter().map(field).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("table").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    Ok(ParquetWriter::new(output, schema.into(), properties.into())?)
}

/// A group of `rows` whose cells lie end to end in `bytes`.
fn write_packed(file: &mut ParquetWriter<'_>, mut bytes: &[u8], rows: usize) -> Result<()> {
    let (mut cells, width) = (Vec::new(), file.schema_descr().num_columns());
    while !bytes.is_empty() {
        let (cell, len) = borrow_decode_from_slice(bytes, legacy()).map_err(Error::new)?;
        cells.push(cell);
        bytes = &bytes[len..];
    }
    write_group(file, rows, |row, column| cells[row * width + column])
}

/// `cell` gives that of a row and a column.
fn write_group<'a>(
    file: &mut ParquetWriter<'_>,
    rows: usize,
    cell: impl Fn(usize, usize) -> Cell<'a>,
) -> Result<()> {
    let mut group = file.next_row_group()?;
    for place in 0.. {
        let Some(mut column) = group.next_column()? else { break };
        let cells = (0..rows).map(|row| cell(row, place));
        match column.untyped() {
            ColumnWriter::DoubleColumnWriter(reals) => write_values(reals, cells.map(real))?,
            ColumnWriter::Int64ColumnWriter(longs) => write_values(longs, cells.map(long))?,
            _ => write_values(column.typed::<ByteArrayType>(), cells.map(text))?,
        }
        column.close()?;
    }
    group.close()?;
    Ok(())
}

/// `None` is a null.
fn write_values<T: DataType>(
    column: &mut ColumnWriterImpl<'_, T>,
    cells: impl ExactSizeIterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut values = Vec::with_capacity(cells.len());
    let level = |cell: Option<T::T>| i16::from(cell.map(|value| values.push(value)).is_some());
    let levels: Vec<_> = cells.map(level).collect();
    column.write_batch(&values, Some(&levels), None)?;
    Ok(())
}

fn text(cell: Cell<'_>) -> Option<ByteArray> {
    match cell {
        Cell::Empty => None,
        Cell::Text(text) => Some(text.into()),
        number => Some(number.to_string().as_str().into()),
    }
}

fn real(cell: Cell<'_>) -> Option<f64> {
    if let Cell::Real(value) = cell { Some(value) } else { None }
}

fn long(cell: Cell<'_>) -> Option<i64> {
    if let Cell::Integer(id) = cell { id.try_into().ok() } else { None }
}
