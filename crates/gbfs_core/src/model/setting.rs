//! The settings for which a query can be refused.

use std::fmt;

/// A setting of a query or a map that a [`Refusal`](crate::Refusal) names. It is saved as its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(from = "String", into = "String"))]
pub enum Setting {
    /// A goal that is not one cell.
    GoalSet,
    /// A unit with a class.
    Class,
    /// A unit with a size or a mask.
    SizeOrMask,
    /// A unit that covers several cells.
    BigUnit,
    /// Snapping.
    Snap,
    /// A partial path.
    Partial,
    /// Smoothing.
    Smoothing,
    /// The fewest turns.
    FewestTurns,
    /// A map with links, also those that a seam or voxels imply.
    Links,
    /// A diagonal rule or cost that is not the default.
    Diagonals,
    /// A budget on a search of the game's own.
    CustomBudget,
    /// Movement points.
    Points,
    /// A search across floors.
    Floors,
    /// One that a loaded save does not name.
    Other,
}

const TEXTS: [(Setting, &str); 14] = [
    (Setting::GoalSet, "goals other than one cell"),
    (Setting::Class, "unit classes"),
    (Setting::SizeOrMask, "unit sizes or masks"),
    (Setting::BigUnit, "big units"),
    (Setting::Snap, "snapping"),
    (Setting::Partial, "partial paths"),
    (Setting::Smoothing, "smoothing"),
    (Setting::FewestTurns, "the fewest turns"),
    (Setting::Links, "maps with links"),
    (Setting::Diagonals, "a diagonal rule or cost"),
    (Setting::CustomBudget, "a budget on a custom search"),
    (Setting::Points, "movement points"),
    (Setting::Floors, "portals between floors"),
    (Setting::Other, "one of the query's settings"),
];

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(TEXTS[*self as usize].1)
    }
}

impl From<Setting> for String {
    fn from(setting: Setting) -> Self {
        setting.to_string()
    }
}

impl From<String> for Setting {
    fn from(text: String) -> Self {
        TEXTS.iter().find(|(_, own)| *own == text).map_or(Self::Other, |&(setting, _)| setting)
    }
}
