//! Why a job gave no result, in a form that each front can word for itself.

use std::fmt;
use std::path::Path;

use sparse_ap::share::Ranks;
use sparse_ap_driver::Error as RunError;

use crate::setting::{Setting, Vocabulary};

/// What every step of a job gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A cause, and what might help. It displays as the cause alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// What a front should make of it.
    pub kind: ErrorKind,
    /// The cause, with its file and line.
    pub message: String,
    /// Settings that would help, each with the case in which it would. One without a case is an
    /// alternative to the one before.
    pub advice: Vec<(&'static str, Setting)>,
    /// The options that the message has in backticks, by their names in a request.
    pub options: Vec<&'static str>,
}

/// The failures that a front treats apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad input, or a failed read or write.
    Input,
    /// The options contradict each other or are out of range, whatever the input.
    Usage,
    /// A large allocation failed.
    OutOfMemory,
    /// Whoever read our output stopped doing so, which is no fault.
    ClosedPipe,
    /// The user stopped the job.
    Interrupted,
    /// Another process failed, and reports why.
    Elsewhere,
    /// A fault of ours.
    Internal,
}

impl Error {
    /// An error without advice.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), advice: Vec::new(), options: Vec::new() }
    }

    /// See [`ErrorKind::Input`].
    pub fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// See [`ErrorKind::Usage`].
    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Adds a setting that would help in this `case`.
    pub fn advise(mut self, case: &'static str, setting: Setting) -> Self {
        self.advice.push((case, setting));
        self
    }

    /// Lets a front put its own names for these options, which the message has in backticks.
    pub(crate) fn naming(self, options: impl Into<Vec<&'static str>>) -> Self {
        Self { options: options.into(), ..self }
    }

    /// Says what the error is about.
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Names the file whose content is at fault.
    pub fn in_file(self, path: &Path) -> Self {
        if path == "-" { self.about("standard input") } else { self.about(path.display()) }
    }

    pub(crate) fn in_any_file(self, path: Option<&Path>) -> Self {
        path.into_iter().fold(self, Self::in_file)
    }

    /// The cause and the advice, with a front's own names.
    pub fn words(&self, vocabulary: Vocabulary) -> String {
        let offered = self
            .advice
            .iter()
            .cloned()
            .filter_map(|(case, setting)| Some((case, vocabulary(setting)?)));
        let clause = |(place, (case, name))| match (place, case) {
            (0, "") => format!("; give {name}"),
            (_, "") => format!(" or {name}"),
            _ => format!("; {case}, give {name}"),
        };
        let rename = |message: String, &option| match vocabulary(Setting::Named(option)) {
            Some(name) => message.replacen(&format!("`{option}`"), &name, 1),
            None => message,
        };
        let cause = self.options.iter().fold(self.message.clone(), rename);
        cause + &offered.enumerate().map(clause).collect::<String>()
    }
}

/// Makes all processes fail if one does. Only the first that failed keeps its error.
pub fn agree<T>(ranks: &Ranks, result: Result<T, impl Into<Error>>) -> Result<T> {
    let elsewhere = || Error::new(ErrorKind::Elsewhere, "another process failed");
    ranks.agree(result.map_err(Into::into), elsewhere)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<sparse_ap::Error> for Error {
    fn from(error: sparse_ap::Error) -> Self {
        match error {
            sparse_ap::Error::OutOfMemory { .. } => Self::new(ErrorKind::OutOfMemory, error),
            sparse_ap::Error::Cancelled => Self::new(ErrorKind::Interrupted, error),
            _ => Self::input(error),
        }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Input(error) => error.into(),
            RunError::BadOption { .. } => Self::usage(error),
            RunError::Cancelled => Self::new(ErrorKind::Interrupted, error),
            RunError::Internal(_) => Self::new(ErrorKind::Internal, error),
            _ => Self::input(error),
        }
    }
}

impl From<sparse_ap_points::Error> for Error {
    fn from(error: sparse_ap_points::Error) -> Self {
        match error {
            sparse_ap_points::Error::Run(error) => error.into(),
            sparse_ap_points::Error::NotADistance { .. } => Self::input(error)
                .advise(
                    "if the values are distances",
                    Setting::Reading(sparse_ap_io::Setting::Distances),
                )
                .advise("to make lengths of similarities", Setting::Paths),
            _ => Self::input(error),
        }
    }
}

impl From<sparse_ap_io::Error> for Error {
    fn from(error: sparse_ap_io::Error) -> Self {
        let kind = match error.kind {
            sparse_ap_io::ErrorKind::Other => ErrorKind::Input,
            sparse_ap_io::ErrorKind::ClosedPipe => ErrorKind::ClosedPipe,
            sparse_ap_io::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
            sparse_ap_io::ErrorKind::Elsewhere => ErrorKind::Elsewhere,
        };
        let message = error.to_string();
        let advice = error.advice.into_iter().map(|(case, own)| (case, Setting::Reading(own)));
        Self { kind, message, advice: advice.collect(), options: Vec::new() }
    }
}
