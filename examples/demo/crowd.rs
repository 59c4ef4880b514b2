//! Thousands of agents that wander from one random goal to the next.

use bevy::prelude::*;
use bevy_gbfs::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    CELL, Phase,
    shared::{self, Art, Figure, ORANGE, SKY, YELLOW},
    terrain::Traveller,
};

pub fn plugin(app: &mut App) {
    app.insert_resource(CrowdSize(0)).add_systems(Update, (resize, wander).chain().in_set(Phase::Input));
}

#[derive(Resource)]
pub struct CrowdSize(pub usize);

#[derive(Component)]
struct Wanderer;

#[derive(Deref, DerefMut)]
struct Dice(StdRng);

impl Default for Dice {
    fn default() -> Self {
        Self(StdRng::seed_from_u64(0))
    }
}

impl Dice {
    /// A few tries are enough, since there is always the next frame.
    fn cell(&mut self, map: &Grid, is_wanted: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let last = map.bounds().max();
        (0..8)
            .map(|_| ivec2(self.random_range(0..=last.x), self.random_range(0..=last.y)))
            .find(|&cell| is_wanted(cell))
    }
}

fn resize(
    mut commands: Commands,
    crowd: Query<Entity, With<Wanderer>>,
    size: Res<CrowdSize>,
    map: Res<GridMap>,
    art: Res<Art>,
    mut dice: Local<Dice>,
) {
    let unit = Traveller::OnFoot.unit(&map);
    crowd.iter().skip(size.0).for_each(|wanderer| commands.entity(wanderer).despawn());
    for _ in crowd.count()..size.0 {
        let Some(cell) = dice.cell(&map, |cell| map.region_for(cell, &unit).is_some()) else { continue };
        let side = CELL * (map.size().max_element() as f32 / 190.0).max(0.45);
        let sprite = Sprite { color: [ORANGE, SKY, YELLOW][dice.random_range(0..3)], ..art.figure(Figure::Dot, side) };
        let follow = FollowPath::at_speed(dice.random_range(3.0..8.0)).slowed_by_terrain();
        commands.spawn((Wanderer, sprite, shared::at(&map, cell, 2.0), follow));
    }
}

fn wander(
    mut commands: Commands,
    crowd: Query<(Entity, &Transform, Option<&PathState>), With<Wanderer>>,
    map: Res<GridMap>,
    mut dice: Local<Dice>,
) {
    let unit = Traveller::OnFoot.unit(&map);
    for (wanderer, transform, _) in
        crowd.iter().filter(|(.., state)| !matches!(state, Some(PathState::Pending | PathState::Found)))
    {
        match map.world_to_cell(transform.translation).and_then(|cell| map.region_for(cell, &unit)) {
            Some(here) => {
                if let Some(goal) = dice.cell(&map, |cell| map.region_for(cell, &unit) == Some(here)) {
                    commands
                        .entity(wanderer)
                        .insert(PathRequest::to(goal).with_unit(unit.clone()).with_priority(Priority::Low));
                }
            }
            // A wall was drawn on it. Another takes its place.
            None => commands.entity(wanderer).despawn(),
        }
    }
}
