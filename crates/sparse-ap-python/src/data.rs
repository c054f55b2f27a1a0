//! An input, and the jobs that can be run on it.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::neighbour_edges;
use sparse_ap_driver::{Clustering, Edges, Preference, SweepPoint};
use sparse_ap_io::{Entries, Graph, GraphOptions};
use sparse_ap_points::{Dataset, Links, Points, Reach, assign, knn};

use crate::convert::{GivenOptions, Indices, Reals};
use crate::pool::{run, value_error};

/// A dictionary with these keys and values.
macro_rules! dict {
    ($py:expr, $($key:ident: $value:expr),* $(,)?) => {{
        let dict = PyDict::new($py);
        $(dict.set_item(stringify!($key), $value)?;)*
        dict
    }};
}

/// The fields of Python's `Reading`.
#[derive(FromPyObject)]
pub struct Reading {
    distances: bool,
    directed: Option<bool>,
    like_matlab: bool,
    has_preference: bool,
    threads: usize,
}

#[pyclass(frozen)]
pub struct Data {
    pub dataset: Arc<Dataset>,
    threads: usize,
    /// Of an approximate search for neighbours.
    #[pyo3(get)]
    recall: Option<f64>,
}

impl Data {
    fn of_graph(
        py: Python<'_>,
        entries: Entries,
        points: usize,
        reading: &Reading,
    ) -> PyResult<Self> {
        let &Reading { distances, directed: is_directed, like_matlab, has_preference, threads } =
            reading;
        let options = GraphOptions {
            distances,
            is_directed,
            like_matlab,
            has_preference,
            ..GraphOptions::default()
        };
        let graph = run(py, threads, move |_| Graph::from_entries(entries, points, &options))?;
        Ok(Self { dataset: Dataset::Graph(graph.similarities).into(), threads, recall: None })
    }
}

pub fn clustering_of(
    assignment: &Indices<'_>,
    similarities: &PyReadonlyArray1<'_, f64>,
) -> PyResult<Clustering> {
    Clustering::with_similarities(assignment.to_points(0)?, similarities.as_array().to_vec())
        .map_err(value_error)
}

