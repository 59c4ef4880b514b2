//! Fields of view, and what blocks sight.

use gbfs_core::{CellRect, Grid, IVec2, Opacity, Radius, Tile, ivec2};
use rand::RngExt;

use crate::{
    grid,
    random::{self, for_seeds},
};

const FAR: Radius = Radius::Chebyshev(u32::MAX);

#[test]
fn a_field_of_view_is_symmetric_and_agrees_with_every_line() {
    for_seeds(300, |rng| {
        let mut model = if rng.random() { random::rich_model(rng) } else { random::world_model(rng) };
        let mut grid = model.to_grid();
        (0..10).for_each(|_| random::edit(rng, &mut model, &mut grid));
        for from in [(); 4].map(|()| random::cell(rng, &model)) {
            let seen = grid.field_of_view(from, FAR);
            assert_eq!(
                seen,
                Vec::from_iter(model.cells().filter(|&cell| grid.line_of_sight(cell, from))),
                "from {from}"
            );
            let other = random::cell(rng, &model);
            assert_eq!(grid.field_of_view(other, FAR).contains(&from), seen.contains(&other));
        }
    });
}

#[test]
fn every_wall_of_a_room_is_in_view() {
    assert_eq!(grid("@@/..").field_of_view(IVec2::Y, FAR).len(), 4);
    let inside = CellRect::new(IVec2::splat(2), IVec2::splat(5));
    let room = Grid::from_fn(8, 8, |cell| if inside.contains(cell) { Tile::FLOOR } else { Tile::Wall }).unwrap();
    let with_walls: Vec<_> = CellRect::new(IVec2::ONE, IVec2::splat(6)).cells().collect();
    inside.cells().for_each(|from| assert_eq!(room.field_of_view(from, FAR), with_walls));
}

#[test]
fn a_shut_door_hides_and_a_table_does_not() {
    let (mut hall, middle) = (grid("..."), IVec2::X);
    let sees_across = |hall: &Grid| hall.line_of_sight(IVec2::ZERO, ivec2(2, 0));
    hall.set_see_through_obstacles([CellRect::from(middle)]);
    assert!(sees_across(&hall) && !hall.is_open(middle));
    hall.set_see_through_obstacles([]);
    hall.set_opacity([(middle, Opacity::Opaque)]).unwrap();
    assert!(!sees_across(&hall) && hall.is_open(middle));
}
