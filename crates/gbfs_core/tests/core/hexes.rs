//! Hexes, held to the `hexx` crate.

use gbfs_core::{
    CellRect, Diagonals, Grid, GridLayout, Hexes, IVec2, PathQuery, Refusal, Search, Setting, Unit, ivec2,
};
use glam::{Vec2, vec2};
use hexx::{Hex, HexLayout, HexOrientation, OffsetHexMode, algorithms::a_star};

use crate::{
    failure,
    model::Mover,
    random::{self, for_seeds},
};

pub const LAYOUTS: [Hexes; 4] = [Hexes::OddR, Hexes::EvenR, Hexes::OddQ, Hexes::EvenQ];

fn as_hexx_says(hexes: Hexes) -> (OffsetHexMode, HexOrientation) {
    match hexes {
        Hexes::OddR => (OffsetHexMode::Odd, HexOrientation::Pointy),
        Hexes::EvenR => (OffsetHexMode::Even, HexOrientation::Pointy),
        Hexes::OddQ => (OffsetHexMode::Odd, HexOrientation::Flat),
        _ => (OffsetHexMode::Even, HexOrientation::Flat),
    }
}

pub fn to_hexx(hexes: Hexes, cell: IVec2) -> Hex {
    let (mode, orientation) = as_hexx_says(hexes);
    Hex::from_offset_coordinates(cell.into(), mode, orientation)
}

fn from_hexx(hexes: Hexes, hex: Hex) -> IVec2 {
    let (mode, orientation) = as_hexx_says(hexes);
    hex.to_offset_coordinates(mode, orientation).into()
}

pub fn hex_distance(hexes: Hexes, a: IVec2, b: IVec2) -> u32 {
    to_hexx(hexes, a).unsigned_distance_to(to_hexx(hexes, b))
}

/// The line between two cells, nudged to either side. Each step takes the neighbour that is nearest to it.
pub fn hex_lines(hexes: Hexes, from: IVec2, to: IVec2) -> [Vec<IVec2>; 2] {
    let (start, steps) = (to_hexx(hexes, from), hex_distance(hexes, from, to));
    let along = to_hexx(hexes, to) - start;
    [1e-6, -1e-6].map(|nudge| {
        let mut line = vec![Hex::ZERO];
        for step in 1..=steps {
            let share = f64::from(step) / f64::from(steps);
            let gap = |hex: &Hex| {
                let q = f64::from(along.x) * share + nudge - f64::from(hex.x);
                let r = f64::from(along.y) * share + 2.0 * nudge - f64::from(hex.y);
                q * q + q * r + r * r
            };
            let nearest = line[line.len() - 1].all_neighbors().into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            line.push(nearest.unwrap());
        }
        line.into_iter().map(|hex| from_hexx(hexes, start + hex)).collect()
    })
}

#[test]
fn coordinates_distances_and_lines_agree_with_hexx() {
    let cells = CellRect::new(ivec2(-5, -5), ivec2(5, 5)).cells();
    for (hexes, from) in LAYOUTS.into_iter().flat_map(|hexes| cells.clone().map(move |cell| (hexes, cell))) {
        let hex = to_hexx(hexes, from);
        assert_eq!((hexes.to_axial(from).to_array(), hexes.from_axial(hexes.to_axial(from))), (hex.to_array(), from));
        assert_eq!(
            hexes.neighbours(from).filter(|&next| hex.all_neighbors().contains(&to_hexx(hexes, next))).count(),
            6
        );
        for to in cells.clone() {
            assert_eq!(hexes.distance(from, to), hex_distance(hexes, from, to));
            let lines = hex_lines(hexes, from, to);
            assert!(lines.contains(&hexes.line(from, to).collect()));
            // Along an edge, `hexx` takes either side.
            let theirs = hex.line_to(to_hexx(hexes, to)).map(|hex| from_hexx(hexes, hex));
            assert!(theirs.enumerate().all(|(step, cell)| lines.iter().any(|line| line[step] == cell)));
        }
    }
}

#[test]
fn world_positions_agree_with_hexx() {
    for hexes in LAYOUTS {
        let theirs = HexLayout { orientation: as_hexx_says(hexes).1, origin: Vec2::ZERO, scale: Vec2::splat(10.0) };
        let width = 10.0 * 3_f32.sqrt();
        for ours in [GridLayout::xy_up(width), GridLayout::xz(width)].map(|layout| layout.with_hexes(hexes)) {
            for cell in CellRect::new(ivec2(-20, -20), ivec2(20, 20)).cells() {
                let on_plane = |position: Vec2| ours.offset_to_world(position / width);
                assert!(
                    ours.cell_to_world(cell).abs_diff_eq(on_plane(theirs.hex_to_world_pos(to_hexx(hexes, cell))), 1e-2)
                );
                let anywhere = cell.as_vec2() * 3.17 + vec2(0.013, 0.029);
                assert_eq!(
                    ours.world_to_cell(on_plane(anywhere)),
                    Some(from_hexx(hexes, theirs.world_pos_to_hex(anywhere)))
                );
            }
        }
    }
}

#[test]
fn cheapest_paths_cost_what_those_of_hexx_do() {
    for_seeds(25, |rng| {
        for hexes in LAYOUTS {
            let (mut model, mover) = (random::model(rng), Mover::plain());
            (model.hexes, model.rule, model.diagonal) = (Some(hexes), Diagonals::Strict, 3363);
            let cost = |hex| {
                Some(from_hexx(hexes, hex))
                    .filter(|&cell| model.fits(&mover, cell))
                    .map(|cell| u32::from(model.costs[&cell]))
            };
            let [start, goal] = [(); 2].map(|()| random::likely_open(rng, &model, &mover));
            let theirs = a_star(to_hexx(hexes, start), to_hexx(hexes, goal), |_, to| cost(to));
            let ours = model.to_grid().search(&PathQuery::new(start, goal).with_search(Search::Optimal));
            let price = |path: Vec<Hex>| path[1..].iter().filter_map(|&hex| cost(hex)).sum::<u32>().into();
            assert_eq!(ours.ok().map(|path| path.cost()), theirs.map(price));
        }
    });
}

#[test]
fn what_is_for_squares_only_is_refused() {
    let (grid, query) = (Grid::new(4, 4).unwrap().with_hexes(Hexes::OddQ), PathQuery::new(IVec2::ZERO, IVec2::ONE));
    let refusal = |grid: &Grid, query: PathQuery| failure(grid.search(&query));
    assert_eq!(refusal(&grid, query.clone().with_smoothing()), Refusal::NotOnHexes(Setting::Smoothing).into());
    assert_eq!(refusal(&grid, query.clone().with_unit(Unit::of_size(2))), Refusal::NotOnHexes(Setting::BigUnit).into());
    assert_eq!(refusal(&grid.with_diagonals(Diagonals::Never), query), Refusal::NotOnHexes(Setting::Diagonals).into());
}
