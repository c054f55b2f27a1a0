//! Decodes one stored column, of any type that can be an id or a number.

use std::convert::identity;

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::error::{Error, Result, fail};
use crate::ids::vectors::median;
use crate::tables::keys::Id;
use crate::tables::parquet::texts::{TextPages, Texts};
use crate::tables::schema::SampleCell;

/// Some rows of one column.
pub(super) enum Batch {
    Integers(Vec<i128>),
    Reals(Vec<f64>),
    Texts(Texts),
}

impl Batch {
    pub fn len(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Reals(values) => values.len(),
            Self::Texts(values) => values.len(),
        }
    }

    #[inline(always)]
    pub fn number(&self, place: usize) -> Option<f64> {
        match self {
            Self::Integers(values) => values.get(place).map(|&value| value as f64),
            Self::Reals(values) => values.get(place).copied(),
            Self::Texts(values) => match values.get(place)? {
                [] => Some(f64::NAN),
                text => fast_float2::parse(text).ok(),
            },
        }
    }

    #[inline]
    pub fn text(&self, place: usize) -> &[u8] {
        match self {
            Self::Texts(values) => values.get(place).unwrap_or_default(),
            _ => &[],
        }
    }

    #[inline(always)]
    pub fn id(&self, place: usize) -> Id<'_> {
        match self {
            Self::Integers(values) => Id::Integer(values[place]),
            Self::Reals(values) => Id::of_number(values[place]),
            Self::Texts(values) => Id::Text(values.get(place).unwrap_or_default()),
        }
    }

    pub fn cell(&self, place: usize) -> SampleCell {
        SampleCell::new(self.number(place), self.text(place))
    }

    /// With a gap for each `false`: NaN among reals, and otherwise an empty text.
    fn with_gaps(self, are_present: impl Iterator<Item = bool>) -> Self {
        fn spread<T: Copy>(
            mut values: impl Iterator<Item = T>,
            are_present: impl Iterator<Item = bool>,
            gap: T,
        ) -> impl Iterator<Item = T> {
            are_present
                .map(move |is_present| if is_present { values.next().unwrap_or(gap) } else { gap })
        }
        match self {
            Self::Reals(values) => {
                Self::Reals(spread(values.into_iter(), are_present, f64::NAN).collect())
            }
            Self::Texts(values) => Self::Texts(spread(values.iter(), are_present, b"").collect()),
            Self::Integers(values) => {
                Self::Texts(values.iter().map(i128::to_string).collect()).with_gaps(are_present)
            }
        }
    }
}

pub(super) fn holds_times(about: &ColumnDescriptor) -> bool {
    use ConvertedType::*;
    let is_old_time = matches!(
        about.converted_type(),
        DATE | TIME_MILLIS | TIME_MICROS | TIMESTAMP_MILLIS | TIMESTAMP_MICROS | INTERVAL
    );
    is_old_time
        || about.physical_type() == Physical::INT96
        || matches!(
            about.logical_type_ref(),
            Some(LogicalType::Time { .. } | LogicalType::Timestamp { .. })
        )
}

/// The levels that say where nulls are and where rows start.
#[derive(Default)]
pub(super) struct Levels {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Levels {
    fn read<T: DataType, U>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        convert: impl Fn(T::T) -> U,
    ) -> Result<Vec<U>> {
        let (Self { definitions, repetitions }, mut values) = (self, Vec::new());
        reader.read_records(rows, Some(definitions), Some(repetitions), &mut values)?;
        Ok(values.into_iter().map(convert).collect())
    }
}

enum Reader {
    Any(Box<ColumnReader>),
    Texts(TextPages),
}

pub(super) struct Column {
    reader: Reader,
    about: ColumnDescPtr,
}

