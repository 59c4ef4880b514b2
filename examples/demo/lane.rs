//! Showing a search at work. Each of the one or two searches has a lane: its own picture of the map.

use std::time::Duration;

use bevy::{
    platform::{collections::HashMap, time::Instant},
    prelude::*,
};
use bevy_gbfs::{PathError, PathSearch, Progress, Version, Visit, prelude::*};

use crate::{
    CELL, Phase,
    agent::{Origin, Robot, give_order},
    camera::{Framing, Landmark},
    canvas::{Canvas, Easel},
    ground::Ground,
    input::Drag,
    model::scene::Scene,
    playback::Playback,
    shared::{Art, Figure, SKY},
    stage::Shown,
};

/// The most work that a search on show gets in one frame.
const UNITS_A_FRAME: u64 = 300_000;
/// No ground has this colour.
pub const EXPANDED: Color = Color::srgb_u8(226, 140, 190);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, step_again.in_set(Phase::Order).before(give_order))
        .add_systems(Update, hold_robot.in_set(Phase::Order).after(give_order))
        .add_systems(Update, (lay_out, restart, play).chain().in_set(Phase::Show).before(crate::ground::repaint));
}

/// What a search did at a cell. A later one hides an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mark {
    Scanned,
    Frontier,
    Expanded,
}

impl Mark {
    /// They differ in shape as well as in colour: a dot, a ring and a diamond. Each leaves the ground to be seen.
    fn colour_at(self, place: Vec2, detail: i32) -> [u8; 4] {
        let from_middle = (place - 0.5).abs();
        let (colour, is_inside, tint) = match self {
            Self::Scanned => (Color::WHITE.with_alpha(0.2), from_middle.length() < 0.11, 0.05),
            Self::Frontier => (SKY, (0.16..0.28).contains(&from_middle.length()), 1.0),
            Self::Expanded => (EXPANDED, from_middle.element_sum() < 0.26, 0.3),
        };
        let alpha = if detail < 8 { tint } else { colour.alpha() * f32::from(is_inside) };
        colour.with_alpha(alpha).to_srgba().to_u8_array()
    }
}

#[derive(Component)]
#[require(Transform, Visibility)]
pub struct Lane {
    pub index: usize,
    pub search: Search,
    pub expanded: u64,
    pub outcome: Option<Result<Path, PathError>>,
    /// Of a twin search that nobody watches.
    pub time: Duration,
    watched: Option<PathSearch>,
    timed: Option<PathSearch>,
    map: Version,
    marks: HashMap<IVec2, Mark>,
    overlay: Entity,
    flag: Entity,
}

impl Lane {
    pub fn is_searching(&self) -> bool {
        self.watched.is_some()
    }
}

/// A step of a search that has ended is its first step once more.
fn step_again(mut playback: ResMut<Playback>, lanes: Query<&Lane>) {
    playback.begins_again |= playback.steps_once && !lanes.iter().any(Lane::is_searching);
}

/// The robot sets out once the searches on show have ended.
fn hold_robot(
    mut follow: Single<&mut FollowPath, With<Robot>>,
    lanes: Query<&Lane>,
    (playback, drag, origin): (Res<Playback>, Res<Drag>, Res<Origin>),
) {
    let is_searching = origin.is_changed() || lanes.iter().any(Lane::is_searching);
    follow.paused = playback.is_paused || *drag == Drag::Robot || playback.is_animated && is_searching;
}

