//! Jobs beside an interpreter, which must stay open to Ctrl-C and may `fork`.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use sparse_ap::Cancel;

use crate::error::{Error, ErrorKind, Result};

/// How long [`Background::wait`] keeps the interpreter from its signals.
const PATIENCE: Duration = Duration::from_millis(50);

/// A pool, with the process and the number of threads that it was made for.
type Kept = Option<(u32, usize, Arc<ThreadPool>)>;

fn kept() -> MutexGuard<'static, Kept> {
    static POOL: Mutex<Kept> = Mutex::new(None);
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The pool of this process. 0 threads means all.
///
/// This takes a lock, as do [`Background::start`] and [`Background::abandon`]. Call them only while no other
/// thread can fork, or the child may find it held.
pub fn pool(threads: usize) -> Result<Arc<ThreadPool>> {
    let mut slot = kept();
    // A child process inherits the pool, but none of its threads.
    std::mem::forget(slot.take_if(|(process, ..)| *process != std::process::id()));
    if let Some((.., pool)) = slot.as_ref().filter(|(_, own, _)| *own == threads) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .panic_handler(drop)
        .build()
        .map_err(Error::input)?;
    Ok(slot.insert((std::process::id(), threads, Arc::new(pool))).2.clone())
}

/// Work that goes on in the [`pool`].
#[derive(Debug)]
pub struct Background<T> {
    result: Receiver<Result<T>>,
    cancel: Cancel,
}

impl<T: Send + 'static> Background<T> {
    /// Returns at once.
    pub fn start(
        threads: usize,
        work: impl FnOnce(&mut Cancel) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let (cancel, (sender, result)) = (Cancel::default(), channel());
        let mut seen = cancel.clone();
        pool(threads)?.spawn(move || _ = sender.send(work(&mut seen)));
        Ok(Self { result, cancel })
    }

    /// The result, or after a moment `None`, so that the caller can look for an interrupt.
    pub fn wait(&self) -> Option<Result<T>> {
        match self.result.recv_timeout(PATIENCE) {
            Ok(result) => Some(result),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(Error::new(ErrorKind::Internal, "sparse-ap met an internal error")))
            }
        }
    }

    /// Tells the work to stop, and returns at once. Later work does not queue behind it.
    pub fn abandon(&self) {
        self.cancel.request();
        kept().take();
    }
}
