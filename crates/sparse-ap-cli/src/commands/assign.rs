use std::path::{Path, PathBuf};

use sparse_ap::Cancel;
use sparse_ap_io::{Cells, Sheet, group_headings};
use sparse_ap_job::{
    Against, Assigned, Content, Earlier, Error, Matches, OldPoints, Prediction, Request, Result,
    Setting, Stored,
};
use sparse_ap_report::{counted, grouped};

use crate::input::InputArgs;
use crate::outputs::{Product, TableArgs};
use crate::sheets::text_column;
use crate::summary::Summary;

const EARLIER: &str = "The earlier result";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap cluster old.csv --points --standardize --model old.model
  sparse-ap assign new.csv --model old.model

  sparse-ap cluster edges.tsv -o clusters.tsv
  sparse-ap assign new-edges.tsv --result clusters.tsv --within 50

  sparse-ap assign train.npy --against test.npy --metric cosine --within 0.95 --unassigned clean.txt")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// INPUT holds features, and FILE is what `cluster --points --model` wrote
    #[arg(long, value_name = "FILE", required_unless_present_any = ["result", "against"], conflicts_with_all = ["result", "standardize", "metric", "neighbors"], help_heading = EARLIER)]
    model: Option<PathBuf>,
    /// INPUT holds `new old similarity` lines, and FILE is the table that `cluster` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "points", help_heading = EARLIER)]
    result: Option<PathBuf>,
    /// INPUT and TABLE hold features, and every row of TABLE counts as an exemplar
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["model", "result", "neighbors"], help_heading = EARLIER)]
    against: Option<PathBuf>,
    /// Leave a point unassigned unless it has a similarity of at least T to an exemplar, or a distance of at most T
    #[arg(long, value_name = "T", allow_negative_numbers = true, help_heading = EARLIER)]
    within: Option<f64>,
    #[command(flatten)]
    table: TableArgs,
    /// A table of the points that stay unassigned
    #[arg(long, value_name = "FILE", requires = "within", help_heading = "Results")]
    unassigned: Option<PathBuf>,
}

/// The matches, and the new points' clusters and then their groups at each level.
type Found = (Matches, Vec<u32>, Vec<Vec<u32>>);

impl Args {
    pub fn run(&self) -> Result<Summary> {
        let request = Request { points: None, within: self.within, ..self.input.request() };
        self.input.refuse_paths_and_sites()?;
        let earlier = [&self.model, &self.result, &self.against].into_iter().flatten().next();
        let earlier = earlier.ok_or_else(|| Error::usage("give --model, --result or --against"))?;
        let mut outputs = self.table.open(
            Product::Table,
            &[self.input.paths(&request), vec![earlier]].concat(),
            &[(Product::Unassigned, &self.unassigned)],
        )?;
        let (Matches { assigned, rows: exemplars, texts: exemplar_texts, notes }, clusters, groups) =
            self.find(earlier, &request)?;
        let (unassigned, Assigned { names, choices, similarities, texts, .. }) =
            (assigned.unassigned(), assigned);
        if let (None, Some(&point)) = (self.within, unassigned.first()) {
            let id = names.get(point);
            let error = Error::input(format!("point {id:?} has no similarity to any exemplar"));
            let error = error.in_file(&self.input.path);
            return Err(error.advise("to leave such points unassigned", Setting::Within));
        }
        let mut columns = vec![
            ("point", Cells::Names(&names, (0..names.len() as u32).collect())),
            ("exemplar", Cells::Names(&exemplars, (&choices).into())),
            ("cluster", Cells::Counts(clusters.into())),
            ("similarity", Cells::Reals((&similarities).into())),
        ];
        columns.extend(
            group_headings().zip(groups.into_iter().map(|level| Cells::Counts(level.into()))),
        );
        columns.extend(text_column("text", texts.as_deref(), 0..names.len() as u32));
        columns.extend(text_column("exemplar_text", exemplar_texts.as_deref(), choices.clone()));
        outputs.write_table(&Sheet { columns })?;
        let mut columns = vec![("point", Cells::Names(&names, (&unassigned).into()))];
        columns.extend(text_column("text", texts.as_deref(), unassigned.clone()));
        outputs.write_sheet(Product::Unassigned, || Ok(Sheet { columns }))?;
        let known = similarities.iter().filter(|similarity| !similarity.is_nan());
        let mut summary = Summary::noting(&notes);
        summary
            .set("points", names.len())
            .set("clusters", exemplars.len())
            .set("dpsim", known.fold(0.0, |sum, similarity| sum + similarity));
        summary.headline = format!(
            "{} given to {}",
            counted(names.len() - unassigned.len(), "point"),
            counted(exemplars.len(), "exemplar")
        );
        if self.within.is_some() {
            summary.set("unassigned", unassigned.len());
            summary.headline += &format!(", and {} unassigned", grouped(unassigned.len()));
        }
        outputs.commit(summary)
    }

    fn find(&self, earlier: &Path, request: &Request) -> Result<Found> {
        let (new, cancel) = (Content::File(self.input.path.clone()), Cancel::default());
        if self.against.is_some() {
            let against =
                Against::new((new, None), (Content::File(earlier.into()), None), request)?;
            let matches = against.run(request, &cancel)?;
            let clusters = matches.assigned.choices.clone();
            return Ok((matches, clusters, Vec::new()));
        }
        let read = if self.model.is_some() { Stored::read_model } else { Stored::read_result };
        let Stored { earlier, clusters, levels, mut notes } = read(earlier)?;
        let (Earlier::Features { names, .. } | Earlier::Graph(OldPoints { names, .. })) = &earlier;
        let rows = names.clone();
        let assigned = Prediction::new(new, None, request, earlier)?.run(request, &cancel)?;
        let (clusters, groups) =
            (assigned.inherited(&clusters), assigned.groups(&levels, &mut notes));
        Ok((Matches { assigned, rows, texts: None, notes }, clusters, groups))
    }
}
