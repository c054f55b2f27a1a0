//! A clustering, and the tables and files that are made of it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::{Clustering, Hierarchy, Profile, check_length};
use sparse_ap_io::{Escape, Labels, Names, Output, write_members};
use sparse_ap_job::Note;

use crate::convert::Indices;
use crate::words::exception;

/// A dictionary with these keys and values.
macro_rules! dict {
    ($py:expr, $($key:ident: $value:expr),* $(,)?) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)*
        dict
    }};
}
pub(crate) use dict;

/// A checked clustering, and the notes of its run.
#[pyclass(frozen)]
pub struct Clusters(pub Arc<Clustering>, pub Arc<[Note]>);

#[pymethods]
impl Clusters {
    #[new]
    fn new(assignment: Indices<'_>, similarities: PyReadonlyArray1<'_, f64>) -> PyResult<Self> {
        let clustering = Clustering::with_similarities(
            assignment.to_points(0)?,
            similarities.as_array().to_vec(),
        );
        Ok(Self(clustering.map_err(exception)?.into(), Arc::default()))
    }

    /// The columns of the table of exemplars.
    fn profiles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let rows = self.0.profiles();
        let counts = |cell: fn(&Profile) -> u32| {
            PyArray1::from_iter(py, rows.iter().map(|row| i64::from(cell(row))))
        };
        let reals = |cell: fn(&Profile) -> f64| PyArray1::from_iter(py, rows.iter().map(cell));
        Ok(dict!(py,
            exemplar: counts(|row| row.exemplar), cluster: counts(|row| row.cluster),
            size: counts(|row| row.size), mean_similarity: reals(|row| row.mean_similarity),
            worst_similarity: reals(|row| row.worst_similarity),
        ))
    }

    fn members<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<i64>>> {
        self.0.members().iter().map(|members| widened(py, members)).collect()
    }

    fn save(
        &self,
        path: PathBuf,
        format: &str,
        names: Option<Vec<String>>,
        has_raw_names: bool,
    ) -> PyResult<()> {
        let names = names_or_positions(names, self.0.assignment().len())?;
        let escape = if has_raw_names { Escape::Nothing } else { Escape::Formulas };
        let save = || {
            let (format, mut output) = (format.parse()?, Output::create(&path)?);
            write_members(&self.0, &names, format, escape, &mut output)?;
            Output::commit([output])
        };
        save().map_err(exception)
    }
}

pub fn labels_of(labels: &[String]) -> Labels {
    Labels::new(labels.iter().map(String::as_str))
}

pub fn names_or_positions(names: Option<Vec<String>>, count: usize) -> PyResult<Names> {
    let names = names.map_or(Names::Counted { first: 0, count }, Names::from_texts);
    check_length("names", count, names.len()).map(|()| names).map_err(exception)
}

pub fn widened<'py>(py: Python<'py>, points: &[u32]) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, points.iter().map(|&point| i64::from(point)))
}

/// For each new point the position of its choice, or -1.
pub fn chosen<'py>(py: Python<'py>, choices: &[Option<(u32, f64)>]) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, choices.iter().map(|choice| choice.map_or(-1, |(k, _)| i64::from(k))))
}

#[pyclass(frozen)]
pub struct Tree(pub Hierarchy);

#[pymethods]
impl Tree {
    fn linkage(&self) -> Vec<(u32, u32, f64, u32)> {
        self.0
            .links()
            .iter()
            .map(|link| (link.children[0], link.children[1], link.height, link.leaves))
            .collect()
    }
}