impl Column {
    /// From the row `start` of a `group` on.
    pub fn new(group: &dyn RowGroupReader, stored: usize, start: usize) -> Result<Self> {
        use ColumnReader::*;
        let chunk = group.metadata().column(stored);
        let about = chunk.column_descr_ptr();
        if TextPages::can_read(chunk) {
            let pages = group.get_column_page_reader(stored)?;
            let reader = Reader::Texts(TextPages::new(pages, about.max_def_level(), start)?);
            return Ok(Self { reader, about });
        }
        let mut reader = group.get_column_reader(stored)?;
        match &mut reader {
            BoolColumnReader(r) => r.skip_records(start),
            Int32ColumnReader(r) => r.skip_records(start),
            Int64ColumnReader(r) => r.skip_records(start),
            Int96ColumnReader(r) => r.skip_records(start),
            FloatColumnReader(r) => r.skip_records(start),
            DoubleColumnReader(r) => r.skip_records(start),
            ByteArrayColumnReader(r) => r.skip_records(start),
            FixedLenByteArrayColumnReader(r) => r.skip_records(start),
        }?;
        Ok(Self { reader: Reader::Any(reader.into()), about })
    }

    /// The values of the next rows, without the nulls that their levels show.
    fn decode(&mut self, rows: usize) -> Result<(Batch, Levels)> {
        use Batch::{Integers, Reals};
        use ColumnReader::*;
        let (mut levels, about) = (Levels::default(), &self.about);
        let is_unsigned = about.converted_type().to_string().starts_with("UINT");
        let int = |value: i32| if is_unsigned { i128::from(value as u32) } else { value.into() };
        let long = |value: i64| if is_unsigned { i128::from(value as u64) } else { value.into() };
        let reader = match &mut self.reader {
            Reader::Texts(pages) => return Ok((Batch::Texts(pages.next(rows)?), levels)),
            Reader::Any(reader) => &mut **reader,
        };
        let batch = match reader {
            BoolColumnReader(r) => Integers(levels.read(r, rows, i128::from)?),
            Int32ColumnReader(r) => Integers(levels.read(r, rows, int)?),
            Int64ColumnReader(r) => Integers(levels.read(r, rows, long)?),
            Int96ColumnReader(r) => Integers(levels.read(r, rows, |time| time.to_nanos().into())?),
            FloatColumnReader(r) => Reals(levels.read(r, rows, f64::from)?),
            DoubleColumnReader(r) => Reals(levels.read(r, rows, identity)?),
            ByteArrayColumnReader(r) => from_bytes(levels.read(r, rows, identity)?, about)?,
            FixedLenByteArrayColumnReader(r) => {
                from_bytes(levels.read(r, rows, Into::into)?, about)?
            }
        };
        let batch = match batch {
            Integers(values) if about.type_scale() > 0 => {
                let scale = 10f64.powi(about.type_scale());
                Reals(values.iter().map(|&value| value as f64 / scale).collect())
            }
            batch => batch,
        };
        Ok((batch, levels))
    }

    /// The values of the next rows. If a list of numbers has nulls, NaN fills all lists up to one
    /// length, which is at least `width`, and there are no levels. A sample has the `width` 0: it
    /// leaves out its nulls, and all its lists get their usual length.
    pub fn next_filled(&mut self, rows: usize, width: usize) -> Result<(Batch, Levels)> {
        if let (Reader::Texts(pages), 0) = (&mut self.reader, width) {
            return Ok((Batch::Texts(pages.next_present(rows)?), Levels::default()));
        }
        let (batch, levels) = self.decode(rows)?;
        let is_whole =
            levels.repetitions.is_empty() || width > 0 && batch.len() == levels.definitions.len();
        if is_whole || matches!(batch, Batch::Texts(_)) {
            return Ok((batch, levels));
        }
        let mut lists = self.lists(rows, (batch, levels));
        let lengths = lists.iter().map(Vec::len).filter(|&length| length > 0);
        let length =
            if width == 0 { median(lengths.collect()) } else { lengths.fold(width, usize::max) };
        lists.iter_mut().for_each(|list| list.resize(length, f64::NAN));
        Ok((Batch::Reals(lists.concat()), Levels::default()))
    }

