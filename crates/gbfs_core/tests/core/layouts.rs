//! Converting between cells and the world.

use gbfs_core::{CellRect, Grid, GridLayout, ivec2};
use glam::{Vec3, vec2, vec3};

fn layouts() -> [GridLayout; 4] {
    let layouts =
        [GridLayout::xy(32.0), GridLayout::xy_up(0.1), GridLayout::xz(2.5), GridLayout::isometric(vec2(64.0, 32.0))];
    layouts.map(|layout| layout.with_origin(vec3(-7.0, 3.0, 11.0)))
}

#[test]
fn rounding_is_right_below_zero() {
    let (grid, layout) = (Grid::new(4, 4).unwrap(), GridLayout::xy_up(16.0).with_origin(vec3(-32.0, -32.0, 0.0)));
    let cell = |x, y| layout.world_to_cell(vec3(x, y, 0.0)).filter(|&cell| grid.contains(cell));
    assert_eq!([cell(-0.5, -0.5), cell(0.0, 0.0)], [Some(ivec2(1, 1)), Some(ivec2(2, 2))]);
    assert_eq!([cell(32.0, 0.0), cell(f32::NAN, 0.0), cell(-32.5, 0.0)], [None; 3]);
    assert_eq!(layout, GridLayout::xy_up(16.0).centered(grid.size()));
}

#[test]
fn cells_come_back_from_the_world_at_any_depth() {
    for layout in layouts() {
        for cell in CellRect::new(ivec2(-9, -9), ivec2(9, 9)).cells() {
            let above = layout.cell_to_world(cell) + layout.normal() * 50.0;
            assert_eq!(layout.world_to_cell(above), Some(cell));
            let moved = layout.moved_to(above, vec2(0.5, 0.5));
            assert!(moved.abs_diff_eq(layout.cell_to_world(ivec2(0, 0)) + layout.normal() * 50.0, 1e-4));
        }
    }
}

#[test]
fn a_ray_meets_the_cell_it_points_at() {
    for layout in layouts() {
        let centre = layout.cell_to_world(ivec2(3, -2));
        let eye = centre + layout.normal() * 20.0 + layout.offset_to_world(vec2(4.0, 9.0));
        let hit = layout.ray_to_world(eye, (centre - eye).normalize());
        assert_eq!(hit.and_then(|hit| layout.world_to_cell(hit)), Some(ivec2(3, -2)));
        assert_eq!(layout.ray_to_world(eye, eye - centre), None);
        assert_eq!(layout.ray_to_world(eye, layout.offset_to_world(vec2(1.0, 0.0))), None);
    }
}

#[test]
fn a_flat_layout_has_no_cells() {
    for layout in [GridLayout::xy(0.0), GridLayout::xz(f32::NAN), GridLayout::from_axes(Vec3::X, Vec3::X)] {
        assert!(!layout.is_valid() && layout.world_to_cell(Vec3::ONE).is_none());
    }
}
