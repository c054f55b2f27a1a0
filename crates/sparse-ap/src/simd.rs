//! The instruction set that kernels use, and a scan that several crates need.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// The best that the processor has, or a lower one that `SPARSE_AP_SIMD` names: `avx2` or `sse2`.
#[inline]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("SPARSE_AP_SIMD").as_deref() {
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Ok("sse2") => best.as_sse2().map_or(best, Level::Sse2),
            _ => best,
        }
    });
    *LEVEL
}

/// The greatest of some `keys`, found by all threads.
pub fn greatest(keys: &[u32]) -> Option<u32> {
    let own = |keys: &[u32]| dispatch!(simd_level(), _ => keys.iter().copied().fold(0, u32::max));
    keys.par_chunks(1 << 16).map(own).max()
}
