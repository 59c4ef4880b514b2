//! Setting kinds of terrain, and the rules of each class.

use std::sync::Arc;

use glam::IVec2;

use super::{Grid, edit::Effects, layer::Upkeep, prepared::Build};
use crate::{
    geometry::limits::MAX_CLASSES,
    map::paged::Paged,
    model::{
        class::{ClassRules, TerrainKind, UnitClass},
        error::GridError,
        tile::Tile,
        unit::Unit,
    },
};

impl Grid {
    /// The kind of terrain at `cell`. `None` outside the map.
    pub fn kind(&self, cell: IVec2) -> Option<TerrainKind> {
        let stored = || self.kinds.get(self.base.board.index(cell));
        self.contains(cell).then(|| if self.kinds.is_empty() { TerrainKind::default() } else { stored() })
    }

    /// Sets the kind of terrain at one cell. Its tile stays as it is.
    pub fn set_kind(&mut self, cell: IVec2, kind: TerrainKind) -> Result<(), GridError> {
        self.set_kinds([(cell, kind)])
    }

    /// Sets the kinds of a batch of cells, in order. If one is refused, none is set.
    pub fn set_kinds(&mut self, edits: impl IntoIterator<Item = (IVec2, TerrainKind)>) -> Result<(), GridError> {
        let edits: Vec<_> = edits.into_iter().collect();
        edits.iter().try_for_each(|&(cell, _)| self.check_inside(cell))?;
        self.edit(edits.iter().copied(), edits.len(), Self::put_kind);
        Ok(())
    }

    fn put_kind(&mut self, cell: IVec2, kind: TerrainKind, _: Upkeep) -> Effects {
        let Some(old) = self.kind(cell).filter(|&old| old != kind) else { return Effects::default() };
        if self.kinds.is_empty() {
            self.kinds = Arc::new(Paged::filled(self.base.board.cell_count(), TerrainKind::default()));
        }
        Arc::make_mut(&mut self.kinds).set(self.base.board.index(cell), kind);
        let gains_ban = |from, to| {
            let bans = |rules: &ClassRules, kind| rules.tile_for(kind) == Some(Tile::Wall);
            self.classes.values().any(|rules| !bans(rules, from) && bans(rules, to))
        };
        Effects { closed: gains_ban(old, kind), opened: gains_ban(kind, old), repriced: true }
    }

    /// The rules of a class, if it has any on this map.
    pub fn class_rules(&self, class: UnitClass) -> Option<&ClassRules> {
        self.classes.get(&class.number())
    }

    /// Gives a class its rules, in place of any that it had. It takes a pass over the map.
    ///
    /// The grid then keeps a map for that class, which takes about 3 bytes a cell, or 4 with costs. Every edit
    /// is made on that too. A class of big units takes two such maps.
    pub fn set_class(&mut self, class: UnitClass, rules: ClassRules) -> Result<(), GridError> {
        let (number, unit) = (class.number(), Unit::of_class(class));
        if let Some((&kind, _)) = rules.kinds.iter().find(|(_, tile)| **tile == Tile::Floor(0)) {
            return Err(GridError::ZeroKindCost(kind));
        }
        let is_new = !self.classes.contains_key(&number);
        if is_new && self.classes.len() == MAX_CLASSES {
            return Err(GridError::TooManyClasses);
        }
        self.check_size_of(&unit)?;
        self.check_room_for(Build::of(&unit))?;
        if self.classes.insert(number, rules.clone()) != Some(rules) {
            self.prepare_anew(|build| build.class == Some(number));
            self.record_new_rules();
        }
        self.prepare(Build::of(&unit).ground(), u64::MAX);
        self.prepare(Build::of(&unit), u64::MAX);
        Ok(())
    }

    /// Takes away a class's rules and its overlay, and frees its maps. Says whether it had any.
    pub fn remove_class(&mut self, class: UnitClass) -> bool {
        let had_rules = self.classes.remove(&class.number()).is_some();
        if had_rules {
            self.overlays.remove(&class.number());
            self.prepared.retain(|prepared| prepared.build.class != Some(class.number()));
            self.record_new_rules();
        }
        had_rules
    }
}
