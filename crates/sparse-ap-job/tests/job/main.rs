//! Files and arrays go through the readers and the rules, as they do under every front.

mod entry;
mod files;
mod frames;
mod fronts;
mod imports;
mod long;
mod per_point;
mod ranks;
mod text;
mod weights;

use std::path::{Path, PathBuf};

use sparse_ap::{Cancel, Similarities};
use sparse_ap_io::GraphOptions;
use sparse_ap_job::{Input, Purpose, Reading, Result};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

fn read(
    path: &Path,
    options: &GraphOptions,
    is_directed: Option<bool>,
    purpose: Purpose,
) -> Result<Input> {
    let reading = Reading::Graph(GraphOptions { is_directed, ..options.clone() });
    Input::read(path, &reading, purpose, &Cancel::default())
}

fn read_plainly(path: &Path) -> Result<Input> {
    read(path, &GraphOptions::default(), None, Purpose::default())
}

fn graph_of(input: &Input) -> &Similarities {
    input.data.graph().unwrap()
}
