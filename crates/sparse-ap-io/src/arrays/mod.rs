//! Named arrays, as NumPy and MATLAB store them.

pub(crate) mod mat;
pub(crate) mod numpy;

use sparse_ap::Edges;

use crate::error::{Error, Result, fail};
use crate::table::{Columns, Kind, Request, Schema, Table, in_row};

/// A full matrix, row by row. A vector has one column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Array {
    pub(crate) fn from_columns(rows: usize, columns: usize, values: Vec<f64>) -> Self {
        Self { rows: columns, columns: rows, values }.transposed()
    }

    pub(crate) fn transposed(self) -> Self {
        let Self { rows, columns, mut values } = self;
        if rows > 1 && columns > 1 {
            let mut turned = sparse_ap::memory::zeroed(values.len());
            // In bands, so that both sides stay in cache.
            for band in (0..rows).step_by(32) {
                for column in 0..columns {
                    (band..rows.min(band + 32)).for_each(|row| {
                        turned[column * rows + row] = values[row * columns + column]
                    });
                }
            }
            values = turned;
        }
        Self { rows: columns, columns: rows, values }
    }

    pub(crate) fn is_vector(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    pub(crate) fn into_table(self) -> ArrayTable {
        let array = if self.rows == 1 && self.columns != 3 { self.transposed() } else { self };
        let sampled = array.rows.min(1000);
        let cell = |row: usize, column: usize| array.values[row * array.columns + column];
        let kind = |column| {
            if (0..sampled).all(|row| cell(row, column).fract() == 0.0) {
                Kind::Integer
            } else {
                Kind::Real
            }
        };
        let kinds = (0..array.columns.min(array.values.len())).map(kind).collect();
        let schema = Schema {
            rows: Some(array.rows),
            ..Schema::new(None, kinds, sampled, |r, c| Some(cell(r, c)))
        };
        ArrayTable { array, schema }
    }
}

pub(crate) struct ArrayTable {
    array: Array,
    schema: Schema,
}

impl Table for ArrayTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(self: Box<Self>, request: &Request) -> Result<Columns> {
        let Self { array, schema } = *self;
        let is_everything = request.numbers.iter().copied().eq(0..array.columns);
        let mut all = Columns::new(request);
        for row in array.values.chunks(array.columns.max(1)) {
            let place = in_row(all.rows);
            for (slot, &column) in request.ids.iter().enumerate() {
                all.push_numeric_id(request, slot, row[column]).map_err(&place)?;
            }
            for &column in &request.numbers {
                let number = request.checked(row[column], column, &schema).map_err(&place)?;
                if !is_everything {
                    all.numbers.push(number);
                }
            }
            all.rows += 1;
        }
        if is_everything {
            all.numbers = array.values;
        }
        Ok(all)
    }
}

#[derive(Debug)]
pub(crate) enum Value {
    Dense(Array),
    Sparse { rows: usize, columns: usize, entries: Edges },
}

impl Value {
    pub fn shape(&self) -> (usize, usize) {
        match *self {
            Self::Dense(Array { rows, columns, .. }) | Self::Sparse { rows, columns, .. } => {
                (rows, columns)
            }
        }
    }
}

/// The numeric variables of a file.
#[derive(Debug)]
pub(crate) struct Workspace {
    pub variables: Vec<(String, Value)>,
    /// The id of the first row: 1 in MATLAB's files and 0 in NumPy's.
    pub base: u32,
}

impl Workspace {
    /// The variable called `chosen`; or else, of those that `fit`, the one with a `usual` name or the only one.
    pub fn take(
        &mut self,
        chosen: Option<&str>,
        usual: &[&str],
        fits: impl Fn(&Value) -> bool,
    ) -> Result<Option<(String, Value)>> {
        let fitting: Vec<_> =
            (0..self.variables.len()).filter(|&place| fits(&self.variables[place].1)).collect();
        let called =
            |name: &str| fitting.iter().copied().find(|&place| self.variables[place].0 == name);
        let loosely = |name: &str| {
            fitting
                .iter()
                .copied()
                .find(|&place| self.variables[place].0.eq_ignore_ascii_case(name))
        };
        let place = match (chosen, &fitting[..]) {
            (Some(name), _) => called(name).ok_or_else(|| {
                self.complaint(&format!("no variable {name:?} of a suitable shape"))
            })?,
            (None, []) => return Ok(None),
            (None, &[only]) => only,
            (None, _) => (usual.iter().find_map(|name| called(name).or_else(|| loosely(name))))
                .ok_or_else(|| {
                    self.complaint(
                        "several variables that could be meant; choose one with --variable",
                    )
                })?,
        };
        Ok(Some(self.variables.remove(place)))
    }

