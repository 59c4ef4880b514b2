//! Every feature mixed, and held to what the naive model allows.

use std::collections::{HashMap, HashSet};

use gbfs_core::{AgentEvent, AgentId, AgentState, Goal, GridLayout, Objective, Position, Radius, Reach, Step, Travel};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::game::{Game, TOP_SPEED};
use crate::random::for_seeds;

/// The frames in which the game acts, and the seconds that it then leaves its agents alone.
const BUSY_FRAMES: usize = 600;
const QUIET_SECONDS: f32 = 30.0;
/// An agent says that it is blocked after eight times its patience at the latest.
const LONGEST_SILENCE: f32 = 20.0;

#[derive(Default)]
struct Checker {
    /// Since when each agent has stood where it is, with no word.
    silent_since: HashMap<AgentId, f32>,
    /// Those that have had an order to snap since they last stood on open ground.
    diggers: HashSet<AgentId>,
}

impl Checker {
    fn tick(&mut self, game: &mut Game) {
        let before: Vec<_> = game.movers.keys().map(|&agent| (agent, game.stage.position(agent))).collect();
        game.stage.events.clear();
        game.stage.tick();
        for (agent, old) in before {
            if game.stage.sim.order_of(agent).is_some_and(|order| order.options.snap) {
                self.diggers.insert(agent);
            } else if game.models[usize::from(old.map.0)].fits(&game.movers[&agent], old.cell) {
                self.diggers.remove(&agent);
            }
            check_move(game, agent, old, self.diggers.contains(&agent));
            check_arrivals(game, agent);
            let (stage, now) = (&game.stage, game.stage.seconds());
            // A member that waits for its group is waiting for a plan.
            let is_mustering = stage.sim.state(agent) == AgentState::Pending
                && stage.sim.order_of(agent).is_some_and(|order| order.options.group.is_some())
                && stage.sim.agents().any(|other| stage.sim.state(other) == AgentState::Found);
            let is_silent = matches!(stage.sim.state(agent), AgentState::Found | AgentState::Pending)
                && !is_mustering
                && stage.position(agent) == old
                && stage.sim.blocked_by(agent).is_none()
                && stage.count(agent, |event| !matches!(event, AgentEvent::PathFound { .. })) == 0;
            let since = self.silent_since.entry(agent).or_insert(now);
            *since = if is_silent { *since } else { now };
            assert!(now - *since < LONGEST_SILENCE, "{agent:?} is left standing:\n{}", stage.picture());
        }
    }
}

/// Nobody jumps, or enters a wall.
fn check_move(game: &Game, agent: AgentId, old: Position, may_dig: bool) {
    let (stage, mover, new) = (&game.stage, &game.movers[&agent], game.stage.position(agent));
    let (model, [from, to]) = (&game.models[usize::from(new.map.0)], [old.cell, new.cell]);
    if new.map != old.map {
        let ends =
            |map: gbfs_core::MapId| stage.grids[usize::from(map.0)].portals().map(|own| [own.entrance(), own.exit()]);
        let has_portal = ends(old.map).any(|ends| ends == [from, to]) || ends(new.map).any(|ends| ends == [to, from]);
        return assert!(has_portal && model.fits(mover, to), "{agent:?} warps from {old:?} to {new:?}");
    }
    let is_link =
        stage.count(agent, |event| matches!(event, AgentEvent::Stepped(Step { travel: Travel::Link, .. }))) > 0;
    // Over a seam or up the stairs, a body is in the next cell from the middle of its step on.
    if from != to && (is_link || from.chebyshev_distance(to) > 1) {
        return assert!(model.link(mover, from, to).is_some(), "{agent:?} takes no link from {from} to {to}");
    }
    // Seen from one cell, so that a map far from the origin loses no precision.
    let layout = model.hexes.map_or(GridLayout::xy(1.0), |hexes| GridLayout::xy(1.0).with_hexes(hexes));
    let point = |position: Position| Position { cell: position.cell - (from & !1), ..position }.point(&layout, 1);
    let distance = layout.point_to_world(point(new)).distance(layout.point_to_world(point(old)));
    assert!(distance <= 1.3 * TOP_SPEED * stage.frame.as_secs_f32(), "{agent:?} jumps from {old:?} to {new:?}");
    // One that snaps may dig itself out of a wall.
    let digs =
        || may_dig && !model.fits(mover, from) && model.is_next_to(mover, from, to) && is_in_wall(game, agent, old);
    // A smoothed line may clip a cell so briefly that no frame ends there.
    let leads_on = |cell| model.step(mover, from, cell).and(model.step(mover, cell, to)).is_some();
    let is_between = |event: &AgentEvent| matches!(event, AgentEvent::Stepped(step) if leads_on(step.to));
    let is_legal = from == to
        || stage.count(agent, is_between) > 0
        || model.step(mover, from, to).is_some()
        || model.lets_out(mover, from, to)
        || digs();
    assert!(is_legal, "{agent:?} may not step from {from} to {to}:\n{}", stage.picture());
}

