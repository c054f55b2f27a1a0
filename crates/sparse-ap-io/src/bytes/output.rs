//! Output files that are either whole or as they were before.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::bytes::draft::Draft;
use crate::bytes::source::{format_extension, last_extension};
use crate::error::{Error, Result, fail};

/// Where an output's bytes go. Writers take this one type, so that each is compiled once.
pub type Writer<'a> = dyn Write + Send + 'a;

/// A file that is open for writing, and takes its name only on [`commit`](Self::commit).
pub struct Output {
    path: PathBuf,
    sink: BufWriter<Box<Writer<'static>>>,
    /// Standard output, a pipe or a device has no draft, since it is written to rather than replaced.
    draft: Option<Draft>,
}

impl Output {
    /// Opens `path`, so that a fault shows before any work is done. `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let (sink, draft) = open(path).map_err(|error| {
            named(Error::new(format!("cannot write here: {}", error.message)), path)
        })?;
        Ok(Self { path: path.into(), sink: BufWriter::with_capacity(1 << 16, sink), draft })
    }

    /// The name of its file, unless it is standard output, a pipe or a device.
    pub fn file_name(&self) -> Option<String> {
        Some(self.draft.as_ref().and(self.path.file_name())?.to_string_lossy().into())
    }

    /// The extension that names the format, in lower case: `tsv` for both `a.tsv` and `a.tsv.gz`.
    pub fn extension(&self) -> String {
        format_extension(&self.path)
    }

    /// Calls `write` with the [`extension`](Self::extension) and a writer that compresses as the name asks.
    pub fn write_with<T>(
        &mut self,
        write: impl FnOnce(&str, &mut Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let (extension, compression) = (self.extension(), last_extension(&self.path));
        self.write_raw(|sink| match &*compression {
            "gz" => {
                let mut encoder = flate2::write::GzEncoder::new(sink, flate2::Compression::fast());
                let result = write(&extension, &mut encoder)?;
                Ok(encoder.finish().map(|_| result)?)
            }
            "zst" => {
                let mut encoder = zstd::Encoder::new(sink, 0)?;
                encoder.include_checksum(true)?;
                let result = write(&extension, &mut encoder)?;
                Ok(encoder.finish().map(|_| result)?)
            }
            _ => write(&extension, sink),
        })
    }

    /// Calls `write` with a writer that never compresses.
    pub(crate) fn write_raw<T>(
        &mut self,
        write: impl FnOnce(&mut Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        write(&mut self.sink).map_err(|error| named(error, &self.path))
    }

    /// Gives every output its name, once all of them have been written in full.
    pub fn commit(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let flush = |Self { path, mut sink, draft }| match sink.flush() {
            Ok(()) => Ok((draft, path)),
            Err(error) => Err(named(error.into(), &path)),
        };
        for (draft, path) in outputs.into_iter().map(flush).collect::<Result<Vec<_>>>()? {
            draft.map_or(Ok(()), Draft::commit).map_err(|error| named(error.into(), &path))?;
        }
        Ok(())
    }

    /// Refuses outputs that would replace an input or each other.
    pub fn check_distinct(inputs: &[&Path], outputs: &[&Path]) -> Result<()> {
        let files: Vec<_> = outputs.iter().filter(|path| !is_stream(path)).collect();
        for (place, &&output) in files.iter().enumerate() {
            let is_read = |&input: &&Path| match input == "-" {
                true => same_file::Handle::stdin().is_ok_and(|stdin| {
                    same_file::Handle::from_path(output).is_ok_and(|own| own == stdin)
                }),
                false => {
                    !is_stream(input) && same_file::is_same_file(input, output).unwrap_or(false)
                }
            };
            if inputs.iter().any(is_read) {
                return Err(Error::new("this is an input, and an output never replaces one")
                    .in_file(output));
            } else if files[..place].iter().any(|other| destination(other) == destination(output)) {
                return Err(Error::new("two outputs would be written to this file").in_file(output));
            }
        }
        Ok(())
    }
}

fn named(error: Error, path: &Path) -> Error {
    error.in_file(if path == "-" { Path::new("standard output") } else { path })
}

/// `/dev/stdout` leads to a plain file when the shell has redirected it.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|start| path.starts_with(start));
    path == "-" || is_descriptor || fs::metadata(path).is_ok_and(|about| !about.is_file())
}

/// The file that writing to `path` changes, through any links, whether it exists or not.
fn destination(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    // Links may lead in a circle. Linux follows as many.
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name(target);
    }
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name))
}

fn open(path: &Path) -> Result<(Box<Writer<'static>>, Option<Draft>)> {
    if path == "-" || path == "/dev/stdout" {
        return Ok((Box::new(std::io::stdout()), None));
    } else if is_stream(path) {
        return Ok((Box::new(File::options().append(true).open(path)?), None));
    } else if fs::metadata(path).is_ok_and(|about| about.permissions().readonly()) {
        fail!("the file is read-only");
    } else if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        fail!("this names a folder");
    }
    let draft = Draft::open(destination(path))?;
    Ok((Box::new(draft.file.try_clone()?), Some(draft)))
}
