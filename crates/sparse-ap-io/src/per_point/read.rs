//! Reads values for the points from a table of any format.

use std::path::Path;

use crate::error::{Result, fail, reading};
use crate::ids::numbers::{Decimal, number_text};
use crate::per_point::kind::{Spelling, ValueKind};
use crate::per_point::values::{Doubt, Listed, Named, PerPoint};
use crate::setting::Setting;
use crate::tables::content::FileContent;
use crate::tables::plan::{Allow, ReadPlan};
use crate::tables::reader::TableReader;
use crate::tables::schema::{Kind, Schema};
use crate::tables::text::sniff::TextOptions;
use crate::tables::words;

const WHOLE: (usize, usize) = (0, 1);

impl PerPoint<f64> {
    /// Reads one number per point, in a column or a row, `id number` lines, or a wider table in
    /// which a heading shows the numbers. Some kinds also take bare ids.
    pub fn read(kind: ValueKind, path: &Path, text: &TextOptions) -> Result<Self> {
        Self::read_part(kind, path, text, WHOLE)
    }

    /// As [`read`](Self::read) for one process among several, which reads only its `part` of the
    /// lines if they plainly go by id.
    #[doc(hidden)]
    pub fn read_part(
        kind: ValueKind,
        path: &Path,
        text: &TextOptions,
        part: (usize, usize),
    ) -> Result<Self> {
        let read = reading(path, || {
            let (table, _) = open(kind, path, None, text)?;
            let (schema, used) = (table.schema(), table.schema().used());
            let are_numbers = used.iter().all(|&column| schema.is_numeric(column));
            if schema.sampled == 1 && schema.headers.is_none() && used.len() > 1 && are_numbers {
                return read_row(table, used);
            }
            let choice = choose_columns(kind, schema, None)?;
            if choice.ids.is_none() && kind.spelling == Spelling::NumberOrBareId {
                return read_bare(table, choice.values, part);
            }
            read_numbers(table, choice, part)
        })?;
        Ok(Self { path: Some(path.into()), ..read })
    }
}

impl PerPoint<String> {
    /// Reads one label per point, `id label` lines, or the `column` of a wider table.
    pub fn read_labels(path: &Path, column: Option<&str>, text: &TextOptions) -> Result<Self> {
        reading(path, || {
            let (table, column) = open(ValueKind::LABELS, path, column, text)?;
            let choice = choose_columns(ValueKind::LABELS, table.schema(), column)?;
            Ok(Self { path: Some(path.into()), ..read_texts(table, choice)? })
        })
    }
}

/// The table, and the `chosen` column unless that was the name of an array.
fn open<'a>(
    kind: ValueKind,
    path: &Path,
    chosen: Option<&'a str>,
    text: &TextOptions,
) -> Result<(Box<dyn TableReader>, Option<&'a str>)> {
    let with_header = |header| FileContent::open(path, &TextOptions { header, ..text.clone() });
    let content = match chosen {
        Some(heading) if heading.parse::<usize>().is_err() => with_header(Some(true))?,
        _ if kind.spelling == Spelling::Number => with_header(None)?,
        _ => FileContent::open_list(path, text)?,
    };
    Ok(match (chosen, &content) {
        (Some(name), FileContent::Arrays(arrays)) if arrays.has_any(name) => {
            (content.into_list(&[name])?, None)
        }
        _ if kind.spelling == Spelling::Number => (content.into_table(None, kind.headings)?, None),
        _ => (content.into_list(kind.headings)?, chosen),
    })
}

/// The columns to read.
struct ColumnChoice {
    values: usize,
    /// The column that is likeliest to hold ids.
    ids: Option<usize>,
    /// Whether numbers go by position if those ids turn out to be none.
    may_be_listed: bool,
}

fn choose_columns(kind: ValueKind, schema: &Schema, chosen: Option<&str>) -> Result<ColumnChoice> {
    let is_text = kind.spelling == Spelling::Text;
    let is_index = |&column: &usize| {
        schema.index.contains(&column) || schema.header(column).is_some_and(words::is_row_number)
    };
    let (mut index, mut used): (Vec<_>, Vec<_>) = schema.used().into_iter().partition(is_index);
    if used.is_empty() {
        used.extend(index.pop());
    }
    // Beside numbers, a heading such as `index` may still stand over ids.
    let has_row_numbers = index.first() == Some(&0)
        && schema.counts_up
        && (kind.spelling == Spelling::NumberOrBareId || schema.header(0) == Some(""));
    if has_row_numbers && !is_text {
        index.remove(0);
    }

    let mut headed = kind.headings.iter().filter_map(|name| schema.find(name).ok());
    let headed = headed.find(|&column| is_text || schema.is_numeric(column));
    let values = match (chosen, headed, &used[..]) {
        (Some(name), ..) => schema.find(name)?,
        (_, Some(column), _) | (.., &[column]) => column,
        (.., []) => fail!("the file holds no {}", kind.plural),
        // `uniq -c` writes the number before the name.
        (.., &[first, second])
            if !is_text && schema.is_numeric(first) && schema.kinds[second] == Kind::Text =>
        {
            first
        }
        (.., &[_, second]) => second,
        (.., [_, others @ ..]) if kind.spelling == Spelling::NumberOrBareId => {
            others.iter().copied().find(|&column| schema.is_numeric(column)).unwrap_or(others[0])
        }
        _ => {
            let columns = schema.describe_all(&used[..used.len().min(10)]).join(" or ");
            if is_text {
                fail!("the {} could be in {columns}", kind.plural; "" => Setting::LabelColumn);
            }
            fail!("the {} could be in {columns}, and none is headed {:?}", kind.plural, kind.noun)
        }
    };

    let may_be_listed = has_row_numbers && used.len() > 2;
    let may_hold_ids = |&column: &usize| {
        column != values && !(may_be_listed && schema.kinds[column] == Kind::Real)
    };
    let others = || used.iter().copied().filter(may_hold_ids);
    // Integers in an index may be ids, or what is left of row numbers after some rows were dropped.
    let takes_first_column = match kind.spelling {
        Spelling::Number => used.len() > 2,
        Spelling::NumberOrBareId => used.len() > 1,
        Spelling::Text => false,
    };
    let named_rows = index
        .first()
        .copied()
        .filter(|&column| !schema.is_numeric(column) || column == 0 && takes_first_column);
    let first = others().next().filter(|&column| !is_text || column < values || used.len() == 2);
    let headed = others().find(|&column| schema.header(column).is_some_and(words::heads_ids));
    let are_bare_ids = kind.spelling == Spelling::NumberOrBareId && !schema.is_numeric(values);
    let numbering = index.first().copied().filter(|_| !are_bare_ids);
    Ok(ColumnChoice { values, ids: named_rows.or(first).or(headed).or(numbering), may_be_listed })
}

