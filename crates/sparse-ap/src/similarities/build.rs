//! Builds [`Similarities`] from triples, compressed rows, full matrices and sprs matrices.

use bytemuck::Zeroable;
use rayon::prelude::*;
use sprs::CsMatI;

use super::grouping::group;
use super::{MAX_POINTS, Similarities, tidy_rows};
use crate::error::{Error, check_length};
use crate::memory::{collected, reserve, zeroed};
use crate::rows::{Rows, even_tasks, split_rows, task_count};
use crate::simd::greatest;

/// Triples `(sources[j], targets[j], values[j])`, with points counted from 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edges {
    /// The points that may join.
    pub sources: Vec<u32>,
    /// The points that they may join.
    pub targets: Vec<u32>,
    /// The similarities.
    pub values: Vec<f64>,
}

impl Edges {
    /// Makes room for `more` triples.
    pub fn reserve(&mut self, more: usize) -> Result<(), Error> {
        reserve(&mut self.sources, more)?;
        reserve(&mut self.targets, more)?;
        reserve(&mut self.values, more)
    }

    /// Adds a triple.
    pub fn push(&mut self, source: u32, target: u32, value: f64) {
        self.sources.push(source);
        self.targets.push(target);
        self.values.push(value);
    }
}

impl FromIterator<(u32, u32, f64)> for Edges {
    fn from_iter<I: IntoIterator<Item = (u32, u32, f64)>>(triples: I) -> Self {
        let (sources, targets, values) = triples.into_iter().collect();
        Self { sources, targets, values }
    }
}

/// Whether to remember the order in which edges were listed, at 8 bytes per edge.
///
/// MATLAB adds messages and breaks ties in that order, so its preset needs it. Nothing else does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputOrder {
    /// Remember it.
    Keep,
    /// Order edges by row, and then by column.
    Forget,
}

impl Similarities {
    /// From triples `(i, k, s(i, k))`, whose order is kept.
    pub fn from_triples(
        points: usize,
        triples: impl IntoIterator<Item = (u32, u32, f64)>,
    ) -> Result<Self, Error> {
        let mut edges = Edges::default();
        for (source, target, value) in triples {
            edges.reserve(1)?;
            edges.push(source, target, value);
        }
        Self::from_edges(points, edges, InputOrder::Keep)
    }

    /// From three parallel arrays, which are reused if the sources are in ascending order.
    pub fn from_edges(points: usize, edges: Edges, order: InputOrder) -> Result<Self, Error> {
        let Edges { sources, targets, values } = edges;
        check_points(points)?;
        check_length("targets", sources.len(), targets.len())?;
        check_length("similarities", sources.len(), values.len())?;
        check_indices(&sources, points)?;
        match order {
            InputOrder::Forget => Self::from_values(group(points, sources, targets, values)?),
            InputOrder::Keep => {
                let ranks = collected((0..values.len()).into_par_iter().with_min_len(SCAN))?;
                Self::from_ranks(group(points, sources, targets, ranks)?, &values)
            }
        }
    }

    /// From the arrays of a CSR matrix, which are reused. Rows may be unsorted and may repeat a column.
    pub fn from_rows(
        offsets: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<f64>,
        order: InputOrder,
    ) -> Result<Self, Error> {
        check_points(offsets.len().saturating_sub(1))?;
        check_length("similarities", columns.len(), values.len())?;
        check_offsets(&offsets, columns.len())?;
        match order {
            InputOrder::Forget => Self::from_values(Rows { offsets, columns, values }),
            InputOrder::Keep => {
                let ranks = collected((0..values.len()).into_par_iter().with_min_len(SCAN))?;
                Self::from_ranks(Rows { offsets, columns, values: ranks }, &values)
            }
        }
    }

    /// From a full `points` x `points` matrix in row-major order, which is reused.
    pub fn from_dense(points: usize, values: Vec<f64>) -> Result<Self, Error> {
        check_points(points)?;
        check_length("similarities", points.saturating_mul(points), values.len())?;
        let are_finite = |values: &[f64]| values.iter().fold(true, |all, v| all & v.is_finite());
        if values[1..].par_chunks(points + 1).all(|run| are_finite(&run[..points]))
            && values.iter().step_by(points + 1).all(|&own| own < f64::INFINITY)
        {
            return Self::from_all_pairs(points, values);
        }
        let mut columns = zeroed(values.len())?;
        columns
            .par_chunks_mut(points)
            .for_each(|row| (0..).zip(row).for_each(|(k, slot)| *slot = k));
        let offsets = (0..=points).map(|row| row * points).collect();
        Self::from_values(Rows { offsets, columns, values })
    }

