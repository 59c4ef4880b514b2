//! Putting the scene on the stage: the plugin's map follows it, and each finished change becomes a step of the history.

use bevy::prelude::*;
use bevy_gbfs::{GuideState, prelude::*};

use crate::{
    CELL, Phase,
    hand::Hand,
    model::{files::Opened, history::History, notice::Notice, scene::Scene},
};

/// The work that a guide gets in one frame.
const GUIDE_UNITS: u64 = 2_000_000;
/// Each level lies this much nearer to the camera, which leaves room for all that is drawn on it.
const LEVEL_DEPTH: f32 = 8.0;

pub fn plugin(app: &mut App) {
    let scene = app.world().resource::<Scene>().clone();
    app.insert_resource(map_of(&scene.grid))
        .insert_resource(Shown { scene, change: None, guide: None })
        .init_resource::<Job>()
        .add_systems(Update, (run_job, show, record).chain().in_set(Phase::Stage));
}

/// How much of the scene has changed in this frame. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Change {
    /// Cells of the map.
    Edit,
    /// What the robot's trip depends on.
    Trip,
    Map,
}

#[derive(Resource)]
pub struct Shown {
    scene: Scene,
    pub change: Option<Change>,
    /// Whether the map has a guide. It is `None` before the first frame.
    guide: Option<bool>,
}

impl Shown {
    pub fn has_new_map(&self) -> bool {
        self.change == Some(Change::Map)
    }

    pub fn awaits_guide(&self) -> bool {
        self.scene.guide && self.guide != Some(true)
    }
}

type Work = Box<dyn FnOnce(&Scene) -> Result<(Scene, Notice), Notice> + Send + Sync>;

/// The making of a new scene. It waits for a frame that says so to be drawn, since a big map takes a while.
#[derive(Resource, Default)]
pub struct Job(Option<(Work, u8)>);

impl Job {
    pub fn start(&mut self, work: impl FnOnce(&Scene) -> Result<(Scene, Notice), Notice> + Send + Sync + 'static) {
        self.0 = Some((Box::new(work), 2));
    }

    pub fn open(&mut self, open: impl FnOnce() -> Opened + Send + Sync + 'static) {
        self.start(|scene| open().map(|(grid, notice)| (scene.on_new_map(grid), notice)));
    }

    pub fn is_waiting(&self) -> bool {
        self.0.is_some()
    }
}

fn run_job(mut job: ResMut<Job>, mut scene: ResMut<Scene>, mut notice: ResMut<Notice>) {
    match job.0.take() {
        Some((work, 0)) => {
            match work(&scene) {
                Ok(made) => (*scene, *notice) = made,
                Err(fault) => *notice = fault,
            }
            if !notice.text.is_empty() {
                info!("{}", notice.text);
            }
        }
        waiting => job.0 = waiting.map(|(work, frames)| (work, frames - 1)),
    }
}

fn show(mut scene: ResMut<Scene>, mut shown: ResMut<Shown>, mut map: ResMut<GridMap>) {
    if *scene != shown.scene {
        scene.settle();
    }
    match (scene.guide, scene.grid.guide_state()) {
        (true, _) => _ = scene.grid.advance_guide(GUIDE_UNITS),
        (false, GuideState::Absent) => {}
        (false, _) => scene.grid.drop_guide(),
    }
    let guide = Some(scene.grid.guide_state_for(&scene.unit()) != GuideState::Absent);
    let trip =
        |scene: &Scene| (scene.start, scene.goal, scene.searches.clone(), scene.traveller, scene.grid.diagonals());
    let is_edited = scene.grid.version() != shown.scene.grid.version();
    shown.change = if shown.guide.is_none() || !scene.has_map_of(&shown.scene) {
        info!("showing a map of {}", scene.grid.level_size());
        Some(Change::Map)
    } else if (trip(&scene), guide) != (trip(&shown.scene), shown.guide) {
        Some(Change::Trip)
    } else {
        is_edited.then_some(Change::Edit)
    };
    if shown.change.is_some() {
        *map = map_of(&scene.grid);
    }
    if *scene != shown.scene {
        shown.scene = scene.clone();
    }
    shown.guide = guide;
}

/// A drag of the brush or of a slider is one step.
fn record(mut history: ResMut<History>, scene: Res<Scene>, hand: Res<Hand>) {
    if !hand.is_held && *scene != *history.present() {
        history.record(&scene);
    }
}

/// Its upper left corner is at the origin, and its levels lie one below the other.
fn map_of(grid: &Grid) -> GridMap {
    // A hex layout counts from the first cell's centre, and some cells reach further up and left than that one.
    let origin = if grid.hexes().is_some() { vec3(CELL, -CELL * 1.1, 0.0) } else { Vec3::ZERO };
    let level_step = vec3(0.0, -CELL * (grid.level_size().y + 2) as f32, LEVEL_DEPTH);
    GridMap::from(grid.clone()).with_layout(GridLayout::xy(CELL).with_origin(origin).with_level_step(level_step))
}

/// The size of the map's picture in the world.
pub fn extent(map: &GridMap) -> Vec2 {
    let last = map.cell_at(map.level_size().as_ivec3() - 1);
    map.cell_to_world(last).xy().abs() + CELL * if map.hexes().is_some() { 1.1 } else { 0.5 }
}
