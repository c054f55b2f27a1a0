//! Reads results: ours, MMseqs2's and mcl's, MATLAB's and R's `idx`, and scikit-learn's labels with their centres.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashSet;
use serde_json::value::RawValue;
use sparse_ap::NO_EXEMPLAR;

use crate::arrays::numpy::Precision;
use crate::arrays::workspace::Workspace;
use crate::bytes::source::{ByteSource, format_extension};
use crate::error::{Error, Result, fail, reading};
use crate::formats::members::find_members;
use crate::ids::names::Names;
use crate::ids::numbers::range;
use crate::setting::Setting;
use crate::tables::columns::{TableReader, drop_numbered_header};
use crate::tables::content::FileContent;
use crate::tables::data_frame::{DataFrame, Series};
use crate::tables::levels::{StoredLevel, group_headings};
use crate::tables::request::ReadPlan;
use crate::tables::schema::Kind;
use crate::tables::text::sniff::{TextOptions, sniff};
use crate::tables::text::table::TextTable;

const IDX_NAMES: &[&str] = &["idx", "exemplar", "labels", "labels_"];
const CENTRE_NAMES: &[&str] =
    &["cluster_centers_indices_", "cluster_centers_indices", "centers", "centres", "exemplars"];

/// Each point's exemplar, or [`NO_EXEMPLAR`]. With `centres`, the file holds labels that index them.
pub fn read_assignment(path: &Path, centres: Option<&Path>, names: &Names) -> Result<Vec<u32>> {
    read_choices(path, centres, names, None)
}

/// As [`read_assignment`]. If there are `sites`, each exemplar is a position among those.
pub fn read_choices(
    path: &Path,
    centres: Option<&Path>,
    names: &Names,
    sites: Option<&Names>,
) -> Result<Vec<u32>> {
    reading(path, || {
        let find = names.finder();
        let table = match open(path, |id| centres.is_none() && find(id).is_some(), sites.is_some())?
        {
            Saved::Named(rows) => return by_name(&rows.pairs, names, sites),
            Saved::Table(table) => table,
        };
        let mut values = last_column(table)?;
        drop_numbered_header(&mut values, 1, names.len());
        if values.len() != names.len() {
            fail!(
                "there are {} entries for {} points", values.len(), names.len(); "if ids are positions" => Setting::Size(Some(values.len()))
            );
        }
        let centres = match (centres, sites) {
            (Some(centres), _) => centres,
            (None, Some(sites)) => return positions(&values, 1, sites.len()),
            (None, None) => return from_idx(&values),
        };
        let clusters = range(values.iter().copied()).1.min(1e10) as usize + 1;
        let centres = reading(centres, || {
            let content = FileContent::open(centres, &TextOptions::default())?;
            let mut points = last_column(content.into_table(None, CENTRE_NAMES)?)?;
            drop_numbered_header(&mut points, 1, clusters);
            positions(&points, 0, sites.unwrap_or(names).len())
        })?;
        let exemplar = |label: u32| centres.get(label as usize).copied().unwrap_or(NO_EXEMPLAR);
        Ok(positions(&values, 0, centres.len())?.into_iter().map(exemplar).collect())
    })
}

/// What an earlier result means for new points.
#[derive(Clone, Debug)]
pub struct Exemplars {
    /// The exemplars, in the order of their clusters.
    pub names: Names,
    /// Whether its members' similarities look like negated distances.
    pub are_negative: bool,
}

/// Reads one of our tables, or pairs. It also gives the number that each exemplar's cluster has there,
/// and the levels of groups, up to the first column that is missing or does not number them.
pub fn read_exemplars(path: &Path) -> Result<(Exemplars, Vec<u32>, Vec<StoredLevel>)> {
    let Rows { pairs, numbers: columns } = reading(path, || match open(path, |_| false, false)? {
        Saved::Named(rows) => Ok(rows),
        _ => {
            fail!("this is not a result: it has neither the columns point and exemplar, nor pairs")
        }
    })?;
    let [clusters, similarities] =
        ["cluster", "similarity"].map(|name| columns.get(name).map_or(&[][..], Vec::as_slice));
    let (least, most) =
        range(pairs.iter().zip(similarities).filter(|((i, k), _)| i != k).map(|row| *row.1));
    // A site has no row of its own. A point that leads has one, whose place orders the clusters.
    let mut rows: Vec<_> = (0..pairs.len()).filter(|&row| !pairs[row].1.is_empty()).collect();
    rows.sort_by_key(|&row| pairs[row].0 != pairs[row].1);
    let mut seen = HashSet::default();
    rows.retain(|&row| seen.insert(&pairs[row].1));
    let numbers = whole_numbers(rows.iter().map(|&row| clusters.get(row).copied()));
    let mut numbered: Vec<_> = match numbers {
        Some(numbers) => numbers.into_iter().zip(rows).collect(),
        None => (0..).zip(rows).collect(),
    };
    numbered.sort_unstable();
    // A member may be in another group than its exemplar, so only the exemplar's own row tells.
    let own = |&(_, row): &(u32, usize)| match &pairs[row] {
        (point, exemplar) if point == exemplar => row as u32,
        _ => NO_EXEMPLAR,
    };
    let own_rows: Vec<_> = numbered.iter().map(own).collect();
    let level = |heading| {
        let labels = whole_numbers(columns.get(heading)?.iter().copied().map(Some))?;
        Some(StoredLevel::new(&labels, &own_rows))
    };
    let levels = group_headings().map_while(level).collect();
    let (numbers, ids) =
        numbered.into_iter().map(|(number, row)| (number, pairs[row].1.clone())).unzip();
    Ok((
        Exemplars { names: Names::from_texts(ids), are_negative: least < 0.0 && most <= 0.0 },
        numbers,
        levels,
    ))
}

