//! The columns of a file that could list some points, or name the exemplars of an earlier result.
//!
//! Only the points can tell which column is meant, and whether its first cell is a heading. So no
//! row is dropped here on a guess.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::arrays::numpy::Precision;
use crate::arrays::workspace::Workspace;
use crate::bytes::source::{ByteSource, format_extension};
use crate::error::{Error, Result, fail};
use crate::formats::model::Model;
use crate::ids::names::unescaped;
use crate::ids::numbers::{is_missing, is_number, number_text, parse_truth};
use crate::setting::Setting;
use crate::tables::columns::TableReader;
use crate::tables::content::FileContent;
use crate::tables::request::ReadPlan;
use crate::tables::schema::Kind;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};
use crate::tables::text::sniff::TextOptions;
use crate::tables::words::{self, MOST_EDGE_COLUMNS};

/// What our results call their exemplars.
const LEADERS: &[&str] = &["exemplar", "center"];
/// What stands beside those in each of our tables.
const COMPANIONS: &[&str] = &["point", "cluster", "group", "radius"];

/// One entry of a list.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub id: String,
    /// Its line in a text, counted from 1.
    pub line: Option<u64>,
    /// Whether it is a heading, a comment or a missing value, unless a point has this id.
    pub is_optional: bool,
}

/// How plainly a column holds the ids, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    Exemplars,
    Headed,
    First,
    Later,
}

/// One way to cut a file into columns, with those that could hold the ids.
#[derive(Clone, Debug, Default)]
pub(super) struct IdColumns {
    pub columns: Vec<(Claim, Vec<Cell>)>,
    /// The number of all columns, without one of row numbers.
    pub width: usize,
    /// Whether a column beside the first says yes to some rows, and no to others.
    pub has_flags: bool,
}

/// The fields of a row, and its line in a text.
type Row = (Vec<String>, Option<u64>);

impl IdColumns {
    /// A plain list.
    pub fn of_ids(ids: Vec<String>) -> Self {
        let cell = |id| Cell { id, line: None, is_optional: false };
        let cells = ids.into_iter().filter(|id| !id.is_empty()).map(cell).collect();
        Self { columns: vec![(Claim::First, cells)], width: 1, has_flags: false }
    }

    /// The exemplars of a result, in which an unassigned point has none.
    fn of_exemplars(ids: impl Iterator<Item = (String, Option<u64>)>) -> Self {
        let cell =
            |(id, line): (String, _)| Cell { is_optional: is_missing(id.as_bytes()), id, line };
        let cells = ids.filter(|(id, _)| !id.is_empty()).map(cell).collect();
        // A result has further columns, so this one is never taken for a value of each point.
        Self { columns: vec![(Claim::Exemplars, cells)], width: 2, has_flags: false }
    }

    /// Each way to read the file, the likeliest first.
    pub fn read(path: &Path, options: &TextOptions) -> Result<Vec<Self>> {
        if format_extension(path) == "json" {
            return Ok(vec![Self::of_json(&ByteSource::open_any(path)?.0.into_bytes()?)?]);
        }
        let mut text = None;
        let content = FileContent::open_with(path, options, Precision::Double, |mut chunks| {
            text = Some(chunks.read_to_end()?);
            Ok(FileContent::Arrays(Workspace::default()))
        })?;
        match (text, content) {
            (Some(text), _) => Self::of_text(&text),
            (_, FileContent::Arrays(workspace)) => Ok(vec![Self::of_arrays(workspace)?]),
            (_, FileContent::Model(source)) => {
                let names = Model::<serde_json::Value>::of_source(source)?.names;
                Ok(vec![Self::of_exemplars(names.into_iter().map(|id| (id, None)))])
            }
            (_, content) => Ok(vec![Self::of_table(content.into_table(None, &[])?)?]),
        }
    }

    /// Without tabs, a whole line may be one id, whatever commas and blanks it has.
    fn of_text(text: &[u8]) -> Result<Vec<Self>> {
        let Ok(_) = str::from_utf8(text) else {
            fail!("this is not text in UTF-8"; "if it is from Windows" => Setting::Encoding("windows-1252"))
        };
        let others = b",; ".iter().filter(|byte| !text.contains(&b'\t') && text.contains(byte));
        let split = |&byte: &u8| {
            let delimiter = if byte == b' ' { Delimiter::Blanks } else { Delimiter::Byte(byte) };
            let syntax = Syntax { has_comments: false, ..Syntax::new(delimiter) };
            let (mut records, mut record) = (Records::new(text, syntax), Record::default());
            let mut rows: Vec<Row> = Vec::new();
            while records.read(&mut record) {
                let fields = record.fields.iter().map(|field| {
                    let field = String::from_utf8_lossy(field);
                    unescaped(&field).unwrap_or(&field).to_string()
                });
                rows.push((fields.collect(), Some(record.line + 1)));
            }
            match &rows[..] {
                [(fields, line)] if byte != b'\t' && !heads_result(fields) => {
                    Self::of_rows(fields.iter().map(|id| (vec![id.clone()], *line)).collect(), true)
                }
                // Between tabs, further ids are the members of the first one's cluster.
                _ => Self::of_rows(rows, byte == b'\t'),
            }
        };
        Ok([b'\t'].iter().chain(others).map(split).collect())
    }

