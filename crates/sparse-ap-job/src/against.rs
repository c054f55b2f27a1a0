//! Compares new rows with all rows of a table, as if each of those were an exemplar.

use sparse_ap::Cancel;
use sparse_ap_io::Names;

use crate::assign::{Assigned, assign_rows};
use crate::content::Content;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::note::Note;
use crate::purpose::Purpose;
use crate::request::Request;
use crate::source::Source;

/// New rows and the table that they are compared with, which no longer depend on the user's memory.
#[derive(Clone, Debug)]
pub struct Against {
    new: Source,
    table: Source,
}

/// The most similar row of a table, for each new one.
#[derive(Clone, Debug)]
pub struct Matches {
    /// The new rows, and their choices among those of the table.
    pub assigned: Assigned,
    /// The table's rows.
    pub rows: Names,
    /// Their texts, if a column held them.
    pub texts: Option<Vec<String>>,
    /// How the table was read.
    pub notes: Vec<Note>,
}

impl Against {
    /// Each content holds features, and its rows may have names. The `request` says how to read both,
    /// but its `ids` are those of the new rows.
    pub fn new(
        (new, new_names): (Content<'_>, Option<Names>),
        (table, names): (Content<'_>, Option<Names>),
        request: &Request,
    ) -> Result<Self> {
        if request.neighbors.is_some() || request.paths || request.has_sites() {
            return Err(Error::usage(
                "a table to compare with takes no neighbours, paths or sites",
            ));
        }
        if request.exact == Some(false) {
            return Err(Error::usage(
                "the search in a table to compare with is always exact, and cannot be approximate",
            ));
        }
        let new = Source::new(new, &Request { ids: request.ids.clone(), ..of_table(request) })?;
        let table = Source::new(table, &of_table(request)).map_err(|error| error.about(TABLE))?;
        Ok(Self { new: new.named(new_names), table: table.named(names) })
    }

    /// The table settles the columns, the metric and any scaling, as the input of a model does.
    pub fn run(self, request: &Request, cancel: &Cancel) -> Result<Matches> {
        // The errors of a file name it.
        let is_file = self.table.path().is_some();
        let input = self.table.read(&of_table(request), Purpose::default(), cancel);
        let Input { data: Dataset::AllPairs(points), names: rows, features, texts, notes, .. } =
            input.map_err(|error| if is_file { error } else { error.about(TABLE) })?
        else {
            return Err(Error::usage("this needs features, not a graph"));
        };
        let assigned = assign_rows(self.new, (&points, None), features, request, cancel)?;
        Ok(Matches { assigned, rows, texts, notes })
    }
}

/// What errors call a table that is in no file.
const TABLE: &str = "the table to compare with";

fn of_table(request: &Request) -> Request {
    Request { points: Some(true), ids: None, exact: None, ..request.clone() }
}
