//! What the columns of groups are called.

use std::sync::LazyLock;

/// The most levels of groups in one result. Each takes a column, and memory for every point.
pub const MOST_LEVELS: usize = 32;

/// `group`, `group2` and so on, up to the last level that a result may have.
pub fn group_headings() -> impl Iterator<Item = &'static str> {
    static FURTHER: LazyLock<Vec<String>> =
        LazyLock::new(|| (2..=MOST_LEVELS).map(|level| format!("group{level}")).collect());
    ["group"].into_iter().chain(FURTHER.iter().map(String::as_str))
}
