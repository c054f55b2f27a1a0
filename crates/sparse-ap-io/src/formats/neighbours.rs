//! kNN lists as search libraries return them: an array of indices, and one of their values.

use std::collections::HashSet;
use std::path::Path;

use sparse_ap::neighbour_edges;

use crate::arrays::array::{Array, Entries, Value};
use crate::arrays::workspace::Workspace;
use crate::error::{Result, fail};
use crate::formats::evidence::{Clue, Evidence};
use crate::formats::graph_options::GraphOptions;
use crate::formats::listing::{Form, Listing};
use crate::ids::names::Names;
use crate::ids::numbers::range;
use crate::note::Note;
use crate::setting::{Sense, Setting};
use crate::tables::content::FileContent;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::drop_numbered_header;
use crate::tables::schema::SAMPLE;
use crate::tables::words::{self, Meaning};

const INDEX_NAMES: &[&str] = &[
    "indices",
    "neighbors",
    "neighbours",
    "idx",
    "ind",
    "I",
    "labels",
    "index",
    "inds",
    "idxs",
    "ids",
];
const DISTANCE_NAMES: &[&str] = &["distances", "distance", "dist", "dists", "D"];
const SIMILARITY_NAMES: &[&str] = &["similarities", "scores", "sims"];

/// Lists in two files, or in one whose array of values is called `values`.
pub(crate) fn from_files(
    indices: FileContent,
    values: &Path,
    options: &GraphOptions,
) -> Result<Listing> {
    let mut base = 0;
    if let FileContent::Arrays(workspace) = &indices {
        base = workspace.base;
        let name = values.to_str().filter(|name| workspace.has(name));
        let is_same_file = || {
            let Ok(FileContent::Arrays(other)) = FileContent::open(values, &options.text) else {
                return false;
            };
            other.variables.iter().map(|v| &v.0).eq(workspace.variables.iter().map(|v| &v.0))
        };
        if name.is_some() || workspace.variables.len() > 1 && is_same_file() {
            return match from_workspace(workspace, name, options)? {
                Some(listing) => Ok(listing),
                None => Err(workspace.complaint("no indices and values of one shape")),
            };
        } else if !values.exists() {
            return Err(workspace.complaint(&format!("no variable {values:?}, nor is that a file")));
        }
    }
    let mut indices = read_array(indices, options.variable.as_deref(), INDEX_NAMES)?;
    let usual =
        if options.sense == Some(Sense::Distances) { DISTANCE_NAMES } else { SIMILARITY_NAMES };
    let read = FileContent::open(values, &options.text)
        .and_then(|content| read_array(content, None, usual));
    let values = read.map_err(|error| error.in_file(values))?;
    drop_numbered_header(&mut indices.values, indices.columns, values.rows);
    indices.rows = indices.values.len() / indices.columns.max(1);
    from_arrays(&indices, &values, None, base, options)
}

fn read_array(content: FileContent, chosen: Option<&str>, usual: &[&str]) -> Result<Array> {
    let table = content.into_table(chosen, usual)?;
    let numbers = table.schema().data_columns();
    let columns = numbers.len();
    let read = table.read(&ReadPlan::of_any(Vec::new(), numbers))?;
    Ok(Array { rows: read.rows, columns, values: read.numbers })
}

