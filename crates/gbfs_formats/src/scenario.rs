//! The `.scen` files of the Moving AI benchmarks: queries with their optimal lengths.

use gbfs_core::{IVec2, UVec2};

use crate::{
    FormatError,
    decode::{Decoded, MALFORMED, decode},
};

/// One query of a `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// The size of the map that it is for.
    pub map_size: UVec2,
    /// Where it starts.
    pub start: IVec2,
    /// Where it ends.
    pub goal: IVec2,
    /// The published optimal cost, under the strict rule. Some files round it to two decimals.
    pub length: f64,
}

/// Reads every query of a `.scen` file.
pub fn read_scenarios(bytes: &[u8]) -> Result<Vec<Scenario>, FormatError> {
    let Decoded { text, is_malformed } = decode(bytes);
    if text.contains('\0') {
        return Err(FormatError::Damaged(MALFORMED.into()));
    }
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_version = |line: &str| line.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("version"));
    // A title may stand above the version line.
    let header = lines.clone().take_while(|line| read_row(&text, line).is_err()).position(is_version);
    lines
        .skip(header.map_or(0, |index| index + 1))
        .map(|line| read_row(&text, line).map_err(|error| error.noting(is_malformed.then_some(MALFORMED))))
        .collect()
}

fn read_row(text: &str, line: &str) -> Result<Scenario, FormatError> {
    // Counted from the end, since the map's name may hold spaces.
    let fields: Vec<_> = line.split_whitespace().collect();
    let [_bucket, _name, .., width, height, start_x, start_y, goal_x, goal_y, length] = fields[..] else {
        let cause = "a query has 9 fields: bucket, map, width, height, start x and y, goal x and y, length";
        return Err(FormatError::at(text, line, cause));
    };
    let wrong = |field: &str, kind| FormatError::at(text, field, format!("{field:?} is not {kind}"));
    let whole =
        |field: &str| field.parse().ok().filter(|number| *number >= 0).ok_or_else(|| wrong(field, "a whole number"));
    let pair = |x, y| Ok::<_, FormatError>(IVec2::new(whole(x)?, whole(y)?));
    let cost = length.parse().ok().filter(|length: &f64| length.is_finite() && *length >= 0.0);
    let size = pair(width, height)?;
    let cell = |x, y| {
        let cell = pair(x, y)?;
        if cell.cmplt(size).all() {
            Ok(cell)
        } else {
            Err(FormatError::at(text, x, format!("cell {cell} is outside its map")))
        }
    };
    Ok(Scenario {
        map_size: size.as_uvec2(),
        start: cell(start_x, start_y)?,
        goal: cell(goal_x, goal_y)?,
        length: cost.ok_or_else(|| wrong(length, "a length"))?,
    })
}
