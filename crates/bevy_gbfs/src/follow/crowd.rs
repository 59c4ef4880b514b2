//! The rounds of the agents with [`Avoidance`]: they propose, the core resolves, and then they move.

use std::collections::BTreeMap;

use bevy::{ecs::query::QueryData, prelude::*};
use gbfs_core::{
    Goal,
    internal::{
        Action, Allowance, Errand, Extent, Fleet, Jam, Leg, Millis, Mover, News, Party, Profile, Report, Roster, Round,
        Stage, Stride, StrideKind,
    },
};

use super::{
    ending::Happening,
    pace::Ahead,
    walker::{Company, Outlook, Scene, Walker, WalkerItem},
};
use crate::{
    order::{
        avoidance::{Avoidance, TrafficMemory},
        events::Blocked,
    },
    plan::planner::OrderedItem,
    world::{
        budget::Spending,
        field::SharedField,
        map::{GridMap, MapId},
    },
};

/// The most rounds in a frame. An agent in traffic takes no more steps than this in one, whatever its speed.
const MOST_ROUNDS: u32 = 64;
/// What a step is taken to take for a steered body that has no speed.
const STEERED_STEP: Millis = 250;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct TrafficPart {
    avoidance: &'static Avoidance,
    memory: &'static mut TrafficMemory,
}

type Agents<'w, 's> = Query<'w, 's, (Walker, TrafficPart)>;

/// The traffic of all maps.
#[derive(Default)]
pub(crate) struct Crowds {
    by_map: BTreeMap<MapId, Crowd>,
    rounds_taken: u32,
}

/// The traffic of one map. Agents are named by their index in the roster.
#[derive(Default)]
struct Crowd {
    /// Each agent's number and entity, in the order of the roster.
    members: Vec<(u64, Entity)>,
    roster: Roster,
    allowance: Allowance,
    /// Those that are between two strides, and may want to go on.
    ready: Vec<usize>,
    /// Those that move in this round, with how far they would get.
    moving: Vec<(usize, u32)>,
    wants_round: bool,
}

impl Crowds {
    /// The first round of a frame: all are entered in the rosters, and those that are in a stride go on with that.
    pub fn open_frame(&mut self, agents: &mut Agents, scene: &mut Scene, units: u64) {
        self.rounds_taken = 0;
        self.by_map.values_mut().for_each(|crowd| crowd.members.clear());
        for (walker, _) in agents.iter() {
            self.by_map.entry(walker.route.map).or_default().members.push((walker.route.number, walker.entity));
        }
        self.by_map.retain(|_, crowd| !crowd.members.is_empty());
        let share = units / self.by_map.len().max(1) as u64;
        for crowd in self.by_map.values_mut() {
            crowd.members.sort();
            crowd.allowance = Allowance::new(share);
            crowd.open_frame(agents, scene);
        }
    }

    pub fn want_round(&self) -> bool {
        self.rounds_taken < MOST_ROUNDS && self.by_map.values().any(|crowd| crowd.wants_round)
    }

    /// A later round: those that are between two strides decide, and those that have begun one move.
    pub fn take_round(&mut self, agents: &mut Agents, scene: &mut Scene, spending: &mut Spending) {
        if !self.want_round() {
            return;
        }
        self.rounds_taken += 1;
        for (&id, crowd) in self.by_map.iter_mut().filter(|(_, crowd)| crowd.wants_round) {
            crowd.wants_round = false;
            let Some(map) = scene.maps.get(id) else { continue };
            let spent = crowd.allowance.spent();
            spending.start_clock();
            crowd.decide(agents, map, scene);
            spending.stop_clock();
            spending.spend(crowd.allowance.spent() - spent);
            crowd.advance(agents, map, scene);
        }
    }
}

