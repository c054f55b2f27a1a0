//! From Python's options to a job.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use sparse_ap_driver::{Options, Preference, Preset};
use sparse_ap_job::{Job, PerPoint, Purpose, Representatives};

use crate::words::{exception, value_error};

#[derive(FromPyObject)]
enum GivenPreference<'py> {
    Rule(String),
    PerPoint(PyReadonlyArray1<'py, f64>),
    Value(f64),
}

#[derive(FromPyObject)]
enum GivenNumbers<'py> {
    Listed(PyReadonlyArray1<'py, f64>),
    Named(Vec<(String, f64)>),
}

impl From<GivenNumbers<'_>> for PerPoint<f64> {
    fn from(given: GivenNumbers<'_>) -> Self {
        match given {
            GivenNumbers::Listed(values) => Self::listed(values.as_array().to_vec()),
            GivenNumbers::Named(pairs) => Self::named(pairs),
        }
    }
}

/// The fields of Python's `Options`.
#[derive(FromPyObject)]
pub struct GivenOptions<'py> {
    preset: String,
    preference: Option<GivenPreference<'py>>,
    preferences: Option<Vec<(String, f64)>>,
    sample_weight: Option<GivenNumbers<'py>>,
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
    priority: Option<GivenNumbers<'py>>,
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
        let representatives =
            self.within.map(|threshold| Representatives { threshold, is_distinct: self.distinct });
        let job = Job {
            options,
            representatives,
            preferences: self.preferences.map(PerPoint::named),
            priorities: self.priority.map(Into::into),
            weights: self.sample_weight.map(Into::into),
            ..Job::default()
        };
        job.check().map(|()| job).map_err(exception)
    }
}

/// What an input is read for: the job of these options, or without any a cover.
pub fn purpose(options: Option<GivenOptions<'_>>) -> PyResult<Purpose> {
    options.map_or(Ok(Purpose::Covering), |options| Ok(options.job()?.purpose()))
}
