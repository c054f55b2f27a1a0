//! A list of all the points, which gives them their order and adds those without an edge.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::{Error, Result, fail, reading};
use crate::ids::names::Names;
use crate::tables::content::FileContent;
use crate::tables::plan::ReadPlan;
use crate::tables::schema::Kind;
use crate::tables::text::sniff::TextOptions;
use crate::tables::words;

/// The ids in the first column of a file.
#[derive(Clone, Debug, Default)]
pub struct IdList {
    path: Option<PathBuf>,
    ids: Vec<String>,
    /// The lengths of sequences. Empty without a column of integers.
    lengths: Vec<f64>,
    /// Whether nothing but the input can tell if the first id is a heading.
    may_have_heading: bool,
}

impl IdList {
    /// These ids.
    pub fn new(ids: Vec<String>) -> Self {
        Self { ids, ..Self::default() }
    }

    /// Reads a table of any format.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        reading(path, || {
            let table = FileContent::open_list(path, text)?.into_list(&["ids", "names"])?;
            let (schema, mut used) = (table.schema(), table.schema().used());
            let has_row_numbers =
                schema.header(0).is_some_and(words::is_row_number) && schema.counts_up;
            if has_row_numbers && used.len() > 1 {
                used.remove(0);
            }
            let Some((&ids, others)) = used.split_first() else { fail!("the file holds no ids") };
            let headed = schema.find("length").ok().filter(|&column| column != ids);
            let first = others.iter().copied().find(|&column| schema.is_numeric(column));
            let lengths = headed.or(first).filter(|&column| schema.kinds[column] == Kind::Integer);
            let lacks_header = schema.headers.is_none();
            let (ids, numbers) = (vec![ids], Vec::from_iter(lengths));
            let read = table.read(&ReadPlan::of_any(ids, numbers))?;
            let ids = read.spellings(0);
            let may_have_heading =
                lacks_header && ids.first().is_some_and(|id| words::heads_ids(id));
            Ok(Self { path: Some(path.into()), ids, lengths: read.numbers, may_have_heading })
        })
    }

    pub(crate) fn with_lengths(&self) -> impl Iterator<Item = (&String, f64)> {
        self.ids.iter().zip(self.lengths.iter().copied())
    }

    fn blame(&self, error: Error) -> Error {
        error.in_any_file(self.path.as_deref())
    }

    /// The names of `count` rows that have none of their own.
    pub fn name_rows(&self, count: usize) -> Result<Names> {
        let ids = &self.ids[usize::from(self.may_have_heading && self.ids.len() != count)..];
        if ids.len() != count {
            return Err(
                self.blame(Error::new(format!("there are {} ids for {count} rows", ids.len())))
            );
        }
        Names::distinct(ids.into()).map_err(|error| self.blame(error))
    }

    /// The listed names, in place of the `names` of some `points`, which are numbered anew.
    pub(crate) fn renumber(&self, names: &Names, points: &mut [u32]) -> Result<Names> {
        let (listed, places) = self.places_of(names)?;
        if let Some(point) = places.iter().position(|&place| place == u32::MAX) {
            return Err(self.lacks(&names.get(point as u32)));
        }
        points.iter_mut().for_each(|point| *point = places[*point as usize]);
        Ok(listed)
    }

    pub(crate) fn lacks(&self, id: &str) -> Error {
        self.blame(Error::new(format!("the input's id {id:?} is not in the list of ids")))
    }

    /// The listed names, and the place among them of each of `names`, or `u32::MAX`.
    pub(crate) fn places_of(&self, names: &Names) -> Result<(Names, Vec<u32>)> {
        let find = names.finder();
        let ids = &self.ids[usize::from(self.may_have_heading && find(&self.ids[0]).is_none())..];
        let mut places = vec![u32::MAX; names.len()];
        let points: Vec<_> = ids.par_iter().map(|id| find(id)).collect();
        for (place, point) in (0..).zip(points).filter_map(|(place, point)| Some((place, point?))) {
            // Of `7` and `007`, the input's own spelling is the point.
            if places[point as usize] == u32::MAX || names.get(point) == ids[place] {
                places[point as usize] = place as u32;
            }
        }
        Ok((Names::distinct(ids.into()).map_err(|error| self.blame(error))?, places))
    }
}
