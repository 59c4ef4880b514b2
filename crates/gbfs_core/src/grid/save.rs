//! The saved form of a grid. docs/formats.md describes it.

mod additions;
mod shape;
mod state;

use std::fmt;

use glam::{IVec2, uvec2};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

use self::{additions::Additions, state::State};
use super::{Grid, bounds::check_bounds};
use crate::{
    geometry::{cost::Cost, rect::CellRect},
    map::{board::Board, costs::Costs, plane::Plane},
    model::link::Link,
};

const FORMAT_VERSION: u32 = 3;
const FIELDS: &[&str] =
    &["version", "width", "height", "diagonals", "diagonal_cost", "runs", "links", "checksum", "additions", "state"];

type Damage = Box<dyn std::error::Error>;

/// Self-describing and compact formats alike read the fields in this order, the version first.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Grid", deny_unknown_fields)]
struct Saved {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    width: u32,
    height: u32,
    diagonals: String,
    diagonal_cost: u64,
    runs: Vec<Run>,
    links: Vec<SavedLink>,
    checksum: u32,
    /// Format 1 has none.
    #[serde(default)]
    additions: Additions,
    /// Formats 1 and 2 have none.
    #[serde(default)]
    state: State,
}

/// Like cells, row by row: how many, whether they are walls, and their cost.
#[derive(Serialize, Deserialize)]
struct Run(u32, bool, u8);

#[derive(Serialize, Deserialize)]
struct SavedLink {
    from: [i32; 2],
    to: [i32; 2],
    cost: u64,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    check_version(u32::deserialize(deserializer)?)
}

fn check_version<E: Error>(version: u32) -> Result<u32, E> {
    match version {
        1..=FORMAT_VERSION => Ok(version),
        _ => Err(E::custom(format!(
            "the map was saved in format {version}, and this release reads formats 1 to {FORMAT_VERSION}"
        ))),
    }
}

/// Each value with how often it comes in a row.
fn runs_of<Value: PartialEq>(values: impl Iterator<Item = Value>) -> Vec<(u32, Value)> {
    let mut runs: Vec<(u32, Value)> = Vec::new();
    for value in values {
        match runs.last_mut() {
            Some((count, last)) if *last == value => *count += 1,
            _ => runs.push((1, value)),
        }
    }
    runs
}

impl Saved {
    fn of(grid: &Grid, state: State) -> Self {
        let cells = grid.bounds().cells().map(|cell| (grid.base.board.is_wall_tile(cell), grid.base.board.cost(cell)));
        let link = |link: Link| SavedLink { from: link.from.into(), to: link.to.into(), cost: link.cost.0 };
        let mut saved = Self {
            version: FORMAT_VERSION,
            width: grid.size().x,
            height: grid.size().y,
            diagonals: grid.diagonals().to_string(),
            diagonal_cost: grid.diagonal_cost().0,
            runs: runs_of(cells).into_iter().map(|(count, (wall, cost))| Run(count, wall, cost)).collect(),
            links: grid.links().map(link).collect(),
            checksum: 0,
            additions: Additions::of(grid),
            state,
        };
        saved.checksum = saved.sum();
        saved
    }

    /// FNV-1a over the values, so that it holds in any serde format.
    fn sum(&self) -> u32 {
        let head = [self.width.into(), self.height.into(), self.diagonal_cost];
        let runs = self.runs.iter().flat_map(|run| [run.0.into(), run.1.into(), run.2.into()]);
        let links = self.links.iter().flat_map(|link| {
            [link.from[0] as u64, link.from[1] as u64, link.to[0] as u64, link.to[1] as u64, link.cost]
        });
        let bytes = head.into_iter().chain(runs).chain(links).flat_map(u64::to_le_bytes).chain(self.diagonals.bytes());
        let added = if self.version == 1 { Vec::new() } else { self.additions.values() };
        let state = self.state.values().filter(|_| self.version >= 3);
        let bytes = bytes.chain(added.into_iter().chain(state).flat_map(i64::to_le_bytes));
        bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }

    fn into_grid(self) -> Result<Grid, Damage> {
        Grid::check_size(self.width, self.height)?;
        let size = uvec2(self.width, self.height).as_ivec2();
        let cells: u64 = self.runs.iter().map(|run| u64::from(run.0)).sum();
        if cells != size.element_product() as u64 {
            return Err(format!("it holds {cells} cells for a map of {}x{}", size.x, size.y).into());
        }
        if self.runs.iter().any(|run| run.2 == 0) {
            return Err("a cell costs 0".into());
        }
        let has_later_fields = self.version < 2 && self.additions != Additions::default()
            || self.version < 3 && self.state != State::default();
        if self.checksum != self.sum() || has_later_fields {
            return Err("its checksum does not match".into());
        }
        let bounds = CellRect::new(IVec2::ZERO, size - 1).moved(self.additions.origin.into());
        check_bounds(bounds)?;
        let each_cell = || self.runs.iter().flat_map(|run| std::iter::repeat_n(run, run.0 as usize));
        let walls: Vec<bool> = each_cell().map(|run| run.1).collect();
        let costs = Costs::from_cells(each_cell().map(|run| run.2).collect());
        let mut draft = Board::draft(bounds, Plane::from_fn(bounds, |index| walls[index]), costs);
        draft.rule = self.diagonals.parse()?;
        self.state.shape.add_to_draft(&mut draft)?;
        self.additions.add_to_draft(&mut draft)?;
        let mut grid = Grid::from_draft(draft);
        grid.set_diagonal_cost(Cost(self.diagonal_cost).in_cells())?;
        for link in self.links {
            grid.add_link(Link::one_way(IVec2::from(link.from), IVec2::from(link.to), Cost(link.cost)))?;
        }
        self.additions.add_to_grid(&mut grid)?;
        // Some of that has been put in with no record.
        grid.history.forget(grid.digest_of(bounds));
        grid.record_new_rules();
        self.state.add_to_grid(&mut grid)?;
        Ok(grid)
    }
}

/// A compact format does not say where a value ends, so the version has to tell how many fields there are.
struct AnyVersion;

impl<'de> Visitor<'de> for AnyVersion {
    type Value = Saved;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a saved grid")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Saved, A::Error> {
        Saved::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Saved, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
            fields.next_element()?.ok_or_else(|| A::Error::custom("the saved map ends early"))
        }
        let version = check_version(next(&mut fields)?)?;
        Ok(Saved {
            version,
            width: next(&mut fields)?,
            height: next(&mut fields)?,
            diagonals: next(&mut fields)?,
            diagonal_cost: next(&mut fields)?,
            runs: next(&mut fields)?,
            links: next(&mut fields)?,
            checksum: next(&mut fields)?,
            additions: if version < 2 { Additions::default() } else { next(&mut fields)? },
            state: if version < 3 { State::default() } else { next(&mut fields)? },
        })
    }
}

impl Serialize for Grid {
    /// Saves all of it, with a format version. For a small save of the map alone, [drop the guide](Grid::drop_guide) first.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::of(self, State::of(self)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = deserializer.deserialize_struct("Grid", FIELDS, AnyVersion)?;
        saved.into_grid().map_err(|cause| D::Error::custom(format!("the saved map is damaged: {cause}")))
    }
}
