//! All that can be seen from a cell, by shadowcasting.
//!
//! The plane is cut into sectors, and each is swept ring by ring. A line from the viewer is named by its *slope*, from 0
//! on one side of the sector to 1 on the other. A line on the very edge of a shadow passes through a corner, where the
//! diagonal rule decides, so it is followed cell by cell. That makes the field agree exactly with a line of sight.

use std::cmp::Ordering;

use glam::{IVec2, ivec2};

use crate::{
    geometry::{direction::Dir, rect::CellRect},
    grid::Grid,
    map::sight::Scene,
    model::goal::Radius,
};

/// The corners of a ring of hexes, in axial coordinates.
const HEX_CORNERS: [IVec2; 6] = [ivec2(1, 0), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(0, -1), ivec2(1, -1)];

impl Grid {
    /// The cells within `radius` of `from` that have [line of sight](Grid::line_of_sight) to it, row by row.
    ///
    /// They include the walls that are in view, and `from` itself. It takes time in proportion to the area that is seen.
    ///
    /// ```
    /// use gbfs_core::{Grid, Radius, ivec2};
    ///
    /// let grid = Grid::from_ascii("..#.")?;
    /// assert_eq!(grid.field_of_view(ivec2(0, 0), Radius::Euclidean(8)), [ivec2(0, 0), ivec2(1, 0), ivec2(2, 0)]);
    /// # Ok::<(), gbfs_core::GridError>(())
    /// ```
    pub fn field_of_view(&self, from: IVec2, radius: Radius) -> Vec<IVec2> {
        if !self.contains(from) {
            return Vec::new();
        }
        let (board, scene) = (&*self.base.board, Scene::around(&self.base.board, from));
        let depth = radius.cells().min(board.topology.first.size().element_sum()) + 2;
        let around = |cell| CellRect::from(cell).grown(1).cells();

        let mut seen = cast(scene, from, depth);
        let walls_behind = |&before: &IVec2| {
            around(before).filter(move |&wall| !scene.is_clear(wall) && scene.faces(wall, before, from))
        };
        seen.extend(Vec::from_iter(seen.iter().flat_map(walls_behind)));
        // A viewer that blocks sight sees whoever sees one of its faces.
        for before in around(from).filter(|&before| !scene.is_clear(from) && scene.is_clear(before)) {
            seen.extend(cast(scene, before, depth).into_iter().filter(|&other| scene.faces(from, before, other)));
        }

        let is_near =
            |&cell: &IVec2| board.topology.shifts().any(|shift| radius.spans(board.hexes, from, (cell + shift).into()));
        let nearest = seen.into_iter().filter(|&cell| scene.is_nearest_copy(cell - from));
        let mut cells: Vec<_> = nearest.filter_map(|cell| scene.on_map(cell)).filter(is_near).collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        cells
    }
}

/// The cells to which the line from `origin` is clear, up to `depth` rings away. Some come twice.
fn cast(scene: Scene, origin: IVec2, depth: i32) -> Vec<IVec2> {
    let axes: Vec<_> = match scene.board.hexes {
        Some(_) => (0..6).map(|index| [HEX_CORNERS[index], HEX_CORNERS[(index + 2) % 6]]).collect(),
        None => {
            Dir::STRAIGHT.iter().flat_map(|dir| [2, -2].map(|turn| [dir.offset(), dir.turned(turn).offset()])).collect()
        }
    };
    let mut seen = vec![origin];
    for [outward, along] in axes {
        let (sector, mut lit) = (Sector { scene, origin, outward, along }, vec![[Slope(0, 1), Slope(1, 1)]]);
        for ring in 1..=depth {
            lit = lit.into_iter().flat_map(|light| sector.sweep(ring, light, &mut seen)).collect();
            if lit.is_empty() {
                break;
            }
        }
    }
    seen
}

/// A fraction whose second number is above 0.
#[derive(Clone, Copy)]
struct Slope(i64, i64);

impl Slope {
    fn cmp(self, other: Self) -> Ordering {
        (self.0 * other.1).cmp(&(other.0 * self.1))
    }

    fn is_below(self, other: Self) -> bool {
        self.cmp(other).is_lt()
    }
}

/// The slopes between two. Light includes both, and a shadow neither.
type Arc = [Slope; 2];

#[derive(Clone, Copy)]
struct Sector<'a> {
    scene: Scene<'a>,
    origin: IVec2,
    /// From one ring to the next, and from one cell of a ring to the next. On hexes they are axial.
    outward: IVec2,
    along: IVec2,
}

impl Sector<'_> {
    fn cell(self, ring: i32, place: i32) -> IVec2 {
        let offset = self.outward * ring + self.along * place;
        self.scene
            .board
            .hexes
            .map_or(self.origin + offset, |hexes| hexes.from_axial(hexes.to_axial(self.origin) + offset))
    }

    /// The slopes of the lines that pass through a cell.
    fn arc(self, ring: i32, place: i32) -> Arc {
        let (ring, place, width) =
            (i64::from(2 * ring), i64::from(2 * place), i64::from(self.scene.board.hexes.is_none()));
        if ring == 0 {
            [Slope(-1, 1), Slope(2, 1)]
        } else {
            [Slope(place - 1, ring + width), Slope(place + 1, ring - width)]
        }
    }

    /// Adds the cells of a ring that an arc of light shows, and returns what is left of that beyond them.
    fn sweep(self, ring: i32, light @ [low, high]: Arc, seen: &mut Vec<IVec2>) -> Vec<Arc> {
        let place_at = |slope: Slope| (slope.0 * i64::from(ring) / slope.1) as i32;
        let mut lit = vec![light];
        let places = (place_at(low) - 1).max(0)..=(place_at(high) + 2).min(ring);
        for place in places.clone() {
            let (cell, [from, to]) = (self.cell(ring, place), self.arc(ring, place));
            let other = if self.scene.board.hexes.is_some() { (ring - 1, place - 1) } else { (ring, place - 1) };
            for (ring, place) in
                [(ring - 1, place), other].into_iter().filter(|&(ring, place)| (0..=ring).contains(&place))
            {
                // A thin wall stops the lines that pass through the cells on both its sides.
                if self.scene.thin_walls(cell).contains(Dir::toward(self.cell(ring, place) - cell)) {
                    let [other_from, other_to] = self.arc(ring, place);
                    shade(
                        &mut lit,
                        [
                            if from.is_below(other_from) { other_from } else { from },
                            if to.is_below(other_to) { to } else { other_to },
                        ],
                    );
                }
            }
        }
        for place in places.clone() {
            let (cell, centre) = (self.cell(ring, place), Slope(place.into(), ring.into()));
            let shows = |&[low, high]: &Arc| match [low.cmp(centre), centre.cmp(high)] {
                [Ordering::Less, Ordering::Less] => true,
                [Ordering::Greater, _] | [_, Ordering::Greater] => false,
                _ => self.scene.is_line_clear(self.origin, cell, &mut 0),
            };
            seen.extend(lit.iter().any(shows).then_some(cell));
        }
        for place in places.filter(|&place| !self.scene.is_clear(self.cell(ring, place))) {
            shade(&mut lit, self.arc(ring, place));
        }
        lit
    }
}

fn shade(lit: &mut Vec<Arc>, [from, to]: Arc) {
    let left_of = |&[low, high]: &Arc| match from.is_below(high) && low.is_below(to) && from.is_below(to) {
        true => [Some([low, from]), Some([to, high])].map(|part| part.filter(|&[low, high]| !high.is_below(low))),
        false => [Some([low, high]), None],
    };
    *lit = lit.iter().flat_map(left_of).flatten().collect();
}