/// The lists among a file's arrays, if there are any. `values_name` chooses the array of values.
pub(crate) fn from_workspace(
    workspace: &Workspace,
    values_name: Option<&str>,
    options: &GraphOptions,
) -> Result<Option<Listing>> {
    let arrays = workspace.variables.iter().filter_map(|(name, value)| match value {
        Value::Dense(array) if array.rows > 1 => Some((name.as_str(), array)),
        _ => None,
    });
    let names_indices = |name: &str| {
        let is_usual =
            |word: &String| INDEX_NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(word));
        words::words(name).last().is_some_and(is_usual)
    };
    let names_values = |name: &str| {
        name.eq_ignore_ascii_case("d") || words::meaning(name).is_some_and(|m| m <= Meaning::Cost)
    };
    let chosen = options.variable.as_deref();
    let mut pairs = Vec::new();
    for (index_name, indices) in arrays.clone().filter(|(_, array)| array.is_whole()) {
        for (name, values) in arrays.clone().filter(|&(name, _)| name != index_name) {
            let is_named = (names_indices(index_name), names_values(name));
            let is_chosen = values_name.is_none_or(|wanted| wanted == name)
                && chosen.is_none_or(|wanted| {
                    wanted == index_name
                        || values_name.is_none() && wanted == name && values.columns < values.rows
                });
            let is_likely = is_named == (true, true)
                || values_name.is_some()
                || (2..indices.rows).contains(&indices.columns)
                    && could_be_indices(indices, indices.rows);
            if (indices.rows, indices.columns) == (values.rows, values.columns)
                && is_chosen
                && is_likely
            {
                let is_distance = words::meaning(name) == Some(Meaning::Distance);
                let merit = (is_named, is_distance, index_merit(indices, values, indices.rows));
                pairs.push((merit, index_name, indices, name, values));
            }
        }
    }
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0));
    let (index_name, indices, name, values) = match pairs[..] {
        [] => return Ok(None),
        [first, second, ..] if first.0 == second.0 => {
            return Err(workspace
                .complaint("several arrays that could be lists of neighbours")
                .advise("to choose the indices", Setting::Variable)
                .advise("to choose their values", Setting::NeighbourValues));
        }
        [(_, index_name, indices, name, values), ..] => (index_name, indices, name, values),
    };
    let mut listing = from_arrays(indices, values, Some(name), workspace.base, options)?;
    listing
        .notes
        .push(Note::NeighbourVariables { indices: index_name.into(), values: name.into() });
    Ok(Some(listing))
}

fn sampled_rows(array: &Array) -> impl Iterator<Item = &[f64]> + Clone {
    array.values.chunks(array.columns.max(1)).take(SAMPLE)
}

/// Whether each row lists different points, besides any padding.
fn could_be_indices(array: &Array, points: usize) -> bool {
    let points = points as f64;
    sampled_rows(array).all(|row| {
        let mut seen = HashSet::new();
        let is_padding =
            |index: f64| [-1.0, 0.0, points, points + 1.0, u32::MAX.into()].contains(&index);
        row.iter().all(|&index| {
            is_padding(index)
                || index.fract() == 0.0
                    && (0.0..points).contains(&index)
                    && seen.insert(index as u64)
        })
    })
}

/// How well two arrays suit as indices and values, in this order. Both may hold integers.
fn index_merit(indices: &Array, values: &Array, points: usize) -> (bool, bool, bool) {
    let is_ordered =
        sampled_rows(values).all(|row| row.is_sorted() || row.iter().rev().is_sorted());
    let lists_itself = (0..).zip(sampled_rows(indices)).all(|(i, row)| row.contains(&f64::from(i)));
    (could_be_indices(indices, points), is_ordered, lists_itself)
}

/// Whether the `second` of two arrays of integers holds the indices of neighbours among `points`.
pub fn has_indices_second(first: &Array, second: &Array, points: usize) -> bool {
    index_merit(second, first, points) > index_merit(first, second, points)
}

impl Listing {
    /// Lists of neighbours, with indices from 0 unless the options have another base.
    pub fn of_neighbours(indices: &Array, values: &Array, options: &GraphOptions) -> Result<Self> {
        let options =
            &GraphOptions { index_base: options.index_base.or(Some(0)), ..options.clone() };
        options.refuse_conditions()?;
        for Array { rows, columns, values } in [indices, values] {
            sparse_ap::check_length("values", rows.saturating_mul(*columns), values.len())?;
        }
        from_arrays(indices, values, None, 0, options)?.settle(options)
    }
}

