//! The `sparse-ap` command. It is a library too, so that the Python wheel and the MPI program share it.

mod allocator;
mod commands;
mod flags;
mod help;
mod input;
mod outputs;
mod progress;
mod results;
mod sheets;
mod signals;
mod solver;
mod summary;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

use sparse_ap_job::{Error, ErrorKind, Result};

#[doc(hidden)]
pub use {
    allocator::Allocator, commands::cluster::Args as ClusterArgs, help::briefly, summary::Summary,
};

use commands::{assign, cluster, compare, convert, info, kcenter, knn, matlab, sweep};

/// Affinity propagation on sparse similarities: fast, always valid, and MATLAB's answer on request
#[derive(Parser)]
#[command(name = "sparse-ap", version, propagate_version = true, max_term_width = 100)]
#[command(after_help = "Example:\n  sparse-ap cluster edges.tsv -o clusters.tsv")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// Options of every command.
#[derive(clap::Args)]
#[command(next_help_heading = "General")]
pub struct Common {
    /// Threads to use; the result never depends on them [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
    pub threads: Option<u16>,
    /// Print no progress and no summary
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Find exemplars, and assign every point to one
    #[command(mut_args = briefly)]
    Cluster(Box<cluster::Args>),
    /// Say how the input is read, and which preferences and numbers of clusters it allows
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Info(info::Args),
    /// Validate and score another tool's result, and explain how it differs from ours
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Compare(compare::Args),
    /// Cluster at many preferences, or at many thresholds
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Sweep(sweep::Args),
    /// Build a kNN similarity list from points
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Knn(knn::Args),
    /// Cover the points with centres, farthest first
    #[command(mut_args = briefly)]
    Kcenter(kcenter::Args),
    /// Give new points to the exemplars of an earlier result, or to the rows of a table
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Assign(assign::Args),
    /// Write a graph in another format
    #[command(mut_args = briefly, mut_arg("labels", unrated))]
    Convert(convert::Args),
    /// Write the functions for MATLAB and Octave into a folder
    Matlab(matlab::Args),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(sparse-ap completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// The shared flag for labels, in a command that rates nothing by them.
fn unrated(labels: clap::Arg) -> clap::Arg {
    let refuse = |_: &str| Err::<PathBuf, _>("only cluster and kcenter are rated by labels");
    labels.hide(true).value_parser(refuse)
}

/// Runs a command line, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    sparse_ap_io::hide_caught_panics();
    match Cli::try_parse_from(arguments) {
        Ok(Cli { command, common }) => exit_status(common.in_pool(|| run(command, common.quiet))),
        Err(mut error) => {
            if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
                && Path::new(word).is_file()
            {
                let tip = format!("to cluster this file, run 'sparse-ap cluster {word}'");
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
            }
            error.print().ok();
            error.exit_code() as u8
        }
    }
}

impl Common {
    /// Runs `job` on the threads that were asked for.
    pub fn in_pool<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .build()
            .map_err(Error::input)?
            .install(job)
    }
}

fn run(command: Command, is_quiet: bool) -> Result<()> {
    let summary = match command {
        Command::Cluster(args) => args.run(is_quiet),
        Command::Info(args) => args.run(is_quiet),
        Command::Compare(args) => args.run(is_quiet),
        Command::Sweep(args) => args.run(is_quiet),
        Command::Knn(args) => args.run(),
        Command::Kcenter(args) => args.run(),
        Command::Assign(args) => args.run(),
        Command::Convert(args) => args.run(),
        Command::Matlab(args) => args.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sparse-ap", &mut script);
            return Ok(std::io::stdout().write_all(&script).map_err(sparse_ap_io::Error::from)?);
        }
    }?;
    if !is_quiet {
        summary.tell();
    }
    Ok(())
}

/// Prints the error, if there is one, and gives the exit status for it.
pub fn exit_status(result: Result<()>) -> u8 {
    let Err(mut error) = result else { return 0 };
    let status = match error.kind {
        ErrorKind::ClosedPipe => return 0,
        ErrorKind::Elsewhere => return 1,
        ErrorKind::Usage => 2,
        ErrorKind::Interrupted => {
            error = signals::interrupted();
            signals::INTERRUPTED
        }
        ErrorKind::Input | ErrorKind::OutOfMemory | ErrorKind::Internal => 1,
    };
    writeln!(std::io::stderr(), "error: {}", error.words(flags::flag)).ok();
    status
}
