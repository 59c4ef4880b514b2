//! How the tiles of a Tiled map lie on its screen, and which cell each is.

use gbfs_core::{GridLayout, Hexes, IVec2};
use glam::{DAffine2, DMat2, DVec2, I64Vec2, dvec2};

use super::model::TiledMap;
use crate::FormatError;

/// The screen has y down.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Geometry {
    pub tile_size: DVec2,
    pub hexes: Option<Hexes>,
    pub is_isometric: bool,
    /// On a staggered map, how its tiles lie. Its cells are their diamonds, counted along the diamonds' edges.
    pub stagger: Option<Stagger>,
    /// From the points of a [`GridLayout`] to the screen's pixels.
    pub to_screen: DAffine2,
    /// From the pixels that objects are measured in to the screen's.
    pub projection: DAffine2,
}

/// How Tiled draws hexes and staggered diamonds, in whole pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stagger {
    /// The axis along which every other line is shifted by half a tile.
    along: DVec2,
    size: DVec2,
    /// The distance between two lines.
    pitch: f64,
    /// Whether the even lines are the shifted ones.
    is_even: bool,
}

impl Stagger {
    fn of(map: &TiledMap, side: u32) -> Self {
        let along = if map.staggeraxis == "x" { DVec2::Y } else { DVec2::X };
        let sides = (1.0 - along) * f64::from(side);
        let slopes = ((dvec2(map.tilewidth.into(), map.tileheight.into()) - sides) / 2.0).trunc();
        Self {
            along,
            size: 2.0 * slopes + sides,
            pitch: (slopes + sides).dot(1.0 - along),
            is_even: map.staggerindex == "even",
        }
    }

    fn centre(self, tile: I64Vec2) -> DVec2 {
        let (tile, across) = (tile.as_dvec2(), 1.0 - self.along);
        let shift = f64::from((tile.dot(across).rem_euclid(2.0) == 0.0) == self.is_even) / 2.0;
        self.size / 2.0 + self.along * self.size * (tile + shift) + across * self.pitch * tile
    }
}

pub(super) fn isometric_projection(tile_size: DVec2) -> DAffine2 {
    DAffine2::from_mat2(DMat2::from_cols(tile_size / 2.0, tile_size / dvec2(-2.0, 2.0)) / tile_size.y)
}

impl Geometry {
    pub fn of(map: &TiledMap) -> Result<Self, FormatError> {
        let tile_size = dvec2(map.tilewidth.into(), map.tileheight.into());
        let (to_screen, projection) = (DAffine2::from_scale(tile_size), DAffine2::IDENTITY);
        let square = Self { tile_size, hexes: None, is_isometric: false, stagger: None, to_screen, projection };
        let diamonds = |size: DVec2| DAffine2::from_mat2(isometric_projection(size).matrix2 * size.y);
        let geometry = match map.orientation.as_str() {
            "orthogonal" => square,
            "oblique" => {
                let projection = DAffine2::from_mat2(DMat2::from_cols(
                    dvec2(1.0, map.skewy / tile_size.x),
                    dvec2(map.skewx / tile_size.y, 1.0),
                ));
                Self { to_screen: projection * to_screen, projection, ..square }
            }
            "isometric" => Self {
                is_isometric: true,
                to_screen: diamonds(tile_size),
                projection: isometric_projection(tile_size),
                ..square
            },
            "staggered" => {
                let stagger = Stagger::of(map, 0);
                let top = stagger.centre(I64Vec2::ZERO) - dvec2(0.0, stagger.size.y / 2.0);
                Self {
                    stagger: Some(stagger),
                    to_screen: DAffine2::from_translation(top) * diamonds(stagger.size),
                    ..square
                }
            }
            "hexagonal" => {
                let stagger = Stagger::of(map, map.hexsidelength);
                let hexes = match (stagger.along == DVec2::X, stagger.is_even) {
                    (true, true) => Hexes::EvenR,
                    (true, false) => Hexes::OddR,
                    (false, true) => Hexes::EvenQ,
                    (false, false) => Hexes::OddQ,
                };
                let to_screen =
                    hexes_to_screen(stagger.along, stagger.size, stagger.pitch, stagger.centre(I64Vec2::ZERO));
                Self { hexes: Some(hexes), to_screen, ..square }
            }
            other => return Err(FormatError::Unsupported(format!("{other} maps"))),
        };
        let area = geometry.to_screen.matrix2.determinant();
        if area > 0.0 && area.is_finite() {
            Ok(geometry)
        } else {
            Err(FormatError::damaged("the Tiled file", "its tiles have no size"))
        }
    }

