//! The playground's one state, and the truth of its lessons.

use bevy::prelude::*;
use bevy_gbfs::{AgentState, Hexes, Wrap, prelude::*};

use crate::model::{
    brush::{Paint, Stroke},
    crowd::{Crowd, TICKS_A_SECOND},
    files,
    generators::{Generator, Recipe},
    history::History,
    lessons::{CONTESTS, COURSE, Lesson},
    link,
    marches::March,
    scene::{Scene, Setup},
    terrain::{Traveller, WATER},
};

const LAKE: Paint = Paint::Ground(Tile::FLOOR, WATER);

fn made(generator: Generator, hexes: Option<Hexes>) -> Scene {
    generator.grid(Recipe::default(), hexes).into()
}

fn draw(scene: &mut Scene, paint: Paint, points: impl IntoIterator<Item = Vec2>) {
    let mut points = points.into_iter().peekable();
    let mut stroke = Stroke::new(scene, paint, 1, 0, *points.peek().unwrap());
    points.for_each(|point| stroke.move_to(scene, point).unwrap());
    scene.settle();
}

fn path(scene: &Scene, search: Search) -> Result<Path, Failure> {
    let query = PathQuery::new(scene.start, scene.goal.unwrap()).with_search(search).with_unit(scene.unit());
    scene.grid.search(&query).map_err(|error| error.reason().clone())
}

/// The lesson's cost and cells expanded for one of its searches, after a check that its text makes these claims.
fn figures(lesson: &Lesson, search: usize, claims: &[&str]) -> (f64, u64) {
    assert!(claims.iter().all(|claim| lesson.text.contains(claim)), "{}", lesson.text);
    let figures = lesson.figures[search];
    (figures.cost.map_or(f64::INFINITY, |cost| cost.in_cells()), figures.expanded)
}

fn wades(lesson: &Lesson, search: &Search) -> bool {
    path(&lesson.scene, search.clone())
        .unwrap()
        .cells()
        .iter()
        .any(|&cell| lesson.scene.grid.tile(cell) != Some(Tile::FLOOR))
}

fn cheapest(lesson: &Lesson) -> f64 {
    path(&lesson.scene, Search::Optimal).unwrap().cost().in_cells()
}

#[test]
fn each_step_of_the_course_changes_one_thing_and_does_what_it_says() {
    let [walk, plain, greedy, guided] = &*COURSE;
    assert!(figures(walk, 0, &["gets stuck"]).0.is_infinite());
    let (cost, by_cells) = figures(plain, 0, &["gets there", "wades", "three times the cheapest"]);
    assert_eq!((cost / cheapest(plain)).round(), 3.0);
    let (cost, by_jumps) = figures(greedy, 0, &["under a fifth as many cells", "still wades"]);
    assert!(by_jumps * 5 < by_cells);
    let with_guide = figures(guided, 0, &["search is the same", "round both", "under half the cost", "fewer cells"]);
    assert!(with_guide.0 * 2.0 < cost && with_guide.1 < by_jumps);
    assert_eq!([plain, greedy, guided].map(|lesson| wades(lesson, &lesson.scene.searches.0)), [true, true, false]);
    assert_eq!(guided.scene.setup, Setup { guide: true, ..greedy.scene.setup.clone() });
}

#[test]
fn each_contest_does_what_it_says() {
    let [trap, dead_end, swamp] = &*CONTESTS;
    let (greedy, a_star) = (figures(trap, 0, &[]), figures(trap, 1, &["A* expands more cells", "cheapest way"]));
    assert!(a_star.1 > greedy.1 && a_star.0 == cheapest(trap) && greedy.0 > a_star.0);
    assert!(
        figures(dead_end, 0, &["gets stuck"]).0.is_infinite() && figures(dead_end, 1, &["gets there"]).0.is_finite()
    );
    assert!(figures(swamp, 1, &["goes round for less"]).0 < figures(swamp, 0, &["wades"]).0);
    assert!(wades(swamp, &swamp.scene.searches.0) && !wades(swamp, &Search::Auto));
}

