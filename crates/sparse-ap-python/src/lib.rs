//! `sparse_ap._native`: the calls behind the Python package, which converts and documents their arguments.

mod clusters;
mod convert;
mod data;
mod plots;
mod pool;
mod read;
mod words;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::clusters::{Clusters, Tree};
    #[pymodule_export]
    use crate::data::Data;
    #[pymodule_export]
    use crate::plots::{Plot, page, write_file};
    #[pymodule_export]
    use crate::read::{
        assign, holds_edges, holds_graph, predict, read, read_fingerprints, read_vectors,
    };

    #[pymodule_export]
    const RENAMED: [(&str, &str); crate::words::RENAMED.len()] = crate::words::RENAMED;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        sparse_ap_io::hide_caught_panics();
        Ok(())
    }

    /// Runs the `sparse-ap` command.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| sparse_ap_cli::main(arguments))
    }
}
