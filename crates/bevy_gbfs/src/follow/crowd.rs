//! The rounds of the agents with [`Avoidance`]: they propose, the core resolves, and then they move.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use gbfs_core::{
    CellRect, TrafficLayers,
    internal::{Action, Allowance, Jam, Leg, Memory, Millis, News, Report, Roster, Round, Stage, Stride, StrideKind},
};

use super::{
    ending::Happening,
    lending::{Agents, Lending, is_idle, profile},
    pace::Ahead,
    walker::{Company, Outlook, Scene, WalkerItem},
};
use crate::{
    order::{
        avoidance::TrafficMemory,
        events::{Blocked, Stepped},
    },
    world::{
        budget::Spending,
        map::{GridMap, MapId},
    },
};

/// The most rounds in a frame. An agent in traffic takes no more steps than this in one, whatever its speed.
const MOST_ROUNDS: u32 = 64;

/// The units of work that entering one agent in a new roster stands for.
const ENTERING_UNITS: u64 = 20;

/// The traffic of all maps.
#[derive(Default)]
pub(crate) struct Crowds {
    by_map: BTreeMap<MapId, Crowd>,
    rounds_taken: u32,
    clock: Duration,
}

/// The traffic of one map. Agents are named by their index in the roster.
#[derive(Default)]
struct Crowd {
    /// Each agent's number and entity, in the order of the roster.
    members: Vec<(u64, Entity)>,
    /// How many agents have ever joined it.
    admitted: u64,
    roster: Roster,
    allowance: Allowance,
    /// Those that are between two strides, and may want to go on.
    ready: Vec<usize>,
    /// Those that move in this round, with how far they would get.
    moving: Vec<(usize, u32)>,
    wants_round: bool,
    census: Census,
}

/// What the first pass of a frame has found. Its lists are in the order of a query, and have to be sorted.
#[derive(Default)]
struct Census {
    /// Each agent's number and entity.
    present: Vec<(u64, Entity)>,
    has_newcomer: bool,
    /// The agents whose entries may be out of date.
    to_enter: Vec<(u64, Entity)>,
    /// Those that are in a stride, and can't go on until all others have been seen.
    to_move: Vec<(u64, Entity)>,
    /// Those that may want to begin a stride.
    to_ask: Vec<(u64, Entity)>,
}

impl Crowds {
    /// While there is no traffic, the clock waits at a whole second. So it does not matter when a game begins.
    pub fn advance_clock(&mut self, delta: Duration) {
        self.clock = match self.by_map.is_empty() {
            true => Duration::from_secs(self.clock.as_secs() + u64::from(self.clock.subsec_nanos() > 0)),
            false => self.clock + delta,
        };
    }

    pub fn now(&self) -> Millis {
        self.clock.as_millis() as Millis
    }

    /// The first round of a frame: the rosters are brought up to date, and those that are in a stride go on with that.
    pub fn open_frame(&mut self, agents: &mut Agents, scene: &mut Scene, units: u64, spending: &mut Spending) {
        self.rounds_taken = 0;
        for (mut walker, part) in agents.iter_mut() {
            match walker.find_map(scene) {
                Some(map) => {
                    self.by_map.entry(walker.route.map).or_default().meet(&mut walker, &part.memory, map, scene)
                }
                None => walker.stand_still(),
            }
        }
        self.by_map.retain(|_, crowd| !crowd.census.present.is_empty());
        let share = units / self.by_map.len().max(1) as u64;
        for (&id, crowd) in &mut self.by_map {
            crowd.allowance = Allowance::new(share);
            if let Some(map) = scene.maps.get(id) {
                crowd.take_census(agents, map, scene, spending);
            }
        }
    }