#[test]
fn a_lesson_is_named_as_in_the_menu_and_ends_with_any_change() {
    for lesson in COURSE.iter().chain(&*CONTESTS) {
        let from_link = link::read(&link::write(&lesson.scene).unwrap()).ok().unwrap();
        assert_eq!(Lesson::of(&from_link).map(|own| own.name), Some(lesson.name));
        let changes: [fn(&mut Scene); 4] = [
            |scene| scene.grid.set_diagonals(Diagonals::Never),
            |scene| scene.searches.0 = Search::Optimal,
            |scene| scene.traveller = Traveller::Flier,
            |scene| draw(scene, Paint::Ground(Tile::Floor(2), WATER), [vec2(1.5, 1.5)]),
        ];
        for change in changes {
            let mut scene = lesson.scene.clone();
            change(&mut scene);
            assert!(Lesson::of(&scene).is_none());
        }
    }
}

#[test]
fn every_scene_comes_back_from_its_link_and_its_file_under_any_name() {
    for (generator, hexes) in Generator::ALL.into_iter().flat_map(|own| [(own, None), (own, Some(Hexes::OddR))]) {
        let mut scene = made(generator, hexes).reshaped(hexes, Some(Wrap::X)).unwrap();
        draw(&mut scene, LAKE, [vec2(3.0, 3.0), vec2(9.0, 4.0)]);
        (scene.goal, scene.sight, scene.wanderers) = (Some(IVec2::ONE), true, 7);
        let linked = link::read(&link::write(&scene).unwrap()).ok().unwrap();
        assert!(linked.grid == scene.grid && linked.setup == scene.setup, "{generator:?}");
        let (_, text) = files::write(&scene.grid);
        assert!(files::open_any(vec![("mylevel.json", text.as_bytes())]).ok().unwrap().0 == scene.grid);
    }
}

#[test]
fn a_link_of_format_1_opens_and_a_cut_one_is_explained() {
    let text = include_str!("../../web/link-1.txt").trim();
    let scene = link::read(text).ok().unwrap();
    assert_eq!((scene.grid.size(), scene.goal), (uvec2(20, 11), Some(ivec2(18, 9))));
    assert!((0..text.len() - 8).all(|length| link::read(&text[..length]).is_err_and(|notice| notice.fault.is_some())));
}

#[test]
fn a_file_in_doubt_offers_its_readings_and_a_cut_one_plain_words() {
    let map = include_str!("../../assets/maps/garden.tmx").replace("name=\"Walls\"", "name=\"Trees\"");
    let tileset = ("garden.tsx", &include_bytes!("../../assets/maps/garden.tsx")[..]);
    let choice = files::open_any(vec![tileset, ("garden.tmx", map.as_bytes())]).err().unwrap().choice.unwrap();
    let index = choice.readings.iter().position(|reading| reading.wall_rule.contains("Trees")).unwrap();
    let (grid, notice) = files::choose(&choice, index).ok().unwrap();
    assert_eq!(grid.cells().filter(|&cell| !grid.is_open(cell)).count(), choice.readings[index].walls);
    assert_eq!(notice.choice.unwrap().chosen, Some(index));
    let cut = files::open_any(vec![("garden.tmx", &map.as_bytes()[..300])]).err().unwrap();
    assert!(cut.text.contains("cut short") && cut.fault.is_some(), "{}", cut.text);
}

#[test]
fn no_step_of_the_history_is_lost() {
    let mut scene = made(Generator::Empty, None);
    let mut history = History::new(&scene);
    draw(&mut scene, Paint::WALL, [vec2(9.5, 1.5), vec2(9.5, 9.5)]);
    history.record(&scene);
    history.record(&COURSE[0].scene);
    assert!(history.undo() == scene && history.redo() == COURSE[0].scene);
    history.undo();
    let mut other = history.undo();
    other.goal = Some(IVec2::ONE);
    history.record(&other);
    assert!(std::iter::from_fn(|| history.can_undo().then(|| history.undo())).any(|step| step == scene));
}

