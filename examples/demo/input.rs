//! The mouse and the keys, on the map.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    Phase,
    agent::{Agent, Trip},
    lane::{Lane, Playback},
    panel::Pointer,
    shared::Cursor,
};

pub const HELP: [(&str, &str); 9] = [
    ("Left click", "set the goal"),
    ("Left drag", "move goal or robot"),
    ("Right drag", "draw, or erase"),
    ("Wheel", "zoom"),
    ("Middle drag, arrows", "pan"),
    ("F", "fit the map"),
    ("Space", "pause the search"),
    ("N", "take one step of it"),
    ("R", "run it again"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Drag>()
        .insert_resource(Brush { tile: Tile::Wall, size: 1 })
        .add_systems(Update, (use_mouse, use_keys).in_set(Phase::Input));
}

#[derive(Resource)]
pub struct Brush {
    pub tile: Tile,
    pub size: i32,
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Drag {
    #[default]
    Nothing,
    Agent,
    Goal,
    /// With the cell that the stroke has come to.
    Painting(Tile, IVec2),
}

fn use_mouse(
    cursor: Cursor,
    lanes: Query<&Transform, With<Lane>>,
    agent: Single<&Transform, With<Agent>>,
    (mut map, mut trip, mut drag): (ResMut<GridMap>, ResMut<Trip>, ResMut<Drag>),
    (brush, pointer): (Res<Brush>, Res<Pointer>),
) -> Result {
    let in_lane = |ray: Ray3d| lanes.iter().find_map(|lane| map.world_to_cell(ray.origin - lane.translation));
    let agent_cell = map.world_to_cell(agent.translation);
    if let Some(cell) = cursor.ray().and_then(in_lane) {
        let pressed = |button| cursor.buttons.just_pressed(button) && *pointer == Pointer::OnMap;
        if pressed(MouseButton::Left) {
            *drag = if Some(cell) == agent_cell { Drag::Agent } else { Drag::Goal };
        } else if pressed(MouseButton::Right) {
            // A stroke that begins on what the brush draws erases.
            *drag = Drag::Painting(if map.tile(cell) == Some(brush.tile) { Tile::FLOOR } else { brush.tile }, cell);
        }
        match *drag {
            Drag::Agent if map.is_open(cell) && Some(cell) != agent_cell => *trip = Trip::new(cell, trip.goal),
            Drag::Goal if trip.goal != Some(cell) => {
                (trip.start, trip.goal) = (agent_cell.unwrap_or(trip.start), Some(cell))
            }
            Drag::Painting(tile, last) => {
                let cells: Vec<_> = stroke(last, cell, brush.size)
                    .filter(|&cell| map.contains(cell) && Some(cell) != agent_cell)
                    .collect();
                map.set_tiles(cells.into_iter().map(|cell| (cell, tile)))?;
                *drag = Drag::Painting(tile, cell);
            }
            _ => {}
        }
    }
    if !cursor.buttons.any_pressed([MouseButton::Left, MouseButton::Right]) {
        *drag = Drag::Nothing;
    }
    Ok(())
}

/// The cells under a brush on its way between two, so that a quick hand leaves no gaps.
fn stroke(from: IVec2, to: IVec2, size: i32) -> impl Iterator<Item = IVec2> {
    let steps = from.chebyshev_distance(to).max(1);
    let middles =
        (0..=steps).map(move |step| from.as_vec2().lerp(to.as_vec2(), step as f32 / steps as f32).round().as_ivec2());
    middles.flat_map(move |middle| CellRect::new(middle - (size - 1) / 2, middle + size / 2).cells())
}

fn use_keys(keys: Res<ButtonInput<KeyCode>>, mut playback: ResMut<Playback>, mut trip: ResMut<Trip>) {
    if keys.just_pressed(KeyCode::Space) {
        playback.toggle_pause();
    }
    if keys.just_pressed(KeyCode::KeyN) {
        playback.step();
    }
    if keys.just_pressed(KeyCode::KeyR) {
        trip.rewinds = true;
    }
}
