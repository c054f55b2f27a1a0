//! `sparse-ap-mpi cluster`: the `cluster` command, with the graph's rows spread over MPI ranks.

mod load;
mod world;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use mpi::traits::Communicator;
use sparse_ap::Exchange;
use sparse_ap::quantile::Values;
use sparse_ap_cli::{
    ClusterArgs, Common, Elsewhere, Finished, Input, Summary, Usage, agree, exit_status,
};

use load::{everyone, load};
use world::WORLD;

/// Affinity propagation on a graph that is larger than one machine
#[derive(Parser)]
#[command(name = "sparse-ap-mpi", version, propagate_version = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Find exemplars, and assign every point to one
    #[command(
        after_help = "Example:\n  mpirun -n 4 sparse-ap-mpi cluster part-*.tsv -o clusters.tsv"
    )]
    Cluster {
        #[command(flatten)]
        args: ClusterArgs,
        /// Further files with edges of the same graph
        #[arg(help_heading = "Arguments")]
        shards: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    // The calls come from a thread of the pool, but from one at a time.
    let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Serialized) else {
        return ExitCode::FAILURE;
    };
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        mpi::topology::SimpleCommunicator::world().abort(101);
    }));
    let is_first = universe.world().rank() == 0;
    let status = match Cli::try_parse() {
        Ok(Cli { command: Command::Cluster { args, shards }, common }) => {
            // Ranks fail together, and mostly for one reason, which is then told once.
            let result = common.in_pool(|| cluster(&args, &shards, common.quiet || !is_first));
            let is_silent = result.as_ref().is_err_and(|error| error.is::<Elsewhere>());
            exit_status(agree(&everyone(), if is_silent { Ok(()) } else { result }))
        }
        Err(error) => {
            is_first.then(|| error.print());
            error.exit_code() as u8
        }
    };
    everyone().gather(&[status]).into_iter().max().unwrap_or(status).into()
}

fn cluster(args: &ClusterArgs, shards: &[PathBuf], is_quiet: bool) -> Result<()> {
    // Under another MPI's launcher, every process would take itself for the only one.
    let launched =
        ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(|name| std::env::var(name).ok());
    ensure!(
        WORLD.rank().1 > 1 || launched.is_none_or(|count| count == "1"),
        "this mpirun belongs to another MPI than the one that the program was built with"
    );
    if let Some(option) = args.one_process_option() {
        anyhow::bail!(Usage(format!(
            "{option} needs the whole graph in one process, so it is not supported here"
        )));
    }
    let paths: Vec<&Path> =
        args.input.paths().into_iter().chain(shards.iter().map(PathBuf::as_path)).collect();
    ensure!(
        !paths.contains(&Path::new("-")),
        Usage("standard input is not supported here, since every rank reads".into())
    );
    let outputs =
        agree(&everyone(), (WORLD.rank().0 == 0).then(|| args.open_outputs(&paths)).transpose())?;
    let started = Instant::now();
    let preferences = agree(&everyone(), args.solver.read_preferences(&args.input))?;
    let (mut input, options) = args
        .solver
        .load(&args.input, preferences, |options| load(&paths, options).map(Input::from))?;
    let (read, bytes) = (started.elapsed().as_secs_f64(), WORLD.combined_bytes.load(Relaxed));
    let (outcome, watch) = args.solve(&mut input, &options, is_quiet)?;
    let seconds = [read, started.elapsed().as_secs_f64() - read];
    let edges = input.data.graph().map_or(0, Values::count) as usize;
    let Some(outputs) = outputs else { return Ok(()) };
    let mut summary = Summary::new(std::mem::take(&mut input.notes), (input.names.len(), edges));
    summary
        .set("ranks", WORLD.rank().1)
        .set("bytes_combined", WORLD.combined_bytes.load(Relaxed) - bytes);
    let summary =
        args.write(Finished { input, options, outcome, watch, seconds }, summary, outputs)?;
    if !is_quiet {
        summary.tell();
    }
    Ok(())
}
