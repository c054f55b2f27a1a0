//! Reads the known classes of points from a file of their own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Result, fail};
use crate::ids::labels::Labels;
use crate::ids::names::Names;
use crate::note::Note;
use crate::setting::Setting;
use crate::tables::content::Content;
use crate::tables::request::Request;
use crate::tables::schema::Schema;
use crate::tables::text::table::TextOptions;
use crate::tables::words;

const USUAL_NAMES: &[&str] = &["labels", "label", "class", "classes", "category", "target", "y"];

/// The labels in a file, before it is known which points there are.
#[derive(Clone, Debug)]
pub struct LabelFile {
    path: PathBuf,
    /// Another column, which may hold ids. Empty if there is none.
    ids: Vec<String>,
    labels: Vec<String>,
    /// The ids count up from 0 or 1, so they may be mere row numbers.
    counts_up: bool,
    /// In a table of text, only the points can tell a header from a row.
    may_have_header: bool,
}

impl LabelFile {
    /// Reads one label per point, `id label` lines, or the `column` of a wider table.
    pub fn read(path: &Path, column: Option<&str>, text: &TextOptions) -> Result<Self> {
        let read = || -> Result<Self> {
            let content = match column {
                Some(heading) if heading.parse::<usize>().is_err() => {
                    Content::open(path, &TextOptions { header: Some(true), ..text.clone() })?
                }
                _ => Content::open_list(path, text)?,
            };
            // Among arrays, a column's name is that of an array.
            let is_array =
                |name: &&str| matches!(&content, Content::Arrays(arrays) if arrays.has_any(name));
            let array = column.filter(is_array);
            let table =
                content.into_list(array.as_ref().map_or(USUAL_NAMES, std::slice::from_ref))?;
            let schema = table.schema();
            let (label, id) = choose_columns(schema, column.filter(|_| array.is_none()))?;
            let counts_up = id == Some(0) && schema.counts_up;
            let may_have_header = schema.is_text && schema.headers.is_none();
            let ids = id.into_iter().chain([label]).collect();
            let read = table.read(&Request { ids, blank_id: Some(label), ..Request::default() })?;
            let ids = id.map_or(Vec::new(), |_| read.spellings(0));
            let labels = read.spellings(read.ids.len() - 1);
            Ok(Self { path: path.into(), ids, labels, counts_up, may_have_header })
        };
        read().map_err(|error| error.in_file(path))
    }

    /// The labels of `names`, with a note if the file's ids are not just theirs.
    pub fn for_points(&self, names: &Names) -> Result<(Labels, Option<Note>)> {
        let find = names.finder();
        let named = |column: &[String]| {
            column.iter().filter_map(|id| find(id)).collect::<HashSet<_>>().len()
        };
        let is_reversed = !self.ids.is_empty()
            && matches!(names, Names::Texts(_))
            && named(&self.ids) == 0
            && 2 * named(&self.labels) > self.labels.len();
        let reversed = is_reversed.then(|| Self {
            ids: self.labels.clone(),
            labels: self.ids.clone(),
            counts_up: false,
            ..self.clone()
        });
        reversed.as_ref().unwrap_or(self).resolve(names).map_err(|error| error.in_file(&self.path))
    }

    fn resolve(&self, names: &Names) -> Result<(Labels, Option<Note>)> {
        let find = names.finder();
        let row = |(row, label): (usize, &'_ String)| match self.ids.get(row) {
            Some(id) => (find(id), 0),
            // Blanks may be part of a label, so they part it from an id only if that is one.
            None => label.split_once(' ').map_or((None, 0), |(id, _)| (find(id), id.len())),
        };
        let rows: Vec<_> = self.labels.iter().enumerate().map(row).collect();
        let has_header = self.may_have_header && rows.first().is_some_and(|row| row.0.is_none());
        let (mut labels, mut named, mut clash) = (vec![None; names.len()], 0, None);
        for (&(point, start), label) in rows.iter().zip(&self.labels) {
            let (Some(point), label) = (point, label[start..].trim()) else { continue };
            match labels[point as usize].replace(label) {
                None => named += 1,
                Some(earlier) if earlier != label => clash = Some((point, earlier, label)),
                Some(_) => {}
            }
        }
        let first = usize::from(self.may_have_header && rows.len() == names.len() + 1);
        let are_row_numbers = self.counts_up && matches!(names, Names::Counted { .. });
        let are_ids = named > 0 && !are_row_numbers && clash.is_none() && 2 * named > names.len();
        if rows.len() - first == names.len() && !are_ids && named < names.len() {
            let labels = Labels::new(self.labels[first..].iter().map(String::as_str));
            let has_own_order = matches!(names, Names::Counted { .. });
            return Ok((labels, (!has_own_order).then_some(Note::LabelsInOrder)));
        } else if let Some((point, one, other)) = clash {
            fail!("{:?} has two labels, {one:?} and {other:?}", names.get(point));
        } else if let Some(id) = self.ids.last().filter(|_| named == 0) {
            fail!("none of the ids with a label, such as {id:?}, is a point of the input");
        } else if named == 0 {
            let (labels, points) = (rows.len(), names.len());
            fail!("there are {labels} labels for {points} points; write `id label` lines");
        }
        let strangers = rows.iter().filter(|row| row.0.is_none()).count() - usize::from(has_header);
        let labels = Labels::new(labels.into_iter().map(Option::unwrap_or_default));
        Ok((labels, (strangers > 0).then_some(Note::UnusedLabels(strangers))))
    }
}

/// The column of the labels, and the one that is likeliest to hold ids.
fn choose_columns(schema: &Schema, chosen: Option<&str>) -> Result<(usize, Option<usize>)> {
    let is_row_number = |&column: &usize| {
        schema.index.contains(&column) || schema.header(column).is_some_and(words::is_row_number)
    };
    let (numbering, used): (Vec<_>, Vec<_>) = schema.used().into_iter().partition(is_row_number);
    let usual = || USUAL_NAMES.iter().find_map(|name| schema.find(name).ok());
    let label = match (chosen, &used[..]) {
        (Some(name), _) => schema.find(name)?,
        (None, []) => fail!("the file holds no labels"),
        (None, &[last] | &[_, last]) => usual().unwrap_or(last),
        (None, _) => match usual() {
            Some(column) => column,
            None => {
                fail!("the labels could be in {}", schema.describe_all(&used[..used.len().min(10)]).join(" or "); "" => Setting::LabelColumn)
            }
        },
    };
    let others = || used.iter().copied().filter(|&column| column != label);
    let headed = others().find(|&column| schema.header(column).is_some_and(words::heads_ids));
    let first = others().next().filter(|&column| column < label || used.len() == 2);
    let named_rows = numbering.first().copied().filter(|&column| !schema.is_numeric(column));
    Ok((label, named_rows.or(first).or(headed).or(numbering.first().copied())))
}
