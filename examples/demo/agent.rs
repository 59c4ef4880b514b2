//! The agent, and the trip that it is on.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;

use crate::{
    CELL, Phase,
    input::Drag,
    lane::{Contest, Lane, Playback},
    shared::{self, Art, Figure},
    terrain::Traveller,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, give_order.after(Phase::Input).before(GbfsSystems::Prepare));
}

#[derive(Component)]
pub struct Agent;

#[derive(Resource, Clone, Copy, PartialEq)]
pub struct Trip {
    /// Where the last search began.
    pub start: IVec2,
    pub goal: Option<IVec2>,
    /// Whether the agent is to be put back at the start.
    pub rewinds: bool,
}

impl Trip {
    pub fn new(start: IVec2, goal: Option<IVec2>) -> Self {
        Self { start, goal, rewinds: true }
    }
}

fn spawn(mut commands: Commands, art: Res<Art>) {
    commands
        .spawn((Agent, art.figure(Figure::Robot, CELL), FollowPath::at_speed(0.0).slowed_by_terrain()))
        .observe(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .observe(|failed: On<PathFailed>| info!("no path: {}", failed.error))
        .observe(|outcome: On<PathFound>, routes: Query<&Route>, trip: ResMut<Trip>| {
            note_start(routes.get(outcome.entity).ok(), trip)
        })
        .observe(|outcome: On<PathFailed>, routes: Query<&Route>, trip: ResMut<Trip>| {
            note_start(routes.get(outcome.entity).ok(), trip)
        });
}

/// The plugin plans anew when a wall cuts the path, and the searches on show should start where it did.
fn note_start(route: Option<&Route>, mut trip: ResMut<Trip>) {
    if let Some(start) = route.and_then(|route| route.path().map(|path| path.start()).or(route.cell())) {
        trip.set_if_neq(Trip { start, ..*trip });
    }
}

fn give_order(
    mut commands: Commands,
    agent: Single<(Entity, &mut Transform, &mut FollowPath), With<Agent>>,
    lanes: Query<&Lane>,
    mut trip: ResMut<Trip>,
    traveller: Res<Traveller>,
    (contest, playback, drag, map): (Res<Contest>, Res<Playback>, Res<Drag>, Res<GridMap>),
) {
    let (agent, mut transform, mut follow) = agent.into_inner();
    let rewinds = trip.rewinds || contest.is_changed();
    if rewinds {
        trip.rewinds = false;
        *transform = shared::at(&map, trip.start, 5.0);
        commands.entity(agent).remove::<PathRequest>();
    }
    // An equal request changes nothing, so it is simply given in every frame.
    if let Some(goal) = trip.goal {
        commands
            .entity(agent)
            .insert(PathRequest::to(goal).with_search(contest.first.clone()).with_unit(traveller.unit(&map)));
    }
    follow.speed = 8.0 + map.size().max_element() as f32 / 10.0;
    follow.paused = rewinds || *drag == Drag::Agent || playback.is_animated && lanes.iter().any(Lane::is_searching);
}
