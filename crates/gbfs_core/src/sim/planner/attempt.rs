//! One agent's turn to be planned for. It only reads the simulation, so many run at once.

use super::{
    commitment::{MENDING_UNITS, fit_path},
    search::{self, Found, Question, Start},
};
use crate::{
    grid::Grid,
    model::{error::Failure, path::Path, work::Meter},
    query::path_query::{PathQuery, Search},
    sim::{
        Simulation,
        agent::{Aim, Progress, SideSearch},
        event::OrderError,
        ids::Slot,
        maps::Maps,
        orders::group::Phase,
    },
};

/// What a turn has come to.
pub(super) enum Answer {
    /// Its map or field is not there yet.
    Waits,
    Refused(OrderError),
    Buried(Path),
    /// Its field leads on from where it is.
    OnField,
    /// A chaser's path has been led on to where its target is now.
    Extended(Question, Path),
    Searched(Start),
}

impl Simulation {
    /// Starts an agent's plan, and returns how far it got with how much work.
    pub(super) fn attempt(&self, slot: Slot, maps: Maps, units: u64) -> (Answer, u64) {
        let Some(grid) = maps.get(self.bodies[slot].next().0) else { return (Answer::Waits, 0) };
        let mut meter = Meter::up_to(MENDING_UNITS);
        let answer = self.answer(slot, grid, maps, units, &mut meter).unwrap_or_else(Answer::Refused);
        (answer, meter.work.units)
    }

    fn answer(&self, slot: Slot, grid: &Grid, maps: Maps, units: u64, meter: &mut Meter) -> Result<Answer, OrderError> {
        let (own, from, aim) = (&self.agents[slot], self.bodies[slot].next().0, self.aim(slot, maps)?);
        if self.is_buried(slot, &grid.view(own.unit())?) {
            return self.way_out(slot, maps, meter).map(Answer::Buried).ok_or(Failure::StartBlocked.into());
        }
        let mut question = Question { query: self.query(slot, aim.goal.clone()), from, aim, versions: Vec::new() };
        let mut to = Some(question.aim.map);
        if let Some(side_search) = own.notes().and_then(|notes| notes.side_search.as_ref()) {
            (question.query, to) = (side_search.query(question.query), None);
        } else if let Some(Phase::Planning(_)) = self.squad(slot).map(|squad| &squad.phase) {
            // Lanes are laid beside a path along the grid.
            question.query.smoothing = None;
        } else if let Some(field) = self.field_of(slot).filter(|_| self.is_bound_for_goal(slot, &question.aim)) {
            return self.fields.join(field, grid, &question.query);
        } else {
            if let Some(place) = own.stand_in().filter(|_| own.has_option(|options| options.group.is_some())) {
                (question.query.goal, question.query.snap) = (place.into(), true);
            }
            if let Some(answer) = self.without_search(slot, grid, &question, meter) {
                return Ok(answer);
            }
        }
        let (start, work) = search::start(question, to, maps, units)?;
        meter.charge(work);
        Ok(Answer::Searched(start))
    }

    /// Whether `aim` is the goal of its order, and not the start that it goes to first.
    pub(super) fn is_bound_for_goal(&self, slot: Slot, aim: &Aim) -> bool {
        !self.goes_to_start(slot)
            || !self.agents[slot].has_option(|options| options.start.map(Into::into).as_ref() == Some(&aim.goal))
    }

    /// A path that can be made from another: the one that the order names, its group's, or a chaser's old one.
    fn without_search(&self, slot: Slot, grid: &Grid, question: &Question, meter: &mut Meter) -> Option<Answer> {
        let (own, Question { query, from, aim, .. }) = (&self.agents[slot], question);
        let options = &own.order.as_ref().filter(|_| aim.map == *from)?.options;
        let path = match (self.squad(slot).map(|squad| &squad.phase), &options.path) {
            (Some(Phase::Marching { march: Some(march), .. }), _) if own.notes()?.joins_march => {
                march.beside(grid, query, meter)?
            }
            // An agent that has left its path must not walk back to the start of it.
            (_, Some(path))
                if own.progress == Progress::New || path.cells().contains(&query.start) && own.way.path.is_none() =>
            {
                fit_path(grid, query, path, meter)?
            }
            _ if self.chasers.contains(&slot) && options.is_lenient() && own.onward().next().is_none() => {
                meter.limit = MENDING_UNITS / 4;
                return Some(Answer::Extended(
                    question.clone(),
                    own.notes()?.commitment.extend(grid, query, &own.way, meter)?,
                ));
            }
            _ => return None,
        };
        Some(Answer::Searched(Start::Done(question.clone(), Ok(Found::from(path)))))
    }
}

impl SideSearch {
    /// A path that stops short would be no way round.
    fn query(&self, usual: PathQuery) -> PathQuery {
        let unit = usual.unit.clone().with_mask(usual.unit.mask.clone().with_walls(self.walls.iter().copied()));
        let search = if matches!(usual.search, Search::Reference(_)) { Search::Auto } else { usual.search.clone() };
        PathQuery { goal: self.goal.clone(), unit, search, snap: false, partial: false, ..usual }
    }
}
