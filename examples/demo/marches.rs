//! Crowds that avoid each other, and march to and fro.

use bevy::prelude::*;
use bevy_gbfs::{Formation, Version, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    CELL, Phase,
    agent::Trip,
    lane::Contest,
    scenes::Scene,
    shared::{self, Art, Figure, ORANGE, SKY},
};

/// The seconds for which a crowd rests at either end, and after which it turns back wherever it is.
const REST: f32 = 1.5;
const LONGEST_MARCH: f32 = 90.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (muster, send.run_if(resource_exists::<March>)).chain().in_set(Phase::Input));
}

#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum March {
    Doorway,
    Crossing,
    Formation,
}

#[derive(Component)]
struct Marcher {
    /// Where it was sent last, and where it goes next.
    ends: [IVec2; 2],
}

fn area(min: (i32, i32), max: (i32, i32)) -> impl Iterator<Item = IVec2> {
    CellRect::new(min.into(), max.into()).cells()
}

impl March {
    pub const ALL: [Self; 3] = [Self::Doorway, Self::Crossing, Self::Formation];

    pub fn scene(self) -> Scene {
        let (is_wall, notice): (fn(IVec2) -> bool, _) = match self {
            Self::Doorway => (
                |cell| cell.x == 22 && !(13..=15).contains(&cell.y),
                "Two crowds change rooms through one door. They never share a cell.",
            ),
            Self::Crossing => (
                |cell| !(18..=26).contains(&cell.x) && !(10..=18).contains(&cell.y),
                "Two columns cross, and each agent finds its own gap.",
            ),
            Self::Formation => (
                |cell| cell.x == 22 && !(12..=16).contains(&cell.y),
                "One group order: they file through the gap, and form up as a box or a line behind it.",
            ),
        };
        let grid = Grid::from_fn(45, 29, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR })
            .expect("the size is possible");
        Scene {
            trip: Trip::new(ivec2(18, 0), None),
            contest: Some(Contest::default()),
            wanderers: Some(0),
            march: Some(self),
            notice: notice.into(),
            ..grid.into()
        }
    }

    /// The first cells of each crowd, how far it marches, and its colour.
    fn crowds(self) -> Vec<(Vec<IVec2>, IVec2, Color)> {
        let spaced = |min, max| area(min, max).filter(|cell| cell.element_sum() % 2 == 0).collect();
        match self {
            Self::Doorway => {
                vec![(spaced((3, 8), (9, 20)), ivec2(32, 0), ORANGE), (spaced((35, 8), (41, 20)), ivec2(-32, 0), SKY)]
            }
            Self::Crossing => {
                vec![(spaced((6, 11), (15, 17)), ivec2(23, 0), ORANGE), (spaced((19, 1), (25, 8)), ivec2(0, 19), SKY)]
            }
            Self::Formation => vec![(area((5, 12), (9, 16)).collect(), ivec2(30, 0), ORANGE)],
        }
    }
}

/// Each map and each march has its own marchers.
fn muster(
    mut commands: Commands,
    old: Query<Entity, Or<(With<Marcher>, With<GroupOrder>)>>,
    (march, map, art): (Option<Res<March>>, Res<GridMap>, Res<Art>),
    mut mustered: Local<Option<Version>>,
) {
    let has_same_march = march.as_ref().map_or(old.is_empty(), |march| !march.is_changed());
    if mustered.replace(map.version()).is_some_and(|version| version.is_same_grid(map.version())) && has_same_march {
        return;
    }
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    for (cells, distance, color) in march.iter().flat_map(|march| march.crowds()) {
        for cell in cells.into_iter().filter(|&cell| map.is_open(cell)) {
            let (sprite, follow) = (
                Sprite { color, ..art.figure(Figure::Dot, CELL * 0.8) },
                FollowPath::at_speed(6.0).slowed_by_terrain().rounding_corners(),
            );
            commands.spawn((
                Marcher { ends: [cell, cell + distance] },
                sprite,
                shared::at(&map, cell, 2.0),
                follow,
                Avoidance::yielding(),
            ));
        }
    }
}

fn send(
    mut commands: Commands,
    mut marchers: Query<(Entity, &mut Marcher, Option<&PathState>)>,
    (march, time): (Res<March>, Res<Time>),
    (mut resting, mut marching): (Local<f32>, Local<f32>),
) {
    let is_on_way = marchers.iter().any(|(.., state)| matches!(state, Some(PathState::Pending | PathState::Found)));
    *(if is_on_way { &mut *marching } else { &mut *resting }) += time.delta_secs();
    if *resting < REST && *marching < LONGEST_MARCH || marchers.is_empty() {
        return;
    }
    (*resting, *marching) = (0.0, 0.0);
    info!("the crowd sets out");
    marchers.iter_mut().for_each(|(_, mut marcher, _)| marcher.ends.reverse());
    if *march == March::Formation {
        let middle = marchers.iter().map(|(_, marcher, _)| marcher.ends[0]).sum::<IVec2>() / marchers.count() as i32;
        let (members, formation) =
            (marchers.iter().map(|(entity, ..)| entity), if middle.x > 22 { Formation::Box } else { Formation::Line });
        commands.spawn(GroupOrder::new(members, middle).in_formation(formation).at_slowest_pace());
    } else {
        marchers.iter().for_each(|(entity, marcher, _)| {
            _ = commands.entity(entity).insert(PathRequest::to(marcher.ends[0]).with_snap())
        });
    }
}
