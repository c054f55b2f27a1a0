//! Figures, the report, and the hierarchy that one of them shows.

use pyo3::prelude::*;
use sparse_ap_driver::{Scores, SweepPoint};
use sparse_ap_report::{Figure, Page};

use crate::convert::Indices;
use crate::data::{Clusters, Places, SweepRow, Tree};
use crate::words::value_error;

#[pyclass(frozen)]
pub struct Plot(Figure);

#[pymethods]
impl Plot {
    #[staticmethod]
    fn convergence(netsims: Vec<f64>, result: f64) -> Self {
        Self(Figure::convergence(&netsims, result))
    }

    #[staticmethod]
    fn clusters(
        places: &Places,
        axes: [String; 2],
        assignment: Indices<'_>,
        groups: Indices<'_>,
    ) -> PyResult<Self> {
        Ok(Self(Figure::clusters(
            &places.0,
            [&axes[0], &axes[1]],
            &assignment.to_points(0)?,
            &groups.to_points(0)?,
        )))
    }

    #[staticmethod]
    fn sizes(clusters: &Clusters) -> Self {
        Self(Figure::sizes(&clusters.0))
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
    fn dendrogram(tree: &Tree, groups: Vec<u32>, names: Vec<String>) -> Self {
        Self(Figure::dendrogram(&tree.0, &groups, |cluster| {
            names.get(cluster as usize).cloned().unwrap_or_default()
        }))
    }

    fn svg(&self) -> PyResult<String> {
        self.0.svg().map_err(value_error)
    }

    fn png(&self) -> PyResult<Vec<u8>> {
        self.0.png().map_err(value_error)
    }
}

#[pyfunction]
pub fn page(
    title: &str,
    summary: Vec<(String, String)>,
    notes: Vec<String>,
    plots: Vec<PyRef<'_, Plot>>,
    clusters: &Clusters,
    names: Vec<String>,
) -> PyResult<String> {
    let figures: Vec<_> = plots.iter().map(|plot| plot.0.clone()).collect();
    let name =
        &|point: u32| names.get(point as usize).cloned().unwrap_or_else(|| point.to_string());

    Page {
        title,
        summary: &summary,
        notes: &notes,
        figures: &figures,
        clustering: &clusters.0,
        name,
    }
    .html()
    .map_err(value_error)
}
