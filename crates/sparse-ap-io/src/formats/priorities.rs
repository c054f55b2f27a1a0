//! Reads which points should lead where there is a choice.

use std::path::Path;

use crate::error::{Error, Result, fail};
use crate::ids::names::Names;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};
use crate::tables::text::table::TextOptions;
use crate::tables::words;

/// Numbers for some points. Higher ones come first, and points without one come last.
#[derive(Clone, Debug)]
pub enum Priorities {
    /// By id.
    Named(Vec<(String, f64)>),
    /// One for each point, in their order.
    Listed(Vec<f64>),
}

impl Priorities {
    /// Reads `id number` lines, or bare ids, which all have the same priority.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        let read = || {
            let table =
                Content::open_list(path, text)?.into_table(None, &["priority", "priorities"])?;
            let (schema, mut used) = (table.schema(), table.schema().used());
            if used.len() > 1
                && schema.header(0).is_some_and(words::is_row_number)
                && schema.counts_up
            {
                used.remove(0);
            }
            let Some((&ids, others)) = used.split_first() else {
                fail!("the file holds no priorities")
            };
            let numbers = schema.find("priority").ok().or(others.first().copied());
            let (has_numbers, may_have_heading) = (numbers.is_some(), schema.headers.is_none());
            let read = table.read(&Request {
                ids: vec![ids],
                numbers: numbers.into_iter().collect(),
                allow: Allow::MinusInfinity,
                ..Request::default()
            })?;
            let ids = read.spellings(0);
            let values = if has_numbers { read.numbers } else { vec![1.0; ids.len()] };
            let has_heading = may_have_heading
                && !has_numbers
                && ids.first().is_some_and(|id| words::heads_ids(id));
            Ok(Self::Named(ids.into_iter().zip(values).skip(has_heading.into()).collect()))
        };
        read().map_err(|error| error.in_file(path))
    }

    /// One for each of `names`, with `-inf` for those left out, and how many ids are no points.
    pub fn for_points(&self, names: &Names) -> Result<(Vec<f64>, usize)> {
        let pairs = match self {
            Self::Listed(values) if values.len() == names.len() => return Ok((values.clone(), 0)),
            Self::Listed(values) => {
                fail!("there are {} priorities for {} points", values.len(), names.len())
            }
            Self::Named(pairs) => pairs,
        };
        let (find, mut values, mut strangers) =
            (names.finder(), vec![f64::NEG_INFINITY; names.len()], 0);
        for (id, value) in pairs {
            let Some(point) = find(id) else {
                strangers += 1;
                continue;
            };
            let earlier = std::mem::replace(&mut values[point as usize], *value);
            if earlier.is_finite() && earlier != *value {
                fail!("{id:?} has two priorities, {earlier} and {value}");
            }
        }
        match pairs.first() {
            Some((id, _)) if strangers == pairs.len() => Err(Error::new(format!(
                "none of the ids with a priority, such as {id:?}, is a point of the input"
            ))),
            _ => Ok((values, strangers)),
        }
    }
}
