//! A table of points and sites: whether it lists pairs, or has a row for each point and a column
//! for each site.
//!
//! Neither a square shape nor shared ids can show that here, so what is in doubt is asked.

use crate::arrays::array::Array;
use crate::error::{Error, Result, fail};
use crate::formats::ends::{named_ends, row_numbers};
use crate::formats::evidence::Clue;
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::Listing;
use crate::ids::names::Names;
use crate::ids::numbers::{is_missing, is_number, range};
use crate::note::Note;
use crate::setting::{GraphFormat, Setting};
use crate::tables::plan::ReadPlan;
use crate::tables::reader::TableReader;
use crate::tables::schema::{Kind, Schema};
use crate::tables::words::{self, Meaning};

/// So many values of a site ascend by chance only once in 40,000 tables.
const ASCENDING_ROWS: usize = 8;
/// Under a heading unlike the next, so many ascending values already suggest ids.
const HEADED_ASCENDING_ROWS: usize = 4;

/// The columns of the points and of the sites, and the others that hold anything. `None` if this is
/// no list of pairs, which it is if that `is_certain`. The column of `weight`s is neither.
pub(super) fn find_pairs(
    schema: &Schema,
    is_certain: bool,
    weight: Option<usize>,
    notes: &mut Vec<Note>,
) -> Result<Option<([usize; 2], Vec<usize>)>> {
    let is_certain = is_certain || schema.konect_kind().is_some();
    let (named, mut used) = (named_ends(schema), schema.used());
    used.retain(|&column| Some(column) != weight);
    if !is_certain && has_numbered_sites(schema, &used) {
        return Ok(None);
    }
    let index = row_numbers(schema)
        .filter(|column| used.len() > 2 && named.is_none_or(|ends| !ends.contains(column)));
    used.retain(|&column| Some(column) != index);
    let which = || {
        let error = Error::new("nothing shows which columns hold the points and the sites");
        error.advise("to name them and the value, in that order", Setting::Columns)
    };
    let has_later_text = schema
        .used()
        .iter()
        .skip(1)
        .any(|&column| schema.kinds[column] == Kind::Text && !schema.index.contains(&column));
    let ends = match (named, used.first_chunk()) {
        (Some(ends), _) if ends[0] < ends[1] => ends,
        // The headings and the order disagree.
        (Some(_), _) => return Err(which()),
        (None, Some(&ends)) if ends.iter().all(|&end| schema.kinds[end] != Kind::Real) => {
            let is_named = schema.kinds[ends[1]] == Kind::Text && !schema.index.contains(&ends[1]);
            let repeats_weights =
                weight.and_then(|column| schema.repeats(ends[0], column)) > Some(0);
            if !is_certain
                && !is_named
                && !repeats_weights
                && !are_numbered_pairs(schema, &used, index.is_some())?
            {
                return Ok(None);
            }
            ends
        }
        _ if is_certain || has_later_text => return Err(which()),
        _ => return Ok(None),
    };
    used.retain(|column| !ends.contains(column));
    let is_rival =
        |&column: &usize| schema.kinds[column] == Kind::Text && !schema.holds_times(column);
    if named.is_none() && used.iter().any(is_rival) {
        return Err(which());
    }
    notes.extend(index.map(|column| Note::RowNumbers { column: column + 1 }));
    Ok(Some((ends, used)))
}

/// Whether the `used` columns are headed by a word and then by numbers, as in `ID,101,102`.
fn has_numbered_sites(schema: &Schema, used: &[usize]) -> bool {
    let [first, sites @ ..] = used else { return false };
    let is_numbered = |&column: &usize| {
        schema.kinds[column] != Kind::Text
            && schema.header(column).is_some_and(|name| is_number(name.as_bytes()))
    };
    schema.header(*first).is_some_and(|name| words::is_word(name) && !words::is_row_number(name))
        && !sites.is_empty()
        && sites.iter().all(is_numbered)
}

