use std::path::PathBuf;

use sparse_ap::{Cancel, NO_EXEMPLAR};
use sparse_ap_io::{Cells, Sheet, group_headings};
use sparse_ap_job::{
    Assigned, Content, Earlier, Error, OldPoints, Prediction, Request, Result, Setting, Stored,
};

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
        let request = Request { points: None, within: self.within, ..self.input.request() };
        self.input.refuse_paths()?;
        self.input.refuse_sites()?;
        let earlier = self
            .model
            .as_deref()
            .or(self.result.as_deref())
            .ok_or_else(|| Error::usage("give --model or --result"))?;
        let mut outputs = self.table.open(
            Product::Table,
            &[self.input.paths(&request), vec![earlier]].concat(),
            &[],
        )?;
        let Stored { earlier, clusters, levels, mut notes } = if self.model.is_some() {
            Stored::read_model(earlier)?
        } else {
            Stored::read_result(earlier)?
        };
        let (Earlier::Features { names, .. } | Earlier::Graph(OldPoints { names, .. })) = &earlier;
        let (exemplars, content) = (names.clone(), Content::File(self.input.path.clone()));
        let found =
            Prediction::new(content, None, &request, earlier)?.run(&request, &Cancel::default())?;
        let (clusters, groups) = (found.inherited(&clusters), found.groups(&levels, &mut notes));
        let Assigned { names, choices, similarities } = found;
        if self.within.is_none()
            && let Some(point) = choices.iter().position(|&choice| choice == NO_EXEMPLAR)
        {
            let id = names.get(point as u32);
            let error = Error::input(format!("point {id:?} has no similarity to any exemplar"));
            let error = error.in_file(&self.input.path);
            return Err(error.advise("to leave such points unassigned", Setting::Within));
        }
        let known = || similarities.iter().filter(|similarity| !similarity.is_nan());
        let assigned = known().count();
        let mut columns = vec![
            ("point", Cells::Names(&names, (0..names.len() as u32).collect())),
            ("exemplar", Cells::Names(&exemplars, (&choices).into())),
            ("cluster", Cells::Counts(clusters.into())),
            ("similarity", Cells::Reals((&similarities).into())),
        ];
        columns.extend(
            group_headings().zip(groups.into_iter().map(|level| Cells::Counts(level.into()))),
        );
        outputs.write_table(&Sheet { columns })?;
        let mut summary = Summary::noting(&notes);
        summary
            .set("points", names.len())
            .set("clusters", exemplars.len())
            .set("dpsim", known().fold(0.0, |sum, similarity| sum + similarity));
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