/// `None` unless each of the `values` could number a cluster.
fn whole_numbers(values: impl Iterator<Item = Option<f64>>) -> Option<Vec<u32>> {
    let is_number =
        |value: &f64| value.fract() == 0.0 && (0.0..f64::from(NO_EXEMPLAR)).contains(value);
    values.map(|value| Some(value.filter(is_number)? as u32)).collect()
}

enum Saved {
    Named(Rows),
    Table(Box<dyn TableReader>),
}

/// The rows of a result.
#[derive(Default)]
struct Rows {
    /// Each point with its exemplar, which is empty if it has none.
    pairs: Vec<(String, String)>,
    /// Those of the [`number_headings`] that the file has, each with its column. A blank is NaN.
    numbers: BTreeMap<&'static str, Vec<f64>>,
}

/// The columns of numbers that our tables may have.
fn number_headings() -> impl Iterator<Item = &'static str> {
    ["cluster", "similarity"].into_iter().chain(group_headings())
}

fn open(path: &Path, is_point: impl Fn(&str) -> bool, has_sites: bool) -> Result<Saved> {
    if format_extension(path) == "json" {
        return read_json(path);
    }
    let (options, mut members) = (TextOptions::default(), None);
    let content = FileContent::open_with(path, &options, Precision::Double, |mut chunks| {
        let text = chunks.read_to_end()?;
        members = find_members(&text, is_point, has_sites);
        // Our own table has no comments, and its names may be raw.
        let options =
            TextOptions { has_no_comments: text.starts_with(b"point"), ..options.clone() };
        chunks.put_back(if members.is_some() { &[] } else { &text });
        Ok(FileContent::Table(Box::new(TextTable::new(chunks, &options, sniff)?)))
    })?;
    if let Some(pairs) = members {
        return Ok(Saved::Named(Rows { pairs, ..Rows::default() }));
    }
    let table = match content {
        FileContent::Arrays(workspace)
            if workspace.has_any("point") && workspace.has_any("exemplar") =>
        {
            own_table(workspace)?
        }
        content => content.into_table(None, IDX_NAMES)?,
    };
    let (Ok(point), Ok(exemplar)) = (table.schema().find("point"), table.schema().find("exemplar"))
    else {
        return Ok(Saved::Table(table));
    };
    let schema = table.schema();
    let holds_numbers =
        |&column: &usize| schema.is_numeric(column) || schema.kinds[column] == Kind::Empty;
    let find = |name| Some((name, schema.find(name).ok().filter(holds_numbers)?));
    let (headings, columns): (Vec<_>, _) = number_headings().filter_map(find).unzip();
    let plan = ReadPlan::of_any(vec![point, exemplar], columns);
    let read = table.read(&ReadPlan { blank_ids: vec![exemplar], ..plan })?;
    let column = |place| read.numbers.iter().skip(place).step_by(headings.len()).copied().collect();
    let numbers = (0..).zip(&headings).map(|(place, &name)| (name, column(place))).collect();
    let mut pairs: Vec<_> = read.spellings(0).into_iter().zip(read.spellings(1)).collect();
    // A blank is read as NA, which is also a name. The row of an unassigned point has no number either.
    let rows = read.numbers.chunks(headings.len().max(1));
    for ((_, exemplar), cells) in pairs.iter_mut().zip(rows) {
        if exemplar == "NA" && cells.iter().all(|cell| cell.is_nan()) {
            exemplar.clear();
        }
    }
    Ok(Saved::Named(Rows { pairs, numbers }))
}

/// One of our tables, from a `.mat` file with a variable for each column.
fn own_table(mut workspace: Workspace) -> Result<Box<dyn TableReader>> {
    let mut headings = vec!["point", "exemplar"];
    headings.extend(number_headings().filter(|name| workspace.has(name)));
    let column = |&name: &&str| match workspace.take_texts(&[name]) {
        Some(texts) => Ok(texts.into()),
        None => Ok(Series::Numbers(workspace.take_dense(Some(name), &[])?.values)),
    };
    let columns = headings.iter().map(column).collect::<Result<_>>()?;
    Ok(Box::new(DataFrame::new(headings.into_iter().map(String::from).collect(), columns)?))
}

