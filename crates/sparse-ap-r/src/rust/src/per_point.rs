//! Arguments with a value for each point, which go by position or by id.

use std::path::{Path, PathBuf};

use extendr_api::prelude::*;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap_io::{Names, TextOptions, read_assignment};
use sparse_ap_job::{Error, Result};

use crate::arguments::Arguments;

/// Another tool's result, or known classes.
pub enum PerPoint {
    /// NaN is a missing one.
    Numbers(Vec<f64>),
    /// An empty text is a missing one.
    Texts(Vec<String>),
    /// Ids, each with its text.
    Named(Vec<(String, String)>),
    File(PathBuf),
}

impl PerPoint {
    pub fn new(arguments: &Arguments, name: &str) -> Result<Option<Self>> {
        let Some(given) = arguments.get(name).filter(|given| given.is_string()) else {
            return Ok(arguments.vector(name)?.map(Self::Numbers));
        };
        Ok(arguments.texts(name)?.map(|texts| match (given.names(), &texts[..]) {
            (Some(ids), _) => Self::Named(ids.map(String::from).zip(texts).collect()),
            (None, [path]) => Self::File(path.into()),
            (None, _) => Self::Texts(texts),
        }))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// In the order of the points. Ids that are no points are passed over.
    fn into_texts(self, names: &Names) -> Vec<String> {
        match self {
            Self::Numbers(values) => values.iter().map(f64::to_string).collect(),
            Self::Texts(texts) => texts,
            Self::Named(pairs) => {
                let (find, mut texts) = (names.finder(), vec![String::new(); names.len()]);
                let known = pairs.into_iter().filter_map(|(id, text)| Some((find(&id)?, text)));
                known.for_each(|(point, text)| texts[point as usize] = text);
                texts
            }
            Self::File(path) => vec![path.display().to_string()],
        }
    }

    pub fn into_labels(self, names: &Names) -> Result<sparse_ap_job::PerPoint<String>> {
        if let Self::File(path) = self {
            return Ok(sparse_ap_job::PerPoint::read_labels(&path, None, &TextOptions::default())?);
        }
        Ok(sparse_ap_job::PerPoint::listed(self.into_texts(names)))
    }

    /// Each point's exemplar, from positions that count from 1, or from ids.
    pub fn into_assignment(self, names: &Names) -> Result<Vec<u32>> {
        let find = names.finder();
        let by_id = |id: &String| {
            let point = if id.is_empty() { Some(NO_EXEMPLAR) } else { find(id) };
            point.ok_or_else(|| Error::input(format!("`compare` has {id:?}, which is no point")))
        };
        let by_position = |k: f64| match k {
            _ if k.is_nan() => Ok(NO_EXEMPLAR),
            _ if k.fract() == 0.0 && (1.0..=names.len() as f64).contains(&k) => Ok(k as u32 - 1),
            _ => Err(Error::input(format!("`compare` has {k}, which is no position of a point"))),
        };
        match self {
            Self::File(path) => Ok(read_assignment(&path, None, names)?),
            Self::Numbers(positions) => positions.into_iter().map(by_position).collect(),
            ids => ids.into_texts(names).iter().map(by_id).collect(),
        }
    }
}
