//! Ends the command with an error, and not an abort, whichever allocation fails.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// The system's allocator. The libraries handle a failure of their large allocations, but once
/// memory is short, any small one may be the first to fail.
pub struct Allocator;

#[inline]
fn checked(pointer: *mut u8, bytes: usize) -> *mut u8 {
    if pointer.is_null() && !sparse_ap::memory::IS_TRYING.get() {
        // Nothing here allocates, and the lock keeps other threads from repeating the message.
        let mut stderr = std::io::stderr().lock();
        writeln!(stderr, "error: {}", sparse_ap::Error::OutOfMemory { bytes }).ok();
        signal_hook::low_level::exit(1);
    }
    pointer
}

// SAFETY: each method hands its caller's promises on to the system's, and returns what that gives.
#[allow(unsafe_op_in_unsafe_fn, reason = "each method is one such call")]
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(System.alloc(layout), layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(System.alloc_zeroed(layout), layout.size())
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        checked(System.realloc(pointer, layout, bytes), bytes)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        System.dealloc(pointer, layout)
    }
}
