use std::fmt;
use std::path::Path;

use sparse_ap::share::Ranks;

use crate::setting::Setting;

/// What reading and writing give.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The file's name, as the user gave it.
    pub file: Option<String>,
    /// The line at fault, counted from 1.
    pub line: Option<u64>,
    /// The cause.
    pub message: String,
    /// Settings that would help, each with the case in which it would. One without a case is an
    /// alternative to the one before.
    pub advice: Vec<(&'static str, Setting)>,
    /// What a front should make of the failure.
    pub kind: ErrorKind,
}

/// The failures that a front treats apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad input, or a failed read or write.
    Other,
    /// Whoever read our output stopped doing so, which is no fault.
    ClosedPipe,
    /// A large allocation failed.
    OutOfMemory,
    /// Another process failed, and reports why.
    Elsewhere,
}

/// Makes all processes fail if one does. Only the first that failed keeps its error.
pub(crate) fn agree<T>(ranks: &Ranks, result: Result<T>) -> Result<T> {
    let elsewhere = || Error { kind: ErrorKind::Elsewhere, ..Error::new("another process failed") };
    ranks.agree(result, elsewhere)
}

/// Calls `read`, and names the file in any error.
pub(crate) fn reading<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|error| error.in_file(path))
}

impl Error {
    /// An error that names no file yet.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            file: None,
            line: None,
            message: message.to_string(),
            advice: Vec::new(),
            kind: ErrorKind::Other,
        }
    }

    pub(crate) fn advise(mut self, case: &'static str, setting: Setting) -> Self {
        self.advice.push((case, setting));
        self
    }

    /// Lets a question, which is an error with advice, list the `headings` of its table.
    pub(crate) fn with_headings(mut self, headings: &str) -> Self {
        if !self.advice.is_empty() && !headings.is_empty() {
            self.message += &format!(" (the headings are {headings})");
        }
        self
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        let name =
            || if path == "-" { "standard input".into() } else { path.display().to_string() };
        self.file.get_or_insert_with(name);
        self
    }

    /// Names the file, if the faulty data came from one.
    pub fn in_any_file(self, path: Option<&Path>) -> Self {
        path.into_iter().fold(self, Self::in_file)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: {}", self.message),
            (Some(file), None) => write!(f, "{file}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let kind = match error.kind() {
            std::io::ErrorKind::UnexpectedEof => {
                return Self::new("the file ends too early; it is truncated or corrupt");
            }
            std::io::ErrorKind::BrokenPipe => ErrorKind::ClosedPipe,
            std::io::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
            _ => ErrorKind::Other,
        };
        Self { kind, ..Self::new(error) }
    }
}

impl From<sparse_ap::Error> for Error {
    fn from(error: sparse_ap::Error) -> Self {
        let is_memory = matches!(error, sparse_ap::Error::OutOfMemory { .. });
        let kind = if is_memory { ErrorKind::OutOfMemory } else { ErrorKind::Other };
        Self { kind, ..Self::new(error) }
    }
}

/// Returns an [`Error`] with a formatted message, and after a semicolon any `case => setting` advice.
macro_rules! fail {
    ($($message:expr),+ $(; $($case:expr => $setting:expr),+)?) => {
        return Err($crate::error::Error::new(format!($($message),+))$($(.advise($case, $setting))+)?)
    };
}
pub(crate) use fail;

/// Some of a file's text, cut short and quoted for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let dots = if text.len() > 40 { "..." } else { "" };
    format!("{:?}{dots}", String::from_utf8_lossy(&text[..text.len().min(40)]))
}