fn read_json(path: &Path) -> Result<Saved> {
    let bytes = ByteSource::open_any(path)?.0.into_bytes()?;
    let objects: Vec<&RawValue> = serde_json::from_slice(&bytes).map_err(Error::new)?;
    let mut rows = Rows::default();
    for (row, object) in objects.iter().enumerate() {
        let Ok(cells) = serde_json::from_str::<BTreeMap<String, &RawValue>>(object.get()) else {
            fail!("row {} is no object with a point and its exemplar", row + 1)
        };
        let id = |name| {
            let Some(raw) = cells.get(name) else { fail!("row {} has no {name}", row + 1) };
            let text = serde_json::from_str::<Option<String>>(raw.get());
            Ok(text.map_or_else(|_| raw.get().to_string(), Option::unwrap_or_default))
        };
        rows.pairs.push((id("point")?, id("exemplar")?));
        for (name, raw) in number_headings().filter_map(|name| Some((name, cells.get(name)?))) {
            let column = rows.numbers.entry(name).or_insert_with(|| vec![f64::NAN; objects.len()]);
            column[row] = raw.get().parse().unwrap_or(f64::NAN);
        }
    }
    Ok(Saved::Named(rows))
}

fn by_name(rows: &[(String, String)], names: &Names, sites: Option<&Names>) -> Result<Vec<u32>> {
    let (find, find_site) = (names.finder(), sites.map(Names::finder));
    let point = |id: &String| match (find(id), names) {
        (Some(point), _) => Ok(point),
        (None, Names::Counted { first: 0, count }) if id.parse() == Ok(*count) => fail!(
            "{id:?} is not a point of the input, whose rows count from 0"; "" => Setting::IndexBase(Some(1))
        ),
        (None, _) => fail!("{id:?} is not a point of the input"),
    };
    let leader = |id: &String| match find_site.as_ref().map(|find| find(id)) {
        _ if id.is_empty() => Ok(NO_EXEMPLAR),
        Some(Some(site)) => Ok(site),
        Some(None) => fail!("{id:?} is not a site of the input"),
        None => point(id),
    };
    let mut assignment = vec![None; names.len()];
    for (id, exemplar) in rows {
        if assignment[point(id)? as usize].replace(leader(exemplar)?).is_some() {
            fail!("point {id:?} has two rows");
        }
    }
    Ok(assignment.into_iter().map(|exemplar| exemplar.unwrap_or(NO_EXEMPLAR)).collect())
}

/// A single row or column as it is. Of more, the last column: MATLAB's `details` put the result there.
fn last_column(table: Box<dyn TableReader>) -> Result<Vec<f64>> {
    let schema = table.schema();
    let mut numbers = schema.data_columns();
    // Beside labels, a first column that counts up holds ids.
    let has_ids = schema.counts_up && numbers.len() > 1;
    numbers.retain(|&column| schema.is_numeric(column) && (column > 0 || !has_ids));
    if schema.sampled != 1 {
        numbers.drain(..numbers.len().saturating_sub(1));
    }
    if numbers.is_empty() {
        fail!(
            "there is no column of numbers, nor the columns point and exemplar, \
             nor are these clusters of the input's ids between tabs, with each id once"
        );
    }
    Ok(table.read(&ReadPlan::of_any(Vec::new(), numbers))?.numbers)
}

fn from_idx(values: &[f64]) -> Result<Vec<u32>> {
    if !values.contains(&0.0) {
        return positions(values, 1, values.len());
    }
    let assignment = positions(values, 0, values.len())?;
    let clusters =
        assignment.iter().filter(|&&k| k != NO_EXEMPLAR).max().map_or(0, |&last| last + 1);
    let uses_every_label = || assignment.iter().collect::<HashSet<_>>().len() >= clusters as usize;
    if (0..clusters).any(|k| assignment[k as usize] != k) && uses_every_label() {
        fail!(
            "these look like cluster labels from 0, not exemplars"; "for the exemplars' indices" => Setting::Centers
        );
    }
    Ok(assignment)
}

/// NaN and -1 mean "none".
fn positions(values: &[f64], base: u32, count: usize) -> Result<Vec<u32>> {
    let position = |(row, &value): (usize, &f64)| match value - f64::from(base) {
        _ if value.is_nan() || value == -1.0 => Ok(NO_EXEMPLAR),
        place if place.fract() == 0.0 && (0.0..count as f64).contains(&place) => Ok(place as u32),
        _ => {
            fail!("entry {} is {value}, which is not one of {count} positions from {base}", row + 1)
        }
    };
    values.iter().enumerate().map(position).collect()
}
