//! Reads a weight for each point.

use std::path::{Path, PathBuf};

use sparse_ap::share::Share;

use crate::error::Result;
use crate::formats::preferences::PreferenceFile;
use crate::ids::names::Names;
use crate::setting::Setting;
use crate::tables::text::table::TextOptions;

const USUAL_NAMES: &[&str] = &["w", "weights", "weight", "sample_weight"];

/// The weights in a file, which has the form of a file of preferences.
#[derive(Clone, Debug)]
pub struct WeightFile {
    /// Where it was read from, unless it was given in memory.
    pub path: Option<PathBuf>,
    numbers: PreferenceFile,
}

impl WeightFile {
    /// From ids and their weights.
    pub fn new(pairs: impl IntoIterator<Item = (String, f64)>) -> Self {
        Self { path: None, numbers: PreferenceFile::named("weight", pairs) }
    }

    /// Reads one number per point, in a column or a row, or `id number` lines.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        Self::read_part(path, text, (0, 1))
    }

    /// See [`PreferenceFile::read_part`].
    #[doc(hidden)]
    pub fn read_part(path: &Path, text: &TextOptions, part: (usize, usize)) -> Result<Self> {
        let numbers = PreferenceFile::read_as("weight", USUAL_NAMES, path, text, part)?;
        Ok(Self { path: Some(path.into()), numbers })
    }

    /// One weight for each of `names`. Ids that are no points are passed over.
    pub fn for_points(&self, names: &Names) -> Result<Vec<f64>> {
        self.numbers.over(names, &vec![f64::NAN; names.len()]).map_err(|mut error| {
            error.advice.retain(|&(_, setting)| setting != Setting::UsualPreference);
            self.path.iter().fold(error, |error, path| error.in_file(path))
        })
    }

    /// The same for the points of a process's `share` of a graph, which have these `names`.
    #[doc(hidden)]
    pub fn all_for_part(&self, share: &Share, names: &Names) -> Result<Self> {
        Ok(Self { path: self.path.clone(), numbers: self.numbers.all_for_part(share, names)? })
    }

    /// How many of the ids are not among `names`.
    pub fn strangers(&self, names: &Names) -> usize {
        self.numbers.strangers(names)
    }
}
