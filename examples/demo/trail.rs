//! The line of each lane's path. It is made of sprites, since a gizmo would be drawn over the agent.

use bevy::prelude::*;
use bevy_gbfs::{PathError, prelude::*};

use crate::{
    CELL, Phase,
    lane::Lane,
    shared::{RED, YELLOW},
};

pub fn plugin(app: &mut App) {
    app.register_required_components::<Lane, Trail>()
        .add_systems(Update, (lay, keep_visible).chain().after(Phase::Show));
}

/// One straight stretch.
#[derive(Component)]
struct Stroke {
    length: f32,
}

/// The stretches that a lane's strokes were laid for.
#[derive(Component, Default, PartialEq)]
struct Trail(Vec<[IVec2; 2]>);

fn lay(
    mut commands: Commands,
    mut lanes: Query<(Entity, &Lane, &mut Trail)>,
    strokes: Query<(Entity, &ChildOf), With<Stroke>>,
    map: Res<GridMap>,
) {
    for (entity, lane, mut trail) in &mut lanes {
        let (corners, colour) = match lane.outcome.as_ref().map(|outcome| outcome.as_ref().map_err(PathError::reason)) {
            Some(Ok(path)) => {
                (path.waypoints().iter().map(|waypoint| (waypoint.cell, waypoint.travel)).collect(), YELLOW)
            }
            Some(Err(Failure::DeadEnd(cells))) => (cells.iter().map(|&cell| (cell, Travel::Walk)).collect(), RED),
            _ => (Vec::new(), YELLOW),
        };
        // It breaks at stairs and at a seam.
        let walked = corners.array_windows().filter(|[_, (_, travel)]| *travel == Travel::Walk);
        if !trail.set_if_neq(Trail(walked.map(|ends| ends.map(|(cell, _)| cell)).collect())) {
            continue;
        }
        strokes
            .iter()
            .filter(|(_, child_of)| child_of.parent() == entity)
            .for_each(|(stroke, _)| commands.entity(stroke).despawn());
        for [from, to] in trail.0.iter().map(|ends| ends.map(|cell| map.cell_to_world(cell).xy())) {
            let place = Transform::from_translation(from.midpoint(to).extend(3.0))
                .with_rotation(Quat::from_rotation_z((to - from).to_angle()));
            commands.spawn((
                Stroke { length: from.distance(to) },
                Sprite::from_color(colour, Vec2::ZERO),
                place,
                ChildOf(entity),
            ));
        }
    }
}

/// However far the camera is, the line stays a few pixels wide.
fn keep_visible(camera: Single<&Transform, With<Camera>>, mut strokes: Query<(&Stroke, &mut Sprite)>) {
    let width = (CELL / 6.0).max(3.0 * camera.scale.x);
    for (stroke, mut sprite) in &mut strokes {
        sprite.custom_size = Some(vec2(stroke.length + width / 2.0, width));
    }
}
