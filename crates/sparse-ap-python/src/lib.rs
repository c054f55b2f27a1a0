//! `sparse_ap._native`: the calls behind the Python package, which checks and documents their arguments.

mod convert;
mod data;
mod plots;
mod pool;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::data::Data;
    #[pymodule_export]
    use crate::plots::{Places, Plot, Tree, page};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `sparse-ap` command.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| sparse_ap_cli::main(arguments))
    }
}