    /// A matrix that lacks no pair only loses its diagonal, which takes a third of the time of tidying it.
    fn from_all_pairs(points: usize, mut values: Vec<f64>) -> Result<Self, Error> {
        let diagonal = (0..).zip(values.iter().copied().step_by(points + 1));
        let diagonal = diagonal.filter(|(_, own)| own.is_finite()).collect();
        let others = points - 1;
        let mut columns = zeroed::<u32>(points * others)?;
        let close_up = || {
            // Between two entries of the diagonal lie as many values as there are points.
            for (run, start) in (1..values.len()).step_by(points + 1).enumerate() {
                values.copy_within(start..start + points, run * points);
            }
            values.truncate(points * others);
        };
        let number = |(i, row): (usize, &mut [u32])| {
            (0..).zip(row).for_each(|(k, slot)| *slot = k + u32::from(k >= i as u32))
        };
        rayon::join(close_up, || {
            columns.par_chunks_mut(others.max(1)).enumerate().for_each(number)
        });
        let offsets = (0..=points).map(|row| row * others).collect();
        Ok(Self::assemble(Rows { offsets, columns, values }, diagonal, None))
    }

    /// From a sprs matrix. The arrays of a CSR matrix are reused; a CSC matrix is converted.
    pub fn from_sprs(matrix: CsMatI<f64, u32, usize>) -> Result<Self, Error> {
        let (rows, columns) = matrix.shape();
        if rows != columns {
            return Err(Error::NotSquare { rows, columns });
        }
        let (offsets, columns, values) = matrix.into_csr().into_raw_storage();
        Self::from_rows(offsets, columns, values, InputOrder::Forget)
    }

    /// From what [`matrix`](Self::matrix), [`diagonal`](Self::diagonal) and
    /// [`input_ranks`](Self::input_ranks) once gave.
    #[doc(hidden)]
    pub fn from_parts(
        offsets: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<f64>,
        diagonal: Vec<(u32, f64)>,
        input_ranks: Option<Vec<usize>>,
    ) -> Result<Self, Error> {
        let rebuilt = Self::from_rows(offsets, columns, values, InputOrder::Forget)?;
        check_length(
            "ranks",
            rebuilt.edges(),
            input_ranks.as_ref().map_or(rebuilt.edges(), Vec::len),
        )?;
        check_indices(&diagonal.iter().map(|&(i, _)| i).collect::<Vec<_>>(), rebuilt.points())?;
        match diagonal.iter().find(|(_, value)| !value.is_finite()) {
            Some(&(i, value)) => Err(Error::BadSimilarity { row: i, column: i, value }),
            None => Ok(Self { diagonal, input_ranks, ..rebuilt }),
        }
    }

    /// From the triples that each of the `points` gives, which are about so many `edges` in all.
    /// `triples` is called twice for each point.
    #[doc(hidden)]
    pub fn generated<I: Iterator<Item = (u32, u32, f64)>>(
        points: usize,
        edges: usize,
        triples: impl Fn(u32) -> I + Sync,
    ) -> Result<Self, Error> {
        let tasks = even_tasks(points, points, edges);
        Self::from_values(Rows::grouped(points, &tasks, |all| all.flat_map(|i| triples(i as u32)))?)
    }

    /// As [`generated`](Self::generated), from the triples of some `parts`.
    #[doc(hidden)]
    pub fn of_parts<'a, T: Sync, I: Iterator<Item = (u32, u32, f64)>>(
        points: usize,
        edges: usize,
        parts: &'a [T],
        triples: impl Fn(&'a T) -> I + Sync,
    ) -> Result<Self, Error> {
        let tasks = even_tasks(parts.len(), points, edges);
        Self::from_values(Rows::grouped(points, &tasks, |some| {
            parts[some].iter().flat_map(&triples)
        })?)
    }

    /// From a `row` of `width` entries for each of the `points`.
    #[doc(hidden)]
    pub fn of_width<I: Iterator<Item = (u32, f64)>>(
        points: usize,
        width: usize,
        row: impl Fn(usize) -> I + Sync,
    ) -> Result<Self, Error> {
        Self::from_values(Rows::filled(std::iter::repeat_n(width, points), row)?)
    }

