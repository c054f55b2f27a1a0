use std::collections::HashSet;
use std::path::PathBuf;

use sparse_ap::Preference;
use sparse_ap_io::{Cells, Sheet, number_text};
use sparse_ap_job::{Argument, Field, Fields, Request, Result, sweep_fields};
use sparse_ap_report::{Figure, counted, rounded};

use crate::input::{InputArgs, file};
use crate::outputs::{Outputs, Product, TableArgs};
use crate::progress::Progress;
use crate::solver::{CHOOSING, SharedArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sparse-ap sweep edges.tsv --plot sweep.svg
  sparse-ap sweep table.csv --points -p -100,-30,-10,median
  sparse-ap sweep embeddings.npy --metric cosine --within 0.8,0.9,0.95")]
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
        help_heading = CHOOSING
    )]
    preference: Vec<Preference>,
    /// How many preferences to choose [default: 10]
    #[arg(long, value_name = "N", conflicts_with = "preference", help_heading = CHOOSING, value_parser = clap::value_parser!(u16).range(2..=1000))]
    steps: Option<u16>,
    #[command(flatten)]
    thresholds: ThresholdArgs,
    #[command(flatten)]
    shared: SharedArgs,
    #[command(flatten)]
    table: TableArgs,
    /// The results by preference or by threshold, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    plot: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Thresholds")]
struct ThresholdArgs {
    /// In place of preferences: the fewest exemplars at each of these least similarities, or greatest distances
    #[arg(long, value_name = "T,T,...", value_delimiter = ',', allow_hyphen_values = true)]
    within: Vec<f64>,
    /// No two exemplars are within T of each other
    #[arg(long, requires = "within")]
    distinct: bool,
    /// `id number` lines, one number per point in order, or bare ids: where the count allows a choice, higher ones lead
    #[arg(long, value_name = "FILE", requires = "within")]
    priority: Option<PathBuf>,
    /// The most points or weight that K exemplars have within each T
    #[arg(long, value_name = "K", requires = "within")]
    clusters: Option<usize>,
    /// Also prove the least number of exemplars, or with --clusters the most weight
    #[arg(long, requires = "within")]
    certify: bool,
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let ThresholdArgs { ref within, distinct, ref priority, clusters, certify } =
            self.thresholds;
        let request = Request {
            thresholds: (!within.is_empty()).then(|| Argument::Numbers(within.clone())),
            distinct,
            priority: file(priority),
            clusters,
            certify,
            tried: self.preference.clone(),
            steps: self.steps.map(usize::from),
            ..self.shared.add_to(self.input.request())
        };
        match request.thresholds {
            Some(_) => self.try_thresholds(&request, is_quiet),
            None => self.try_preferences(&request, is_quiet),
        }
    }

    fn open(&self, request: &Request) -> Result<Outputs> {
        self.table.open(Product::Table, &self.input.paths(request), &[(Product::Plot, &self.plot)])
    }

    /// Writes the job's table, in which true is 1.
    fn write(&self, outputs: &mut Outputs, table: Fields) -> Result<()> {
        let column = |(heading, field)| match field {
            Field::Counts(counts) => Some((heading, Cells::Counts(counts.into()))),
            Field::Flags(flags) => {
                Some((heading, Cells::Counts(flags.into_iter().map(u32::from).collect())))
            }
            Field::Reals(values) => Some((heading, Cells::Reals(values.into()))),
            _ => None,
        };
        let sheet = Sheet { columns: table.into_iter().filter_map(column).collect() };
        match self.table.is_on_terminal() {
            true => outputs.write_text(&aligned(&sheet)),
            false => outputs.write_table(&sheet),
        }
    }

    fn try_thresholds(&self, request: &Request, is_quiet: bool) -> Result<Summary> {
        let sweep = request.threshold_sweep()?;
        let mut outputs = self.open(request)?;
        let input = self.input.read(request, sweep.purpose())?;
        let swept = sweep.run(&input, &mut Progress::new(is_quiet))?;
        self.write(&mut outputs, swept.fields())?;
        outputs.write_plot(Product::Plot, || Ok(swept.figure()))?;
        let mut summary = Summary::of(&[&input.notes[..], &swept.notes].concat(), &input);
        summary.headline = counted(swept.rows.len(), "threshold");
        outputs.commit(summary)
    }

    fn try_preferences(&self, request: &Request, is_quiet: bool) -> Result<Summary> {
        let sweep = request.sweep()?;
        let mut outputs = self.open(request)?;
        let input = self.input.read(request, sweep.purpose())?;
        let results = sweep.run(&input, &mut Progress::new(is_quiet))?;
        let mut table = sweep_fields(&results);
        table.retain(|&(heading, _)| match heading {
            "expref" => false,
            "silhouette" | "best" => input.data.points().is_some(),
            _ => true,
        });
        self.write(&mut outputs, table)?;
        outputs.write_plot(Product::Plot, || Ok(Figure::sweep(&results)))?;
        let mut summary = Summary::of(&input.notes, &input);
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

/// For people: in columns that line up, and rounded, but for thresholds, and for preferences that would look the same.
fn aligned(sheet: &Sheet<'_>) -> String {
    let distinct = |texts: &[String]| HashSet::<&String>::from_iter(texts).len();
    let mut lines = Vec::new();
    for (heading, cells) in &sheet.columns {
        let mut texts = match cells {
            Cells::Reals(values) => {
                let [short, exact] = [rounded, number_text]
                    .map(|text| Vec::from_iter(values.iter().copied().map(text)));
                if *heading == "within"
                    || *heading == "preference" && distinct(&short) < distinct(&exact)
                {
                    exact
                } else {
                    short
                }
            }
            Cells::Counts(counts) | Cells::Names(_, counts) | Cells::Texts(_, counts) => {
                counts.iter().map(u32::to_string).collect()
            }
        };
        texts.insert(0, heading.to_string());
        let width = 2 + texts.iter().map(String::len).max().unwrap_or(0);
        lines.resize(texts.len(), String::new());
        lines.iter_mut().zip(texts).for_each(|(line, text)| *line += &format!("{text:>width$}"));
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_get_rounded_columns_with_preferences_that_still_differ() {
        let table = |preferences: [f64; 2]| {
            let columns = vec![
                ("preference", Cells::Reals(preferences.to_vec().into())),
                ("netsim", Cells::Reals(vec![-246685.5498985, 0.1 + 0.2].into())),
            ];
            aligned(&Sheet { columns })
        };
        assert_eq!(
            table([-35072.387, -0.123456]),
            "  preference   netsim\n      -35072  -246686\n     -0.1235      0.3\n"
        );
        assert!(table([0.99998, 0.99999]).contains("0.99998"));
    }
}
