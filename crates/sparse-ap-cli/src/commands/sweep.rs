use std::path::PathBuf;

use sparse_ap::Preference;
use sparse_ap_driver::SweepPoint;
use sparse_ap_io::{Cells, Sheet};
use sparse_ap_job::{Result, Sweep};
use sparse_ap_report::{Figure, rounded};

use crate::input::InputArgs;
use crate::outputs::{Product, TableArgs};
use crate::progress::Progress;
use crate::solver::{MethodArgs, WeightArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap sweep edges.tsv --plot sweep.svg
  sparse-ap sweep table.csv --points -p -100,-30,-10,median")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The preferences to try: numbers, auto, median, min or quantiles [default: from few clusters to many]
    #[arg(
        short,
        long,
        visible_alias = "preferences",
        value_name = "P,P,...",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "Choosing the clusters"
    )]
    preference: Vec<Preference>,
    /// How many preferences to choose
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "preference", help_heading = "Choosing the clusters", value_parser = clap::value_parser!(u16).range(2..=1000))]
    steps: u16,
    #[command(flatten)]
    weights: WeightArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    table: TableArgs,
    /// The results by preference, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    plot: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let sweep = Sweep {
            options: self.method.options(),
            preferences: self.preference.clone(),
            steps: self.steps.into(),
            weights: self.weights.read(&self.input)?,
        };
        sweep.check()?;
        let inputs: Vec<_> = self.input.paths().into_iter().chain(self.weights.path()).collect();
        let mut outputs =
            self.table.open(Product::Table, &inputs, &[(Product::Plot, &self.plot)])?;
        let input = self.input.read(sweep.purpose())?;
        let results = sweep.run(&input, &mut Progress::new(is_quiet))?;

        let reals =
            |value: fn(&SweepPoint) -> f64| Cells::Reals(results.iter().map(value).collect());
        let counts =
            |value: fn(&SweepPoint) -> u32| Cells::Counts(results.iter().map(value).collect());
        let mut columns = vec![
            ("preference", reals(|at| at.preference)),
            ("clusters", counts(|at| at.clusters as u32)),
            ("netsim", reals(|at| at.scores.netsim)),
            ("dpsim", reals(|at| at.scores.dpsim)),
            ("stable", counts(|at| at.is_stable.into())),
        ];
        if input.data.points().is_some() {
            columns.extend([
                ("silhouette", reals(|at| at.silhouette.unwrap_or(f64::NAN))),
                ("best", counts(|at| at.is_best.into())),
            ]);
        }
        outputs.write_table(&Sheet { columns })?;
        outputs.write_plot(Product::Plot, || Ok(Figure::sweep(&results)))?;
        let mut summary = Summary::new(&input.notes, input.data.size());
        summary.headline = format!("{} preferences", results.len());
        if let Some(best) = results.iter().find(|at| at.is_best) {
            summary
                .set("preference", best.preference)
                .set_scores(best.clusters, best.scores)
                .set("silhouette", best.silhouette);
            summary.headline += &format!(
                "; the best silhouette is at {}, with {} clusters",
                rounded(best.preference),
                best.clusters
            );
        }
        outputs.commit(summary)
    }
}
