//! From Python's arrays and options to Rust's.

use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;
use sparse_ap::Vectors;
use sparse_ap_driver::{Options, Preference, Preset};
use sparse_ap_io::{PreferenceFile, Priorities};
use sparse_ap_job::{Job, Representatives, Weighting};

use crate::pool::pool;
use crate::words::{exception, value_error};

/// Contiguous numbers in either precision, so that widening them is the only copy.
#[derive(FromPyObject)]
pub enum Reals<'py> {
    Doubles(PyReadonlyArrayDyn<'py, f64>),
    Singles(PyReadonlyArrayDyn<'py, f32>),
}

#[derive(FromPyObject)]
pub enum Indices<'py> {
    Short(PyReadonlyArray1<'py, i32>),
    Long(PyReadonlyArray1<'py, i64>),
}

/// Rows of features, in the form that they keep.
#[derive(FromPyObject)]
pub enum Features<'py> {
    Reals(Reals<'py>),
    Bytes(PyReadonlyArrayDyn<'py, u8>),
    Sparse(Indices<'py>, Indices<'py>, Reals<'py>),
}

impl Features<'_> {
    pub fn to_vectors(&self, threads: usize) -> PyResult<Vectors> {
        Ok(match self {
            Self::Reals(Reals::Singles(array)) => {
                Vectors::Singles(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Reals(doubles) => Vectors::Doubles(doubles.to_vec(threads)?),
            Self::Bytes(array) => {
                Vectors::Bytes(copied(array.py(), threads, array.as_slice()?, |x| x)?)
            }
            Self::Sparse(offsets, columns, values) => {
                let offsets = match offsets {
                    Indices::Short(array) => {
                        array.as_slice()?.iter().map(|&at| at as usize).collect()
                    }
                    Indices::Long(array) => {
                        array.as_slice()?.iter().map(|&at| at as usize).collect()
                    }
                };
                Vectors::Sparse(offsets, columns.to_points(threads)?, values.to_vec(threads)?)
            }
        })
    }
}

fn copied<A: Copy + Sync, B: bytemuck::Zeroable + Send>(
    py: Python<'_>,
    threads: usize,
    values: &[A],
    convert: impl Fn(A) -> B + Sync + Send,
) -> PyResult<Vec<B>> {
    const PIECE: usize = 1 << 18;
    if values.len() < PIECE {
        return Ok(values.iter().copied().map(convert).collect());
    }
    let mut copy = sparse_ap::memory::zeroed(values.len()).map_err(exception)?;
    let fill = |(to, from): (&mut [B], &[A])| {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = convert(from))
    };
    pool(py, threads)?
        .install(|| copy.par_chunks_mut(PIECE).zip(values.par_chunks(PIECE)).for_each(fill));
    Ok(copy)
}

impl Reals<'_> {
    pub fn to_vec(&self, threads: usize) -> PyResult<Vec<f64>> {
        match self {
            Self::Doubles(array) => copied(array.py(), threads, array.as_slice()?, f64::from),
            Self::Singles(array) => copied(array.py(), threads, array.as_slice()?, f64::from),
        }
    }
}

impl Indices<'_> {
    /// An index that does not fit becomes the largest there is, which means "no point".
    pub fn to_points(&self, threads: usize) -> PyResult<Vec<u32>> {
        match self {
            Self::Short(array) => copied(array.py(), threads, array.as_slice()?, |index| {
                index.try_into().unwrap_or(u32::MAX)
            }),
            Self::Long(array) => copied(array.py(), threads, array.as_slice()?, |index| {
                index.try_into().unwrap_or(u32::MAX)
            }),
        }
    }
}

#[derive(FromPyObject)]
enum GivenPreference<'py> {
    Rule(String),
    PerPoint(PyReadonlyArray1<'py, f64>),
    Value(f64),
}

#[derive(FromPyObject)]
enum GivenPriorities<'py> {
    Listed(PyReadonlyArray1<'py, f64>),
    Named(Vec<(String, f64)>),
}

/// The fields of Python's `Options`.
#[derive(FromPyObject)]
pub struct GivenOptions<'py> {
    preset: String,
    preference: Option<GivenPreference<'py>>,
    preferences: Option<Vec<(String, f64)>>,
    sample_weight: Option<PyReadonlyArray1<'py, f64>>,
    n_clusters: Option<usize>,
    max_iter: Option<usize>,
    convergence_iter: Option<usize>,
    damping: Option<f64>,
    noise: bool,
    seed: u64,
    effort: u8,
    certify: bool,
    within: Option<f64>,
    distinct: bool,
    priority: Option<GivenPriorities<'py>>,
}

impl GivenOptions<'_> {
    pub fn job(self) -> PyResult<Job> {
        let preference = self.preference.map(|preference| match preference {
            GivenPreference::Rule(rule) => rule.parse::<Preference>().map_err(value_error),
            GivenPreference::PerPoint(values) => Ok(values.as_array().to_vec().into()),
            GivenPreference::Value(value) => Ok(value.into()),
        });
        let options = Options {
            preset: if self.preset == "matlab" { Preset::Matlab } else { Preset::Default },
            preference: preference.transpose()?,
            clusters: self.n_clusters,
            max_iterations: self.max_iter,
            convergence_iterations: self.convergence_iter,
            damping: self.damping,
            noise: self.noise,
            seed: self.seed,
            effort: self.effort,
            certify: self.certify,
        };
        let priorities = self.priority.map(|given| match given {
            GivenPriorities::Listed(values) => Priorities::Listed(values.as_array().to_vec()),
            GivenPriorities::Named(pairs) => Priorities::Named(pairs),
        });
        let representatives = self.within.map(|threshold| Representatives {
            threshold,
            is_distinct: self.distinct,
            priorities,
        });
        let job = Job {
            options,
            representatives,
            preferences: self.preferences.map(PreferenceFile::new),
            weights: self
                .sample_weight
                .map_or(Weighting::Own, |weights| Weighting::Listed(weights.as_array().to_vec())),
            ..Job::default()
        };
        job.check().map(|()| job).map_err(exception)
    }
}
