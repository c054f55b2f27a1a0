use std::collections::HashSet;
use std::path::PathBuf;

use sparse_ap::Preference;
use sparse_ap_driver::SweepPoint;
use sparse_ap_io::{Cells, Sheet, number_text};
use sparse_ap_job::{Request, Result};
use sparse_ap_report::{Figure, rounded};

use crate::input::{InputArgs, file};
use crate::outputs::{Product, TableArgs};
use crate::progress::Progress;
use crate::solver::{MethodArgs, RoleArgs, SizeArgs, WeightArgs};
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
    roles: RoleArgs,
    #[command(flatten)]
    sizes: SizeArgs,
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
        let request = Request {
            tried: self.preference.clone(),
            steps: Some(self.steps.into()),
            weights: file(&self.weights.weights),
            ..self.method.add_to(self.sizes.add_to(self.roles.add_to(self.input.request())))
        };
        let sweep = request.sweep()?;
        let inputs = self.input.paths(&request);
        let mut outputs =
            self.table.open(Product::Table, &inputs, &[(Product::Plot, &self.plot)])?;
        let input = self.input.read(&request, sweep.purpose())?;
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
        let sheet = Sheet { columns };
        if self.table.is_on_terminal() {
            let text = aligned(&sheet);
            outputs.main.write_with(|_, writer| Ok(writer.write_all(text.as_bytes())?))?;
        } else {
            outputs.write_table(&sheet)?;
        }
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

/// For people: in columns that line up, and rounded, unless preferences would then look the same.
fn aligned(sheet: &Sheet<'_>) -> String {
    let distinct = |texts: &[String]| HashSet::<&String>::from_iter(texts).len();
    let mut lines = Vec::new();
    for (heading, cells) in &sheet.columns {
        let mut texts = match cells {
            Cells::Reals(values) => {
                let [short, exact] = [rounded, number_text]
                    .map(|text| Vec::from_iter(values.iter().copied().map(text)));
                if *heading == "preference" && distinct(&short) < distinct(&exact) {
                    exact
                } else {
                    short
                }
            }
            Cells::Counts(counts) | Cells::Names(_, counts) => {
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
