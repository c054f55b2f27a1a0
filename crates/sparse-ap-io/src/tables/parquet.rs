//! Parquet files as tables.

use bytes::Bytes;
use parquet::basic::Type as Physical;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::error::{Error, Result, fail};
use crate::tables::columns::{Columns, Table, in_row};
use crate::tables::request::Request;
use crate::tables::schema::{Kind, Schema};

/// Rows that are decoded at a time.
const BATCH: usize = 1 << 14;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        Self::new(error)
    }
}

pub(crate) struct ParquetTable {
    reader: SerializedFileReader<Bytes>,
    schema: Schema,
    /// For each of the schema's columns, the stored column and the place in its lists.
    sources: Vec<(usize, usize)>,
    /// For each stored column, its values per row: more than one for a list such as an embedding.
    widths: Vec<usize>,
}

/// Some rows of one stored column.
enum Batch {
    Integers(Vec<i128>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}

impl Batch {
    fn number(&self, place: usize) -> Option<f64> {
        match self {
            Self::Integers(values) => values.get(place).map(|&value| value as f64),
            Self::Reals(values) => values.get(place).copied(),
            Self::Texts(values) => fast_float2::parse(values.get(place)?.data()).ok(),
        }
    }
}

impl ParquetTable {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        guarded(|| {
            let reader = SerializedFileReader::new(Bytes::from(bytes))?;
            let mut table =
                Self { reader, schema: Schema::default(), sources: Vec::new(), widths: Vec::new() };
            table.describe()?;
            Ok(table)
        })
    }

    fn describe(&mut self) -> Result<()> {
        let about = self.reader.metadata().file_metadata().clone();
        let Some(group) =
            self.reader.metadata().row_groups().iter().position(|group| group.num_rows() > 0)
        else {
            fail!("the table has no rows");
        };
        let sampled = self.reader.metadata().row_group(group).num_rows().min(1000) as usize;
        let (mut headers, mut kinds, mut samples) = (Vec::new(), Vec::new(), Vec::new());
        for (stored, column) in about.schema_descr().columns().iter().enumerate() {
            let sample = self.column(group, stored)?.next(sampled).ok();
            let (kind, len) = match &sample {
                Some(Batch::Integers(values)) => (Kind::Integer, values.len()),
                Some(Batch::Reals(values)) if values.iter().all(|v| v.fract() == 0.0) => {
                    (Kind::Integer, values.len())
                }
                Some(Batch::Reals(values)) => (Kind::Real, values.len()),
                Some(Batch::Texts(values)) => (Kind::Text, values.len()),
                None if matches!(column.physical_type(), Physical::BYTE_ARRAY) => {
                    (Kind::Text, sampled)
                }
                None => (Kind::Real, sampled),
            };
            let width =
                if column.max_rep_level() > 0 && kind != Kind::Text { len / sampled } else { 1 };
            self.widths.push(width);
            for place in 0..width {
                headers.push(column.path().parts()[0].clone());
                kinds.push(kind);
                self.sources.push((stored, place));
            }
            samples.push(sample);
        }
        let cell = |row: usize, column: usize| {
            let (stored, place) = self.sources[column];
            samples[stored].as_ref()?.number(row * self.widths[stored] + place)
        };
        self.schema = Schema::new(Some(headers), kinds, sampled, cell);
        self.schema.rows = usize::try_from(about.num_rows()).ok();
        Ok(())
    }

    fn column(&self, group: usize, stored: usize) -> Result<Column> {
        let about = self.reader.metadata().file_metadata().schema_descr().column(stored);
        let is_unsigned = about.converted_type().to_string().starts_with("UINT");
        let scale = 10f64.powi(about.type_scale().max(0));
        let reader = self.reader.get_row_group(group)?.get_column_reader(stored)?;
        Ok(Column {
            reader,
            is_unsigned,
            scale,
            present: about.max_def_level(),
            name: about.path().string(),
        })
    }

    fn read_group(&self, group: usize, request: &Request, all: &mut Columns) -> Result<()> {
        let mut columns: Vec<_> = self.widths.iter().map(|_| None).collect();
        for &column in request.ids.iter().chain(&request.numbers) {
            let stored = self.sources[column].0;
            if columns[stored].is_none() {
                columns[stored] = Some(self.column(group, stored)?);
            }
        }
        let mut left = self.reader.metadata().row_group(group).num_rows().max(0) as usize;
        while left > 0 {
            let rows = left.min(BATCH);
            all.reserve(rows)?;
            let next = |(column, &width): (&mut Option<Column>, &usize)| match column {
                Some(column) => column.next_even(rows, width, all.rows),
                None => Ok(Batch::Reals(Vec::new())),
            };
            let batches =
                columns.iter_mut().zip(&self.widths).map(next).collect::<Result<Vec<_>>>()?;
            for row in 0..rows {
                self.add_row(&batches, row, request, all).map_err(in_row(all.rows))?;
                all.rows += 1;
            }
            left -= rows;
        }
        Ok(())
    }

