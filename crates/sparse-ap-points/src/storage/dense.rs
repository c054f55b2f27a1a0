//! Rows with a value for every feature, in single precision wherever that loses nothing.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;
use sparse_ap::Vectors;
use sparse_ap::memory::{collected, prefetch, zeroed};
use sparse_ap::simd::simd_level;

use super::{GRAIN, LARGEST, MOST_NARROW_DIMENSIONS, Raw, rows_of};
use crate::error::Error;
use crate::metric::Metric;
use crate::points::Space;

#[derive(Clone, Debug)]
pub(crate) struct Dense {
    width: usize,
    values: Values,
}

#[derive(Clone, Debug)]
enum Values {
    /// For angles, at length 1.
    Doubles(Vec<f64>),
    /// As they came, since scaling would round them. For angles, each row has a norm.
    Singles(Vec<f32>, Vec<Norm>),
}

/// What brings a row to length 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Norm {
    pub mean: f64,
    pub factor: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum DenseRow<'a> {
    Doubles(&'a [f64]),
    Singles(&'a [f32], Norm),
}

impl Norm {
    const NONE: Self = Self { mean: 0.0, factor: 1.0 };

    /// No square of a single-precision number overflows in double precision.
    #[inline(always)]
    fn of(simd: impl Simd, row: &[f32], is_centred: bool) -> Self {
        let mean = if is_centred { mean(row) } else { 0.0 };
        let squared = Metric::SqEuclidean.separation(simd, row, row, |x, _| f64::from(x) - mean);
        Self { mean, factor: squared.sqrt().recip() }
    }

    #[inline(always)]
    pub fn apply(self, value: f32) -> f64 {
        (f64::from(value) - self.mean) * self.factor
    }
}

impl Dense {
    pub fn new(raw: Raw, metric: Metric, scaling: Option<&[(f64, f64)]>) -> Result<Self, Error> {
        let (width, is_centred) = (raw.width, metric == Metric::Correlation);
        let no_direction = |row: usize| Error::NoDirection {
            row: row + 1,
            metric: if is_centred { "correlation" } else { "angle" },
        };
        if width > MOST_NARROW_DIMENSIONS
            && scaling.is_none()
            && (matches!(raw.vectors, Vectors::Singles(_)) || raw.all(|x| f64::from(x as f32) == x))
        {
            let mut values = match raw.vectors {
                Vectors::Singles(values) => values,
                _ => filled(&raw, |sum: f32, value| sum + value as f32)?,
            };
            let level = simd_level();
            let norm = |row: &mut [f32]| {
                dispatch!(level, simd => {
                    // Adding 0 makes the two zeros one.
                    row.iter_mut().for_each(|x| *x += 0.0);
                    metric.is_angular().then(|| Norm::of(simd, row, is_centred))
                })
            };
            let rows = values.par_chunks_mut(width).with_min_len(GRAIN);
            let mut norms = collected(rows.map(|row| norm(row).unwrap_or(Norm::NONE)))?;
            if !metric.is_angular() {
                norms = Vec::new();
            }
            return match norms.iter().position(|norm| !norm.factor.is_finite()) {
                Some(row) => Err(no_direction(row)),
                None => Ok(Self { width, values: Values::Singles(values, norms) }),
            };
        }
        let mut values = match raw.vectors {
            Vectors::Doubles(values) => values,
            _ => filled(&raw, |sum, value| sum + value)?,
        };
        let prepare = |(i, row): (usize, &mut [f64])| {
            for (j, (x, (mean, deviation))) in
                row.iter_mut().zip(scaling.unwrap_or_default()).enumerate()
            {
                *x = (*x - mean) / deviation;
                if !(-LARGEST..=LARGEST).contains(x) {
                    return Some(Error::BadValue { row: i + 1, column: j + 1, value: *x });
                }
            }
            (metric.is_angular() && !normalise(row, is_centred)).then(|| no_direction(i))
        };
        match values.par_chunks_mut(width).with_min_len(GRAIN).enumerate().find_map_first(prepare) {
            Some(error) => Err(error),
            None => Ok(Self::prepared(values, width)),
        }
    }

    pub fn prepared(values: Vec<f64>, width: usize) -> Self {
        Self { width, values: Values::Doubles(values) }
    }

    #[inline(always)]
    pub fn row(&self, point: u32) -> DenseRow<'_> {
        let span = point as usize * self.width..(point as usize + 1) * self.width;
        match &self.values {
            Values::Doubles(values) => DenseRow::Doubles(&values[span]),
            Values::Singles(values, norms) => {
                DenseRow::Singles(&values[span], *norms.get(point as usize).unwrap_or(&Norm::NONE))
            }
        }
    }

    #[inline(always)]
    pub fn fetch(&self, point: u32) {
        let start = point as usize * self.width;
        let bytes: &[u8] = match &self.values {
            Values::Doubles(values) => bytemuck::cast_slice(&values[start..][..self.width]),
            Values::Singles(values, norms) => {
                norms.get(point as usize).into_iter().for_each(|norm| prefetch(norm));
                bytemuck::cast_slice(&values[start..][..self.width])
            }
        };
        bytes.chunks(64).for_each(|line| prefetch(line.as_ptr()));
        prefetch(bytes.as_ptr_range().end.wrapping_sub(1));
    }

    pub fn subset(&self, members: &[u32]) -> Self {
        let values = match &self.values {
            Values::Doubles(values) => Values::Doubles(rows_of(values, self.width, members)),
            Values::Singles(values, norms) => Values::Singles(
                rows_of(values, self.width, members),
                members.iter().filter_map(|&i| norms.get(i as usize)).copied().collect(),
            ),
        };
        Self { values, ..*self }
    }

    /// The raw rows as bytes or singles, if those give these very rows again. Else the prepared ones.
    pub fn into_compact(self, space: &Space) -> Vectors {
        let doubles = match self.values {
            Values::Singles(values, _) if values.iter().all(|&x| f32::from(x as u8) == x) => {
                return Vectors::Bytes(values.iter().map(|&x| x as u8).collect());
            }
            Values::Singles(values, _) => return Vectors::Singles(values),
            // Their lengths or degrees are lost.
            Values::Doubles(values)
                if space.metric.is_angular() || space.metric == Metric::Haversine =>
            {
                return Vectors::Doubles(values);
            }
            Values::Doubles(values) => values,
        };
        let scaling = space.scaling.as_deref().unwrap_or(&[(0.0, 1.0)]);
        let bytes = unscaled(&doubles, scaling, |x| x.round() as u8).map(Vectors::Bytes);
        let singles = || unscaled(&doubles, scaling, |x| x as f32).map(Vectors::Singles);
        bytes.or_else(singles).unwrap_or(Vectors::Doubles(doubles))
    }

    pub fn bytes(&self) -> usize {
        match &self.values {
            Values::Doubles(values) => size_of_val(&values[..]),
            Values::Singles(values, norms) => size_of_val(&values[..]) + size_of_val(&norms[..]),
        }
    }
}