    /// Whether an agent with these layers could come to stand on `area` of a map.
    pub fn has_room(&self, map: MapId, area: CellRect, layers: TrafficLayers) -> bool {
        self.by_map.get(&map).is_none_or(|crowd| crowd.roster.has_room(area, layers))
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
    /// Sees to an agent as far as that concerns no other. Most are in a stride with nobody ahead, and need no more.
    fn meet(&mut self, walker: &mut WalkerItem, memory: &TrafficMemory, map: &GridMap, scene: &mut Scene) {
        walker.keep_in_touch(map, scene);
        if !walker.route.cell().is_some_and(|cell| map.contains(cell)) {
            return;
        }
        let (member, field) = ((walker.route.number, walker.entity), walker.field(scene.fields));
        let can_move = walker.can_move() && (walker.follow.speed > 0.0 || walker.is_steered());
        if !can_move {
            halt(walker, scene);
        }
        let index = Some(memory.index).filter(|&index| self.members.get(index) == Some(&member));
        let current = index.filter(|&index| self.roster.is_current(index, &walker.route.follower));
        let (census, is_in_stride) = (&mut self.census, walker.route.step().is_some());
        census.present.push(member);
        census.has_newcomer |= index.is_none();

        // An agent that eases off for the one ahead has to see that first.
        let eases = is_in_stride && walker.follow.acceleration.is_some();
        if can_move && !eases {
            walker.open_frame(map, field, scene.seconds, None);
        }
        match current {
            Some(agent) if is_in_stride && !eases && self.roster.limit(agent).is_none() => {
                let progress = walker.reach(map, field);
                if move_on(&mut self.roster, agent, walker, progress, map, scene) {
                    census.to_ask.push(member);
                }
            }
            Some(_) if is_in_stride => census.to_move.push(member),
            Some(_)
                if can_move && memory.is_napping(scene.now) && matches!(walker.stage(), Some(Stage::Underway(_))) => {}
            _ => {
                census.to_enter.push(member);
                if is_in_stride {
                    census.to_move.push(member);
                } else if !is_idle(walker) || can_move && !memory.is_settled() {
                    census.to_ask.push(member);
                }
            }
        }
    }

    /// The rest of the first round, in the order of the agents' numbers.
    fn take_census(&mut self, agents: &mut Agents, map: &GridMap, scene: &mut Scene, spending: &mut Spending) {
        let mut census = std::mem::take(&mut self.census);
        let is_anew = census.has_newcomer || census.present.len() != self.members.len();
        if is_anew {
            self.roster.clear();
            census.present.sort();
            spending.spend(ENTERING_UNITS * census.present.len() as u64);
            for (_, entity) in census.present.iter().filter(|member| self.members.binary_search(member).is_err()) {
                if let Ok((_, mut part)) = agents.get_mut(*entity) {
                    part.memory.memory = Memory::seeded(self.admitted);
                    self.admitted += 1;
                }
            }
            self.members.clone_from(&census.present);
        }
        census.to_enter.sort_unstable();
        for &(_, entity) in if is_anew { &self.members } else { &census.to_enter } {
            let Ok((walker, mut part)) = agents.get_mut(entity) else { continue };
            let profile = profile(&walker, part.avoidance, map, walker.field(scene.fields));
            let index = (!is_anew).then_some(part.memory.index);
            part.memory.index = self.roster.enter(index, profile, &walker.route.follower, &part.memory);
        }
        self.roster.turn_back_from_taken_cells(&mut Lending { agents, members: &self.members, fields: scene.fields });

        census.to_move.sort_unstable();
        for &(_, entity) in &census.to_move {
            let Ok((mut walker, part)) = agents.get_mut(entity) else { continue };
            let (agent, field) = (part.memory.index, walker.field(scene.fields));
            if walker.follow.acceleration.is_some() {
                let next = walker.route.follower.next_stride(map, field.map(|field| &**field));
                let wait = next.map(|next| self.roster.wait_for(agent, next.step.to));
                let ahead = wait.map(|wait| wait.map_or(Ahead::Taken, |wait| Ahead::FreeIn(wait as f32 / 1e3)));
                walker.open_frame(map, field, scene.seconds, ahead);
            }
            self.moving.push((agent, walker.reach(map, field)));
        }
        self.ready.clear();
        self.ready.extend(census.to_ask.iter().filter_map(|member| self.members.binary_search(member).ok()));
        self.advance(agents, map, scene);
        self.wants_round = !self.ready.is_empty();

        [&mut census.present, &mut census.to_enter, &mut census.to_move, &mut census.to_ask]
            .into_iter()
            .for_each(Vec::clear);
        self.census = Census { has_newcomer: false, ..census };
    }

    fn advance(&mut self, agents: &mut Agents, map: &GridMap, scene: &mut Scene) {
        self.roster.resolve_limits(&self.moving);
        for (agent, progress) in self.moving.drain(..) {
            let Ok((mut walker, _)) = agents.get_mut(self.members[agent].1) else { continue };
            if move_on(&mut self.roster, agent, &mut walker, progress, map, scene) {
                self.ready.push(agent);
                self.wants_round = true;
            }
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

/// Moves an agent as far toward `progress` as the one ahead lets it. Returns whether it has finished its stride.
fn move_on(
    roster: &mut Roster,
    agent: usize,
    walker: &mut WalkerItem,
    progress: u32,
    map: &GridMap,
    scene: &mut Scene,
) -> bool {
    // A steered body has to be in its new cell before it may let go of the old one.
    let held =
        walker.route.follower.stride.filter(|stride| walker.is_steered() && stride.step.to != walker.motion.base);
    let limit = roster.limit(agent).unwrap_or(Stride::WHOLE);
    let has_finished =
        walker.advance(map, scene, held.map_or(progress, |stride| stride.progress), limit, Company::InTraffic);
    roster.note_progress(agent, walker.route.follower.stride.map_or(Stride::WHOLE, |stride| stride.progress));
    has_finished
}

/// Stops an agent in mid-step, so that it holds one cell and not two.
fn halt(walker: &mut WalkerItem, scene: &mut Scene) {
    walker.stand_still();
    let Some(stride) = walker.route.follower.stride.filter(|stride| stride.kind != StrideKind::Placing) else { return };
    if stride.kind == StrideKind::Along && stride.is_across() {
        scene.events.push(&walker.route, Happening::Stepped(Stepped { entity: walker.entity, step: stride.step }));
    } else if let Some(steps) = walker.follow.steps_left.filter(|_| stride.kind == StrideKind::Along) {
        walker.follow.steps_left = Some(steps.saturating_add(1));
    }
    walker.route.follower.halt();
}
