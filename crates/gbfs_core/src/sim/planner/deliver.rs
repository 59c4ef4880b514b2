//! Handing what a turn came to over to its agent.

use super::{
    attempt::Answer,
    commitment::{MENDING_UNITS, diverge, fit_path},
    search::{Found, Outcome, Question, Start},
};
use crate::{
    geometry::cost::STRAIGHT,
    grid::prepared::Build,
    map::history::ChangeKind,
    model::{
        cursor::PathCursor,
        error::Failure,
        path::{Ending, Path},
        work::Meter,
    },
    sim::{
        Simulation,
        agent::{Commitment, Onward, Progress, Stage, Try, Urgency},
        event::{AgentEvent, OrderError},
        ids::{MapId, Slot},
        maps::Maps,
        orders::{aim::holds_at, group::Phase},
        way::{PackedPath, Way},
    },
};

/// A chaser whose new path is longer than this many cells has lost its target, and arrives anew when it catches up.
const LOST: u32 = 2;

impl Simulation {
    pub(super) fn deliver(&mut self, slot: Slot, answer: Answer, work: u64, maps: Maps) {
        self.work += work;
        if !self.agents[slot].is_pending() {
            return;
        }
        if self.chasers.contains(&slot) && self.agents[slot].notes().is_none_or(|notes| notes.side_search.is_none()) {
            self.agents[slot].notes_mut().aim = Some(self.aim(slot, maps));
        }
        match answer {
            Answer::Waits => self.park(slot),
            Answer::Refused(error) => self.refuse(slot, error, maps),
            Answer::Buried(way_out) => self.escape(slot, &way_out),
            Answer::OnField => {
                self.drop_way(slot);
                self.set_out(slot, Stage::Underway);
                self.follow_field(slot, maps);
            }
            Answer::Extended(question, path) => {
                let own = &mut self.agents[slot];
                let added = path.cost().0.saturating_sub(own.way.cost_left()).div_ceil(STRAIGHT);
                own.notes_mut().commitment.extended_by += added as u32;
                self.take_paths(slot, &question, path.into());
            }
            Answer::Searched(Start::Paused(search)) => self.hold(slot, search),
            Answer::Searched(Start::Done(question, outcome)) => self.conclude(slot, &question, outcome, maps),
        }
    }

    /// An answer that an edit has outdated is asked for once more. If the second is cut too, it is mended.
    pub(super) fn deliver_late(&mut self, slot: Slot, question: Question, mut outcome: Outcome, maps: Maps) {
        let has_opened = question.versions.iter().any(|&(map, version)| {
            let changes = maps.get(map).and_then(|grid| grid.changes_since(version));
            changes.is_none_or(|mut changes| changes.any(|change| change.kind == ChangeKind::Opened))
        });
        let is_cut = outcome.as_ref().is_ok_and(|found| self.is_cut(&question, found, maps));
        let may_do_better = match &outcome {
            Ok(found) => has_opened && found.last().ending != Ending::AtGoal,
            Err(failure) => has_opened && *failure != Failure::OverBudget,
        };
        let is_aside = self.agents[slot].notes().is_some_and(|notes| notes.side_search.is_some());
        if is_aside {
            outcome = outcome.and_then(|found| if is_cut { Err(Failure::Unreachable) } else { Ok(found) });
        } else if (is_cut || may_do_better) && self.agents[slot].stage == Stage::Searching(Try::First) {
            return self.ask(slot, Urgency::Now, Try::Again);
        } else if outcome.is_err() && may_do_better {
            self.review.is_due = true;
            return self.refuse(slot, OrderError::Outdated, maps);
        } else if is_cut {
            let mut meter = Meter::up_to(MENDING_UNITS);
            let path = outcome.ok().filter(|found| found.onward.is_empty()).map(|found| found.first);
            let mended = maps
                .get(question.from)
                .zip(path)
                .and_then(|(grid, path)| fit_path(grid, &question.query, &path, &mut meter));
            self.work += meter.work.units;
            let Some(mended) = mended else { return self.ask(slot, Urgency::Now, Try::Again) };
            outcome = Ok(mended.into());
        }
        self.conclude(slot, &question, outcome, maps);
    }

    fn is_cut(&self, Question { query, from, versions, .. }: &Question, found: &Found, maps: Maps) -> bool {
        let is_cut_on = |map: Option<MapId>, path: &Path, is_last: bool| {
            let known = versions.iter().find(|&&(own, _)| Some(own) == map);
            let view = known.and_then(|&(map, version)| Some((maps.get(map)?, maps.view(map, &query.unit)?, version)));
            view.is_none_or(|(grid, view, version)| {
                let has_lost_goal =
                    || is_last && path.ending == Ending::AtGoal && !holds_at(&view, &query.goal, path.end());
                !view.fits(path.start())
                    || grid.cuts(path, PathCursor::default(), &query.unit, version)
                    || has_lost_goal()
            })
        };
        is_cut_on(Some(*from), &found.first, found.onward.is_empty())
            || found.onward.iter().any(|(_, floor, path)| is_cut_on(maps.of_floor(*floor).ok(), path, false))
    }

