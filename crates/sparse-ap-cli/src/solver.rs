//! The options that choose the clusters.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sparse_ap_driver::{Options, Preference, Preset};
use sparse_ap_io::{GraphOptions, PreferenceFile};

use crate::Usage;
use crate::input::{Input, InputArgs};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum PresetName {
    /// Few messages, then local search: faster and better
    #[default]
    Default,
    /// The steps and defaults of MATLAB's apclusterSparse
    Matlab,
}

/// How hard and in which way to work.
#[derive(clap::Args)]
#[command(next_help_heading = "Solving")]
pub struct MethodArgs {
    /// A set of values for the other options
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    preset: PresetName,
    /// More time for a better net similarity
    #[arg(long, value_name = "1..3", default_value_t = 1)]
    effort: u8,
    /// The most iterations
    #[arg(long, visible_alias = "max-iter", value_name = "N")]
    maxits: Option<usize>,
    /// Stop once the exemplars have been the same for N iterations
    #[arg(long, visible_alias = "convergence-iter", value_name = "N")]
    convits: Option<usize>,
    /// The share of its old value that a message keeps, from 0.5 to below 1
    #[arg(long, visible_alias = "damping", value_name = "X", allow_negative_numbers = true)]
    dampfact: Option<f64>,
    /// Add no noise to break ties
    #[arg(long)]
    nonoise: bool,
    /// Seeds the noise and the search
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl MethodArgs {
    pub fn options(&self) -> Options {
        Options {
            preset: if matches!(self.preset, PresetName::Matlab) {
                Preset::Matlab
            } else {
                Preset::Default
            },
            max_iterations: self.maxits,
            convergence_iterations: self.convits,
            damping: self.dampfact,
            noise: !self.nonoise,
            seed: self.seed,
            effort: self.effort,
            ..Options::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing the clusters")]
pub struct SolverArgs {
    /// Higher gives more clusters: a number, auto, median, min, a quantile such as q0.25, or diagonal
    /// [default: auto; median with the MATLAB preset]
    #[arg(short, long, value_name = "P", allow_hyphen_values = true)]
    preference: Option<Preference>,
    /// One number per point in order, or `id number` lines
    #[arg(long, value_name = "FILE", conflicts_with = "preference")]
    pub preferences: Option<PathBuf>,
    /// Exactly K exemplars
    #[arg(long, value_name = "K")]
    pub clusters: Option<usize>,
    /// Also prove an upper bound on the best possible net similarity
    #[arg(long)]
    pub certify: bool,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn checked(options: Options) -> Result<Options> {
    options.check().map_err(|error| Usage(error.to_string()))?;
    Ok(options)
}

impl SolverArgs {
    /// The options, without the preferences that files hold.
    pub fn options(&self) -> Result<Options> {
        checked(Options {
            preference: self.preference.clone(),
            clusters: self.clusters,
            certify: self.certify,
            ..self.method.options()
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.preferences.as_deref().into_iter()
    }

    pub fn read_preferences(&self, input: &InputArgs) -> Result<Option<PreferenceFile>> {
        Ok(self
            .preferences
            .as_deref()
            .map(|path| PreferenceFile::read(path, &input.text_options()))
            .transpose()?)
    }

    /// Reads the input, with `read`, in the way that these options imply, and completes them from it.
    pub fn load(
        &self,
        input: &InputArgs,
        file: Option<PreferenceFile>,
        read: impl FnOnce(&GraphOptions) -> Result<Input>,
    ) -> Result<(Input, Options)> {
        let mut options = self.options()?;
        let like_matlab = options.preset == Preset::Matlab;
        let has_preference = file.is_some()
            || options
                .preference
                .as_ref()
                .is_some_and(|preference| *preference != Preference::Auto);
        let least_size = file.as_ref().and_then(PreferenceFile::size).filter(|_| like_matlab);
        let mut input = read(&GraphOptions {
            like_matlab,
            has_preference,
            least_size,
            ..input.graph_options()
        })?;
        if let Some(file) = file {
            options.preference = Some(file.for_points(&input.names)?.into());
        } else if let (None, Some(values)) = (&options.preference, input.preferences.take()) {
            options.preference =
                Some(if let [value] = values[..] { value.into() } else { values.into() });
        }
        if let (Some(Preference::Diagonal), Some(graph)) = (&options.preference, input.data.graph())
            && let Err(sparse_ap::Error::MissingDiagonal { point }) =
                Preference::Diagonal.resolve(graph)
        {
            anyhow::bail!(
                "-p diagonal needs a line `i i s` for every point, but {:?} has none",
                input.names.get(point)
            );
        }
        Ok((input, options))
    }
}
