//! Playing the crowd, and showing it.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    CELL, Phase,
    model::{
        crowd::{Crowd, TICKS_A_SECOND},
        marches::March,
        scene::Scene,
    },
    playback::Playback,
    shared::{Art, Figure, ORANGE, SKY, YELLOW},
    stage::{Change, Shown},
};

/// On a slow machine the crowd slows down, and the frames do not.
const MOST_TICKS_A_FRAME: f32 = 4.0;

pub fn plugin(app: &mut App) {
    app.insert_resource(Crowd::of(app.world().resource()))
        .add_systems(Update, ((muster, play).chain().in_set(Phase::Order), show.in_set(Phase::Show)));
}

/// The sprite of the member with this index.
#[derive(Component)]
struct Dot(usize);

fn muster(
    mut commands: Commands,
    dots: Query<Entity, With<Dot>>,
    mut crowd: ResMut<Crowd>,
    mut mustered: Local<(Option<March>, usize, Option<bevy_gbfs::Version>)>,
    (scene, shown, art): (Res<Scene>, Res<Shown>, Res<Art>),
) {
    let (march, wanderers, version) =
        std::mem::replace(&mut *mustered, (scene.march, scene.wanderers, Some(scene.grid.version())));
    if shown.change != Some(Change::Map) && (march, wanderers) == (scene.march, scene.wanderers) {
        if version != Some(scene.grid.version()) {
            crowd.edit(&scene.grid);
        }
        return;
    }
    *crowd = Crowd::of(&scene);
    info!("a crowd of {}", crowd.members.len());
    dots.iter().for_each(|dot| commands.entity(dot).despawn());
    for (index, member) in crowd.members.iter().enumerate() {
        let side = if member.ends.is_some() { 0.8 } else { (scene.grid.size().max_element() as f32 / 190.0).max(0.45) };
        commands.spawn((
            Dot(index),
            Sprite { color: [ORANGE, SKY, YELLOW][member.team], ..art.figure(Figure::Dot, side * CELL) },
        ));
    }
}

fn play(mut crowd: ResMut<Crowd>, playback: Res<Playback>, time: Res<Time>, mut due: Local<f32>) {
    *due += if playback.is_paused { f32::from(playback.steps_once) } else { time.delta_secs() * TICKS_A_SECOND as f32 };
    if !crowd.members.is_empty() {
        (0..due.min(MOST_TICKS_A_FRAME) as u32).for_each(|_| crowd.advance());
    }
    *due = due.fract();
}

fn show(mut dots: Query<(&Dot, &mut Transform)>, crowd: Res<Crowd>, map: Res<GridMap>) {
    for (dot, mut transform) in &mut dots {
        if let Some(position) = crowd.members.get(dot.0).and_then(|member| crowd.position(member)) {
            transform.translation = map.layout().point_to_world(position.point(map.layout(), 1)) + Vec3::Z * 2.0;
        }
    }
}