    /// A leader's failure need not be that of its whole group, so then each member tries for itself.
    fn refuse(&mut self, slot: Slot, error: OrderError, maps: Maps) {
        match self.squad(slot).map(|squad| &squad.phase) {
            Some(Phase::Planning(_)) => self.march_off(slot, &[], maps),
            _ => self.fail(slot, error),
        }
    }

    fn conclude(&mut self, slot: Slot, question: &Question, outcome: Outcome, maps: Maps) {
        if let Ok(Found { first, onward }) = &outcome {
            let onward = onward.iter().filter_map(|(_, floor, path)| Some((maps.of_floor(*floor).ok()?, path)));
            for (map, path) in [(question.from, first)].into_iter().chain(onward) {
                let demand = self.planner.demand.entry((map, Build::of(&question.query.unit))).or_default();
                demand.add(question.query.demand(path));
            }
        }
        let own = &mut self.agents[slot];
        if own.extras.as_mut().and_then(|extras| extras.leg.side_search.take()).is_some() {
            own.stage = if own.way.ending() == Some(Ending::Partial) { Stage::Partial } else { Stage::Underway };
            self.note_change(slot);
            self.wake(slot);
            return self.take_side_path(slot, outcome.ok().map(|found| found.first), maps);
        }
        let mut found = match outcome {
            Ok(found) => found,
            Err(failure) => return self.refuse(slot, failure.into(), maps),
        };
        if let Some(Phase::Planning(_)) = self.squad(slot).map(|squad| &squad.phase) {
            let paths: Vec<_> =
                [found.first].into_iter().chain(found.onward.into_iter().map(|(.., path)| path)).collect();
            return self.march_off(slot, &paths, maps);
        }

        // A way round a cut that leads on as before can't make the agent dither, and is not worth the work.
        let own = &self.agents[slot];
        let turns_round = || diverge(own.way.steps().next(), found.first.steps().next());
        let could_dither = !own.way.is_at_end() && own.can_move() && (self.chasers.contains(&slot) || turns_round());
        let is_on_one_map = found.onward.is_empty() && own.onward().next().is_none();
        let mut commitment =
            Commitment { extended_by: 0, ..own.notes().map(|notes| notes.commitment).unwrap_or_default() };
        if let Some(grid) = maps
            .get(question.from)
            .filter(|_| is_on_one_map && (could_dither || own.has_option(|options| options.shortcuts)))
        {
            let mut meter = Meter::up_to(MENDING_UNITS);
            found.first = commitment.choose(grid, &question.query, &own.way, found.first, &mut meter);
            self.work += meter.work.units;
        }
        if self.agents[slot].extras.is_some() || commitment != Commitment::default() {
            self.agents[slot].notes_mut().commitment = commitment;
        }
        self.take_paths(slot, question, found);
    }

    fn take_paths(&mut self, slot: Slot, question: &Question, mut found: Found) {
        let group_stops_short =
            matches!(self.squad(slot).map(|squad| &squad.phase), Some(Phase::Marching { is_partial: true, .. }));
        if group_stops_short {
            found.onward.last_mut().map_or(&mut found.first, |(.., path)| path).ending = Ending::Partial;
        }
        let (ending, end) = (found.last().ending, found.last().end());
        let is_far = found.first.start().chebyshev_distance(end) > LOST || !found.onward.is_empty();
        let own = &mut self.agents[slot];
        let keeps_place = own.stand_in().is_some() && own.has_option(|options| options.group.is_some());
        if own.extras.is_some() || ending != Ending::AtGoal || !found.onward.is_empty() {
            let extras = own.extras_mut();
            let pack = |(toll, floor, path)| Onward { toll, floor, path: PackedPath::new(&path) };
            extras.leg.onward = found.onward.into_iter().map(pack).collect();
            extras.leg.stand_in = (keeps_place || ending != Ending::AtGoal).then_some(end);
            extras.leg.joins_march = false;
            extras.has_caught_up &= !is_far;
        }
        self.set_place(slot, None);
        self.set_way(slot, Way::along(PackedPath::new(&found.first)));
        let is_bound_for_goal = self.is_bound_for_goal(slot, &question.aim);
        let progress = self.agents[slot].progress;
        self.set_out(slot, if ending == Ending::Partial { Stage::Partial } else { Stage::Underway });
        if !is_bound_for_goal {
            self.agents[slot].progress = progress;
        }
    }

    fn set_out(&mut self, slot: Slot, stage: Stage) {
        let own = &mut self.agents[slot];
        own.stage = stage;
        if own.can_move() {
            own.progress = Progress::SetOut;
        }
        self.begin_trip(slot);
        self.report(slot, AgentEvent::PathFound { is_partial: stage == Stage::Partial });
    }
}
