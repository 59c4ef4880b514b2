//! A picture of a map, painted cell by cell.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    image::ImageSampler,
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
};

use bevy_gbfs::{Hexes, prelude::*};

use crate::CELL;

/// The side of one image, in pixels. An edit sends only its own image to the graphics card again.
const SHEET: i32 = 512;

/// Its images are children of its entity, and each is made when first painted on.
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct Canvas {
    /// Pixels a cell, a power of two.
    pub detail: i32,
    sheets: HashMap<IVec2, Handle<Image>>,
}

impl Canvas {
    /// A big map gets less detail, down to one pixel a cell.
    pub fn for_map(size: UVec2, most_detail: i32) -> Self {
        Self {
            detail: (2048 / size.max_element().next_power_of_two() as i32).clamp(1, most_detail),
            sheets: HashMap::new(),
        }
    }
}

#[derive(SystemParam)]
pub struct Easel<'w, 's> {
    canvases: Query<'w, 's, &'static mut Canvas>,
    images: ResMut<'w, Assets<Image>>,
    commands: Commands<'w, 's>,
}

impl Easel<'_, '_> {
    /// Asks for the colour of each of a cell's pixels, by its place in the cell from 0 to 1, and the detail.
    pub fn paint(
        &mut self,
        entity: Entity,
        layout: &GridLayout,
        cell: IVec2,
        colour_at: impl Fn(Vec2, i32) -> [u8; 4],
    ) {
        let Ok(detail) = self.canvases.get(entity).map(|canvas| canvas.detail) else { return };
        // In cells, with y down. A hex reaches a little past its square.
        let world = layout.cell_to_world(cell);
        let (centre, reach) = (world.xy().abs() / CELL, if layout.hexes().is_some() { 0.6 } else { 0.499 });
        let [first, last] = [centre - reach, centre + reach].map(|corner| (corner * detail as f32).as_ivec2());
        for sheet in CellRect::new(first / SHEET, last / SHEET).cells() {
            let Some(mut image) = self.sheet(entity, sheet).and_then(|id| self.images.get_mut(id)) else { continue };
            let (pixels, _) = image.data.get_or_insert_default().as_chunks_mut();
            for pixel in CellRect::new(first.max(sheet * SHEET), last.min((sheet + 1) * SHEET - 1)).cells() {
                let point = (pixel.as_vec2() + 0.5) / detail as f32;
                if layout.hexes().is_none_or(|hexes| hex_radius(hexes, point - centre) <= 0.5) {
                    pixels[(pixel % SHEET).dot(ivec2(1, SHEET)) as usize] = colour_at(point - centre + 0.5, detail);
                }
            }
        }
    }

    fn sheet(&mut self, entity: Entity, sheet: IVec2) -> Option<AssetId<Image>> {
        let mut canvas = self.canvases.get_mut(entity).ok()?;
        let detail = canvas.detail;
        let handle = canvas.sheets.entry(sheet).or_insert_with(|| {
            let size = Extent3d { width: SHEET as u32, height: SHEET as u32, ..default() };
            let mut image = Image::new_fill(
                size,
                TextureDimension::D2,
                &[0; 4],
                TextureFormat::Rgba8UnormSrgb,
                RenderAssetUsages::default(),
            );
            image.sampler = if detail >= 16 { ImageSampler::linear() } else { ImageSampler::nearest() };
            let (handle, side) = (self.images.add(image), CELL * (SHEET / detail) as f32);
            let sprite = Sprite { image: handle.clone(), custom_size: Some(Vec2::splat(side)), ..default() };
            let place = Transform::from_xyz(sheet.x as f32 * side, -sheet.y as f32 * side, 0.0);
            self.commands.spawn((sprite, Anchor::TOP_LEFT, place, ChildOf(entity)));
            handle
        });
        Some(handle.id())
    }

    /// The pixels that a cell has on a canvas.
    pub fn pixels_a_cell(&self, entity: Entity) -> i32 {
        self.canvases.get(entity).map_or(1, |canvas| canvas.detail.pow(2))
    }

    pub fn wipe(&mut self, entity: Entity) {
        for handle in self.canvases.get(entity).into_iter().flat_map(|canvas| canvas.sheets.values()) {
            self.images.get_mut(handle).into_iter().for_each(|mut image| image.data.get_or_insert_default().fill(0));
        }
    }
}

/// How far out an offset from a hex's centre lies. At its rim, that is one half.
pub fn hex_radius(hexes: Hexes, offset: Vec2) -> f32 {
    let Vec2 { x: across, y: along } = if hexes.is_pointy() { offset.abs() } else { offset.abs().yx() };
    across.max(across / 2.0 + along * 0.866)
}
