//! Results as named values, which Python and R turn into their own types.

use sparse_ap::share::Ranks;
use sparse_ap::{Clustering, Grouping, NO_EXEMPLAR, Profile, Scores};
use sparse_ap_driver::{Difference, SweepPoint};
use sparse_ap_io::group_headings;
use sparse_ap_points::Cover;

use crate::comparing::Compared;
use crate::error::Result;
use crate::input::Input;
use crate::numbering::{LabelNumbers, Numbering};
use crate::run::Run;

/// Values with their names. A table has a vector for each column.
pub type Fields = Vec<(&'static str, Field)>;

/// One part of a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// It was not asked for, or is not defined.
    Absent,
    /// True or false.
    Flag(bool),
    /// A number of things.
    Count(usize),
    /// Any number.
    Real(f64),
    /// A word.
    Text(String),
    /// A column of texts.
    Texts(Vec<String>),
    /// A column of truth values.
    Flags(Vec<bool>),
    /// A column of numbers of things.
    Counts(Vec<u32>),
    /// NaN is a missing number.
    Reals(Vec<f64>),
    /// Points, clusters or groups, counted from 0. [`sparse_ap::NO_EXEMPLAR`] is a missing one.
    Indices(Vec<u32>),
    /// Values without names.
    List(Vec<Field>),
    /// Values with names.
    Record(Fields),
}

use Field::{Count, Counts, Flag, Flags, Indices, List, Real, Reals, Record, Text};

fn optional<T>(value: Option<T>, field: impl FnOnce(T) -> Field) -> Field {
    value.map_or(Field::Absent, field)
}

/// The fields that every result has. With sites, exemplars are positions among those, and no site has an entry of its own.
/// The exemplars are in the order of their clusters' numbers, which are listed after an earlier result.
pub fn clustering_fields(clustering: &Clustering, numbering: &Numbering) -> Fields {
    let (numbers, changes) = (&numbering.clusters, numbering.changes);
    let (Scores { netsim, dpsim, expref }, points) = (clustering.scores(), clustering.points());
    vec![
        ("exemplars", Indices(numbers.in_order(clustering.positions(clustering.exemplars())))),
        ("cluster", Indices(numbers.all(&clustering.labels()[..points]))),
        (
            "cluster_numbers",
            optional(changes, |_| Indices(numbers.in_order(numbers.listed().to_vec()))),
        ),
        ("kept", optional(changes, |changes| Count(changes.kept))),
        ("added", optional(changes, |changes| Count(changes.added))),
        ("dropped", optional(changes, |changes| Count(changes.dropped))),
        ("assignment", Indices(clustering.choices())),
        ("similarity", Reals(clustering.similarities()[..points].into())),
        ("netsim", Real(netsim)),
        ("dpsim", Real(dpsim)),
        ("expref", Real(expref)),
    ]
}

/// The clustering whose [`clustering_fields`] these are, for an input with so many `sites`.
/// No field has each open site's preference, so the first gets their total, `expref`.
pub fn clustering_of_fields(
    mut assignment: Vec<u32>,
    mut similarities: Vec<f64>,
    (exemplars, expref): (&[u32], f64),
    sites: usize,
) -> Result<Clustering> {
    if sites > 0 {
        let (points, mut exemplars) = (assignment.len() as u32, exemplars.to_vec());
        exemplars.sort_unstable();
        assignment.iter_mut().for_each(|site| *site = site.saturating_add(points));
        let state =
            |site| if exemplars.binary_search(&site).is_ok() { points + site } else { NO_EXEMPLAR };
        assignment.extend((0..sites as u32).map(state));
        similarities.extend(
            (0..sites as u32)
                .map(|site| if exemplars.first() == Some(&site) { expref } else { 0.0 }),
        );
    }
    Ok(Clustering::partial(assignment, similarities, sites)?)
}

impl Input {
    /// The `texts` of the points, and the `site_texts`.
    pub fn text_fields(&self) -> Fields {
        let (points, sites) =
            self.texts.as_ref().map(|texts| texts.split_at(texts.len() - self.sites)).unzip();
        let field = |texts: &[String]| Field::Texts(texts.into());
        vec![
            ("texts", optional(points, field)),
            ("site_texts", optional(sites.filter(|sites| !sites.is_empty()), field)),
        ]
    }
}

impl Run {
    /// What it adds to the [`clustering_fields`].
    pub fn fields(&self) -> Result<Fields> {
        let (outcome, coverage, agreement) =
            (&self.outcome, self.outcome.coverage, self.agreement()?);
        let scores = |score: fn(&Scores) -> f64| Reals(self.history.iter().map(score).collect());
        let history = vec![
            ("netsim", scores(|scores| scores.netsim)),
            ("dpsim", scores(|scores| scores.dpsim)),
            ("expref", scores(|scores| scores.expref)),
        ];
        let preference = self.preference.map_or_else(|| Reals(self.preferences().into()), Real);
        let clustering = &outcome.clustering;
        let weights = self.weights.as_ref().map(|weights| &weights.values()[..clustering.points()]);
        let mut fields = vec![
            ("weights", optional(weights, |weights| Reals(weights.into()))),
            ("preference", preference),
            ("iterations", Count(outcome.iterations)),
            ("converged", Flag(outcome.converged)),
            ("repaired", Count(outcome.repaired)),
            ("upper_bound", optional(outcome.upper_bound, Real)),
            ("gap", optional(outcome.gap(), Real)),
            ("close_pairs", optional(coverage.and_then(|found| found.close_pairs), Count)),
            ("recall", optional(self.recall(), Real)),
            ("least_clusters", optional(coverage.and_then(|found| found.least_clusters), Count)),
            ("most_covered", optional(coverage.and_then(|found| found.most_weight), Real)),
            ("silhouette", optional(self.silhouette, |silhouette| Real(silhouette.mean))),
            ("adjusted_rand_index", optional(agreement, |found| Real(found.adjusted_rand_index))),
            ("purity", optional(agreement, |found| Real(found.purity))),
            ("history", Record(history)),
            // An iteration without a valid result has an empty assignment.
            ("steps", List(self.steps().into_iter().map(Indices).collect())),
        ];
        fields.extend(group_fields(&self.groups, &self.centres, &self.numbering));
        Ok(fields)
    }

