//! Reads results: ours, MMseqs2's and mcl's, MATLAB's and R's `idx`, and scikit-learn's labels with their centres.

use std::path::Path;

use foldhash::HashSet;
use sparse_ap::NO_EXEMPLAR;

use crate::arrays::numpy::Precision;
use crate::bytes::source::{ByteSource, format_extension};
use crate::error::{Result, fail, reading};
use crate::formats::members::find_members;
use crate::formats::result_rows::{ResultRows, own_table};
use crate::ids::names::Names;
use crate::ids::numbers::range;
use crate::setting::Setting;
use crate::tables::content::{FileContent, Opened};
use crate::tables::levels::{StoredLevel, group_headings};
use crate::tables::plan::ReadPlan;
use crate::tables::reader::{TableReader, drop_numbered_header};
use crate::tables::text::sniff::{TextOptions, result_syntax, sniff_result};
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
            Saved::Named(rows) => return by_name(&rows.pairs(), names, sites),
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
    let saved = reading(path, || match open(path, |_| false, false)? {
        Saved::Named(rows) => Ok(rows),
        _ => {
            fail!("this is not a result: it has neither the columns point and exemplar, nor pairs")
        }
    })?;
    let (pairs, columns) = (saved.pairs(), saved.numbers);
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
    Named(ResultRows),
    Table(Box<dyn TableReader>),
}

fn open(path: &Path, is_point: impl Fn(&str) -> bool, has_sites: bool) -> Result<Saved> {
    if format_extension(path) == "json" {
        let rows = ResultRows::of_json(&ByteSource::open_any(path)?.0.into_bytes()?)?;
        if rows.points.len() < rows.exemplars.len() {
            fail!("row 1 has no point");
        }
        return Ok(Saved::Named(rows));
    }
    let options = TextOptions::default();
    let table = match Opened::new(path, &options, Precision::Double)? {
        Opened::Text(mut chunks) => {
            let text = chunks.read_to_end()?;
            if result_syntax(&text).is_none()
                && let Some(pairs) = find_members(&text, is_point, has_sites)
            {
                let mut rows = ResultRows::default();
                pairs.iter().try_for_each(|(point, exemplar)| rows.push(Some(point), exemplar))?;
                return Ok(Saved::Named(rows));
            }
            chunks.put_back(&text);
            Box::new(TextTable::new(chunks, &options, sniff_result)?)
        }
        Opened::Known(FileContent::Arrays(workspace))
            if workspace.has_any("point") && workspace.has_any("exemplar") =>
        {
            own_table(workspace)?
        }
        Opened::Known(content) => content.into_table(None, IDX_NAMES)?,
    };
    match ["point", "exemplar"].iter().all(|heading| table.schema().find(heading).is_ok()) {
        true => ResultRows::of_table(table, &["similarity"]).map(Saved::Named),
        false => Ok(Saved::Table(table)),
    }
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