    fn add_row(
        &self,
        batches: &[Batch],
        row: usize,
        request: &Request,
        all: &mut Columns,
    ) -> Result<()> {
        let locate = |column: usize| {
            let (stored, place) = self.sources[column];
            (&batches[stored], row * self.widths[stored] + place)
        };
        for (slot, &column) in request.ids.iter().enumerate() {
            match locate(column) {
                (Batch::Integers(ids), at) => {
                    all.push_id(request, slot, itoa::Buffer::new().format(ids[at]).as_bytes())?
                }
                (Batch::Reals(ids), at) => all.push_numeric_id(request, slot, ids[at])?,
                (Batch::Texts(ids), at) => all.push_id(request, slot, ids[at].data())?,
            }
        }
        for &column in &request.numbers {
            let (batch, at) = locate(column);
            let Some(number) = batch.number(at) else {
                fail!("{} is not a number", self.schema.describe(column))
            };
            all.numbers.push(request.checked(number, column, &self.schema)?);
        }
        Ok(())
    }
}

impl Table for ParquetTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(self: Box<Self>, request: &Request) -> Result<Columns> {
        let mut all = Columns::new(request);
        guarded(|| {
            (0..self.reader.num_row_groups())
                .try_for_each(|group| self.read_group(group, request, &mut all))
        })?;
        Ok(all)
    }
}

/// The parquet crate panics on some corrupt pages.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| fail!("the Parquet data are corrupt"))
}

struct Column {
    reader: ColumnReader,
    name: String,
    is_unsigned: bool,
    /// What a stored decimal is divided by.
    scale: f64,
    /// The definition level of a value that is not null.
    present: i16,
}

/// The values of some rows, and the levels that say where nulls are and where rows start.
struct Levels {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Levels {
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
    ) -> Result<Vec<T::T>> {
        let mut values = Vec::new();
        reader.read_records(
            rows,
            Some(&mut self.definitions),
            Some(&mut self.repetitions),
            &mut values,
        )?;
        Ok(values)
    }
}

impl Column {
    fn decode(&mut self, rows: usize) -> Result<(Batch, Levels)> {
        let mut levels = Levels { definitions: Vec::new(), repetitions: Vec::new() };
        let is_unsigned = self.is_unsigned;
        let batch = match &mut self.reader {
            ColumnReader::BoolColumnReader(r) => {
                Batch::Integers(levels.read(r, rows)?.into_iter().map(i128::from).collect())
            }
            ColumnReader::Int32ColumnReader(r) => {
                let widen =
                    |value: i32| if is_unsigned { i128::from(value as u32) } else { value.into() };
                Batch::Integers(levels.read(r, rows)?.into_iter().map(widen).collect())
            }
            ColumnReader::Int64ColumnReader(r) => {
                let widen =
                    |value: i64| if is_unsigned { i128::from(value as u64) } else { value.into() };
                Batch::Integers(levels.read(r, rows)?.into_iter().map(widen).collect())
            }
            ColumnReader::FloatColumnReader(r) => {
                Batch::Reals(levels.read(r, rows)?.into_iter().map(f64::from).collect())
            }
            ColumnReader::DoubleColumnReader(r) => Batch::Reals(levels.read(r, rows)?),
            ColumnReader::ByteArrayColumnReader(r) => Batch::Texts(levels.read(r, rows)?),
            _ => fail!("column {:?} is not of an integer, float, double or string type", self.name),
        };
        let batch = match batch {
            Batch::Integers(values) if self.scale != 1.0 => {
                Batch::Reals(values.iter().map(|&v| v as f64 / self.scale).collect())
            }
            batch => batch,
        };
        Ok((batch, levels))
    }

    fn next(&mut self, rows: usize) -> Result<Batch> {
        Ok(self.decode(rows)?.0)
    }

    /// Rows of exactly `width` values each, the first of which is row `first` of the table.
    fn next_even(&mut self, rows: usize, width: usize, first: usize) -> Result<Batch> {
        let (batch, levels) = self.decode(rows)?;
        let fault = |place: usize, what| {
            in_row(first + place / width)(Error::new(format!("column {:?} {what}", self.name)))
        };
        if let Some(place) = levels.definitions.iter().position(|&level| level != self.present) {
            return Err(fault(place, "has a missing value"));
        }
        let is_misplaced = |(place, &level): (usize, &i16)| (level == 0) != (place % width == 0);
        let len = match &batch {
            Batch::Integers(values) => values.len(),
            Batch::Reals(values) => values.len(),
            Batch::Texts(values) => values.len(),
        };
        match levels
            .repetitions
            .iter()
            .enumerate()
            .position(is_misplaced)
            .or((len != rows * width).then_some(len))
        {
            Some(place) => Err(fault(place, "has more or fewer values than in the other rows")),
            None => Ok(batch),
        }
    }
}
