//! All the labels that a level has, from which a rule is checked and guessed.

use std::collections::BTreeSet;

use crate::{
    FormatError,
    label::{Label, is_false, is_text, listed},
};

/// The facts about one tile, object or value.
pub(crate) type Facts = Vec<Label>;

#[derive(Default)]
pub(crate) struct Census {
    pub layers: Vec<LayerCensus>,
    /// What the file knows, though the level may not show it: the tiles of its tilesets, and its tags.
    pub defined: BTreeSet<Label>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LayerKind {
    Tiles,
    IntGrid,
    /// LDtk's tiles, which are mostly drawn from an IntGrid.
    Art,
    /// Objects, entities or other layers.
    Things,
}

pub(crate) struct LayerCensus {
    pub path: String,
    pub kind: LayerKind,
    /// Its own, and those of the groups that it lies in.
    pub facts: Facts,
    /// What is placed in it.
    pub things: BTreeSet<Facts>,
    /// The values that it could hold too.
    pub unplaced: BTreeSet<Facts>,
    /// How many of its cells hold a tile with a collision shape, one with none, and nothing.
    pub cells: [u64; 3],
}

impl LayerCensus {
    pub fn new(path: String, kind: LayerKind, facts: Facts) -> Self {
        Self { path, kind, facts, things: BTreeSet::new(), unplaced: BTreeSet::new(), cells: [0; 3] }
    }

    /// Whether one of its things has the term, or could have.
    pub fn knows(&self, term: &Label) -> bool {
        self.things.iter().chain(&self.unplaced).flatten().any(|fact| term.picks(fact))
    }
}

impl Census {
    /// The facts about all that is placed, layer by layer.
    pub fn placed(&self) -> impl Iterator<Item = &Label> {
        self.layers.iter().flat_map(|layer| layer.facts.iter().chain(layer.things.iter().flatten()))
    }

    pub fn knows(&self, term: &Label) -> bool {
        self.placed().chain(&self.defined).any(|fact| term.picks(fact))
            || self.layers.iter().any(|layer| layer.knows(term))
    }

    /// A term for each label that could mark walls, the layers first. Tile ids and numbers are too many to be among them.
    pub fn terms(&self) -> Vec<Label> {
        let term = |fact: &Label| match fact {
            Label::Property(name, _) if name == "cost" => None,
            Label::Property(name, Some(value)) if is_false(value) => {
                Some(Label::Property(name.clone(), Some("false".into())))
            }
            Label::Property(name, Some(value)) if !is_text(value) => Some(Label::Property(name.clone(), None)),
            Label::Layer(_) | Label::Tile(_) | Label::LocalTile(_) => None,
            _ => Some(fact.clone()),
        };
        // A value's first label is its name, if it has one, and its second its number.
        let is_spare = |facts: &Facts, index: usize| index == 1 && matches!(facts[0], Label::Value(_));
        let things = self.layers.iter().flat_map(|layer| layer.things.iter().chain([&layer.facts]));
        let facts = things.flat_map(|facts| facts.iter().enumerate().filter(|&(index, _)| !is_spare(facts, index)));
        let others: BTreeSet<_> = facts.filter_map(|(_, fact)| term(fact)).collect();
        let mut seen = BTreeSet::new();
        let paths = self.layers.iter().map(|layer| &layer.path).filter(|path| !path.is_empty() && seen.insert(*path));
        paths.map(|path| Label::Layer(path.clone())).chain(others).collect()
    }

    /// Says what the problem is, and lists the keys that the level has.
    pub fn refusal(&self, problem: &str) -> FormatError {
        FormatError::Options(format!("{problem}; the level has {}", listed(self.terms())))
    }
}
