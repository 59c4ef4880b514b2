//! No window: an agent walks, a wall is built in its way, and it finds another.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_gbfs::prelude::*;

const LEVEL: &str = "
    ............
    .####.#####.
    ......#.....
    .######.###.
    ............";
const GOAL: IVec2 = ivec2(7, 2);

fn main() -> Result {
    let map = GridMap::from_ascii(LEVEL)?;
    let start = Transform::from_translation(map.cell_to_world(ivec2(0, 4)));

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GbfsPlugin::default()))
        .insert_resource(map)
        // Game time passes as fast as the frames can run.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
        .add_observer(show_path)
        .add_observer(shut_the_gate)
        .add_observer(|failed: On<PathFailed>, mut exit: MessageWriter<AppExit>| {
            println!("No path: {}", failed.error);
            exit.write(AppExit::error());
        })
        .add_observer(|arrived: On<Arrived>, mut exit: MessageWriter<AppExit>| {
            println!("Arrived at {}.", arrived.cell);
            exit.write(AppExit::Success);
        });
    app.world_mut().spawn((start, PathRequest::to(GOAL), FollowPath::at_speed(5.0)));
    if app.run().is_success() { Ok(()) } else { Err("the agent did not arrive".into()) }
}

fn shut_the_gate(stepped: On<Stepped>, mut map: ResMut<GridMap>) -> Result {
    if stepped.step.to == ivec2(3, 4) {
        println!("The gate shuts.\n");
        map.set_tile(ivec2(7, 3), Tile::Wall)?;
    }
    Ok(())
}

fn show_path(found: On<PathFound>, routes: Query<&Route>, map: Res<GridMap>) {
    let Some(path) = routes.get(found.entity).ok().and_then(Route::path) else { return };
    let cells = path.cells();
    let symbol = |cell| {
        if cells.contains(&cell) {
            '*'
        } else if map.is_open(cell) {
            '.'
        } else {
            '#'
        }
    };
    println!("A path that costs {}:", path.cost());
    for y in 0..=map.bounds().max().y {
        println!("  {}", (0..=map.bounds().max().x).map(|x| symbol(ivec2(x, y))).collect::<String>());
    }
}
