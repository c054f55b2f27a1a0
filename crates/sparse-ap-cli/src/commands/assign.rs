use std::path::PathBuf;

use sparse_ap::{Cancel, NO_EXEMPLAR};
use sparse_ap_io::{Cells, Sheet};
use sparse_ap_job::{Assigned, Error, Result};

use sparse_ap_report::{counted, grouped};

use crate::input::InputArgs;
use crate::outputs::{Product, TableArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap cluster old.csv --points --standardize --model model.json
  sparse-ap assign new.csv --model model.json

  sparse-ap cluster edges.tsv -o clusters.tsv
  sparse-ap assign new-edges.tsv --result clusters.tsv --within 50")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// INPUT holds features, and FILE is what `cluster --points --model` wrote
    #[arg(long, value_name = "FILE", required_unless_present = "result", conflicts_with_all = ["result", "standardize", "metric", "neighbors"], help_heading = "The earlier result")]
    model: Option<PathBuf>,
    /// INPUT holds `new old similarity` lines, and FILE is the table that `cluster` wrote
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "points",
        help_heading = "The earlier result"
    )]
    result: Option<PathBuf>,
    /// Leave a point unassigned unless it has a similarity of at least T to an exemplar, or a distance of at most T
    #[arg(
        long,
        value_name = "T",
        allow_negative_numbers = true,
        help_heading = "The earlier result"
    )]
    within: Option<f64>,
    #[command(flatten)]
    table: TableArgs,
}

impl Args {
    pub fn run(&self) -> Result<Summary> {
        self.input.refuse_paths()?;
        let earlier = self
            .model
            .as_deref()
            .or(self.result.as_deref())
            .ok_or_else(|| Error::usage("give --model or --result"))?;
        let mut outputs =
            self.table.open(Product::Table, &[self.input.paths(), vec![earlier]].concat(), &[])?;
        let Assigned { names, exemplars, choices } = if self.model.is_some() {
            sparse_ap_job::assign_features(
                &self.input.path,
                &self.input.feature_options()?,
                earlier,
                self.within,
                &Cancel::default(),
            )?
        } else {
            sparse_ap_job::assign_offers(
                &self.input.path,
                &self.input.graph_options()?,
                earlier,
                self.within,
            )?
        };
        let (clusters, similarities): (Vec<_>, Vec<_>) =
            choices.iter().map(|choice| choice.unwrap_or((NO_EXEMPLAR, f64::NAN))).unzip();
        let assigned = choices.iter().flatten().count();
        let columns = vec![
            ("point", Cells::Names(&names, (0..names.len() as u32).collect())),
            ("exemplar", Cells::Names(&exemplars, (&clusters).into())),
            ("cluster", Cells::Counts((&clusters).into())),
            ("similarity", Cells::Reals((&similarities).into())),
        ];
        outputs.write_table(&Sheet { columns })?;
        let mut summary = Summary::default();
        summary
            .set("points", names.len())
            .set("clusters", exemplars.len())
            .set("dpsim", choices.iter().flatten().fold(0.0, |sum, choice| sum + choice.1));
        summary.headline = format!(
            "{} given to {}",
            counted(assigned, "point"),
            counted(exemplars.len(), "exemplar")
        );
        if self.within.is_some() {
            summary.set("unassigned", names.len() - assigned);
            summary.headline += &format!(", and {} unassigned", grouped(names.len() - assigned));
        }
        outputs.commit(summary)
    }
}
