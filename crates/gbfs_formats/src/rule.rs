//! What a legend makes of each thing in a level.
//!
//! An entry that a layer's own labels meet marks all that is in it, and if it says `wall`, that is a *wall layer*. An
//! entry about single things comes before it.

use std::collections::BTreeSet;

use gbfs_core::Tile;

use crate::{
    FormatError, MapOptions,
    census::{Census, LayerCensus, LayerKind},
    label::{Label, is_same, listed},
    legend::Entry,
    sheet::{Cause, Mark},
};

pub(crate) struct Rule {
    entries: Vec<Entry>,
    /// For each entry, whether it holds only in the wall layers.
    is_confined: Vec<bool>,
    pub warnings: Vec<String>,
}

fn all_hold<'a>(key: &[Label], facts: impl Iterator<Item = &'a Label> + Clone) -> bool {
    key.iter().all(|term| facts.clone().any(|fact| term.picks(fact)))
}

/// A bare word is never about a layer.
fn is_about_layer(entry: &Entry, layer: &[Label]) -> bool {
    entry.word().is_none() && all_hold(&entry.key, layer.iter())
}

impl Rule {
    /// Refuses a key that the file does not know, and warns of one that the level does not use.
    pub fn new(options: &MapOptions, census: &Census) -> Result<Self, FormatError> {
        let (mut entries, mut warnings) = (options.entries(), Vec::new());
        let is_wall_layer =
            |layer: &&LayerCensus| entries.iter().any(|entry| entry.is_wall() && is_about_layer(entry, &layer.facts));
        let wall_layers: Vec<_> = census.layers.iter().filter(is_wall_layer).collect();
        let mut is_confined = Vec::new();
        for entry in &mut entries {
            let is_inside = entry.word().is_some() && wall_layers.iter().any(|layer| layer.knows(&entry.key[0]));
            let is_number = entry.word().is_some_and(|word| word.parse::<u32>().is_ok());
            if matches!(entry.word(), Some("0" | "")) {
                entry.key = vec![Label::Empty];
                is_confined.push(!wall_layers.is_empty());
                continue;
            }
            // Each IntGrid has its own values of the same numbers.
            let is_value = is_number && wall_layers.iter().any(|layer| layer.kind == LayerKind::IntGrid);
            is_confined.push(is_inside && (entry.is_wall() || is_value));
            warnings.extend(check(entry, census)?);
        }
        for term in entries.iter().flat_map(|entry| &entry.key) {
            let Label::Layer(name) = term else { continue };
            let is_named =
                |layer: &&LayerCensus| layer.path.rsplit_once('/').is_some_and(|(_, own)| is_same(own, name));
            let paths: BTreeSet<_> =
                census.layers.iter().filter(is_named).map(|layer| format!("{:?}", layer.path)).collect();
            if paths.len() > 1 {
                warnings.push(format!("the layers {} are merged: name a path to take one", listed(paths)));
            }
        }
        Ok(Self { entries, is_confined, warnings })
    }

    /// In words, by [`Cause`].
    pub fn causes(&self) -> Vec<String> {
        self.entries.iter().map(Entry::described).collect()
    }

    fn mark(&self, index: usize) -> Mark {
        Mark { tile: self.entries[index].tile, kind: self.entries[index].kind, cause: Cause::entry(index) }
    }

    fn marks(&self, is_wanted: impl Fn(&Entry) -> bool) -> impl Iterator<Item = Mark> {
        (0..self.entries.len()).filter(move |&index| is_wanted(&self.entries[index])).map(|index| self.mark(index))
    }

    /// What a layer makes of all in it that says nothing else.
    pub fn of_layer(&self, layer: &[Label]) -> Mark {
        self.marks(|entry| is_about_layer(entry, layer)).fold(Mark::default(), Mark::or)
    }

