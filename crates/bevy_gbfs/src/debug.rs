//! Drawing maps and paths with gizmos.

use bevy::prelude::*;
use gbfs_core::{BarrierKind, CellRect, Position, Step, Travel, Unit, UnitClass, Version};

use crate::world::{
    map::{GridMap, Maps},
    simulation::GbfsSimulation,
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
    /// The outlines of walls and obstacles, and thin walls.
    pub walls: Option<Color>,
    /// Fences, and an arrow across each one-way step.
    pub fences: Option<Color>,
    /// An arrow for each link and portal.
    pub links: Option<Color>,
    /// What is left of each agent's path.
    pub paths: Option<Color>,
    /// The next step from each cell of each [`SharedField`](crate::SharedField).
    pub fields: Option<Color>,
    /// Whether each open cell gets a cross in its region's own colour. It is off by default.
    pub regions: bool,
    /// The number of the [class](UnitClass) whose walls and regions are shown. By default they are a plain unit's.
    pub class: Option<u8>,
}

impl Default for GbfsGizmos {
    fn default() -> Self {
        Self {
            grid: Some(Color::srgba(0.5, 0.5, 0.5, 0.15)),
            walls: Some(Color::srgb_u8(213, 94, 0)),
            fences: Some(Color::srgb_u8(0, 158, 115)),
            links: Some(Color::srgb_u8(204, 121, 167)),
            paths: Some(Color::srgb_u8(240, 228, 66)),
            fields: Some(Color::srgba_u8(86, 180, 233, 140)),
            regions: false,
            class: None,
        }
    }
}

fn stride(map: &GridMap) -> i32 {
    map.size().max_element().div_ceil(MARKS_A_SIDE) as i32
}

fn sampled_cells(map: &GridMap) -> impl Iterator<Item = IVec2> {
    let stride = stride(map);
    let (first, last) = (map.bounds().min(), map.bounds().max());
    CellRect::new(IVec2::ZERO, (last - first) / stride)
        .cells()
        .map(move |cell| first + cell * stride)
        .filter(|&cell| map.contains(cell))
}

fn offset_between(map: &GridMap, from: IVec2, to: IVec2) -> Vec2 {
    map.hexes().map_or((to - from).as_vec2(), |hexes| hexes.offset(from, to))
}

/// The ends of a line, as points.
type Segment = [Vec2; 2];

/// The edge between two neighbouring cells.
fn edge(map: &GridMap, [one, other]: [IVec2; 2]) -> Segment {
    let along = offset_between(map, one, other);
    let half = along.perp() * if map.hexes().is_some() { 0.5 / 3_f32.sqrt() } else { 0.5 };
    let middle = map.layout().cell_to_point(one) + along / 2.0;
    [middle - half, middle + half]
}

fn grid_lines(map: &GridMap) -> Vec<Segment> {
    if let Some(hexes) = map.hexes() {
        // An edge that two drawn cells share is drawn for the earlier one.
        let is_own =
            |&[cell, next]: &[IVec2; 2]| stride(map) > 1 || !map.contains(next) || next.to_array() > cell.to_array();
        let pairs = sampled_cells(map).flat_map(|cell| hexes.neighbours(cell).map(move |next| [cell, next]));
        return pairs.filter(is_own).map(|cells| edge(map, cells)).collect();
    }
    let lines = |first: i32, past: i32| (first..past).step_by(stride(map) as usize).chain([past]);
    let on_level = |level| {
        let first = map.cell_at(map.bounds().min().extend(level));
        let past = first + map.level_size().xy().as_ivec2();
        let columns = lines(first.x, past.x).map(move |x| [first.with_x(x), past.with_x(x)]);
        columns.chain(lines(first.y, past.y).map(move |y| [first.with_y(y), past.with_y(y)]))
    };
    (0..map.level_size().z as i32).flat_map(on_level).map(|ends| ends.map(|corner| corner.as_vec2())).collect()
}

/// The borders between open and blocked cells. On squares, each straight stretch is one segment.
fn outlines(map: &GridMap, is_open: impl Fn(IVec2) -> bool) -> Vec<Segment> {
    if let Some(hexes) = map.hexes() {
        let open = map.cells().filter(|&cell| is_open(cell));
        let pairs = open.flat_map(|cell| hexes.neighbours(cell).map(move |next| [cell, next]));
        return pairs.filter(|&[_, next]| !is_open(next)).map(|cells| edge(map, cells)).collect();
    }
    let (mut lines, size) = (Vec::new(), map.size().as_ivec2());
    for (along, across) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
        for line in 0..=size.dot(across) {
            let mut start = None;
            for corner in (0..=size.dot(along)).map(|step| map.bounds().min() + across * line + along * step) {
                if is_open(corner) != is_open(corner - across) {
                    start.get_or_insert(corner);
                } else {
                    lines.extend(start.take().map(|start| [start.as_vec2(), corner.as_vec2()]));
                }
            }
        }
    }
    lines
}

/// What takes a pass over a map to work out, and so is kept until that changes.
struct Sketch {
    made_for: (Version, Option<u8>),
    walls: Vec<Segment>,
    fences: Vec<Segment>,
}

impl Sketch {
    fn of(map: &GridMap, class: Option<u8>) -> Self {
        let unit = unit_of(class);
        let (mut walls, mut fences) = (outlines(map, |cell| map.entry_cost(cell, &unit).is_some()), Vec::new());
        for barrier in map.barriers() {
            let ends @ [one, other] = edge(map, barrier.cells());
            let tip = one.midpoint(other) - (other - one).perp() / 3.0;
            match barrier.kind() {
                BarrierKind::Wall => walls.push(ends),
                BarrierKind::OneWay => fences.extend([[one, tip], [tip, other]]),
                _ => fences.push(ends),
            }
        }
        Self { made_for: (map.version(), class), walls, fences }
    }
}