    pub(crate) fn from_values(mut rows: Rows) -> Result<Self, Error> {
        check_entries(&rows, |value| value)?;
        let diagonal = tidy_rows(&mut rows, |value| value);
        Ok(Self::assemble(rows, diagonal, None))
    }

    /// From rows whose entries are places in `listed`.
    fn from_ranks(mut rows: Rows<usize>, listed: &[f64]) -> Result<Self, Error> {
        check_entries(&rows, |rank| listed[rank])?;
        let diagonal = tidy_rows(&mut rows, |rank| listed[rank]);
        let Rows { offsets, columns, values: ranks } = rows;
        let values = collected(ranks.par_iter().map(|&rank| listed[rank]))?;
        let ranks = (!ranks.is_sorted()).then_some(ranks);
        Ok(Self::assemble(Rows { offsets, columns, values }, diagonal, ranks))
    }
}

/// The edges of kNN lists: `width` indices per point, counted from `base`, and a value for each.
///
/// Search libraries pad short lists with an index below `base` or one past the end, which is skipped.
pub fn neighbour_edges(
    indices: &[f64],
    values: &[f64],
    width: usize,
    base: u32,
) -> Result<Edges, Error> {
    check_length("neighbour values", indices.len(), values.len())?;
    let points = indices.len().checked_div(width).ok_or(Error::NoPoints)?;
    let mut edges = Edges::default();
    edges.reserve(indices.len())?;
    for (place, (&index, &value)) in indices.iter().zip(values).enumerate() {
        let (row, column) = (place / width, index - f64::from(base));
        let is_padding = index == -1.0
            || column == -1.0
            || column >= points as f64 && value.abs() >= f32::MAX.into();
        if (0.0..points as f64).contains(&column) && column.fract() == 0.0 {
            edges.push(row as u32, column as u32, value);
        } else if !is_padding {
            return Err(Error::BadNeighbour { row: row + 1, index, points, base });
        }
    }
    Ok(edges)
}

/// The offsets, indices and values of a compressed matrix.
type Compressed = (Vec<usize>, Vec<u32>, Vec<f64>);

/// The offsets, columns and values of a CSR matrix with `rows` rows, from those of a CSC matrix.
pub fn rows_of_columns(
    rows: usize,
    offsets: &[usize],
    indices: &[u32],
    values: &[f64],
) -> Result<Compressed, Error> {
    check_length("values", indices.len(), values.len())?;
    check_offsets(offsets, indices.len())?;
    check_indices(indices, rows)?;
    let work = (values.len() + offsets.len()).div_ceil(task_count(rows, values.len()));
    let entries =
        |k: usize| (offsets[k]..offsets[k + 1]).map(move |j| (indices[j], k as u32, values[j]));
    let turned = |columns: std::ops::Range<usize>| columns.flat_map(entries);
    let Rows { offsets, columns, values } =
        Rows::grouped(rows, &split_rows(offsets, work), turned)?;
    Ok((offsets, columns, values))
}

/// Elements per task in plain scans.
pub(super) const SCAN: usize = 1 << 16;

fn check_points(points: usize) -> Result<(), Error> {
    match points {
        0 => Err(Error::NoPoints),
        1..=MAX_POINTS => Ok(()),
        _ => Err(Error::TooManyPoints { points }),
    }
}

fn check_offsets(offsets: &[usize], entries: usize) -> Result<(), Error> {
    let spans_all = offsets.first() == Some(&0) && offsets.last() == Some(&entries);
    if spans_all && offsets.is_sorted() { Ok(()) } else { Err(Error::BadOffsets) }
}

fn check_indices(indices: &[u32], points: usize) -> Result<(), Error> {
    match greatest(indices) {
        Some(point) if point as usize >= points => {
            Err(Error::PointOutOfRange { point: point as usize, points })
        }
        _ => Ok(()),
    }
}

fn check_entries<V>(rows: &Rows<V>, value: impl Fn(V) -> f64 + Sync) -> Result<(), Error>
where
    V: Copy + Zeroable + Send + Sync,
{
    check_indices(&rows.columns, rows.len())?;
    let is_good = |entry| value(entry) < f64::INFINITY;
    if rows.values.par_chunks(SCAN).all(|chunk| chunk.iter().fold(true, |all, &v| all & is_good(v)))
    {
        return Ok(());
    }
    let bad = rows.triples(0..rows.len()).find(|&(_, _, entry)| !is_good(entry));
    bad.map_or(Ok(()), |(row, column, v)| {
        Err(Error::BadSimilarity { row, column, value: value(v) })
    })
}
