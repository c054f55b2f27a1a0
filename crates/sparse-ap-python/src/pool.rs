//! Runs jobs off the interpreter: without its lock, and open to Ctrl-C.

use std::sync::Arc;

use pyo3::prelude::*;
use rayon::ThreadPool;
use sparse_ap::Cancel;
use sparse_ap_job::{Background, Vocabulary};

use crate::words::{argument, exception, exception_in};

/// 0 threads means all. The interpreter's lock keeps other threads from forking meanwhile.
pub fn pool(_attached: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    sparse_ap_job::pool(threads).map_err(exception)
}

/// On Ctrl-C this returns at once, and tells the job to stop.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(&mut Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_in(py, threads, argument, job)
}

/// The same, where an error is worded in this `vocabulary`.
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
