//! Lighting up what the robot sees.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    Phase,
    agent::Robot,
    canvas::{Canvas, Easel},
    model::scene::Scene,
    stage::Shown,
};

const RANGE: Radius = Radius::Euclidean(12);
pub const LIGHT: [u8; 4] = [255, 240, 170, 40];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (lay_out, light).chain().in_set(Phase::Show));
}

/// The cells that are lit on a canvas.
#[derive(Component, Default)]
struct Lit(Vec<IVec2>);

fn lay_out(mut commands: Commands, old: Query<Entity, With<Lit>>, shown: Res<Shown>, map: Res<GridMap>) {
    if shown.has_new_map() {
        old.iter().for_each(|canvas| commands.entity(canvas).despawn());
        commands.spawn((Lit::default(), Canvas::for_map(map.size(), 8), Transform::from_xyz(0.0, 0.0, 0.5)));
    }
}

fn light(
    canvas: Single<(Entity, &mut Lit)>,
    robot: Single<&Transform, With<Robot>>,
    (scene, map): (Res<Scene>, Res<GridMap>),
    mut easel: Easel,
) {
    let ((canvas, mut lit), eye) = (canvas.into_inner(), map.world_to_cell(robot.translation).filter(|_| scene.sight));
    let seen = eye.map(|eye| map.field_of_view(eye, RANGE)).unwrap_or_default();
    if seen != lit.0 {
        lit.0.iter().for_each(|&cell| easel.paint(canvas, map.layout(), cell, |_, _| [0; 4]));
        seen.iter().for_each(|&cell| easel.paint(canvas, map.layout(), cell, |_, _| LIGHT));
        lit.0 = seen;
    }
}
