//! `sparse-ap-mpi cluster`: the `cluster` command, with the graph's rows spread over MPI ranks.

mod assemble;
mod load;
mod world;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use clap::Parser;
use mpi::traits::Communicator;
use sparse_ap::share::Exchange;

use sparse_ap_cli::{ClusterArgs, Common, Summary, exit_status};
use sparse_ap_job::{Error, ErrorKind, Input, Result, all_agree};

use assemble::Ranks;
use world::{WORLD, everyone};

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
            let result = common.in_pool(|| all_cluster(&args, &shards, common.quiet || !is_first));
            match result.as_ref().map_err(|error| error.kind) {
                // The others wait in some collective call, which this rank will never make.
                Err(ErrorKind::OutOfMemory | ErrorKind::Internal) => {
                    universe.world().abort(exit_status(result).into())
                }
                Err(ErrorKind::Elsewhere) => {
                    exit_status(all_agree(&everyone(), Ok::<_, Error>(())))
                }
                _ => exit_status(all_agree(&everyone(), result)),
            }
        }
        Err(error) => {
            is_first.then(|| error.print());
            error.exit_code() as u8
        }
    };
    everyone().all_gather(&[status]).into_iter().max().unwrap_or(status).into()
}

fn all_cluster(args: &ClusterArgs, shards: &[PathBuf], is_quiet: bool) -> Result<()> {
    // Under another MPI's launcher, every process would take itself for the only one.
    let launched =
        ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(|name| std::env::var(name).ok());
    if WORLD.rank().1 == 1 && launched.is_some_and(|count| count != "1") {
        return Err(Error::input(
            "this mpirun belongs to another MPI than the one that the program was built with",
        ));
    }
    if let Some(option) = args.one_process_option() {
        return Err(Error::usage(format!(
            "{option} needs the whole graph in one process, so it is not supported here"
        )));
    }
    let paths: Vec<&Path> =
        [&args.input.path].into_iter().chain(shards).map(PathBuf::as_path).collect();
    let inputs = [&args.input.paths(), &paths[1..]].concat();
    if inputs.contains(&Path::new("-")) {
        return Err(Error::usage("standard input is not supported here, since every rank reads"));
    }
    let outputs = all_agree(
        &everyone(),
        (WORLD.rank().0 == 0).then(|| args.open_outputs(&inputs)).transpose(),
    )?;
    let started = Instant::now();
    let job = all_agree(&everyone(), args.job())?;
    let options = all_agree(&everyone(), args.input.graph_options())?;
    let listing = load::all_read(&paths, &job.purpose().complete(&options))?;
    let input = Input::all_from_listing(listing, args.input.is_directed(), job.purpose(), &Ranks)?;
    let edges = everyone().all_sum(input.data.size().1 as f64) as usize;
    let bytes = WORLD.combined_bytes.load(Relaxed);
    let (run, seconds) = ClusterArgs::solve(&job, input, started, is_quiet)?;

    let Some(outputs) = outputs else { return Ok(()) };
    let mut summary = Summary::new(&run.notes, (run.input.names.len(), edges));
    summary
        .set("ranks", WORLD.rank().1)
        .set("bytes_combined", WORLD.combined_bytes.load(Relaxed) - bytes);
    let summary = args.write(&job, &run, seconds, summary, outputs)?;
    if !is_quiet {
        summary.tell();
    }
    Ok(())
}
