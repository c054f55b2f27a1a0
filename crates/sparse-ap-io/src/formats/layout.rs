//! Decides whether a table lists edges or is a matrix, and what its columns stand for.

use crate::error::{Result, excerpt, fail};
use crate::formats::conditions::{Condition, add_filter};
use crate::formats::ends::find_ends;
use crate::formats::evidence::{Clue, Evidence};
use crate::formats::graph_options::GraphOptions;
use crate::formats::known::recognise;
use crate::formats::listing::Listing;
use crate::formats::one_set::Ids;
use crate::formats::site_table::find_pairs;
use crate::formats::sources::find_sources;
use crate::formats::value_column::find_value;
use crate::note::Note;
use crate::setting::{GraphFormat, Sense, Setting};
use crate::tables::plan::{Allow, ReadPlan};
use crate::tables::schema::{Kind, Schema};
use crate::tables::words::{self, Noun};

/// What the columns of an edge list stand for.
pub(crate) struct EdgeLayout {
    pub plan: ReadPlan,
    /// What names and layout say about the graph. Its entries and names are still to come.
    pub listing: Listing,
    /// Whether the file declares two sets of ids, which are to be one set of points.
    pub has_two_sets: bool,
    /// The columns within whose values the ids of each end may be unique.
    pub sources: Option<[usize; 2]>,
}

