//! What one reading makes of a file, before it becomes a map.

use gbfs_core::{GridLayout, Hexes};

use crate::{FormatError, Map, MapOptions, Reading, sheet::Sheet};

/// The most warnings that a map keeps.
const MOST_WARNINGS: usize = 20;

pub(crate) struct Draft {
    pub sheet: Sheet,
    pub hexes: Option<Hexes>,
    pub layout: Option<GridLayout>,
    /// In words, each entry that the sheet's marks may name as their cause.
    pub causes: Vec<String>,
    /// The same for what the format itself takes for a wall.
    pub usual_walls: &'static str,
    pub warnings: Vec<String>,
}

impl Draft {
    pub fn new(sheet: Sheet) -> Self {
        Self { sheet, hexes: None, layout: None, causes: Vec::new(), usual_walls: "", warnings: Vec::new() }
    }

    /// The name of each cause, by its number.
    fn cause_names(&self) -> Vec<String> {
        ["the gaps between the levels", self.usual_walls]
            .map(String::from)
            .into_iter()
            .chain(self.causes.clone())
            .collect()
    }

    fn wall_rule(&self) -> String {
        let (names, used) = (self.cause_names(), self.sheet.causes_of_walls());
        let named: Vec<_> = used.into_iter().filter_map(|cause| names.get(usize::from(cause.0)).cloned()).collect();
        if named.is_empty() { "nothing".into() } else { named.join(" and ") }
    }

    pub fn reading(&self, options: MapOptions) -> Reading {
        Reading {
            options,
            wall_rule: self.wall_rule(),
            walls: self.sheet.walls(),
            thin_walls: self.sheet.thin_walls(self.hexes).count(),
        }
    }

    pub fn into_map(mut self) -> Result<Map, FormatError> {
        self.warnings.splice(0..0, self.sheet.flaw().map(|flaw| format!("the map has {flaw}")));
        let more = self.warnings.split_off(self.warnings.len().min(MOST_WARNINGS)).len();
        self.warnings.extend((more > 0).then(|| format!("there are {more} more warnings")));
        Ok(Map {
            grid: self.sheet.to_grid(self.hexes)?,
            layout: self.layout,
            first_cell: self.sheet.first.as_ivec2(),
            wall_rule: self.wall_rule(),
            cause_names: self.cause_names(),
            causes: self.sheet.into_causes(),
            warnings: self.warnings,
        })
    }
}
