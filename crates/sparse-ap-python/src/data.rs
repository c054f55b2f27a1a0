//! An input, and the jobs that can be run on it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, ToPyArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::memory::copied;
use sparse_ap::{Cancel, Clustering, Grouping, Length};
use sparse_ap_io::{Labels, Names, read_choices};
use sparse_ap_job::{
    Dataset, Field, Fields, Input, Merged, Note, Numbering, Quantity, Request, Vocabulary,
    clustering_fields, cover_fields, group_fields, sweep_fields,
};
use sparse_ap_points::{Metric, metacells};
use sparse_ap_report::{Measure, Terms};

use crate::clusters::{Clusters, Tree, names_or_positions};
use crate::convert::{NumberArray, dict, indices, request};
use crate::pool::{run, run_in};
use crate::words::{exception, value_error, worded};

/// The fields of a result, and its clustering.
type Described<'py> = (Bound<'py, PyDict>, Clusters);

/// The values, columns and offsets of a CSR matrix.
type Csr<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<usize>>);

/// An input, as it was read.
#[pyclass(frozen)]
pub struct Data {
    pub input: Arc<Input>,
    /// The names of the arguments that apply to this kind of input.
    pub vocabulary: Vocabulary,
    /// Whether the content or an argument lists the points' ids.
    #[pyo3(get)]
    pub has_ids: bool,
    /// Whether the points are the content's rows or nodes, and have their names.
    #[pyo3(get)]
    pub rows_are_points: bool,
}

#[pymethods]
impl Data {
    /// The estimated recall of an approximate search for neighbours.
    #[getter]
    fn recall(&self) -> Option<f64> {
        self.input.recall
    }

    /// The notes about guesses that changed what the values mean.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        let guesses = self.input.notes.iter().filter(|note| note.changes_meaning());
        worded(guesses, self.vocabulary)
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        worded(&self.input.notes, self.vocabulary)
    }

    #[getter]
    fn has_features(&self) -> bool {
        self.input.data.points().is_some()
    }

    /// Whether the features are a latitude and a longitude, as their headings may have decided.
    #[getter]
    fn has_places(&self) -> bool {
        self.metric() == Some(Metric::Haversine)
    }

    /// The columns of a table that became features, counted from 0.
    fn features(&self) -> Vec<usize> {
        self.input.features.iter().map(|feature| feature.column - 1).collect()
    }

    /// The points' ids.
    fn ids(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        ids(py, &self.input.point_names())
    }

    /// The sites' ids, or None without sites.
    fn site_ids(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        (self.input.sites > 0).then(|| ids(py, &self.input.leader_names())).transpose()
    }

    /// What the user calls a result's values, and whether they are distances. A cover holds plain
    /// distances, whatever the input's values were.
    fn measure(&self, is_cover: bool) -> (&str, bool) {
        let Measure { name, is_distance } = self.input.measure();
        let is_squared = match &self.input.data {
            Dataset::Paths(paths, _) => matches!(paths.length(), Length::Squared { .. }),
            _ => self.metric() == Some(Metric::SqEuclidean),
        };
        if is_cover && (is_squared || !is_distance) {
            ("distance", true)
        } else {
            (name, is_distance)
        }
    }

    /// Whether the values were distances.
    #[getter]
    fn had_distances(&self) -> bool {
        self.input.quantity == Quantity::Distances
    }

    /// The graph without its diagonal, and the points and values of that diagonal.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<(Csr<'py>, Vec<(u32, f64)>)> {
        let graph = self.input.data.graph().ok_or_else(|| value_error("there is no graph"))?;
        let (offsets, columns, values) = graph.matrix().into_raw_storage();
        let columns = copied(columns).map_err(exception)?.into_pyarray(py);
        let values = copied(values).map_err(exception)?.into_pyarray(py);
        Ok(((values, columns, offsets.to_pyarray(py)), graph.diagonal().into()))
    }

    fn cluster<'py>(
        &self,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<Described<'py>> {
        let (mut fields, run) = self.ask(&options, threads, |request, input, cancel| {
            let run = request.job()?.run(input, cancel)?;
            Ok((run.fields()?, run))
        })?;
        let (terms, clustering) = (run.terms(), run.outcome.clustering);
        let classes = run.labels.map(|labels| label_texts(&labels, clustering.points()));
        fields.push(("classes", classes.map_or(Field::Absent, Field::Texts)));
        self.describe(options.py(), fields, clustering, run.numbering, run.notes, terms)
    }

    fn sweep<'py>(
        &self,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let table =
            self.ask(&options, threads, |request, input, cancel| match request.thresholds {
                Some(_) => {
                    request.threshold_sweep()?.run(&input, cancel).map(|swept| swept.fields())
                }
                None => request.sweep()?.run(&input, cancel).map(|rows| sweep_fields(&rows)),
            })?;
        dict(options.py(), table)
    }

    fn kcenter<'py>(
        &self,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<Described<'py>> {
        let (cover, numbering) =
            self.ask(&options, threads, |request, input, cancel| request.kcenter(&input, cancel))?;
        let notes = self.input.notes.iter().cloned().chain(numbering.note()).collect();
        let fields = cover_fields(&cover);
        self.describe(options.py(), fields, cover.clustering, numbering, notes, Terms::default())
    }

    /// The groups, and the tree of merges of any `clusters`.
    fn groups<'py>(
        &self,
        clusters: Option<&Clusters>,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<(Bound<'py, PyDict>, Option<Tree>)> {
        let (py, input) = (options.py(), self.input.clone());
        let clustering = clusters.map(|clusters| clusters.clustering.clone());
        let merging = request(&options)?.job().map_err(exception)?.merging;
        let Merged { groups, hierarchy, notes } =
            run(py, threads, move |cancel| merging.run(&input, clustering.as_deref(), cancel))?;
        let mut fields = group_fields(&groups, &[], &Numbering::default());
        let modularities = groups.iter().map(Grouping::modularity).collect();
        fields.push(("modularities", Field::Reals(modularities)));
        let numbers = clusters.map(|clusters| clusters.numbers.clone()).unwrap_or_default();
        let tree = hierarchy.map(|hierarchy| Tree { hierarchy, numbers });
        Ok((self.with_notes(py, fields, &notes)?, tree))
    }

    /// The central point for each label. The `options` may keep points, or give them priorities.
    fn centres<'py>(
        &self,
        labels: NumberArray<'_>,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let labels = labels.to_points(options.py(), threads)?;
        let centres = self.ask(&options, threads, move |request, input, cancel| {
            request.job()?.centres(&input, &labels, cancel)
        })?;
        Ok(indices(options.py(), &centres))
    }

    /// Each point's metacell, and the exemplar of each of those.
    fn metacells<'py>(
        &self,
        py: Python<'py>,
        strata: NumberArray<'_>,
        size: usize,
        seed: u64,
        threads: usize,
    ) -> PyResult<[Bound<'py, PyArray1<i64>>; 2]> {
        let (input, strata) = (self.input.clone(), strata.to_points(py, threads)?);
        let found = run(py, threads, move |cancel| {
            let found = |points| metacells(points, &strata, size, seed, cancel);
            Ok(input.data.points().map(found).transpose()?)
        })?;
        let found = found.ok_or_else(|| value_error("there are no features"))?;
        Ok([indices(py, &found.labels), indices(py, &found.exemplars)])
    }

    fn silhouette(
        &self,
        py: Python<'_>,
        clusters: &Clusters,
        threads: usize,
    ) -> PyResult<Option<f64>> {
        let (input, clustering) = (self.input.clone(), clusters.clustering.clone());
        let silhouette =
            run(py, threads, move |cancel| input.data.silhouette(&clustering, cancel))?;
        Ok(silhouette.map(|silhouette| silhouette.mean))
    }

    fn compare<'py>(
        &self,
        theirs: NumberArray<'_>,
        ours: Option<&Clusters>,
        options: Bound<'py, PyDict>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let theirs = theirs.to_points(options.py(), threads)?;
        let ours = ours.map(|ours| ours.clustering.choices());
        let compared = self.ask(&options, threads, move |request, input, cancel| {
            request.job()?.compare(&input, &theirs, ours, cancel)
        })?;
        self.with_notes(options.py(), compared.fields(), &compared.notes)
    }

    /// Each point's exemplar in another tool's file, or -1.
    fn read_result<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        names: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let names = names_or_positions(names, self.input.names.len() - self.input.sites)?;
        let sites = (self.input.sites > 0).then(|| self.input.leader_names().into_owned());
        let choices = run(py, 0, move |_| Ok(read_choices(&path, None, &names, sites.as_ref())?))?;
        Ok(indices(py, &choices))
    }
}

