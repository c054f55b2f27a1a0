//! A list of all the points, which gives them their order and adds those without an edge.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sparse_ap::Edges;

use crate::arrays::array::Entries;
use crate::error::{Error, Result, fail};
use crate::formats::id_rows::{IdRows, IdTable};
use crate::formats::listing::{Form, Listing};
use crate::ids::names::Names;
use crate::note::Note;
use crate::tables::request::Allow;
use crate::tables::schema::Kind;
use crate::tables::text::table::TextOptions;

/// The ids in the first column of a file.
#[derive(Clone, Debug, Default)]
pub struct IdList {
    path: Option<PathBuf>,
    /// Its numbers are lengths, if they are integers.
    rows: IdRows,
}

impl IdList {
    /// These ids.
    pub fn new(ids: Vec<String>) -> Self {
        Self { path: None, rows: IdRows { ids, ..IdRows::default() } }
    }

    /// Reads a table of any format.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        let read = || -> Result<_> {
            let mut list = IdTable::open(path, text, &["ids", "names"], "length")?;
            list.numbers.take_if(|&mut column| list.table.schema().kinds[column] != Kind::Integer);
            Ok(Self { path: Some(path.into()), rows: list.read(Allow::Anything, (0, 1))? })
        };
        read().map_err(|error| error.in_file(path))
    }

    pub(crate) fn with_lengths(&self) -> impl Iterator<Item = (&String, f64)> {
        self.rows.ids.iter().zip(self.rows.numbers.iter().copied())
    }

    fn blame(&self, error: Error) -> Error {
        self.path.iter().fold(error, |error, path| error.in_file(path))
    }

    /// The names of `count` rows that have none of their own.
    pub(crate) fn name_rows(&self, count: usize) -> Result<Names> {
        let ids = &self.rows.ids
            [usize::from(self.rows.may_have_heading && self.rows.ids.len() != count)..];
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

    fn lacks(&self, id: &str) -> Error {
        self.blame(Error::new(format!("the input's id {id:?} is not in the list of ids")))
    }

    /// The listed names, and the place among them of each of `names`, or `u32::MAX`.
    fn places_of(&self, names: &Names) -> Result<(Names, Vec<u32>)> {
        let find = names.finder();
        let ids = &self.rows.ids
            [usize::from(self.rows.may_have_heading && find(&self.rows.ids[0]).is_none())..];
        let mut places = vec![u32::MAX; names.len()];
        let points: Vec<_> = ids.par_iter().map(|id| find(id)).collect();
        for (place, point) in (0..).zip(points) {
            point.into_iter().for_each(|point| places[point as usize] = place);
        }
        Ok((Names::distinct(ids.into()).map_err(|error| self.blame(error))?, places))
    }
}

impl Listing {
    /// With the points of `list`, in its order. It names the rows of a matrix that has no names.
    pub fn with_ids(mut self, list: &IdList) -> Result<Self> {
        let ((names, places), points) = (list.places_of(&self.names)?, self.names.len());
        let missing = places.iter().position(|&place| place == u32::MAX);
        let are_positions = matches!(self.names, Names::Counted { .. })
            && match self.form {
                Form::List => {
                    names.len() == points && places.iter().all(|&place| place == u32::MAX)
                }
                Form::Matrix | Form::Neighbours => names.len() == points || missing.is_some(),
            };
        if are_positions {
            self.notes.push(Note::NamedByPosition);
            return Ok(Self { names: list.name_rows(points)?, ..self });
        } else if let Some(point) = missing {
            return Err(list.lacks(&self.names.get(point as u32)));
        }
        if let Some(values) = self.preferences.as_mut().filter(|values| values.len() > 1) {
            if names.len() != values.len() {
                fail!(
                    "the file holds {} preferences, but {} ids are listed",
                    values.len(),
                    names.len()
                );
            }
            places
                .iter()
                .zip(values.clone())
                .for_each(|(&place, value)| values[place as usize] = value);
        }
        let mut edges = into_edges(self.entries, points);
        let ends = edges.sources.par_iter_mut().chain(&mut edges.targets).with_min_len(1 << 16);
        ends.for_each(|point| *point = places[*point as usize]);
        self.notes.extend((names.len() > points).then(|| Note::WithoutRows(names.len() - points)));
        Ok(Self { entries: Entries::Listed(edges), names, ..self })
    }
}

fn into_edges(entries: Entries, points: usize) -> Edges {
    match entries {
        Entries::Listed(edges) => edges,
        Entries::Rows(..) => entries.triples().collect(),
        Entries::Full(values) => {
            let pairs = (0..points as u32).flat_map(|i| (0..points as u32).map(move |k| (i, k)));
            let triples = pairs.zip(values).map(|((i, k), value)| (i, k, value));
            triples.filter(|&(i, k, value)| i != k || value.is_finite()).collect()
        }
        Entries::Stored(graph) => graph
            .triples()
            .chain(graph.diagonal().iter().map(|&(i, value)| (i, i, value)))
            .collect(),
    }
}
