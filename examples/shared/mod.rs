//! What the windowed examples have in common: a window, art, the cursor and a line of text.

#![allow(dead_code, reason = "each example uses only some of this")]

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use bevy_gbfs::prelude::*;

// Okabe and Ito's colours, which colour-blind eyes can tell apart.
pub const ORANGE: Color = Color::srgb_u8(230, 159, 0);
pub const SKY: Color = Color::srgb_u8(86, 180, 233);
pub const YELLOW: Color = Color::srgb_u8(240, 228, 66);
pub const BLUE: Color = Color::srgb_u8(0, 114, 178);
pub const GREEN: Color = Color::srgb_u8(0, 158, 115);
pub const RED: Color = Color::srgb_u8(213, 94, 0);

/// An app with a window and the art. With no display, it says so and ends the program.
pub fn windowed_app(title: &str) -> App {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|display| display.is_empty()) {
        eprintln!("There is no display for a window (DISPLAY is not set). Try: cargo run --example headless");
        std::process::exit(1);
    }
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin {
        primary_window: Some(Window {
            title: title.into(),
            canvas: Some("#playground".into()),
            fit_canvas_to_parent: true,
            ..default()
        }),
        ..default()
    }))
    .insert_resource(ClearColor(Color::srgb_u8(20, 23, 31)))
    .init_resource::<Art>();
    #[cfg(not(target_family = "wasm"))]
    {
        app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<DefaultGizmoConfigGroup>().0.line.width = 4.0;
    }
    app
}

/// In the order of `assets/art/sprites.png`.
#[derive(Clone, Copy)]
pub enum Figure {
    Robot,
    Flag,
    Knight,
    Goblin,
    Tower,
    Slime,
    Keep,
    Dot,
}

#[derive(Resource)]
pub struct Art {
    figures: Handle<Image>,
    /// Grass, wall, swamp and flowers, of 32 pixels each.
    pub tiles: Handle<Image>,
}

impl FromWorld for Art {
    /// The images are built in, so that an example runs from any folder.
    fn from_world(world: &mut World) -> Self {
        let mut add = |bytes: &[u8], sampler| {
            let (kind, formats) = (ImageType::Extension("png"), CompressedImageFormats::NONE);
            let image = Image::from_buffer(bytes, kind, formats, true, sampler, RenderAssetUsages::default());
            world.add_asset(image.expect("the art is sound"))
        };
        let figures = add(include_bytes!("../../assets/art/sprites.png"), ImageSampler::linear());
        Self { figures, tiles: add(include_bytes!("../../assets/art/tiles.png"), ImageSampler::nearest()) }
    }
}

impl Art {
    pub fn figure(&self, figure: Figure, size: f32) -> Sprite {
        cut(&self.figures, figure as u32, 64.0, size)
    }

    pub fn tile(&self, map: &Grid, cell: IVec2, size: f32) -> Sprite {
        cut(&self.tiles, tile_index(map, cell), 32.0, size)
    }

    /// A sprite for each cell, which is fine for a small map.
    pub fn spawn_tiles(&self, commands: &mut Commands, map: &GridMap, size: f32) {
        for cell in map.cells() {
            commands.spawn((self.tile(map, cell, size), at(map, cell, -1.0)));
        }
    }
}

/// A rail for each barrier of a 2D map of squares.
pub fn spawn_fences(commands: &mut Commands, map: &GridMap, size: f32) {
    for [one, other] in map.barriers().map(|barrier| barrier.cells()) {
        let extent = if one.x == other.x { vec2(size, size / 9.0) } else { vec2(size / 9.0, size) };
        let middle = map.cell_to_world(one).midpoint(map.cell_to_world(other));
        commands.spawn((Sprite::from_color(Color::srgb_u8(196, 150, 96), extent), Transform::from_translation(middle)));
    }
}

/// Which picture of [`Art::tiles`] a cell shows.
pub fn tile_index(map: &Grid, cell: IVec2) -> u32 {
    match map.tile(cell) {
        Some(Tile::FLOOR) if (cell.x * 7 + cell.y * 11) % 13 == 0 => 3,
        Some(Tile::FLOOR) => 0,
        Some(Tile::Floor(_)) => 2,
        _ => 1,
    }
}

fn cut(strip: &Handle<Image>, index: u32, side: f32, size: f32) -> Sprite {
    let rect = Rect::new(index as f32 * side, 0.0, (index + 1) as f32 * side, side).inflate(-0.01);
    Sprite { image: strip.clone(), rect: Some(rect), custom_size: Some(Vec2::splat(size)), ..default() }
}

/// On a cell of a 2D map, at some depth.
pub fn at(map: &GridMap, cell: IVec2, depth: f32) -> Transform {
    Transform::from_translation(map.cell_to_world(cell) + Vec3::Z * depth)
}

#[derive(SystemParam)]
pub struct Cursor<'w, 's> {
    window: Single<'w, 's, &'static Window>,
    pub camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    pub buttons: Res<'w, ButtonInput<MouseButton>>,
}

impl Cursor<'_, '_> {
    pub fn position(&self) -> Option<Vec2> {
        self.window.cursor_position()
    }

    pub fn ray(&self) -> Option<Ray3d> {
        let (camera, transform) = *self.camera;
        camera.viewport_to_world(transform, self.position()?).ok()
    }

    pub fn cell(&self, map: &GridMap) -> Option<IVec2> {
        map.ray_to_cell(self.ray()?)
    }

    pub fn clicked_cell(&self, map: &GridMap, button: MouseButton) -> Option<IVec2> {
        self.cell(map).filter(|_| self.buttons.just_pressed(button))
    }
}

/// The line of text at the top of the window.
#[derive(Component)]
pub struct Caption;

/// The web build leaves out Bevy's text, which the playground does not use.
#[cfg(not(target_family = "wasm"))]
pub fn caption(text: &str) -> impl Bundle {
    let node = Node { width: percent(100), top: px(12), position_type: PositionType::Absolute, ..default() };
    (Caption, Text::new(text), TextFont::from_font_size(18.0), TextLayout::justify(Justify::Center), node)
}
