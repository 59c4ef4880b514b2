//! An order's life: one state, and one function that says what each piece of news means for it.
//!
//! docs/architecture.md has it as a diagram.

use crate::model::error::{Failure, Refusal};

/// Where an order stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It waits for its turn to be planned. Meanwhile the agent may walk what is clear of its old way.
    Queued(Urgency, Try),
    /// Its search goes on over several frames, or waits for a map or field. The agent stays where the search starts.
    Searching(Try),
    /// It has a way.
    Underway(Extent),
    /// The agent is at the goal.
    Arrived,
    /// It has no way.
    Failed(Retry),
}

/// How soon a plan is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// The agent has nothing to do without it.
    Now,
    /// The agent can walk on, so it lets new orders go first.
    Later,
}

/// Whether the map has already outdated an answer to this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Try {
    /// It has not.
    First,
    /// It has. On a map that changes faster than it can be searched, asking over and over would never end.
    Again,
}

/// How far a way leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// To the goal, or to the floor that a blocked goal was snapped to.
    Whole,
    /// As near as can be. Its end is no arrival.
    Partial,
}

/// What makes a failed order worth another try, apart from a new start or goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// An edit that may have opened a way.
    OnOpening,
    /// Another grid. No edit mends a refused query or a budget that is too small.
    OnNewGrid,
}

impl From<&Failure> for Retry {
    fn from(failure: &Failure) -> Self {
        match failure {
            // Giving a class its rules is an edit.
            Failure::Refused(Refusal::UnknownClass(_)) => Self::OnOpening,
            Failure::OverBudget | Failure::DeadEnd(_) | Failure::Refused(_) => Self::OnNewGrid,
            _ => Self::OnOpening,
        }
    }
}

/// Something that has happened to an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    /// It is new, or the agent is not where its plan has it. Nothing that was planned is of use.
    Void,
    /// The map has changed so that a new plan may differ: the way is cut, or a better one may have opened.
    MapChanged(Urgency),
    /// The goal is not the one that was planned for.
    GoalMoved,
    /// The agent can walk no further, and is not at the goal.
    Stranded,
    /// Its turn has ended with no answer yet.
    Unanswered,
    /// The map or field that it waited for is there.
    WaitOver,
    /// A plan has a way that holds on the map as it is now.
    Found(Extent),
    /// A plan has shown that there is no way.
    NoWay(Retry),
    /// A plan has a path, but an edit has cut it since the search began.
    FoundButCut,
    /// A plan has found no way, but an edit may have opened one since the search began.
    NoWayButOpened,
    /// The agent stands at the end of its way, and the goal holds there.
    AtGoal(Leg),
}

/// Which of an order's goals an agent is bound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leg {
    /// None of them yet: its way ends at a portal to another floor.
    ToPortal,
    /// Another follows it.
    OnTheWay,
    /// The last or only one.
    Last,
}

/// What to do about a piece of news.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    Keep,
    /// Queue a plan, and keep the way until it is made.
    Plan(Urgency),
    /// Drop the way, call off any search, and queue a plan.
    StartOver,
    /// Lead the answer around what has cut it, and report what comes of that.
    Mend,
    /// Take the way that was found.
    SetOut,
    /// Drop the way, and report the failure.
    Fail,
    /// Go through the portal, and on with the journey.
    TakePortal,
    /// Go on to the next goal.
    NextLeg,
    /// Report the arrival.
    Arrive,
}

impl Stage {
    /// The stage of an order that has just been given.
    pub const NEW: Self = Self::Queued(Urgency::Now, Try::First);

