//! What the pointer and the keys do to the scene.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    Phase,
    agent::Robot,
    camera::Framing,
    hand::{Hand, Press, Room},
    model::{
        brush::{Paint, Stroke},
        history::History,
        scene::Scene,
    },
    playback::Playback,
    stage::extent,
};

pub const HELP: [(&str, &str); 11] = [
    ("Click or tap", "set the goal"),
    ("Left drag", "move goal or robot"),
    ("Right drag", "draw, or erase"),
    ("Wheel", "zoom"),
    ("Middle drag, arrows", "pan"),
    ("Two fingers", "zoom and pan"),
    ("F", "fit the map"),
    ("Space", "pause"),
    ("N", "take one step"),
    ("R", "make the trip again"),
    ("Ctrl+Z, Ctrl+Y", "undo, redo"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Drag>()
        .insert_resource(Brush { paint: Paint::WALL, size: 1, takes_main_press: false })
        .add_systems(Update, (use_hand, use_keys).chain().in_set(Phase::Input));
}

#[derive(Resource)]
pub struct Brush {
    pub paint: Paint,
    pub size: i32,
    /// Whether the left button and a finger draw too, and so set no goal.
    pub takes_main_press: bool,
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Drag {
    #[default]
    Nothing,
    Robot,
    Goal,
    /// With the offset of the picture that it began in, from level 0 of the first lane.
    Painting(Stroke, Vec3),
}

fn use_hand(
    camera: Single<(&Camera, &GlobalTransform)>,
    robot: Single<&Transform, With<Robot>>,
    (mut scene, mut drag): (ResMut<Scene>, ResMut<Drag>),
    (map, brush, hand, framing, history): (Res<GridMap>, Res<Brush>, Res<Hand>, Res<Framing>, Res<History>),
) -> Result {
    if hand.is_pinching && std::mem::take(&mut *drag) != Drag::Nothing {
        *scene = history.present().clone();
    }
    if let Some(world) = hand.position.and_then(|position| camera.0.viewport_to_world_2d(camera.1, position).ok()) {
        let (layout, robot) = (map.layout(), map.world_to_cell(robot.translation));
        let point_in = |picture: Vec3| layout.world_to_offset(world.extend(0.0) - picture - layout.origin());
        let lane = framing
            .lanes()
            .find(|&lane| Rect::from_corners(Vec2::ZERO, extent(&map) * vec2(1.0, -1.0)).contains(world - lane.xy()));
        let level = lane.map_or(0, |lane| ((world.y - lane.y) / layout.level_step().y) as i32);
        let picture = lane.map(|lane| lane + layout.level_step() * level as f32);
        let cell = picture
            .and_then(|picture| layout.point_to_cell(point_in(picture)))
            .map(|cell| map.cell_at(cell.extend(level)));
        let cell = cell.filter(|&cell| map.contains(cell));
        match (hand.press, picture) {
            (Some(Press::Main), _) if !brush.takes_main_press => {
                *drag = if cell == robot { Drag::Robot } else { Drag::Goal }
            }
            (Some(_), Some(picture)) => {
                *drag = Drag::Painting(Stroke::new(&scene, brush.paint, brush.size, level, point_in(picture)), picture);
            }
            _ => {}
        }
        match (&mut *drag, cell) {
            (Drag::Robot, Some(cell)) if map.entry_cost(cell, &scene.unit()).is_some() => scene.start = cell,
            (Drag::Goal, Some(cell)) if scene.goal != Some(cell) => {
                (scene.start, scene.goal) = (robot.unwrap_or(scene.start), Some(cell))
            }
            (Drag::Painting(stroke, picture), _) => stroke.move_to(&mut scene, point_in(*picture))?,
            _ => {}
        }
    }
    if !hand.is_held {
        *drag = Drag::Nothing;
    }
    Ok(())
}

fn use_keys(
    (keys, room): (Res<ButtonInput<KeyCode>>, Res<Room>),
    (mut playback, mut scene, mut history): (ResMut<Playback>, ResMut<Scene>, ResMut<History>),
) {
    use KeyCode::{ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft, SuperRight};
    // A quick chord is over by the time that a frame sees it.
    let is_down = |any: &[KeyCode]| any.iter().any(|&key| keys.pressed(key) || keys.just_released(key));
    let (is_command, is_shifted) =
        (is_down(&[ControlLeft, ControlRight, SuperLeft, SuperRight]), is_down(&[ShiftLeft, ShiftRight]));
    for key in keys.get_just_pressed().filter(|_| !room.is_covered) {
        match (key, is_command) {
            (KeyCode::Space, false) => playback.is_paused ^= true,
            (KeyCode::KeyN, false) => playback.step(),
            (KeyCode::KeyR, false) => playback.begins_again = true,
            (KeyCode::KeyZ, true) if !is_shifted => *scene = history.undo(),
            (KeyCode::KeyZ | KeyCode::KeyY, true) => *scene = history.redo(),
            _ => {}
        }
    }
}