    fn of_table(table: Box<dyn TableReader>) -> Result<Self> {
        let schema = table.schema();
        let mut ids: Vec<_> = schema.used().into_iter().take(MOST_EDGE_COLUMNS).collect();
        ids.retain(|&column| matches!(schema.kinds[column], Kind::Integer | Kind::Text));
        if ids.is_empty() && schema.sampled > 0 {
            fail!("the file holds no ids");
        }
        let header = ids.iter().map(|&c| schema.header(c).unwrap_or_default().into()).collect();
        let read = table.read(&ReadPlan { blank_ids: ids.clone(), ids, ..ReadPlan::default() })?;
        let row =
            |row: usize| read.ids.iter().map(|keys| read.interner.spelling(keys[row])).collect();
        let rows = [header].into_iter().chain((0..read.rows).map(row)).map(|fields| (fields, None));
        Ok(Self::of_headed(rows.collect(), true, false))
    }

    fn of_arrays(mut workspace: Workspace) -> Result<Self> {
        if let Some(name) = LEADERS.iter().find(|name| workspace.has_any(name)) {
            let ids = workspace.take_as_texts(name)?;
            return Ok(Self::of_exemplars(ids.into_iter().map(|id| (id, None))));
        } else if let Some(ids) = workspace.take_texts(&["ids", "names"]) {
            return Ok(Self::of_ids(ids));
        }
        let array = workspace.take_dense(None, &["ids", "idx"])?;
        if array.rows.min(array.columns) > 1 {
            fail!("a list of ids is a vector, but this is {} x {}", array.rows, array.columns);
        }
        Ok(Self::of_ids(array.values.into_iter().map(number_text).collect()))
    }