/// Whether the integers in the second of the `used` columns number sites, and are no values.
fn are_numbered_pairs(schema: &Schema, used: &[usize], has_index: bool) -> Result<bool> {
    let heading = |place: usize| used.get(place).and_then(|&column| schema.header(column));
    let names_sites = heading(1).is_some_and(words::heads_chosen);
    let names_values = (2..used.len().min(5)).filter_map(heading).any(words::is_measured);
    let has_fractions = used.len() == 3 && schema.kinds[used[2]] == Kind::Real;
    let do_points_recur = schema.ids(&used[..1]).len() < schema.sampled;
    let are_pairs_new = schema.pairs(&[[used[0], used[1]]]).len() == schema.sampled;
    let has_names = schema.kinds[used[0]] == Kind::Text;
    // A list goes point by point, or site by site.
    let is_sorted = used[..2].iter().any(|&column| {
        let keys = Vec::from_iter(schema.column(column).map(|cell| cell.key()));
        2 * keys.chunk_by(PartialEq::eq).count() <= keys.len()
    });
    let has_corner = !has_index && heading(0).is_some_and(str::is_empty);
    if names_sites && (names_values || do_points_recur)
        || do_points_recur
            && (has_names || are_pairs_new && (names_values || has_fractions && is_sorted))
    {
        Ok(true)
    } else if has_corner || used.len() > 3 && !(are_pairs_new && is_sorted || names_values) {
        Ok(false)
    } else {
        fail!(
            "this table could list pairs of a point and a site, or have a column for each site"; "for pairs" => Setting::Format(GraphFormat::Edges), "for columns of sites" => Setting::Format(GraphFormat::Matrix)
        )
    }
}

/// A row for each point, and a column for each site. `base` is the id of the first of each.
pub(super) fn read_rectangle(
    table: Box<dyn TableReader>,
    base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let schema = table.schema().clone();
    let weight = options.weight_column.as_ref().map(|name| schema.find(name)).transpose()?;
    let names = if weight == Some(0) { None } else { row_names(&schema, options.shape.is_some())? };
    // A site may have no value in the sampled rows.
    let is_headed = |column: usize| schema.header(column).is_some_and(|name| !name.is_empty());
    let last = (0..schema.width()).rfind(|&c| schema.kinds[c] != Kind::Empty || is_headed(c));
    let numbers: Vec<_> = last
        .into_iter()
        .flat_map(|last| 0..=last)
        .filter(|&c| ![names, weight].contains(&Some(c)))
        .collect();
    if let Some(&column) =
        numbers.iter().find(|&&c| schema.header(c).is_some_and(words::heads_demand))
    {
        fail!(
            "{} is headed like the points' weights; if it is a site, rename it", schema.describe(column); "for weights" => Setting::WeightColumn
        );
    }
    refuse_numbered_header(&schema, &numbers, options)?;
    let all = numbers.iter().copied().chain(weight).collect();
    let mut read = table.read(&ReadPlan::of_any(Vec::from_iter(names), all))?;
    let weights = weight.map(|_| read.take_last_numbers());
    let (ids, skipped) = (names.map(|_| read.spellings(0)), read.skipped);
    let array = Array { rows: read.rows, columns: numbers.len(), values: read.numbers };
    let mut listing = Listing { weights, ..Listing::of_full(array, base, options)? };
    listing.notes.extend(schema.notes.iter().cloned().chain(skipped.notes()));
    let corner = names.and_then(|column| Clue::of_name(schema.header(column)?, "the matrix"));
    listing.evidence.extend(corner);
    if let Some(ids) = ids {
        listing.names = Names::distinct(ids)?;
    }
    let headings = numbers.iter().map(|&column| schema.header(column).map(String::from));
    if let Some(headings) = headings.collect() {
        listing.site_names = Some(site_names(headings)?);
    }
    Ok(listing)
}

/// The sites that these `headings` name.
pub(super) fn site_names(headings: Vec<String>) -> Result<Names> {
    let mut seen = foldhash::HashSet::default();
    match headings.iter().find(|&name| name.is_empty() || !seen.insert(name)) {
        Some(name) if name.is_empty() => fail!("a column has no heading to name its site"),
        Some(name) => fail!("two columns name the site {name:?}"),
        None => Ok(Names::from_texts(headings)),
    }
}