impl Crowd {
    fn open_frame(&mut self, agents: &mut Agents, scene: &mut Scene) {
        self.roster.clear();
        self.ready.clear();
        self.wants_round = false;
        let (mut the_map, mut easing) = (None, Vec::new());
        self.members.retain(|&(_, entity)| {
            let Ok((mut walker, part)) = agents.get_mut(entity) else { return false };
            let Some(map) = walker.find_map(scene) else {
                walker.stand_still();
                return false;
            };
            the_map = Some(map);
            walker.keep_in_touch(map, scene);
            if !walker.route.cell().is_some_and(|cell| map.contains(cell)) {
                return false;
            }
            let can_move = walker.can_move() && (walker.follow.speed > 0.0 || walker.is_steered());
            if !can_move && walker.route.step().is_some() {
                halt(&mut walker);
            }
            let field = walker.field(scene.fields);
            let agent = self.roster.enter(
                None,
                profile(&walker, part.avoidance, map, field),
                &walker.route.follower,
                &part.memory,
            );
            if !can_move {
                walker.stand_still();
            } else if walker.follow.acceleration.is_some() {
                easing.push(agent);
            } else {
                walker.open_frame(map, field, scene.seconds, None);
            }
            if walker.route.step().is_some() {
                self.moving.push((agent, walker.reach(map, field)));
            } else if can_move && !(part.memory.is_settled() && is_idle(&walker))
                || walker.stage().is_some() && !is_idle(&walker)
            {
                self.ready.push(agent);
            }
            true
        });
        let Some(map) = the_map else { return };

        let turned = self.roster.turn_back_from_taken_cells(&mut Lending {
            agents,
            members: &self.members,
            fields: scene.fields,
        });
        // Those that ease need to see all the others first.
        for &agent in easing.iter().chain(&turned) {
            let Ok((mut walker, _)) = agents.get_mut(self.members[agent].1) else { continue };
            let field = walker.field(scene.fields);
            if easing.binary_search(&agent).is_ok() {
                let next = walker.route.step().and(walker.route.follower.next_stride(map, field.map(|field| &**field)));
                let wait = next.map(|next| self.roster.wait_for(agent, next.step.to));
                let ahead = wait.map(|wait| wait.map_or(Ahead::Taken, |wait| Ahead::FreeIn(wait as f32 / 1e3)));
                walker.open_frame(map, field, scene.seconds, ahead);
            }
            if let Ok(index) = self.moving.binary_search_by_key(&agent, |&(agent, _)| agent) {
                self.moving[index].1 = walker.reach(map, field);
            }
        }
        self.advance(agents, map, scene);
        self.wants_round = !self.ready.is_empty();
    }

    fn advance(&mut self, agents: &mut Agents, map: &GridMap, scene: &mut Scene) {
        self.moving.iter().for_each(|&(agent, progress)| self.roster.propose(agent, progress));
        let limits = self.roster.limits();
        for (agent, progress) in self.moving.drain(..) {
            let Ok((mut walker, _)) = agents.get_mut(self.members[agent].1) else { continue };
            let limit = limits.get(&agent).copied().unwrap_or(Stride::WHOLE);
            // A body has to be in its new cell before it may let go of the old one.
            let is_early = walker.is_steered() && walker.route.step().is_some_and(|step| step.to != walker.motion.base);
            let progress = walker.route.follower.stride.filter(|_| is_early).map_or(progress, |stride| stride.progress);
            if walker.advance(map, scene, progress, limit, Company::InTraffic) {
                self.ready.push(agent);
                self.wants_round = true;
            }
            self.roster.propose(agent, walker.route.follower.stride.map_or(Stride::WHOLE, |stride| stride.progress));
        }
    }

    fn decide(&mut self, agents: &mut Agents, map: &GridMap, scene: &mut Scene) {
        self.ready.sort_unstable();
        let mut at_end = Vec::new();
        // Observers may have done anything to those that have just finished a stride.
        self.ready.retain(|&agent| {
            let Ok((mut walker, part)) = agents.get_mut(self.members[agent].1) else { return false };
            if !scene.maps.get(walker.route.map).is_some_and(|own| std::ptr::eq(own, map))
                || walker.route.step().is_some()
            {
                return false;
            }
            walker.keep_in_touch(map, scene);
            let field = walker.field(scene.fields);
            let outlook = if walker.can_move() && !walker.holds_still() {
                walker.look_ahead(map, field, scene)
            } else {
                Outlook::Wait
            };
            if !walker.route.cell().is_some_and(|cell| map.contains(cell)) {
                return false;
            }
            self.roster.enter(
                Some(agent),
                profile(&walker, part.avoidance, map, field),
                &walker.route.follower,
                &part.memory,
            );
            match outlook {
                Outlook::Centring => self.moving.push((agent, walker.reach(map, field))),
                Outlook::End => at_end.push((agent, walker.news_at_end(map, field))),
                Outlook::Stride(_) | Outlook::Wait => {}
            }
            matches!(outlook, Outlook::Stride(_) | Outlook::End)
        });
        self.end_ways(at_end, agents, map, scene);

        let mut fleet = Lending { agents, members: &self.members, fields: scene.fields };
        let Report { started, jams } =
            Round::new(map, &mut self.roster, &mut fleet, scene.now, &mut self.allowance).decide(&self.ready);
        for agent in started {
            let Ok((mut walker, _)) = agents.get_mut(self.members[agent].1) else { continue };
            walker.count_step();
            self.moving.push((agent, walker.reach(map, walker.field(scene.fields))));
        }
        self.ready.retain(|&agent| !self.roster.is_in_stride(agent));
        for Jam { agent, blocker, is_new, crowd } in jams {
            let Ok((mut walker, _)) = agents.get_mut(self.members[agent].1) else { continue };
            if is_new {
                let blocked = Blocked { entity: walker.entity, by: self.members[blocker].1 };
                scene.events.push(&walker.route, Happening::Blocked(blocked));
            }
            if matches!(walker.stage(), Some(Stage::Underway(_))) && !crowd.is_empty() {
                walker.tell(scene, News::Stranded);
                walker.ordered.iter_mut().for_each(|ordered| ordered.order.crowd.clone_from(&crowd));
            }
        }
    }

