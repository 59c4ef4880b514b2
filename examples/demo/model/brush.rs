//! Drawing on a scene's map.

use bevy::prelude::*;
use bevy_gbfs::{Barrier, TerrainKind, prelude::*};

use super::{
    scene::Scene,
    terrain::{LAND, Traveller, stairs},
};

/// A fence goes on to the next corner once that is nearer to the pointer by this share of a cell's side, so that a shaky
/// hand draws no rungs.
const STEADINESS: f32 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Ground(Tile, TerrainKind),
    Fence,
    Stairs,
}

impl Paint {
    pub const WALL: Self = Self::Ground(Tile::Wall, LAND);
}

/// One drag of the brush, on one level. Its points are in cells, as on level 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Stroke {
    paint: Paint,
    size: i32,
    level: i32,
    /// Where it has come to. For a fence, that is a corner between cells.
    point: Vec2,
    /// It erases if the first thing that it meets is what it would draw.
    erases: Option<bool>,
}

fn plane_of(grid: &Grid) -> GridLayout {
    grid.hexes().into_iter().fold(GridLayout::default(), GridLayout::with_hexes)
}

impl Stroke {
    pub fn new(scene: &Scene, paint: Paint, size: i32, level: i32, point: Vec2) -> Self {
        let point = if paint == Paint::Fence { nearest_corner(&plane_of(&scene.grid), point) } else { point };
        Self { paint, size, level, point, erases: None }
    }

    pub fn move_to(&mut self, scene: &mut Scene, point: Vec2) -> Result {
        let plane = plane_of(&scene.grid);
        let cell_at = |point| plane.point_to_cell(point).unwrap_or_default();
        match self.paint {
            Paint::Ground(tile, kind) => {
                // Several dabs to a cell, so that a quick hand leaves no gaps.
                let from = std::mem::replace(&mut self.point, point);
                let dabs = (4.0 * from.distance(point)) as u32 + 1;
                (0..=dabs).try_for_each(|dab| {
                    self.dab(scene, cell_at(from.lerp(point, dab as f32 / dabs as f32)), tile, kind)
                })
            }
            Paint::Fence => {
                let gain = |corner: Vec2, next: Vec2| corner.distance(point) - next.distance(point);
                while let Some((next, cells)) = (edges_from(&plane, self.point).into_iter())
                    .filter(|&(next, _)| gain(self.point, next) > STEADINESS * self.point.distance(next))
                    .min_by(|one, other| one.0.distance(point).total_cmp(&other.0.distance(point)))
                {
                    self.point = next;
                    self.fence(&mut scene.grid, cells);
                }
                Ok(())
            }
            Paint::Stairs if self.erases.is_none() => self.stairs(&mut scene.grid, cell_at(self.point)),
            Paint::Stairs => Ok(()),
        }
    }

    /// It spares the robot's start.
    fn dab(&mut self, scene: &mut Scene, middle: IVec2, tile: Tile, kind: TerrainKind) -> Result {
        let (start, grid) = (scene.start, &mut scene.grid);
        let under = grid.cell_at(middle.extend(self.level));
        let erases = *self.erases.get_or_insert((grid.tile(under), grid.kind(under)) == (Some(tile), Some(kind)));
        let (tile, kind) = if erases { (Tile::FLOOR, LAND) } else { (tile, kind) };
        let area = CellRect::new(middle - (self.size - 1) / 2, middle + self.size / 2);
        let cells = area.cells().map(|cell| grid.cell_at(cell.extend(self.level)));
        let cells: Vec<_> = cells.filter(|&cell| grid.contains(cell) && (erases || cell != start)).collect();
        grid.set_tiles(cells.iter().map(|&cell| (cell, tile)))?;
        grid.set_kinds(cells.iter().map(|&cell| (cell, kind)))?;
        if kind != LAND {
            Traveller::OnFoot.teach(grid);
        }
        Ok(())
    }

    fn fence(&mut self, grid: &mut Grid, cells: [IVec2; 2]) {
        let [one, other] = cells.map(|cell| grid.cell_at(cell.extend(self.level)));
        if *self.erases.get_or_insert(grid.barrier(one, other).is_some()) {
            grid.remove_barrier(one, other);
        } else {
            // Along the map's rim there is nothing to fence off.
            _ = grid.add_barrier(Barrier::fence(one, other));
        }
    }

    /// They lead down, or up from the lowest level.
    fn stairs(&mut self, grid: &mut Grid, cell: IVec2) -> Result {
        let top = cell.extend(self.level.min(grid.level_size().z as i32 - 2));
        let link = stairs(grid, top);
        if !*self.erases.insert(grid.remove_link(link)) && grid.contains(link.entrance()) {
            grid.set_tiles([link.entrance(), link.exit()].map(|end| (end, Tile::FLOOR)))?;
            grid.add_link(link)?;
        }
        Ok(())
    }
}

fn nearest_corner(plane: &GridLayout, point: Vec2) -> Vec2 {
    let (count, radius, first) = match plane.hexes() {
        Some(hexes) => (6, 3_f32.sqrt().recip(), if hexes.is_pointy() { 0.5 } else { 0.0 }),
        None => (4, 0.5_f32.sqrt(), 0.5),
    };
    let centre = plane.cell_to_point(plane.point_to_cell(point).unwrap_or_default());
    let corners = (0..count)
        .map(|turn| centre + Vec2::from_angle((turn as f32 + first) * std::f32::consts::TAU / count as f32) * radius);
    corners.min_by(|one, other| one.distance(point).total_cmp(&other.distance(point))).unwrap_or(point)
}

/// For each border that meets at a corner: its other corner, and the cells on its two sides.
fn edges_from(plane: &GridLayout, corner: Vec2) -> Vec<(Vec2, [IVec2; 2])> {
    let home = plane.point_to_cell(corner).unwrap_or_default();
    let around =
        CellRect::new(home - 1, home + 1).cells().filter(|&cell| plane.cell_to_point(cell).distance(corner) < 0.8);
    let pairs =
        around.clone().enumerate().flat_map(|(index, one)| around.clone().take(index).map(move |other| [one, other]));
    let edge = |cells: [IVec2; 2]| {
        let [one, other] = cells.map(|cell| plane.cell_to_point(cell));
        (one.distance(other) < 1.1).then_some((one + other - corner, cells))
    };
    pairs.filter_map(edge).collect()
}
