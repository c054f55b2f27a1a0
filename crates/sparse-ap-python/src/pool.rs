//! Runs jobs off the interpreter: without its lock, open to Ctrl-C, and also after a `fork`.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sparse_ap_driver::{Observer, Scores, Step};

/// The pool, with the process and the number of threads that it was made for.
///
/// It is locked only under the interpreter's lock, so that no fork finds it held.
static POOL: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);

pub fn value_error(error: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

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

/// Lets a job be cancelled, and keeps its scores if they are wanted.
pub struct Watch {
    is_cancelled: Arc<AtomicBool>,
    pub history: Option<Vec<Scores>>,
}

impl Observer for Watch {
    fn observe(&mut self, step: Step<'_>) -> ControlFlow<()> {
        self.history
            .iter_mut()
            .for_each(|history| history.extend(step.trace.as_ref().map(|trace| trace.scores)));
        if self.is_cancelled.load(Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn wants_traces(&self) -> bool {
        self.history.is_some()
    }
}

/// On Ctrl-C this returns at once, and the job ends by itself at its next step.
pub fn run<T: Send + 'static, E: std::fmt::Display + Send + 'static>(
    py: Python<'_>,
    threads: usize,
    job: impl FnOnce(&mut Watch) -> Result<T, E> + Send + 'static,
) -> PyResult<T> {
    let (is_cancelled, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), channel());
    let mut watch = Watch { is_cancelled: is_cancelled.clone(), history: None };
    let pool = pool(py, threads)?;
    pool.spawn(move || _ = sender.send(job(&mut watch)));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(result) => return result.map_err(value_error),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("sparse-ap met an internal error"));
                }
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| {
                    py.check_signals().inspect_err(|_| {
                        is_cancelled.store(true, Relaxed);
                        // Later jobs must not queue behind this one.
                        POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
                    })
                })?,
            }
        }
    })
}
