use std::path::PathBuf;

use serde_json::json;
use sparse_ap_job::{Purpose, Result, Survey};
use sparse_ap_report::rounded;

use crate::input::InputArgs;
use crate::outputs::Outputs;
use crate::progress::Progress;
use crate::solver::CHOOSING;
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sparse-ap info edges.tsv")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Count the fewest clusters within this threshold, as `cluster --within` does
    #[arg(
        long,
        value_name = "T",
        allow_hyphen_values = true,
        help_heading = CHOOSING
    )]
    within: Option<f64>,
    /// Try every pair of exemplars for the lowest preference of a full matrix, however large it is
    #[arg(long, conflicts_with = "within", help_heading = CHOOSING)]
    exact_range: bool,
    /// Give only the range of preferences, which is much quicker on a sparse graph
    #[arg(long, conflicts_with = "within", help_heading = CHOOSING)]
    only_range: bool,
    /// The same as JSON
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    summary: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let request = sparse_ap_job::Request { within: self.within, ..self.input.request() };
        let mut outputs = Outputs::of_text(&self.input.paths(&request), &self.summary)?;
        let purpose = self.within.map_or(Purpose::default(), |_| Purpose::Representing);
        let input = self.input.read(&request, purpose)?;
        let mut summary = Summary::of(&input.notes, &input);
        if let Some(points) = input.data.points() {
            summary.set("features", points.space().dimensions);
        }
        let progress = &mut Progress::new(is_quiet);
        if self.only_range {
            let range = input.preference_range(self.exact_range, progress)?;
            summary.set("preference_range", json!(range));
        } else {
            let mut survey = Survey::new(&input, self.within, progress)?;
            if self.exact_range && survey.preference_range.is_some_and(|r| r.lowest_exact.is_none())
            {
                survey.preference_range = input.preference_range(true, progress)?;
            }
            describe(survey, &mut summary);
        }
        let mut lines = summary.notes();
        let rows = summary.rows(rounded);
        lines.extend(rows.iter().map(|(label, value)| format!("{label:17} {value}")));
        outputs.write_text(&(lines.join("\n") + "\n"))?;
        outputs.commit(summary).map(|_| Summary::default())
    }
}

fn describe(survey: Survey, summary: &mut Summary) {
    if let Some(structure) = survey.structure {
        let spread =
            |[min, median, max]: [usize; 3]| json!({"min": min, "median": median, "max": max});
        summary
            .set("isolated_points", structure.isolated_points)
            .set("out_degree", spread(structure.out_degrees))
            .set("in_degree", spread(structure.in_degrees))
            .set("components", structure.components);
    }
    let label = |q: f64| match q {
        0.0 => "min".into(),
        0.5 => "median".into(),
        1.0 => "max".into(),
        _ => format!("q{q}"),
    };
    let quantiles: serde_json::Map<_, _> =
        survey.quantiles.iter().map(|&(q, value)| (label(q), json!(value))).collect();
    let (found, proven) = survey.fewest_clusters;
    let [default, matlab] = [survey.bytes.0, survey.bytes.1].map(|bytes| bytes.div_ceil(1_000_000));
    summary
        .set("similarities", quantiles)
        .set("auto_preference", survey.auto_preference)
        .set("preference_range", json!(survey.preference_range))
        .set("fewest_clusters", json!({"found": found, "lower_bound": proven}))
        .set("memory_in_mb", json!({"default": default, "matlab": matlab}));
}
