use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytemuck::cast_slice;
use serde_json::json;
use sparse_ap_driver::{Hierarchy, Options, Outcome, Preference, Preset, Scores, is_near_floor};
use sparse_ap_io::{
    Fingerprint, Model, number_text, write_details, write_details_idx, write_hierarchy,
};
use sparse_ap_points::{Dataset, MOST_EXACT_QUANTILE_POINTS};
use sparse_ap_report::{Figure, Page};

use crate::Usage;
use crate::input::{Input, InputArgs};
use crate::outputs::{Outputs, TableArgs, scatter};
use crate::saver::Saver;
use crate::solver::SolverArgs;
use crate::summary::Summary;
use crate::watch::Watch;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap cluster edges.tsv -o clusters.tsv
  sparse-ap cluster s.txt -p -30 --preset matlab --nonoise --idx idx.txt
  sparse-ap cluster table.csv --points --standardize --clusters 5 --report report.html")]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub solver: SolverArgs,
    /// Also join neighbouring clusters into K groups of any shape
    #[arg(long, value_name = "K", help_heading = "Choosing the clusters", value_parser = clap::value_parser!(u32).range(1..))]
    merge_to: Option<u32>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    resuming: Resuming,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
struct Extras {
    /// MATLAB's idx: for each point, the position of its exemplar from 1
    #[arg(long, value_name = "FILE")]
    idx: Option<PathBuf>,
    /// The scores of each iteration, as CSV or .mat
    #[arg(long, value_name = "FILE")]
    details: Option<PathBuf>,
    /// The idx of each iteration, as CSV or .mat
    #[arg(long, value_name = "FILE", conflicts_with = "checkpoint")]
    details_idx: Option<PathBuf>,
    /// Add the silhouette to the summary
    #[arg(long, requires = "points")]
    silhouette: bool,
    /// What `assign` needs to place new points, as JSON
    #[arg(long, value_name = "FILE", requires = "points")]
    model: Option<PathBuf>,
    /// All merges of the clusters, as a SciPy linkage table
    #[arg(long, value_name = "FILE")]
    linkage: Option<PathBuf>,
    /// All merges of the clusters, as a Newick tree of their exemplars
    #[arg(long, value_name = "FILE")]
    newick: Option<PathBuf>,
    /// The net similarity per iteration, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Each point joined to its exemplar
    #[arg(long, value_name = "FILE", requires = "points")]
    scatter_plot: Option<PathBuf>,
    /// A histogram of the clusters' sizes
    #[arg(long, value_name = "FILE")]
    sizes_plot: Option<PathBuf>,
    /// The dendrogram of the last merges
    #[arg(long, value_name = "FILE")]
    dendrogram_plot: Option<PathBuf>,
    /// The summary, the plots and the largest clusters on one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
struct Resuming {
    /// Save the run's state here from time to time, and on Ctrl-C
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 60, requires = "checkpoint")]
    checkpoint_every: u64,
    /// Go on from the checkpoint, if there is one
    #[arg(long, requires = "checkpoint")]
    resume: bool,
}