fn unit_of(class: Option<u8>) -> Unit {
    class.map(|number| Unit::of_class(UnitClass::new(number))).unwrap_or_default()
}

fn draw_maps(state: Res<GbfsSimulation>, maps: Maps, mut gizmos: Gizmos<GbfsGizmos>, mut sketches: Local<Vec<Sketch>>) {
    let (style, maps) = (gizmos.config_ext.clone(), maps.atlas(&state.local_maps));
    sketches.retain(|sketch| maps.iter().any(|(_, map)| (map.version(), style.class) == sketch.made_for));
    for (_, map) in maps.iter().filter(|_| gizmos.config.enabled).collect::<Vec<_>>() {
        let mut draw = |segments: &[Segment], colour: Color| {
            for [from, to] in segments.iter().map(|ends| ends.map(|point| map.layout().point_to_world(point))) {
                gizmos.line(from, to, colour);
            }
        };
        if let Some(colour) = style.grid {
            draw(&grid_lines(map), colour);
        }
        if style.walls.or(style.fences).is_some() && !sketches.iter().any(|sketch| sketch.made_for.0 == map.version()) {
            sketches.push(Sketch::of(map, style.class));
        }
        if let Some(sketch) = sketches.iter().find(|sketch| sketch.made_for.0 == map.version()) {
            style.walls.inspect(|&colour| draw(&sketch.walls, colour));
            style.fences.inspect(|&colour| draw(&sketch.fences, colour));
        }
        for cell in sampled_cells(map).take_while(|_| style.regions) {
            let Some(region) = map.region_for(cell, &unit_of(style.class)) else { continue };
            let (middle, colour) = (map.layout().cell_to_point(cell), (region.number() % 360 * 137 % 360) as f32);
            let arms = [vec2(0.2, 0.2), vec2(0.2, -0.2)].map(|arm| arm * stride(map) as f32);
            draw(&arms.map(|arm| [middle - arm, middle + arm]), Color::hsl(colour, 0.7, 0.55));
        }
        let Some(colour) = style.links else { continue };
        for link in map.links() {
            gizmos.arrow(map.cell_to_world(link.entrance()), map.cell_to_world(link.exit()), colour);
        }
        for portal in map.portals() {
            let Some(other) = maps.of_floor(portal.exit_floor()).and_then(|id| maps.get(id)) else { continue };
            let arrow = gizmos.arrow(map.cell_to_world(portal.entrance()), other.cell_to_world(portal.exit()), colour);
            if portal.is_two_way() {
                arrow.with_double_end();
            }
        }
    }
}

fn draw_fields(state: Res<GbfsSimulation>, maps: Maps, mut gizmos: Gizmos<GbfsGizmos>) {
    let Some(colour) = gizmos.config_ext.fields.filter(|_| gizmos.config.enabled) else { return };
    let maps = maps.atlas(&state.local_maps);
    for (field, map) in state.fields.iter().filter_map(|field| state.field(field.id).zip(maps.get(field.map))) {
        for step in sampled_cells(map)
            .filter(|&cell| field.distance(cell).is_some())
            .filter_map(|cell| field.next_step(map, cell).filter(|step| step.travel == Travel::Walk))
        {
            let from = map.anchor_to_world(step.from, field.unit());
            let along = offset_between(map, step.from, step.to).normalize();
            let toward = map.layout().offset_to_world(along * 0.5 * stride(map) as f32);
            gizmos.line_gradient(from, from + toward, colour, colour.with_alpha(0.0));
        }
    }
}

fn draw_paths(state: Res<GbfsSimulation>, maps: Maps, mut gizmos: Gizmos<GbfsGizmos>) {
    let Some(colour) = gizmos.config_ext.paths.filter(|_| gizmos.config.enabled) else { return };
    let maps = maps.atlas(&state.local_maps);
    for agent in state.agents() {
        let (Some(position), Some(unit)) = (state.position(agent), state.unit(agent)) else { continue };
        let Some(map) = maps.get(position.map).filter(|_| state.route(agent).remaining_cost().is_some()) else {
            continue;
        };
        let ahead = state.route(agent).step().into_iter().chain(state.steps_ahead_of(agent));
        let at = |step: Step| Position { cell: step.to, offset: step.offset, ..position };
        let points = std::iter::once(position).chain(ahead.map(at)).map(|at| at.point(map.layout(), unit.size()));
        draw_line(&mut gizmos, map, points, colour);
        for (floor, path) in state.later_paths(agent) {
            let Some(map) = maps.of_floor(floor).and_then(|id| maps.get(id)) else { continue };
            let points = path.cells().into_iter().map(|cell| Position::from(cell).point(map.layout(), unit.size()));
            draw_line(&mut gizmos, map, points, colour);
        }
    }
}

/// It breaks where it crosses a seam.
fn draw_line(gizmos: &mut Gizmos<GbfsGizmos>, map: &GridMap, points: impl Iterator<Item = Vec2>, colour: Color) {
    let half = map.level_size().xy().as_vec2() / 2.0;
    let [column, row] = [Vec2::X * half, Vec2::Y * half].map(|half| map.layout().offset_to_world(half).length());
    let corners: Vec<_> = points.map(|point| map.layout().point_to_world(point)).collect();
    for stretch in corners.chunk_by(|one, next| map.wrap().is_none() || one.distance(*next) <= column.min(row)) {
        gizmos.linestrip(stretch.iter().copied(), colour);
    }
}
