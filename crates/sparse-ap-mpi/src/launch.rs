//! Starting and ending the ranks, and the ways in which that goes wrong.

use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::CommunicatorCollectives;
use sparse_ap_job::{Error, Result};

/// The calls come from a thread of the pool, but from one at a time.
pub const THREADING: Threading = Threading::Serialized;

/// Where launchers say how many tasks they have started. Slurm's count is that of `srun`'s step: the
/// job's own is also set for a script that starts a single task.
const TASK_COUNTS: [&str; 5] = [
    "OMPI_COMM_WORLD_SIZE",
    "PMI_SIZE",
    "MV2_COMM_WORLD_SIZE",
    "PALS_LOCAL_SIZE",
    "SLURM_STEP_NUM_TASKS",
];

/// How long a rank that has failed waits for the others, which takes a moment if they know of it.
const PATIENCE: Duration = Duration::from_secs(10);

/// Fails unless MPI has joined the tasks into so many `ranks`, and `granted` what threads need.
pub fn check(
    ranks: usize,
    granted: Threading,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<()> {
    // An mpirun may itself run under srun, so the first count is the one that applies.
    let tasks = |name: &'static str| Some((name, variable(name)?.trim().parse::<usize>().ok()?));
    match TASK_COUNTS.into_iter().find_map(tasks) {
        Some((name, tasks)) if ranks == 1 && tasks > 1 => Err(Error::input(format!(
            "{tasks} tasks were started ({name}), but MPI has not joined them, so each would do the \
             whole job; launch with the MPI that the program was built with, or give srun the --mpi \
             type that it needs"
        ))),
        _ if granted < THREADING => Err(Error::input(format!(
            "this MPI grants the thread level {granted:?}, but {THREADING:?} is needed; use a build \
             of it with threads"
        ))),
        _ => Ok(()),
    }
}

/// Whether all ranks come to the `exit`. One that has failed alone cannot wait for ever, since the
/// others wait in some collective call that it will never make.
pub fn have_all_arrived(exit: &SimpleCommunicator, has_failed: bool) -> bool {
    let (mut arrival, started) = (exit.immediate_barrier(), Instant::now());
    while let Err(open) = arrival.test() {
        if has_failed && started.elapsed() > PATIENCE {
            // A collective call cannot be cancelled, and the job is about to be aborted.
            std::mem::forget(open);
            return false;
        }
        arrival = open;
        std::thread::yield_now();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_low_a_thread_level_is_refused() {
        for (level, is_enough) in [
            (Threading::Single, false),
            (Threading::Funneled, false),
            (Threading::Serialized, true),
            (Threading::Multiple, true),
        ] {
            assert_eq!(check(2, level, |_| None).is_ok(), is_enough);
        }
    }
}
