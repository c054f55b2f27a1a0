//! Figures and the report.

use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparse_ap::Cancel;
use sparse_ap_driver::{Scores, SweepPoint};
use sparse_ap_io::Output;
use sparse_ap_job::{Course, Note, Report, View};
use sparse_ap_report::{Figure, Level, Measure};

use crate::clusters::{Clusters, Tree, all_names};
use crate::convert::{NumberArray, request};
use crate::data::Data;
use crate::pool::run;
use crate::words::value_error;

/// The fields of Python's `SweepPoint`.
type SweepRow = (f64, usize, f64, f64, f64, Option<f64>, bool, bool);

#[pyclass(frozen)]
pub struct Plot(Figure);

#[pymethods]
impl Plot {
    #[staticmethod]
    fn convergence(netsims: Vec<f64>, result: f64) -> Self {
        Self(Figure::convergence(&netsims, result))
    }

    #[staticmethod]
    fn sizes(clusters: &Clusters) -> Self {
        Self(Figure::sizes(&clusters.clustering))
    }

    #[staticmethod]
    fn sweep(rows: Vec<SweepRow>) -> Self {
        let point =
            |(preference, clusters, netsim, dpsim, expref, silhouette, is_best, is_stable)| {
                SweepPoint {
                    preference,
                    clusters,
                    scores: Scores { netsim, dpsim, expref },
                    silhouette,
                    is_best,
                    is_stable,
                }
            };
        Self(Figure::sweep(&rows.into_iter().map(point).collect::<Vec<_>>()))
    }

    #[staticmethod]
    fn thresholds(within: Vec<f64>, clusters: Vec<usize>, covered: Option<Vec<f64>>) -> Self {
        Self(Figure::thresholds(&within, &clusters, covered.as_deref()))
    }

    #[staticmethod]
    fn scatter(py: Python<'_>, shown: Shown<'_>) -> PyResult<Self> {
        shown.draw(py, |view, _, cancel| view.scatter(cancel)).map(Self)
    }

    #[staticmethod]
    fn heatmap(py: Python<'_>, shown: Shown<'_>) -> PyResult<Self> {
        shown.draw(py, |view, _, cancel| view.heatmap(cancel)).map(Self)
    }

    #[staticmethod]
    fn dendrogram(py: Python<'_>, shown: Shown<'_>) -> PyResult<Self> {
        shown.draw(py, |view, _, _| view.dendrogram()).map(Self)
    }

    fn svg(&self) -> PyResult<String> {
        self.0.svg().map_err(value_error)
    }

    fn png(&self) -> PyResult<Vec<u8>> {
        self.0.png().map_err(value_error)
    }
}

/// What Python's `_shown` gives: a result with all that a plot may say about its points.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Shown<'py> {
    clusters: PyRef<'py, Clusters>,
    data: Option<PyRef<'py, Data>>,
    names: Option<Vec<String>>,
    site_names: Option<Vec<String>>,
    /// The texts of the points, and then those of any sites.
    texts: Option<Vec<String>>,
    headings: Vec<String>,
    /// For each level: each point's group from 0 up, and the numbers shown in place of those.
    levels: Vec<(NumberArray<'py>, Vec<u32>)>,
    weights: Option<Vec<f64>>,
    tree: Option<PyRef<'py, Tree>>,
    /// They hold any known `labels`.
    options: Bound<'py, PyDict>,
    measure: (String, bool),
}

impl Shown<'_> {
    /// Calls `work` off the interpreter, with the view and the result's notes.
    fn draw<T: Send + 'static>(
        self,
        py: Python<'_>,
        work: impl FnOnce(View<'_>, &[Note], &Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Self { texts, headings, weights, measure, .. } = self;
        let Clusters { clustering, numbers, notes, terms } = Clusters::clone(&self.clusters);
        let input = self.data.map(|data| data.input.clone());
        let names = all_names(&clustering, self.names, self.site_names)?;
        let level =
            |(groups, numbers): (NumberArray<'_>, _)| Ok((groups.to_points(py, 0)?, numbers));
        let levels = self.levels.into_iter().map(level).collect::<PyResult<Vec<_>>>()?;
        let hierarchy = self.tree.map(|tree| tree.hierarchy.clone());
        let request = request(&self.options)?;
        run(py, 0, move |cancel| {
            let points = names.part(0..clustering.points());
            let given = request.read_labels()?.map(|given| given.labels(&points)).transpose()?;
            let column = input.as_ref().and_then(|input| input.labels.as_ref());
            let view = View {
                input: input.as_deref(),
                names: &names,
                texts: texts.as_deref(),
                headings: &headings,
                clustering: &clustering,
                levels: levels
                    .iter()
                    .map(|(of_points, numbers)| Level { of_points, numbers })
                    .collect(),
                cluster_numbers: numbers.listed(),
                terms,
                weights: weights.as_deref(),
                hierarchy: hierarchy.as_ref(),
                labels: given.as_ref().map(|given| &given.values).or(column),
                measure: Measure { name: &measure.0, is_distance: measure.1 },
            };
            work(view, &notes, cancel)
        })
    }
}

#[pyfunction]
pub fn page(
    py: Python<'_>,
    shown: Shown<'_>,
    title: String,
    course: (Option<f64>, bool, bool, Option<f64>, Option<usize>),
    plots: Vec<PyRef<'_, Plot>>,
    details: Vec<(String, String)>,
) -> PyResult<String> {
    let figures: Vec<_> = plots.iter().map(|plot| plot.0.clone()).collect();
    shown.draw(py, move |view, notes, cancel| {
        let (within, covers_most, is_cover, modularity, stopped_after) = course;
        let report = Report {
            title: &title,
            course: Course { notes, within, covers_most, is_cover, modularity, stopped_after },
            full_table: "the result's table()",
            figures: &figures,
            details: &details,
        };
        view.report(&report, cancel)
    })
}

/// As the command writes: an earlier file stays whole if this fails, and a pipe or a device stays one.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
    let write = || {
        let mut output = Output::create(&path)?;
        output.write_with(|_, writer| Ok(writer.write_all(content)?))?;
        Output::commit([output])
    };
    py.detach(write).map_err(|error| PyOSError::new_err(error.to_string()))
}
