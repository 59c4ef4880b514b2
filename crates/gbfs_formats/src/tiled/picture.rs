//! Where Tiled draws a tile's picture, and so its collision shapes.

use glam::{DAffine2, DVec2, dvec2};

use super::{geometry::isometric_projection, level::Entry};

/// A tile's picture as it is drawn in a box.
pub(super) struct Picture {
    /// In its own pixels.
    pub size: DVec2,
    pub scale: DVec2,
    /// From the box's middle to its own.
    pub offset: DVec2,
}

impl Entry<'_> {
    pub fn size(self) -> DVec2 {
        let usual = self.tileset.map_or(DVec2::ZERO, |tileset| dvec2(tileset.tilewidth, tileset.tileheight));
        self.info.map_or(usual, |tile| {
            dvec2(
                tile.width.or(tile.imagewidth).unwrap_or(usual.x),
                tile.height.or(tile.imageheight).unwrap_or(usual.y),
            )
        })
    }

    /// The size of its box in a tile layer with cells of `cell_size`.
    pub fn size_in_layer(self, cell_size: DVec2) -> DVec2 {
        if self.tileset.is_some_and(|tileset| tileset.tilerendersize == "grid") { cell_size } else { self.size() }
    }

    pub fn picture_in(self, box_size: DVec2) -> Picture {
        let size = if self.size().min_element() > 0.0 { self.size() } else { box_size };
        let keeps_aspect = self.tileset.is_some_and(|tileset| tileset.fillmode == "preserve-aspect-fit");
        let scale = if keeps_aspect { DVec2::splat((box_size / size).min_element()) } else { box_size / size };
        Picture { size, scale, offset: scale * self.tileset.map_or(DVec2::ZERO, |tileset| tileset.tileoffset.into()) }
    }

    /// The point of its box, from 0 to 1, by which a tile object is placed, if the tileset names one.
    pub fn anchor(self) -> Option<DVec2> {
        let name = Some(&self.tileset?.objectalignment).filter(|name| !["", "unspecified"].contains(&name.as_str()))?;
        let along = |low, high| 0.5 * (1.0 - f64::from(name.contains(low)) + f64::from(name.contains(high)));
        Some(dvec2(along("left", "right"), along("top", "bottom")))
    }

    /// From the pixels that its collision shapes are measured in to those of its picture.
    pub fn shape_projection(self) -> DAffine2 {
        match self.tileset.and_then(|tileset| tileset.grid.as_ref()).filter(|grid| grid.orientation == "isometric") {
            // The grid's one diamond lies in the picture's lower left corner.
            Some(grid) => {
                let top = dvec2(grid.width / 2.0, self.size().y - grid.height);
                DAffine2::from_translation(top) * isometric_projection(dvec2(grid.width, grid.height))
            }
            None => DAffine2::IDENTITY,
        }
    }
}
