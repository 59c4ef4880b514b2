//! The levels and seams of the naive model.

use gbfs_core::{CellRect, IVec2, IVec3, Wrap, ivec2};

/// The default is flat.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The cells of each level, unless the map is flat.
    pub levels: Vec<CellRect>,
    pub wrap: Option<Wrap>,
}

impl Shape {
    pub fn level_of(&self, cell: IVec2) -> Option<CellRect> {
        self.levels.iter().copied().find(|level| level.contains(cell))
    }

    pub fn position(&self, cell: IVec2) -> IVec3 {
        let index = self.levels.iter().position(|level| level.contains(cell)).filter(|_| self.levels.len() > 1);
        index.map_or(cell.extend(0), |index| (cell - self.levels[index].min()).extend(index as i32))
    }

    pub fn period(&self) -> IVec2 {
        let axes = self.wrap.map_or(IVec2::ZERO, |wrap| ivec2((wrap != Wrap::Y).into(), (wrap != Wrap::X).into()));
        self.levels.first().map_or(IVec2::ZERO, |level| (level.max() - level.min() + 1) * axes)
    }

    /// To each copy of a level that is near enough to matter.
    pub fn shifts(&self) -> Vec<IVec2> {
        let reach = self.period().signum();
        CellRect::new(-reach, reach).cells().map(|copy| copy * self.period()).collect()
    }

    /// The cell that one beyond the edge of `home`'s level stands for. If there is none, it lies on no map.
    pub fn wrapped(&self, home: IVec2, cell: IVec2) -> IVec2 {
        let Some(level) = self.level_of(home).filter(|level| !level.contains(cell)) else { return cell };
        let mut copies =
            CellRect::new(IVec2::splat(-3), IVec2::splat(3)).cells().map(|copy| cell + copy * self.period());
        copies.find(|&copy| level.contains(copy)).unwrap_or(IVec2::splat(5_000_000))
    }
}