fn lay_out(
    mut commands: Commands,
    mut lanes: Query<(Entity, &Lane, &mut Transform)>,
    (framing, shown, map, art): (Res<Framing>, Res<Shown>, Res<GridMap>, Res<Art>),
) {
    if lanes.count() == framing.lanes().count() && !shown.has_new_map() {
        for (_, lane, mut place) in &mut lanes {
            place.translation = framing.lanes().nth(lane.index).unwrap_or_default();
        }
        return;
    }
    lanes.iter().for_each(|(lane, ..)| commands.entity(lane).despawn());
    for (index, offset) in framing.lanes().enumerate() {
        let ground = commands.spawn((Ground::default(), Canvas::for_map(map.size(), 32))).id();
        let overlay = commands.spawn((Canvas::for_map(map.size(), 16), Transform::from_xyz(0.0, 0.0, 1.0))).id();
        let flag = commands.spawn((Landmark, art.figure(Figure::Flag, CELL), Visibility::Hidden)).id();
        let (search, time, marks, map_version) = (default(), default(), default(), map.version());
        let lane = Lane {
            index,
            search,
            expanded: 0,
            outcome: None,
            time,
            watched: None,
            timed: None,
            map: map_version,
            marks,
            overlay,
            flag,
        };
        commands.spawn((lane, Transform::from_translation(offset))).add_children(&[ground, overlay, flag]);
    }
}

fn restart(
    mut commands: Commands,
    mut lanes: Query<&mut Lane>,
    state: Single<Option<&PathState>, With<Robot>>,
    mut easel: Easel,
    (origin, scene, map): (Res<Origin>, Res<Scene>, Res<GridMap>),
) {
    for mut lane in &mut lanes {
        // A robot under way keeps its path through an edit that does not cut it, and so does the picture.
        let is_edited = lane.map != map.version() && (*state != Some(&PathState::Found) || lane.is_searching());
        if !(is_edited || lane.is_added() || origin.is_changed()) {
            continue;
        }
        let (first, second) = &scene.searches;
        lane.search = second.as_ref().filter(|_| lane.index == 1).unwrap_or(first).clone();
        let query = scene
            .goal
            .map(|goal| PathQuery::new(origin.0, goal).with_search(lane.search.clone()).with_unit(scene.unit()));
        let began = Instant::now();
        lane.timed = query.clone().map(|query| scene.grid.start_search(query));
        lane.time = began.elapsed();
        lane.watched = query.map(|query| scene.grid.start_search(query));
        (lane.map, lane.expanded, lane.outcome) = (map.version(), 0, None);
        lane.marks.clear();
        easel.wipe(lane.overlay);
        let visibility = if scene.goal.is_some() { Visibility::Inherited } else { Visibility::Hidden };
        commands.entity(lane.flag).insert((crate::shared::at(&map, scene.goal.unwrap_or_default(), 4.0), visibility));
    }
}

fn play(
    mut lanes: Query<&mut Lane>,
    mut easel: Easel,
    mut due: Local<f32>,
    (playback, time, map): (Res<Playback>, Res<Time>, Res<GridMap>),
) {
    *due = due.fract() + playback.steps_a_second * time.delta_secs();
    let (steps, units) = match (playback.is_paused, playback.is_animated) {
        (true, _) => (u32::from(playback.steps_once), 1),
        (false, true) => (*due as u32, 1),
        (false, false) => (1, UNITS_A_FRAME),
    };

    for lane in &mut lanes {
        let Lane { watched, timed, time, expanded, outcome, marks, overlay, .. } = lane.into_inner();
        if let Some(search) = timed.take() {
            let began = Instant::now();
            *timed = if let Progress::Paused(search) = search.advance(UNITS_A_FRAME) { Some(search) } else { None };
            *time += began.elapsed();
        }
        let mut show = |visit| {
            let (area, mark) = match visit {
                Visit::Scanned(area) => (area, Mark::Scanned),
                Visit::Opened(cell) => (cell.into(), Mark::Frontier),
                Visit::Expanded(cell) => (cell.into(), Mark::Expanded),
                _ => return,
            };
            *expanded += u64::from(mark == Mark::Expanded);
            for cell in area.cells().filter(|&cell| map.contains(cell)) {
                if marks.get(&cell).is_none_or(|old| *old < mark) {
                    marks.insert(cell, mark);
                    easel.paint(*overlay, map.layout(), cell, |place, detail| mark.colour_at(place, detail));
                }
            }
        };
        for _ in 0..steps {
            match watched.take().map(|search| search.advance_watched(units, &mut show)) {
                Some(Progress::Paused(search)) => *watched = Some(search),
                Some(Progress::Done(result)) => *outcome = Some(result),
                None => break,
            }
        }
    }
}
