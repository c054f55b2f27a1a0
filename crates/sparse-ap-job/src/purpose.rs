//! What an input is read for.

use sparse_ap_driver::Preset;
use sparse_ap_io::{GraphOptions, Needs};

/// What an input is read for. It decides the cases that the input itself leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Affinity propagation.
    Clustering {
        /// MATLAB's takes values as they are, edges as directed, integer ids as positions, and lines in their order.
        preset: Preset,
        /// The user chose a preference, so equal weights are meant as they are.
        has_preference: bool,
        /// How many preferences were given by position.
        least_size: Option<usize>,
    },
    /// Covering within a threshold, in which an edge without a weight has the similarity 1.
    Representing,
    /// Covering by shortest paths, in which an edge without a weight has the length 1.
    Covering,
    /// Groups alone, for which an edge needs no weight. Otherwise it is read as for clustering.
    Grouping,
    /// Writing it again, so equal weights and the order of the lines stay.
    Converting,
}

impl Default for Purpose {
    fn default() -> Self {
        Self::Clustering { preset: Preset::Default, has_preference: false, least_size: None }
    }
}

impl Purpose {
    pub(crate) fn is_matlab(self) -> bool {
        matches!(self, Self::Clustering { preset: Preset::Matlab, .. })
    }

    /// `options`, with what this purpose asks of a reader.
    pub fn complete(self, options: &GraphOptions) -> GraphOptions {
        GraphOptions { needs: self.needs(), ..options.clone() }
    }

    pub(crate) fn needs(self) -> Needs {
        match self {
            Self::Clustering { has_preference, least_size, .. } => {
                let is_matlab = self.is_matlab();
                Needs {
                    positions: is_matlab,
                    least_size: least_size.filter(|_| is_matlab),
                    input_order: is_matlab,
                    has_preference,
                    values_as_given: is_matlab,
                    ..Needs::default()
                }
            }
            Self::Grouping => Self::default().needs(),
            Self::Covering => Needs { lengths: true, ..Needs::default() },
            Self::Representing => Needs { has_preference: true, ..Needs::default() },
            Self::Converting => Needs { input_order: true, ..Needs::default() },
        }
    }
}
