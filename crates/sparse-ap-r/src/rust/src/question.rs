//! From R's arguments to a job.

use std::path::{Path, PathBuf};

use extendr_api::prelude::*;
use sparse_ap::Cancel;
use sparse_ap_driver::{Options, Preference, Preset};
use sparse_ap_io::Output;
use sparse_ap_job::{
    Compared, Error, Job, Merging, Purpose, Report, Representatives, Result, Run, Sweep,
};
use sparse_ap_points::{Metric, Reach};

use crate::answer::{Answer, Covered, Found};
use crate::arguments::{Arguments, POSITIVE};
use crate::model::Earlier;
use crate::per_point::PerPoint;
use crate::source::Source;

/// What is wanted from an input.
pub enum Question {
    Clusters(Box<Wanted>),
    Range { is_exact: bool },
    Sweep(Box<Sweep>),
    Centres(Centres),
    Assignment { earlier: Earlier, within: Option<f64> },
}

/// A k-center cover, whose first centre is known only once the points are.
pub struct Centres {
    start: Start,
    clusters: Option<usize>,
    radius: Option<f64>,
}

enum Start {
    Position(usize),
    Id(String),
}

/// A job, and what can only be added to it once the points are known.
pub struct Wanted {
    job: Job,
    labels: Option<PerPoint>,
    theirs: Option<PerPoint>,
    report: Option<PathBuf>,
}

impl Question {
    pub fn new(caller: &str, arguments: &Arguments) -> Result<Self> {
        Ok(match caller {
            "preferenceRange" => Self::Range { is_exact: arguments.flag("exact")? },
            "preference_sweep" => Self::Sweep(sweep(arguments)?.into()),
            "kcenter" => Self::Centres(Centres::new(arguments)?),
            "predict" => Self::Assignment {
                earlier: Earlier::new(arguments)?,
                within: arguments.number("within")?,
            },
            _ => Self::Clusters(Wanted::new(arguments)?.into()),
        })
    }

    pub fn answer(self, source: Source, cancel: &mut Cancel) -> Result<Answer> {
        match self {
            Self::Clusters(wanted) => wanted.answer(source, cancel),
            Self::Range { is_exact } => {
                let input = source.read(Purpose::default(), cancel)?;
                Ok(Answer::Range(input.data.preference_range(is_exact, cancel)?, input.notes))
            }
            Self::Sweep(sweep) => {
                let input = source.read(sweep.purpose(), cancel)?;
                Ok(Answer::Sweep(sweep.run(&input, cancel)?, input.notes))
            }
            Self::Centres(centres) => centres.answer(source, cancel),
            Self::Assignment { earlier, within } => {
                source.assign(earlier, within, cancel).map(Answer::Assignment)
            }
        }
    }
}

impl Centres {
    fn new(arguments: &Arguments) -> Result<Self> {
        let start = match arguments.get("start").is_some_and(Robj::is_string) {
            true => arguments.text("start")?.map(Start::Id),
            false => arguments.count("start", POSITIVE)?.map(Start::Position),
        };
        let (clusters, radius) =
            (arguments.count("clusters", POSITIVE)?, arguments.number("radius")?);
        if clusters.is_none() && radius.is_none() {
            return Err(Error::usage("give `clusters` or `radius`"));
        }
        Ok(Self { start: start.unwrap_or(Start::Position(1)), clusters, radius })
    }

    fn answer(self, source: Source, cancel: &Cancel) -> Result<Answer> {
        let Self { start, clusters, radius } = self;
        let input = source.read(Purpose::Covering, cancel)?;
        let start = match start {
            Start::Id(id) => input.names.finder()(&id),
            Start::Position(place) => (place <= input.names.len()).then(|| place as u32 - 1),
        };
        let start = start.ok_or_else(|| Error::input("`start` is no point of the input"))?;
        let cover = input.data.kcenter(Reach { start, clusters, radius }, cancel)?;
        let mut model = input.model(cover.clustering.exemplars());
        // New points are measured as the radius is.
        if let Some(model) =
            model.as_mut().filter(|model| model.space.metric == Metric::SqEuclidean)
        {
            model.space.metric = Metric::Euclidean;
        }
        Ok(Answer::Centres(Covered { input, cover, model }.into()))
    }
}

impl Wanted {
    fn new(arguments: &Arguments) -> Result<Self> {
        let labels = PerPoint::new(arguments, "labels")?;
        let theirs = PerPoint::new(arguments, "compare")?;
        let report = arguments.text("report")?.map(PathBuf::from);
        Ok(Self { job: job(arguments)?, labels, theirs, report })
    }