    pub fn take_dense(&mut self, chosen: Option<&str>, usual: &[&str]) -> Result<Array> {
        let has_arrays = self.variables.iter().any(|(_, value)| value.shape() != (1, 1));
        let fits = |value: &Value| {
            matches!(value, Value::Dense(_))
                && (value.shape() != (1, 1) || !has_arrays || chosen.is_some())
        };
        let by_name =
            usual.iter().copied().find(|name| self.variables.iter().any(|(own, _)| own == name));
        match self.take(chosen.or(by_name), usual, |value| fits(value) || by_name.is_some())? {
            Some((_, Value::Dense(array))) => Ok(array),
            _ => Err(self.complaint("no full numeric array")),
        }
    }

    pub fn complaint(&self, what: &str) -> Error {
        let describe = |(name, value): &(String, Value)| {
            format!("{name} ({} x {})", value.shape().0, value.shape().1)
        };
        let list: Vec<_> = self.variables.iter().take(20).map(describe).collect();
        let list = if list.is_empty() { "none".into() } else { list.join(", ") };
        Error::new(format!("the file has {what}. Its real numeric variables: {list}"))
    }
}

/// How numbers are stored: `kind` is `i`, `u` or `f`.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub kind: u8,
    pub size: usize,
    pub is_big_endian: bool,
}

impl Number {
    pub fn decode(self, bytes: &[u8], values: &mut Vec<f64>) -> Result<()> {
        macro_rules! all_as {
            ($type:ty, $widen:expr) => {{
                let words = bytes.as_chunks().0.iter().copied();
                match self.is_big_endian {
                    true => values.extend(words.map(<$type>::from_be_bytes).map($widen)),
                    false => values.extend(words.map(<$type>::from_le_bytes).map($widen)),
                }
            }};
        }
        match (self.kind, self.size) {
            (b'f', 8) => all_as!(f64, f64::from),
            (b'f', 4) => all_as!(f32, f64::from),
            (b'f', 2) => all_as!(half::f16, f64::from),
            (b'i', 8) => all_as!(i64, |value| value as f64),
            (b'i', 4) => all_as!(i32, f64::from),
            (b'i', 2) => all_as!(i16, f64::from),
            (b'i', 1) => all_as!(i8, f64::from),
            (b'u', 8) => all_as!(u64, |value| value as f64),
            (b'u', 4) => all_as!(u32, f64::from),
            (b'u', 2) => all_as!(u16, f64::from),
            (b'u', 1) => all_as!(u8, f64::from),
            _ => fail!("numbers of {} bytes cannot be read; save them as float64", self.size),
        }
        Ok(())
    }
}

/// Indices below `end`.
pub(crate) fn indices(values: &[f64], end: usize) -> Result<Vec<u32>> {
    let end = end.min(sparse_ap::MAX_POINTS) as f64;
    match values
        .iter()
        .find(|&&value| !(0.0..end).contains(&value) || f64::from(value as u32) != value)
    {
        Some(value) => fail!("the sparse matrix is corrupt: it has an index of {value}"),
        None => Ok(values.iter().map(|&value| value as u32).collect()),
    }
}

/// The row of each entry of a compressed matrix with `rows` rows.
pub(crate) fn expand_offsets(offsets: &[f64], rows: usize, entries: usize) -> Result<Vec<u32>> {
    if offsets.len() - usize::from(!offsets.is_empty()) != rows
        || offsets.first() != Some(&0.0)
        || !offsets.is_sorted()
        || offsets[rows] > entries as f64
    {
        fail!("the sparse matrix is corrupt: its offsets do not match its entries");
    }
    let mut expanded = sparse_ap::memory::with_capacity(entries);
    (0..).zip(&offsets[1..]).for_each(|(row, &end)| expanded.resize(end as usize, row));
    Ok(expanded)
}
