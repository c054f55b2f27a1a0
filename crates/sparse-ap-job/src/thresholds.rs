//! One input at many thresholds.

use sparse_ap::share::Ranks;
use sparse_ap_driver::{Coverage, Observer, Outcome, covers};
use sparse_ap_io::number_text;
use sparse_ap_report::Figure;

use crate::error::{Error, ErrorKind, Result};
use crate::fields::{Field, Fields};
use crate::input::Input;
use crate::job::{Job, Resolved};
use crate::note::Note;
use crate::purpose::Purpose;

/// The thresholds to try, and how to cover at each.
#[derive(Clone, Debug)]
pub struct ThresholdSweep {
    /// It asks for representatives, whose own threshold is not used.
    pub job: Job,
    /// In the input's own terms, and in any order.
    pub thresholds: Vec<f64>,
}

/// One threshold's result.
#[derive(Clone, Debug, PartialEq)]
pub struct ThresholdPoint {
    /// The threshold, in the input's own terms.
    pub within: f64,
    /// The number of exemplars.
    pub clusters: usize,
    /// What they cover, and what is proved of them.
    pub coverage: Coverage,
}

/// What a [`ThresholdSweep`] gives.
#[derive(Clone, Debug)]
pub struct Swept {
    /// From the loosest threshold to the tightest.
    pub rows: Vec<ThresholdPoint>,
    /// Whether the number of clusters was given, so that points may be left out.
    pub covers_most: bool,
    /// What the options named in vain. The input has its own notes.
    pub notes: Vec<Note>,
}

impl ThresholdSweep {
    /// What its input is to be read for.
    pub fn purpose(&self) -> Purpose {
        self.job.purpose()
    }

    /// One result for each threshold.
    pub fn run(&self, input: &Input, observer: &mut dyn Observer) -> Result<Swept> {
        let (job, ranks, mut notes) = (&self.job, &Ranks::default(), Vec::new());
        let Some(wanted) = &job.representatives else {
            return Err(Error::usage("a sweep of thresholds needs a job with representatives"));
        };
        let level = |&threshold: &f64| Ok((input.least_similarity(threshold)?, threshold));
        let mut levels = self.thresholds.iter().map(level).collect::<Result<Vec<_>>>()?;
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        levels.dedup();
        let (similarities, thresholds): (Vec<_>, Vec<_>) = levels.into_iter().unzip();
        let Resolved { weights, options, .. } = job.resolve(ranks, input, &mut notes)?;
        let within = wanted.resolve(ranks, input, job.priorities.as_ref(), &mut notes)?;
        let mut rows = Vec::new();
        let record = |Outcome { clustering, coverage, .. }| {
            let (within, clusters) = (thresholds[rows.len()], clustering.count());
            rows.extend(coverage.map(|coverage| ThresholdPoint { within, clusters, coverage }));
        };
        let solved = input.data.with_subject(&observer.cancel(), |subject| {
            covers(subject, weights.as_ref(), &within, &similarities, &options, observer, record)
        });
        solved.map_err(|error| match input.explain(ranks, error, None, true) {
            error if error.kind != ErrorKind::Input => error,
            error => error.about(format!("within {}", number_text(thresholds[rows.len()]))),
        })?;
        Ok(Swept { rows, covers_most: options.clusters.is_some(), notes })
    }
}

impl Swept {
    /// A plot of the column that changes.
    pub fn figure(&self) -> Figure {
        let row = |at: &ThresholdPoint| (at.within, at.clusters, at.coverage.covered_weight);
        let (within, clusters, covered): (Vec<_>, Vec<_>, Vec<_>) =
            self.rows.iter().map(row).collect();
        Figure::thresholds(&within, &clusters, self.covers_most.then_some(&covered))
    }

    /// A table with a row for each threshold. It has only the columns that the options call for.
    pub fn fields(&self) -> Fields {
        let rows = || self.rows.iter();
        let counts = |cell: fn(&ThresholdPoint) -> Option<usize>| {
            rows()
                .map(|row| cell(row).map(|count| count as u32))
                .collect::<Option<_>>()
                .map(Field::Counts)
        };
        let reals = |cell: fn(&ThresholdPoint) -> Option<f64>| {
            rows().map(cell).collect::<Option<_>>().map(Field::Reals)
        };
        let partial = |column: Option<Field>| column.filter(|_| self.covers_most);
        let is_hashed = rows().any(|row| row.coverage.recall.is_some());
        let columns = [
            ("within", reals(|row| Some(row.within))),
            ("clusters", counts(|row| Some(row.clusters))),
            (
                "close_pairs",
                reals(|row| Some(row.coverage.close_pairs.map_or(f64::NAN, |n| n as f64))),
            ),
            ("least_clusters", counts(|row| row.coverage.least_clusters)),
            ("covered_points", partial(counts(|row| Some(row.coverage.covered_points)))),
            ("covered_weight", partial(reals(|row| Some(row.coverage.covered_weight)))),
            ("most_weight", reals(|row| row.coverage.most_weight)),
            ("recall", reals(|row| row.coverage.recall.or(Some(1.0))).filter(|_| is_hashed)),
        ];
        columns.into_iter().filter_map(|(name, column)| Some((name, column?))).collect()
    }
}
