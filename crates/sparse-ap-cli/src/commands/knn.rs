use sparse_ap_job::{Error, Purpose, Request, Result};

use crate::commands::convert::write_input;
use crate::input::InputArgs;
use crate::outputs::{Product, TableArgs};
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sparse-ap knn embeddings.npy -k 20 --metric cosine -o graph.sap"
)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    table: TableArgs,
}

impl Args {
    pub fn run(&self) -> Result<Summary> {
        let request = Request { points: Some(true), ..self.input.request() };
        self.input.refuse_paths_and_sites()?;
        if self.input.neighbors.is_none() {
            return Err(Error::usage("give the number of neighbours with -k"));
        }
        let outputs = self.table.open(Product::Graph, &self.input.paths(&request), &[])?;
        let started = std::time::Instant::now();
        write_input(self.input.read(&request, Purpose::Converting)?, started, outputs)
    }
}
