//! The saved form of a grid. docs/formats.md describes it.

use glam::{IVec2, uvec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::Grid;
use crate::{
    geometry::cost::Cost,
    map::{board::Board, costs::Costs, plane::Plane},
    model::{link::Link, tile::Tile},
};

const FORMAT_VERSION: u32 = 1;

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
    match u32::deserialize(deserializer)? {
        FORMAT_VERSION => Ok(FORMAT_VERSION),
        other => Err(D::Error::custom(format!(
            "the map was saved in format {other}, and this release reads format {FORMAT_VERSION}"
        ))),
    }
}

impl Saved {
    fn of(grid: &Grid) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for cell in grid.bounds().cells() {
            let (wall, cost) = (grid.tile(cell) == Some(Tile::Wall), grid.board.cost(cell));
            match runs.last_mut() {
                Some(run) if (run.1, run.2) == (wall, cost) => run.0 += 1,
                _ => runs.push(Run(1, wall, cost)),
            }
        }
        let link = |link: Link| SavedLink { from: link.from.into(), to: link.to.into(), cost: link.cost.0 };
        let mut saved = Self {
            version: FORMAT_VERSION,
            width: grid.size().x,
            height: grid.size().y,
            diagonals: grid.diagonals().to_string(),
            diagonal_cost: grid.diagonal_cost().0,
            runs,
            links: grid.links().map(link).collect(),
            checksum: 0,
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
        bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }

    fn into_grid(self) -> Result<Grid, Box<dyn std::error::Error>> {
        Grid::check_size(self.width, self.height)?;
        let size = uvec2(self.width, self.height).as_ivec2();
        let cells: u64 = self.runs.iter().map(|run| u64::from(run.0)).sum();
        if cells != size.element_product() as u64 {
            return Err(format!("it holds {cells} cells for a map of {}x{}", size.x, size.y).into());
        }
        if self.runs.iter().any(|run| run.2 == 0) {
            return Err("a cell costs 0".into());
        }
        if self.checksum != self.sum() {
            return Err("its checksum does not match".into());
        }
        let each_cell = || self.runs.iter().flat_map(|run| std::iter::repeat_n(run, run.0 as usize));
        let walls: Vec<bool> = each_cell().map(|run| run.1).collect();
        let costs = Costs::from_cells(each_cell().map(|run| run.2).collect());
        let board = Board::new(size, Plane::from_fn(size, |index| walls[index]), costs);
        let mut grid = Grid::from_board(board).with_diagonals(self.diagonals.parse()?);
        grid.set_diagonal_cost(Cost(self.diagonal_cost).in_cells())?;
        for link in self.links {
            grid.add_link(Link::one_way(IVec2::from(link.from), IVec2::from(link.to), Cost(link.cost)))?;
        }
        Ok(grid)
    }
}

impl Serialize for Grid {
    /// Saves tiles, rules and links, with a format version. Obstacles and the guide are left out.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        saved.into_grid().map_err(|cause| D::Error::custom(format!("the saved map is damaged: {cause}")))
    }
}