    /// The stage that follows `news`, and what has to be done for that.
    #[must_use]
    pub fn after(self, news: News) -> (Self, Action) {
        use {Stage::*, Try::*, Urgency::*};

        let plan = |urgency, attempt| (Queued(urgency, attempt), Action::Plan(urgency));
        match (self, news) {
            (_, News::Void) => (Self::NEW, Action::StartOver),

            (Underway(_), News::MapChanged(urgency)) => plan(urgency, First),
            (Underway(_), News::GoalMoved | News::Stranded) => plan(Now, First),
            (Underway(Extent::Whole), News::AtGoal(Leg::ToPortal)) => (Self::NEW, Action::TakePortal),
            (Underway(Extent::Whole), News::AtGoal(Leg::OnTheWay)) => (Self::NEW, Action::NextLeg),
            (Underway(Extent::Whole), News::AtGoal(Leg::Last)) => (Arrived, Action::Arrive),
            (Arrived | Failed(_), News::MapChanged(_) | News::GoalMoved) => plan(Now, First),

            (Queued(Later, attempt), News::GoalMoved | News::Stranded | News::AtGoal(_)) => plan(Now, attempt),
            (Queued(_, attempt), News::Unanswered) => (Searching(attempt), Action::Keep),
            (Searching(attempt), News::WaitOver) => plan(Now, attempt),

            (Queued(..) | Searching(_), News::Found(extent)) => (Underway(extent), Action::SetOut),
            (Queued(..) | Searching(_), News::NoWay(retry)) => (Failed(retry), Action::Fail),
            (Queued(_, First) | Searching(First), News::FoundButCut | News::NoWayButOpened) => plan(Now, Again),
            (Queued(_, Again) | Searching(Again), News::FoundButCut) => (Searching(Again), Action::Mend),
            (Queued(_, Again) | Searching(Again), News::NoWayButOpened) => (Failed(Retry::OnOpening), Action::Fail),

            // The answer that is on its way will be checked against the map as it is then.
            _ => (self, Action::Keep),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, Extent::*, News::*, Stage::*, Try::*, Urgency::*, *};

    /// What is done at each piece of news, from a new order on, and the stage at the end.
    fn live(news: &[News]) -> (Vec<Action>, Stage) {
        let mut stage = Stage::NEW;
        let mut act = |&news| {
            let (next, action) = stage.after(news);
            stage = next;
            action
        };
        (news.iter().map(&mut act).collect(), stage)
    }

    #[test]
    fn only_the_last_goal_of_a_whole_way_is_an_arrival() {
        let legs = [Found(Whole), AtGoal(Leg::OnTheWay), Found(Whole), AtGoal(Leg::Last), AtGoal(Leg::Last)];
        assert_eq!(live(&legs), (vec![SetOut, NextLeg, SetOut, Arrive, Keep], Arrived));
        assert_eq!(live(&[Found(Partial), AtGoal(Leg::Last)]), (vec![SetOut, Keep], Underway(Partial)));
    }

    #[test]
    fn an_agent_that_can_walk_on_waits_until_it_cannot() {
        let news = [Found(Whole), MapChanged(Later), MapChanged(Later), Stranded, Stranded];
        assert_eq!(live(&news), (vec![SetOut, Plan(Later), Keep, Plan(Now), Keep], Queued(Now, First)));
    }

    #[test]
    fn the_end_of_an_outdated_way_is_no_arrival() {
        assert_eq!(live(&[Found(Whole), MapChanged(Later), AtGoal(Leg::Last)]).0, [SetOut, Plan(Later), Plan(Now)]);
    }

    #[test]
    fn an_outdated_answer_is_asked_for_once_more_and_then_has_to_do() {
        let cut = [Unanswered, FoundButCut, Unanswered, FoundButCut, Found(Whole), GoalMoved, FoundButCut];
        assert_eq!(live(&cut).0, [Keep, Plan(Now), Keep, Mend, SetOut, Plan(Now), Plan(Now)]);
        assert_eq!(live(&[NoWayButOpened, NoWayButOpened]), (vec![Plan(Now), Fail], Failed(Retry::OnOpening)));
    }

    #[test]
    fn a_long_search_is_called_off_only_when_it_is_void() {
        let news = [Unanswered, GoalMoved, MapChanged(Now), Stranded, Void];
        assert_eq!(live(&news), (vec![Keep, Keep, Keep, Keep, StartOver], Stage::NEW));
    }

    #[test]
    fn an_answer_that_nobody_waits_for_is_ignored() {
        for stage in [Underway(Whole), Arrived, Failed(Retry::OnOpening)] {
            for news in [Found(Partial), NoWay(Retry::OnNewGrid), FoundButCut, Unanswered] {
                assert_eq!(stage.after(news), (stage, Keep));
            }
        }
    }
}
