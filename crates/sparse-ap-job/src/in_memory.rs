//! Data frames and matrices in memory, for fronts that leave as much open as the command does.

use sparse_ap::Cancel;
use sparse_ap_io::{Array, DataFrame, Entries, GraphOptions, Listing};

use crate::error::Result;
use crate::input::Input;
use crate::reading::{Purpose, Reading};

impl Input {
    /// As [`read`](Self::read), where a pair whose value is NaN has no edge.
    pub fn from_data_frame(
        frame: DataFrame,
        reading: &Reading,
        purpose: Purpose,
        cancel: &Cancel,
    ) -> Result<Self> {
        match reading {
            Reading::Graph(options) => {
                let listing = frame.into_graph(&purpose.complete(options))?;
                Self::from_listing(listing, options.is_directed, purpose)
            }
            Reading::Points(options, points) => {
                Self::from_table(frame.into_features(options)?, *points, cancel)
            }
        }
    }

    /// The same for a square matrix, whose rows count from 1.
    pub fn from_matrix(
        entries: Entries,
        points: usize,
        options: &GraphOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let listing = Listing::in_memory(entries, points, &with_objections(options, purpose))?;
        Self::from_listing(listing, options.is_directed, purpose)
    }

    /// The same for the indices of kNN lists and their values.
    pub fn from_lists(
        indices: &Array,
        values: &Array,
        options: &GraphOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let listing = Listing::of_neighbours(indices, values, &purpose.complete(options))?;
        Self::from_listing(listing, options.is_directed, purpose)
    }
}

fn with_objections(options: &GraphOptions, purpose: Purpose) -> GraphOptions {
    let mut completed = purpose.complete(options);
    completed.needs.objections = options.needs.objections;
    completed
}
