//! Feature vectors for sparse-ap: metrics, kNN and threshold graphs, clustering on all pairs, and k-center.
//!
//! ```
//! use sparse_ap_driver::Options;
//! use sparse_ap_points::{Metric, Points, cluster_points};
//!
//! let points = Points::new(vec![0.0, 1.0, 2.0, 10.0, 11.0, 12.0], 1, Metric::SqEuclidean, false)?;
//! let outcome = cluster_points(&points, &Options::default(), &mut ())?;
//! assert_eq!(outcome.clustering.exemplars(), [1, 4]);
//! # Ok::<(), sparse_ap_points::Error>(())
//! ```

#![deny(missing_docs)]

mod all_pairs;
mod centres;
mod copies;
mod earth;
mod error;
mod kcenter;
mod means;
mod medoids;
mod metacells;
mod metric;
mod neighbours;
mod points;
mod preference;
mod projection;
mod silhouette;
mod storage;

pub use all_pairs::{Pairs, cluster_points};
pub use copies::distinct_knn;
pub use earth::MOST_DEGREES;
pub use error::Error;
pub use kcenter::{Cover, Reach, kcenter, kcenter_graph};
pub use metacells::{Metacells, metacells};
pub use metric::Metric;
pub use neighbours::{Links, MOST_WITHIN_EDGES, Neighbours, assign, assign_within, knn, within};
pub use points::{Points, Space};
pub use preference::MOST_EXACT_QUANTILE_POINTS;
pub use silhouette::{Silhouette, quick_silhouette, silhouette};

/// The most points for which the full matrix is made. Clustering it takes about 10 GB.
pub const MOST_FULL_POINTS: usize = 15_000;