    /// The assignment of each iteration, in the terms of [`Clustering::choices`].
    pub fn steps(&self) -> Vec<Vec<u32>> {
        let clustering = &self.outcome.clustering;
        let choices =
            |step: &Vec<u32>| clustering.positions(&step[..step.len().min(clustering.points())]);
        self.assignments.iter().map(choices).collect()
    }
}

/// The first level's `group` and `modularity`, and as [`level_fields`] all `group_levels` and any
/// `group_centers`.
pub fn group_fields(levels: &[Grouping], centres: &[Vec<u32>], numbering: &Numbering) -> Fields {
    let (first, groups) = (levels.first(), numbering.groups(levels));
    let in_order = |(level, centres)| numbering.level(level).in_order(centres);
    vec![
        ("group", optional(groups.first().cloned(), Indices)),
        ("modularity", optional(first, |level| Real(level.modularity()))),
        ("group_levels", level_fields(groups)),
        ("group_centers", level_fields(centres.iter().cloned().enumerate().map(in_order))),
    ]
}

/// A record with the indices of each level under its heading, which is absent without levels.
pub fn level_fields(levels: impl IntoIterator<Item = Vec<u32>>) -> Field {
    let fields: Fields = group_headings().zip(levels.into_iter().map(Indices)).collect();
    if fields.is_empty() { Field::Absent } else { Record(fields) }
}

/// What a k-center cover adds to the [`clustering_fields`].
pub fn cover_fields(cover: &Cover) -> Fields {
    vec![
        ("centers", Indices(cover.clustering.positions(&cover.centres))),
        ("radii", Reals(cover.radii.clone())),
        ("least_radius", optional(cover.least_radius, Real)),
    ]
}

impl Compared {
    /// The verdict, the scores, and a table of the differences.
    pub fn fields(&self) -> Fields {
        let Self { comparison, ours, .. } = self;
        let parts = || comparison.differences.iter();
        let exemplars = |side: fn(&Difference) -> &[u32]| {
            List(parts().map(|part| Indices(ours.positions(side(part)))).collect())
        };
        let differences = vec![
            ("our_exemplars", exemplars(|part| &part.our_exemplars)),
            ("their_exemplars", exemplars(|part| &part.their_exemplars)),
            ("points", Counts(parts().map(|part| part.points as u32).collect())),
            ("advantage", Reals(parts().map(|part| part.advantage).collect())),
        ];
        let verdict = serde_json::json!(comparison.verdict);
        vec![
            ("verdict", Text(verdict.as_str().unwrap_or_default().into())),
            ("our_netsim", Real(ours.scores().netsim)),
            ("their_netsim", Real(comparison.theirs.scores().netsim)),
            ("adjusted_rand_index", Real(comparison.adjusted_rand_index)),
            ("shared_exemplars", Count(comparison.shared_exemplars)),
            ("invalid_points", Indices(comparison.faults.iter().map(|fault| fault.0).collect())),
            (
                "wrong_sizes",
                Indices(ours.positions(&Vec::from_iter(
                    comparison.wrong_sizes.iter().map(|wrong| wrong.0),
                ))),
            ),
            ("differences", Record(differences)),
        ]
    }
}

/// A table with a row for each preference of a sweep.
pub fn sweep_fields(rows: &[SweepPoint]) -> Fields {
    let reals = |cell: fn(&SweepPoint) -> f64| Reals(rows.iter().map(cell).collect());
    vec![
        ("preference", reals(|row| row.preference)),
        ("clusters", Counts(rows.iter().map(|row| row.clusters as u32).collect())),
        ("netsim", reals(|row| row.scores.netsim)),
        ("dpsim", reals(|row| row.scores.dpsim)),
        ("expref", reals(|row| row.scores.expref)),
        ("stable", Flags(rows.iter().map(|row| row.is_stable).collect())),
        ("silhouette", reals(|row| row.silhouette.unwrap_or(f64::NAN))),
        ("best", Flags(rows.iter().map(|row| row.is_best).collect())),
    ]
}

/// A table with a row for each cluster, largest first. `weights` holds those of the points.
pub fn exemplar_fields(
    clustering: &Clustering,
    numbers: &LabelNumbers,
    weights: Option<&[f64]>,
) -> Fields {
    let rows = clustering.profiles();
    let whole = |cell: fn(&Profile) -> u32| Vec::from_iter(rows.iter().map(cell));
    let reals = |cell: fn(&Profile) -> f64| Reals(rows.iter().map(cell).collect());
    let mut fields = vec![
        ("exemplar", Indices(clustering.positions(&whole(|row| row.exemplar)))),
        ("cluster", Indices(numbers.all(&whole(|row| row.cluster)))),
        ("size", Counts(whole(|row| row.size))),
        ("mean_similarity", reals(|row| row.mean_similarity)),
        ("worst_similarity", reals(|row| row.worst_similarity)),
    ];
    if let Some(weights) = weights.filter(|weights| weights.len() >= clustering.points()) {
        let totals = clustering.totals_on(&Ranks::default(), |i| weights[i]);
        fields
            .push(("weight", Reals(rows.iter().map(|row| totals[row.cluster as usize]).collect())));
    }
    fields
}
