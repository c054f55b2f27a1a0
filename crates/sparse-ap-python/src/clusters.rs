//! A clustering, and the tables and files that are made of it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::{Clustering, Hierarchy, check_length};
use sparse_ap_io::{Escape, Names, Output, write_members};
use sparse_ap_job::{LabelNumbers, Note, clustering_of_fields, exemplar_fields};
use sparse_ap_report::Terms;

use crate::convert::{NumberArray, dict, indices};
use crate::words::exception;

/// A checked clustering, with what its tables and plots need of its run.
#[pyclass(frozen)]
#[derive(Clone)]
pub struct Clusters {
    pub clustering: Arc<Clustering>,
    /// The numbers that users see for the clusters.
    pub numbers: LabelNumbers,
    /// An unpickled result has no notes and no terms.
    pub notes: Vec<Note>,
    pub terms: Terms,
}

#[pymethods]
impl Clusters {
    #[new]
    fn new(
        assignment: NumberArray<'_>,
        similarities: PyReadonlyArray1<'_, f64>,
        exemplars: NumberArray<'_>,
        expref: f64,
        sites: usize,
        numbers: NumberArray<'_>,
    ) -> PyResult<Self> {
        let py = similarities.py();
        let exemplars = exemplars.to_points(py, 0)?;
        let numbers = LabelNumbers::of_exemplars(&exemplars, &numbers.to_points(py, 0)?);
        let clustering = clustering_of_fields(
            assignment.to_points(py, 0)?,
            similarities.as_array().to_vec(),
            (&exemplars, expref),
            sites,
        );
        let clustering = clustering.map_err(exception)?.into();
        Ok(Self { clustering, numbers, notes: Vec::new(), terms: Terms::default() })
    }

    /// The columns of the table of exemplars.
    fn profiles<'py>(
        &self,
        py: Python<'py>,
        weights: Option<PyReadonlyArray1<'py, f64>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let weights = weights.map(|weights| weights.as_array().to_vec());
        dict(py, exemplar_fields(&self.clustering, &self.numbers, weights.as_deref()))
    }

    fn members<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<i64>>> {
        let first = usize::from(self.clustering.sites() > 0);
        let clusters = self.numbers.in_order(self.clustering.members());
        clusters.iter().map(|members| indices(py, &members[first..])).collect()
    }

    fn save(
        &self,
        path: PathBuf,
        format: &str,
        names: Option<Vec<String>>,
        site_names: Option<Vec<String>>,
        has_raw_names: bool,
    ) -> PyResult<()> {
        let names = all_names(&self.clustering, names, site_names)?;
        let escape = if has_raw_names { Escape::Nothing } else { Escape::Formulas };
        let save = || {
            let (format, mut output) = (format.parse()?, Output::create(&path)?);
            write_members(&self.clustering, &names, format, escape, &mut output)?;
            Output::commit([output])
        };
        save().map_err(exception)
    }
}

/// The names of the points of a `clustering`, followed by those of any sites.
pub fn all_names(
    clustering: &Clustering,
    points: Option<Vec<String>>,
    sites: Option<Vec<String>>,
) -> PyResult<Names> {
    let points = names_or_positions(points, clustering.points())?;
    Ok(match clustering.sites() {
        0 => points,
        count => points.followed_by(names_or_positions(sites, count)?),
    })
}

pub fn names_or_positions(names: Option<Vec<String>>, count: usize) -> PyResult<Names> {
    let names = names.map_or(Names::Counted { first: 0, count }, Names::from_texts);
    check_length("names", count, names.len()).map(|()| names).map_err(exception)
}

/// All merges of some clusters, and the numbers that users see for those clusters.
#[pyclass(frozen)]
pub struct Tree {
    pub hierarchy: Hierarchy,
    pub numbers: LabelNumbers,
}

#[pymethods]
impl Tree {
    fn linkage(&self) -> Vec<(u32, u32, f64, u32)> {
        let tree = self.numbers.tree(&self.hierarchy);
        let links = tree.links().iter();
        links.map(|link| (link.children[0], link.children[1], link.height, link.leaves)).collect()
    }
}
