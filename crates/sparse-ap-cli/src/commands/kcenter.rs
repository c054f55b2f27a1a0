use std::path::PathBuf;

use sparse_ap::Cancel;
use sparse_ap_io::{Cells, Sheet};
use sparse_ap_job::{Agreement, Argument, Purpose, Request, Result, View};
use sparse_ap_report::{counted, rounded};

use crate::input::InputArgs;
use crate::outputs::{ListArgs, Product, TableArgs};
use crate::sheets::{PerRow, text_column};
use crate::solver::RoleArgs;
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap kcenter table.csv --points --clusters 10 --plot centres.png
  sparse-ap kcenter roads.tsv --distances --radius 25")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Stop at K centres, the kept ones among them
    #[arg(long, value_name = "K", required_unless_present = "radius", help_heading = "Choosing the centres", value_parser = clap::value_parser!(u32).range(1..))]
    clusters: Option<u32>,
    /// Stop once every point is within this distance of a centre
    #[arg(long, value_name = "R", help_heading = "Choosing the centres")]
    radius: Option<f64>,
    /// The id of the first centre, or of the point that it is nearest to [default: the first point]
    #[arg(
        long,
        value_name = "ID",
        allow_hyphen_values = true,
        help_heading = "Choosing the centres"
    )]
    start: Option<String>,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    lists: ListArgs,
    /// For each point, the position of its centre from 1
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    idx: Option<PathBuf>,
    /// The centres in their order, with the covering radius after each
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    details: Option<PathBuf>,
    /// Each point joined to its centre, as .svg or .png
    #[arg(long, visible_alias = "scatter-plot", value_name = "FILE", help_heading = "Results")]
    plot: Option<PathBuf>,
}

impl Args {
    pub fn run(&self) -> Result<Summary> {
        let request = Request {
            clusters: self.clusters.map(|count| count as usize),
            radius: self.radius,
            start: self.start.clone().map(|id| Argument::Texts(vec![id])),
            ..self.roles.add_to(self.input.request())
        };
        let mut outputs = self.table.open(
            self.lists.main(),
            &self.input.paths(&request),
            &[
                (Product::Exemplars, &self.lists.exemplars),
                (Product::Idx, &self.idx),
                (Product::Centres, &self.details),
                (Product::Plot, &self.plot),
            ],
        )?;
        let input = self.input.read(&request, Purpose::Covering)?;
        let mut notes = input.notes.clone();
        let labels = input.labels(request.read_labels()?.as_ref(), &mut notes)?;
        let (cover, numbering) = request.kcenter(&input, &Cancel::default())?;
        notes.extend(numbering.note());
        outputs.write_clustering(
            &input.names,
            &cover.clustering,
            PerRow::new(&input, &numbering),
        )?;
        outputs.write_sheet(Product::Centres, || {
            let counts = Cells::Counts((1..=cover.centres.len() as u32).collect());
            let mut columns = vec![
                ("clusters", counts),
                ("center", Cells::Names(&input.names, (&cover.centres).into())),
                ("radius", Cells::Reals((&cover.radii).into())),
            ];
            columns.extend(text_column("text", input.texts.as_deref(), cover.centres.clone()));
            Ok(Sheet { columns })
        })?;
        let view = View {
            labels: labels.as_ref(),
            cluster_numbers: numbering.clusters.listed(),
            ..View::new(&input, &cover.clustering)
        };
        outputs.write_plot(Product::Plot, || view.scatter(&Cancel::default()))?;
        let (clusters, radius) = (cover.centres.len(), cover.radii[cover.radii.len() - 1]);
        let mut summary = Summary::of(&notes, &input);
        summary
            .set_scores(clusters, cover.clustering.scores())
            .set_changes(numbering.changes)
            .set("radius", radius)
            .set("least_radius", cover.least_radius);
        let sites = (input.sites > 0).then(|| format!(", {}", counted(input.sites, "site")));
        summary.headline = format!(
            "{}{}, {}, radius {}",
            counted(input.names.len() - input.sites, "point"),
            sites.unwrap_or_default(),
            counted(clusters, "centre"),
            rounded(radius)
        );
        let rate = |labels| Agreement::new(labels, &cover.clustering.member_labels());
        summary.set_agreement(labels.as_ref().map(rate).transpose()?.flatten());
        outputs.commit(summary)
    }
}