/// A finished run.
pub struct Finished {
    pub input: Input,
    pub options: Options,
    pub outcome: Outcome,
    pub watch: Watch,
    /// What reading and solving took.
    pub seconds: [f64; 2],
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let outputs = self.open_outputs(&self.input.paths())?;
        let started = Instant::now();
        let (mut input, options) = self.solver.load(
            &self.input,
            self.solver.read_preferences(&self.input)?,
            |options| self.input.read(options),
        )?;
        let read = started.elapsed().as_secs_f64();
        let (outcome, watch) = self.solve(&mut input, &options, is_quiet)?;
        let mut summary = Summary::new(std::mem::take(&mut input.notes), input.data.size());
        if input.data.graph().is_some_and(|graph| {
            options.clusters.is_none()
                && self.merge_to.is_none()
                && is_near_floor(graph, &outcome.clustering)
        }) {
            let note = "the result is near the fewest clusters that these edges allow, so a lower preference changes little; see `info` and --merge-to";
            summary.notes.push(note.into());
        }
        let seconds = [read, started.elapsed().as_secs_f64() - read];
        self.write(Finished { input, options, outcome, watch, seconds }, summary, outputs)
    }

    pub fn solve(
        &self,
        input: &mut Input,
        options: &Options,
        is_quiet: bool,
    ) -> Result<(Outcome, Watch)> {
        let mut watch = Watch::new(is_quiet);
        watch.history = self.wants_history().then(Vec::new);
        watch.assignments = self.extras.details_idx.as_ref().map(|_| Vec::new());
        if let Resuming { checkpoint: Some(path), checkpoint_every, resume } = &self.resuming {
            let share = input.data.graph().map(|graph| graph.share().clone()).unwrap_or_default();
            let (fingerprint, interval) =
                (self.fingerprint(&input.data, options), Duration::from_secs(*checkpoint_every));
            let mut saver = Saver::new(path.clone(), fingerprint, interval, share)?;
            if *resume {
                let is_resumed = saver.resume(watch.history.as_mut())?;
                input.notes.push(
                    if is_resumed {
                        "resumed from the checkpoint"
                    } else {
                        "there was no checkpoint yet, so the run began afresh"
                    }
                    .into(),
                );
            }
            watch.saver = Some(saver);
        }
        let outcome = input.data.cluster(options, &mut watch);
        Ok((watch.finish(outcome)?, watch))
    }

    /// The options that need the hierarchy, and whether each was given.
    fn merge_options(&self) -> [(&'static str, bool); 4] {
        [
            ("--merge-to", self.merge_to.is_some()),
            ("--linkage", self.extras.linkage.is_some()),
            ("--newick", self.extras.newick.is_some()),
            ("--dendrogram-plot", self.extras.dendrogram_plot.is_some()),
        ]
    }

    /// A given option that needs the whole input in one process.
    pub fn one_process_option(&self) -> Option<&'static str> {
        let others = [
            ("--points", self.input.points),
            ("--neighbors", self.input.neighbors.is_some()),
            ("--neighbor-distances or --neighbor-similarities", self.input.paths().len() > 1),
            ("--clusters", self.solver.clusters.is_some()),
            ("--certify", self.solver.certify),
        ];
        others
            .into_iter()
            .chain(self.merge_options())
            .find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub fn open_outputs(&self, inputs: &[&Path]) -> Result<Outputs> {
        self.solver.options()?;
        let Extras {
            idx,
            details,
            details_idx,
            model,
            linkage,
            newick,
            plot,
            scatter_plot,
            sizes_plot,
            dendrogram_plot,
            report,
            ..
        } = &self.extras;
        let others = [
            ("idx", idx),
            ("details", details),
            ("details-idx", details_idx),
            ("model", model),
            ("linkage", linkage),
            ("newick", newick),
            ("plot", plot),
            ("scatter-plot", scatter_plot),
            ("sizes-plot", sizes_plot),
            ("dendrogram-plot", dendrogram_plot),
            ("report", report),
            ("checkpoint", &self.resuming.checkpoint),
        ];
        let inputs: Vec<_> = inputs.iter().copied().chain(self.solver.paths()).collect();
        ensure!(
            inputs.iter().filter(|&&path| path == "-").count() < 2,
            Usage("only one file can be standard input".into())
        );
        let mut outputs = self.table.open(&inputs, &others)?;
        outputs.release("checkpoint");
        Ok(outputs)
    }

    fn wants_history(&self) -> bool {
        let Extras { details, details_idx, plot, report, .. } = &self.extras;
        [details, details_idx, plot, report].iter().any(|path| path.is_some())
    }

    fn fingerprint(&self, data: &Dataset, options: &Options) -> Fingerprint {
        let mut arrays: Vec<&[u8]> =
            data.points().map(|points| cast_slice(points.values())).into_iter().collect();
        if let Some(graph) = data.graph() {
            let (offsets, columns, values) = graph.matrix().into_raw_storage();
            arrays.extend([cast_slice(offsets), cast_slice(columns), cast_slice(values)]);
            arrays.extend(
                graph.input_ranks().filter(|_| options.preset == Preset::Matlab).map(cast_slice),
            );
        }
        let preferences = data.preferences(options.preference()).unwrap_or_default();
        arrays.push(cast_slice(&preferences));
        let settings = json!({
            "matlab": options.preset == Preset::Matlab,
            "clusters": options.clusters,
            "maxits": options.max_iterations,
            "convits": options.convergence_iterations,
            "dampfact": options.damping,
            "noise": options.noise,
            "seed": options.seed,
            "effort": options.effort,
            "certify": options.certify,
            "metric": data.points().map(|points| points.space().metric),
            "details": self.wants_history(),
        });
        Fingerprint::new(&arrays, settings.to_string())
    }

    pub fn write(
        &self,
        run: Finished,
        mut summary: Summary,
        mut outputs: Outputs,
    ) -> Result<Summary> {
        let started = Instant::now();
        let Finished { input, outcome, watch, .. } = &run;
        let clustering = &outcome.clustering;
        describe(&run, &mut summary);
        if self.extras.silhouette {
            let silhouette = input.data.silhouette(clustering);
            summary.set("silhouette", silhouette.map(|silhouette| silhouette.mean));
            summary.notes.push(silhouette.map_or(
                "a silhouette needs at least 2 clusters, and fewer than points".into(),
                |silhouette| {
                    let sample = silhouette.sampled.map_or(String::new(), |rated| {
                        format!(", from a sample of {rated} points")
                    });
                    format!("the silhouette is {}{sample}", number_text(silhouette.mean))
                },
            ));
        }
        let hierarchy = self
            .merge_options()
            .iter()
            .any(|option| option.1)
            .then(|| input.data.merge(clustering))
            .transpose()?;
        let cut = hierarchy
            .as_ref()
            .zip(self.merge_to)
            .map(|(hierarchy, wanted)| cut(hierarchy, wanted as usize, &mut summary));
        let labels = clustering.labels();
        let groups: Option<Vec<_>> =
            cut.as_ref().map(|cut| labels.iter().map(|&label| cut[label as usize]).collect());
        outputs.write_clustering(&input.names, clustering, groups.as_deref())?;

        let history = watch.history.as_deref().unwrap_or_default();
        let exemplar_name =
            |cluster: u32| input.names.get(clustering.exemplars()[cluster as usize]).into_owned();
        outputs
            .get("details")
            .map(|output| write_details(history, clustering.scores(), output))
            .transpose()?;
        let assignments = watch.assignments.as_deref().unwrap_or_default();
        outputs
            .get("details-idx")
            .map(|output| write_details_idx(assignments, clustering.assignment(), output))
            .transpose()?;
        if let Some((points, output)) = input.data.points().zip(outputs.get("model")) {
            let exemplars = (0..)
                .zip(clustering.exemplars())
                .map(|(cluster, &k)| (exemplar_name(cluster), points.row(k).to_vec()));
            Model::new(points.space().clone(), input.features.clone(), exemplars).write(output)?;
        }
        for (format, hierarchy) in
            hierarchy.iter().flat_map(|hierarchy| [("linkage", hierarchy), ("newick", hierarchy)])
        {
            outputs
                .get(format)
                .map(|output| {
                    write_hierarchy(
                        hierarchy,
                        (format == "newick").then_some(&exemplar_name),
                        output,
                    )
                })
                .transpose()?;
        }

        let netsims: Vec<_> = history.iter().map(|scores: &Scores| scores.netsim).collect();
        let figure = |name: &str| match name {
            "plot" => Some(Figure::convergence(&netsims, clustering.scores().netsim)),
            "scatter-plot" => Some(scatter(
                input.data.points()?,
                &input.features,
                clustering,
                groups.as_ref().unwrap_or(&labels),
            )),
            "sizes-plot" => Some(Figure::sizes(clustering)),
            _ => Some(Figure::dendrogram(
                hierarchy.as_ref()?,
                cut.as_deref().unwrap_or_default(),
                exemplar_name,
            )),
        };
        let mut figures = Vec::new();
        for name in ["scatter-plot", "sizes-plot", "dendrogram-plot", "plot"] {
            if let Some(figure) = (outputs.get(name).is_some() || self.extras.report.is_some())
                .then(|| figure(name))
                .flatten()
            {
                outputs.write_plot(name, || figure.clone())?;
                figures.push(figure);
            }
        }
        outputs.write_bytes("report", |_| {
            let file = self.input.path.file_name().unwrap_or_default().to_string_lossy();
            let (title, name) =
                (&format!("Clusters of {file}"), &|point| input.names.get(point).into_owned());
            Ok(Page {
                title,
                summary: &summary.rows(),
                notes: &summary.notes,
                figures: &figures,
                clustering,
                name,
            }
            .html()?
            .into_bytes())
        })?;
        summary.set("seconds", json!({"read": run.seconds[0], "solve": run.seconds[1], "write": started.elapsed().as_secs_f64()}));
        outputs.commit(summary)
    }
}

