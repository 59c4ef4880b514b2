//! The legend, for the formats in which each cell is one symbol or one colour.

use std::cell::Cell;

use gbfs_core::Tile;

use crate::{
    FormatError, Legend, MapOptions,
    draft::Draft,
    label::Label,
    legend::Entry,
    sheet::{Cause, Mark, Sheet},
};

pub(crate) struct SymbolRule {
    entries: Vec<Entry>,
    is_used: Vec<Cell<bool>>,
}

impl SymbolRule {
    /// `format` names the file in an error.
    pub fn new(options: &MapOptions, format: &str) -> Result<Self, FormatError> {
        let entries = options.entries();
        let unknown =
            entries.iter().find(|entry| !matches!(entry.key[..], [Label::Word(_) | Label::Empty | Label::Other]));
        match unknown {
            Some(entry) => Err(FormatError::Options(format!(
                "{format} has only cells, so nothing in it matches {}",
                entry.described()
            ))),
            None => Ok(Self { is_used: vec![Cell::new(false); entries.len()], entries }),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// What the first entry that passes a test makes of a cell, or else the entry for all other cells.
    pub fn mark(&self, is_meant: impl Fn(&Label) -> bool) -> Option<Mark> {
        let find = |is_meant: &dyn Fn(&Label) -> bool| self.entries.iter().position(|entry| is_meant(&entry.key[0]));
        let index = find(&is_meant).or_else(|| find(&|term| *term == Label::Other))?;
        self.is_used[index].set(true);
        let Entry { tile, kind, .. } = self.entries[index];
        Some(Mark { tile: tile.or(Some(Tile::FLOOR)), kind, cause: Cause::entry(index) })
    }

    /// The same for a cell that is spelled in one of these ways.
    pub fn mark_of(&self, spellings: &[&str]) -> Option<Mark> {
        self.mark(|term| match term {
            Label::Word(word) => spellings.contains(&word.as_str()),
            _ => *term == Label::Empty && spellings.contains(&""),
        })
    }

    /// Call once every cell has been marked. `usual_walls` says what the format itself takes for walls.
    pub fn finish(self, sheet: Sheet, usual_walls: &'static str) -> Draft {
        let unused = self
            .entries
            .iter()
            .zip(&self.is_used)
            .filter(|(entry, is_used)| !is_used.get() && entry.key != [Label::Other]);
        let warnings =
            unused.map(|(entry, _)| format!("no cell matches {} of the legend", entry.described())).collect();
        Draft {
            causes: self.entries.iter().map(Entry::described).collect(),
            usual_walls,
            warnings,
            ..Draft::new(sheet)
        }
    }
}

/// The error for a file that each of these legends would settle. If none does, something else is wrong with it.
pub(crate) fn doubt(
    cause: &str,
    options: &MapOptions,
    legends: &[Legend],
    read: impl Fn(&MapOptions) -> Result<Draft, FormatError>,
) -> FormatError {
    let reading = |legend| read(&options.and(legend)).map(|draft| draft.reading(options.and(legend)));
    let (readings, errors): (Vec<_>, Vec<_>) = legends.iter().map(reading).partition(Result::is_ok);
    match errors.into_iter().next() {
        Some(Err(error)) if readings.is_empty() => error,
        _ => FormatError::Doubt { cause: cause.into(), readings: readings.into_iter().flatten().collect() },
    }
}
