use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::json;
use sparse_ap::share::Ranks;
use sparse_ap_job::{Checkpoints, Error, Input, Job, Levels, Request, Result, Run};

use crate::input::{InputArgs, file};
use crate::outputs::{ListArgs, Outputs, Product, TableArgs};
use crate::progress::Progress;
use crate::results::{describe, write_figures, write_tables};
use crate::sheets::{PerRow, write_clustering};
use crate::signals;
use crate::solver::{CHOOSING, SolverArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap cluster edges.tsv -o clusters.tsv
  sparse-ap cluster s.txt -p -30 --preset matlab --nonoise --idx idx.txt
  sparse-ap cluster hits.tsv --undirected --within 50 --distinct --exemplars kept.tsv
  sparse-ap cluster table.csv --points --standardize --clusters 5 --report report.html")]
pub struct Args {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    solver: SolverArgs,
    /// The fewest exemplars such that every point has a similarity of at least T to its own, or a distance of at most T
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = CHOOSING)]
    within: Option<f64>,
    /// No two exemplars are within T of each other
    #[arg(long, requires = "within", help_heading = CHOOSING)]
    distinct: bool,
    /// `id number` lines, one number per point in order, or bare ids: where the count allows a choice, higher ones lead. In --groups they stand for their groups
    #[arg(long, value_name = "FILE", help_heading = CHOOSING)]
    priority: Option<PathBuf>,
    /// Also find K groups of any shape, or with auto as many as the data suggests. A list gives nested levels
    #[arg(long, value_name = "K|auto,...", help_heading = CHOOSING)]
    merge_to: Option<Levels>,
    /// With --merge-to auto: above 1 gives finer groups, and below 1 coarser ones
    #[arg(
        long,
        value_name = "R",
        allow_negative_numbers = true,
        help_heading = CHOOSING
    )]
    resolution: Option<f64>,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    lists: ListArgs,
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
    #[arg(long)]
    silhouette: bool,
    /// What `assign` needs to place new points: compact and binary, or JSON if FILE ends in .json
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A row for each group, with its central point and its size
    #[arg(long, value_name = "FILE", requires = "merge_to")]
    groups: Option<PathBuf>,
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
    #[arg(long, value_name = "FILE")]
    scatter_plot: Option<PathBuf>,
    /// A histogram of the clusters' sizes
    #[arg(long, value_name = "FILE")]
    sizes_plot: Option<PathBuf>,
    /// The main branches of the merges
    #[arg(long, value_name = "FILE")]
    dendrogram_plot: Option<PathBuf>,
    /// The similarities, ordered by group and cluster
    #[arg(long, value_name = "FILE")]
    heatmap: Option<PathBuf>,
    /// One offline HTML page: a summary, a map, all clusters with their members, and the plots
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

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let ranks = &Ranks::default();
        self.catch_signals(ranks)?;
        let request = self.request();
        let outputs = self.open_outputs(&self.input.paths(&request))?;
        let started = Instant::now();
        let job = self.job()?;
        let input = self.input.read(&request, job.purpose())?;
        let (run, seconds) = Self::solve(ranks, &job, input, started, is_quiet)?;
        let summary = Summary::of(&run.notes, &run.input);
        self.write(&job, &run, (seconds, Instant::now()), summary, outputs)
    }

    /// Without a checkpoint there is nothing to save, and a signal ends the process as it does any other.
    pub fn catch_signals(&self, ranks: &Ranks) -> Result<()> {
        if self.resuming.checkpoint.is_some() {
            signals::catch(ranks.is_first()).map_err(Error::input)?;
        }
        Ok(())
    }

    /// What the flags ask for.
    pub fn request(&self) -> Request {
        let Extras { details, details_idx, plot, report, linkage, newick, dendrogram_plot, .. } =
            &self.extras;
        Request {
            within: self.within,
            distinct: self.distinct,
            priority: file(&self.priority),
            merge_to: self.merge_to.clone(),
            resolution: self.resolution,
            group_centers: self.extras.groups.is_some(),
            hierarchy: [linkage, newick, dendrogram_plot].iter().any(|path| path.is_some())
                || self.merge_to.is_some() && report.is_some(),
            silhouette: self.extras.silhouette,
            details: details.is_some() || plot.is_some(),
            assignments: details_idx.is_some(),
            ..self.solver.add_to(self.input.request())
        }
    }

    /// The checked request, with its files of values read.
    pub fn job(&self) -> Result<Job> {
        if self.extras.model.is_some() && !self.input.has_points() {
            return Err(Error::usage("--model needs --points"));
        }
        if self.priority.is_some() && self.within.is_none() && self.extras.groups.is_none() {
            return Err(Error::usage(
                "--priority needs --within, or --merge-to and --groups, whose central points it chooses",
            ));
        }
        let checkpoints = |path: &PathBuf| Checkpoints {
            path: path.clone(),
            interval: Duration::from_secs(self.resuming.checkpoint_every),
            resumes: self.resuming.resume,
            is_behind: signals::IS_BUSY.clone(),
        };
        let checkpoints = self.resuming.checkpoint.as_ref().map(checkpoints);
        Ok(Job { checkpoints, ..self.request().job_for_part(self.input.part)? })
    }

    /// The run, and the seconds that reading since `started` and solving took.
    pub fn solve(
        ranks: &Ranks,
        job: &Job,
        input: Input,
        started: Instant,
        is_quiet: bool,
    ) -> Result<(Run, [f64; 2])> {
        let read = started.elapsed().as_secs_f64();
        let run = job.run_on(ranks, input.into(), &mut Progress::new(is_quiet))?;
        Ok((run, [read, started.elapsed().as_secs_f64() - read]))
    }

    /// A given option that needs the whole input in one process.
    pub fn one_process_option(&self) -> Option<&'static str> {
        let sizes = &self.solver.shared.sizes;
        let options = [
            ("--bipartite", self.input.bipartite),
            ("--sites", self.input.sites.is_some()),
            ("--min-size", sizes.min_size.is_some()),
            ("--max-size", sizes.max_size.is_some()),
            ("--capacities", sizes.capacities.is_some()),
            ("--points", self.input.has_points()),
            ("--neighbors", self.input.neighbors.is_some()),
            (
                "--neighbor-distances or --neighbor-similarities",
                self.input.neighbour_values().is_some(),
            ),
            ("--paths", self.input.follows_paths),
            ("--scatter-plot", self.extras.scatter_plot.is_some()),
            ("--heatmap", self.extras.heatmap.is_some()),
            ("--labels", self.input.labels.is_some()),
            ("--groups", self.extras.groups.is_some()),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub fn open_outputs(&self, inputs: &[&Path]) -> Result<Outputs> {
        let extras = &self.extras;
        let others = [
            (Product::Exemplars, &self.lists.exemplars),
            (Product::Idx, &extras.idx),
            (Product::Details, &extras.details),
            (Product::DetailsIdx, &extras.details_idx),
            (Product::Model, &extras.model),
            (Product::Groups, &extras.groups),
            (Product::Linkage, &extras.linkage),
            (Product::Newick, &extras.newick),
            (Product::Plot, &extras.plot),
            (Product::ScatterPlot, &extras.scatter_plot),
            (Product::SizesPlot, &extras.sizes_plot),
            (Product::DendrogramPlot, &extras.dendrogram_plot),
            (Product::Heatmap, &extras.heatmap),
            (Product::Report, &extras.report),
            (Product::Checkpoint, &self.resuming.checkpoint),
        ];
        let mut outputs = self.table.open(self.lists.main(), inputs, &others)?;
        outputs.release(Product::Checkpoint);
        Ok(outputs)
    }

    /// As `write`, where each process has a part of the run, and the first has the `outputs`.
    pub fn write_on(
        &self,
        ranks: &Ranks,
        job: &Job,
        run: Run,
        seconds: [f64; 2],
        summary: Summary,
        mut outputs: Option<Outputs>,
    ) -> Result<Option<Summary>> {
        let started = Instant::now();
        let run = if ranks.any(outputs.as_ref().is_some_and(Outputs::need_all_points)) {
            run.on_first(ranks)?
        } else {
            let (names, clustering) = (&run.input.names, &run.outcome.clustering);
            let main = (self.lists.main(), self.table.escape());
            write_clustering(ranks, names, clustering, PerRow::of(&run), main, outputs.as_mut())?;
            Some(run)
        };
        let write = |(run, outputs)| self.write(job, &run, (seconds, started), summary, outputs);
        run.zip(outputs).map(write).transpose()
    }

    /// Writes and commits all outputs. The summary gets the seconds of reading, of solving, and since writing `started`.
    fn write(
        &self,
        job: &Job,
        run: &Run,
        ([read, solve], started): ([f64; 2], Instant),
        mut summary: Summary,
        mut outputs: Outputs,
    ) -> Result<Summary> {
        describe(job, run, read + solve, &mut summary)?;
        write_tables(run, &mut outputs)?;
        write_figures(run, &self.input.path, &summary, &mut outputs)?;
        summary.set(
            "seconds",
            json!({"read": read, "solve": solve, "write": started.elapsed().as_secs_f64()}),
        );
        outputs.commit(summary)
    }
}
