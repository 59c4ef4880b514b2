//! Showing a search at work. Each of the one or two searches has a lane: its own picture of the map.

use std::time::Duration;

use bevy::{
    platform::{collections::HashMap, time::Instant},
    prelude::*,
};
use bevy_gbfs::{PathError, PathSearch, Progress, Version, Visit, prelude::*};

use crate::{
    CELL, Phase,
    agent::{Agent, Trip},
    canvas::{Canvas, Easel},
    ground::Ground,
    scenes::extent,
    shared::{Art, BLUE, Figure, SKY},
    terrain::Traveller,
};

/// The most work that a search on show gets in one frame.
const UNITS_A_FRAME: u64 = 300_000;

pub fn plugin(app: &mut App) {
    app.init_resource::<Contest>()
        .init_resource::<Playback>()
        .add_systems(Update, (lay_out, restart, play).chain().in_set(Phase::Show).before(crate::ground::repaint));
}

/// The agent's search, and one to compare it with.
#[derive(Resource, Clone, Default, PartialEq)]
pub struct Contest {
    pub first: Search,
    pub second: Option<Search>,
}

#[derive(Resource)]
pub struct Playback {
    pub is_animated: bool,
    pub is_paused: bool,
    pub steps_a_second: f32,
    /// The steps that are due, and a fraction of the next.
    due: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { is_animated: false, is_paused: false, steps_a_second: 60.0, due: 0.0 }
    }
}

impl Playback {
    pub fn animated() -> Self {
        Self { is_animated: true, ..default() }
    }

    pub fn toggle_pause(&mut self) {
        (self.is_animated, self.is_paused) = (true, !self.is_paused);
    }

    pub fn step(&mut self) {
        (self.is_animated, self.is_paused, self.due) = (true, true, 1.0);
    }
}

/// What a search did at a cell. A later one hides an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mark {
    Scanned,
    Frontier,
    Expanded,
}

impl Mark {
    /// They differ in shape as well as in colour: a dot, a ring and a square.
    fn colour_at(self, place: Vec2, detail: i32) -> [u8; 4] {
        let from_middle = (place - 0.5).abs();
        let (colour, is_inside) = match self {
            Self::Scanned => (Color::WHITE.with_alpha(if detail < 8 { 0.1 } else { 0.2 }), from_middle.length() < 0.11),
            Self::Frontier => (SKY, (0.18..0.34).contains(&from_middle.length())),
            Self::Expanded => (BLUE.with_alpha(0.8), from_middle.max_element() < 0.4),
        };
        colour.with_alpha(if is_inside || detail < 8 { colour.alpha() } else { 0.0 }).to_srgba().to_u8_array()
    }
}

#[derive(Component)]
#[require(Visibility, crate::trail::Trail)]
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

#[derive(Component)]
pub struct Flag;

impl Lane {
    pub fn is_searching(&self) -> bool {
        self.watched.is_some()
    }
}

/// Where a lane's picture lies, from the map's own place. The second is beside or below, whichever suits the map's shape.
pub fn lane_offset(index: usize, map: &GridMap) -> Vec3 {
    let size = extent(map);
    index as f32 * if size.x > 1.6 * size.y { Vec3::NEG_Y * size.y * 1.2 } else { Vec3::X * size.x * 1.04 }
}

fn lay_out(
    mut commands: Commands,
    lanes: Query<(Entity, &Lane)>,
    contest: Res<Contest>,
    map: Res<GridMap>,
    art: Res<Art>,
) {
    let count = 1 + usize::from(contest.second.is_some());
    if lanes.count() == count && lanes.iter().all(|(_, lane)| lane.map.is_same_grid(map.version())) {
        return;
    }
    lanes.iter().for_each(|(lane, _)| commands.entity(lane).despawn());
    for index in 0..count {
        let ground = commands.spawn((Ground::default(), Canvas::for_map(map.size(), 32))).id();
        let overlay = commands.spawn((Canvas::for_map(map.size(), 16), Transform::from_xyz(0.0, 0.0, 1.0))).id();
        let flag = commands.spawn((Flag, art.figure(Figure::Flag, CELL), Visibility::Hidden)).id();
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
        commands
            .spawn((lane, Transform::from_translation(lane_offset(index, &map))))
            .add_children(&[ground, overlay, flag]);
    }
}

fn restart(
    mut commands: Commands,
    mut lanes: Query<&mut Lane>,
    state: Single<Option<&PathState>, With<Agent>>,
    mut easel: Easel,
    (trip, contest, map, traveller): (Res<Trip>, Res<Contest>, Res<GridMap>, Res<Traveller>),
) {
    for mut lane in &mut lanes {
        // An agent under way keeps its path through an edit that does not cut it, and so does the picture.
        let is_edited = lane.map != map.version() && *state != Some(&PathState::Found);
        if !(is_edited || lane.is_added() || trip.is_changed() || contest.is_changed()) {
            continue;
        }
        lane.search = contest.second.clone().filter(|_| lane.index == 1).unwrap_or_else(|| contest.first.clone());
        let query = trip.goal.map(|goal| {
            PathQuery::new(trip.start, goal).with_search(lane.search.clone()).with_unit(traveller.unit(&map))
        });
        let began = Instant::now();
        lane.timed = query.clone().map(|query| map.start_search(query));
        lane.time = began.elapsed();
        lane.watched = query.map(|query| map.start_search(query));
        (lane.map, lane.expanded, lane.outcome) = (map.version(), 0, None);
        lane.marks.clear();
        easel.wipe(lane.overlay);
        let visibility = if trip.goal.is_some() { Visibility::Inherited } else { Visibility::Hidden };
        commands.entity(lane.flag).insert((crate::shared::at(&map, trip.goal.unwrap_or_default(), 4.0), visibility));
    }
}

fn play(
    mut lanes: Query<&mut Lane>,
    mut playback: ResMut<Playback>,
    time: Res<Time>,
    map: Res<GridMap>,
    mut easel: Easel,
) {
    if !playback.is_paused {
        playback.due += playback.steps_a_second * time.delta_secs();
    }
    let (steps, units) = if playback.is_animated { (playback.due as u32, 1) } else { (1, UNITS_A_FRAME) };
    playback.due = playback.due.fract();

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
