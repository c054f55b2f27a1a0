//! Results as R's lists, with all indices counted from 1.

use extendr_api::prelude::*;
use sparse_ap::{Clustering, Hierarchy, Profile, Scores};
use sparse_ap_driver::{Difference, PreferenceRange, SweepPoint};
use sparse_ap_io::{Model, Names};
use sparse_ap_job::{Agreement, Assigned, Compared, Input, Note, Run, Vocabulary};
use sparse_ap_points::{Cover, Space};

use crate::{model, words};

/// What a task gives.
pub enum Answer {
    Clusters(Box<Found>),
    Range(Option<PreferenceRange>, Vec<Note>),
    Sweep(Vec<SweepPoint>, Vec<Note>),
    Centres(Box<Covered>),
    Assignment(Assigned),
}

pub struct Covered {
    pub input: Input,
    pub cover: Cover,
    pub model: Option<Model<Space>>,
}

pub struct Found {
    pub run: Run,
    pub agreement: Option<Agreement>,
    pub compared: Option<Compared>,
}

impl Answer {
    pub fn into_r(self, vocabulary: Vocabulary) -> Robj {
        let (value, notes) = match self {
            Self::Range(range, notes) => {
                let ends = range.map(|r| [r.lowest_exact.unwrap_or(r.lowest), r.highest]);
                (ends.unwrap_or([f64::na(); 2]).into(), notes)
            }
            Self::Sweep(rows, notes) => (sweep(&rows).into(), notes),
            Self::Centres(covered) => (centres(&covered), covered.input.notes),
            Self::Assignment(Assigned { names, choices: best, .. }) => {
                (joined(choices(&best), list!(ids = ids(&names))), Vec::new())
            }
            Self::Clusters(found) => {
                let (value, Found { run, compared, .. }) = (clusters(&found), *found);
                let mut notes = run.notes;
                let own = compared.iter().flat_map(|compared| &compared.notes);
                notes.extend(own.skip(run.input.notes.len()).cloned());
                (value, notes)
            }
        };
        list!(value = value, notes = words::notes(&notes, vocabulary)).into()
    }
}

pub fn integers(values: impl ExactSizeIterator<Item = i32>) -> Robj {
    let mut vector: Robj = Integers::new(values.len()).into();
    let slots = vector.as_integer_slice_mut().into_iter().flatten();
    slots.zip(values).for_each(|(slot, value)| *slot = value);
    vector
}

fn positions(points: &[u32]) -> Robj {
    integers(points.iter().map(|&point| point as i32 + 1))
}

/// `NULL` for what was not asked for.
fn optional(value: Option<impl Into<Robj>>) -> Robj {
    value.map_or(().into(), Into::into)
}

/// `NULL` for 1, 2, 3 and so on. Integers stay numbers if R's hold them.
fn ids(names: &Names) -> Robj {
    let small = |id: i128| i32::try_from(id).ok().filter(|id| !id.is_na());
    let numbers: Option<Vec<_>> = match names {
        Names::Counted { first: 1, .. } => return ().into(),
        &Names::Counted { first, count } => (first..).take(count).map(small).collect(),
        Names::Integers(ids) => ids.iter().copied().map(small).collect(),
        Names::Texts(_) => None,
    };
    let texts = || Strings::from_values((0..names.len() as u32).map(|point| names.get(point)));
    numbers.map_or_else(|| texts().into(), Robj::from)
}

fn joined(first: List, second: List) -> Robj {
    List::from_pairs(first.iter().chain(second.iter()).collect::<Vec<_>>()).into()
}

/// The fields that every result has.
fn shared(input: &Input, clustering: &Clustering, model: Option<&Model<Space>>) -> List {
    let scores = clustering.scores();
    list!(
        exemplars = positions(clustering.exemplars()),
        cluster = positions(&clustering.labels()),
        assignment = positions(clustering.assignment()),
        similarity = clustering.similarities(),
        ids = ids(&input.names),
        netsim = scores.netsim,
        dpsim = scores.dpsim,
        expref = scores.expref,
        edges = input.data.size().1,
        recall = optional(input.recall),
        model = model::to_r(input, model)
    )
}

fn centres(Covered { input, cover, model }: &Covered) -> Robj {
    let own = list!(
        centers = positions(&cover.centres),
        radii = &cover.radii,
        least_radius = optional(cover.least_radius)
    );
    joined(shared(input, &cover.clustering, model.as_ref()), own)
}

