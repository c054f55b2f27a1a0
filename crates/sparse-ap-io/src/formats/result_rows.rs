//! The rows of a result that we wrote, before it is known which points there are.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::value::RawValue;
use sparse_ap::NO_EXEMPLAR;

use crate::arrays::workspace::Workspace;
use crate::error::{Error, Result, fail};
use crate::ids::interner::{FIRST_TEXT, Interner};
use crate::tables::data_frame::{DataFrame, Series};
use crate::tables::levels::group_headings;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::TableReader;
use crate::tables::schema::Kind;
use crate::tables::words::LEADERS;

/// So many rows of JSON are parsed side by side. All at once would take many times the file's memory.
const JSON_BATCH: usize = 1 << 14;

/// A result's columns. Ids are keys of an interner, and [`NO_EXEMPLAR`] is a blank.
#[derive(Clone, Debug, Default)]
pub(super) struct ResultRows {
    pub ids: Interner,
    /// Each row's point. It is empty where the rows are those of the exemplars.
    pub points: Vec<u32>,
    pub exemplars: Vec<u32>,
    /// Those columns of numbers that the rows have. A blank is NaN.
    pub numbers: BTreeMap<&'static str, Vec<f64>>,
}

/// The headings of the numbers of clusters and groups, and some `others`.
fn number_headings(others: &[&'static str]) -> Vec<&'static str> {
    ["cluster"].into_iter().chain(group_headings()).chain(others.iter().copied()).collect()
}

/// A string without its quotes, `null` as a blank, and any other value as it is written.
pub(super) fn json_id(value: &RawValue) -> String {
    let text = serde_json::from_str::<Option<String>>(value.get());
    text.map_or_else(|_| value.get().into(), Option::unwrap_or_default)
}

/// One of our tables, from a `.mat` file with a variable for each column.
pub(super) fn own_table(mut workspace: Workspace) -> Result<Box<dyn TableReader>> {
    let mut headings = [&["point"], LEADERS, &number_headings(&["similarity"])].concat();
    headings.retain(|name| workspace.has_any(name));
    let column = |&name: &&str| match workspace.take_texts(&[name]) {
        Some(texts) => Ok(texts.into()),
        None => Ok(Series::Numbers(workspace.take_dense(Some(name), &[])?.values)),
    };
    let columns = headings.iter().map(column).collect::<Result<_>>()?;
    Ok(Box::new(DataFrame::new(headings.into_iter().map(String::from).collect(), columns)?))
}

impl ResultRows {
    /// The key of an `id`, which may be blank.
    pub fn key(&mut self, id: &str) -> Result<u32> {
        if id.is_empty() { Ok(NO_EXEMPLAR) } else { self.ids.key(id.as_bytes()) }
    }

    /// Adds a row without numbers.
    pub fn push(&mut self, point: Option<&str>, exemplar: &str) -> Result<()> {
        let (point, exemplar) = (point.map(|id| self.key(id)).transpose()?, self.key(exemplar)?);
        self.points.extend(point);
        self.exemplars.push(exemplar);
        Ok(())
    }

    /// Each point with its exemplar, which is empty if it has none.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let id =
            |&key: &u32| if key == NO_EXEMPLAR { String::new() } else { self.ids.spelling(key) };
        self.points.iter().map(id).zip(self.exemplars.iter().map(id)).collect()
    }

    /// The column of the exemplars, if the `table` is one of ours.
    pub fn leader_column(table: &dyn TableReader) -> Option<usize> {
        LEADERS.iter().find_map(|heading| table.schema().find(heading).ok())
    }

    /// Reads the numbers of clusters and groups, and those with some `other` headings.
    pub fn of_table(table: Box<dyn TableReader>, other: &[&'static str]) -> Result<Self> {
        let Some(exemplar) = Self::leader_column(&*table) else {
            fail!("this is not a result: it has no column of exemplars")
        };
        let schema = table.schema();
        let holds_numbers =
            |&column: &usize| schema.is_numeric(column) || schema.kinds[column] == Kind::Empty;
        let find = |name| Some((name, schema.find(name).ok().filter(holds_numbers)?));
        let (headings, columns): (Vec<_>, _) =
            number_headings(other).into_iter().filter_map(find).unzip();
        let ids = schema.find("point").into_iter().chain([exemplar]).collect();
        let plan = ReadPlan { blank_ids: vec![exemplar], ..ReadPlan::of_any(ids, columns) };
        let mut read = table.read(&plan)?;
        let (mut exemplars, points) = (read.ids.remove(read.ids.len() - 1), read.ids.concat());
        // A blank is read as NA, which is also a name. The row of an unassigned point has no number either.
        let blank =
            (FIRST_TEXT..).zip(read.interner.texts()).find(|id| id.1 == "NA").map(|id| id.0);
        for (key, cells) in exemplars.iter_mut().zip(read.numbers.chunks(headings.len().max(1))) {
            if Some(*key) == blank && cells.iter().all(|cell| cell.is_nan()) {
                *key = NO_EXEMPLAR;
            }
        }
        let column = |place| read.numbers.iter().skip(place).step_by(headings.len()).copied();
        let numbers = (0..).zip(&headings).map(|(place, &name)| (name, column(place).collect()));
        Ok(Self { points, exemplars, numbers: numbers.collect(), ids: read.interner })
    }

    /// From an array with an object for each row.
    pub fn of_json(bytes: &[u8]) -> Result<Self> {
        type Cells<'a> = BTreeMap<String, &'a RawValue>;
        let objects: Vec<&RawValue> = serde_json::from_slice(bytes).map_err(Error::new)?;
        let parsed = |batch: &[&'_ RawValue]| -> Vec<_> {
            let headings = number_headings(&["similarity"]);
            let row = |object: &&RawValue| {
                let cells: Cells<'_> = serde_json::from_str(object.get()).ok()?;
                let leader = LEADERS.iter().find_map(|name| cells.get(*name));
                let number = |(name, raw): (&String, &&RawValue)| {
                    let heading = headings.iter().find(|heading| *heading == name)?;
                    Some((*heading, raw.get().parse().unwrap_or(f64::NAN)))
                };
                let numbers: Vec<_> = cells.iter().filter_map(number).collect();
                Some((
                    cells.get("point").copied().map(json_id),
                    leader.copied().map(json_id),
                    numbers,
                ))
            };
            batch.par_iter().map(row).collect()
        };
        let mut rows = Self::default();
        for (row, cells) in objects.chunks(JSON_BATCH).flat_map(parsed).enumerate() {
            let Some((point, exemplar, numbers)) = cells else {
                fail!("row {} is no object with a point and its exemplar", row + 1)
            };
            let Some(exemplar) = exemplar else { fail!("row {} has no exemplar", row + 1) };
            rows.push(point.as_deref(), &exemplar)?;
            if ![0, row + 1].contains(&rows.points.len()) {
                fail!("row {} has no point", if point.is_some() { 1 } else { row + 1 });
            }
            for (name, number) in numbers {
                rows.numbers.entry(name).or_insert_with(|| vec![f64::NAN; objects.len()])[row] =
                    number;
            }
        }
        Ok(rows)
    }
}
