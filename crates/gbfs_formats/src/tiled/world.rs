//! The maps of a world, whether it lists them or finds them by a pattern.

use regex_lite::RegexBuilder;

use super::model::{Pattern, Place, World};
use crate::{
    FormatError,
    companions::{Companions, FOLDER},
};

/// The most maps that a world may have, and the most patterns.
const MOST_MAPS: usize = 4096;
const MOST_PATTERNS: usize = 64;

/// The most memory for one compiled pattern.
const PATTERN_BYTES: usize = 1 << 16;

impl World {
    pub fn places(&self, companions: &Companions) -> Result<Vec<Place>, FormatError> {
        let mut places = self.maps.clone();
        if (1..=MOST_PATTERNS).contains(&self.patterns.len()) {
            let mut names = companions.read(FOLDER, |list| Ok(list.lines().map(str::to_owned).collect::<Vec<_>>()))?;
            names.sort();
            for pattern in &self.patterns {
                places.extend(pattern.places(&names)?);
            }
        }
        match places.len() {
            _ if self.patterns.len() > MOST_PATTERNS => {
                Err(FormatError::Limit(format!("a world may have {MOST_PATTERNS} patterns")))
            }
            0 => {
                Err(FormatError::damaged("the Tiled world", "it lists no map, and no file beside it matches a pattern"))
            }
            1..=MOST_MAPS => Ok(places),
            _ => Err(FormatError::Limit(format!("a world may have {MOST_MAPS} maps"))),
        }
    }
}

impl Pattern {
    fn places(&self, names: &[String]) -> Result<Vec<Place>, FormatError> {
        let damaged = |cause: String| FormatError::damaged(&format!("the pattern {:?}", self.regexp), cause);
        let regex = RegexBuilder::new(&self.regexp)
            .size_limit(PATTERN_BYTES)
            .build()
            .map_err(|error| damaged(error.to_string()))?;
        let matches = names.iter().filter_map(|name| Some((name, regex.captures(name)?)));
        let place = |(name, captures): (&String, regex_lite::Captures)| {
            let along = |group: usize, multiplier: Option<i32>, offset: i32| {
                captures
                    .get(group)?
                    .as_str()
                    .parse::<i32>()
                    .ok()?
                    .checked_mul(multiplier.unwrap_or(1))?
                    .checked_add(offset)
            };
            let position = along(1, self.multiplier_x, self.offset_x).zip(along(2, self.multiplier_y, self.offset_y));
            let (x, y) =
                position.ok_or_else(|| damaged(format!("it does not capture the two coordinates of {name:?}")))?;
            Ok(Place { file_name: name.clone(), x, y })
        };
        matches.map(place).collect()
    }
}
