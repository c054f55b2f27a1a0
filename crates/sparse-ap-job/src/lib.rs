//! What every front of sparse-ap does between its user's arguments and the results.
//!
//! A front turns its user's words into a [`Request`], and its user's data into a [`Content`]. A
//! [`Source`] decides what that content is, and reads it as an [`Input`]: a graph or points with
//! their names. The request gives a checked [`Job`], which gives a [`Run`]. A [`Prediction`] gives
//! new points to an earlier result.
//!
//! What the user should know comes back as [`Note`]s and [`Error`]s. They point to a [`Setting`]
//! rather than to an option's name, and a front words them in its own [`Vocabulary`].
//!
//! ```
//! use sparse_ap_job::{Content, Matrix, Numbers, Request, Source, Storage};
//!
//! let request = Request { clusters: Some(2), ..Request::default() };
//! let rows = Matrix::new(6, 1, Numbers::Doubles(&[0., 1., 2., 10., 11., 12.]), Storage::ByRow);
//! let (job, source) = (request.job()?, Source::new(Content::Matrix(rows), &request)?);
//! let input = source.read(&request, job.purpose(), &Default::default())?;
//! let run = job.run(input.into(), &mut ())?;
//! assert_eq!(run.outcome.clustering.exemplars(), [1, 4]);
//! # Ok::<(), sparse_ap_job::Error>(())
//! ```

#![deny(missing_docs)]

mod against;
mod argument;
mod assign;
mod background;
mod census;
mod centres;
mod checkpoints;
mod comparing;
mod content;
mod dataset;
mod error;
mod fields;
mod findings;
mod held;
mod input;
mod job;
mod kcenter;
mod labelling;
mod leaders;
mod levels;
mod map;
mod measure;
mod merging;
mod metric;
mod model;
mod note;
mod numbering;
mod paths;
mod pattern;
mod purpose;
mod questions;
mod ranks;
mod report;
mod representatives;
mod request;
mod rules;
mod run;
mod setting;
mod sites;
mod solving;
mod source;
mod story;
mod survey;
mod sweep;
mod thresholds;
mod told;
mod unusable;
mod view;
mod weighting;

pub use against::{Against, Matches};
pub use argument::{Argument, FromArgument};
pub use assign::{Assigned, Earlier, OldPoints, Prediction, Stored};
pub use background::{Background, pool};
pub use census::Census;
#[doc(hidden)]
pub use checkpoints::Checkpoint;
pub use checkpoints::Checkpoints;
pub use comparing::Compared;
pub use content::{Content, Matrix, Numbers, Storage};
pub use dataset::Dataset;
#[doc(hidden)]
pub use error::agree;
pub use error::{Error, ErrorKind, Result};
pub use fields::{
    Field, Fields, clustering_fields, clustering_of_fields, cover_fields, exemplar_fields,
    group_fields, level_fields, sweep_fields,
};
pub use input::{Input, Quantity};
pub use job::Job;
pub use labelling::Agreement;
pub use leaders::Leaders;
pub use levels::Levels;
pub use merging::{Merged, Merging};
pub use note::{Note, Origin, Topic};
pub use numbering::{Changes, LabelNumbers, Numbering};
pub use purpose::Purpose;
pub use report::Report;
pub use representatives::Representatives;
pub use request::Request;
pub use run::Run;
pub use setting::{Choice, Setting, Vocabulary};
pub use source::{Source, favours_edges};
pub use sparse_ap_io::{Entries, HeldResult, PerPoint, Sense, ValueKind};
pub use story::Course;
pub use survey::{Degrees, Structure, Survey};
pub use sweep::Sweep;
pub use thresholds::{Swept, ThresholdPoint, ThresholdSweep};
pub use told::Told;
pub use view::View;
