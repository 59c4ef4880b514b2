//! What format 2 holds beyond format 1.

use serde::{Deserialize, Serialize};

use super::{Damage, runs_of};
use crate::{
    geometry::cost::Cost,
    grid::{Grid, barriers::draft_barrier},
    map::{board::Board, paged::Paged},
    model::{
        barrier::{Barrier, BarrierKind},
        class::{ClassRules, TerrainKind, UnitClass},
        portal::{FloorId, Portal},
        tile::Tile,
        unit::Unit,
    },
};

/// A barrier's kind is saved as its place in this list.
const BARRIER_KINDS: [BarrierKind; 3] = [BarrierKind::Wall, BarrierKind::Fence, BarrierKind::OneWay];

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Additions {
    pub origin: [i32; 2],
    hexes: Option<String>,
    /// Like cells, row by row: how many, and their kind.
    kinds: Vec<(u32, u8)>,
    /// Both cells, and the kind.
    barriers: Vec<([i32; 2], [i32; 2], u8)>,
    classes: Vec<SavedClass>,
    /// The class and the size of each big unit that it is prepared for, since that decides between equal paths.
    prepared: Vec<(Option<u8>, u32)>,
    floor: Option<i32>,
    portals: Vec<SavedPortal>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedClass {
    number: u8,
    /// Each kind that it names, with its cost. 0 is a ban.
    costs: Vec<(u8, u8)>,
    bans_other_kinds: bool,
    crosses_fences: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedPortal {
    from: [i32; 2],
    floor: i32,
    to: [i32; 2],
    cost: u64,
    two_way: bool,
}

impl Additions {
    pub fn of(grid: &Grid) -> Self {
        let barrier = |barrier: Barrier| {
            let kind = BARRIER_KINDS.iter().take_while(|&&kind| kind != barrier.kind()).count();
            (barrier.cells()[0].into(), barrier.cells()[1].into(), kind as u8)
        };
        let cost = |(kind, tile): (&TerrainKind, &Tile)| (kind.0, if let Tile::Floor(cost) = *tile { cost } else { 0 });
        let class = |(&number, rules): (&u8, &ClassRules)| SavedClass {
            number,
            costs: rules.kinds.iter().map(cost).collect(),
            bans_other_kinds: rules.bans_other_kinds(),
            crosses_fences: rules.crosses_fences(),
        };
        let portal = |portal: Portal| {
            let (from, FloorId(floor), to) = portal.ends();
            SavedPortal { from, floor, to, cost: portal.cost().0, two_way: portal.is_two_way() }
        };
        let whole = grid.prepared.iter().filter(|prepared| prepared.layer.zones_left == 0);
        let builds = whole.map(|prepared| (prepared.build.class, prepared.build.size));
        let cells_with_kinds = if grid.kinds.is_empty() { 0 } else { grid.base.board.cell_count() };
        Self {
            origin: grid.bounds().min.into(),
            hexes: grid.hexes().map(|hexes| hexes.to_string()),
            kinds: runs_of((0..cells_with_kinds).map(|index| grid.kinds.get(index).0)),
            barriers: grid.barriers().map(barrier).collect(),
            classes: grid.classes.iter().map(class).collect(),
            prepared: builds.filter(|&(_, size)| size > 1 && grid.hexes().is_none()).collect(),
            floor: grid.floor.map(|floor| floor.0),
            portals: grid.portals().map(portal).collect(),
        }
    }

    /// Every value for the checksum, in the order of the fields. One that is absent is left out.
    pub fn values(&self) -> Vec<i64> {
        let mut values = Vec::from(self.origin.map(i64::from));
        values.extend(self.hexes.iter().flat_map(|name| name.bytes()).map(i64::from));
        values.extend(self.kinds.iter().flat_map(|&(count, kind)| [i64::from(count), kind.into()]));
        values.extend(
            self.barriers.iter().flat_map(|&(a, b, kind)| [a[0], a[1], b[0], b[1], kind.into()]).map(i64::from),
        );
        for class in &self.classes {
            values.push(class.number.into());
            values.extend(class.costs.iter().flat_map(|&(kind, cost)| [kind, cost]).map(i64::from));
            values.extend([class.bans_other_kinds, class.crosses_fences].map(i64::from));
        }
        for &(class, size) in &self.prepared {
            values.extend(class.map(i64::from).into_iter().chain([size.into()]));
        }
        values.extend(self.floor.map(i64::from));
        for &SavedPortal { from, floor, to, cost, two_way } in &self.portals {
            values.extend([from[0], from[1], floor, to[0], to[1]].map(i64::from));
            values.extend([cost as i64, two_way.into()]);
        }
        values
    }

    pub fn add_to_draft(&self, draft: &mut Board) -> Result<(), Damage> {
        draft.hexes = self.hexes.as_deref().map(str::parse).transpose()?;
        for &(a, b, kind) in &self.barriers {
            let &kind = BARRIER_KINDS.get(usize::from(kind)).ok_or("a barrier is of no known kind")?;
            draft_barrier(draft, Barrier::new(a.into(), b.into(), kind))?;
        }
        Ok(())
    }

    pub fn add_to_grid(self, grid: &mut Grid) -> Result<(), Damage> {
        let cells: u64 = self.kinds.iter().map(|&(count, _)| u64::from(count)).sum();
        if cells != 0 && cells != grid.base.board.cell_count() as u64 {
            return Err(format!("it holds kinds for {cells} cells").into());
        }
        let kinds = self.kinds.iter().flat_map(|&(count, kind)| std::iter::repeat_n(TerrainKind(kind), count as usize));
        if cells != 0 {
            grid.kinds = Paged::from_slice(&Vec::from_iter(kinds), TerrainKind::default()).into();
        }
        for class in self.classes {
            let mut rules = class.costs.into_iter().fold(ClassRules::new(), |rules, (kind, cost)| match cost {
                0 => rules.with_ban(TerrainKind(kind)),
                _ => rules.with_cost(TerrainKind(kind), cost),
            });
            rules = if class.bans_other_kinds { rules.banning_other_kinds() } else { rules };
            rules = if class.crosses_fences { rules.crossing_fences() } else { rules };
            grid.set_class(UnitClass::new(class.number), rules)?;
        }
        for (class, size) in self.prepared {
            let of_class = |number| Unit::of_class(UnitClass::new(number).with_size(size));
            grid.prepare_for(&class.map_or(Unit::of_size(size), of_class))?;
        }
        grid.floor = self.floor.map(FloorId);
        for SavedPortal { from, floor, to, cost, two_way } in self.portals {
            let make = if two_way { Portal::two_way } else { Portal::one_way };
            grid.add_portal(make(from.into(), FloorId(floor), to.into(), Cost(cost)))?;
        }
        Ok(())
    }
}
