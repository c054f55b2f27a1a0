//! An input, and the jobs that can be run on it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, ToPyArray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::memory::copied;
use sparse_ap::{Clustering, GroupCount, NO_EXEMPLAR, Scores};
use sparse_ap_driver::SweepPoint;
use sparse_ap_io::{Names, read_assignment};
use sparse_ap_job::{
    Compared, Error, Input, Job, Merged, Merging, Note, PathOptions, PerPoint, Quantity, Run,
    Sweep, Vocabulary,
};
use sparse_ap_points::{Points, Reach};

use crate::clusters::{Clusters, Tree, chosen, dict, names_or_positions, widened};
use crate::convert::Indices;
use crate::options::GivenOptions;
use crate::pool::{run, run_in};
use crate::words::{argument, exception, value_error, worded};

/// The fields of one of Python's results, and its clustering.
type Described<'py> = (Bound<'py, PyDict>, Clusters);

fn group_count(text: Option<&str>) -> PyResult<Option<GroupCount>> {
    text.map(str::parse).transpose().map_err(exception)
}

pub type SweepRow = (f64, usize, f64, f64, f64, Option<f64>, bool, bool);

/// An input, as it was read.
#[pyclass(frozen)]
pub struct Data {
    pub input: Arc<Input>,
    /// The names of the arguments that apply to this kind of input.
    pub vocabulary: Vocabulary,
    /// Whether the points go by ids of their own, and not by their positions.
    #[pyo3(get)]
    pub has_ids: bool,
    /// Why a table that was taken as features could be edges too.
    pub doubt: Option<String>,
}

impl From<Input> for Data {
    fn from(input: Input) -> Self {
        Self { input: input.into(), vocabulary: argument, has_ids: false, doubt: None }
    }
}

#[pymethods]
impl Data {
    /// Of an approximate search for neighbours.
    #[getter]
    fn recall(&self) -> Option<f64> {
        self.input.recall
    }

