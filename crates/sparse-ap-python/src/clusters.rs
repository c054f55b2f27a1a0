//! A clustering, and the tables and files that are made of it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::{Clustering, Hierarchy, check_length};
use sparse_ap_io::{Escape, Names, Output, write_members};
use sparse_ap_job::{Note, exemplar_fields};

use crate::convert::{NumberArray, dict, indices};
use crate::words::exception;

/// A checked clustering, and the notes of its run.
#[pyclass(frozen)]
pub struct Clusters(pub Arc<Clustering>, pub Arc<[Note]>);

#[pymethods]
impl Clusters {
    #[new]
    fn new(assignment: NumberArray<'_>, similarities: PyReadonlyArray1<'_, f64>) -> PyResult<Self> {
        let clustering = Clustering::with_similarities(
            assignment.to_points(similarities.py(), 0)?,
            similarities.as_array().to_vec(),
        );
        Ok(Self(clustering.map_err(exception)?.into(), Arc::default()))
    }

    /// The columns of the table of exemplars.
    fn profiles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        dict(py, exemplar_fields(&self.0, None))
    }

    fn members<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<i64>>> {
        self.0.members().iter().map(|members| indices(py, members)).collect()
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

pub fn names_or_positions(names: Option<Vec<String>>, count: usize) -> PyResult<Names> {
    let names = names.map_or(Names::Counted { first: 0, count }, Names::from_texts);
    check_length("names", count, names.len()).map(|()| names).map_err(exception)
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
