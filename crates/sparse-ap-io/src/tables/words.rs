//! What column headings usually mean.

const SOURCES: &[&str] =
    &["source", "src", "from", "query", "qseqid", "row", "i", "u", "origin", "point"];
const TARGETS: &[&str] = &[
    "target",
    "dst",
    "dest",
    "destination",
    "to",
    "subject",
    "sseqid",
    "col",
    "column",
    "neighbor",
    "neighbour",
    "j",
    "k",
    "v",
];
const ENDS: &[&str] =
    &["", "node", "vertex", "protein", "gene", "item", "user", "name", "interactor", "v", "var"];
const SIMILARITIES: &[&str] = &[
    "similarity",
    "sim",
    "s",
    "weight",
    "w",
    "bitscore",
    "score",
    "combinedscore",
    "value",
    "affinity",
];

/// The letters of a heading in lower case, without an ending such as `_id`.
fn stem(heading: &str) -> String {
    let letters: String =
        heading.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let shortened =
        ["nodeid", "index", "idx"].iter().find_map(|ending| letters.strip_suffix(ending));
    let shortened =
        shortened.or_else(|| letters.strip_suffix("id").filter(|rest| !rest.ends_with("seq")));
    shortened
        .or_else(|| letters.strip_suffix("node").filter(|rest| !rest.is_empty()))
        .unwrap_or(&letters)
        .into()
}

/// The columns of an edge's two ends, if their headings say so.
pub(crate) fn edge_ends(headings: &[String]) -> Option<[usize; 2]> {
    let stems: Vec<_> = headings.iter().map(|heading| stem(heading)).collect();
    let find = |words: &[&str]| stems.iter().position(|stem| words.contains(&stem.as_str()));
    let is_pair = |&first: &usize| {
        let [a, b] = [first, first + 1].map(|column| headings[column].to_lowercase());
        let endings = [("1", "2"), ("a", "b")].into_iter();
        let goes_on = headings.get(first + 2).is_some_and(|next| next.ends_with('3'));
        let mut shared = endings
            .filter_map(|(x, y)| a.strip_suffix(x).filter(|a| Some(*a) == b.strip_suffix(y)));
        !goes_on
            && shared.any(|start| {
                !start.is_empty()
                    && ENDS.contains(&stem(start).as_str())
                    && start.contains(char::is_alphabetic)
            })
    };
    let paired = || {
        (0..headings.len().saturating_sub(1).min(2)).find(is_pair).map(|first| [first, first + 1])
    };
    find(SOURCES).zip(find(TARGETS)).map(Into::into).or_else(paired)
}

pub(crate) fn heads_edges(headings: &[String]) -> bool {
    edge_ends(headings).is_some()
        || headings.len() == 3
            && (is_distance(&headings[2]) || headings[2].len() > 1 && is_similarity(&headings[2]))
}

pub(crate) fn is_similarity(heading: &str) -> bool {
    let stem = stem(heading);
    SIMILARITIES.contains(&stem.as_str())
        || stem.contains("similarit") && !stem.contains("dissimilarit")
}

pub(crate) fn is_distance(heading: &str) -> bool {
    let stem = stem(heading);
    ["dist", "dists"].contains(&stem.as_str())
        || stem.contains("distance")
        || stem.contains("dissimilarit")
}

/// What pandas and R call the row numbers that they add.
pub(crate) fn is_row_number(heading: &str) -> bool {
    ["", "unnamed: 0", "index", "__index_level_0__", "...1"]
        .contains(&heading.to_lowercase().as_str())
}

/// Such as `id`, `CustomerID` or `sample_id`, but not `lipid`.
pub(crate) fn is_id(heading: &str) -> bool {
    let last_word = heading.rsplit(['_', ' ', '.', '-']).next().unwrap_or_default().to_lowercase();
    let is_camel_case = ["ID", "Id"].iter().any(|ending| {
        heading.strip_suffix(ending).is_some_and(|rest| rest.ends_with(char::is_lowercase))
    });
    last_word == "id" || is_camel_case || is_row_number(heading)
}
