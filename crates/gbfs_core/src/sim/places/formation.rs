//! Giving each member of a group its place around a goal.

use foldhash::{HashMap, HashSet};
use glam::{I64Vec2, IVec2};

use crate::{
    geometry::{cost::STRAIGHT, hex::Hexes, limits::MAX_GROUP, rect::CellRect},
    grid::Grid,
    map::view::View,
    model::{
        error::{Failure, Refusal},
        unit::Unit,
        work::Meter,
    },
    sim::{
        flood::{EXPANSION_UNITS, Flood, Reached},
        order::Formation,
    },
};

/// How far, in cells, a member looks for room around a place that it can't have.
const NUDGE: i32 = 3;
/// The most cells in one rank of a line.
const WIDEST_RANK: i32 = 128;
/// The most passes over all pairs of members, to see whether two should exchange their places.
const SWAP_PASSES: usize = 8;

impl Formation {
    /// The most members that a group may have.
    pub const MAX_MEMBERS: usize = MAX_GROUP;
}

impl Grid {
    /// Gives each of `members`, an anchor and a unit, the anchor of its place in a formation around `goal`.
    ///
    /// No two places overlap, and none is behind a wall. A member whose place in the shape is blocked gets one nearby,
    /// or `None` if there is no room left. Like units get their places so that their ways don't cross. Around a blocked
    /// goal, the group forms on the nearest floor.
    ///
    /// ```
    /// use gbfs_core::{Formation, Grid, Unit, ivec2};
    ///
    /// let column = [0, 1, 2].map(|x| (ivec2(x, 4), Unit::default()));
    /// let places = Grid::new(16, 9)?.form_up(&column, ivec2(12, 4), Formation::Line)?;
    /// assert!(places.iter().all(|place| place.is_some_and(|place| place.x == 12)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn form_up(
        &self,
        members: &[(IVec2, Unit)],
        goal: IVec2,
        formation: Formation,
    ) -> Result<Vec<Option<IVec2>>, Failure> {
        if !members.iter().all(|&(anchor, _)| self.contains(anchor)) {
            return Err(Failure::OutOfBounds);
        }
        form_up(self, members, goal, formation, &mut Meter::up_to(u64::MAX))
    }
}

pub(crate) fn form_up(
    grid: &Grid,
    members: &[(IVec2, Unit)],
    goal: IVec2,
    formation: Formation,
    meter: &mut Meter,
) -> Result<Vec<Option<IVec2>>, Failure> {
    if members.len() > MAX_GROUP {
        return Err(Refusal::GroupSize(members.len()).into());
    }
    if !grid.contains(goal) {
        return Err(Failure::OutOfBounds);
    }
    members.iter().try_for_each(|(_, unit)| grid.view(unit).map(drop))?;
    let wishes = wishes(members, goal, formation, grid.hexes());
    let mut ground = Ground::default();
    let mut places = vec![None; members.len()];
    for (unit, alike) in by_unit(members) {
        let view = grid.view(unit)?;
        let farthest =
            alike.iter().filter_map(|&member| wishes[member]).map(|wish| wish.chebyshev_distance(goal)).max();
        let wanted = members.iter().map(|(_, other)| (other.size() + unit.size()).pow(2) as usize).sum();
        let walks = walks_from(grid, view, goal, farthest.unwrap_or(0), wanted, meter)?;
        let distances: HashMap<_, _> = walks.iter().map(|visited| (visited.cell, visited.cost)).collect();
        // A place that is far longer to walk to than to fly to lies behind a wall.
        let is_near = |anchor: &IVec2| {
            let direct = view.board.prices().across(*anchor - walks.first().map_or(goal, |first| first.cell));
            distances.get(anchor).is_some_and(|&distance| distance <= direct * 3 / 2 + 4 * STRAIGHT)
        };
        // All that can have their wish get it, before any other is nudged.
        for radius in [0, NUDGE] {
            for &member in &alike {
                let Some(wish) = wishes[member].filter(|_| places[member].is_none()) else { continue };
                let free = CellRect::from(wish)
                    .grown(radius)
                    .cells()
                    .filter(|anchor| is_near(anchor) && ground.is_free(*anchor, unit));
                places[member] =
                    free.min_by_key(|anchor| anchor.distance_squared(wish)).map(|anchor| ground.take(anchor, unit));
            }
        }
        let mut nearest = walks.iter().map(|visited| visited.cell);
        for &member in &alike {
            if places[member].is_none() {
                places[member] =
                    nearest.find(|&anchor| ground.is_free(anchor, unit)).map(|anchor| ground.take(anchor, unit));
            }
        }
        uncross(members, &alike, &mut places, meter);
    }
    Ok(places)
}

/// The cells of the places that have been given out.
#[derive(Default)]
struct Ground {
    taken: HashSet<IVec2>,
}

impl Ground {
    fn is_free(&self, anchor: IVec2, unit: &Unit) -> bool {
        unit.footprint(anchor).cells().all(|cell| !self.taken.contains(&cell))
    }

    fn take(&mut self, anchor: IVec2, unit: &Unit) -> IVec2 {
        self.taken.extend(unit.footprint(anchor).cells());
        anchor
    }
}

/// The indices of the members with each unit, the biggest first.
fn by_unit(members: &[(IVec2, Unit)]) -> Vec<(&Unit, Vec<usize>)> {
    let mut kinds: Vec<(&Unit, Vec<usize>)> = Vec::new();
    for (index, (_, unit)) in members.iter().enumerate() {
        match kinds.iter_mut().find(|(known, _)| *known == unit) {
            Some((_, alike)) => alike.push(index),
            None => kinds.push((unit, vec![index])),
        }
    }
    kinds.sort_by_key(|(unit, _)| std::cmp::Reverse(unit.size()));
    kinds
}

