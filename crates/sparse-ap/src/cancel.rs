//! Asks long work to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Error;

/// A flag that one thread raises and the working ones look at. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether the work should stop.
    #[inline]
    pub fn is_requested(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Fails once the work should stop.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_requested() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
