//! New points' similarities to earlier ones.

use std::path::Path;

use foldhash::{HashMap, HashMapExt};
use sparse_ap::Edges;

use crate::error::{Result, fail, reading};
use crate::formats::assignments::Exemplars;
use crate::formats::evidence::{Clue, Evidence};
use crate::formats::graph_options::GraphOptions;
use crate::formats::id_list::IdList;
use crate::formats::layout::{EdgeLayout, edge_layout};
use crate::formats::looks::are_e_values;
use crate::formats::sources::name_like;
use crate::ids::names::Names;
use crate::ids::numbers::range;
use crate::setting::Sense;
use crate::tables::content::FileContent;
use crate::tables::plan::{Allow, ReadPlan};
use crate::tables::reader::{ReadRows, TableReader, asking};
use crate::tables::schema::{SAMPLE, Schema};

/// How well some exemplars would suit some new points.
#[derive(Clone, Debug)]
pub struct OfferTable {
    /// The new points.
    pub names: Names,
    /// Edges from a new point to a cluster.
    pub edges: Edges,
    /// Whether smaller values are better.
    pub are_distances: bool,
}

/// Reads `new old similarity` lines, or a matrix with a row for each new point and a column for each
/// exemplar. A list of ids gives all the new points.
pub fn read_offers(
    path: &Path,
    options: &GraphOptions,
    exemplars: &Exemplars,
) -> Result<OfferTable> {
    reading(path, || {
        let content = FileContent::open(path, &options.text)?;
        let base = if let FileContent::Arrays(arrays) = &content { arrays.base } else { 1 };
        let table = content.into_table(options.variable.as_deref(), &["s"])?;
        asking(table, |table| OfferTable::of_table(table, base, options, exemplars))
    })
}

impl OfferTable {
    /// `base` is the usual id of the first row of a matrix.
    pub(crate) fn of_table(
        table: Box<dyn TableReader>,
        base: u32,
        options: &GraphOptions,
        exemplars: &Exemplars,
    ) -> Result<Self> {
        // The list lacks the earlier points, so its lengths give no coverage.
        let (list, options) =
            (options.ids.as_deref(), &GraphOptions { ids: None, ..options.clone() });
        let (schema, count) = (table.schema(), exemplars.names.len());
        let headed = headed_columns(schema, &exemplars.names);
        let layout = if headed.is_some() { None } else { edge_layout(schema, options)? };
        let (mut evidence, sense, (names, edges)) = match layout {
            Some(EdgeLayout { mut plan, listing, sources, .. }) if listing.is_weighted => {
                plan.ids.extend(sources.into_iter().flatten());
                let mut read = table.read(&plan)?;
                name_like(&exemplars.names, &mut read)?;
                let lines = of_lines(read, &exemplars.names, list)?;
                (listing.evidence, listing.sense, lines)
            }
            None if headed.is_some() || schema.used().len() == count => {
                options.refuse_conditions()?;
                let sense = options.sense.unwrap_or(Sense::Similarities);
                let ids = Vec::from_iter((headed.is_some() && !schema.is_numeric(0)).then_some(0));
                let numbers = headed.unwrap_or_else(|| schema.used());
                let plan =
                    ReadPlan { ids, numbers, allow: Allow::missing(sense), ..ReadPlan::default() };
                let first = options.positions(base).base;
                (
                    Evidence::new(Sense::Similarities, []),
                    sense,
                    of_matrix(table.read(&plan)?, first, count, list)?,
                )
            }
            _ => fail!(
                "expected `new old similarity` lines, or a matrix with a column for each of {count} exemplars"
            ),
        };
        evidence.extend(doubts(&edges, exemplars.are_negative));
        evidence.decide(options)?;
        Ok(OfferTable { names, edges, are_distances: sense == Sense::Distances })
    }
}

/// Each exemplar's column, if the headings name them all.
fn headed_columns(schema: &Schema, exemplars: &Names) -> Option<Vec<usize>> {
    let (find, mut columns) = (exemplars.finder(), vec![None; exemplars.len()]);
    for (column, heading) in schema.headers.as_ref()?.iter().enumerate() {
        if let Some(cluster) = find(heading).filter(|_| schema.is_numeric(column)) {
            columns[cluster as usize] = Some(column);
        }
    }
    columns.into_iter().collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

fn of_matrix(
    read: ReadRows,
    first: u32,
    clusters: usize,
    list: Option<&IdList>,
) -> Result<(Names, Edges)> {
    let names = match list {
        Some(list) => list.name_rows(read.rows)?,
        None if read.ids.is_empty() => Names::Counted { first: first.into(), count: read.rows },
        None => Names::distinct(read.spellings(0))?,
    };
    let offer = |(place, &value): (usize, &f64)| {
        ((place / clusters) as u32, (place % clusters) as u32, value)
    };
    Ok((names, read.numbers.iter().enumerate().map(offer).collect()))
}

fn of_lines(
    mut read: ReadRows,
    exemplars: &Names,
    list: Option<&IdList>,
) -> Result<(Names, Edges)> {
    // Each id is spelt and looked up once, however many rows it has.
    let (find, mut clusters) = (exemplars.finder(), HashMap::new());
    let old = read.ids.pop().unwrap_or_default();
    let mut cluster =
        |key| *clusters.entry(key).or_insert_with(|| find(&read.interner.spelling(key)));
    let old: Vec<_> = old.into_iter().map(&mut cluster).collect();
    let mut names = read.interner.number_apart(&mut read.ids);
    if let Some(list) = list {
        names = list.renumber(&names, &mut read.ids[0])?;
    }
    let offer = |row: usize| Some((read.ids[0][row], old[row]?, read.numbers[row]));
    Ok((names, (0..old.len()).filter_map(offer).collect()))
}

/// What suggests that the values are distances, though no name says so.
fn doubts(edges: &Edges, were_negative: bool) -> impl Iterator<Item = Clue> {
    let values = || edges.values.iter().copied().filter(|value| value.is_finite());
    let (least, most) = range(values());
    let doubts = [
        (
            were_negative && least >= 0.0 && most > 0.0,
            "no value is negative, but the similarities in the result are",
        ),
        (are_e_values(values().take(SAMPLE)), "the values look like e-values"),
    ];
    doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| Clue::Doubt(doubt.1.into()))
}
