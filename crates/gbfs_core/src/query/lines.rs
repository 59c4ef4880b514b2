//! Asking about straight lines.

use glam::IVec2;

use crate::{
    geometry::cost::Cost,
    grid::Grid,
    map::sight::is_in_sight,
    model::{unit::Unit, work::Meter},
};

impl Grid {
    /// Whether nothing that blocks sight lies on the line between two cell centres. It is the same both ways.
    ///
    /// Walls, obstacles and thin walls block sight, unless their [opacity](Grid::set_opacity) says otherwise. Either end may be a wall, and
    /// that is seen wherever the floor before it is. Where the line passes exactly through a corner the diagonal rule decides, with
    /// `Never` as strict as `Strict`. Where it runs along the edge between two hexes, one clear side will do. Sight takes the
    /// shorter way round a map that wraps, and stays on one level.
    pub fn line_of_sight(&self, from: IVec2, to: IVec2) -> bool {
        self.contains(from) && self.contains(to) && is_in_sight(&self.base.board, from, to, &mut 0)
    }

    /// What `unit` pays to walk the straight line between two cells, or `None` if it can't.
    ///
    /// For neighbours this is the cost of one step. A line off the grid's eight directions costs its
    /// length times the dearest cell that it enters. A line of hexes costs its steps.
    pub fn line_cost(&self, from: IVec2, to: IVec2, unit: &Unit) -> Option<Cost> {
        let view = self.view(unit).ok().filter(|view| view.fits(from) && view.fits(to))?;
        let meter = &mut Meter::up_to(u64::MAX);
        match self.hexes() {
            Some(hexes) => view.hex_line(hexes, from, to, meter).map(|line| Cost(line.price)),
            None => view.line_price(from, to, meter).map(Cost),
        }
    }
}
