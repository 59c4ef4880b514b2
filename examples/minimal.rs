//! Click, and the agent walks there.

use bevy::{input::common_conditions::input_pressed, prelude::*};
use bevy_gbfs::prelude::*;

fn main() -> Result {
    App::new()
        .add_plugins((DefaultPlugins, GbfsPlugin::default()))
        .insert_resource(GridMap::from_ascii("......#..\n.####.#..\n....#....")?.with_cell_size(64.0))
        .add_systems(Startup, spawn)
        .add_systems(Update, click.run_if(input_pressed(MouseButton::Left)))
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .run();
    Ok(())
}

fn spawn(mut commands: Commands, map: Res<GridMap>) {
    let at = |cell| Transform::from_translation(map.cell_to_world(cell));
    commands.spawn(Camera2d);
    for wall in map.bounds().cells().filter(|&cell| !map.is_open(cell)) {
        commands.spawn((Sprite::sized(Vec2::splat(62.0)), at(wall)));
    }
    commands.spawn((Sprite::sized(Vec2::splat(24.0)), at(ivec2(0, 2)), FollowPath::at_speed(8.0)));
}

fn click(mut commands: Commands, window: Single<&Window>, agent: Single<Entity, With<FollowPath>>) {
    if let Some(cursor) = window.cursor_position() {
        let goal = (cursor - window.size() / 2.0) * vec2(1.0, -1.0);
        commands.entity(*agent).insert(PathRequest::to_world(goal.extend(0.0)));
    }
}
