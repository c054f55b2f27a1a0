use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use sparse_ap::quantile::quantile;
use sparse_ap_driver::{Preference, Similarities};

use crate::input::InputArgs;
use crate::outputs::Outputs;
use crate::summary::Summary;
use crate::watch::Watch;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sparse-ap info edges.tsv")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The same as JSON
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    summary: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, is_quiet: bool) -> Result<Summary> {
        let mut outputs =
            Outputs::open("-".as_ref(), false, &self.input.paths(), [("summary", &self.summary)])?;
        let input = self.input.read(&self.input.graph_options())?;
        let (data, (points, edges)) = (&input.data, input.data.size());
        let mut summary = Summary::new(input.notes, data.size());
        data.points()
            .iter()
            .for_each(|points| _ = summary.set("features", points.space().dimensions));
        if let Some(graph) = data.graph() {
            describe_degrees(graph, &mut summary);
            summary.set("components", graph.components());
        }
        let values = data.similarity_values();
        let at = |q| quantile(&&values[..], q);
        summary.set("similarities", json!({"min": at(0.0), "q0.1": at(0.1), "q0.25": at(0.25), "median": at(0.5), "q0.75": at(0.75), "q0.9": at(0.9), "max": at(1.0)}));
        let mut watch = Watch::new(is_quiet);
        let reach = data.reach(&mut watch);
        let (range, (found, proven)) = watch.finish(reach)?;
        summary
            .set("auto_preference", data.preferences(&Preference::Auto)?[0])
            .set("preference_range", serde_json::to_value(range)?);
        summary.set("fewest_clusters", json!({"found": found, "lower_bound": proven}));
        let features = data.points().map_or(0, |points| size_of_val(points.values()));
        let (default, matlab) = if data.graph().is_some() {
            (44 * edges, 52 * edges)
        } else {
            (200_000_000.min(44 * edges) + 700 * points, 44 * edges)
        };
        let megabytes = |bytes: usize| (features + bytes + 150 * points).div_ceil(1_000_000) + 10;
        summary.set(
            "memory_in_mb",
            json!({"default": megabytes(default), "matlab": megabytes(matlab)}),
        );
        let lines =
            summary.notes.iter().cloned().chain(
                summary.rows().into_iter().map(|(label, value)| format!("{label:17} {value}")),
            );
        outputs.main.write_with(|_, writer| {
            lines.into_iter().try_for_each(|line| Ok(writeln!(writer, "{line}")?))
        })?;
        outputs.commit(summary).map(|_| Summary::default())
    }
}

fn describe_degrees(graph: &Similarities, summary: &mut Summary) {
    let outgoing: Vec<_> = (0..graph.points()).map(|i| graph.row(i).0.len()).collect();
    let mut incoming = vec![0; graph.points()];
    graph.triples().for_each(|(_, k, _)| incoming[k as usize] += 1);
    summary.set(
        "isolated_points",
        outgoing.iter().zip(&incoming).filter(|&degrees| degrees == (&0, &0)).count(),
    );
    let spread = |mut degrees: Vec<usize>| -> Value {
        degrees.sort_unstable();
        json!({"min": degrees[0], "median": degrees[degrees.len() / 2], "max": degrees[degrees.len() - 1]})
    };
    summary.set("out_degree", spread(outgoing)).set("in_degree", spread(incoming));
}
