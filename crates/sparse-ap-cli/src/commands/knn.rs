use anyhow::{Result, ensure};

use super::convert::write_input;
use crate::Usage;
use crate::input::InputArgs;
use crate::outputs::TableArgs;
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
        ensure!(
            self.input.neighbors.is_some(),
            Usage("give the number of neighbours with -k".into())
        );
        let outputs = self.table.open_any(&self.input.paths(), &[])?;
        let started = std::time::Instant::now();
        write_input(self.input.read_points()?, started, outputs)
    }
}
