//! A globe of hexes, whose east and west edges are joined. The army keeps to the land and the ship to the sea, and both
//! can enter a port. Rings on a path show where each turn would end.

mod shared;

use bevy::prelude::*;
use bevy_gbfs::{ClassRules, Hexes, MovementPoints, TerrainKind, UnitClass, Wrap, prelude::*};
use shared::{Art, BLUE, Cursor, Figure, GREEN, ORANGE, SKY, YELLOW};

/// `~` is sea, `P` a port, `^` hills and `#` a mountain.
const LEVEL: [&str; 11] = [
    "~~~~~~~~~~~~~~~~~~~~",
    "~~....~~~~~~~..^^.~~",
    "~..^^..~~~~~...^#..~",
    "...^#^..P~~~P...^...",
    "....^#....~~~.......",
    "~~...^.....~~~..~~~~",
    "~~~.....^^..~~~.~~~~",
    "~~~~~...^#^.....~~~~",
    "~~..~~...^^...P~~.~~",
    "~~..~~~~....~~~~~~~~",
    "~~~~~~~~~~~~~~~~~~~~",
];
const CELL: f32 = 60.0;

const LAND: TerrainKind = TerrainKind(0);
const HILLS: TerrainKind = TerrainKind(1);
const SEA: TerrainKind = TerrainKind(2);
const PORT: TerrainKind = TerrainKind(3);
const ARMY: UnitClass = UnitClass::new(0);
const SHIP: UnitClass = UnitClass::new(1);

fn level() -> Result<GridMap> {
    let symbol = |cell: IVec2| LEVEL[cell.y as usize].as_bytes()[cell.x as usize];
    let tile = |cell| if symbol(cell) == b'#' { Tile::Wall } else { Tile::FLOOR };
    let mut grid = Grid::from_fn(LEVEL[0].len() as u32, LEVEL.len() as u32, tile)?.with_hexes(Hexes::OddR);
    let kind = |cell| match symbol(cell) {
        b'^' => HILLS,
        b'~' => SEA,
        b'P' => PORT,
        _ => LAND,
    };
    grid.set_kinds(grid.bounds().cells().map(|cell| (cell, kind(cell))))?;
    grid.set_class(ARMY, ClassRules::new().with_cost(HILLS, 3).with_ban(SEA))?;
    grid.set_class(SHIP, ClassRules::new().with_cost(SEA, 1).with_cost(PORT, 1).banning_other_kinds())?;
    Ok(GridMap::from(grid).with_cell_size(CELL).with_wrap(Wrap::X)?)
}

fn main() -> Result {
    shared::windowed_app("bevy_gbfs: hex strategy")
        .add_plugins(GbfsPlugin::default())
        .insert_resource(level()?)
        .add_systems(Startup, spawn)
        .add_systems(Update, preview_and_order)
        .add_observer(|arrived: On<Arrived>| info!("arrived at {}", arrived.cell))
        .run();
    Ok(())
}

fn spawn(
    mut commands: Commands,
    map: Res<GridMap>,
    art: Res<Art>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    commands.spawn(Camera2d);
    commands.spawn(shared::caption(
        "Click the land to march, or the sea to sail. The world wraps, and each ring ends a turn.",
    ));
    let hexagon = meshes.add(RegularPolygon::new(CELL / 3_f32.sqrt() - 1.5, 6));
    for cell in map.bounds().cells() {
        let colour = match map.kind(cell) {
            _ if !map.is_open(cell) => Color::srgb_u8(120, 116, 124),
            Some(HILLS) => Color::srgb_u8(112, 104, 58),
            Some(SEA) => BLUE.darker(0.08),
            Some(PORT) => ORANGE.darker(0.1),
            _ => GREEN.darker(0.1),
        };
        commands.spawn((Mesh2d(hexagon.clone()), MeshMaterial2d(materials.add(colour)), shared::at(&map, cell, -1.0)));
    }

    let mover = |class, cell| (PathUnit(Unit::of_class(class)), shared::at(&map, cell, 1.0));
    commands.spawn((
        mover(ARMY, ivec2(2, 2)),
        art.figure(Figure::Knight, 48.0),
        FollowPath::at_speed(7.0).slowed_by_terrain(),
    ));
    let hull = Mesh2d(meshes.add(Triangle2d::new(vec2(22.0, 0.0), vec2(-16.0, 13.0), vec2(-16.0, -13.0))));
    let sailing = FollowPath::at_speed(7.0).facing(Dir3::X).rounding_corners();
    commands.spawn((mover(SHIP, ivec2(9, 1)), hull, MeshMaterial2d(materials.add(Color::WHITE)), sailing));
}

fn preview_and_order(
    mut commands: Commands,
    movers: Query<(Entity, &PathUnit, &Transform)>,
    map: Res<GridMap>,
    cursor: Cursor,
    mut gizmos: Gizmos,
) {
    let Some(goal) = cursor.cell(&map) else { return };
    for (mover, unit, transform) in &movers {
        let Some(start) = map.world_to_cell(transform.translation) else { continue };
        let (points, colour) = if unit.class() == Some(SHIP) { (6, SKY) } else { (4, YELLOW) };
        let query = PathQuery::new(start, goal).with_unit(unit.0.clone());
        // Each class has regions of its own, so a cell that it can't reach takes no search.
        let Ok(path) = map.search(&query.with_movement_points(MovementPoints::per_turn(points))) else { continue };
        // The line breaks at the seam.
        for stretch in path.cells().chunk_by(|one, next| one.chebyshev_distance(*next) == 1) {
            gizmos.linestrip(stretch.iter().map(|&cell| map.cell_to_world(cell)), colour);
        }
        for end in path.turn_ends() {
            gizmos.circle_2d(map.cell_to_world(end.cell).xy(), CELL / 4.0, colour);
        }
        if cursor.buttons.just_pressed(MouseButton::Left) {
            commands.entity(mover).insert(PathRequest::from(path));
        }
    }
}
