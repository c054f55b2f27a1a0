//! Reads a preference for each point.

use std::path::Path;

use sparse_ap::share::Share;

use crate::error::{Error, Result, fail};
use crate::formats::id_rows::ids_and_numbers;
use crate::ids::directory::all_own_rows;
use crate::ids::names::Names;
use crate::setting::Setting;
use crate::tables::columns::drop_numbered_header;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};
use crate::tables::text::table::TextOptions;

pub(crate) const PREFERENCE_NAMES: &[&str] = &["p", "preferences", "preference", "prefs", "pref"];

/// The preferences in a file, or those of some points in memory.
#[derive(Clone, Debug)]
pub struct PreferenceFile {
    path: Option<std::path::PathBuf>,
    /// `None` if the numbers are in the order of the points.
    ids: Option<Vec<String>>,
    values: Vec<f64>,
    /// Two numbers on one line are the preferences of two points, or an id and its preference.
    is_one_row: bool,
    /// What one of the numbers is called.
    noun: &'static str,
}

impl PreferenceFile {
    /// From ids and their preferences.
    pub fn new(pairs: impl IntoIterator<Item = (String, f64)>) -> Self {
        Self::named("preference", pairs)
    }

    pub(crate) fn named(
        noun: &'static str,
        pairs: impl IntoIterator<Item = (String, f64)>,
    ) -> Self {
        let (ids, values) = pairs.into_iter().unzip();
        Self { path: None, ids: Some(ids), values, is_one_row: false, noun }
    }

