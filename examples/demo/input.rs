//! What the pointer and the keys do on the map.

use bevy::prelude::*;
use bevy_gbfs::{Barrier, TerrainKind, prelude::*};

use crate::{
    Phase,
    agent::{Agent, Trip},
    ground::sides_of,
    hand::{Hand, Press},
    lane::{Lane, Playback},
    terrain::{LAND, add_classes},
};

pub const HELP: [(&str, &str); 10] = [
    ("Click or tap", "set the goal"),
    ("Left drag", "move goal or robot"),
    ("Right drag", "draw, or erase"),
    ("Wheel", "zoom"),
    ("Middle drag, arrows", "pan"),
    ("Two fingers", "zoom and pan"),
    ("F", "fit the map"),
    ("Space", "pause the search"),
    ("N", "take one step of it"),
    ("R", "run it again"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Drag>()
        .insert_resource(Brush { paint: Paint::WALL, size: 1, takes_main_press: false })
        .add_systems(Update, (use_hand, use_keys).in_set(Phase::Input));
}

#[derive(Resource)]
pub struct Brush {
    pub paint: Paint,
    pub size: i32,
    /// Whether the left button and a finger draw too, and so set no goal.
    pub takes_main_press: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Ground(Tile, TerrainKind),
    Fence,
    NoFence,
}

impl Paint {
    pub const WALL: Self = Self::Ground(Tile::Wall, LAND);
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Drag {
    #[default]
    Nothing,
    Agent,
    Goal,
    /// With the world position that the stroke has come to.
    Painting(Paint, Vec3),
}

fn use_hand(
    camera: Single<(&Camera, &GlobalTransform)>,
    lanes: Query<&Transform, With<Lane>>,
    agent: Single<&Transform, With<Agent>>,
    (mut map, mut trip, mut drag): (ResMut<GridMap>, ResMut<Trip>, ResMut<Drag>),
    (brush, hand): (Res<Brush>, Res<Hand>),
) -> Result {
    let world = hand.position.and_then(|position| camera.0.viewport_to_world_2d(camera.1, position).ok());
    let on_map = |point: Vec3| Some((point, map.world_to_cell(point)?));
    let in_lane = world.and_then(|world| lanes.iter().find_map(|lane| on_map(world.extend(0.0) - lane.translation)));
    let agent_cell = map.world_to_cell(agent.translation);

    if let Some((point, cell)) = in_lane {
        match hand.press {
            Some(Press::Main) if !brush.takes_main_press => {
                *drag = if Some(cell) == agent_cell { Drag::Agent } else { Drag::Goal }
            }
            Some(_) => *drag = Drag::Painting(paint_or_eraser(brush.paint, &map, point), point),
            None => {}
        }
        match *drag {
            Drag::Agent if map.is_open(cell) && Some(cell) != agent_cell => *trip = Trip::new(cell, trip.goal),
            Drag::Goal if trip.goal != Some(cell) => {
                (trip.start, trip.goal) = (agent_cell.unwrap_or(trip.start), Some(cell))
            }
            Drag::Painting(paint, last) => {
                // Several dabs to a cell, so that a quick hand leaves no gaps.
                let dabs = (4.0 * last.distance(point) / crate::CELL) as u32 + 1;
                for point in (1..=dabs).map(|dab| last.lerp(point, dab as f32 / dabs as f32)) {
                    dab(&mut map, paint, brush.size, point, agent_cell)?;
                }
                *drag = Drag::Painting(paint, point);
            }
            _ => {}
        }
    }
    if !hand.is_held {
        *drag = Drag::Nothing;
    }
    Ok(())
}

/// A stroke that begins on what the brush draws erases.
fn paint_or_eraser(paint: Paint, map: &GridMap, point: Vec3) -> Paint {
    let cell = map.world_to_cell(point).unwrap_or_default();
    match paint {
        Paint::Ground(tile, kind) if (map.tile(cell), map.kind(cell)) == (Some(tile), Some(kind)) => {
            Paint::Ground(Tile::FLOOR, LAND)
        }
        Paint::Fence if border_at(map, point).is_some_and(|[one, other]| map.barrier(one, other).is_some()) => {
            Paint::NoFence
        }
        _ => paint,
    }
}

fn dab(map: &mut GridMap, paint: Paint, size: i32, point: Vec3, spared: Option<IVec2>) -> Result {
    match (paint, map.world_to_cell(point), border_at(map, point)) {
        (Paint::Ground(tile, kind), Some(middle), _) => {
            let area = CellRect::new(middle - (size - 1) / 2, middle + size / 2).intersection(map.bounds());
            let cells = area.into_iter().flat_map(CellRect::cells).filter(|&cell| Some(cell) != spared);
            if kind != LAND {
                add_classes(map);
            }
            map.set_tiles(cells.clone().map(|cell| (cell, tile)))?;
            map.set_kinds(cells.map(|cell| (cell, kind)))?;
        }
        (Paint::Fence, _, Some([one, other])) => map.add_barrier(Barrier::fence(one, other))?,
        (Paint::NoFence, _, Some([one, other])) => _ = map.remove_barrier(one, other),
        _ => {}
    }
    Ok(())
}

/// The two cells whose border has its middle near a world position.
fn border_at(map: &GridMap, point: Vec3) -> Option<[IVec2; 2]> {
    let cell = map.world_to_cell(point)?;
    let offset = map.layout().world_to_point(point) - map.layout().cell_to_point(cell);
    let (other, _) = sides_of(map, cell).into_iter().find(|&(_, toward)| offset.distance(toward / 2.0) < 0.3)?;
    Some([cell, other])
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
