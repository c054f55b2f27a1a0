//! What a user may choose, and the same once it is checked.

use sparse_ap::Preference;

use crate::error::{Error, refuse, require};
use crate::sizes::Sizes;
use crate::tuning::Tuning;

/// A set of values for the other options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// Few messages in single precision, then local search: faster and better.
    #[default]
    Default,
    /// The steps and defaults of MATLAB's `apclusterSparse`.
    Matlab,
}

/// `None` leaves a choice to the preset.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Where the choices that are left open come from.
    pub preset: Preset,
    /// How readily each point becomes an exemplar.
    pub preference: Option<Preference>,
    /// Exactly this many exemplars.
    pub clusters: Option<usize>,
    /// These points are exemplars, whatever they cost.
    pub keep: Vec<u32>,
    /// Each point's exemplar in an earlier result, as a point of this input, or `NO_EXEMPLAR`.
    /// Empty if there is none. It is only a hint that saves work, and is never trusted.
    pub earlier: Vec<u32>,
    /// Only these points, and kept ones, may be exemplars.
    pub candidates: Option<Vec<u32>>,
    /// The last so many points are sites. Only they can lead, and they need no exemplar.
    pub sites: usize,
    /// How large a cluster may be.
    pub sizes: Sizes,
    /// MATLAB's `maxits`.
    pub max_iterations: Option<usize>,
    /// MATLAB's `convits`: stop once the exemplars have been the same for this many iterations.
    pub convergence_iterations: Option<usize>,
    /// MATLAB's `dampfact`, from 0.5 up to but excluding 1.
    pub damping: Option<f64>,
    /// Whether to break ties between messages with noise.
    pub noise: bool,
    /// Seeds the noise and the search.
    pub seed: u64,
    /// 1, 2 or 3: more time for a better net similarity.
    pub effort: u8,
    /// Whether to prove an upper bound on the net similarity.
    pub certify: bool,
    /// Whether a threshold's search among points must find every close pair. By default it must unless
    /// there are many wide rows. For distinct exemplars or a bound it always must.
    pub exact: Option<bool>,
    /// For tests and benchmarks. It changes freely.
    #[doc(hidden)]
    pub tuning: Tuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            preference: None,
            clusters: None,
            keep: Vec::new(),
            earlier: Vec::new(),
            candidates: None,
            sites: 0,
            sizes: Sizes::default(),
            max_iterations: None,
            convergence_iterations: None,
            damping: None,
            noise: true,
            seed: 0,
            effort: 1,
            certify: false,
            exact: None,
            tuning: Tuning::default(),
        }
    }
}

impl Options {
    /// The default preset with this preference.
    pub fn with_preference(preference: impl Into<Preference>) -> Self {
        Self { preference: Some(preference.into()), ..Self::default() }
    }

    /// The preference that was given, or the preset's.
    pub fn preference(&self) -> &Preference {
        let usual =
            if self.preset == Preset::Matlab { &Preference::MEDIAN } else { &Preference::Auto };
        self.preference.as_ref().unwrap_or(usual)
    }

    /// Whether the run finds a preference of its own: one that favours the given number of clusters.
    pub fn finds_preference(&self) -> bool {
        self.clusters.is_some() && self.preference.is_none()
    }

    /// Fails where a run with these options would, whatever its input.
    pub fn check(&self) -> Result<(), Error> {
        self.preference().check()?;
        self.sizes.check()?;
        require("the effort", "1, 2 or 3", self.effort, (1..=3).contains(&self.effort))?;
        for (option, count) in [
            ("the number of clusters", self.clusters),
            ("the number of iterations (maxits)", self.max_iterations),
            ("the number of stable iterations (convits)", self.convergence_iterations),
        ] {
            require(option, "at least 1", 0, count != Some(0))?;
        }
        if self.preset == Preset::Matlab {
            refuse(&[
                (
                    self.clusters.is_some() || self.effort > 1,
                    "an exact number of clusters and a higher effort need local search, which the MATLAB preset leaves out",
                ),
                (!self.keep.is_empty(), "the MATLAB preset cannot keep points as exemplars"),
                (
                    self.candidates.is_some(),
                    "the MATLAB preset cannot limit the exemplars to candidates",
                ),
                (self.sites > 0, "the MATLAB preset cannot tell sites from points"),
                (!self.sizes.is_empty(), "the MATLAB preset takes no limits on the sizes"),
            ])?;
        }
        let Some(damping) = self.damping else { return Ok(()) };
        require("the damping", "at least 0.5 and below 1", damping, (0.5..1.0).contains(&damping))
    }
}

/// Options that are known to be sound. Only a hub changes them during a run: it is one cluster more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub preset: Preset,
    pub clusters: Option<usize>,
    /// See [`Options::finds_preference`].
    pub finds_preference: bool,
    /// Whether the problem forbids some points to be exemplars.
    pub forbids: bool,
    /// The problem's points, with its sites. One more in a solver's graph is a hub.
    pub points: usize,
    /// How many of those, at the end, are sites.
    pub sites: usize,
    pub max_iterations: Option<usize>,
    pub convergence_iterations: Option<usize>,
    pub damping: Option<f64>,
    /// The seed of the noise, if there is any.
    pub noise: Option<u64>,
    pub seed: u64,
    pub effort: usize,
    pub certify: bool,
    pub is_exact: Option<bool>,
    pub tuning: Tuning,
}

impl Settings {
    /// For a step that is not the user's own run, so that their rules for the messages do not apply.
    pub fn plain(self, effort: usize) -> Self {
        Self { max_iterations: None, convergence_iterations: None, damping: None, effort, ..self }
    }

    pub fn new(options: &Options) -> Result<Self, Error> {
        options.check()?;
        Ok(Self {
            preset: options.preset,
            clusters: options.clusters,
            finds_preference: options.finds_preference(),
            forbids: false,
            points: usize::MAX,
            sites: 0,
            max_iterations: options.max_iterations,
            convergence_iterations: options.convergence_iterations,
            damping: options.damping,
            noise: options.noise.then_some(options.seed),
            seed: options.seed,
            effort: options.effort.into(),
            certify: options.certify,
            is_exact: options.exact,
            tuning: options.tuning,
        })
    }
}
