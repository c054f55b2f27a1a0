//! A finished run as a summary, as tables and as figures.

use std::ffi::OsStr;
use std::path::Path;

use serde_json::json;
use sparse_ap::{Cancel, Grouping};
use sparse_ap_driver::Preset;
use sparse_ap_io::number_text;
use sparse_ap_io::{write_details, write_details_idx, write_linkage, write_newick};
use sparse_ap_job::{Job, Report, Result, Run};
use sparse_ap_report::{Figure, counted, grouped, percent, readable, rounded};

use crate::outputs::{Outputs, Product};
use crate::sheets::{PerRow, group_sheet};
use crate::summary::Summary;

pub fn describe(job: &Job, run: &Run, seconds: f64, summary: &mut Summary) -> Result<()> {
    let Run { input, outcome, census, .. } = run;
    let (clusters, scores) = (outcome.clustering.count(), outcome.clustering.scores());
    summary
        .set_scores(clusters, scores)
        .set_changes(run.numbering.changes)
        .set("iterations", outcome.iterations)
        .set("converged", outcome.converged)
        .set("preference", run.preference)
        .set("repaired", outcome.repaired);
    if let Some(recall) = run.recall() {
        summary.set("recall", recall);
    }
    if let Some(bound) = outcome.upper_bound {
        summary.set("upper_bound", bound).set("gap", outcome.gap());
    }
    if let Some(coverage) = outcome.coverage {
        summary.set("close_pairs", coverage.close_pairs);
        if let Some(least) = coverage.least_clusters {
            summary.set("least_clusters", least);
        }
        if let Some(most) = coverage.most_weight {
            summary.set("most_covered", most);
        }
    }
    if job.wants_silhouette {
        summary.set("silhouette", run.silhouette.map(|silhouette| silhouette.mean));
    }
    let merged = describe_groups(&run.groups, summary);
    let mut sizes = String::new();
    if !run.options.sizes.is_empty() {
        let (ends, is_weighted) = ([census.smallest, census.largest], run.weights.is_some());
        let [min, max] =
            ends.map(|size| if is_weighted { json!(size) } else { json!(size as usize) });
        summary.set("cluster_sizes", json!({"min": min, "max": max}));
        let ([min, max], noun) = (ends.map(readable), if is_weighted { "weight" } else { "size" });
        sizes = if min == max {
            format!(" of {noun} {min}")
        } else {
            format!(" of {noun} {min} to {max}")
        };
    }
    let score = match run.within.map(|within| input.measure().bounded(&number_text(within))) {
        Some(bound) if run.covers_most() => describe_coverage(run, &bound, summary),
        Some(bound) => format!("all with {bound}"),
        // A preference that only favours a count means nothing to the user, and nor does a score with it.
        None if run.options.finds_preference() && census.joined_weight > 0.0 => {
            describe_members(run)
        }
        None => format!("netsim {}", rounded(scores.netsim)),
    };
    let iterations = match job.options.preset {
        Preset::Default => String::new(),
        _ if outcome.converged => format!(", {}", counted(outcome.iterations, "iteration")),
        _ => format!(", {} (not converged)", counted(outcome.iterations, "iteration")),
    };
    let mut points = counted(census.covered + census.unassigned, "point");
    if input.sites > 0 {
        points += &format!(", {}", counted(input.sites, "site"));
    }
    let clusters = counted(clusters, "cluster");
    summary.headline =
        format!("{points}, {clusters}{sizes}{merged}, {score}{iterations}, {seconds:.2} s");
    summary.set_agreement(run.agreement()?);
    Ok(())
}

/// How well the members fit. A total of similarities would fall with each further exemplar.
fn describe_members(run: &Run) -> String {
    let (measure, dpsim) = (run.input.measure(), run.outcome.clustering.scores().dpsim);
    let (kind, value) = match measure.is_distance {
        true => ("total", measure.of(dpsim)),
        false => ("mean", dpsim / run.census.joined_weight),
    };
    let weighted = if run.weights.is_some() { "weighted " } else { "" };
    format!("{weighted}{kind} {} {}", measure.name, rounded(value))
}

