//! An input, and the jobs that can be run on it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::memory::copied;
use sparse_ap::{Clustering, GroupCount, Hierarchy, NO_EXEMPLAR, Profile, Scores, check_length};
use sparse_ap_driver::SweepPoint;
use sparse_ap_io::{Escape, Labels, Names, Output, read_assignment, write_members};
use sparse_ap_job::{
    Compared, Error, Input, Job, Labelling, Merged, Merging, Note, PathOptions, Run, Sweep,
};
use sparse_ap_points::{Points, Reach};

use crate::convert::{GivenOptions, Indices};
use crate::pool::run;
use crate::words::{exception, value_error, worded};

/// A dictionary with these keys and values.
macro_rules! dict {
    ($py:expr, $($key:ident: $value:expr),* $(,)?) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)*
        dict
    }};
}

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

/// The fields of one of Python's results, and its clustering.
type Described<'py> = (Bound<'py, PyDict>, Clusters);

fn widened<'py>(py: Python<'py>, points: &[u32]) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, points.iter().map(|&point| i64::from(point)))
}

fn group_count(text: Option<&str>) -> PyResult<Option<GroupCount>> {
    text.map(str::parse).transpose().map_err(exception)
}

/// Adds the fields that all results have.
fn describe<'py>(
    fields: Bound<'py, PyDict>,
    clustering: Clustering,
    notes: &[Note],
) -> PyResult<Described<'py>> {
    let (py, scores) = (fields.py(), clustering.scores());
    let common = dict!(py,
        assignment: widened(py, clustering.assignment()), exemplars: widened(py, clustering.exemplars()),
        labels: widened(py, &clustering.labels()), similarities: clustering.similarities().to_pyarray(py),
        netsim: scores.netsim, dpsim: scores.dpsim, expref: scores.expref, notes: worded(notes),
    );
    fields.update(common.as_mapping())?;
    Ok((fields, Clusters(clustering.into(), notes.into())))
}

pub type SweepRow = (f64, usize, f64, f64, f64, Option<f64>, bool, bool);

/// An input, as it was read.
#[pyclass(frozen)]
pub struct Data(pub Arc<Input>);

impl From<Input> for Data {
    fn from(input: Input) -> Self {
        Self(input.into())
    }
}

#[pymethods]
impl Data {
    /// Of an approximate search for neighbours.
    #[getter]
    fn recall(&self) -> Option<f64> {
        self.0.recall
    }