    /// `cost` is that which the file itself gives the thing. It may be a price, so it opens nothing.
    pub fn of_thing(&self, layer: &[Label], thing: &[Label], cost: Option<u8>) -> Mark {
        let whole = self.of_layer(layer);
        let is_met = |&index: &usize| {
            let entry = &self.entries[index];
            let of_layer = if entry.word().is_some() { &[] } else { layer };
            let is_in_reach = whole.is_wall() || !self.is_confined[index];
            is_in_reach
                && !entry.key.contains(&Label::Shape)
                && !is_about_layer(entry, layer)
                && all_hold(&entry.key, thing.iter().chain(of_layer))
        };
        let mut met: Vec<_> = (0..self.entries.len()).filter(is_met).collect();
        // The narrower key comes first, and of bare words the one for the thing's own class or name.
        met.sort_by_key(|&index| {
            let key = &self.entries[index].key;
            let place = self.entries[index].word().and_then(|_| thing.iter().position(|fact| key[0].picks(fact)));
            (std::cmp::Reverse(key.len()), place.unwrap_or(usize::MAX))
        });
        let own = met.into_iter().map(|index| self.mark(index)).fold(Mark::default(), Mark::or);
        let priced = Mark { tile: cost.map(Tile::Floor), kind: None, cause: Cause::FORMAT };
        // A legend that picks walls among those of a wall layer leaves the rest of it open.
        let is_narrowed =
            self.entries.iter().zip(&self.is_confined).any(|(entry, &is_confined)| is_confined && entry.is_wall());
        match whole.is_wall() {
            true if is_narrowed => own.among_walls().or(priced).or(Mark { tile: Some(Tile::FLOOR), ..whole }),
            true => own.among_walls().or(whole),
            false if whole.tile == Some(Tile::FLOOR) => own.or(priced).or(whole),
            false => own.or(whole).or(priced),
        }
    }

    /// What the collision shapes of a tile make of their cells.
    pub fn of_shapes(&self, layer: &[Label], tile: &[Label]) -> Mark {
        let is_met =
            |entry: &Entry| entry.key.contains(&Label::Shape) && all_hold(&entry.key, layer.iter().chain(tile));
        self.marks(is_met).fold(Mark::default(), Mark::or)
    }

    /// For each entry about empty cells: its mark, and a test for the layers in which a cell has to be empty.
    pub fn of_empty_cells(&self) -> impl Iterator<Item = (Mark, impl Fn(&[Label]) -> bool)> {
        (0..self.entries.len()).filter(|&index| self.entries[index].key.contains(&Label::Empty)).map(move |index| {
            let counts = move |layer: &[Label]| {
                (!self.is_confined[index] || self.of_layer(layer).is_wall())
                    && all_hold(&self.entries[index].key, layer.iter().chain([&Label::Empty]))
            };
            (self.mark(index), counts)
        })
    }

    pub fn of_other_cells(&self) -> Mark {
        self.marks(|entry| entry.key == [Label::Other]).fold(Mark::default(), Mark::or)
    }

    /// Whether it goes by more than layers and tile ids, and so needs each tileset and template.
    pub fn looks_inside(&self) -> bool {
        let is_inner = |term: &Label| match term {
            Label::Word(word) => word.parse::<u32>().is_err(),
            Label::Layer(_) | Label::Tile(_) | Label::Empty | Label::Other => false,
            _ => true,
        };
        self.entries.iter().flat_map(|entry| &entry.key).any(is_inner)
    }

    /// The terms of the entries that make walls, in their order.
    pub fn wall_terms(&self) -> impl Iterator<Item = &Label> {
        self.entries.iter().filter(|entry| entry.is_wall()).flat_map(|entry| &entry.key)
    }
}

/// Returns a warning, if the entry gets one.
fn check(entry: &Entry, census: &Census) -> Result<Option<String>, FormatError> {
    if entry.key.len() > 1 && entry.key.contains(&Label::Other) {
        return Err(FormatError::Options("cell:other can't be joined with another key".into()));
    }
    let is_id = |term: &Label| {
        matches!(term, Label::Tile(_)) || matches!(term, Label::Word(word) if word.parse::<u32>().is_ok())
    };
    let terms = || entry.key.iter().filter(|term| !matches!(term, Label::Empty | Label::Other));
    if let Some(unknown) = terms().find(|term| !is_id(term) && !census.knows(term)) {
        return Err(census.refusal(&format!("nothing in the file matches {}", unknown.described())));
    }
    let is_met = |layer: &LayerCensus| {
        let key: Vec<_> = terms().cloned().collect();
        all_hold(&key, layer.facts.iter())
            || layer.things.iter().any(|thing| all_hold(&key, layer.facts.iter().chain(thing)))
    };
    Ok((!census.layers.iter().any(is_met)).then(|| format!("nothing in this level matches {}", entry.described())))
}
