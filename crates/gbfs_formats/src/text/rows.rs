//! Splitting a row into its cells.

use crate::Legend;

const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// What stands between the cells of a file.
#[derive(Clone, Copy)]
enum Separator {
    Symbol(char),
    Spaces,
    Nothing,
}

pub(super) struct Splitter<'a> {
    pub legend: &'a Legend,
    separator: Separator,
    /// If an empty cell has a meaning: how many columns there are, up to the last that holds anything.
    columns: Option<usize>,
}

impl<'a> Splitter<'a> {
    /// Goes by the last row, and by those above it that can be no title.
    pub fn for_rows(rows: &[&str], legend: &'a Legend) -> Self {
        let mut splitter = Self { legend, separator: Separator::Nothing, columns: None };
        let all = rows;
        let mut rows = rows.iter().rev().map(|row| splitter.trimmed(row)).filter(|row| !row.is_empty());
        let row = rows.next().unwrap_or_default();
        let mut telling = std::iter::once(row).chain(rows.filter(|row| !row.contains(char::is_alphabetic)).take(8));
        let separator_in =
            |row: &str| [';', ',', '\t'].into_iter().find(|&symbol| row.contains(symbol) && !splitter.is_key(symbol));
        splitter.separator = match telling.find_map(separator_in) {
            Some(symbol) => Separator::Symbol(symbol),
            None if row.contains(char::is_whitespace) && !splitter.is_key(' ') => Separator::Spaces,
            None => Separator::Nothing,
        };
        if legend.get("").is_some() {
            let is_row =
                |row: &&&str| !row.contains(char::is_alphabetic) || splitter.cells(row).all(|cell| cell.len() < 2);
            splitter.columns = all.iter().filter(is_row).map(|row| splitter.cells(row).count()).max();
        }
        splitter
    }

    /// Each cell is a slice of the row.
    pub fn cells<'row>(&'row self, row: &'row str) -> Box<dyn Iterator<Item = &'row str> + 'row> {
        if let (Separator::Symbol(symbol), Some(columns)) = (self.separator, self.columns)
            && row.contains(symbol)
        {
            let cells = row.split(symbol).map(|cell| self.unwrapped(cell)).enumerate();
            return Box::new(
                cells.filter(move |&(index, cell)| index < columns || !cell.is_empty()).map(|(_, cell)| cell),
            );
        }
        let row = self.trimmed(row);
        match self.separator {
            _ if row.is_empty() => Box::new(std::iter::empty()),
            Separator::Symbol(symbol) => Box::new(row.split(symbol).map(|cell| self.unwrapped(cell))),
            Separator::Spaces => Box::new(row.split_whitespace().map(|cell| self.unwrapped(cell))),
            Separator::Nothing if self.legend.get(row).is_some() => Box::new(std::iter::once(row)),
            Separator::Nothing => Box::new(row.split_inclusive(|_| true)),
        }
    }

    /// Separators at a row's end count for nothing.
    fn trimmed<'row>(&self, row: &'row str) -> &'row str {
        let is_tail = |symbol: char| symbol.is_whitespace() || QUOTES.contains(&symbol) || ",;".contains(symbol);
        let row = row.trim_end_matches(|symbol| is_tail(symbol) && !self.is_key(symbol));
        // With tabs between the cells, one at the start may follow an empty cell.
        if matches!(self.separator, Separator::Symbol('\t')) { row } else { self.unwrapped(row) }
    }

    /// Without the spaces and quotes around it, unless the legend gives them a meaning.
    fn unwrapped<'row>(&self, text: &'row str) -> &'row str {
        text.trim_matches(|symbol: char| (symbol.is_whitespace() || QUOTES.contains(&symbol)) && !self.is_key(symbol))
    }

    fn is_key(&self, symbol: char) -> bool {
        self.legend.get(symbol.encode_utf8(&mut [0; 4])).is_some()
    }
}