fn describe<'py>(py: Python<'py>, clustering: &Clustering) -> PyResult<Bound<'py, PyDict>> {
    let widened = |points: &[u32]| {
        points.iter().map(|&point| i64::from(point)).collect::<Vec<_>>().into_pyarray(py)
    };
    let scores = clustering.scores();
    Ok(dict!(py,
        assignment: widened(clustering.assignment()),
        exemplars: widened(clustering.exemplars()),
        labels: widened(&clustering.labels()),
        similarities: clustering.similarities().to_pyarray(py),
        netsim: scores.netsim,
        dpsim: scores.dpsim,
        expref: scores.expref,
    ))
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn from_rows(
        py: Python<'_>,
        offsets: Vec<usize>,
        columns: Indices<'_>,
        values: Reals<'_>,
        reading: Reading,
    ) -> PyResult<Self> {
        let points = offsets.len().saturating_sub(1);
        Self::of_graph(
            py,
            Entries::Rows(
                offsets,
                columns.to_points(reading.threads)?,
                values.to_vec(reading.threads)?,
            ),
            points,
            &reading,
        )
    }

    #[staticmethod]
    fn from_edges(
        py: Python<'_>,
        points: usize,
        sources: Indices<'_>,
        targets: Indices<'_>,
        values: Reals<'_>,
        reading: Reading,
    ) -> PyResult<Self> {
        let threads = reading.threads;
        let edges = Edges {
            sources: sources.to_points(threads)?,
            targets: targets.to_points(threads)?,
            values: values.to_vec(threads)?,
        };
        Self::of_graph(py, Entries::Listed(edges), points, &reading)
    }

    #[staticmethod]
    fn from_matrix(
        py: Python<'_>,
        points: usize,
        values: Reals<'_>,
        reading: Reading,
    ) -> PyResult<Self> {
        Self::of_graph(py, Entries::Full(values.to_vec(reading.threads)?), points, &reading)
    }

    #[staticmethod]
    fn from_neighbours(
        py: Python<'_>,
        width: usize,
        indices: Reals<'_>,
        values: Reals<'_>,
        reading: Reading,
    ) -> PyResult<Self> {
        let indices = indices.to_vec(reading.threads)?;
        let edges = neighbour_edges(&indices, &values.to_vec(reading.threads)?, width, 0)
            .map_err(value_error)?;
        Self::of_graph(py, Entries::Listed(edges), indices.len() / width, &reading)
    }

    /// `neighbours` is their number, the kind of links, and whether the search must be exact.
    #[staticmethod]
    fn from_points(
        py: Python<'_>,
        dimensions: usize,
        values: Reals<'_>,
        metric: &str,
        neighbours: Option<(usize, String, Option<bool>)>,
        threads: usize,
    ) -> PyResult<Self> {
        let (values, metric) = (values.to_vec(threads)?, metric.parse().map_err(value_error)?);
        let (dataset, recall) = run(py, threads, move |_| {
            let points = Points::new(values, dimensions, metric, false)?;
            let Some((count, links, is_exact)) = neighbours else {
                return Ok((Dataset::AllPairs(points), None));
            };
            let links = match &*links {
                "union" => Links::Union,
                "mutual" => Links::Mutual,
                _ => Links::Directed,
            };
            knn(&points, count, links, is_exact)
                .map(|found| (Dataset::Neighbours(points, found.similarities), found.recall))
        })?;
        Ok(Self { dataset: dataset.into(), threads, recall })
    }

    /// The arrays of the graph as a CSR matrix.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (offsets, columns, values) = self
            .dataset
            .graph()
            .ok_or_else(|| value_error("there is no graph"))?
            .matrix()
            .into_raw_storage();
        Ok(
            dict!(py, indptr: offsets.to_pyarray(py), indices: columns.to_pyarray(py), data: values.to_pyarray(py)),
        )
    }

    fn cluster<'py>(
        &self,
        py: Python<'py>,
        options: GivenOptions<'_>,
        details: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (dataset, options) = (self.dataset.clone(), options.checked()?);
        let (outcome, history) = run(py, self.threads, move |watch| {
            watch.history = details.then(Vec::new);
            dataset.cluster(&options, watch).map(|outcome| (outcome, watch.history.take()))
        })?;
        let history = history.map(|history| {
            history
                .iter()
                .map(|scores| [scores.netsim, scores.dpsim, scores.expref])
                .collect::<Vec<_>>()
        });
        let fields = dict!(py,
            n_iter: outcome.iterations,
            converged: outcome.converged,
            repaired: outcome.repaired,
            upper_bound: outcome.upper_bound,
            gap: outcome.gap(),
            preferences: outcome.preferences.to_pyarray(py),
            history: history.map(|rows| rows.as_flattened().to_pyarray(py).call_method1("reshape", (rows.len(), 3))).transpose()?,
        );
        fields.update(describe(py, &outcome.clustering)?.as_mapping())?;
        Ok(fields)
    }

    /// One tuple per preference, with the fields of Python's `SweepPoint`.
    fn sweep(
        &self,
        py: Python<'_>,
        given: Option<Vec<String>>,
        steps: usize,
        options: GivenOptions<'_>,
    ) -> PyResult<Vec<SweepRow>> {
        let (dataset, options) = (self.dataset.clone(), options.checked()?);
        let results = run(py, self.threads, move |watch| {
            let resolve = |rule: &String| Ok(dataset.preferences(&rule.parse::<Preference>()?)?[0]);
            let given = given.map(|given| {
                given.iter().map(resolve).collect::<Result<Vec<_>, sparse_ap_points::Error>>()
            });
            dataset.sweep(
                &given.unwrap_or_else(|| Ok(dataset.sweep_preferences(steps)))?,
                &options,
                watch,
            )
        })?;
        let row = |at: SweepPoint| {
            (
                at.preference,
                at.clusters,
                at.scores.netsim,
                at.scores.dpsim,
                at.scores.expref,
                at.silhouette,
                at.is_best,
                at.is_stable,
            )
        };
        Ok(results.into_iter().map(row).collect())
    }

    fn merge(
        &self,
        py: Python<'_>,
        assignment: Indices<'_>,
        similarities: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<crate::plots::Tree> {
        let (dataset, clustering) =
            (self.dataset.clone(), clustering_of(&assignment, &similarities)?);
        run(py, self.threads, move |_| dataset.merge(&clustering).map(crate::plots::Tree))
    }

    fn silhouette(
        &self,
        py: Python<'_>,
        assignment: Indices<'_>,
        similarities: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Option<f64>> {
        let (dataset, clustering) =
            (self.dataset.clone(), clustering_of(&assignment, &similarities)?);
        run(py, self.threads, move |_| {
            Ok::<_, String>(dataset.silhouette(&clustering).map(|silhouette| silhouette.mean))
        })
    }

    fn kcenter<'py>(
        &self,
        py: Python<'py>,
        start: u32,
        clusters: Option<usize>,
        radius: Option<f64>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (dataset, reach) = (self.dataset.clone(), Reach { start, clusters, radius });
        let cover = run(py, self.threads, move |_| dataset.kcenter(reach))?;
        let fields =
            dict!(py, centers: cover.centres.into_pyarray(py), radii: cover.radii.into_pyarray(py));
        fields.update(describe(py, &cover.clustering)?.as_mapping())?;
        Ok(fields)
    }

    fn compare<'py>(
        &self,
        py: Python<'py>,
        theirs: Indices<'_>,
        ours: Indices<'_>,
        preferences: Vec<f64>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (dataset, theirs, ours) =
            (self.dataset.clone(), theirs.to_points(self.threads)?, ours.to_points(self.threads)?);
        let (comparison, ours) =
            run(py, self.threads, move |_| dataset.compare(&preferences, &theirs, ours))?;
        let differences = comparison
            .differences
            .into_iter()
            .map(|part| (part.our_exemplars, part.their_exemplars, part.points, part.advantage));
        Ok(dict!(py,
            verdict: serde_json::to_value(comparison.verdict).map_err(value_error)?.as_str(),
            our_netsim: ours.scores().netsim,
            their_netsim: comparison.theirs.scores().netsim,
            adjusted_rand_index: comparison.adjusted_rand_index,
            shared_exemplars: comparison.shared_exemplars,
            invalid_points: comparison.faults.iter().map(|fault| fault.0).collect::<Vec<_>>(),
            differences: differences.collect::<Vec<_>>(),
        ))
    }

    /// For each of these points, the row of the most similar of `exemplars`.
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        exemplars: &Self,
    ) -> PyResult<Bound<'py, numpy::PyArray1<i64>>> {
        let (own, exemplars) = (self.dataset.clone(), exemplars.dataset.clone());
        let choices = run(py, self.threads, move |_| match own.points().zip(exemplars.points()) {
            Some((points, exemplars)) => {
                assign(points, exemplars).map_err(|error| error.to_string())
            }
            None => Err("both sides must be features".into()),
        })?;
        Ok(choices.into_iter().map(|(row, _)| i64::from(row)).collect::<Vec<_>>().into_pyarray(py))
    }

    /// Two coordinates for each point.
    fn flattened(&self, py: Python<'_>) -> PyResult<crate::plots::Places> {
        let dataset = self.dataset.clone();
        run(py, self.threads, move |_| {
            dataset
                .points()
                .map(|points| crate::plots::Places(points.flattened()))
                .ok_or("a graph has no coordinates")
        })
    }
}

pub type SweepRow = (f64, usize, f64, f64, f64, Option<f64>, bool, bool);