    /// Reads one number per point, in a column or a row, or `id number` lines.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        Self::read_part(path, text, (0, 1))
    }

    /// The same for one process among several, which reads only its `part` of any lines with ids.
    #[doc(hidden)]
    pub fn read_part(path: &Path, text: &TextOptions, part: (usize, usize)) -> Result<Self> {
        Self::read_as("preference", PREFERENCE_NAMES, path, text, part)
    }

    /// Other numbers that belong to points. An array of them may have one of the `usual` names.
    pub(crate) fn read_as(
        noun: &'static str,
        usual: &[&str],
        path: &Path,
        text: &TextOptions,
        part: (usize, usize),
    ) -> Result<Self> {
        let read = || {
            let table = Content::open(path, &TextOptions { header: None, ..text.clone() })?
                .into_table(None, usual)?;
            let (schema, mut numbers) = (table.schema(), table.schema().used());
            if numbers.len() == 3 && schema.header(0) == Some("") {
                numbers.remove(0);
            }
            if numbers.len() > 2
                && let Some(column) = usual.iter().find_map(|name| schema.find(name).ok())
            {
                numbers.retain(|&other| other != column);
                numbers = vec![numbers[0], column];
            }
            if let [first, second] = numbers[..] {
                numbers = ids_and_numbers(schema, [first, second]).into();
            }
            let is_one_row = schema.sampled == 1
                && numbers.iter().all(|&column| schema.is_numeric(column))
                && schema.headers.is_none();
            let ids = match numbers.len() {
                0 => fail!("the file holds no {noun}s"),
                1 => Vec::new(),
                _ if is_one_row => Vec::new(),
                2 => vec![numbers.remove(0)],
                columns => fail!(
                    "{noun}s are one number per line, or an id and a number, but there are {columns} columns, and none is headed {noun:?}"
                ),
            };
            let has_row_numbers = schema.header(0) == Some("") && schema.counts_up && ids == [0];
            let part = if ids.is_empty() || has_row_numbers { (0, 1) } else { part };
            let request =
                Request { ids, numbers, allow: Allow::MinusInfinity, ..Request::default() };
            let read = table.read_part(&request, part)?;
            let ids = (!read.ids.is_empty() && !has_row_numbers).then(|| read.spellings(0));
            Ok(Self { path: Some(path.into()), ids, values: read.numbers, is_one_row, noun })
        };
        read().map_err(|error| error.in_file(path))
    }

    /// The number of points, if the file gives their preferences by position.
    pub fn size(&self) -> Option<usize> {
        (self.ids.is_none() && self.values.len() > 1).then_some(self.values.len())
    }

    /// One preference for each of `names`.
    pub fn for_points(&self, names: &Names) -> Result<Vec<f64>> {
        self.resolve(names, None)
    }

    /// As [`for_points`](Self::for_points), where those that the file leaves out keep their `usual`
    /// one, and ids that are no points are passed over.
    pub fn over(&self, names: &Names, usual: &[f64]) -> Result<Vec<f64>> {
        self.as_pair(names).as_ref().unwrap_or(self).resolve(names, Some(usual))
    }

    /// How many of the ids are not among `names`.
    pub fn strangers(&self, names: &Names) -> usize {
        let (pair, find) = (self.as_pair(names), names.finder());
        pair.as_ref().unwrap_or(self).ids.iter().flatten().filter(|id| find(id).is_none()).count()
    }

    /// The same for the points of a process's `share` of a graph, which have these `names`.
    #[doc(hidden)]
    pub fn all_for_part(&self, share: &Share, names: &Names) -> Result<Self> {
        let whole = Names::Counted { first: 0, count: share.whole_points(names.len()) };
        let pair = self.as_pair(&whole);
        let file = pair.as_ref().unwrap_or(self);
        let (ids, values) = match &file.ids {
            None if file.values.len() == 1 => (None, file.values.clone()),
            None => (None, share.picked(file.for_points(&whole)?)),
            Some(ids) => {
                // Every process has read a single pair.
                let ids = ids.iter().filter(|_| pair.is_none() || share.rank().0 == 0);
                let rows = all_own_rows(share, names, ids, file.values.iter().copied());
                let (ids, values) = rows.into_iter().unzip();
                (Some(ids), values)
            }
        };
        Ok(Self { path: file.path.clone(), ids, values, is_one_row: false, noun: file.noun })
    }

    fn as_pair(&self, names: &Names) -> Option<Self> {
        let &[id, value] = &self.values[..] else { return None };
        let is_pair = self.is_one_row && names.len() != 2 && id.fract() == 0.0;
        is_pair.then(|| Self::named(self.noun, [(id.to_string(), value)]))
    }

    fn resolve(&self, names: &Names, usual: Option<&[f64]>) -> Result<Vec<f64>> {
        let noun = self.noun;
        let fault = |message: String| {
            self.path.iter().fold(Error::new(message), |error, path| error.in_file(path))
        };
        let Some(ids) = &self.ids else {
            let mut values = self.values.clone();
            drop_numbered_header(&mut values, 1, names.len());
            return match values[..] {
                [value] => Ok(vec![value; names.len()]),
                _ if values.len() == names.len() => Ok(values),
                _ => Err(fault(format!(
                    "there are {} {noun}s for {} points; write `id number` lines",
                    self.values.len(),
                    names.len()
                ))
                .advise("or if ids are positions", Setting::Size(None))),
            };
        };
        let (find, mut values) = (names.finder(), vec![f64::NAN; names.len()]);
        for (id, &value) in ids.iter().zip(&self.values) {
            let point = match find(id) {
                Some(point) => point,
                None if usual.is_some() => continue,
                None => {
                    let error = fault(format!("{id:?} is not a point of the input"));
                    return Err(error.advise("to pass over such ids", Setting::UsualPreference));
                }
            };
            let earlier = std::mem::replace(&mut values[point as usize], value);
            if !earlier.is_nan() && earlier != value {
                return Err(fault(format!("{id:?} has two {noun}s, {earlier} and {value}")));
            }
        }
        for (value, &usual) in values.iter_mut().zip(usual.unwrap_or_default()) {
            *value = if value.is_nan() { usual } else { *value };
        }
        match values.iter().position(|value| value.is_nan()) {
            Some(point) => {
                let error = fault(format!("point {:?} has no {noun}", names.get(point as u32)));
                Err(error.advise("for the points that are left out", Setting::UsualPreference))
            }
            None => Ok(values),
        }
    }
}