#[test]
fn a_fence_runs_along_a_stroke_down_the_middle_of_a_column() {
    for (hexes, shake) in
        [None, Some(Hexes::OddR), Some(Hexes::EvenQ)].into_iter().flat_map(|own| [(own, 0.0), (own, 0.15)])
    {
        let mut scene = made(Generator::Empty, hexes);
        let stroke = (0..120).map(|step| vec2(10.5 + shake * (step as f32).sin(), step as f32 / 4.0 - 1.0));
        draw(&mut scene, Paint::Fence, stroke);
        assert!(!scene.grid.connected(ivec2(2, 9), ivec2(30, 9)), "{hexes:?}");
        assert!(scene.grid.barriers().count() <= if hexes.is_some() { 52 } else { 25 }, "{hexes:?} {shake}");
        let layout = scene.grid.fit_layout(GridLayout::default());
        let middle = |[one, other]: [IVec2; 2]| layout.cell_to_point(one).midpoint(layout.cell_to_point(other));
        let mut along: Vec<_> = scene.grid.barriers().map(|barrier| middle(barrier.cells())).collect();
        along.sort_by(|one, other| one.y.total_cmp(&other.y));
        draw(&mut scene, Paint::Fence, along.into_iter().skip(4));
        assert!(scene.grid.connected(ivec2(2, 9), ivec2(30, 9)), "{hexes:?}");
    }
}

#[test]
fn the_trip_outlasts_the_brush_and_a_change_of_shape() {
    let mut scene = made(Generator::Empty, None);
    scene.goal = Some(ivec2(30, 12));
    let (setup, start) = (scene.setup.clone(), scene.start.as_vec2() + 0.5);
    draw(&mut scene, LAKE, [start - Vec2::Y * 3.0, start + Vec2::Y]);
    draw(&mut scene, Paint::WALL, [start + Vec2::NEG_X, start]);
    let hexes = scene.reshaped(Some(Hexes::OddR), None).unwrap();
    assert!([&scene, &hexes].iter().all(|own| own.setup == setup && path(own, Search::Auto).is_ok()));
    assert!(hexes.reshaped(None, None).unwrap().grid == scene.grid);
}

#[test]
fn a_new_map_has_no_crowd_of_the_old_one() {
    let mut old = Scene::of_march(March::Doorway);
    old.wanderers = 3000;
    let mut new = old.on_new_map(Generator::Wilds.grid(Recipe::default(), None));
    assert!(Crowd::of(&new).members.is_empty());
    new.wanderers = 200;
    let mut crowd = Crowd::of(&new);
    for _ in 0..5 * TICKS_A_SECOND {
        crowd.advance();
        assert!(crowd.members.iter().all(|member| new.grid.kind(crowd.position(member).unwrap().cell) != Some(WATER)));
    }
}

#[test]
fn marchers_stop_at_water_in_their_door() {
    let mut scene = Scene::of_march(March::Doorway);
    let mut crowd = Crowd::of(&scene);
    crowd.seek(TICKS_A_SECOND);
    draw(&mut scene, LAKE, [vec2(22.5, 13.5), vec2(22.5, 15.5)]);
    crowd.edit(&scene.grid);
    for _ in 0..10 * TICKS_A_SECOND {
        crowd.advance();
        assert!(crowd.members.iter().all(|member| (crowd.position(member).unwrap().cell.x < 22) == (member.team == 0)));
    }
}

#[test]
fn the_crowd_takes_all_three_bridges_and_plays_again_exactly() {
    let (mut crowd, mut rows, mut checksums) = (Crowd::of(&Scene::of_march(March::Bridges)), [0; 29], Vec::new());
    while !crowd.members.iter().all(|member| crowd.simulation().state(member.agent) == AgentState::Arrived) {
        checksums.push(crowd.simulation().checksum());
        crowd.advance();
        let cells = crowd.members.iter().map(|member| crowd.position(member).unwrap().cell);
        cells.filter(|cell| cell.x == 22).for_each(|cell| rows[cell.y as usize] += 1);
        assert!(crowd.tick() < 40 * TICKS_A_SECOND);
    }
    assert!([5, 14, 23].iter().all(|&row| rows[row] * 8 > rows.iter().sum()), "{rows:?}");
    for tick in [500, 131, 0, 640, 641] {
        crowd.seek(tick);
        assert_eq!(crowd.simulation().checksum(), checksums[tick as usize]);
    }
}
