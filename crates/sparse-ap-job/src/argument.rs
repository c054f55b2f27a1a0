//! A value as a dynamically typed language gives it, and the types of options that it can become.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use sparse_ap::Preference;
use sparse_ap_driver::Preset;
use sparse_ap_io::{Condition, GraphFormat, HeldResult, PerPoint, Selection};
use sparse_ap_points::{Links, Metric};

use crate::error::Error;
use crate::levels::Levels;

/// What a user gave for an option. As in R, one number or text is a vector of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// True or false.
    Flag(bool),
    /// True or false for each point.
    Mask(Vec<bool>),
    /// An integer with all its digits.
    Whole(i128),
    /// NaN is a missing number.
    Numbers(Vec<f64>),
    /// An empty text is a missing one.
    Texts(Vec<String>),
    /// The name of a file.
    File(PathBuf),
    /// The ids of some points, and a vector with a value for each.
    ById(Vec<String>, Box<Argument>),
    /// Integers with a value for each. They are ids, or positions where no point's id is a number.
    ByNumber(Vec<i128>, Box<Argument>),
    /// An earlier result.
    Result(Box<HeldResult>),
}

impl Argument {
    /// The value of the option that has this `name` and this type.
    pub fn read<T: FromArgument>(self, name: &'static str) -> Result<T, Error> {
        T::parse(self).map_err(|fault| Error::usage(format!("`{name}` {fault}")).naming([name]))
    }

    /// The file that it names, if any.
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// One number or several, for the option of this `name`. Any names of theirs mean nothing.
    pub(crate) fn numbers(self, name: &'static str) -> Result<Vec<f64>, Error> {
        match self {
            Self::Numbers(numbers) => Ok(numbers),
            Self::ById(_, values) => values.numbers(name),
            one => Ok(vec![one.read(name)?]),
        }
    }

    /// Some points, for the option of this `name`. Texts are ids, and numbers are positions from
    /// `first`. Ids with a truth value each stand for the true ones.
    pub(crate) fn selection(self, name: &'static str, first: u32) -> Result<Selection, Error> {
        let fault = |fault| Error::usage(format!("`{name}` {fault}")).naming([name]);
        self.selected(first).map_err(fault)
    }

    fn selected(self, first: u32) -> Parsed<Selection> {
        fn true_ones<T>(keys: Vec<T>, flags: Vec<bool>) -> Vec<T> {
            keys.into_iter()
                .zip(flags)
                .filter_map(|(key, is_true)| is_true.then_some(key))
                .collect()
        }
        let flags = |values: &Self| match values {
            &Self::Flag(flag) => Some(vec![flag]),
            Self::Mask(flags) => Some(flags.clone()),
            _ => None,
        };
        Ok(match self {
            Self::Texts(ids) => Selection::of_ids(ids),
            Self::Mask(flags) => Selection::of_mask(flags),
            Self::Result(held) => Selection::of_result(*held, first)
                .map_err(|error| format!("is not a sound result: {error}"))?,
            Self::Whole(position) => Selection::of_positions(vec![position], first),
            Self::Numbers(numbers) if numbers.iter().all(|number| number.fract() == 0.0) => {
                Selection::of_positions(numbers.into_iter().map(|n| n as i128).collect(), first)
            }
            Self::ById(ids, values) => match flags(&values) {
                Some(flags) => Selection::of_ids(true_ones(ids, flags)),
                None => values.selected(first)?,
            },
            Self::ByNumber(keys, values) => match flags(&values) {
                Some(flags) => Selection::of_numbers(true_ones(keys, flags)),
                None => values.selected(first)?,
            },
            other => other.refuse("ids, positions, or true or false for each point")?,
        })
    }

    /// `values` gives the elements of a vector.
    fn per_point<T>(self, values: fn(Self) -> Parsed<Vec<T>>) -> Parsed<PerPoint<T>> {
        Ok(match self {
            Self::ById(ids, given) => PerPoint::named(ids.into_iter().zip(values(*given)?)),
            Self::ByNumber(keys, given) => {
                PerPoint::numbered(keys.into_iter().zip(values(*given)?))
            }
            listed => PerPoint::listed(values(listed)?),
        })
    }

    fn number(&self) -> Option<f64> {
        match self {
            &Self::Whole(number) => Some(number as f64),
            Self::Numbers(numbers) if numbers.len() == 1 => Some(numbers[0]),
            // A single number may have any name, as one from R's `quantile` has.
            Self::ById(_, values) => values.number(),
            _ => None,
        }
    }

    /// Fails unless it is an integer from `least` to `most`.
    fn whole(&self, least: i128, most: i128) -> Parsed<i128> {
        let exact = || self.number().filter(|number| number.fract() == 0.0).map(|n| n as i128);
        match if let &Self::Whole(number) = self { Some(number) } else { exact() } {
            Some(number) if number < least => self.refuse(&format!("at least {least}")),
            Some(number) if number > most => self.refuse(&format!("at most {most}")),
            Some(number) => Ok(number),
            None => self.refuse("a whole number"),
        }
    }

    fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Parsed<T> {
        let text = String::parse(self.clone())?;
        let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
        match words.iter().position(|&word| word == text) {
            Some(place) => Ok(choices[place].1),
            None => self.refuse(&format!("one of {}", words.join(", "))),
        }
    }

