//! The columns of a file that could list some points, or else the earlier result that it holds.
//!
//! Only the points can tell which column is meant, and whether its first cell is a heading. So no
//! row is dropped here on a guess.

use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::arrays::numpy::Precision;
use crate::arrays::workspace::Workspace;
use crate::bytes::source::{ByteSource, format_extension};
use crate::error::{Error, Result, fail};
use crate::formats::model::Model;
use crate::formats::result_rows::{ResultRows, json_id, own_table};
use crate::ids::names::unescaped;
use crate::ids::numbers::{is_missing, is_number, number_text, parse_truth};
use crate::setting::Setting;
use crate::tables::content::{FileContent, Opened};
use crate::tables::levels::group_headings;
use crate::tables::plan::ReadPlan;
use crate::tables::reader::TableReader;
use crate::tables::schema::Kind;
use crate::tables::text::fields::{Delimiter, Record, Records, Syntax};
use crate::tables::text::sniff::{TextOptions, result_syntax, sniff_result};
use crate::tables::text::table::TextTable;
use crate::tables::words::{self, LEADERS, MOST_EDGE_COLUMNS};

/// What a file of ids holds.
#[derive(Clone, Debug)]
pub(super) enum IdFile {
    Result(ResultRows),
    /// A text of which only the points can tell how to read it.
    Text(String),
    List(IdColumns),
}

impl IdFile {
    pub fn read(path: &Path, options: &TextOptions) -> Result<Self> {
        if format_extension(path) == "json" {
            return Self::of_json(&ByteSource::open_any(path)?.0.into_bytes()?);
        }
        let table = match Opened::new(path, options, Precision::Double)? {
            Opened::Text(mut chunks) => {
                if result_syntax(&chunks.peek()?).is_none() {
                    let Ok(text) = String::from_utf8(chunks.read_to_end()?) else {
                        fail!("this is not text in UTF-8"; "if it is from Windows" => Setting::Encoding("windows-1252"))
                    };
                    return Ok(Self::Text(text));
                }
                Box::new(TextTable::new(chunks, options, sniff_result)?)
            }
            Opened::Known(FileContent::Arrays(arrays)) => {
                if !LEADERS.iter().any(|name| arrays.has_any(name)) {
                    return IdColumns::of_arrays(arrays).map(Self::List);
                }
                own_table(arrays)?
            }
            Opened::Known(FileContent::Model(source)) => {
                return Self::of_model(&Model::of_source(source)?);
            }
            Opened::Known(content) => content.into_table(None, &[])?,
        };
        match ResultRows::leader_column(&*table) {
            Some(_) => ResultRows::of_table(table, &[]).map(Self::Result),
            None => IdColumns::of_table(table).map(Self::List),
        }
    }

    fn of_model(Model { names, clusters, exemplars, .. }: &Model<Value>) -> Result<Self> {
        let mut rows = ResultRows::default();
        names.iter().try_for_each(|name| rows.push(None, name))?;
        let groups = group_headings().zip(exemplars.levels.iter().map(|level| &level.groups));
        for (heading, numbers) in groups.chain([("cluster", clusters)]) {
            rows.numbers.insert(heading, numbers.iter().copied().map(f64::from).collect());
        }
        Ok(Self::Result(rows))
    }

    /// A model, one of our tables, or a list.
    fn of_json(bytes: &[u8]) -> Result<Self> {
        match bytes.trim_ascii() {
            [b'{', ..] => return Self::of_model(&Model::of_json(bytes)?),
            [b'[', items @ ..] if items.trim_ascii().starts_with(b"{") => {
                return ResultRows::of_json(bytes).map(Self::Result);
            }
            _ => {}
        }
        let items: Vec<&RawValue> = serde_json::from_slice(bytes).map_err(|error| {
            Error::new(format!("this is neither a list of ids nor a result: {error}"))
        })?;
        Ok(Self::List(IdColumns::of_ids(items.into_iter().map(json_id).collect())))
    }
}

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

    /// Each way to read a text, the likeliest first. Without tabs, a whole line may be one id,
    /// whatever commas and blanks it has.
    pub fn of_text(text: &str) -> Vec<Self> {
        let text = text.as_bytes();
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
                [(fields, line)] if byte != b'\t' => {
                    Self::of_rows(fields.iter().map(|id| (vec![id.clone()], *line)).collect(), true)
                }
                // Between tabs, further ids are the members of the first one's cluster.
                _ => Self::of_rows(rows, byte == b'\t'),
            }
        };
        [b'\t'].iter().chain(others).map(split).collect()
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
        if let Some(ids) = workspace.take_texts(&["ids", "names"]) {
            return Ok(Self::of_ids(ids));
        }
        let array = workspace.take_dense(None, &["ids", "idx"])?;
        if array.rows.min(array.columns) > 1 {
            fail!("a list of ids is a vector, but this is {} x {}", array.rows, array.columns);
        }
        Ok(Self::of_ids(array.values.into_iter().map(number_text).collect()))
    }

    /// The rows of a text. With `first_leads`, ids in later columns do not rival those of the first.
    fn of_rows(mut rows: Vec<Row>, first_leads: bool) -> Self {
        let is_comment = |row: &mut Row| {
            let first = row.0.first().map_or("#", String::as_str);
            let rest = first.trim_start_matches(['#', '%']);
            let is_cluster = first_leads && row.0.len() > 1;
            rest.len() < first.len() && (rest.is_empty() || rest.starts_with(' ')) && !is_cluster
        };
        let comments: Vec<_> = rows.extract_if(.., is_comment).collect();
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
