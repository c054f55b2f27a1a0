//! From a request to the checked question that it asks: a job or a sweep.

use sparse_ap::NO_EXEMPLAR;
use sparse_ap::share::Ranks;
use sparse_ap_driver::{Options, Sizes};
use sparse_ap_io::{EarlierResult, Names, PerPoint, Selection, ValueKind};

use crate::argument::Argument;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::job::Job;
use crate::leaders::Leaders;
use crate::levels::Levels;
use crate::merging::Merging;
use crate::representatives::Representatives;
use crate::request::Request;
use crate::sweep::Sweep;
use crate::thresholds::ThresholdSweep;

/// The preferences of a sweep, unless the user says how many.
const USUAL_STEPS: usize = 10;
const MOST_STEPS: usize = 1000;
/// The part of a file that a single process reads: the first of one.
const WHOLE: (usize, usize) = (0, 1);

impl Request {
    /// The clustering that is asked for, with any files of values read.
    pub fn job(&self) -> Result<Job> {
        self.job_for_part(WHOLE)
    }

    /// The job of one process among several, which reads only its `part` of the files.
    #[doc(hidden)]
    pub fn job_for_part(&self, part: (usize, usize)) -> Result<Job> {
        self.check()?;
        let usual = Options::default();
        let options = Options {
            preset: self.preset.unwrap_or(usual.preset),
            preference: self.preference.clone(),
            clusters: self.clusters,
            sizes: Sizes { min: self.min_size, max: self.max_size, capacities: Vec::new() },
            max_iterations: self.maxits,
            convergence_iterations: self.convits,
            damping: self.dampfact,
            noise: !self.nonoise,
            seed: self.seed.unwrap_or(usual.seed),
            effort: self.effort.unwrap_or(usual.effort),
            certify: self.certify,
            exact: self.exact,
            ..usual
        };
        options.check().map_err(Error::usage)?;
        let numbers = |name, kind, given| self.numbers(name, kind, given, part);
        let within = |threshold| Representatives { threshold, is_distinct: self.distinct };
        let job = Job {
            options,
            preferences: numbers("preferences", ValueKind::PREFERENCES, &self.preferences)?,
            leaders: self.leaders()?,
            representatives: self.within.map(within),
            priorities: numbers("priority", ValueKind::PRIORITIES, &self.priority)?,
            weights: numbers("weights", ValueKind::WEIGHTS, &self.weights)?,
            labels: self.read_labels()?,
            merging: Merging {
                levels: self.merge_to.iter().flat_map(Levels::counts).copied().collect(),
                resolution: self.resolution,
                wants_hierarchy: self.hierarchy,
            },
            wants_centres: self.group_centers || self.priority.is_some() && self.within.is_none(),
            wants_silhouette: self.silhouette,
            wants_history: self.details,
            wants_assignments: self.assignments,
            checkpoints: None,
        };
        job.check().map(|()| job)
    }

    /// The numbers that are `given` for the option of this `name`, or this `part` of their file.
    fn numbers(
        &self,
        name: &'static str,
        kind: ValueKind,
        given: &Option<Argument>,
        part: (usize, usize),
    ) -> Result<Option<PerPoint<f64>>> {
        match given {
            Some(Argument::File(path)) => {
                Ok(Some(PerPoint::read_part(kind, path, &self.text_options(), part)?))
            }
            _ => given.clone().map(|given| given.read(name)).transpose(),
        }
    }

    /// Who may lead, with any files read.
    fn leaders(&self) -> Result<Leaders> {
        let selection = |name, given: &Option<Argument>| match given {
            Some(Argument::File(path)) => {
                let read = Selection::read(path, &self.text_options())?;
                Ok(Some(if self.numbers_from_one { read.counting_from_one() } else { read }))
            }
            _ => given.clone().map(|given| given.selection(name, self.first())).transpose(),
        };
        Ok(Leaders {
            keep: selection("keep", &self.keep)?,
            candidates: selection("candidates", &self.candidates)?,
            capacities: self.numbers(
                "capacities",
                ValueKind::CAPACITIES,
                &self.capacities,
                WHOLE,
            )?,
            has_sites: self.has_sites(),
        })
    }

    /// The default options, with the sites, the kept points and the candidates of this `input`. Also any
    /// earlier result that the kept points come from.
    pub fn roles(&self, input: &Input) -> Result<(Options, Option<EarlierResult>)> {
        self.leaders()?.add_to(&Ranks::default(), input, None, Options::default(), &mut Vec::new())
    }

