//! Finds latitudes and longitudes among the columns of a table, by their headings.

use crate::tables::words::{MOST_EDGE_COLUMNS, words};

/// What a latitude and a longitude are called, in full first.
pub(crate) const SPELLINGS: [&[&str]; 2] =
    [&["latitude", "lat"], &["longitude", "long", "lon", "lng"]];
pub(crate) const LATITUDE: usize = 0;
pub(crate) const LONGITUDE: usize = 1;
/// Words in which the two headings of a place may differ, as in `lat_N` and `lon_E`.
const COMPASS: [&str; 10] = ["n", "s", "e", "w", "north", "south", "east", "west", "x", "y"];

/// The coordinate that a heading names first.
pub(crate) fn coordinate(heading: &str) -> Option<usize> {
    let spells = |word: &str, all: &[&str]| word.contains(all[0]) || all.contains(&word);
    words(heading).iter().find_map(|word| SPELLINGS.iter().position(|all| spells(word, all)))
}

/// What stands before and after each spelling of a `coordinate` in a heading.
fn affixes(heading: &str, coordinate: usize) -> Vec<(String, String)> {
    let letters: String =
        words(heading).into_iter().filter(|word| !COMPASS.contains(&word.as_str())).collect();
    let found = SPELLINGS[coordinate].iter().flat_map(|spelling| letters.match_indices(spelling));
    let mut affixes: Vec<_> =
        found.map(|(at, word)| (letters[..at].into(), letters[at + word.len()..].into())).collect();
    // A whole word leaves no doubt, whatever stands beside it.
    affixes.extend(letters.contains(SPELLINGS[coordinate][0]).then(Default::default));
    affixes
}

/// The positions of each latitude and its longitude. `lat` and `long` have other meanings too, so the
/// two headings must be alike in all else.
pub fn place_columns(headings: &[impl AsRef<str>]) -> Vec<[usize; 2]> {
    // The headings of a wide table are names, such as those of genes.
    if headings.len() > MOST_EDGE_COLUMNS {
        return Vec::new();
    }
    let [latitudes, longitudes] = [LATITUDE, LONGITUDE].map(|coordinate| {
        let all = headings.iter().map(|heading| affixes(heading.as_ref(), coordinate));
        all.enumerate().filter(|(_, affixes)| !affixes.is_empty()).collect::<Vec<_>>()
    });
    let pair = |(first, ours): &(usize, Vec<_>)| {
        let is_alike = |(second, theirs): &&(usize, Vec<_>)| {
            headings[*first].as_ref() != headings[*second].as_ref()
                && ours.iter().any(|affixes| theirs.contains(affixes))
        };
        Some([*first, longitudes.iter().find(is_alike)?.0])
    };
    latitudes.iter().filter_map(pair).collect()
}

/// The columns among `own` that hold the two coordinates of `earlier` in other words, in their order.
pub(crate) fn places_like(own: &[String], earlier: &[&str]) -> Option<[usize; 2]> {
    match (earlier.len(), &place_columns(earlier)[..], &place_columns(own)[..]) {
        (2, [order], [columns]) => Some(order.map(|coordinate| columns[coordinate])),
        _ => None,
    }
}
