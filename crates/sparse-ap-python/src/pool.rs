//! Runs jobs off the interpreter: without its lock, open to Ctrl-C, and also after a `fork`.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sparse_ap::Cancel;

use crate::words::{exception, value_error};

/// The pool, with the process and the number of threads that it was made for.
///
/// It is locked only under the interpreter's lock, so that no fork finds it held.
static POOL: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);

/// 0 threads means all.
pub fn pool(_attached: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    // A child process inherits the pool, but none of its threads.
    std::mem::forget(slot.take_if(|(process, ..)| *process != std::process::id()));
    if let Some((.., pool)) = slot.as_ref().filter(|(_, own, _)| *own == threads) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .panic_handler(drop)
        .build()
        .map_err(value_error)?;
    Ok(slot.insert((std::process::id(), threads, Arc::new(pool))).2.clone())
}

/// On Ctrl-C this returns at once, and tells the job to stop.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(&mut Cancel) -> sparse_ap_job::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (cancel, (sender, receiver)) = (Cancel::default(), channel());
    let (pool, mut seen) = (pool(py, threads)?, cancel.clone());
    pool.spawn(move || _ = sender.send(job(&mut seen)));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(result) => return result.map_err(exception),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("sparse-ap met an internal error"));
                }
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| {
                    py.check_signals().inspect_err(|_| {
                        cancel.request();
                        // Later jobs must not queue behind this one.
                        POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
                    })
                })?,
            }
        }
    })
}
