//! From the elements of R's lists to options.

use std::collections::BTreeMap;

use extendr_api::prelude::*;
use sparse_ap::NO_EXEMPLAR;
use sparse_ap_io::Names;
use sparse_ap_job::{Argument, Error, FromArgument, HeldResult, Numbers, Request, Result};

/// The elements of a list that are not `NULL`.
pub struct Arguments(BTreeMap<&'static str, Robj>);

/// The numbers of a vector, in R's own memory.
pub fn numbers(vector: &Robj) -> Option<Numbers<'_>> {
    let truths = |truths: &[Rbool]| {
        // SAFETY: R keeps a logical vector as 32-bit integers, and `Rbool` only wraps one.
        Numbers::Truths(unsafe { std::slice::from_raw_parts(truths.as_ptr().cast(), truths.len()) })
    };
    let reals = vector.as_real_slice().map(Numbers::Doubles);
    reals
        .or(vector.as_integer_slice().map(Numbers::Integers))
        .or(vector.as_logical_slice().map(truths))
}

/// `NA` becomes an empty text.
pub fn texts(vector: &Robj) -> Option<Vec<String>> {
    let owned = |text: &str| if text.is_na() { String::new() } else { text.into() };
    Some(vector.as_str_iter().filter(|_| vector.is_string())?.map(owned).collect())
}

/// `NA` becomes [`NO_EXEMPLAR`].
pub fn from_one(positions: &[i32]) -> Vec<u32> {
    positions
        .iter()
        .map(|&position| u32::try_from(position.saturating_sub(1)).unwrap_or(NO_EXEMPLAR))
        .collect()
}

/// From what R's `as_earlier` gives.
fn held(result: &Arguments) -> HeldResult {
    HeldResult {
        names: result.names("ids"),
        site_names: result.names("site_ids"),
        assignment: result.positions("assignment"),
        exemplars: result.positions("exemplars"),
        clusters: result.positions("clusters"),
        levels: result.levels(),
    }
}

/// A vector with names goes by id, and R's `as_file` marks the name of a file.
fn argument(name: &str, value: &Robj) -> Result<Argument> {
    if let Some(result) = value.as_list().filter(|_| value.inherits("sparseap_earlier")) {
        return Ok(Argument::Result(held(&Arguments::new(result)).into()));
    }
    let argument = match (texts(value), numbers(value).filter(|_| !value.is_factor())) {
        (Some(path), _) if value.inherits("sparseap_file") => {
            return Ok(Argument::File(path.concat().into()));
        }
        (Some(texts), _) => Argument::Texts(texts),
        (_, Some(Numbers::Truths(truths))) if matches!(name, "keep" | "candidates") => {
            if truths.contains(&i32::MIN) {
                return Err(Error::usage(format!(
                    "`{name}` must be TRUE or FALSE for each, but has NA"
                )));
            }
            Argument::Mask(truths.iter().map(|&truth| truth != 0).collect())
        }
        (_, Some(Numbers::Truths(&[truth @ (0 | 1)]))) => return Ok(Argument::Flag(truth == 1)),
        (_, Some(numbers)) => Argument::Numbers(numbers.to_reals_serially()),
        _ => {
            return Err(Error::usage(format!(
                "`{name}` must hold numbers, text, or TRUE or FALSE"
            )));
        }
    };
    Ok(match value.names() {
        Some(ids) => Argument::ById(ids.map(String::from).collect(), argument.into()),
        None => argument,
    })
}

impl Arguments {
    pub fn new(list: List) -> Self {
        Self(list.iter().filter(|(_, value)| !value.is_null()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Robj> {
        self.0.get(name)
    }

    /// The element, checked for this type.
    pub fn read<T: FromArgument>(&self, name: &'static str) -> Result<Option<T>> {
        self.get(name).map(|value| argument(name, value)?.read(name)).transpose()
    }

    pub fn flag(&self, name: &'static str) -> Result<bool> {
        Ok(self.read(name)? == Some(true))
    }

    pub fn texts(&self, name: &str) -> Option<Vec<String>> {
        self.get(name).and_then(texts)
    }

    pub fn names(&self, name: &str) -> Option<Names> {
        self.texts(name).map(Names::Texts)
    }

    /// Positions counted from 0, and none if the element is absent.
    pub fn positions(&self, name: &str) -> Vec<u32> {
        from_one(self.get(name).and_then(Robj::as_integer_slice).unwrap_or_default())
    }

    /// The groups at each level, counted from 0.
    pub fn levels(&self) -> Vec<Vec<u32>> {
        let levels = self.get("levels").and_then(Robj::as_list).unwrap_or_default();
        levels
            .values()
            .map(|level| from_one(level.as_integer_slice().unwrap_or_default()))
            .collect()
    }

    /// Every element is an option.
    pub fn request(&self) -> Result<Request> {
        let mut request =
            Request { counts_from_one: true, numbers_from_one: true, ..Request::default() };
        for (&name, value) in &self.0 {
            request.set(name, argument(name, value)?)?;
        }
        Ok(request)
    }
}
