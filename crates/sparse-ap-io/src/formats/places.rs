//! Takes two features as a place on the Earth, with its latitude first.

use sparse_ap::Vectors;

use crate::error::{Result, fail};
use crate::formats::feature_columns::Feature;
use crate::formats::features::{FeatureOptions, FeatureTable};
use crate::setting::Setting;
use crate::tables::coordinates::{LATITUDE, LONGITUDE, SPELLINGS, coordinate, place_columns};
use crate::tables::words::{has_word, words};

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
        let is_radian = |heading: &&str| has_word(heading, "rad rads radians");
        if let Some(heading) = [first, second].into_iter().find(is_radian) {
            fail!(
                "{heading:?} is headed as radians, but places are in degrees; convert them, or rename the column if they are degrees"
            );
        }
        let is_vector = first == second && !first.is_empty()
            || matches!(&self.features[..], [one, other] if one.column == other.column);
        let spelt = words(first).concat();
        match (self.place_features(), coordinate(first), coordinate(second)) {
            (Some([latitude, _]), ..) => Ok(latitude == 1),
            // The two places of a vector share its heading.
            (_, Some(one), Some(other)) if one == other && first != second => fail!(
                "{first:?} and {second:?} are both headed as a {}", SPELLINGS[one][0];
                "to choose a latitude and a longitude" => Setting::Columns
            ),
            (_, Some(one), _) => Ok(one == LONGITUDE),
            (_, _, Some(other)) => Ok(other == LATITUDE),
            _ if is_vector => {
                match SPELLINGS.map(|all| all.iter().filter_map(|word| spelt.find(word)).min()) {
                    [Some(latitude), Some(longitude)] => Ok(longitude < latitude),
                    _ => fail!(
                        "nothing says whether these vectors start with the latitude, or with the longitude as in GeoJSON; head their column \"lat_lon\" or \"lon_lat\""
                    ),
                }
            }
            _ if !options.columns.is_empty() => Ok(false),
            _ if options.like.is_empty() && has_word(first, "x") && has_word(second, "y") => {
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