    fn answer(self, source: Source, cancel: &mut Cancel) -> Result<Answer> {
        let Self { mut job, labels, theirs, report } = self;
        let files = [&labels, &theirs].into_iter().flatten().filter_map(PerPoint::path);
        let inputs: Vec<_> = files.chain(source.path()).collect();
        let open = |path: &Path| {
            Output::check_distinct(&inputs, &[path]).and_then(|()| Output::create(path))
        };
        let report = report.as_deref().map(open).transpose()?;
        let input = source.read(job.purpose(), cancel)?;
        if let Some(labels) = labels {
            job.labels = Some(labels.into_labels(&input.names)?);
        }
        let theirs = theirs.map(|theirs| theirs.into_assignment(&input.names)).transpose()?;
        let run = job.run(input.into(), cancel)?;
        if let Some(output) = report {
            write_report(&job, &run, output, cancel)?;
        }
        let compared = theirs.map(|theirs| compare(job, &run, &theirs, cancel)).transpose()?;
        Ok(Answer::Clusters(Found { agreement: run.agreement()?, run, compared }.into()))
    }
}

fn job(arguments: &Arguments) -> Result<Job> {
    let presets = [("default", Preset::Default), ("matlab", Preset::Matlab)];
    let options = Options {
        preset: arguments.one_of("preset", &presets)?.unwrap_or_default(),
        preference: preference(arguments)?,
        clusters: arguments.count("clusters", POSITIVE)?,
        max_iterations: arguments.count("maxits", POSITIVE)?,
        convergence_iterations: arguments.count("convits", POSITIVE)?,
        damping: arguments.number("dampfact")?,
        noise: !arguments.flag("nonoise")?,
        seed: arguments.number("seed")?.unwrap_or(0.0) as i64 as u64,
        effort: arguments.count("effort", 1..=3)?.unwrap_or(1) as u8,
        certify: arguments.flag("certify")?,
    };
    let groups = arguments.parsed("merge_to")?;
    let job = Job {
        options,
        preferences: numbers(arguments, "preferences")?,
        representatives: representatives(arguments)?,
        priorities: numbers(arguments, "priority")?,
        weights: numbers(arguments, "weights")?,
        merging: Merging { groups, wants_hierarchy: groups.is_some() },
        wants_silhouette: arguments.flag("silhouette")?,
        wants_history: arguments.flag("details")?,
        wants_assignments: arguments.flag("assignments")?,
        ..Job::default()
    };
    job.check().map(|()| job)
}

fn numbers(arguments: &Arguments, name: &str) -> Result<Option<sparse_ap_job::PerPoint<f64>>> {
    Ok(match arguments.pairs(name)? {
        Some(pairs) => Some(sparse_ap_job::PerPoint::named(pairs)),
        None => arguments.vector(name)?.map(sparse_ap_job::PerPoint::listed),
    })
}

fn sweep(arguments: &Arguments) -> Result<Sweep> {
    let Job { options, weights, .. } = job(arguments)?;
    let rules = arguments.texts("tried")?.unwrap_or_default();
    let preferences =
        rules.iter().map(|rule| rule.parse().map_err(Error::usage)).collect::<Result<_>>()?;
    let steps = arguments.count("steps", 2..=1000)?.unwrap_or(10);
    let sweep = Sweep { options, preferences, steps, weights };
    sweep.check().map(|()| sweep)
}

fn preference(arguments: &Arguments) -> Result<Option<Preference>> {
    if arguments.get("preference").is_some_and(Robj::is_string) {
        return arguments.parsed("preference");
    }
    let given = arguments.vector("preference")?;
    let given =
        given.map(|values| if values.len() == 1 { values[0].into() } else { values.into() });
    Ok(given.or(arguments.number("q")?.map(Preference::Quantile)))
}

fn representatives(arguments: &Arguments) -> Result<Option<Representatives>> {
    let is_distinct = arguments.flag("distinct")?;
    match arguments.number("within")? {
        None if is_distinct || arguments.get("priority").is_some() => {
            Err(Error::usage("`distinct` and `priority` need `within`"))
        }
        threshold => Ok(threshold.map(|threshold| Representatives { threshold, is_distinct })),
    }
}

fn write_report(job: &Job, run: &Run, mut output: Output, cancel: &Cancel) -> Result<()> {
    let within = job.representatives.as_ref().map(|wanted| wanted.threshold);
    let report = Report { title: "Clusters", notes: &run.notes, within, ..Report::default() };
    let page = run.view().report(&report, cancel)?;
    output.write_with(|_, writer| Ok(writer.write_all(page.as_bytes())?))?;
    Ok(Output::commit([output])?)
}

fn compare(mut job: Job, run: &Run, theirs: &[u32], cancel: &mut Cancel) -> Result<Compared> {
    if job.options.clusters.is_some() && job.preferences.is_none() {
        job.options.preference = Some(run.outcome.preferences.clone().into());
    }
    job.compare(&run.input, theirs, Some(run.outcome.clustering.assignment().into()), cancel)
}
