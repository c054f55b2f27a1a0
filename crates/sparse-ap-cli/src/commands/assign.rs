use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sparse_ap_io::{Cells, Model, Names, Sheet, read_exemplars, read_offers};
use sparse_ap_points::{Points, Space, assign};

use crate::input::InputArgs;
use crate::outputs::TableArgs;
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap cluster old.csv --points --standardize --model model.json
  sparse-ap assign new.csv --model model.json

  sparse-ap cluster edges.tsv -o clusters.tsv
  sparse-ap assign new-edges.tsv --result clusters.tsv")]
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
    #[command(flatten)]
    table: TableArgs,
}

/// New points, the exemplars, and for each new point its cluster and similarity.
type Assigned = (Names, Names, Vec<(u32, f64)>);

impl Args {
    pub fn run(&self) -> Result<Summary> {
        let earlier =
            self.model.as_deref().or(self.result.as_deref()).context("give --model or --result")?;
        let mut outputs = self.table.open(&[self.input.paths(), vec![earlier]].concat(), &[])?;
        let (names, exemplars, choices) = if self.model.is_some() {
            self.by_features(earlier)?
        } else {
            self.by_similarities(earlier)?
        };
        let (clusters, similarities): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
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
            .set("dpsim", similarities.iter().sum::<f64>());
        summary.headline =
            format!("{} points were given to {} exemplars", names.len(), exemplars.len());
        outputs.commit(summary)
    }

    fn by_features(&self, path: &Path) -> Result<Assigned> {
        let model = Model::<Space>::read(path)?;
        let table = self.input.read_features(&model.features)?;
        let points =
            Points::in_space(table.values.values, table.values.columns, model.space.clone())
                .with_context(|| self.input.name())?;
        let (names, rows): (_, Vec<_>) =
            model.exemplars.into_iter().map(|exemplar| (exemplar.name, exemplar.point)).unzip();
        anyhow::ensure!(
            rows.iter().all(|row| row.len() == model.space.dimensions),
            "{}: the model is corrupt",
            path.display()
        );
        let exemplars = Points::prepared(rows.concat(), model.space)
            .with_context(|| path.display().to_string())?;
        Ok((table.names, Names::from_texts(names), assign(&points, &exemplars)?))
    }

    fn by_similarities(&self, path: &Path) -> Result<Assigned> {
        let exemplars = read_exemplars(path)?;
        let (names, choices) =
            read_offers(&self.input.path, &self.input.graph_options(), &exemplars)?;
        Ok((names, exemplars, choices))
    }
}
