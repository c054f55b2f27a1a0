//! What a user may choose, and the same once it is checked and completed from the preset.

use sparse_ap::Preference;

use crate::error::Error;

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
}

impl Default for Options {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            preference: None,
            clusters: None,
            max_iterations: None,
            convergence_iterations: None,
            damping: None,
            noise: true,
            seed: 0,
            effort: 1,
            certify: false,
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

    /// Fails where a run with these options would, whatever its input.
    pub fn check(&self) -> Result<(), Error> {
        Settings::new(self).map(drop)
    }
}

/// When message passing has done its work.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    /// The exemplars were the same in this many iterations.
    Stable(usize),
    /// The repaired result's shortfall fell by less than this share twice in a row.
    Flat(f64),
}

/// Options that are known to be sound.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub preset: Preset,
    pub clusters: Option<usize>,
    pub max_iterations: usize,
    pub stop: Stop,
    pub damping: f64,
    /// The seed of the noise, if there is any.
    pub noise: Option<u64>,
    pub seed: u64,
    /// 0 is for a rough result that will be improved on.
    pub effort: usize,
    /// The graph stands for all pairs, so that a cluster may have any size.
    pub has_large_clusters: bool,
    /// The graph holds only some of the candidates, so its descent says little about what is left to find.
    pub always_anneals: bool,
    pub certify: bool,
}

impl Settings {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let &Options { preset, clusters, seed, certify, .. } = options;
        options.preference().check()?;
        require("the effort", "1, 2 or 3", options.effort, (1..=3).contains(&options.effort))?;
        let counts = [
            ("the number of clusters", clusters),
            ("the number of iterations (maxits)", options.max_iterations),
            ("the number of stable iterations (convits)", options.convergence_iterations),
        ];
        counts
            .into_iter()
            .try_for_each(|(option, count)| require(option, "at least 1", 0, count != Some(0)))?;
        if preset == Preset::Matlab && (clusters.is_some() || options.effort > 1) {
            let reason = "an exact number of clusters and a higher effort need local search, which the MATLAB preset leaves out";
            return Err(Error::Unsupported(reason.into()));
        }
        let effort = usize::from(options.effort);
        let (max_iterations, stop, damping) = match (preset, effort) {
            (Preset::Matlab, _) => (1000, Stop::Stable(100), 0.9),
            (_, 1) => (163, Stop::Flat(0.015), 0.6),
            (_, 2) => (600, Stop::Flat(0.003), 0.6),
            (..) => (2000, Stop::Flat(0.0005), 0.65),
        };
        let is_tuned = options.damping.is_some() || options.convergence_iterations.is_some();
        let max_iterations =
            options.max_iterations.unwrap_or(if is_tuned { 1000 } else { max_iterations });
        let stop = options.convergence_iterations.map_or(stop, Stop::Stable);
        let damping = options.damping.unwrap_or(damping);
        require("the damping", "at least 0.5 and below 1", damping, (0.5..1.0).contains(&damping))?;
        let noise = options.noise.then_some(seed);
        Ok(Self {
            preset,
            clusters,
            max_iterations,
            stop,
            damping,
            noise,
            seed,
            effort,
            has_large_clusters: false,
            always_anneals: false,
            certify,
        })
    }
}

fn require(
    option: &'static str,
    rule: &'static str,
    value: impl ToString,
    holds: bool,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::BadOption { option, rule, value: value.to_string() }) }
}
