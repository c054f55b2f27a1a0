//! What every front of sparse-ap does between its user's arguments and the results.
//!
//! An [`Input`] is a graph or points with their names. It comes from a file or from memory, as a
//! [`Reading`] says and a [`Purpose`] needs, and always by the same rules. A [`Job`] says what is
//! wanted from it, and gives a [`Run`], which keeps the input.
//!
//! What the user should know comes back as [`Note`]s and [`Error`]s. They point to a [`Setting`]
//! rather than to an option's name, and a front words them in its own [`Vocabulary`].
//!
//! ```
//! use sparse_ap_job::{Entries, Input, Job, Note};
//!
//! let (job, path) = (Job::default(), [(0, 1, 5.0), (1, 2, 5.0), (2, 3, 5.0), (3, 4, 5.0)]);
//! let entries = Entries::Listed(path.into_iter().collect());
//! let input = Input::from_entries(entries, 5, false, None, job.purpose())?;
//! let run = job.run(input.into(), &mut ())?;
//! assert_eq!(run.outcome.clustering.exemplars().len(), 2);
//! assert!(run.notes.contains(&Note::Jaccard { had_weights: true }));
//! # Ok::<(), sparse_ap_job::Error>(())
//! ```

#![deny(missing_docs)]

mod assign;
mod background;
mod checkpoints;
mod comparing;
mod content;
mod dataset;
mod error;
mod in_memory;
mod input;
mod job;
mod labelling;
mod merging;
mod note;
mod oversights;
mod paths;
mod ranks;
mod reading;
mod representatives;
mod rules;
mod setting;
mod solving;
mod story;
mod survey;
mod sweep;
mod view;
mod weighting;

pub use assign::{Assigned, assign_features, assign_offers, assign_points, best_offers};
pub use background::{Background, pool};
#[doc(hidden)]
pub use checkpoints::Checkpoint;
pub use checkpoints::Checkpoints;
pub use comparing::Compared;
pub use content::Content;
pub use dataset::Dataset;
pub use error::{Error, ErrorKind, Result};
pub use input::Input;
pub use job::{Job, Run};
pub use labelling::Agreement;
pub use merging::{Merged, Merging};
pub use note::{Note, Origin, Topic};
pub use paths::PathOptions;
#[doc(hidden)]
pub use ranks::agree;
pub use reading::{NeighbourGraph, PointOptions, Purpose, Reading};
pub use representatives::Representatives;
pub use rules::Quantity;
pub use setting::{Setting, Vocabulary};
pub use sparse_ap_io::{Entries, PerPoint, Sense, ValueKind};
pub use survey::{Degrees, Structure, Survey};
pub use sweep::Sweep;
pub use view::{Report, View};
