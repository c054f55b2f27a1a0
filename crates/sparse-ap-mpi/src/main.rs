//! `sparse-ap-mpi cluster`: the `cluster` command, with the graph spread over MPI ranks.

mod launch;
mod world;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use clap::Parser;
use mpi::traits::Communicator;
use serde_json::json;
use sparse_ap::share::Ranks;
use sparse_ap_cli::{Allocator, ClusterArgs, Common, Summary, briefly, exit_status};
use sparse_ap_job::{Error, ErrorKind, Result, agree};

use world::World;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// Affinity propagation on a graph that is larger than one machine
#[derive(Parser)]
#[command(name = "sparse-ap-mpi", version, propagate_version = true, max_term_width = 100)]
struct RanksCli {
    #[command(subcommand)]
    command: RanksCommand,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum RanksCommand {
    /// Find exemplars, and assign every point to one
    #[command(
        mut_args = briefly,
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
    let Some((universe, granted)) = mpi::initialize_with_threading(launch::THREADING) else {
        return ExitCode::FAILURE;
    };
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        mpi::topology::SimpleCommunicator::world().abort(101);
    }));
    sparse_ap_io::hide_caught_panics();
    let (world, exit) = (Arc::new(World::default()), universe.world().duplicate());
    let (rank, size) = (exit.rank() as usize, exit.size() as usize);
    let ranks = Ranks::of(world.clone(), rank, size);
    let status = match RanksCli::try_parse() {
        Ok(RanksCli { command: RanksCommand::Cluster { mut args, shards }, common }) => {
            args.input.part = (rank, size);
            let (own, is_quiet) = (ranks.clone(), common.quiet || rank > 0);
            let result =
                launch::check(size, granted, |name| std::env::var(name).ok()).and_then(|()| {
                    common.in_pool(move || cluster(&own, &world, &args, &shards, is_quiet))
                });
            if !launch::have_all_arrived(&exit, result.is_err()) {
                universe.world().abort(exit_status(result).into());
            }
            // Ranks fail together, and mostly for one reason, which is then told once.
            exit_status(own_failure(agree(&ranks, own_failure(result))))
        }
        Err(error) => {
            (rank == 0).then(|| error.print());
            error.exit_code() as u8
        }
    };
    ranks.each(status).into_iter().fold(status, u8::max).into()
}

fn own_failure(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.kind == ErrorKind::Elsewhere { Ok(()) } else { Err(error) })
}

fn cluster(
    ranks: &Ranks,
    world: &World,
    args: &ClusterArgs,
    shards: &[PathBuf],
    is_quiet: bool,
) -> Result<()> {
    if let Some(option) = args.one_process_option() {
        return Err(Error::usage(format!(
            "{option} needs the whole graph in one process, so it is not supported here"
        )));
    }
    let paths: Vec<&Path> =
        [&args.input.path].into_iter().chain(shards).map(PathBuf::as_path).collect();
    let request = args.request();
    let inputs = [&args.input.paths(&request), &paths[1..]].concat();
    if inputs.contains(&Path::new("-")) {
        return Err(Error::usage("standard input is not supported here, since every rank reads"));
    }
    agree(ranks, args.catch_signals(ranks))?;
    let outputs = ranks.is_first().then(|| args.open_outputs(&inputs));
    let outputs = agree(ranks, outputs.transpose())?;
    let started = Instant::now();
    let job = agree(ranks, args.job())?;
    let options = agree(ranks, request.graph_options())?;
    let input = job.read_part(ranks, &paths, &options)?;
    let size = (input.points(), ranks.total(input.data.size().1));
    let sent_in_reading = world.bytes.load(Relaxed);
    let (run, seconds) = ClusterArgs::solve(ranks, &job, input, started, is_quiet)?;

    let sent_in_solving = world.bytes.load(Relaxed) - sent_in_reading;
    let share = run.outcome.clustering.share();
    let ghosts = share.ghosts().count();
    let busiest = json!({
        "edges": ranks.most(run.input.data.size().1),
        "points": ranks.most(run.input.names.len() - ghosts),
        "ghosts": ranks.most(ghosts),
        "edge_visits": ranks.most(share.visits()),
        "bytes_sent_reading": ranks.most(sent_in_reading),
        "bytes_sent_solving": ranks.most(sent_in_solving),
        "exchanges": world.exchanges.load(Relaxed),
    });
    let mut summary = Summary::new(&run.notes, size);
    summary
        .set("ranks", ranks.size())
        .set("bytes_combined", sent_in_solving)
        .set("busiest_rank", busiest);
    let summary = args.write_on(ranks, &job, run, seconds, summary, outputs)?;
    summary.iter().filter(|_| !is_quiet).for_each(Summary::tell);
    Ok(())
}