fn is_in_wall(game: &Game, agent: AgentId, position: Position) -> bool {
    let (mut bare, mover) = (game.models[usize::from(position.map.0)].clone(), &game.movers[&agent]);
    bare.obstacles.clear();
    bare.clear_obstacles.clear();
    mover.covers(position.cell).any(|cell| !bare.is_floor(mover, cell))
}

/// Every `Arrived` is true, or says that it is not at the goal, and has a reason for that.
fn check_arrivals(game: &Game, agent: AgentId) {
    let (stage, mover) = (&game.stage, &game.movers[&agent]);
    for (_, event) in stage.events.iter().filter(|(own, _)| *own == agent) {
        let &AgentEvent::Arrived { cell, is_at_goal } = event else { continue };
        let (order, map) = (stage.sim.order_of(agent).unwrap(), usize::from(stage.position(agent).map.0));
        let goal = match &order.objective {
            Objective::Goal(goal) => goal.clone(),
            Objective::Through(goals) | Objective::Patrol(goals) => goals[goals.len() - 1].clone(),
            &Objective::Field(field) => stage.sim.field(field).unwrap().goal().clone(),
            &Objective::Chase(target, reach) => {
                let area = stage.sim.unit(target).unwrap().footprint(stage.cell(target));
                let is_one_cell = reach == Reach::Within(Radius::Euclidean(0));
                if is_one_cell { Goal::Cell(area.min()) } else { Goal::Near(area, reach) }
            }
            other => panic!("{other:?} is not checked"),
        };
        let model = &game.models[map];
        let is_on_floor = order.options.floor.is_none_or(|floor| stage.grids[map].floor() == Some(floor));
        assert!(is_on_floor && model.fits(mover, cell), "{agent:?} arrives on {cell}, where it can't be");
        // A formation has its places round one cell.
        let may_stand_beside = matches!(goal, Goal::Cell(_)) && (!is_at_goal || order.options.group.is_some());
        let is_snapped = order.options.snap && (!is_at_goal || order.options.group.is_some());
        let is_chase = matches!((&order.objective, &goal), (Objective::Chase(..), Goal::Cell(_)));
        let holds = model.ends(mover, &goal).contains(&cell);
        assert!(holds || may_stand_beside || is_snapped || is_chase, "{agent:?} arrives on {cell}, not at {goal:?}");
    }
}

#[test]
fn nobody_jumps_or_is_left_standing_and_all_come_to_rest() {
    for_seeds(400, |rng| {
        let (mut game, mut checker) = (Game::new(rng), Checker::default());
        for _ in 0..BUSY_FRAMES {
            game.act(rng);
            checker.tick(&mut game);
        }
        let end = game.stage.seconds() + QUIET_SECONDS;
        while game.stage.seconds() < end {
            checker.tick(&mut game);
        }
        for &agent in game.movers.keys() {
            game.stage.sim.set_queue(agent, []);
            game.stage.sim.stop(agent);
        }
        // One that has been built over keeps trying to get out, and pushing for that, as if it had an order.
        game.stage.run(5.0);
        let is_buried = |(&agent, mover)| {
            let position = game.stage.position(agent);
            !game.models[usize::from(position.map.0)].fits(mover, position.cell)
        };
        let buried: Vec<_> = game.movers.iter().filter(|&own| is_buried(own)).map(|(&agent, _)| agent).collect();
        buried.into_iter().for_each(|agent| _ = game.stage.sim.remove(agent));
        game.stage.until_rest(25.0);
    });
}

#[test]
fn a_copy_plays_on_exactly() {
    for_seeds(150, |rng| {
        let mut game = Game::new(rng);
        let mut copy = game.clone();
        for frame in 0..BUSY_FRAMES {
            let seed = rng.random();
            for game in [&mut game, &mut copy] {
                game.stage.events.clear();
                game.act(&mut StdRng::seed_from_u64(seed));
            }
            match rng.random_range(0..80) {
                0 => copy = game.clone(),
                #[cfg(feature = "serde")]
                1 => (copy.stage.grids, copy.stage.sim) = game.stage.saved_and_loaded(),
                _ => {}
            }
            let [original, copied] = [&mut game, &mut copy].map(|Game { stage, .. }| {
                stage.advance();
                let positions: Vec<_> = stage.sim.agents().map(|agent| stage.position(agent)).collect();
                (positions, stage.events.clone(), stage.sim.checksum(), stage.sim.work())
            });
            assert_eq!(original, copied, "in frame {frame}");
        }
    });
}
