use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;
use sparse_ap::Cancel;
use sparse_ap_io::{Cells, Escape, NamedGraph, Sheet};
use sparse_ap_job::Input;
use sparse_ap_job::{Dataset, Purpose, Result};
use sparse_ap_report::counted;

use crate::input::InputArgs;
use crate::outputs::{Outputs, Product};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sparse-ap convert edges.tsv.gz graph.sap")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// .sap, .tsv, .csv, .txt, .parquet, .mtx, .npz, .npy or .mat; add .gz or .zst to compress
    #[arg(help_heading = "Arguments")]
    output: PathBuf,
    /// The points' ids in order, for formats that hold only positions
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    names: Option<PathBuf>,
    /// Put no apostrophe before names that a spreadsheet would run as formulas
    #[arg(long, help_heading = "Results")]
    raw_names: bool,
}

impl Args {
    pub fn run(&self) -> Result<Summary> {
        let request = self.input.request();
        self.input.refuse_paths_and_sites()?;
        let outputs = Outputs::open(
            (Product::Graph, &self.output),
            if self.raw_names { Escape::Nothing } else { Escape::Formulas },
            &self.input.paths(&request),
            [(Product::Names, &self.names)],
        )?;
        let started = Instant::now();
        let input = self.input.read(&request, Purpose::Converting)?;
        write_input(input, started, outputs)
    }
}

/// Writes the input's graph, whose reading began at `started`.
pub fn write_input(input: Input, started: Instant, mut outputs: Outputs) -> Result<Summary> {
    let read = started.elapsed().as_secs_f64();
    let (mut summary, (points, edges)) =
        (Summary::new(&input.notes, input.data.size()), input.data.size());
    let similarities = match input.data {
        Dataset::Paths(paths, _) => paths.matrix()?,
        Dataset::Graph(graph) | Dataset::Neighbours(_, graph) => graph,
        Dataset::AllPairs(points) => points.full_matrix("writing all pairs", &Cancel::default())?,
    };
    let graph = NamedGraph {
        similarities: &similarities,
        names: &input.names,
        preferences: input.preferences.as_deref(),
    };
    let has_ids = sparse_ap_io::write_graph(graph, &mut outputs.main, outputs.escape)?;
    let names = || Cells::Names(graph.names, (0..points as u32).collect());
    outputs.write_sheet(Product::Names, || Ok(Sheet { columns: vec![("point", names())] }))?;
    if !has_ids && outputs.get(Product::Names).is_none() {
        summary.remarks.push("this format numbers the points by position; `convert --names FILE` writes their ids in that order".into());
    }
    if graph.preferences.is_some() && !["sap", "mat"].contains(&&*outputs.main.extension()) {
        summary.remarks.push("this format has no place for the preferences".into());
    }
    summary
        .set("recall", input.recall.unwrap_or(1.0))
        .set("seconds", json!({"read": read, "write": started.elapsed().as_secs_f64() - read}));
    summary.headline = format!("{}, {}", counted(points, "point"), counted(edges, "edge"));
    outputs.commit(summary)
}