    /// The notes about guesses that changed what the values mean.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        worded(self.0.notes.iter().filter(|note| note.changes_meaning()))
    }

    /// Whether the values were distances.
    #[getter]
    fn is_negated(&self) -> bool {
        self.0.notes.contains(&sparse_ap_job::Note::Negated)
    }

    /// The arrays of the graph as a CSR matrix.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let graph = self.0.data.graph().ok_or_else(|| value_error("there is no graph"))?;
        let (offsets, columns, values) = graph.matrix().into_raw_storage();
        let indices = copied(columns).map_err(exception)?.into_pyarray(py);
        let data = copied(values).map_err(exception)?.into_pyarray(py);
        Ok(dict!(py, indptr: offsets.to_pyarray(py), indices: indices, data: data))
    }

    fn cluster<'py>(
        &self,
        py: Python<'py>,
        options: GivenOptions<'_>,
        groups: Option<&str>,
        labels: Option<Vec<String>>,
        details: bool,
        threads: usize,
    ) -> PyResult<Described<'py>> {
        let merging = Merging { groups: group_count(groups)?, wants_hierarchy: false };
        let labels = labels.map_or(Labelling::Own, |labels| Labelling::Listed(labels_of(&labels)));
        let (input, job) =
            (self.0.clone(), Job { merging, labels, wants_history: details, ..options.job()? });
        let (agreement, Run { outcome, coverage, history, groups, notes, .. }) =
            run(py, threads, move |cancel| {
                let run = job.run(input, cancel)?;
                Ok((run.agreement()?, run))
            })?;
        let scores = history.iter().flat_map(|scores| [scores.netsim, scores.dpsim, scores.expref]);
        let history = details
            .then(|| PyArray1::from_iter(py, scores).call_method1("reshape", (history.len(), 3)));
        let fields = dict!(py,
            n_iter: outcome.iterations, converged: outcome.converged, repaired: outcome.repaired,
            upper_bound: outcome.upper_bound, gap: outcome.gap(),
            close_pairs: coverage.map(|coverage| coverage.close_pairs),
            least_clusters: coverage.and_then(|coverage| coverage.least_clusters),
            preferences: outcome.preferences.to_pyarray(py), history: history.transpose()?,
            groups: groups.map(|groups| widened(py, groups.labels())),
            adjusted_rand_index: agreement.map(|agreement| agreement.adjusted_rand_index),
            purity: agreement.map(|agreement| agreement.purity),
        );
        describe(fields, outcome.clustering, &notes)
    }

    /// One tuple per preference, with the fields of Python's `SweepPoint`.
    fn sweep(
        &self,
        py: Python<'_>,
        given: Vec<String>,
        steps: usize,
        options: GivenOptions<'_>,
        threads: usize,
    ) -> PyResult<Vec<SweepRow>> {
        let preferences =
            given.iter().map(|rule| rule.parse().map_err(value_error)).collect::<PyResult<_>>()?;
        let job = options.job()?;
        if job.representatives.is_some() {
            return Err(value_error("a sweep tries preferences, which `within` does not use"));
        }
        let (input, sweep) = (
            self.0.clone(),
            Sweep { options: job.options, preferences, steps, weights: job.weights },
        );
        let row = |at: SweepPoint| {
            let Scores { netsim, dpsim, expref } = at.scores;
            (
                at.preference,
                at.clusters,
                netsim,
                dpsim,
                expref,
                at.silhouette,
                at.is_best,
                at.is_stable,
            )
        };
        Ok(run(py, threads, move |cancel| sweep.run(&input, cancel))?
            .into_iter()
            .map(row)
            .collect())
    }

    fn merge<'py>(
        &self,
        py: Python<'py>,
        clusters: &Clusters,
        groups: &str,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (input, clustering) = (self.0.clone(), clusters.0.clone());
        let merging = Merging { groups: group_count(Some(groups))?, wants_hierarchy: true };
        let Merged { groups, hierarchy, notes } =
            run(py, threads, move |cancel| merging.run(&input.data, &clustering, cancel))?;
        let groups = groups.map(|groups| widened(py, groups.labels()));
        Ok(dict!(py, groups: groups, _tree: hierarchy.map(Tree), notes: worded(&notes)))
    }

    /// The most central point for each label.
    fn centres<'py>(
        &self,
        py: Python<'py>,
        labels: Indices<'_>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let (input, labels) = (self.0.clone(), labels.to_points(threads)?);
        Ok(widened(py, &run(py, threads, move |cancel| input.data.centres(&labels, cancel))?))
    }

    fn along_paths(
        &self,
        py: Python<'_>,
        are_squared: bool,
        is_directed: bool,
        threads: usize,
    ) -> PyResult<Self> {
        let (input, options) = (self.0.clone(), PathOptions { are_squared, is_directed });
        run(py, threads, move |_| input.along_paths(options)).map(Self::from)
    }

    fn silhouette(
        &self,
        py: Python<'_>,
        clusters: &Clusters,
        threads: usize,
    ) -> PyResult<Option<f64>> {
        let (input, clustering) = (self.0.clone(), clusters.0.clone());
        let silhouette =
            run(py, threads, move |cancel| input.data.silhouette(&clustering, cancel))?;
        Ok(silhouette.map(|silhouette| silhouette.mean))
    }

    fn kcenter<'py>(
        &self,
        py: Python<'py>,
        start: u32,
        clusters: Option<usize>,
        radius: Option<f64>,
        threads: usize,
    ) -> PyResult<Described<'py>> {
        let (input, reach) = (self.0.clone(), Reach { start, clusters, radius });
        let cover = run(py, threads, move |cancel| input.data.kcenter(reach, cancel))?;
        let fields = dict!(py, centers: cover.centres.into_pyarray(py), radii: cover.radii.into_pyarray(py), least_radius: cover.least_radius);
        describe(fields, cover.clustering, &self.0.notes)
    }

    fn compare<'py>(
        &self,
        py: Python<'py>,
        theirs: Indices<'_>,
        ours: Option<&Clusters>,
        options: GivenOptions<'_>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (input, job, theirs) = (self.0.clone(), options.job()?, theirs.to_points(threads)?);
        let ours = ours.map(|ours| ours.0.assignment().to_vec());
        let Compared { comparison, ours, notes } =
            run(py, threads, move |cancel| job.compare(&input, &theirs, ours, cancel))?;
        let differences = comparison
            .differences
            .into_iter()
            .map(|part| (part.our_exemplars, part.their_exemplars, part.points, part.advantage));
        Ok(dict!(py,
            verdict: serde_json::json!(comparison.verdict).as_str(),
            our_netsim: ours.scores().netsim, their_netsim: comparison.theirs.scores().netsim,
            adjusted_rand_index: comparison.adjusted_rand_index,
            shared_exemplars: comparison.shared_exemplars,
            invalid_points: comparison.faults.iter().map(|fault| fault.0).collect::<Vec<_>>(),
            differences: differences.collect::<Vec<_>>(), notes: worded(&notes),
        ))
    }

    /// Each point's exemplar in another tool's file, or -1.
    fn read_result<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        names: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let names = names_or_positions(names, self.0.names.len())?;
        let exemplars = run(py, 0, move |_| Ok(read_assignment(&path, None, &names)?))?;
        let signed = |k: u32| if k == NO_EXEMPLAR { -1 } else { i64::from(k) };
        Ok(PyArray1::from_iter(py, exemplars.into_iter().map(signed)))
    }

    /// For each of these points, the row of the most similar of `exemplars`, or -1 beyond `within`.
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        exemplars: &Self,
        within: Option<f64>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let (own, exemplars) = (self.0.clone(), exemplars.0.clone());
        let choices = run(py, threads, move |cancel| {
            sparse_ap_job::assign_points(points(&own)?, points(&exemplars)?, within, cancel)
        })?;
        let rows = choices.into_iter().map(|choice| choice.map_or(-1, |(row, _)| i64::from(row)));
        Ok(PyArray1::from_iter(py, rows))
    }
}

fn points(input: &Input) -> sparse_ap_job::Result<&Points> {
    input.data.points().ok_or_else(|| Error::input("this needs features, not a graph"))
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