/// An array if they are integers that fit, and otherwise a list of texts.
pub fn ids(py: Python<'_>, names: &Names) -> PyResult<Py<PyAny>> {
    let small = |id: i128| i64::try_from(id).ok();
    let numbers: Option<Vec<_>> = match names {
        &Names::Counted { first, count } => (first..).take(count).map(small).collect(),
        Names::Integers(ids) => ids.iter().copied().map(small).collect(),
        Names::Texts(_) => None,
    };
    match numbers {
        Some(numbers) => numbers.into_pyarray(py).into_py_any(py),
        None => {
            Vec::from_iter((0..names.len() as u32).map(|point| names.get(point))).into_py_any(py)
        }
    }
}

/// Each point's known class, with a blank for a missing one.
fn label_texts(labels: &Labels, points: usize) -> Vec<String> {
    let name = |class: &Option<u32>| class.map_or("", |class| &labels.names()[class as usize]);
    labels.classes()[..points].iter().map(name).map(String::from).collect()
}

impl Data {
    fn metric(&self) -> Option<Metric> {
        self.input.data.points().map(|points| points.space().metric)
    }

    /// Runs a `job` on the input off the interpreter, with the request that the `options` make.
    fn ask<T: Send + 'static>(
        &self,
        options: &Bound<'_, PyDict>,
        threads: usize,
        job: impl FnOnce(Request, Arc<Input>, &mut Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        // The options lack those of reading, so the input says whether there are sites.
        let (has_sites, has_features) = (self.input.sites > 0, self.has_features());
        let (bipartite, has_site_rows) = (has_sites && !has_features, has_sites && has_features);
        let request = Request { bipartite, has_site_rows, ..request(options)? };
        let input = self.input.clone();
        run_in(options.py(), threads, self.vocabulary, move |cancel| job(request, input, cancel))
    }

    fn with_notes<'py>(
        &self,
        py: Python<'py>,
        fields: Fields,
        notes: &[Note],
    ) -> PyResult<Bound<'py, PyDict>> {
        let dict = dict(py, fields)?;
        dict.set_item("notes", worded(notes, self.vocabulary))?;
        Ok(dict)
    }

    /// Adds the fields that all results have.
    fn describe<'py>(
        &self,
        py: Python<'py>,
        mut fields: Fields,
        clustering: Clustering,
        numbering: Numbering,
        notes: Vec<Note>,
        terms: Terms,
    ) -> PyResult<Described<'py>> {
        fields.extend(self.input.text_fields());
        fields.extend(clustering_fields(&clustering, &numbering));
        let (clustering, numbers) = (clustering.into(), numbering.clusters);
        Ok((self.with_notes(py, fields, &notes)?, Clusters { clustering, numbers, notes, terms }))
    }
}
