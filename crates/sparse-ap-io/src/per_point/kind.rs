//! What the values for the points are called, and how a file may write them.

use crate::setting::Setting;

/// What a [`PerPoint`](crate::PerPoint) holds. A new kind needs only a constant here.
#[derive(Clone, Copy, Debug)]
pub struct ValueKind {
    pub(super) noun: &'static str,
    pub(super) plural: &'static str,
    /// What has the values: a point or a site.
    pub(super) holder: &'static str,
    /// The usual names of a column or an array of such values.
    pub(crate) headings: &'static [&'static str],
    pub(super) spelling: Spelling,
    /// The setting that gives a value to the points that have none.
    pub(super) fallback: Option<&'static Setting>,
}

/// What a file has for each point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelling {
    Number,
    /// An id without a number has the value 1.
    NumberOrBareId,
    Text,
}

impl ValueKind {
    /// What each point scores as an exemplar.
    pub const PREFERENCES: Self = Self {
        noun: "preference",
        plural: "preferences",
        holder: "point",
        headings: &["p", "preferences", "preference", "prefs", "pref"],
        spelling: Spelling::Number,
        fallback: Some(&Setting::UsualPreference),
    };

    /// How many times each point counts.
    pub const WEIGHTS: Self = Self {
        noun: "weight",
        plural: "weights",
        holder: "point",
        headings: &["w", "weights", "weight", "sample_weight"],
        spelling: Spelling::Number,
        fallback: None,
    };

    /// Which points should lead where there is a choice.
    pub const PRIORITIES: Self = Self {
        noun: "priority",
        plural: "priorities",
        holder: "point",
        headings: &["priorities", "priority"],
        spelling: Spelling::NumberOrBareId,
        fallback: None,
    };

    /// The largest cluster that each point may lead.
    pub const CAPACITIES: Self = Self {
        noun: "capacity",
        plural: "capacities",
        headings: &["capacities", "capacity", "max_size"],
        ..Self::WEIGHTS
    };

    /// The same values, where sites have them.
    pub const fn of_sites(self) -> Self {
        Self { holder: "site", ..self }
    }

    /// The id of each point's exemplar in another result.
    pub const EXEMPLARS: Self =
        Self { noun: "representative", plural: "representatives", headings: &[], ..Self::LABELS };

    /// The classes that points are known to have.
    pub const LABELS: Self = Self {
        noun: "label",
        plural: "labels",
        holder: "point",
        headings: &["labels", "label", "class", "classes", "category", "target", "y"],
        spelling: Spelling::Text,
        fallback: None,
    };
}
