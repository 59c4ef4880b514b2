//! Asking what new walls would do, without building them.

use glam::IVec2;

use super::path_query::{PathQuery, Search};
use crate::{
    engine::target::Target,
    geometry::direction::{Dir, DirSet},
    grid::Grid,
    map::{regions::sides, view::View},
    model::{class::Overlay, error::Failure, goal::Goal, unit::Unit},
};

/// With more new walls than this, looking at each one's neighbours costs more than it is likely to save.
const LOCALLY_CHECKED: usize = 64;
/// For up to this many cells, a search from each is quicker than a copy of the map.
const FEW_CELLS: usize = 4;

impl Grid {
    /// Whether walls at `walls` would cut any of `cells` off from `goal`, for `unit`. It changes nothing.
    ///
    /// A cell that a new wall would cover counts as cut off. One that has no way now does not, and
    /// neither does one whose walls the unit's mask or overlay opens.
    ///
    /// ```
    /// use gbfs_core::{Grid, Unit, ivec2};
    ///
    /// let maze = Grid::from_ascii(".#.\n...\n...")?;
    /// let (spawn, base, creep) = (ivec2(0, 0), ivec2(2, 0), Unit::default());
    /// assert!(!maze.would_disconnect(&[ivec2(1, 1)], &[spawn], base, &creep)?);
    /// assert!(maze.would_disconnect(&[ivec2(1, 1), ivec2(1, 2)], &[spawn], base, &creep)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn would_disconnect(
        &self,
        walls: &[IVec2],
        cells: &[IVec2],
        goal: impl Into<Goal>,
        unit: &Unit,
    ) -> Result<bool, Failure> {
        let (goal, view) = (goal.into(), self.view(unit)?);
        let mut target = Target::default();
        target.aim_at(&goal, &view)?;
        if !walls.iter().chain(cells).all(|&cell| self.contains(cell)) {
            return Err(Failure::OutOfBounds);
        }
        let touches_an_end = |wall: &IVec2| target.bounds.grown(1).contains(*wall) || cells.contains(wall);
        let is_simple = view.is_plain() && unit.size() == 1 && !view.board.is_irregular();
        if is_simple && !walls.iter().any(touches_an_end) && can_all_be_walked_around(&view, walls) {
            return Ok(false);
        }

        // Sight goes by the map's own walls, so for that they have to be built on a copy. For many cells that pays too,
        // since the copy's regions may answer with no search.
        let has_exact_regions =
            cells.len() > FEW_CELLS && self.has_exact_regions(unit) && !target.is_tested() && !target.needs_sight();
        let built = (target.needs_sight() || has_exact_regions).then(|| {
            let mut built = self.clone();
            built.drop_guide();
            built.put_walls(walls);
            built
        });
        if let Some(built) = built.as_ref().filter(|_| has_exact_regions) {
            let query = PathQuery::new(IVec2::ZERO, goal).with_unit(unit.clone());
            let has_way = |grid: &Self, cell| grid.rules_out(&query.clone().with_start(cell)).is_none();
            return Ok(cells.iter().any(|&cell| !has_way(built, cell) && has_way(self, cell)));
        }
        let is_opened = |wall| {
            unit.mask.window(wall, Dir::POS_X).opened_walls & 1 == 1
                || unit.class().and_then(|class| self.overlay(class, wall)) == Some(Overlay::Opened)
        };
        let hindering = walls.iter().copied().filter(|&wall| !is_opened(wall));
        let before = PathQuery::new(IVec2::ZERO, goal).with_search(Search::Greedy).with_unit(unit.clone());
        let after = before.clone().with_unit(unit.clone().with_mask(unit.mask.clone().with_walls(hindering)));
        let has_way = |grid: &Self, query: &PathQuery, cell| grid.search(&query.clone().with_start(cell)).is_ok();
        Ok(cells
            .iter()
            .any(|&cell| !has_way(built.as_ref().unwrap_or(self), &after, cell) && has_way(self, &before, cell)))
    }
}

/// Whether each wall in turn leaves its neighbours connected, and ends no link.
fn can_all_be_walked_around(view: &View, walls: &[IVec2]) -> bool {
    walls.len() <= LOCALLY_CHECKED
        && walls.iter().enumerate().all(|(index, &wall)| {
            let earlier = DirSet::ALL.filter(|dir| walls[..index].contains(&(wall + dir.offset())));
            let around = earlier.fold(view.around(wall), |around, dir| around.with_wall(dir));
            sides(view.rule(), around).count() <= 1 && !view.board.is_link_end(wall)
        })
}