fn describe(Finished { input, options, outcome, seconds, .. }: &Finished, summary: &mut Summary) {
    let (clusters, scores) = (outcome.clustering.exemplars().len(), outcome.clustering.scores());
    let preference = Some(outcome.preferences[0])
        .filter(|first| outcome.preferences.iter().all(|preference| preference == first));
    summary
        .set_scores(clusters, scores)
        .set("iterations", outcome.iterations)
        .set("converged", outcome.converged);
    summary.set("preference", preference).set("repaired", outcome.repaired);
    input.recall.iter().for_each(|&recall| _ = summary.set("recall", recall));
    if let (Some(preference), Preference::Auto | Preference::Quantile(_)) =
        (preference, options.preference())
    {
        let is_sampled =
            input.data.graph().is_none() && input.names.len() > MOST_EXACT_QUANTILE_POINTS;
        let origin = match options.clusters {
            Some(_) if options.preference.is_none() => ", which favours this many clusters",
            _ if is_sampled => ", from a sample of all pairs",
            _ => "",
        };
        summary.notes.push(format!(
            "the preference is {}{origin}; a higher one gives more clusters (see -p)",
            number_text(preference)
        ));
    }
    if options.preset == Preset::Matlab && outcome.repaired > 0 {
        summary.notes.push(format!(
            "{} points had no exemplar among their neighbours, and were repaired",
            outcome.repaired
        ));
    }
    if let Some((bound, gap)) = outcome.upper_bound.zip(outcome.gap()) {
        summary.set("upper_bound", bound).set("gap", gap);
        summary.notes.push(format!(
            "no result exceeds a net similarity of {}: a gap of {:.4}%",
            number_text(bound),
            100.0 * gap
        ));
    }
    summary.headline = format!(
        "{} points, {clusters} clusters, netsim {}, {} iterations{}, {:.2} s",
        input.names.len(),
        number_text(scores.netsim),
        outcome.iterations,
        if outcome.converged || options.preset == Preset::Default {
            ""
        } else {
            " (not converged)"
        },
        seconds[0] + seconds[1]
    );
}

/// Each cluster's group.
fn cut(hierarchy: &Hierarchy, wanted: usize, summary: &mut Summary) -> Vec<u32> {
    let cut = hierarchy.cut(wanted);
    let groups = cut.iter().max().map_or(0, |&last| last as usize + 1);
    summary.set("groups", groups);
    if groups > wanted {
        summary.notes.push(format!("no edge links the graph's {groups} components, so each is a group, and there are more than {wanted}"));
    } else if groups < wanted {
        summary.notes.push(format!(
            "there are only {groups} clusters to make {wanted} groups from; raise the preference"
        ));
    }
    cut
}