    /// The known classes, unless they are a column of the input.
    pub fn read_labels(&self) -> Result<Option<PerPoint<String>>> {
        let Some(path) = self.label_file() else {
            return self.labels.clone().map(|given| given.read("labels")).transpose();
        };
        Ok(Some(PerPoint::read_labels(path, self.label_column.as_deref(), &self.text_options())?))
    }

    /// The sweep of preferences that is asked for.
    pub fn sweep(&self) -> Result<Sweep> {
        let steps = self.steps.unwrap_or(USUAL_STEPS);
        if self.has_threshold() {
            let error = Error::usage("a sweep tries preferences, which `within` does not use");
            return Err(error.naming(["within"]));
        } else if let Some(name) = self.first_given(&["clusters", "priority"]) {
            let error = Error::usage(format!("in a sweep, `{name}` needs `within`"));
            return Err(error.naming([name, "within"]));
        } else if !(2..=MOST_STEPS).contains(&steps) {
            let message = format!("`steps` must be from 2 to {MOST_STEPS}, but is {steps}");
            return Err(Error::usage(message).naming(["steps"]));
        }
        let Job { options, weights, leaders, .. } = self.job()?;
        let sweep = Sweep { options, preferences: self.tried.clone(), steps, weights, leaders };
        sweep.check().map(|()| sweep)
    }

    /// The sweep of `thresholds` that is asked for.
    pub fn threshold_sweep(&self) -> Result<ThresholdSweep> {
        let refuse = |message: &str| Err(Error::usage(message).naming(["within", "steps"]));
        let thresholds = self.thresholds.clone().map(|given| given.numbers("within"));
        let thresholds = thresholds.transpose()?.unwrap_or_default();
        if !self.tried.is_empty() || self.steps.is_some() {
            return refuse(
                "a sweep with `within` tries thresholds, so it takes no preferences and no `steps`",
            );
        } else if thresholds.is_empty() || !thresholds.iter().all(|within| within.is_finite()) {
            return refuse("`within` must hold one or more finite numbers");
        }
        let job = Self { within: Some(thresholds[0]), ..self.clone() }.job()?;
        Ok(ThresholdSweep { job, thresholds })
    }

    /// Another tool's result as each point's exemplar: from a file, from positions, or from ids.
    /// With sites, the exemplars are among those.
    pub fn assignment(
        &self,
        name: &'static str,
        given: Argument,
        input: &Input,
    ) -> Result<Vec<u32>> {
        let (points, leaders) = (input.point_names(), input.leader_names());
        match given {
            Argument::File(path) => input.read_result(&path, None),
            Argument::ById(_, values) if matches!(*values, Argument::Numbers(_)) => {
                self.points_of(name, *values, &leaders)
            }
            Argument::ById(..) => {
                let ids = given.read::<PerPoint<_>>(name)?.texts(ValueKind::EXEMPLARS, &points)?;
                self.points_of(name, Argument::Texts(ids.values), &leaders)
            }
            listed => self.points_of(name, listed, &leaders),
        }
    }

    /// Texts are ids, and numbers are positions. A missing one gives [`NO_EXEMPLAR`].
    pub(crate) fn points_of(
        &self,
        name: &'static str,
        given: Argument,
        names: &Names,
    ) -> Result<Vec<u32>> {
        let refuse = |message: String| Error::input(message).naming([name]);
        let by_position = |position: f64| match position - f64::from(self.first()) {
            point if point.is_nan() => Ok(NO_EXEMPLAR),
            point if point.fract() == 0.0 && (0.0..names.len() as f64).contains(&point) => {
                Ok(point as u32)
            }
            _ => Err(refuse(format!(
                "`{name}` has {position}, which is no position: no point is there"
            ))),
        };
        match given {
            Argument::Texts(ids) => {
                let find = names.finder();
                let by_id = |id: &String| match find(id) {
                    None if id.is_empty() => Ok(NO_EXEMPLAR),
                    found => found
                        .ok_or_else(|| refuse(format!("`{name}` has {id:?}, which is no point"))),
                };
                ids.iter().map(by_id).collect()
            }
            Argument::Numbers(positions) => positions.into_iter().map(by_position).collect(),
            Argument::ById(_, values) => self.points_of(name, *values, names),
            one => Ok(vec![by_position(one.read(name)?)?]),
        }
    }
}
