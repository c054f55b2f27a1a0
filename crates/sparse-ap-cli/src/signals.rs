//! Ends a run that saves checkpoints within a second of Ctrl-C or SIGTERM, whatever it is doing.
//!
//! The solver heeds the flag and ends in good order. Reading and writing do not, so a watcher ends
//! the process if it is still there after a moment. Outputs and checkpoints are whole at any instant.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use sparse_ap::Cancel;
use sparse_ap_job::{Error, ErrorKind, Result, Setting};

use crate::flags::flag;

/// The exit status after a signal.
pub const INTERRUPTED: u8 = 130;
/// How often the watcher looks, and how long it lets the run end by itself.
const GLANCE: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_millis(400);

static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The watcher waits while this is up: for a finished step to be saved, or for outputs to take their names.
pub static IS_BUSY: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The flag that a signal raises.
pub fn cancel() -> Cancel {
    INTERRUPT.clone().into()
}

/// Why the command ended after a signal.
pub fn interrupted() -> Error {
    let error = Error::new(ErrorKind::Interrupted, "interrupted");
    error.advise("to go on from the last checkpoint", Setting::Resume)
}

/// A second signal ends the process at once. SIGHUP is left as it was, so that `nohup` works.
/// Of several processes, only one `tells` the user.
pub fn catch(tells: bool) -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        let status = INTERRUPTED.into();
        signal_hook::flag::register_conditional_shutdown(signal, status, INTERRUPT.clone())?;
        signal_hook::flag::register(signal, INTERRUPT.clone())?;
    }
    let wait_for = |flag: &AtomicBool, wanted: bool| {
        while flag.load(SeqCst) != wanted {
            std::thread::sleep(GLANCE);
        }
    };
    let watch = move || {
        wait_for(&INTERRUPT, true);
        std::thread::sleep(GRACE);
        wait_for(&IS_BUSY, false);
        tells.then(|| writeln!(std::io::stderr(), "error: {}", interrupted().words(flag)));
        signal_hook::low_level::exit(INTERRUPTED.into())
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// Fails after a signal. Otherwise the command is as good as done, and the watcher lets it finish.
pub fn finish() -> Result<()> {
    IS_BUSY.store(true, SeqCst);
    if INTERRUPT.load(SeqCst) { Err(interrupted()) } else { Ok(()) }
}
