//! Finds latitudes and longitudes among the columns of a table, by their headings.

use sparse_ap::Vectors;

use crate::error::{Result, fail};
use crate::formats::features::{Feature, FeatureOptions, FeatureTable};
use crate::setting::Setting;
use crate::tables::words::{MOST_EDGE_COLUMNS, words};

/// What a latitude and a longitude are called, in full first.
const SPELLINGS: [&[&str]; 2] = [&["latitude", "lat"], &["longitude", "long", "lon", "lng"]];
const LATITUDE: usize = 0;
const LONGITUDE: usize = 1;
/// Words in which the two headings of a place may differ, as in `lat_N` and `lon_E`.
const COMPASS: [&str; 10] = ["n", "s", "e", "w", "north", "south", "east", "west", "x", "y"];

/// The coordinate that a heading names first.
fn coordinate(heading: &str) -> Option<usize> {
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

impl FeatureTable {
    /// The features that are headed as a latitude and its longitude, if there are any.
    pub fn place_features(&self) -> Option<[usize; 2]> {
        place_columns(&self.headings()).first().copied()
    }

    fn headings(&self) -> Vec<&str> {
        self.features.iter().map(|feature| feature.heading.as_deref().unwrap_or("")).collect()
    }

    /// Takes two features that were read with these `options` as a place, and puts its latitude first.
    /// That is where it is unless the headings say otherwise. Other tables stay as they are.
    pub fn put_latitude_first(&mut self, options: &FeatureOptions) -> Result<()> {
        if self.dimensions == 2
            && self.starts_with_longitude(options)?
            && let Vectors::Doubles(values) = &mut self.values
        {
            values.chunks_mut(2).for_each(<[f64]>::reverse);
            self.features.reverse();
        }
        Ok(())
    }

    fn starts_with_longitude(&self, options: &FeatureOptions) -> Result<bool> {
        let [first, second] = self.headings().try_into().unwrap_or([""; 2]);
        let is = |heading: &str, letter: &str| words(heading).iter().any(|word| word == letter);
        match (self.place_features(), coordinate(first), coordinate(second)) {
            (Some([latitude, _]), ..) => Ok(latitude == 1),
            // The two places of a vector share its heading.
            (_, Some(one), Some(other)) if one == other && first != second => fail!(
                "{first:?} and {second:?} are both headed as a {}", SPELLINGS[one][0];
                "to choose a latitude and a longitude" => Setting::Columns
            ),
            (_, Some(one), _) => Ok(one == LONGITUDE),
            (_, _, Some(other)) => Ok(other == LATITUDE),
            _ if !options.columns.is_empty() => Ok(false),
            _ if options.like.is_empty() && is(first, "x") && is(second, "y") => {
                let order = |a: &str, b: &str| Setting::TheseColumns(vec![a.into(), b.into()]);
                fail!(
                    "the latitude must come first, but {first:?} is usually the longitude";
                    "if it is" => order(second, first), "if not" => order(first, second)
                )
            }
            _ if had_longitude_first(&options.like) && !self.is_headed_like(&options.like) => {
                fail!(
                    "the earlier points had their longitude first, and nothing says whether these do; \
                     head their columns \"latitude\" and \"longitude\"";
                    "to choose them by number, the latitude first" => Setting::Columns
                )
            }
            _ => Ok(false),
        }
    }

    fn is_headed_like(&self, earlier: &[Feature]) -> bool {
        !self.features.is_empty()
            && self.features.iter().chain(earlier).all(|feature| feature.heading.is_some())
    }
}

fn had_longitude_first(features: &[Feature]) -> bool {
    matches!(features, [latitude, longitude] if longitude.column < latitude.column)
}
