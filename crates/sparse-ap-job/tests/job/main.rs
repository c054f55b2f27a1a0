//! Files and arrays go through the readers and the rules, as they do under every front.

mod columns;
mod entry;
mod files;
mod frames;
mod fronts;
mod imports;
mod long;
mod meaning;
mod per_point;
mod ranks;
mod resuming;
mod sites;
mod text;
mod weights;

use std::path::{Path, PathBuf};

use sparse_ap::{Cancel, Similarities};
use sparse_ap_io::{GraphOptions, read_graph};
use sparse_ap_job::{Content, Input, Matrix, Numbers, Purpose, Request, Result, Source, Storage};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

fn read(
    path: &Path,
    options: &GraphOptions,
    is_directed: Option<bool>,
    purpose: Purpose,
) -> Result<Input> {
    let options = purpose.complete(&GraphOptions { is_directed, ..options.clone() });
    Input::from_listing(read_graph(path, &options)?, is_directed, purpose)
        .map_err(|error| error.in_file(path))
}

/// A full matrix of this `width`, row by row.
fn read_rows(values: &[f64], width: usize, request: &Request, cancel: &Cancel) -> Result<Input> {
    let rows = Matrix::new(values.len() / width, width, Numbers::Doubles(values), Storage::ByRow);
    Source::new(Content::Matrix(rows), request)?.read(request, Purpose::default(), cancel)
}

fn read_plainly(path: &Path) -> Result<Input> {
    read(path, &GraphOptions::default(), None, Purpose::default())
}

fn graph_of(input: &Input) -> &Similarities {
    input.data.graph().unwrap()
}
