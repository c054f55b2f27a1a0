//! A file with ids in its first column, and perhaps a number for each.

use std::path::Path;

use crate::error::{Result, fail};
use crate::ids::numbers::number_text;
use crate::tables::columns::Table;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};
use crate::tables::schema::{Kind, Schema};
use crate::tables::text::table::TextOptions;
use crate::tables::words;

/// Such a file, before its rows are read.
pub(crate) struct IdTable {
    pub table: Box<dyn Table>,
    /// The first column, after any row numbers.
    pub ids: usize,
    pub numbers: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct IdRows {
    pub ids: Vec<String>,
    /// Empty without a column of them.
    pub numbers: Vec<f64>,
    /// Whether nothing but the input can tell if the first id is a heading.
    pub may_have_heading: bool,
}

impl IdTable {
    /// The numbers are under this `heading`, or else the first after the ids. An array of ids may have one
    /// of the `usual` names, of which the first says what the file is for.
    pub fn open(path: &Path, text: &TextOptions, usual: &[&str], heading: &str) -> Result<Self> {
        let table = Content::open_list(path, text)?.into_list(usual)?;
        let (schema, mut used) = (table.schema(), table.schema().used());
        if used.len() > 1 && schema.header(0).is_some_and(words::is_row_number) && schema.counts_up
        {
            used.remove(0);
        }

        let Some((&ids, others)) = used.split_first() else {
            fail!("the file holds no {}", usual[0])
        };
        let headed = schema.find(heading).ok().filter(|&column| column != ids);
        let first = others.iter().find(|&&column| schema.is_numeric(column)).or(others.first());
        Ok(Self { ids, numbers: headed.or(first.copied()), table })
    }

    /// The first column as it is written, where it may hold ids or any numbers.
    pub fn read_bare(self) -> Result<Vec<String>> {
        let schema = self.table.schema();
        if schema.is_text || schema.kinds[self.ids] == Kind::Integer {
            let IdRows { mut ids, may_have_heading, .. } = self.read(Allow::Finite, (0, 1))?;
            ids.drain(..usize::from(may_have_heading));
            return Ok(ids);
        }
        let request =
            Request { numbers: vec![self.ids], allow: Allow::MinusInfinity, ..Request::default() };
        Ok(self.table.read(&request)?.numbers.into_iter().map(number_text).collect())
    }

    pub fn read(self, allow: Allow, part: (usize, usize)) -> Result<IdRows> {
        let lacks_header = self.table.schema().headers.is_none() && part.0 == 0;
        let numbers = self.numbers.into_iter().collect();
        let request = Request { ids: vec![self.ids], numbers, allow, ..Request::default() };
        let read = self.table.read_part(&request, part)?;
        let ids = read.spellings(0);
        let may_have_heading = lacks_header && ids.first().is_some_and(|id| words::heads_ids(id));
        Ok(IdRows { ids, numbers: read.numbers, may_have_heading })
    }
}

/// Which of two columns is which. `uniq -c` writes the number before the name.
pub(crate) fn ids_and_numbers(schema: &Schema, [first, second]: [usize; 2]) -> [usize; 2] {
    let is_reversed = schema.is_numeric(first) && schema.kinds[second] == Kind::Text;
    if is_reversed { [second, first] } else { [first, second] }
}
