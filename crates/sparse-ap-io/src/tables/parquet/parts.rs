//! The folder of part files that Spark, Dask and Arrow write for one table.

use std::path::{Path, PathBuf};

use crate::error::{Result, fail};

/// Links could lead in a circle, and no table is partitioned by more columns than this.
const DEEPEST: usize = 16;

/// One file of a table.
#[derive(Default)]
pub(crate) struct PartFile {
    pub path: PathBuf,
    /// The columns that its folders stand for, as `year=2024` does.
    pub keys: Vec<(String, String)>,
}

/// The files in `folder` and below it, in the order of their rows.
pub(crate) fn part_files(folder: &Path) -> Result<Vec<PartFile>> {
    let mut parts = Vec::new();
    add_parts(folder, &[], &mut parts)?;
    Ok(parts)
}

fn add_parts(folder: &Path, keys: &[(String, String)], parts: &mut Vec<PartFile>) -> Result<()> {
    let mut entries = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.file_name().to_string_lossy().into_owned(), entry.path()));
    }
    // Markers, checksums and summaries are no parts.
    entries.retain(|(name, _)| !name.starts_with(['_', '.']));
    entries.sort_by_cached_key(|(name, _)| natural_order(name));
    for (name, path) in entries {
        match name.split_once('=') {
            _ if !path.is_dir() => parts.push(PartFile { path, keys: keys.into() }),
            Some((key, value)) if keys.len() < DEEPEST => {
                add_parts(&path, &[keys, &[(key.into(), value.into())]].concat(), parts)?
            }
            _ => fail!("this is a folder, and {name:?} in it is no part of a Parquet table"),
        }
    }
    Ok(())
}

/// Puts `part.2` before `part.10`.
fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.into())).collect()
}