    /// Rows of exactly `width` values each, the first of which is row `first` of the table.
    /// A null is a gap.
    pub fn next_even(&mut self, rows: usize, width: usize, first: usize) -> Result<Batch> {
        let (mut batch, levels) = self.next_filled(rows, width)?;
        let (present, name) = (self.about.max_def_level(), self.about.path().string());
        if batch.len() < levels.definitions.len() {
            batch = batch.with_gaps(levels.definitions.iter().map(|&level| level == present));
        }
        let is_misplaced = |(place, &level): (usize, &i16)| (level == 0) != (place % width == 0);
        let misplaced = levels.repetitions.iter().enumerate().position(is_misplaced);
        match misplaced.or((batch.len() != rows * width).then_some(batch.len())) {
            Some(place) => fail!(
                "row {}: column {name:?} has more or fewer values than in the other rows",
                first + place.saturating_sub(1) / width + 1
            ),
            None => Ok(batch),
        }
    }

    /// The numbers of each of some decoded `rows`, however many they are.
    fn lists(&self, rows: usize, (batch, levels): (Batch, Levels)) -> Vec<Vec<f64>> {
        let (mut lists, mut values) = (Vec::new(), (0..).map_while(|place| batch.number(place)));
        for (place, &level) in levels.definitions.iter().enumerate() {
            if levels.repetitions.get(place).is_none_or(|&repetition| repetition == 0) {
                lists.push(Vec::new());
            }
            if let Some(list) = lists.last_mut().filter(|_| level == self.about.max_def_level()) {
                list.extend(values.next());
            }
        }
        lists.resize(rows, Vec::new());
        lists
    }
}

fn from_bytes(values: Vec<ByteArray>, about: &ColumnDescriptor) -> Result<Batch> {
    let all = values.iter().map(ByteArray::data);
    let batch = match about.logical_type_ref() {
        Some(LogicalType::Float16) => {
            let real = |bytes: &[u8]| Some(half::f16::from_le_bytes(bytes.try_into().ok()?).into());
            all.map(real).collect::<Option<_>>().map(Batch::Reals)
        }
        Some(LogicalType::Uuid) => {
            let text = |bytes| Some(uuid::Uuid::from_slice(bytes).ok()?.to_string());
            all.map(text).collect::<Option<_>>().map(Batch::Texts)
        }
        _ if about.converted_type() == ConvertedType::DECIMAL => {
            let integer = |bytes: &[u8]| {
                let (&first, rest) = bytes.split_first()?;
                let push = |sum: i128, &byte: &u8| Some(sum.checked_mul(256)? + i128::from(byte));
                rest.iter().try_fold((first as i8).into(), push)
            };
            all.map(integer).collect::<Option<_>>().map(Batch::Integers)
        }
        _ => Some(Batch::Texts(all.collect())),
    };
    batch.ok_or_else(|| Error::new(format!("column {:?} has a value out of range", about.name())))
}

/// The `size`, `indices` and `values` of Spark's vectors, each of which may be dense or sparse.
pub(super) struct SparkVectors(pub [Column; 3]);

impl SparkVectors {
    /// The vectors of the next rows, written out in full.
    pub fn next(&mut self, rows: usize) -> Result<Vec<f64>> {
        let [sizes, indices, values] = self
            .0
            .each_mut()
            .map(|column| column.decode(rows).map(|read| column.lists(rows, read)));
        let (mut all, mut width) = (Vec::new(), None);
        for ((size, indices), values) in sizes?.iter().zip(indices?).zip(values?) {
            let (start, len) =
                (all.len(), size.first().map_or(values.len(), |&size| size as usize));
            if *width.get_or_insert(len) != len
                || len > LONGEST_VECTOR
                || indices.iter().any(|&index| index as usize >= len)
            {
                fail!("Spark's vectors must be of one size, and at most {LONGEST_VECTOR} long");
            }
            sparse_ap::memory::reserve(&mut all, len)?;
            if size.is_empty() {
                all.extend(values);
            } else {
                all.resize(start + len, 0.0);
                for (index, value) in indices.into_iter().zip(values) {
                    all[start + index as usize] = value;
                }
            }
        }
        Ok(all)
    }
}

/// Sparse vectors are written out in full, so a claimed size must not exhaust the memory.
const LONGEST_VECTOR: usize = 1 << 16;
