//! Scenes that could stall a game. The tests count their work, and the benchmark times their frames.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_gbfs::{GuideState, Progress, prelude::*};

/// What the game does before a frame, given that frame's number.
type Play = Box<dyn FnMut(&mut World, i32)>;
/// Whether everyone has been served, once the scene is over.
type Verdict = Box<dyn FnOnce(&mut World) -> bool>;

pub struct Scene {
    app: App,
    pub frames: i32,
    play: Play,
    verdict: Verdict,
}

type SetUp = fn() -> Scene;

pub const SCENES: [(&str, SetUp); 16] = [
    ("3,000 blocked goals, snapped", blocked_goals),
    ("500 goals out of sight, and a cart", out_of_sight),
    ("a partial goal 600 cells past a wall", far_partial_goal),
    ("a field under 65 scattered edits a frame", scattered_batches),
    ("a field under 520 moving obstacles", many_carts),
    ("a guide and a cart", guide_and_cart),
    ("big units with no way, and a cart", retries),
    ("edits under a paused search, 4096x4096", paused_search),
    ("a split region and a new field, 4096x4096", split_region),
    ("a big unit's first order, 4096x4096", first_big_unit),
    ("the bounds slide by 16 cells under 100 agents, 4096x4096", sliding_bounds),
    ("optimal searches where each cell has its own cost", || dear_searches(Unit::default())),
    ("the same with a mask of a million costs", masked_searches),
    ("short paths beside 10,000 links", many_links),
    ("would_disconnect for 851 creeps", many_creeps),
    ("50 chasers where each cell has its own cost", chasers),
];

impl Scene {
    fn on(grid: Grid, frames: i32) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, GbfsPlugin::default()))
            .insert_resource(GridMap::from(grid).with_layout(GridLayout::xy_up(1.0)))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        app.finish();
        app.update();
        Self { app, frames, play: Box::new(|_, _| {}), verdict: Box::new(|world| none_is(world, PathState::Pending)) }
    }

    fn spawn(&mut self, cell: IVec2, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn((at(cell), bundle)).id()
    }

    fn playing(self, play: impl FnMut(&mut World, i32) + 'static) -> Self {
        Self { play: Box::new(play), ..self }
    }

    fn judged_by(self, verdict: impl FnOnce(&mut World) -> bool + 'static) -> Self {
        Self { verdict: Box::new(verdict), ..self }
    }

    /// With an obstacle that steps to and fro along a row, six times a second.
    fn with_cart(mut self, first: IVec2) -> Self {
        let cart = self.spawn(first, Obstacle::default());
        self.playing(move |world, frame| {
            _ = world.entity_mut(cart).insert(at(first + IVec2::X * (frame / 10 % 40 - 20).abs()))
        })
    }

    fn after(mut self, frames: usize) -> Self {
        (0..frames).for_each(|_| self.app.update());
        self
    }

    pub fn play_frame(&mut self, frame: i32) -> &World {
        (self.play)(self.app.world_mut(), frame);
        self.app.update();
        self.app.world()
    }

    pub fn has_served_all(mut self) -> bool {
        (self.verdict)(self.app.world_mut())
    }
}

fn at(cell: IVec2) -> Transform {
    Transform::from_translation((cell.as_vec2() + 0.5).extend(0.0))
}

fn none_is(world: &mut World, state: PathState) -> bool {
    world.query::<&PathState>().iter(world).all(|own| *own != state)
}

fn all_are(world: &mut World, state: PathState) -> bool {
    world.query::<&PathState>().iter(world).all(|own| *own == state)
}