/// The column that names the points. `is_certain` says that the user calls the table a matrix.
fn row_names(schema: &Schema, is_certain: bool) -> Result<Option<usize>> {
    if let &[column] = &schema.index[..] {
        return Ok(Some(column));
    } else if schema.kinds[0] == Kind::Text {
        return Ok(Some(0));
    }
    let values = Vec::from_iter(schema.numbers(0));
    let are_distinct = schema.ids(&[0]).len() == schema.sampled;
    let is_ascending = values.len() >= ASCENDING_ROWS && values.is_sorted();
    let is_only_whole = schema.kinds[0] == Kind::Integer
        && schema.width() > 1
        && schema.kinds[1..].iter().all(|&kind| kind == Kind::Real);
    let may_be_ids = are_distinct && (is_ascending || is_only_whole || schema.counts_up);
    let Some([first, others @ ..]) = schema.headers.as_deref() else {
        if may_be_ids && schema.is_text && !is_certain {
            fail!(
                "the first column may name the points, or be a site; add a header that calls it \"id\""; "for a site" => Setting::Format(GraphFormat::Matrix)
            );
        }
        return Ok(None);
    };
    let stem = |heading: &str| heading.replace(|c: char| c.is_ascii_digit(), "");
    let is_like_others = others.first().is_some_and(|second| stem(second) == stem(first));
    let stands_out = others.len() > 1 && others.iter().all(|other| stem(other) == stem(&others[0]));
    // A few rows show little, so under a word of its own any sign of ids is enough to ask.
    let others_most = range((1..schema.width()).flat_map(|column| schema.numbers(column))).1;
    let start = |heading: &str| heading.chars().take(3).collect::<String>();
    let is_own_word =
        words::is_word(first) && others.first().is_some_and(|second| start(second) != start(first));
    let looks_like_ids = schema.kinds[0] == Kind::Integer
        && is_own_word
        && (words::heads_areas(first)
            || schema.kinds.contains(&Kind::Real)
            || values.iter().all(|&value| value > others_most)
            || values.len() >= HEADED_ASCENDING_ROWS && values.is_sorted());
    if first.is_empty() || words::is_id(first) {
        Ok(Some(0))
    } else if is_like_others || !are_distinct {
        Ok(None)
    } else if words::heads_ids(first)
        || words::words(first).last().is_some_and(|word| word == "name")
        || words::meaning(first) == Some(Meaning::Source)
    {
        Ok(Some(0))
    } else if may_be_ids || stands_out || looks_like_ids {
        fail!(
            "{} may name the points, or be a site; head it \"id\" if it names them, and otherwise put a column of their ids before it",
            schema.describe(0)
        )
    } else {
        Ok(None)
    }
}

/// Fails if the first row, which was taken for a point's, may hold the sites' numbers.
fn refuse_numbered_header(
    schema: &Schema,
    columns: &[usize],
    options: &GraphOptions,
) -> Result<()> {
    if !schema.is_text || schema.headers.is_some() || options.text.header.is_some() {
        return Ok(());
    }
    let sampled = || columns.iter().take(words::MOST_EDGE_COLUMNS - 1);
    // A word in the corner may stand above ids that are numbers.
    let has_word = !schema.sample[0][0].text.is_empty()
        && schema.is_numeric(0)
        && !is_missing(schema.sample[0][0].text.as_bytes());
    let sampled = || sampled().filter(|&&column| column > 0 || !has_word);
    let is_whole = |row| sampled().all(|&column| schema.number(row, column).fract() == 0.0);
    let top: Vec<_> = sampled().map(|&column| schema.number(0, column)).collect();
    let counts_up = top.len() > 1 && top.windows(2).all(|two| two[1] == two[0] + 1.0);
    let has_corner = words::heads_ids(&schema.sample[0][0].text) && schema.number(0, 0).is_nan();
    let is_alone_whole = schema.sampled > 1 && !(1..schema.sampled).any(is_whole);
    if is_whole(0) && (counts_up || has_corner || has_word || is_alone_whole) {
        fail!(
            "the first row may number the sites, or be a point"; "" => Setting::Header(true), "" => Setting::Header(false)
        );
    }
    Ok(())
}
