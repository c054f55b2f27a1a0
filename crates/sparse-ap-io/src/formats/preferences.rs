//! Reads a preference for each point.

use std::path::Path;

use crate::error::{Error, Result, fail};
use crate::ids::names::Names;
use crate::setting::Setting;
use crate::tables::columns::drop_numbered_header;
use crate::tables::content::Content;
use crate::tables::request::{Allow, Request};
use crate::tables::text::table::TextOptions;

pub(crate) const PREFERENCE_NAMES: &[&str] = &["p", "preferences", "preference", "prefs", "pref"];

/// The preferences in a file.
#[derive(Clone, Debug)]
pub struct PreferenceFile {
    path: std::path::PathBuf,
    /// `None` if the numbers are in the order of the points.
    ids: Option<Vec<String>>,
    values: Vec<f64>,
}

impl PreferenceFile {
    /// Reads one number per point, in a column or a row, or `id number` lines.
    pub fn read(path: &Path, text: &TextOptions) -> Result<Self> {
        let read = || {
            let table = Content::open(path, &TextOptions { header: None, ..text.clone() })?
                .into_table(None, PREFERENCE_NAMES)?;
            let (schema, mut numbers) = (table.schema(), table.schema().used());
            if numbers.len() == 3 && schema.header(0) == Some("") {
                numbers.remove(0);
            }
            let is_one_row =
                schema.sampled == 1 && schema.is_numeric(0) && schema.headers.is_none();
            let ids = match numbers.len() {
                0 => fail!("the file holds no preferences"),
                1 => Vec::new(),
                _ if is_one_row => Vec::new(),
                2 => vec![numbers.remove(0)],
                columns => fail!(
                    "preferences are one number per line, or an id and a number, but there are {columns} columns"
                ),
            };
            let has_row_numbers = schema.header(0) == Some("") && schema.counts_up && ids == [0];
            let read = table.read(&Request {
                ids,
                numbers,
                allow: Allow::MinusInfinity,
                ..Request::default()
            })?;
            let ids = (!read.ids.is_empty() && !has_row_numbers).then(|| read.spellings(0));
            Ok(Self { path: path.into(), ids, values: read.numbers })
        };
        read().map_err(|error| error.in_file(path))
    }

    /// The number of points, if the file gives their preferences by position.
    pub fn size(&self) -> Option<usize> {
        (self.ids.is_none() && self.values.len() > 1).then_some(self.values.len())
    }

    /// One preference for each of `names`.
    pub fn for_points(&self, names: &Names) -> Result<Vec<f64>> {
        let fault = |message: String| Error::new(message).in_file(&self.path);
        let Some(ids) = &self.ids else {
            let mut values = self.values.clone();
            drop_numbered_header(&mut values, 1, names.len());
            return match values[..] {
                [value] => Ok(vec![value; names.len()]),
                _ if values.len() == names.len() => Ok(values),
                _ => Err(fault(format!(
                    "there are {} preferences for {} points; write `id number` lines",
                    self.values.len(),
                    names.len()
                ))
                .advise("or if ids are positions", Setting::Size(None))),
            };
        };
        let (find, mut values) = (names.finder(), vec![f64::NAN; names.len()]);
        for (id, &value) in ids.iter().zip(&self.values) {
            let point =
                find(id).ok_or_else(|| fault(format!("{id:?} is not a point of the input")))?;
            let earlier = std::mem::replace(&mut values[point as usize], value);
            if !earlier.is_nan() && earlier != value {
                return Err(fault(format!("{id:?} has two preferences, {earlier} and {value}")));
            }
        }
        match values.iter().position(|value| value.is_nan()) {
            Some(point) => {
                Err(fault(format!("point {:?} has no preference", names.get(point as u32))))
            }
            None => Ok(values),
        }
    }
}