impl<'a> DenseRow<'a> {
    #[inline(always)]
    pub fn separation(self, simd: impl Simd, other: Self, metric: Metric) -> f64 {
        match (self, other) {
            (Self::Doubles(a), Self::Doubles(b)) => metric.separation(simd, a, b, |a, b| a - b),
            (Self::Singles(a, norm), Self::Doubles(b))
            | (Self::Doubles(b), Self::Singles(a, norm)) => {
                metric.separation(simd, a, b, |a, b| norm.apply(a) - b)
            }
            (Self::Singles(a, _), Self::Singles(b, _)) if !metric.is_angular() => {
                metric.separation(simd, a, b, |a, b| f64::from(a) - f64::from(b))
            }
            (Self::Singles(a, ours), Self::Singles(b, theirs)) => {
                metric.separation(simd, a, b, |a, b| ours.apply(a) - theirs.apply(b))
            }
        }
    }

    #[inline(always)]
    pub fn visit(self, visit: impl FnMut(usize, f64)) {
        self.zip(0.., visit);
    }

    /// Calls `visit` with each of the `others` and the value in its place.
    #[inline(always)]
    pub fn zip<T>(self, others: impl Iterator<Item = T>, mut visit: impl FnMut(T, f64)) {
        match self {
            Self::Doubles(row) => {
                for (other, &x) in others.zip(row) {
                    visit(other, x)
                }
            }
            Self::Singles(row, norm) => {
                for (other, &x) in others.zip(row) {
                    visit(other, norm.apply(x))
                }
            }
        }
    }

    /// To the last bit what double precision would have stored.
    pub fn widened(self, metric: Metric) -> std::borrow::Cow<'a, [f64]> {
        match self {
            Self::Doubles(row) => row.into(),
            Self::Singles(row, _) => {
                let mut row: Vec<_> = row.iter().map(|&x| f64::from(x)).collect();
                if metric.is_angular() {
                    normalise(&mut row, metric == Metric::Correlation);
                }
                row.into()
            }
        }
    }
}

/// The raw values in a `narrow` type, if the `scaling` turns each of them into exactly its prepared one.
fn unscaled<T: Copy + Into<f64>>(
    prepared: &[f64],
    scaling: &[(f64, f64)],
    narrow: impl Fn(f64) -> T,
) -> Option<Vec<T>> {
    let raw = |(&x, &(mean, deviation)): (&f64, &(f64, f64))| {
        // A zero would come back as what rounding left of the mean.
        let tries = [narrow(0.0), narrow(x * deviation + mean)];
        tries.into_iter().find(|&raw| (raw.into() - mean) / deviation == x)
    };
    prepared.iter().zip(scaling.iter().cycle()).map(raw).collect()
}

pub(super) fn filled<T: Copy + Send + bytemuck::Zeroable>(
    raw: &Raw,
    add: impl Fn(T, f64) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let mut values = zeroed(raw.count.saturating_mul(raw.width))?;
    values.par_chunks_mut(raw.width).with_min_len(GRAIN).enumerate().for_each(|(i, row)| {
        raw.visit(i, |column, value| row[column as usize] = add(row[column as usize], value));
    });
    Ok(values)
}

/// Measured from the first value, so that it is exact for a constant row.
fn mean<T: Copy + Into<f64>>(row: &[T]) -> f64 {
    let first = row[0].into();
    first + row.iter().map(|&x| x.into() - first).sum::<f64>() / row.len() as f64
}

/// Safe from overflow and underflow.
pub(super) fn length(row: &[f64]) -> f64 {
    let largest = row
        .iter()
        .fold(f64::MIN_POSITIVE, |largest, x| if x.abs() > largest { x.abs() } else { largest });
    largest * row.iter().map(|x| (x / largest).powi(2)).sum::<f64>().sqrt()
}

/// Scales a row to length 1, and says whether it had any.
fn normalise(row: &mut [f64], is_centred: bool) -> bool {
    if is_centred {
        let mean = mean(row);
        row.iter_mut().for_each(|x| *x -= mean);
    }
    let length = length(row);
    row.iter_mut().for_each(|x| *x /= length);
    length > 0.0
}
