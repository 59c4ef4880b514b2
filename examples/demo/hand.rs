//! The mouse and a finger, as one pointer.

use bevy::prelude::*;

use crate::{Phase, panel::Panel};

pub fn plugin(app: &mut App) {
    app.init_resource::<Hand>().add_systems(Update, follow_hand.before(Phase::Input));
}

#[derive(Clone, Copy, PartialEq)]
pub enum Press {
    /// The left button, or a finger.
    Main,
    Right,
}

#[derive(Resource, Default)]
pub struct Hand {
    /// In the window.
    pub position: Option<Vec2>,
    pub is_on_map: bool,
    /// A press that has begun on the map in this frame.
    pub press: Option<Press>,
    pub is_held: bool,
}

fn follow_hand(
    mut hand: ResMut<Hand>,
    window: Single<&Window>,
    (buttons, touches, panel): (Res<ButtonInput<MouseButton>>, Res<Touches>, Res<Panel>),
) {
    // A quick tap has ended by the time that a frame sees it. Two fingers are the camera's.
    let (tap, fingers) = (touches.iter_just_pressed().next().map(|touch| touch.position()), touches.iter().count());
    let position = tap.or(touches.first_pressed_position()).or(window.cursor_position());
    let is_on_map = position.is_some_and(|position| !panel.covers(position));
    let press = if buttons.just_pressed(MouseButton::Left) || tap.is_some() && fingers < 2 {
        Some(Press::Main)
    } else {
        buttons.just_pressed(MouseButton::Right).then_some(Press::Right)
    };
    let is_held = buttons.any_pressed([MouseButton::Left, MouseButton::Right]) || fingers == 1;
    *hand = Hand { position: position.filter(|_| fingers < 2), is_on_map, press: press.filter(|_| is_on_map), is_held };
}
