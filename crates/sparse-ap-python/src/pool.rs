//! Runs jobs off the interpreter: without its lock, and open to Ctrl-C.

use pyo3::prelude::*;
use sparse_ap::Cancel;
use sparse_ap_job::{Background, Vocabulary};

use crate::words::{array_argument, exception, exception_in};

/// Copies Python's arrays on so many `threads`, of which 0 means all. The interpreter's lock keeps
/// other threads from changing them, and from forking meanwhile.
pub fn in_pool<T: Send>(
    _attached: Python<'_>,
    threads: usize,
    copy: impl FnOnce() -> sparse_ap_job::Result<T> + Send,
) -> PyResult<T> {
    sparse_ap_job::pool(threads).and_then(|pool| pool.install(copy)).map_err(exception)
}

/// On Ctrl-C this returns at once, and tells the job to stop.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(&mut Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_in(py, threads, array_argument, job)
}

/// As [`run`], where an error is worded in this `vocabulary`.
pub fn run_in<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    vocabulary: Vocabulary,
    job: impl FnOnce(&mut Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
) -> PyResult<T> {
    let task = Background::start(threads, job).map_err(exception)?;
    py.detach(move || {
        loop {
            if let Some(result) = task.wait() {
                return result.map_err(|error| exception_in(&error, vocabulary));
            }
            Python::attach(|py| py.check_signals().inspect_err(|_| task.abandon()))?;
        }
    })
}
