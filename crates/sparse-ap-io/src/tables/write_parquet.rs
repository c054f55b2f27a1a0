//! Columns as a Parquet file.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::bytes::output::Writer;
use crate::error::Result;
use crate::tables::cells::Cells;

const ROWS_PER_GROUP: usize = 1 << 20;

/// Writes the first `len` rows.
pub(crate) fn write_parquet(
    columns: &[(&str, Cells<'_>)],
    len: usize,
    output: &mut Writer<'_>,
) -> Result<()> {
    let mut writer = ParquetWriter::new(columns, len, &|holds| holds, output)?;
    for start in (0..len).step_by(ROWS_PER_GROUP) {
        writer.write_group(columns, start..len.min(start + ROWS_PER_GROUP))?;
    }
    writer.close()
}

pub(crate) struct ParquetWriter<'a> {
    writer: SerializedFileWriter<&'a mut Writer<'a>>,
    types: Vec<Physical>,
}

impl<'a> ParquetWriter<'a> {
    /// Takes the types that `len` rows need. `any` says whether what holds for them does for any rows.
    pub fn new(
        columns: &[(&str, Cells<'_>)],
        len: usize,
        any: &dyn Fn(bool) -> bool,
        output: &'a mut Writer<'a>,
    ) -> Result<Self> {
        let fits = |cells: &Cells<'_>, row| {
            cells.is_missing(row) || cells.integer(row).is_some_and(|id| i64::try_from(id).is_ok())
        };
        let physical = |cells: &Cells<'_>| match cells {
            Cells::Reals(_) => Physical::DOUBLE,
            _ if any(!(0..len).all(|row| fits(cells, row))) => Physical::BYTE_ARRAY,
            _ => Physical::INT64,
        };
        let types: Vec<_> = columns.iter().map(|(_, cells)| physical(cells)).collect();
        let field = |((name, cells), &physical): (&(&str, Cells<'_>), &Physical)| {
            let has_gaps = any((0..len).any(|row| cells.is_missing(row)));
            let repetition = if has_gaps { Repetition::OPTIONAL } else { Repetition::REQUIRED };
            let logical = (physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
            let builder = Type::primitive_type_builder(name, physical).with_logical_type(logical);
            builder.with_repetition(repetition).build().map(Arc::new)
        };
        let fields = columns.iter().zip(&types).map(field).collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("table").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            writer: SerializedFileWriter::new(output, schema.into(), properties.into())?,
            types,
        })
    }

    pub fn write_group(&mut self, columns: &[(&str, Cells<'_>)], rows: Range<usize>) -> Result<()> {
        let Self { writer, types } = self;
        let mut group = writer.next_row_group()?;
        for ((_, cells), &physical) in columns.iter().zip(&*types) {
            let Some(mut column) = group.next_column()? else { break };
            let levels: Vec<_> =
                rows.clone().map(|row| i16::from(!cells.is_missing(row))).collect();
            let given = rows.clone().filter(|&row| !cells.is_missing(row));
            if let Cells::Reals(values) = cells {
                column.typed::<DoubleType>().write_batch(&values[rows.clone()], None, None)?;
            } else if physical == Physical::INT64 {
                let values: Vec<_> =
                    given.map(|row| cells.integer(row).unwrap_or_default() as i64).collect();
                column.typed::<Int64Type>().write_batch(&values, Some(&levels), None)?;
            } else {
                let values: Vec<_> = given.map(|row| ByteArray::from(&*cells.text(row))).collect();
                column.typed::<ByteArrayType>().write_batch(&values, Some(&levels), None)?;
            }
            column.close()?;
        }
        group.close()?;
        Ok(())
    }

    pub fn close(self) -> Result<()> {
        self.writer.close()?;
        Ok(())
    }
}