    /// A model, one of our tables, or a list.
    fn of_json(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Model<'a> {
            #[serde(borrow)]
            exemplars: Vec<&'a RawValue>,
        }
        #[derive(Deserialize)]
        struct Leader<'a> {
            #[serde(borrow, alias = "center", alias = "name")]
            exemplar: &'a RawValue,
        }
        let unfit =
            |error| Error::new(format!("this is neither a list of ids nor a result: {error}"));
        let items: Vec<&RawValue> = match bytes.trim_ascii_start().first() {
            Some(b'{') => serde_json::from_slice::<Model<'_>>(bytes).map_err(unfit)?.exemplars,
            _ => serde_json::from_slice(bytes).map_err(unfit)?,
        };
        let are_rows = items.first().is_some_and(|item| item.get().starts_with('{'));
        let id = |item: &&RawValue| {
            let row = are_rows.then(|| serde_json::from_str::<Leader<'_>>(item.get()));
            let text = row.transpose().map_err(unfit)?.map_or(*item, |row| row.exemplar).get();
            let id = serde_json::from_str::<Option<String>>(text);
            Ok(id.map_or(text.into(), Option::unwrap_or_default))
        };
        let ids: Vec<String> = items.iter().map(id).collect::<Result<_>>()?;
        Ok(match are_rows {
            true => Self::of_exemplars(ids.into_iter().map(|id| (id, None))),
            false => Self::of_ids(ids),
        })
    }

    /// The rows of a text. With `first_leads`, ids in later columns do not rival those of the first.
    fn of_rows(mut rows: Vec<Row>, first_leads: bool) -> Self {
        let is_comment = |row: &mut Row| {
            let first = row.0.first().map_or("#", String::as_str);
            let rest = first.trim_start_matches(['#', '%']);
            let is_cluster = first_leads && row.0.len() > 1;
            rest.len() < first.len() && (rest.is_empty() || rest.starts_with(' ')) && !is_cluster
        };
        // Our own tables have no comments.
        let is_result = rows.first().is_some_and(|row| heads_result(&row.0));
        let comments: Vec<_> = rows.extract_if(.., |row| !is_result && is_comment(row)).collect();
        let first_leads = first_leads && rows.len() > 1;
        let mut list = Self::of_headed(rows, false, first_leads);
        let cell = |(fields, line): Row| {
            Some(Cell { id: fields.into_iter().next()?, line, is_optional: true })
        };
        if let Some((_, cells)) = list.columns.first_mut() {
            cells.splice(..0, comments.into_iter().filter_map(cell));
        }
        list
    }

    /// The first row is a header if that `is_certain`, and otherwise may be one.
    fn of_headed(rows: Vec<Row>, is_certain: bool, first_leads: bool) -> Self {
        let Some(((top, _), body)) = rows.split_first() else { return Self::of_ids(Vec::new()) };
        let field = |row: &Row, column: usize| row.0.get(column).cloned().unwrap_or_default();
        if let Some(column) = top.iter().position(|name| LEADERS.contains(&name.as_str()))
            && (is_certain || heads_result(top))
        {
            return Self::of_exemplars(body.iter().map(|row| (field(row, column), row.1)));
        }
        let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0).min(MOST_EDGE_COLUMNS);
        // R leaves its row names without a heading.
        let lacks_corner = !top.iter().any(|name| is_number(name.as_bytes()))
            && !body.is_empty()
            && body
                .iter()
                .all(|row| row.0.len() == top.len() + 1 && is_number(row.0[0].as_bytes()));
        let heading = |column: usize| match column.checked_sub(lacks_corner.into()) {
            Some(place) => top.get(place).map_or("", |name| name.trim_start_matches('#')),
            None => "",
        };
        let cells = |column: usize| {
            let all = body.iter().filter_map(move |row| row.0.get(column));
            all.map(String::as_bytes).filter(|cell| !is_missing(cell))
        };
        let is_numeric = |column| cells(column).next().is_some() && cells(column).all(is_number);
        let has_digit = |cell: &[u8]| cell.iter().any(u8::is_ascii_digit);
        let names_ids =
            |column| !heading(column).is_empty() && words::heads_chosen(heading(column));
        let is_unlike = |column| {
            let word = heading(column).as_bytes();
            !is_missing(word)
                && !is_number(word)
                && (is_numeric(column)
                    || !has_digit(word)
                        && cells(column).count() > 1
                        && cells(column).all(has_digit))
        };
        let is_certain = is_certain || width > 1 && heading(0).is_empty() && !lacks_corner;
        // pandas heads an unnamed column with 0.
        let is_header = is_certain
            || (0..width).any(|column| names_ids(column) || is_unlike(column))
            || top[..] == ["0"] && !body.is_empty() && !is_numeric(0);
        let has_index = is_header && width > 1 && words::is_row_number(heading(0));
        let counts_from = |first: usize| {
            (first..).zip(cells(0)).all(|(number, cell)| cell == number.to_string().as_bytes())
        };
        let first = usize::from(has_index && (counts_from(0) || counts_from(1)));
        let claim = |column: usize| match column {
            0 if has_index => Some(Claim::First),
            _ if is_header && names_ids(column) => Some(Claim::Headed),
            _ if column == first || column == 1 && has_index => Some(Claim::First),
            _ if is_numeric(column) => None,
            _ if is_header || first_leads => Some(Claim::Later),
            _ => Some(Claim::First),
        };
        let column = |column: usize| {
            let claim = claim(column)?;
            let shift = |place: usize| usize::from(place == 0 && is_header && lacks_corner);
            let cell = |(place, row): (usize, &Row)| {
                let id = field(row, column.checked_sub(shift(place))?);
                let is_remark = row.0.first().is_some_and(|id| id.starts_with(['#', '%']));
                let is_optional = place == 0 && is_header || is_remark;
                (!id.is_empty()).then_some(Cell { id, line: row.1, is_optional })
            };
            let rows = rows.iter().enumerate().skip(is_certain.into());
            Some((claim, rows.filter_map(cell).collect()))
        };
        let is_flags = |column: usize| {
            let first = top.get(column).filter(|_| !is_header).map(String::as_bytes);
            let flags: Option<Vec<_>> = first.into_iter().chain(cells(column)).map(flag).collect();
            flags.is_some_and(|flags| flags.contains(&true) && flags.contains(&false))
        };
        Self {
            columns: (first..width).filter_map(column).collect(),
            width: width - first,
            has_flags: (first + 1..width).any(is_flags),
        }
    }
}

/// Whether these are the headings of one of our tables.
fn heads_result(headings: &[String]) -> bool {
    [LEADERS, COMPANIONS].iter().all(|words| headings.iter().any(|h| words.contains(&h.as_str())))
}

/// True and false, yes and no, or 1 and 0.
pub(super) fn flag(cell: &[u8]) -> Option<bool> {
    if let Some(place) =
        ["no", "yes"].iter().position(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    {
        return Some(place == 1);
    }
    let number = parse_truth(cell).or_else(|| str::from_utf8(cell).ok()?.parse().ok())?;
    (number == 0.0 || number == 1.0).then_some(number == 1.0)
}
