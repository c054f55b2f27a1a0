//! The elements of an R list, each checked for the type that is asked for.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

use extendr_api::prelude::*;
use sparse_ap_job::{Error, Result};

/// Any count that R's numbers hold exactly.
pub const POSITIVE: RangeInclusive<usize> = 1..=1 << 53;

/// Every method gives `None` for an element that is absent or `NULL`.
pub struct Arguments(HashMap<&'static str, Robj>);

/// The numbers of a vector, in R's own memory.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    Reals(&'a [f64]),
    Integers(&'a [i32]),
}

/// `NA` becomes NaN.
pub fn widened(integer: i32) -> f64 {
    if integer.is_na() { f64::NAN } else { integer.into() }
}

impl<'a> Numbers<'a> {
    pub fn of(vector: &'a Robj) -> Option<Self> {
        let integers = || vector.as_integer_slice().map(Self::Integers);
        vector.as_real_slice().map(Self::Reals).or_else(integers)
    }

    pub fn to_vec(self) -> Result<Vec<f64>> {
        Ok(match self {
            Self::Reals(values) => sparse_ap::memory::copied(values)?,
            Self::Integers(values) => values.iter().copied().map(widened).collect(),
        })
    }
}

/// `NA` becomes an empty text.
pub fn texts(vector: &Robj) -> Option<Vec<String>> {
    let owned = |text: &str| if text.is_na() { String::new() } else { text.into() };
    Some(vector.as_str_iter().filter(|_| vector.is_string())?.map(owned).collect())
}

impl Arguments {
    pub fn new(list: List) -> Self {
        Self(list.iter().filter(|(_, value)| !value.is_null()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Robj> {
        self.0.get(name)
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&'a Robj) -> Option<T>,
    ) -> Result<Option<T>> {
        let refuse = || Error::usage(format!("`{name}` must be {expected}"));
        self.get(name).map(|value| read(value).ok_or_else(refuse)).transpose()
    }

    pub fn choice(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "TRUE or FALSE", Robj::as_bool)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.choice(name)? == Some(true))
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        self.read(name, "one number", one_number)
    }

    pub fn count(&self, name: &str, range: RangeInclusive<usize>) -> Result<Option<usize>> {
        let expected = match (range.start(), range.end()) {
            (least, most) if most == POSITIVE.end() => format!("a whole number from {least}"),
            (least, most) => format!("a whole number from {least} to {most}"),
        };
        let is_whole = |number: &f64| (*number as usize) as f64 == *number;
        self.read(name, &expected, |value| {
            one_number(value).filter(is_whole).map(|n| n as usize).filter(|n| range.contains(n))
        })
    }

    pub fn numbers(&self, name: &str) -> Result<Option<Numbers<'_>>> {
        self.read(name, "numeric", |value| Numbers::of(value).filter(|_| !value.is_factor()))
    }

    pub fn vector(&self, name: &str) -> Result<Option<Vec<f64>>> {
        self.numbers(name)?.map(Numbers::to_vec).transpose()
    }

    /// The numbers of a vector, if it has names, each with its name.
    pub fn pairs(&self, name: &str) -> Result<Option<Vec<(String, f64)>>> {
        let Some(names) = self.get(name).and_then(Robj::names) else { return Ok(None) };
        Ok(self.vector(name)?.map(|values| names.map(String::from).zip(values).collect()))
    }

    pub fn indices(&self, name: &str) -> Result<Option<&[u32]>> {
        self.read(name, "integers", |value| value.as_integer_slice().map(bytemuck::cast_slice))
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.read(name, "one string", |value| <[_; 1]>::try_from(texts(value)?).ok())
            .map(|texts| texts.map(|[text]| text))
    }

    pub fn texts(&self, name: &str) -> Result<Option<Vec<String>>> {
        self.read(name, "a character vector", texts)
    }

    pub fn parsed<T: FromStr<Err: ToString>>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: String| text.parse().map_err(|e: T::Err| Error::usage(e.to_string()));
        self.text(name)?.map(parse).transpose()
    }

    pub fn one_of<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let words: Vec<_> = choices.iter().map(|(word, _)| format!("{word:?}")).collect();
        self.read(name, &format!("one of {}", words.join(", ")), |value| {
            choices.iter().find(|(word, _)| value.as_str() == Some(word)).map(|choice| choice.1)
        })
    }
}

fn one_number(value: &Robj) -> Option<f64> {
    let number = match Numbers::of(value)? {
        Numbers::Reals(&[number]) => number,
        Numbers::Integers(&[number]) => widened(number),
        _ => return None,
    };
    (!number.is_nan()).then_some(number)
}