/// `usual_base` is the first index in this kind of file, which counts if the indices do not tell.
fn from_arrays(
    indices: &Array,
    values: &Array,
    name: Option<&str>,
    usual_base: u32,
    options: &GraphOptions,
) -> Result<Listing> {
    let (points, width) = (indices.rows, indices.columns);
    if (points, width) != (values.rows, values.columns) {
        fail!(
            "the indices are {points} x {width}, but their values are {} x {}",
            values.rows,
            values.columns
        );
    }
    let base = options.index_base.or_else(|| shown_base(indices, values)).unwrap_or(usual_base);
    let entries = Entries::Listed(neighbour_edges(&indices.values, &values.values, width, base)?);
    let evidence = Evidence::new(Sense::Distances, clues(&entries, name));
    let names = Names::Counted { first: base.into(), count: points };
    let notes = vec![Note::NeighbourLists { width, base }];
    let (sense, form) = (Sense::Distances, Form::Neighbours);
    Ok(Listing { entries, names, sense, notes, form, evidence, ..Listing::default() })
}

/// Libraries pad short lists with an infinite or huge value.
fn is_real(value: f64) -> bool {
    value.abs() < f32::MAX.into()
}

/// The first index, as the range shows, or else the base under which more pairs agree on their value.
fn shown_base(indices: &Array, values: &Array) -> Option<u32> {
    let entries = || indices.values.iter().zip(&values.values);
    let occurs = |wanted: f64| entries().any(|(&index, &value)| index == wanted && is_real(value));
    match (occurs(0.0), occurs(indices.rows as f64)) {
        (true, false) => return Some(0),
        // Beside the last index, a zero is padding.
        (_, true) => return Some(1),
        (false, false) => {}
    }
    let width = indices.columns.max(1);
    let agreeing = |base: f64| {
        let agrees = |&(place, (&index, &value)): &(usize, (&f64, &f64))| {
            let (i, k) = (place / width, (index - base) as usize);
            let lists_back = |back: usize| {
                indices.values[back] - base == i as f64 && values.values[back] == value
            };
            index >= base
                && k < indices.rows
                && k != i
                && (k * width..(k + 1) * width).any(lists_back)
        };
        entries().take(SAMPLE * width).enumerate().filter(agrees).count()
    };
    let (zero, one) = (agreeing(0.0), agreeing(1.0));
    (zero.max(one) > 2 * zero.min(one)).then_some(u32::from(one > zero))
}

/// Search libraries put the best first, and a point is its own best neighbour.
fn clues(entries: &Entries, name: Option<&str>) -> Vec<Clue> {
    let sample: Vec<_> = entries
        .triples()
        .take_while(|t| (t.0 as usize) < SAMPLE)
        .filter(|t| is_real(t.2))
        .collect();
    let (mut rises, mut falls, mut own_least, mut own_most, mut rows) = (false, false, 0, 0, 0);
    for row in sample.chunk_by(|a, b| a.0 == b.0) {
        rises |= row.windows(2).any(|pair| pair[0].2 < pair[1].2);
        falls |= row.windows(2).any(|pair| pair[0].2 > pair[1].2);
        let (least, most) = range(row.iter().map(|t| t.2));
        if least < most {
            let own = row.iter().find(|t| t.0 == t.1).map(|t| t.2);
            own_least += usize::from(own == Some(least));
            own_most += usize::from(own == Some(most));
            rows += 1;
        }
    }
    let shows = |sense, reason: &str| Some(Clue::Shows(sense, reason.into()));
    let named = name.and_then(|name| match words::meaning(name) {
        Some(Meaning::Weight) => {
            shows(Sense::Similarities, &format!("variable {name} is named as scores are"))
        }
        _ => Clue::of_name(name, &format!("variable {name}")),
    });
    let clues = if 2 * own_most > rows {
        // faiss calls its inner products distances, so that name counts for nothing against this.
        [None, shows(Sense::Similarities, "each point has its greatest value with itself")]
    } else if 2 * own_least > rows {
        [named, shows(Sense::Distances, "each point has its least value with itself")]
    } else if falls && !rises {
        [named, shows(Sense::Similarities, "the values fall along each list")]
    } else if rises && !falls {
        [named, shows(Sense::Distances, "the values rise along each list")]
    } else {
        [named, None]
    };
    clues.into_iter().flatten().collect()
}