fn numbers_plan(ids: Option<usize>, numbers: Vec<usize>) -> ReadPlan {
    ReadPlan { ids: Vec::from_iter(ids), numbers, allow: Allow::Infinities, ..ReadPlan::default() }
}

/// pandas heads an unnamed column with 0.
fn listed_numbers(values: Vec<f64>) -> Listed<f64> {
    Listed { may_have_heading: values.first() == Some(&0.0), may_repeat: true, values }
}

/// Two numbers on one line are the values of two points, or an id and its value.
fn read_row(table: Box<dyn TableReader>, columns: Vec<usize>) -> Result<PerPoint<f64>> {
    let values = table.read(&numbers_plan(None, columns))?.numbers;
    let named = match values[..] {
        [id, value] if id.fract() == 0.0 => Some(Named::new([(number_text(id), value)])),
        _ => None,
    };
    Ok(PerPoint::new(Some(listed_numbers(values)), named))
}

fn read_numbers(
    table: Box<dyn TableReader>,
    ColumnChoice { values, ids, may_be_listed }: ColumnChoice,
    part: (usize, usize),
) -> Result<PerPoint<f64>> {
    let may_be_listed = may_be_listed || ids.is_none();
    let part = if may_be_listed { WHOLE } else { part };
    let heading = table.schema().header(values).map(String::from);
    let read = table.read_part(&numbers_plan(ids, vec![values]), part)?;
    let pairs = || read.spellings(0).into_iter().zip(read.numbers.iter().copied());
    let named = ids.map(|_| Named { is_part: part != WHOLE, ..Named::new(pairs()) });
    let listed = may_be_listed.then(|| listed_numbers(read.numbers));
    Ok(PerPoint { heading, ..PerPoint::new(listed, named) })
}

/// A single column. If it holds numbers, they may be ids or values.
fn read_bare(
    table: Box<dyn TableReader>,
    column: usize,
    part: (usize, usize),
) -> Result<PerPoint<f64>> {
    let schema = table.schema();
    let is_numeric = schema.is_numeric(column);
    let part = if is_numeric { WHOLE } else { part };
    let may_have_heading = schema.headers.is_none() && part.0 == 0;
    let mut ids = if schema.is_text || schema.kinds[column] != Kind::Real {
        table.read_part(&numbers_plan(Some(column), Vec::new()), part)?.spellings(0)
    } else {
        let numbers = table.read(&numbers_plan(None, vec![column]))?.numbers;
        numbers.into_iter().map(number_text).collect()
    };
    if may_have_heading && ids.first().is_some_and(|id| words::heads_ids(id)) {
        ids.remove(0);
    }
    let parse = |id: &String| Decimal::Either.parse(id.as_bytes());
    let heading = usize::from(ids.first().is_some_and(|id| parse(id).is_none()));
    let numbers: Option<Vec<_>> = ids[heading..].iter().map(parse).collect();
    let named = Named::new(ids.into_iter().map(|id| (id, 1.0)));
    let named = Named { doubt: Doubt::Values, is_part: part != WHOLE, ..named };
    Ok(PerPoint::new(numbers.filter(|_| is_numeric).map(Listed::new), Some(named)))
}

fn read_texts(table: Box<dyn TableReader>, choice: ColumnChoice) -> Result<PerPoint<String>> {
    let schema = table.schema();
    let doubt =
        if choice.ids == Some(0) && schema.counts_up { Doubt::RowNumbers } else { Doubt::None };
    let may_have_heading = schema.is_text && schema.headers.is_none();
    let ids = [choice.values].into_iter().chain(choice.ids).collect();
    let read =
        table.read(&ReadPlan { ids, blank_ids: vec![choice.values], ..ReadPlan::default() })?;
    let values = read.spellings(0);
    // Blanks may be part of a label, so only the points can tell whether one ends an id.
    let split = |line: &String| {
        let (id, label) = line.split_once(' ').unwrap_or_default();
        (id.to_string(), label.trim().to_string())
    };
    let named = match choice.ids {
        Some(_) => Some(Named::new(read.spellings(1).into_iter().zip(values.iter().cloned()))),
        None if values.iter().any(|line| line.contains(' ')) => {
            Some(Named::new(values.iter().map(split)))
        }
        None => None,
    };
    let listed = Listed { may_have_heading, ..Listed::new(values) };
    Ok(PerPoint::new(Some(listed), named.map(|named| Named { doubt, ..named })))
}
