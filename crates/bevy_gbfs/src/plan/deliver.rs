//! Handing what a turn came to over to its agent.

use bevy::prelude::*;
use gbfs_core::{
    Failure, Path,
    internal::{Action, Extent, News, Plan, Retry, Stride, StrideKind, diverge, fit_path},
};

use super::{
    agent::{AgentItem, Surroundings},
    planner::{Job, Planner},
    search::Attempt,
};
use crate::{
    order::{
        events::{PathFailed, PathFound, PathState, RequestError},
        record::{NextLeg, Purpose},
    },
    world::{
        budget::Spending,
        map::GridMap,
        notices::{Notices, announcement},
    },
};

pub(crate) struct Delivery<'a, 'w, 's> {
    pub planner: &'a mut Planner,
    pub surroundings: &'a Surroundings<'w, 's>,
    pub notices: &'a mut Notices,
    pub commands: Commands<'a, 'a>,
    pub spending: &'a mut Spending,
}

impl Delivery<'_, '_, '_> {
    pub fn deliver(&mut self, agent: &mut AgentItem, job: Job, attempt: Attempt) {
        let map = self.surroundings.maps.get(agent.route.map);
        let Some(purpose) = agent.ordered.order.purpose_of(job.ticket) else { return };
        match (purpose, attempt, map) {
            (_, Attempt::Paused(search), Some(_)) => {
                if purpose == Purpose::PresentLeg {
                    agent.tell(self.planner, News::Unanswered);
                }
                self.planner.hold(job, agent.ordered.request.priority(), search);
            }
            (Purpose::NextLeg, Attempt::Searched(plan, Ok(path)), _) => {
                agent.ordered.order.next_leg = NextLeg::Ready(Box::new((plan, path)));
            }
            // The leg is planned again when it comes, and a failure is reported then.
            (Purpose::NextLeg, ..) => agent.ordered.order.next_leg = NextLeg::Unplanned,

            (_, Attempt::Refused(error), _) => {
                (agent.ordered.order.plan, agent.route.itinerary) = (None, None);
                agent.route.follower.cell = agent.route.step().and(agent.route.cell());
                agent.tell(self.planner, News::NoWay(Retry::OnOpening));
                self.report_failure(agent, error);
            }
            (_, Attempt::Extended(plan, path), Some(_)) => {
                agent.ordered.order.commitment.note_extension(&agent.route.follower, &path);
                agent.route.itinerary.iter_mut().for_each(|itinerary| itinerary.query = plan.query.clone());
                agent.tell(self.planner, News::Found(Extent::Whole));
                self.set_out(agent, plan, Some(path));
            }
            (_, Attempt::OnField(plan), Some(_)) => {
                agent.tell(self.planner, News::Found(Extent::Whole));
                self.set_out(agent, plan, None);
            }
            (_, Attempt::Searched(plan, outcome), Some(map)) if agent.ordered.order.crowd.is_empty() => {
                agent.route.itinerary = None;
                self.answer(agent, map, plan, outcome);
            }
            (_, Attempt::Journeyed(plan, outcome, itinerary), Some(map)) => {
                agent.route.itinerary = Some(itinerary);
                // Any floor may have been edited since the search began.
                self.notices.agents.push(agent.ordered.entity);
                self.answer(agent, map, plan, outcome);
            }
            (_, Attempt::Searched(plan, outcome), Some(map)) => self.answer_jam(agent, map, &plan, outcome),
            _ => {
                if map.is_none() && !self.notices.expects_map {
                    warn_once!("{} has a PathRequest, but its map is not there. It waits for one.", job.agent);
                }
                agent.tell(self.planner, News::Unanswered);
                self.planner.parked.push(job);
            }
        }
    }

    fn answer(&mut self, agent: &mut AgentItem, map: &GridMap, plan: Plan, mut outcome: Result<Path, Failure>) {
        // This turn is used up, whatever comes of it.
        agent.ordered.order.turn = None;
        let news = plan.judge(map, outcome.as_ref());
        let mut action = agent.tell(self.planner, news);
        if let (Action::Mend, Ok(path)) = (action, &mut outcome) {
            let (mended, work) = fit_path(map, &plan.query, path);
            self.spending.spend(work.units);
            let mended = mended.filter(|mended| mended.start() == path.start());
            action =
                agent.tell(self.planner, mended.as_ref().map_or(News::WaitOver, |mended| News::Found(mended.into())));
            outcome = mended.ok_or(Failure::Unreachable);
        }
        if plan.checked != map.version() {
            // A way that has opened meanwhile may make a partial path whole.
            self.notices.agents.push(agent.ordered.entity);
        }
        match (action, outcome) {
            (Action::SetOut, Ok(path)) => {
                agent.ordered.order.commitment.note_search();
                let path = self.choose(agent, map, &plan, path);
                self.set_out(agent, plan, Some(path));
            }
            (Action::Fail, Err(failure)) => {
                if agent.route.step().is_none() {
                    agent.route.follower.cell = Some(plan.query.start());
                }
                agent.ordered.order.plan = Some(Box::new(plan));
                self.report_failure(
                    agent,
                    if news == News::NoWayButOpened { RequestError::Outdated } else { failure.into() },
                );
            }
            _ => {}
        }
    }

    /// Takes the way round a jam if there is one. If not, the agent keeps the way that it has.
    fn answer_jam(&mut self, agent: &mut AgentItem, map: &GridMap, plan: &Plan, outcome: Result<Path, Failure>) {
        agent.ordered.order.crowd.clear();
        let is_current = agent.ordered.order.plan.as_ref().is_some_and(|old| old.query.goal() == plan.query.goal());
        if !is_current {
            agent.ordered.order.turn = None;
            agent.tell(self.planner, News::Void);
            return;
        }
        let is_good = plan.judge(map, outcome.as_ref()) == News::Found(Extent::Whole);
        let path = outcome.ok().filter(|_| is_good);
        let extent = path.as_ref().or(agent.route.path()).map_or(Extent::Whole, Extent::from);
        agent.tell(self.planner, News::Found(extent));
        // The old plan has not been held to the edits of the meantime.
        self.notices.agents.push(agent.ordered.entity);
        if let Some(path) = path {
            agent.route.follower.take_way_round(path);
            agent.memory.iter_mut().for_each(|memory| memory.forget_goal());
            self.commands.queue(announcement(PathFound { entity: agent.ordered.entity, is_partial: false }));
        }
        self.planner.plan_ahead(&mut agent.ordered, &agent.route);
    }

    /// The new path, or the agent's old one if that is about as good.
    fn choose(&mut self, agent: &mut AgentItem, map: &GridMap, plan: &Plan, new: Path) -> Path {
        let (order, follower) = (&mut *agent.ordered.order, &agent.route.follower);
        let is_same_goal = order.plan.as_ref().is_some_and(|old| old.query.goal() == plan.query.goal());
        let turns_round = || diverge(follower.steps_ahead(map, None).next(), new.steps().next());
        // A way round a cut that leads on as before can't make the agent dither, and is not worth the work.
        let could_dither = agent.follow.is_some() && (!is_same_goal || turns_round());
        if !could_dither && !agent.ordered.request.takes_shortcuts() {
            return new;
        }
        let (path, work) = order.commitment.choose(map, &plan.query, follower, new);
        self.spending.spend(work.units);
        path
    }

    /// Puts the agent on a path, or with `None` on its field.
    fn set_out(&mut self, agent: &mut AgentItem, plan: Plan, path: Option<Path>) {
        let (start, is_named) = (plan.query.start(), agent.read().named_start().is_some());
        let first = path.as_ref().map_or(start, Path::start);
        let (order, follower) = (&mut *agent.ordered.order, &mut agent.route.follower);
        follower.set_way(path);
        follower.unit = plan.query.unit().clone();
        if is_named {
            (follower.cell, follower.stride) = (Some(first), Some(Stride::new(first, first, StrideKind::Placing)));
        } else if follower.next_cell() != Some(start) {
            (follower.cell, follower.stride) = (Some(start), None);
        }
        if let Some(memory) = &mut agent.memory {
            let is_same_goal = order.plan.as_ref().is_some_and(|old| old.query.goal() == plan.query.goal());
            match (is_same_goal, order.plan.is_some() && order.pursuit.is_some()) {
                (true, _) => memory.forget_way(),
                (false, true) => memory.follow_goal(),
                (false, false) => memory.forget_goal(),
            }
        }
        (order.plan, agent.route.progress.has_set_out) = (Some(Box::new(plan)), agent.follow.is_some());
        if agent.follow.is_some() {
            self.planner.plan_ahead(&mut agent.ordered, &agent.route);
        }
        self.commands
            .queue(announcement(PathFound { entity: agent.ordered.entity, is_partial: agent.route.is_partial() }));
    }

    fn report_failure(&mut self, agent: &mut AgentItem, error: RequestError) {
        *agent.ordered.state = PathState::Failed(error.clone());
        self.commands.queue(announcement(PathFailed { entity: agent.ordered.entity, error }));
    }
}
