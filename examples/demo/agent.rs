//! The robot, which makes the scene's trip.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    CELL, Phase,
    camera::Landmark,
    model::scene::Scene,
    playback::Playback,
    shared::{self, Art, Figure},
    stage::{Change, Shown},
};

pub fn plugin(app: &mut App) {
    app.init_resource::<Origin>().add_systems(Startup, spawn).add_systems(Update, give_order.in_set(Phase::Order));
}

#[derive(Component)]
pub struct Robot;

/// Where the searches on show begin: at the trip's start, or where an edit has made the robot plan anew.
#[derive(Resource, Default, PartialEq)]
pub struct Origin(pub IVec2);

fn spawn(mut commands: Commands, art: Res<Art>) {
    commands
        .spawn((Robot, Landmark, art.figure(Figure::Robot, CELL), FollowPath::at_speed(0.0).slowed_by_terrain()))
        .observe(|arrived: On<Arrived>, mut commands: Commands| {
            info!("arrived at {}", arrived.cell);
            commands.entity(arrived.entity).remove::<PathRequest>();
        })
        .observe(|failed: On<PathFailed>, route: Single<&Route>, mut origin: ResMut<Origin>| {
            info!("no path: {}", failed.error);
            route.cell().map(|cell| origin.set_if_neq(Origin(cell)));
        })
        .observe(|_: On<PathFound>, route: Single<&Route>, mut origin: ResMut<Origin>| {
            route.path().map(|path| origin.set_if_neq(Origin(path.start())));
        });
}

pub fn give_order(
    mut commands: Commands,
    robot: Single<(Entity, &mut Transform, &mut FollowPath, Has<PathRequest>), With<Robot>>,
    mut origin: ResMut<Origin>,
    (scene, shown, playback, map): (Res<Scene>, Res<Shown>, Res<Playback>, Res<GridMap>),
) {
    let (robot, mut transform, mut follow, is_under_way) = robot.into_inner();
    let begins = playback.begins_again || shown.change >= Some(Change::Trip);
    if begins && (shown.has_new_map() || map.world_to_cell(transform.translation) != Some(scene.start)) {
        *transform = shared::at(&map, scene.start, 5.0);
    }
    if begins {
        follow.speed = 8.0 + map.level_size().max_element() as f32 / 10.0;
        commands.entity(robot).remove::<PathRequest>();
    }
    if begins || shown.change.is_some() && !is_under_way {
        *origin = Origin(scene.start);
    }
    // An edit may have given the traveller a class.
    if let Some(goal) = scene.goal.filter(|_| begins || shown.change.is_some() && is_under_way) {
        commands
            .entity(robot)
            .insert(PathRequest::to(goal).with_search(scene.searches.0.clone()).with_unit(scene.unit()));
    }
}
