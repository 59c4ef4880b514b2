//! Fitting the map into the window, panning and zooming.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_gbfs::prelude::*;

use crate::{
    CELL, Phase,
    hand::{Hand, Room},
    model::scene::Scene,
    stage::{Shown, extent},
};

/// The pixels to keep free around the map.
const MARGIN: f32 = 10.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Framing>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
        .add_systems(Update, (fit, pan_and_zoom, pinch, keep_visible).chain().after(Phase::Order).before(Phase::Show));
}

#[derive(Resource, Default)]
pub struct Framing {
    /// Where the picture of a second search lies: beside the first or below it, whichever leaves them bigger.
    second_lane: Option<Vec3>,
    /// The camera as it was last fitted. While it is still there, it follows the room that the map has.
    fitted: Transform,
}

impl Framing {
    pub fn lanes(&self) -> impl Iterator<Item = Vec3> + use<> {
        std::iter::once(Vec3::ZERO).chain(self.second_lane)
    }
}

/// A sprite that is drawn larger than its cell where that is a speck.
#[derive(Component)]
pub struct Landmark;

fn fit(
    mut camera: Single<&mut Transform, With<Camera>>,
    window: Single<&Window>,
    mut framing: ResMut<Framing>,
    (map, scene, shown): (Res<GridMap>, Res<Scene>, Res<Shown>),
    (keys, room, hand): (Res<ButtonInput<KeyCode>>, Res<Room>, Res<Hand>),
) {
    let is_new = shown.has_new_map() || scene.searches.1.is_some() != framing.second_lane.is_some();
    if !(is_new || keys.just_pressed(KeyCode::KeyF) || **camera == framing.fitted && !hand.is_held) {
        return;
    }
    let (one, space) = (extent(&map), (room.rect.size() - 2.0 * MARGIN).max(Vec2::splat(50.0)));
    let scale_for = |offset: Vec2| ((one + offset) / space).max_element();
    let [beside, below] = [Vec2::X, Vec2::Y].map(|axis| axis * (one + one.max_element() / 30.0));
    let offset = scene.searches.1.as_ref().map(|_| if scale_for(beside) < scale_for(below) { beside } else { below });
    let (scale, whole) = (scale_for(offset.unwrap_or_default()), one + offset.unwrap_or_default());
    let middle = (whole / 2.0 + (window.size() / 2.0 - room.rect.center()) * scale) * vec2(1.0, -1.0);
    let fitted = Transform::from_translation(middle.extend(0.0)).with_scale(vec3(scale, scale, 1.0));
    if camera.set_if_neq(fitted) || is_new {
        info!("the map begins at {:.1}, with cells of {:.3}", room.rect.center() - whole / scale / 2.0, CELL / scale);
    }
    *framing = Framing { second_lane: offset.map(|offset| vec3(offset.x, -offset.y, 0.0)), fitted };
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
    let had_grip = last.is_some();
    if let Some(((old_middle, old_span), (middle, span))) = std::mem::replace(&mut *last, grip).zip(grip) {
        let (scale, zoomed) = (camera.scale.x, (camera.scale.x * old_span / span).clamp(0.15, 2000.0));
        camera.translation += (old_middle * scale - middle * zoomed).extend(0.0);
        camera.scale = vec3(zoomed, zoomed, 1.0);
    } else if grip.is_none() && had_grip {
        info!("pinched to cells of {:.3}", CELL / camera.scale.x);
    }
}

fn keep_visible(camera: Single<&Transform, With<Camera>>, mut figures: Query<&mut Sprite, With<Landmark>>) {
    for mut sprite in &mut figures {
        sprite.custom_size = Some(Vec2::splat((CELL * 1.1).max(22.0 * camera.scale.x)));
    }
}
