//! A finished run as a summary, as tables and as figures.

use std::path::Path;

use serde_json::json;
use sparse_ap::{Cancel, Grouping};
use sparse_ap_driver::Preset;
use sparse_ap_io::{Cells, Model, Sheet, number_text};
use sparse_ap_io::{write_details, write_details_idx, write_linkage, write_newick};
use sparse_ap_job::{Error, Job, Result, Run};
use sparse_ap_report::Figure;
use sparse_ap_report::Page;

use crate::outputs::{Outputs, Product, scatter};
use crate::summary::Summary;

pub fn describe(job: &Job, run: &Run, seconds: f64, summary: &mut Summary) -> Result<()> {
    let Run { input, outcome, .. } = run;
    let (clusters, scores) = (outcome.clustering.exemplars().len(), outcome.clustering.scores());
    summary
        .set_scores(clusters, scores)
        .set("iterations", outcome.iterations)
        .set("converged", outcome.converged)
        .set("preference", run.preference())
        .set("repaired", outcome.repaired);
    if let Some(recall) = input.recall {
        summary.set("recall", recall);
    }
    if let Some(bound) = outcome.upper_bound {
        summary.set("upper_bound", bound).set("gap", outcome.gap());
    }
    if let Some(coverage) = run.coverage {
        summary.set("close_pairs", coverage.close_pairs);
        if let Some(least) = coverage.least_clusters {
            summary.set("least_clusters", least);
        }
    }
    if job.wants_silhouette {
        summary.set("silhouette", run.silhouette.map(|silhouette| silhouette.mean));
    }
    let mut merged = String::new();
    if let Some(sizes) = run.groups.as_ref().map(Grouping::sizes) {
        let [max, median, min] = [0, sizes.len() / 2, sizes.len() - 1].map(|rank| sizes[rank]);
        let spread = json!({"min": min, "median": median, "max": max});
        summary.set("groups", sizes.len()).set("group_sizes", spread);
        merged = format!(" in {} groups of {min} to {max} points", sizes.len());
    }
    let is_settled = outcome.converged || job.options.preset == Preset::Default;
    summary.headline = format!(
        "{} points, {clusters} clusters{merged}, netsim {}, {} iterations{}, {seconds:.2} s",
        input.names.len(),
        number_text(scores.netsim),
        outcome.iterations,
        if is_settled { "" } else { " (not converged)" }
    );
    summary.set_agreement(run.agreement()?);
    Ok(())
}

/// The group of each cluster's exemplar, if there are groups.
fn cluster_groups(run: &Run) -> Vec<u32> {
    let labels = run.groups.as_ref().map_or(&[][..], Grouping::labels);
    let exemplars = run.outcome.clustering.exemplars().iter();
    exemplars.filter_map(|&k| labels.get(k as usize).copied()).collect()
}

fn exemplar_name(run: &Run, cluster: u32) -> String {
    run.input.names.get(run.outcome.clustering.exemplars()[cluster as usize]).into_owned()
}

pub fn write_tables(run: &Run, outputs: &mut Outputs) -> Result<()> {
    let (input, clustering) = (&run.input, &run.outcome.clustering);
    outputs.write_clustering(
        &input.names,
        clustering,
        run.groups.as_ref().map(Grouping::labels),
    )?;
    if let Some(output) = outputs.get(Product::Details) {
        write_details(&run.history, clustering.scores(), output)?;
    }
    if let Some(output) = outputs.get(Product::DetailsIdx) {
        write_details_idx(&run.assignments, clustering.assignment(), output)?;
    }
    if let (Some(output), Some(points)) = (outputs.get(Product::Model), input.data.points()) {
        let exemplars = clustering
            .exemplars()
            .iter()
            .map(|&k| (input.names.get(k).into_owned(), points.row(k).to_vec()));
        Model::new(points.space().clone(), input.features.clone(), exemplars).write(output)?;
    }
    let escape = outputs.escape;
    if let (Some(output), Some(groups)) = (outputs.get(Product::Groups), &run.groups) {
        let centres = input.data.centres(groups.labels(), &Cancel::default())?;
        let columns = vec![
            ("group", Cells::Counts((0..centres.len() as u32).collect())),
            ("exemplar", Cells::Names(&input.names, centres.into())),
            ("size", Cells::Counts(groups.sizes().iter().map(|&size| size as u32).collect())),
        ];
        output
            .write_with(|extension, writer| Sheet { columns }.write(extension, escape, writer))?;
    }
    if let (Some(output), Some(hierarchy)) = (outputs.get(Product::Linkage), &run.hierarchy) {
        write_linkage(hierarchy, output)?;
    }
    if let (Some(output), Some(hierarchy)) = (outputs.get(Product::Newick), &run.hierarchy) {
        write_newick(hierarchy, |cluster| exemplar_name(run, cluster), output)?;
    }
    Ok(())
}

/// `None` if the run has nothing to show in it.
fn figure(run: &Run, product: Product) -> Option<Figure> {
    let (input, clustering) = (&run.input, &run.outcome.clustering);
    Some(match product {
        Product::Plot => {
            let netsims: Vec<_> = run.history.iter().map(|scores| scores.netsim).collect();
            Figure::convergence(&netsims, clustering.scores().netsim)
        }
        Product::ScatterPlot => {
            let colours =
                run.groups.as_ref().map_or_else(|| clustering.labels(), |g| g.labels().into());
            scatter(input.data.points()?, &input.features, clustering, &colours)
        }
        Product::SizesPlot => Figure::sizes(clustering),
        Product::DendrogramPlot => {
            Figure::dendrogram(run.hierarchy.as_ref()?, &cluster_groups(run), |cluster| {
                exemplar_name(run, cluster)
            })
        }
        _ => return None,
    })
}

/// The plots, and the report that holds them all. `path` is the input's.
pub fn write_figures(
    run: &Run,
    path: &Path,
    summary: &Summary,
    outputs: &mut Outputs,
) -> Result<()> {
    let (has_report, mut figures) = (outputs.get(Product::Report).is_some(), Vec::new());
    for product in
        [Product::ScatterPlot, Product::SizesPlot, Product::DendrogramPlot, Product::Plot]
    {
        if (has_report || outputs.get(product).is_some())
            && let Some(figure) = figure(run, product)
        {
            outputs.write_plot(product, || figure.clone())?;
            figures.push(figure);
        }
    }
    outputs.write_bytes(Product::Report, |_| {
        let page = Page {
            title: &format!(
                "Clusters of {}",
                path.file_name().unwrap_or_default().to_string_lossy()
            ),
            summary: &summary.rows(),
            notes: &summary.notes,
            figures: &figures,
            clustering: &run.outcome.clustering,
            name: &|point| run.input.names.get(point).into_owned(),
        };
        page.html().map(String::into_bytes).map_err(Error::input)
    })
}
