//! The classes that some points are known to have.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};

use crate::ids::numbers::{is_missing, parse_integer};

/// A known class for some points. Classes count from 0, the largest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<Option<u32>>,
    names: Vec<String>,
}

impl Labels {
    /// Numbers the points' labels. A blank or `NA` is none, and so is -1 beside three or more classes
    /// that count from 0 or above, where it marks noise.
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut numbers, mut found) = (HashMap::new(), Vec::<(&str, usize)>::new());
        let mut number = |label: &'a str| {
            let number = *numbers.entry(label).or_insert_with(|| {
                found.push((label, 0));
                found.len() - 1
            });
            found[number].1 += 1;
            number
        };
        let spelt: Vec<_> = labels.into_iter().map(|label| number(label.trim())).collect();
        let is_known =
            |label: &str| !is_missing(label.as_bytes()) || label.eq_ignore_ascii_case("none");
        let mut kept: Vec<_> = (0..found.len()).filter(|&i| is_known(found[i].0)).collect();
        let integer = |i: usize| parse_integer(found[i].0.as_bytes());
        let least = kept.iter().map(|&i| integer(i)).min().flatten();
        if least == Some(-1) && kept.len() > 3 {
            kept.retain(|&i| integer(i) != Some(-1));
        }
        kept.sort_by_key(|&i| Reverse(found[i].1));
        let mut ranks = vec![None; found.len()];
        (0..).zip(&kept).for_each(|(rank, &i)| ranks[i] = Some(rank));
        // `numpy.savetxt` writes 1 as 1.000000000000000000e+00.
        let name = |&i: &usize| match integer(i) {
            Some(whole) if found[i].0.contains("e+") => whole.to_string(),
            _ => found[i].0.into(),
        };
        Self {
            classes: spelt.into_iter().map(|i| ranks[i]).collect(),
            names: kept.iter().map(name).collect(),
        }
    }

    /// The labels of `count` points. Any that are added have no class.
    pub fn resized(mut self, count: usize) -> Self {
        self.classes.resize(count, None);
        self
    }

    /// Each point's class.
    pub fn classes(&self) -> &[Option<u32>] {
        &self.classes
    }

    /// The label of each class.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How many points have no class.
    pub fn unlabelled(&self) -> usize {
        self.classes.iter().filter(|class| class.is_none()).count()
    }
}
