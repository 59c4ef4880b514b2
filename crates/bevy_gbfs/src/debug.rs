//! Drawing maps and paths with gizmos.

use bevy::prelude::*;
use gbfs_core::{CellRect, Version};

use crate::{
    order::route::Route,
    world::{
        field::SharedField,
        map::{GridMap, Maps, OnMap},
    },
};

/// On a map with more cells a side than this, lines, regions and fields are thinned out to about as many.
const MARKS_A_SIDE: u32 = 128;

/// Draws maps, paths, regions and fields with gizmos. [`GbfsGizmos`] says which.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_gbfs::prelude::*;
/// App::new().add_plugins((DefaultPlugins, GbfsPlugin::default(), GbfsDebugPlugin::default()));
///
/// fn show_regions(mut gizmos: ResMut<GizmoConfigStore>) {
///     gizmos.config_mut::<GbfsGizmos>().1.regions = true;
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GbfsDebugPlugin;

impl Plugin for GbfsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<GbfsGizmos>().add_systems(PostUpdate, (draw_maps, draw_fields, draw_paths).chain());
    }
}

/// The gizmo group of [`GbfsDebugPlugin`]. A layer with no colour is not drawn.
#[derive(GizmoConfigGroup, Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct GbfsGizmos {
    /// The lines between cells.
    pub grid: Option<Color>,
    /// The outlines of walls and obstacles.
    pub walls: Option<Color>,
    /// An arrow for each link.
    pub links: Option<Color>,
    /// What is left of each agent's path.
    pub paths: Option<Color>,
    /// The next step from each cell of each [`SharedField`].
    pub fields: Option<Color>,
    /// Whether each open cell gets a cross in its region's own colour. It is off by default.
    pub regions: bool,
}

impl Default for GbfsGizmos {
    fn default() -> Self {
        Self {
            grid: Some(Color::srgba(0.5, 0.5, 0.5, 0.15)),
            walls: Some(Color::srgb_u8(213, 94, 0)),
            links: Some(Color::srgb_u8(204, 121, 167)),
            paths: Some(Color::srgb_u8(240, 228, 66)),
            fields: Some(Color::srgba_u8(86, 180, 233, 140)),
            regions: false,
        }
    }
}

fn stride(map: &GridMap) -> i32 {
    map.size().max_element().div_ceil(MARKS_A_SIDE) as i32
}

fn sampled_cells(map: &GridMap) -> impl Iterator<Item = IVec2> {
    let stride = stride(map);
    CellRect::new(IVec2::ZERO, map.bounds().max() / stride).cells().map(move |cell| cell * stride)
}

/// The ends of each straight stretch of border between open and blocked cells.
fn outlines(map: &GridMap) -> Vec<[IVec2; 2]> {
    let mut lines = Vec::new();
    for (along, across) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
        let size = map.size().as_ivec2();
        for line in 0..=size.dot(across) {
            let mut start = None;
            for corner in (0..=size.dot(along)).map(|step| across * line + along * step) {
                if map.is_open(corner) != map.is_open(corner - across) {
                    start.get_or_insert(corner);
                } else {
                    lines.extend(start.take().map(|start| [start, corner]));
                }
            }
        }
    }
    lines
}

type Outlines = Vec<(Version, Vec<[IVec2; 2]>)>;

fn draw_maps(maps: Maps, mut gizmos: Gizmos<GbfsGizmos>, mut known: Local<Outlines>) {
    let style = gizmos.config_ext.clone();
    known.retain(|(version, _)| maps.iter().any(|(_, map)| map.version() == *version));
    for (_, map) in maps.iter().filter(|_| gizmos.config.enabled).collect::<Vec<_>>() {
        let (corner, size) = (|corner: IVec2| map.layout().point_to_world(corner.as_vec2()), map.size().as_ivec2());
        if let Some(colour) = style.grid {
            let lines = |last: i32| (0..last).step_by(stride(map) as usize).chain([last]);
            lines(size.x).for_each(|x| gizmos.line(corner(ivec2(x, 0)), corner(size.with_x(x)), colour));
            lines(size.y).for_each(|y| gizmos.line(corner(ivec2(0, y)), corner(size.with_y(y)), colour));
        }
        if let Some(colour) = style.walls {
            let index = known.iter().position(|(version, _)| *version == map.version()).unwrap_or_else(|| {
                known.push((map.version(), outlines(map)));
                known.len() - 1
            });
            known[index].1.iter().for_each(|&[from, to]| gizmos.line(corner(from), corner(to), colour));
        }
        for (link, colour) in map.links().zip(style.links.into_iter().cycle()) {
            gizmos.arrow(map.cell_to_world(link.entrance()), map.cell_to_world(link.exit()), colour);
        }
        for (cell, region) in
            sampled_cells(map).take_while(|_| style.regions).filter_map(|cell| Some((cell, map.region(cell)?)))
        {
            let colour = Color::hsl((region.number() % 360 * 137 % 360) as f32, 0.7, 0.55);
            for arm in
                [vec2(0.2, 0.2), vec2(0.2, -0.2)].map(|arm| map.layout().offset_to_world(arm * stride(map) as f32))
            {
                gizmos.line(map.cell_to_world(cell) - arm, map.cell_to_world(cell) + arm, colour);
            }
        }
    }
}

fn draw_fields(fields: Query<(&SharedField, Option<&OnMap>)>, maps: Maps, mut gizmos: Gizmos<GbfsGizmos>) {
    let Some(colour) = gizmos.config_ext.fields.filter(|_| gizmos.config.enabled) else { return };
    for (field, map) in fields.iter().filter_map(|(field, on_map)| Some((field, maps.get(on_map)?))) {
        for step in sampled_cells(map)
            .filter(|&cell| field.distance(cell).is_some())
            .filter_map(|cell| field.next_step(map, cell))
        {
            let from = map.anchor_to_world(step.from, field.unit());
            let toward =
                map.layout().offset_to_world((step.to - step.from).as_vec2().normalize() * 0.5 * stride(map) as f32);
            gizmos.line_gradient(from, from + toward, colour, colour.with_alpha(0.0));
        }
    }
}

fn draw_paths(agents: Query<&Route>, maps: Maps, mut gizmos: Gizmos<GbfsGizmos>) {
    let Some(colour) = gizmos.config_ext.paths else { return };
    for route in &agents {
        if let Some((path, map)) = route.path().zip(maps.get(route.map)) {
            let steps = route.step().into_iter().chain(route.detour()).map(|step| step.to);
            let ahead = route.cursor().waypoints_ahead(path).iter().filter(|_| !route.follower.makes_do());
            let cells = route.cell().into_iter().chain(steps).chain(ahead.map(|waypoint| waypoint.cell));
            gizmos.linestrip(cells.map(|cell| map.anchor_to_world(cell, &route.follower.unit)), colour);
        }
    }
}