    /// As `bevy_ecs_tilemap` draws it, which steps by three quarters of a hex whatever the length of its sides.
    pub fn as_drawn(self) -> Self {
        let Some(hexes) = self.hexes else { return self };
        let along = if hexes.is_pointy() { DVec2::X } else { DVec2::Y };
        Self {
            to_screen: hexes_to_screen(
                along,
                self.tile_size,
                0.75 * self.tile_size.dot(1.0 - along),
                self.to_screen.translation,
            ),
            ..self
        }
    }

    /// How far a layer's offset moves what is in it. Among diamonds, a layer is raised to draw height, and keeps its cells.
    pub fn shift_of_layer(&self, offset: DVec2) -> DVec2 {
        let is_raised = (self.is_isometric || self.stagger.is_some()) && offset.x == 0.0;
        if is_raised { DVec2::ZERO } else { offset }
    }

    pub fn point_of(&self, cell: I64Vec2) -> DVec2 {
        self.hexes.map_or(cell.as_dvec2() + 0.5, |hexes| hexes.offset(IVec2::ZERO, cell.as_ivec2()).as_dvec2())
    }

    pub fn cell_at(&self, point: DVec2) -> I64Vec2 {
        let on_hexes =
            |hexes| GridLayout::default().with_hexes(hexes).point_to_cell(point.as_vec2()).unwrap_or(IVec2::MIN);
        self.hexes.map_or(point.floor().as_ivec2(), on_hexes).as_i64vec2()
    }

    /// The cells that share a border with one.
    pub fn neighbours(&self, cell: I64Vec2) -> Vec<I64Vec2> {
        match self.hexes {
            Some(hexes) => hexes.neighbours(cell.as_ivec2()).map(|next| next.as_i64vec2()).collect(),
            None => I64Vec2::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]).collect(),
        }
    }

    pub fn centre(&self, cell: I64Vec2) -> DVec2 {
        self.to_screen.transform_point2(self.point_of(cell))
    }

    /// By the tile's place in its layer.
    pub fn centre_of_tile(&self, tile: I64Vec2) -> DVec2 {
        self.stagger.map_or_else(|| self.centre(tile), |stagger| stagger.centre(tile))
    }

    /// Gives the cell of a tile in a layer with an offset in pixels: the one whose centre it then covers.
    pub fn placer(self, offset: DVec2) -> impl Fn(I64Vec2) -> I64Vec2 {
        let from_screen = self.to_screen.inverse();
        let shift = from_screen.transform_vector2(offset);
        let whole_cells = (shift - 0.5).ceil().as_ivec2().as_i64vec2();
        move |tile| match (self.hexes, self.stagger) {
            (Some(_), _) if offset != DVec2::ZERO => self.cell_at(self.point_of(tile) + shift),
            (_, Some(stagger)) => self.cell_at(from_screen.transform_point2(stagger.centre(tile))) + whole_cells,
            _ => tile + whole_cells,
        }
    }
}

/// Regular hexes that are 1 apart lie in lines that are half the root of 3 apart.
fn hexes_to_screen(along: DVec2, size: DVec2, pitch: f64, first_centre: DVec2) -> DAffine2 {
    DAffine2::from_scale_angle_translation(
        along * size + (1.0 - along) * pitch * 2.0 / 3.0_f64.sqrt(),
        0.0,
        first_centre,
    )
}