/// A number below `range` that looks random.
fn scatter(seed: i32, range: i32) -> i32 {
    let mixed = (seed as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    (((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) % range as u32) as i32
}

fn scattered_cell(seed: i32, side: i32) -> IVec2 {
    ivec2(scatter(2 * seed, side), scatter(2 * seed + 1, side))
}

fn walled(side: u32, is_wall: impl Fn(IVec2) -> bool) -> Grid {
    Grid::from_fn(side, side, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap()
}

fn speckled(side: u32) -> Grid {
    Grid::from_fn(side, side, |cell| Tile::Floor(1 + scatter(cell.y * 4096 + cell.x, 5) as u8)).unwrap()
}

fn has_pillar(cell: IVec2) -> bool {
    cell.x % 8 == 3 && cell.y % 8 == 3
}

fn blocked_goals() -> Scene {
    let (mut grid, trees): (_, Vec<_>) =
        (walled(512, |_| false), (0..3000).map(|tree| scattered_cell(tree, 500) + 8).collect());
    grid.set_tiles(trees.iter().map(|&tree| (tree, Tile::Wall))).unwrap();
    let mut scene = Scene::on(grid, 5);
    scene.spawn(IVec2::ZERO, PathRequest::to(trees).with_snap());
    scene.judged_by(|world| all_are(world, PathState::Found))
}

fn out_of_sight() -> Scene {
    let mut scene = Scene::on(walled(512, |cell| cell.chebyshev_distance(IVec2::splat(100)) == 2), 300);
    for archer in 0..500 {
        scene.spawn(
            scattered_cell(archer, 90),
            PathRequest::to(Goal::InSight(IVec2::splat(100), Radius::Euclidean(60))),
        );
    }
    scene.with_cart(IVec2::splat(400))
}

fn far_partial_goal() -> Scene {
    let mut scene = Scene::on(walled(2048, |cell| cell.x == 1024), 3);
    scene.spawn(ivec2(1014, 1000), PathRequest::to(ivec2(1624, 1000)).with_partial());
    scene.judged_by(|world| all_are(world, PathState::Partial))
}

/// A field to the first cell of a map of 512x512, and 50 agents that walk along it.
fn on_a_field() -> Scene {
    let mut scene = Scene::on(walled(512, has_pillar), 240);
    let field = scene.app.world_mut().spawn(SharedField::to(IVec2::ZERO)).id();
    for creep in 0..50 {
        scene.spawn(ivec2(400, 8 * creep), (PathRequest::along(field), FollowPath::at_speed(4.0)));
    }
    // In four seconds, a creep that never stands gains 16 cells.
    let has_walked = |(transform, _): (&Transform, &Route)| transform.translation.x < 400.5 - 10.0;
    scene.after(30).judged_by(move |world| world.query::<(&Transform, &Route)>().iter(world).all(has_walked))
}

fn scattered_batches() -> Scene {
    on_a_field().playing(|world, frame| {
        let tile = if frame % 2 == 0 { Tile::Wall } else { Tile::FLOOR };
        let cells = (0..65).map(|edit| (scattered_cell(frame / 2 * 65 + edit, 63) * 8 + 5, tile));
        world.resource_mut::<GridMap>().set_tiles(cells).unwrap();
    })
}

fn many_carts() -> Scene {
    let (mut scene, place) =
        (on_a_field(), |cart, frame| at(ivec2(cart % 26 * 8 + frame % 5, 100 + cart / 26 * 8 + 1)));
    let carts: Vec<_> =
        (0..520).map(|cart| scene.app.world_mut().spawn((place(cart, 0), Obstacle::default())).id()).collect();
    scene.playing(move |world, frame| {
        (0..).zip(&carts).for_each(|(index, &cart)| _ = world.entity_mut(cart).insert(place(index, frame)))
    })
}

pub fn guide_and_cart() -> Scene {
    let mut grid = speckled(256);
    assert_eq!(grid.build_guide(), GuideState::Fresh);
    let mut scene = Scene::on(grid, 600).with_cart(IVec2::splat(100));
    scene.app.world_mut().resource_mut::<GbfsSettings>().guide = true;
    // With no guide, this takes over a hundred times as much.
    let is_quick =
        |map: &GridMap| map.find_path(ivec2(5, 100), ivec2(250, 100)).is_ok_and(|path| path.work().units < 30_000);
    scene.judged_by(move |world| is_quick(world.resource()))
}

pub fn retries() -> Scene {
    let mut scene = Scene::on(walled(512, |cell| cell.x == 256 && cell.y != 9), 200);
    for tank in 0..20 {
        scene.spawn(ivec2(20, 4 * tank), PathRequest::to(ivec2(400, 400)).with_unit(Unit::of_size(2)));
    }
    scene.after(2).with_cart(ivec2(100, 400))
}

fn paused_search() -> Scene {
    Scene::on(walled(4096, |cell| cell.x == 2000 && cell.y > 5), 10).playing(move |world, frame| {
        let mut map = world.resource_mut::<GridMap>();
        let search = map.start_search(PathQuery::new(ivec2(5, 3000), ivec2(4000, 3000))).advance(10);
        map.set_tile(scattered_cell(frame, 1900) + 9, Tile::Wall).unwrap();
        assert!(matches!(search, Progress::Paused(_)));
    })
}

fn split_region() -> Scene {
    let door = ivec2(2048, 5);
    let scene = Scene::on(walled(4096, |cell| has_pillar(cell) || cell.x == door.x && cell != door), 10);
    scene.playing(move |world, frame| {
        let (mut map, is_shut) = (world.resource_mut::<GridMap>(), frame % 2 == 0);
        map.set_tile(door, if is_shut { Tile::Wall } else { Tile::FLOOR }).unwrap();
        assert_ne!(map.connected(IVec2::ZERO, IVec2::splat(4095)), is_shut);
        if frame == 5 {
            world.spawn(SharedField::to(IVec2::ZERO));
        }
    })
}

fn first_big_unit() -> Scene {
    let (mut scene, tank) = (Scene::on(walled(4096, has_pillar), 150), Unit::of_size(2));
    scene.spawn(IVec2::ZERO, PathRequest::to(IVec2::splat(400)).with_unit(tank.clone()));
    scene.judged_by(move |world| all_are(world, PathState::Found) && world.resource::<GridMap>().is_prepared_for(&tank))
}

fn sliding_bounds() -> Scene {
    let mut scene = Scene::on(walled(4096, has_pillar), 30);
    for agent in 0..100 {
        let start = ivec2(2000, 8 * agent);
        scene.spawn(start, (PathRequest::to(start + 200), FollowPath::at_speed(4.0)));
    }
    let slide = |world: &mut World, frame| {
        if frame % 10 == 0 {
            let mut map = world.resource_mut::<GridMap>();
            let bounds = map.bounds().moved(ivec2(16, 0));
            map.set_bounds(bounds, |cell| if has_pillar(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap();
        }
    };
    scene.after(10).playing(slide).judged_by(|world| all_are(world, PathState::Found))
}

fn dear_searches(unit: Unit) -> Scene {
    let mut scene = Scene::on(speckled(1024), if unit == Unit::default() { 20 } else { 60 });
    for agent in 0..4 {
        let start = scattered_cell(agent, 800);
        scene.spawn(start, PathRequest::to(start + 100).with_search(Search::Optimal).with_unit(unit.clone()));
    }
    scene
}

fn masked_searches() -> Scene {
    let everywhere = CellRect::new(IVec2::ZERO, IVec2::splat(999)).cells();
    dear_searches(Unit::default().with_mask(Mask::new().with_extra_cost(everywhere, 1)))
}

fn many_links() -> Scene {
    let mut grid = walled(512, |_| false);
    (0..10_000).for_each(|link| {
        grid.add_link(Link::one_way(ivec2(100 + link % 100, link / 100), ivec2(300, link % 500), 5)).unwrap()
    });
    Scene::on(grid, 5).playing(|world, frame| {
        world.spawn_batch(
            (0..2000).map(move |agent| {
                (at(ivec2(10 + frame, agent % 500)), PathRequest::to(ivec2(13 + frame, agent % 500)))
            }),
        );
    })
}

fn many_creeps() -> Scene {
    let grid = walled(512, |cell| cell.x % 16 == 8 && ![5, 500].contains(&cell.y));
    let creeps: Vec<_> = (0..851).map(|creep| scattered_cell(creep, 255) * 2 + 1).collect();
    Scene::on(grid, 5).playing(move |world, frame| {
        let (map, tower) = (world.resource::<GridMap>(), ivec2(40 + 16 * frame, 5));
        assert_eq!(map.would_disconnect(&[tower], &creeps, ivec2(511, 256), &Unit::default()), Ok(false));
    })
}

/// How often a chaser was in no step.
#[derive(Resource, Default)]
struct Standing(usize);

fn chasers() -> Scene {
    let mut scene = Scene::on(speckled(256), 600);
    let quarry = scene
        .spawn(ivec2(240, 240), (PathRequest::patrol([ivec2(240, 100), ivec2(240, 240)]), FollowPath::at_speed(4.0)));
    for chaser in 0..50 {
        scene.spawn(
            scattered_cell(chaser, 100),
            (PathRequest::chase(quarry, Radius::Chebyshev(1)), FollowPath::at_speed(4.3)),
        );
    }
    let count = |world: &mut World, _| {
        let standing = world.query::<&Route>().iter(world).filter(|route| route.step().is_none()).count();
        world.get_resource_or_init::<Standing>().0 += standing;
    };
    scene.after(30).playing(count).judged_by(|world| world.resource::<Standing>().0 < 600 * 50 / 20)
}
