//! Fitting the map into the window, panning and zooming.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_gbfs::prelude::*;

use crate::{
    CELL, Phase,
    agent::Agent,
    hand::Hand,
    lane::{Contest, lane_offset},
    panel::Panel,
    scenes::extent,
};

/// The pixels to keep free around the map. The captions stand in them.
const MARGIN: Vec2 = vec2(20.0, 56.0);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(Update, (fit, pan_and_zoom, pinch, keep_agent_visible).chain().in_set(Phase::Show));
}

/// Fits anew when the map, the lanes or the window change, and on the key F.
fn fit(
    mut camera: Single<&mut Transform, With<Camera>>,
    window: Single<&Window>,
    mut fitted: Local<Option<(bevy_gbfs::Version, Vec2, Vec2)>>,
    (map, contest, keys, panel): (Res<GridMap>, Res<Contest>, Res<ButtonInput<KeyCode>>, Res<Panel>),
) {
    let room = (window.size() - Vec2::X * panel.width - 2.0 * MARGIN).max(Vec2::splat(50.0));
    let extent = extent(&map) + lane_offset(usize::from(contest.second.is_some()), &map).xy().abs();
    let is_fitted = fitted.is_some_and(|(version, old_extent, size)| {
        version.is_same_grid(map.version()) && (old_extent, size) == (extent, room)
    });
    if is_fitted && !keys.just_pressed(KeyCode::KeyF) {
        return;
    }
    *fitted = Some((map.version(), extent, room));
    let scale = (extent / room).max_element();
    **camera = Transform::from_xyz((extent.x - panel.width * scale) / 2.0, -extent.y / 2.0, 0.0)
        .with_scale(vec3(scale, scale, 1.0));
}

fn pan_and_zoom(
    mut camera: Single<&mut Transform, With<Camera>>,
    window: Single<&Window>,
    mut last_cursor: Local<Vec2>,
    (buttons, keys, scroll): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
    (hand, time): (Res<Hand>, Res<Time>),
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let mut pan = vec2(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp))
        * 700.0
        * time.delta_secs();
    let scale = camera.scale.x;
    // From the window's middle, with y up.
    if let Some(cursor) = window.cursor_position().map(|cursor| (cursor - window.size() / 2.0) * vec2(1.0, -1.0)) {
        let moved = cursor - std::mem::replace(&mut *last_cursor, cursor);
        if buttons.pressed(MouseButton::Middle) {
            pan -= moved;
        }
        if hand.is_on_map && scroll.delta.y != 0.0 {
            let notches = if scroll.unit == MouseScrollUnit::Line { scroll.delta.y } else { scroll.delta.y / 40.0 };
            let zoomed = (scale * 0.85_f32.powf(notches)).clamp(0.15, 2000.0);
            camera.translation += (cursor * (scale - zoomed)).extend(0.0);
            camera.scale = vec3(zoomed, zoomed, 1.0);
        }
    }
    camera.translation += (pan * scale).extend(0.0);
}

/// Keeps what lies under two fingers under them.
fn pinch(
    mut camera: Single<&mut Transform, With<Camera>>,
    window: Single<&Window>,
    touches: Res<Touches>,
    mut last: Local<Option<(Vec2, f32)>>,
) {
    let fingers: Vec<_> =
        touches.iter().map(|touch| (touch.position() - window.size() / 2.0) * vec2(1.0, -1.0)).collect();
    let grip =
        <[Vec2; 2]>::try_from(fingers).ok().map(|[one, other]| (one.midpoint(other), one.distance(other).max(1.0)));
    if let Some(((old_middle, old_span), (middle, span))) = std::mem::replace(&mut *last, grip).zip(grip) {
        let (scale, zoomed) = (camera.scale.x, (camera.scale.x * old_span / span).clamp(0.15, 2000.0));
        camera.translation += (old_middle * scale - middle * zoomed).extend(0.0);
        camera.scale = vec3(zoomed, zoomed, 1.0);
    }
}

/// On a big map a cell is a speck, so the agent and the flags are drawn larger than theirs.
fn keep_agent_visible(
    camera: Single<&Transform, With<Camera>>,
    mut figures: Query<&mut Sprite, Or<(With<Agent>, With<crate::lane::Flag>)>>,
) {
    for mut sprite in &mut figures {
        sprite.custom_size = Some(Vec2::splat((CELL * 1.1).max(22.0 * camera.scale.x)));
    }
}