    /// Lets those that have no step ahead arrive, or go on to their next leg, if traffic lets them stay where they are.
    fn end_ways(
        &mut self,
        mut at_end: Vec<(usize, Option<News>)>,
        agents: &mut Agents,
        map: &GridMap,
        scene: &mut Scene,
    ) {
        let mut fleet = Lending { agents, members: &self.members, fields: scene.fields };
        let mut round = Round::new(map, &mut self.roster, &mut fleet, scene.now, &mut self.allowance);
        at_end.retain(|&(agent, news)| {
            matches!(news, Some(News::Stranded | News::AtGoal(Leg::OnTheWay))) || round.may_stay(agent)
        });
        for (agent, news) in at_end {
            let (Some(news), Ok((mut walker, mut part))) = (news, agents.get_mut(self.members[agent].1)) else {
                continue;
            };
            if matches!(walker.tell(scene, news), Action::Arrive | Action::NextLeg) {
                part.memory.note_arrival();
                let profile = profile(&walker, part.avoidance, map, walker.field(scene.fields));
                self.roster.enter(Some(agent), profile, &walker.route.follower, &part.memory);
            }
        }
    }
}

/// Stops an agent in mid-step, so that it holds one cell and not two.
fn halt(walker: &mut WalkerItem) {
    let is_given_up =
        walker.route.follower.stride.is_some_and(|stride| stride.kind == StrideKind::Along && !stride.is_across());
    if let Some(steps) = walker.follow.steps_left.filter(|_| is_given_up) {
        walker.follow.steps_left = Some(steps.saturating_add(1));
    }
    walker.route.follower.halt();
}

/// Whether it has no order to carry out, and no cell to go back to.
fn is_idle(walker: &WalkerItem) -> bool {
    matches!(walker.stage(), None | Some(Stage::Arrived | Stage::Failed(_))) && walker.route.detour().len() == 0
}

fn profile(walker: &WalkerItem, avoidance: &Avoidance, map: &GridMap, field: Option<&SharedField>) -> Profile {
    Profile {
        number: walker.route.number,
        layers: avoidance.layers(),
        at_rest: avoidance.at_rest(),
        errand: errand(walker, map, field),
        step_time: step_time(walker),
        is_steered: walker.is_steered(),
        patience: (avoidance.patience * 1e3) as Millis,
    }
}

fn step_time(walker: &WalkerItem) -> Option<Millis> {
    let (follow, is_in_stride) = (&walker.follow, walker.route.step().is_some());
    if !is_in_stride && (follow.steps_left == Some(0) || walker.holds_still() || !walker.can_move()) {
        return None;
    }
    let speed = if walker.motion.top_speed > 0.0 { walker.motion.top_speed.min(follow.speed) } else { follow.speed };
    if speed > 0.0 { Some((1e3 / speed).min(1e7) as Millis) } else { walker.is_steered().then_some(STEERED_STEP) }
}

fn errand(walker: &WalkerItem, map: &GridMap, field: Option<&SharedField>) -> Errand {
    let (Some(OrderedItem { request, order, .. }), follower) = (&walker.ordered, &walker.route.follower) else {
        return Errand::None;
    };
    let is_on_way = || follower.stride.is_some() || follower.next_stride(map, field.map(|field| &**field)).is_some();
    let has_way = follower.path().is_some() || follower.is_on_field();
    let end = match (order.stage, order.plan.as_ref().map(|plan| plan.query.goal()), follower.path()) {
        (Stage::Queued(..), ..) if has_way && is_on_way() => return Errand::Exact,
        (Stage::Underway(Extent::Partial), _, Some(path)) if is_on_way() => path.end(),
        (Stage::Underway(Extent::Whole), ..) if request.is_exact() => return Errand::Exact,
        (Stage::Underway(Extent::Whole), _, Some(path)) if path.snapped_goal() => path.end(),
        (Stage::Underway(Extent::Whole), Some(&Goal::Cell(cell)), _) => cell,
        (Stage::Underway(Extent::Whole), ..) => return Errand::Exact,
        _ => return Errand::None,
    };
    Errand::Around(end, request.group.map_or(Party::BoundFor(end), Party::Group))
}

/// Lends the agents of one map to the core.
struct Lending<'a, 'w, 's> {
    agents: &'a mut Agents<'w, 's>,
    members: &'a [(u64, Entity)],
    fields: &'a Query<'a, 'a, &'static SharedField>,
}

impl Fleet for Lending<'_, '_, '_> {
    fn mover(&mut self, index: usize) -> Option<Mover<'_>> {
        let (walker, part) = self.agents.get_mut(self.members[index].1).ok()?;
        step_time(&walker)?;
        let field = walker.field(self.fields).map(|field| &**field);
        let order = walker.ordered.map(|ordered| &*ordered.order.into_inner());
        let plan =
            order.filter(|order| order.stage == Stage::Underway(Extent::Whole)).and_then(|order| order.plan.as_ref());
        let (follower, memory) = (&mut walker.route.into_inner().follower, &mut **part.memory.into_inner());
        Some(Mover { follower, memory, field, goal: plan.map(|plan| plan.query.goal()) })
    }
}