/// The cell in the middle of some anchors.
pub(crate) fn middle(anchors: impl Iterator<Item = IVec2>) -> IVec2 {
    let (sum, count) = anchors.fold((I64Vec2::ZERO, 0), |(sum, count), anchor| (sum + anchor.as_i64vec2(), count + 1));
    (sum + count / 2).div_euclid(I64Vec2::splat(count.max(1))).as_ivec2()
}

/// Where each member would stand on open ground. In a blob, none has a wish.
fn wishes(members: &[(IVec2, Unit)], goal: IVec2, formation: Formation, hexes: Option<Hexes>) -> Vec<Option<IVec2>> {
    let travel = goal - middle(members.iter().map(|(anchor, unit)| anchor + unit.overhang() / 2));
    let sizes = || members.iter().map(|(_, unit)| unit.size() as i32);
    let side_of_box = (sizes().map(|size| size * size).sum::<i32>() - 1).max(0).isqrt() + 1;
    let width = match formation {
        Formation::Keep => {
            let is_near = |wish: &IVec2| wish.chebyshev_distance(goal) as i32 <= 16 + 2 * side_of_box;
            let moved = |anchor: IVec2| match hexes {
                Some(hexes) => {
                    hexes.from_axial(hexes.to_axial(anchor) + hexes.to_axial(goal) - hexes.to_axial(goal - travel))
                }
                None => anchor + travel,
            };
            return members.iter().map(|&(anchor, _)| Some(moved(anchor)).filter(is_near)).collect();
        }
        Formation::Blob => return vec![None; members.len()],
        Formation::Line => sizes().sum::<i32>().min(WIDEST_RANK),
        Formation::Box => side_of_box,
    };
    let forward =
        if travel.y.abs() > travel.x.abs() { IVec2::Y * travel.y.signum() } else { IVec2::X * (travel.x | 1).signum() };
    let side = forward.perp();

    let mut ranks: Vec<Vec<usize>> = Vec::new();
    let size = |member: usize| members[member].1.size() as i32;
    let span = |rank: &[usize]| rank.iter().copied().map(size).sum::<i32>();
    let mut from_front: Vec<_> = (0..members.len()).collect();
    // The size that is ahead now stays ahead, so that tanks need not push through a block of soldiers.
    let mut leads = HashMap::default();
    for own in sizes() {
        let alike = members.iter().filter(|(_, unit)| unit.size() as i32 == own).map(|&(anchor, _)| anchor);
        leads.entry(own).or_insert_with(|| middle(alike).dot(forward));
    }
    from_front.sort_by_key(|&member| (-leads[&size(member)], -size(member), -members[member].0.dot(forward)));
    for member in from_front {
        match ranks.last_mut().filter(|rank| span(rank) + size(member) <= width) {
            Some(rank) => rank.push(member),
            None => ranks.push(vec![member]),
        }
    }
    let mut wishes = vec![None; members.len()];
    let depth_of = |rank: &[usize]| rank.iter().copied().map(size).fold(0, i32::max);
    let mut front = ranks.iter().map(|rank| depth_of(rank)).sum::<i32>() / 2;
    for mut rank in ranks {
        let (depth, mut across) = (depth_of(&rank), -span(&rank) / 2);
        rank.sort_by_key(|&member| members[member].0.dot(side));
        for member in rank {
            let corner = goal + forward * front + side * across;
            wishes[member] = Some(corner.min(corner + (side - forward) * (size(member) - 1)));
            across += size(member);
        }
        front -= depth;
    }
    wishes
}

/// The anchors around `goal` by their distance on foot: all within `radius` cells on open ground, and at least `count`.
fn walks_from(
    grid: &Grid,
    view: View,
    goal: IVec2,
    radius: u32,
    count: usize,
    meter: &mut Meter,
) -> Result<Vec<Reached>, Failure> {
    let Some(&floor) = grid.cells_near(goal, 1, view.unit)?.first() else { return Err(Failure::GoalBlocked) };
    let (prices, mut walks) = (view.board.prices(), Vec::new());
    let farthest = prices.diagonal * u64::from(radius + NUDGE as u32);
    Flood::with(|flood| {
        flood.add_source(floor);
        while let Some(reached) = flood.pop().filter(|reached| reached.cost <= farthest || walks.len() < count) {
            meter.charge(EXPANSION_UNITS * view.effort());
            walks.extend(view.may_end_at(reached.cell).then_some(reached));
            for dir in view.exits(reached.cell).filter(|_| reached.cell == floor || !view.ends_move(reached.cell)) {
                flood.offer(reached.cell, dir, reached.cost + prices.step(dir), |_| 0);
            }
        }
    });
    Ok(walks)
}

/// Exchanges the places of like members wherever that lowers the sum of their squared distances.
///
/// After that, any two keep their order along the line between them, so neither has to pass the other.
fn uncross(members: &[(IVec2, Unit)], alike: &[usize], places: &mut [Option<IVec2>], meter: &mut Meter) {
    for _ in 0..SWAP_PASSES {
        let mut has_swapped = false;
        meter.charge(alike.len().pow(2) as u64 / 8);
        for (index, &one) in alike.iter().enumerate() {
            for &other in &alike[..index] {
                let apart = members[one].0 - members[other].0;
                if places[one].zip(places[other]).is_some_and(|(one, other)| apart.dot(one - other) < 0) {
                    places.swap(one, other);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            return;
        }
    }
}
