//! The mouse and a finger, as one pointer.

use bevy::prelude::*;

use crate::Phase;

/// A finger that has moved this many pixels is dragging.
const SLOP: f32 = 10.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Hand>().init_resource::<Room>().add_systems(Update, follow_hand.before(Phase::Input));
}

/// The part of the window that the panels leave to the map.
#[derive(Resource, Default)]
pub struct Room {
    pub rect: Rect,
    /// Whether a list is open over it, or a field takes the keys.
    pub is_covered: bool,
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
    /// Whether a second finger has come, so that what the first has done was not meant.
    pub is_pinching: bool,
}

/// A finger is no press until it has moved or is lifted, since a second one may yet come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Gesture {
    #[default]
    None,
    Undecided,
    Drag,
    Pinch,
}

fn follow_hand(
    mut hand: ResMut<Hand>,
    mut gesture: Local<Gesture>,
    window: Single<&Window>,
    (buttons, touches, room): (Res<ButtonInput<MouseButton>>, Res<Touches>, Res<Room>),
) {
    let (fingers, is_touched) =
        (Vec::from_iter(touches.iter().chain(touches.iter_just_released())), touches.iter().next().is_some());
    let mut press = [(MouseButton::Left, Press::Main), (MouseButton::Right, Press::Right)]
        .into_iter()
        .find_map(|(button, press)| buttons.just_pressed(button).then_some(press));
    let position;
    (*gesture, position) = match (*gesture, &fingers[..]) {
        (_, []) => (Gesture::None, window.cursor_position()),
        (Gesture::Pinch, _) | (_, [_, _, ..]) => (Gesture::Pinch, None),
        (Gesture::Drag, [finger]) => (Gesture::Drag, Some(finger.position())),
        (_, [finger]) if is_touched && finger.distance().length() < SLOP => (Gesture::Undecided, None),
        (_, [finger]) => {
            press = Some(Press::Main);
            (Gesture::Drag, Some(finger.start_position()))
        }
    };
    let is_on_map = !room.is_covered && position.is_some_and(|position| room.rect.contains(position));
    let is_held = buttons.any_pressed([MouseButton::Left, MouseButton::Right]) || is_touched;
    *hand = Hand {
        position,
        is_on_map,
        press: press.filter(|_| is_on_map),
        is_held,
        is_pinching: *gesture == Gesture::Pinch,
    };
    if !is_touched {
        *gesture = Gesture::None;
    }
}