/// Adds the groups to the `summary`, and gives them in a few words.
fn describe_groups(levels: &[Grouping], summary: &mut Summary) -> String {
    let Some((first, further)) = levels.split_first() else { return String::new() };
    let sizes = first.sizes();
    let [max, median, min] = [0, sizes.len() / 2, sizes.len() - 1].map(|rank| sizes[rank]);
    let spread = json!({"min": min, "median": median, "max": max});
    summary.set("groups", sizes.len()).set("group_sizes", spread);
    summary.set("modularity", first.modularity());
    let (groups, largest) = (counted(sizes.len(), "group"), counted(max, "point"));
    let mut words = match min == max {
        true => format!(" in {groups} of {largest}"),
        false => format!(" in {groups} of {} to {largest}", grouped(min)),
    };
    let mut counts = Vec::new();
    for (level, groups) in (2..).zip(further) {
        summary.set(&format!("groups{level}"), groups.sizes().len());
        counts.push(format!("{} at level {level}", grouped(groups.sizes().len())));
    }
    if !counts.is_empty() {
        words += &format!(" ({})", counts.join(", "));
    }
    words
}

/// Adds to the `summary` what is within the `bound`, and gives that in a few words.
fn describe_coverage(
    Run { census, weights, .. }: &Run,
    bound: &str,
    summary: &mut Summary,
) -> String {
    summary.set("covered", census.covered).set("unassigned", census.unassigned);
    let mut weight = String::new();
    if weights.is_some() {
        summary
            .set("covered_weight", census.covered_weight)
            .set("unassigned_weight", census.unassigned_weight);
        weight = format!(" ({} of the weight)", percent(census.share()));
    }
    format!(
        "{}{weight} with {bound}, {} unassigned",
        counted(census.covered, "point"),
        grouped(census.unassigned)
    )
}

fn exemplar_name(run: &Run, cluster: u32) -> String {
    run.input.names.get(run.outcome.clustering.exemplars()[cluster as usize]).into_owned()
}

pub fn write_tables(run: &Run, outputs: &mut Outputs) -> Result<()> {
    let (input, clustering) = (&run.input, &run.outcome.clustering);
    if clustering.share().is_whole() {
        outputs.write_clustering(&input.names, clustering, PerRow::of(run))?;
    }
    if let Some(output) = outputs.get(Product::Details) {
        write_details(&run.history, clustering.scores(), output)?;
    }
    if let Some(output) = outputs.get(Product::DetailsIdx) {
        write_details_idx(&run.steps(), &clustering.choices(), output)?;
    }
    if let Some(output) = outputs.get(Product::Model) {
        run.write_model(output)?;
    }
    outputs.write_sheet(Product::Groups, || Ok(group_sheet(run)))?;
    if let (Some(output), Some(hierarchy)) = (outputs.get(Product::Linkage), &run.hierarchy) {
        write_linkage(&run.numbering.clusters.tree(hierarchy), output)?;
    }
    if let (Some(output), Some(hierarchy)) = (outputs.get(Product::Newick), &run.hierarchy) {
        write_newick(hierarchy, |cluster| exemplar_name(run, cluster), output)?;
    }
    Ok(())
}

/// The plots and the report. `path` is the input's.
pub fn write_figures(
    run: &Run,
    path: &Path,
    summary: &Summary,
    outputs: &mut Outputs,
) -> Result<()> {
    let (view, cancel) = (run.view(), Cancel::default());
    let convergence = || {
        let netsims: Vec<_> = run.history.iter().map(|scores| scores.netsim).collect();
        Figure::convergence(&netsims, view.clustering.scores().netsim)
    };
    outputs.write_plot(Product::Plot, || Ok(convergence()))?;
    outputs.write_plot(Product::SizesPlot, || Ok(Figure::sizes(view.clustering)))?;
    outputs.write_plot(Product::ScatterPlot, || view.scatter(&cancel))?;
    outputs.write_plot(Product::DendrogramPlot, || view.dendrogram())?;
    outputs.write_plot(Product::Heatmap, || view.heatmap(&cancel))?;
    let full_table =
        outputs.main.file_name().unwrap_or("the table that the command printed".into());
    outputs.write_bytes(Product::Report, |_| {
        let file = path.file_name().filter(|&name| name != "-").map(OsStr::to_string_lossy);
        let mut details = summary.rows(number_text);
        details.extend(summary.notes().into_iter().map(|note| ("note".into(), note)));
        let report = Report {
            title: &file.map_or("Clusters".into(), |file| format!("Clusters of {file}")),
            course: run.course(),
            full_table: &full_table,
            figures: &Vec::from_iter((!run.history.is_empty()).then(convergence)),
            details: &details,
        };
        Ok(view.report(&report, &cancel)?.into_bytes())
    })
}
