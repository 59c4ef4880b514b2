//! The look of terrain, walls and fences.

use bevy::prelude::*;
use bevy_gbfs::{Version, prelude::*};

use crate::{
    Phase,
    canvas::Easel,
    terrain::{FOREST, WATER},
};

pub const GRASS: Vec3 = vec3(47.0, 76.0, 65.0);
pub const MUD: Vec3 = vec3(92.0, 76.0, 56.0);
pub const SWAMP: Vec3 = vec3(74.0, 58.0, 99.0);
pub const LAKE: Vec3 = vec3(38.0, 78.0, 122.0);
pub const WOOD: Vec3 = vec3(26.0, 54.0, 36.0);
pub const RAIL: Vec3 = vec3(206.0, 160.0, 104.0);
pub const STONE: Vec3 = vec3(176.0, 169.0, 155.0);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, repaint.in_set(Phase::Show));
}

/// Makes a canvas show the map. It holds the version that is painted.
#[derive(Component, Default)]
pub struct Ground(Option<Version>);

pub fn repaint(mut grounds: Query<(Entity, &mut Ground)>, map: Res<GridMap>, mut easel: Easel) {
    for (entity, mut ground) in &mut grounds {
        let changes = ground.0.replace(map.version()).and_then(|painted| map.changes_since(painted));
        // A cell's look depends on its neighbours too.
        let areas: Vec<_> = match changes {
            Some(changes) => {
                changes.map(|change| CellRect::new(change.area.min() - 1, change.area.max() + 1)).collect()
            }
            None => vec![map.bounds()],
        };
        for cell in areas.into_iter().filter_map(|area| area.intersection(map.bounds())).flat_map(CellRect::cells) {
            let fences: Vec<_> =
                sides_of(&map, cell).into_iter().filter(|&(other, _)| map.barrier(cell, other).is_some()).collect();
            easel.paint(entity, map.layout(), cell, |place, detail| {
                let is_fence = fences
                    .iter()
                    .any(|&(_, toward)| (place - 0.5).dot(toward) > 0.5 - 0.08_f32.max(1.0 / detail as f32));
                let colour = match map.hexes() {
                    _ if is_fence => RAIL,
                    _ if detail < 8 => plain(&map, cell),
                    Some(_) => hex_textured(&map, cell, place),
                    None => textured(&map, cell, place),
                };
                colour.extend(255.0).as_u8vec4().to_array()
            });
        }
    }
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

fn hex_textured(map: &Grid, cell: IVec2, place: Vec2) -> Vec3 {
    let Vec2 { x, y } = (place - 0.5).abs();
    let (across, along) = if map.hexes().is_some_and(|hexes| hexes.is_pointy()) { (x, y) } else { (y, x) };
    let is_rim = across.max(across / 2.0 + along * 0.866) > 0.47;
    plain(map, cell) * tree(map, cell, place) * if is_rim { 0.75 } else { 1.05 }
}

/// The light on a forest cell's one fir, so that colour alone need not tell it from grass.
fn tree(map: &Grid, cell: IVec2, place: Vec2) -> f32 {
    let is_on_fir = place.y < 0.78 && (place.x - 0.5).abs() < (place.y - 0.15) * 0.42;
    if is_on_fir && map.kind(cell) == Some(FOREST) && map.is_open(cell) { 1.9 } else { 1.0 }
}

/// The cells that share a border with `cell`, each with the offset to its centre.
pub fn sides_of(map: &GridMap, cell: IVec2) -> Vec<(IVec2, Vec2)> {
    let others: Vec<_> = match map.hexes() {
        Some(hexes) => hexes.neighbours(cell).collect(),
        None => [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step).into(),
    };
    let offset = |other| map.layout().cell_to_point(other) - map.layout().cell_to_point(cell);
    others.into_iter().filter(|&other| map.contains(other)).map(|other| (other, offset(other))).collect()
}
