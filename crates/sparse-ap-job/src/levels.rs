//! The numbers of groups that one run is asked for.

use std::str::FromStr;

use sparse_ap::GroupCount;
use sparse_ap_io::MOST_LEVELS;

/// At least one count of groups, in the order of their columns. As text they are `10,auto,50`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Levels(Vec<GroupCount>);

impl Levels {
    /// The count of each level.
    pub fn counts(&self) -> &[GroupCount] {
        &self.0
    }
}

impl FromStr for Levels {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let counts: Result<Vec<GroupCount>, _> = text.split(',').map(str::parse).collect();
        let counts = counts.map_err(|error| error.to_string())?;
        if counts.len() > MOST_LEVELS {
            let levels = counts.len();
            return Err(format!("there may be at most {MOST_LEVELS} levels, but are {levels}"));
        }
        Ok(Self(counts))
    }
}
