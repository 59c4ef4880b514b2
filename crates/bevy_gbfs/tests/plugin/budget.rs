//! Sharing a frame's work.

use bevy::prelude::*;
use bevy_gbfs::{GuideState, prelude::*};

use crate::game::{Game, Heard, winding};

fn tight(budget: u64) -> Game {
    Game::with(GbfsPlugin::default().with_frame_budget(budget), winding(201))
}

const FAR: IVec2 = ivec2(200, 200);

#[test]
fn hard_requests_hold_up_neither_a_frame_nor_an_easy_one() {
    let mut game = tight(3000);
    let hard: Vec<_> = (0..20).map(|_| game.spawn_at(0, 0, PathRequest::to(FAR))).collect();
    game.ticks(10);
    let easy = game.spawn_at(0, 0, PathRequest::to(ivec2(9, 0)));
    game.update();
    assert_eq!(game.state(easy), PathState::Found);
    for _ in 0..200 {
        game.update();
        assert!(game.last_work() < 4500.0, "{}", game.last_work());
    }
    assert!(hard.iter().all(|&agent| game.heard(agent) == [Heard::Found]));
    assert_eq!(game.last_work(), 0.0);
}

#[test]
fn the_high_go_first_and_the_low_do_not_starve() {
    let mut game = tight(400);
    let request = |priority| PathRequest::to(ivec2(9, 0)).with_priority(priority);
    let low = game.spawn_at(0, 0, request(Priority::Low));
    let normal: Vec<_> = (0..50).map(|_| game.spawn_at(0, 0, request(Priority::Normal))).collect();
    let high = game.spawn_at(0, 0, request(Priority::High));
    game.update();
    assert_eq!(
        [game.state(high), game.state(low), game.state(normal[9])],
        [PathState::Found, PathState::Pending, PathState::Pending]
    );
    for _ in 0..10 {
        (0..5).for_each(|_| _ = game.spawn_at(0, 0, request(Priority::High)));
        game.update();
    }
    assert_eq!([game.state(low), game.state(normal[0])], [PathState::Found, PathState::Found]);
}

#[test]
fn a_new_order_in_every_frame_keeps_its_place() {
    let mut game = tight(400);
    (0..9).for_each(|_| _ = game.spawn_at(0, 0, PathRequest::to(ivec2(9, 0))));
    let restless = game.spawn_at(0, 0, PathRequest::to(IVec2::X));
    for x in 2..8 {
        (0..9).for_each(|_| _ = game.spawn_at(0, 0, PathRequest::to(ivec2(9, 0))));
        game.insert(restless, PathRequest::to(ivec2(x, 0)));
        game.update();
    }
    assert_eq!(game.heard(restless), [Heard::Found]);
}

#[test]
fn a_long_search_ends_though_every_frame_cuts_its_path() {
    // Corridors that are three wide, with a post that moves in each frame to where a path must have run.
    let is_wall = |cell: IVec2| cell.y % 4 == 3 && cell.x != if cell.y % 8 == 3 { 199 } else { 0 };
    let grid = Grid::from_fn(200, 199, |cell| if is_wall(cell) { Tile::Wall } else { Tile::FLOOR }).unwrap();
    let mut game = Game::with(GbfsPlugin::default().with_frame_budget(1000), grid.into());
    let (start, goal) = (IVec2::ZERO, ivec2(100, 198));
    let agent = game.spawn_at(0, 0, PathRequest::to(goal));
    for frame in 0..90 {
        let cells = game.map().find_path(start, goal).unwrap().cells();
        let post = *cells.iter().find(|cell| cell.x == 20 + frame % 20 * 8 && cell.y > frame / 20 * 8 + 3).unwrap();
        game.set(post.x, post.y, Tile::Wall);
        game.update();
        if let Some(path) = game.get::<Route>(agent).path() {
            return assert!(frame > 3 && path.cells().into_iter().all(|cell| game.map().is_open(cell)));
        }
    }
    panic!("the search never ended");
}

#[test]
fn an_outdated_search_does_not_report_unreachable() {
    let mut game = tight(3000);
    // Regions don't know a mask, so it takes a long search to learn that this one cuts the way.
    let shy = Unit::default().with_mask(Mask::new().with_walls([ivec2(100, 198)]));
    let agent = game.spawn_at(0, 0, PathRequest::to(FAR).with_unit(shy));
    game.ticks(2);
    game.set(150, 199, Tile::FLOOR);
    game.ticks(100);
    assert_eq!(game.heard(agent), [Heard::Found]);
}

#[test]
fn the_guide_is_built_and_rebuilt_within_the_budget() {
    let mut game = Game::with(GbfsPlugin::default().with_frame_budget(20_000).with_guide(), winding(201));
    for tile in [Tile::Wall, Tile::FLOOR] {
        game.set(7, 1, tile);
        game.update();
        assert_ne!(game.map().guide_state(), GuideState::Fresh);
        game.until(1000.0, |game| {
            assert!(game.last_work() < 25_000.0);
            game.map().guide_state() == GuideState::Fresh
        });
    }
}

#[test]
fn a_hopeless_search_has_an_outcome_on_a_map_that_keeps_opening() {
    let mut game = tight(3000);
    let shy = Unit::default().with_mask(Mask::new().with_walls([ivec2(100, 198)]));
    let agent = game.spawn_at(0, 0, PathRequest::to(FAR).with_unit(shy));
    for frame in 0..60 {
        game.set(50, 1, if frame % 2 == 0 { Tile::FLOOR } else { Tile::Wall });
        game.update();
    }
    assert_eq!(game.heard(agent).first(), Some(&Heard::Failed(RequestError::Outdated)));
    game.ticks(60);
    assert_eq!(game.state(agent), PathState::Failed(Failure::Unreachable.into()));
}

#[test]
fn a_long_search_of_high_priority_passes_those_that_wait() {
    let mut game = tight(6000);
    let low: Vec<_> = (0..40).map(|_| game.spawn_at(0, 0, PathRequest::to(FAR).with_priority(Priority::Low))).collect();
    game.ticks(15);
    let high = game.spawn_at(0, 0, PathRequest::to(FAR).with_priority(Priority::High));
    game.until(60.0, |game| game.state(high) == PathState::Found);
    assert_eq!(game.state(low[39]), PathState::Pending);
}
