use std::fmt;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub file: Option<String>,
    /// Counted from 1.
    pub line: Option<u64>,
    pub message: String,
    /// Whoever read our output stopped doing so, which is no fault.
    pub is_closed_pipe: bool,
}

impl Error {
    pub fn new(message: impl fmt::Display) -> Self {
        Self { file: None, line: None, message: message.to_string(), is_closed_pipe: false }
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
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => {
                Self::new("the file ends too early; it is truncated or corrupt")
            }
            kind => {
                Self { is_closed_pipe: kind == std::io::ErrorKind::BrokenPipe, ..Self::new(error) }
            }
        }
    }
}

impl From<sparse_ap::Error> for Error {
    fn from(error: sparse_ap::Error) -> Self {
        Self::new(error)
    }
}

/// Returns an [`Error`] with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}
pub(crate) use fail;

/// Some of a file's text, cut short and quoted for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let dots = if text.len() > 40 { "..." } else { "" };
    format!("{:?}{dots}", String::from_utf8_lossy(&text[..text.len().min(40)]))
}
