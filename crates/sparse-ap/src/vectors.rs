//! Feature vectors as readers and fronts hand them on, in the form in which they came.

use crate::error::{Error, check_length};
use crate::rows::{Rows, even_tasks};
use crate::similarities::Edges;

/// Rows of features, one after the other. Their width is kept beside them.
#[derive(Clone, Debug, PartialEq)]
pub enum Vectors {
    /// In double precision.
    Doubles(Vec<f64>),
    /// In single precision.
    Singles(Vec<f32>),
    /// A byte for each feature, such as a pixel or a truth value.
    Bytes(Vec<u8>),
    /// Eight features to a byte, from its lowest bit up. Each row starts a new byte.
    Bits(Vec<u8>),
    /// The offsets, columns and values of a CSR matrix. As in SciPy, repeated entries add up.
    Sparse(Vec<usize>, Vec<u32>, Vec<f64>),
}

impl Vectors {
    /// From the entries of a sparse matrix, in any order.
    pub fn from_entries(rows: usize, entries: &Edges) -> Result<Self, Error> {
        let Edges { sources, targets, values } = entries;
        check_length("columns", sources.len(), targets.len())?;
        check_length("values", sources.len(), values.len())?;
        if let Some(&point) = sources.iter().find(|&&row| row as usize >= rows) {
            return Err(Error::PointOutOfRange { point: point as usize, points: rows });
        }
        let tasks = even_tasks(sources.len(), rows, sources.len());
        let Rows { offsets, columns, values } =
            Rows::grouped(rows, &tasks, |all| all.map(|j| (sources[j], targets[j], values[j])))?;
        Ok(Self::Sparse(offsets, columns, values))
    }

    /// The number of rows, if the arrays make whole ones of this `width`.
    pub fn rows(&self, width: usize) -> Option<usize> {
        let (len, stride) = match self {
            Self::Doubles(values) => (values.len(), width),
            Self::Singles(values) => (values.len(), width),
            Self::Bytes(values) => (values.len(), width),
            Self::Bits(bytes) => (bytes.len(), width.div_ceil(8)),
            Self::Sparse(offsets, columns, values) => {
                let is_sound = offsets.first() == Some(&0)
                    && offsets.is_sorted()
                    && [columns.len(), values.len()] == [offsets[offsets.len() - 1]; 2]
                    && (1..u32::MAX as usize).contains(&width)
                    && columns.iter().all(|&column| (column as usize) < width);
                return is_sound.then(|| offsets.len() - 1);
            }
        };
        len.is_multiple_of(stride).then(|| len / stride.max(1))
    }

    /// Calls `visit` with the column and value of each entry of a `row` that is not zero.
    ///
    /// # Panics
    /// If `row` is out of range, as indexing a slice does.
    #[inline]
    pub fn visit(&self, width: usize, row: usize, mut visit: impl FnMut(u32, f64)) {
        fn dense<T: Copy + Into<f64>>(row: &[T]) -> impl Iterator<Item = (u32, f64)> {
            (0..).zip(row).map(|(column, &value)| (column, value.into()))
        }
        let entry = |(column, value): (u32, f64)| {
            if value != 0.0 {
                visit(column, value);
            }
        };
        match self {
            Self::Doubles(values) => dense(&values[row * width..][..width]).for_each(entry),
            Self::Singles(values) => dense(&values[row * width..][..width]).for_each(entry),
            Self::Bytes(values) => dense(&values[row * width..][..width]).for_each(entry),
            Self::Bits(bytes) => {
                let stride = width.div_ceil(8);
                let ones = set_bits(&bytes[row * stride..][..stride]);
                ones.filter(|&bit| (bit as usize) < width).map(|bit| (bit, 1.0)).for_each(entry)
            }
            Self::Sparse(offsets, columns, values) => {
                (offsets[row]..offsets[row + 1]).map(|j| (columns[j], values[j])).for_each(entry)
            }
        }
    }
}

impl From<Vec<f64>> for Vectors {
    fn from(values: Vec<f64>) -> Self {
        Self::Doubles(values)
    }
}

/// The places of the ones among some packed bits.
#[doc(hidden)]
pub fn set_bits(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let bytes = (0..).zip(bytes).filter(|&(_, &byte)| byte != 0);
    bytes.flat_map(|(place, &byte)| {
        (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| 8 * place + bit)
    })
}