fn clusters(Found { run, agreement, compared }: &Found) -> Robj {
    let Run { input, outcome, .. } = run;
    let preference = run.preference().map_or_else(|| (&outcome.preferences).into(), Robj::from);
    let own = list!(
        group = optional(run.groups.as_ref().map(|groups| positions(groups.labels()))),
        preference = preference,
        iterations = outcome.iterations as i32,
        converged = outcome.converged,
        repaired = outcome.repaired as i32,
        upper_bound = optional(outcome.upper_bound),
        gap = optional(outcome.gap()),
        close_pairs = optional(outcome.coverage.and_then(|coverage| coverage.close_pairs)),
        least_clusters = optional(outcome.coverage.and_then(|coverage| coverage.least_clusters)),
        silhouette = optional(run.silhouette.map(|silhouette| silhouette.mean)),
        adjusted_rand_index = optional(agreement.map(|rating| rating.adjusted_rand_index)),
        purity = optional(agreement.map(|rating| rating.purity)),
        history = history(&run.history),
        steps = steps(&run.assignments),
        tree = optional(run.hierarchy.as_ref().map(tree)),
        comparison = optional(compared.as_ref().map(comparison))
    );
    let model = input.model(outcome.clustering.exemplars());
    joined(shared(input, &outcome.clustering, model.as_ref()), own)
}

fn sweep(rows: &[SweepPoint]) -> List {
    let reals = |cell: fn(&SweepPoint) -> f64| rows.iter().map(cell).collect_robj();
    list!(
        preference = reals(|row| row.preference),
        clusters = integers(rows.iter().map(|row| row.clusters as i32)),
        netsim = reals(|row| row.scores.netsim),
        dpsim = reals(|row| row.scores.dpsim),
        stable = rows.iter().map(|row| row.is_stable).collect_robj(),
        silhouette = reals(|row| row.silhouette.unwrap_or(f64::na())),
        best = rows.iter().map(|row| row.is_best).collect_robj()
    )
}

/// For each new point the position of its choice and that similarity, or `NA`.
pub fn choices(choices: &[Option<(u32, f64)>]) -> List {
    let all = || choices.iter().copied();
    list!(
        choice = integers(all().map(|choice| choice.map_or(i32::na(), |(k, _)| k as i32 + 1))),
        similarity = all().map(|choice| choice.map_or(f64::na(), |(_, s)| s)).collect_robj()
    )
}

fn history(steps: &[Scores]) -> List {
    let column = |score: fn(&Scores) -> f64| steps.iter().map(score).collect_robj();
    list!(netsim = column(|s| s.netsim), dpsim = column(|s| s.dpsim), expref = column(|s| s.expref))
}

/// An iteration without a valid result has an empty vector.
fn steps(assignments: &[Vec<u32>]) -> List {
    List::from_values(assignments.iter().map(|assignment| positions(assignment)))
}

/// The fields of an `hclust`, in which leaves are negative and merges count from 1.
fn tree(hierarchy: &Hierarchy) -> List {
    let links = hierarchy.links();
    let leaves = links.len() as u32 + 1;
    let (mut order, mut open) = (Vec::new(), vec![2 * leaves - 2]);
    while let Some(node) = open.pop() {
        match node.checked_sub(leaves) {
            Some(link) => open.extend(links[link as usize].children.iter().rev()),
            None => order.push(node),
        }
    }
    let node = |node: u32| node.checked_sub(leaves).map_or(-1 - node as i32, |at| at as i32 + 1);
    let side = |side: usize| integers(links.iter().map(|link| node(link.children[side])));
    let height = links.iter().map(|link| link.height).collect_robj();
    list!(left = side(0), right = side(1), height = height, order = positions(&order))
}

fn comparison(Compared { comparison, ours, .. }: &Compared) -> List {
    let invalid: Vec<_> = comparison.faults.iter().map(|fault| fault.0).collect();
    let parts = || comparison.differences.iter();
    let exemplars = |side: fn(&Difference) -> &[u32]| {
        List::from_values(parts().map(|part| positions(side(part))))
    };
    list!(
        verdict = serde_json::json!(comparison.verdict).as_str(),
        our_netsim = ours.scores().netsim,
        their_netsim = comparison.theirs.scores().netsim,
        adjusted_rand_index = comparison.adjusted_rand_index,
        shared_exemplars = comparison.shared_exemplars as i32,
        invalid_points = positions(&invalid),
        differences = list!(
            our_exemplars = exemplars(|part| &part.our_exemplars),
            their_exemplars = exemplars(|part| &part.their_exemplars),
            points = integers(parts().map(|part| part.points as i32)),
            advantage = parts().map(|part| part.advantage).collect_robj()
        )
    )
}

pub fn profiles(clustering: &Clustering) -> Robj {
    let rows = clustering.profiles();
    let counts = |cell: fn(&Profile) -> u32| integers(rows.iter().map(|row| cell(row) as i32));
    let reals = |cell: fn(&Profile) -> f64| {
        rows.iter().map(|row| Some(cell(row)).filter(|value| !value.is_nan())).collect_robj()
    };
    list!(
        exemplar = counts(|row| row.exemplar + 1),
        cluster = counts(|row| row.cluster + 1),
        size = counts(|row| row.size),
        mean_similarity = reals(|row| row.mean_similarity),
        worst_similarity = reals(|row| row.worst_similarity)
    )
    .into()
}