/// `None` if the table is no list of edges.
pub(crate) fn edge_layout(schema: &Schema, options: &GraphOptions) -> Result<Option<EdgeLayout>> {
    if options.columns.is_empty() && options.shape.is_some_and(|shape| shape != GraphFormat::Edges)
    {
        return Ok(None);
    }
    let (mut notes, mut named) = (schema.notes.clone(), None);
    if let Some((name, headings)) = recognise(schema) {
        notes.push(Note::Layout(name));
        named = Some(Schema { headers: Some(headings), ..schema.clone() });
    }
    let schema = named.as_ref().unwrap_or(schema);
    let weight = options.weight_column.as_ref().map(|name| schema.find(name)).transpose()?;
    let (ends, value) = match &options.columns[..] {
        [] => {
            let (is_certain, has_sense) = (options.shape.is_some(), options.sense.is_some());
            let found = match options.is_bipartite {
                true => find_pairs(schema, is_certain, weight, &mut notes)?,
                false => find_ends(schema, is_certain, has_sense, &mut notes)?,
            };
            let Some((ends, mut others)) = found else { return Ok(None) };
            others.retain(|&column| Some(column) != weight);
            let sources = find_sources(schema, ends);
            others.retain(|column| sources.is_none_or(|sources| !sources.contains(column)));
            if options.needs.are_attributes && !has_sense {
                others.retain(|&c| !schema.header(c).is_some_and(words::describes_edge));
            }
            (ends, find_value(schema, (ends, &others), options, &mut notes)?)
        }
        [source, target, value @ ..] if value.len() < 2 => (
            [schema.find(source)?, schema.find(target)?],
            value.first().map(|name| schema.find(name)).transpose()?,
        ),
        _ => fail!(
            "the columns of edges are two ids and, if there is one, a value"; "for rows of features" => Setting::Points
        ),
    };
    let columns = ends.iter().chain(&value).map(|&column| schema.describe(column)).collect();
    let name = |&column: &usize| match schema.header(column).filter(|name| !name.is_empty()) {
        Some(heading) => excerpt(heading.as_bytes()),
        None => (column + 1).to_string(),
    };
    notes.insert(
        0,
        Note::EdgeList { columns, names: ends.iter().chain(&value).map(name).collect() },
    );
    let evidence = Evidence::new(
        Sense::Similarities,
        value.and_then(|column| Clue::of_name(schema.header(column)?, &schema.describe(column))),
    );

    let is_heeded =
        options.is_directed.is_none() && !options.needs.values_as_given && !options.is_bipartite;
    let direction_column = direction_column(schema).filter(|_| is_heeded);
    let declared = direction_column.as_ref().map(|(_, word)| word.as_str());
    let is_directed = declared
        .and_then(direction)
        .or_else(|| declared_direction(&schema.comments).filter(|_| is_heeded));
    notes.extend(is_directed.map(|is_directed| Note::Declared { is_directed }));
    // A test of the coverage of both ends holds either way round.
    let one_way_tests: Vec<_> = options
        .conditions
        .iter()
        .map(Condition::column)
        .filter(|name| words::is_one_way(name))
        .collect();
    let one_way = value
        .and_then(|column| schema.header(column))
        .filter(|name| words::is_one_way(name))
        .or(one_way_tests
            .first()
            .copied()
            .filter(|&first| one_way_tests.iter().all(|&name| name == first)))
        .filter(|_| is_heeded && is_directed.is_none());
    notes.extend(one_way.map(|name| Note::OneWayMeasure(name.into())));
    let is_directed = is_directed.or(one_way.map(|_| true));
    let sense = evidence.presumed(options);
    let mut plan = ReadPlan {
        ids: ends.into(),
        numbers: value.into_iter().chain(weight).collect(),
        allow: Allow::missing(sense),
        skips_no_hits: schema.width() > 2 && weight.is_none(),
        direction: direction_column,
        ..ReadPlan::default()
    };
    if !options.conditions.is_empty() {
        add_filter(&mut plan, &options.conditions, schema, options.ids.as_deref())?;
    }
    let has_two_sets =
        schema.konect_kind() == Some("bip") && options.shape.is_none() && !options.is_bipartite;
    let is_weighted = value.is_some();
    let headings = schema.headers.as_deref().unwrap_or_default();
    let is_headed = ends.iter().all(|&end| schema.header(end).is_some_and(words::is_id))
        || words::heads_edges(headings)
        || words::pairs(headings).iter().any(|pair| pair.0 == ends && pair.1 != Noun::Other);
    let ids = match ends.map(|end| schema.kinds[end]) {
        _ if options.promise_one_set() || is_directed.is_some() => Ids::OfOneSet,
        [Kind::Integer, Kind::Integer]
            if is_headed || options.sense.is_some() || !options.columns.is_empty() =>
        {
            Ids::Integers
        }
        [Kind::Integer, Kind::Integer] => Ids::Numbers,
        _ => Ids::Texts,
    };
    let value_name = value.and_then(|column| words::measure_name(schema.header(column)?));
    let listing = Listing {
        value_name,
        is_weighted,
        evidence,
        sense,
        is_directed,
        notes,
        ids,
        ..Listing::default()
    };
    let sources = find_sources(schema, ends);
    Ok(Some(EdgeLayout { plan, listing, has_two_sets, sources }))
}

fn direction(word: &str) -> Option<bool> {
    match &*word.to_lowercase() {
        "directed" | "asym" => Some(true),
        "undirected" | "sym" | "bip" => Some(false),
        _ => None,
    }
}

/// Gephi's `Type`, and the first direction in it.
fn direction_column(schema: &Schema) -> Option<(usize, String)> {
    let column =
        schema.headers.as_ref()?.iter().position(|name| name.eq_ignore_ascii_case("type"))?;
    let word = schema.column(column).find(|cell| direction(&cell.text).is_some())?;
    Some((column, word.text.clone()))
}

/// KONECT's `% sym`, SNAP's `# Directed graph`, or the `% kind: directed graph` of SuiteSparse.
pub(crate) fn declared_direction(comments: &[String]) -> Option<bool> {
    comments.iter().enumerate().find_map(|(line, comment)| {
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["%", kind @ ("sym" | "asym" | "bip"), ..] if line == 0 => direction(kind),
            ["#", kind, "graph" | "graph:", ..] if line == 0 => direction(kind),
            ["%", "kind:", kind, ..] => direction(kind),
            _ => None,
        }
    })
}
