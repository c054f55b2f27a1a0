//! Which columns of a table are features.

use crate::error::{Result, fail};
use crate::ids::numbers::is_number;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::coordinates::places_like;
use crate::tables::schema::{Kind, SampleCell, Schema};
use crate::tables::words;

/// A column that was used.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Feature {
    /// The column's number, counted from 1.
    pub column: usize,
    /// The column's heading, if the table had a header.
    pub heading: Option<String>,
    /// How many columns the table had, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<usize>,
}

/// The columns that one `name` chooses: a heading, a number from 1, or a range such as `2-5`.
pub(super) fn chosen_columns(schema: &Schema, name: &str) -> Result<Vec<usize>> {
    let range = |(first, last): (&str, &str)| first.parse::<usize>().ok().zip(last.parse().ok());
    if let Some((first @ 1.., last)) = name.split_once('-').and_then(range)
        && (first..=schema.width()).contains(&last)
    {
        return Ok((first - 1..last).collect());
    }
    // All the places of a Parquet list share one heading.
    let first = schema.find(name)?;
    let is_same = |&column: &usize| {
        column == first
            || name.parse::<usize>().is_err() && schema.header(column) == schema.header(first)
    };
    Ok((first..schema.width()).take_while(is_same).collect())
}

/// The features where the user chooses none. The `ids` have another use.
pub(super) fn usual_columns(
    schema: &Schema,
    ids: &[usize],
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    let is_row_id = |column: usize| match schema.header(column) {
        _ if schema.index.contains(&column) => true,
        Some(heading) if words::is_id(heading) => schema.kinds[column] == Kind::Integer,
        _ => column == 0 && schema.counts_up && schema.sampled >= 20 && schema.width() > 2,
    };
    // Beside measurements, true and false are more likely a class.
    let has_numbers =
        (0..schema.width()).any(|c| schema.is_numeric(c) && !is_row_id(c) && !ids.contains(&c));
    let reason_to_leave_out = |column: usize| match schema.kinds[column] {
        Kind::Text if !has_numbers && schema.truths.binary_search(&column).is_ok() => None,
        Kind::Text => schema.vector_length(column).is_none().then_some("text"),
        Kind::Empty => Some("empty"),
        _ if schema.headers.is_some() && schema.holds_times(column) => Some("times"),
        _ => is_row_id(column).then_some("row ids"),
    };
    // An empty column without a heading is only a delimiter too many.
    let is_spare = |c| schema.kinds[c] == Kind::Empty && schema.header(c).is_none_or(str::is_empty);
    let columns = (0..schema.width()).filter(|&column| !ids.contains(&column) && !is_spare(column));
    let reasons: Vec<_> = columns.map(|column| (column, reason_to_leave_out(column))).collect();
    let with = |reason| Vec::from_iter(reasons.iter().filter(|r| r.1 == reason).map(|r| r.0));
    for kind in ["text", "row ids", "times", "empty"] {
        let columns = with(Some(kind));
        if !columns.is_empty() {
            notes.push(Note::LeftOut { kind, columns: schema.describe_all(&columns) });
        }
    }
    let opens_vector =
        |cell: &SampleCell| matches!(cell.text.as_bytes(), [b'[', rest @ ..] if is_number(rest));
    if let Some(column) = schema.sample[0].iter().position(opens_vector) {
        fail!("the vectors in {} hold the delimiter; put them in quotes", schema.describe(column));
    }
    let holds_bytes = |&column: &usize| {
        !schema.is_text
            && !schema.header(column).is_some_and(words::is_id)
            && schema
                .column(column)
                .any(|cell| cell.text.contains(['\0', char::REPLACEMENT_CHARACTER]))
    };
    if let Some(column) = with(Some("text")).into_iter().find(holds_bytes) {
        fail!("{} holds bytes; if they are vectors, save them as lists", schema.describe(column); "to leave them out" => Setting::Columns);
    }
    without_details(schema, with(None), notes)
}

/// Beside a column of vectors, a few numbers such as a count describe a point, and would swamp it.
fn without_details(
    schema: &Schema,
    columns: Vec<usize>,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    // The places of a stored list share its heading.
    let heading =
        |c: &usize| schema.header(*c).filter(|heading| !schema.is_text && !heading.is_empty());
    let length = |places: &[usize]| schema.vector_length(places[0]).unwrap_or(places.len());
    let fields = columns.chunk_by(|a, b| heading(a).is_some() && heading(a) == heading(b));
    let (vectors, numbers): (Vec<_>, Vec<_>) = fields.partition(|places| length(places) > 1);
    match vectors[..] {
        [places] if (1..length(places)).contains(&numbers.len()) => {
            let columns = schema.describe_all(&numbers.concat());
            notes.push(Note::LeftOut { kind: "no part of the vectors", columns });
            Ok(places.into())
        }
        [first, ..] if vectors.len() + numbers.len() > 1 => fail!(
            "{} holds vectors, but other columns could be features too", schema.describe(first[0]); "to choose" => Setting::Columns
        ),
        _ => Ok(columns),
    }
}

/// The column that names the sites, where it has another heading than that of the points' ids.
pub(super) fn site_ids(schema: &Schema, features: &[Feature]) -> Option<usize> {
    let is_feature = |name: &str| features.iter().any(|own| own.heading.as_deref() == Some(name));
    let is_headed = |&column: &usize| {
        schema.header(column).is_some_and(|name| {
            words::heads_chosen(name) && !words::is_row_number(name) && !is_feature(name)
        })
    };
    let is_text = |&c: &usize| schema.kinds[c] == Kind::Text && schema.vector_length(c).is_none();
    (0..schema.width()).find(is_headed).or((0..schema.width()).find(is_text))
}

/// The columns that hold the `features` of an earlier table.
pub(super) fn columns_like(
    schema: &Schema,
    ids: &[usize],
    features: &[Feature],
    are_sites: bool,
) -> Result<Vec<usize>> {
    let mut headings: Vec<_> =
        features.iter().filter_map(|feature| feature.heading.as_deref()).collect();
    if let Some(own) = schema.headers.as_ref().filter(|_| headings.len() == features.len()) {
        headings.dedup();
        let find = |heading: &&str| {
            let loosely = || own.iter().find(|own| own.eq_ignore_ascii_case(heading));
            let Some(found) = own.iter().find(|own| own == heading).or_else(loosely) else {
                if are_sites {
                    fail!("there is no column {heading:?}, which is a feature of the points");
                }
                fail!("there is no column {heading:?}, which the exemplars have"; "to choose others" => Setting::Columns)
            };
            Ok(Vec::from_iter((0..own.len()).filter(|&column| own[column] == *found)))
        };
        return match headings.iter().map(find).collect::<Result<Vec<_>>>() {
            Ok(found) => Ok(found.concat()),
            Err(error) => places_like(own, &headings).map(Vec::from).ok_or(error),
        };
    }
    let width = |columns: &[usize]| -> usize {
        columns.iter().map(|&column| schema.vector_length(column).unwrap_or(1)).sum()
    };
    match usual_columns(schema, ids, &mut Vec::new())? {
        columns if width(&columns) == features.len() => Ok(columns),
        columns if are_sites && features[0].of != Some(schema.width()) => Ok(columns),
        columns if features[0].of.is_some_and(|width| width < schema.width()) => fail!(
            "there are {} features, but the exemplars have {}", width(&columns), features.len();
            "to choose some" => Setting::Columns
        ),
        _ => features.iter().map(|feature| schema.find(&feature.column.to_string())).collect(),
    }
}