    /// The notes about guesses that changed what the values mean.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        let guesses = self.input.notes.iter().filter(|note| note.changes_meaning());
        self.doubt.iter().cloned().chain(worded(guesses, self.vocabulary)).collect()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        worded(&self.input.notes, self.vocabulary)
    }

    #[getter]
    fn has_features(&self) -> bool {
        self.input.data.points().is_some()
    }

    /// The columns of a table that became features, counted from 0.
    fn features(&self) -> Vec<usize> {
        self.input.features.iter().map(|feature| feature.column - 1).collect()
    }

    /// The known classes in a column of the table, with a blank for a missing one.
    fn labels(&self) -> Option<Vec<&str>> {
        let labels = self.input.labels.as_ref()?;
        let name = |class: &Option<u32>| class.map_or("", |class| &labels.names()[class as usize]);
        Some(labels.classes().iter().map(name).collect())
    }

    /// The points' ids: an array if they are integers that fit, and otherwise a list of texts.
    fn ids(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let (names, small) = (&self.input.names, |id: i128| i64::try_from(id).ok());
        let numbers: Option<Vec<_>> = match names {
            &Names::Counted { first, count } => (first..).take(count).map(small).collect(),
            Names::Integers(ids) => ids.iter().copied().map(small).collect(),
            Names::Texts(_) => None,
        };
        match numbers {
            Some(numbers) => numbers.into_pyarray(py).into_py_any(py),
            None => (0..names.len() as u32)
                .map(|point| names.get(point))
                .collect::<Vec<_>>()
                .into_py_any(py),
        }
    }

    /// Whether the values were distances.
    #[getter]
    fn is_negated(&self) -> bool {
        self.input.quantity == Quantity::Distances
    }

    /// The arrays of the graph as a CSR matrix, and its diagonal.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let graph = self.input.data.graph().ok_or_else(|| value_error("there is no graph"))?;
        let (offsets, columns, values) = graph.matrix().into_raw_storage();
        let indices = copied(columns).map_err(exception)?.into_pyarray(py);
        let data = copied(values).map_err(exception)?.into_pyarray(py);
        Ok(
            dict!(py, indptr: offsets.to_pyarray(py), indices: indices, data: data, diagonal: graph.diagonal().to_vec()),
        )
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
        let labels = labels.map(PerPoint::listed);
        let (input, job) =
            (self.input.clone(), Job { merging, labels, wants_history: details, ..options.job()? });
        let (agreement, Run { outcome, history, groups, notes, .. }) =
            run_in(py, threads, self.vocabulary, move |cancel| {
                let run = job.run(input, cancel)?;
                Ok((run.agreement()?, run))
            })?;
        let scores = history.iter().flat_map(|scores| [scores.netsim, scores.dpsim, scores.expref]);
        let history = details
            .then(|| PyArray1::from_iter(py, scores).call_method1("reshape", (history.len(), 3)));
        let fields = dict!(py,
            n_iter: outcome.iterations, converged: outcome.converged, repaired: outcome.repaired,
            upper_bound: outcome.upper_bound, gap: outcome.gap(),
            close_pairs: outcome.coverage.and_then(|coverage| coverage.close_pairs),
            least_clusters: outcome.coverage.and_then(|coverage| coverage.least_clusters),
            preferences: outcome.preferences.to_pyarray(py), history: history.transpose()?,
            groups: groups.map(|groups| widened(py, groups.labels())),
            adjusted_rand_index: agreement.map(|agreement| agreement.adjusted_rand_index),
            purity: agreement.map(|agreement| agreement.purity),
        );
        self.describe(fields, outcome.clustering, &notes)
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
            self.input.clone(),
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
        let (input, clustering) = (self.input.clone(), clusters.0.clone());
        let merging = Merging { groups: group_count(Some(groups))?, wants_hierarchy: true };
        let Merged { groups, hierarchy, notes } =
            run(py, threads, move |cancel| merging.run(&input.data, &clustering, cancel))?;
        let groups = groups.map(|groups| widened(py, groups.labels()));
        Ok(
            dict!(py, groups: groups, _tree: hierarchy.map(Tree), notes: worded(&notes, self.vocabulary)),
        )
    }

    /// The most central point for each label.
    fn centres<'py>(
        &self,
        py: Python<'py>,
        labels: Indices<'_>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let (input, labels) = (self.input.clone(), labels.to_points(threads)?);
        Ok(widened(py, &run(py, threads, move |cancel| input.data.centres(&labels, cancel))?))
    }

    fn along_paths(
        &self,
        py: Python<'_>,
        are_squared: bool,
        is_directed: bool,
        threads: usize,
    ) -> PyResult<Self> {
        let (input, options) = (self.input.clone(), PathOptions { are_squared, is_directed });
        let input = run_in(py, threads, self.vocabulary, move |_| input.along_paths(options))?;
        Ok(Self { input: input.into(), doubt: self.doubt.clone(), ..*self })
    }

    fn silhouette(
        &self,
        py: Python<'_>,
        clusters: &Clusters,
        threads: usize,
    ) -> PyResult<Option<f64>> {
        let (input, clustering) = (self.input.clone(), clusters.0.clone());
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
        let (input, reach) = (self.input.clone(), Reach { start, clusters, radius });
        let cover =
            run_in(py, threads, self.vocabulary, move |cancel| input.data.kcenter(reach, cancel))?;
        let fields = dict!(py, centers: cover.centres.into_pyarray(py), radii: cover.radii.into_pyarray(py), least_radius: cover.least_radius);
        self.describe(fields, cover.clustering, &self.input.notes)
    }

    fn compare<'py>(
        &self,
        py: Python<'py>,
        theirs: Indices<'_>,
        ours: Option<&Clusters>,
        options: GivenOptions<'_>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (input, job, theirs) = (self.input.clone(), options.job()?, theirs.to_points(threads)?);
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
            differences: differences.collect::<Vec<_>>(), notes: worded(&notes, self.vocabulary),
        ))
    }

    /// Each point's exemplar in another tool's file, or -1.
    fn read_result<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        names: Option<Vec<String>>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let names = names_or_positions(names, self.input.names.len())?;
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
        let (own, exemplars) = (self.input.clone(), exemplars.input.clone());
        let choices = run(py, threads, move |cancel| {
            sparse_ap_job::assign_points(points(&own)?, points(&exemplars)?, within, cancel)
        })?;
        Ok(chosen(py, &choices))
    }
}

fn points(input: &Input) -> sparse_ap_job::Result<&Points> {
    input.data.points().ok_or_else(|| Error::input("this needs features, not a graph"))
}

impl Data {
    /// Adds the fields that all results have.
    fn describe<'py>(
        &self,
        fields: Bound<'py, PyDict>,
        clustering: Clustering,
        notes: &[Note],
    ) -> PyResult<Described<'py>> {
        let (py, scores) = (fields.py(), clustering.scores());
        let common = dict!(py,
            assignment: widened(py, clustering.assignment()), exemplars: widened(py, clustering.exemplars()),
            labels: widened(py, &clustering.labels()), similarities: clustering.similarities().to_pyarray(py),
            netsim: scores.netsim, dpsim: scores.dpsim, expref: scores.expref, notes: worded(notes, self.vocabulary),
        );
        fields.update(common.as_mapping())?;
        Ok((fields, Clusters(clustering.into(), notes.into())))
    }
}
