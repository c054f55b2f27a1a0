//! Levels of groups: what their columns are called, and what new points need to know of them.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use sparse_ap::NO_EXEMPLAR;

/// The most levels of groups in one result. Each takes a column, and memory for every point.
pub const MOST_LEVELS: usize = 32;

/// `group`, `group2` and so on, up to the last level that a result may have.
pub fn group_headings() -> impl Iterator<Item = &'static str> {
    static FURTHER: LazyLock<Vec<String>> =
        LazyLock::new(|| (2..=MOST_LEVELS).map(|level| format!("group{level}")).collect());
    ["group"].into_iter().chain(FURTHER.iter().map(String::as_str))
}

/// One level of an earlier result's groups.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredLevel {
    /// The number of groups, with those that hold no exemplar.
    pub count: usize,
    /// Each exemplar's group, or [`NO_EXEMPLAR`] if that is not known.
    pub groups: Vec<u32>,
}

impl StoredLevel {
    /// From each point's group, and the places of the `exemplars` among the points.
    pub fn new(labels: &[u32], exemplars: &[u32]) -> Self {
        let group = |&k: &u32| labels.get(k as usize).copied().unwrap_or(NO_EXEMPLAR);
        Self { count: distinct(labels), groups: exemplars.iter().map(group).collect() }
    }

    /// The number of groups that hold no exemplar.
    pub fn unreachable(&self) -> usize {
        self.count.saturating_sub(distinct(&self.groups))
    }
}

fn distinct(labels: &[u32]) -> usize {
    labels.iter().filter(|&&label| label != NO_EXEMPLAR).collect::<HashSet<_>>().len()
}
