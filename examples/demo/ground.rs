//! The look of terrain, walls and fences.

use bevy::prelude::*;
use bevy_gbfs::{Version, prelude::*};

use crate::{
    Phase,
    canvas::{Easel, hex_radius},
    model::terrain::{FOREST, WATER},
};

pub const GRASS: Vec3 = vec3(47.0, 76.0, 65.0);
pub const MUD: Vec3 = vec3(92.0, 76.0, 56.0);
pub const SWAMP: Vec3 = vec3(74.0, 58.0, 99.0);
pub const LAKE: Vec3 = vec3(38.0, 78.0, 122.0);
pub const WOOD: Vec3 = vec3(26.0, 54.0, 36.0);
pub const RAIL: Vec3 = vec3(206.0, 160.0, 104.0);
pub const STONE: Vec3 = vec3(176.0, 169.0, 155.0);
pub const STAIRS: Vec3 = vec3(230.0, 159.0, 0.0);

/// How much is painted in one frame, so that a big map is seen to appear.
const PIXELS_A_FRAME: i32 = 1 << 20;
const CELLS_A_FRAME: i32 = 1 << 16;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, repaint.in_set(Phase::Show));
}

/// Makes a canvas show the map.
#[derive(Component, Default)]
pub struct Ground {
    seen: Option<Version>,
    /// The rows that are yet to be painted, the first one last.
    due: Vec<CellRect>,
}

impl Ground {
    pub fn rows_left(&self) -> usize {
        self.due.len()
    }
}

pub fn repaint(mut grounds: Query<(Entity, &mut Ground)>, map: Res<GridMap>, mut easel: Easel) {
    for (entity, mut ground) in &mut grounds {
        // A cell's look depends on its neighbours too.
        let areas: Vec<_> = match ground.seen.replace(map.version()).and_then(|seen| map.changes_since(seen)) {
            Some(changes) => {
                changes.map(|change| CellRect::new(change.area.min() - 1, change.area.max() + 1)).collect()
            }
            None => {
                ground.due.clear();
                vec![map.bounds()]
            }
        };
        for area in areas {
            ground.due.extend(
                (area.min().y..=area.max().y).rev().map(|y| CellRect::new(area.min().with_y(y), area.max().with_y(y))),
            );
        }
        let mut cells_left = CELLS_A_FRAME.min(PIXELS_A_FRAME / easel.pixels_a_cell(entity));
        while let Some(row) = ground.due.pop_if(|_| cells_left > 0) {
            cells_left -= row.max().x - row.min().x + 1;
            row.cells().filter(|&cell| map.contains(cell)).for_each(|cell| paint(&mut easel, entity, &map, cell));
        }
    }
}

fn paint(easel: &mut Easel, canvas: Entity, map: &GridMap, cell: IVec2) {
    let (at, layout) = (map.position_of(cell), map.layout());
    let near = CellRect::new(IVec2::NEG_ONE, IVec2::ONE).cells();
    let fenced = near.filter(|side| map.barrier(cell, map.cell_at(at + side.extend(0))).is_some());
    let fences: Vec<_> = fenced.map(|side| layout.cell_to_point(cell + side) - layout.cell_to_point(cell)).collect();
    let [leads_up, leads_down] = [-1, 1].map(|by| map.link(cell, map.cell_at(at + IVec3::Z * by)).is_some());
    easel.paint(canvas, layout, cell, |place, detail| {
        let is_fence = fences.iter().any(|&toward| (place - 0.5).dot(toward) > 0.5 - 0.08_f32.max(1.0 / detail as f32));
        // An arrow head, which points to the level that the stairs lead to.
        let is_on_arrow = |y: f32| y > 0.25 && (place.x - 0.5).abs() < (0.8 - y) * 0.7;
        let colour = match map.hexes() {
            _ if is_fence => RAIL,
            _ if leads_down && is_on_arrow(place.y) || leads_up && is_on_arrow(1.0 - place.y) => STAIRS,
            _ if detail < 8 => plain(map, cell),
            Some(hexes) => {
                plain(map, cell)
                    * tree(map, cell, place)
                    * if hex_radius(hexes, place - 0.5) > 0.47 { 0.75 } else { 1.05 }
            }
            None => textured(map, cell, place),
        };
        colour.extend(255.0).as_u8vec4().to_array()
    });
}

fn plain(map: &Grid, cell: IVec2) -> Vec3 {
    match map.tile(cell) {
        Some(Tile::Floor(_)) if map.kind(cell) == Some(WATER) => LAKE,
        Some(Tile::Floor(_)) if map.kind(cell) == Some(FOREST) => WOOD,
        Some(Tile::FLOOR) => GRASS,
        Some(Tile::Floor(..=4)) => MUD,
        Some(Tile::Floor(_)) => SWAMP,
        _ => STONE,
    }
}

fn textured(map: &Grid, cell: IVec2, place: Vec2) -> Vec3 {
    let is_wall = |x, y| map.tile(cell + ivec2(x, y)) == Some(Tile::Wall);
    let luck = |salt: i32| {
        ((cell.x * 73 + cell.y * 151 + salt * 37).wrapping_pow(2).wrapping_mul(7919) >> 6 & 255) as f32 / 255.0
    };
    let light = if is_wall(0, 0) {
        let is_edge = place.x < 0.06 && !is_wall(-1, 0) || place.x > 0.94 && !is_wall(1, 0);
        match place.y {
            // The face that looks at us, in bricks.
            0.68.. if !is_wall(0, 1) => {
                if (place.x - 0.5).abs() < 0.03 || place.x < 0.04 || place.y > 0.94 {
                    0.5
                } else {
                    0.64
                }
            }
            ..0.08 if !is_wall(0, -1) => 1.18,
            _ if is_edge => 0.84,
            _ if place.min_element() < 0.04 => 0.92,
            _ => 0.96 + 0.07 * luck(0),
        }
    } else {
        let from_speck = (place - vec2(0.2 + 0.6 * luck(1), 0.25 + 0.5 * luck(2))).abs();
        let speck = if map.tile(cell) == Some(Tile::FLOOR) { vec2(0.04, 0.08) } else { vec2(0.18, 0.04) };
        let shadow = if is_wall(0, -1) && place.y < 0.2 || is_wall(-1, 0) && place.x < 0.12 { 0.72 } else { 1.0 };
        let checker = if cell.element_sum() % 2 == 0 { 1.0 } else { 1.06 };
        shadow * checker * if from_speck.cmplt(speck).all() && luck(3) < 0.5 { 1.22 } else { 1.0 }
    };
    plain(map, cell) * light * tree(map, cell, place)
}

/// The light on a forest cell's one fir, so that colour alone need not tell it from grass.
fn tree(map: &Grid, cell: IVec2, place: Vec2) -> f32 {
    let is_on_fir = place.y < 0.78 && (place.x - 0.5).abs() < (place.y - 0.15) * 0.42;
    if is_on_fir && map.kind(cell) == Some(FOREST) && map.is_open(cell) { 1.9 } else { 1.0 }
}
