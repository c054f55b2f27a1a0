//! Panics of other libraries on corrupt input, which become errors.

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// How many calls of [`caught`] are under way. The work of one may panic on any thread of the pool.
static CATCHING: AtomicUsize = AtomicUsize::new(0);

/// The result of some `work`, unless that panics.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Option<T> {
    CATCHING.fetch_add(1, SeqCst);
    let result = catch_unwind(AssertUnwindSafe(work));
    CATCHING.fetch_sub(1, SeqCst);
    result.ok()
}

/// Keeps the panics that become errors from the program's present panic hook, which would print them.
pub fn hide_caught_panics() {
    static HIDDEN: Once = Once::new();
    HIDDEN.call_once(|| {
        let hook = take_hook();
        set_hook(Box::new(move |panic| {
            if CATCHING.load(SeqCst) == 0 {
                hook(panic);
            }
        }));
    });
}