    fn parse_text<T: FromStr<Err: ToString>>(self) -> Parsed<T> {
        let parsed = String::parse(self)?.parse();
        parsed.map_err(|error: T::Err| format!("is not valid: {}", error.to_string()))
    }

    fn refuse<T>(&self, expected: &str) -> Parsed<T> {
        let found = match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Mask(flags) => format!("{} truth values", flags.len()),
            Self::Whole(number) => number.to_string(),
            Self::Numbers(numbers) if numbers.len() == 1 => numbers[0].to_string(),
            Self::Numbers(numbers) => format!("{} numbers", numbers.len()),
            Self::Texts(texts) if texts.len() == 1 => format!("{:?}", texts[0]),
            Self::Texts(texts) => format!("{} texts", texts.len()),
            Self::File(path) => format!("the file {}", path.display()),
            Self::ById(..) | Self::ByNumber(..) => "given by id".into(),
            Self::Result(_) => "a result".into(),
        };
        Err(format!("must be {expected}, but is {found}"))
    }
}

/// The error is the rest of a sentence that starts with the option's name.
type Parsed<T> = Result<T, String>;

/// The type of an option.
pub trait FromArgument: Sized {
    /// Fails with the words for what is wrong.
    fn parse(argument: Argument) -> Parsed<Self>;

    /// Whether an option of this type differs from its default.
    fn is_given(&self) -> bool {
        true
    }
}

impl<T: FromArgument> FromArgument for Option<T> {
    fn parse(argument: Argument) -> Parsed<Self> {
        T::parse(argument).map(Some)
    }

    fn is_given(&self) -> bool {
        self.is_some()
    }
}

impl<T: FromArgument> FromArgument for Vec<T> {
    fn parse(argument: Argument) -> Parsed<Self> {
        match argument {
            Argument::Texts(texts) => {
                texts.into_iter().map(|text| T::parse(Argument::Texts(vec![text]))).collect()
            }
            Argument::ById(_, values) => Self::parse(*values),
            other => other.refuse("text"),
        }
    }

    fn is_given(&self) -> bool {
        !self.is_empty()
    }
}

impl FromArgument for bool {
    fn parse(argument: Argument) -> Parsed<Self> {
        match argument {
            Argument::Flag(flag) => Ok(flag),
            Argument::Whole(number @ (0 | 1)) => Ok(number == 1),
            other => other.refuse("true or false"),
        }
    }

    fn is_given(&self) -> bool {
        *self
    }
}

/// Implements [`FromArgument`] for each type, by the expression after its arrow.
macro_rules! parse_as {
    ($argument:ident: $($type:ty => $parsed:expr,)*) => {
        $(impl FromArgument for $type {
            fn parse($argument: Argument) -> Parsed<Self> {
                $parsed
            }
        })*
    };
}

parse_as! { given:
    Argument => Ok(given),
    u8 => given.whole(0, u8::MAX.into()).map(|number| number as u8),
    u32 => given.whole(0, u32::MAX.into()).map(|number| number as u32),
    // Every option of this type counts something, of which there must be at least one.
    usize => given.whole(1, isize::MAX as i128).map(|number| number as usize),
    // This is a seed, which may be negative in R.
    u64 => given.whole(i64::MIN.into(), u64::MAX.into()).map(|number| number as u64),
    f64 => given.number().filter(|n| !n.is_nan()).map_or_else(|| given.refuse("one number"), Ok),
    String => match given {
        Argument::Texts(mut texts) if texts.len() == 1 => Ok(texts.remove(0)),
        Argument::ById(_, values) => Self::parse(*values),
        other => other.number().map_or_else(|| other.refuse("text"), |n| Ok(n.to_string())),
    },
    PathBuf => match given {
        Argument::File(path) => Ok(path),
        other => String::parse(other).map(Into::into),
    },
    Preference => match (given.number(), given) {
        (Some(value), _) => Ok(value.into()),
        (_, Argument::Numbers(values)) => Ok(values.into()),
        (_, other) => other.parse_text(),
    },
    PerPoint<f64> => given.per_point(|values| match values {
        Argument::Numbers(numbers) => Ok(numbers),
        Argument::Mask(flags) => Ok(flags.into_iter().map(f64::from).collect()),
        other => other.refuse("a vector of numbers"),
    }),
    PerPoint<String> => given.per_point(|values| match values {
        Argument::Texts(texts) => Ok(texts),
        other => other.refuse("a vector of texts"),
    }),
    Condition => given.parse_text(),
    Levels => match given {
        Argument::Numbers(numbers) => {
            Self::parse(Argument::Texts(numbers.iter().map(f64::to_string).collect()))
        }
        Argument::Texts(texts) if texts.is_empty() => Err("must have at least one level".into()),
        Argument::Texts(texts) => Argument::Texts(vec![texts.join(",")]).parse_text(),
        Argument::ById(_, values) => Self::parse(*values),
        other => other.parse_text(),
    },
    Metric => given.parse_text(),
    Preset => given.one_of(&[("default", Self::Default), ("matlab", Self::Matlab)]),
    Links => {
        given.one_of(&[("directed", Self::Directed), ("union", Self::Union), ("mutual", Self::Mutual)])
    },
    GraphFormat => {
        given.one_of(&[("edges", Self::Edges), ("matrix", Self::Matrix), ("condensed", Self::Condensed)])
    },
}
